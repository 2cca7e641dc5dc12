"""The methods that want a whole statement, before the general prover takes it apart."""

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.kernel import Theorem
from lemmacheck.checkers.sequents import Prover, Sequent
from lemmacheck.checkers.structures.cases import by_cases
from lemmacheck.checkers.structures.networks import by_kinks


def structures(sequent: Sequent, budget: Budget, prover: Prover) -> Theorem | None:
    def without_cases(case: Sequent, share: Budget) -> Theorem | None:
        return by_kinks(case, share, prover) or prover(case, share)

    return by_cases(sequent, budget, without_cases) or by_kinks(sequent, budget, prover)
