"""The rules for real inequalities: a tree of boxes, the envelope at an end, and the sign of a derivative."""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from typing import TypeAlias

from lemmacheck.checkers.kernel.envelopes import Approach, continuity
from lemmacheck.checkers.kernel.intervals import Interval
from lemmacheck.checkers.kernel.taylor import Box, working_precision
from lemmacheck.checkers.kernel.theorem import need, rule
from lemmacheck.claims.core.calculus import derivative
from lemmacheck.claims.core.terms import Term, and_, forall, fresh, implies, le, lt, substitute

#: For each variable its least and greatest value. None is infinite.
Sides: TypeAlias = tuple[tuple[Term, Fraction | None, Fraction | None], ...]


def box_of(sides: Sides) -> Box:
    return Box({variable: Interval.between(low, high) for variable, low, high in sides})


@lru_cache(maxsize=100_000)
def holds_on(formula: Term, sides: Sides) -> bool:
    with working_precision():
        box = box_of(sides)
        return box.holds(formula) or box.holds(formula, refined=True)


def halves(sides: Sides, axis: int, cut: Fraction) -> tuple[Sides, Sides]:
    variable, low, high = sides[axis]
    need(axis >= 0 and (low is None or low <= cut) and (high is None or cut <= high), "boxes: a cut misses its box")
    before, after = sides[:axis], sides[axis + 1 :]
    return (*before, (variable, low, cut), *after), (*before, (variable, cut, high), *after)


def _numeral(term: Term) -> Fraction:
    need(term.op == "num", "boxes: not a numeral")
    return Fraction(term.data)


@rule
def boxes(
    formula: Term,
    ranges: Sequence[tuple[Term, Sequence[Term], Sequence[Term]]],
    tree: Sequence[tuple[int, Term] | tuple[()]],
) -> Term:
    """That the formula holds where each variable is above its lower bounds and below its upper ones (one or none).

    The tree is listed from its root, lower half first: a node is an axis and where it is cut, and a leaf is empty.
    """
    root = tuple(
        (x, max(map(_numeral, lows), default=None), min(map(_numeral, highs), default=None))
        for x, lows, highs in ranges
    )
    need(all(x.op == "var" for x, _, _ in root), "boxes: not a variable")
    need(all(low is None or high is None or low <= high for _, low, high in root), "boxes: a range is empty")
    waiting: list[Sides] = [root]
    for node in tree:
        need(bool(waiting), "boxes: the tree goes on past its last leaf")
        if node:
            waiting += reversed(halves(waiting.pop(), node[0], _numeral(node[1])))
        else:
            need(holds_on(formula, waiting.pop()), "boxes: the formula is not seen to hold on a box")
    need(not waiting, "boxes: the tree does not cover the box")
    bounds = [[*(le(low, x) for low in lows), *(le(x, high) for high in highs)] for x, lows, highs in ranges]
    return implies(and_(*(bound for pair in bounds for bound in pair)), formula)


def _related(relation: str, left: Term | int, right: Term) -> Term:
    need(relation in ("le", "lt"), "not an order")
    return le(left, right) if relation == "le" else lt(left, right)


@rule
def tail(function: Term, way: Sequence[Term], x: Term, relation: str) -> Term:
    """That the function is positive (`lt`), or not negative (`le`), at x if that is on the way to an end."""
    with working_precision():
        approach = Approach(way)
        least = approach.envelope(function).size.low
    need(bool(least > 0 or (least >= 0 and relation == "le")), "tail: the envelope reaches too low")
    return implies(approach.passes(x), _related(relation, 0, function(x)))


def continuous_at(function: Term, point: Term) -> Term:
    x = fresh()
    return substitute(continuity(function(x), [x]), {x: point})


def rises(function: Term, t: Term, between: Term, direction: int, relation: str) -> Term:
    slope, smooth = derivative(function(t), t)
    return forall([t], implies(between, and_(smooth, _related(relation, 0, direction * slope))))


@rule
def ascent(function: Term, start: Term, x: Term, direction: int, relation: str) -> Term:
    """The mean value theorem: a function that rises all the way from `start` to x is higher at x.

    x lies to the right if the direction is 1, and to the left if it is -1.
    """
    need(direction in (1, -1), "ascent: not a direction")
    (low, high), t = (start, x)[::direction], fresh()
    rising = rises(function, t, and_(lt(low, t), lt(t, high)), direction, relation)
    conditions = and_(lt(low, high), continuous_at(function, start), continuous_at(function, x), rising)
    return implies(conditions, _related(relation, function(start), function(x)))


@rule
def ascent_from_limit(function: Term, way: Sequence[Term], x: Term, relation: str) -> Term:
    """The same from an end, at which the function has a limit. The way serves only to find that limit."""
    with working_precision():
        approach = Approach(way)
        limit = approach.limit(function)
    t = fresh()
    between = and_(approach.before_end(t), lt(*(t, x)[:: approach.inward]))
    rising = rises(function, t, between, approach.inward, relation)
    conditions = and_(approach.before_end(x), continuous_at(function, x), rising)
    return implies(conditions, _related(relation, limit, function(x)))
