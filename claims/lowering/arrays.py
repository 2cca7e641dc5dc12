"""The built-in functions and properties of vectors and matrices."""

import operator
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Final

from lemmacheck.claims.core.terms import (
    FALSE,
    ONE,
    Term,
    add,
    and_,
    eq,
    exp,
    forall,
    ite,
    le,
    log,
    make,
    maximum,
    minimum,
    mul,
    named,
    ne,
    not_,
    num,
    sqrt,
)
from lemmacheck.claims.lowering.context import Context
from lemmacheck.claims.lowering.scalars import magnitude
from lemmacheck.claims.lowering.sets import Arrays, Interval
from lemmacheck.claims.lowering.values import (
    INFINITY,
    Array,
    Extended,
    Mismatch,
    Numeric,
    Row,
    Value,
    along_rows,
    build,
    describe,
    each,
    fold,
    fold_array,
    least_upper_bound,
    shape_of,
    stack,
)

#: Up to this size a determinant is written out as a polynomial.
_MAX_EXPANDED_DETERMINANT: Final = 4
_QUASINORM: Final = "`norm(x, p)` needs p >= 1: write out the sum, or count the entries that are not 0."


def matmul(context: Context, left: Value, right: Value) -> Numeric:
    a, b = context.array(left), context.array(right)
    (inner,) = context.match_shapes(a.shape[-1:], b.shape[:1], "the inner sizes must be equal")
    rows = len(a.shape) - 1
    return build(
        a.shape[:-1] + b.shape[1:],
        lambda *at: fold("sum", inner, lambda k: a.entry(*at[:rows], k) * b.entry(k, *at[rows:])),
    )


def matrix_times(context: Context, left: Value, right: Value) -> Value:
    """`@`, which also takes rows."""
    if isinstance(right, Row):
        if not isinstance(left, Array) or len(left.shape) != 1:
            raise Mismatch(f"a row can follow a vector, but not {describe(left)}", "check which side is transposed")
        return _outer(context, left, right.vector)
    if isinstance(left, Row):
        return along_rows(lambda row: matmul(context, row, right), left)
    return matmul(context, left, right)


def _transpose(context: Context, value: Value) -> Value:
    if isinstance(value, Row):
        return value.vector
    if isinstance(value, Term):
        raise Mismatch("a number has no transpose", "if `^T` is a power, declare T")
    return Row(array) if len((array := context.array(value)).shape) == 1 else array.transposed()


def _dot(context: Context, left: Value, right: Value) -> Value:
    return matmul(context, context.array(left, 1), context.array(right, 1))


def length(value: Numeric) -> Term:
    """The absolute value of a number, and the root of the sum of squares of an array."""
    if isinstance(value, Array) and shape_of(value) != (ONE,):
        return sqrt(fold_array("sum", each(lambda x: x**2, value)))
    return magnitude(fold_array("sum", value))


def at_any_order(context: Context, norm: Callable[[Value], Term], order: Extended) -> Term:
    with context.under(not_(order.above)):
        finite = norm(context.finite(replace(order, above=FALSE)))
    return ite(order.above, norm(INFINITY), finite)


def _norm(context: Context, value: Value, order: Value = num(2)) -> Term:  # noqa: B008
    x = context.whole(value)
    if len(shape_of(x)) > 1:
        raise Mismatch("a matrix has several norms", "write frobenius(A) or opnorm(A)")
    if order == INFINITY:
        return fold_array("largest", each(magnitude, x))
    if isinstance(order, Extended) and order.is_input:
        return at_any_order(context, partial(_norm, context, x), order)
    p = context.scalar(order)
    context.require(le(1, p), _QUASINORM, not_(le(0, p)))
    return length(x) if p is num(2) else fold_array("sum", each(lambda t: magnitude(t) ** p, x)) ** (1 / p)


def _extreme(largest: bool, context: Context, first: Value, *others: Value) -> Value:
    if others:
        return context.entrywise(maximum if largest else minimum, first, *others)
    x = context.whole(first)
    return fold_array("largest", x) if largest else -fold_array("largest", each(operator.neg, x))


def _mean(context: Context, value: Value) -> Value:
    x = context.array(value)
    return fold_array("sum", x) / mul(*x.shape)


def _softmax(x: Array) -> Array:
    total, scores = fold_array("sum", each(exp, x)), x.as_term()
    return Array(x.shape, lambda i: named("softmax", exp(x.entry(i)) / total, x.shape[0], scores, i))


def _logsumexp(context: Context, value: Value) -> Value:
    x = context.array(value, 1)
    return named("logsumexp", log(fold_array("sum", each(exp, x))), x.shape[0], x.as_term())


def _argmax(x: Array) -> Term:
    """The least index of a largest entry."""
    top, size = fold_array("largest", x), x.shape[0]
    return named("argmax", -fold("largest", size, lambda i: -ite(eq(x.entry(i), top), i, size)), size, x.as_term())


def _hardmax(x: Array) -> Array:
    top = fold_array("largest", x)
    wins = Array(x.shape, lambda i: ite(eq(x.entry(i), top), 1, 0))
    winners, scores = fold_array("sum", wins), x.as_term()
    return Array(x.shape, lambda i: named("hardmax", wins.entry(i) / winners, x.shape[0], scores, i))


def _by_rows(function: Callable[[Array], Array], context: Context, value: Value) -> Array:
    matrix = context.array(value, 2)
    return Array(matrix.shape, lambda i, j: function(matrix.row(i)).entry(j))


def _by_columns(function: Callable[[Array], Array], context: Context, value: Value) -> Array:
    return _by_rows(function, context, context.array(value, 2).transposed()).transposed()


