"""`lemmacheck.scan`, and what it returns."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from lemmacheck.api.results import BadInput, Mistake
from lemmacheck.claims.errors import InputError
from lemmacheck.formats.scan_outputs import require_output, write_scan
from lemmacheck.reports.scan.text import lead_fields
from lemmacheck.run.options import SCAN_TIMEOUT, Options
from lemmacheck.run.scanning import scan_paper


@dataclass(frozen=True, kw_only=True)
class Lead:
    """A likely slip, as we read the paper. Its attributes are the JSON keys of docs/reference/latex.md."""

    file: str
    line: int
    column: int
    kind: str
    message: str
    source: str
    reading: str
    legend: Mapping[str, str]
    counterexample: Mapping[str, str]
    edit: str
    edit_proved: bool


@dataclass(frozen=True, kw_only=True)
class Scan:
    """`links` counts those that are `proved`, a `lead`, `undecided` and `unread`."""

    leads: tuple[Lead, ...]
    links: Mapping[str, int]
    silenced: int
    warnings: tuple[str, ...]


def scan(
    paper: str | os.PathLike[str],
    output: str | os.PathLike[str] | None = None,
    *,
    main: str | None = None,
    timeout: float = SCAN_TIMEOUT,
    jobs: int | None = None,
    cache: bool = True,
    scheduler: str | None = None,
    force: bool = False,
) -> Scan:
    """Looks for slips in the derivations of a paper: a .tex file, a folder or an archive.

    `output` is a .html or .claims file to write. Raises BadInput if the paper cannot be read.
    """
    options = Options(timeout, jobs, cache, scheduler=scheduler)
    if output is not None:
        require_output(Path(output), force)
    try:
        findings = scan_paper(Path(paper), main, options)
    except InputError as error:
        raise BadInput([Mistake(file=error.place.file, message=error.message, hint=error.hint)]) from None
    if output is not None:
        write_scan(findings, Path(output), force)
    return Scan(
        leads=tuple(Lead(**lead_fields(lead)) for lead in findings.leads),
        links={str(status): count for status, count in findings.counts.items()},
        silenced=findings.silenced,
        warnings=findings.warnings,
    )
