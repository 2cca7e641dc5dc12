"""Refutes a system by sums of squares times products of its constraints.

Clarabel finds the Gram matrices in floats. Where the inequality is tight they are singular, and no rounding stays
semidefinite; so their ranges are recognised as rational spaces, and the problem is solved again within those.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations, islice
from typing import Any, Final, NamedTuple

import clarabel
import numpy as np
from flint import fmpq, fmpq_mat
from numpy.typing import NDArray
from scipy import sparse

from lemmacheck.checkers import work
from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.polynomial.constraints import Refutation, Summand, System, identity, product
from lemmacheck.checkers.polynomial.polynomials import (
    Poly,
    degree,
    is_homogeneous,
    monomial,
    monomials,
    rational,
    variables,
)

_MAX_PRODUCTS: Final = 80
_MAX_MONOMIALS: Final = 1500
_MAX_REDUCTIONS: Final = 5
#: Eigenvalues below this are taken for zero.
_NULL: Final = 2e-6
_DENOMINATORS: Final = (1, 2, 12, 720, 2**16, 2**28)

Matrix = NDArray[np.float64]


class _Block(NamedTuple):
    """`base` times a sum of squares of combinations of the basis. With no basis, `base` times a number."""

    base: Summand
    basis: tuple[Poly, ...] = ()

    @property
    def size(self) -> int:
        return len(self.basis) or 1

    def entries(self) -> Iterator[tuple[int, int, Poly]]:
        """What each entry of the upper triangle multiplies, column by column."""
        p, basis = self.base.polynomial, self.basis or (self.base.weight**0,)
        for j, second in enumerate(basis):
            for i, first in enumerate(basis[: j + 1]):
                yield i, j, p * first * second * (1 if i == j else 2)

    @property
    def is_strict(self) -> bool:
        return not self.basis and self.base.relation == ">"


def by_squares(system: System, extra_degree: int, limit: int, budget: Budget) -> Refutation | None:
    """`limit` bounds the sum of the squared numbers of entries of the matrices, with which Clarabel's work grows."""
    top = max(degree(constraint.polynomial) for constraint in system) + extra_degree
    indices = variables(*(constraint.polynomial for constraint in system))
    graded = all(is_homogeneous(constraint.polynomial) for constraint in system)
    if math.comb(len(indices) - graded + top, top) > _MAX_MONOMIALS:
        return None
    blocks = list(_blocks(system, top, indices, graded))
    if sum(block.size**2 * len(block.base.polynomial) for block in blocks) > 3 * limit:
        return None
    blocks = _pruned(blocks, budget)
    if sum(math.comb(block.size + 1, 2) ** 2 for block in blocks) > limit:
        return None
    for _ in range(_MAX_REDUCTIONS):
        budget.check()
        if not any(block.is_strict for block in blocks) or (grams := _solve(blocks, budget)) is None:
            return None
        reduced = [smaller for pair in zip(blocks, grams, strict=True) if (smaller := _on_range(*pair))]
        if [block.size for block in reduced] == [block.size for block in blocks]:
            return _rounded(blocks, grams, budget)
        blocks = reduced
    return None


def _blocks(system: System, top: int, indices: list[int], graded: bool) -> Iterator[_Block]:
    context = system[0].polynomial.context()

    def multipliers(room: int, power: int) -> list[Poly]:
        totals = [total for total in range(room + 1) if total * power == room or (total * power < room and not graded)]
        return [monomial(context, exponents) for total in totals for exponents in monomials(context, indices, total)]

    inequalities = [constraint for constraint in system if constraint.relation != "="]
    groups = (group for size in (1, 2, 3) for group in combinations(inequalities, size))
    fitting = (product(*group) for group in groups if sum(degree(c.polynomial) for c in group) <= top)
    for base in [Summand(context.constant(1)), *islice(fitting, _MAX_PRODUCTS)]:
        room = top - degree(base.polynomial)
        if base.relation == ">" and not (graded and room):
            yield _Block(base)
        if (basis := multipliers(room, 2)) and (base.relation != ">" or room > 1):
            yield _Block(base, tuple(basis))
    for equation in (constraint for constraint in system if constraint.relation == "="):
        yield from (_Block(Summand(m, (equation,))) for m in multipliers(top - degree(equation.polynomial), 1))


