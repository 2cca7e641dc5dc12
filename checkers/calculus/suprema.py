"""The exact value of a supremum: a bound that the function reaches at a critical point, or approaches at an end."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Final, NamedTuple

from lemmacheck.checkers.asymptotics import sequence_witnesses
from lemmacheck.checkers.asymptotics.germs import T, extended, with_germs
from lemmacheck.checkers.asymptotics.values import Valued
from lemmacheck.checkers.calculus.integrals import limit_of
from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.proofs import Proof, Stuck, assumptions, later, remarked, specialised
from lemmacheck.checkers.explaining import saying
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.kernel.evaluation import decide
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.symbolic.breakpoints import approximately, breaks, crests
from lemmacheck.claims.core.binders import opened
from lemmacheck.claims.core.calculus import derivative
from lemmacheck.claims.core.signature import INT, REAL, SET
from lemmacheck.claims.core.terms import (
    ZERO,
    Term,
    and_,
    conjuncts,
    eq,
    exists,
    floor,
    fresh,
    function,
    iff,
    lam,
    le,
    lt,
    make,
    not_,
    substitute,
    uncurry,
)

_MAX_POINTS: Final = 200
_MAX_VALUES: Final = 4


class _Peak(NamedTuple):
    """`bounds` proves that the function is at most `top` at the `variables`. It gets there at `point`, if any."""

    top: Term
    variables: list[Term]
    bounds: Proof
    point: list[Term] | None


def _critical_points(context: Context, variables: Sequence[Term], guard: Term, body: Term) -> Iterator[list[Term]]:
    if not variables:
        yield []
        return
    x, *others = variables
    inside, values = (extended(context, term, x) for term in (guard, body))
    turns = breaks(and_(inside, lt(0, values), eq(derivative(values, T).value, 0)), T)
    found = [c for c in (*turns, *crests(values, T), ZERO) if c.free.isdisjoint(others)]
    for c in dict.fromkeys(map(normal, found if x.sort == REAL else (floor(c) + j for c in found for j in (0, 1)))):
        if decide(rest := substitute(guard, {x: c})) is not False:
            yield from ([c, *more] for more in _critical_points(context, others, rest, substitute(body, {x: c})))


def _limits(context: Context, x: Term, guard: Term, body: Term) -> Iterator[Term]:
    for way in sequence_witnesses.ways(x, guard):
        with suppress(Stuck):
            if x.sort == INT:
                inside, values = (extended(context, substitute(term, {x: way.side * x}), x) for term in (guard, body))
            else:
                inside, values = (substitute(term, {x: way.at(T)}) for term in (guard, body))
            with_germs(context, lambda germs: germs.late(inside))  # noqa: B023
            yield normal(limit_of(context, values))


def _peak(context: Context, region: Term, f: Term) -> _Peak:
    if not set(sorts := uncurry(region.sort)[0]) <= {REAL, INT} or not sorts:
        raise Stuck
    variables = [fresh(sort) for sort in sorts]
    guard, body = region(*variables), f(*variables)
    reached: dict[Term, list[Term] | None] = {}
    for point in islice(_critical_points(context, variables, guard, body), _MAX_POINTS):
        if normal(f(*point)) not in reached and context.attempt(region(*point)):
            reached[normal(f(*point))] = point
    for limit in _limits(context, variables[0], guard, body) if len(variables) == 1 else ():
        reached.setdefault(limit, None)
    closed = [top for top in reached if not top.free]
    candidates = [*sorted(closed, key=approximately)[-1:], *(top for top in reached if top.free)]
    for top in candidates[:_MAX_VALUES]:
        if bounds := context.assuming(guard).attempt(le(body, top), effort=2 if len(candidates) == 1 else 1):
            return _Peak(top, variables, bounds, reached[top])
    raise Stuck


def _chosen(existential: Term, count: int) -> tuple[list[Term], list[Proof]]:
    """Values for the variables of nested `exists`, and why they will do."""
    if not count:
        return [], []
    if existential.op != "exists":
        raise Stuck
    first = make("choice", existential.args[0])
    others, reasons = _chosen(conjuncts(existential.args[0](first))[-1], count - 1)
    return [first, *others], [later(rules.choice, existential), *reasons]


def _exceeding(context: Context, labelled: Term, peak: _Peak, level: Term) -> tuple[list[Term], list[Proof]]:
    """A point of the set at which the function exceeds a level, if that is below the top."""
    _, region, f = labelled.args
    if peak.point is not None:
        return peak.point, [context.show(region(*peak.point))]
    close = exists(peak.variables, and_(region(*peak.variables), lt(level, f(*peak.variables))))
    point, reasons = _chosen(close, 1)
    return point, [*reasons, sequence_witnesses.exhibit(context.assuming(lt(level, peak.top)), close)]


def _exhibited(context: Context, formula: Term, point: list[Term], reasons: list[Proof]) -> list[Proof]:
    return (
        [*reasons, sequence_witnesses.exhibited(context, formula, point, reasons)]
        if formula.op == "exists"
        else reasons
    )


def _no_value_above(
    context: Context, labelled: Term, peak: _Peak, is_value: Term, y: Term, bounds: Proof
) -> list[Proof]:
    """Premises by which y, if it is a value of the function, compares with the top as `bounds` says of those."""
    at, reasons = _chosen(is_value, len(peak.variables)) if is_value.op == "exists" else (peak.variables, [])
    same = (
        later(rules.congruence, function([REAL], lambda z, r=r: r(z, peak.top)), y, labelled.args[2](*at))
        for r in (le, lt)
    )
    return [*reasons, *same, specialised(bounds, peak.variables, at)]


def value(context: Context, labelled: Term) -> Valued:
    (supremum, region, f), y, c = labelled.args, fresh(), fresh()
    peak, (members,) = _peak(context, region, f), supremum.args
    above, approached = assumptions("least_upper_bound", S=members, M=peak.top)
    is_upper = context.for_each(above, [y], *_no_value_above(context, labelled, peak, members(y), y, peak.bounds))
    (point, reasons), below = _exceeding(context, labelled, peak, c), context.assuming(lt(c, peak.top))
    reasons = _exhibited(below, members(f(*point)), point, reasons)
    is_least = context.for_each(approached, [c], below.exhibit(approached.args[0](c).args[-1], f(*point), *reasons))
    fact = context.cite("least_upper_bound", is_upper, is_least, S=members, M=peak.top)
    proof = context.follows(eq(labelled, peak.top), fact, *_same_set(context, members, peak.top))
    return Valued(peak.top, remarked(proof, saying("The supremum of {} is {}.", f, peak.top)))


def bounded_above(context: Context, labelled: Term) -> Proof:
    meaning, region, f = labelled.args
    if meaning.op != "exists":
        raise Stuck
    top, variables, bounds, _ = _peak(context, region, f)
    return context.exhibit(meaning, top, context.for_each(meaning.args[0](top), variables, bounds))


def attained(context: Context, labelled: Term) -> Proof:
    meaning, region, f = labelled.args
    if (peak := _peak(context, region, f)).point is None or meaning.op != "exists":
        raise Stuck
    parts = conjuncts(meaning.args[0](f(*peak.point)))
    inside, bounds = [context.show(region(*peak.point))], peak.bounds
    premises = [context.for_each(part, peak.variables, bounds) for part in parts if part.op == "forall"]
    premises += [p for part in parts for p in _exhibited(context, part, peak.point, inside)]
    return context.exhibit(meaning, f(*peak.point), *premises)


def not_attained(context: Context, labelled: Term) -> Proof:
    """A level below the top is exceeded, and no other is reached."""
    meaning, region, f = labelled.args
    if (peak := _peak(context, region, f)).point is not None or meaning.op != "exists":
        raise Stuck
    level, body = opened(meaning.args[0])
    *_, bounds_all, is_value = body.args
    strictly = context.assuming(region(*peak.variables)).show(lt(f(*peak.variables), peak.top))
    point, reasons = _exceeding(context, labelled, peak, level)
    exceeded = _exhibited(context.assuming(lt(level, peak.top)), not_(bounds_all), point, reasons)
    return context.for_all(
        level, not_(body), *exceeded, *_no_value_above(context, labelled, peak, is_value, level, strictly)
    )


def _same_set(context: Context, members: Term, top: Term) -> list[Proof]:
    """The fact writes the set as that of the numbers which equal some member."""
    y, z = fresh(), fresh()
    some = exists([z], and_(members(z), eq(y, z)))
    (chosen,), reasons = _chosen(some, 1)
    reasons += [later(rules.congruence, members, y, chosen), later(rules.instance, not_(some), y)]
    has_top = function([SET], lambda numbers: eq(make("sup", numbers), top))
    same = context.for_all(y, iff(some, members(y)), *reasons)
    return [same, later(rules.congruence, has_top, lam([y], some), members)]
