"""What workers run. The search and the kernel are imported here, late, so that the parent never pays for them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

from lemmacheck.claims.syntax import Problem
from lemmacheck.reports.findings import ESTABLISHED, FAILED
from lemmacheck.reports.outcome import Outcome
from lemmacheck.workers.jobs import Job, Premise
from lemmacheck.workers.processes import INHERITED, PRELOADS, WarmUp, off_the_clock
from lemmacheck.workers.work import Work

_SETTLING_SECONDS = 60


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

    @property
    def limit(self) -> float:
        return self.job.limit

    def outcomes(self, result: Outcome) -> list[tuple[Problem, Outcome]]:
        return [(self.job.problem, result)]

    def is_final(self, result: Outcome) -> bool:
        """Until its assumptions are met, a proved claim may yet turn out vacuous."""
        is_settled = self.job.is_step or bool(result.assumptions_met)
        return result.verdict in FAILED or (result.verdict in ESTABLISHED and is_settled)


def load_kernel() -> None:
    import lemmacheck.checkers.certifying  # noqa: F401
    from lemmacheck.checkers.kernel import library

    library.sources()
    _share_settled_facts()


def _share_settled_facts() -> None:
    """The kernel replays a lemma of the library once in a run, and at no worker's expense."""
    from lemmacheck.checkers import budget
    from lemmacheck.checkers.verifying import settled_facts

    budget.OUTER_CLOCKS["worker"] = partial(off_the_clock, _SETTLING_SECONDS)
    INHERITED["facts"] = settled_facts()


def _decide(job: Job) -> Iterable[Outcome]:
    from lemmacheck.workers.decision import decide

    return decide(job)


def _confirms(job: Job, outcome: Outcome) -> bool:
    from lemmacheck.checkers.certifying import enclosures, refuted_text, settle
    from lemmacheck.checkers.verifying import verify

    certificate = outcome.certificate
    if certificate is None or certificate.get("statement") not in (job.problem.text, refuted_text(job.problem)):
        return False
    if not (outcome.witness or {}).items() <= certificate.get("witness", {}).items():
        return False
    if not Premise(job.problem, certificate).assumed <= set[str]().union(*(p.assumed for p in job.premises)):
        return False
    current = enclosures(job.problem, [(premise.problem, premise.certificate) for premise in job.premises])
    if not certificate.get("files", {}).items() <= current.items():  # It is about another network.
        return False
    settle(certificate)
    found = verify(certificate)
    kernel_says = (found.verdict, found.assurance, set(found.axioms), set(found.assumes))
    return kernel_says == (outcome.verdict, outcome.assurance, set(outcome.axioms), set(outcome.assumes))


def _warm_up() -> None:
    from lemmacheck.checkers import preloading
    from lemmacheck.workers.decision import warm_up

    warm_up()
    _share_settled_facts()
    PRELOADS["built"] = preloading.BUILT, preloading.build


SEARCH = Search(_decide, _confirms, _warm_up, load_kernel)
