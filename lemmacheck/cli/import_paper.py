"""What `import` does."""

import os
from pathlib import Path

import click

from lemmacheck.claims.errors import InputError, Place
from lemmacheck.claims.syntax.grammar import room_to_recurse
from lemmacheck.claims.syntax.reading import read_text
from lemmacheck.cli.streams import CommandError, standard_screens, writing
from lemmacheck.formats.files import write_atomically
from lemmacheck.formats.latex.dependencies import dependencies
from lemmacheck.formats.latex.expanding import expand
from lemmacheck.formats.latex.folders import open_paper
from lemmacheck.formats.latex.outline import outline
from lemmacheck.formats.latex.writing import claims_text
from lemmacheck.reports.findings import ExitStatus

MAX_STATEMENTS = 5000


def import_paper(path: Path, main: str | None, output: Path | None) -> ExitStatus:
    if output and os.path.lexists(output):
        raise CommandError(f"{str(output)!r} exists, and is never overwritten. Choose another name with -o.")
    warnings: list[str] = []
    try:
        text, count = _convert(path, main, warnings)
    except InputError as error:
        _warn(warnings)
        with standard_screens() as (_, err):
            err.line(("error: ", "bold red"), str(error))
        return ExitStatus.BAD_INPUT
    _warn(warnings)
    if output:
        with writing(output):
            write_atomically(output, text.encode())
    with standard_screens() as (_, err):
        if output:
            err.line(f"Wrote {count} claim{'s' * (count != 1)} to ", (str(output), "bold"))
        else:
            click.echo(text.encode(), nl=False)
    return ExitStatus.OK


@room_to_recurse()
def _convert(path: Path, main: str | None, warnings: list[str]) -> tuple[str, int]:
    """The file and the number of its claims. `warnings` grows even if this fails, since they may say why."""
    source, place = expand(open_paper(path, main)), Place(str(path))
    paper = outline(source)
    warnings += paper.warnings
    if len(paper.statements) > MAX_STATEMENTS:
        raise InputError(place, f"there are more than {MAX_STATEMENTS:,} statements", "import the paper in parts")
    uses, cycles = dependencies(paper)
    warnings += cycles
    text = claims_text(paper, uses, source, path.name)
    if not uses and "\n# step " not in text:
        raise InputError(place, "no theorem and no derivation was found", "give the paper's main LaTeX file")
    if errors := read_text(text).errors:
        raise InputError(place, f"its claims would not be readable: {errors[0].message}", "import the paper in parts")
    return text, len(uses)


def _warn(warnings: list[str]) -> None:
    with standard_screens() as (_, err):
        for warning in warnings:
            err.line(("warning: ", "bold yellow"), warning)
