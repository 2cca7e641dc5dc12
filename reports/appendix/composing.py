"""The sections of the appendix, in order. Each claim is set out once, and mentioned by a link everywhere else."""

import os
import shlex
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from lemmacheck.claims.syntax import Encoding, Verdict
from lemmacheck.reports.appendix import evidence, graph, objections, summary
from lemmacheck.reports.appendix.document import (
    Block,
    Bullets,
    Document,
    Figure,
    Heading,
    Listing,
    Paragraph,
    Run,
    Styled,
)
from lemmacheck.reports.appendix.prose import agree, fill, joined, listed, paragraph, run, stopped
from lemmacheck.reports.appendix.statements import Statements
from lemmacheck.reports.appendix.structures import counts, pictures
from lemmacheck.reports.appendix.triage import Triage, is_ours, is_prose
from lemmacheck.reports.findings import ESTABLISHED, ClaimFinding, Findings

TITLE = "Appendix: machine-checked claims"
#: How many counterexamples are tried for a plot, in all the files together.
_MOST_PLOTS = 36

_WHOSE: dict[Encoding | None, str] = {
    "verbatim": "as the paper states it",
    "reconstructed": "our reconstruction",
    "ours": "our own statement",
    None: "our encoding",
}
_AFTER_A_GAP: dict[Verdict, str] = {
    "open": "As we understand the paper, its argument does not establish it: see {}.",
    "conditional": "As we understand the paper, its own argument has a gap: see {}.",
    "proved": "As we understand the paper, its own argument has a gap ({}), but the statement holds.",
}
_OUR_FAILURES: dict[Verdict, str] = {
    "refuted": "This statement of ours is false.",
    "ill-defined": "This statement of ours is not defined for every input that it allows.",
    "vacuous": "This statement of ours applies to nothing.",
}


def triages(findings: Findings) -> list[Triage]:
    documents = [document for document in findings.documents if document.claims or document.errors]
    return [Triage(document, f"claim-{number}") for number, document in enumerate(documents, start=1)]


def compose(findings: Findings, with_plots: bool) -> Document:
    parts = triages(findings)
    share = _MOST_PLOTS // len(parts) if with_plots and parts else 0
    blocks = [block for triage in parts for block in _Composer(triage, findings, share).blocks()]
    paper = parts[0].document.paper if len(parts) == 1 else ""
    return Document(f"{TITLE} of {paper}" if paper else TITLE, tuple(blocks))


def file_name(path: str) -> str:
    """Without its folders, which could tell who the referee is."""
    return PurePath(path).name


def title(triage: Triage) -> Heading:
    document = triage.document
    paper = Styled("emphasis", document.paper) if document.paper else Styled("code", file_name(document.file))
    return Heading(1, TITLE, byline=joined([paper, document.source and fill("({})", document.source)]))


