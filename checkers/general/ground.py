"""The ground formulas that are known while a sequent is being refuted, and what stands in them."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeAlias

from lemmacheck.checkers import facts
from lemmacheck.checkers.general.attempt import Attempt
from lemmacheck.checkers.general.models import Model
from lemmacheck.checkers.general.shapes import leaves, polynomials
from lemmacheck.checkers.kernel import Theorem
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.kernel.polynomial import Polynomial
from lemmacheck.checkers.sequents import Sequent
from lemmacheck.claims.terms import Operand, Term, and_, conjuncts, not_


class Ground:
    """Each leaf and atom has an age: 0 in the sequent, and one more than its source's in a fact."""

    def __init__(self, sequent: Sequent, attempt: Attempt) -> None:
        self.sequent, self.attempt = sequent, attempt
        self.inputs = [*conjuncts(not_(sequent.goal)), *sequent.hypotheses]
        self.facts: list[Theorem] = []
        self.model: Model | None = None
        self.leaves: dict[Term, int] = {}
        self.atoms: dict[Term, int] = {}
        self.polynomials: dict[Polynomial, int] = {}
        self._done: set[Hashable] = set()
        self._register(leaves(normal(and_(*self.inputs))), 0)

    def _register(self, new: Iterable[Term], age: int) -> None:
        for leaf in new:
            self.leaves.setdefault(leaf, age)
            for p in polynomials(leaf):
                self.polynomials.setdefault(p, age)
                for atom in p.atoms:
                    self.atoms.setdefault(atom, age)

    def add(self, theorem: Theorem, age: int) -> None:
        self.facts.append(theorem)
        # A quantifier that is there only as the guard of an implication has nothing to offer.
        new = leaves(normal(theorem.formula))
        self._register([leaf for leaf in new if not_(leaf) not in self.leaves], age)

    def first(self, *key: Hashable) -> bool:
        """True only the first time that it is asked."""
        new = key not in self._done
        self._done.add(key)
        return new

    def new_atoms(self, topic: str, max_age: int) -> Iterator[tuple[Term, int]]:
        return ((atom, age) for atom, age in list(self.atoms.items()) if age <= max_age and self.first(topic, atom))

    def with_op(self, op: str, max_age: int) -> list[Term]:
        return [atom for atom, age in self.atoms.items() if atom.op == op and age <= max_age]

    def age(self, *atoms: Term) -> int:
        return max(self.atoms.get(atom, 0) for atom in atoms)

    def holds(self, condition: Term) -> Theorem | None:
        """That the hypotheses routinely give the condition."""
        return self.attempt.routinely(self.sequent.showing(condition))


#: Theorems that are only of use together, and their age.
Offer: TypeAlias = tuple[list[Theorem], int]
#: Offers what it has not offered before.
Source: TypeAlias = Callable[[Ground], Iterable[Offer]]


def known(name: str, /, **values: Operand) -> list[Theorem]:
    return [facts.instance(name, **values)] if facts.available(name) else []
