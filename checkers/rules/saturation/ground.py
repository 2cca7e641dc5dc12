"""The ground formulas that are known while a goal is being refuted, and what stands in them."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Sequence
from typing import TypeAlias

from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.index import Index
from lemmacheck.checkers.engine.shapes import Slot, arguments, leaves, polynomials
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.kernel.polynomial import Polynomial
from lemmacheck.checkers.rules.saturation.models import Model
from lemmacheck.claims.core.terms import Term, and_, conjuncts, disjuncts, not_, or_


class Ground:
    """Each leaf and atom has an age: 0 in the goal, and one more than its source's in a fact.

    `formulas` are normal. A fact enters without the cases that are already known to fail, such as its guards.
    """

    def __init__(self, goal: Goal) -> None:
        self.goal = goal
        self.inputs = [*conjuncts(not_(goal.claim)), *goal.hypotheses]
        self.formulas: list[Term] = []
        self.theorems: list[Theorem] = []
        self.model: Model | None = None
        self.leaves: dict[Term, int] = {}
        self.atoms: dict[Term, int] = {}
        self.polynomials: dict[Polynomial, int] = {}
        self.arguments: dict[Slot, dict[Term, int]] = {}
        #: For each known formula, the theorems from which it follows with the inputs.
        self._support: dict[Term, tuple[Theorem, ...]] = {}
        self._done: set[Hashable] = set()
        for formula in conjuncts(normal(and_(*self.inputs))):
            self._support[formula] = ()
            self._register(formula, 0)

    def _register(self, formula: Term, age: int, guards: Container[Term] = ()) -> None:
        self.formulas.append(formula)
        for leaf in (leaf for leaf in leaves(formula) if leaf not in guards):
            self.leaves.setdefault(leaf, age)
            # What stands under a quantifier counts as one step older.
            argument_age = age + (leaf.op in ("forall", "exists"))
            for slot, args in arguments(leaf).items():
                ages = self.arguments.setdefault(slot, {})
                ages |= {arg: min(argument_age, ages.get(arg, argument_age)) for arg in args}
            for p in polynomials(leaf):
                self.polynomials.setdefault(p, age)
                for atom in p.atoms:
                    self.atoms[atom] = min(age, self.atoms.get(atom, age))

    def reduced(self, theorems: Sequence[Theorem]) -> dict[Term, tuple[Theorem, ...]]:
        """What the theorems add, each part with its support. A part that only unlocks a later one is left out."""
        found: dict[Term, tuple[Theorem, ...]] = {}
        known, unlocking = ChainMap(found, self._support), set()
        for theorem in theorems:
            cases = disjuncts(normal(theorem.formula))
            failing = [not_(case) for case in cases if not_(case) in known]
            if not any(case in known for case in cases):
                support = (*dict.fromkeys(earlier for formula in failing for earlier in known[formula]), theorem)
                live = or_(*(case for case in cases if not_(case) not in known))
                found |= {part: support for part in conjuncts(live) if part not in known}
                unlocking |= {formula for formula in failing if formula.op == "forall"}
        return {part: support for part, support in found.items() if part not in unlocking}

    def add(self, theorems: Sequence[Theorem], age: int) -> bool:
        """Whether anything was new."""
        parts = self.reduced(theorems)
        self.theorems += theorems
        self._support |= parts
        for part in parts:
            # A quantifier that is there only as the guard of an implication has nothing to offer.
            self._register(part, age, guards={leaf for leaf in leaves(part) if not_(leaf) in self.leaves})
        return bool(parts)

    def refuted_by(self, formulas: Sequence[Term], conflict: Theorem | None = None) -> Theorem:
        """The goal, given that these formulas conflict: by the theorem, or else on z3's word."""
        support = dict.fromkeys(theorem for formula in formulas for theorem in self._support[formula])
        return self.goal.by(conflict or rules.solver(not_(and_(*formulas)), []), *support)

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

    @property
    def premises(self) -> Goal:
        """The hypotheses, and for a goal that says that something exists, that nothing does."""
        return self.goal.assuming(not_(self.goal.claim)) if self.goal.claim.op == "exists" else self.goal

    @property
    def index(self) -> Index:
        return self.goal.context.search.facts

    def holds(self, condition: Term) -> Theorem | None:
        """That the hypotheses routinely give the condition."""
        return self.goal.holds(condition)


#: Theorems that are only of use together, and their age.
Offer: TypeAlias = tuple[list[Theorem], int]
#: Offers what it has not offered before.
Source: TypeAlias = Callable[[Ground], Iterable[Offer]]
