"""The exact value of a supremum: a bound that the function reaches at a critical point, or approaches at an end."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Final

from lemmacheck.checkers.analysis import escapes
from lemmacheck.checkers.analysis.germs import T, extended, with_germs
from lemmacheck.checkers.analysis.integrals import Valued, limit_of
from lemmacheck.checkers.analysis.numbers import approximately
from lemmacheck.checkers.analysis.setting import Proof, Setting, Stuck, assumptions, later, remarked, replaced
from lemmacheck.checkers.analysis.zeros import breaks
from lemmacheck.checkers.explaining import describe
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.kernel.evaluation import decide
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.claims.calculus import derivative
from lemmacheck.claims.signature import INT, REAL, SET, IllSorted, fits
from lemmacheck.claims.terms import (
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


def _critical_points(variables: Sequence[Term], guard: Term, body: Term) -> Iterator[list[Term]]:
    if not variables:
        yield []
        return
    x, *others = variables
    smooth = fresh()
    guard_there, body_there = guard, body
    if x.sort == INT:
        with suppress(IllSorted):
            guard_there, body_there = (replaced(term, x, smooth) for term in (guard, body))
    y = x if body_there is body and guard_there is guard else smooth
    slope = derivative(body_there, y).value
    found = [c for c in breaks(and_(guard_there, lt(0, body_there), eq(slope, 0)), y) if c.free.isdisjoint(others)]
    near = [*found, ZERO] if x.sort == REAL else [floor(c) + step for c in (*found, ZERO) for step in (0, 1)]
    for c in dict.fromkeys(map(normal, near)):
        if fits(c.sort, x.sort) and decide(rest := substitute(guard, {x: c})) is not False:
            yield from ([c, *more] for more in _critical_points(others, rest, substitute(body, {x: c})))


def _limits(setting: Setting, x: Term, guard: Term, body: Term) -> Iterator[Term]:
    for way in escapes.ways(x, guard):
        with suppress(Stuck):
            if x.sort == INT:
                inside, values = (extended(setting, substitute(term, {x: way.side * x}), x) for term in (guard, body))
            else:
                inside, values = (substitute(term, {x: way.at(T)}) for term in (guard, body))
            with_germs(setting, lambda germs: germs.late(inside))  # noqa: B023
            yield normal(limit_of(setting, values))


def value(setting: Setting, labelled: Term) -> Valued:
    _, region, f = labelled.args
    if not set(sorts := uncurry(region.sort)[0]) <= {REAL, INT} or not sorts:
        raise Stuck
    variables = [fresh(sort) for sort in sorts]
    guard, body = region(*variables), f(*variables)
    #: For each candidate, a point at which it is reached.
    reached: dict[Term, list[Term] | None] = {}
    for point in islice(_critical_points(variables, guard, body), _MAX_POINTS):
        if normal(f(*point)) not in reached and setting.attempt(region(*point)):
            reached[normal(f(*point))] = point
    for limit in _limits(setting, variables[0], guard, body) if len(variables) == 1 else ():
        reached.setdefault(limit, None)
    closed = [top for top in reached if not top.free]
    candidates = [*sorted(closed, key=approximately)[-1:], *(top for top in reached if top.free)]
    for top in candidates[:_MAX_VALUES]:
        if bounds := setting.assuming(guard).attempt(le(body, top), effort=2 if len(candidates) == 1 else 1):
            proof = _is_least(setting, labelled, top, variables, bounds, reached[top])
            return Valued(top, remarked(proof, lambda: f"The supremum of {describe(f)} is {describe(top)}."))  # noqa: B023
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


def _is_least(
    setting: Setting, labelled: Term, top: Term, variables: list[Term], bounds: Proof, point: list[Term] | None
) -> Proof:
    (supremum, region, f), y, c = labelled.args, fresh(), fresh()
    (members,) = supremum.args
    above, approached = assumptions("least_upper_bound", S=members, M=top)
    if members(y).op == "exists":
        at, reasons = _chosen(members(y), len(variables))
        reasons.append(lambda: rules.substitution(bounds(), variables, at))
    else:
        at, reasons = variables, [bounds]
    is_upper = setting.for_each(
        above, [y], *reasons, later(rules.congruence, function([REAL], lambda z: le(z, top)), y, f(*at))
    )
    if point is None:
        close = exists(variables, and_(region(*variables), lt(c, f(*variables))))
        point, reasons = _chosen(close, 1)
        reasons.append(escapes.exhibit(setting.assuming(lt(c, top)), close))
    else:
        reasons = [setting.show(region(*point))]
    below = setting.assuming(lt(c, top))
    if (member := members(f(*point))).op == "exists":
        reasons.append(escapes.exhibited(below, member, point, list(reasons)))
    is_least = setting.for_each(approached, [c], below.exhibit(approached.args[0](c).args[-1], f(*point), *reasons))
    fact = setting.cite("least_upper_bound", is_upper, is_least, S=members, M=top)
    return setting.follows(eq(labelled, top), fact, *_same_set(setting, members, top))


def _same_set(setting: Setting, members: Term, top: Term) -> list[Proof]:
    """The fact writes the set as that of the numbers which equal some member."""
    y, z = fresh(), fresh()
    some = exists([z], and_(members(z), eq(y, z)))
    (chosen,), reasons = _chosen(some, 1)
    reasons += [later(rules.congruence, members, y, chosen), later(rules.instance, not_(some), y)]
    has_top = function([SET], lambda numbers: eq(make("sup", numbers), top))
    same = setting.for_all(y, iff(some, members(y)), *reasons)
    return [same, later(rules.congruence, has_top, lam([y], some), members)]
