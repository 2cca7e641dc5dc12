"""What the general prover's methods see of it."""

from __future__ import annotations

import logging
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Final, TypeAlias

from lemmacheck.checkers.budget import Budget, OutOfTime
from lemmacheck.checkers.kernel import Theorem
from lemmacheck.checkers.sequents import Sequent, for_all
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import Term, between, forall, fresh, implies

if TYPE_CHECKING:
    from lemmacheck.checkers.general.goals import GeneralProver

#: The depth at which side conditions are proved: by routine facts and z3 alone.
ROUTINE: Final = 0
_log: Final = logging.getLogger(__name__)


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
    """`depth` is how many more times a goal may be traded for others, and `banned` methods are already at work above.

    An `outermost` goal comes from the claim by logic alone. An `algebraic` one should need no more than algebra.
    """

    prover: GeneralProver
    budget: Budget
    depth: int
    banned: frozenset[str] = frozenset()
    outermost: bool = True
    algebraic: bool = False

    @property
    def in_induction(self) -> bool:
        return "inductive" in self.banned

    @property
    def strength(self) -> object:
        """Attempts of equal strength fail on the same sequents."""
        if self.depth == ROUTINE:
            return ROUTINE
        return self.depth, self.budget.effort, self.banned, self.outermost, self.algebraic

    def at(self, depth: int) -> Attempt:
        return replace(self, depth=depth)

    def inner(self) -> Attempt:
        return replace(self, outermost=False)

    def deeper(self) -> Attempt:
        """For a new goal, which may be simplified and cleared of denominators afresh."""
        return replace(self, depth=max(self.depth - 1, ROUTINE), banned=self.banned - {"simplified", "cleared"})

    def banning(self, *methods: str) -> Attempt:
        return replace(self, banned=self.banned.union(methods))

    def prove(self, sequent: Sequent) -> Theorem | None:
        return self.prover.prove(sequent, self)

    def routinely(self, sequent: Sequent) -> Theorem | None:
        return self.at(ROUTINE).prove(sequent)

    def by_algebra(self, sequent: Sequent) -> Theorem | None:
        return replace(self.deeper(), depth=1, algebraic=True).prove(sequent)

    def plausible(self, sequent: Sequent) -> bool:
        """False if a sample shows that it fails."""
        return self.prover.steering.plausible(sequent)

    def trying(self, method: Method, sequent: Sequent, share: float = 1.0) -> Theorem | None:
        """Runs a method with a share of the time left. One that overruns or breaks has failed, and others go on."""
        try:
            return method(sequent, self if share == 1 else replace(self, budget=self.budget.share(share)))
        except OutOfTime:
            self.budget.check()
        except MemoryError:
            raise
        except Exception:
            _log.debug("%s broke", method.__name__, exc_info=True)
        return None

    def sharing(self, share: float, sequent: Sequent) -> Theorem | None:
        """Proves with a part of the time that is left, so that a wrong guess does not take it all."""
        return self.trying(lambda goal, attempt: attempt.prove(goal), sequent, share)


Method: TypeAlias = Callable[[Sequent, Attempt], Theorem | None]


def throughout(low: Term, high: Term, claim: Callable[[Term], Term]) -> Term:
    return forall([index := fresh(INT)], implies(between(low, index, high), claim(index)))


def by_index(sequent: Sequent, index: Term, low: Term, high: Term, claim: Term, proof: Theorem) -> Theorem:
    """From a proof of the claim at an index of the range, that it holds throughout."""
    universal = forall([index], implies(between(low, index, high), claim))
    return for_all(proof, sequent.hypotheses, universal, index) if universal.op == "forall" else proof
