"""Arithmetic on complex numbers and arrays, as pairs of reals."""

import operator
from collections.abc import Callable
from functools import partial, reduce
from typing import Final, TypeAlias

from lemmacheck.claims.core.constants import constant
from lemmacheck.claims.core.signature import INT, REAL, arrow
from lemmacheck.claims.core.signs import nonnegative, nonzero
from lemmacheck.claims.core.terms import (
    ONE,
    ZERO,
    Term,
    and_,
    eq,
    exp,
    floor,
    fresh,
    is_integer,
    ite,
    lam,
    le,
    make,
    mul,
    or_,
    sqrt,
)
from lemmacheck.claims.lowering import operators, pointwise
from lemmacheck.claims.lowering.context import Context, Excuse
from lemmacheck.claims.lowering.evident import factors
from lemmacheck.claims.lowering.scalars import magnitude
from lemmacheck.claims.lowering.values import (
    UNROLL,
    Complex,
    Extended,
    Function,
    Mismatch,
    Numeric,
    Value,
    along_rows,
    axes_of,
    by_parts,
    literal_range,
    parts_of,
)

#: A real and an imaginary part.
Pair: TypeAlias = tuple[Term, Term]

# Numbers

_BRANCH: Final = "A complex number has only whole powers here: choose a branch, as in `r^a * cis(a * t)`."


def times(z: Pair, w: Pair) -> Pair:
    (a, b), (c, d) = z, w
    return a * c - b * d, a * d + b * c


def _polar(a: Term, b: Term) -> Pair | None:
    """r and t, if the parts are written as r cos t and r sin t. The sign of r is free."""
    xs, ys = factors(a), factors(b)
    for cosine in xs:
        if cosine.op == "cos" and (sine := make("sin", *cosine.args)) in ys:
            xs.remove(cosine)
            ys.remove(sine)
            return next(((mul(*xs), s * cosine.args[0]) for s in (ONE, -ONE) if mul(*ys) is mul(s, *xs)), None)
    return None


def squared_modulus(a: Term, b: Term) -> Term:
    return polar[0] ** 2 if (polar := _polar(a, b)) else a**2 + b**2


def modulus(a: Term, b: Term) -> Term:
    if polar := _polar(a, b):
        return magnitude(polar[0])
    return magnitude(a + b) if ZERO in (a, b) else sqrt(a**2 + b**2)


def _reciprocal(a: Term, b: Term) -> Pair:
    return a / squared_modulus(a, b), -b / squared_modulus(a, b)


def iterated(count: Term, start: Callable[..., Pair], step: Callable[..., Pair], axes: int = 0) -> Callable[..., Pair]:
    """The entries of x(count), where x(m) is `start` for m <= 0, and else has the entries `step(x(m - 1), m, ...)`."""
    itself, m, part = fresh(arrow([INT] * (2 + axes), REAL)), fresh(INT), fresh(INT)
    indices = [fresh(INT) for _ in range(axes)]
    later = step(lambda *at: (itself(m - 1, 1, *at), itself(m - 1, 2, *at)), m, *indices)
    body = ite(le(m, 0), ite(eq(part, 1), *start(*indices)), ite(eq(part, 1), *later))
    solution = make("fix", lam([itself, m, part, *indices], body), data=0)
    return lambda *at: (solution(count, 1, *at), solution(count, 2, *at))


def running_product(count: Term, factor: Callable[[Term], Pair]) -> Pair:
    """factor(1) * … * factor(count)."""
    if (positions := literal_range(ONE, count)) is not None:
        return reduce(times, map(factor, positions), (ONE, ZERO))
    return iterated(count, lambda: (ONE, ZERO), lambda before, m: times(before(), factor(m)))()


def _whole_power(a: Term, b: Term, k: Term) -> Pair:
    forwards, backwards = running_product(k, lambda _: (a, b)), running_product(-k, lambda _: _reciprocal(a, b))
    return ite(le(0, k), forwards[0], backwards[0]), ite(le(0, k), forwards[1], backwards[1])


@constant([REAL, REAL, INT], REAL)
def re_power(a: Term, b: Term, k: Term) -> Term:
    return _whole_power(a, b, k)[0]


@constant([REAL, REAL, INT], REAL)
def im_power(a: Term, b: Term, k: Term) -> Term:
    return _whole_power(a, b, k)[1]


def _raised(a: Term, b: Term, exponent: Term) -> Pair:
    k = floor(exponent)
    if polar := _polar(a, b):
        return polar[0] ** k * make("cos", k * polar[1]), polar[0] ** k * make("sin", k * polar[1])
    return _whole_power(a, b, k) if k.op == "num" and abs(k.data) <= UNROLL else (re_power(a, b, k), im_power(a, b, k))


# Values


