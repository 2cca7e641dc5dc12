"""Exact character tables, by Dixon's method: find the characters modulo a prime, then lift their eigenvalues."""

import math
from fractions import Fraction
from functools import cache
from itertools import count
from typing import Any, TypeAlias

from flint import fmpz, fmpz_poly, nmod_mat

from lemmacheck.claims.core.terms import PI, Term, add, make, num, sqrt
from lemmacheck.claims.theories.groups import Table

#: For each element, the eigenvalues of its matrix, as sorted fractions of a full turn.
Spectra: TypeAlias = tuple[tuple[Fraction, ...], ...]


def _powers(table: Table, g: int) -> list[int]:
    found = [0]
    while following := table[found[-1]][g]:
        found.append(following)
    return found


def _central_characters(table: Table, classes: list[frozenset[int]], prime: int) -> list[list[int]]:
    """For each irreducible representation, the scalars by which the sums of the classes act in it.

    These are the common eigenvectors of the multiplications by class sums, so those of any mixture of them whose
    eigenvalues are distinct.
    """
    size, class_of = len(classes), {g: k for k, members in enumerate(classes) for g in members}
    for base in count(2):
        weights = [pow(base, class_of[g], prime) for g in range(len(table))]
        rows = [[0] * size for _ in classes]
        for column, members in enumerate(classes):
            for g, row in enumerate(table):
                rows[class_of[row.index(min(members))]][column] += weights[g]
        mixture = nmod_mat(rows, prime)
        if len(roots := mixture.charpoly().roots()) == size:
            break
    identity = nmod_mat([[int(i == j) for j in range(size)] for i in range(size)], prime)
    kernels: list[Any] = [(mixture - identity * root).nullspace()[0] for root, _ in roots]
    return [[int(kernel[k, 0] / kernel[0, 0]) for k in range(size)] for kernel in kernels]


@cache
def representations(table: Table) -> list[Spectra]:
    """The irreducible ones, by dimension and then by their eigenvalues, element after element."""
    order = len(table)
    inverse = [row.index(0) for row in table]
    conjugates = [frozenset(table[table[h][g]][inverse[h]] for h in range(order)) for g in range(order)]
    classes = list(dict.fromkeys(conjugates))
    prime = next(p for p in count(order * 2**30 + 1, order) if fmpz(p).is_prime())
    candidates = ([pow(a, (prime - 1) // order * k, prime) for k in range(order)] for a in count(2))
    roots = next(powers for powers in candidates if len(set(powers)) == order)
    turns = {root: Fraction(k, order) for k, root in enumerate(roots)}

    def eigenvalues(character: list[int], g: int) -> tuple[Fraction, ...]:
        if character[0] == 1:
            return (turns[character[g]],)
        cycle, found = _powers(table, g), []
        for k in range(0, order, order // len(cycle)):
            total = sum(character[power] * roots[-k * j % order] for j, power in enumerate(cycle))
            found += [Fraction(k, order)] * (total % prime // len(cycle))
        return tuple(found)

    result = []
    for scalars in _central_characters(table, classes, prime):
        of_class = {c: scalar * pow(len(c), -1, prime) for c, scalar in zip(classes, scalars, strict=True)}
        ratios = [of_class[members] for members in conjugates]
        norm = sum(ratios[g] * ratios[inverse[g]] for g in range(order))
        dimension = math.isqrt(order * pow(norm, -1, prime) % prime)
        character = [dimension * ratio % prime for ratio in ratios]
        result.append(tuple(eigenvalues(character, g) for g in range(order)))
    return sorted(result, key=lambda spectra: (len(spectra[0]), spectra))


@cache
def cosine(turn: Fraction) -> Term:
    """cos(2 pi turn) in terms of as few cosines as its period needs, so that sums that vanish cancel term by term."""
    period = turn.denominator
    if period % 4 == 2:
        return -cosine((turn + Fraction(1, 2)) % 1)
    if period <= 4:
        return num({1: Fraction(1), 3: Fraction(-1, 2), 4: Fraction(0)}[period])
    if period in (5, 8, 12):
        root = {5: sqrt(5) / 4, 8: sqrt(2) / 2, 12: sqrt(3) / 2}[period]
        return (root if min(turn, 1 - turn) < Fraction(1, 4) else -root) - (Fraction(1, 4) if period == 5 else 0)
    # The cyclotomic polynomial is symmetric, so it gives each later cosine in terms of the earlier ones.
    coefficients = [int(c) for c in fmpz_poly.cyclotomic(period).coeffs()]
    degree, k = len(coefficients) - 1, min(turn, 1 - turn).numerator
    if 2 * k < degree:
        return make("cos", Fraction(2 * k, period) * PI)
    shared = 2 if 2 * k == degree else 1
    earlier = (-c * cosine(Fraction(k - j, period) % 1) for j, c in enumerate(coefficients) if c and abs(k - j) < k)
    return add(*earlier) / shared
