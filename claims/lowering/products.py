"""Powers and long products of square matrices, by recursion on the number of factors."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Final

from lemmacheck.claims.core.signature import INT, REAL, arrow
from lemmacheck.claims.core.terms import ONE, Term, floor, fresh, is_integer, ite, lam, le, lt, make, named
from lemmacheck.claims.lowering.arrays import identity, inverse, matmul
from lemmacheck.claims.lowering.context import Context
from lemmacheck.claims.lowering.evident import is_nonnegative
from lemmacheck.claims.lowering.values import Array, Mismatch, Value, literal_range

_WHOLE_POWERS: Final = "A matrix has only whole powers: give the exponent the domain `int` or `nat`."


def ordered_product(context: Context, size: Term, count: Term, factor: Callable[[Term], Array]) -> Array:
    """factor(1) @ … @ factor(count), and the identity if there are no factors."""
    if (positions := literal_range(ONE, count)) is not None:
        first, *others = [*map(factor, positions)] or [identity(size)]
        return reduce(lambda left, right: context.array(matmul(context, left, right)), others, first)
    itself, m, i, j = fresh(arrow([INT] * 3, REAL)), fresh(INT), fresh(INT), fresh(INT)
    longer = context.array(matmul(context, Array((size, size), partial(itself, m - 1)), factor(m)))
    step = lam([itself, m, i, j], ite(le(m, 0), identity(size).entry(i, j), longer.entry(i, j)))
    return Array((size, size), partial(make("fix", step, data=0), count))


def whole_exponent(context: Context, exponent: Value) -> Term:
    """Of a matrix. Its power is then built with what the guards say of its sign."""
    number = context.scalar(exponent)
    if number.op == "num" and number.sort != INT:
        raise Mismatch("a matrix has only whole powers", "for a root, give a matrix B and assume B^2 = A")
    context.require(is_integer(number), _WHOLE_POWERS)
    context.reliances += number.op != "num"
    return floor(number)


def matrix_power(context: Context, base: Value, exponent: Value) -> Array:
    matrix = context.square(base)
    size, k = matrix.shape[0], whole_exponent(context, exponent)
    power = ordered_product(context, size, k, lambda _: matrix)
    if not is_nonnegative(k, [*context.hypotheses, *context.guards]):
        with context.under(is_negative := lt(k, 0)):
            inverted = inverse(context, matrix)
        forwards, backwards = power, ordered_product(context, size, -k, lambda _: inverted)
        power = Array(matrix.shape, lambda i, j: ite(is_negative, backwards.entry(i, j), forwards.entry(i, j)))
    if k.op == "num":
        return power
    return Array(matrix.shape, lambda i, j: named("matrix_power", power.entry(i, j), size, matrix.as_term(), k, i, j))
