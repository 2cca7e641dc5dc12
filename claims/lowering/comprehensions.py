"""Everything that binds a name over a domain: quantifiers, sums, extrema, integrals and array comprehensions."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from lemmacheck.claims import syntax
from lemmacheck.claims.core.signature import INT, REAL
from lemmacheck.claims.core.signs import nonnegative
from lemmacheck.claims.core.terms import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Term,
    absolute,
    add,
    and_,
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
    make,
    maximum,
    minimum,
    mul,
    named,
    not_,
    or_,
)
from lemmacheck.claims.lowering.context import Context, Scope
from lemmacheck.claims.lowering.measure import Region
from lemmacheck.claims.lowering.sets import Element, Interval, Range, Set, unrestricted
from lemmacheck.claims.lowering.values import (
    Array,
    Extended,
    Mismatch,
    Numeric,
    Value,
    build,
    each,
    entry_of,
    replaced,
    shape_of,
    stack,
)


@contextmanager
def _elements(context: Context, domain: Set) -> Iterator[list[Element]]:
    """The members one by one if they are few, and else a generic one."""
    listed = domain.listed()
    too_many = isinstance(unrestricted(domain), Range) and context.copies * len(listed or ()) > context.max_copies
    elements = listed if listed and not too_many else [domain.element()]
    context.copies *= len(elements)
    try:
        yield elements
    finally:
        context.copies //= len(elements)


def quantifier(context: Context, node: syntax.Quantifier, scope: Scope) -> Term:
    if not node.bindings:
        return context.truth(context.lower(node.body, scope))
    first, rest = node.bindings[0], replace(node, bindings=node.bindings[1:])
    parts = []
    with _elements(context, context.domain(first.domain, scope)) as elements:
        for variables, value, guard in elements:
            with context.under(guard, variables):
                body = quantifier(context, rest, {**scope, first.name: value})
            universal = node.kind == "forall"
            parts.append(forall(variables, implies(guard, body)) if universal else exists(variables, and_(guard, body)))
    return and_(*parts) if node.kind == "forall" else or_(*parts)


def vector(context: Context, values: Sequence[Value]) -> Array:
    items = [context.numeric(value) for value in values]
    if not items or len(shape_of(items[0])) > 1:
        raise Mismatch(
            "an array holds one or more numbers, or rows of numbers", "use a function for a list of matrices"
        )
    for item in items[1:]:
        context.match_shapes(shape_of(items[0]), shape_of(item), "the rows must have one length")
    return stack(items)


def _independent(value: Numeric, index: Term) -> Numeric:
    if any(index in size.free for size in shape_of(value)):
        raise Mismatch("the shape of this array changes with the index", "pad the arrays to one length")
    return value


def comprehension(context: Context, node: syntax.Comprehension, scope: Scope) -> Array:
    domain = context.domain(node.binding.domain, scope)
    if not isinstance(domain, Range) or domain.low is None or domain.high is None:
        raise Mismatch("an array is built over a finite range", "write [t for i in 1..n]")
    low, size = domain.low, context.size(domain.high - domain.low + 1 if domain.low is not ONE else domain.high)
    items = []
    with _elements(context, domain) as elements:
        for variables, value, guard in elements:
            with context.under(guard, variables):
                items.append(context.numeric(context.lower(node.body, {**scope, node.binding.name: value})))
    listed = vector(context, items)
    if not elements[0].variables:
        return listed
    (index,) = elements[0].variables
    body = _independent(items[0], index)
    return Array((size, *shape_of(body)), lambda i, *rest: entry_of(replaced(body, index, i + (low - 1)), rest))


def binder(context: Context, node: syntax.Binder, scope: Scope) -> Value:
    if node.kind in ("max", "min", "sup", "inf"):
        return _extremum(context, node, scope)
    return _integral(context, node, scope) if node.kind == "integral" else _accumulation(context, node, scope)


def _guard(context: Context, node: syntax.Binder, scope: Scope) -> Term:
    return TRUE if node.guard is None else context.truth(context.lower(node.guard, scope))


def _masked(guard: Term, value: Numeric, unit: Term) -> Numeric:
    return each(lambda entry: ite(guard, entry, unit), value)


def _accumulation(context: Context, node: syntax.Binder, scope: Scope) -> Value:
    """A sum, a product or a count."""
    op, unit, combine = ("prod", ONE, mul) if node.kind == "prod" else ("sum", ZERO, add)
    if not node.bindings:
        with context.under(guard := _guard(context, node, scope)):
            body = context.lower(node.body, scope)
            entry = ite(context.truth(body), 1, 0) if node.kind == "count" else context.numeric(body)
        return _masked(guard, context.scalar(entry) if op == "prod" else entry, unit)

    first, rest = node.bindings[0], replace(node, bindings=node.bindings[1:])
    domain, parts = context.domain(first.domain, scope), []
    with _elements(context, domain) as elements:
        for variables, value, guard in elements:
            with context.under(guard, variables):
                parts.append(context.numeric(_accumulation(context, rest, {**scope, first.name: value})))
    if not elements[0].variables:
        for part in parts:
            context.match_shapes(shape_of(parts[0]), shape_of(part))
        return context.entrywise(combine, *(_masked(e.guard, x, unit) for e, x in zip(elements, parts, strict=True)))

    hull = unrestricted(domain)
    if isinstance(hull, Interval) and not isinstance(hull, Range):
        raise Mismatch(f"{node.kind} runs over integers or a finite set", "write a..b, or use integral")
    if not isinstance(hull, Range) or hull.low is None or (hull.high is None and op == "prod"):
        stand_in = context.unknown(f"a {node.kind} over such a domain")
        return each(lambda _: stand_in, parts[0])
    (index,), low, high = elements[0].variables, hull.low, hull.high
    summand = _independent(parts[0] if domain is hull else _masked(elements[0].guard, parts[0], unit), index)
    if high is None:
        return _series(context, low, lam([index], context.scalar(summand)))

    def total(*at: Term) -> Term:
        return make(op, low, high, function([INT], lambda i: entry_of(replaced(summand, index, i), at)))

    return build(shape_of(summand), total)


def convergence(low: Term, terms: Term) -> Term:
    value, eps, start, n = make("series", low, terms), fresh(), fresh(), fresh(INT)
    close = forall([n], implies(lt(start, n), lt(absolute(make("sum", low, n, terms) - value), eps)))
    return named("converges", forall([eps], implies(lt(0, eps), exists([start], close))), low, terms)


def _series(context: Context, low: Term, terms: Term) -> Extended:
    value, converges, n = make("series", low, terms), convergence(low, terms), fresh(INT)
    context.require(or_(forall([n], implies(le(low, n), nonnegative(terms(n)))), converges))
    return Extended(value, above=not_(converges))


def _integral(context: Context, node: syntax.Binder, scope: Scope) -> Value:
    if not node.bindings:
        with context.under(guard := _guard(context, node, scope)):
            return ite(guard, context.scalar(context.lower(node.body, scope)), 0)
    first, rest = node.bindings[0], replace(node, bindings=node.bindings[1:])
    region = Region(context.domain(first.domain, scope))
    integrand = region.almost_everywhere(lambda x: context.scalar(_integral(context, rest, {**scope, first.name: x})))
    integrand = context.scalar(integrand)
    integrable = region.notion("integrable", integrand)
    context.require(region.notion("measurable", integrand))
    context.require(or_(region.notion("almost_all", nonnegative(integrand)), integrable))
    return Extended(region.notion("integral", integrand), above=not_(integrable))


class _Case(NamedTuple):
    """Some of the values that an extremum runs over. `ranges` are the domains of the variables."""

    variables: tuple[Term, ...]
    ranges: tuple[Set, ...]
    guard: Term
    value: Term


def _cases(context: Context, node: syntax.Binder, scope: Scope) -> list[_Case]:
    if not node.bindings:
        with context.under(guard := _guard(context, node, scope)):
            return [_Case((), (), guard, context.scalar(context.lower(node.body, scope)))]
    first, rest = node.bindings[0], replace(node, bindings=node.bindings[1:])
    domain, cases = context.domain(first.domain, scope), []
    with _elements(context, domain) as elements:
        for variables, value, guard in elements:
            with context.under(guard, variables):
                inner = _cases(context, rest, {**scope, first.name: value})
            ranges = (domain,) if variables else ()
            cases += [_Case(variables + c.variables, ranges + c.ranges, and_(guard, c.guard), c.value) for c in inner]
    return cases


def _ends(domain: Set) -> tuple[Term, Term] | None:
    return (domain.low, domain.high) if isinstance(domain, Range) and domain.low and domain.high else None


def _extremum(context: Context, node: syntax.Binder, scope: Scope) -> Value:
    sign = 1 if node.kind in ("max", "sup") else -1
    cases = [case._replace(value=sign * case.value) for case in _cases(context, node, scope)]

    def somewhere(claim: Callable[[Term], Term]) -> Term:
        return or_(*(exists(case.variables, and_(case.guard, claim(case.value))) for case in cases))

    over_one_range = node.guard is None and len(node.bindings) == len(cases[0].ranges) == 1
    if over_one_range and (ends := _ends(cases[0].ranges[0])):
        context.require(le(*ends))
        return sign * make("largest", *ends, lam(cases[0].variables, cases[0].value))
    context.require(somewhere(lambda _: TRUE))
    if not any(case.variables for case in cases):
        present = [case for case in cases if case.guard is not FALSE] or cases
        least = minimum(*(case.value for case in present))
        return sign * maximum(*(ite(case.guard, case.value, least) for case in present))

    value = make("sup", function([REAL], lambda y: somewhere(lambda x: eq(y, x))))
    if len(cases) == 1:
        variables, _, guard, body = cases[0]
        value = named("sup", value, lam(variables, guard), lam(variables, body))
    if all(_ends(domain) for case in cases for domain in case.ranges):
        return sign * value
    bound = fresh()
    bounds_all = not_(somewhere(lambda x: lt(bound, x)))
    if node.kind in ("max", "min"):
        attained = exists([bound], and_(bounds_all, somewhere(lambda x: eq(bound, x))))
        context.require(named("attained", attained, *value.args[1:]) if value.op == "named" else attained)
        return sign * value
    bounded = exists([bound], bounds_all)
    unbounded = not_(named("bounded above", bounded, *value.args[1:]) if value.op == "named" else bounded)
    return Extended(value, above=unbounded) if sign == 1 else Extended(-value, below=unbounded)
