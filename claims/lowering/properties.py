"""What `f is P on D` says. Apart from Lebesgue's notions, each property is spelled out with quantifiers."""

import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Final, NamedTuple

from lemmacheck.claims.core.signature import BOOL
from lemmacheck.claims.core.terms import (
    FALSE,
    ONE,
    Term,
    and_,
    between,
    eq,
    exists,
    forall,
    fresh,
    implies,
    lam,
    le,
    lt,
    named,
    not_,
    subterms,
)
from lemmacheck.claims.lowering.arrays import length
from lemmacheck.claims.lowering.context import Context
from lemmacheck.claims.lowering.derivatives import Germ, derivative_of
from lemmacheck.claims.lowering.measure import Region
from lemmacheck.claims.lowering.partiality import natural_domain
from lemmacheck.claims.lowering.sets import Interval, Set, finite_part, unrestricted
from lemmacheck.claims.lowering.values import (
    INFINITY,
    UNROLL,
    Function,
    Numeric,
    Value,
    each,
    shape_of,
)

_NO_DOMAIN: Final = "Say where the function has this property, as in `f is continuous on (0, inf)`."


class _Sample(NamedTuple):
    """A generic point of the domain, and the function's value there."""

    variables: tuple[Term, ...]
    guard: Term
    x: Numeric
    y: Numeric

    def always(self, claim: Term) -> Term:
        return forall(self.variables, implies(self.guard, claim))


class Restriction:
    """A function on a domain."""

    def __init__(self, context: Context, function: Function, domain: Set) -> None:
        self.context, self.function, self.domain = context, function, domain

    def sample(self) -> _Sample:
        """The function needs a value at every point."""
        variables, x, guard = self.domain.element()
        with self.context.under(guard, variables):
            return _Sample(variables, guard, self.context.numeric(x), self.context.numeric(self.function.call(x)))

    def inside(self, x: Numeric) -> Numeric:
        """The value at a point that is known to be in the domain."""
        with self.context.captured():
            return self.context.numeric(self.function.call(x))

    def pair(self) -> tuple[_Sample, _Sample]:
        variables, x, guard = self.domain.element()
        point = self.context.numeric(x)
        return self.sample(), _Sample(variables, guard, point, self.inside(point))

    def distance(self, first: Numeric, second: Numeric) -> Term:
        return length(self.context.entrywise(operator.sub, first, second))

    def labelled(self, notion: str, sample: _Sample, meaning: Term, *parameters: Term) -> Term:
        """The label holds the domain and the function, if its values are numbers, and then the parameters."""
        if not isinstance(sample.y, Term):
            return meaning
        return named(notion, meaning, lam(sample.variables, sample.guard), lam(sample.variables, sample.y), *parameters)


@contextmanager
def restricted(context: Context, function: Function, notion: str, on: Set | None) -> Iterator[Restriction]:
    """The function on the domain that a property speaks of. If none was named, gaps in ours are not held against it."""
    if domain := on or function.domain:
        yield Restriction(context, function, finite_part(domain))
        return
    domain = Interval(context) if notion == "differentiable_at" else natural_domain(context, function)
    with context.captured() as conditions:
        yield Restriction(context, function, domain)
    for condition in conditions:
        is_pointwise = any(part.op in ("forall", "almost_all") for part in subterms(condition.formula))
        context.conditions.append(condition._replace(limit=_NO_DOMAIN, blame=FALSE) if is_pointwise else condition)


def _continuous(uniformly: bool, f: Restriction) -> Term:
    (p, q), eps, delta = f.pair(), fresh(), fresh()
    close = q.always(implies(lt(f.distance(p.x, q.x), delta), lt(f.distance(p.y, q.y), eps)))
    modulus = exists([delta], and_(lt(0, delta), p.always(close) if uniformly else close))
    meaning = forall([eps], implies(lt(0, eps), modulus))
    return (
        f.labelled("uniformly_continuous", p, meaning) if uniformly else f.labelled("continuous", p, p.always(meaning))
    )


def lipschitz(f: Restriction, constant: Value | None = None) -> Term:
    slope = fresh() if constant is None else f.context.scalar(constant)
    p, q = f.pair()
    meaning = p.always(q.always(le(f.distance(p.y, q.y), slope * f.distance(p.x, q.x))))
    meaning = f.labelled("lipschitz", p, meaning, slope)
    return exists([slope], meaning) if constant is None else meaning


def _bounded(f: Restriction) -> Term:
    p, bound = f.sample(), fresh()
    return f.labelled("bounded", p, exists([bound], p.always(le(length(p.y), bound))))


