"""The sharpest constant with which a variant holds: found among floats, and then named."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import takewhile
from typing import Final

import numpy as np

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.numeric.arithmetic import Array
from lemmacheck.claims.core.terms import Term, conjuncts
from lemmacheck.claims.lowering.statement import Statement
from lemmacheck.claims.syntax import Expr
from lemmacheck.counterexamples.repairs.clouds import Cloud
from lemmacheck.counterexamples.repairs.variants import HOLE, Hole, term

#: A factor may change by up to 2 to this power.
_OCTAVES: Final = 9.0
#: One for each push.
_PRECISIONS: Final = (0.1, 0.02, 4e-3, 1e-3, 1e-3, 1e-4, 1e-5, 1e-6)
_PRECISION: Final = _PRECISIONS[-1]
#: How far past the edge a rounder constant may lie, and what that costs. A proof may need the room.
_ALLOWANCES: Final = ((0.003, 0.0), (0.08, 0.15), (0.35, 0.3), (1.1, 0.5))
#: The cost of a constant that has no better name than its digits.
_DECIMAL: Final = 0.25
_IRRATIONALS: Final = {
    "sqrt(2)": math.sqrt(2), "sqrt(3)": math.sqrt(3), "sqrt(5)": math.sqrt(5), "pi": math.pi, "exp(1)": math.e,
    "log(2)": math.log(2), "sqrt(pi)": math.sqrt(math.pi), "sqrt(2 * pi)": math.sqrt(2 * math.pi), "pi^2": math.pi**2,
}  # fmt: skip


def sharpest(statement: Statement, hole: Hole, clouds: Sequence[Cloud], budget: Budget) -> Iterator[tuple[Expr, float]]:
    """Values of the given HOLE with which the statement may hold, each with its cost."""
    (constant,) = statement.givens[HOLE.name].variables
    if clouds and (equations := [e for e in conjuncts(statement.conclusion) if e.op == "eq" and constant in e.free]):
        yield from _solved(statement, equations[0], constant, hole, clouds[0])
        return
    clouds = sorted(clouds, key=lambda cloud: cloud.largest_size)
    largest = clouds[-1].largest_size if clouds else 0
    for direction in hole.directions:
        searches = [_Edge(statement, hole, direction, cloud) for cloud in clouds]
        if not all(search.is_promising() for search in searches):
            continue
        edges = list(takewhile(math.isfinite, (search.find(budget) for search in searches)))
        if len(edges) < len(clouds) or not edges:
            continue
        edge, before = (max(some or edges, key=lambda edge: edge * direction) for some in (edges, edges[:-1]))
        # An edge that moves with the sizes is no constant.
        is_steady = math.isclose(edge, before, rel_tol=0.2, abs_tol=1e-3) or (hole.is_whole and edge < largest - 2)
        if (is_steady or not largest) and (edge - hole.start) * direction > -0.007 * max(
            abs(hole.start), not hole.is_factor
        ):
            yield from named(edge, direction, hole)


def _solved(
    statement: Statement, equation: Term, constant: Term, hole: Hole, cloud: Cloud
) -> Iterator[tuple[Expr, float]]:
    """The one value that makes an equation hold, if its sides are affine in the constant or in its reciprocal."""
    points = cloud.points[:, cloud.margins(statement.hypothesis, where={constant: 1.0}) > 0]
    if not points.shape[1]:
        return
    at_1, at_2 = (cloud.values(equation.args[0] - equation.args[1], points, {constant: c}) for c in (1.0, 2.0))
    share = at_1 / (at_1 - at_2)
    for roots in (1 + share, 1 / (1 - share / 2)):
        roots = roots[np.isfinite(roots)]
        if len(roots) and np.median(abs(roots - (root := float(np.median(roots))))) <= 1e-7 * abs(root):
            ratio = Fraction(root).limit_denominator(1000)
            if text := str(ratio) if math.isclose(ratio, root, rel_tol=1e-7) else _recognised(root):
                yield term(text), 0.1


class _Edge:
    """Pushes the constant on until no point fails, looks near the last that did for a worse one, and pushes again."""

    def __init__(self, statement: Statement, hole: Hole, direction: int, cloud: Cloud) -> None:
        self._statement, self._hole, self._direction, self._cloud = statement, hole, direction, cloud
        (self._constant,) = statement.givens[HOLE.name].variables
        self._furthest = _OCTAVES if hole.is_factor else hole.reach

    def is_promising(self) -> bool:
        """Whether the furthest constant, or one well on the way, mends the points where most variants fail."""
        distances = (self._furthest, min(self._furthest / 2, 4), min(self._furthest / 4, 1), 0.05)
        return any(self._cloud.is_mended_by(self._statement, {self._constant: self._value(d)}) for d in distances)

    def find(self, budget: Budget) -> float:
        """Infinite if there is no edge. Where nothing fails, it is short of the start."""
        cloud = self._cloud
        # Where the claim fails only narrowly, a constant that is worse still shows the way to its weak spot.
        distance = next((d for d in (0.0, -0.25) if self._failing(d, cloud.points).shape[1]), None)
        if distance is None:
            return self._value(-0.25)
        points, clear = cloud.points, distance
        for precision in _PRECISIONS:
            budget.check()
            if (pushed := self._pushed(distance, points, precision)) is None:
                return math.inf
            distance, clear, worst = pushed
            if points is cloud.points and self._failing(clear, points).shape[1]:
                return math.inf
            points = np.hstack([worst[:, None], cloud.near(worst[:, None])])
        return self._value(clear)

    def _pushed(self, low: float, points: Array, precision: float) -> tuple[float, float, Array] | None:
        """A distance at which a point still fails, one just beyond at which none does, and that point."""
        high, step = math.inf, precision * 4
        if not (failing := self._failing(low, points)).shape[1]:
            return None
        while high - low > precision * 1.01:
            if low >= self._furthest:
                return None
            trial = min(low + step, self._furthest) if high == math.inf else (low + high) / 2
            if (still := self._failing(trial, failing)).shape[1]:
                low, failing, step = trial, still, step * 4
            else:
                high = trial
        return low, high, failing[:, 0]

    def _value(self, distance: float) -> float:
        start, shift = self._hole.start, distance * self._direction
        return start * 2**shift if self._hole.is_factor else start + shift

    def _failing(self, distance: float, points: Array) -> Array:
        return self._cloud.failing(self._statement, points, {self._constant: self._value(distance)})


def named(edge: float, direction: int, hole: Hole) -> Iterator[tuple[Expr, float]]:
    """Simple constants at an edge and beyond it, the sharpest first."""
    if hole.is_whole:
        yield term(str(direction * math.ceil(edge * direction))), 0.0
        return
    scale = abs(edge) if hole.is_factor else max(abs(edge), 0.1)
    found: dict[str, float] = {}
    for allowance, cost in _ALLOWANCES:
        reach = scale * (allowance / (1 + allowance) if direction * edge < 0 else allowance)
        text = _simplest(edge - direction * scale * 10 * _PRECISION, edge + direction * reach)
        if not found and len(text) > 3 and (exact := _recognised(edge)):
            found[exact], cost = 0.0, 0.1
        found.setdefault(text, cost)
    # Where the edge itself is out, as with a strict relation.
    found.setdefault(_simplest(edge + direction * scale * 0.05, edge + direction * scale * 0.55), 0.5)
    yield from ((term(text), cost + _DECIMAL * ("." in text)) for text, cost in found.items())


def _simplest(near: float, far: float) -> str:
    """A plain fraction between the two, or else the shortest decimal; as close to `near` as its kind allows."""
    outwards = math.ceil if far > near else math.floor

    def on_grid(parts: Fraction) -> Fraction | None:
        value = outwards(Fraction(near) * parts) / parts
        return value if min(near, far) <= value <= max(near, far) else None

    for parts in (1, 2, 4, 3, 8, 5, 6, 10, 9, 12, *([max(round(abs(1 / near)), 1)] if near else [])):
        if (value := on_grid(Fraction(parts))) is not None and (parts == 1 or abs(value.numerator) < 10):
            return str(value)
    places = next(k for k in range(1, 400) if on_grid(Fraction(10**k)) is not None)
    return f"{outwards(near * 10**places) / 10**places:.{places}f}"


def _recognised(value: float) -> str | None:
    """As a small rational multiple of a well-known number, or of its reciprocal."""
    import mpmath

    for name, unit in _IRRATIONALS.items() if 1e-3 < abs(value) < 1e3 else ():
        for power in (1, -1):
            relation = mpmath.pslq([abs(value) / unit**power, 1], tol=20 * _PRECISION, maxcoeff=9, maxsteps=50)
            if relation and all(relation):
                ratio = Fraction(-relation[1], relation[0])
                above = [str(ratio.numerator)] * (ratio.numerator != 1) + [name] * (power == 1)
                below = [str(ratio.denominator)] * (ratio.denominator != 1) + [name] * (power == -1)
                return "-" * (value < 0) + " * ".join(above or ["1"]) + f" / ({' * '.join(below)})" * bool(below)
    return None
