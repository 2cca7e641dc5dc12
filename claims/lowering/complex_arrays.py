"""The built-in functions of complex vectors and matrices. Some come from the real matrix of the same linear map."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Final

from lemmacheck.claims.core.terms import (
    ONE,
    ZERO,
    Term,
    floor,
    ite,
    le,
    lt,
    num,
    sqrt,
)
from lemmacheck.claims.lowering import arrays, blocks, products
from lemmacheck.claims.lowering.complex_numbers import (
    Pair,
    bilinear,
    conjugate,
    iterated,
    moduli,
    numeric_parts,
    power,
    running_product,
    squared_modulus,
    times,
)
from lemmacheck.claims.lowering.complex_sets import Complexes
from lemmacheck.claims.lowering.context import Context
from lemmacheck.claims.lowering.evident import is_nonnegative
from lemmacheck.claims.lowering.values import (
    INFINITY,
    Array,
    Complex,
    Extended,
    Shape,
    Value,
    along_rows,
    axes_of,
    by_parts,
    fold,
    fold_array,
    least_upper_bound,
    literal_range,
    parts_of,
)

#: The entries of a matrix, by their indices.
_Entries = Callable[..., Pair]


def _real(name: str, context: Context, *operands: Value) -> Value:
    return arrays.FUNCTIONS[name](context, *operands)


def _linear(name: str, context: Context, value: Value) -> Value:
    if name in ("sum", "mean"):
        return by_parts(partial(along_rows, partial(_real, name, context)), value)
    return by_parts(partial(_real, name, context), value)


def _bilinear(name: str, context: Context, left: Value, right: Value) -> Value:
    return bilinear(context, partial(_real, name, context), left, right)


def adjoint(context: Context, value: Value) -> Value:
    return conjugate(context, _linear("transpose", context, value))


def _prod(context: Context, value: Value) -> Value:
    def of_entries(a: Array, b: Array) -> Pair:
        factor = (lambda i: of_entries(a.row(i), b.row(i))) if a.shape[1:] else lambda i: (a.entry(i), b.entry(i))
        return running_product(a.shape[0], factor)

    return along_rows(lambda a, b: Complex(*of_entries(context.array(a), context.array(b))), *parts_of(value))


def _length(context: Context, real: Value, imaginary: Value) -> Term:
    return sqrt(fold_array("sum", context.entrywise(squared_modulus, context.array(real), imaginary)))


def _norm(context: Context, value: Value, order: Value = num(2)) -> Value:  # noqa: B008
    if order is num(2) and len(axes_of(value)) == 1:
        return along_rows(partial(_length, context), *parts_of(value))
    return along_rows(lambda sizes: _real("norm", context, sizes, order), moduli(context, value))


# Matrices


def _entries(context: Context, value: Value) -> tuple[Term, _Entries]:
    """Of a square matrix, after its size."""
    a, b = map(context.square, parts_of(value))
    return a.shape[0], lambda i, j: (a.entry(i, j), b.entry(i, j))


def _matrix(shape: Shape, entries: _Entries) -> Complex:
    return Complex(Array(shape, lambda *at: entries(*at)[0]), Array(shape, lambda *at: entries(*at)[1]))


def _total(size: Term, term: Callable[[Term], Pair]) -> Pair:
    return fold("sum", size, lambda k: term(k)[0]), fold("sum", size, lambda k: term(k)[1])


def _choice(condition: Term, z: Pair, w: Pair) -> Pair:
    return ite(condition, z[0], w[0]), ite(condition, z[1], w[1])


def ordered_product(context: Context, size: Term, count: Term, factor: Callable[[Term], Value]) -> Complex:
    """factor(1) @ … @ factor(count), and the identity if there are no factors."""
    shape, one, matmul = (
        (size, size),
        arrays.identity(size),
        partial(bilinear, context, partial(arrays.matmul, context)),
    )
    if (positions := literal_range(ONE, count)) is not None:
        return Complex(*parts_of(reduce(matmul, [*map(factor, positions)] or [one])))

    def step(before: _Entries, m: Term, i: Term, j: Term) -> Pair:
        return _entries(context, matmul(_matrix(shape, before), factor(m)))[1](i, j)

    return _matrix(shape, iterated(count, lambda i, j: (one.entry(i, j), ZERO), step, axes=2))


def _matrix_power(context: Context, base: Value, exponent: Value) -> Value:
    size, k = _entries(context, base)[0], products.whole_exponent(context, exponent)
    forwards = ordered_product(context, size, k, lambda _: base)
    if is_nonnegative(k, [*context.hypotheses, *context.guards]):
        return forwards
    with context.under(is_negative := lt(k, 0)):
        inverted = _inverse(context, base)
    backwards = ordered_product(context, size, -k, lambda _: inverted)
    return by_parts(partial(context.entrywise, partial(ite, is_negative)), backwards, forwards)


def _power(context: Context, base: Value, exponent: Value) -> Value:
    is_of_matrix = len(axes_of(base)) == 2 and not axes_of(exponent) and not isinstance(exponent, Complex)
    return (_matrix_power if is_of_matrix else power)(context, base, exponent)


def _det(context: Context, value: Value) -> Value:
    """Bird's algorithm, which does not divide: the corner of X(n - 1), where X(0) = A and X(m) = mu(X(m - 1)) @ A.

    mu keeps what is above the diagonal, and puts on it the negated sum of the later entries of the diagonal.
    """
    size, matrix = _entries(context, value)

    def step(before: _Entries, _: Term, i: Term, j: Term) -> Pair:
        def term(k: Term) -> Pair:
            (a, b), (c, d) = times(before(i, k), matrix(k, j)), times(before(k, k), matrix(i, j))
            return _choice(lt(i, k), (a - c, b - d), (ZERO, ZERO))

        return _total(size, term)

    if (positions := literal_range(ONE, size - 1)) is None:
        last = iterated(size - 1, matrix, step, axes=2)
    else:
        last = reduce(lambda x, m: _entries(context, _matrix((size, size), partial(step, x, m)))[1], positions, matrix)
    return Complex(*(num(-1) ** (size - 1) * part for part in last(ONE, ONE)))


def real_form(context: Context, value: Value) -> Array:
    """[[X, -Y], [Y, X]] for X + iY: the same linear map, on the real parts followed by the imaginary ones."""
    x, y = (context.array(part, 2) for part in parts_of(value))
    beside, minus_y = partial(blocks.FUNCTIONS["hstack"], context), Array(y.shape, lambda i, j: -y.entry(i, j))
    return context.array(blocks.FUNCTIONS["vstack"](context, beside(x, minus_y), beside(y, x)))


def _inverse(context: Context, value: Value) -> Value:
    size, _ = _entries(context, value)
    inverse = arrays.inverse(context, real_form(context, value))
    return _matrix((size, size), lambda i, j: (inverse.entry(i, j), inverse.entry(size + i, j)))


def _opnorm(context: Context, value: Value, order: Value = num(2)) -> Term:  # noqa: B008
    if order is num(2):
        return context.scalar(_real("opnorm", context, real_form(context, value)))
    if order in (ONE, INFINITY):
        return context.scalar(_real("opnorm", context, moduli(context, value), order))
    if isinstance(order, Extended) and order.is_input:
        return arrays.at_any_order(context, partial(_opnorm, context, value), order)
    variables, x, _ = Complexes(context, context.array(parts_of(value)[0], 2).shape[1:]).element()
    image = bilinear(context, partial(arrays.matmul, context), value, x)
    size, stretched = (context.scalar(_norm(context, vector, order)) for vector in (x, image))
    return least_upper_bound(variables, le(size, 1), stretched)


Complex.overloads |= {
    **{name: partial(_linear, name) for name in ("sum", "mean", "transpose", "trace", "diag")},
    **{name: partial(_bilinear, name) for name in ("dot", "outer", "hadamard")},
    "^": _power,
    "len": lambda context, z: along_rows(partial(_real, "len", context), z.re),
    "prod": _prod,
    "norm": _norm,
    "frobenius": lambda context, z: _length(context, *numeric_parts(context, z)),
    "matrix_power": _matrix_power,
    "det": _det,
    "inv": _inverse,
    "rank": lambda context, z: floor(context.scalar(_real("rank", context, real_form(context, z))) / 2),
    "opnorm": _opnorm,
}

FUNCTIONS: Final[dict[str, Callable[..., Value]]] = {"adjoint": adjoint}
