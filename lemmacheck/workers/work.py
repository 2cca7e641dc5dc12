"""A search whose results can be checked, and may therefore come from the cache or from another machine."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Generic

from lemmacheck.claims.syntax import Problem
from lemmacheck.reports.outcome import Outcome
from lemmacheck.workers.jobs import Job
from lemmacheck.workers.pool import Result


@dataclass(frozen=True)
class Work(ABC, Generic[Result]):
    job: Job

    @abstractmethod
    def __call__(self) -> Iterable[Result]:
        """Runs in a worker. Each result improves on the last."""

    @abstractmethod
    def outcomes(self, result: Result) -> Sequence[tuple[Problem, Outcome]]:
        """All that a result says about statements, each from the job's premises."""

    @property
    def limit(self) -> float:
        """The seconds after which it is stopped."""
        return self.job.seconds

    def is_final(self, result: Result) -> bool:
        """Whether more time could add nothing."""
        return False

    def is_worth_keeping(self, result: Result | None) -> bool:
        """Whether the cache should have it."""
        return True

    def key(self) -> list[object]:
        """As JSON, all that the results depend on, apart from the time limit and the code."""
        problem, premises = self.job.problem, self.job.premises
        return [
            type(self).__name__,
            problem.text,
            self.job.is_step,
            self.job.is_traced,
            self.job.is_doubted,
            repr(problem.claim.clauses),
            repr((problem.claim.witness, problem.claim.family)),
            [(p.problem.text, p.certificate, p.is_step, p.is_fact, p.is_linked) for p in premises],
        ]

    def assertions(self, result: Result | None) -> list[tuple[Job, Outcome]]:
        """What the kernel must confirm before the result counts."""
        return [
            (replace(self.job, problem=problem), outcome)
            for problem, outcome in (() if result is None else self.outcomes(result))
            if outcome.verdict != "open" or outcome.certificate or outcome.witness
        ]
