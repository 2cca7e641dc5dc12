"""What `check`, `report` and `verify` do. Each returns its exit status."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

import click

from lemmacheck.claims.syntax.grammar import room_to_recurse
from lemmacheck.cli.progress import progress_bar
from lemmacheck.cli.streams import CommandError, standard_screens, writing
from lemmacheck.formats.files import require_replaceable, require_writable_folder, write_output
from lemmacheck.reports import json_output, terminal
from lemmacheck.reports.findings import ExitStatus, Findings
from lemmacheck.run.certificates import replay_certificates, require_room_for_certificates, write_certificates
from lemmacheck.run.checking import check_inputs
from lemmacheck.run.inputs import STANDARD_INPUT, Input, Unread, find_inputs, read_paths
from lemmacheck.run.options import Options
from lemmacheck.workers.pool import Progress


@dataclass(frozen=True)
class Outputs:
    as_json: bool
    verbose: bool
    quiet: bool
    certificates: Path | None
    #: Whether an output may replace a file that is not ours.
    force: bool
    reports: tuple[Path, ...] = ()
    max_chars: int | None = None
    full: bool = False


@room_to_recurse()
def check(paths: Sequence[str], options: Options, outputs: Outputs) -> ExitStatus:
    return _check_and_show(_inputs(paths, options, outputs), options, outputs).exit_status


@room_to_recurse()
def watch(paths: Sequence[str], options: Options, outputs: Outputs) -> NoReturn:
    from lemmacheck.cli import watch as watching

    def run(inputs: Sequence[Input], poll: Callable[[], None]) -> None:
        _require_room(inputs, options, outputs)
        if _check_and_show(inputs, options, outputs, poll).interrupted:
            raise KeyboardInterrupt

    if STANDARD_INPUT in paths:
        raise click.UsageError("--watch cannot follow standard input; name a file or a folder")
    watching.watch(paths, options, run)


@room_to_recurse()
def report(paths: Sequence[str], options: Options, outputs: Outputs) -> ExitStatus:
    from lemmacheck.reports import appendix
    from lemmacheck.run.appendices import Unfinished, render_appendices

    if outputs.max_chars and all(path.suffix.lower() != ".md" for path in outputs.reports):
        raise click.UsageError("--max-chars shortens only Markdown; add an appendix that ends in .md")
    for path in outputs.reports:
        if path.suffix.lower() not in appendix.ENDINGS:
            raise click.UsageError(f"the appendix's name must end in {' or '.join(appendix.ENDINGS)}: {str(path)!r}")
        with writing(path):
            require_writable_folder(path.parent)
            require_replaceable(path, outputs.force)
    findings = _check_and_show(_inputs(paths, options, outputs), options, outputs)
    if findings.interrupted or not any(findings.claims):
        with standard_screens() as (_, err):
            err.line("No appendix was written.")
        return findings.exit_status
    endings = [path.suffix.lower() for path in outputs.reports]
    try:
        contents = render_appendices(findings, endings, outputs.max_chars, outputs.full, options)
    except appendix.TooLong as error:
        raise click.UsageError(f"--max-chars is too small: {error}") from None
    except Unfinished as error:
        raise CommandError(f"{error}. Choose fewer claims with -k, or give a longer --timeout.") from None
    for path in outputs.reports:
        with writing(path):
            write_output(path, contents[path.suffix.lower()], outputs.force)
        with standard_screens() as (_, err):
            err.line("Wrote ", (str(path), "bold"))
    return ExitStatus.OK


def verify(paths: Sequence[str], options: Options) -> ExitStatus:
    with progress_bar() as move:
        replays = replay_certificates(paths, options, move)
    with standard_screens() as (out, _):
        terminal.print_replays(replays, out)
    return ExitStatus.OK if all(replays) else ExitStatus.FAILED


def _inputs(paths: Sequence[str], options: Options, outputs: Outputs) -> Iterable[Input | Unread]:
    """They are read at once only if the names of the certificates are needed."""
    if not outputs.certificates:
        return find_inputs(paths, options.root)
    inputs = read_paths(paths, options)
    _require_room(inputs, options, outputs)
    return inputs


def _require_room(inputs: Sequence[Input], options: Options, outputs: Outputs) -> None:
    if outputs.certificates:
        with writing(outputs.certificates):  # Now, rather than after a long run.
            require_room_for_certificates(inputs, options, outputs.certificates, outputs.force)


def _check_and_show(
    inputs: Iterable[Input | Unread], options: Options, outputs: Outputs, poll: Callable[[], None] = lambda: None
) -> Findings:
    with progress_bar() as move:

        def follow(progress: Progress) -> None:
            move(progress)
            poll()

        try:
            findings = check_inputs(inputs, options, follow)
        except ConnectionError as error:
            raise CommandError(str(error)) from None
    with standard_screens() as (out, err):
        if outputs.as_json:
            print(json_output.render(findings), flush=True)
        else:
            terminal.print_findings(findings, out, err, outputs.verbose, outputs.quiet)
    if outputs.certificates:
        with writing(outputs.certificates):
            others = write_certificates(findings, options, outputs.certificates, outputs.force)
        if others:
            with standard_screens() as (_, err):
                more = f" and {len(others) - 1} more" * (len(others) > 1)
                err.line(f"Not from this run, and left in place: {others[0]}{more}")
    return findings