def _pruned(blocks: list[_Block], budget: Budget) -> list[_Block]:
    """A monomial that only diagonal entries give, all with one sign, forces those entries to be zero."""
    #: For each monomial, the entries that give it, each with its sign if that is certain.
    sources: dict[object, list[tuple[int, int, int, int]]] = defaultdict(list)
    for position, block in enumerate(blocks):
        budget.check()
        free = block.base.relation == "="
        for i, j, p in block.entries():
            for exponents, c in zip(p.monoms(), p.coeffs(), strict=True):
                sources[exponents].append((position, i, j, 0 if free or i != j else 1 if c > 0 else -1))
    dropped: set[tuple[int, int]] = set()
    before = -1
    while len(dropped) > before:
        before = len(dropped)
        for entries in sources.values():
            entries[:] = [e for e in entries if (e[0], e[1]) not in dropped and (e[0], e[2]) not in dropped]
            if {e[3] for e in entries} in ({1}, {-1}) or (len(entries) == 1 and entries[0][1] == entries[0][2]):
                dropped.update((e[0], e[1]) for e in entries)
    return [
        block._replace(basis=tuple(p for i, p in enumerate(block.basis) if (position, i) not in dropped))
        for position, block in enumerate(blocks)
        if any((position, i) not in dropped for i in range(block.size))
    ]


def _equations(blocks: Sequence[_Block]) -> tuple[list[tuple[int, int, fmpq]], int, int]:
    """Sparse, with their height and width. Row 0 adds the strict weights up to 1, and the others cancel a monomial."""
    rows: dict[object, int] = {"strict": 0}
    cells, column = [], 0
    for block in blocks:
        size = _size(block)
        cells += [(0, column, fmpq(1))] if block.is_strict else []
        for _, _, p in block.entries():
            terms = zip(p.monoms(), p.coeffs(), strict=True)
            cells += [(rows.setdefault(exponents, len(rows)), column, c / size) for exponents, c in terms]
            column += 1
    return cells, len(rows), column


def _size(block: _Block) -> fmpq:
    return max(map(abs, block.base.polynomial.coeffs()))


def _solve(blocks: Sequence[_Block], budget: Budget) -> list[Matrix] | None:
    """With no objective, an interior-point method ends at matrices of the highest rank there is."""
    cells, height, width = _equations(blocks)
    triplets = [(row, column, float(value)) for row, column, value in cells]
    cones: list[Any] = [clarabel.ZeroConeT(height)]
    column = 0
    for block in blocks:
        scales = [1.0 if i == j else math.sqrt(2) for j in range(block.size) for i in range(j + 1)]
        if block.base.relation != "=":
            triplets += [(height + k, column + k, -scale) for k, scale in enumerate(scales)]
            cones.append(clarabel.PSDTriangleConeT(block.size) if block.size > 1 else clarabel.NonnegativeConeT(1))
            height += len(scales)
        column += len(scales)
    rows, columns, values = zip(*triplets, strict=True)
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.max_iter, settings.time_limit, settings.max_threads = False, 60, budget.seconds_left, 1
    settings.tol_feas = settings.tol_gap_abs = settings.tol_gap_rel = 1e-11
    matrix = sparse.csc_matrix((values, (rows, columns)), shape=(height, width))
    no_objective = sparse.csc_matrix((width, width)), np.zeros(width)
    try:
        solution = clarabel.DefaultSolver(*no_objective, matrix, np.eye(1, height)[0], cones, settings).solve()
    except BaseException as error:  # Rust's panic, when LAPACK fails, is no Exception.
        if type(error).__name__ != "PanicException":
            raise
        return None
    work.charge("entry", len(values))
    work.charge("cone", solution.iterations * sum(block.size**4 for block in blocks))
    if "Infeasible" in str(solution.status) or not solution.r_prim < 1e-6:
        return None
    entries, grams = iter(solution.x), []
    for block in blocks:
        grams.append(gram := np.zeros((block.size, block.size)))
        for j in range(block.size):
            for i in range(j + 1):
                gram[i, j] = gram[j, i] = next(entries)
    return grams


