"""What the general prover's methods see of it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Final

from lemmacheck.checkers.budget import Budget, OutOfTime
from lemmacheck.checkers.kernel import Theorem
from lemmacheck.checkers.sequents import Sequent, for_all
from lemmacheck.claims.signature import INT
from lemmacheck.claims.terms import Term, between, forall, fresh, implies

if TYPE_CHECKING:
    from lemmacheck.checkers.general.goals import GeneralProver

#: The depth at which side conditions are proved: by routine facts and z3 alone.
ROUTINE: Final = 0


@dataclass
class Hints:
    """What a claim offers besides its statement.

    `steps` hold as they stand, `lemmas` are to be instantiated, `witnesses` are values for an `exists`, and
    `abbreviations` are those of the `let` names.
    """

    steps: list[Theorem] = field(default_factory=list)
    lemmas: list[Theorem] = field(default_factory=list)
    witnesses: list[Term] = field(default_factory=list)
    abbreviations: list[Term] = field(default_factory=list)
    induct: Term | None = None


@dataclass(frozen=True)
class Attempt:
    """`depth` is how many more times a goal may be traded for others. `banned` methods are already at work above."""

    prover: GeneralProver
    budget: Budget
    depth: int
    banned: frozenset[str] = frozenset()

    def prove(self, sequent: Sequent) -> Theorem | None:
        return self.prover.prove(sequent, self)

    def plausible(self, sequent: Sequent) -> bool:
        """False if a sample shows that it fails."""
        return self.prover.steering.plausible(sequent)

    def deeper(self) -> Attempt:
        return replace(self, depth=max(self.depth - 1, ROUTINE), banned=self.banned - {"_simplified", "cleared"})

    def banning(self, *ban: str) -> Attempt:
        return replace(self, banned=self.banned.union(ban))

    def unbanning(self, *methods: str) -> Attempt:
        return replace(self, banned=self.banned.difference(methods))

    def routinely(self, sequent: Sequent) -> Theorem | None:
        return self.prover.prove(sequent, replace(self, depth=ROUTINE))

    def sharing(self, fraction: float, sequent: Sequent) -> Theorem | None:
        """Tries with a part of the time that is left, so that a wrong guess does not take it all."""
        try:
            return replace(self, budget=self.budget.share(fraction)).prove(sequent)
        except OutOfTime:
            return None


def throughout(low: Term, high: Term, claim: Callable[[Term], Term]) -> Term:
    return forall([index := fresh(INT)], implies(between(low, index, high), claim(index)))


def by_index(sequent: Sequent, index: Term, low: Term, high: Term, claim: Term, proof: Theorem) -> Theorem:
    """From a proof of the claim at an index of the range, that it holds throughout."""
    universal = forall([index], implies(between(low, index, high), claim))
    return for_all(proof, sequent.hypotheses, universal, index) if universal.op == "forall" else proof
