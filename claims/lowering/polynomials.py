"""Polynomial and piecewise linear functions.

A point of a domain is a sequence, of which the first `dimension` entries count. A number is one entry.
"""

from collections.abc import Callable
from typing import Final

from lemmacheck.claims.core.constants import constant
from lemmacheck.claims.core.signature import BOOL, INT, MATRIX, REAL, SEQUENCE, Arrow, arrow
from lemmacheck.claims.core.terms import (
    ONE,
    Term,
    absolute,
    and_,
    between,
    eq,
    exists,
    forall,
    fresh,
    function,
    implies,
    ite,
    lam,
    le,
    lt,
    mul,
    not_,
    or_,
)
from lemmacheck.claims.lowering.context import WHOLE_BOUND
from lemmacheck.claims.lowering.properties import Restriction
from lemmacheck.claims.lowering.sets import Arrays, Interval
from lemmacheck.claims.lowering.values import (
    Mismatch,
    Shape,
    Value,
    build,
    entry_of,
    everywhere,
    fold,
    row_major,
    shape_of,
)

_NO_DEGREE: Final = "A degree is at least 0 here: state by itself that the function is 0."
#: A dimension, a set of points, and a function on it.
_ON_POINTS: Final = (INT, Arrow(SEQUENCE, BOOL), Arrow(SEQUENCE, REAL))


@constant([*_ON_POINTS, INT], BOOL)
def polynomial_on(dimension: Term, domain: Term, f: Term, degree: Term) -> Term:
    """A combination of monomials, each with exponents, taken without their signs, that add up to at most the degree."""
    count, weights, exponents, x = fresh(INT), fresh(SEQUENCE), fresh(arrow([INT, INT], INT)), fresh(SEQUENCE)

    def summand(i: Term) -> Term:
        return weights(i) * fold("prod", dimension, lambda j: x(j) ** absolute(exponents(i, j)))

    are_low = everywhere((count,), lambda i: le(fold("sum", dimension, lambda j: absolute(exponents(i, j))), degree))
    agrees = forall([x], implies(domain(x), eq(f(x), fold("sum", count, summand))))
    return exists([count], and_(le(0, count), exists([weights, exponents], and_(are_low, agrees))))


@constant(_ON_POINTS, BOOL)
def piecewise_linear_on(dimension: Term, domain: Term, f: Term) -> Term:
    """Polyhedron i has the walls normals(i, j) . x <= levels(i, j), and on it f is slopes(i) . x + heights(i)."""
    count, walls, x, k = fresh(INT), fresh(INT), fresh(SEQUENCE), fresh(INT)
    normals, levels, slopes, heights = fresh(Arrow(INT, MATRIX)), fresh(MATRIX), fresh(MATRIX), fresh(SEQUENCE)

    def times_x(row: Term) -> Term:
        return fold("sum", dimension, lambda j: row(j) * x(j))

    def is_inside(i: Term) -> Term:
        return everywhere((walls,), lambda j: le(times_x(normals(i, j)), levels(i, j)))

    covered = forall([x], implies(domain(x), exists([k], and_(between(1, k, count), is_inside(k)))))
    agrees = everywhere((count,), lambda i: implies(is_inside(i), eq(f(x), times_x(slopes(i)) + heights(i))))
    polyhedra = exists([normals, levels, slopes, heights], and_(covered, forall([x], implies(domain(x), agrees))))
    return exists([count], and_(le(1, count), exists([walls], and_(le(1, walls), polyhedra))))


@constant([INT, Arrow(REAL, SEQUENCE), REAL, REAL, INT], BOOL)
def broken_line(outputs: Term, f: Term, low: Term, high: Term, count: Term) -> Term:
    """Knots cut [low, high] into so many closed intervals, on each of which f's first outputs follow their chords."""
    knots, x = fresh(SEQUENCE), fresh()

    def is_piece(u: Term, v: Term) -> Term:
        on_chord = everywhere((outputs,), lambda j: eq((v - u) * f(x, j), (v - x) * f(u, j) + (x - u) * f(v, j)))
        return and_(le(low, u), le(u, v), le(v, high), forall([x], implies(between(u, x, v), on_chord)))

    pieces = everywhere((count,), lambda i: is_piece(knots(i - 1), knots(i)))
    return and_(
        le(1, count), or_(lt(high, low), exists([knots], and_(eq(knots(0), low), eq(knots(count), high), pieces)))
    )


def _entrywise(f: Restriction, notion: Callable[..., Term], *parameters: Term) -> Term:
    """That each entry of the values has the property."""
    shape, x = shape_of(f.sample().x), fresh(SEQUENCE)
    dimension = mul(*shape)

    # Zero outside the shape, as an array is when it is passed to a function. So facts about all functions apply.
    def entry(*at: Term) -> Term:
        return ite(between(1, place := row_major(shape, at), dimension), x(place), 0)

    point = build(shape, entry)
    with f.context.captured():
        domain, values = lam([x], f.domain.contains(point)), f.inside(f.context.numeric(f.domain.adopt(point)))
    return everywhere(
        shape_of(values), lambda *at: notion(dimension, domain, lam([x], entry_of(values, at)), *parameters)
    )


def _polynomial(f: Restriction, degree: Value) -> Term:
    f.context.require(le(0, most := f.context.integer(degree, WHOLE_BOUND)), _NO_DEGREE)
    return _entrywise(f, polynomial_on, most)


def _line(f: Restriction) -> tuple[Interval, Shape] | None:
    """The interval that the domain is, and the shape of its points."""
    line, shape = (f.domain.entries, f.domain.shape) if isinstance(f.domain, Arrays) else (f.domain, ())
    return (line, shape) if type(line) is Interval and all(size is ONE for size in shape) else None


def _piecewise_linear(f: Restriction, most: Value | None = None) -> Term:
    """On an interval the polyhedra are intervals, which can be put in order and counted."""
    outputs = shape_of(f.sample().y)
    if not (found := _line(f)) or len(outputs) > 1:
        if most is not None:
            message = "pieces are counted on an interval, for a function whose values are numbers or vectors"
            raise Mismatch(message, "leave out the number")
        return _entrywise(f, piecewise_linear_on)
    (line, shape), x, a, b = found, fresh(), fresh(), fresh()
    count = fresh(INT) if most is None else f.context.integer(most, WHOLE_BOUND)
    values = f.inside(build(shape, lambda *_: x))
    curve = (mul(*outputs), lam([x], function([INT], lambda j: entry_of(values, [j]))))
    if line.low and line.high and line.low_closed and line.high_closed:
        holds = broken_line(*curve, line.low, line.high, count)
    else:
        holds = forall([a, b], or_(not_(line.contains(a)), not_(line.contains(b)), broken_line(*curve, a, b, count)))
    return exists([count], holds) if most is None else holds


PROPERTIES: Final[dict[str, Callable[..., Value]]] = {"polynomial": _polynomial, "piecewise_linear": _piecewise_linear}
