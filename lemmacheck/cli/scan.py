"""What `scan` does."""

from collections.abc import Sequence
from pathlib import Path

import click

from lemmacheck.claims.errors import InputError
from lemmacheck.cli.progress import progress_bar
from lemmacheck.cli.streams import standard_screens, writing
from lemmacheck.formats.scan_outputs import require_output, write_scan
from lemmacheck.reports.findings import ExitStatus
from lemmacheck.reports.scan import text
from lemmacheck.run.options import Options
from lemmacheck.run.scanning import scan_paper


def scan(
    path: Path, main: str | None, options: Options, as_json: bool, outputs: Sequence[Path], force: bool
) -> ExitStatus:
    for output in outputs:
        with writing(output):
            try:
                require_output(output, force)
            except ValueError as error:
                raise click.UsageError(str(error)) from None
    try:
        with progress_bar() as move:
            findings = scan_paper(path, main, options, move)
    except (InputError, ConnectionError) as error:
        with standard_screens() as (_, err):
            err.line(("error: ", "bold red"), str(error))
        return ExitStatus.BAD_INPUT
    with standard_screens() as (out, err):
        for warning in findings.warnings:
            err.line(("warning: ", "bold yellow"), warning)
        if as_json:
            print(text.as_json(findings), flush=True)
        else:
            text.print_scan(findings, out)
    for output in outputs:
        with writing(output):
            write_scan(findings, output, force)
        with standard_screens() as (_, err):
            err.line("Wrote ", (str(output), "bold"))
    return findings.exit_status
