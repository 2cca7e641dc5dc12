"""Decides which structures to try next, and how long."""

from collections.abc import Iterator, Mapping
from typing import Final, NamedTuple

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.structures.networks import is_a_network
from lemmacheck.claims.lowering.statement import Statement
from lemmacheck.counterexamples.structures import approximants, inputs
from lemmacheck.counterexamples.structures.finite import Enumeration, Lead

#: By effort: how many more cases are evaluated, and in how many of the undecided ones numbers are searched.
_CASES: Final = (2_000, 40_000, 400_000)
_UNDECIDED: Final = (4, 24, 200)


class Suggestion(NamedTuple):
    """Values for some given names or for all. The search for the others deserves this share of the usual work."""

    values: Mapping[str, str]
    share: float = 1.0


class Structures:
    def __init__(self, statement: Statement) -> None:
        self._statement, self._enumeration = statement, Enumeration(statement)
        self._leads = self._enumeration.leads()
        self._undecided: list[Lead] = []
        self._inputs_allowed = False

    @property
    def assumptions_met(self) -> bool:
        return self._enumeration.assumptions_met or self._inputs_allowed

    @property
    def covers_everything(self) -> bool:
        """Whether a search for numbers alone would add nothing."""
        return self._inputs_allowed and is_a_network(self._statement.proved(), 0)

    def suggestions(self, budget: Budget) -> Iterator[Suggestion]:
        """Goes on from where the last call stopped. Raises OutOfTime."""
        if is_a_network(self._statement.proved(), budget.effort):
            self._inputs_allowed = inputs.meets_assumptions(self._statement)
            yield from map(Suggestion, inputs.witnesses(self._statement, budget))
        if budget.effort:
            yield from map(Suggestion, approximants.witnesses(self._statement))
        most = _UNDECIDED[budget.effort]
        for _, lead in zip(range(_CASES[budget.effort]), self._leads, strict=False):
            if lead and lead.is_sure:
                yield from map(Suggestion, lead.spellings)
            elif lead:
                self._undecided.append(lead)
            if len(self._undecided) >= most:
                break
            budget.check()
        for lead in self._undecided:
            yield Suggestion(lead.spellings[0], max(1 / len(self._undecided), 0.02))
