"""Exact signs of ground terms: numbers built from numerals and the elementary operators."""

import math
from fractions import Fraction
from functools import cache, reduce
from typing import Any, Final

from flint import arb, fmpq, fmpq_mat, fmpq_poly

from lemmacheck.checkers.kernel import spectra
from lemmacheck.checkers.kernel.cyclotomy import cancels
from lemmacheck.checkers.kernel.intervals import EVERYTHING, INFINITY, Interval, precision, to_fraction
from lemmacheck.checkers.kernel.normal import multiply, polynomial, root_degree
from lemmacheck.checkers.kernel.polynomial import Exponent, Polynomial, monomial
from lemmacheck.checkers.kernel.theorem import Rejected
from lemmacheck.claims.core.signs import signs
from lemmacheck.claims.core.terms import Term, make, num, sqrt

_PRECISIONS: Final = (64, 256, 1024, 4096, 16384)
_MAX_ELIMINATIONS: Final = 200


class Undecided(Rejected):
    """Evaluation does not settle this."""


def elementary(op: str, operands: list[Interval]) -> Interval:
    """The enclosure of an operator's value, from those of its arguments."""
    match op:
        case "pi":
            return Interval.around(arb.pi())
        case "add" | "mul" | "max" | "min":
            fold = {"add": Interval.plus, "mul": Interval.times, "max": Interval.maximum, "min": Interval.minimum}
            return reduce(fold[op], operands)
        case "pow":
            return operands[0].power(operands[1])
        case "abs" | "floor" | "exp" | "log" | "sin" | "cos" | "atan" | "erf" | "gamma":
            result: Interval = getattr(operands[0], op)()
            return result
    return EVERYTHING


@cache
def enclosure(term: Term, bits: int) -> Interval:
    with precision(bits):
        if term.op == "num":
            return Interval.of(term.data)
        if term.op == "opnorm" and term.args[0].op == term.args[1].op == "num":
            return _spectral_enclosure(term, bits)
        if term.op in spectra.OPERATORS:
            return spectra.enclosure(term, lambda entry: enclosure(entry, bits))
        return elementary(term.op, [enclosure(arg, bits) for arg in term.args])


def _squared_singular_values(rows: list[list[Fraction]]) -> list[tuple[list[Fraction], Interval]]:
    """The irreducible factors of their polynomial, each with an enclosure of its largest root."""
    matrix = fmpq_mat([[fmpq(x.numerator, x.denominator) for x in row] for row in rows])
    factors = [factor for factor, _ in (matrix.transpose() * matrix).charpoly().factor()[1]]
    return [([Fraction(int(c.p), int(c.q)) for c in factor.coeffs()], _largest_root(factor)) for factor in factors]


def _largest_root(factor: fmpq_poly) -> Interval:
    roots: list[Any] = factor.complex_roots()  # flint's stubs leave out the multiplicities.
    return reduce(Interval.maximum, (Interval.around(root.real) for root, _ in roots))


def spectral_radical(rows: list[list[Fraction]]) -> Term | None:
    """The spectral norm, where square roots can write it."""
    with precision(256):
        *others, (coefficients, top) = sorted(_squared_singular_values(rows), key=lambda factor: factor[1].low)
    if len(coefficients) > 3 or not all(other.high < top.low for _, other in others):
        return None
    c, b, *a = (coefficient / coefficients[-1] for coefficient in coefficients)
    return sqrt((sqrt(b * b - 4 * c) - b) / 2 if a else -c)


def _spectral_enclosure(term: Term, bits: int) -> Interval:
    height, width, table = term.args
    entries = [[enclosure(table(i + 1, j + 1), bits) for j in range(int(width.data))] for i in range(int(height.data))]
    flat = [entry for row in entries for entry in row]
    if not flat or not all(entry.is_bounded for entry in flat):
        return EVERYTHING
    squares = _squared_singular_values([[to_fraction(entry.low) for entry in row] for row in entries])
    at_corner = reduce(Interval.maximum, (root for _, root in squares)).within(arb(0), INFINITY)
    # Moving one entry moves the norm by no more than that.
    slack = reduce(Interval.plus, (entry.plus(entry.negated()) for entry in flat))
    return at_corner.power(Interval.of(Fraction(1, 2))).plus(slack)


@cache
def sign(term: Term) -> int:
    if len(evident := signs(term)) == 1:
        return min(evident)
    for bits in _PRECISIONS:
        if (found := enclosure(term, bits).sign) is not None:
            return found
        if bits == 256 and _vanishes(polynomial(term)):
            return 0
    raise Undecided("a number is too close to zero to tell")


def floor(term: Term) -> int:
    for bits in _PRECISIONS:
        low, high = box = enclosure(term, bits)
        if box.is_bounded and high - low < 1 / 2 and abs(high) < 2**bits:
            # A tiny end may have an enormous denominator.
            candidate = 0 if abs(high) < 1 / 4 else math.floor(to_fraction(high))
            return candidate if sign(term - candidate) >= 0 else candidate - 1
    raise Undecided("a number is too large to round")


def _vanishes(p: Polynomial) -> bool:
    """True only if p is zero. It clears denominators and undoes roots, using the signs of what is inside them."""
    for _ in range(_MAX_ELIMINATIONS):
        atom = next((atom for m, _ in p for atom, exponent in m if _eliminable(atom, exponent)), None)
        if atom is None:
            return cancels(p) or _conjugate_explains(p)
        p = _without(p, atom)
    return False


def _conjugate_explains(p: Polynomial) -> bool:
    """That p is zero because its product with a conjugate is, and the conjugate is not. This undoes nested roots."""
    for root in (atom for atom in p.atoms if root_degree(atom) == 2):
        conjugate = Polynomial((m, -c if dict(m).get(root, 0) % 2 else c) for m, c in p)
        if _period(root) and enclosure(conjugate.term(), 256).sign in (1, -1):
            return _vanishes(multiply(p, conjugate))
    return False


def _period(atom: Term) -> tuple[int, Term] | None:
    """A power of the atom that is a simpler term."""
    if (degree := root_degree(atom)) and sign(atom.args[0]) >= 0:
        return degree, atom.args[0]
    if atom.op == "exp" and atom.args[0].op == "log" and sign(atom.args[0].args[0]) > 0:
        return 1, atom.args[0].args[0]
    if atom.op == "abs":
        return 1, sign(atom.args[0]) * atom.args[0]
    if atom.op == "cos":
        return 2, 1 - make("sin", atom.args[0]) ** 2
    return None


def _is_reciprocal(atom: Term) -> bool:
    return atom.op == "pow" and atom.args[1] is num(-1) and sign(atom.args[0]) != 0


def _eliminable(atom: Term, exponent: Exponent) -> bool:
    return _is_reciprocal(atom) or ((period := _period(atom)) is not None and not 0 <= exponent < period[0])


def _without(p: Polynomial, atom: Term) -> Polynomial:
    """A polynomial with lower powers of the atom, which is zero just if p is."""
    highest = max(dict(m).get(atom, 0) for m, _ in p)
    parts = []
    for factors, coefficient in p:
        exponent = dict(factors).get(atom, 0)
        if period := _period(atom):
            replacement, left = period[1] ** (exponent // period[0]), exponent % period[0]
        else:
            replacement, left = atom.args[0] ** (highest - exponent), 0
        rest = monomial([*factors, (atom, left - exponent)])
        parts.append(multiply(Polynomial([(rest, coefficient)]), polynomial(replacement)))
    return Polynomial.total(parts)
