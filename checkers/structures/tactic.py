"""The two ways in: one for whole statements, and one for the goals that the general prover meets inside them."""

from contextlib import suppress

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.kernel import Theorem
from lemmacheck.checkers.sequents import Prover, Sequent
from lemmacheck.checkers.structures.alternation import by_alternation
from lemmacheck.checkers.structures.cases import by_cases
from lemmacheck.checkers.structures.feasibility import by_farkas, by_solving
from lemmacheck.checkers.structures.networks import by_kinks
from lemmacheck.checkers.structures.ranks import by_ranks
from lemmacheck.claims.core.terms import disjuncts, not_, or_


def structures(sequent: Sequent, budget: Budget, prover: Prover) -> Theorem | None:
    """Comes first, as the general prover would split a table into hundreds of goals, or normalise a network."""

    def without_cases(goal: Sequent, share: Budget) -> Theorem | None:
        cases = disjuncts(goal.goal) or (goal.goal,)
        last = goal.assuming(not_(or_(*cases[:-1]))).showing(cases[-1])
        proof = by_kinks(goal, share, prover) or by_ranks(goal, share, prover)
        return proof or by_farkas(last, share) or finite_witnesses(last, share, prover)

    def one_case(goal: Sequent, share: Budget) -> Theorem | None:
        return without_cases(goal, share) or prover(goal, share)

    with suppress(RecursionError):
        return by_cases(sequent, budget, one_case) or without_cases(sequent, budget)
    return None


def finite_witnesses(sequent: Sequent, budget: Budget, prover: Prover) -> Theorem | None:
    return by_solving(sequent, budget) or by_alternation(sequent, budget, prover)
