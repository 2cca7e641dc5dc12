"""Finds a tree of boxes on each of which the kernel sees a formula hold."""

from fractions import Fraction
from typing import Final

from lemmacheck.checkers.elementary.regions import Region, Tree, as_bound
from lemmacheck.checkers.elementary.sampling import simplest_between, vanishes
from lemmacheck.checkers.engine.proofs import Stuck
from lemmacheck.checkers.engine.shapes import size
from lemmacheck.checkers.explaining import remark
from lemmacheck.checkers.kernel import Theorem
from lemmacheck.checkers.kernel.inequalities import Sides, box_of, halves, holds_on
from lemmacheck.checkers.kernel.taylor import NotSmooth, margin, working_precision
from lemmacheck.claims.core.terms import Term, and_, implies, not_, num

_MAX_BOXES: Final = (150, 1200, 20_000)
_NARROWEST: Final = (Fraction(1, 2**40), Fraction(1, 2**22))
_FARTHEST: Final = 2**24


class Pinched(Stuck):
    """The boxes shrink around a point at which the formula is tight."""

    def __init__(self, sides: Sides) -> None:
        self.sides = sides


def constraints(region: Region) -> list[Term]:
    return [h for h in region.hypotheses if not (len(h.free) == 1 and as_bound(h, *h.free))]


def by_intervals(region: Region, goal: Term) -> Theorem | None:
    """One box, by plain interval arithmetic."""
    with working_precision():
        holds = box_of(region.sides(goal)).holds(goal)
    return region.by(goal, *region.by_tree(goal, [()])) if holds else None


def with_slack(region: Region, goal: Term) -> Theorem | None:
    """Only where no sample is tight or singular."""
    values = region.closure(goal).values(margin(goal))
    return None if any(vanishes(value) or not value.is_finite() for value in values) else cover(region, goal)


def cover(region: Region, goal: Term) -> Theorem:
    formula = implies(and_(*constraints(region)), goal)
    root = region.sides(formula)
    tree: Tree = []
    waiting = [root]
    while waiting:
        region.spend(size(formula) * (1 + len(root)) / 100)
        if holds_on(formula, sides := waiting.pop()):
            tree.append(())
            continue
        if len(tree) > 2 * _MAX_BOXES[region.budget.effort]:
            raise Stuck
        if len(tree) % 4 == 0 and _fails_at_centre(formula, sides):
            raise Stuck
        axis = _axis(goal, sides, root, by_slope=formula is goal or len(tree) % 3 > 0)
        tree.append((axis, num(cut := _cut(sides, root, axis))))
        waiting += reversed(halves(sides, axis, cut))
    theorem, boxes = region.by(goal, *region.by_tree(formula, tree)), (len(tree) + 1) // 2
    return (
        remark(theorem, lambda describe: f"{describe(goal)} by Taylor bounds on {boxes} boxes")
        if boxes > 1
        else theorem
    )


def _fails_at_centre(formula: Term, sides: Sides) -> bool:
    def centre(low: Fraction | None, high: Fraction | None) -> Fraction:
        ends = [end for end in (low, high) if end is not None] or [Fraction(0)]
        return sum(ends, Fraction(0)) / len(ends)

    with working_precision():
        return box_of(tuple((x, c := centre(low, high), c) for x, low, high in sides)).holds(not_(formula))


def _share(sides: Sides, root: Sides, axis: int) -> Fraction:
    """The width of a side, as a share of its distance from 0 or of the width that it had at first."""
    (_, low, high), (_, first_low, first_high) = sides[axis], root[axis]
    if low is None or high is None:
        return Fraction(2)
    if low * high > 0:
        return (high - low) / (abs(low) + abs(high))
    first = 1 if first_low is None or first_high is None or first_high - first_low > 1 else first_high - first_low
    return (high - low) / (high - low + (first or 1))


def _axis(goal: Term, sides: Sides, root: Sides, by_slope: bool) -> int:
    """The side along which the margin varies most, among those in which it is not monotone; or else the widest."""
    axes = range(len(sides))
    if by_slope and len(sides) > 1 and goal.op in ("le", "lt"):
        try:
            with working_precision():
                face, slopes = box_of(sides).lowest_face(margin(goal))
                spread = {x: (slope.rad() * face.sides[x].ball().rad()).mid() for x, slope in slopes.items()}
            if any(value > 0 for value in spread.values()):
                return max((axis for axis in axes if sides[axis][0] in spread), key=lambda axis: spread[sides[axis][0]])
        except NotSmooth:
            pass
    return max(axes, key=lambda axis: _share(sides, root, axis))


def _cut(sides: Sides, root: Sides, axis: int) -> Fraction:
    _, low, high = sides[axis]
    if low is None or high is None:
        outward, end = (-1, high) if low is None else (1, low)
        if end is not None and abs(end) > _FARTHEST:
            raise Stuck
        return Fraction(0 if end is None or end * outward < 0 else outward * (int(abs(end)) * 4 + 1))
    if _share(sides, root, axis) < _NARROWEST[len(sides) > 1]:
        raise Pinched(sides)
    if low * high > 0 and (ratio := max(low / high, high / low)) > 16:
        return (low if low > 0 else high) * (1 << int(ratio).bit_length() // 2)
    return simplest_between(low + (high - low) * Fraction(2, 5), low + (high - low) * Fraction(3, 5))
