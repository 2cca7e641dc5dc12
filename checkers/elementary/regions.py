"""The set of points where some hypotheses hold: its bounds, sample points in it, and theorems about it."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import cache, cached_property
from itertools import compress, product
from random import Random
from typing import Final, NamedTuple, TypeVar

from flint import arb

from lemmacheck.checkers import work
from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.elementary.sampling import Points, ball, draw, grid
from lemmacheck.checkers.elementary.steps import beyond
from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.derived import conflict
from lemmacheck.checkers.engine.frames import Rules
from lemmacheck.checkers.engine.proofs import Proof, Stuck, required
from lemmacheck.checkers.engine.shapes import linear_in, order, variables
from lemmacheck.checkers.kernel import Rejected, Theorem, inequalities
from lemmacheck.checkers.kernel.intervals import to_fraction
from lemmacheck.checkers.kernel.normal import normal, polynomial
from lemmacheck.checkers.kernel.taylor import margin, working_precision
from lemmacheck.claims.core.terms import FALSE, TRUE, Term, and_, conjuncts, le, lt, not_, num, substitute

_DRAWS: Final = 56
_FEW: Final = 12
_MAX_CORNERED: Final = 4
_GRAIN: Final = 2**60
_Value = TypeVar("_Value")


class Bound(NamedTuple):
    """A hypothesis read as: the variable is above the term (side 1), or below it (side -1)."""

    term: Term
    side: int
    strict: bool
    hypothesis: Term

    def on(self, x: Term) -> Term:
        return beyond(self.term, x, self.side, self.strict)


@cache
def solved_for(comparison: Term, x: Term) -> tuple[Term, int] | None:
    """Where the two sides meet, and the sign of x's coefficient, if that is a number."""
    parts = linear_in(polynomial(margin(comparison)), x)
    if parts is None or not parts[0].is_constant or x in parts[1].term().free:
        return None
    return parts[1].scaled(-1 / parts[0].constant).term(), 1 if parts[0].constant > 0 else -1


def as_bound(hypothesis: Term, x: Term) -> Bound | None:
    solved = solved_for(hypothesis, x) if hypothesis.op in ("le", "lt") and x in hypothesis.free else None
    return Bound(*solved, hypothesis.op == "lt", hypothesis) if solved else None


class Limit(NamedTuple):
    """A rational bound on a variable, with the theorem that it holds in the region."""

    value: Fraction
    theorem: Theorem


