"""The closing section: what the verdicts rest on, and how a reader repeats the run."""

import os
import shlex
from collections.abc import Iterator
from pathlib import PurePath

from lemmacheck.reports.appendix.document import Block, Bullets, Heading, Listing, Paragraph, Run, Styled
from lemmacheck.reports.appendix.prose import agree, counted, fill, joined, paragraph, run
from lemmacheck.reports.appendix.triage import Triage
from lemmacheck.reports.findings import Findings
from lemmacheck.reports.outcome import Outcome

_MOST_KEYED = 12


def file_name(path: str) -> str:
    """Without its folders, which could tell who the referee is."""
    return PurePath(path).name


def _outcomes(triage: Triage) -> list[Outcome]:
    claims = triage.claims.values()
    return [found.outcome for found in claims] + [step.outcome for found in claims for step in found.steps]


def axioms(triage: Triage) -> list[str]:
    return sorted({axiom for outcome in _outcomes(triage) for axiom in outcome.axioms})


def blocks(triage: Triage, findings: Findings) -> Iterator[Block]:
    document, facts = triage.document, axioms(triage)
    has_reasons = any(e.at or e.because for outcome in _outcomes(triage) for e in outcome.evaluations)
    yield Heading(2, ("How to check this appendix",))
    yield paragraph(
        "Every proof and every counterexample has a certificate, which a small kernel checked in exact or interval",
        f"arithmetic, from {counted(len(facts), 'textbook fact')}." if facts else "arithmetic.",
        "Where we say that we trust z3, the kernel reduced the statement to a problem about polynomials, "
        "and took that solver's word for it." * any(outcome.assurance == "solver" for outcome in _outcomes(triage)),
        "No machine can check that our statements say what the paper means.",
        fill("With lemmacheck {} and our file {},", findings.version, Styled("code", file_name(document.file))),
        "these commands repeat the search and replay its certificates:",
    )
    yield Listing((f"{check_command(triage, findings)} --certificates certificates", "lemmacheck verify certificates"))
    hint = fill("{} sets out every statement and proof.", Styled("code", "lemmacheck report --full"))
    reasons = fill("With {}, the first also proves again the reasons that we give for a failure.", Styled("code", "-v"))
    if closing := joined([reasons if has_reasons else "", _key(triage), "" if triage.full else hint]):
        yield Paragraph(closing)
    if document.sha256:
        yield Paragraph(fill("SHA-256 of the file: {}", Styled("code", document.sha256)))
    for other, digest in (*document.attachments, *findings.families):
        yield Paragraph(fill("SHA-256 of {}: {}", Styled("code", other), Styled("code", digest)))
    if facts and triage.full:
        yield paragraph(agree(len(facts), "The certificates take [this fact|these facts] as [an axiom|axioms]:"))
        yield Bullets(tuple(map(_axiom, facts)), numbered=True)


def _key(triage: Triage) -> Run:
    """Where to find in the file an objection that has no place in the paper."""
    entries = [
        fill(f"{objection.number} is {{}}", Styled("code", objection.failures[0].name))
        for objection in triage.objections
        if objection.failures[0].claim.title and not objection.failures[0].claim.at
    ]
    return fill("In the file, objection {}.", joined(entries[:_MOST_KEYED], ", ")) if entries else ()


def check_command(triage: Triage, findings: Findings) -> str:
    """To be run in the file's own folder."""
    document = triage.document
    name = file_name(document.file)
    is_text = name.startswith("<") and name.endswith(">")
    words = ["lemmacheck", "check", "-" if is_text else f"./{name}" if name.startswith("-") else name]
    words += ["-k", document.select] * bool(document.select) + ["--root", document.root] * bool(document.root)
    words += ["--timeout", f"{findings.longest_timeout:g}"]
    words += ["--repair"] * any(found.repairs or found.unneeded for found in document.claims)
    families = os.pathsep.join(name for name, _ in findings.families)
    return f"LEMMACHECK_FAMILIES={shlex.quote(families)} " * bool(families) + shlex.join(words)


def _axiom(name: str) -> Run:
    """Its title and citation, from the library of facts."""
    from lemmacheck.checkers.kernel.library import problems

    if name not in problems():
        return (Styled("code", name),)
    fact = problems()[name].claim
    return run(fact.title, fact.at and fill(" ({})", fact.at), ".")
