"""What `export` does. Lowering can unfold a claim to any size, so each is written by a worker."""

from collections.abc import Iterator, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path

import click

from lemmacheck.claims.errors import InputError
from lemmacheck.claims.syntax import Problem, Show
from lemmacheck.claims.syntax.grammar import room_to_recurse
from lemmacheck.cli.streams import standard_screens, writing
from lemmacheck.formats.files import FileNames, require_output_folder, require_replaceable, write_output
from lemmacheck.reports.findings import ExitStatus
from lemmacheck.run.inputs import find_inputs, read_inputs
from lemmacheck.run.options import Options
from lemmacheck.workers.pool import Pool, Task


@room_to_recurse()
def export(paths: Sequence[str], options: Options, folder: Path | None, force: bool) -> ExitStatus:
    """Claims that are known only in prose are left out."""
    with Pool(options.jobs) as pool:
        documents = [source.document for source in read_inputs(find_inputs(paths, options.root), options.timeout, pool)]
        errors, names = [error for document in documents for error in document.errors], FileNames()
        problems = {
            names.new(f"{Path(document.file).stem.strip('<>')}.{problem.claim.name}", ".smt2"): problem
            for document in documents
            for problem in document.problems
            if options.selects(problem.claim.name) and any(isinstance(c, Show) for c in problem.claim.clauses)
        }
        if not problems and not errors:
            raise click.UsageError("there is no claim with a `show` to export; check the paths and -k")
        if folder:
            with writing(folder):
                require_output_folder(folder)
                for name in problems:
                    require_replaceable(folder / name, force)
        tasks = {name: Task(name, partial(_script, problem), options.timeout) for name, problem in problems.items()}
        pool.run_all(tasks.values(), _load_encoder)
    results = {name: task.result or _failure(problems[name], task) for name, task in tasks.items()}
    errors += [result for result in results.values() if isinstance(result, InputError)]
    scripts = {name: result for name, result in results.items() if isinstance(result, str)}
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


def _failure(problem: Problem, task: Task[str | InputError]) -> InputError:
    hint = "give a longer --timeout, or " * task.overdue + "choose other claims with -k"
    return InputError(problem.claim.place, f"the export of this claim {task.trouble}", hint)


# What workers run.


def _load_encoder() -> None:
    import_module("lemmacheck.formats.to_smtlib")


def _script(problem: Problem) -> Iterator[str | InputError]:
    from lemmacheck.formats.to_smtlib import script

    try:
        yield script(problem)
    except InputError as error:
        yield error
