"""Domains: what their members look like as core terms, and what membership says."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress, product
from typing import ClassVar, Final, NamedTuple

from lemmacheck.claims.core.signature import BOOL, INT, REAL, Sort, arrow
from lemmacheck.claims.core.terms import (
    FALSE,
    PI,
    TRUE,
    Term,
    and_,
    conjuncts,
    eq,
    exists,
    floor,
    forall,
    fresh,
    implies,
    is_integer,
    le,
    lt,
    named,
    ne,
    not_,
    or_,
    var,
)
from lemmacheck.claims.lowering.context import Context, all_of, fault_of
from lemmacheck.claims.lowering.values import (
    INFINITY,
    MINUS_INFINITY,
    UNROLL,
    Array,
    Extended,
    Function,
    Mismatch,
    Numeric,
    Object,
    Shape,
    Value,
    WrongCount,
    describe,
    each,
    everywhere,
    literal_indices,
    literal_range,
    padded,
    stack,
)

_MAX_LISTED: Final = UNROLL**2
#: Labels a condition that always holds, and has the arguments of a call. The function called may be made of relus.
UNKNOWN_CALL: Final = "unknown call"


class Element(NamedTuple):
    """As the variables range over their sorts, `value` is a member wherever `guard` holds, and meets every member."""

    variables: tuple[Term, ...]
    value: Value
    guard: Term


@dataclass(frozen=True, eq=False)
class Set(Object, ABC):
    description = "a set"
    hint = "a vector is written [a, b], a group with parentheses, and decimals with a point"
    overloads: ClassVar[dict[str, Callable[..., Value]]] = {}

    context: Context

    @property
    @abstractmethod
    def sort(self) -> Sort:
        """The sort of a single term that stands for a member."""

    @abstractmethod
    def contains(self, value: Value) -> Term: ...

    def decode(self, term: Term) -> Value:
        return term

    def adopt(self, value: Value) -> Value:
        """A member, with the type that the set gives it."""
        return floor(self.context.scalar(value)) if self.sort == INT else self.context.scalar(value)

    def encode(self, value: Value) -> list[Term]:
        """A member as arguments of a function. Equal members give equal terms."""
        return [self.context.scalar(self.adopt(value))]

    def generic(self, name: str | None = None) -> tuple[tuple[Term, ...], Value]:
        if _has_infinite_entries(self):
            self.context.unknown("an array or a function with infinite values")
        variable = var(name, self.sort) if name else fresh(self.sort)
        return (variable,), self.decode(variable)

    def element(self, name: str | None = None) -> Element:
        variables, value = self.generic(name)
        return Element(variables, value, self.contains(value))

    def listed(self) -> list[Element] | None:
        """Each member once, without variables, if they are few."""
        return None

    def parametrised(self, name: str | None = None) -> Element:
        """A generic member. That of an image set is its term, in the variables of its `for`s."""
        return self.element(name)


class Truths(Set):
    @property
    def sort(self) -> Sort:
        return BOOL

    def contains(self, value: Value) -> Term:
        self.context.truth(value)
        return TRUE

    def adopt(self, value: Value) -> Value:
        return self.context.truth(value)

    def encode(self, value: Value) -> list[Term]:
        return [self.context.truth(value)]


@dataclass(frozen=True, eq=False)
class Interval(Set):
    """An end that is None is infinite."""

    low: Term | None = None
    high: Term | None = None
    low_closed: bool = True
    high_closed: bool = True

    @property
    def sort(self) -> Sort:
        return REAL

    def contains(self, value: Value) -> Term:
        x = self.context.scalar(value)
        above = TRUE if self.low is None else (le if self.low_closed else lt)(self.low, x)
        below = TRUE if self.high is None else (le if self.high_closed else lt)(x, self.high)
        return and_(above, below)


class ExtendedInterval(Interval):
    """An interval that is closed at an infinite end, and so holds it."""

    @property
    def infinite_ends(self) -> tuple[bool, bool]:
        """Whether it holds inf, and -inf."""
        return self.high is None and self.high_closed, self.low is None and self.low_closed

    def contains(self, value: Value) -> Term:
        if not isinstance(value, Extended):
            return super().contains(value)
        ends = compress((value.above, value.below), self.infinite_ends)
        return or_(*ends, and_(value.finite, super().contains(value.term)))

    def adopt(self, value: Value) -> Value:
        return value if isinstance(value, Extended) else super().adopt(value)

    def generic(self, name: str | None = None) -> tuple[tuple[Term, ...], Value]:
        number = var(name) if name else fresh()
        above, below = (
            FALSE if not is_held else var(f"{name} = {end}", BOOL) if name else fresh(BOOL)
            for is_held, end in zip(self.infinite_ends, ("inf", "-inf"), strict=True)
        )
        return (number, *compress((above, below), self.infinite_ends)), Extended(
            number, above, and_(below, not_(above))
        )


class Range(Interval):
    """The integers of an interval with INT ends."""

    @property
    def sort(self) -> Sort:
        return INT

    def contains(self, value: Value) -> Term:
        return and_(is_integer(self.context.scalar(value)), super().contains(value))

    def listed(self) -> list[Element] | None:
        members = literal_range(self.low, self.high) if self.low and self.high else None
        return [Element((), member, TRUE) for member in members] if members else None


@dataclass(frozen=True, eq=False)
class Finite(Set):
    members: Sequence[Term]

    @property
    def sort(self) -> Sort:
        return INT if all(member.sort == INT for member in self.members) else REAL

    def contains(self, value: Value) -> Term:
        return or_(*(eq(self.context.scalar(value), member) for member in self.members))

    def listed(self) -> list[Element] | None:
        return [
            Element((), member, and_(*(ne(member, earlier) for earlier in self.members[:position])))
            for position, member in enumerate(self.members)
        ]


@dataclass(frozen=True, eq=False)
class Arrays(Set):
    entries: Set
    shape: Shape

    @property
    def sort(self) -> Sort:
        return arrow([INT] * len(self.shape), self.entries.sort)

    def _shaped(self, value: Value) -> Array:
        array = self.context.array(value, len(self.shape))
        self.context.match_shapes(self.shape, array.shape)
        return array

    def contains(self, value: Value) -> Term:
        array = self._shaped(value)
        return everywhere(self.shape, lambda *at: self.entries.contains(array.entry(*at)))

    def decode(self, term: Term) -> Value:
        return Array(self.shape, term)

    def adopt(self, value: Value) -> Value:
        return each(floor, self._shaped(value)) if self.entries.sort == INT else self._shaped(value)

    def encode(self, value: Value) -> list[Term]:
        array = self._shaped(self.adopt(value))
        if (indices := literal_indices(self.shape)) is not None:
            return [array.entry(*at) for at in indices]
        return [padded(self.shape, array.entry)]

    def generic(self, name: str | None = None) -> tuple[tuple[Term, ...], Value]:
        if (indices := literal_indices(self.shape)) is None or _has_infinite_entries(self):
            return super().generic(name)
        names = [name and f"{name}[{', '.join(map(repr, at))}]" for at in indices]
        variables = [self.entries.generic(entry_name)[0][0] for entry_name in names]
        return tuple(variables), self._from_entries(variables)

    def listed(self) -> list[Element] | None:
        entries, indices = self.entries.listed(), literal_indices(self.shape)
        if entries is None or indices is None or len(entries) ** (count := len(list(indices))) > _MAX_LISTED:
            return None
        return [
            Element((), self._from_entries([e.value for e in choice]), and_(*(e.guard for e in choice)))
            for choice in product(entries, repeat=count)
        ]

    def _from_entries(self, values: Sequence[Value]) -> Array:
        items: list[Numeric] = [self.context.scalar(value) for value in values]
        for width in (int(size.data) for size in self.shape[:0:-1]):
            items = [stack(items[start : start + width]) for start in range(0, len(items), width)]
        return stack(items)


@dataclass(frozen=True, eq=False)
class Functions(Set):
    source: Set
    target: Set

    @property
    def sort(self) -> Sort:
        return arrow(argument_sorts(self.source), self.target.sort)

    def on_source(self, call: Callable[[Value], Value]) -> Function:
        def checked(*arguments: Value) -> Value:
            if len(arguments) != 1:
                hint = "pass a vector as f([x, y]), or one argument after another as f(x)(y)"
                raise WrongCount(f"this function takes one argument, not {len(arguments)}", hint)
            self.context.require(self.source.contains(arguments[0]))
            return call(arguments[0])

        return Function(checked, self.source)

    def decode(self, term: Term) -> Value:
        def call(argument: Value) -> Value:
            arguments = self.source.encode(argument)
            if self.context.noting_relus:
                self.context.require(named(UNKNOWN_CALL, or_(le(0, PI), lt(PI, 0)), *arguments))
            return self.target.decode(term(*arguments))

        return self.on_source(call)

    def adopt(self, value: Value) -> Value:
        unrestricted = self.context.function(value)
        return self.on_source(lambda argument: self.target.adopt(unrestricted.call(self.source.adopt(argument))))

    def encode(self, value: Value) -> list[Term]:
        self.context.function(value)
        return [self.context.unknown("a function whose argument is a function")]

    def contains(self, value: Value) -> Term:
        variables, argument, guard = self.source.element()
        with self.context.captured() as conditions:
            lands = self.target.contains(self.context.function(value).call(argument))
        needed = [part for part in conjuncts(all_of(conditions)) if part not in conjuncts(guard)]
        member = forall(variables, implies(guard, and_(*needed, lands)))
        # A function is not put out of the set for a limit of the language.
        if limit := next((condition.limit for condition in conditions if condition.limit), ""):
            fails = and_(guard, or_(fault_of(conditions), and_(*needed, not_(lands))))
            self.context.require(or_(member, exists(variables, fails)), limit)
        return member


@dataclass(frozen=True, eq=False)
class Restricted(Set):
    """The members of `base` that meet a condition."""

    base: Set
    condition: Callable[[Value], Term]

    @property
    def sort(self) -> Sort:
        return self.base.sort

    def contains(self, value: Value) -> Term:
        return and_(self.base.contains(value), self.condition(self.base.adopt(value)))

    def decode(self, term: Term) -> Value:
        return self.base.decode(term)

    def adopt(self, value: Value) -> Value:
        return self.base.adopt(value)

    def encode(self, value: Value) -> list[Term]:
        return self.base.encode(value)

    def generic(self, name: str | None = None) -> tuple[tuple[Term, ...], Value]:
        return self.base.generic(name)

    def _narrowed(self, member: Element) -> Element:
        is_formula = isinstance(member.value, Function) and not member.value.domain
        value = member.value if is_formula else self.base.adopt(member.value)
        return member._replace(guard=and_(member.guard, self.condition(value)))

    def element(self, name: str | None = None) -> Element:
        return self._narrowed(self.base.element(name))

    def parametrised(self, name: str | None = None) -> Element:
        return self._narrowed(self.base.parametrised(name))

    def listed(self) -> list[Element] | None:
        members = self.base.listed()
        return members and [Element((), value, and_(guard, self.condition(value))) for _, value, guard in members]


def as_set(value: Value) -> Set:
    if isinstance(value, Set):
        return value
    hint = (
        "a name for [a, b] is a vector: write interval(a, b)"
        if isinstance(value, Array)
        else "check how it is declared"
    )
    raise Mismatch(f"expected a set, but this is {describe(value)}", hint)


def interval(context: Context, low: Value, high: Value, low_closed: bool = True, high_closed: bool = True) -> Set:
    start, end = (None if x == far else context.scalar(x) for x, far in ((low, MINUS_INFINITY), (high, INFINITY)))
    holds_inf = (start is None and low_closed) or (end is None and high_closed)
    context.has_infinite_inputs |= holds_inf
    return (ExtendedInterval if holds_inf else Interval)(context, start, end, low_closed, high_closed)


def unrestricted(domain: Set) -> Set:
    return unrestricted(domain.base) if isinstance(domain, Restricted) else domain


def finite_ends(domain: Set) -> tuple[Term, Term] | None:
    """Of a range of integers that has both."""
    return (domain.low, domain.high) if isinstance(domain, Range) and domain.low and domain.high else None


def power(base: Set, shape: Shape) -> Set:
    """The arrays of members of `base`, which may be arrays themselves."""
    context, hull = base.context, unrestricted(base)
    inner = hull.shape if isinstance(hull, Arrays) else ()
    if (not inner and base.sort not in (REAL, INT)) or len(shape) > 2 or len(shape + inner) > 3:
        raise Mismatch("an array is a vector, a matrix or a list of matrices", "write (D^(m, n))^L, or 1..k -> D")
    if not isinstance(hull, Arrays):
        return Arrays(context, base, shape)

    def throughout(condition: Callable[[Value], Term], value: Value) -> Term:
        array = context.array(value, len(shape + inner))
        return everywhere(shape, lambda *at: condition(Array(inner, partial(array.entry, *at))))

    if isinstance(base, Restricted):
        return Restricted(context, power(base.base, shape), partial(throughout, base.condition))
    return Arrays(context, hull.entries, shape + inner)


def finite_part(domain: Set) -> Set:
    match domain:
        case Restricted():
            return replace(domain, base=base) if (base := finite_part(domain.base)) is not domain.base else domain
        case ExtendedInterval(context, low, high, low_closed, high_closed):
            return Interval(context, low, high, low_closed, high_closed)
    return domain


def _has_infinite_entries(domain: Set) -> bool:
    match domain:
        case Arrays(entries=inner) | Functions(target=inner):
            return isinstance(unrestricted(inner), ExtendedInterval) or _has_infinite_entries(unrestricted(inner))
    return False


def argument_sorts(domain: Set) -> list[Sort]:
    """The sorts of the terms that `encode` gives."""
    if isinstance(unrestricted(domain), Functions):
        return [REAL]
    return [variable.sort for variable in domain.generic()[0]]
