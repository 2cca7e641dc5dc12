"""Eigenvalues, singular values and the matrix exponential, as constants by definition.

The constants take real matrices. Up to 2 by 2, eigenvalues are written out, as determinants are.
"""

from collections.abc import Callable
from functools import partial
from typing import Final

from lemmacheck.claims.core.constants import constant
from lemmacheck.claims.core.signature import INT, MATRIX, REAL, arrow
from lemmacheck.claims.core.terms import (
    ONE,
    ZERO,
    Term,
    absolute,
    and_,
    eq,
    exp,
    forall,
    fresh,
    function,
    implies,
    ite,
    lam,
    le,
    lt,
    make,
    maximum,
    minimum,
    num,
    or_,
    sqrt,
)
from lemmacheck.claims.lowering.arrays import identity, length
from lemmacheck.claims.lowering.context import Context
from lemmacheck.claims.lowering.values import Array, Value, everywhere, fold

_TWO: Final = num(2)


def _product(inner: Term, left: Callable[..., Term], right: Callable[..., Term]) -> Callable[[Term, Term], Term]:
    return lambda i, j: fold("sum", inner, lambda k: left(i, k) * right(k, j))


def _roots(n: Term, matrix: Term) -> Term:
    """The roots of the characteristic polynomial p, as rows of a real and an imaginary part.

    They are listed with multiplicity, by falling real part and then by falling imaginary part, so the list is unique.
    """
    roots, a, b, delta = fresh(MATRIX), fresh(), fresh(), identity(n).entry

    def shifted(i: Term, j: Term) -> Term:
        return a * delta(i, j) - matrix(i, j)

    def in_order(k: Term, m: Term) -> Term:
        is_tied = and_(eq(roots(m, 1), roots(k, 1)), le(roots(m, 2), roots(k, 2)))
        return implies(lt(k, m), or_(lt(roots(m, 1), roots(k, 1)), is_tied))

    # Both are |p(a + bi)|^2.
    square = function([INT, INT], lambda i, j: _product(n, shifted, shifted)(i, j) + b**2 * delta(i, j))
    factored = fold("prod", n, lambda k: (a - roots(k, 1)) ** 2 + (b - roots(k, 2)) ** 2)
    are_roots = forall([a, b], eq(make("det", n, square), factored))
    return make("choice", lam([roots], and_(are_roots, everywhere((n, n), in_order))))


@constant([INT, MATRIX, INT], REAL)
def root_re(n: Term, matrix: Term, k: Term) -> Term:
    return _roots(n, matrix)(k, 1)


@constant([INT, MATRIX, INT], REAL)
def root_im(n: Term, matrix: Term, k: Term) -> Term:
    return _roots(n, matrix)(k, 2)


@constant([INT, MATRIX, INT], REAL)
def eigenvalue(n: Term, matrix: Term, k: Term) -> Term:
    """Of a symmetric matrix, whose roots are real."""
    return root_re(n, matrix, k)


@constant([INT, INT, MATRIX, INT], REAL)
def singular_value(m: Term, n: Term, matrix: Term, k: Term) -> Term:
    return sqrt(eigenvalue(n, function([INT, INT], _product(m, lambda i, j: matrix(j, i), matrix)), k))


@constant([INT, MATRIX], REAL)
def spectral_radius(n: Term, matrix: Term) -> Term:
    return fold("largest", n, lambda k: sqrt(root_re(n, matrix, k) ** 2 + root_im(n, matrix, k) ** 2))


@constant([INT, MATRIX, INT, INT], REAL)
def matrix_exp(n: Term, matrix: Term, row: Term, column: Term) -> Term:
    itself, k, i, j = fresh(arrow([INT] * 3, REAL)), fresh(INT), fresh(INT), fresh(INT)
    step = ite(le(k, 0), identity(n).entry(i, j), _product(n, partial(itself, k - 1), matrix)(i, j))
    powers = make("fix", lam([itself, k, i, j], step), data=0)
    return make("series", ZERO, lam([k], powers(k, row, column) / make("gamma", k + 1)))


def _corners(matrix: Array) -> list[Term]:
    return [matrix.entry(i, j) for i in (ONE, _TWO) for j in (ONE, _TWO)]


def discriminant(matrix: Array) -> Term:
    """Of the characteristic polynomial of a 2 by 2 matrix."""
    a, b, c, d = _corners(matrix)
    return (a - d) ** 2 + 4 * b * c


def _plus_then_minus(k: Term, middle: Term, offset: Term) -> Term:
    return ite(le(k, 1), middle + offset, middle - offset)


def root(matrix: Array, k: Term) -> tuple[Term, Term]:
    if (n := matrix.shape[0]) is ONE:
        return matrix.entry(ONE, ONE), ZERO
    if n is not _TWO:
        return root_re(n, matrix.as_term(), k), root_im(n, matrix.as_term(), k)
    a, _, _, d = _corners(matrix)
    real, imaginary = (sqrt(maximum(sign * discriminant(matrix), ZERO)) / 2 for sign in (1, -1))
    return _plus_then_minus(k, (a + d) / 2, real), _plus_then_minus(k, ZERO, imaginary)


def _eigenvalues(context: Context, value: Value) -> Array:
    matrix = context.square(value)
    context.require(context.compare(eq, matrix, matrix.transposed()))
    return of_symmetric(matrix)


def of_symmetric(matrix: Array) -> Array:
    if (n := matrix.shape[0]) is ONE:
        return matrix.row(ONE)
    if n is not _TWO:
        return Array((n,), partial(eigenvalue, n, matrix.as_term()))
    a, b, _, d = _corners(matrix)
    return Array((n,), lambda k: _plus_then_minus(k, (a + d) / 2, sqrt((a - d) ** 2 + 4 * b**2) / 2))


def shorter(m: Term, n: Term) -> Term:
    """Of two sizes."""
    return ONE if ONE in (m, n) else n if m is n else minimum(m, n)


def _singular_values(context: Context, value: Value) -> Array:
    m, n = (matrix := context.array(value, 2)).shape
    if ONE in (m, n):
        return Array((ONE,), lambda _: length(matrix))
    return Array((shorter(m, n),), partial(singular_value, m, n, matrix.as_term()))


def _spectral_radius(context: Context, value: Value) -> Term:
    if (n := (matrix := context.square(value)).shape[0]) is ONE:
        return length(matrix.row(ONE))
    if n is not _TWO:
        return spectral_radius(n, matrix.as_term())
    a, b, c, d = _corners(matrix)
    return ite(le(discriminant(matrix), 0), sqrt(a * d - b * c), (absolute(a + d) + sqrt(discriminant(matrix))) / 2)


def _matrix_exp(context: Context, value: Value) -> Array:
    if (n := (matrix := context.square(value)).shape[0]) is ONE:
        return Array(matrix.shape, lambda *_: exp(matrix.entry(ONE, ONE)))
    return Array(matrix.shape, partial(matrix_exp, n, matrix.as_term()))


FUNCTIONS: Final[dict[str, Callable[..., Value]]] = {
    "eigenvalues": _eigenvalues,
    "singular_values": _singular_values,
    "spectral_radius": _spectral_radius,
    "matrix_exp": _matrix_exp,
}
