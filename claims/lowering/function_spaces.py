"""Norms, moduli and smoothness classes of functions."""

from collections.abc import Callable, Sequence
from typing import Final

from lemmacheck.claims.core.terms import (
    ONE,
    ZERO,
    Term,
    and_,
    exists,
    fresh,
    ite,
    lam,
    le,
    lt,
    make,
    maximum,
    named,
    not_,
)
from lemmacheck.claims.lowering.context import Context
from lemmacheck.claims.lowering.measure import Region
from lemmacheck.claims.lowering.properties import Restriction, lipschitz
from lemmacheck.claims.lowering.scalars import magnitude, raised
from lemmacheck.claims.lowering.sets import as_set, finite_ends, finite_part
from lemmacheck.claims.lowering.values import (
    INFINITY,
    Magnitude,
    Mismatch,
    Value,
    each,
    fold_array,
    least_upper_bound,
)

_NO_POINTS: Final = "The language has no supremum over the empty set: state that case by itself."
_QUASINORM: Final = "`lp_norm` needs p >= 1: write out the integral."


def supremum(notion: str, variables: Sequence[Term], guard: Term, body: Term) -> Magnitude:
    """As `sup` is lowered, under a further label."""
    value, bound = least_upper_bound(variables, guard, body), fresh()
    bounded = exists([bound], not_(exists(variables, and_(guard, lt(bound, body)))))
    return Magnitude(
        named(notion, value), not_(named("bounded above", bounded, lam(variables, guard), lam(variables, body)))
    )


def _sup_norm(context: Context, value: Value, where: Value) -> Value:
    f, domain, sizes = context.function(value), finite_part(as_set(where)), []
    for variables, point, guard in (members := domain.listed() or [domain.parametrised()]):
        with context.under(guard, variables):
            sizes.append(fold_array("largest", each(magnitude, context.numeric(f.call(point)))))
    variables, _, guard = members[0]
    context.require(not_(and_(*(not_(exists(e.variables, e.guard)) for e in members))), _NO_POINTS)
    if not variables:
        return maximum(*(ite(e.guard, size, ZERO) for e, size in zip(members, sizes, strict=True)))
    if ends := finite_ends(domain):
        return make("largest", *ends, lam(variables, sizes[0]))
    return supremum("sup_norm", variables, guard, sizes[0])


def _lp_norm(context: Context, value: Value, order: Value, where: Value) -> Value:
    if order == INFINITY:
        raise Mismatch("lp_norm needs a finite p", "write sup_norm(f, D), or say that f is essentially_bounded")
    f, p, region = context.function(value), context.scalar(order), Region(finite_part(as_set(where)))
    context.require(le(1, p), _QUASINORM, not_(lt(0, p)))
    values = region.almost_everywhere(lambda x: context.numeric(f.call(x)))
    context.require_existence(region.each_entry("measurable", values))
    integrand = fold_array("sum", each(lambda y: magnitude(y) ** p, values))
    total = region.notion("integral", integrand)
    return Magnitude(named("lp_norm", total ** (1 / p), total, p), not_(region.notion("integrable", integrand)))


def _modulus(context: Context, value: Value, radius: Value, where: Value) -> Value:
    f, t = Restriction(context, context.function(value), finite_part(as_set(where))), context.scalar(radius)
    p, q = f.pair()
    context.require(le(0, t))
    context.require(exists(p.variables, p.guard), _NO_POINTS)
    guard = and_(p.guard, q.guard, le(f.distance(p.x, q.x), t))
    return supremum("modulus", p.variables + q.variables, guard, f.distance(p.y, q.y))


def _holder(f: Restriction, exponent: Value, constant: Value) -> Term:
    alpha, factor = f.context.scalar(exponent), f.context.scalar(constant)
    if alpha.op == "num" and alpha.data > 1:
        message = "holder with an exponent above 1 can be read two ways: as a bound on the derivatives, or literally"
        raise Mismatch(message, "say that a derivative is holder, or write out the inequality")
    if alpha is ONE:
        return lipschitz(f, factor)
    f.context.require(lt(0, alpha))
    p, q = f.pair()
    bound = le(f.distance(p.y, q.y), factor * raised(f.distance(p.x, q.x), alpha))
    return named("holder", p.always(q.always(bound)))


FUNCTIONS: Final[dict[str, Callable[..., Value]]] = {"sup_norm": _sup_norm, "lp_norm": _lp_norm, "modulus": _modulus}
PROPERTIES: Final[dict[str, Callable[..., Value]]] = {"holder": _holder}
