"""Polynomials with rational coefficients, in terms that are taken as opaque."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from itertools import chain
from typing import Final, TypeAlias

from lemmacheck.checkers.kernel.theorem import need
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import Term, add, mul, num

Exponent: TypeAlias = int | Fraction
#: Distinct atoms in the order of their digests, with exponents that are positive integers unless the atom is a unit.
Monomial: TypeAlias = tuple[tuple[Term, Exponent], ...]

_MAX_PRODUCTS: Final = 400_000
_ZERO: Final = Fraction(0)
_ONE: Final = Fraction(1)


def is_unit(atom: Term) -> bool:
    """Units are positive, so they take any rational exponent: exponentials, pi, and positive numerals.

    A numeral is an atom under a root, or under a power that is too large to compute, and then it may be negative.
    """
    return atom.op in ("exp", "pi") or (atom.op == "num" and atom.data.numerator > 0)


def monomial(factors: Iterable[tuple[Term, Exponent]]) -> Monomial:
    exponents: dict[Term, Exponent] = {}
    for atom, exponent in factors:
        exponents[atom] = exponents.get(atom, 0) + exponent
    kept = [(atom, e.numerator if e.denominator == 1 else e) for atom, e in exponents.items() if e]
    return tuple(sorted(kept, key=lambda factor: factor[0].digest))


def monomial_term(factors: Monomial) -> Term:
    return mul(*[atom if exponent == 1 else atom**exponent for atom, exponent in factors])


def _order(factors: Monomial) -> list[tuple[int, Exponent]]:
    return [(atom.digest, exponent) for atom, exponent in factors]


class Polynomial:
    """Immutable. Iterating gives each monomial with its coefficient, which is never zero."""

    __slots__ = ("coefficients",)

    def __init__(self, terms: Iterable[tuple[Monomial, Fraction]] = ()) -> None:
        totals: dict[Monomial, Fraction] = {}
        for factors, coefficient in terms:
            earlier = totals.get(factors)
            totals[factors] = coefficient if earlier is None else earlier + coefficient
        if not all(totals.values()):
            totals = {factors: coefficient for factors, coefficient in totals.items() if coefficient}
        self.coefficients: Mapping[Monomial, Fraction] = totals

    @staticmethod
    def number(value: Fraction | int) -> Polynomial:
        return Polynomial([((), Fraction(value))])

    @staticmethod
    def of(*factors: tuple[Term, Exponent]) -> Polynomial:
        return Polynomial([(monomial(factors), _ONE)])

    @staticmethod
    def total(parts: Iterable[Polynomial]) -> Polynomial:
        return Polynomial(chain.from_iterable(parts))

    def __iter__(self) -> Iterator[tuple[Monomial, Fraction]]:
        return iter(self.coefficients.items())

    def __len__(self) -> int:
        return len(self.coefficients)

    def __add__(self, other: Polynomial) -> Polynomial:
        return Polynomial.total((self, other))

    def __sub__(self, other: Polynomial) -> Polynomial:
        return Polynomial(chain(self, [(factors, -coefficient) for factors, coefficient in other]))

    def scaled(self, factor: Fraction | int) -> Polynomial:
        return self if factor == 1 else Polynomial((factors, coefficient * factor) for factors, coefficient in self)

    def free_product(self, other: Polynomial) -> Polynomial:
        """The product, knowing nothing of the atoms. `normal.multiply` knows a little."""
        need(len(self) * len(other) <= _MAX_PRODUCTS, "a polynomial is too large to multiply out")
        return Polynomial(
            (monomial(m + n) if m and n else m or n, b if a is _ONE else a if b is _ONE else a * b)
            for m, a in self
            for n, b in other
        )

    @property
    def constant(self) -> Fraction:
        return self.coefficients.get((), _ZERO)

    @property
    def is_constant(self) -> bool:
        return not any(self.coefficients)

    @property
    def atoms(self) -> list[Term]:
        return list(dict.fromkeys(atom for factors in self.coefficients for atom, _ in factors))

    @property
    def leading(self) -> Fraction:
        """The coefficient of one fixed monomial of a polynomial that is not zero: the constant only if it is alone."""
        return self.coefficients[max(self.coefficients, key=_order)]

    @property
    def content(self) -> Fraction:
        """The greatest rational of which every coefficient is a whole multiple."""
        values = self.coefficients.values()
        return Fraction(math.gcd(*(c.numerator for c in values)), math.lcm(*(c.denominator for c in values)))

    @property
    def has_integer_atoms(self) -> bool:
        return all(atom.sort == INT and not is_unit(atom) for atom in self.atoms)

    def term(self) -> Term:
        return add(*(mul(num(self.coefficients[m]), monomial_term(m)) for m in sorted(self.coefficients, key=_order)))
