"""Rules about the functions that are built from the core's elementary operators."""

from collections.abc import Sequence
from functools import partial

from lemmacheck.checkers.kernel.envelopes import continuity
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.kernel.theorem import need, rule
from lemmacheck.claims.core.binders import opened
from lemmacheck.claims.core.calculus import Direction, derivative
from lemmacheck.claims.core.signature import BOOL, FUNCTION, INT, REAL, Arrow, arrow, fits
from lemmacheck.claims.core.terms import (
    FALSE,
    ONE,
    TRUE,
    Term,
    absolute,
    add,
    and_,
    eq,
    exists,
    forall,
    fresh,
    implies,
    is_integer,
    ite,
    lam,
    le,
    lt,
    make,
    not_,
    or_,
    rebuild,
    sqrt,
    substitute,
)
from lemmacheck.claims.lowering.values import Array, Shape, fold_array, in_shape

_MAX_ORDER = 20
_BOREL = frozenset(
    "add mul max min pow abs floor exp log sin cos atan erf gamma ite le lt eq and or not "  # noqa: SIM905
    "sum prod largest forall exists".split()
)


@rule
def measurability(claim: Term) -> Term:
    """That a function is measurable on a set, if the parts of it that are not elementary are.

    The elementary operators are Borel functions, and binders over the integers are countable combinations. So is any
    fixed function of integers. The set is measurable if it is elementary, or else if 1 is measurable on it.
    """
    need(claim.op == "measurable", "measurability: not a claim of measurability")
    region, function, *shape = claim.args
    point, inside = opened(region)

    def measurable(value: Term) -> Term:
        return make("measurable", region, lam([point], ite(value, 1, 0) if value.sort == BOOL else value), *shape)

    def needs(term: Term) -> Term:
        if point not in term.free or term is point:
            return TRUE
        if term.op == "named":
            return needs(term.args[0])
        if term.op == "lam":
            index, body = opened(term)
            return forall([index], needs(body))
        if term.op in _BOREL and all(not isinstance(arg.sort, Arrow) or _countable(arg) for arg in term.args):
            return and_(*map(needs, term.args))
        if term.op == "apply" and (term.args[0] is point or point not in term.args[0].free):
            moving = [arg for arg in term.args[1:] if point in arg.free]
            if all(arg.sort == INT for arg in moving):
                return and_(*map(needs, moving))
        return measurable(term)

    return implies(and_(TRUE if needs(inside) is TRUE else measurable(ONE), needs(function(point))), claim)


def _countable(family: Term) -> bool:
    return family.op == "lam" and family.data == INT


def taylor_coefficients(function: Term, centre: Term, order: int) -> tuple[list[Term], Term]:
    """Those of the degrees below `order`, and a condition under which the function is smooth around the centre."""
    x = fresh()
    coefficient, found, smooth = function(x), [], TRUE
    for degree in range(order):
        found.append(substitute(coefficient, {x: centre}))
        slope = derivative(coefficient, x)
        coefficient, smooth = normal(slope.value / (degree + 1)), and_(smooth, slope.smooth)
    return found, substitute(smooth, {x: centre})


@rule
def taylor_remainder(function: Term, centre: Term, order: int) -> Term:
    """Taylor's theorem: where a function is smooth, its polynomial of degree below `order` errs by O(h^order)."""
    need(fits(function.sort, FUNCTION) and fits(centre.sort, REAL), "taylor_remainder: no real function and point")
    need(type(order) is int and 1 <= order <= _MAX_ORDER, "taylor_remainder: the order is out of range")
    (coefficients, smooth), h, radius, constant = (
        taylor_coefficients(function, centre, order),
        fresh(),
        fresh(),
        fresh(),
    )
    error = function(centre + h) - add(*(c * h**degree for degree, c in enumerate(coefficients)))
    bound = forall([h], implies(lt(absolute(h), radius), le(absolute(error), constant * absolute(h) ** order)))
    return implies(smooth, exists([radius, constant], and_(lt(0, radius), bound)))