class Region:
    """A context whose hypotheses compare real variables, seen as the set of points where they hold."""

    def __init__(self, context: Context) -> None:
        self.context, self.hypotheses = context, context.hypotheses
        self.variables = variables(*self.hypotheses)

    @staticmethod
    def of(context: Context) -> Region:
        return context.kept(Region, lambda: Region(context))

    @property
    def budget(self) -> Budget:
        return self.context.budget

    def spend(self, units: float) -> None:
        """Counts work that builds no terms, such as that on balls."""
        work.charge("box", units)
        self.budget.check()

    def show(self, formula: Term) -> Theorem:
        return required(self.shows(formula), "a subgoal is not proved")

    def shows(self, formula: Term) -> Theorem | None:
        return self.context.search_for(formula, Rules.ELEMENTARY)

    def by(self, formula: Term, *reasons: Proof) -> Theorem:
        return self.context.by(formula, *reasons)

    def under(self, hypotheses: Iterable[Term]) -> Region:
        return Region.of(self.context.search.context(_tidy(hypotheses)))

    def assuming(self, *more: Term) -> Region:
        return self.under([*self.hypotheses, *more])

    def keeping(self, wanted: Callable[[Term], bool]) -> Region:
        return self.under(filter(wanted, self.hypotheses))

    def free_of(self, x: Term) -> Region:
        return self.keeping(lambda hypothesis: x not in hypothesis.free)

    def without(self, *hypotheses: Term) -> Region:
        return self.keeping(lambda hypothesis: hypothesis not in hypotheses)

    def substituted(self, x: Term, value: Term) -> Region:
        return self.under(substitute(hypothesis, {x: value}) for hypothesis in self.hypotheses)

    # Bounds

    def bounds(self, x: Term, side: int) -> list[Bound]:
        """Of the constant ones, only the tightest."""
        found = [bound for h in self.hypotheses if (bound := as_bound(h, x)) and bound.side == side]
        constant = [bound for bound in found if not bound.term.free]
        tightest = sorted(constant, key=lambda bound: ((side * constant_value(bound.term)).mid(), bound.strict))[-1:]
        return [*tightest, *(bound for bound in found if bound.term.free)]

    def awkward(self, x: Term | None = None) -> list[Term]:
        """The hypotheses that mention x but are no bounds on it; or those that are no bounds on any variable."""
        if x is None:
            return [h for h in self.hypotheses if not any(as_bound(h, y) for y in h.free)]
        return [h for h in self.hypotheses if x in h.free and not as_bound(h, x)]

    def projected(self, x: Term) -> tuple[Region, list[Theorem]]:
        """The shadow on the other variables, and the theorems that put the region's points there."""
        pairs = [(low, high) for low in self.bounds(x, 1) for high in self.bounds(x, -1)]
        gaps = [order(low.term, high.term, low.strict or high.strict) for low, high in pairs]
        reasons = [conflict(low.on(x), high.on(x), not_(gap)) for (low, high), gap in zip(pairs, gaps, strict=True)]
        return self.free_of(x).assuming(*gaps), reasons

    @cached_property
    def limits(self) -> dict[tuple[Term, int], Limit]:
        """For each variable and side the best rational bound that interval arithmetic gives."""
        found: dict[tuple[Term, int], Limit] = {}
        for x in self.variables * min(len(self.variables), 2):
            for bound in (*self.bounds(x, 1), *self.bounds(x, -1)):
                value, known = _outer_value(bound, found), found.get((x, bound.side))
                if value is not None and (known is None or bound.side * (value - known.value) > 0):
                    try:
                        found[x, bound.side] = Limit(value, self._limit_theorem(x, bound, value, found))
                    except Rejected:
                        continue
        return found

    def _limit_theorem(self, x: Term, bound: Bound, value: Fraction, known: dict[tuple[Term, int], Limit]) -> Theorem:
        outer, goal = (beyond(num(value), term, bound.side, strict=False) for term in (bound.term, x))
        reasons = [] if outer is TRUE else _by_tree(outer, known, [()])
        return self.by(goal, conflict(outer, bound.on(x), not_(goal)), *reasons)

    def sides(self, formula: Term) -> inequalities.Sides:
        return _sides(formula, self.limits)

    def by_tree(self, formula: Term, tree: Tree) -> list[Theorem]:
        return _by_tree(formula, self.limits, tree)

    # Samples

    @cached_property
    def points(self) -> Points:
        if len(self.variables) == 1:
            return self._inside(self.line(self.variables[0]))
        found = self._inside(self._drawn(_DRAWS))
        return found if found.count >= _FEW else self._inside(self._drawn(6 * _DRAWS))

    def closure(self, goal: Term) -> Points:
        """The samples, with the ends of an interval or the corners of a box, even where they are left out."""
        if not goal.free <= set(self.variables) or self.awkward() or len(self.variables) > _MAX_CORNERED:
            return self.points
        if len(self.variables) == 1:
            return self.line(*self.variables)
        ends = [
            [ball(self.limits[x, side].value) for side in (1, -1) if (x, side) in self.limits] for x in self.variables
        ]
        corners = list(product(*ends))
        box = Points({x: [corner[k] for corner in corners] for k, x in enumerate(self.variables)}, len(corners))
        weak = box.truths(and_(*(le(*h.args) for h in self.hypotheses)))
        columns = {x: [*self.points.values(x), *compress(box.values(x), weak)] for x in self.variables}
        return Points(columns, self.points.count + sum(weak))

    def seems(self, formula: Term) -> bool:
        """Whether no sample speaks against the formula."""
        return all(self.points.truths(formula))

    def sign(self, term: Term) -> int | None:
        """The sign at every sample where there is one."""
        found = self.points.signs(term) - {0}
        return None if len(found) > 1 else sum(found)

    def _inside(self, points: Points) -> Points:
        kept = [k for k, holds in enumerate(points.truths(and_(*self.hypotheses))) if holds]
        for h in (h for h in self.hypotheses if h.op == "lt"):
            kept = [k for k in kept if points.values(margin(h))[k] > 0]
        return Points({x: [points.values(x)[k] for k in kept] for x in self.variables}, len(kept))

    def line(self, x: Term) -> Points:
        """Increasing points between the bounds of the region's one variable, with these."""
        low, high = ([constant_value(bound.term) for bound in self.bounds(x, side)] for side in (1, -1))
        return Points.on_line(x, [*low, *grid(next(iter(low), None), next(iter(high), None)), *high])

    def _drawn(self, count: int) -> Points:
        """Each variable is drawn within the bounds that the earlier ones set it."""
        generator, waiting, ordered = Random(count), list(self.variables), list[Term]()
        while waiting:
            ties = {x: sum(h.free <= set(waiting) and len(h.free) > 1 for h in self.awkward(x)) for x in waiting}
            ordered.insert(0, min(reversed(waiting), key=ties.__getitem__))
            waiting.remove(ordered[0])
        columns: dict[Term, list[arb]] = {}
        for x in ordered:
            earlier, ends = Points(columns, count), list[list[arb | None]]()
            for side, best in ((1, max), (-1, min)):
                values = [earlier.values(b.term) for b in self.bounds(x, side) if b.term.free <= columns.keys()]
                values += [[ball(self.limits[x, side].value)] * count] if (x, side) in self.limits else []
                ends.append([best(row, key=arb.mid) for row in zip(*values, strict=True)] or [None] * count)
            columns[x] = [_drawn_or_end(low, high, generator) for low, high in zip(*ends, strict=True)]
        return Points(columns, count)


