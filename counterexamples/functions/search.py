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
from lemmacheck.counterexamples.functions.trials import Trial
from lemmacheck.counterexamples.templates import Template

#: By effort: how many choices of families are tried, how many points of each are screened, and how many are proved.
_CHOICES: Final = (4, 60, 200)
_POINTS: Final = (12, 40, 200)
_PROOFS: Final = (1, 3, 8)
#: How many choices of families get the general search over their parameters, if simple values fail.
_HUNTED: Final = (0, 0, 12)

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
        #: For each witness that came to nothing, the highest effort that it got.
        self._tried: dict[tuple[str, ...], int] = {}

    def run(self, budget: Budget) -> Counterexample | None:
        """Takes most of the time if the claim is about notions of analysis, and a little if it only has functions."""
        is_analysis = any(map(is_notion, subterms(self._statement.proved())))
        if is_analysis or self._functions:
            with suppress(OutOfTime):
                return self._search(budget.share(0.8 if is_analysis else 0.25))
        return None

    def _search(self, budget: Budget) -> Counterexample | None:
        for witness, verdict in islice(self._candidates(budget), _PROOFS[budget.effort]):
            result = confirm(self._problem, witness, budget.share(1, max(budget.effort, 1)), verdict)
            if isinstance(result, Counterexample):
                return result
            self._tried[tuple(witness.values())] = 2 if result.final else budget.effort
        hunts = islice(assignments(self._functions), 1, _HUNTED[budget.effort] + 1) if self._functions else ()
        return next(filter(None, (self._among(templates, budget, 0.05) for templates in hunts)), None)

    def _candidates(self, budget: Budget) -> Iterator[tuple[dict[str, str], str]]:
        """One from each family, since its members tend to fail alike. Parameters are solved for in a second pass."""
        for solving in (False, True)[: budget.effort + 1]:
            for templates in islice(assignments(self._functions), _CHOICES[budget.effort]):
                if (trial := self._trial(templates)) and (not solving or trial.solve(budget)):
                    found = trial.candidates(_POINTS[budget.effort], budget)
                    untried = (c for c in found if self._tried.get(tuple(c[0].values()), -1) < budget.effort)
                    yield from islice(untried, 1 if self._functions else None)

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
