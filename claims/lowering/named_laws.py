"""Laws as values, the domain of them, and the laws that have names.

A law is a random variable that has it: a value for each seed u (see random_variables.py).

    given mu             mu(u), or mu(u)(i) for a vector        uniform(a, b)         a + (b - a) u
    normal(m, v)         m + sqrt(v) probit(u)                  normal(m, S)[i]       m[i] + gaussian(d, S, u, i)
    bernoulli(p)         coin(p, u)                             rademacher            random_sign(u)
    discrete(v, p)       v[category(n, p, u)]                   uniform_sphere(d)[i]  direction(d, u, i)
    iid(mu, n)[i]        mu at seed(u, i)                       independent(…)[i]     mu(i) at seed(u, i)

Nothing that a claim can say depends on which variable stands for a law. That is why no unknown function takes a law.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import ClassVar, Final

from lemmacheck.claims.core.signature import INT, REAL, Arrow, Sort
from lemmacheck.claims.core.signs import nonnegative
from lemmacheck.claims.core.terms import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Term,
    add,
    and_,
    between,
    eq,
    forall,
    fresh,
    function,
    ite,
    lam,
    le,
    lt,
    named,
    num,
    rebuild,
    sqrt,
    substitute,
)
from lemmacheck.claims.lowering import arrays, complex_sets
from lemmacheck.claims.lowering.context import Context
from lemmacheck.claims.lowering.grids import grid
from lemmacheck.claims.lowering.random_variables import (
    almost_surely,
    category,
    coin,
    direction,
    expected,
    gaussian,
    of_seed,
    probit,
    random_sign,
    random_variable,
    seed,
)
from lemmacheck.claims.lowering.set_kinds import space_of
from lemmacheck.claims.lowering.sets import (
    Arrays,
    Element,
    Finite,
    Interval,
    Set,
    as_set,
    finite_ends,
    finite_part,
    unrestricted,
)
from lemmacheck.claims.lowering.values import (
    Array,
    Complex,
    Mismatch,
    Numeric,
    Object,
    Shape,
    Value,
    axes_of,
    build,
    by_parts,
    describe,
    entry_of,
    everywhere,
    fold_array,
    parts_of,
    replaced,
    shape_of,
    stack,
)


@dataclass(frozen=True, eq=False)
class Law(Object):
    description = "a law"
    hint = "draw from it, as in expectation(x for x ~ mu) or law(2 * x for x ~ mu)"
    overloads: ClassVar[dict[str, Callable[..., Value]]] = {}

    #: A real or complex number or array, for a seed.
    at: Callable[[Term], Value]
    #: Whether it is a bare variable, which is measurable only because its domain says so.
    is_generic: bool = False


def as_law(value: Value) -> Law:
    if not isinstance(value, Law):
        hint = "draw from a finite set with `in`" if isinstance(value, Set) else "write one such as normal(0, 1)"
        raise Mismatch(f"expected a law, but this is {describe(value)}", hint)
    return value


@contextmanager
def seeded(context: Context) -> Iterator[Term]:
    """A seed. What is lowered inside needs a value at almost every one."""
    with context.captured() as conditions:
        yield (u := fresh())
    context.conditions += [condition.mapped(partial(of_seed, almost_surely, u)) for condition in conditions]


def real_parts(context: Context, value: Value) -> Iterator[Numeric]:
    return map(context.numeric, (value.re, value.im) if isinstance(value, Complex) else (value,))


def each_entry(context: Context, notion: Callable[..., Term], u: Term, value: Value) -> Term:
    """That every real entry of a value in the seed u is a `random_variable`, or has a `finite_mean`."""

    def throughout(part: Numeric) -> Term:
        return everywhere(shape_of(part), lambda *at: of_seed(notion, u, entry_of(part, at)))

    return and_(*map(throughout, real_parts(context, value)))


def law_of(context: Context, u: Term, value: Value) -> Law:
    return Law(lambda other: by_parts(lambda part: replaced(context.numeric(part), u, other), value))


def _equal(context: Context, left: Value, right: Value) -> Term:
    """They have the same distribution function."""
    u, below, thresholds = fresh(), [TRUE, TRUE], list[Term]()
    values = [as_law(law).at(u) for law in (left, right)]
    context.match_shapes(axes_of(values[0]), axes_of(values[1]))
    is_complex = any(isinstance(value, Complex) for value in values)
    for parts in zip(*(parts_of(value) if is_complex else [value] for value in values), strict=True):
        variables, threshold = space_of(context, parts[0]).generic()
        thresholds += variables
        below = [and_(so_far, context.compare(le, part, threshold)) for so_far, part in zip(below, parts, strict=True)]
    meaning = forall(thresholds, eq(*(expected(lam([u], ite(event, 1, 0))) for event in below)))
    scalars = [lam([u], value) for value in values if isinstance(value, Term)]
    return named("same law", meaning, *scalars) if len(scalars) == 2 else meaning


def _chosen(context: Context, condition: Term, then: Value, otherwise: Value) -> Law:
    first, second = as_law(then), as_law(otherwise)
    context.match_shapes(axes_of(first.at(ZERO)), axes_of(second.at(ZERO)), "both branches must have one shape")
    return Law(lambda u: by_parts(partial(context.entrywise, partial(ite, condition)), first.at(u), second.at(u)))


Law.overloads.update({"=": _equal, "if": _chosen})


@dataclass(frozen=True, eq=False)
class Laws(Set):
    base: Set

    @property
    def sort(self) -> Sort:
        return Arrow(REAL, self.base.sort)

    def decode(self, term: Term) -> Value:
        return Law(lambda u: self.base.decode(term(u)), is_generic=True)

    def adopt(self, value: Value) -> Value:
        law, is_real = as_law(value), not complex_sets.real_parts(self.base)
        return Law(lambda u: self.base.adopt(parts_of(law.at(u))[0] if is_real else law.at(u)))

    def encode(self, value: Value) -> list[Term]:
        raise Mismatch("no unknown function or set takes a law", "write the function out with def")

    def contains(self, value: Value) -> Term:
        law = as_law(value)
        with seeded(self.context) as u:
            inside = complex_sets.contains(self.base, draw := law.at(u))
        measurable = each_entry(self.context, random_variable, u, draw) if law.is_generic else TRUE
        return and_(measurable, of_seed(almost_surely, u, inside))


def _laws(context: Context, value: Value) -> Set:
    base = finite_part(as_set(value))
    if not isinstance(hull := unrestricted(base), Interval | Finite | Arrays | complex_sets.Complexes):
        raise Mismatch("a law is one of numbers, or of arrays of one shape", "write laws(real) or laws([0, 1]^n)")
    if isinstance(hull, Arrays):
        hull.generic()  # It notes entries that may be infinite, which the core lacks.
    return Laws(context, base)


# Named laws


def _is_diagonal(matrix: Array) -> bool:
    """Whether it evidently is, like a multiple of `eye(n)`."""
    i, j = fresh(INT), fresh(INT)

    def apart(term: Term) -> Term:
        return (
            FALSE if term in (eq(i, j), eq(j, i)) else rebuild(term, map(apart, term.args)) if i in term.free else term
        )

    return apart(matrix.entry(i, j)) is ZERO


def _normal(context: Context, mean: Value, spread: Value) -> Law:
    m, v = context.numeric(mean), context.numeric(spread)
    if isinstance(m, Term) and isinstance(v, Term):
        context.require(nonnegative(v))
        return Law(lambda u: m + sqrt(v) * probit(u))
    if len(shape_of(v)) != 2:
        raise Mismatch("a normal law of vectors takes a covariance matrix", "write normal(m, v * eye(d))")
    covariance = context.square(v)
    shape = context.match_shapes(covariance.shape[:1], shape_of(m) or covariance.shape[:1])
    if _is_diagonal(covariance):
        context.require(everywhere(shape, lambda i: nonnegative(covariance.entry(i, i))))
        return Law(
            lambda u: Array(shape, lambda i: entry_of(m, [i]) + sqrt(covariance.entry(i, i)) * probit(seed(u, i)))
        )
    context.require(arrays.PROPERTIES["psd"](context, covariance))
    return Law(lambda u: Array(shape, lambda i: entry_of(m, [i]) + gaussian(*shape, covariance.as_term(), u, i)))


def _uniform(context: Context, low: Value, high: Value) -> Law:
    context.require(lt(a := context.scalar(low), b := context.scalar(high)))
    return Law(lambda u: a + (b - a) * u)


def _uniform_sphere(context: Context, size: Value) -> Law:
    context.require(le(1, d := context.integer(size)))
    return Law(lambda u: Array((d,), partial(direction, d, u)))


def _bernoulli(context: Context, chance: Value) -> Law:
    context.require(between(0, p := context.scalar(chance), 1))
    return Law(partial(coin, p))


def _categorical(context: Context, weights: Value) -> Law:
    p = context.array(weights, 1)
    context.require(and_(everywhere(p.shape, lambda i: nonnegative(p.entry(i))), eq(fold_array("sum", p), 1)))
    return Law(partial(category, *p.shape, p.as_term()))


def _picked(context: Context, values: Value, index: Callable[[Term], Value]) -> Law:
    def item(u: Term, part: Value) -> Value:
        assert isinstance(part, Array)
        return build(part.shape[1:], partial(part.entry, context.scalar(index(u))))

    return Law(lambda u: by_parts(partial(item, u), values))


def _discrete(context: Context, values: Value, weights: Value) -> Law:
    if not isinstance(parts_of(values)[0], Array):
        raise Mismatch(f"expected an array of values, but this is {describe(values)}", "write discrete([a, b], p)")
    context.match_shapes(axes_of(values)[:1], context.array(weights, 1).shape, "each value takes one probability")
    return _picked(context, values, _categorical(context, weights).at)


def side_by_side(context: Context, size: Term, law: Callable[[Term], Law]) -> Law:
    """Independent draws from law(1), …, law(size), as the entries or the rows of an array."""
    shape = axes_of(first := law(index := fresh(INT)).at(ZERO))
    if len(shape) > 2 or any(index in axis.free for axis in shape):
        raise Mismatch("these draws do not make an array", "they must be numbers, vectors or matrices of one shape")

    def part(u: Term, position: int) -> Array:
        def entry(i: Term, *rest: Term) -> Term:
            return entry_of(context.numeric(parts_of(law(i).at(seed(u, i)))[position]), rest)

        return Array((size, *shape), entry)

    return Law(lambda u: Complex(part(u, 0), part(u, 1)) if isinstance(first, Complex) else part(u, 0))


def _copies(context: Context, law: Law, shape: Shape) -> Law:
    return _copies(context, side_by_side(context, shape[-1], lambda _: law), shape[:-1]) if shape else law


def _iid(context: Context, law: Value, size: Value, *more: Value) -> Law:
    return _copies(context, as_law(law), tuple(map(context.size, (size, *more))))


# Uniform draws


def _among(context: Context, size: Term, is_member: Callable[[Term], Term]) -> Callable[[Term], Term]:
    """One of the numbers in 1..size that meet a condition."""
    weights = Array((size,), lambda k: ite(is_member(k), 1, 0))
    context.require(le(1, count := size if is_member(fresh(INT)) is TRUE else fold_array("sum", weights)))
    return partial(category, size, function([INT], lambda k: weights.entry(k) / count))


def _among_listed(context: Context, members: Sequence[Element]) -> Law:
    for member in members:
        context.match_shapes(axes_of(members[0].value), axes_of(member.value))
    values = by_parts(lambda *items: stack([*map(context.numeric, items)]), *(member.value for member in members))
    present = [ite(member.guard, 1, 0) for member in members]
    context.require(le(1, count := add(*present)))
    weights = function([INT], lambda k: stack(present).entry(k) / count)
    return _picked(context, values, partial(category, num(len(members)), weights))


def _on_grid(context: Context, domain: Set) -> Law:
    variables, member, guard = domain.element()
    if not (points := grid(domain)):
        context.unknown("a uniform draw from such a domain")
        return Law(lambda _: member)
    context.has_grids = True

    def numbered(k: Term, term: Term) -> Term:
        return substitute(term, dict(zip(variables, points.point(k - 1), strict=True)))

    index, array = _among(context, points.last + 1, lambda k: numbered(k, guard)), context.array(member)
    return Law(lambda u: Array(array.shape, lambda *at: numbered(index(u), array.entry(*at))))


def uniform_on(context: Context, domain: Set) -> Law:
    hull = unrestricted(domain)
    if isinstance(domain, Arrays):
        return _copies(context, uniform_on(context, domain.entries), domain.shape)
    if isinstance(domain, Finite) and set(domain.members) == {ONE, -ONE}:
        return Law(random_sign)
    if ends := finite_ends(hull):
        before = ends[0] - 1
        index = _among(context, ends[1] - before, lambda k: TRUE if domain is hull else domain.contains(k + before))
        return Law(lambda u: index(u) + before)
    if members := domain.listed():
        return _among_listed(context, members)
    if domain is hull and isinstance(hull, Interval):
        raise Mismatch("`in` draws from a finite set", "on an interval, write x ~ uniform(a, b)")
    return _on_grid(context, domain)


FUNCTIONS: Final[dict[str, Callable[..., Value]]] = {
    "laws": _laws,
    "normal": _normal,
    "uniform": _uniform,
    "uniform_sphere": _uniform_sphere,
    "bernoulli": _bernoulli,
    "categorical": _categorical,
    "discrete": _discrete,
    "iid": _iid,
}