Tree = list[tuple[int, Term] | tuple[()]]


def _drawn_or_end(low: arb | None, high: arb | None, generator: Random) -> arb:
    end = generator.choice((low, high))
    return end if end is not None and generator.random() < 0.1 else draw(low, high, generator)


def constant_value(term: Term) -> arb:
    return Points({}, 1).values(term)[0]


def _sides(formula: Term, limits: dict[tuple[Term, int], Limit]) -> inequalities.Sides:
    def value(x: Term, side: int) -> Fraction | None:
        return limits[x, side].value if (x, side) in limits else None

    return tuple((x, value(x, 1), value(x, -1)) for x in variables(formula))


def _by_tree(formula: Term, limits: dict[tuple[Term, int], Limit], tree: Tree) -> list[Theorem]:
    ranges = [
        (x, [] if low is None else [num(low)], [] if high is None else [num(high)])
        for x, low, high in _sides(formula, limits)
    ]
    used = [limit.theorem for (x, _), limit in limits.items() if x in formula.free]
    return [inequalities.boxes(formula, ranges, tree), *used]


def _outer_value(bound: Bound, known: dict[tuple[Term, int], Limit]) -> Fraction | None:
    if bound.term.op == "num":
        return Fraction(bound.term.data)
    sides = _sides(bound.term, known)
    if any(low is not None and high is not None and low > high for _, low, high in sides):
        return None
    with working_precision():
        end = inequalities.box_of(sides).range(bound.side * bound.term).low
    if not abs(end) < _GRAIN:
        return None
    exact = to_fraction(end) if abs(end) > 1 / _GRAIN else Fraction(0 if end >= 0 else -1, _GRAIN)
    return bound.side * Fraction(math.floor(exact * _GRAIN), _GRAIN)


def _tidy(hypotheses: Iterable[Term]) -> tuple[Term, ...]:
    """Each once, up to normal form, and without those that say nothing."""
    distinct: dict[Term, Term] = {}
    for hypothesis in conjuncts(and_(*hypotheses)):
        distinct.setdefault(normal(hypothesis), hypothesis)
    distinct.pop(TRUE, None)
    return (FALSE,) if FALSE in distinct else tuple(distinct.values())


def signed(region: Region, term: Term, strict: bool = True) -> tuple[int, Theorem]:
    """The sign that the term has all over the region, and the theorem that it times the term is positive."""
    if not (side := region.sign(term)):
        raise Stuck
    return side, region.show(lt(0, side * term) if strict else le(0, side * term))


def kept(compute: Callable[[Region, Term], _Value]) -> Callable[[Region, Term], _Value]:
    """Works it out once for each region and term."""
    return lambda region, term: region.context.kept((compute, term), lambda: compute(region, term))
