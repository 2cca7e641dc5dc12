"""The way in to the search among the catalogue's families."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import reduce
from itertools import islice
from typing import Final

from lemmacheck.checkers.analysis.notions import is_notion
from lemmacheck.checkers.budget import Budget, OutOfTime
from lemmacheck.checkers.explaining import describe
from lemmacheck.claims import syntax
from lemmacheck.claims.errors import InputError
from lemmacheck.claims.lowering import sets
from lemmacheck.claims.lowering.statement import Statement
from lemmacheck.claims.terms import subterms
from lemmacheck.counterexamples.confirming import Counterexample, confirm
from lemmacheck.counterexamples.functions.catalogue import assignments, kind_of
from lemmacheck.counterexamples.functions.screening import Screen
from lemmacheck.counterexamples.functions.trials import Round, Trial
from lemmacheck.counterexamples.templates import Template

#: The passes over the catalogue: what each family gets, which choices of families take part, and the least effort.
_PASSES: Final = (
    (Round(80, 3), (0, 6), 0),
    (Round(40, 2, undefined=False), (6, 100), 1),
    (Round(200, 10), (0, 100), 1),
    (Round(1500, 60), (0, 200), 2),
)
#: Parameters are solved for in this pass, or as soon as they seem to matter.
_SOLVING: Final = 3
#: By effort: how many witnesses the provers get.
_PROOFS: Final = (1, 4, 10)
#: At the highest effort, this many choices of families get the general search over their parameters.
_HUNTED: Final = 12
_WIDE: Final = 16
#: The time that proofs and the first whole pass may take, beyond their budgets, as a multiple of the first budget.
_OVERDRAFT: Final = 5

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
        self._done, self._solved = set[tuple[Trial, Round]](), set[Trial]()
        self._undecided: list[tuple[dict[str, str], str]] = []
        self._overdraft = 0.0

    def run(self, budget: Budget) -> Counterexample | None:
        """Takes most of the time if the claim is about notions of analysis, and a little if it only has functions."""
        is_analysis = any(map(is_notion, subterms(self._statement.proved())))
        if budget.effort == 0 and is_analysis:
            self._overdraft = _OVERDRAFT * budget.seconds_left
        if is_analysis or self._functions:
            with suppress(OutOfTime):
                seconds = budget.seconds_left * (0.8 if is_analysis else 0.25)
                least = self._overdraft * 0.4 if budget.effort == 1 and self._functions else 0
                return self._search(Budget.of(max(seconds, least), budget.effort))
        return None

    def example(self, budget: Budget) -> Counterexample | None:
        """An input at which the claim has a value and is false. Raises OutOfTime."""
        candidates = (witness for witness, verdict in self._candidates(budget) if verdict == "refuted")
        results = (confirm(self._problem, witness, budget.share(1 / 2), "refuted") for witness in candidates)
        return next((r for r in results if isinstance(r, Counterexample) and r.verdict == "refuted"), None)

    def _search(self, budget: Budget) -> Counterexample | None:
        if budget.effort and (found := self._in_high_dimension(budget)):
            return found
        for witness, verdict in islice(self._candidates(budget), _PROOFS[budget.effort]):
            # What passes the screen is seldom wrong, and a proof that is cut short starts again. So it may overrun.
            started = time.monotonic()
            allowance = Budget.of(max(budget.seconds_left, self._overdraft), max(budget.effort, 1))
            result = confirm(self._problem, witness, allowance, verdict)
            self._overdraft -= time.monotonic() - started

            if isinstance(result, Counterexample):
                return result
            if not result.final and allowance.seconds_left < time.monotonic() - started and budget.effort < 2:
                self._undecided.append((witness, verdict))
        hunts = islice(assignments(self._functions), 1, _HUNTED + 1) if budget.effort == 2 else ()
        return next(filter(None, (self._among(templates, budget, 0.05) for templates in hunts)), None)

    def _candidates(self, budget: Budget) -> Iterator[tuple[dict[str, str], str]]:
        """The one that time ran out on, and then one from each family in turn, since its members tend to fail alike."""
        earlier, self._undecided = self._undecided[:1], []
        yield from earlier
        for number, (turn, choices, effort) in enumerate(_PASSES):
            for templates in islice(assignments(self._functions), *choices) if effort <= budget.effort else ():
                if (trial := self._trial(templates)) and (trial, turn) not in self._done:
                    found = list(islice(trial.candidates(turn, budget), 1))
                    if not found and trial not in self._solved and (trial.is_sensitive or number >= _SOLVING):
                        trial.solve(budget)
                        self._solved.add(trial)
                        found = list(islice(trial.candidates(turn, budget), 1))

                    self._done.add((trial, turn))
                    yield from found

    def _trial(self, templates: dict[str, Template]) -> Trial | None:
        if (key := repr(templates)) not in self._trials:
            self._trials[key] = None
            with suppress(InputError):
                small = dict.fromkeys(_sizes(given.domain for given in self._statement.givens.values()), Template("1"))
                trial = Trial(self._problem, {**small, **templates}, self._screen)
                self._trials[key] = trial if trial.is_scalar else None
        return self._trials[key]

    def _in_high_dimension(self, budget: Budget) -> Counterexample | None:
        """A constant that ignores the dimension fails along the diagonal, for a function that rises there."""
        givens = self._statement.givens
        hulls = {name: sets.unrestricted(given.domain) for name, given in givens.items()}
        sources = [
            hull.source for name, hull in hulls.items() if name in self._functions and isinstance(hull, sets.Functions)
        ]
        if not (wide := _sizes(sources)) or {kind_of(domain) for domain in self._functions.values()} != {
            "real^n -> real"
        }:
            return None
        templates = dict.fromkeys(self._functions, Template("x => sum(x)/sqrt(len(x))"))
        templates |= {size: Template(str(_WIDE if size in wide else 1)) for size in _sizes([*hulls.values(), *sources])}
        constants = (part.args[-1] for part in subterms(self._statement.hypothesis) if part.data == "lipschitz")
        templates |= {constant.data: Template("1") for constant in constants if constant.data in givens}
        for name, hull in hulls.items():
            if isinstance(hull, sets.Arrays):
                text = reduce(lambda entry, size: f"[{entry} for i in 1..{describe(size)}]", hull.shape[::-1], "c")
                templates[name] = Template(text, {"c": "real"})
        return self._among(templates, budget, 0.3)


def _sizes(domains: Iterable[sets.Set]) -> list[str]:
    """The given names on which the shapes of arrays depend."""
    arrays = (hull for hull in map(sets.unrestricted, domains) if isinstance(hull, sets.Arrays))
    return sorted({variable.data for array in arrays for size in array.shape for variable in size.free})
