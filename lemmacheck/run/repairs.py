"""The work of `--repair`. It starts when every verdict is in, and changes none of them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import compress

from lemmacheck.claims.syntax import Assume, Clause, Have, Name, Problem, Show
from lemmacheck.claims.syntax.reading import make_problem
from lemmacheck.claims.syntax.reading.problems import in_statement
from lemmacheck.counterexamples.repairs.changes import MOST_OFFERED, SPREAD, UNPROVED
from lemmacheck.counterexamples.repairs.paper import Paper, paper_around
from lemmacheck.reports.findings import ESTABLISHED, FAILED, ClaimFinding, FoundRepair, Pruning, StepFinding
from lemmacheck.reports.outcome import Outcome
from lemmacheck.run.consequences import Rechecks
from lemmacheck.run.dispatch import Dispatcher
from lemmacheck.run.schedule import Check, Schedule, Statement
from lemmacheck.workers.jobs import Job, Premise
from lemmacheck.workers.pool import Progress, Task
from lemmacheck.workers.work import Work

#: The search for one claim's repairs tries many statements, so it gets this many times the limit for one.
SEARCH_TIMEOUTS = 2


class _Failure:
    """A false statement, of a claim or of one of its `have` steps, and the work on its repairs."""

    def __init__(self, check: Check, position: int, seconds: float) -> None:
        self.check, self.statement = check, check.statements[position]
        self.is_step = position < len(check.steps)
        self._used = [used for used in check.used if not used.error and used.outcome.verdict == "proved"]
        earlier = zip(check.steps[:position], check.statements, strict=False) if self.is_step else ()
        self._steps = [
            work for step, work in earlier if isinstance(step.clause, Have) and work.outcome.verdict == "proved"
        ]
        problem, outcome = self.statement.problem, self.statement.outcome
        self._premises = tuple(replace(self._trial(problem), done=len(self._steps)).premises())
        users = [] if self.is_step else [user.problem for user in check.users]
        paper = paper_around(problem, users, [used.problem for used in check.used], self.is_step)
        name = check.problem.claim.name + "_step" * self.is_step + "_repaired"
        job = Job(problem, self._premises, seconds * SEARCH_TIMEOUTS)
        work = _Repairing(job, Outcome(outcome.verdict, witness=outcome.witness), name, paper)
        self.search: Task[tuple[FoundRepair, ...]] = Task(problem.claim.name, work, job.seconds, check.rank)
        #: For the text of a repair that the search did not prove: the same check that `check` would give it.
        self._trials: dict[str, Check] = {}

    def next_trial(self) -> Check | None:
        """For the best unproved repair, unless one has withstood its trial."""
        for repair in self.search.result or ():
            if repair.outcome.verdict == "proved":
                continue
            if repair.problem.text not in self._trials:
                return self._trials.setdefault(repair.problem.text, self._trial(repair.problem))
            if self._outcome(repair):
                break
        return None

    def repairs(self) -> list[FoundRepair]:
        """Those that are proved or have withstood a full check, the best first."""
        outcomes = ((repair, self._outcome(repair)) for repair in self.search.result or ())
        found = [self._with_sources(repair, outcome) for repair, outcome in outcomes if outcome]
        found.sort(key=_score)
        return [repair for repair in found if _score(repair) <= _score(found[0]) + SPREAD][:MOST_OFFERED]

    def _trial(self, problem: Problem) -> Check:
        problem = replace(problem, claim=replace(problem.claim, facts=self.check.problem.claim.facts))
        return Check(problem, self.check.rank, self._used, [], [*self._steps, Statement(problem)])

    def _outcome(self, repair: FoundRepair) -> Outcome | None:
        if repair.outcome.verdict == "proved":
            return repair.outcome
        trial = self._trials.get(repair.problem.text)
        if not trial or not trial.is_finished or trial.error:
            return None
        return {"proved": trial.outcome, "open": Outcome()}.get(trial.outcome.verdict)

    def _with_sources(self, repair: FoundRepair, outcome: Outcome) -> FoundRepair:
        """In the file, it needs the lemmas and the earlier steps that its proof leant on."""
        leant_on = {lemma["statement"] for lemma in outcome.certificate["lemmas"]} if outcome.certificate else set()
        needed = [premise for premise in self._premises if premise.problem.text in leant_on and not premise.is_fact]
        *setting, goal = repair.problem.claim.clauses
        steps = [step.problem.claim.clauses[-1] for step in self._steps if any(p.is_step for p in needed)]
        claim = replace(
            repair.problem.claim,
            clauses=(*setting, *(Have(step.proposition) for step in steps if isinstance(step, Show)), goal),
            uses=tuple(Name(p.problem.claim.name) for p in (self._premises if steps else needed) if _is_claim(p)),
            facts=self.check.problem.claim.facts,
        )
        return replace(repair, problem=replace(repair.problem, claim=claim), outcome=outcome)


@dataclass
class Repairs:
    """It can be read at any time, as after Ctrl-C."""

    dispatcher: Dispatcher
    schedule: Schedule
    seconds: float
    #: The names of the claims to work on, if not all.
    only: frozenset[str] | None = None
    #: By a claim's check, and then by its name or that of a step.
    _failures: dict[Check, dict[str, _Failure]] = field(default_factory=dict)
    _prunings: dict[Check, Task[Pruning]] = field(default_factory=dict)
    _rechecks: Rechecks = field(default_factory=Rechecks)

    def run(self, documents: Iterable[Mapping[str, Check]], watch: Callable[[Progress], None]) -> None:
        documents = list(documents)
        for check in dict.fromkeys(check for checks in documents for check in checks.values() if not check.error):
            if self.only is None or check.problem.claim.name in self.only:
                self._search(check)
        failures = [failure for found in self._failures.values() for failure in found.values()]
        self.dispatcher.run(watch, len(failures) + len(self._prunings))
        while trials := [trial for failure in failures if (trial := failure.next_trial())]:
            self.schedule.resume(trials, watch)
        self.schedule.resume([check for checks in documents for check in self._rechecked(checks)], watch)

    def added_to(self, found: ClaimFinding, checks: Mapping[str, Check]) -> ClaimFinding:
        check = checks[found.name]
        failures = self._failures.get(check, {})
        written = [_stated(checks[name].problem) for name in found.repaired_by]

        def repairs(name: str, users: list[Check]) -> tuple[FoundRepair, ...]:
            failure = failures.get(name)
            new = [
                replace(repair, consequences=self._rechecks.consequences(failure.statement, repair.problem, users))
                for repair in (failure.repairs() if failure else ())
                if failure and _stated(repair.problem) not in written
            ]
            # All are close to the claim, so one that serves more of its users goes first.
            return tuple(
                sorted(new, key=lambda r: -sum(c.status in ("follows", "conditional") for c in r.consequences))
            )

        def with_repairs(step: StepFinding) -> StepFinding:
            return replace(step, repairs=repairs(step.name, [check])) if step.name in failures else step

        found = replace(found, steps=tuple(map(with_repairs, found.steps)))
        if found.verdict == "proved":
            task = self._prunings.get(check)
            return replace(found, unneeded=task.result.unneeded if task and task.result else ())
        if not found.failed:
            return found
        users, failed = [checks[name] for name in found.affects], check.statements[-1]
        reach = {name: self._rechecks.consequences(failed, checks[name].problem, users) for name in found.repaired_by}
        return replace(found, repairs=repairs(found.name, users), consequences_of=reach)

    def _search(self, check: Check) -> None:
        can_change = [*(isinstance(step.clause, Have) for step in check.steps), True]
        for position, statement in compress(enumerate(check.statements), can_change):
            if statement.outcome.verdict in ("refuted", "ill-defined"):
                failure = _Failure(check, position, self.seconds)
                self._failures.setdefault(check, {})[statement.problem.claim.name] = failure
                self.dispatcher.add(failure.search)
        if check.outcome.verdict == "proved" and any(isinstance(c, Assume) for c in check.problem.claim.clauses):
            premises = tuple(p for p in check.premises() if not p.is_step and _is_unconditional(p))
            work = _Pruning(Job(check.problem, premises, self.seconds))
            self._prunings[check] = Task(check.problem.claim.name, work, self.seconds, check.rank)
            self.dispatcher.add(self._prunings[check])

    def _rechecked(self, checks: Mapping[str, Check]) -> Iterator[Check]:
        """With each repair that can serve as a premise, found or written."""
        for check in checks.values():
            for failure in self._failures.get(check, {}).values():
                for repair in (repair for repair in failure.repairs() if repair.outcome.verdict == "proved"):
                    if failure.is_step:
                        yield from self._rechecks.of_step(check, failure.statement, repair.problem, repair.outcome)
                    else:
                        yield from self._rechecks.of_claim(check, repair.problem, repair.outcome, checks.values())
            for target in check.problem.claim.repairs if check.outcome.verdict in ESTABLISHED else ():
                if (broken := checks.get(target.name)) and broken.outcome.verdict in FAILED:
                    yield from self._rechecks.of_claim(broken, check.problem, check.outcome, checks.values())


def _score(repair: FoundRepair) -> float:
    return repair.score + UNPROVED * (repair.outcome.verdict != "proved")


def _stated(problem: Problem) -> tuple[Clause, ...]:
    return tuple(compress(problem.claim.clauses, in_statement(problem.claim.clauses)))


def _is_claim(premise: Premise) -> bool:
    return not premise.is_step and not premise.is_fact


def _is_unconditional(premise: Premise) -> bool:
    return premise.is_fact or (premise.certificate is not None and premise.certificate["verdict"] == "proved")


# What workers run. The search is imported late, so that the parent never pays for it.


@dataclass(frozen=True)
class _Repairing(Work[tuple[FoundRepair, ...]]):
    failure: Outcome
    name: str
    paper: Paper

    def __call__(self) -> Iterator[tuple[FoundRepair, ...]]:
        from lemmacheck.workers.repair_search import find_repairs

        return find_repairs(self.job, self.failure, self.name, self.paper)

    def outcomes(self, result: tuple[FoundRepair, ...]) -> list[tuple[Problem, Outcome]]:
        """Reports print a repair from its trees, so the text to confirm is made from those."""
        return [(make_problem(repair.problem.claim, repair.problem.definitions), repair.outcome) for repair in result]

    def key(self) -> list[object]:
        return [*super().key(), self.failure.verdict, self.failure.witness, self.name, repr(self.paper)]


class _Pruning(Work[Pruning]):
    def __call__(self) -> Iterator[Pruning]:
        from lemmacheck.workers.repair_search import find_needless

        return find_needless(self.job)

    def outcomes(self, result: Pruning) -> list[tuple[Problem, Outcome]]:
        return [(result.stronger, result.outcome)]
