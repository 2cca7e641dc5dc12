"""Finite groups. A group is its multiplication table on 1..n, and 1 is its identity."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, partial, reduce
from itertools import combinations, permutations
from typing import Any, Final, TypeAlias

from lemmacheck.claims import syntax
from lemmacheck.claims.core.signature import BOOL, INT, MATRIX, Sort
from lemmacheck.claims.core.terms import ONE, TRUE, Term, and_, between, eq, floor, ite, le, num
from lemmacheck.claims.lowering.context import Context
from lemmacheck.claims.lowering.sets import Element, Range, Set
from lemmacheck.claims.lowering.values import (
    ROLLED_UP,
    UNROLL,
    Array,
    Mismatch,
    Value,
    everywhere,
    literal_range,
    select,
    stack,
)
from lemmacheck.claims.syntax.grammar import DRAWING_BINDERS
from lemmacheck.claims.theories.operations import Operation, Uncomputable, literal, rational, within

#: Here elements count from 0.
Table: TypeAlias = tuple[tuple[int, ...], ...]

_MAX_ORDER: Final = 256
_MAX_DEGREE: Final = 7


class Group(Array):
    """A table that is known to be a group."""

    def __init__(self, order: Term, product: Callable[[Term, Term], Term]) -> None:
        super().__init__((order, order), product)
        self.order = order

    @cached_property
    def arguments(self) -> tuple[Term, Term]:
        return self.order, self.as_term()


@cache
def group_table(order: int, product: Callable[[int], Any]) -> Table | None:
    """None unless it is a group with the identity first."""
    within(_MAX_ORDER, order)
    elements = list(range(order))
    rows = [[rational(product(g + 1)(h + 1)) - 1 for h in elements] for g in elements]
    if not rows or any(sorted(row) != elements or row[0] != g or rows[0][g] != g for g, row in enumerate(rows)):
        return None
    table = tuple(tuple(map(int, row)) for row in rows)
    associative = all(table[row[h]] == tuple(row[hk] for hk in table[h]) for row in table for h in elements)
    return table if associative else None


def _inverse(order: int, product: Callable[[int], Any], g: int) -> int:
    within(math.factorial(_MAX_DEGREE), order)
    return next((h for h in range(1, order + 1) if rational(product(g)(h)) == 1), 0)


_IS_GROUP: Final = Operation("is_group", (INT, MATRIX), BOOL, lambda n, table: group_table(n, table) is not None)
_INVERSE: Final = Operation("inverse", (INT, MATRIX, INT), INT, _inverse)


# Families


def _cyclic(n: Term) -> Group:
    return Group(n, lambda g, h: ite(le(g + h - 1, n), g + h - 1, g + h - 1 - n))


def _twisted_product(period: int, square: int, g: int, h: int) -> int:
    """Element b * period + a + 1 is r^a s^b, where r has that period, s r = r^-1 s, and s^2 = r^square."""
    (b, a), (d, c) = divmod(g - 1, max(period, 1)), divmod(h - 1, max(period, 1))
    return (b + d) % 2 * period + (a + (-c if b else c) + b * d * square) % max(period, 1) + 1


@cache
def _permutations(degree: int, only_even: int) -> tuple[list[tuple[int, ...]], dict[tuple[int, ...], int]]:
    """In lexicographic order, and the number of each."""
    within(_MAX_DEGREE, degree)
    found = [
        p for p in permutations(range(degree)) if not (only_even and sum(a > b for a, b in combinations(p, 2)) % 2)
    ]
    return found, {p: k for k, p in enumerate(found, 1)}


def _permutation_product(degree: int, only_even: int, g: int, h: int) -> int:
    listed, numbers = _permutations(degree, only_even)
    return numbers[tuple(listed[(g - 1) % len(listed)][x] for x in listed[(h - 1) % len(listed)])]


def _permutation_count(degree: int, only_even: int) -> int:
    within(1000, degree)
    return math.factorial(degree) // (2 if only_even and degree > 1 else 1)


_TWISTED: Final = Operation("twisted_product", (INT,) * 4, INT, _twisted_product)
_PERMUTED: Final = Operation("permutation_product", (INT,) * 4, INT, _permutation_product)
_PERMUTATIONS: Final = Operation("permutations", (INT, INT), INT, _permutation_count)


def _tabulated(order: Term, product: Callable[[Term, Term], Term]) -> Group:
    """A small table is looked up in plain core terms, which every prover and search can read."""
    elements = [num(g + 1) for g in range(int(order.data))] if order.op == "num" and order.data <= UNROLL else []

    def lookup(index: Term, entry: Callable[[Term], Term]) -> Term:
        return select(index, list(map(entry, elements))) if elements and index.op != "num" else entry(index)

    return Group(order, lambda g, h: lookup(g, lambda a: lookup(h, lambda b: product(a, b))))


def _dihedral(n: Term) -> Group:
    return _tabulated(2 * n, partial(_TWISTED, n, num(0)))


def _dicyclic(n: Term) -> Group:
    return _tabulated(4 * n, partial(_TWISTED, 2 * n, n))


def _symmetric(n: Term) -> Group:
    return _tabulated(_PERMUTATIONS(n, num(0)), partial(_PERMUTED, n, num(0)))


def _alternating(n: Term) -> Group:
    return _tabulated(_PERMUTATIONS(n, num(1)), partial(_PERMUTED, n, num(1)))


@cache
def _direct_product(first: Group, second: Group) -> Group:
    n = second.order

    def product(g: Term, h: Term) -> Term:
        a, b = floor((g - 1) / n), floor((h - 1) / n)
        return (first.entry(a + 1, b + 1) - 1) * n + second.entry(g - a * n, h - b * n)

    return Group(first.order * n, product)


_FAMILIES: Final[dict[str, Callable[[Term], Group]]] = {
    "cyclic": cache(_cyclic),
    "dihedral": cache(_dihedral),
    "dicyclic": cache(_dicyclic),
    "symmetric_group": cache(_symmetric),
    "alternating_group": cache(_alternating),
}


# The groups of each small order

_OTHER_ABELIAN: Final[dict[int, list[tuple[int, ...]]]] = {
    4: [(2, 2)],
    8: [(2, 4), (2, 2, 2)],
    9: [(3, 3)],
    12: [(2, 6)],
}
_NON_ABELIAN: Final = {
    6: [("dihedral", 3)],
    8: [("dihedral", 4), ("dicyclic", 2)],
    10: [("dihedral", 5)],
    12: [("dihedral", 6), ("alternating_group", 4), ("dicyclic", 3)],
    14: [("dihedral", 7)],
}
_MAX_LISTED_ORDER: Final = 15
_MAX_RENUMBERED_ORDER: Final = 7


@cache
def catalogue(order: int) -> dict[str, Group]:
    """One table for each group of the order, under a term of the language for it."""
    within(_MAX_LISTED_ORDER - 1, order - 1)
    found = {}
    for factors in [(order,), *_OTHER_ABELIAN.get(order, [])]:
        name = reduce("direct_product({}, {})".format, (f"cyclic({n})" for n in factors))
        found[name] = reduce(_direct_product, (_FAMILIES["cyclic"](num(n)) for n in factors))
    for family, n in _NON_ABELIAN.get(order, ()):
        found[f"{family}({n})".replace("dicyclic(2)", "quaternion")] = _FAMILIES[family](num(n))
    return found


@cache
def numberings(order: int) -> dict[str, Group]:
    """Every group table of the order: those of the catalogue, and then their other numberings."""
    within(_MAX_RENUMBERED_ORDER, order)
    found, elements = dict(catalogue(order)), range(1, order + 1)
    listed = [[[int(literal(G.entry(num(g), num(h)))) for h in elements] for g in elements] for G in found.values()]
    seen = set(map(str, listed))
    for table in listed:
        for old in ((1, *others) for others in permutations(elements[1:])):
            rows = [[old.index(table[g - 1][h - 1]) + 1 for h in old] for g in old]
            if str(rows) not in seen:
                seen.add(str(rows))
                found[str(rows)] = Group(num(order), stack([stack(list(map(num, row))) for row in rows]).entry)
    return found


class _List:
    """An enumeration of tables for each order. It is computed only for small orders."""

    def __init__(self, tables: Callable[[int], dict[str, Group]], count: str, product: str) -> None:
        @cache
        def entry(order: int, position: int, g: int, h: int) -> int:
            listed = list(tables(order).values())
            return int(literal(listed[(position - 1) % len(listed)].entry(num(g), num(h))))

        self.tables = tables
        self.count = Operation(count, (INT,), INT, lambda order: len(tables(order)))
        self.product = Operation(product, (INT,) * 4, INT, entry)


_ONE_OF_EACH: Final = _List(catalogue, "group_count", "listed_product")
_EVERY_TABLE: Final = _List(numberings, "table_count", "table_product")


class _Listed(Group):
    """The group at a position in a list of its order."""

    def __init__(self, source: _List, order: Term, position: Term) -> None:
        super().__init__(order, partial(source.product, order, position))
        self.is_listed = between(1, position, source.count(order))


@cache
def _as_group(table: Array) -> tuple[Group, Term]:
    """The group, and the condition that the square matrix is one."""
    if isinstance(table, Group):
        return table, TRUE
    return Group(table.shape[0], lambda g, h: floor(table.entry(g, h))), _IS_GROUP(table.shape[0], table.as_term())


def group(context: Context, value: Value) -> Group:
    result, is_group = _as_group(context.square(value))
    context.require(is_group)
    # Sums over triples of elements are common, and the kernel runs through them faster than lowering does.
    context.max_copies = min(context.max_copies, UNROLL if isinstance(result, _Listed) else UNROLL**2)
    return result


@dataclass(frozen=True, eq=False)
class Groups(Set):
    """All the group tables of an order. A variable runs through `source` by position.

    That has one table of each group only if the statement cannot tell it from the others.
    """

    order: Term
    source: _List

    @property
    def sort(self) -> Sort:
        return INT

    def contains(self, value: Value) -> Term:
        table, is_group = _as_group(self.context.square(value))
        return and_(eq(table.order, self.order), table.is_listed if isinstance(table, _Listed) else is_group)

    def decode(self, term: Term) -> Value:
        return _Listed(self.source, self.order, term)

    def adopt(self, value: Value) -> Value:
        table = _as_group(self.context.square(value))[0]
        return table if table.order is self.order else Group(self.order, table.entry)

    def encode(self, value: Value) -> list[Term]:
        self.context.square(value)
        return [self.context.unknown("a function of groups", INT)]

    def listed(self) -> list[Element] | None:
        match self.context.node if self.source is _EVERY_TABLE else None:
            case syntax.Binder(kind) if kind in DRAWING_BINDERS:
                raise Mismatch("this could draw a group or one of all their tables", "divide a count by len(groups(n))")
            case syntax.Binder("sum" | "prod" | "count" as kind) | syntax.Call(syntax.Name("len" as kind)):
                problem = f"this {kind} could be over the groups or over all their tables"
                hint = "use no element but 1 by its number"
                raise Mismatch(f"{problem}, as the claim may depend on the numbering", hint)
        try:
            return [Element((), member, TRUE) for member in self.source.tables(int(literal(self.order))).values()]
        except Uncomputable:
            return None


@dataclass(frozen=True, eq=False)
class _Positions(Range, Groups):
    """The same, rolled up: a binder runs over the range of positions."""

    contains, listed = Groups.contains, Set.listed


def domain(context: Context, value: Value) -> Set:
    order = context.size(value)
    if ROLLED_UP.get():
        return _Positions(context, order, _ONE_OF_EACH, ONE, _ONE_OF_EACH.count(order))
    return Groups(context, order, _ONE_OF_EACH if context.is_blind_to_numbering() else _EVERY_TABLE)


def _element(context: Context, table: Group, value: Value) -> Term:
    g = context.integer(value)
    # Such a term comes only from `compose`, `inverse` or an index, each of which has required enough already.
    sources = (_ONE_OF_EACH.product, _EVERY_TABLE.product, _INVERSE)
    if not (any(source.heads(g) for source in sources) and g.args[0] is table.order):
        context.require(between(1, g, table.order))
    return g


def _compose(context: Context, value: Value, g: Value, h: Value) -> Term:
    table = group(context, value)
    return table.entry(_element(context, table, g), _element(context, table, h))


def _invert(context: Context, value: Value, g: Value) -> Term:
    table = group(context, value)
    element, elements = _element(context, table, g), literal_range(ONE, table.order)
    if elements and element.op != "num" and not table.arguments[1].free:
        return select(element, [_INVERSE(*table.arguments, h) for h in elements])
    return _INVERSE(*table.arguments, element)


def _abelian(context: Context, value: Value) -> Term:
    table = group(context, value)
    return everywhere(table.shape, lambda g, h: eq(table.entry(g, h), table.entry(h, g)))


def _sized(family: Callable[[Term], Group]) -> Callable[[Context, Value], Group]:
    return lambda context, n: family(context.size(n))


FUNCTIONS: Final[dict[str, Callable[..., Value]]] = {
    **{name: _sized(family) for name, family in _FAMILIES.items()},
    "direct_product": lambda context, a, b: _direct_product(group(context, a), group(context, b)),
    "order": lambda context, a: group(context, a).order,
    "compose": _compose,
    "inverse": _invert,
}
CONSTANTS: Final[dict[str, Value]] = {"quaternion": _FAMILIES["dicyclic"](num(2))}
PROPERTIES: Final[dict[str, Callable[..., Value]]] = {"abelian": _abelian}
