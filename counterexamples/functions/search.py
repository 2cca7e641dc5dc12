"""The way in to the search among the catalogue's families."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import Final

from lemmacheck.checkers.analysis.notions import is_notion
from lemmacheck.checkers.budget import Budget, OutOfTime
from lemmacheck.claims import syntax
from lemmacheck.claims.errors import InputError
from lemmacheck.claims.lowering import sets
from lemmacheck.claims.lowering.statement import Statement
from lemmacheck.claims.terms import subterms
from lemmacheck.counterexamples.confirming import Counterexample, confirm
from lemmacheck.counterexamples.functions.catalogue import assignments
from lemmacheck.counterexamples.functions.screening import Screen
from lemmacheck.counterexamples.functions.trials import Round, Trial
from lemmacheck.counterexamples.templates import Template

#: The passes over the catalogue: what each family gets, how many choices of families take part, and the least effort.
_PASSES: Final = ((Round(40, 4), 5, 0), (Round(40, 4), 100, 1), (Round(200, 10), 100, 1), (Round(1500, 60), 200, 2))
#: Parameters are solved for before this pass.
_SOLVING: Final = 2
#: By effort: how many witnesses the provers get.
_PROOFS: Final = (1, 4, 10)
#: At the highest effort, this many choices of families get the general search over their parameters.
_HUNTED: Final = 12

#: The general search, among the inputs in which some names have the values of templates.
Among = Callable[[Mapping[str, Template], Budget, float], Counterexample | None]


def _is_infinite(domain: sets.Set) -> bool:
    """Whether it holds functions of infinitely many arguments."""
    if not isinstance(hull := sets.unrestricted(domain), sets.Functions):
        return False
    source = sets.unrestricted(hull.source)
    is_finite = isinstance(source, sets.Finite) or (isinstance(source, sets.Range) and source.low and source.high)
    return not is_finite


class FamilySearch:
    """For claims about functions, and for those about limits, integrals and suprema, where only numbers are given."""

    def __init__(self, problem: syntax.Problem, statement: Statement, among: Among) -> None:
        self._problem, self._statement, self._among = problem, statement, among
        self._functions = {name: g.domain for name, g in statement.givens.items() if _is_infinite(g.domain)}
        self._screen, self._trials = Screen(), dict[str, Trial | None]()
        self._done: set[tuple[Trial, Round]] = set()
        self._undecided: list[tuple[dict[str, str], str]] = []

    def run(self, budget: Budget) -> Counterexample | None:
        """Takes most of the time if the claim is about notions of analysis, and a little if it only has functions."""
        is_analysis = any(map(is_notion, subterms(self._statement.proved())))
        if is_analysis or self._functions:
            with suppress(OutOfTime):
                return self._search(budget.share(0.8 if is_analysis else 0.25))
        return None

    def example(self, budget: Budget) -> Counterexample | None:
        """An input at which the claim has a value and is false. Raises OutOfTime."""
        candidates = (witness for witness, verdict in self._candidates(budget) if verdict == "refuted")
        results = (confirm(self._problem, witness, budget.share(1 / 2), "refuted") for witness in candidates)
        return next((r for r in results if isinstance(r, Counterexample) and r.verdict == "refuted"), None)

    def _search(self, budget: Budget) -> Counterexample | None:
        for witness, verdict in islice(self._candidates(budget), _PROOFS[budget.effort]):
            result = confirm(self._problem, witness, budget.share(1, max(budget.effort, 1)), verdict)
            if isinstance(result, Counterexample):
                return result
            if not result.final and budget.effort < 2:
                self._undecided.append((witness, verdict))
        hunts = islice(assignments(self._functions), 1, _HUNTED + 1) if budget.effort == 2 else ()
        return next(filter(None, (self._among(templates, budget, 0.05) for templates in hunts)), None)

    def _candidates(self, budget: Budget) -> Iterator[tuple[dict[str, str], str]]:
        """The one that time ran out on, and then one from each family in turn, since its members tend to fail alike."""
        earlier, self._undecided = self._undecided[:1], []
        yield from earlier
        for number, (turn, choices, effort) in enumerate(_PASSES):
            for templates in islice(assignments(self._functions), choices if effort <= budget.effort else 0):
                if (trial := self._trial(templates)) and (trial, turn) not in self._done:
                    if number == _SOLVING:
                        trial.solve(budget)
                    found = list(islice(trial.candidates(turn, budget), 1))
                    self._done.add((trial, turn))
                    yield from found

    def _trial(self, templates: dict[str, Template]) -> Trial | None:
        """Arrays of unknown size get one entry."""
        if (key := repr(templates)) not in self._trials:
            self._trials[key] = None
            givens = self._statement.givens
            arrays = (sets.unrestricted(given.domain) for given in givens.values())
            sizes = {v.data for array in arrays if isinstance(array, sets.Arrays) for s in array.shape for v in s.free}
            with suppress(InputError):
                trial = Trial(
                    self._problem, {**dict.fromkeys(sizes & givens.keys(), Template("1")), **templates}, self._screen
                )
                self._trials[key] = trial if trial.is_scalar else None
        return self._trials[key]
