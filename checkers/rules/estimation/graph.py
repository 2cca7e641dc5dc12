"""All the estimates of a term, as an AND-OR graph, and branch and bound on it.

Each part is looked at once, so the graph is about as large as the term. A node knows the least of its estimates, as a
`min` of them all. Samples of that tell at once whether some choice below it may do, so little is ever taken back.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import Enum, auto
from functools import partial
from itertools import chain, repeat, takewhile
from typing import Final, NamedTuple

import numpy as np

from lemmacheck.checkers.engine.derived import transitive
from lemmacheck.checkers.engine.proofs import Stuck, known
from lemmacheck.checkers.engine.shapes import FOLDS, size
from lemmacheck.checkers.kernel import Rejected, Theorem
from lemmacheck.checkers.rules.estimation.bounds import Bounds
from lemmacheck.checkers.rules.estimation.entrywise import by_entries
from lemmacheck.checkers.rules.estimation.laws import Laws
from lemmacheck.checkers.rules.estimation.links import (
    Link,
    Reach,
    absolute_values,
    eliminations,
    given,
    has_signs,
    within_one,
)
from lemmacheck.checkers.rules.estimation.monotonicity import Passage, passages
from lemmacheck.checkers.rules.estimation.norms import arrays_in, as_norm, as_squared_norm
from lemmacheck.checkers.rules.estimation.operations import expanded
from lemmacheck.checkers.rules.estimation.scope import Scope
from lemmacheck.checkers.rules.estimation.targets import Problem, Targets, is_entrywise, is_number
from lemmacheck.claims.core.terms import Term, le, maximum, minimum, sqrt

_MAX_NODES: Final = 2000
_MAX_DEPTH: Final = 70
_MAX_PIVOTS: Final = 4
Fits = Callable[[Term], bool]


class _Stage(Enum):
    """Which norms are taken apart: none, those that have no bound as they stand, or all."""

    GIVEN = auto()
    UNBOUNDED = auto()
    EVERYTHING = auto()


class _Option(NamedTuple):
    passage: Passage
    parts: Sequence[_Node]
    least: Term


class _Node:
    """A term that has estimates. Those that turn out not to be provable are struck off."""

    def __init__(self, term: Term, options: list[_Option]) -> None:
        self.term, self.options = term, options
        self.least = minimum(*dict.fromkeys(option.least for option in options))


class Choice(NamedTuple):
    """An estimate, in the names of the targets, and how it was reached."""

    bound: Term
    node: _Node
    option: _Option
    parts: Sequence[Choice]


def _stopping(target: Term, reasons: Callable[[], list[Theorem]]) -> _Option:
    return _Option(Passage([], lambda: target, lambda *_: reasons()), [], target)


def _chained(term: Term, link: Link, then: Passage | None = None) -> Passage:
    """The link, and after it an estimate of the larger term: any, or by the given passage."""
    parts, combine, why, _ = then or Passage([link.larger], lambda bound: bound, lambda *_: [])

    def reasons(bounds: Sequence[Term], proofs: Sequence[Theorem]) -> list[Theorem]:
        return [*link.reasons(), *why(bounds, proofs), transitive("le", term, link.larger, combine(*bounds))]

    return Passage(parts, combine, reasons, link.guard)


def _up_to_sign(term: Term) -> object:
    return frozenset(expanded(norm.entry).coefficients) if (norm := as_norm(term)) else term


def _both_sides(x: Term) -> Passage:
    def reasons(bounds: Sequence[Term], _: object) -> list[Theorem]:
        return known("abs_between", x=x, a=bounds[0], b=bounds[1])

    return Passage([x, -x], lambda a, b: a if a is b else maximum(a, b), reasons)


class Graph:
    def __init__(self, problem: Problem) -> None:
        self._scope, self.targets = Scope(problem.goal), Targets(problem)
        self._bounds = Bounds(problem.goal, self.targets)
        self._laws = Laws(self._scope, self._bounds, problem.small)
        self._nodes: dict[tuple[Term, Reach, _Stage], _Node | None] = {}
        self._problem, self._stage, self._has_skipped = problem, _Stage.GIVEN, False
        self._pivoting: list[object] = []
        self._open: set[tuple[Term, Reach, _Stage]] = set()

    # Building

    def roots(self) -> Iterator[_Node]:
        """The small side, at each stage that adds something."""
        _, _, small, large, _ = self._problem
        reach = Reach.FULL | Reach.BEYOND if small is large or self.targets.is_wanted(small) else Reach.FULL
        for self._stage in _Stage:
            if self._stage is not _Stage.EVERYTHING or self._has_skipped:
                yield from filter(None, [self.node(small, reach)])

    def node(self, term: Term, reach: Reach) -> _Node | None:
        """None if it has no estimate. On the way round a loop, the structure is not used again."""
        if self._stage is _Stage.GIVEN or len(self._nodes) > _MAX_NODES:
            reach &= ~Reach.STRUCTURE
        is_norm = reach is Reach.FULL and as_norm(term) and arrays_in(term)
        if is_norm and self._stage is _Stage.UNBOUNDED and (bounded := self.node(term, Reach.SHALLOW)):
            self._has_skipped = self._has_skipped or not self.targets.is_wanted(term)
            return bounded
        if (key := (term, reach, self._stage)) in self._open:
            return self.node(term, reach & ~Reach.STRUCTURE) if reach & Reach.STRUCTURE else None
        if key not in self._nodes:
            if len(self._open) > _MAX_DEPTH:
                return None
            self._scope.goal.budget.check()
            self._open.add(key)
            try:
                options = self._options(term, reach)
            finally:
                self._open.remove(key)
            self._nodes[key] = _Node(term, options) if options else None
        return self._nodes[key]

    def _options(self, term: Term, reach: Reach) -> list[_Option]:
        scope, bounds, laws, norm = self._scope, self._bounds, self._laws, as_norm(term)
        if reach and not reach & Reach.BEYOND and self.targets.is_wanted(term):
            return self._options(term, Reach.GIVEN)
        if norm and norm.shape and reach & Reach.CONVERSION:
            unconverted = Link(term, list, reach=reach & ~Reach.CONVERSION)
            return self._linked(term, [unconverted, *laws.conversions(norm, reach)])
        general = self.targets.general(term)
        options = [] if general is None else [_stopping(general, list)]
        if is_number(term):
            return options
        for link, name in given(bounds, term, reach):
            if name is None:
                options += self._linked(term, [link]) if scope.is_likely(link.guard) else []
            elif name is not general:
                options.append(_stopping(name, link.reasons))
        links = chain(absolute_values(scope, term, reach), laws.by_matching(term, reach), eliminations(bounds, term))
        options += self._linked(term, chain(links, within_one(bounds, term)))
        structure = self._linked(term, laws.by_operations(norm, reach)) if norm and reach else []
        if norm and reach & Reach.STRUCTURE:
            structure += self._linked(term, by_entries(scope, bounds, laws, norm))
        # Entry by entry, the structure would be gone through once more.
        is_by_entries = norm and (len(norm.shape) == 1 or norm.kind.op == "largest")
        is_done = structure and not (is_by_entries and bounds.has_rows(arrays_in(term)))
        within = self._within(term, reach & Reach.ENTRIES if is_done else reach)
        return [*options, *structure, *(o for passage, left in within for o in self._option(passage, repeat(left)))]

    def _linked(self, term: Term, links: Iterable[Link]) -> list[_Option]:
        options: list[_Option] = []
        for link in links:
            options += self._pivoted(term, link) if link.is_pivot else self._option(_chained(term, link), [link.reach])
        return options

    def _pivoted(self, term: Term, link: Link) -> list[_Option]:
        """A rest that was met on the way here, in any spelling, gets no further pivot."""
        triangle = _chained(term, link, next(passages(self._scope, link.larger)))
        self._pivoting.append(_up_to_sign(term))
        try:
            is_new = len(self._pivoting) <= _MAX_PIVOTS and _up_to_sign(triangle.parts[1]) not in self._pivoting
            return list(self._option(triangle, [Reach.SHALLOW, Reach.FULL if is_new else Reach.SHALLOW]))
        finally:
            self._pivoting.pop()

    def _option(self, passage: Passage, reaches: Iterable[Reach]) -> Iterator[_Option]:
        """A guard on arrays is dear to sample, and waits until the parts have estimates."""
        if not arrays_in(passage.guard) and not self._scope.is_likely(passage.guard):
            return
        parts = list(filter(None, takewhile(bool, map(self.node, passage.parts, reaches))))
        if len(parts) == len(passage.parts) and self._scope.is_likely(passage.guard):
            yield _Option(passage, parts, passage.combine(*(part.least for part in parts)))

    def _within(self, term: Term, reach: Reach) -> Iterator[tuple[Passage, Reach]]:
        """The ways to estimate its parts, each with the reach that is left for them."""
        norm, squared, arrays = as_norm(term), as_squared_norm(term), arrays_in(term)
        inner: Reach | None = reach
        if term.op == "abs":
            inner = None
            if self._bounds.has_entries(arrays) and is_entrywise(term.args[0]):
                yield _both_sides(term.args[0]), Reach.GIVEN
        elif squared:
            if reach:
                yield _chained(term, Link(sqrt(term) ** 2, partial(self._squared, term))), reach
            inner = Reach.SHALLOW if len(squared.shape) == 2 and self._bounds.has_rows(arrays) else None
        elif norm and norm.kind.order == 2:
            inner = Reach.GIVEN if reach else None
        elif norm and norm.kind.op == "largest":
            is_promising = reach & Reach.STRUCTURE or not arrays or self._bounds.has_entries(arrays)
            inner = reach if reach and is_promising else None
        elif norm and term.op == "sum":
            inner = reach if reach & Reach.ENTRIES and self._bounds.has_rows(arrays) else None
        elif norm or (term.op in FOLDS and not reach) or not has_signs(self._scope, term):
            inner = None
        yield from ((passage, inner) for passage in passages(self._scope, term)) if inner is not None else ()

    def _squared(self, total: Term) -> list[Theorem]:
        return [*known("square_below", x=total, y=sqrt(total)), *self._scope.granted(le(0, total))]

    # Choosing

    def choices(self, node: _Node, fits: Fits) -> Iterator[Choice]:
        """The estimates that fit, the smallest first."""
        self._scope.goal.budget.check()
        for option in sorted(node.options, key=self._size) if len(node.options) > 1 else node.options[:]:
            if option.least is node.least or fits(option.least):
                for parts in self._completions(option, [], fits):
                    if all(option is not other for other in node.options):
                        break
                    if not self.targets.is_foreign(bound := option.passage.combine(*(part.bound for part in parts))):
                        yield Choice(bound, node, option, parts)

    def _size(self, option: _Option) -> tuple[float, int]:
        values = np.log1p(abs(self.targets.samples(self.targets.settings[0]).values(option.least)))
        return round(float(np.nan_to_num(values).sum()), 6), size(option.least)

    def _completions(self, option: _Option, chosen: list[Choice], fits: Fits) -> Iterator[list[Choice]]:
        if len(chosen) == len(option.parts):
            yield chosen
            return
        before, after = [part.bound for part in chosen], [part.least for part in option.parts[len(chosen) + 1 :]]

        def fits_here(bound: Term) -> bool:
            return fits(option.passage.combine(*before, bound, *after))

        for choice in self.choices(option.parts[len(chosen)], fits_here):
            yield from self._completions(option, [*chosen, choice], fits)

    def proof(self, choice: Choice) -> Theorem:
        """That the node's term is at most the estimate. Raises Stuck."""
        proofs, passage = list(map(self.proof, choice.parts)), choice.option.passage
        bounds = [self.targets.concrete(part.bound) for part in choice.parts]
        goal = self._scope.showing(le(choice.node.term, self.targets.concrete(choice.bound)), choice.node.term)
        try:
            return goal.by(*passage.reasons(bounds, proofs), *self._scope.granted(passage.guard), *proofs)
        except (Stuck, Rejected) as failure:
            choice.node.options[:] = [option for option in choice.node.options if option is not choice.option]
            raise Stuck(*failure.args) from None
