"""Decides one statement: short tries at refuting and proving it, then longer ones."""

import os
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from math import inf
from typing import Final

from lemmacheck.checkers import facts
from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.certifying import Certified, certify
from lemmacheck.checkers.explaining import explanation
from lemmacheck.checkers.kernel import Rejected, Theorem, library
from lemmacheck.checkers.notation import describe, describe_subgoal
from lemmacheck.checkers.numeric.arithmetic import SURE
from lemmacheck.checkers.polynomial.lifting import lift
from lemmacheck.checkers.proving import prove
from lemmacheck.claims.core.terms import FALSE, TRUE, Term, subterms
from lemmacheck.claims.errors import InputError
from lemmacheck.claims.lowering.statement import Statement, lower
from lemmacheck.claims.syntax import Have, Let, Obtain, Problem, Take, Verdict
from lemmacheck.claims.syntax.printing import show
from lemmacheck.claims.syntax.reading import parse_expression
from lemmacheck.counterexamples.search import Counterexample, Search
from lemmacheck.reports.findings import ESTABLISHED, FAILED
from lemmacheck.reports.outcome import Outcome
from lemmacheck.workers.jobs import CITED_SHARE, Job, Premise
from lemmacheck.workers.premises import Proof
from lemmacheck.workers.small_sizes import small_sizes

#: For each effort, the shares of the time that is left for refuting, and then for proving.
_SHARES: Final = ((0.1, 0.22), (0.2, 0.55), (0.45, 0.9))
#: In analysis, a counterexample is searched for family by family, and must then be proved to have its properties.
_SHARES_IN_ANALYSIS: Final = ((0.12, 0.22), (0.4, 0.55), (0.5, 0.9))
_STEP_SHARE: Final = 0.15
_CONSTRUCTION_SHARE: Final = 0.35
_GLANCE_SHARE: Final = 0.05
_OPEN_STEPS_SHARE: Final = 0.4
_LONGEST_ROUNDS: Final = (10.0, 20.0, inf)
_OUT_OF_TIME: Final = "The time limit was reached."
_SMALL: Final = 300


def warm_up() -> None:
    """Does once, before workers are forked, what each would otherwise do for itself."""
    import lemmacheck.checkers.polynomial.strategy
    import lemmacheck.counterexamples.numeric.solver  # noqa: F401
    from lemmacheck.checkers.engine import index, solver

    index.build()
    solver.warm_up()


def load_library() -> None:
    """For a process that forks many searches by itself. A fork server loads only what its workers turn out to need."""
    from lemmacheck.checkers.engine import index

    warm_up()
    for name in filter(facts.tags, library.sources()):
        index.load(name)
    describe(TRUE)


def decide(job: Job) -> Iterator[Outcome]:
    """Each outcome improves on the last, so that a worker that is killed loses nothing."""
    return decide_within(job, Budget.timed(job.seconds))


def decide_within(job: Job, budget: Budget) -> Iterator[Outcome]:
    sys.set_int_max_str_digits(0)
    try:
        statement = lower(job.problem)
    except InputError as error:
        yield Outcome(error=error)
        return
    if not any(stage.role == "show" for stage in statement.stages):
        yield Outcome(reason="It is stated only in prose.")
        return
    budget, recent = budget.share(CITED_SHARE) if job.is_cited else budget, job.with_recent_steps()
    # Or each step of a long proof would cost as much as all those before it.
    if recent and (outcome := _Decision(recent, statement).quick_proof(budget)):
        yield outcome
    else:
        yield from _Decision(job, statement).outcomes(budget)


def proof(premises: tuple[Premise, ...], problem: Problem, budget: Budget) -> Outcome | None:
    """One try at proving a statement, with no search against it and no test of its assumptions."""
    return _Decision(Job(problem, premises), lower(problem)).proof(budget)


def _outcome(certified: Certified) -> Outcome:
    certificate, judgement = certified
    return Outcome(
        judgement.verdict, judgement.assurance, certificate, axioms=judgement.axioms, assumes=judgement.assumes
    )


