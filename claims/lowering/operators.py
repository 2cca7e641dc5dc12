"""Arithmetic and comparisons, on numbers, on arrays, and on values that may be infinite."""

import operator
from collections.abc import Iterable
from functools import partial

from lemmacheck.claims.core.signature import BOOL, INT
from lemmacheck.claims.core.signs import nonnegative, nonzero, positive
from lemmacheck.claims.core.terms import ONE, Term, add, and_, eq, exp, ite, le, lt, not_, num, or_
from lemmacheck.claims.errors import Doubt
from lemmacheck.claims.lowering import pointwise
from lemmacheck.claims.lowering.arrays import matmul, matrix_times
from lemmacheck.claims.lowering.context import Context, Excuse
from lemmacheck.claims.lowering.products import matrix_power
from lemmacheck.claims.lowering.readings import ArrayTest
from lemmacheck.claims.lowering.scalars import power_defined, raised
from lemmacheck.claims.lowering.values import (
    Array,
    Extended,
    Function,
    Magnitude,
    Mismatch,
    Numeric,
    Row,
    Value,
    along_rows,
    axes_of,
    overload,
    shape_of,
    stack,
)

_SCALED = "The language multiplies inf only by a positive number: state the finite case by itself."
_ODD_ROOT = "A negative number has only whole powers here: write its odd root as `sign(x) * abs(x)^(1/3)`."


def total(context: Context, signed: Iterable[tuple[str, Value]]) -> Value:
    """A sum of terms, each after its sign. Of all arithmetic on inf, only inf - inf is surely the author's fault."""
    parts: list[Value] = []
    for sign, part in signed:
        if sign == "-" and isinstance(part, Extended):
            alike = (
                or_(and_(x.above, part.above), and_(x.below, part.below)) for x in parts if isinstance(x, Extended)
            )
            part = context.finite(part, fault=or_(*alike))
        parts.append(part if sign == "+" else negated(context, part))
    return _added(context, *parts)


def _added(context: Context, *parts: Value) -> Value:
    if special := overload("+", parts):
        return special(context, *parts)
    if all(isinstance(part, Function) for part in parts):
        return pointwise.combined(partial(_added, context), parts)
    if (infinite := [part.above for part in parts if isinstance(part, Magnitude)]) and not any(map(axes_of, parts)):
        finite = (part.term if isinstance(part, Magnitude) else context.scalar(part) for part in parts)
        return Magnitude(add(*finite), or_(*infinite))
    return along_rows(partial(context.entrywise, add), *parts)


def negated(context: Context, value: Value) -> Value:
    if special := overload("neg", [value]):
        return special(context, value)
    if isinstance(value, Function):
        return pointwise.combined(partial(negated, context), [value])
    return along_rows(partial(context.entrywise, operator.neg), value)


def _scaled(context: Context, op: str, size: Magnitude, by: Term) -> Value:
    """A positive factor, divisor or exponent leaves inf as it is."""
    context.require(or_(size.finite, positive(by)), _SCALED)
    with context.under(size.finite):
        return Magnitude(context.scalar(product(context, op, size.term, by)), size.above)


