"""The way in to the search for repairs: cheap tests of many variants, and then ever longer tries at the best."""

import math
from bisect import insort
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Final, Generic, NamedTuple, TypeVar

from lemmacheck.checkers.budget import Budget, OutOfTime
from lemmacheck.checkers.numeric.evaluator import quietly
from lemmacheck.claims.syntax import Claim, Clause, Induct, Let, Problem
from lemmacheck.claims.syntax.reading import make_problem, parse_expression
from lemmacheck.claims.syntax.reading.problems import in_statement
from lemmacheck.counterexamples.repairs.changes import Change
from lemmacheck.counterexamples.repairs.restrictions import guards, restrictions
from lemmacheck.counterexamples.repairs.sieve import Sieve, Survivor
from lemmacheck.counterexamples.repairs.slips import slips, thresholds
from lemmacheck.counterexamples.repairs.variants import Variant
from lemmacheck.counterexamples.search import Search

Proof = TypeVar("Proof")
Prove = Callable[[Problem, Budget], Proof | None]

MOST_OFFERED: Final = 3
#: A repair that scores this much worse than a proved one is not worth the reader's time.
_SPREAD: Final = 0.55
#: The seconds that the search for one constant may take beyond its turn.
_OVERTIME: Final = 0.5
#: By effort: how many variants get a try at a proof, and the seconds for refuting and for proving each.
_TRIES: Final = ((12, 0.25, 0.4), (5, 0.4, 1.2), (3, 0.5, 30.0))


class Offer(NamedTuple, Generic[Proof]):
    """Without a proof it is merely unrefuted."""

    changes: tuple[Change, ...]
    problem: Problem
    proof: Proof | None


@dataclass(eq=False)
class _Candidate(Generic[Proof]):
    survivor: Survivor
    problem: Problem
    search: Search | None = None
    #: The highest effort that it has withstood.
    effort: int = -1
    proof: Proof | None = None


def statement_of(claim: Claim) -> tuple[Clause, ...]:
    """The steps of a proof belong to the claim as it was, but an induction may well serve again."""
    stated = zip(claim.clauses, in_statement(claim.clauses), strict=True)
    return tuple(clause for clause, is_stated in stated if is_stated or isinstance(clause, Induct))


