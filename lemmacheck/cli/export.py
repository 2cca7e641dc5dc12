"""What `export` does: writes claims as SMT-LIB scripts that are unsatisfiable only if the claims hold."""

from collections.abc import Sequence
from pathlib import Path

import click

from lemmacheck.checkers.polynomial.encoding import Encoding
from lemmacheck.claims.core.terms import not_
from lemmacheck.claims.errors import InputError
from lemmacheck.claims.lowering.statement import lower
from lemmacheck.claims.syntax import Problem, Show
from lemmacheck.claims.syntax.grammar import room_to_recurse
from lemmacheck.cli.streams import standard_screens, writing
from lemmacheck.formats.files import FileNames, write_atomically
from lemmacheck.reports.findings import ExitStatus
from lemmacheck.run.inputs import read_paths


def script(problem: Problem) -> str:
    """Asserts that the claim lacks a value or fails. Raises InputError."""
    try:
        statement = lower(problem)
        if statement.unsupported:
            message = f"{', '.join(statement.unsupported)} cannot be exported"
            raise InputError(problem.claim.place, message, "choose other claims with -k")
        encoding = Encoding(not_(statement.proved()))
    except RecursionError:
        raise InputError(problem.claim.place, "this claim is nested too deeply to export", "split it up") from None
    if encoding.uninterpreted:
        meaning = f"sat: nothing, since these are left uninterpreted: {', '.join(encoding.uninterpreted)}"
    else:
        meaning = "sat: it is false, or has no value, at the model"
    header = [*problem.text.splitlines(), "", "unsat: the claim has a value and holds", meaning]
    return "".join(f"; {line}".rstrip() + "\n" for line in header) + encoding.script


@room_to_recurse()
def export(paths: Sequence[str], select: str, folder: Path | None) -> ExitStatus:
    """Claims that are known only in prose are left out."""
    scripts: list[tuple[str, str]] = []
    errors: list[InputError] = []
    for document in (source.document for source in read_paths(paths)):
        errors += document.errors
        for problem in document.problems:
            claim = problem.claim
            if select.casefold() in claim.name.casefold() and any(isinstance(c, Show) for c in claim.clauses):
                try:
                    scripts.append((f"{Path(document.file).stem.strip('<>')}.{claim.name}", script(problem)))
                except InputError as error:
                    errors.append(error)
    if not scripts and not errors:
        raise click.UsageError("there is no claim with a `show` to export; check the paths and -k")
    if folder:
        names = FileNames()
        for wish, text in scripts:
            with writing(path := folder / names.new(wish, ".smt2")):
                write_atomically(path, text.encode())
    with standard_screens() as (_, err):
        for found in errors:
            err.line(("error: ", "bold red"), str(found))
        if folder:
            err.line(f"Wrote {len(scripts)} file{'s' * (len(scripts) != 1)} into ", (str(folder), "bold"))
        else:
            click.echo("(reset)\n\n".join(text for _, text in scripts).encode(), nl=False)
    return ExitStatus.BAD_INPUT if errors else ExitStatus.OK
