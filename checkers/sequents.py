"""What provers are asked, and the derived rules with which they put their answers together."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.claims.core.terms import Term, and_, conjuncts, disjuncts, implies, not_, or_


class Sequent(NamedTuple):
    hypotheses: tuple[Term, ...]
    goal: Term

    @property
    def formula(self) -> Term:
        return implies(and_(*self.hypotheses), self.goal)

    @property
    def variables(self) -> frozenset[Term]:
        return self.goal.free.union(*(hypothesis.free for hypothesis in self.hypotheses))

    def assuming(self, *more: Term) -> "Sequent":
        return Sequent(tuple(dict.fromkeys([*self.hypotheses, *conjuncts(and_(*more))])), self.goal)

    def showing(self, goal: Term) -> "Sequent":
        return Sequent(self.hypotheses, goal)

    def by(self, *theorems: Theorem) -> Theorem:
        """The sequent's formula, from theorems that give it by logic alone."""
        return rules.tautology(self.formula, theorems)


#: Gives a theorem whose formula is the sequent's, or None.
Prover = Callable[[Sequent, Budget], Theorem | None]

#: A specialised method. It declines at once what is not its business, and may hand subgoals to the general prover.
Tactic = Callable[[Sequent, Budget, Prover], Theorem | None]


def for_all(theorem: Theorem, hypotheses: Sequence[Term], universal: Term, variable: Term) -> Theorem:
    """From `hypotheses imply P(variable)`, where they do not mention it: `hypotheses imply forall x: P(x)`."""
    instance = or_(not_(and_(*hypotheses)), universal.args[0](variable))
    if set(disjuncts(theorem.formula)) != set(disjuncts(instance)):
        theorem = rules.tautology(instance, [theorem])
    return rules.tautology(implies(and_(*hypotheses), universal), [rules.generalisation(theorem, universal, variable)])
