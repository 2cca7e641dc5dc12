"""The model of a scan. Every output is a view of `ScanFindings`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from lemmacheck.claims.errors import Place
from lemmacheck.reports.findings import ExitStatus
from lemmacheck.reports.outcome import Outcome
from lemmacheck.reports.typesetting.boxes import Row

Status = Literal["proved", "lead", "undecided", "unread"]
STATUSES: tuple[Status, ...] = ("proved", "lead", "undecided", "unread")
CAVEAT = "A lead is about our reading of the LaTeX, and is no verdict on the paper."


@dataclass(frozen=True)
class Lead:
    kind: Literal["false", "sizes", "undefined"]
    #: Of the link's relation sign.
    place: Place
    source_line: str
    message: str
    #: From 0 to 1, only to order the leads.
    strength: float
    #: For `false`: the clauses of the claim that was refuted, with `outcome`.
    reading: tuple[str, ...] = ()
    outcome: Outcome = field(default_factory=Outcome)
    legend: Mapping[str, str] = field(default_factory=dict)
    guessed: tuple[str, ...] = ()
    #: Where the definitions and bounds in the reading come from.
    facts: tuple[Place, ...] = ()
    is_special_case: bool = False
    edit: str = ""
    #: The clauses after the edit, and whether they were proved or only passed random tests.
    repaired: tuple[str, ...] = ()
    is_repair_proved: bool = False

    @property
    def at(self) -> str:
        return f"{self.place.file}:{self.place.line}"

    @property
    def counterexample(self) -> str:
        return ", ".join(f"{name} = {value}" for name, value in (self.outcome.witness or {}).items())

    @property
    def sides(self) -> str:
        """Their values at the counterexample."""
        shown = [each.readings for each in self.outcome.evaluations if each.role == "show"]
        values = [f"{'' if side.exact else 'about '}{side.value}" for side in (shown[0] if shown else ())]
        return f"the sides are {values[0]} and {values[1]}" if len(values) == 2 else ""

    def details(self) -> list[tuple[str, list[str]]]:
        """Each with its heading."""
        taken = ["a special case of the link"] * self.is_special_case
        taken += [f"{name} stands for {meaning}" for name, meaning in self.legend.items()]
        taken += [f"the domains of {', '.join(self.guessed)} are guessed"] * bool(self.guessed)
        taken += (f"it uses {place.file}:{place.line}" for place in self.facts)
        status = "proved" if self.is_repair_proved else "passes random tests, not proved"
        rows = [
            ("read as", list(self.reading)),
            ("where", ["; ".join(dict.fromkeys(taken))]),
            ("fails at", [self.counterexample, self.sides]),
            ("edit", [self.edit and f"{self.edit}  [{status}]"]),
        ]
        return [(heading, list(filter(None, lines))) for heading, lines in rows if any(lines)]


@dataclass(frozen=True)
class Step:
    """A relation and the side after it. A definition or a hypothesis is no link, and has no status."""

    place: Place
    relation: str
    side: Row
    status: Status | None


@dataclass(frozen=True)
class Derivation:
    first: Row
    steps: tuple[Step, ...]


@dataclass(frozen=True)
class ScanFindings:
    #: As the user named it.
    paper: str
    #: What leads from here to the main file's folder, if that is on disk.
    folder: str = ""
    derivations: tuple[Derivation, ...] = ()
    #: The likeliest first.
    leads: tuple[Lead, ...] = ()
    silenced: int = 0
    warnings: tuple[str, ...] = ()
    seconds: float = 0.0

    @property
    def counts(self) -> dict[Status, int]:
        statuses = [step.status for derivation in self.derivations for step in derivation.steps]
        return {status: statuses.count(status) for status in STATUSES}

    @property
    def summary(self) -> str:
        counts, total = self.counts, sum(self.counts.values())
        parts = [f"{count} {status}{'s' * (status == 'lead' and count != 1)}" for status, count in counts.items()]
        return f"{total} link{'s' * (total != 1)}: {', '.join(parts)}" + f" ({self.silenced} silenced)" * bool(
            self.silenced
        )

    @property
    def exit_status(self) -> ExitStatus:
        return ExitStatus.FAILED if self.leads else ExitStatus.OK
