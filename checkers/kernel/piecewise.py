"""Two rules that refute comparisons of piecewise-linear terms, such as bounds on a network's output."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product
from typing import Any, Final, NamedTuple

from flint import fmpq, fmpq_poly

from lemmacheck.checkers.kernel.circuits import Circuit, Form, bounds_among, circuit_of, variable
from lemmacheck.checkers.kernel.theorem import Rejected, need, rule
from lemmacheck.claims.core.terms import Term, and_, not_
from lemmacheck.claims.theories.cones import Cone, negated

#: Levels and weights are written as whole multiples of 1/SCALE.
SCALE: Final = 2**40
MAX_CELL_INPUTS: Final = 10


# Every cell


@rule
def every_cell(literals: Sequence[Term]) -> Term:
    """That the comparisons do not all hold: they hold in none of the closed cells on which all units are linear."""
    return _every_cell(tuple(literals))


@cache
def _every_cell(literals: tuple[Term, ...]) -> Term:
    need(not any(satisfying_cells(circuit_of(literals))), "every_cell: the comparisons hold somewhere")
    return not_(and_(*literals))


def satisfying_cells(circuit: Circuit) -> Iterator[Cone | None]:
    """For each cell, the closure of its part where the margins hold, if any. Rays have the inputs, then the units."""
    need(len(circuit.inputs) <= MAX_CELL_INPUTS, "every_cell: there are too many inputs")
    order, units = [0, *circuit.inputs, *circuit.units], list(circuit.units.values())
    arguments = [[form[v] for v in order] for form in units]
    # Each margin is applied as soon as all its units are known.
    due: list[list[list[fmpq]]] = [[] for _ in range(len(units) + 1)]
    nonzero = [[fmpq(1)]]
    for form, relation in circuit.margins:
        coefficients = [form[v] for v in order]
        due[sum(unit <= form.degree() for unit in circuit.units)] += [coefficients] * (relation != "not")
        nonzero += [coefficients] * (relation != "le")

    origin = [fmpq(0)] * len(circuit.inputs)
    waiting = [(Cone.corner(origin, signs), 0) for signs in product((1, -1), repeat=len(origin))]
    while waiting:
        cone, known = waiting.pop()
        for coefficients in due[known]:
            cone = cone.cut(coefficients)
        if not any(ray[0] for ray in cone.rays):
            yield None
        elif known == len(units):
            # A convex set that lies in none of finitely many hyperplanes has a point outside them all.
            yield cone if all(any(cone.values(form)) for form in nonzero) else None
        else:
            argument, values = arguments[known], cone.values(arguments[known])
            for side in [cone.cut(argument), cone.cut(negated(argument))] if min(values) < 0 < max(values) else [cone]:
                heights = values if side is cone else side.values(argument)
                rays = tuple((*ray, max(height, fmpq(0))) for ray, height in zip(side.rays, heights, strict=True))
                waiting.append((side._replace(rays=rays), known + 1))


# Branch and bound


class _Range(NamedTuple):
    """Bounds on a variable's argument, which for an input is itself, and forms below and above the variable."""

    low: fmpq | None = None
    high: fmpq | None = None
    below: Form | None = None
    above: Form | None = None


class _Branch:
    def __init__(self, circuit: Circuit, ranges: list[_Range]) -> None:
        self._circuit, self._ranges = circuit, ranges

    def argument(self, v: int) -> Form:
        need(1 <= v < self._circuit.size, "branching: there is no such variable")
        return self._circuit.units[v] if v in self._circuit.units else variable(v)

    def assuming(self, v: int, side: int, level: fmpq) -> _Branch:
        """That the argument of v is at least the level (side 1) or at most the level (side -1)."""
        need(side in (1, -1), "branching: a side is 1 or -1")
        argument, (low, high, *_) = self.argument(v), self._ranges[v]
        if side == 1:
            low = level if low is None else max(low, level)
        else:
            high = level if high is None else min(high, level)
        below: Form | None
        if v in self._circuit.inputs:
            below, above = (None if end is None else fmpq_poly([end]) for end in (low, high))
        elif low is not None and low >= 0:
            below = above = argument
        elif high is not None and high <= 0:
            below = above = fmpq_poly()
        elif low is not None and high is not None:
            # The chord, with its slope rounded up to keep denominators small.
            below = argument if high > -low else fmpq_poly()
            above = (argument - low) * fmpq((high / (high - low) * SCALE).ceil(), SCALE)
        else:
            below, above = fmpq_poly(), None
        return _Branch(self._circuit, [*self._ranges[:v], _Range(low, high, below, above), *self._ranges[v + 1 :]])

    def _fact(self, kind: str, v: int) -> Form:
        """A form that is not negative in this branch."""
        if kind == "margin" and self._circuit.margins[v].relation != "not":
            return self._circuit.margins[v].form
        argument, (low, high, _, above) = self.argument(v), self._ranges[v]
        if kind == "low" and low is not None:
            return argument - low
        if kind == "high" and high is not None:
            return high - argument
        if kind == "chord" and above is not None:
            return above - variable(v)
        if kind in ("off", "on") and v in self._circuit.units:
            return variable(v) if kind == "off" else variable(v) - argument
        raise Rejected("branching: there is no such fact")

    def ceiling(self, form: Form, weights: Sequence[tuple[str, int, int]]) -> fmpq:
        """An upper bound: adds the weighted facts, then replaces each variable, last first, by a form beside it."""
        for kind, v, weight in weights:
            need(weight >= 0, "branching: a weight is negative")
            form = form + self._fact(kind, v) * fmpq(weight, SCALE)
        while (v := form.degree()) > 0:
            beside = self._ranges[v].above if form[v] > 0 else self._ranges[v].below
            if beside is None:
                raise Rejected("branching: a variable is not bounded")
            form = form.truncate(v) + beside * form[v]
        return form[0]


@rule
def branching(literals: Sequence[Term], steps: Sequence[Sequence[Any]]) -> Term:
    """That the comparisons do not all hold, by a tree of cases whose steps are listed depth first.

    `bound` proves a bound on an argument, `split` takes the cases below and above a level, and `conflict` ends a case
    by showing that a sum of facts is negative. Margins of a single input bound it from the start.
    """
    return _branching(tuple(literals), tuple(steps))


@cache
def _branching(literals: tuple[Term, ...], steps: tuple[Sequence[Any], ...]) -> Term:
    circuit = circuit_of(literals)
    branch = _Branch(circuit, [_Range()] * circuit.size)
    for bound in input_bounds(circuit):
        branch = branch.assuming(*bound)
    waiting = [branch]
    for step in steps:
        need(bool(waiting), "branching: a step comes after the last case")
        branch = waiting.pop()
        match step:
            case "bound", int(v), int(side), int(level), weights:
                excess = side * (fmpq(level, SCALE) - branch.argument(v))
                need(branch.ceiling(excess, weights) <= 0, "branching: a bound does not follow")
                waiting.append(branch.assuming(v, side, fmpq(level, SCALE)))
            case "split", int(v), int(level):
                waiting += [branch.assuming(v, side, fmpq(level, SCALE)) for side in (1, -1)]
            case "conflict", weights:
                need(branch.ceiling(fmpq_poly(), weights) < 0, "branching: the facts do not conflict")
            case _:
                raise Rejected("branching: a step is damaged")
    need(not waiting, "branching: a case is left open")
    return not_(and_(*literals))


def input_bounds(circuit: Circuit) -> Iterator[tuple[int, int, fmpq]]:
    return bounds_among(circuit.margins, circuit.inputs)
