"""The grammar of the command line. The commands are imported only once one runs, so that `--help` is quick."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from lemmacheck import __version__
from lemmacheck.run.options import SCAN_TIMEOUT, Options

Command = TypeVar("Command", bound=Callable[..., None])

#: For the shell to complete. What is wrong with a path is found later, and reported with the other errors.
_PATH = click.Path(allow_dash=True, readable=False)
_no_cache = click.option("--no-cache", is_flag=True, help="Neither read nor write the cache of verdicts.")
_root = click.option(
    "--root", type=click.Path(path_type=Path), metavar="DIR", help="Also let includes and networks come from DIR."
)
_main_file = click.option("--main", "main_file", metavar="NAME", help="The main .tex file, if there are several.")
_force = click.option("--force", is_flag=True, help="Replace a file even if it was edited, or is not lemmacheck's.")


def _limits(default_timeout: float, unit: str) -> Callable[[Command], Command]:
    timeout = click.option(
        "--timeout", default=default_timeout, show_default=True, metavar="SECONDS", help=f"Wall time for one {unit}."
    )
    jobs = click.option("-j", "--jobs", type=int, metavar="N", help="Processes at a time.  [default: all cores]")
    return lambda command: timeout(jobs(command))


def _check_options(command: Command) -> Command:
    decorators: list[Callable[[Command], Command]] = [
        click.argument("paths", nargs=-1, required=True, metavar="PATH...", type=_PATH),
        click.option("--json", "as_json", is_flag=True, help="Print one JSON object instead."),
        click.option("-v", "--verbose", is_flag=True, help="Show every claim, with its proof, notes and time."),
        click.option("-q", "--quiet", is_flag=True, help="Show only errors and the summary."),
        click.option("-k", "select", default="", metavar="TEXT", help="Check only claims with TEXT in their names."),
        _limits(Options.timeout, "claim or step"),
        _root,
        _no_cache,
        click.option("--scheduler", metavar="ADDRESS", help="Run the searches on the Dask cluster at ADDRESS."),
        click.option(
            "--certificates",
            type=click.Path(file_okay=False, path_type=Path),
            metavar="DIR",
            help="Write a certificate for each decided claim into DIR.",
        ),
        _force,
    ]
    for decorator in reversed(decorators):
        command = decorator(command)
    return command


def _repair_option(default: bool) -> Callable[[Command], Command]:
    return click.option(
        "--repair/--no-repair",
        default=default,
        show_default=True,
        help="Look for true variants of false claims, and for needless assumptions of proved ones.",
    )


def _options(timeout: float, jobs: int | None, no_cache: bool = False, **others: Any) -> Options:
    try:
        return Options(timeout, jobs, not no_cache, **others)
    except ValueError as error:
        raise click.UsageError(str(error)) from None


class _Program(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        """Click would exit with 1 on Ctrl-C, which here means that a claim is false."""
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            sys.exit(130)


@click.group(cls=_Program, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="lemmacheck")
def main() -> None:
    """Proves or refutes the lemmas of papers, with certificates.

    \b
    To start:
      lemmacheck examples descent lesson
      lemmacheck scan descent.tex
      lemmacheck check lesson.claims
      lemmacheck reference encode
    """
    if os.environ.get("LEMMACHECK_FAMILIES"):
        from lemmacheck.cli.families import families_are_readable

        if not families_are_readable():
            sys.exit(2)


@main.command(short_help="Prove or refute the claims in files.")
@_check_options
@_repair_option(default=False)
@click.option("--watch", is_flag=True, help="Check again whenever an input is saved, until Ctrl-C.")
def check(
    paths: tuple[str, ...],
    watch: bool,
    as_json: bool,
    verbose: bool,
    quiet: bool,
    certificates: Path | None,
    force: bool,
    **options: Any,
) -> None:
    """Prove or refute the claims in each PATH: a .claims file, a .smt2 file, a folder, or - for standard input.

    \b
    Exit status:
      0  every claim is proved or conditional without gaps, or matches its `expect`
      1  a claim is refuted, ill-defined or vacuous, has gaps, or misses its `expect`
      2  bad input; every claim that could be read was still checked
      3  the only shortfall is open claims
    """
    from lemmacheck.workers import reserve

    reserve.start_reader()
    from lemmacheck.cli import commands

    command = commands.watch if watch else commands.check
    outputs = commands.Outputs(as_json, verbose, quiet, certificates, force)
    sys.exit(command(paths, _options(evidence=verbose, **options), outputs))


@main.command(short_help="Tell one claim's whole story.")
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True))
@click.argument("name")
@_limits(Options.timeout, "claim or step")
@_root
@_no_cache
@_repair_option(default=True)
@click.option("--trace", is_flag=True, help="Also show the search for a proof: each goal, and why each rule failed.")
def explain(file: str, name: str, **options: Any) -> None:
    """Check the claim NAME of FILE, and print its statement, its proof or counterexample, and what it rests on.

    NAME may also be the claim's `at`, such as "Lemma 2". Exits as `check` would for this claim alone.
    """
    from lemmacheck.cli import explain as command

    sys.exit(command.explain(file, name, _options(evidence=True, **options)))


@main.command(short_help="Add a found repair to the claims file.")
@click.argument("file", type=click.Path(dir_okay=False, exists=True, path_type=Path))
@click.argument("name")
@click.option("--with", "wanted", metavar="TEXT", help="Take the repair with TEXT in its change.  [default: the best]")
@_limits(Options.timeout, "claim or step")
@_root
@_no_cache
def accept(file: Path, name: str, wanted: str | None, **options: Any) -> None:
    """Append to FILE the repair that `check --repair` finds for the claim NAME, or for its step NAME:LINE.

    Nothing else in the file changes. Exits with 0 once the repair is there, 1 if none was found, and 2 on bad input.
    """
    from lemmacheck.cli import accept as command

    sys.exit(command.accept(file, name, wanted, _options(**options)))


@main.command(short_help="Check claims, and write an appendix for a review.")
@click.option(
    "-o",
    "--output",
    "reports",
    multiple=True,
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="The appendix, in the format that its ending names. May be repeated.",
)
@click.option("--max-chars", type=click.IntRange(min=1), metavar="N", help="Shorten the Markdown to N characters.")
@click.option("--full", is_flag=True, help="Add the proofs, our variants, the graph and the axioms.")
@_check_options
@_repair_option(default=False)
def report(
    paths: tuple[str, ...],
    reports: tuple[Path, ...],
    max_chars: int | None,
    full: bool,
    as_json: bool,
    verbose: bool,
    quiet: bool,
    certificates: Path | None,
    force: bool,
    **options: Any,
) -> None:
    """Check the claims in each PATH, and write the findings as an appendix for a review.

    Exits with 0 once the file is written, whatever the verdicts.
    """
    from lemmacheck.cli import commands

    outputs = commands.Outputs(as_json, verbose, quiet, certificates, force, reports, max_chars, full)
    sys.exit(commands.report(paths, _options(evidence=True, **options), outputs))


@main.command(short_help="Find a function or numbers with some property.")
@click.argument("statement")
@click.option(
    "-g",
    "--given",
    "givens",
    multiple=True,
    required=True,
    metavar="'NAME in DOMAIN'",
    help="What to look for. May be repeated.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object instead.")
@click.option("--timeout", default=Options.timeout, show_default=True, metavar="SECONDS", help="Wall time.")
@_root
def find(statement: str, givens: tuple[str, ...], as_json: bool, timeout: float, root: Path | None) -> None:
    """Find values of the given names for which STATEMENT holds, and prove that it does.

    \b
    For example:
      lemmacheck find "f is integrable and not f is lp(2)" --given "f in (0, 1] -> real"

    Exits with 0 if there is an example, 1 if there is provably none, 2 on bad input, and 3 if neither is known.
    """
    from lemmacheck.cli import find as command

    sys.exit(command.find(statement, givens, _options(timeout, 1, no_cache=True, root=root), as_json))


@main.command(short_help="Replay certificates, with no search.")
@click.argument("paths", nargs=-1, required=True, metavar="DIR_OR_FILE...", type=click.Path(exists=True))
@_limits(60.0, "certificate")
def verify(paths: tuple[str, ...], timeout: float, jobs: int | None) -> None:
    """Replay certificates in the kernel, with no search. Exits with 0 only if every one holds."""
    from lemmacheck.cli import commands

    sys.exit(commands.verify(paths, _options(timeout, jobs)))


@main.command(short_help="Write claims as SMT-LIB, for other solvers.")
@click.argument("paths", nargs=-1, required=True, metavar="PATH...", type=_PATH)
@click.option("-k", "select", default="", metavar="TEXT", help="Export only claims with TEXT in their names.")
@click.option(
    "-o",
    "--output",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Write one .smt2 file for each claim into DIR.  [default: standard output]",
)
@_force
@_limits(Options.timeout, "claim")
@_root
def export(paths: tuple[str, ...], folder: Path | None, force: bool, **options: Any) -> None:
    """Write each claim in each PATH as an SMT-LIB script. If a solver answers `unsat`, the claim holds."""
    from lemmacheck.cli import export as command

    sys.exit(command.export(paths, _options(**options), folder, force))


@main.command(short_help="Look for slips in the derivations of a paper's LaTeX.")
@click.argument("paper", type=click.Path(exists=True, path_type=Path))
@click.option(
    "-o",
    "--output",
    "outputs",
    multiple=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write a .html page of the derivations, or the leads as a .claims file. May be repeated.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object instead.")
@_main_file
@_limits(SCAN_TIMEOUT, "link; a suspected one gets ten times as much")
@_no_cache
@click.option("--scheduler", metavar="ADDRESS", help="Run the searches on the Dask cluster at ADDRESS.")
@_force
def scan(
    paper: Path, outputs: tuple[Path, ...], as_json: bool, main_file: str | None, force: bool, **options: Any
) -> None:
    """Check each link of each displayed derivation in PAPER: a .tex file, a folder, or an archive of the source.

    A lead is a link that is false as we read it. Exits with 1 if there are leads, 2 on bad input, and else with 0.
    """
    from lemmacheck.cli import scan as command

    sys.exit(command.scan(paper, main_file, _options(**options), as_json, outputs, force))


@main.command("import", short_help="Start a claims file from a paper's LaTeX.")
@click.argument("paper", type=click.Path(exists=True, path_type=Path))
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The claims file, which must not exist yet.  [default: standard output]",
)
@_main_file
def import_(paper: Path, output: Path | None, main_file: str | None) -> None:
    """List the theorems of PAPER, a .tex file, a folder or an archive of its source, as claims.

    Each has its number, quote and `uses`. Formulas become commented drafts, for you to complete. TeX is not run.
    Exits with 2 if the output exists, or if PAPER has neither a theorem nor a derivation.
    """
    from lemmacheck.cli.import_paper import import_paper

    sys.exit(import_paper(paper, main_file, output))


@main.command(short_help="List, search or show the facts of the library.")
@click.argument("text", nargs=-1, metavar="[TEXT]")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object instead.")
def facts(text: tuple[str, ...], as_json: bool) -> None:
    """List the axioms and lemmas that a claim may name in `uses`, or those with all the words of TEXT.

    If TEXT is a fact's name, or only one matches, it is shown in full. Exits with 1 if none does.
    """
    from lemmacheck.cli import facts as command

    sys.exit(command.facts(" ".join(text), as_json))


@main.command(short_help="Print the claim language, or another page of the manual.")
@click.argument("page", default="language")
def reference(page: str) -> None:
    """Print the reference of the claim language, or another PAGE of the manual. Each ends with their names."""
    from lemmacheck.cli.reference import print_page

    print_page(page)


@main.command(short_help="List the encoded papers, or copy some out.")
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--all", "everything", is_flag=True, help="Copy every paper.")
@click.option(
    "-o",
    "--output",
    "folder",
    default=".",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Where to copy them.  [default: here]",
)
def examples(names: tuple[str, ...], everything: bool, folder: Path) -> None:
    """List the library of encoded papers, or copy out those named. No file is overwritten."""
    from lemmacheck.cli import examples as command

    if names or everything:
        sys.exit(command.copy_examples(names or list(command.library()), folder))
    command.list_examples()
