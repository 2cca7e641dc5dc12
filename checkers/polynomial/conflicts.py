"""Shows that comparisons between nonlinear terms do not all hold."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from typing import Final

from lemmacheck.checkers.budget import Budget, OutOfTime
from lemmacheck.checkers.engine.solver import QUICK, solve
from lemmacheck.checkers.explaining import remark
from lemmacheck.checkers.kernel import Theorem
from lemmacheck.checkers.kernel.theorem import steps
from lemmacheck.checkers.polynomial.accounts import account
from lemmacheck.checkers.polynomial.constraints import Constraint, Refutation, System
from lemmacheck.checkers.polynomial.ladder import refute
from lemmacheck.checkers.polynomial.polynomials import degree
from lemmacheck.checkers.polynomial.translation import Translation
from lemmacheck.claims.core.terms import Term

#: With more constraints than this, asking z3 which are needed costs less than simplifying them all.
_MANY: Final = 16


class Conflicts:
    """A goal comes back with more effort, and then meets the same cases. A failure is kept with the effort it had."""

    def __init__(self) -> None:
        self._proved: dict[frozenset[Term], Theorem] = {}
        self._failed: dict[frozenset[Term], int] = {}
        self._rungs: set[Hashable] = set()

    def find(self, comparisons: Sequence[Term], budget: Budget, trusting: bool = False) -> Theorem | None:
        """`trusting` allows a `solver` step."""
        key = frozenset(comparisons)
        if key in self._proved or self._failed.get(key, -1) >= budget.effort:
            return self._proved.get(key)
        translation = Translation(comparisons)
        if (refutation := self._refutation(translation, budget, trusting, key in self._failed)) is None:
            self._failed[key] = budget.effort
            return None
        theorem = remark(translation.theorem(refutation, budget), account(refutation, translation.atoms))
        if all(step.rule != "solver" for step in steps(theorem)):
            self._proved[key] = theorem
        return theorem

    def _refutation(self, translation: Translation, budget: Budget, trusting: bool, tried: bool) -> Refutation | None:
        """The dear methods first get only those constraints that z3 needs, if it can tell."""
        system, reciprocals = translation.system, translation.reciprocals
        if len(system) > _MANY and not tried:
            if (core := _core(system, budget, is_least=False)) is None:
                return None
            if len(core) < len(system) and (found := refute(core, reciprocals, budget.at(0), self._rungs)):
                return found
        found = None if tried else refute(system, reciprocals, budget.at(0), self._rungs)
        if found or not budget.effort or (core := _core(system, budget)) is None:
            return found
        if len(core) < len(system):
            with suppress(OutOfTime):
                found = refute(core, reciprocals, budget.share(0.6), self._rungs)
        return found or refute(system, reciprocals, budget, self._rungs, trusting=trusting)


def _core(system: System, budget: Budget, is_least: bool = True) -> list[Constraint] | None:
    """None if the constraints can all hold. The signs of variables are kept, since they make certificates simpler."""
    answer = solve([constraint.literal for constraint in system], budget, QUICK // 4)
    if answer.status != "unsat":
        return None if answer.status == "sat" else list(system)
    signs = [constraint for constraint in system if len(constraint.polynomial) == 1 == degree(constraint.polynomial)]
    core = [system[position] for position in answer.core if system[position] not in signs]
    for constraint in sorted(core, key=lambda constraint: -len(constraint.polynomial)) if is_least else ():
        others = [other for other in core if other is not constraint]
        if solve([other.literal for other in others + signs], budget, QUICK // 10).status == "unsat":
            core = others
    return core + signs
