"""Sign conditions on polynomials, and refutations of them that become theorems only when asked.

A search derives many constraints that it never uses. Each remembers why it holds, so that the kernel is called just
for the steps of the refutation that is found. These theorems speak of placeholders, for which atoms are put later.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Final, NamedTuple, TypeAlias

from flint import fmpq

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.polynomial.polynomials import Poly, nested_term, placeholder
from lemmacheck.checkers.polynomial.simplex import Relation
from lemmacheck.claims.core.terms import Term, eq, le, lt, ne, not_, or_

_COMPARISONS: Final[dict[str, Callable[[int, Term], Term]]] = {">=": le, ">": lt, "=": eq}


@dataclass(eq=False)
class Constraint:
    """`polynomial relation 0`. It is assumed unless it has a `reason`: a refutation that may rest on its `denial`.

    A `squared` constraint says that the polynomial is not zero, and serves only as the denial of an equation.
    """

    polynomial: Poly
    relation: Relation
    reason: Refutation | None = None
    denial: Constraint | None = None
    squared: bool = False

    @cached_property
    def literal(self) -> Term:
        if self.denial is not None:
            return not_(self.denial.literal)
        term = nested_term(self.polynomial)
        # A comparison of two numerals would fold to a truth value, which has no margin.
        compare = ne if self.squared else _COMPARISONS[self.relation]
        return compare(0, term + placeholder(0) - placeholder(0) if term.op == "num" else term)

    @property
    def margin(self) -> Poly:
        return self.polynomial**2 if self.squared else self.polynomial

    @cached_property
    def assumptions(self) -> tuple[Constraint, ...]:
        return (self,) if self.reason is None else tuple(a for a in self.reason.assumptions if a is not self.denial)


System: TypeAlias = Sequence[Constraint]


class Summand(NamedTuple):
    """`weight * root^2` times the constraints' margins. The weight is a positive number unless one is an equation."""

    weight: Poly
    factors: tuple[Constraint, ...] = ()
    root: Poly | None = None

    @property
    def polynomial(self) -> Poly:
        start = self.weight if self.root is None else self.weight * self.root**2
        return math.prod((factor.margin for factor in self.factors), start=start)

    @property
    def relation(self) -> Relation:
        relations = {factor.relation for factor in self.factors}
        return "=" if "=" in relations else ">=" if ">=" in relations or self.root is not None else ">"

    def times(self, *factors: Constraint, by: Poly | fmpq | int = 1) -> Summand:
        return Summand(self.weight * by, self.factors + factors, self.root)


def product(first: Constraint, *others: Constraint) -> Summand:
    return Summand(first.polynomial.context().constant(1), (first, *others))


class Refutation:
    """That some constraints do not all hold. `prove` gives a theorem that says so of their literals.

    `account` is for the reader: the identity on which it ends, or a phrase.
    """

    def __init__(
        self, constraints: Iterable[Constraint], prove: Callable[[Budget], Theorem], account: Sequence[Summand] | str
    ) -> None:
        self._constraints, self._prove, self.account = list(constraints), prove, account
        self.assumptions = tuple(dict.fromkeys(a for c in self._constraints for a in c.assumptions))
        self._theorem: Theorem | None = None

    def theorem(self, budget: Budget) -> Theorem:
        """That the assumptions do not all hold. The kernel can take far longer than the search did."""
        if self._theorem is None:
            reasons = [constraint.reason.theorem(budget) for constraint in self._constraints if constraint.reason]
            budget.check()
            own = self._prove(budget)
            self._theorem = rules.tautology(denied(self.assumptions), [own, *reasons]) if reasons else own
        return self._theorem


def denied(constraints: System) -> Term:
    return or_(*(not_(constraint.literal) for constraint in constraints))


def identity(summands: Sequence[Summand]) -> Refutation:
    """The summands add up to zero, and one of them is positive."""
    summands = [summand for summand in summands if not summand.weight.is_zero()]
    positions = {c: k for k, c in enumerate(dict.fromkeys(c for summand in summands for c in summand.factors))}

    def multiplier(summand: Summand) -> Term:
        weight = nested_term(summand.weight)
        return weight if summand.root is None else weight * nested_term(summand.root) ** 2

    def prove(_: Budget) -> Theorem:
        products = [(multiplier(summand), [positions[c] for c in summand.factors]) for summand in summands]
        return rules.combination([constraint.literal for constraint in positions], products)

    return Refutation(positions, prove, summands)


def denial_of(polynomial: Poly, relation: Relation) -> Constraint:
    if relation == "=":
        return Constraint(polynomial, ">", squared=True)
    return Constraint(-polynomial, ">=" if relation == ">" else ">")


def opposite(denial: Constraint, reason: Refutation) -> Constraint:
    """What holds instead of a refuted assumption."""
    if denial.squared:
        return Constraint(denial.polynomial, "=", reason, denial)
    return Constraint(-denial.polynomial, ">=" if denial.relation == ">" else ">", reason, denial)


def derived(polynomial: Poly, relation: Relation, parts: Sequence[Summand], scale: Summand | None = None) -> Constraint:
    """A constraint on a polynomial that, times a positive `scale`, is the sum of the parts."""
    denial = denial_of(polynomial, relation)
    if relation == "=":
        parts = [part.times(by=-polynomial) for part in parts]
    return opposite(denial, identity([scale.times(denial) if scale else product(denial), *parts]))


def derived_modulo(polynomial: Poly, relation: Relation, parts: Sequence[Summand], equation: Constraint) -> Constraint:
    """The polynomial is the sum of the parts and a multiple of the equation."""
    cofactor = sum((-part.polynomial for part in parts), polynomial) / equation.polynomial
    return derived(polynomial, relation, [*parts, Summand(cofactor, (equation,))])


def by_cases(case: Constraint, refute: Callable[[Constraint], Refutation | None]) -> Refutation | None:
    """Refutes a new inequality and then its opposite, unless the first refutation made no use of it."""
    first = refute(case)
    return first if first is None or case not in first.assumptions else refute(opposite(case, first))
