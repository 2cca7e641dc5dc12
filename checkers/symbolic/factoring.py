"""Factors of polynomials in atoms."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache
from typing import Final, NamedTuple

from flint import fmpq, fmpq_mpoly_ctx

from lemmacheck.checkers.kernel.normal import polynomial, root_degree
from lemmacheck.checkers.kernel.polynomial import Monomial, Polynomial, is_unit, monomial
from lemmacheck.claims.core.terms import Term, mul, num

_MAX_DEGREE: Final = 40
_MAX_MONOMIALS: Final = 600


class Product(NamedTuple):
    constant: Fraction
    powers: dict[Term, Fraction]

    def times(self, other: "Product", exponent: Fraction | int = 1) -> "Product":
        """A fractional exponent is for a product whose constant is 1."""
        powers = dict(self.powers)
        for base, own in other.powers.items():
            powers[base] = powers.get(base, 0) + own * exponent
        constant = self.constant * other.constant ** int(exponent)
        return Product(constant, {base: own for base, own in powers.items() if own})

    def term(self) -> Term:
        return mul(num(self.constant), *(base**exponent for base, exponent in self.powers.items()))


def _power_of(atom: Term, exponent: Fraction | int) -> Product:
    if degree := root_degree(atom):
        return Product(Fraction(1), {atom.args[0]: Fraction(exponent, degree)})
    return Product(Fraction(1), {atom: Fraction(exponent)})


@cache
def factors(term: Term) -> Product:
    """Where both x and a root of it appear, x counts as a power of that root."""
    p = polynomial(term)
    if p.is_constant:
        return Product(p.constant, {})
    roots = {atom.args[0]: atom for atom in p.atoms if root_degree(atom) and not is_unit(atom.args[0])}
    rows = [(dict(_in_roots(m, roots)), c) for m, c in p]
    atoms = list(dict.fromkeys(atom for row, _ in rows for atom in row))
    lowest = {atom: min(row.get(atom, 0) for row, _ in rows) for atom in atoms}
    excess = [[Fraction(row.get(atom, 0) - lowest[atom]) for atom in atoms] for row, _ in rows]
    steps = [common_step([row[k] for row in excess]) if is_unit(atom) else 1 for k, atom in enumerate(atoms)]
    table = {
        tuple(int(e / step) for e, step in zip(row, steps, strict=True)): fmpq(c.numerator, c.denominator)
        for row, (_, c) in zip(excess, rows, strict=True)
    }
    if len(table) < len(rows):
        return Product(Fraction(1), {p.term(): Fraction(1)})
    whole = fmpq_mpoly_ctx.get(("a", len(atoms))).from_dict(table)
    small = len(table) <= _MAX_MONOMIALS and max(map(max, table)) <= _MAX_DEGREE
    constant, parts = whole.factor() if small else (fmpq(1), [(whole, 1)])
    product = Product(Fraction(int(constant.p), int(constant.q)), {})
    for atom, exponent in lowest.items():
        product = product.times(_power_of(atom, exponent))
    for part, multiplicity in parts:
        summands = (
            (
                _without_roots(
                    zip(atoms, (int(e) * step for e, step in zip(row, steps, strict=True)), strict=True), roots
                ),
                Fraction(int(c.p), int(c.q)),
            )
            for row, c in part.to_dict().items()
        )
        if not (factor := polynomial(Polynomial(summands).term())):
            return Product(Fraction(0), {})
        scale = factor.content if factor.leading > 0 else -factor.content
        product = product.times(Product(scale, {factor.scaled(1 / scale).term(): Fraction(1)}), int(multiplicity))
    return product


def _in_roots(powers: Monomial, roots: dict[Term, Term]) -> Monomial:
    return monomial((roots[a], e * (root_degree(roots[a]) or 1)) if a in roots else (a, e) for a, e in powers)


def _without_roots(powers: Iterator[tuple[Term, Fraction | int]], roots: dict[Term, Term]) -> Monomial:
    found: list[tuple[Term, Fraction | int]] = []
    for atom, exponent in powers:
        if (degree := root_degree(atom)) and atom.args[0] in roots and exponent >= degree:
            found.append((atom.args[0], exponent // degree))
            exponent %= degree
        found.append((atom, exponent))
    return monomial(found)


def common_step(numbers: Sequence[Fraction]) -> Fraction:
    """The greatest rational of which all are whole multiples."""
    return Fraction(math.gcd(*(x.numerator for x in numbers)) or 1, math.lcm(*(x.denominator for x in numbers)))
