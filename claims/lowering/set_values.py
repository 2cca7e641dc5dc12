"""Sets as values: the built-ins that make them and that speak of them."""

import operator
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Final

from lemmacheck.claims import syntax
from lemmacheck.claims.core.terms import (
    ONE,
    TRUE,
    Term,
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
    not_,
    or_,
)
from lemmacheck.claims.lowering import covers
from lemmacheck.claims.lowering.arrays import length
from lemmacheck.claims.lowering.complex_sets import contains
from lemmacheck.claims.lowering.context import Context, Scope
from lemmacheck.claims.lowering.measure import Region
from lemmacheck.claims.lowering.set_kinds import (
    Collection,
    Family,
    Subsets,
    as_part_of,
    included,
    is_among,
    is_numeric,
    members_of,
    space_of,
)
from lemmacheck.claims.lowering.sets import (
    Element,
    Finite,
    Functions,
    Restricted,
    Set,
    as_set,
    interval,
    unrestricted,
)
from lemmacheck.claims.lowering.values import (
    UNROLL,
    Array,
    Extended,
    Function,
    Magnitude,
    Mismatch,
    Object,
    Value,
    describe,
    shape_of,
)

# Making sets


def _is_abstract(value: Value) -> bool:
    return isinstance(value, Function | Object)


def _space(context: Context, members: Sequence[Element]) -> Set:
    """The one space of all these numbers or arrays."""
    for value in (member.value for member in members if not is_numeric(member.value)):
        what = "inf" if isinstance(value, Extended) else describe(value)
        raise Mismatch(f"this needs a set of numbers or of arrays, but a member may be {what}", "check the set")
    shapes = [shape_of(context.numeric(member.value)) for member in members]
    for member, shape in zip(members, shapes, strict=True):
        context.match_shapes(shapes[0], shape, "the members of a set must have one shape")
        if any(not size.free.isdisjoint(member.variables) for size in shape):
            raise Mismatch("the shape of this array changes from member to member", "pad the arrays to one length")
    return space_of(context, members[0].value)


def listing(context: Context, values: Sequence[Value]) -> Set:
    members = [Element((), value, TRUE) for value in values]
    if any(map(_is_abstract, values)):
        return Family(context, lambda _: members)
    if not any(isinstance(value, Array) for value in values):
        return Finite(context, [context.scalar(value) for value in values])
    return Collection(context, _space(context, members), partial(is_among, context, members), members)


def _values(
    context: Context, node: syntax.Image, scope: Scope, name: str | None, unroll: bool, depth: int = 0
) -> Iterator[Element]:
    """The term of an image set: at a generic point of each `for`, or at each of its points if those are few."""
    if depth == len(node.bindings):
        guard = context.truth(context.lower(node.guard, scope)) if node.guard else TRUE
        with context.under(guard):
            value = context.lower(node.body, scope)
            value = value if _is_abstract(value) else context.numeric(value)
        yield Element((), value, guard)
        return
    binding = node.bindings[depth]
    domain = context.domain(binding.domain, scope)
    listed = domain.listed() if unroll else None
    for variables, point, guard in (
        listed if listed and len(listed) <= UNROLL else [domain.parametrised(name and f"{name}:{binding.name}")]
    ):
        with context.under(guard, variables):
            inner = list(_values(context, node, {**scope, binding.name: point}, name, unroll, depth + 1))
        yield from (Element(variables + e.variables, e.value, and_(guard, e.guard)) for e in inner)


def image(context: Context, node: syntax.Image, scope: Scope) -> Set:
    (first,) = _values(context, node, scope, None, unroll=False)

    def cases(name: str | None = None, unroll: bool = False) -> list[Element]:
        with context.captured():
            return list(_values(context, node, scope, name, unroll))

    if _is_abstract(first.value):
        return Family(context, cases)
    members = cases(unroll=len(node.bindings) <= 2)
    is_listed = len(members) <= UNROLL and not any(member.variables for member in members)

    def holds(value: Value) -> Term:
        return is_among(context, members if is_listed else cases(), value)

    return Collection(
        context, _space(context, [first]), holds, members if is_listed else None, lambda name: cases(name)[0]
    )


def _common_hull(first: Set, second: Set) -> Set | None:
    """The hull of the first set, if that of the second is evidently the same."""
    hulls = unrestricted(first), unrestricted(second)
    point = hulls[0].generic()[1]
    return hulls[0] if hulls[0].sort == hulls[1].sort and hulls[0].contains(point) is hulls[1].contains(point) else None