def _on_range(block: _Block, gram: Matrix) -> _Block | None:
    """With a rational basis of the matrix's range, unless that is empty."""
    if block.base.relation == "=":
        return block
    values, vectors = np.linalg.eigh(gram)
    spanning = vectors[:, values > _NULL * max(1.0, values[-1] / 100)].T
    if len(spanning) in (0, block.size):
        return block if len(spanning) else None
    # Reduced rows, with pivots as far to the left as is stable, have entries that are simple fractions.
    for row in range(len(spanning)):
        weights = np.abs(spanning[row:]).max(axis=0)
        column = int(np.argmax(weights > weights.max() / 4))
        best = row + int(np.argmax(np.abs(spanning[row:, column])))
        spanning[[row, best]] = spanning[[best, row]]
        pivot_row = spanning[row] / spanning[row, column]
        spanning -= np.outer(spanning[:, column], pivot_row)
        spanning[row] = pivot_row
    zero = 0 * block.basis[0]
    basis = (sum((_simple(c) * p for c, p in zip(row, block.basis, strict=True)), zero) for row in spanning)
    return block._replace(basis=tuple(basis))


def _simple(value: float) -> fmpq:
    """The entries are good to about the square root of the solver's accuracy."""
    nearest = (Fraction(value).limit_denominator(bound) for bound in (1, 4, 12, 40, 200, 10**4))
    return rational(next(near for near in nearest if abs(near - value) < 1e-3))


def _rounded(blocks: Sequence[_Block], grams: Sequence[Matrix], budget: Budget) -> Refutation | None:
    """Rounds the entries that the equations leave free, as coarsely as will do, and solves for the others."""
    cells, height, width = _equations(blocks)
    matrix = fmpq_mat(height, width + 1)
    matrix[0, width] = -1
    for row, column, value in cells:
        matrix[row, column] = value
    echelon, rank = matrix.rref()
    pivots = [next(column for column in range(row, width + 1) if echelon[row, column]) for row in range(rank)]
    if width in pivots:
        return None
    floats = [gram[i, j] for gram in grams for j in range(len(gram)) for i in range(j + 1)]
    for denominator in _DENOMINATORS:
        budget.check()
        exact = [fmpq(round(value * denominator), denominator) for value in floats]
        excess = echelon * fmpq_mat(width + 1, 1, [*exact, 1])
        for row, column in enumerate(pivots):
            exact[column] -= excess[row, 0]
        entries, summands = iter(exact), list[Summand]()
        for block in blocks:
            squares = _squares(block, [[next(entries) / _size(block) for _ in range(j + 1)] for j in range(block.size)])
            if squares is None:
                break
            summands += squares
        else:
            return identity(summands)
    return None


def _squares(block: _Block, lower: list[list[fmpq]]) -> list[Summand] | None:
    """By completing squares, unless the matrix with this lower triangle is not semidefinite."""
    if not block.basis:
        return [block.base.times(by=lower[0][0])] if lower[0][0] >= 0 or block.base.relation == "=" else None
    summands = []
    for k, first in enumerate(block.basis):
        pivot, below = lower[k][k], range(k + 1, block.size)
        if pivot < 0 or (not pivot and any(lower[i][k] for i in below)):
            return None
        if pivot:
            root = sum((lower[i][k] / pivot * block.basis[i] for i in below), first)
            summands.append(block.base.times(by=pivot)._replace(root=None if root.is_one() else root))
            for i in below:
                for j in range(k + 1, i + 1):
                    lower[i][j] -= lower[i][k] * lower[j][k] / pivot
    return summands
