"""The rank of a matrix of polynomials."""

import math
import operator
from collections.abc import Callable, Sequence
from functools import cache
from itertools import combinations, product
from typing import Final

from flint import fmpq_mpoly, fmpq_mpoly_ctx

from lemmacheck.checkers.kernel.theorem import need, rule
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import Term, add, iff, le, mul, ne, num, or_, plain
from lemmacheck.claims.theories.cones import exact
from lemmacheck.claims.theories.operations import written_out

_MAX_SIDE: Final = 128
_MAX_EXPONENT: Final = 64
_MAX_MINORS: Final = 400
_MAX_MINOR_SIZE: Final = 6


def entries(rank: Term) -> list[list[Term]]:
    need(rank.op == "rank", "this is no rank")
    *shape, table = rank.args
    need(all(n.op == "num" and 1 <= n.data <= _MAX_SIDE for n in shape), "the shape is not literal")
    rows, columns = (range(1, int(n.data) + 1) for n in shape)
    return [[written_out(plain(table(i, j))) for j in columns] for i in rows]


def polynomials(matrix: list[list[Term]]) -> list[list[fmpq_mpoly]]:
    """Whatever is no sum, product or small power becomes a variable."""

    def operands(term: Term) -> tuple[Term, ...]:
        is_power = term.op == "pow" and term.args[1].op == "num" and term.args[1].sort == INT
        if is_power and 0 < term.args[1].data <= _MAX_EXPONENT:
            return term.args[:1] * int(term.args[1].data)
        return term.args if term.op in ("add", "mul") else ()

    @cache
    def atoms(term: Term) -> frozenset[Term]:
        inner = frozenset[Term]().union(*map(atoms, operands(term)))
        return inner if operands(term) or term.op == "num" else frozenset([term])

    found = sorted({atom for row in matrix for entry in row for atom in atoms(entry)}, key=hash)
    ring = fmpq_mpoly_ctx.get(("x", len(found)))
    variables = dict(zip(found, ring.gens(), strict=True))

    @cache
    def polynomial(term: Term) -> fmpq_mpoly:
        if term.op == "num" or term in variables:
            return ring.constant(exact(term.data)) if term.op == "num" else variables[term]
        parts, zero = map(polynomial, operands(term)), ring.constant(0)
        return sum(parts, zero) if term.op == "add" else math.prod(parts, start=zero + 1)

    return [list(map(polynomial, row)) for row in matrix]


def eliminated(rows: list[list[fmpq_mpoly]], on_progress: Callable[[], None] = lambda: None) -> int:
    """The rank over the field of rational functions. A row stays as independent when divided by a common factor."""
    rank = 0
    while rows := [row for row in rows if any(row)]:
        _, r, c = min((len(p), r, c) for r, row in enumerate(rows) for c, p in enumerate(row) if p)
        pivots, rank = rows.pop(r), rank + 1
        for k, row in enumerate(rows):
            on_progress()
            shared = row[c].gcd(pivots[c])
            scale, multiple = pivots[c] / shared, row[c] / shared
            row = [scale * p - multiple * pivot for p, pivot in zip(row, pivots, strict=True)]
            common = shared * 0
            for p in sorted(row, key=len):
                common = common.gcd(p)
            rows[k] = [p / common for p in row] if common else row
    return rank


@rule
def generic_rank(rank: Term) -> Term:
    """No value of the atoms raises the rank above that over the rational functions, as all larger minors are zero."""
    return le(rank, eliminated(polynomials(entries(rank))))


@rule
def null_vectors(rank: Term, vectors: Sequence[Sequence[Term]]) -> Term:
    """The same bound, from vectors that the matrix sends to zero identically."""
    matrix = entries(rank)
    rows = polynomials([*matrix, *map(list, vectors)])
    for row, vector in product(rows[: len(matrix)], rows[len(matrix) :]):
        need(len(row) == len(vector) and not sum(map(operator.mul, row, vector)), "null_vectors: a product is not zero")
    return le(rank, len(matrix[0]) - eliminated(rows[len(matrix) :]))


@rule
def minors(rank: Term, size: int) -> Term:
    """The rank is at least k just if some minor of size k is not zero."""
    matrix = entries(rank)
    height, width = len(matrix), len(matrix[0])
    need(type(size) is int and 1 <= size <= _MAX_MINOR_SIZE, "minors: the size is out of range")
    need(math.comb(height, size) * math.comb(width, size) <= _MAX_MINORS, "minors: there are too many")

    @cache
    def minor(rows: tuple[int, ...], columns: tuple[int, ...]) -> Term:
        if not rows:
            return num(1)
        rests = (minor(rows[1:], columns[:k] + columns[k + 1 :]) for k in range(len(columns)))
        return add(*(mul(num((-1) ** k), matrix[rows[0]][columns[k]], rest) for k, rest in enumerate(rests)))

    choices = (
        (rows, columns) for rows in combinations(range(height), size) for columns in combinations(range(width), size)
    )
    return iff(le(size, rank), or_(*(ne(minor(*choice), 0) for choice in choices)))