class _Composer:
    def __init__(self, triage: Triage, findings: Findings, plots: int) -> None:
        self._triage, self._findings = triage, findings
        self._plots_left = plots
        self._statements = Statements()
        self._shown = {objection.found.name for objection in triage.objections}

    def blocks(self) -> Iterator[Block]:
        triage = self._triage
        yield title(triage)
        yield Heading(2, "Summary")
        yield summary.verdict(triage)
        if triage.results:
            yield summary.results_table(triage)
        if caveats := summary.caveats(triage):
            yield Paragraph(caveats)
        yield from self._objections(
            True, "Major objections", "With each, a theorem or corollary fails or loses its proof."
        )
        yield from self._objections(
            False, "Minor objections", "No theorem or corollary that we encoded is lost to these."
        )
        if dependencies := graph.dependencies(triage):
            yield Heading(2, "What rests on what", byline=("The links and the verdicts are those of our encoding.",))
            yield from dependencies
        yield from self._section("What we proved", "", [f for f in triage.papers if f.verdict in ESTABLISHED])
        yield from self._section(
            "What we could not decide", "No statement in this section has been shown to be false.", triage.papers
        )
        yield from self._unread()
        repairs = [found for found in triage.ours if found.claim.repairs]
        support = {found.name for found in (*repairs, *triage.reachable(repairs, triage.uses))}
        yield from self._section(
            "Further repairs, and what the repairs rest on",
            "These statements are ours, not the paper's.",
            [found for found in triage.ours if found.name in support],
        )
        yield from self._section(
            "Our own variants",
            "We tried these to see what the argument needs. One that fails is no objection to the paper.",
            triage.ours,
        )
        yield from self._basis()

    def _objections(self, major: bool, heading: str, meaning: str) -> Iterator[Block]:
        if chosen := [objection for objection in self._triage.objections if objection.is_major == major]:
            yield Heading(2, heading, byline=run(meaning))
            for objection in chosen:
                yield from objections.in_full(objection, self._triage, self._plots(objection.found), self._shown)

    def _plots(self, found: ClaimFinding) -> list[Figure]:
        if not self._plots_left or found.verdict == "open" or not (found.outcome.witness or counts(found.problem)):
            return []
        from lemmacheck.reports.appendix.plots import plots

        self._plots_left -= 1
        figures = pictures(found.problem, found.outcome)
        return figures + plots(found.problem, found.outcome) if found.outcome.witness else figures

    def _section(self, heading: str, meaning: str, candidates: Sequence[ClaimFinding]) -> Iterator[Block]:
        """Those of `candidates` that no earlier section has set out."""
        if chosen := [found for found in candidates if found.name not in self._shown]:
            self._shown.update(found.name for found in chosen)
            yield Heading(2, heading, byline=run(meaning))
            for found in chosen:
                yield from self._entry(found)

    def _entry(self, found: ClaimFinding) -> Iterator[Block]:
        triage, claim = self._triage, found.claim
        whose = _WHOSE["ours" if is_ours(found) else claim.encoding]
        place = fill("compare {}", claim.at) if claim.at and is_ours(found) else claim.at
        byline = joined([Styled("code", claim.name), whose, place], " · ")
        yield Heading(3, claim.title.strip() or claim.name, triage.badge(found), triage.anchor(found), byline)
        if remarks := joined([objections.quotes(claim), *map(stopped, claim.notes), self._purpose(found)]):
            yield Paragraph(remarks)
        if not is_prose(found):
            yield self._statements(found.problem)
        if found.failed:
            yield from evidence.failure((_OUR_FAILURES[found.verdict],), found.problem, found.outcome)
        else:
            yield paragraph(evidence.standing(found, triage), self._gaps(found))
        yield from self._plots(found)
        yield from evidence.steps(found)

    def _purpose(self, found: ClaimFinding) -> Run:
        targets = [self._triage.mention_name(target.name) for target in found.claim.repairs]
        return fill("It is meant as a corrected form of {}.", listed(targets)) if targets else ()

    def _gaps(self, found: ClaimFinding) -> Run:
        triage, sentences = self._triage, []
        if causes := summary.see_objections(triage.broken_by(found), triage):
            sentences.append(fill(_AFTER_A_GAP[found.verdict], causes))
        elif is_prose(found) and triage.has_sound_steps(found):
            sentences.append(("All the steps that we listed for it are proved.",))
        blameless = [name for name in found.failed_uses if is_ours(found) or is_ours(triage.claims[name])]
        if blameless:
            template = "We had listed {} among its premises, and [that statement fails|those statements fail]"
            template += "." if is_ours(found) else "; [it is|they are] ours, so this is no objection."
            sentences.append(
                fill(
                    agree(len(blameless), template),
                    listed([triage.mention_name(n) for n in blameless], objections.MOST_NAMED),
                )
            )
        if unchecked := [Styled("code", name) for name in found.unchecked_uses]:
            sentences.append(
                fill("It uses {}, which an error in our encoding kept us from checking.", listed(unchecked))
            )
        return joined(sentences)

    def _unread(self) -> Iterator[Block]:
        """An error's message may hold a path, so only its place is given."""
        if places := [found.error.place for found in self._triage.document.errors]:
            lines = dict.fromkeys(
                fill("line {} of {}", str(place.line), Styled("code", file_name(place.file))) for place in places
            )
            yield Heading(2, "What we did not check")
            yield paragraph(
                fill("Our encoding could not be read at {}.", listed(list(lines), objections.MOST_NAMED)),
                "The claims that this touches are left out of the appendix; the fault is ours.",
            )

    def _basis(self) -> Iterator[Block]:
        triage, document = self._triage, self._triage.document
        outcomes = [
            outcome
            for found in triage.claims.values()
            for outcome in (found.outcome, *(step.outcome for step in found.steps))
        ]
        yield Heading(2, "How to check this appendix")
        yield paragraph(
            "Every proof and every counterexample comes with a certificate, which a small kernel checks in exact or",
            "interval arithmetic. Sampling never counts as a proof.",
            "Where a certificate trusts z3, the kernel reduced the statement to a problem about polynomials, "
            "and took that solver's word for it." * any(outcome.assurance == "solver" for outcome in outcomes),
            "No machine can check that our statements say what the paper means, so we have set each one out.",
        )
        if axioms := sorted({axiom for outcome in outcomes for axiom in outcome.axioms}):
            yield paragraph(
                agree(
                    len(axioms), "The certificates take [this standard fact|these standard facts] as [an axiom|axioms]:"
                )
            )
            yield Bullets(tuple(map(_axiom, axioms)))
        name = file_name(document.file)
        yield paragraph(
            fill("With lemmacheck {} and our file {},", self._findings.version, Styled("code", name)),
            "these commands repeat the search and replay its certificates:",
        )
        yield Listing(
            (f"{check_command(triage, self._findings)} --certificates certificates", "lemmacheck verify certificates")
        )
        if document.sha256:
            yield Paragraph(fill("SHA-256 of the file: {}", Styled("code", document.sha256)))
        for other, digest in (*document.attachments, *self._findings.families):
            yield Paragraph(fill("SHA-256 of {}: {}", Styled("code", other), Styled("code", digest)))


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
    return run(Styled("code", name), ": ", fact.title, fact.at and fill(" ({})", fact.at), ".")
