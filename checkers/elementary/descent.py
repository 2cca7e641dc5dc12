"""Removes one of several variables: the margin is least at a bound on it, or on a curve where its slope vanishes."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import combinations
from typing import Final

from lemmacheck.checkers.elementary.cases import by_sign_of
from lemmacheck.checkers.elementary.mean_value import ascend, divided, everywhere_before
from lemmacheck.checkers.elementary.regions import Region
from lemmacheck.checkers.elementary.rewriting import numerator_of
from lemmacheck.checkers.elementary.sampling import sign
from lemmacheck.checkers.elementary.steps import beyond, is_transcendental, isolating_divisors
from lemmacheck.checkers.engine.derived import conflict
from lemmacheck.checkers.engine.proofs import Stuck
from lemmacheck.checkers.engine.shapes import order, size, variables
from lemmacheck.checkers.explaining import remark, saying
from lemmacheck.checkers.kernel import Theorem
from lemmacheck.checkers.kernel.normal import normal, polynomial
from lemmacheck.checkers.kernel.taylor import margin
from lemmacheck.checkers.symbolic.factoring import factors
from lemmacheck.checkers.symbolic.solving import roots
from lemmacheck.claims.core.calculus import derivative
from lemmacheck.claims.core.terms import FALSE, ONE, ZERO, Term, and_, fresh, le, lt, not_, substitute

_MAX_ANCHOR: Final = 60

Plan = Callable[[], Theorem]


def plans(region: Region, goal: Term) -> Iterator[Plan]:
    """Those that the samples bear out, starting with the variables whose derivatives are simplest."""
    f = margin(goal)
    movable = []
    for x in sorted(variables(goal), key=lambda x: _difficulty(f, x)):
        loose = region.without(*region.awkward(x))
        if derivative(f, x).smooth is not FALSE and loose.points.count and loose.seems(goal):
            movable.append((x, loose))
    for find in (_from_tight_anchors, _from_anchors, _from_both_bounds, _from_roots, _after_dividing, _after_splitting):
        for x, loose in movable:
            yield from find(loose, goal, x)


def _difficulty(f: Term, x: Term) -> tuple[int, int]:
    slope = polynomial(derivative(f, x).value)
    return sum(is_transcendental(atom) and x in atom.free for atom in slope.atoms), size(slope.term())


def _simple_points(region: Region, f: Term, x: Term) -> list[Term]:
    others = [y for y in variables(f) if y is not x]
    ends = [bound.term for side in (1, -1) for bound in region.bounds(x, side)]
    return list(dict.fromkeys(map(normal, [*ends, ZERO, ONE, *others, *(z for y in others for z in (-y, 1 - y))])))


def _is_tight(region: Region, f: Term, x: Term, point: Term) -> bool:
    return not any(map(sign, region.points.at(x, point).values(f)))


def _holds_at(region: Region, f: Term, x: Term, point: Term) -> bool:
    values = region.points.at(x, point).values(f)
    return not any(value < 0 for value in values) and 2 * sum(value.is_finite() for value in values) > len(values)


def _is_valley(region: Region, slope: Term, x: Term, point: Term) -> bool:
    """Whether the margin seems never to fall as x moves away from the point."""
    pairs = zip(region.points.values(slope), region.points.values(x - point), strict=True)
    return not any(sign(rate) * sign(offset) < 0 for rate, offset in pairs)


def _from(region: Region, goal: Term, x: Term, anchors: Iterable[Term]) -> Iterator[Plan]:
    f = margin(goal)
    slope = derivative(f, x).value
    for anchor in anchors:
        if _is_valley(region, slope, x, anchor) and _holds_at(region, f, x, anchor):
            yield partial(_on_both_sides, region, goal, x, anchor)


def _from_tight_anchors(region: Region, goal: Term, x: Term) -> Iterator[Plan]:
    f = margin(goal)
    return _from(region, goal, x, (p for p in _simple_points(region, f, x) if _is_tight(region, f, x, p)))


def _from_anchors(region: Region, goal: Term, x: Term) -> Iterator[Plan]:
    f = margin(goal)
    return _from(region, goal, x, (p for p in _simple_points(region, f, x) if not _is_tight(region, f, x, p)))


def _from_roots(region: Region, goal: Term, x: Term) -> Iterator[Plan]:
    try:
        found = roots(numerator_of(region, derivative(margin(goal), x).value), x)
    except Stuck:
        return iter(())
    tried = _simple_points(region, margin(goal), x)
    return _from(region, goal, x, (root for root in found if root not in tried and size(root) <= _MAX_ANCHOR))


def _on_both_sides(region: Region, goal: Term, x: Term, anchor: Term) -> Theorem:
    if (side := region.sign(x - anchor)) and region.shows(beyond(anchor, x, side, strict=False)):
        return ascend(region, goal, x, anchor, side)
    cases = {1: region.assuming(le(anchor, x)), -1: region.assuming(lt(x, anchor))}
    proofs = (ascend(case, goal, x, anchor, d) if case.points.count else case.show(goal) for d, case in cases.items())
    return region.by(goal, *proofs)


def _from_both_bounds(region: Region, goal: Term, x: Term) -> Iterator[Plan]:
    f = margin(goal)
    if region.sign(derivative(derivative(f, x).value, x).value) in (0, -1):
        ends = [[b.term for b in region.bounds(x, side) if _holds_at(region, f, x, b.term)] for side in (1, -1)]
        if all(ends):
            yield partial(_by_concavity, region, goal, x, {1: ends[0][0], -1: ends[1][0]})


def _by_concavity(region: Region, goal: Term, x: Term, ends: dict[int, Term]) -> Theorem:
    """Where a concave function still rises, it has risen all the way from the bound behind."""
    f = margin(goal)
    (slope, smooth), t = derivative(f, x), fresh()

    def rises(direction: int) -> Theorem:
        behind, earlier = beyond(ends[direction], x, direction), substitute(direction * slope, {x: t})
        passed = region.assuming(substitute(behind, {x: t}), beyond(t, x, direction))
        steeper = passed.show(and_(le(direction * slope, earlier), substitute(smooth, {x: t})))
        summed = conflict(le(0, direction * slope), le(direction * slope, earlier), lt(earlier, 0))
        case = region.assuming(le(0, direction * slope))
        return everywhere_before(case, f, x, t, behind, direction, False, steeper, summed)

    proofs = [ascend(region, goal, x, ends[d], d, (le(0, d * slope), partial(rises, d))) for d in ends]
    theorem = region.by(goal, *proofs, conflict(lt(slope, 0), lt(0, slope)))
    return remark(theorem, saying("{} is concave in {}, so it is least at a bound", normal(f), x))


def _after_dividing(region: Region, goal: Term, x: Term) -> Iterator[Plan]:
    f = margin(goal)
    for coefficient in isolating_divisors(polynomial(f), x):
        if side := region.sign(coefficient.term()):
            divisor = side * coefficient.term()
            for plan in _from(region, order(0, f / divisor, goal.op == "lt"), x, _simple_points(region, f, x)):
                yield partial(divided, region, goal, divisor, f / divisor, plan)


def _after_splitting(region: Region, goal: Term, x: Term) -> Iterator[Plan]:
    """Which bound matters, or which way the margin falls, may depend on the other variables."""
    slope = derivative(margin(goal), x).value
    if side := region.sign(slope):
        for a, b in combinations(region.bounds(x, side), 2):
            wider = beyond(a.term, b.term, side, strict=False)
            cases = region.without(a.hypothesis).assuming(wider), region.without(b.hypothesis).assuming(not_(wider))
            yield partial(_in_each, region, goal, cases)
        return
    try:
        numerator = numerator_of(region, slope)
    except Stuck:
        return
    deciding = [part for part, power in factors(numerator).powers.items() if power % 2 and x not in part.free]
    valleys = (root for root in roots(numerator, x) if _is_valley(region, slope, x, root))
    deciding += [root - bound.term for root in valleys for side in (1, -1) for bound in region.bounds(x, side)]
    for factor in deciding:
        if region.sign(factor) is None:
            yield partial(by_sign_of, region, factor, lambda case: case.show(goal), goal)


def _in_each(region: Region, goal: Term, cases: Iterable[Region]) -> Theorem:
    return region.by(goal, *(case.show(goal) for case in cases))
