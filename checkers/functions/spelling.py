"""Notions as the claim language spells them out, for the subgoals that the methods set themselves."""

from lemmacheck.claims.core.terms import (
    ZERO,
    Term,
    absolute,
    and_,
    between,
    exists,
    forall,
    fresh,
    implies,
    lam,
    le,
    lt,
    named,
)


def closed_interval(low: Term, high: Term) -> Term:
    return lam([x := fresh()], between(low, x, high))


def bounded(region: Term, f: Term) -> Term:
    x, bound = fresh(region.data), fresh()
    return named("bounded", exists([bound], forall([x], implies(region(x), le(absolute(f(x)), bound)))), region, f)


def continuous(region: Term, f: Term) -> Term:
    x, y, eps, delta = fresh(), fresh(), fresh(), fresh()
    close = forall([y], implies(and_(region(y), lt(absolute(x - y), delta)), lt(absolute(f(x) - f(y)), eps)))
    at_x = forall([eps], implies(lt(0, eps), exists([delta], and_(lt(0, delta), close))))
    return named("continuous", forall([x], implies(region(x), at_x)), region, f)


def lipschitz(region: Term, f: Term, slope: Term) -> Term:
    x, y = fresh(), fresh()
    steady = forall([y], implies(region(y), le(absolute(f(x) - f(y)), slope * absolute(x - y))))
    return named("lipschitz", forall([x], implies(region(x), steady)), region, f, slope)


def tends_at_infinity(region: Term, f: Term, value: Term) -> Term:
    x, eps, radius = fresh(region.data), fresh(), fresh()
    close = lt(absolute(f(x) - value), eps)
    late = exists([radius], and_(lt(0, radius), forall([x], implies(and_(region(x), lt(radius, x)), close))))
    eventually = named("eventually at inf", late, region, ZERO, lam([x], close))
    return named("tends at inf", forall([eps], implies(lt(0, eps), eventually)), region, ZERO, f, lam([x], value))