def continuous_where(term: Term, moving: Sequence[Term], shape: Shape = ()) -> Term:
    """A condition under which the term is continuous in the moving variables. Branches may meet, if they agree.

    With a shape, one array moves, and only its entries within that shape may be read.
    """
    if term.free.isdisjoint(moving) or (term in moving and not shape):
        return TRUE
    inside = partial(continuous_where, moving=moving, shape=shape)
    match term.op, term.args:
        case "named", (meaning, *_):
            return inside(meaning)
        case "apply", (head, *indices) if shape and head in moving and all(head not in i.free for i in indices):
            return in_shape(shape, indices)
        case "ite", (condition, then, otherwise):
            nearby = Direction(dict.fromkeys(moving, ONE)).nearby
            is_read = shape and not condition.free.isdisjoint(moving)
            held, failed = (FALSE, FALSE) if is_read else (nearby(condition), nearby(not_(condition)))
            first, second = inside(then), inside(otherwise)
            return or_(and_(held, first), and_(failed, second), and_(first, second, eq(then, otherwise)))
        case "floor", (x,):
            return and_(inside(x), not_(is_integer(x)))
        case "sum" | "prod" | "largest", (low, high, entries) if (low.free | high.free).isdisjoint(moving):
            index, entry = opened(entries)
            return forall([index], implies(and_(le(low, index), le(index, high)), inside(entry)))
    inner = {fresh(): arg for arg in term.args if not arg.free.isdisjoint(moving)}
    if term.op == "apply" or not all(fits(arg.sort, REAL) for arg in term.args):
        return FALSE
    names = {arg: name for name, arg in inner.items()}
    outer = continuity(rebuild(term, [names.get(arg, arg) for arg in term.args]), inner)
    return and_(*map(inside, names), substitute(outer, inner))


def _epsilon_delta(region: Term, function: Term, point: Sequence[Term], others: Sequence[Term], distance: Term) -> Term:
    eps, delta = fresh(), fresh()
    close = implies(lt(distance, delta), lt(absolute(function(*point) - function(*others)), eps))
    modulus = exists([delta], and_(lt(0, delta), forall(others, implies(region(*others), close))))
    return forall([eps], implies(lt(0, eps), modulus))


@rule
def continuous_at(region: Term, function: Term, point: Sequence[Term]) -> Term:
    """The definition of continuity at a point within a set, where the shape of the function shows that it holds."""
    need(bool(point), "continuous_at: the point has no coordinates")
    others = [fresh() for _ in point]
    condition = substitute(continuous_where(function(*others), others), dict(zip(others, point, strict=True)))
    offsets = [x - y for x, y in zip(point, others, strict=True)]
    distance = absolute(offsets[0]) if len(point) == 1 else sqrt(add(*(offset**2 for offset in offsets)))
    return implies(condition, _epsilon_delta(region, function, point, others, distance))


@rule
def continuous_at_array(function: Term, point: Term, shape: Sequence[Term]) -> Term:
    """The same on all the arrays of a shape, with the root of the sum of the squares for a distance."""
    need(bool(shape) and all(size.sort == INT for size in shape), "continuous_at_array: this is no shape")
    other = fresh(arrow([INT] * len(shape), REAL))
    condition = substitute(continuous_where(function(other), [other], tuple(shape)), {other: point})
    squares = fold_array("sum", Array(tuple(shape), lambda *at: (point(*at) - other(*at)) ** 2))
    return implies(condition, _epsilon_delta(lam([other], TRUE), function, [point], [other], sqrt(squares)))


def accumulates(region: Term, point: Term) -> Term:
    """That other points of the set come arbitrarily close."""
    y, radius = fresh(), fresh()
    near = and_(region(y), lt(0, absolute(y - point)), lt(absolute(y - point), radius))
    return forall([radius], implies(lt(0, radius), exists([y], near)))


@rule
def differentiation(region: Term, function: Term, point: Term) -> Term:
    """Where a function is smooth, it has the derivative that calculus gives, within any set that accumulates there."""
    x = fresh()
    value, smooth = (substitute(part, {x: point}) for part in derivative(function(x), x))
    interior = substitute(Direction({x: ONE}).nearby(region(x)), {x: point})
    arguments = region, function, point
    conclusion = and_(make("differentiable", *arguments), eq(make("deriv", *arguments), value))
    return implies(and_(smooth, region(point), or_(interior, accumulates(region, point))), conclusion)
