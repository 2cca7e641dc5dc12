"""Pays a proof's debts to z3 with steps that the kernel checks itself."""

from collections.abc import Sequence
from contextlib import suppress

from lemmacheck.checkers.budget import Budget, OutOfTime
from lemmacheck.checkers.explaining import remark
from lemmacheck.checkers.kernel import Rejected, Theorem
from lemmacheck.checkers.kernel.theorem import RULES, steps
from lemmacheck.checkers.polynomial.conflicts import Conflicts
from lemmacheck.checkers.polynomial.tableau import prove_by_cases
from lemmacheck.claims.core.terms import Term


def lift(theorem: Theorem, budget: Budget) -> Theorem:
    """The same formula, with as few `solver` steps as the budget allows. It never raises."""
    debts = [step for step in steps(theorem) if step.rule == "solver"]
    paid, conflicts = dict[Theorem, Theorem](), Conflicts()
    # One hard step must not starve the easy ones. But once one fails at full effort, no more would be gained.
    for effort in range(budget.effort + 1):
        for step in (step for step in debts if step not in paid):
            with suppress(OutOfTime, Rejected, RecursionError):
                if proof := prove_by_cases(step.formula, step.premises, conflicts.find, budget.at(effort)):
                    paid[step] = proof
            if step not in paid and effort == budget.effort > 0:
                break
    try:
        return _rebuilt(theorem, paid) if paid else theorem
    except (Rejected, RecursionError):
        return theorem


def certified(goal: Term, premises: Sequence[Theorem], budget: Budget) -> Theorem | None:
    """What `solver` would give, by steps that the kernel checks."""
    return prove_by_cases(goal, premises, Conflicts().find, budget)


def _rebuilt(conclusion: Theorem, paid: dict[Theorem, Theorem]) -> Theorem:
    """With each paid step's proof in its place. That proof rests on the step's premises, which may be paid too."""
    new: dict[Theorem, Theorem] = {}

    def replaced(argument: object) -> object:
        if isinstance(argument, tuple):
            return tuple(map(replaced, argument))
        return new.get(argument, argument) if isinstance(argument, Theorem) else argument

    def rebuild(step: Theorem) -> None:
        if step in paid:
            for part in steps(paid[step]):
                if part not in new:
                    rebuild(part)
            new[step] = new[paid[step]]
        else:
            changed = any(new[premise] is not premise for premise in step.premises)
            new[step] = RULES[step.rule](*map(replaced, step.arguments)) if changed else step
        if step.remark and new[step] is not step:
            new[step] = remark(new[step], step.remark)

    for step in steps(conclusion):
        if step not in new:
            rebuild(step)
    return new[conclusion]
