"""Tries the methods on each goal in turn, remembers the results, and counts the work."""

from collections.abc import Iterable
from typing import Final

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.elementary.regions import Region, tidy
from lemmacheck.checkers.elementary.steps import Stuck
from lemmacheck.checkers.elementary.strategy import Decisive, Method, attempts
from lemmacheck.checkers.kernel import Rejected, Theorem
from lemmacheck.checkers.sequents import Prover, Sequent
from lemmacheck.claims.core.terms import Term

_MAX_DEPTH: Final = 45


class OutOfWork(Exception):
    """The search has done all that its effort allows."""


class Search:
    """Keeps its theorems, so that another try at the same sequent starts where the last one stopped."""

    budget: Budget

    def __init__(self) -> None:
        self._depth = 0
        self._regions: dict[frozenset[Term], Region] = {}
        self._proved: dict[Term, list[tuple[Region, Theorem]]] = {}
        #: Goals that have failed, or are being tried.
        self._tried: set[tuple[Region, Term]] = set()

    def start(self, budget: Budget, general: Prover, work: float) -> None:
        """`work` is in units of about a millisecond."""
        self.budget, self._general, self._work_left = budget, general, work
        self._tried.clear()

    def spend(self, work: float) -> None:
        self.budget.check()
        self._work_left -= work
        if self._work_left < 0:
            raise OutOfWork

    def region(self, hypotheses: Iterable[Term]) -> Region:
        kept = tidy(hypotheses)
        if (key := frozenset(kept)) not in self._regions:
            self._regions[key] = Region(self, kept)
        return self._regions[key]

    def delegate(self, region: Region, goal: Term) -> Theorem:
        self.spend(40)
        effort = max(self.budget.effort - 1, 0)
        if theorem := self._general(Sequent(region.hypotheses, goal), self.budget.share(0.25, effort)):
            return theorem
        raise Stuck

    def show(self, region: Region, formula: Term) -> Theorem:
        for larger, known in self._proved.get(formula, ()):
            if set(larger.hypotheses) <= set(region.hypotheses):
                return known if larger is region else region.by(formula, known)
        if (region, formula) in self._tried or self._depth >= _MAX_DEPTH:
            raise Stuck
        self._tried.add((region, formula))
        self._depth += 1
        try:
            theorem = _first(attempts(region, formula), region, formula)
        finally:
            self._depth -= 1
        if theorem is None:
            raise Stuck
        self._proved.setdefault(formula, []).append((region, theorem))
        return theorem


def _first(methods: Iterable[Method | Decisive], region: Region, goal: Term) -> Theorem | None:
    for method in methods:
        try:
            if theorem := (method.method if isinstance(method, Decisive) else method)(region, goal):
                return theorem
        except (Stuck, Rejected):
            if isinstance(method, Decisive):
                break
    return None
