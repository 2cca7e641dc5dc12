"""Finds points by letting them escape along a sequence: to infinity, or to where a function breaks.

This proves `exists x: P(x)` when P holds far enough along, and so refutes bounds, limits and orders of growth.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import islice, product
from typing import Final

from lemmacheck.checkers.asymptotics.branches import Rewriting
from lemmacheck.checkers.asymptotics.germs import Germs, T, extended, with_germs
from lemmacheck.checkers.asymptotics.limits import Approach, Way, compared
from lemmacheck.checkers.asymptotics.sums import close_sums
from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.proofs import Proof, Stuck, instance, remarked, specialised
from lemmacheck.checkers.engine.shapes import coefficients, mentions
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.notation import describe
from lemmacheck.checkers.symbolic.breakpoints import breaks
from lemmacheck.claims.core.binders import opened
from lemmacheck.claims.core.signature import BOOL, INT, REAL
from lemmacheck.claims.core.terms import (
    ONE,
    PI,
    ZERO,
    Term,
    absolute,
    and_,
    conjuncts,
    floor,
    fresh,
    implies,
    lt,
    not_,
    num,
    plain,
    substitute,
    subterms,
    var,
)

_MAX_TRIED: Final = (8, 40, 120)
_PHASES: Final = (PI / 2, ZERO, 3 * PI / 2, PI)


def sequences(way: Way, x: Term, body: Term, k: Term) -> list[Term]:
    """Terms in the integer k that go that way. They include the crests and the zeros of each wave in the body."""
    parts = [part for part in subterms(plain(body)) if x in part.free and not part.loose]
    if x.sort == INT:
        periodic = any(p.op in ("sin", "cos", "floor") or (p.op == "pow" and x in p.args[1].free) for p in parts)
        return [way.side * n for n in ([2 * k, 2 * k + 1, 4 * k + 1, k] if periodic else [k])]
    paces = []
    for wave in (part for part in parts if part.op in ("sin", "cos", "floor")):
        start, *slopes = coefficients(substitute(wave.args[0], {x: way.at(T)}), T) or [ZERO]
        period = ONE if wave.op == "floor" else 2 * PI
        for phase in (num(Fraction(1, 2)), ZERO) if wave.op == "floor" else _PHASES:
            if len(slopes) == 1:
                paces += [(turn * period * k + phase - start) / slopes[0] for turn in (1, -1)]
            elif slopes and all(c is ZERO for c in (start, *slopes[:-1])):
                paces.append(((period * absolute(k) + phase) / absolute(slopes[-1])) ** Fraction(1, len(slopes)))
    return [way.at(pace) for pace in dict.fromkeys([*paces, k])]


def ways(x: Term, body: Term) -> list[Way]:
    points = breaks(body, x) if x.sort == REAL else []
    return [Way(point, side) for point in (*points, None) for side in (1, -1)]


def opened_all(existential: Term) -> tuple[list[Term], Term]:
    """The variables of nested `exists`, and all that is said of them."""
    x, body = opened(existential.args[0])
    if x.sort not in (REAL, INT):
        raise Stuck
    inner = [part for part in conjuncts(body) if part.op == "exists"]
    if len(inner) != 1:
        return [x], body
    others, rest = opened_all(inner[0])
    return [x, *others], and_(*(part for part in conjuncts(body) if part is not inner[0]), rest)


def exhibited(context: Context, existential: Term, values: Sequence[Term], premises: Sequence[Proof]) -> Proof:
    if len(values) > 1:
        (inner,) = (part for part in conjuncts(existential.args[0](values[0])) if part.op == "exists")
        premises = [*premises, exhibited(context, inner, values[1:], premises)]
    return context.exhibit(existential, values[0], *premises)


def _candidates(variables: Sequence[Term], body: Term, k: Term, along: Sequence[Way] | None) -> Iterator[list[Term]]:
    x, *others = variables
    for way in along or ways(x, body):
        if way.point is not None and way.point.free & set(variables):
            continue
        paths = sequences(way, x, body, k)
        for path in paths:
            partners = [*paths, substitute(path, {k: 2 * k}), path + way.side / k, path + 1]
            partners += [] if way.point is None else [way.point, Way(way.point, -way.side).at(k)]
            choices = ([p for p in partners if p is not path and (y.sort == REAL or p.sort == INT)] for y in others)
            yield from ([path, *rest] for rest in product(*choices))


def _in_t(context: Context, term: Term, k: Term) -> tuple[Term, Rewriting]:
    rewriting = Rewriting(term)
    long_enough = close_sums(context, rewriting, k)
    if mentions(term, "floor"):  # Of a whole number, the normal form drops it.
        rewriting.term = normal(rewriting.term)
    if any(part.op in ("sin", "cos") or (part.op == "pow" and part.args[0] is num(-1)) for part in subterms(term)):
        rewriting.drop_periods()
    return extended(context, and_(long_enough, rewriting.term) if term.sort == BOOL else rewriting.term, k), rewriting


def exhibit(context: Context, existential: Term, along: Sequence[Way] | None = None) -> Proof:
    (variables, body), k = opened_all(existential), fresh(INT)

    def search(germs: Germs) -> Proof:
        for values in islice(_candidates(variables, body, k, along), _MAX_TRIED[context.budget.effort]):
            with suppress(Stuck):
                claim, rewriting = _in_t(context, substitute(body, dict(zip(variables, values, strict=True))), k)
                return finish(germs, values, claim, rewriting)
        raise Stuck

    def finish(germs: Germs, values: list[Term], claim: Term, rewriting: Rewriting) -> Proof:
        threshold = germs.tail.threshold(germs.late(claim))
        far = floor(threshold.value) + 1
        suffices = implies(substitute(claim, {T: k}), substitute(body, dict(zip(variables, values, strict=True))))
        step = specialised(context.follows(suffices, *rewriting.premises()), [k], [far])
        premises = [*threshold.at(far), instance("floor_bounds", x=threshold.value), step]
        proof = exhibited(context, existential, [substitute(value, {k: far}) for value in values], premises)
        shown = " and ".join(describe(substitute(value, {k: var("k", INT)})) for value in values)
        return remarked(proof, lambda _: f"Look at {shown} for a large integer k.")

    return with_germs(context, search)


def approaches(context: Context, labelled: Term) -> Proof:
    approach = Approach(context, labelled)
    return context.follows(labelled, again_and_again(context, approach.meaning, approach.ways))


def again_and_again(context: Context, universal: Term, along: Sequence[Way] | None) -> Proof:
    """For every positive radius, some point within it."""
    if universal.op != "forall":
        raise Stuck
    radius, body = opened(universal.args[0])
    if body.op != "or" or body.args[-1].op != "exists":
        raise Stuck
    return context.for_all(radius, body, exhibit(context.assuming(lt(0, radius)), body.args[-1], along))


def fails(context: Context, labelled: Term) -> Proof:
    """That a limit or an order of growth does not hold."""
    approach = Approach(context, labelled)
    denial = not_(approach.meaning)
    if approach.kind == "eventually":
        return context.follows(not_(labelled), again_and_again(context, denial, approach.ways))
    if approach.kind == "approaches" or denial.op not in ("forall", "exists"):
        raise Stuck
    constant, body = opened(approach.meaning.args[0])
    if denial.op == "forall":
        each = fails(context.assuming(lt(0, constant)), approach.claim_of(body)[0])
        return context.follows(not_(labelled), context.for_all(constant, not_(body), each))
    for value in _margins(approach, approach.claim_of(body)[1], constant):
        with suppress(Stuck):
            premises = [
                context.show(lt(0, value)),
                fails(context, approach.claim_of(approach.meaning.args[0](value))[0]),
            ]
            return context.follows(not_(labelled), context.exhibit(denial, value, *premises))
    raise Stuck


def _margins(approach: Approach, claim: Term, constant: Term) -> Iterator[Term]:
    """Constants by which the claim may fail: near the limits of the ratio of its sides, where those are finite."""
    size, scale, reverse = compared(claim, constant)
    k, context, seen = fresh(INT), approach.context, set[Term]()

    def limit_along(germs: Germs, path: Term) -> Term | None:
        ratio = _in_t(context, substitute(size / scale, {approach.x: path}), k)[0]
        summands = germs.expansion(ratio).summands
        return summands[0].coefficient if summands and summands[0].scale is ZERO else None

    for path in (path for way in approach.ways for path in sequences(way, approach.x, claim, k)):
        with suppress(Stuck):
            limit = with_germs(context, lambda germs: limit_along(germs, path))  # noqa: B023
            value = ONE if limit is None else absolute(limit) + 1 if reverse else absolute(limit) / 2
            if value not in seen:
                seen.add(value)
                yield value
