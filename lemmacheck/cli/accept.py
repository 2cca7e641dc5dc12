"""`lemmacheck accept`: a found repair becomes a claim of the file."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches
from itertools import count
from pathlib import Path

import click

from lemmacheck.claims.syntax import Claim, Document, Name
from lemmacheck.claims.syntax.grammar import room_to_recurse
from lemmacheck.claims.syntax.printing import show_claim
from lemmacheck.claims.syntax.reading.source import MAX_FILE_BYTES
from lemmacheck.cli.progress import progress_bar
from lemmacheck.cli.streams import CommandError, standard_screens
from lemmacheck.formats import appending
from lemmacheck.reports import terminal
from lemmacheck.reports.findings import ClaimFinding, ExitStatus, FoundRepair, StepFinding
from lemmacheck.run.checking import check_inputs
from lemmacheck.run.inputs import read_paths
from lemmacheck.run.options import Options


@room_to_recurse()
def accept(path: Path, wanted: str, change: str | None, options: Options) -> ExitStatus:
    """Checks what `check --repair` ranks the repairs by: the claim, its written repairs, and all that use it."""
    if path.suffix.lower() != ".claims":
        raise click.UsageError(f"{str(path)!r} is not a .claims file; print the repair with `check --repair` instead")
    (source,) = read_paths([str(path)], options)
    document, name = source.document, wanted.partition(":")[0]
    # An unreadable part might hold the name that we choose, or swallow what comes after it.
    is_readable = not document.errors
    if is_readable:
        _require_claim(document, name)
    options = replace(options, repair=is_readable, only=_around(document, name), repair_only=frozenset([name]))
    with progress_bar() as watch:
        findings = check_inputs([source], options if is_readable else replace(options, only=frozenset()), watch)
    if findings.interrupted:
        return ExitStatus.INTERRUPTED
    if not is_readable or not (found := findings.documents[0].claim(name)):
        with standard_screens() as (_, err):
            terminal.print_errors(findings.errors, err)
        raise CommandError(f"{str(path)!r} was left alone. Mend its errors first.")
    repairs = _failure(found, wanted).repairs or ()
    if not repairs:
        with standard_screens() as (_, err):
            err.line(f"No {'new ' * bool(found.repaired_by)}repair of {wanted} was found. A longer --timeout may help.")
        return ExitStatus.FAILED
    repair = _chosen(repairs, change, found)
    text = show_claim(claim := _as_claim(repair, found, document))
    _append(path, source.sha256, text)
    with standard_screens() as (out, _):
        standing = "proved" if repair.outcome.verdict == "proved" else "not proved, only unrefuted"
        out.line("Added ", (claim.name, "bold"), f" to {path}: {repair.change}  [{standing}]")
        for line in text.split("\n"):
            out.line(lead=("  ", line))
    return ExitStatus.OK


def _require_claim(document: Document, name: str) -> None:
    names = [problem.claim.name for problem in document.problems]
    if included := next((problem for problem in document.included if problem.claim.name == name), None):
        raise click.UsageError(f"{name!r} is included from {included.claim.place.file!r}; name that file instead")
    if name not in names:
        nearest = get_close_matches(name, names, n=3, cutoff=0.5)
        way_out = f"did you mean {' or '.join(nearest)}?" if nearest else "`lemmacheck check` lists the failed ones"
        raise click.UsageError(f"{document.file!r} has no claim named {name!r}; {way_out}")


def _around(document: Document, name: str) -> frozenset[str]:
    claims = [problem.claim for problem in document.problems]
    users = {name}
    while more := {claim.name for claim in claims if not users.isdisjoint(u.name for u in claim.uses)} - users:
        users |= more
    return frozenset(users.union(claim.name for claim in claims if Name(name) in claim.repairs))


def _failure(found: ClaimFinding, wanted: str) -> ClaimFinding | StepFinding:
    """A claim that is not false itself stands for its one false step."""
    steps = [step for step in found.steps if step.repairs is not None]
    if wanted == found.name and found.verdict in ("refuted", "ill-defined"):
        return found
    if len(chosen := [step for step in steps if wanted in (step.name, found.name)]) == 1:
        return chosen[0]
    if steps:
        raise click.UsageError(f"name a failed `have` step: {' or '.join(step.name for step in steps)}")
    raise CommandError(f"{found.name} is {found.verdict}, and no `have` of it fails, so there is nothing to repair.")


def _chosen(repairs: Sequence[FoundRepair], change: str | None, found: ClaimFinding) -> FoundRepair:
    """The repairs that are in the file are not among those found, so a second `accept` must say what it is after."""
    if change is None and not found.repaired_by:
        return repairs[0]
    text = "".join((change or "").split())
    matches = [repair for repair in repairs if text and text in "".join(repair.change.split())]
    matches = [repair for repair in matches if text == "".join(repair.change.split())] or matches
    if len(matches) == 1:
        return matches[0]
    if change is None:
        problem = f"{found.name} is already repaired by {', '.join(found.repaired_by)}"
    else:
        problem = f"{len(matches) or 'none'} of the repairs have {change!r} in their change"
    choices = "".join(f"\n  {repair.change}" for repair in repairs)
    raise CommandError(f"{problem}. Choose one of these with --with TEXT:{choices}")


def _as_claim(repair: FoundRepair, found: ClaimFinding, document: Document) -> Claim:
    claim = repair.problem.claim
    taken = {problem.claim.name for problem in (*document.problems, *document.included)}
    name = next(name for k in count(1) if (name := claim.name + f"_{k}" * (k > 1)) not in taken)
    return replace(claim, name=name, at=found.claim.at, repairs=(Name(found.name),))


def _append(path: Path, sha256: str, text: str) -> None:
    try:
        content = path.read_bytes()
        if hashlib.sha256(content).hexdigest() != sha256:
            raise appending.Changed
        more = appending.addition(content, text)
        if len(content) + len(more) > MAX_FILE_BYTES:
            raise CommandError(f"{str(path)!r} was left alone: it would grow too large to be read. Split it.")
        appending.append(path, content, more)
    except appending.Changed:
        raise CommandError(f"{str(path)!r} was left alone: it changed during the search. Run this again.") from None
    except OSError as error:
        raise CommandError(f"cannot write {str(path)!r}: {error.strerror}. It is as it was.") from None