def identity(size: Term) -> Array:
    return Array((size, size), lambda i, j: ite(eq(i, j), 1, 0))


def _diag(context: Context, value: Value) -> Value:
    x = context.array(value)
    if len(x.shape) == 1:
        return Array(x.shape * 2, lambda i, j: ite(eq(i, j), x.entry(i), 0))
    return Array(context.square(x).shape[:1], lambda i: x.entry(i, i))


def _outer(context: Context, left: Value, right: Value) -> Value:
    u, v = context.array(left, 1), context.array(right, 1)
    return Array(u.shape + v.shape, lambda i, j: u.entry(i) * v.entry(j))


def _small_rows(matrix: Array) -> list[list[Term]] | None:
    size = matrix.shape[0]
    if size.op != "num" or not 1 <= size.data <= _MAX_EXPANDED_DETERMINANT:
        return None
    indices = [num(k) for k in range(1, int(size.data) + 1)]
    return [[matrix.entry(i, j) for j in indices] for i in indices]


def _cofactor(rows: list[list[Term]], i: int, j: int) -> Term:
    minor = [row[:j] + row[j + 1 :] for row in rows[:i] + rows[i + 1 :]]
    return num((-1) ** (i + j)) * _expansion(minor)


def _expansion(rows: list[list[Term]]) -> Term:
    return add(*(entry * _cofactor(rows, 0, j) for j, entry in enumerate(rows[0]))) if rows else ONE


def _det(context: Context, value: Value) -> Term:
    matrix = context.square(value)
    return _expansion(rows) if (rows := _small_rows(matrix)) else make("det", matrix.shape[0], matrix.as_term())


def inverse(context: Context, value: Value) -> Array:
    matrix = context.square(value)
    context.require(ne(determinant := _det(context, matrix), 0))
    if rows := _small_rows(matrix):
        return stack([stack([_cofactor(rows, j, i) / determinant for j in range(len(rows))]) for i in range(len(rows))])
    return Array(matrix.shape, lambda i, j: make("inverse", matrix.shape[0], matrix.as_term(), i, j))


def _rank(context: Context, value: Value) -> Value:
    matrix = context.array(value, 2)
    return make("rank", *matrix.shape, matrix.as_term())


def _opnorm(context: Context, value: Value, order: Value = num(2)) -> Term:  # noqa: B008
    matrix = context.array(value, 2)
    if order is num(2):
        return length(matrix) if ONE in matrix.shape else make("opnorm", *matrix.shape, matrix.as_term())
    if isinstance(order, Extended) and order.is_input and order != INFINITY:
        return at_any_order(context, partial(_opnorm, context, matrix), order)
    if order not in (ONE, INFINITY):
        variables, x, _ = Arrays(context, Interval(context), matrix.shape[1:]).element()
        in_ball, stretched = le(_norm(context, x, order), 1), _norm(context, matmul(context, matrix, x), order)
        return least_upper_bound(variables, in_ball, stretched)
    rows = matrix if order == INFINITY else matrix.transposed()
    return fold("largest", rows.shape[0], lambda i: fold_array("sum", each(magnitude, rows.row(i))))


FUNCTIONS: Final[dict[str, Callable[..., Value]]] = {
    "dot": _dot,
    "norm": _norm,
    "sum": lambda context, x: fold_array("sum", context.array(x)),
    "prod": lambda context, x: fold_array("prod", context.array(x)),
    "mean": _mean,
    "max": partial(_extreme, True),
    "min": partial(_extreme, False),
    "softmax": lambda context, x: _softmax(context.array(x, 1)),
    "logsumexp": _logsumexp,
    "len": lambda context, x: (x if isinstance(x, Array) else context.array(x)).shape[0],
    "transpose": _transpose,
    "trace": lambda context, a: fold_array("sum", context.array(_diag(context, context.square(a)))),
    "det": _det,
    "rank": _rank,
    "inv": inverse,
    "diag": _diag,
    "outer": _outer,
    "eye": lambda context, n: identity(context.size(n)),
    "hadamard": lambda context, a, b: context.entrywise(operator.mul, context.array(a), context.array(b)),
    "frobenius": lambda context, a: length(context.array(a)),
    "opnorm": _opnorm,
    "softmax_rows": partial(_by_rows, _softmax),
    "softmax_cols": partial(_by_columns, _softmax),
    "argmax": lambda context, x: _argmax(context.array(x, 1)),
    "argmin": lambda context, x: _argmax(context.array(each(operator.neg, context.array(x, 1)))),
    "hardmax": lambda context, x: _hardmax(context.array(x, 1)),
    "hardmax_rows": partial(_by_rows, _hardmax),
    "hardmax_cols": partial(_by_columns, _hardmax),
}


def _symmetric(context: Context, value: Value) -> Term:
    return context.compare(eq, value, context.square(value).transposed())


def _positive_semidefinite(context: Context, value: Value) -> Term:
    matrix = context.square(value)
    variables, x, _ = Arrays(context, Interval(context), matrix.shape[:1]).element()
    form = context.scalar(matmul(context, x, matmul(context, matrix, x)))
    meaning = and_(_symmetric(context, matrix), forall(variables, le(0, form)))
    return named("psd", meaning, matrix.shape[0], matrix.as_term())


def _orthogonal(context: Context, value: Value) -> Term:
    matrix = context.square(value)
    return context.compare(eq, matmul(context, matrix.transposed(), matrix), identity(matrix.shape[0]))


PROPERTIES: Final[dict[str, Callable[..., Term]]] = {
    "symmetric": _symmetric,
    "psd": _positive_semidefinite,
    "invertible": lambda context, a: ne(_det(context, a), 0),
    "orthogonal": _orthogonal,
}
