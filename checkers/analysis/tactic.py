"""The way in. It looks for the notions of analysis in a sequent, and imports the methods only if there are some."""

from lemmacheck.checkers.analysis.notions import is_opaque, is_tractable, literals, notions
from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.kernel import Theorem
from lemmacheck.checkers.sequents import Prover, Sequent


def analyse(sequent: Sequent, budget: Budget, prover: Prover) -> Theorem | None:
    found = [notion for formula in (sequent.goal, *sequent.hypotheses) for notion in notions(formula)]
    is_about_a_formula = not all(map(is_opaque, found)) or (sequent.goal.op == "exists" and not is_opaque(sequent.goal))
    if not is_about_a_formula and not (found and any(is_tractable(*literal) for literal in literals(sequent.formula))):
        return None
    from lemmacheck.checkers.analysis.sequents import prove

    return prove(sequent, budget, prover)


def p_test(sequent: Sequent, budget: Budget, prover: Prover) -> Theorem | None:
    """Where integrability is the whole question, the p-test goes before any quadrature: a reader can follow it."""
    if sequent.goal.op != "integrable" or any(any(notions(hypothesis)) for hypothesis in sequent.hypotheses):
        return None
    return analyse(sequent, budget, prover)
