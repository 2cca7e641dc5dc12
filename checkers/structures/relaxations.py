"""Branch and bound on a circuit, in floats. It finds the steps of the kernel's `branching` rule, or a point."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cache
from typing import Any, Final, NamedTuple, TypeAlias

import numpy as np

from lemmacheck.checkers import work
from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.kernel.circuits import Circuit, Form
from lemmacheck.checkers.kernel.piecewise import SCALE, input_bounds

Floats: TypeAlias = np.ndarray[Any, np.dtype[np.float64]]
_Weights: TypeAlias = tuple[tuple[str, int, int], ...]

#: Room left for the difference between floats and the kernel's exact numbers, relative to the numbers' size.
_SLACK: Final = 1e-7
#: Bounds are tightened by linear programs at every so many levels of the tree.
_TIGHTEN_EVERY: Final = 4


class Net:
    """The circuit as matrices. Row v of `arguments` is the argument of variable v."""

    def __init__(self, circuit: Circuit) -> None:
        def row(form: Form) -> Floats:
            coefficients, denominator = form.numer().coeffs(), int(form.denom())
            return np.array([int(c) / denominator for c in coefficients] + [0.0] * (circuit.size - len(coefficients)))

        self.inputs, self.units = list(circuit.inputs), list(circuit.units)
        self.arguments = np.eye(circuit.size)
        for v, form in circuit.units.items():
            self.arguments[v] = row(form)
        self.low, self.high = np.full(circuit.size, -np.inf), np.full(circuit.size, np.inf)
        for v, side, level in input_bounds(circuit):
            self.low[v] = max(self.low[v], float(level)) if side == 1 else self.low[v]
            self.high[v] = min(self.high[v], float(level)) if side == -1 else self.high[v]
        rows = {k: row(margin.form) for k, margin in enumerate(circuit.margins)}
        on_one_input = {k for k, r in rows.items() if np.count_nonzero(r[1:]) == np.count_nonzero(r[self.inputs]) == 1}
        self.margins = {k: r for k, r in rows.items() if k not in on_one_input or circuit.margins[k].relation == "not"}
        self.inequations = [k for k in self.margins if circuit.margins[k].relation == "not"]
        self.is_boxed = bool(np.isfinite([self.low[self.inputs], self.high[self.inputs]]).all())
        #: Runs of units that do not depend on each other.
        self.layers: list[list[int]] = []
        for v in self.units:
            if not self.layers or self.arguments[v, self.layers[-1]].any():
                self.layers.append([])
            self.layers[-1].append(v)

    def values(self, points: Floats) -> Floats:
        """All the variables, for each row of inputs."""
        values = np.zeros((len(points), len(self.arguments)))
        values[:, 0], values[:, self.inputs] = 1, points
        for layer in self.layers:
            values[:, layer] = np.maximum(values @ self.arguments[layer].T, 0)
        return values

    def worst_margin(self, points: Floats) -> tuple[Floats, Floats]:
        """The least margin at each point, and its gradient."""
        values, rows = self.values(points), np.array(list(self.margins.values()))
        margins = values @ rows.T
        signs = np.where([k in self.inequations for k in self.margins], np.sign(margins), 1)
        worst, each = (signs * margins).argmin(1), np.arange(len(points))
        slopes = rows[worst] * signs[each, worst, None]
        for layer in reversed(self.layers):
            slopes = slopes + (slopes[:, layer] * (values[:, layer] > 0)) @ self.arguments[layer]
        return (signs * margins)[each, worst], slopes[:, self.inputs]


class _Node(NamedTuple):
    low: Floats
    high: Floats
    splits: tuple[tuple[str, int], ...] = ()

    def chord(self, v: Any) -> Any:
        """The slope of the line above a unit, which passes through the low end if the unit is undecided."""
        return np.clip(self.high[v] / np.maximum(self.high[v] - self.low[v], 1e-300), 0, 1)

    def undecided(self, units: list[int]) -> list[int]:
        return [v for v in units if self.low[v] < 0 < self.high[v]]


class _Program:
    """The linear relaxation of a node, in its inputs, its undecided units, and room by which some facts hold."""

    def __init__(self, net: Net, node: _Node, all_soft: bool = False) -> None:
        import highspy

        self.undecided = node.undecided(net.units)
        kept, identity = [0, *net.inputs, *self.undecided], np.eye(len(net.arguments))
        self.basis = identity[:, kept]
        for layer in net.layers:
            active = [v for v in layer if node.low[v] >= 0]
            self.basis[active] = net.arguments[active] @ self.basis
        facts = {("margin", k): row for k, row in net.margins.items()}
        for kind, v in node.splits:
            facts[kind, v] = net.arguments[v] * (1 if kind == "low" else -1)
        for v in self.undecided:
            facts["off", v], facts["on", v] = identity[v], identity[v] - net.arguments[v]
            facts["chord", v] = node.chord(v) * (net.arguments[v] - node.low[v] * identity[0]) - identity[v]
        self._facts, rows = list(facts), np.array(list(facts.values())) @ self.basis
        room = [[-float(all_soft or kind == "margin")] for kind, _ in facts]
        matrix, free = np.hstack([rows[:, 1:], room]), np.full(len(self.undecided), np.inf)
        self._highs, self._width = highspy.Highs(), matrix.shape[1]
        self._highs.setOptionValue("output_flag", False)
        self._highs.setOptionValue("presolve", "off")
        self._highs.addVars(
            self._width, np.r_[node.low[net.inputs], -free, -np.inf], np.r_[node.high[net.inputs], free, 1e6]
        )
        across, down = np.nonzero(matrix)
        starts, tops = np.searchsorted(across, np.arange(len(rows))), np.full(len(rows), np.inf)
        self._highs.addRows(len(rows), -rows[:, 0], tops, len(down), starts, down, matrix[across, down])
        self._optimal = highspy.HighsModelStatus.kOptimal

    def _minimise(self, costs: Floats) -> tuple[Floats, _Weights] | None:
        self._highs.changeColsCost(self._width, np.arange(self._width), costs)
        self._highs.run()
        if self._highs.getModelStatus() != self._optimal:
            return None
        solution = self._highs.getSolution()
        weights = zip(self._facts, (round(dual * SCALE) for dual in solution.row_dual), strict=True)
        return np.array(solution.col_value), tuple((*fact, weight) for fact, weight in weights if weight > 0)

    def most_room(self) -> tuple[float, Floats, _Weights] | None:
        """The largest least margin, the variables there, and the weights that prove it."""
        found = self._minimise(-np.eye(self._width)[-1])
        return found and (found[0][-1], self.basis @ np.r_[1, found[0][:-1]], found[1])

    def least(self, form: Floats) -> tuple[float, _Weights] | None:
        """Where the margins hold."""
        self._highs.changeColBounds(self._width - 1, 0, 0)
        found = self._minimise(np.r_[(reduced := form @ self.basis)[1:], 0])
        return found and (reduced @ np.r_[1, found[0][:-1]], found[1])


class Tree:
    """A search that can be resumed. It ends with `steps` complete, with a `point`, or with neither at a tie."""

    def __init__(self, net: Net) -> None:
        self._net, self._work = net, self._explore()
        self.steps: list[tuple[Any, ...]] = []
        self.point: Floats | None = None
        self.is_complete = False

    def advance(self, budget: Budget) -> None:
        for _ in self._work:
            work.charge("case")
            budget.check()

    def _explore(self) -> Iterator[None]:
        net = self._net
        waiting = [_Node(net.low.copy(), net.high.copy())]
        self._propagate(waiting[0])
        while waiting:
            node = waiting.pop()
            best = (program := _Program(net, node)).most_room()
            if best and best[0] > 0 and len(node.splits) % _TIGHTEN_EVERY == 0 and not self._satisfied(best[1]):
                yield from self._tighten(node, program)
                best = (program := _Program(net, node)).most_room()
            if (best := best or _Program(net, node, all_soft=True).most_room()) is None:
                return
            room, values, weights = best
            if room < -_SLACK:
                self.steps.append(("conflict", weights))
            elif self._satisfied(values) or not program.undecided:
                return
            else:
                v = self._most_to_blame(program.undecided, values, weights)
                self.steps.append(("split", v, 0))
                for kind in ("low", "high"):
                    waiting.append(_Node(node.low.copy(), node.high.copy(), (*node.splits, (kind, v))))
                    getattr(waiting[-1], kind)[v] = 0
            yield
        self.is_complete = True

    def _satisfied(self, values: Floats) -> bool:
        if self._net.worst_margin(values[None, self._net.inputs])[0][0] >= -_SLACK:
            self.point = values[self._net.inputs]
        return self.point is not None

    def _most_to_blame(self, undecided: list[int], values: Floats, weights: _Weights) -> int:
        errors = values - np.maximum(self._net.arguments @ values, 0)
        chords = {v: weight / SCALE for kind, v, weight in weights if kind == "chord"}
        return max(undecided, key=lambda v: errors[v] * (chords.get(v, 0) + 1e-9))

    def _bound(self, node: _Node, v: int, side: int, least: float, weights: _Weights = ()) -> None:
        """Records that side * argument is at least `least`."""
        level = side * math.floor((least - _SLACK * (1 + abs(least))) * SCALE)
        self.steps.append(("bound", v, side, level, weights))
        (node.low if side == 1 else node.high)[v] = level / SCALE

    def _propagate(self, node: _Node) -> None:
        """First bounds for all units, by the substitution that the kernel does unaided."""
        net = self._net
        for depth, layer in enumerate(net.layers):
            forms = np.vstack([net.arguments[layer], -net.arguments[layer]])
            for earlier in reversed(net.layers[:depth]):
                low, high = node.low[earlier], node.high[earlier]
                falling, rising = np.minimum(forms[:, earlier], 0), np.maximum(forms[:, earlier], 0)
                above, below = node.chord(earlier), (low >= 0) | (high > -low)
                forms[:, earlier] = 0
                forms[:, 0] -= (falling * above) @ np.minimum(low, 0)
                forms += (falling * above + rising * below) @ net.arguments[earlier]
            slopes = forms[:, net.inputs]
            least = forms[:, 0] + np.minimum(slopes * node.low[net.inputs], slopes * node.high[net.inputs]).sum(1)
            for k, v in enumerate(layer):
                for side, value in ((1, least[k]), (-1, least[len(layer) + k])):
                    self._bound(node, v, side, value)

    def _tighten(self, node: _Node, program: _Program) -> Iterator[None]:
        for v in list(program.undecided):
            for side in (1, -1):
                found = program.least(side * self._net.arguments[v]) if node.low[v] < 0 < node.high[v] else None
                if found and found[0] > 0.9 * side * (node.low if side == 1 else node.high)[v]:
                    self._bound(node, v, side, *found)
                    program = _Program(self._net, node)
            yield


@cache
def net_of(circuit: Circuit) -> Net:
    return Net(circuit)


@cache
def tree_of(circuit: Circuit) -> Tree:
    """Shared by the prover and the search for counterexamples."""
    return Tree(net_of(circuit))
