"""Markdown that fits a comment box. Whole parts are left out, the least important first, and the text says so."""

from bisect import bisect_right
from collections.abc import Iterator

from lemmacheck.reports.appendix import composing, markdown, objections, replaying, summary
from lemmacheck.reports.appendix.document import Block, Document, Paragraph, Styled
from lemmacheck.reports.appendix.prose import counted, fill, paragraph
from lemmacheck.reports.appendix.statements import Statements
from lemmacheck.reports.appendix.triage import Triage
from lemmacheck.reports.findings import Findings


def length(text: str) -> int:
    """As a browser counts it."""
    return len(text.encode("utf-16-le")) // 2


def fit(findings: Findings, max_chars: int, full: bool) -> str:
    """The fullest version within `max_chars`, or else the shortest."""
    whole = markdown.write(composing.compose(findings, with_plots=False, full=full))
    if length(whole) <= max_chars:
        return whole
    if full:
        return fit(findings, max_chars, full=False)
    triages = composing.triages(findings)
    most = max((len(triage.objections) for triage in triages), default=0)

    def version(detail: int) -> str:
        """Up to `most`, each unit of detail names one more objection. Beyond it, each gives one its evidence."""
        blocks = (block for triage in triages for block in _brief(triage, findings, detail, detail - most))
        return markdown.write(Document(composing.TITLE, tuple(blocks)))

    fitting = bisect_right(range(2 * most + 1), max_chars, key=lambda detail: length(version(detail)))
    return version(max(fitting - 1, 0))


def _brief(triage: Triage, findings: Findings, named: int, argued: int) -> Iterator[Block]:
    yield composing.title(triage)
    yield summary.verdict(triage)
    if caveats := summary.caveats(triage):
        yield Paragraph(caveats)
    statements = Statements()
    for position, objection in enumerate(triage.objections[:named]):
        yield from objections.in_brief(objection, triage, statements if position < argued else None)
    unnamed = len(triage.objections[named:])
    rest = (
        f"{counted(unnamed, 'more objection')} and the rest of the evidence" if unnamed else "the rest of the evidence"
    )
    digest = triage.document.sha256[:16]
    yield paragraph(
        f"This is a short version; the whole appendix has {rest}.",
        fill("To repeat the checks: {}", Styled("code", replaying.check_command(triage, findings))),
        fill("(version {}{}).", findings.version, digest and f"; the file's SHA-256 begins {digest}"),
    )