def product(context: Context, op: str, first: Value, second: Value) -> Value:
    """`op` is one of `* · × / @ ^`."""
    if special := overload(op, (first, second)):
        return special(context, first, second)
    if op in "*·×" and (isinstance(second, Function) or (isinstance(first, Term) and isinstance(second, Magnitude))):
        first, second = second, first
    if isinstance(first, Function) and isinstance(second, Term | Extended) and op in "*·×/":
        return pointwise.combined(partial(product, context, op), [first, context.scalar(second)])
    if isinstance(first, Magnitude) and isinstance(second, Term) and op != "@":
        return _scaled(context, op, first, context.scalar(second))
    if op == "@" or (op == "·" and isinstance(first, Row) and isinstance(second, Array)):
        return matrix_times(context, first, second)
    if isinstance(first, Row) or isinstance(second, Row):
        return along_rows(partial(product, context, op), first, second)
    if op == "/" and isinstance(second, Extended) and second.is_input:
        with context.under(second.finite):
            quotient = product(context, op, first, second.term)
        return context.entrywise(lambda entry: ite(second.finite, entry, 0), quotient)
    left, right = context.numeric(first), context.numeric(second)
    axes = min(len(shape_of(left)), 2), min(len(shape_of(right)), 2)
    if op == "^" and axes == (0, 2):
        raise Mismatch(
            "a power with a matrix exponent can be read two ways: entry by entry, or as the matrix exponential",
            "write exp(A), or exp(log(b) * A), for the first; the second is not built in",
            Doubt("matrix exponent"),
        )
    if op == "^" and axes == (2, 0):
        return matrix_power(context, left, right)
    if 2 in axes and (0 not in axes or op == "^"):
        raise Mismatch(f"{op} is ambiguous on a matrix", "write A @ B for the product, or hadamard(A, B) entrywise")
    if isinstance(left, Array) and isinstance(right, Array) and op in "·×":
        return matmul(context, left, right) if op == "·" else _cross(left, right)
    if op == "/":
        return context.entrywise(operator.truediv, left, right, defined=lambda _, divisor: nonzero(divisor))
    return _power(context, left, right) if op == "^" else context.entrywise(operator.mul, left, right)


def _cross(x: Array, y: Array) -> Array:
    if not x.shape == y.shape == (num(3),):
        message = "× is the cross product on real^3, and on other vectors can be read as `outer(x, y)` or `x * y`"
        raise Mismatch(message, "write the one that you mean", Doubt("×"))
    pairs = ((num(i), num(j)) for i, j in ((2, 3), (3, 1), (1, 2)))
    return stack([x.entry(i) * y.entry(j) - x.entry(j) * y.entry(i) for i, j in pairs])


def _power(context: Context, base: Numeric, exponent: Numeric) -> Numeric:
    if base is exp(1):
        return context.entrywise(exp, exponent)
    is_root = isinstance(exponent, Term) and exponent.op == "num" and exponent.sort != INT
    is_odd_root = is_root and isinstance(exponent, Term) and exponent.data.denominator % 2
    excuse = Excuse(_ODD_ROOT, lambda x, _: not_(nonnegative(x))) if is_odd_root else None
    return context.entrywise(raised, base, exponent, defined=power_defined, excuse=excuse)


def relate(context: Context, relation: str, left: Value, right: Value) -> Term:
    if (isinstance(left, Row) or isinstance(right, Row)) and not overload("=", (left, right)):
        first = len(compared := context.readings.compared)
        holds = context.truth(along_rows(partial(relate, context, relation), left, right))
        compared[first:] = [test._replace(is_row=True) for test in compared[first:]]
        return holds
    if relation == "!=":
        return not_(relate(context, "=", left, right))
    if relation in (">", ">="):
        return relate(context, relation.replace(">", "<"), right, left)
    if special := overload(relation, (left, right)):
        return context.truth(special(context, left, right))
    if relation == "=" and isinstance(left, Function) and isinstance(right, Function):
        return pointwise.equal(context, partial(relate, context, "="), left, right)
    if any(isinstance(side, Term) and side.sort == BOOL for side in (left, right)):
        raise Mismatch("propositions are not compared", "join them with iff, implies or and")
    arrays = [side for side in (left, right) if isinstance(side, Array)]
    if arrays and (relation != "=" or len(arrays) == 1):
        context.readings.compared.append(ArrayTest(arrays[0].shape, relation != "="))
    finitely = {"=": eq, "<=": le, "<": lt}[relation]
    a, b = (side if isinstance(side, Extended) else Extended(ONE) for side in (left, right))
    values = (side.term if isinstance(side, Extended) else side for side in (left, right))
    both_finite = and_(a.finite, b.finite, context.compare(finitely, *values))
    if relation == "=":
        return or_(and_(a.above, b.above), and_(a.below, b.below), both_finite)
    if relation == "<=":
        return or_(a.below, b.above, both_finite)
    return or_(and_(a.below, not_(b.below)), and_(b.above, not_(a.above)), both_finite)
