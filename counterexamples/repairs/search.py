"""Generate and test: floats sift many variants, cheapest first, and the best few meet the refuter and the provers."""

import math
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Final, Generic, NamedTuple, TypeVar

from lemmacheck.checkers.budget import Budget, OutOfTime
from lemmacheck.checkers.numeric.evaluator import quietly
from lemmacheck.claims.lowering.statement import lower
from lemmacheck.claims.syntax import Assume, Claim, Clause, Induct, Let, Name, Problem, Property, Show
from lemmacheck.claims.syntax.reading import make_problem, parse_expression
from lemmacheck.claims.syntax.reading.problems import in_statement
from lemmacheck.claims.syntax.traversal import free_names
from lemmacheck.counterexamples.repairs.changes import MOST_OFFERED, SPREAD, UNPROVED, Change
from lemmacheck.counterexamples.repairs.paper import Paper
from lemmacheck.counterexamples.repairs.rates import dependences, has_rate
from lemmacheck.counterexamples.repairs.restrictions import guards, restrictions
from lemmacheck.counterexamples.repairs.sieve import Sieve
from lemmacheck.counterexamples.repairs.slips import slips, thresholds
from lemmacheck.counterexamples.repairs.survivors import Survivor
from lemmacheck.counterexamples.repairs.variants import Variant, opened
from lemmacheck.counterexamples.search import Search

Proof = TypeVar("Proof")
Prove = Callable[[Problem, Budget], Proof | None]

#: Beyond this score, a variant is another claim.
_WORST: Final = 3.6
#: How much more a bound may score than one that it implies, and still go first.
_SHARPER: Final = 0.35
#: What it costs a step to change its claim's setting, which the other steps share.
_IN_SETTING: Final = 1.0
#: Samples tend to miss the worst input, so a constant that is fitted to them, and not proved, may well be too sharp.
_FITTED, _FITTED_TO_GUESSES = 0.25, 0.5
#: The seconds that the search for one constant may take beyond its turn.
_OVERTIME: Final = 0.5
#: By effort: the seconds for refuting a variant, and for proving it. They grow with a budget above `_USUAL`.
_USUAL: Final = 20.0
_SECONDS: Final = ((0.25, 0.4), (0.8, 1.6))
#: Besides the best unproved variant, one more is kept in case a full check refutes that.
_MOST_UNPROVED: Final = 2
#: How many variants that nothing speaks for get their turn: with no repair in hand, and with one.
_MOST_LONG_SHOTS: Final = (8, 2)


class Offer(NamedTuple, Generic[Proof]):
    """Without a proof it has yet to withstand a full check."""

    changes: tuple[Change, ...]
    problem: Problem
    proof: Proof | None
    score: float


@dataclass(eq=False)
class _Candidate(Generic[Proof]):
    survivor: Survivor
    problem: Problem
    search: Search | None = None
    #: The highest effort that it has withstood.
    effort: int = -1
    proof: Proof | None = None

    @property
    def is_settled(self) -> bool:
        return bool(self.proof) or self.effort == len(_SECONDS) - 1

    @property
    def score(self) -> float:
        return self.survivor.score + _FITTED * (self.survivor.variant.is_fitted and not self.proof)

    @property
    def is_inhabited(self) -> bool:
        return self.survivor.is_inhabited or bool(self.search and self.search.assumptions_met)


def statement_of(claim: Claim) -> tuple[Clause, ...]:
    """The steps of a proof belong to the claim as it was, but an induction may well serve again."""
    stated = zip(claim.clauses, in_statement(claim.clauses), strict=True)
    return tuple(clause for clause, is_stated in stated if is_stated or isinstance(clause, Induct))


