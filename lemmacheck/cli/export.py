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
from lemmacheck.formats.files import FileNames, require_output_folder, require_replaceable, write_output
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
def export(paths: Sequence[str], select: str, folder: Path | None, force: bool) -> ExitStatus:
    """Claims that are known only in prose are left out."""
    problems: dict[str, Problem] = {}
    errors: list[InputError] = []
    names = FileNames()
    for document in (source.document for source in read_paths(paths)):
        errors += document.errors
        for problem in document.problems:
            claim = problem.claim
            if select.casefold() in claim.name.casefold() and any(isinstance(c, Show) for c in claim.clauses):
                problems[names.new(f"{Path(document.file).stem.strip('<>')}.{claim.name}", ".smt2")] = problem
    if not problems and not errors:
        raise click.UsageError("there is no claim with a `show` to export; check the paths and -k")
    if folder:
        with writing(folder):
            require_output_folder(folder)
            for name in problems:
                require_replaceable(folder / name, force)
    scripts: dict[str, str] = {}
    for name, problem in problems.items():
        try:
            scripts[name] = script(problem)
        except InputError as error:
            errors.append(error)
    if folder:
        for name, text in scripts.items():
            with writing(folder / name):
                write_output(folder / name, text.encode(), force)
    with standard_screens() as (_, err):
        for found in errors:
            err.line(("error: ", "bold red"), str(found))
        if folder:
            err.line(f"Wrote {len(scripts)} file{'s' * (len(scripts) != 1)} into ", (str(folder), "bold"))
        else:
            click.echo("(reset)\n\n".join(scripts.values()).encode(), nl=False)
    return ExitStatus.BAD_INPUT if errors else ExitStatus.OK
