"""`lemmacheck explain`: one claim's whole story."""

import re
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

_MOST_STORIES = 5


@room_to_recurse()
def explain(path: str, wanted: str, options: Options) -> ExitStatus:
    """Checks the claims that are wanted, those that repair them, and whatever these use."""
    (source,) = read_paths([path], options)
    claims = [problem.claim for problem in source.document.problems]
    names = _names(source.document, wanted)
    repairers = [claim.name for claim in claims if any(target.name in names for target in claim.repairs)]
    with progress_bar() as watch:
        findings = check_inputs([source], replace(options, only=frozenset([*names, *repairers])), watch)
    if findings.interrupted:
        return ExitStatus.INTERRUPTED
    stories = [found for name in names if (found := findings.documents[0].claim(name))]
    with standard_screens() as (out, err):
        if len(stories) < len(names) or any(found.unchecked_uses for found in stories):
            terminal.print_errors(findings.errors, err)
        for found in stories:
            if found is not stories[0]:
                out.line()
            users = [claim.name for claim in claims if any(used.name == found.name for used in claim.uses)]
            terminal.print_story(found, users, findings.documents[0], out)
    statuses = {found.exit_status for found in stories}
    worst = next((status for status in (ExitStatus.FAILED, ExitStatus.OPEN) if status in statuses), ExitStatus.OK)
    return ExitStatus.BAD_INPUT if len(stories) < len(names) else worst


def _names(document: Document, wanted: str) -> list[str]:
    """If the file has errors that may hide the claim, they are the better answer."""
    names = [problem.claim.name for problem in document.problems]
    if wanted in names or wanted in document.unreadable or (document.errors and not names):
        return [wanted]
    if included := next((problem for problem in document.included if problem.claim.name == wanted), None):
        raise click.UsageError(f"{wanted!r} is included from {included.claim.place.file!r}; name that file instead")
    if len(placed := _placed_at(document, wanted)) > _MOST_STORIES:
        raise click.UsageError(f"{len(placed)} claims are at {wanted!r}; name one, such as {' or '.join(placed[:3])}")
    if placed:
        return placed
    places = {problem.claim.at for problem in document.problems}
    nearest = [name if name in names else repr(name) for name in get_close_matches(wanted, [*names, *places], 3, 0.5)]
    way_out = f"did you mean {' or '.join(nearest)}?" if nearest else "`lemmacheck check -v` lists its claims"
    raise click.UsageError(f"{document.file!r} has no claim named {wanted!r}, and none at that place; {way_out}")


def _placed_at(document: Document, wanted: str) -> list[str]:
    """By the whole of their `at`, or else by a part such as `B.19`. The paper's own claims hide ours."""

    def words(text: str) -> str:
        return " " + " ".join(re.findall(r"\w+(?:\.\w+)*", text.casefold())) + " "

    claims = [problem.claim for problem in document.problems if problem.claim.at and words(wanted).strip()]
    found = [claim for claim in claims if words(claim.at) == words(wanted)]
    found = found or [claim for claim in claims if words(wanted) in words(claim.at)]
    return [claim.name for claim in [claim for claim in found if claim.encoding != "ours"] or found]
