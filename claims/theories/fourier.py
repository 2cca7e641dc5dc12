"""Fourier quantities on a finite group. They need only the real parts of its characters.

With X the coefficient of x at a representation, X* X is the coefficient of the autocorrelation of x. So the character
turns the autocorrelation into the sum of the squared singular values of X.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Final

from lemmacheck.claims.core.signature import BOOL, INT, MATRIX, REAL
from lemmacheck.claims.core.terms import Term, add, eq, ite, make, sqrt
from lemmacheck.claims.lowering.context import Context
from lemmacheck.claims.lowering.values import Array, Value, fold
from lemmacheck.claims.theories.groups import Group, group, group_table
from lemmacheck.claims.theories.operations import Operation, Uncomputable, within

if TYPE_CHECKING:
    from lemmacheck.claims.theories.characters import Spectra


def _representations(order: int, product: Callable[[int], Any]) -> list["Spectra"]:
    from lemmacheck.claims.theories.characters import representations  # Only now is flint needed.

    if (table := group_table(order, product)) is None:
        raise Uncomputable
    return representations(table)


def _spectra(order: int, product: Callable[[int], Any], position: int) -> "Spectra":
    listed = _representations(order, product)
    return listed[(position - 1) % len(listed)]


def _character(order: int, product: Callable[[int], Any], position: int, g: int) -> Term:
    from lemmacheck.claims.theories.characters import cosine

    within(order - 1, g - 1)
    return add(*map(cosine, _spectra(order, product, position)[g - 1]))


def _has_real_character(order: int, product: Callable[[int], Any], position: int) -> bool:
    return all(tuple(sorted(-t % 1 for t in turns)) == turns for turns in _spectra(order, product, position))


_COUNT: Final = Operation("irrep_count", (INT, MATRIX), INT, lambda n, table: len(_representations(n, table)))
_DIMENSION: Final = Operation("irrep_dim", (INT, MATRIX, INT), INT, lambda n, table, r: len(_spectra(n, table, r)[0]))
_CHARACTER: Final = Operation("real_character", (INT, MATRIX, INT, INT), REAL, _character)
_IS_REAL: Final = Operation("has_real_character", (INT, MATRIX, INT), BOOL, _has_real_character)


def _correlation(table: Group, x: Array, y: Array) -> Array:
    return Array(x.shape, lambda g: fold("sum", table.order, lambda h: x.entry(table.entry(g, h)) * y.entry(h)))


def _autocorrelation(table: Group, x: Array) -> Array:
    return Array(x.shape, lambda g: fold("sum", table.order, lambda h: x.entry(h) * x.entry(table.entry(h, g))))


def _trace(table: Group, position: Term, x: Array) -> Term:
    return fold("sum", table.order, lambda g: _CHARACTER(*table.arguments, position, g) * x.entry(g))


def _signal(context: Context, group_value: Value, value: Value) -> tuple[Group, Array]:
    table, x = group(context, group_value), context.array(value, 1)
    context.match_shapes(table.shape[:1], x.shape, "the vector must have one entry for each element of the group")
    return table, x


def _irrep_dims(context: Context, value: Value) -> Array:
    table = group(context, value)
    return Array((_COUNT(*table.arguments),), lambda r: _DIMENSION(*table.arguments, r))


def _fourier_power(context: Context, group_value: Value, value: Value) -> Array:
    table, x = _signal(context, group_value, value)
    dimensions, square = _irrep_dims(context, table), _autocorrelation(table, x)
    return Array(dimensions.shape, lambda r: dimensions.entry(r) * _trace(table, r, square) / table.order)


def _fourier_opnorm(context: Context, group_value: Value, value: Value) -> Array:
    table, x = _signal(context, group_value, value)
    dimensions, square = _irrep_dims(context, table), _autocorrelation(table, x)
    fourth_power = _autocorrelation(table, square)

    def of_one(r: Term) -> Term:
        return sqrt(_trace(table, r, square))

    def of_two(r: Term) -> Term:
        total = _trace(table, r, square)
        return sqrt((total + sqrt(2 * _trace(table, r, fourth_power) - total**2)) / 2)

    def of_any(r: Term) -> Term:
        """The norm of convolution by the part of x in this representation and its conjugate, whose norm is the same."""
        scale = ite(_IS_REAL(*table.arguments, r), 1, 2) * dimensions.entry(r) / table.order
        part = _correlation(table, x, Array(x.shape, lambda g: scale * _CHARACTER(*table.arguments, r, g)))
        return make("opnorm", *table.shape, Array(table.shape, lambda g, h: part.entry(table.entry(g, h))).as_term())

    def entry(r: Term) -> Term:
        if (dimension := dimensions.entry(r)).op == "num":
            return {1: of_one, 2: of_two}.get(dimension.data, of_any)(r)
        return ite(eq(dimension, 1), of_one(r), ite(eq(dimension, 2), of_two(r), of_any(r)))

    return Array(dimensions.shape, entry)


FUNCTIONS: Final[dict[str, Callable[..., Value]]] = {
    "irrep_dims": _irrep_dims,
    "fourier_power": _fourier_power,
    "fourier_opnorm": _fourier_opnorm,
}