def _union(context: Context, left: Value, right: Value, *more: Value) -> Set:
    first, second = as_set(left), _union(context, right, *more) if more else as_set(right)
    members = [*members_of(first), *members_of(second)]
    if any(_is_abstract(member.value) for member in members):
        return Family(context, lambda _: [*members_of(first), *members_of(second)])
    space = _space(context, members)
    listed = None if any(member.variables for member in members) else members
    return Collection(
        context, _common_hull(first, second) or space, lambda x: or_(first.contains(x), second.contains(x)), listed
    )


def _intersection(context: Context, left: Value, right: Value, *more: Value) -> Set:
    first, second = as_set(left), _intersection(context, right, *more) if more else as_set(right)
    if first.listed() is None and second.listed() is not None:
        first, second = second, first
    with context.captured():  # Only to check the types.
        contains(second, members_of(first)[0].value)
    common = Restricted(context, first, partial(contains, second))
    is_typed_by_second = isinstance(first, Family) and not isinstance(unrestricted(second), Family)
    return as_part_of(common, second) if is_typed_by_second else common


def _chosen(context: Context, condition: Term, then: Value, otherwise: Value) -> Set:
    first = Restricted(context, as_set(then), lambda _: condition)
    return _union(context, first, Restricted(context, as_set(otherwise), lambda _: not_(condition)))


def _equal(context: Context, left: Value, right: Value) -> Term:
    return and_(included(as_set(left), as_set(right)), included(as_set(right), as_set(left)))


def _as_member(context: Context, value: Value, whole: Value) -> Value:
    """The value, with the functions in it on the domains that they have in the members of a set."""
    hull = unrestricted(as_set(whole))
    if isinstance(hull, Functions) and isinstance(value, Function):
        return hull.on_source(lambda x: _as_member(context, value.call(x), hull.target))
    return as_part_of(value, hull.base) if isinstance(hull, Subsets) and isinstance(value, Set) else value


# Sets of numbers and of arrays


def _in_space(value: Value) -> Restricted:
    """The set as a part of the real numbers, or of the real arrays of its shape."""
    domain = as_set(value)
    return Restricted(domain.context, _space(domain.context, members_of(domain)), domain.contains)


def _measurable(context: Context, value: Value) -> Term:
    return Region(_in_space(value), by_volume=True).notion("measurable", ONE)


def _measure(context: Context, value: Value) -> Value:
    region = Region(_in_space(value), by_volume=True)
    context.require_existence(region.notion("measurable", ONE))
    return Magnitude(named("measure", region.notion("integral", ONE)), not_(region.notion("integrable", ONE)))


def _compact(context: Context, value: Value) -> Term:
    """Bounded and closed."""
    domain, radius = _in_space(value), fresh()
    (xs, x, has_x), (ys, y, has_y) = domain.element(), domain.element()
    bounded = exists([radius], forall(xs, implies(has_x, le(length(context.numeric(x)), radius))))
    is_near = and_(has_y, lt(length(context.entrywise(operator.sub, x, y)), radius))
    closed = forall(xs, implies(forall([radius], implies(lt(0, radius), exists(ys, is_near))), has_x))
    return named("compact", and_(bounded, closed), lam(xs, has_x))


def _convex(context: Context, value: Value) -> Term:
    domain, t = _in_space(value), fresh()
    (xs, x, has_x), (ys, y, has_y) = domain.element(), domain.element()
    middle = context.entrywise(lambda a, b: t * a + (1 - t) * b, x, y)
    holds = forall([t], implies(between(0, t, 1), domain.contains(middle)))
    return forall(xs, implies(has_x, forall(ys, implies(has_y, holds))))


Set.overloads.update(
    {
        "=": _equal,
        "if": _chosen,
        "len": covers.cardinality,
        "finite": lambda context, value: covers.cardinality(context, value).finite,
        "compact": _compact,
        "convex": _convex,
        "measurable": _measurable,
    }
)

FUNCTIONS: Final[dict[str, Callable[..., Value]]] = {
    "interval": lambda context, a, b: interval(context, a, b),
    "union": _union,
    "intersection": _intersection,
    "subsets": lambda context, base: Subsets(context, as_set(base)),
    "as_member": _as_member,
    "measure": _measure,
    "covering": covers.covering,
}
#: Those that only sets have. Their meanings, like that of `convex` for a set, are in `Set.overloads`.
PROPERTIES: Final[tuple[str, ...]] = ("finite", "compact")