class _Decision:
    def __init__(self, job: Job, statement: Statement) -> None:
        self._job, self._problem, self._statement = job, job.problem, statement
        self._search, self._proof = Search(job.problem, statement), Proof(job.without_open_steps(), statement)
        #: For a step: its proof from earlier steps that are open.
        self._conditional: Outcome | None = None
        self._learned: dict[str, str] = {}
        self._is_traced = job.is_traced
        self._seconds, self._is_step, self._cut_short = job.seconds, job.is_step, False
        # An impossibility theorem (`show false`) says that its assumptions cannot be met.
        self._needs_example = not job.is_step and statement.conclusion is not FALSE

    def outcomes(self, budget: Budget) -> Iterator[Outcome]:
        if outcome := self._refuted_by(self._search.at_once(budget)) or self._routine(budget):
            yield outcome
            return
        for effort in range(len(_SHARES)):
            for outcome in self._turns(budget, effort):
                yield outcome
                if self._is_settled(outcome):
                    return
            if effort == 0 and self._job.links and not self._statement.unsupported:
                yield from self._link_by_link(budget)
                return
            if effort == 0:
                self._try_open_steps(budget.share(_OPEN_STEPS_SHARE))
            elif self._conditional:
                yield self._conditional
                return
        for sentence in small_sizes(self._problem, self._statement, budget):
            self._learned["sizes"] = sentence
            yield self._open(_OUT_OF_TIME)
        if self._cut_short and (refutation := self._refutation(budget.share(0.9))):
            yield refutation
        elif self._statement.unsupported:
            yield self._open(f"No method handles {' or '.join(self._statement.unsupported)}.")
        elif self._job.is_cited:
            yield self._open("It is cited, so it got only a short search.")
        else:
            finished = budget.seconds_left > _SHARES[0][0] * self._seconds
            yield self._open("No method found a proof or a counterexample." if finished else _OUT_OF_TIME)

    def _turns(self, budget: Budget, effort: int) -> Iterator[Outcome]:
        refuting, proving = (_SHARES_IN_ANALYSIS if self._search.needs_long_turns else _SHARES)[effort]
        if early := 0 if effort else self._head_start():
            yield from self._proofs(budget, early, effort, is_wary=False)
        for turn in (0, 1) if self._job.is_doubted and not effort else (effort,):
            yield from filter(None, [self._refutation(self._round(budget, turn).share(refuting))])
        yield self._open(_OUT_OF_TIME, names_goal=effort == 2)
        if early < proving and not self._statement.unsupported:
            yield from self._proofs(budget, proving, effort)

    def _is_settled(self, outcome: Outcome) -> bool:
        """Until its assumptions have been tested, a proved claim may yet turn out vacuous."""
        if outcome.verdict in ESTABLISHED:
            return outcome is not self._conditional and (not self._needs_example or outcome.assumptions_met is not None)
        return outcome.verdict != "open"

    def _head_start(self) -> float:
        """The share that the provers get first, where the search for a counterexample is dear and likely in vain."""
        claim, established = self._problem.claim, self._job.without_open_steps().premises
        steps = [clause for clause in claim.clauses if isinstance(clause, Have | Obtain | Take)]
        is_argued = bool(steps) and len(steps) == sum(premise.is_step for premise in established)
        if claim.witness or self._statement.unsupported:
            return 0
        if is_argued and any(isinstance(step, Obtain) for step in steps):
            return _CONSTRUCTION_SHARE
        if self._search.needs_long_turns:
            return _STEP_SHARE if self._is_step or is_argued else _GLANCE_SHARE
        return _SHARES[0][1] if self._is_step and self._seems_true else 0

    def quick_proof(self, budget: Budget) -> Outcome | None:
        if self._statement.unsupported:
            return None
        return self._routine(budget) or [None, *self._proofs(budget, _GLANCE_SHARE, 0)][-1]

    def _try_open_steps(self, budget: Budget) -> None:
        """A step that follows from open ones is conditional. A claim stays open, and says so."""
        if self._statement.unsupported or not any(premise.is_open_step for premise in self._job.premises):
            return
        search = Proof(self._job, self._statement)
        theorems = (search.find(self._statement.proved(), budget.share(*turn)) for turn in ((0.4, 0), (1, 1)))
        if (theorem := next(filter(None, theorems), None)) and self._is_step:
            self._conditional = self._judged("proved", theorem, budget.anew(1), search)
        elif theorem:
            self._learned["steps"] = "It follows from the steps of its proof, if the open ones hold."

    def _link_by_link(self, budget: Budget) -> Iterator[Outcome]:
        """Each link is a step with a time limit of its own, from the links before it. Then the chain is quick."""
        job = self._job if self._is_step else self._job.without_open_steps()
        seconds, premises, left = max(budget.seconds_left, 1), job.premises, []
        for link in job.links:
            own = job.for_link(link, premises)
            *_, outcome = decide_within(own, budget.anew(own.seconds))
            if outcome.verdict in FAILED and (refutation := self._refutation_at(outcome, budget.anew(seconds))):
                yield refutation
                return
            if outcome.verdict in ESTABLISHED:
                premises += (Premise(own.problem, outcome.certificate, is_step=True),)
            else:
                left.append(show(link.comparison))
                self._learned["link"] = f"Links that stay open: {'; '.join(left)}."
                yield self._open(_OUT_OF_TIME)
        if not left:
            self._proof = Proof(replace(job, premises=premises).without_open_steps(), self._statement)
            budget = budget.anew(seconds)
            if outcomes := list(self._proofs(budget, 0.9, 1)):
                yield outcomes[-1]
                return
        yield self._open("No method found a proof or a counterexample.")

    def _refutation_at(self, other: Outcome, budget: Budget) -> Outcome | None:
        """At the witness against another statement with the same names."""
        witness = tuple(Let(name, parse_expression(text)) for name, text in (other.witness or {}).items())
        problem = replace(self._problem, claim=replace(self._problem.claim, witness=witness))
        self._search = Search(problem, self._statement)
        refutation = self._refutation(budget)
        return refutation and replace(refutation, witness_failure="")

    @staticmethod
    def _round(budget: Budget, effort: int) -> Budget:
        """A long time limit goes to the last round, so that it does not slow the claims which need none."""
        return Budget.of(min(budget.seconds_left, _LONGEST_ROUNDS[effort]), effort)

    def proof(self, budget: Budget) -> Outcome | None:
        theorem = self._proof.find(self._statement.proved(), budget)
        return theorem and self._judged("proved", theorem, Budget.of(max(budget.seconds_left, 1.0)))

    @cached_property
    def _seems_true(self) -> bool:
        """Whether some samples meet all its hypotheses, and none breaks it. Only a plain statement is sampled."""
        statement = self._statement
        is_large = len(list(subterms(statement.proved()))) > _SMALL
        if statement.unsupported or statement.rates or self._problem.claim.witness or is_large:
            return False
        samples = self._proof.samples(statement)
        is_met = samples.reliable and (samples.margins(statement.hypothesis) >= SURE).any()
        return bool(is_met) and not samples.violates(statement.proved())

    def _routine(self, budget: Budget) -> Outcome | None:
        """Most claims are easy, so one that seems true gets a try at a proof before all else."""
        if not self._seems_true:
            return None
        statement = self._statement
        theorem = self._proof.find(statement.proved(), Budget.of(min(budget.seconds_left / 10, 0.1), 0), routinely=True)
        outcome = theorem and self._judged("proved", theorem, budget)
        return outcome and replace(outcome, assumptions_met=True)

    def _refutation(self, budget: Budget) -> Outcome | None:
        try:
            found = self._search.run(budget)
        except (ArithmeticError, ValueError, LookupError, RecursionError) as error:
            if os.environ.get("LEMMACHECK_RAISE"):
                raise
            # Floats fail in many ways, and the provers should still get their turn.
            self._learned["broke"] = f"The search for a counterexample broke off ({type(error).__name__})."
            return None
        self._cut_short = not budget.seconds_left
        return self._refuted_by(found)

    def _refuted_by(self, found: Counterexample | None) -> Outcome | None:
        if found is None:
            return None
        return self._noted(replace(_outcome(found.certified), witness=found.witness, evaluations=found.evaluations))

    def _noted(self, outcome: Outcome) -> Outcome:
        trace = self._proof.search.trace.lines(self._describe) if self._is_traced else ()
        return replace(outcome, witness_failure=self._search.witness_failure, trace=tuple(trace))

    def _describe(self, claim: Term) -> str:
        return describe(claim, self._statement)

    def _open(self, reason: str, names_goal: bool = True) -> Outcome:
        """Putting a goal into words costs more than most proofs, so an early outcome does without."""
        if self._conditional:
            return self._conditional
        left = self._proof.search.trace.left() if names_goal else None
        if left and (goal := describe_subgoal(left, self._statement)):
            self._learned["goal"] = f"The goal that was left is {goal}."
        if faults := self._proof.search.faults:
            self._learned["faults"] = f"Rules broke off with an exception: {len(faults)} in all, first {faults[0]}."
        return self._noted(Outcome(reason=reason, learned={**self._search.learned, **self._learned}))

    def _proofs(self, budget: Budget, share: float, effort: int, is_wary: bool = True) -> Iterator[Outcome]:
        """Nothing if there is no proof. The last outcome is vacuous, or says whether the assumptions were met."""
        may_be_vacuous = is_wary and self._needs_example and self._doubtful()
        allowance = self._round(budget, effort).share(share / (3 if effort else 10))
        if may_be_vacuous and (outcome := self._vacuous(allowance)):
            yield outcome
            return
        theorem = self._proof.find(self._statement.proved(), self._round(budget, effort).share(share))
        if not theorem or not (outcome := self._judged("proved", theorem, budget)):
            return
        if not self._needs_example:
            yield outcome
            return
        if self._doubtful():
            yield outcome
            self._search.look_for_example(budget.share(0.2))
            if self._doubtful() and (vacuous := self._vacuous(budget.share(0.5, 1))):
                yield vacuous
                return
        yield replace(outcome, assumptions_met=not self._doubtful())

    def _doubtful(self) -> bool:
        return self._statement.hypothesis is not TRUE and not self._search.assumptions_met

    def _vacuous(self, budget: Budget) -> Outcome | None:
        theorem = prove(self._statement.vacuous(), budget)
        return theorem and self._judged("vacuous", theorem, budget)

    def _judged(self, verdict: Verdict, theorem: Theorem, budget: Budget, by: Proof | None = None) -> Outcome | None:
        by = by or self._proof
        for other in self._statement.stricter if verdict == "proved" else ():
            if not any(prove(way, budget.share(0.2, 1)) for way in other.ways):
                self._learned["reading"] = other.question
                return None
        lifted = lift(theorem, Budget.of(min(budget.seconds_left / 2, 3.0)))
        try:
            certified = certify(self._problem, verdict, lifted, lemmas=by.lemmas)
        except Rejected as rejection:
            self._learned["rejected"] = f"A proof was found, but the kernel rejected it: {rejection}."
            return None
        return self._noted(
            replace(
                _outcome(certified),
                explanation=explanation(theorem, lifted, describe=lambda term: f"`{self._describe(term)}`"),
                rules=by.search.winners(theorem),
            )
        )
