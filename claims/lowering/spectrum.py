"""The spectrum as a domain, and the spectra of complex matrices.

The real form of a complex matrix has its eigenvalues and their conjugates, and each of its singular values twice.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Final

from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import ONE, TRUE, ZERO, Term, and_, between, eq, exists, fresh, ne, num, var
from lemmacheck.claims.lowering import arrays, spectra
from lemmacheck.claims.lowering.complex_arrays import adjoint, real_form
from lemmacheck.claims.lowering.complex_numbers import scalar_parts
from lemmacheck.claims.lowering.complex_sets import Complexes
from lemmacheck.claims.lowering.context import Context
from lemmacheck.claims.lowering.operators import relate
from lemmacheck.claims.lowering.sets import Element, Restricted
from lemmacheck.claims.lowering.values import Array, Complex, Value, parts_of


@dataclass(frozen=True, eq=False)
class Spectrum(Restricted):
    """The roots of a real matrix: all of them if it `is_whole`, and else those that meet the condition."""

    matrix: Array
    is_whole: bool

    def _at(self, k: Term) -> Element:
        root = Complex(*spectra.root(self.matrix, k))
        guard = TRUE if self.is_whole else self.condition(root)
        return Element(tuple(k.free), root, and_(between(1, k, self.matrix.shape[0]), guard))

    def parametrised(self, name: str | None = None) -> Element:
        return self._at(var(name, INT) if name else fresh(INT))

    def listed(self) -> list[Element] | None:
        if self.matrix.shape[0] not in (ONE, num(2)):
            return None
        if self.matrix.shape[0] is ONE:
            return [self._at(ONE)]
        first, second = self._at(ONE), self._at(num(2))
        return [first, second._replace(guard=and_(second.guard, ne(spectra.discriminant(self.matrix), 0)))]


def _is_root(context: Context, matrix: Value, value: Value) -> Term:
    """That the determinant of A - zI is 0."""
    (a, b), (x, y) = scalar_parts(context, value), map(context.square, parts_of(matrix))
    delta = arrays.identity(x.shape[0]).entry
    shifted = Complex(
        Array(x.shape, lambda i, j: x.entry(i, j) - a * delta(i, j)),
        Array(x.shape, lambda i, j: y.entry(i, j) - b * delta(i, j)),
    )
    if x.shape[0] in (ONE, num(2)):
        return relate(context, "=", Complex.overloads["det"](context, shifted), ZERO)
    return eq(context.scalar(arrays.FUNCTIONS["det"](context, real_form(context, shifted))), 0)


def _is_listed(context: Context, matrix: Array, value: Value) -> Term:
    (a, b), (re, im) = scalar_parts(context, value), spectra.root(matrix, k := fresh(INT))
    return exists([k], and_(between(1, k, matrix.shape[0]), eq(a, re), eq(b, im)))


def _spectrum(context: Context, value: Value) -> Spectrum:
    if isinstance(value, Complex):
        matrix = _square_form(context, value)
        return Spectrum(context, Complexes(context), partial(_is_root, context, value), matrix, is_whole=False)
    matrix = context.square(value)
    contains = partial(_is_root if matrix.shape[0] in (ONE, num(2)) else _is_listed, context, matrix)
    return Spectrum(context, Complexes(context), contains, matrix, is_whole=True)


def _square_form(context: Context, value: Complex) -> Array:
    context.square(value.re)
    return real_form(context, value)


def _eigenvalues(context: Context, value: Complex) -> Array:
    doubled = spectra.of_symmetric(_square_form(context, value))
    context.require(relate(context, "=", value, adjoint(context, value)))
    return Array(context.square(value.re).shape[:1], lambda k: doubled.entry(2 * k))


def _singular_values(context: Context, value: Complex) -> Array:
    m, n = context.array(value.re, 2).shape
    doubled = context.array(spectra.FUNCTIONS["singular_values"](context, real_form(context, value)))
    return Array((spectra.shorter(m, n),), lambda k: doubled.entry(2 * k))


def _spectral_radius(context: Context, value: Complex) -> Value:
    return spectra.FUNCTIONS["spectral_radius"](context, _square_form(context, value))


def _matrix_exp(context: Context, value: Complex) -> Complex:
    whole = context.array(spectra.FUNCTIONS["matrix_exp"](context, _square_form(context, value)))
    n, _ = shape = context.square(value.re).shape
    return Complex(Array(shape, whole.entry), Array(shape, lambda i, j: whole.entry(n + i, j)))


Complex.overloads |= {
    "eigenvalues": _eigenvalues,
    "singular_values": _singular_values,
    "spectral_radius": _spectral_radius,
    "matrix_exp": _matrix_exp,
}

FUNCTIONS: Final[dict[str, Callable[..., Value]]] = {"spectrum": _spectrum}
