"""The way in to the search for repairs: cheap tests of many variants, and then ever longer tries at the best."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Final, Generic, NamedTuple, TypeVar

from lemmacheck.checkers.budget import Budget, OutOfTime
from lemmacheck.checkers.numeric.evaluator import quietly
from lemmacheck.claims.reading import make_problem
from lemmacheck.claims.reading.problems import in_statement
from lemmacheck.claims.syntax import Claim, Clause, Induct, Problem
from lemmacheck.counterexamples.repairs.changes import Change
from lemmacheck.counterexamples.repairs.restrictions import guards, restrictions
from lemmacheck.counterexamples.repairs.sieve import Sieve, Survivor
from lemmacheck.counterexamples.repairs.slips import slips
from lemmacheck.counterexamples.repairs.variants import Variant
from lemmacheck.counterexamples.search import Search

Proof = TypeVar("Proof")
Prove = Callable[[Problem, Budget], Proof | None]

MOST_OFFERED: Final = 3
#: A repair that scores this much worse than a proved one is not worth the reader's time.
_SPREAD: Final = 0.55
#: By effort: how many variants get a try at a proof, and the seconds for refuting and for proving each.
_TRIES: Final = ((12, 0.25, 0.4), (6, 0.5, 1.2), (2, 1.0, 30.0))


class Offer(NamedTuple, Generic[Proof]):
    """Without a proof it is merely unrefuted."""

    changes: tuple[Change, ...]
    problem: Problem
    proof: Proof | None


@dataclass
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
        self._candidates: list[_Candidate[Proof]] = []
        with quietly():
            self._sieve = Sieve(self._problem, witness, is_refuted)

    def offers(self, budget: Budget) -> Iterator[list[Offer[Proof]]]:
        """Each list replaces the one before, and has the best first."""
        original = self._original
        variants = [*slips(original), *restrictions(original), *(() if self._is_refuted else guards(original))]
        with suppress(OutOfTime):
            self._sift(original, variants, budget.share(0.4))
            yield from self._round(0, budget.share(0.4))
            yield from self._round(1, budget.share(0.6))
            if not self._proved():
                self._sift_twice([variant for variant in variants if variant.is_half_way], budget.share(0.4))
                yield from self._round(0, budget.share(0.4))
                yield from self._round(1, budget.share(0.7))
            if not self._proved():
                yield from self._round(2, budget)

    def _sift(self, base: Variant, variants: Iterable[Variant], budget: Budget) -> None:
        """The closest first, in case time runs out. To find a constant takes as long as many other tests."""
        sieve = self._sieve
        with suppress(OutOfTime), quietly():
            clouds = sieve.clouds(statement) if (statement := sieve.lowered(base.clauses)) else []
            for variant in sorted(variants, key=lambda variant: variant.cost + 0.5 * bool(variant.hole)):
                budget.check()
                for whole in sieve.sharpened(variant, clouds, budget):
                    if survivor := sieve.survivor(whole, clouds):
                        claim = replace(self._problem.claim, clauses=whole.clauses)
                        self._candidates.append(_Candidate(survivor, make_problem(claim, self._problem.definitions)))
        self._candidates.sort(key=lambda candidate: candidate.survivor.score)

    def _sift_twice(self, bases: list[Variant], budget: Budget) -> None:
        """After an edit that was not enough, looks for a constant that makes it so."""
        for position, base in enumerate(bases):
            variants = [variant for variant in slips(base) if variant.hole]
            self._sift(base, variants, budget.share(1 / (len(bases) - position)))

    def _round(self, effort: int, budget: Budget) -> Iterator[list[Offer[Proof]]]:
        tries, refuting, proving = _TRIES[effort]
        for candidate in list(self._candidates):
            if not tries or not budget.seconds_left:
                return
            if candidate.proof or candidate.effort >= effort or not self._is_wanted(candidate):
                continue
            if self._is_false(candidate, Budget.of(min(refuting, budget.seconds_left), effort)):
                self._candidates.remove(candidate)
            else:
                tries -= 1
                candidate.effort = effort
                if candidate.survivor.is_inhabited or (candidate.search and candidate.search.assumptions_met):
                    seconds = min(proving, budget.seconds_left * (0.6 if effort == 2 and tries else 1))
                    candidate.proof = self._prove(candidate.problem, Budget.of(seconds, effort))
            yield self._offered()

    def _is_false(self, candidate: _Candidate[Proof], budget: Budget) -> bool:
        with quietly():
            if self._sieve.is_refuted(candidate.survivor.variant):
                return True
        candidate.search = candidate.search or Search(candidate.problem, candidate.survivor.statement)
        if found := candidate.search.run(budget):
            self._sieve.learn(found.witness)
        return found is not None

    def _proved(self) -> list[_Candidate[Proof]]:
        return _distinct([candidate for candidate in self._candidates if candidate.proof])

    def _is_wanted(self, candidate: _Candidate[Proof]) -> bool:
        """Whether it would be offered if it were proved."""
        rivals = [other for other in self._candidates if other.proof or other is candidate]
        return any(kept is candidate for kept in _distinct(rivals))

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
