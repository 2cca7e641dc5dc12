"""Enclosures of the eigenvalues and the exponential of a matrix of ground terms, by Arb.

The eigenvalues of a rational matrix are the roots of its factored characteristic polynomial, and those of a linear or a
quadratic factor are also known exactly.
"""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import reduce
from typing import Any, Final, NamedTuple, TypeAlias

from flint import acb_mat, arb_mat, fmpq, fmpq_mat

from lemmacheck.checkers.kernel.intervals import EVERYTHING, Interval
from lemmacheck.claims.core.terms import ZERO, Term, num, sqrt

OPERATORS: Final = ("root_re", "root_im", "matrix_exp")
Enclose: TypeAlias = Callable[[Term], Interval]


class Root(NamedTuple):
    re: Interval
    im: Interval
    exact: tuple[Term, Term] | None = None


class Cluster(NamedTuple):
    """The real part of one eigenvalue, and the roots that may have it too. Among them it comes at `place`, from 0."""

    re: Interval
    roots: list[Root]
    place: int

    @property
    def im(self) -> Interval:
        """The matrix is real, so the conjugate is among the roots. Of two conjugates, the upper one comes first."""
        if len(self.roots) == 1:
            return Interval.of(0)
        height = reduce(Interval.hull, (root.im.abs() for root in self.roots))
        if len(self.roots) == 2:
            return height.negated() if self.place else height
        return height.hull(height.negated())


def _rows(size: Term, table: Term) -> list[list[Term]]:
    indices = range(1, int(size.data) + 1)
    return [[table(i, j) for j in indices] for i in indices]


def _balls(rows: list[list[Term]], enclose: Enclose) -> Any:
    entries = [list(map(enclose, row)) for row in rows]
    if all(entry.is_bounded for row in entries for entry in row):
        return arb_mat([[entry.ball() for entry in row] for row in entries])
    return None


def _radicals(coefficients: list[Fraction]) -> list[tuple[Term, Term]]:
    """The roots of a polynomial of degree 1 or 2, given from its constant up."""
    c, b, *a = (coefficient / coefficients[-1] for coefficient in coefficients)
    if not a:
        return [(num(-c), ZERO)]
    offsets = [sign * sqrt(abs(b * b - 4 * c)) / 2 for sign in (1, -1)]
    return [(offset - b / 2, ZERO) if b * b > 4 * c else (num(-b / 2), offset) for offset in offsets]


def _of_rationals(rows: list[list[Term]], enclose: Enclose) -> Iterator[Root]:
    matrix = fmpq_mat([[fmpq(x.data.numerator, x.data.denominator) for x in row] for row in rows])
    for factor, multiplicity in matrix.charpoly().factor()[1]:
        if factor.degree() <= 2:
            radicals = _radicals([Fraction(int(c.p), int(c.q)) for c in factor.coeffs()])
            yield from [Root(enclose(re), enclose(im), (re, im)) for re, im in radicals] * multiplicity
        else:
            balls: list[Any] = factor.complex_roots()  # An irreducible factor has simple roots.
            yield from [Root(Interval.around(z.real), Interval.around(z.imag)) for z, _ in balls] * multiplicity


def _roots(rows: list[list[Term]], enclose: Enclose) -> list[Root]:
    """With multiplicity."""
    if all(entry.op == "num" for row in rows for entry in row):
        return list(_of_rationals(rows, enclose))
    if (matrix := _balls(rows, enclose)) is not None:
        # A ball that Arb gives k times holds k eigenvalues. Where it cannot isolate them, it gives no finite ball.
        balls = acb_mat(matrix).eig(multiple=True, nonstop=True)
        if len(balls) == len(rows) and all(z.is_finite() for z in balls):
            return [Root(Interval.around(z.real), Interval.around(z.imag)) for z in balls]
    return [Root(EVERYTHING, EVERYTHING)] * len(rows)


def cluster(size: Term, table: Term, position: Term, enclose: Enclose) -> Cluster:
    """Around the eigenvalue at a position from 1 to the size, in the order of `root_re` and `root_im`."""
    roots, k = _roots(_rows(size, table), enclose), int(position.data)
    re = Interval(sorted(root.re.low for root in roots)[-k], sorted(root.re.high for root in roots)[-k])
    earlier = sum(bool(root.re.low > re.high) for root in roots)
    return Cluster(re, [root for root in roots if root.re.low <= re.high and root.re.high >= re.low], k - 1 - earlier)


def enclosure(term: Term, enclose: Enclose) -> Interval:
    """Of one of the `OPERATORS`."""
    size, table, *indices = term.args
    if size.op != "num" or not all(index.op == "num" and 1 <= index.data <= size.data for index in indices):
        return EVERYTHING
    if term.op != "matrix_exp":
        found = cluster(size, table, indices[0], enclose)
        return found.re if term.op == "root_re" else found.im
    if (matrix := _balls(_rows(size, table), enclose)) is None:
        return EVERYTHING
    return Interval.around(matrix.exp()[int(indices[0].data) - 1, int(indices[1].data) - 1])
