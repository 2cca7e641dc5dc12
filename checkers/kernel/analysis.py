"""Rules about the functions that are built from the core's elementary operators."""

from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.kernel.theorem import need, rule
from lemmacheck.claims.binders import opened
from lemmacheck.claims.calculus import derivative
from lemmacheck.claims.signature import BOOL, FUNCTION, INT, REAL, Arrow, fits
from lemmacheck.claims.terms import (
    ONE,
    TRUE,
    ZERO,
    Term,
    absolute,
    and_,
    exists,
    forall,
    fresh,
    implies,
    ite,
    lam,
    le,
    lt,
    make,
    substitute,
)

_MAX_ORDER = 20
_BOREL = frozenset(
    "add mul max min pow abs floor exp log sin cos atan erf gamma ite le lt eq and or not "  # noqa: SIM905
    "sum prod largest forall exists".split()
)


@rule
def measurability(claim: Term) -> Term:
    """That a function is measurable on a set, if the parts of it that are not elementary are.

    The elementary operators are Borel functions, and binders over the integers are countable combinations. So is any
    fixed function of integers. The set is measurable if it is elementary, or else if the constant 1 is measurable on it.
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


@rule
def taylor(function: Term, centre: Term, order: int) -> Term:
    """Taylor's theorem: where a function is smooth, its polynomial of degree below `order` errs by O(h^order)."""
    need(fits(function.sort, FUNCTION) and fits(centre.sort, REAL), "taylor: not a real function and a point")
    need(type(order) is int and 1 <= order <= _MAX_ORDER, "taylor: the order is out of range")
    x, h, radius, constant = fresh(), fresh(), fresh(), fresh()
    coefficient, polynomial, smooth = function(x), ZERO, TRUE
    for degree in range(order):
        polynomial += coefficient * h**degree
        slope = derivative(coefficient, x)
        coefficient, smooth = normal(slope.value / (degree + 1)), and_(smooth, slope.smooth)
    error = function(centre + h) - substitute(polynomial, {x: centre})
    bound = forall([h], implies(lt(absolute(h), radius), le(absolute(error), constant * absolute(h) ** order)))
    return implies(substitute(smooth, {x: centre}), exists([radius, constant], and_(lt(0, radius), bound)))
