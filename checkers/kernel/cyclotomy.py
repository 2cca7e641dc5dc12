"""Exact arithmetic with the sines of rational angles, as polynomials in a root of unity."""

import math
from collections import defaultdict
from fractions import Fraction
from typing import Final

from flint import fmpq, fmpq_poly, fmpz_poly

from lemmacheck.checkers.kernel.polynomial import Exponent, Monomial, Polynomial
from lemmacheck.claims.core.terms import PI, Term

_MAX_PERIOD: Final = 5000
#: The normal form writes some sines with these roots. Each is a * cos(2 pi t) + b, given as (t, a, b).
_ROOTS: Final = {2: (Fraction(1, 8), 2, 0), 3: (Fraction(1, 12), 2, 0), 5: (Fraction(1, 5), 4, 1)}


def _as_cosine(atom: Term, exponent: Exponent) -> tuple[Fraction, int, int, int] | None:
    """(t, a, b, k), where the power of the atom is (a * cos(2 pi t) + b)^k."""
    if atom.op == "num" and exponent == Fraction(1, 2) and atom.data in _ROOTS:
        return (*_ROOTS[atom.data], 1)
    angle = atom.args[0] if atom.op == "sin" else atom
    if angle is not atom and angle.op == "mul" and angle.args[0].op == "num" and angle.args[1:] == (PI,):
        return Fraction(1, 4) - angle.args[0].data / 2, 1, 0, int(exponent)
    return None


def cancels(p: Polynomial) -> bool:
    """True only if p is zero: the sines that multiply each product of other atoms add up to zero."""
    cosines = {factor: found for factors, _ in p for factor in factors if (found := _as_cosine(*factor))}
    period = math.lcm(*(turn.denominator for turn, *_ in cosines.values()))
    if not cosines or period > _MAX_PERIOD:
        return not p
    modulus, root = fmpq_poly(fmpz_poly.cyclotomic(period)), fmpq_poly([0, 1])
    totals: dict[Monomial, fmpq_poly] = defaultdict(fmpq_poly)
    for factors, coefficient in p:
        value = fmpq_poly([fmpq(coefficient.numerator, coefficient.denominator)])
        for turn, a, b, power in (cosines[factor] for factor in factors if factor in cosines):
            cosine = (root ** int(turn % 1 * period) + root ** int(-turn % 1 * period)) / 2
            value = value * ((a * cosine + b) % modulus) ** power % modulus
        totals[tuple(factor for factor in factors if factor not in cosines)] += value
    return not any(totals.values())
