"""The methods that want a whole statement, before the general prover takes it apart."""

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.kernel import Theorem
from lemmacheck.checkers.sequents import Prover, Sequent
from lemmacheck.checkers.structures.cases import by_cases
from lemmacheck.checkers.structures.networks import by_kinks
from lemmacheck.checkers.structures.ranks import by_ranks


def structures(sequent: Sequent, budget: Budget, prover: Prover) -> Theorem | None:
    def without_cases(goal: Sequent, share: Budget) -> Theorem | None:
        return by_kinks(goal, share, prover) or by_ranks(goal, share, prover)

    def one_case(goal: Sequent, share: Budget) -> Theorem | None:
        return without_cases(goal, share) or prover(goal, share)

    return by_cases(sequent, budget, one_case) or without_cases(sequent, budget)
