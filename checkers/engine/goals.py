"""Goals, and the steps by which a rule trades one for others."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import TYPE_CHECKING, NamedTuple

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.engine.context import Context, Reason
from lemmacheck.checkers.engine.frames import Frame, Rules
from lemmacheck.checkers.engine.proofs import Proof, force, required
from lemmacheck.checkers.engine.shapes import operators
from lemmacheck.checkers.explaining import Words
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.claims.core.signature import Sort
from lemmacheck.claims.core.terms import Term, between, implies, var

if TYPE_CHECKING:
    from lemmacheck.checkers.engine.search import Hints


@dataclass(frozen=True, slots=True)
class Goal:
    """A claim in a context. As a subgoal it may ask for other rules, and say what is made of its proof."""

    context: Context
    claim: Term
    rules: Rules | None = field(default=None, compare=False)
    continuation: Callable[[Theorem], Proof] | None = field(default=None, compare=False)

    @property
    def hypotheses(self) -> tuple[Term, ...]:
        return self.context.hypotheses

    @property
    def formula(self) -> Term:
        return self.context.implying(self.claim)

    @property
    def variables(self) -> frozenset[Term]:
        return self.claim.free | self.context.variables

    @property
    def operators(self) -> frozenset[str]:
        return operators(self.claim)

    @property
    def frame(self) -> Frame:
        return self.context.search.frame

    @property
    def budget(self) -> Budget:
        return self.frame.budget

    @property
    def hints(self) -> Hints:
        return self.context.search.hints

    def variable(self, sort: Sort, *others: Term) -> Term:
        """One that is new to the goal and the other terms, and the same each time, so that results are found again."""
        taken = self.variables.union(*(other.free for other in others))
        return next(v for k in count() if (v := var(f"%v{k}", sort)) not in taken)

    # Subgoals

    def showing(self, claim: Term) -> Goal:
        return Goal(self.context, claim)

    def assuming(self, *formulas: Term) -> Goal:
        return Goal(self.context.assuming(*formulas), self.claim)

    def under(self, hypotheses: Iterable[Term]) -> Goal:
        """With these hypotheses in place of its own."""
        return Goal(self.context.search.context(hypotheses), self.claim)

    def without(self, *hypotheses: Term) -> Goal:
        return Goal(self.context.keeping(lambda h: h not in hypotheses), self.claim)

    def mapped(self, change: Callable[[Term], Term]) -> Goal:
        return self.under(map(change, self.hypotheses)).showing(change(self.claim))

    def alone(self, claim: Term) -> Goal:
        return self.under(()).showing(claim)

    def using(self, rules: Rules) -> Goal:
        return replace(self, rules=rules)

    def side(self, condition: Term) -> Goal:
        return Goal(self.context, condition, Rules.ROUTINE)

    def then(self, continuation: Callable[[Theorem], Proof]) -> Goal:
        return replace(self, continuation=continuation)

    def at(self, values: Mapping[Term, Term]) -> Goal:
        """Its proof is used at these values of its variables."""
        return self.then(lambda proof: rules.substitution(proof, list(values), list(values.values())))

    def at_each(self, index: Term, low: Term, high: Term, claim: Term) -> Goal:
        """The claim at an index of the range, which shows that it holds throughout."""
        inside = between(low, index, high)
        each = self.assuming(inside).showing(claim)
        return each.then(lambda proof: self.context.for_all(index, implies(inside, claim), proof))

    # Proofs

    def by(self, *reasons: Reason) -> Theorem:
        return self.context.by(self.claim, *reasons)

    def prove(self, budget: Budget | None = None) -> Theorem | None:
        """With a budget of its own, a search that overruns has merely failed."""
        proof = self.context.search_for(self.claim, self.rules, budget)
        return force(self.continuation(proof)) if proof and self.continuation else proof

    def holds(self, condition: Term) -> Theorem | None:
        return self.side(condition).prove()

    def require(self, condition: Term) -> Theorem:
        return required(self.holds(condition))

    # Samples

    def is_likely(self, claim: Term | None = None) -> bool:
        """Whether no sample breaks it."""
        return not self.context.search.samples.judge(self.context, claim or self.claim).broken

    def is_plausible(self, claim: Term | None = None) -> bool:
        """Whether no sample breaks it that surely meets the hypotheses."""
        return not all(self.context.search.samples.judge(self.context, claim or self.claim))


class Step(NamedTuple):
    """The goal follows by logic from the subgoals and the reasons, which the kernel sees only once those are proved."""

    goals: Sequence[Goal] = ()
    by: Sequence[Proof] = ()
    remark: Words = ""
    #: Of the budget, for each subgoal, so that a wrong guess does not take it all.
    share: float = 1
