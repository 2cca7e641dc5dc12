"""The way in to the provers, and the list of the specialised ones."""

from typing import Final

from lemmacheck.checkers.analysis.tactic import analyse
from lemmacheck.checkers.budget import Budget, OutOfTime
from lemmacheck.checkers.kernel import Rejected, Theorem, rules
from lemmacheck.checkers.sequents import Sequent, Tactic
from lemmacheck.claims.terms import Term, conjuncts, disjuncts, not_, or_

#: Tried in this order on each goal that the cheap general methods leave, when it is no conjunction or `forall`.
TACTICS: Final[list[Tactic]] = [analyse]


def prove_sequent(sequent: Sequent, budget: Budget) -> Theorem | None:
    from lemmacheck.checkers.solving import solve

    if sequent.goal.op == "and":
        parts = [prove_sequent(sequent.showing(part), budget) for part in conjuncts(sequent.goal)]
        return None if None in parts else sequent.by(*(part for part in parts if part))
    if len(cases := disjuncts(sequent.goal)) > 1:
        inner = prove_sequent(sequent.assuming(not_(or_(*cases[:-1]))).showing(cases[-1]), budget)
        return inner and sequent.by(inner)
    try:
        return sequent.by(rules.evaluation(sequent.goal))
    except Rejected:
        if solve([not_(sequent.formula)], budget).status == "unsat":
            return rules.solver(sequent.formula, [])
    return next(filter(None, (tactic(sequent, budget, prove_sequent) for tactic in TACTICS)), None)


def prove(goal: Term, budget: Budget) -> Theorem | None:
    try:
        return prove_sequent(Sequent((), goal), budget)
    except (OutOfTime, Rejected):
        return None
