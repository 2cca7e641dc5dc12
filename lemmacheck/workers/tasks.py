"""What workers run. The search and the kernel are imported here, late, so that the parent never pays for them."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lemmacheck.claims.syntax import Problem
from lemmacheck.reports.findings import ESTABLISHED, FAILED, Replay
from lemmacheck.reports.outcome import Outcome
from lemmacheck.workers.jobs import Job
from lemmacheck.workers.processes import WarmUp
from lemmacheck.workers.work import Work

_LARGEST_CERTIFICATE = 200 << 20


@dataclass(frozen=True)
class Search:
    """How statements get decided. `confirms` says whether the kernel accepts an outcome as that of a job."""

    decide: Callable[[Job], Iterable[Outcome]]
    confirms: Callable[[Job, Outcome], bool]
    warm_up: WarmUp
    #: The lighter warm-up of a process that only confirms.
    load_kernel: WarmUp


@dataclass(frozen=True)
class Deciding(Work[Outcome]):
    decide: Callable[[Job], Iterable[Outcome]]

    def __call__(self) -> Iterable[Outcome]:
        return self.decide(self.job)

    def outcomes(self, result: Outcome) -> list[tuple[Problem, Outcome]]:
        return [(self.job.problem, result)]

    def is_final(self, result: Outcome) -> bool:
        """Until its assumptions are met, a proved claim may yet turn out vacuous."""
        is_settled = self.job.is_step or bool(result.assumptions_met)
        return result.verdict in FAILED or (result.verdict in ESTABLISHED and is_settled)


def replay_file(file: str) -> Iterator[Replay]:
    try:
        with Path(file).open("rb") as stream:
            content = stream.read(_LARGEST_CERTIFICATE + 1)
        if len(content) > _LARGEST_CERTIFICATE:
            yield Replay(file, f"a certificate may have at most {_LARGEST_CERTIFICATE >> 20} MB")
            return
        certificate = json.loads(content)
    except OSError as error:
        yield Replay(file, f"it cannot be read: {error.strerror}")
    except (ValueError, RecursionError) as error:
        yield Replay(file, f"this is not JSON: {error}")
    else:
        yield from replay(file, certificate)


def replay(label: str, certificate: object) -> Iterator[Replay]:
    from lemmacheck.checkers.kernel import Rejected
    from lemmacheck.checkers.verifying import verify

    try:
        found = verify(certificate)
    except Rejected as rejection:
        yield Replay(label, str(rejection) or "the kernel rejects it")
    else:
        yield Replay(label, "", found.name, found.verdict, found.assurance, tuple(found.axioms), tuple(found.assumes))


def load_kernel() -> None:
    import lemmacheck.checkers.certifying  # noqa: F401
    from lemmacheck.checkers.kernel import library

    library.problems()


def _decide(job: Job) -> Iterable[Outcome]:
    from lemmacheck.workers.decision import decide

    return decide(job)


def _confirms(job: Job, outcome: Outcome) -> bool:
    from lemmacheck.checkers.certifying import refuted_text
    from lemmacheck.checkers.verifying import verify
    from lemmacheck.claims.theories import files

    certificate = outcome.certificate
    if certificate is None or certificate.get("statement") not in (job.problem.text, refuted_text(job.problem)):
        return False
    if not (outcome.witness or {}).items() <= certificate.get("witness", {}).items():
        return False
    if not _assumed(certificate) <= _offered_unproved(job):
        return False
    held, needed = certificate.get("files", {}), files.enclosures(job.problem, *(p.problem for p in job.premises))
    if held != needed:  # A network's file has changed since.
        return False
    found = verify(certificate)
    kernel_says = (found.verdict, found.assurance, set(found.axioms), set(found.assumes))
    return kernel_says == (outcome.verdict, outcome.assurance, set(outcome.axioms), set(outcome.assumes))


def _assumed(certificate: Mapping[str, Any]) -> set[str]:
    return {lemma["statement"] for lemma in certificate["lemmas"] if "steps" not in lemma}


def _offered_unproved(job: Job) -> set[str]:
    """The open claims that a job may lean on: its own, and those that its premises lean on."""
    claims = [premise for premise in job.premises if not premise.is_fact]
    return set[str]().union(
        *(_assumed(premise.certificate) if premise.certificate else {premise.problem.text} for premise in claims)
    )


def _warm_up() -> None:
    from lemmacheck.workers.decision import warm_up

    warm_up()


SEARCH = Search(_decide, _confirms, _warm_up, load_kernel)
