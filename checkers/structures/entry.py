"""Registers the theory of finite structures: for whole statements, and for the goals that stand inside them."""

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.engine.frames import LOGICAL
from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.registry import ANY, algorithm, theory
from lemmacheck.checkers.kernel import Theorem
from lemmacheck.checkers.structures.alternation import by_alternation
from lemmacheck.checkers.structures.cases import by_cases
from lemmacheck.checkers.structures.exhaustion import by_exhaustion, is_discrete_bound
from lemmacheck.checkers.structures.feasibility import by_farkas, by_solving
from lemmacheck.checkers.structures.networks import by_kinks
from lemmacheck.checkers.structures.ranks import by_ranks
from lemmacheck.claims.core.terms import disjuncts, not_, or_


def _without_cases(goal: Goal, budget: Budget) -> Theorem | None:
    *others, last = disjuncts(goal.claim) or (goal.claim,)
    conclusion = goal.assuming(not_(or_(*others))).showing(last)
    proof = by_kinks(goal, budget) or by_ranks(goal, budget)
    return proof or by_farkas(conclusion, budget) or _finite_witnesses(conclusion, budget)


def _finite_witnesses(goal: Goal, budget: Budget) -> Theorem | None:
    return by_solving(goal, budget) or by_alternation(goal, budget)


@algorithm(-1, on=ANY, when=lambda goal: goal.context.search.is_at_root, sets=LOGICAL, is_logic=True, nests="never")
def finite_structures(goal: Goal) -> Theorem | None:
    """Comes first, as other rules would split a table into hundreds of goals, or normalise a network."""

    def one_case(case: Goal, budget: Budget) -> Theorem | None:
        return _without_cases(case, budget) or case.prove(budget)

    return by_cases(goal, goal.budget, one_case) or _without_cases(goal, goal.budget)


@algorithm(12.55, on=["le", "lt"], when=is_discrete_bound, nests="never", share=0.6)
def small_exceptions(goal: Goal) -> Theorem | None:
    return by_exhaustion(goal)


@theory(2)
def finite_witnesses(goal: Goal) -> Theorem | None:
    return _finite_witnesses(goal, goal.budget)
