"""The order of work: a claim waits for those that it uses, then checks its steps in turn, then its own statement."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from graphlib import TopologicalSorter

from lemmacheck.claims.errors import InputError
from lemmacheck.claims.syntax import Document, Problem, Show
from lemmacheck.reports.findings import ESTABLISHED, FAILED
from lemmacheck.reports.outcome import Outcome
from lemmacheck.run import library
from lemmacheck.run.dispatch import Dispatcher
from lemmacheck.run.linking import linked
from lemmacheck.run.steps import Step, derive_steps
from lemmacheck.workers.jobs import Job, Premise
from lemmacheck.workers.pool import Progress, Task
from lemmacheck.workers.work import Work

Decide = Callable[[Job], Work[Outcome]]


@dataclass
class Statement:
    """A claim's statement or a step's, and the work on it so far."""

    problem: Problem
    task: Task[Outcome] | None = None

    @property
    def outcome(self) -> Outcome:
        """The last that the worker sent. If it is open and the worker did not end by itself, that is the reason."""
        outcome = self.task.result if self.task and self.task.result else Outcome()
        if outcome.verdict != "open":
            return outcome
        if self.task is None or self.task.end is None:
            return replace(outcome, reason="The run was interrupted.")
        if self.task.end.trouble:
            return replace(outcome, reason=f"The search {self.task.end.trouble}.")
        return outcome

    @property
    def seconds(self) -> float:
        return self.task.end.seconds if self.task and self.task.end else 0.0

    @property
    def cached(self) -> bool:
        return bool(self.task and self.task.cached)


@dataclass(eq=False)
class Check:
    """The work on one claim. `statements` has one for each of `steps`, and then the claim's own."""

    problem: Problem
    rank: int
    used: list["Check"]
    steps: list[Step]
    statements: list[Statement]
    error: InputError | None = None
    users: list["Check"] = field(default_factory=list)
    #: How many of the claims that it uses are not finished.
    waits_for: int = 0
    #: How many of the statements need no more work.
    done: int = 0

    @property
    def is_finished(self) -> bool:
        return self.done == len(self.statements)

    @property
    def outcome(self) -> Outcome:
        return self.statements[-1].outcome

    def premises(self) -> Iterator[Premise]:
        """What the next statement may lean on."""
        for fact in self.problem.claim.facts:
            yield Premise(library.fact(fact.name), None, is_fact=True)
        for used in self.used:
            if used.error:
                continue
            if used.outcome.verdict in ESTABLISHED:
                yield Premise(_for_search(used.problem), used.outcome.certificate)
            elif used.outcome.verdict == "open" and any(isinstance(c, Show) for c in used.problem.claim.clauses):
                yield Premise(_for_search(used.problem), None)
        yield from step_premises((step.problem, step.outcome) for step in self.statements[: self.done])

    def established(self) -> dict[str, Outcome]:
        """Those premises that have certificates, by their texts."""
        texts = {premise.problem.text for premise in self.premises() if premise.certificate}
        behind = (*(used.statements[-1] for used in self.used), *self.statements[: self.done])
        return {
            s.problem.text: s.outcome for s in behind if s.problem.text in texts and s.outcome.verdict in ESTABLISHED
        }


def step_premises(steps: Iterable[tuple[Problem, Outcome]]) -> Iterator[Premise]:
    """The steps that have not failed. One that rests on an open step is offered as open itself."""
    unproved: set[str] = set()
    for problem, outcome in steps:
        if outcome.verdict not in FAILED:
            premise = Premise(problem, outcome.certificate, is_step=True)
            if outcome.verdict == "open" or premise.assumed & unproved:
                unproved.add(problem.text)
                premise = replace(premise, certificate=None)
            yield premise


