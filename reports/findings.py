"""The one model of a run. Every output format is a view of `Findings`, and none works anything out for itself."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Literal

from lemmacheck.claims.errors import InputError
from lemmacheck.claims.syntax import Claim, Expr, Have, Obtain, Problem, Take, Verdict
from lemmacheck.counterexamples.repairs.changes import Change
from lemmacheck.reports.outcome import Outcome

#: The verdicts that let a statement serve as a premise.
ESTABLISHED: frozenset[Verdict] = frozenset({"proved", "conditional"})
#: The verdicts that make a claim a gap in every proof that uses it.
FAILED: frozenset[Verdict] = frozenset({"refuted", "ill-defined", "vacuous"})


class ExitStatus(IntEnum):
    OK = 0
    FAILED = 1
    BAD_INPUT = 2
    OPEN = 3
    INTERRUPTED = 130


@dataclass(frozen=True)
class ErrorFinding:
    """Bad input, with the line that it points at (empty where there is none, as for a missing file)."""

    error: InputError
    source_line: str = ""


@dataclass(frozen=True)
class StepFinding:
    """A step of a claim's proof. `problem` is the statement that the step makes, as a claim named `name:line`."""

    clause: Have | Obtain | Take
    problem: Problem
    outcome: Outcome
    seconds: float = 0.0
    cached: bool = False
    #: For a failed `have`, if repairs were asked for: those found, best first.
    repairs: "tuple[FoundRepair, ...] | None" = None

    @property
    def name(self) -> str:
        return self.problem.claim.name

    @property
    def line(self) -> int:
        return self.clause.place.line

    @property
    def is_gap(self) -> bool:
        """A vacuous step is none: the contradiction lies in what precedes it."""
        return self.outcome.verdict in ("refuted", "ill-defined")


@dataclass(frozen=True)
class Consequence:
    """What becomes of a claim that rests on a failed one, with a repair as the premise in its place."""

    name: str
    status: Literal["follows", "conditional", "not shown", "prose", "holds anyway", "fails anyway"]
    #: For `conditional`: the open claims that it still needs.
    assumes: tuple[str, ...] = ()


@dataclass(frozen=True)
class FoundRepair:
    """A close variant of a failed claim or step. It is proved, or else open: a full check did not refute it."""

    changes: tuple[Change, ...]
    problem: Problem
    outcome: Outcome
    consequences: tuple[Consequence, ...] = ()
    #: How far it strays from the purpose of the original. Lower is better.
    score: float = 0.0

    @property
    def change(self) -> str:
        return "; ".join(map(str, self.changes))


@dataclass(frozen=True)
class Pruning:
    """Assumptions that a proved claim can do without, and the proof of the claim that lacks them all."""

    unneeded: tuple[Expr, ...]
    stronger: Problem
    outcome: Outcome


@dataclass(frozen=True)
class ClaimFinding:
    """A claim and what is known about it. Other claims are named; `DocumentFindings.claim` looks them up."""

    problem: Problem
    outcome: Outcome
    #: The time for the claim's own statement, without its steps.
    seconds: float = 0.0
    cached: bool = False
    steps: tuple[StepFinding, ...] = ()
    #: The failed claims that it uses, directly or not, in the order of the file.
    failed_uses: tuple[str, ...] = ()
    #: The claims that it uses directly, but which an error kept from being checked.
    unchecked_uses: tuple[str, ...] = ()
    #: For a failed claim: the claims that use it, directly or not, in the order of the file.
    affects: tuple[str, ...] = ()
    #: The checked claims that name it in `repairs`, whatever their verdicts.
    repaired_by: tuple[str, ...] = ()
    #: Whether Ctrl-C came before its verdict.
    interrupted: bool = False
    #: For a failed claim, if repairs were asked for: those found, best first; and the reach of each written one.
    repairs: tuple[FoundRepair, ...] | None = None
    consequences_of: Mapping[str, tuple[Consequence, ...]] = field(default_factory=dict)
    #: For a proved claim, if repairs were asked for: assumptions without all of which it was proved again.
    unneeded: tuple[Expr, ...] | None = None

    @property
    def claim(self) -> Claim:
        return self.problem.claim

    @property
    def name(self) -> str:
        return self.claim.name

    @property
    def file(self) -> str:
        return self.claim.place.file

    @property
    def verdict(self) -> Verdict:
        return self.outcome.verdict

    @property
    def failed(self) -> bool:
        return self.verdict in FAILED

    @property
    def failed_steps(self) -> tuple[StepFinding, ...]:
        return tuple(step for step in self.steps if step.is_gap)

    @property
    def gaps(self) -> tuple[str, ...]:
        """What is broken in the paper's proof: its own steps as `name:line`, then the failed claims that it uses."""
        return (*(step.name for step in self.failed_steps), *self.failed_uses)

    @property
    def not_established(self) -> bool:
        """The proof is broken, and the statement is known to be neither true nor false."""
        return self.verdict == "open" and bool(self.gaps)

    @property
    def label(self) -> str:
        """The verdict as a reader is told it."""
        return "not established" if self.not_established else self.verdict

    @property
    def meets_expect(self) -> bool | None:
        """None for a claim without `expect`, and for one that was interrupted."""
        return None if self.claim.expect is None or self.interrupted else self.claim.expect == self.verdict

    @property
    def exit_status(self) -> ExitStatus:
        if self.meets_expect is not None:
            return ExitStatus.OK if self.meets_expect else ExitStatus.FAILED
        if self.failed or self.gaps:
            return ExitStatus.FAILED
        if self.verdict == "open" and self.claim.kind != "cited":
            return ExitStatus.OPEN
        return ExitStatus.OK


