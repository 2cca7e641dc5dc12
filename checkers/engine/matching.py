"""Higher-order pattern matching, modulo the grouping of sums and products, against terms as they were written.

An unknown applied to bound indices, as `x[i]` is in `sum(x[i]^2 for i in 1..n)`, matches any term in those indices.
A match is only a guess: the kernel decides what the instance says.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Final, TypeAlias

from lemmacheck.checkers.engine import views
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.claims.core.binders import opened
from lemmacheck.claims.core.signature import INT, REAL, Arrow, fits
from lemmacheck.claims.core.terms import ZERO, Term, add, lam, mul, num, substitute

Assignment: TypeAlias = Mapping[Term, Term]

_MAX_GROUPINGS: Final = 250


def matches(pattern: Term, term: Term, unknowns: frozenset[Term], found: Assignment) -> Iterator[Assignment]:
    """The ways to extend `found` under which the pattern equals the term. The unknowns must not occur in the term."""
    return _Matcher(unknowns).match(pattern, term, found)


def _groupings(items: Sequence[Term], count: int) -> Iterator[list[list[Term]]]:
    """The ways to deal the items into so many groups, none empty."""
    if count ** len(items) <= _MAX_GROUPINGS:
        for places in product(range(count), repeat=len(items)):
            if len(set(places)) == count:
                yield [[item for item, at in zip(items, places, strict=True) if at == k] for k in range(count)]


@dataclass(frozen=True)
class _Matcher:
    unknowns: frozenset[Term]
    #: The variables that stand for the indices of the binders around the pattern.
    indices: frozenset[Term] = frozenset()

    def match(self, pattern: Term, term: Term, found: Assignment) -> Iterator[Assignment]:
        if not pattern.free.isdisjoint(found):
            pattern = substitute(pattern, found)
        if self._is_known(pattern):
            if pattern is term or (_comparable(pattern, term) and normal(pattern) is normal(term)):
                yield found
        elif flexible := self._flexible(pattern):
            yield from self._assign(*flexible, term, found)
        elif pattern.op == term.op == "named" and pattern.data == term.data and len(pattern.args) == len(term.args) > 1:
            yield from self._all(pattern.args[1:], term.args[1:], found)
        elif pattern.op == "named":
            yield from self.match(pattern.args[0], views.unlabelled(term), found)
        elif pattern.op == "lam":
            if isinstance(term.sort, Arrow) and term.sort.source == pattern.data:
                index, body = opened(pattern)
                yield from replace(self, indices=self.indices | {index}).match(body, term(index), found)
        elif pattern.op in ("add", "mul"):
            if term.sort in (REAL, INT):
                yield from (self._sum if pattern.op == "add" else self._product)(pattern, term, found)
        else:
            yield from self._rigid(pattern, views.unlabelled(term), found)

    def _is_known(self, pattern: Term) -> bool:
        return pattern.free.isdisjoint(self.unknowns)

    def _flexible(self, pattern: Term) -> tuple[Term, list[Term]] | None:
        """The unknown and its arguments, if those are distinct indices."""
        head, *arguments = pattern.args if pattern.op == "apply" else (pattern,)
        distinct = self.indices.issuperset(arguments) and len(set(arguments)) == len(arguments)
        return (head, arguments) if head in self.unknowns and distinct else None

    def _assign(self, unknown: Term, arguments: list[Term], term: Term, found: Assignment) -> Iterator[Assignment]:
        value = lam(arguments, term)
        if not value.free.isdisjoint(self.indices) or not fits(value.sort, unknown.sort):
            value = normal(value)
        if value.free.isdisjoint(self.indices) and fits(value.sort, unknown.sort):
            yield {**found, unknown: value}

    def _all(self, patterns: Sequence[Term], terms: Sequence[Term], found: Assignment) -> Iterator[Assignment]:
        if not patterns:
            yield found
            return
        for extended in self.match(patterns[0], terms[0], found):
            yield from self._all(patterns[1:], terms[1:], extended)

    def _rigid(self, pattern: Term, term: Term, found: Assignment) -> Iterator[Assignment]:
        if term.op in ("add", "mul"):
            term = (pattern.op == "sum" and views.as_one_sum(term)) or views.unlabelled(views.tidied(term))
        if pattern.op == term.op == "apply" and len(pattern.args) < len(term.args):
            cut = len(term.args) - len(pattern.args) + 1
            yield from self._all(pattern.args, [term.args[0](*term.args[1:cut]), *term.args[cut:]], found)
        elif (pattern.op, pattern.data, len(pattern.args)) == (term.op, term.data, len(term.args)):
            yield from self._all(pattern.args, term.args, found)

    def _sum(self, pattern: Term, term: Term, found: Assignment) -> Iterator[Assignment]:
        wanted = [part for part in views.summands(pattern) if not self._is_known(part)]
        items = views.summands(term - add(*(part for part in views.summands(pattern) if self._is_known(part))))
        if len(wanted) == 1:
            yield from self.match(wanted[0], add(*items), found)
            return
        for groups in _splits(items, [views.coefficient_of(part)[0] > 0 for part in wanted], term):
            yield from self._all(wanted, groups, found)

    def _product(self, pattern: Term, term: Term, found: Assignment) -> Iterator[Assignment]:
        scale, rest = views.coefficient_of(pattern)
        if scale != 1:
            yield from self.match(rest, views.tidied(num(1 / scale) * term), found)
            return
        items, wanted = list(views.factors(views.unlabelled(term) if term.op == "named" else term)), []
        for factor in rest.args:
            if not self._is_known(factor):
                wanted.append(factor)
            elif factor in items:
                items.remove(factor)
            elif (same := next((item for item in items if normal(item) is normal(factor)), None)) is not None:
                items.remove(same)
            else:
                return
        for groups in _groupings(items, len(wanted)):
            parts = [mul(*group) for group in groups]
            # Each factor must read the indices that its pattern reads, or any number would pass for an array.
            if all(p.free & self.indices == t.free & self.indices for p, t in zip(wanted, parts, strict=True)):
                yield from self._all(wanted, parts, found)


def _comparable(first: Term, second: Term) -> bool:
    return fits(first.sort, second.sort) or fits(second.sort, first.sort)


def _splits(items: Sequence[Term], positive: list[bool], whole: Term) -> Iterator[Sequence[Term]]:
    """The ways to write the items' sum in parts. A difference is only read as one, and may go through a hybrid."""
    if whole.op == "add" and len(whole.args) == len(positive) and len(items) > len(positive):
        yield whole.args
    signs = [views.coefficient_of(item)[0] > 0 for item in items]
    for groups in _groupings(items, len(positive)):
        if all(positive) or all(
            any(signs[items.index(item)] == sign for item in group)
            for group, sign in zip(groups, positive, strict=True)
        ):
            yield [add(*group) for group in groups]
    if positive == [True, True] and sorted(signs) == [False, True]:
        first, second = items[signs.index(True)], views.tidied(ZERO - items[signs.index(False)])
        yield from ([first - hybrid, hybrid - second] for hybrid in views.hybrids(first, second))