def entrywise(
    context: Context,
    meaning: Callable[..., Pair],
    *values: Value,
    defined: Callable[..., Term] | None = None,
    excuse: Excuse | None = None,
) -> Complex:
    """A complex function of reals, at each entry."""

    def part(k: int, *operands: Value) -> Value:
        return context.entrywise(
            lambda *entries: meaning(*entries)[k], *operands, defined=None if k else defined, excuse=excuse
        )

    return Complex(*(along_rows(partial(part, k), *values) for k in (0, 1)))


def numeric_parts(context: Context, value: Value) -> tuple[Numeric, Numeric]:
    real, imaginary = parts_of(value)
    return context.numeric(real), context.numeric(imaginary)


def scalar_parts(context: Context, value: Value) -> Pair:
    real, imaginary = parts_of(value)
    return context.scalar(real), context.scalar(imaginary)


def _finite(context: Context, value: Value) -> Value:
    return context.finite(value) if isinstance(value, Extended) else value


def _added(context: Context, *values: Value) -> Value:
    terms = (_finite(context, value) for value in values)
    return by_parts(lambda *parts: operators.total(context, (("+", part) for part in parts)), *terms)


def bilinear(context: Context, product: Callable[[Value, Value], Value], left: Value, right: Value) -> Value:
    """The extension of a real product."""
    left, right = _finite(context, left), _finite(context, right)
    if not isinstance(right, Complex):
        return by_parts(lambda part: product(part, right), left)
    if not isinstance(left, Complex):
        return by_parts(lambda part: product(left, part), right)
    (a, b), (c, d) = parts_of(left), parts_of(right)
    return Complex(
        operators.total(context, [("+", product(a, c)), ("-", product(b, d))]),
        operators.total(context, [("+", product(a, d)), ("+", product(b, c))]),
    )


def _product(op: str, context: Context, left: Value, right: Value) -> Value:
    if op != "@" and (isinstance(left, Function) or (op != "/" and isinstance(right, Function))):
        scalar_parts(context, right if isinstance(left, Function) else left)
        return pointwise.combined(partial(operators.product, context, op), [left, right])
    if op == "/" and isinstance(right, Complex):
        inverse = entrywise(context, _reciprocal, *parts_of(right), defined=lambda *z: nonzero(squared_modulus(*z)))
        return _product("*", context, left, inverse)
    if op == "/":
        return by_parts(lambda part: operators.product(context, op, part, right), left)
    return bilinear(context, partial(operators.product, context, op), left, right)


def power(context: Context, base: Value, exponent: Value) -> Value:
    """Of a number, or of each entry of a vector."""
    if isinstance(exponent, Complex):
        raise Mismatch("an exponent must be real", "write exp(z), or exp(log(b) * z) for a base b > 0")
    if len(axes_of(base)) > 1 or len(axes_of(exponent)) > 1:
        raise Mismatch("^ is ambiguous on a matrix", "write matrix_power(A, k), or build the entries one by one")

    def is_no_pole(a: Term, b: Term, k: Term) -> Term:
        return or_(nonnegative(k), nonzero(squared_modulus(a, b)))

    def defined(a: Term, b: Term, k: Term) -> Term:
        return and_(is_integer(k), is_no_pole(a, b, k))

    return entrywise(context, _raised, *parts_of(base), exponent, defined=defined, excuse=Excuse(_BRANCH, is_no_pole))


def _equal(context: Context, left: Value, right: Value) -> Term:
    return and_(*map(partial(operators.relate, context, "="), parts_of(left), parts_of(right)))


def _unordered(context: Context, left: Value, right: Value) -> Value:
    raise Mismatch("complex numbers have no order", "compare re(z), im(z) or abs(z)")


def _in_polar_form(radius: Term, angle: Term) -> Pair:
    return radius * make("cos", angle), radius * make("sin", angle)


def _part(k: int, context: Context, value: Value) -> Value:
    return along_rows(context.numeric, parts_of(value)[k])


def conjugate(context: Context, value: Value) -> Value:
    if isinstance(value, Complex):
        return Complex(value.re, operators.negated(context, value.im))
    return along_rows(context.numeric, value)


def from_parts(context: Context, real: Value, imaginary: Value) -> Value:
    return entrywise(context, lambda a, b: (a, b), real, imaginary)


def moduli(context: Context, value: Value) -> Value:
    return along_rows(partial(context.entrywise, modulus), *parts_of(value))


Complex.overloads |= {
    "+": _added,
    "neg": lambda context, z: by_parts(partial(along_rows, partial(context.entrywise, operator.neg)), z),
    **{op: partial(_product, op) for op in "*·×/@"},
    "=": _equal,
    "<": _unordered,
    "<=": _unordered,
    "abs": moduli,
    "exp": lambda context, z: entrywise(context, lambda a, b: _in_polar_form(exp(a), b), *parts_of(z)),
}

FUNCTIONS: Final[dict[str, Callable[..., Value]]] = {
    "cis": lambda context, angle: entrywise(context, _in_polar_form, ONE, angle),
    "re": partial(_part, 0),
    "im": partial(_part, 1),
    "conj": conjugate,
}
