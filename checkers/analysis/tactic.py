"""The way in. It looks for the notions of analysis in a sequent, and imports the methods only if there are some."""

from lemmacheck.checkers.analysis.notions import is_notion, is_opaque, is_tractable, literals, notions
from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.kernel import Theorem, structures
from lemmacheck.checkers.sequents import Prover, Sequent
from lemmacheck.claims.core.terms import Term, subterms
from lemmacheck.claims.theories.operations import written_out


def _hides_a_formula(goal: Term) -> bool:
    """Whether a notion stands under a sum, or has a recursion in it."""
    found = [part for part in subterms(goal) if is_notion(part) and not is_opaque(part)]
    is_summed = bool(found) and not any(notions(goal))
    return is_summed or any(part.op == "fix" for part in subterms(*found))


def _asks_for_a_point(goal: Term) -> bool:
    """A fixed step is far from any continuous function, so that may have arrays for its parameters."""
    if goal.op != "exists" or not is_opaque(goal):
        return goal.op == "exists"
    return any(part.op == "ite" and not part.free for part in subterms(goal))


def analyse(sequent: Sequent, budget: Budget, prover: Prover) -> Theorem | None:
    if _hides_a_formula(sequent.goal) and (goal := written_out(sequent.goal)) is not sequent.goal:
        proof = prover(sequent.showing(goal), budget)
        return proof and sequent.by(proof, structures.writing_out(sequent.goal))
    found = [notion for formula in (sequent.goal, *sequent.hypotheses) for notion in notions(formula)]
    is_about_a_formula = not all(map(is_opaque, found)) or _asks_for_a_point(sequent.goal)
    if not is_about_a_formula and not (found and any(is_tractable(*literal) for literal in literals(sequent.formula))):
        return None
    from lemmacheck.checkers.analysis.sequents import prove

    return prove(sequent, budget, prover)


def p_test(sequent: Sequent, budget: Budget, prover: Prover) -> Theorem | None:
    """Integrability, and the exact value of an integral, come before any quadrature, which cannot give the second."""
    is_equation = sequent.goal.op == "eq" and any(notion.op == "integral" for notion in notions(sequent.goal))
    is_exact = sequent.goal.op == "integrable" or (is_equation and budget.effort and not is_opaque(sequent.goal))
    if not is_exact or any(any(notions(hypothesis)) for hypothesis in sequent.hypotheses):
        return None
    return analyse(sequent, budget, prover)
