"""What the public functions return. These are views of the findings in plain types, so the findings may change."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, overload

from lemmacheck.api.witness import Witness
from lemmacheck.claims.syntax.grammar import room_to_recurse
from lemmacheck.claims.syntax.printing import show, show_claim
from lemmacheck.reports import json_output
from lemmacheck.reports.findings import ClaimFinding, ExitStatus, Findings, FoundRepair

__all__ = ["BadInput", "Mistake", "Repair", "Result", "Results", "Verification", "Witness"]


@dataclass(frozen=True, kw_only=True)
class Repair:
    """A close variant of a failed claim: `proved`, or `open` if it is only unrefuted."""

    change: str
    #: The whole corrected claim, as text.
    claim: str
    verdict: str


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Result:
    """What is known about one claim, or one step of its proof. See docs/reference/python.md."""

    name: str
    verdict: str
    ok: bool
    assurance: str | None
    witness: Witness | None
    gaps: tuple[str, ...]
    assumes: tuple[str, ...]
    axioms: tuple[str, ...]
    explanation: tuple[str, ...]
    reason: str
    learned: tuple[str, ...]
    steps: tuple["Result", ...]
    repairs: tuple[Repair, ...]
    unneeded: tuple[str, ...]
    certificate: Mapping[str, Any] | None
    statement: str
    title: str
    file: str
    line: int
    seconds: float
    cached: bool
    _found: ClaimFinding

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        values = ", ".join(f"{name} = {value}" for name, value in (self.witness or {}).items())
        gaps = f", with gaps: {', '.join(self.gaps)}" if self.gaps else ""
        return f"<{self.name}: {self.verdict}{f' at {values}' if values else ''}{gaps}>"

    def _repr_html_(self) -> str:
        from lemmacheck.reports import notebook

        return notebook.render([self._found])


class Results(Sequence[Result]):
    """The results of a run, in the order of the files. A name serves as an index too."""

    def __init__(self, _findings: Findings) -> None:
        self._findings = _findings
        with room_to_recurse():
            self._results = tuple(map(_result, _findings.claims))

    @property
    def ok(self) -> bool:
        """Whether `lemmacheck check` would exit with 0."""
        return self._findings.exit_status == ExitStatus.OK

    def to_json(self) -> str:
        """What `lemmacheck check --json` prints."""
        with room_to_recurse():
            return json_output.render(self._findings)

    @overload
    def __getitem__(self, key: int | str) -> Result: ...
    @overload
    def __getitem__(self, key: slice) -> Sequence[Result]: ...
    def __getitem__(self, key: int | str | slice) -> Result | Sequence[Result]:
        if not isinstance(key, str):
            return self._results[key]
        named = [result for result in self._results if result.name == key]
        if len(named) != 1:
            raise KeyError(f"{len(named) or 'no'} claims are named {key!r}")
        return named[0]

    def __contains__(self, item: object) -> bool:
        return any(item is result or item == result.name for result in self._results)

    def __iter__(self) -> Iterator[Result]:
        return iter(self._results)

    def __len__(self) -> int:
        return len(self._results)

    def __bool__(self) -> bool:
        """Or `assert check(...)` would pass for a false claim."""
        return self.ok

    def __repr__(self) -> str:
        return "[" + ",\n ".join(map(repr, self._results)) + "]"

    def _repr_html_(self) -> str:
        from lemmacheck.reports import notebook

        return notebook.render(self._findings.claims)


@dataclass(frozen=True, kw_only=True)
class Verification:
    """The replay of one certificate. If it does not hold, `reason` says why, and `verdict` is `open`."""

    file: str
    ok: bool
    reason: str
    name: str
    verdict: str
    assurance: str | None
    axioms: tuple[str, ...]
    assumes: tuple[str, ...]
    statement: str
    witness: Mapping[str, str]
    assumed_statements: tuple[str, ...]

    def __bool__(self) -> bool:
        return self.ok


@dataclass(frozen=True, kw_only=True)
class Mistake:
    """One error in the input: its place, what is wrong, and a way out."""

    file: str
    line: int = 1
    column: int = 1
    message: str
    hint: str = ""

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}: {self.message}" + (f" ({self.hint})" if self.hint else "")


class BadInput(ValueError):
    """The input has `mistakes`. Every claim that could be read was still checked, and is among `results`."""

    def __init__(self, mistakes: Iterable[Mistake], results: Results | None = None) -> None:
        self.mistakes = tuple(mistakes)
        self.results = Results(Findings()) if results is None else results
        super().__init__(self.mistakes, self.results)

    def __str__(self) -> str:
        return "\n".join(map(str, self.mistakes))


def _result(found: ClaimFinding) -> Result:
    outcome = found.outcome
    return Result(
        name=found.name,
        verdict=found.verdict,
        ok=found.exit_status == ExitStatus.OK,
        assurance=outcome.assurance,
        witness=None if outcome.witness is None else Witness(found.problem, outcome.witness),
        gaps=found.gaps,
        assumes=outcome.assumes,
        axioms=outcome.axioms,
        explanation=outcome.plain_explanation,
        reason=outcome.reason,
        learned=tuple(outcome.learned.values()),
        steps=tuple(_result(ClaimFinding(s.problem, s.outcome, s.seconds, s.cached)) for s in found.steps),
        repairs=tuple(map(_repair, found.repairs or ())),
        unneeded=tuple(map(show, found.unneeded or ())),
        certificate=outcome.certificate,
        statement=found.problem.text,
        title=found.claim.title,
        file=found.file,
        line=found.claim.place.line,
        seconds=found.seconds,
        cached=found.cached,
        _found=found,
    )


def _repair(repair: FoundRepair) -> Repair:
    return Repair(change=repair.change, claim=show_claim(repair.problem.claim), verdict=repair.outcome.verdict)
