"""Everything that binds a name over a domain: quantifiers, sums, extrema, integrals and array comprehensions."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial, reduce
from typing import Final, NamedTuple

from lemmacheck.claims import syntax
from lemmacheck.claims.core.signature import INT, REAL
from lemmacheck.claims.core.signs import NONNEGATIVE, nonnegative, signs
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
    substitute,
    subterms,
)
from lemmacheck.claims.lowering import complex_arrays
from lemmacheck.claims.lowering.arrays import identity
from lemmacheck.claims.lowering.complex_numbers import Pair, running_product, scalar_parts, times
from lemmacheck.claims.lowering.context import Context, Scope, guarded
from lemmacheck.claims.lowering.evident import factors, slope
from lemmacheck.claims.lowering.grids import Grid, grid
from lemmacheck.claims.lowering.measure import Region
from lemmacheck.claims.lowering.partiality import exact, sought
from lemmacheck.claims.lowering.products import ordered_product
from lemmacheck.claims.lowering.sets import Element, Interval, Range, Set, finite_ends, unrestricted
from lemmacheck.claims.lowering.spectrum import Spectrum
from lemmacheck.claims.lowering.values import (
    Array,
    Complex,
    Extended,
    Mismatch,
    Numeric,
    Value,
    build,
    by_parts,
    each,
    entry_of,
    least_upper_bound,
    parts_of,
    replaced,
    shape_of,
    stack,
)

_DIVERGENT: Final = "A series may be infinite only if no term is negative: negate it, or split off its first terms."
_IMPROPER: Final = (
    "An integral is Lebesgue's, and is infinite only if the integrand is not negative: take a limit instead."
)
_NO_TERMS: Final = "The language has no supremum or infimum of the empty set: state that case by itself."


def _generic(domain: Set) -> Element:
    """An eigenvalue goes by its index, so that evaluation can run through them all."""
    return domain.parametrised() if isinstance(domain, Spectrum) else domain.element()


@contextmanager
def _elements(context: Context, domain: Set) -> Iterator[list[Element]]:
    """The members one by one if they are few, and else a generic one."""
    listed = domain.listed()
    too_many = isinstance(unrestricted(domain), Range) and context.copies * len(listed or ()) > context.max_copies
    elements = listed if listed and not too_many else [_generic(domain)]
    context.copies *= len(elements)
    try:
        yield elements
    finally:
        context.copies //= len(elements)


def quantifier(context: Context, node: syntax.Quantifier, scope: Scope) -> Term:
    if not node.bindings:
        return context.truth(context.lower(node.body, scope))
    first, rest = node.bindings[0], replace(node, bindings=node.bindings[1:])
    cases, bodies = [], []
    with _elements(context, context.domain(first.domain, scope)) as elements:
        for element in elements:
            with context.captured(element.guard, element.variables) as conditions:
                bodies.append(quantifier(context, rest, {**scope, first.name: element.value}))
            cases.append((element, conditions))
    if node.kind == "forall":
        for (variables, _, guard), conditions in cases:
            context.conditions += guarded(conditions, guard, variables)
        return and_(*(forall(e.variables, implies(e.guard, body)) for e, body in zip(elements, bodies, strict=True)))
    if sought(context, cases):
        bodies = [and_(exact(conditions), body) for (_, conditions), body in zip(cases, bodies, strict=True)]
    return or_(*(exists(e.variables, and_(e.guard, body)) for e, body in zip(elements, bodies, strict=True)))


def vector(context: Context, values: Sequence[Value]) -> Array:
    items = [context.numeric(value) for value in values]
    if not items or len(shape_of(items[0])) > 2:
        raise Mismatch("an array holds one or more numbers, rows or matrices", "use a function for more axes")
    for item in items[1:]:
        context.match_shapes(shape_of(items[0]), shape_of(item), "the rows must have one length")
    return stack(items)


def _independent(value: Numeric, index: Term) -> Numeric:
    if any(index in size.free for size in shape_of(value)):
        raise Mismatch("the shape of this array changes with the index", "pad the arrays to one length")
    return value


def comprehension(context: Context, node: syntax.Comprehension, scope: Scope) -> Value:
    domain = context.domain(node.binding.domain, scope)
    if not isinstance(domain, Range) or domain.low is None or domain.high is None:
        raise Mismatch("an array is built over a finite range", "write [t for i in 1..n]")
    size = context.length(domain.high - domain.low + 1 if domain.low is not ONE else domain.high)
    return tabulated(context, domain, size, lambda index: context.lower(node.body, {**scope, node.binding.name: index}))


def tabulated(context: Context, domain: Range, size: Term, item: Callable[[Value], Value]) -> Value:
    """The array with an entry or a row for each member of a range that is not empty."""
    low, items = domain.low or ONE, []
    with _elements(context, domain) as elements:
        for variables, value, guard in elements:
            with context.under(guard, variables):
                items.append(by_parts(context.numeric, item(value)))

    def table(*parts: Value) -> Array:
        listed = vector(context, parts)
        if not elements[0].variables:
            return listed
        (index,) = elements[0].variables
        body = _independent(context.numeric(parts[0]), index)
        return Array((size, *shape_of(body)), lambda i, *rest: entry_of(replaced(body, index, i + (low - 1)), rest))

    return by_parts(table, *items)


def binder(context: Context, node: syntax.Binder, scope: Scope) -> Value:
    if node.kind == "matrix_product":
        return _matrix_product(context, node, scope)
    if node.kind in ("max", "min", "sup", "inf"):
        return _extremum(context, node, scope)
    return _integral(context, node, scope) if node.kind == "integral" else _accumulation(context, node, scope)


def _guard(context: Context, node: syntax.Binder, scope: Scope) -> Term:
    return TRUE if node.guard is None else context.truth(context.lower(node.guard, scope))


def _masked(guard: Term, value: Numeric, unit: Term) -> Numeric:
    return each(lambda entry: ite(guard, entry, unit), value)


def _accumulation(context: Context, node: syntax.Binder, scope: Scope) -> Value:
    """A sum, a product or a count."""
    if not node.bindings:
        with context.under(guard := _guard(context, node, scope)):
            body = context.lower(node.body, scope)
            entry = ite(context.truth(body), 1, 0) if node.kind == "count" else by_parts(context.numeric, body)
        if node.kind == "prod":
            return by_parts(lambda x, unit: ite(guard, context.scalar(x), context.scalar(unit)), entry, ONE)
        return by_parts(lambda x: _masked(guard, context.numeric(x), ZERO), entry)

    first, rest = node.bindings[0], replace(node, bindings=node.bindings[1:])
    domain, parts = context.domain(first.domain, scope), []
    with _elements(context, domain) as elements:
        for variables, value, guard in elements:
            with context.under(guard, variables):
                parts.append(by_parts(context.numeric, _accumulation(context, rest, {**scope, first.name: value})))
    if not any(isinstance(part, Complex) for part in parts):
        return _accumulated(context, node, domain, elements, *parts)
    if node.kind == "prod":
        return _complex_product(context, node, domain, elements, [scalar_parts(context, part) for part in parts])
    return by_parts(partial(_accumulated, context, node, domain, elements, is_part=True), *parts)


def _complex_product(
    context: Context, node: syntax.Binder, domain: Set, elements: Sequence[Element], factors: Sequence[Pair]
) -> Value:
    variables, hull = elements[0].variables, unrestricted(domain)
    masked = [(ite(e.guard, a, 1), ite(e.guard, b, 0)) for e, (a, b) in zip(elements, factors, strict=True)]
    if not variables:
        return Complex(*reduce(times, masked))

    def at(point: Sequence[Term]) -> Pair:
        values, (a, b) = dict(zip(variables, point, strict=True)), factors[0] if domain is hull else masked[0]
        return substitute(a, values), substitute(b, values)

    if (points := grid(domain)) and points.is_whole == (domain is hull):
        context.has_grids = True
        return Complex(*running_product(points.last + 1, lambda m: at(points.point(m - 1))))
    if ends := _ends(hull):
        return Complex(*running_product(ends[1] - (ends[0] - 1), lambda m: at([m + (ends[0] - 1)])))
    _accumulated(context, node, domain, elements, factors[0][0])  # For its errors.
    return Complex(*(context.unknown("a prod over such a domain") for _ in range(2)))


def _accumulated(
    context: Context,
    node: syntax.Binder,
    domain: Set,
    elements: Sequence[Element],
    *terms: Value,
    is_part: bool = False,
) -> Value:
    """Of real terms, one for each element. `is_part` says that they are parts of complex ones."""
    op, unit, combine = ("prod", ONE, mul) if node.kind == "prod" else ("sum", ZERO, add)
    parts = [context.numeric(term) for term in terms]
    if not elements[0].variables:
        for part in parts:
            context.match_shapes(shape_of(parts[0]), shape_of(part))
        return context.entrywise(combine, *(_masked(e.guard, x, unit) for e, x in zip(elements, parts, strict=True)))

    hull = unrestricted(domain)
    if isinstance(hull, Interval) and not isinstance(hull, Range):
        raise Mismatch(f"{node.kind} runs over integers or a finite set", "write a..b, or use integral")
    if points := grid(domain):
        return _over_grid(context, op, points, elements[0], parts[0])
    if not isinstance(hull, Range) or hull.low is None or (hull.high is None and op == "prod"):
        stand_in = context.unknown(f"a {node.kind} over such a domain")
        return each(lambda _: stand_in, parts[0])
    (index,), low, high = elements[0].variables, hull.low, hull.high
    summand = _independent(parts[0] if domain is hull else _masked(elements[0].guard, parts[0], unit), index)
    if high is None and is_part:
        context.require_existence(convergence(low, sequence := lam([index], context.scalar(summand))))
        return make("series", low, sequence)
    if high is None:
        return _series(context, low, lam([index], context.scalar(summand)))

    def total(*at: Term) -> Term:
        return make(op, low, high, function([INT], lambda i: entry_of(replaced(summand, index, i), at)))

    return build(shape_of(summand), total)


def _over_grid(context: Context, op: str, points: Grid, generic: Element, summand: Numeric) -> Numeric:
    context.has_grids = True
    for variable in generic.variables:
        _independent(summand, variable)
    if not points.is_whole:
        summand = _masked(generic.guard, summand, ONE if op == "prod" else ZERO)

    def total(*at: Term) -> Term:
        def term(number: Term) -> Term:
            return substitute(
                entry_of(summand, stand_ins), dict(zip(generic.variables, points.point(number), strict=True))
            )

        stand_ins = [index if index.op == "num" else fresh(INT) for index in at]
        indices = {stand_in: index for stand_in, index in zip(stand_ins, at, strict=True) if index.op != "num"}
        return substitute(make(op, ZERO, points.last, function([INT], term)), indices)

    return build(shape_of(summand), total)


def _matrix_product(context: Context, node: syntax.Binder, scope: Scope) -> Value:
    first, *others = node.bindings
    domain = context.domain(first.domain, scope)
    if others or not (ends := finite_ends(domain)):
        raise Mismatch("a product of matrices runs over one finite range", "write matrix_product(A(i) for i in a..b)")
    (index,), _, in_range = domain.element()
    inner = {**scope, first.name: index}
    with context.under(in_range, [index]), context.under(guard := _guard(context, node, inner)):
        body = by_parts(
            lambda x: context.square(_independent(context.numeric(x), index)), context.lower(node.body, inner)
        )
    size, before = context.square(parts_of(body)[0]).shape[0], ends[0] - 1
    masked = by_parts(partial(context.entrywise, partial(ite, guard)), body, identity(size))

    def factor(m: Term) -> Value:
        return by_parts(lambda part: replaced(context.numeric(part), index, m + before), masked)

    if isinstance(body, Complex):
        return complex_arrays.ordered_product(context, size, ends[1] - before, factor)
    return ordered_product(context, size, ends[1] - before, lambda m: context.array(factor(m)))


def convergence(low: Term, terms: Term) -> Term:
    value, eps, start, n = make("series", low, terms), fresh(), fresh(), fresh(INT)
    close = forall([n], implies(lt(start, n), lt(absolute(make("sum", low, n, terms) - value), eps)))
    return named("converges", forall([eps], implies(lt(0, eps), exists([start], close))), low, terms)


def _series(context: Context, low: Term, terms: Term) -> Extended:
    value, converges, n = make("series", low, terms), convergence(low, terms), fresh(INT)
    has_value = or_(forall([n], implies(le(low, n), nonnegative(terms(n)))), converges)
    if _alternates(terms(n), n):
        context.require_existence(has_value)
    else:
        # Partial sums that leave every bounded set for good might tend to inf or -inf, as they do if nothing waves.
        bound, start = fresh(), fresh()
        is_back = and_(lt(start, n), le(absolute(make("sum", low, n, terms)), bound))
        returns = exists([bound], forall([start], exists([n], is_back))) if _waves(terms(n), n) else FALSE
        context.require_existence(has_value, _DIVERGENT, and_(not_(has_value), returns))
    return Extended(value, above=not_(converges))


def _waves(term: Term, variable: Term) -> list[Term]:
    """The parts that may change their sign again and again."""
    moving = (part for part in subterms(term) if variable in part.free)
    return [
        part
        for part in moving
        if part.op in ("sin", "cos", "floor", "apply")
        or (part.op == "pow" and variable in part.args[1].free and not signs(part.args[0]) <= NONNEGATIVE)
    ]


def _alternates(term: Term, index: Term) -> bool:
    """Whether one factor is like (-1)^k, and nothing else waves. Such a series does not tend to inf or -inf."""
    match _waves(term, index):
        case [wave] if wave.op == "pow" and wave in factors(term):
            return wave.args[0].op == "num" and slope(wave.args[1], index) in (1, -1)
    return False


def _integral(context: Context, node: syntax.Binder, scope: Scope) -> Value:
    if not node.bindings:
        with context.under(guard := _guard(context, node, scope)):
            return ite(guard, context.scalar(context.lower(node.body, scope)), 0)
    first, rest = node.bindings[0], replace(node, bindings=node.bindings[1:])
    region = Region(context.domain(first.domain, scope))
    integrand = region.almost_everywhere(lambda x: context.scalar(_integral(context, rest, {**scope, first.name: x})))
    integrand = context.scalar(integrand)
    integrable = region.notion("integrable", integrand)
    context.require_existence(region.notion("measurable", integrand))
    has_value = or_(region.notion("almost_all", nonnegative(integrand)), integrable)
    # It is inf - inf if both parts diverge. Waves may still cancel, as in an improper integral of sin(x)/x.
    parts = (not_(region.notion("integrable", maximum(sign * integrand, ZERO))) for sign in (1, -1))
    blame = FALSE if _waves(integrand, region.variable) else and_(*parts)
    context.require_existence(has_value, _IMPROPER, blame)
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
    if isinstance(domain, Spectrum):
        return (ONE, domain.matrix.shape[0]) if domain.is_whole else None
    return finite_ends(domain)


def _extremum(context: Context, node: syntax.Binder, scope: Scope) -> Value:
    sign = 1 if node.kind in ("max", "sup") else -1
    cases = [case._replace(value=sign * case.value) for case in _cases(context, node, scope)]

    def somewhere(claim: Callable[[Term], Term]) -> Term:
        return or_(*(exists(case.variables, and_(case.guard, claim(case.value))) for case in cases))

    limit = _NO_TERMS if node.kind in ("sup", "inf") else ""
    over_one_range = node.guard is None and len(node.bindings) == len(cases[0].ranges) == 1
    if over_one_range and (ends := _ends(cases[0].ranges[0])):
        context.require(le(*ends), limit)
        return sign * make("largest", *ends, lam(cases[0].variables, cases[0].value))
    context.require(somewhere(lambda _: TRUE), limit)
    if not any(case.variables for case in cases):
        present = [case for case in cases if case.guard is not FALSE] or cases
        least = minimum(*(case.value for case in present))
        return sign * maximum(*(ite(case.guard, case.value, least) for case in present))

    if len(cases) == 1:
        value = least_upper_bound(cases[0].variables, cases[0].guard, cases[0].value)
    else:
        value = make("sup", function([REAL], lambda y: somewhere(lambda x: eq(y, x))))
    if all(_ends(domain) for case in cases for domain in case.ranges):
        return sign * value
    bound = fresh()
    bounds_all = not_(somewhere(lambda x: lt(bound, x)))
    if node.kind in ("max", "min"):
        attained = exists([bound], and_(bounds_all, somewhere(lambda x: eq(bound, x))))
        context.require_existence(named("attained", attained, *value.args[1:]) if value.op == "named" else attained)
        return sign * value
    bounded = exists([bound], bounds_all)
    unbounded = not_(named("bounded above", bounded, *value.args[1:]) if value.op == "named" else bounded)
    return Extended(value, above=unbounded) if sign == 1 else Extended(-value, below=unbounded)
