"""One table of how the paper's other statements stand, checked or not."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePath

from lemmacheck.claims.syntax import Assume, Show
from lemmacheck.reports.appendix import evidence, objections, quotes, repairs, summary
from lemmacheck.reports.appendix.document import Block, Heading, Link, Run, Styled, Table
from lemmacheck.reports.appendix.prose import Part, agree, counted, fill, joined, listed, paragraph, run
from lemmacheck.reports.appendix.statements import Formulas
from lemmacheck.reports.appendix.triage import Objection, Triage, is_prose, is_result
from lemmacheck.reports.findings import ClaimFinding

#: Past so many rows, the statements that stand alike share one, which names only so many.
_MOST_ROWS = 40


def blocks(triage: Triage) -> Iterator[Block]:
    others = [found for found in triage.papers if not triage.objection_to(found)]
    ours = [found for found in triage.ours if not is_prose(found)]
    printed = {r.written.name for o in triage.objections for r in repairs.repairs_of(o, triage)[:1] if r.written}
    ours = [] if printed.issuperset(found.name for found in ours) else ours
    if others or ours or triage.document.errors:
        yield Heading(2, (f"What {'else ' * bool(triage.objections)}we checked, and what we did not",))
    if others:
        others.sort(key=lambda found: not is_result(found))
        yield Table(("Where", "Statement", "Standing"), (0.2, 0.55, 0.25), tuple(_rows(others, triage)))
    closing: list[Part] = [
        "A statement that is “not checked” was not encoded, and nothing is implied about it."
        * any(triage.badge(found).text == "not checked" for found in others),
        f"We also checked {counted(len(ours), 'repair or variant', 'repairs and variants')} of our own, "
        f"{summary.tally(ours)}." * bool(ours),
        "A failure of ours is no objection to the paper." * any(found.failed for found in ours),
        _unread(triage),
    ]
    if words := joined(closing):
        yield paragraph(words)


def _rows(others: list[ClaimFinding], triage: Triage) -> Iterator[tuple[Run, ...]]:
    """Claims of which there is nothing to say but their standing share a row."""
    is_crowded = len(others) > _MOST_ROWS
    rows: dict[Run | int, list[ClaimFinding]] = defaultdict(list)
    for position, found in enumerate(others):
        is_apart = _description(found) and (not is_crowded or (is_result(found) and position < _MOST_ROWS))
        rows[position if is_apart else standing(found, triage)].append(found)
    for first, *alike in rows.values():
        if alike:
            names = listed([triage.mention(found) for found in (first, *alike)], _MOST_ROWS // (4 if is_crowded else 1))
            yield (f"{len(alike) + 1} statements",), names, standing(first, triage)
        else:
            yield _place(first, triage), _description(first) or ("—",), standing(first, triage)


def _place(found: ClaimFinding, triage: Triage) -> Run:
    """The verdict on one step must not pass for that on a theorem or on its whole proof."""
    at, anchor = found.claim.at, triage.anchor(found)
    if not at:
        return ("—",) if found.claim.title else triage.mention(found)
    if not is_result(found) and at.startswith("Proof"):
        at = f"Part of the p{at[1:]}"
    elif triage.is_part(found):
        at = f"Part of {at}"
    return (Link(quotes.remark(at), anchor),) if anchor else quotes.remark(at)


def _description(found: ClaimFinding) -> Run:
    """Its title, else our conclusions, else how the paper's wording starts."""
    claim, math = found.claim, Formulas(found.problem)
    conclusions = listed([math(clause.proposition) for clause in claim.clauses if isinstance(clause, Show)])
    if conclusions and any(isinstance(clause, Assume) for clause in claim.clauses):
        conclusions = fill("Under assumptions, {}", conclusions)
    return quotes.phrase(claim.title) or conclusions or joined(map(quotes.opening, claim.quotes[:1]))


def standing(found: ClaimFinding, triage: Triage) -> Run:
    badge, remarks = objections.badge(found, triage), [see_objections(triage.broken_by(found), triage)]
    if badge.tone == "neutral" and is_result(found) and triage.objections:
        remarks.append(("unaffected" if triage.is_traced(found) else "standing unknown",))
    if is_prose(found) and triage.has_sound_steps(found):
        remarks.append(("the steps that we list are proved",))
    said = joined([*remarks, evidence.reservations(found.outcome, triage)], "; ")
    return joined([badge, said and fill("({})", said)])


def see_objections(causes: list[Objection], triage: Triage) -> Run:
    """`objections 1 and 3`."""
    numbers = [Link((str(objection.number),), triage.anchor(objection.failures[0])) for objection in causes]
    words = agree(len(numbers), "[objection|objections] ")
    return run(words, listed(numbers, objections.MOST_NAMED)) if numbers else ()


def _unread(triage: Triage) -> Run:
    """An error's message may hold a path, so only its place is given."""
    places = dict.fromkeys((found.error.place.line, found.error.place.file) for found in triage.document.errors)
    lines = [fill(f"line {line} of {{}}", Styled("code", PurePath(file).name)) for line, file in places]
    template = "Our encoding could not be read at {}; the claims that this touches are left out, and the fault is ours."
    return fill(template, listed(lines, objections.MOST_NAMED)) if lines else ()
