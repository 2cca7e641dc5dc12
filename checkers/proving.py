"""The way in to the provers, and the list of the specialised ones."""

from typing import Final

from lemmacheck.checkers.analysis.tactic import analyse, p_test
from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.elementary.tactic import on_a_box, scalar_inequality
from lemmacheck.checkers.functions.tactic import unknown_functions, whole_statements
from lemmacheck.checkers.general.attempt import Hints
from lemmacheck.checkers.general.goals import GeneralProver
from lemmacheck.checkers.kernel import Theorem
from lemmacheck.checkers.polynomial.tactic import algebra
from lemmacheck.checkers.sequents import Sequent, Tactic
from lemmacheck.checkers.structures.tactic import finite_witnesses, structures
from lemmacheck.claims.core.terms import Term

#: Tried in this order on each goal that the cheap general methods leave, when it is no conjunction or `forall`.
TACTICS: Final[list[Tactic]] = [
    p_test,
    unknown_functions,
    finite_witnesses,
    on_a_box,
    algebra,
    scalar_inequality,
    analyse,
]


def prover(hints: Hints | None = None) -> GeneralProver:
    hints = hints or Hints()
    return GeneralProver(TACTICS, hints, opener=whole_statements(hints, structures))


def prove_sequent(sequent: Sequent, budget: Budget) -> Theorem | None:
    return prover().run(sequent, budget)


def prove(goal: Term, budget: Budget) -> Theorem | None:
    return prove_sequent(Sequent((), goal), budget)