class RepairSearch(Generic[Proof]):
    def __init__(
        self, problem: Problem, witness: Mapping[str, str], is_refuted: bool, paper: Paper, prove: Prove[Proof]
    ) -> None:
        """The claim is refuted at the witness, or else has no value there. Its repairs get its name."""
        claim = Claim(problem.claim.kind, problem.claim.name, encoding="ours", place=problem.claim.place)
        self._original = Variant(statement_of(problem.claim))
        self._problem = Problem(replace(claim, clauses=self._original.clauses), problem.definitions)
        self._is_refuted, self._paper, self._prove = is_refuted, paper, prove
        self._witness = tuple(Let(name, parse_expression(value)) for name, value in witness.items())
        self._was_found, self._pace = not problem.claim.witness, 1.0
        self._candidates: list[_Candidate[Proof]] = []
        self._long_shots: set[_Candidate[Proof]] = set()
        with quietly():
            self._sieve = Sieve(self._problem, witness, is_refuted)

    def variants(self) -> list[Variant]:
        """The closest first. To find a constant takes as long as many other tests."""
        original = self._original
        variants = [*slips(original), *thresholds(original), *restrictions(original, self._paper)]
        if self._is_refuted and any(isinstance(clause, Show) and has_rate(clause) for clause in original.clauses):
            variants = list(dependences(original))  # Floats see nothing of any other edit.
        variants += [] if self._is_refuted else guards(original)
        if self._paper.is_step:
            is_own = [variant.clauses[:-1] == original.clauses[:-1] for variant in variants]
            variants = [
                v if own else replace(v, cost=v.cost + _IN_SETTING) for v, own in zip(variants, is_own, strict=True)
            ]
        with quietly():
            variants += self._sieve.growth.refitted(original) if self._sieve.growth else []
        if self._sieve.is_guessing:
            variants = [replace(v, cost=v.cost + _FITTED_TO_GUESSES * bool(v.hole)) for v in variants]
        return sorted(variants, key=lambda variant: variant.cost + 0.55 * bool(variant.hole))

    def sifted(self, budget: Budget, dearest: float = _WORST) -> list[Survivor]:
        """What floats alone make of the variants up to a cost, the best first."""
        self._sift(self._original, deque(self.variants()), budget, lambda: dearest)
        return [candidate.survivor for candidate in self._candidates]

    def offers(self, budget: Budget) -> Iterator[list[Offer[Proof]]]:
        """Each list replaces the one before."""
        self._pace = max(budget.seconds_left / _USUAL, 1)
        variants = self.variants()
        pending = deque(variants)
        while budget.seconds_left and (self._next() or any(variant.cost < self._ceiling() for variant in pending)):
            self._sift(self._original, pending, budget.share(0.4), self._ceiling)
            yield self._offered()
            yield from self._settle(budget.share(0.6) if pending and budget.seconds_left > 3 else budget)
        if not any(candidate.proof for candidate in self._candidates):
            self._sift_twice([variant for variant in variants if variant.is_half_way], budget.share(0.3))
            yield from self._settle(budget)

    def _ceiling(self) -> float:
        """The cost above which no variant would be offered beside those in hand."""
        hopeful = (c for c in self._candidates if c.proof or c.survivor.evidence != "none")
        live = (c for c in hopeful if not c.is_settled or c.proof or self._is_credible(c))
        scores = (c.score + UNPROVED * (c.is_settled and not c.proof) for c in live)
        return min(min(scores, default=math.inf) + SPREAD, _WORST)

    def _sift(self, base: Variant, pending: deque[Variant], budget: Budget, ceiling: Callable[[], float]) -> None:
        """What is too dear, or what there is no time for, stays pending."""
        sieve, dear = self._sieve, []
        with suppress(OutOfTime), quietly():
            clouds = sieve.clouds(statement) if (statement := sieve.lowered(opened(base.clauses))) else []
            dearest = ceiling()
            while pending and budget.seconds_left:
                if (variant := pending.popleft()).cost >= dearest:
                    dear.append(variant)
                    continue
                for whole in sieve.sharpened(variant, clouds, Budget.of(budget.seconds_left + _OVERTIME)):
                    if (survivor := sieve.survivor(whole, clouds)) and survivor.score <= _WORST:
                        self._add(survivor)
                        dearest = ceiling()
        pending.extendleft(reversed(dear))

    def _add(self, survivor: Survivor) -> None:
        """Of two ways to write one inequality, the one that came first is the plainer."""
        rivals = (other.survivor for other in self._candidates if other.survivor.score <= survivor.score + _SHARPER)
        if not any(rival.repeats(survivor) for rival in rivals):
            claim = replace(self._problem.claim, clauses=survivor.variant.clauses)
            candidate = _Candidate[Proof](survivor, make_problem(claim, self._problem.definitions))
            self._candidates.append(candidate)
            # A sharper bound goes before a like one that it implies.
            for one, other in (pair for old in self._candidates for pair in ((old, candidate), (candidate, old))):
                sharp, loose = one.survivor, other.survivor
                if 0 <= sharp.score - loose.score < _SHARPER and sharp.is_sharper_than(loose):
                    one.survivor = replace(sharp, score=loose.score - 0.01)
            self._candidates.sort(key=lambda found: found.survivor.score)

    def _sift_twice(self, bases: list[Variant], budget: Budget) -> None:
        """After an edit that was not enough, looks for a threshold or a constant that makes it so."""
        for position, base in enumerate(bases):
            pending = deque([*thresholds(base), *(variant for variant in slips(base) if variant.hole)])
            self._sift(base, pending, budget.share(1 / (len(bases) - position)), self._ceiling)

    def _settle(self, budget: Budget) -> Iterator[list[Offer[Proof]]]:
        while budget.seconds_left and (candidate := self._next()):
            effort = candidate.effort + 1
            refuting, proving = (seconds * self._pace for seconds in _SECONDS[effort])
            if self._is_false(candidate, Budget.of(min(refuting, budget.seconds_left), effort)):
                self._candidates.remove(candidate)
            else:
                candidate.effort = effort
                if candidate.is_inhabited:
                    candidate.proof = self._prove(
                        candidate.problem, Budget.of(min(proving, budget.seconds_left), effort)
                    )
            yield self._offered()

    def _next(self) -> _Candidate[Proof] | None:
        """The best one that would be offered if it were proved, and has a try left."""
        ceiling = self._ceiling()
        proved = [candidate for candidate in self._candidates if candidate.proof]
        wanted = [
            candidate
            for candidate in self._candidates
            if not candidate.is_settled and candidate.survivor.score <= ceiling
            if candidate in _distinct(sorted([*proved, candidate], key=self._candidates.index))
        ]
        # One with no evidence is offered only if it is proved, which is unlikely.
        best = min(wanted, key=lambda candidate: candidate.survivor.evidence == "none", default=None)
        if best and best.survivor.evidence == "none":
            self._long_shots.add(best)
            is_served = any(c.proof or (c.is_settled and self._is_credible(c)) for c in self._candidates)
            return best if len(self._long_shots) <= _MOST_LONG_SHOTS[is_served] else None
        return best

    def _is_false(self, candidate: _Candidate[Proof], budget: Budget) -> bool:
        with quietly():
            if self._sieve.is_refuted(candidate.survivor.variant):
                return True
        if candidate.search is None:
            # Where evaluation cannot tell what becomes of the known witness, the provers may.
            problem = replace(candidate.problem, claim=replace(candidate.problem.claim, witness=self._witness))
            candidate.search = Search(problem, lower(problem))
        if found := candidate.search.run(budget):
            self._sieve.learn(found.witness)
        return found is not None

    def _is_credible(self, candidate: _Candidate[Proof]) -> bool:
        """That no counterexample was found means something only if the same means find one for the original."""
        evidence = candidate.survivor.evidence
        is_inhabited = candidate.is_inhabited or _has_lone_property(candidate.survivor.variant)
        return is_inhabited and (evidence == "measured" or (evidence == "witness" and self._is_refutable))

    @cached_property
    def _is_refutable(self) -> bool:
        problem = make_problem(self._problem.claim, self._problem.definitions)
        search = Search(problem, lower(problem))
        budgets = (Budget.of(2 * seconds * self._pace, effort) for effort, (seconds, _) in enumerate(_SECONDS))
        return self._was_found or any(map(search.run, budgets))

    def _offered(self) -> list[Offer[Proof]]:
        proved = _distinct([candidate for candidate in self._candidates if candidate.proof])
        # What floats have measured need not wait for its turn here, since a full check follows.
        tested = (c for c in self._candidates if c.is_settled or c.survivor.evidence == "measured")
        unproved = [c for c in tested if not c.proof and self._is_credible(c)]
        unproved = sorted((c for c in unproved if not proved or c.score < proved[0].score), key=lambda c: c.score)
        return [
            Offer(found.survivor.variant.changes, found.problem, found.proof, found.score)
            for found in (*proved, *unproved[:_MOST_UNPROVED])
        ]


def _has_lone_property(variant: Variant) -> bool:
    """Whether a function has got another property, and no second assumption about it that could contradict that."""
    match variant.changes:
        case (Change(Property(), Property(Name(name), _, ())),):
            return sum(isinstance(clause, Assume) and name in free_names(clause) for clause in variant.clauses) == 1
    return False


def _distinct(ranked: list[_Candidate[Proof]]) -> list[_Candidate[Proof]]:
    """The best few, without those that a better one covers."""
    kept: list[_Candidate[Proof]] = []
    for candidate in ranked:
        is_close = candidate.survivor.score <= ranked[0].survivor.score + SPREAD
        if is_close and not any(better.survivor.covers(candidate.survivor) for better in kept):
            kept.append(candidate)
    return kept[:MOST_OFFERED]
