"""Runs through the small groups and graphs of a claim, and the integers that go with them."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import product
from typing import Final, NamedTuple

from lemmacheck.checkers.kernel import Rejected, structures
from lemmacheck.checkers.kernel.evaluation import decide
from lemmacheck.checkers.structures.shapes import graph_orders, structural_parts
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import Term, not_, num, substitute
from lemmacheck.claims.lowering import sets
from lemmacheck.claims.lowering.statement import Given, Statement
from lemmacheck.claims.theories import adjacency
from lemmacheck.claims.theories.graphs import Graphs
from lemmacheck.claims.theories.groups import Groups, catalogue
from lemmacheck.claims.theories.operations import Uncomputable, literal
from lemmacheck.counterexamples.structures import zoo

#: How many values of an integer are tried, from the least.
_MOST_INTEGERS: Final = 64
_LARGEST_LISTED_GRAPH: Final = 7


class Lead(NamedTuple):
    """Values for some names, in several spellings, the most readable first. The claim fails at them if `is_sure`."""

    spellings: Sequence[Mapping[str, str]]
    is_sure: bool


class _Choice(NamedTuple):
    values: Mapping[Term, Term]
    texts: Mapping[str, str]

    def of(self, term: Term | None) -> int | None:
        with suppress(Uncomputable):
            return None if term is None else int(literal(substitute(term, self.values)))
        return None


class Enumeration:
    def __init__(self, statement: Statement) -> None:
        self._statement, self._claim = statement, statement.proved()
        self.assumptions_met = False
        free = {name: given for name, given in statement.givens.items() if given.variables}
        self._graphs = {name: hull for name, g in free.items() if isinstance(hull := _hull(g), Graphs)}
        essential = frozenset[Term]().union(*(part.free for part in structural_parts(self._claim)))
        is_all_finite = all(name in self._graphs or _is_listed(given) for name, given in free.items())
        self._listed = [
            name
            for name, given in free.items()
            if _is_listed(given)
            and (is_all_finite or isinstance(_hull(given), Groups) or given.variables[0] in essential)
        ]

    def leads(self) -> Iterator[Lead | None]:
        """None stands for a little work that gave nothing."""
        if not (self._graphs or self._listed) or not (self._graphs or structural_parts(self._claim)):
            return
        choices = []
        for choice in self._choices(self._listed, _Choice({}, {})):
            choices.append(choice)
            yield from self._at(choice, labelled=False)
        for choice in choices if self._graphs else ():
            yield from self._at(choice, labelled=True)

    def _choices(self, names: Sequence[str], so_far: _Choice) -> Iterator[_Choice]:
        if not names:
            yield so_far
            return
        given = self._statement.givens[names[0]]
        for text, value in _members(_hull(given), so_far):
            values = so_far.values if value is None else {**so_far.values, given.variables[0]: num(value)}
            yield from self._choices(names[1:], _Choice(values, {**so_far.texts, names[0]: text}))

    def _at(self, choice: _Choice, labelled: bool) -> Iterator[Lead | None]:
        claim, assumed = (substitute(f, choice.values) for f in (self._claim, self._statement.hypothesis))
        variables = [self._statement.givens[name].variables[0] for name in self._graphs]
        orders = [order for domain in self._graphs.values() if (order := choice.of(domain.order)) and order > 0]
        if len(orders) < len(variables):
            return
        if labelled:
            if max(orders) >= _LARGEST_LISTED_GRAPH or not graph_orders(claim):
                return
            codes = [structures.sufficient_codes(claim, v, n) for v, n in zip(variables, orders, strict=True)]
            if not any(isinstance(listed, range) for listed in codes):
                return
        else:
            codes = [adjacency.representatives(n) if n <= _LARGEST_LISTED_GRAPH else zoo.graphs(n) for n in orders]
        with suppress(Rejected):
            for case, truth in (
                structures.truths(claim, variables, orders, codes) if variables else [((), decide(claim))]
            ):
                if not self.assumptions_met:
                    at_case = structures.truths(not_(assumed), variables, orders, [[code] for code in case])
                    self.assumptions_met = (
                        any(value is False for _, value in at_case) if variables else bool(decide(assumed))
                    )
                needs_search = truth is None or (
                    truth and not self.assumptions_met and len(claim.free) > len(variables)
                )
                yield (
                    Lead(self._spellings(choice, orders, case), truth is False)
                    if truth is False or needs_search
                    else None
                )

    def _spellings(self, choice: _Choice, orders: Sequence[int], codes: Sequence[int]) -> list[dict[str, str]]:
        options = product(*map(zoo.spellings, orders, codes))
        return [{**choice.texts, **dict(zip(self._graphs, texts, strict=True))} for texts in options]


def _hull(given: Given) -> sets.Set:
    return sets.unrestricted(given.domain)


def _is_listed(given: Given) -> bool:
    return given.domain.sort == INT


def _members(domain: sets.Set, choice: _Choice) -> Iterator[tuple[str, int | None]]:
    """Each as text, and as the value of the domain's variable if it is one."""
    if isinstance(domain, Groups):
        order = choice.of(domain.order) or 0
        try:
            yield from ((name, position) for position, name in enumerate(domain.source.tables(order), 1))
        except Uncomputable:
            with suppress(Uncomputable):
                yield from ((name, None) for name in catalogue(order))
            yield from ((name, None) for name in zoo.groups(order))
        return
    values: Sequence[int | None] = ()
    if isinstance(domain, sets.Finite):
        values = [choice.of(member) for member in domain.members]
    elif isinstance(domain, sets.Range):
        low, high = choice.of(domain.low), choice.of(domain.high)
        start = min(-2, high or 0) if low is None else low
        values = range(start, start + _MOST_INTEGERS if high is None else min(high + 1, start + 4 * _MOST_INTEGERS))
    yield from ((str(value), value) for value in values if value is not None)