def _convex(notion: str, f: Restriction) -> Term:
    (p, q), t = f.pair(), fresh()
    middle = f.context.entrywise(lambda a, b: t * a + (1 - t) * b, p.x, q.x)
    value, chord = f.context.scalar(f.inside(middle)), t * f.context.scalar(p.y) + (1 - t) * f.context.scalar(q.y)
    ordered = le(value, chord) if notion == "convex" else le(chord, value)
    meaning = forall([t], implies(and_(between(0, t, 1), f.domain.contains(middle)), ordered))
    return f.labelled(notion, p, p.always(q.always(meaning)))


def _monotone(notion: str, f: Restriction) -> Term:
    p, q = f.pair()
    relation = lt if notion.startswith("strictly") else le
    low, high = (p.y, q.y) if notion.endswith("increasing") else (q.y, p.y)
    meaning = implies(relation(f.context.scalar(p.x), f.context.scalar(q.x)), f.context.compare(relation, low, high))
    return f.labelled(notion, p, p.always(q.always(meaning)))


def _injective(f: Restriction) -> Term:
    p, q = f.pair()
    return p.always(q.always(implies(not_(f.context.compare(eq, p.x, q.x)), not_(f.context.compare(eq, p.y, q.y)))))


def _symmetric(sign: int, f: Restriction) -> Term:
    p = f.sample()
    mirrored = each(operator.neg, p.x)
    f.context.require(p.always(f.domain.contains(mirrored)))
    return p.always(f.context.compare(eq, f.inside(mirrored), each(lambda y: sign * y, p.y)))


def _differentiable(f: Restriction, order: Value = ONE) -> Term:
    p, times = f.sample(), f.context.integer(order)
    f.context.require(le(0, times))
    if times.op != "num" or times.data > (2 if shape_of(p.x) else UNROLL):
        return f.context.unknown("differentiability of variable or high order", BOOL)
    if isinstance(hull := unrestricted(f.domain), Interval):
        f.context.one_sided += [end for end in (hull.low, hull.high) if end]
    current, claims = f.function, []
    for _ in range(int(times.data)):
        claims.append(p.always(Germ(f.context, current, f.domain, p.x).differentiable()))
        current = derivative_of(f.context, current, f.domain)
    return f.labelled("differentiable", p, and_(*claims), times)


def _differentiable_at(f: Restriction, point: Value) -> Term:
    germ = Germ(f.context, f.function, f.domain, f.context.numeric(point))
    germ.require_values()
    return germ.differentiable()


def _almost_everywhere(f: Restriction) -> tuple[Region, Numeric]:
    region = Region(f.domain)
    return region, region.almost_everywhere(lambda x: f.context.numeric(f.function.call(x)))


def _lebesgue(op: str, f: Restriction) -> Term:
    region, values = _almost_everywhere(f)
    return region.each_entry(op, values)


def _essentially_bounded(f: Restriction) -> Term:
    (region, values), bound = _almost_everywhere(f), fresh()
    return exists([bound], region.notion("almost_all", le(length(values), bound)))


def _true_almost_everywhere(f: Restriction) -> Term:
    region = Region(f.domain)
    holds = region.almost_everywhere(lambda x: f.context.truth(f.function.call(x)))
    return region.notion("almost_all", f.context.truth(holds))


def _lp(f: Restriction, order: Value) -> Term:
    region, values = _almost_everywhere(f)
    measurable = region.each_entry("measurable", values)
    if order == INFINITY:
        return and_(measurable, _essentially_bounded(f))
    f.context.require(lt(0, p := f.context.scalar(order)))
    return and_(measurable, region.notion("integrable", length(values) ** p))


PROPERTIES: Final[dict[str, Callable[..., Term]]] = {
    "continuous": partial(_continuous, False),
    "uniformly_continuous": partial(_continuous, True),
    "differentiable": _differentiable,
    "differentiable_at": _differentiable_at,
    "lipschitz": lipschitz,
    "bounded": _bounded,
    **{notion: partial(_convex, notion) for notion in ("convex", "concave")},
    **{
        notion: partial(_monotone, notion)
        for notion in ("increasing", "decreasing", "strictly_increasing", "strictly_decreasing")
    },
    "injective": _injective,
    "even": partial(_symmetric, 1),
    "odd": partial(_symmetric, -1),
    "measurable": partial(_lebesgue, "measurable"),
    "integrable": partial(_lebesgue, "integrable"),
    "essentially_bounded": _essentially_bounded,
    "true_almost_everywhere": _true_almost_everywhere,
    "lp": _lp,
}
