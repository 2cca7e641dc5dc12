"""Registers the theories of formulas and of unknown functions. Their rules load once a goal has a notion in it."""

from functools import cache

from lemmacheck.checkers.engine.frames import Rules
from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.notions import is_notion, is_opaque, is_tractable, literals, notions, unknowns
from lemmacheck.checkers.engine.registry import ANY, theory
from lemmacheck.checkers.kernel import Theorem, structures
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


def _is_about_a_formula(goal: Goal) -> bool:
    found = [notion for formula in (goal.claim, *goal.hypotheses) for notion in notions(formula)]
    if not all(map(is_opaque, found)) or _asks_for_a_point(goal.claim) or _hides_a_formula(goal.claim):
        return True
    return bool(found) and any(is_tractable(*literal) for literal in literals(goal.formula))


def _is_exact(goal: Goal) -> bool:
    """Integrability, and the exact value of an integral, come before any quadrature, which cannot give the second."""
    claim = goal.claim
    is_equation = claim.op == "eq" and any(notion.op == "integral" for notion in notions(claim))
    is_exact = claim.op == "integrable" or (is_equation and goal.budget.effort and not is_opaque(claim))
    return bool(is_exact) and not any(any(notions(hypothesis)) for hypothesis in goal.hypotheses)


@theory(6, when=_is_about_a_formula, sooner={41.5: _is_exact})
def formulas(goal: Goal) -> Theorem | None:
    if _hides_a_formula(goal.claim) and (claim := written_out(goal.claim)) is not goal.claim:
        proof = goal.showing(claim).prove()
        return proof and goal.by(proof, structures.writing_out(goal.claim))
    from lemmacheck.checkers.calculus import evaluation, formula_rules  # noqa: F401 (registers them)

    with goal.context.search.within(goal.frame.using(Rules.FORMULAS)):
        return evaluation.evaluate(goal)


@cache
def _subjects(term: Term) -> frozenset[Term]:
    """The unknown functions of which a notion of analysis speaks."""
    if is_notion(term):
        return unknowns(term)
    return frozenset[Term]().union(*map(_subjects, term.args[:1] if term.op == "named" else term.args))


@cache
def _suits(formula: Term) -> bool | None:
    """True if it has an integral, or asks for a witness, on which the general rules would spend their time guessing.

    Otherwise false if it has a finite sum, at which those are the better.
    """
    if formula.op in ("exists", "integral") and unknowns(formula):
        return True
    found = [] if is_notion(formula) else list(map(_suits, formula.args))
    return True if True in found else False if False in found or formula.op == "sum" else None


def _is_whole_statement(goal: Goal) -> bool:
    """Taken in one go, what its conditions of definedness establish serves its conclusion."""
    is_root = goal.context.search.is_at_root and not goal.hints.induct
    return is_root and bool(_subjects(goal.claim)) and _suits(goal.claim) is not False


def _is_about_unknowns(goal: Goal) -> bool:
    if _is_whole_statement(goal) or goal.claim.op in ("and", "or", "forall"):
        return _is_whole_statement(goal)
    subjects = frozenset[Term]().union(*map(_subjects, goal.hypotheses))
    return bool(_subjects(goal.claim)) or (not subjects.isdisjoint(goal.claim.free) and _suits(goal.claim) is not False)


@theory(1, on=ANY, when=_is_about_unknowns, sooner={-2: _is_whole_statement}, nests="never")
def unknown_functions(goal: Goal) -> Theorem | None:
    from lemmacheck.checkers.calculus import function_rules  # noqa: F401 (registers them)

    steps = goal.hints.steps if goal.context.search.is_at_root else []
    informed = goal.assuming(*(step.formula for step in steps))
    goal.context.search.start_argument(informed)
    proof = informed.using(Rules.FUNCTIONS).prove()
    return proof and goal.by(proof, *steps)