class Schedule:
    """Documents are added, and then it runs. It can be read at any time, as after Ctrl-C."""

    def __init__(self, dispatcher: Dispatcher, decide: Decide, seconds: float) -> None:
        self._dispatcher, self._decide, self._seconds = dispatcher, decide, seconds
        self._checks: dict[object, Check] = {}

    def add(self, document: Document, wanted: Iterable[str]) -> dict[str, Check]:
        """The checks of the wanted claims and of all that they use, by name, each after those that it uses."""
        problems = {problem.claim.name: problem for problem in (*document.included, *document.problems)}
        uses = _uses_reachable_from(wanted, problems)
        ranks = {name: len(self._checks) + position for position, name in enumerate(uses)}
        checks: dict[str, Check] = {}
        for name in TopologicalSorter(uses).static_order():
            checks[name] = self._check_for(problems[name], [checks[used] for used in uses[name]], ranks[name])
        return checks

    def run(self, watch: Callable[[Progress], None]) -> None:
        total = sum(len(check.statements) for check in self._checks.values())
        self._advance([check for check in self._checks.values() if not check.used])
        self._dispatcher.run(watch, total)

    def resume(self, checks: list[Check], watch: Callable[[Progress], None]) -> None:
        """Runs further checks, which may use each other and finished ones. A statement that has a task is kept."""
        for check in checks:
            for used in check.used:
                if not used.is_finished:
                    check.waits_for += 1
                    used.users.append(check)
        total = sum(statement.task is None for check in checks for statement in check.statements)
        self._advance([check for check in checks if not check.waits_for])
        self._dispatcher.run(watch, total)

    def _check_for(self, problem: Problem, used: list[Check], rank: int) -> Check:
        """A claim that several documents include is checked once."""
        place = problem.claim.place
        key = (os.path.abspath(place.file), place.line, problem.text, *used)
        if key not in self._checks:
            steps = derive_steps(problem)
            statements = [*(Statement(step.problem) for step in steps), Statement(problem)]
            self._checks[key] = check = Check(problem, rank, used, steps, statements, waits_for=len(used))
            for premise in used:
                premise.users.append(check)
        return self._checks[key]

    def _on_end(self, check: Check) -> None:
        statement = check.statements[check.done]
        if statement is not check.statements[-1] and statement.task and statement.task.result:
            statement.task.result = linked(statement.task.result, check.established())
        check.error = statement.outcome.error
        check.done += 1
        self._advance([check])

    def _advance(self, ready: list[Check]) -> None:
        while ready:
            check = ready.pop()
            if check.error:
                check.done = len(check.statements)
            while not check.is_finished and check.statements[check.done].task:
                check.done += 1
            if check.is_finished:
                for user in check.users:
                    user.waits_for -= 1
                ready += [user for user in check.users if not user.waits_for]
            else:
                self._start_next_statement(check)

    def _start_next_statement(self, check: Check) -> None:
        statement = check.statements[check.done]
        is_step = statement is not check.statements[-1]
        premises = (
            replace(premise, certificate=None, is_linked=True) if is_step and premise.certificate else premise
            for premise in check.premises()
        )
        is_doubted = not is_step and any(used.outcome.verdict in FAILED for used in check.used)
        job = Job(_for_search(statement.problem), tuple(premises), self._seconds, is_step, is_doubted=is_doubted)
        work = self._decide(job)
        statement.task = Task(statement.problem.claim.name, work, work.limit, check.rank)
        self._dispatcher.add(statement.task, then=partial(self._on_end, check))


def _uses_reachable_from(wanted: Iterable[str], problems: Mapping[str, Problem]) -> dict[str, list[str]]:
    uses: dict[str, list[str]] = {}
    names = list(wanted)
    for name in names:  # It grows as we go.
        if name not in uses:
            uses[name] = list(dict.fromkeys(used.name for used in problems[name].claim.uses if used.name in problems))
            names += uses[name]
    return uses


def _for_search(problem: Problem) -> Problem:
    return replace(problem, claim=replace(problem.claim, expect=None))
