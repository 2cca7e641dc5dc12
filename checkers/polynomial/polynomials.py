"""flint's polynomials in numbered variables, on which the searches work, and their way back to terms."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import combinations_with_replacement, groupby
from typing import TypeAlias

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from lemmacheck.claims.core.terms import ZERO, Term, add, mul, num, var

Poly: TypeAlias = fmpq_mpoly
Exponents: TypeAlias = tuple[int, ...]


def ring(size: int) -> fmpq_mpoly_ctx:
    """One more variable stands last, and is free for making polynomials homogeneous."""
    return fmpq_mpoly_ctx.get(("v", size + 1), "deglex")


def placeholder(index: int) -> Term:
    return var(f"%p{index}")


def placeholders(context: fmpq_mpoly_ctx) -> list[Term]:
    return [placeholder(index) for index in range(context.nvars())]


def fraction(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def rational(value: Fraction) -> fmpq:
    return fmpq(value.numerator, value.denominator)


def coefficients(p: Poly) -> dict[Exponents, fmpq]:
    return {tuple(map(int, exponents)): c for exponents, c in zip(p.monoms(), p.coeffs(), strict=True)}


def degree(p: Poly) -> int:
    return int(p.total_degree())


def direction(p: Poly) -> str:
    """The same for all multiples of a polynomial by numbers other than zero."""
    return str(p if p.is_zero() else p / p.leading_coefficient())


def is_homogeneous(p: Poly) -> bool:
    return p.is_zero() or sum(p.monomial(len(p) - 1)) == p.total_degree()


def variables(*polynomials: Poly) -> list[int]:
    return sorted({index for p in polynomials for index, power in enumerate(p.degrees()) if power > 0})


def monomial(context: fmpq_mpoly_ctx, exponents: Iterable[int]) -> Poly:
    return context.from_dict({tuple(exponents): 1})


def monomials(context: fmpq_mpoly_ctx, indices: Sequence[int], total: int) -> list[Exponents]:
    """All of one degree in the given variables."""
    size = range(context.nvars())
    return [tuple(map(chosen.count, size)) for chosen in combinations_with_replacement(indices, total)]


def by_powers(p: Poly, index: int) -> list[Poly]:
    """The coefficients of a polynomial in one of its variables, from the constant one up."""
    parts, variable = [], p.context().gen(index)
    while not p.is_zero():
        p, lowest = divmod(p, variable)
        parts.append(lowest)
    return parts


def nested_term(p: Poly) -> Term:
    """In Horner's form on the placeholders, which stays cheap to expand when sums take their place."""

    def nested(terms: list[tuple[Exponents, fmpq]], index: int) -> Term:
        while index < len(terms[0][0]) and not any(exponents[index] for exponents, _ in terms):
            index += 1
        if index == len(terms[0][0]):
            return num(fraction(terms[0][1]))
        result, above = ZERO, terms[0][0][index]
        for power, group in groupby(terms, key=lambda term: term[0][index]):
            result, above = result * placeholder(index) ** (above - power) + nested(list(group), index + 1), power
        return result * placeholder(index) ** above

    return ZERO if p.is_zero() else nested(sorted(coefficients(p).items(), reverse=True), 0)


def expanded_term(p: Poly, atoms: Sequence[Term]) -> Term:
    """As a reader would write it."""
    return add(
        *(
            mul(num(fraction(c)), *(atom**power for atom, power in zip(atoms, exponents, strict=True)))
            for exponents, c in coefficients(p).items()
        )
    )