@dataclass(frozen=True)
class DocumentFindings:
    """One input file.

    `claims` are those that were asked for, in the order of the file. `supporting` ones (included, or left out by `-k`)
    were checked only because these use them, and do not count towards the exit status.
    """

    file: str
    paper: str = ""
    source: str = ""
    #: SHA-256 of the file's bytes, in hexadecimal; empty if it could not be read.
    sha256: str = ""
    errors: tuple[ErrorFinding, ...] = ()
    claims: tuple[ClaimFinding, ...] = ()
    supporting: tuple[ClaimFinding, ...] = ()
    #: The files that it includes and the networks that it names: each path from its own folder, with the SHA-256.
    attachments: tuple[tuple[str, str], ...] = ()
    #: The `--root` that those need, as a path from its own folder; empty if they all lie inside that.
    root: str = ""
    #: The text of `-k`, and how many of its claims were not checked because of that.
    select: str = ""
    left_out: int = 0

    def claim(self, name: str) -> ClaimFinding | None:
        """None for a claim that was not checked: it has an error, or `-k` left it out."""
        return next((found for found in (*self.claims, *self.supporting) if found.name == name), None)


@dataclass(frozen=True)
class Findings:
    """A whole run. After Ctrl-C it is `interrupted`, and the unfinished claims are open, with that as their reason."""

    documents: tuple[DocumentFindings, ...] = ()
    #: The version of lemmacheck, and the time limit for one claim or step.
    version: str = ""
    timeout: float = 10.0
    #: Wall time of the run.
    seconds: float = 0.0
    interrupted: bool = False
    #: No result from the cache was searched for under a longer limit than this.
    cached_timeout: float = 0.0
    #: The user's files of families: each name, with the SHA-256.
    families: tuple[tuple[str, str], ...] = ()

    @property
    def longest_timeout(self) -> float:
        """The limit that repeats this run without the cache."""
        return max(self.timeout, self.cached_timeout)

    @property
    def claims(self) -> tuple[ClaimFinding, ...]:
        return tuple(claim for document in self.documents for claim in document.claims)

    @property
    def errors(self) -> tuple[ErrorFinding, ...]:
        return tuple(error for document in self.documents for error in document.errors)

    @property
    def exit_status(self) -> ExitStatus:
        if self.interrupted:
            return ExitStatus.INTERRUPTED
        if any(self.errors):
            return ExitStatus.BAD_INPUT
        statuses = {claim.exit_status for claim in self.claims}
        return next((status for status in (ExitStatus.FAILED, ExitStatus.OPEN) if status in statuses), ExitStatus.OK)


@dataclass(frozen=True)
class Replay:
    """What `verify` found in one certificate file. Either `rejection` says why it does not hold, or the rest is set."""

    file: str
    rejection: str = ""
    name: str = ""
    verdict: Verdict = "open"
    assurance: str = ""
    axioms: tuple[str, ...] = ()
    assumes: tuple[str, ...] = ()
    #: As the kernel read them: the claim with its definitions, the counterexample, and the open claims that it assumes.
    statement: str = ""
    witness: Mapping[str, str] = field(default_factory=dict)
    assumed_statements: tuple[str, ...] = ()
    #: The SHA-256 of each network file that it holds.
    files: Mapping[str, str] = field(default_factory=dict)
    extensions: tuple[str, ...] = ()
    #: Whether it was respelled or proved again, because the release that wrote it read the statement otherwise.
    migrated: bool = False

    def __bool__(self) -> bool:
        return not self.rejection
