"""The sets that are made of values or of other sets: listings, images, unions and power sets."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Final

from lemmacheck.claims.core.signature import BOOL, INT, REAL, Sort, arrow
from lemmacheck.claims.core.terms import (
    TRUE,
    Term,
    and_,
    conjuncts,
    exists,
    forall,
    function,
    implies,
    ite,
    lam,
    not_,
    or_,
)
from lemmacheck.claims.lowering.complex_sets import contains
from lemmacheck.claims.lowering.context import Context
from lemmacheck.claims.lowering.operators import relate
from lemmacheck.claims.lowering.partiality import natural_domain
from lemmacheck.claims.lowering.sets import (
    Arrays,
    Element,
    Finite,
    Functions,
    Interval,
    Restricted,
    Set,
    argument_sorts,
    as_set,
    finite_part,
    unrestricted,
)
from lemmacheck.claims.lowering.values import Array, Function, Value, entry_of, in_shape, shape_of

_COMPARED: Final = "The members of this family have no declared domain: make it a subset of `D -> E`."
_AS_TERM: Final = "a function from or to a family of functions or of sets"


def is_numeric(value: Value) -> bool:
    return isinstance(value, Array) or (isinstance(value, Term) and value.sort != BOOL)


def space_of(context: Context, member: Value) -> Set:
    """The real numbers, or the real arrays of the member's shape."""
    shape = shape_of(context.numeric(member))
    return Arrays(context, Interval(context), shape) if shape else Interval(context)


def same(context: Context, member: Value, other: Value) -> Term:
    """Two functions of which neither has a declared domain are compared where the member's formula has a value."""
    if isinstance(member, Function) and isinstance(other, Function) and not (member.domain or other.domain):
        member = replace(member, domain=natural_domain(context, member, with_gaps=True))
        with context.excused(_COMPARED):
            return relate(context, "=", member, other)
    return relate(context, "=", member, other)


def _repeats(context: Context, member: Value, other: Value) -> Term:
    """Functions that agree on the domain of the first are still two, unless that is the domain of the second."""
    with context.captured():
        are_same = same(context, member, other)
        if isinstance(member, Function) and isinstance(other, Function) and bool(member.domain) == bool(other.domain):
            first, second = (f.domain or natural_domain(context, f, with_gaps=True) for f in (member, other))
            return and_(are_same, included(first, second), included(second, first))
        return are_same


def distinct(context: Context, members: Sequence[Element]) -> list[Element]:
    """Each is present only if no earlier one that is present equals it."""

    def is_new(member: Element, earlier: Sequence[Element]) -> Term:
        return not_(or_(*(and_(other.guard, _repeats(context, other.value, member.value)) for other in earlier)))

    return [member._replace(guard=and_(member.guard, is_new(member, members[:k]))) for k, member in enumerate(members)]


def is_among(context: Context, members: Sequence[Element], value: Value) -> Term:
    def equals(member: Element) -> Term:
        with context.under(member.guard, member.variables):
            return exists(member.variables, and_(member.guard, same(context, member.value, value)))

    return or_(*map(equals, members))


@dataclass(frozen=True, eq=False)
class Collection(Restricted):
    """Numbers or arrays of `base`, of which more is known than a test: a list of them, or a parametrisation."""

    members: Sequence[Element] | None = None
    generic_member: Callable[[str | None], Element] | None = None

    def listed(self) -> list[Element] | None:
        return distinct(self.context, self.members) if self.members else super().listed()

    def parametrised(self, name: str | None = None) -> Element:
        return self.generic_member(name) if self.generic_member else self.element(name)


