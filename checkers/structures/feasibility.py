"""That a system has a solution, such as the weights of a separating plane, or that a large linear one has none."""

from typing import Final

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.explaining import remark
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.kernel.evaluation import decide
from lemmacheck.checkers.notation import describe
from lemmacheck.checkers.polynomial.tableau import prove_by_cases
from lemmacheck.claims.core.binders import opened
from lemmacheck.claims.core.signature import REAL
from lemmacheck.claims.core.terms import Term, not_, num, substitute

#: With fewer, the general rules do as well by eliminating one variable after another.
_MANY_EQUATIONS: Final = 24


def witnessed(goal: Term, values: list[Term]) -> Theorem:
    """A row of `exists`, from values at which its body evaluates to true."""
    steps, rest = [], goal
    for value in values:
        steps.append(rules.instance(not_(rest), value))
        rest = rest.args[0](value)
    return rules.tautology(goal, [*steps, rules.evaluation(rest)])


def by_solving(goal: Goal, budget: Budget) -> Theorem | None:
    """One unknown is left to the general rules, whose guesses read better."""
    variables, body = [], goal.claim
    while body.op == "exists" and body.args[0].data == REAL and not goal.claim.free:
        variable, body = opened(body.args[0])
        variables.append(variable)
    if len(variables) < 2:
        return None
    from lemmacheck.checkers.engine.solver import solve

    answer = solve([body], budget)
    values = [num(answer.model.get(variable, 0)) for variable in variables]
    if answer.status != "sat" or not decide(substitute(body, dict(zip(variables, values, strict=True)))):
        return None
    return remark(goal.by(witnessed(goal.claim, values)), f"Take {', '.join(map(describe, values))}.")


def by_farkas(goal: Goal, budget: Budget) -> Theorem | None:
    """Products count as variables."""
    if sum(hypothesis.op == "eq" for hypothesis in goal.hypotheses) < _MANY_EQUATIONS:
        return None
    proof = prove_by_cases(goal.formula, [], lambda *_: None, budget)
    return proof and remark(proof, "A linear combination of the equations gives a contradiction.")
