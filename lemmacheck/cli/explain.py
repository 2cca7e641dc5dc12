"""`lemmacheck explain`: one claim's whole story."""

from dataclasses import replace
from difflib import get_close_matches

import click

from lemmacheck.claims.syntax import Document
from lemmacheck.claims.syntax.grammar import room_to_recurse
from lemmacheck.cli.progress import progress_bar
from lemmacheck.cli.streams import standard_screens
from lemmacheck.reports import terminal
from lemmacheck.reports.findings import ExitStatus
from lemmacheck.run.checking import check_inputs
from lemmacheck.run.inputs import read_paths
from lemmacheck.run.options import Options


@room_to_recurse()
def explain(path: str, name: str, options: Options) -> ExitStatus:
    """Checks the claim, those that repair it, and whatever these use."""
    (source,) = read_paths([path], options)
    claims = [problem.claim for problem in source.document.problems]
    _require_claim(source.document, name)
    repairers = [claim.name for claim in claims if any(target.name == name for target in claim.repairs)]
    users = [claim.name for claim in claims if any(used.name == name for used in claim.uses)]
    with progress_bar() as watch:
        findings = check_inputs([source], replace(options, only=frozenset([name, *repairers])), watch)
    if findings.interrupted:
        return ExitStatus.INTERRUPTED
    found = findings.documents[0].claim(name)
    with standard_screens() as (out, err):
        if found is None or found.unchecked_uses:
            terminal.print_errors(findings.errors, err)
        if found is not None:
            terminal.print_story(found, users, findings.documents[0], out)
    return ExitStatus.BAD_INPUT if found is None else found.exit_status


def _require_claim(document: Document, name: str) -> None:
    """If the file has errors that may hide the claim, they are the better answer."""
    names = [problem.claim.name for problem in document.problems]
    if name in names or name in document.unreadable or (document.errors and not names):
        return
    if included := next((problem for problem in document.included if problem.claim.name == name), None):
        raise click.UsageError(f"{name!r} is included from {included.claim.place.file!r}; name that file instead")
    nearest = get_close_matches(name, names, n=3, cutoff=0.5)
    way_out = f"did you mean {' or '.join(nearest)}?" if nearest else "`lemmacheck check` lists its claims"
    raise click.UsageError(f"{document.file!r} has no claim named {name!r}; {way_out}")
