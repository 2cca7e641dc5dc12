"""Matching of tensor networks, by subgraph isomorphism: it finds a product inside another, however it is bracketed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, product
from typing import Final, NamedTuple

from lemmacheck.checkers.engine.matching import Assignment
from lemmacheck.checkers.engine.shapes import Range, closed_parts, solved
from lemmacheck.checkers.kernel.normal import normal, polynomial
from lemmacheck.checkers.rules.arrays.networks import Comparison, Part, leaves, ranges
from lemmacheck.checkers.rules.arrays.scope import Scope, head
from lemmacheck.claims.core.signature import INT, fits
from lemmacheck.claims.core.terms import Term, substitute

_MAX_GUESSES: Final = 30


@dataclass(frozen=True)
class Pattern:
    parts: Sequence[Part]
    unknowns: frozenset[Term]

    @cached_property
    def ranges(self) -> list[Range]:
        return list(ranges(*self.parts))

    @cached_property
    def variables(self) -> frozenset[Term]:
        return self.unknowns | {own.variable for own in self.ranges}

    @cached_property
    def leaves(self) -> list[Term]:
        return list(leaves(*self.parts))


class Place(NamedTuple):
    """The ranges and the entries of a network that are outside a part of it."""

    outer: list[Range]
    others: list[Term]


@dataclass(frozen=True)
class Matcher:
    scope: Scope
    same: Comparison
    #: For each array with a symmetry, the orders in which its indices may be read.
    symmetries: dict[Term, set[tuple[int, ...]]]

    def equate(self, entry: Term, reordered: Term) -> None:
        order = tuple(map(entry.args[1:].index, reordered.args[1:]))
        self.symmetries.setdefault(head(entry), set()).add(order)

    def orders(self, entry: Term) -> list[tuple[Term, ...]]:
        indices, orders = entry.args[1:], sorted(self.symmetries.get(head(entry), ()))
        return list(dict.fromkeys([indices, *(tuple(indices[k] for k in order) for order in orders)]))

    def embeddings(self, pattern: Pattern, network: Sequence[Part]) -> Iterator[tuple[Assignment, Place]]:
        """The pattern's sums go to distinct sums of the network, whose indices stand nowhere else in it."""
        summed, entries = {own.variable: own for own in ranges(*network)}, list(leaves(*network))
        if len(pattern.ranges) > len(summed) or len(pattern.leaves) > len(entries):
            return
        for found, others in self._placed(pattern, pattern.leaves, entries, {}):
            for values in self._with_ends(pattern, pattern.ranges, summed, found):
                inner = {values[own.variable] for own in pattern.ranges}
                outer = [own for index, own in summed.items() if index not in inner]
                rest = [*others, *(end for own in outer for end in own[1:]), *map(values.get, pattern.unknowns)]
                if len(inner) == len(pattern.ranges) and all(part and inner.isdisjoint(part.free) for part in rest):
                    yield values, Place(outer, others)

    def _placed(
        self, pattern: Pattern, wanted: Sequence[Term], entries: list[Term], found: Assignment
    ) -> Iterator[tuple[Assignment, list[Term]]]:
        if not wanted:
            yield found, entries
            return
        self.scope.context.budget.check()
        # Plain entries settle variables without guessing, and a neighbour of those placed has few places.
        leaf = max(wanted, key=lambda leaf: (leaf.op == "apply", not leaf.free.isdisjoint(found)))
        (later := list(wanted)).remove(leaf)
        for entry in dict.fromkeys(entries):
            if self._may_match(leaf, entry, pattern.variables):
                (others := list(entries)).remove(entry)
                for values in self._guesses(leaf, entry, pattern.variables, found):
                    if self.same(entry, substitute(leaf, values)):
                        yield from self._placed(pattern, later, others, values)

    def _may_match(self, leaf: Term, entry: Term, variables: frozenset[Term]) -> bool:
        """A recursion may be closed over a variable of the pattern."""
        if leaf.op == entry.op == "apply" and leaf.args[0].free.isdisjoint(variables):
            return leaf.args[0] is entry.args[0]
        is_alike = (leaf.op, head(leaf).op) == (entry.op, head(entry).op)
        return is_alike and self.scope.arrays(leaf) <= self.scope.arrays(entry)

    def _with_ends(
        self, pattern: Pattern, wanted: Sequence[Range], summed: dict[Term, Range], found: Assignment
    ) -> Iterator[Assignment]:
        if not wanted:
            yield found
        for own in summed.values() if wanted else ():
            for values in self._arguments(wanted[0], own, pattern.variables, found):
                yield from self._with_ends(pattern, wanted[1:], summed, values)

    def _arguments(
        self, patterns: Sequence[Term], terms: Sequence[Term], variables: frozenset[Term], found: Assignment
    ) -> Iterator[Assignment]:
        if not patterns:
            yield found
            return
        pattern, term = patterns[0], terms[0]
        unset = (pattern.free & variables).difference(found)
        options: Iterator[Assignment]
        if pattern.sort != INT or pattern.loose or term.loose or pattern in unset:
            options = self._guesses(pattern, term, variables, found)
        elif not unset:
            value = found.get(pattern) or substitute(pattern, found)
            options = iter([found] if value is term or normal(value) is normal(term) else [])
        elif len(unset) == 1 and (root := solved(polynomial(substitute(pattern, found)), *unset, term)):
            options = self._guesses(next(iter(unset)), root, variables, found)
        else:
            options = self._guesses(pattern, term, variables, found)
        for values in options:
            yield from self._arguments(patterns[1:], terms[1:], variables, values)

    def _guesses(
        self, pattern: Term, term: Term, variables: frozenset[Term], found: Assignment
    ) -> Iterator[Assignment]:
        """By position where the order of arguments is fixed, and otherwise from the indices in sight."""
        unset = sorted((pattern.free & variables).difference(found), key=hash)
        is_alike = (pattern.op, len(pattern.args)) == (term.op, len(term.args))
        if pattern in unset:
            yield from [{**found, pattern: term}] if fits(term.sort, pattern.sort) and not term.loose else []
        elif is_alike and pattern.op in ("apply", "inverse") and head(pattern) is head(term):
            for order in self.orders(term):
                yield from self._arguments(pattern.args[1:], order, variables, found)
        elif not unset:
            yield found
        elif is_alike and pattern.op not in ("add", "mul") and head(pattern).op != "var":
            yield from self._arguments(pattern.args, term.args, variables, found)
        else:
            in_sight = [part for part in closed_parts(term) if part.sort == INT and part.free]
            options = islice(product(in_sight, repeat=len(unset)), _MAX_GUESSES)
            yield from ({**found, **dict(zip(unset, option, strict=True))} for option in options)
