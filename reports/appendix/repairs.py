"""The repairs that stand under an objection. `repairs_of` is the one place that gathers them."""

from dataclasses import dataclass

from lemmacheck.claims.syntax import Problem, Verdict
from lemmacheck.reports.appendix import evidence
from lemmacheck.reports.appendix.document import Block, Paragraph, Run, Styled
from lemmacheck.reports.appendix.prose import fill, joined, lead, paragraph, stopped
from lemmacheck.reports.appendix.statements import Statements
from lemmacheck.reports.appendix.triage import Triage, is_ours, is_prose
from lemmacheck.reports.findings import ClaimFinding

_LEADS: dict[Verdict, str] = {
    "proved": "Proved repair",
    "conditional": "Conditional repair",
    "open": "Possible repair, not proved",
}


@dataclass(frozen=True)
class Repair:
    """`change` says in a sentence what it is, and `standing` what is known of it and of the results that need it.

    `written` is the claim of the file that it is, if it is one.
    """

    change: str
    problem: Problem
    verdict: Verdict
    standing: Run
    written: ClaimFinding | None = None


def repairs_of(found: ClaimFinding, triage: Triage) -> list[Repair]:
    """The best first. One that fails is no repair."""
    written = [triage.claims[name] for name in found.repaired_by]
    reach = "We did not check whether the results that use the original follow from it." * bool(found.affects)
    repairs = [
        Repair(
            other.claim.title, other.problem, other.verdict, joined([evidence.standing(other, triage), reach]), other
        )
        for other in written
        if not other.failed
    ]
    return sorted(repairs, key=lambda repair: list(_LEADS).index(repair.verdict))


def headline(repair: Repair, triage: Triage) -> Run:
    name = fill("See {}.", triage.mention(repair.written)) if repair.written and not repair.change else ()
    return joined([lead(_LEADS[repair.verdict]), Styled("emphasis", stopped(repair.change)) if repair.change else name])


def in_full(repair: Repair, triage: Triage, statements: Statements, shown: set[str]) -> list[Block]:
    """A written repair of ours is set out under the first objection that it answers, and `shown` learns of that."""
    written = repair.written
    if written is None:
        return [Paragraph(headline(repair, triage)), statements(repair.problem), Paragraph(repair.standing)]
    if written.name in shown or not is_ours(written):
        return [paragraph(headline(repair, triage), fill("See {}.", triage.mention(written)) if repair.change else "")]
    shown.add(written.name)
    origin = fill("This is our own statement, {}.", Styled("code", written.name))
    opening = joined([headline(repair, triage), origin, *map(stopped, written.claim.notes)])
    statement = [] if is_prose(written) else [statements(repair.problem)]
    return [
        Paragraph(opening, anchor=triage.anchor(written)),
        *statement,
        Paragraph(repair.standing),
        *evidence.steps(written),
    ]
