"""One objection: what we understand the paper to say, why it fails, what that costs, and what is true instead."""

from collections.abc import Callable, Sequence

from lemmacheck.claims.syntax import Claim, Encoding
from lemmacheck.reports.appendix import evidence, quotes, repairs
from lemmacheck.reports.appendix.document import Badge, Block, Figure, Heading, Inset, Paragraph, Run, Styled
from lemmacheck.reports.appendix.prose import agree, fill, joined, lead, listed, opened_with, paragraph, stopped
from lemmacheck.reports.appendix.statements import Statements, gist
from lemmacheck.reports.appendix.triage import Objection, Triage, is_prose, is_result
from lemmacheck.reports.findings import ClaimFinding

MOST_NAMED = 8

_QUALIFIERS: dict[Encoding | None, str] = {
    "verbatim": "as stated",
    "reconstructed": "as reconstructed",
    None: "as encoded",
}
_WHOSE: dict[Encoding | None, str] = {
    "verbatim": "Our transcription",
    "reconstructed": "Our reconstruction",
    None: "Our encoding",
}


def quoted(claim: Claim) -> list[Block]:
    passages = [block for quote in claim.quotes for block in quotes.passage(quote)]
    return [Inset(opened_with(lead("The paper says"), passages))] if passages else []


def notes(claim: Claim) -> Run:
    return joined(stopped(quotes.remark(note)) for note in claim.notes)


def badge(found: ClaimFinding, triage: Triage) -> Badge:
    """A failure is the paper's only as far as the statement is."""
    plain = triage.badge(found)
    return Badge(f"{plain.text} {_QUALIFIERS[found.claim.encoding]}", plain.tone) if found.failed else plain


def _places(objection: Objection) -> Run:
    places = dict.fromkeys(found.claim.at for found in objection.failures if found.claim.at)
    first = objection.failures[0]
    named = listed(list(map(quotes.remark, places)), 3)
    return named or quotes.phrase(first.claim.title) or (Styled("code", first.name),)


def _headline(objection: Objection) -> Run:
    return fill(
        f"Objection {objection.number}{f' ({objection.weight})' * bool(objection.weight)}: {{}}", _places(objection)
    )


def _wording(objection: Objection) -> Run:
    return joined(stopped(quotes.remark(found.claim.wording)) for found in objection.failures)


def set_out(
    objection: Objection, triage: Triage, plots: Callable[[ClaimFinding], Sequence[Figure]], shown: set[str]
) -> list[Block]:
    """Of a short objection, only the first failure has its conclusion displayed and its figures drawn."""
    first, statements = objection.failures[0], Statements()
    blocks: list[Block] = [Heading(3, _headline(objection), badge(first, triage), triage.anchor(first))]
    if wording := _wording(objection):
        blocks.append(Paragraph(wording))
    for found in objection.failures:
        claim, is_roomy = found.claim, triage.full or found is first
        is_in_heading = found is first and not any(other.claim.at for other in objection.failures)
        opening = joined([_also(found, first, triage), "" if is_in_heading else gist(claim), notes(claim)])
        blocks += [*[Paragraph(opening)] * bool(opening), *quoted(claim)]
        if found.problem.claim.clauses:
            blocks.append(statements(found.problem, _WHOSE[claim.encoding], displayed=is_roomy))
        if found.failed:
            blocks += [Paragraph(evidence.failure(found.problem, found.outcome)), *(plots(found) if is_roomy else ())]
        blocks += evidence.steps(found, every=triage.full)
        if not found.failed and not is_prose(found) and (limits := evidence.reservations(found.outcome, triage)):
            blocks.append(Paragraph(fill("We proved the statement itself in another way ({}).", limits)))
    if not shared_consequences(triage) and (cost := _consequences(objection, triage)):
        same = next(other for other in triage.objections if _names(other.affected) == _names(objection.affected))
        cost = cost if same is objection or len(objection.affected) < 3 else (f"As for objection {same.number}.",)
        blocks.append(paragraph(lead("Consequences"), cost))
    return blocks + repairs.set_out(objection, triage, statements, shown)


def shared_consequences(triage: Triage) -> Run:
    """What is said once, above the objections, if it is the same for each."""
    first, *others = triage.objections
    is_shared = others and all(_names(other.affected) == _names(first.affected) for other in others)
    return _consequences(first, triage, "each of the statements below") if is_shared else ()


def _names(claims: Sequence[ClaimFinding]) -> list[str]:
    return [found.name for found in claims]


def _also(found: ClaimFinding, first: ClaimFinding, triage: Triage) -> Run:
    if found is first:
        return ()
    place = quotes.remark(found.claim.at) if found.claim.at != first.claim.at else ()
    verdict = badge(found, triage) if badge(found, triage) != badge(first, triage) else ""
    return joined([fill("{}{}:", Styled("strong", "Likewise"), place and fill(" in {}", place)), verdict])


def _consequences(objection: Objection, triage: Triage, cause: str = "") -> Run:
    affected = sorted(objection.affected, key=lambda found: not is_result(found))
    uses = f"{{}} [uses|use] {cause or 'it'}"
    templates = {
        "open": f"{{}} [rests|rest] on {cause or 'this'}.",
        "proved": f"{uses}, but we proved [it|them] without.",
        "conditional": f"{uses}, and we proved [it|them] only from statements that remain unproved.",
        "failed": f"{uses}, and [fails|fail] too.",
    }
    sentences = []
    for verdict, template in templates.items():
        if alike := [found for found in affected if ("failed" if found.failed else found.verdict) == verdict]:
            names = listed([triage.mention(found) for found in alike], MOST_NAMED)
            sentences.append(fill(agree(len(alike), template), names))
    return joined(sentences)


def in_brief(objection: Objection, triage: Triage, statements: Statements | None) -> list[Block]:
    """For a comment of limited length. Without `statements`, one paragraph without evidence."""
    found = objection.failures[0]
    title = gist(found.claim) if any(other.claim.at for other in objection.failures) else ()
    opening = fill("{} — {}.", _headline(objection), badge(found, triage))
    blocks: list[Block] = [paragraph(opening, _wording(objection) or title)]
    if statements is None:
        return blocks
    if found.problem.claim.clauses:
        blocks.append(statements(found.problem, _WHOSE[found.claim.encoding], displayed=False))
    if found.failed:
        blocks.append(Paragraph(evidence.failure(found.problem, found.outcome)))
    blocks += evidence.steps(found, every=False)[:2]
    best = [repairs.headline(repair, triage) for repair in repairs.repairs_of(objection, triage)[:1]]
    closing = joined([_consequences(objection, triage), *best])
    return blocks + [Paragraph(closing)] * bool(closing)
