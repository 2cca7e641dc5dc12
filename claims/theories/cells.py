"""Cuts a box into convex cells, in the interior of each of which some terms are polynomials."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, reduce
from typing import Any, Final, NamedTuple

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from lemmacheck.claims.core.signature import INT, SEQUENCE
from lemmacheck.claims.core.terms import Term, fresh
from lemmacheck.claims.theories.cones import Cone, Vector, centre, dot, exact, negated
from lemmacheck.claims.theories.operations import Uncomputable, literal, within, written_out

_MAX_DIMENSION: Final = 10
_MAX_OUTPUTS: Final = 10_000
_MAX_EXPONENT: Final = 64


class Cell(NamedTuple):
    cone: Cone
    outputs: list[fmpq_mpoly]


def _form(p: fmpq_mpoly) -> Vector:
    within(1, max(int(p.total_degree()), 0))
    coefficients = [fmpq(0)] * (p.context().nvars() + 1)
    for exponents, coefficient in p.terms():
        coefficients[exponents.index(1) + 1 if 1 in exponents else 0] = coefficient
    return tuple(coefficients)


class _Walk:
    """Evaluates terms on a cone. Where a sign changes it keeps the positive side, and leaves the other `waiting`."""

    def __init__(self, ring: fmpq_mpoly_ctx, cone: Cone, known: dict[Term, Any], waiting: list[_Walk]) -> None:
        self._ring, self.cone, self._known, self._waiting = ring, cone, known, waiting

    def sign(self, p: fmpq_mpoly) -> int:
        values = self.cone.values(form := _form(p))
        if min(values) < 0 < max(values):
            self._waiting.append(_Walk(self._ring, self.cone.cut(negated(form)), dict(self._known), self._waiting))
            self.cone = self.cone.cut(form)
        return 1 if max(values) > 0 else -1 if min(values) < 0 else 0

    def value(self, term: Term) -> Any:
        if (known := self._known.get(term)) is None:
            known = self._known[term] = self._compute(term)
        return known

    def _compute(self, term: Term) -> Any:
        match term.op, term.args:
            case "num", _:
                return self._ring.constant(exact(term.data))
            case "add", parts:
                return sum(map(self.value, parts))
            case "mul", parts:
                return math.prod(map(self.value, parts))
            case "max" | "min", parts:
                direction = 1 if term.op == "max" else -1
                return reduce(lambda a, b: b if self.sign(b - a) == direction else a, map(self.value, parts))
            case "abs", (x,):
                return self.value(x) * self.sign(self.value(x))
            case "pow", (base, exponent) if exponent.op == "num" and exponent.sort == INT:
                within(_MAX_EXPONENT, int(exponent.data))
                return self.value(base) ** int(exponent.data)
            case "floor", (x,):
                inner = self.value(x)
                level = dot(_form(inner), centre(self.cone.rays)).floor()
                self.sign(inner - level)
                self.sign(level + 1 - inner)
                return self._ring.constant(level)
            case "ite", (condition, then, otherwise):
                return self.value(then if self.value(condition) else otherwise)
            case "le" | "lt" | "eq", (left, right):
                return (
                    self.sign(self.value(right) - self.value(left)) in {"le": (0, 1), "lt": (1,), "eq": (0,)}[term.op]
                )
            case "and" | "or", parts:
                return (all if term.op == "and" else any)(map(self.value, parts))
            case "not", (inner,):
                return not self.value(inner)
            case "named", (meaning, *_):
                return self.value(meaning)
        raise Uncomputable


class Partition:
    """Of the box from `low` to `high` in so many dimensions, for the first outputs of a function of vectors."""

    def __init__(self, dimension: Term, low: Term, high: Term, count: Term, function: Term) -> None:
        within(_MAX_DIMENSION - 1, literal(dimension) - 1)
        within(_MAX_OUTPUTS, literal(count))
        axes, point = range(1, int(literal(dimension)) + 1), fresh(SEQUENCE)
        self._inputs = [point(k) for k in axes]
        self._outputs = [written_out(function(point, k)) for k in range(1, int(literal(count)) + 1)]
        self._ring = fmpq_mpoly_ctx.get(("x", len(axes)))
        ends = [(exact(literal(low(k))), exact(literal(high(k)))) for k in axes]
        self.cells = list(self._cut(ends)) if all(start < end for start, end in ends) else []

    def _cut(self, ends: list[tuple[fmpq, fmpq]]) -> Iterator[Cell]:
        box, coordinates = Cone.corner([start for start, _ in ends], [1] * len(ends)), self._ring.gens()
        for (_, end), coordinate in zip(ends, coordinates, strict=True):
            box = box.cut(_form(end - coordinate))
        waiting: list[_Walk] = []
        waiting.append(_Walk(self._ring, box, dict(zip(self._inputs, coordinates, strict=True)), waiting))
        while waiting:
            walk = waiting.pop()
            outputs = [walk.value(output) for output in self._outputs]
            yield Cell(walk.cone, outputs)

    @property
    def is_affine(self) -> bool:
        return all(p.total_degree() <= 1 for cell in self.cells for p in cell.outputs)

    def sign_patterns(self) -> list[tuple[bool, ...]]:
        """For each cell, which outputs are positive inside it. The outputs must never be negative."""
        patterns = []
        for cone, outputs in self.cells:
            values = [cone.values(_form(p)) for p in outputs]
            if any(min(row) < 0 for row in values):
                raise Uncomputable
            patterns.append(tuple(max(row) > 0 for row in values))
        return patterns

    def pieces(self) -> list[int]:
        """For each cell, the number of one cell of its piece. Cells with one affine map join along shared facets."""
        leaders = list(range(len(self.cells)))

        def leader(k: int) -> int:
            while leaders[k] != k:
                k = leaders[k]
            return k

        behind: dict[tuple[object, ...], list[int]] = defaultdict(list)
        for k, cell in enumerate(self.cells):
            affine_map = tuple(map(_form, cell.outputs))
            for wall in map(_scaled, cell.cone.walls):
                for other in behind[affine_map, negated(wall)]:
                    if leader(other) != leader(k) and self._joins(cell, self.cells[other].cone, wall):
                        leaders[max(leader(k), leader(other))] = min(leader(k), leader(other))
                behind[affine_map, wall].append(k)
        return [leader(k) for k in range(len(leaders))]

    def _joins(self, cell: Cell, other: Cone, wall: Vector) -> bool:
        on_wall = reduce(Cone.cut, other.walls, cell.cone)
        if not on_wall.rays:
            return False
        point = centre(on_wall.rays)
        if any(dot(w, point) == 0 and _scaled(w) not in (wall, negated(wall)) for w in cell.cone.walls + other.walls):
            return False
        # On the wall itself the function may take other values, and they may or may not keep the two cells apart.
        constants = {x: self._ring.constant(value) for x, value in zip(self._inputs, point[1:], strict=True)}
        at_point = _Walk(self._ring, on_wall, constants, [])
        if any(at_point.value(t) != dot(_form(p), point) for t, p in zip(self._outputs, cell.outputs, strict=True)):
            raise Uncomputable
        return True


def _scaled(wall: Vector) -> Vector:
    size = max(map(abs, wall))
    return tuple(coefficient / size for coefficient in wall)


partition: Final = cache(Partition)
