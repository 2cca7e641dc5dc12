"""Bounds on networks and their equality: piecewise-linear goals with too many kinks for the general rules."""

from functools import cache
from itertools import product
from math import prod
from typing import Final

from lemmacheck.checkers import work
from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.explaining import remark
from lemmacheck.checkers.kernel import Rejected, Theorem, piecewise, rules, structures
from lemmacheck.checkers.kernel.circuits import Circuit, circuit_of
from lemmacheck.checkers.structures.shapes import copies
from lemmacheck.claims.core.terms import Term, not_, subterms
from lemmacheck.claims.theories.cones import Cone
from lemmacheck.claims.theories.operations import written_out

System = tuple[Term, ...]

_KINKS: Final = ("max", "min", "abs", "ite")
_OPERATORS: Final = frozenset(
    {*_KINKS, "num", "var", "add", "mul", "le", "lt", "eq", "not", "and", "or", "named"}
    | {"sum", "largest", "forall", "exists", "lam", "bound", "apply", "fix", "floor"}
)
_MAX_SYSTEMS: Final = 256
_MAX_COPIES: Final = 100_000
#: By effort: the fewest units that are worth taking from the general rules.
_LEAST_UNITS: Final = (12, 4, 4)
_MAX_UNBOUNDED_INPUTS: Final = 4


def _disjunctive(formula: Term) -> list[System] | None:
    if formula.op not in ("and", "or"):
        is_comparison = (formula.args[0] if formula.op == "not" else formula).op in ("le", "lt", "eq")
        return [(formula,) if is_comparison else ()]
    parts = [found for part in formula.args if (found := _disjunctive(part)) is not None]
    if len(parts) < len(formula.args) or (prod if formula.op == "and" else sum)(map(len, parts)) > _MAX_SYSTEMS:
        return None
    if formula.op == "or":
        return [system for part in parts for system in part]
    return [tuple(literal for system in choice for literal in system) for choice in product(*parts)]


def _is_plain(circuit: Circuit) -> bool:
    """Whether each input is a variable or one entry of an array."""
    heads = (t.args if t.op == "apply" else (t,) for t in circuit.inputs.values())
    return all(head.op == "var" and all(index.op == "num" for index in indices) for head, *indices in heads)


@cache
def failures(formula: Term) -> list[System]:
    """Systems of comparisons, one of which holds wherever the formula fails. Empty unless it is piecewise linear."""
    operators = {part.op for part in subterms(formula) if part.op != "pow" or part.free or part.loose}
    if not formula.free or not operators <= _OPERATORS or operators.isdisjoint(_KINKS) or copies(formula) > _MAX_COPIES:
        return []
    try:
        systems = _disjunctive(not_(written_out(formula))) or []
        return systems if all(system and _is_plain(circuit_of(system)) for system in systems) else []
    except (RecursionError, Rejected):
        return []


def is_a_network(formula: Term, effort: int) -> bool:
    return any(len(circuit_of(system).units) >= _LEAST_UNITS[effort] for system in failures(formula))


def has_few_inputs(circuit: Circuit) -> bool:
    is_boxed = len({bound[:2] for bound in piecewise.input_bounds(circuit)}) == 2 * len(circuit.inputs)
    return len(circuit.inputs) <= (piecewise.MAX_CELL_INPUTS if is_boxed else _MAX_UNBOUNDED_INPUTS)


def by_kinks(goal: Goal, budget: Budget) -> Theorem | None:
    if not is_a_network(goal.formula, budget.effort):
        return None
    proofs = []
    for system in failures(goal.formula):
        if not (proof := _refutation(goal, system, budget)):
            return None
        proofs.append(proof)
    if written_out(goal.formula) is goal.formula:
        return goal.by(*proofs)
    return goal.by(rules.tautology(written_out(goal.formula), proofs), structures.writing_out(goal.formula))


def _refutation(goal: Goal, system: System, budget: Budget) -> Theorem | None:
    from lemmacheck.checkers.structures.relaxations import net_of, tree_of
    from lemmacheck.checkers.structures.twins import by_differences

    circuit = circuit_of(system)
    if not circuit.units:
        return goal.under(system[:-1]).showing(not_(system[-1])).prove(budget)
    if proof := by_differences(goal, system):
        return remark(proof, "Bound the difference between the two copies of each unit.")
    if (net := net_of(circuit)).is_boxed and net.margins and not net.inequations:
        (tree := tree_of(circuit)).advance(budget)
        if tree.is_complete:
            cases = sum(step[0] == "conflict" for step in tree.steps)
            text = f"Linear bounds on the {len(circuit.units)} relus settle it in {cases} case{'s' * (cases > 1)}."
            return remark(piecewise.branching(system, tuple(tree.steps)), text)
    if not has_few_inputs(circuit) or (cells := cells_of(circuit)).satisfying(budget):
        return None
    return remark(piecewise.every_cell(system), f"It holds in all {cells.count} cells on which the relus are linear.")


class _Cells:
    """A walk through the cells that can be resumed."""

    def __init__(self, circuit: Circuit) -> None:
        self._walk, self.count = piecewise.satisfying_cells(circuit), 0
        self._found: Cone | None = None

    def satisfying(self, budget: Budget) -> Cone | None:
        for cell in () if self._found else self._walk:
            self._found, self.count = cell, self.count + 1
            if cell:
                break
            work.charge("case")
            budget.check()
        return self._found


#: Shared by the prover and the search for counterexamples.
cells_of: Final = cache(_Cells)