class RepairSearch(Generic[Proof]):
    def __init__(self, problem: Problem, witness: Mapping[str, str], is_refuted: bool, prove: Prove[Proof]) -> None:
        """The claim is refuted at the witness, or else has no value there."""
        claim = Claim(problem.claim.kind, f"{problem.claim.name}_repaired", encoding="ours", place=problem.claim.place)
        self._original = Variant(statement_of(problem.claim))
        self._problem = Problem(replace(claim, clauses=self._original.clauses), problem.definitions)
        self._is_refuted, self._prove = is_refuted, prove
        self._witness = tuple(Let(name, parse_expression(value)) for name, value in witness.items())
        self._candidates: list[_Candidate[Proof]] = []
        with quietly():
            self._sieve = Sieve(self._problem, witness, is_refuted)

    def offers(self, budget: Budget) -> Iterator[list[Offer[Proof]]]:
        """Each list replaces the one before, and has the best first."""
        original = self._original
        variants = [*slips(original), *thresholds(original), *restrictions(original)]
        variants += [] if self._is_refuted else guards(original)
        # The closest come first. To find a constant takes as long as many other tests.
        pending = deque(sorted(variants, key=lambda variant: variant.cost * (1.5 if variant.hole else 1)))
        for effort, share in ((0, 0.2), (0, 0.3), (1, 0.2)):
            self._sift(original, pending, budget.share(share))
            yield from self._round(effort, budget.share(0.3 + 0.2 * effort))
        yield from self._round(2, budget.share(0.4 if self._proved() else 0.9))
        if not self._proved():
            self._sift(original, pending, budget.share(0.3))
            self._sift_twice([variant for variant in variants if variant.is_half_way], budget.share(0.3))
            for effort, share in enumerate((0.3, 0.7, 1)):
                yield from self._round(effort, budget.share(share))

    def _sift(self, base: Variant, pending: deque[Variant], budget: Budget) -> None:
        """What there is no time for stays pending."""
        sieve, proved = self._sieve, self._proved()
        dearest = proved[0].survivor.score + _SPREAD if proved else math.inf
        with suppress(OutOfTime), quietly():
            clouds = sieve.clouds(statement) if (statement := sieve.lowered(base.clauses)) else []
            while pending and budget.seconds_left:
                variant = pending.popleft()
                patience = Budget.of(budget.seconds_left + _OVERTIME)
                for whole in sieve.sharpened(variant, clouds, patience) if variant.cost < dearest else ():
                    if survivor := sieve.survivor(whole, clouds):
                        self._add(survivor)

    def _add(self, survivor: Survivor) -> None:
        if not any(
            other.survivor.score <= survivor.score and other.survivor.repeats(survivor) for other in self._candidates
        ):
            claim = replace(self._problem.claim, clauses=survivor.variant.clauses)
            candidate = _Candidate[Proof](survivor, make_problem(claim, self._problem.definitions))
            insort(self._candidates, candidate, key=lambda found: found.survivor.score)

    def _sift_twice(self, bases: list[Variant], budget: Budget) -> None:
        """After an edit that was not enough, looks for a threshold or a constant that makes it so."""
        for position, base in enumerate(bases):
            pending = deque([*thresholds(base), *(variant for variant in slips(base) if variant.hole)])
            self._sift(base, pending, budget.share(1 / (len(bases) - position)))

    def _round(self, effort: int, budget: Budget) -> Iterator[list[Offer[Proof]]]:
        tries, refuting, proving = _TRIES[effort]
        for candidate in list(self._candidates):
            # The longest tries are only for what would beat every repair that is proved.
            if not tries or not budget.seconds_left or (effort == 2 and candidate.proof):
                return
            if candidate.proof or candidate.effort >= effort or not self._is_wanted(candidate):
                continue
            if self._is_false(candidate, Budget.of(min(refuting, budget.seconds_left), effort)):
                self._candidates.remove(candidate)
            else:
                tries -= 1
                candidate.effort = effort
                if candidate.survivor.is_inhabited or (candidate.search and candidate.search.assumptions_met):
                    seconds = min(proving, budget.seconds_left * (0.75 if effort == 2 and tries else 1))
                    candidate.proof = self._prove(candidate.problem, Budget.of(seconds, effort))
            yield self._offered()

    def _is_false(self, candidate: _Candidate[Proof], budget: Budget) -> bool:
        with quietly():
            if self._sieve.is_refuted(candidate.survivor.variant):
                return True
        if candidate.search is None:
            # Where evaluation cannot tell what becomes of the known witness, the provers may.
            problem = replace(candidate.problem, claim=replace(candidate.problem.claim, witness=self._witness))
            candidate.search = Search(problem, candidate.survivor.statement)
        if found := candidate.search.run(budget):
            self._sieve.learn(found.witness)
        return found is not None

    def _proved(self) -> list[_Candidate[Proof]]:
        return _distinct([candidate for candidate in self._candidates if candidate.proof])

    def _is_wanted(self, candidate: _Candidate[Proof]) -> bool:
        """Whether it would be offered if it were proved."""
        return candidate in _distinct([other for other in self._candidates if other.proof or other is candidate])

    def _offered(self) -> list[Offer[Proof]]:
        """An unproved one must have withstood a real search, and be closer to the original than all that is proved."""
        proved = self._proved()
        unproved = [
            candidate
            for candidate in self._candidates
            if not candidate.proof and candidate.effort > 0 and candidate.survivor.is_testable
            if not proved or candidate.survivor.score < proved[0].survivor.score
            if candidate.search and candidate.search.assumptions_met
        ]
        offered = [*proved, *_distinct(unproved)[: 1 if proved else None]][:MOST_OFFERED]
        return [Offer(found.survivor.variant.changes, found.problem, found.proof) for found in offered]


def _distinct(ranked: list[_Candidate[Proof]]) -> list[_Candidate[Proof]]:
    """The best few, without those that a better one covers."""
    kept: list[_Candidate[Proof]] = []
    for candidate in ranked:
        is_close = candidate.survivor.score <= ranked[0].survivor.score + _SPREAD
        if is_close and not any(better.survivor.covers(candidate.survivor) for better in kept):
            kept.append(candidate)
    return kept[:MOST_OFFERED]
