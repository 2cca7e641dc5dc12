"""The evidence behind refutations, where an output shows it. It starts when every verdict is in, and changes none."""

import logging
import sys
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeVar

from lemmacheck.claims.syntax import Problem
from lemmacheck.reports.findings import ClaimFinding, Findings, StepFinding
from lemmacheck.reports.outcome import Evaluation, Explained, Outcome
from lemmacheck.run.dispatch import Dispatcher
from lemmacheck.workers.jobs import Job
from lemmacheck.workers.pool import Progress, Task
from lemmacheck.workers.work import Work

_log = logging.getLogger("lemmacheck")

_Finding = TypeVar("_Finding", ClaimFinding, StepFinding)


@dataclass
class Evidence:
    """It can be read at any time, as after Ctrl-C."""

    dispatcher: Dispatcher
    seconds: float
    _tasks: dict[Hashable, Task[Explained]] = field(default_factory=dict)

    def run(self, claims: Iterable[ClaimFinding], watch: Callable[[Progress], None]) -> None:
        for found in claims:
            parts: list[ClaimFinding | StepFinding] = [*found.steps, found]
            for part in parts:
                if (part.outcome.evaluations or part.outcome.verdict == "vacuous") and _key(part) not in self._tasks:
                    job = Job(part.problem, seconds=self.seconds)
                    work = _Explaining(job, part.outcome.witness or {}, part.outcome.evaluations)
                    self._tasks[_key(part)] = task = Task(found.name, work, self.seconds)
                    self.dispatcher.add(task)
        self.dispatcher.run(watch, len(self._tasks))
        for task in self._tasks.values():
            if task.trouble and not task.overdue:
                _log.warning("lemmacheck: some evidence for %s is left out: its search %s", task.name, task.trouble)

    def added_to(self, findings: Findings) -> Findings:
        def every(claims: Iterable[ClaimFinding]) -> tuple[ClaimFinding, ...]:
            return tuple(replace(self._added(found), steps=tuple(map(self._added, found.steps))) for found in claims)

        documents = (replace(d, claims=every(d.claims), supporting=every(d.supporting)) for d in findings.documents)
        return replace(findings, documents=tuple(documents))

    def _added(self, part: _Finding) -> _Finding:
        task = self._tasks.get(_key(part))
        if not task or not task.result:
            return part
        return replace(part, outcome=replace(part.outcome, evaluations=task.result.evaluations))


def _key(part: ClaimFinding | StepFinding) -> Hashable:
    return part.problem.claim.place, part.problem.text, *(part.outcome.witness or {}).items()


@dataclass(frozen=True)
class _Explaining(Work[Explained]):
    witness: Mapping[str, str]
    evaluations: tuple[Evaluation, ...]

    def __call__(self) -> Iterator[Explained]:
        # Imported late, so that the parent never pays for it.
        from lemmacheck.counterexamples.witness.explaining import explained

        sys.set_int_max_str_digits(0)
        return explained(self.job.problem, self.witness, self.evaluations, self.job.seconds)

    def outcomes(self, result: Explained) -> list[tuple[Problem, Outcome]]:
        return []

    def is_final(self, result: Explained) -> bool:
        return result.is_complete

    def is_worth_keeping(self, result: Explained | None) -> bool:
        """Or one run on a busy machine would thin out every later appendix."""
        return bool(result and result.is_complete)

    def key(self) -> list[object]:
        return [*super().key(), self.witness]
