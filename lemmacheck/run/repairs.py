"""The work of `--repair`. It starts when every verdict is in, and changes none of them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from lemmacheck.claims.syntax import Assume, Problem, Show
from lemmacheck.claims.syntax.reading import make_problem
from lemmacheck.reports.findings import ESTABLISHED, FAILED, ClaimFinding, Consequence, FoundRepair, Pruning
from lemmacheck.reports.outcome import Outcome
from lemmacheck.run.dispatch import Dispatcher
from lemmacheck.run.schedule import Check, Schedule, Statement
from lemmacheck.workers.jobs import Job, Premise
from lemmacheck.workers.pool import Progress, Task
from lemmacheck.workers.work import Work

#: The search for one claim's repairs tries many statements, so it gets this many times the limit for one.
SEARCH_TIMEOUTS = 2


@dataclass
class Repairs:
    """It can be read at any time, as after Ctrl-C."""

    dispatcher: Dispatcher
    schedule: Schedule
    seconds: float
    #: The names of the claims to work on, if not all.
    only: frozenset[str] | None = None
    _searches: dict[Check, Task[tuple[FoundRepair, ...]]] = field(default_factory=dict)
    _prunings: dict[Check, Task[Pruning]] = field(default_factory=dict)
    #: For a failed claim and the text of a repair: the checks that rest on it, done again with the repair in its place.
    _rechecks: dict[tuple[Check, str], dict[Check, Check]] = field(default_factory=dict)

    def run(self, documents: Iterable[Mapping[str, Check]], watch: Callable[[Progress], None]) -> None:
        documents = list(documents)
        for check in dict.fromkeys(check for checks in documents for check in checks.values() if not check.error):
            if self.only is None or check.problem.claim.name in self.only:
                self._search(check)
        self.dispatcher.run(watch, len(self._searches) + len(self._prunings))
        rechecked = [
            check
            for checks in documents
            for broken, problem, outcome in self._established(checks)
            for check in self._recheck(broken, problem, outcome, checks.values())
        ]
        self.schedule.resume(rechecked, watch)

    def added_to(self, found: ClaimFinding, checks: Mapping[str, Check]) -> ClaimFinding:
        check = checks[found.name]
        if found.verdict == "proved":
            task = self._prunings.get(check)
            return replace(found, unneeded=task.result.unneeded if task and task.result else ())
        if not found.failed:
            return found
        written = [checks[name].problem.claim.clauses for name in found.repaired_by]
        return replace(
            found,
            repairs=tuple(
                replace(repair, consequences=self._consequences(found, repair.problem, checks))
                for repair in self._found(check)
                if repair.problem.claim.clauses not in written
            ),
            consequences_of={
                name: self._consequences(found, checks[name].problem, checks) for name in found.repaired_by
            },
        )

    def _search(self, check: Check) -> None:
        name, outcome = check.problem.claim.name, check.outcome
        premises = tuple(p for p in check.premises() if not p.is_step and _is_unconditional(p))
        job = Job(check.problem, premises, self.seconds)
        if outcome.verdict in ("refuted", "ill-defined"):
            job = replace(job, seconds=self.seconds * SEARCH_TIMEOUTS)
            work = _Repairing(job, Outcome(outcome.verdict, witness=outcome.witness))
            self._searches[check] = Task(name, work, job.seconds, check.rank)
            self.dispatcher.add(self._searches[check])
        elif outcome.verdict == "proved" and any(isinstance(c, Assume) for c in check.problem.claim.clauses):
            self._prunings[check] = Task(name, _Pruning(job), job.seconds, check.rank)
            self.dispatcher.add(self._prunings[check])

    def _found(self, check: Check) -> tuple[FoundRepair, ...]:
        return (task.result or ()) if (task := self._searches.get(check)) else ()

    def _established(self, checks: Mapping[str, Check]) -> Iterator[tuple[Check, Problem, Outcome]]:
        """The repairs that can serve as premises, found or written, each after the claim that it repairs."""
        for check in checks.values():
            proved = (repair for repair in self._found(check) if repair.outcome.verdict == "proved")
            yield from ((check, repair.problem, repair.outcome) for repair in proved)
            for target in check.problem.claim.repairs if check.outcome.verdict in ESTABLISHED else ():
                if target.name in checks and checks[target.name].outcome.verdict in FAILED:
                    yield checks[target.name], check.problem, check.outcome

    def _recheck(self, broken: Check, problem: Problem, outcome: Outcome, checks: Iterable[Check]) -> Iterator[Check]:
        """Copies of the checks that rest on the broken one, in which whatever might gain is undone."""
        settled = Statement(problem, Task(problem.claim.name, tuple, 0, result=outcome))
        stand_in = Check(problem, broken.rank, [], [], [settled], done=1)
        copies = self._rechecks.setdefault((broken, problem.text), {broken: stand_in})
        for check in checks:
            if check in copies or check.error or not any(used in copies for used in check.used):
                continue
            can_gain = _has_statement(check) and check.outcome.verdict in ("open", "conditional")
            statements = [
                Statement(old.problem) if can_gain and old.outcome.verdict in ("open", "conditional") else old
                for old in check.statements
            ]
            used = [copies.get(premise, premise) for premise in check.used]
            copies[check] = Check(check.problem, check.rank, used, check.steps, statements)
            yield copies[check]

    def _consequences(
        self, found: ClaimFinding, repair: Problem, checks: Mapping[str, Check]
    ) -> tuple[Consequence, ...]:
        copies = self._rechecks.get((checks[found.name], repair.text), {})
        return tuple(
            _consequence(checks[name], copies[checks[name]]) for name in found.affects if checks[name] in copies
        )


def _consequence(before: Check, after: Check) -> Consequence:
    name, outcome = before.problem.claim.name, after.outcome
    if before.outcome.verdict in FAILED:
        return Consequence(name, "fails anyway")
    if before.outcome.verdict == "proved":
        return Consequence(name, "holds anyway")
    if not _has_statement(before):
        return Consequence(name, "prose")
    if outcome.verdict == "conditional":
        return Consequence(name, "conditional", outcome.assumes)
    return Consequence(name, "follows" if outcome.verdict == "proved" else "not shown")


def _has_statement(check: Check) -> bool:
    return any(isinstance(clause, Show) for clause in check.problem.claim.clauses)


def _is_unconditional(premise: Premise) -> bool:
    return premise.is_fact or (premise.certificate is not None and premise.certificate["verdict"] == "proved")


# What workers run. The search is imported late, so that the parent never pays for it.


@dataclass(frozen=True)
class _Repairing(Work[tuple[FoundRepair, ...]]):
    failure: Outcome

    def __call__(self) -> Iterator[tuple[FoundRepair, ...]]:
        from lemmacheck.workers.repair_search import find_repairs

        return find_repairs(self.job, self.failure)

    def outcomes(self, result: tuple[FoundRepair, ...]) -> list[tuple[Problem, Outcome]]:
        """Reports print a repair from its trees, so the text to confirm is made from those."""
        return [(make_problem(repair.problem.claim, repair.problem.definitions), repair.outcome) for repair in result]

    def key(self) -> list[object]:
        return [*super().key(), self.failure.verdict, self.failure.witness]


class _Pruning(Work[Pruning]):
    def __call__(self) -> Iterator[Pruning]:
        from lemmacheck.workers.repair_search import find_needless

        return find_needless(self.job)

    def outcomes(self, result: Pruning) -> list[tuple[Problem, Outcome]]:
        return [(result.stronger, result.outcome)]