@dataclass(frozen=True, eq=False)
class Family(Set):
    """Functions, sets or other values that lie in no space of their own. Each member is one of some `cases`."""

    #: Their variables are named after the argument, if there is one.
    cases: Callable[[str | None], Sequence[Element]]

    @property
    def sort(self) -> Sort:
        return arrow([BOOL], BOOL)

    def contains(self, value: Value) -> Term:
        return is_among(self.context, self.cases(None), value)

    def adopt(self, value: Value) -> Value:
        """A function is known to equal a member only where the two were compared."""
        if not isinstance(member := self.cases(None)[0].value, Function):
            return value
        f = self.context.function(value)

        def call(*arguments: Value) -> Value:
            compared = member.domain or f.domain or natural_domain(self.context, member, with_gaps=True)
            self.context.require(and_(*map(compared.contains, arguments)), "" if member.domain else _COMPARED)
            with self.context.excused(_COMPARED if f.domain and not member.domain else ""):
                return f.call(*arguments)

        return Function(call, member.domain)

    def encode(self, value: Value) -> list[Term]:
        return [self.context.unknown(_AS_TERM)]

    def decode(self, term: Term) -> Value:
        return self.generic()[1]

    def generic(self, name: str | None = None) -> tuple[tuple[Term, ...], Value]:
        return (self.context.unknown(_AS_TERM),), self.cases(None)[0].value

    def element(self, name: str | None = None) -> Element:
        first, *others = self.cases(name)
        if others:
            self.context.unknown("a generic member of several families")
        return first

    def listed(self) -> list[Element] | None:
        cases = self.cases(None)
        return None if any(case.variables for case in cases) else distinct(self.context, cases)


def included(part: Set, whole: Set) -> Term:
    """That every member of the first set is one of the second."""

    def holds(member: Element) -> Term:
        with whole.context.under(member.guard, member.variables):
            needed = [c for c in conjuncts(contains(whole, member.value)) if c not in conjuncts(member.guard)]
        return forall(member.variables, implies(member.guard, and_(*needed)))

    return and_(*map(holds, members_of(part)))


def members_of(domain: Set) -> Sequence[Element]:
    """Cases that together meet every member, perhaps more than once."""
    if isinstance(domain, Family):
        return domain.cases(None)
    listed = domain.listed()
    return [domain.parametrised()] if listed is None else listed


def as_part_of(part: Set, whole: Set) -> Set:
    """A set of functions, or of sets of them, with each on the domain that those of `whole` have."""
    hull = innermost = unrestricted(whole)
    while isinstance(innermost, Subsets):
        innermost = unrestricted(innermost.base)
    if not isinstance(innermost, Functions | Family) or unrestricted(part) is hull:
        return part
    return Family(part.context, lambda _: [e._replace(value=hull.adopt(e.value)) for e in members_of(part)])


@dataclass(frozen=True, eq=False)
class Subsets(Set):
    """A member is a predicate, which counts only within `base`."""

    base: Set

    def _arguments(self, member: Value) -> list[Term]:
        """As `encode`. A function is 0 outside its domain, so that equal ones give equal terms."""
        if not isinstance(hull := unrestricted(self.base), Functions):
            return self.base.encode(member)
        variables, point, guard = hull.source.element()
        with self.context.captured():
            value = self.context.numeric(self.context.function(member).call(point))
        shape = shape_of(value)
        entries = function(
            [INT] * len(shape), lambda *at: ite(and_(guard, in_shape(shape, at)), entry_of(value, at), 0)
        )
        return [lam(variables, entries)]

    @property
    def sort(self) -> Sort:
        if not isinstance(hull := unrestricted(self.base), Functions):
            return arrow(argument_sorts(finite_part(self.base)), BOOL)
        axes = shape_of(self.context.numeric(hull.target.generic()[1]))
        return arrow(
            [arrow([*(x.sort for x in hull.source.element().variables), *(size.sort for size in axes)], REAL)], BOOL
        )

    def decode(self, term: Term) -> Value:
        if finite_part(self.base) is not self.base:
            self.context.unknown("a set that may hold inf")
        return Restricted(self.context, self.base, lambda member: term(*self._arguments(member)))

    def contains(self, value: Value) -> Term:
        subset = as_set(value)
        return TRUE if isinstance(subset, Restricted) and subset.base is self.base else included(subset, self.base)

    def adopt(self, value: Value) -> Value:
        if isinstance(subset := as_set(value), Finite):
            return Collection(self.context, self.base, subset.contains, subset.listed())
        return as_part_of(subset, self.base)

    def encode(self, value: Value) -> list[Term]:
        variables, member = self.base.generic()
        holds = lam(variables, as_set(value).contains(member))
        return [holds if holds.sort == self.sort else self.context.unknown("a function of such sets", self.sort)]
