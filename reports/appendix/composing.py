"""The sections of the appendix, in order. Each claim is set out at most once, and mentioned by a link elsewhere."""

from collections.abc import Callable, Iterator, Sequence

from lemmacheck.claims.syntax import Encoding
from lemmacheck.reports.appendix import evidence, graph, objections, overview, quotes, replaying, summary
from lemmacheck.reports.appendix.document import Block, Document, Figure, Heading, Paragraph, Run, Styled
from lemmacheck.reports.appendix.prose import agree, fill, joined, lead, listed, run, styled
from lemmacheck.reports.appendix.repairs import repairs_of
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

Draw = Callable[[ClaimFinding], list[Figure]]


def triages(findings: Findings, full: bool = False) -> list[Triage]:
    documents = [document for document in findings.documents if document.claims or document.errors]
    return [Triage(document, f"claim-{number}", full) for number, document in enumerate(documents, start=1)]


def figures(found: ClaimFinding) -> list[Figure]:
    """The best first. This may take any time."""
    from lemmacheck.reports.appendix.plots import plots

    drawn = pictures(found.problem, found.outcome)
    return drawn + plots(found.problem, found.outcome) if found.outcome.witness else drawn


def compose(findings: Findings, with_plots: bool, full: bool = False, draw: Draw = figures) -> Document:
    parts = triages(findings, full)
    share = _MOST_PLOTS // len(parts) if with_plots and parts else 0
    blocks = [block for triage in parts for block in _Composer(triage, findings, share, draw).blocks()]
    paper = quotes.words(parts[0].document.paper) if len(parts) == 1 else ""
    return Document(f"{TITLE} of {paper}" if paper else TITLE, tuple(blocks))


def title(triage: Triage) -> Heading:
    document = triage.document
    paper = styled("emphasis", quotes.phrase(document.paper)) or Styled("code", replaying.file_name(document.file))
    source = quotes.remark(document.source)
    return Heading(1, (TITLE,), byline=joined([paper, source and fill("({})", source)]))


class _Composer:
    def __init__(self, triage: Triage, findings: Findings, plots: int, draw: Draw) -> None:
        self._triage, self._findings = triage, findings
        self._plots_left, self._draw = plots, draw
        self._statements = Statements()
        self._axioms = replaying.axioms(triage)
        self._shown = {found.name for objection in triage.objections for found in objection.failures}

    def blocks(self) -> Iterator[Block]:
        triage = self._triage
        yield title(triage)
        yield summary.verdict(triage)
        if caveats := summary.caveats(triage):
            yield Paragraph(caveats)
        if triage.objections:
            caveat = "Unless we say so, we have not checked that the paper's results follow from a repair."
            is_needed = any(each.affected and repairs_of(each, triage) for each in triage.objections)
            yield Heading(2, ("Objections",), byline=run(caveat * is_needed))
            if shared := objections.shared_consequences(triage):
                yield Paragraph(shared)
        for objection in triage.objections:
            yield from objections.set_out(objection, triage, self._plots, self._shown)
        yield from self._section(
            "The results that we restate and prove",
            "These statements and their proofs are ours, not the paper's.",
            [other for found in triage.results for other in triage.restatements(found)],
        )
        yield from overview.blocks(triage)
        if triage.full:
            yield from self._details()
        yield from replaying.blocks(triage, self._findings)

    def _details(self) -> Iterator[Block]:
        triage = self._triage
        if dependencies := graph.dependencies(triage):
            yield Heading(
                2, ("What rests on what",), byline=("The links are those that we listed, and may be too few.",)
            )
            yield from dependencies
        yield from self._section("What we proved", "", [f for f in triage.papers if f.verdict in ESTABLISHED])
        yield from self._section(
            "What we could not decide",
            "No statement in this section has been shown to be false.",
            [found for found in triage.papers if not is_prose(found)],
        )
        yield from self._section("What we did not encode", "We can check at most the steps of these.", triage.papers)
        repairs = [found for found in triage.ours if found.claim.repairs]
        support = {found.name for found in (*repairs, *triage.reachable(repairs, triage.uses))}
        yield from self._section(
            "Further repairs, and what the repairs rest on",
            "These statements are ours, not the paper's.",
            [found for found in triage.ours if found.name in support],
        )
        yield from self._section("Our own variants", "We tried these to see what the argument needs.", triage.ours)

    def _plots(self, found: ClaimFinding) -> list[Figure]:
        if not self._plots_left or found.verdict == "open" or not (found.outcome.witness or counts(found.problem)):
            return []
        self._plots_left -= 1
        drawn = self._draw(found)
        return drawn if self._triage.full else drawn[:1]

    def _section(self, heading: str, meaning: str, candidates: Sequence[ClaimFinding]) -> Iterator[Block]:
        """Those of `candidates` that no earlier section has set out."""
        if chosen := [found for found in candidates if found.name not in self._shown]:
            self._shown.update(found.name for found in chosen)
            yield Heading(2, (heading,), byline=run(meaning))
            for found in chosen:
                yield from self._entry(found)

    def _entry(self, found: ClaimFinding) -> Iterator[Block]:
        triage, claim = self._triage, found.claim
        name, place = Styled("code", claim.name), quotes.remark(claim.at)
        heading = quotes.phrase(claim.title) or place or (name,)
        byline = [
            "" if heading == (name,) else name,
            "" if is_prose(found) else _WHOSE["ours" if is_ours(found) else claim.encoding],
            "" if heading == place else fill("compare {}", place) if place and is_ours(found) else place,
            *self._standing(found),
        ]
        yield Heading(3, heading, triage.badge(found), triage.anchor(found), joined(byline, " · "))
        if notes := objections.notes(claim):
            yield Paragraph(notes)
        yield from objections.quoted(claim)
        if not is_prose(found):
            yield self._statements(found.problem)
        account = evidence.failure(found.problem, found.outcome) if found.failed else evidence.account(found)
        if words := joined([account, self._premises(found)]):
            yield Paragraph(words)
        yield from self._plots(found)
        yield from evidence.steps(found, every=True)

    def _standing(self, found: ClaimFinding) -> list[Run]:
        triage = self._triage
        targets = listed([triage.mention_name(target.name) for target in found.claim.repairs])
        causes = overview.see_objections(triage.broken_by(found), triage)
        numbers = [str(self._axioms.index(axiom) + 1) for axiom in sorted(found.outcome.axioms)]
        return [
            targets and fill("meant to correct {}", targets),
            causes and fill("see {}", causes),
            evidence.reservations(found.outcome, triage),
            run(agree(len(numbers), "[axiom|axioms] "), ", ".join(numbers)) if numbers else (),
        ]

    def _premises(self, found: ClaimFinding) -> Run:
        """Those that are no fault of the paper's."""
        triage = self._triage
        blameless = [name for name in found.failed_uses if is_ours(found) or is_ours(triage.claims[name])]
        failed = listed([triage.mention_name(name) for name in blameless], objections.MOST_NAMED)
        unread = listed([Styled("code", name) for name in found.unchecked_uses], objections.MOST_NAMED)
        return joined(
            [
                failed and fill("{} {}.", lead("Premises that we listed, and that fail"), failed),
                unread and fill("{} {}.", lead("Premises that an error of ours left unchecked"), unread),
            ]
        )
