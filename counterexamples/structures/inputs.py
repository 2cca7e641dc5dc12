"""Inputs at which a claim about a network fails: by descent, by branching on its relus, and cell by cell."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Final

import numpy as np

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.kernel import piecewise
from lemmacheck.checkers.kernel.circuits import Circuit, circuit_of
from lemmacheck.checkers.kernel.evaluation import decide
from lemmacheck.checkers.structures import networks
from lemmacheck.checkers.structures.relaxations import Floats, Net, net_of, tree_of
from lemmacheck.claims.core.terms import Term, num, rebuild
from lemmacheck.claims.lowering.statement import Statement
from lemmacheck.claims.theories.cones import centre
from lemmacheck.claims.theories.operations import written_out
from lemmacheck.counterexamples.structures.points import Point, written

#: By effort.
_STARTS: Final = (64, 256, 1024)
_STEPS: Final = 30
#: An input without bounds is looked for this far from zero.
_REACH: Final = 4.0


def witnesses(statement: Statement, budget: Budget) -> Iterator[dict[str, str]]:
    """The cheap method goes first for all the ways in which the claim can fail."""
    circuits = [circuit_of(system) for system in networks.failures(statement.proved())]
    for method in (_by_descent, _by_branching):
        for circuit in circuits:
            for point in method(circuit, budget):
                if witness := written(statement, point):
                    yield witness


def meets_assumptions(statement: Statement) -> bool:
    """Tries the middle of the box."""
    circuit = circuit_of(networks.failures(statement.proved())[0])
    middle = next(_roundings(circuit, np.mean(_box(net_of(circuit)), 0), [12]))
    return bool(decide(_at(written_out(statement.hypothesis), middle)))


def _box(net: Net) -> tuple[Floats, Floats]:
    low, high = net.low[net.inputs], net.high[net.inputs]
    start = np.where(np.isfinite(low), low, np.minimum(high, _REACH) - 2 * _REACH)
    return start, np.where(np.isfinite(high), high, np.maximum(start, -_REACH) + 2 * _REACH)


def _by_descent(circuit: Circuit, budget: Budget) -> Iterator[Point]:
    if not (net := net_of(circuit)).margins:
        return
    low, high = _box(net)
    points = low + (high - low) * np.random.default_rng(budget.effort).random((_STARTS[budget.effort], len(low)))
    for step in range(_STEPS):
        budget.check()
        margins, slopes = net.worst_margin(points)
        if margins.max() > 1e-9 and step >= 3:
            yield from _roundings(circuit, points[margins.argmax()])
            return
        points = np.clip(points + np.sign(slopes) * (high - low) * 0.25 * 0.85**step, low, high)


def _by_branching(circuit: Circuit, budget: Budget) -> Iterator[Point]:
    if (net := net_of(circuit)).is_boxed and net.margins and not net.inequations:
        (tree := tree_of(circuit)).advance(budget)
        if tree.is_complete:
            return
        if tree.point is not None:
            yield from _roundings(circuit, tree.point)
    if budget.effort and networks.has_few_inputs(circuit) and (cell := networks.cells_of(circuit).satisfying(budget)):
        # A margin that must not be zero may be so at the centre.
        for rays in (cell.rays, *((*cell.rays, ray) for ray in cell.rays)):
            exact = [Fraction(int(x.p), int(x.q)) for x in centre(rays)[1 : 1 + len(circuit.inputs)]]
            yield from _roundings(circuit, np.array(exact, float))
            yield dict(zip(circuit.inputs.values(), exact, strict=True))


def _roundings(circuit: Circuit, point: Floats, digits: Sequence[int] = (0, 1, 2, 3, 4, 6, 9, 12)) -> Iterator[Point]:
    """The point in the box with few decimals, and then with more, unless the claim plainly holds there."""
    net, bounds = net_of(circuit), list(piecewise.input_bounds(circuit))
    for count in digits:
        values = {v: round(Fraction(x), count) for v, x in zip(circuit.inputs, point, strict=True)}
        for v, side, level in bounds:
            if side * (values[v] - (end := Fraction(int(level.p), int(level.q)))) < 0:
                inside = values[v] + Fraction(side, 10**count)
                values[v] = end if count == digits[-1] else inside
        floats = np.array([list(values.values())], float)
        in_box = (net.low[net.inputs] <= floats).all() and (floats <= net.high[net.inputs]).all()
        if count == digits[-1] or (in_box and net.margins and net.worst_margin(floats)[0][0] >= -1e-9):
            yield {circuit.inputs[v]: value for v, value in values.items()}


def _at(term: Term, point: Point) -> Term:
    """An input that the claim does not mention is 0."""
    if not term.free or term.loose:
        return term
    if term.op == "var" or (term.op == "apply" and term.args[0].op == "var"):
        return num(point.get(term, 0))
    return rebuild(term, (_at(argument, point) for argument in term.args))
