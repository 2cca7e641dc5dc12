"""The repairs that stand under an objection. `repairs_of` is the one place that gathers them."""

from dataclasses import dataclass

from lemmacheck.claims.syntax import Problem, Verdict
from lemmacheck.counterexamples.repairs.changes import Change
from lemmacheck.reports.appendix import evidence, quotes
from lemmacheck.reports.appendix.document import Block, Paragraph, Run
from lemmacheck.reports.appendix.prose import agree, fill, joined, lead, listed, paragraph, stopped
from lemmacheck.reports.appendix.statements import Formulas, Statements, gist
from lemmacheck.reports.appendix.triage import Objection, Triage, is_ours, is_prose
from lemmacheck.reports.findings import ClaimFinding, Consequence, FoundRepair
from lemmacheck.reports.outcome import Outcome

_LEADS: dict[Verdict, str] = {
    "proved": "Proved repair",
    "conditional": "Conditional repair",
    "open": "Possible repair, not proved",
}
_CONSEQUENCES = {
    "follows": "With it in place of the original, we proved {}.",
    "not shown": "We were not able to derive {} from it.",
}
_MOST_NAMED = 8


@dataclass(frozen=True)
class Repair:
    """`change` says in a sentence what it is, and `reach` what becomes of the results that need it.

    `written` is the claim of the file that it is, if it is one.
    """

    change: Run
    problem: Problem
    outcome: Outcome
    reach: Run
    written: ClaimFinding | None = None
    #: Whether a better repair of the same claim was found.
    is_alternative: bool = False


def repairs_of(objection: Objection, triage: Triage) -> list[Repair]:
    """The best first, and written ones before found ones. One that fails is no repair."""
    written: dict[str, Repair] = {}
    suggested: list[Repair] = []
    for found in objection.failures:
        for other in (triage.claims[name] for name in found.repaired_by):
            if not other.failed and other.name not in written:
                reach = _reach(found.consequences_of.get(other.name, ()), triage)
                written[other.name] = Repair(gist(other.claim), other.problem, other.outcome, reach, other)
        for repairs in filter(None, (found.repairs, *(step.repairs for step in found.steps))):
            suggested += [_found(repair, repairs[0], triage) for repair in repairs]
    return [*sorted(written.values(), key=lambda repair: list(_LEADS).index(repair.outcome.verdict)), *suggested]


def _found(repair: FoundRepair, best: FoundRepair, triage: Triage) -> Repair:
    math, is_alternative = Formulas(repair.problem), repair is not best
    is_news = not is_alternative or repair.consequences != best.consequences
    template = "Alternatively, we suggest {}." if is_alternative else "We suggest {}."
    change = fill(template, listed([_suggestion(change, math) for change in repair.changes]))
    reach = _reach(repair.consequences, triage) if is_news else ()
    return Repair(change, repair.problem, repair.outcome, reach, is_alternative=is_alternative)


def _suggestion(change: Change, math: Formulas) -> Run:
    if change.old is None:
        return fill("also assuming {}", math(change.new))
    return fill("{} in place of {}", math(change.new), math(change.old))


def _reach(consequences: tuple[Consequence, ...], triage: Triage) -> Run:
    """The objection has already named the results that hold, or fail, whatever becomes of the claim."""
    sentences = []
    for status, template in _CONSEQUENCES.items():
        if names := [triage.mention_name(user.name) for user in consequences if user.status == status]:
            sentences.append(fill(agree(len(names), template), listed(names, _MOST_NAMED)))
    for user in [user for user in consequences if user.status == "conditional"][:_MOST_NAMED]:
        premises = listed([triage.mention_name(name) for name in user.assumes], _MOST_NAMED)
        template = "With it, we proved {} from {}, which we did not prove."
        sentences.append(fill(template, triage.mention_name(user.name), premises))
    return joined(sentences)


def headline(repair: Repair, triage: Triage) -> Run:
    limits = evidence.reservations(repair.outcome, triage)
    return joined([lead(_LEADS[repair.outcome.verdict]), repair.change, limits and fill("({})", limits)])


def set_out(objection: Objection, triage: Triage, statements: Statements, shown: set[str]) -> list[Block]:
    """A written repair of ours is set out under the first objection that it answers, and `shown` learns of that.

    A short appendix sets out the best written one, and leaves the others to the full one.
    """
    blocks: list[Block] = []
    every = repairs_of(objection, triage)
    left_out = [] if triage.full else [repair for repair in every if repair.written][1:]
    for repair in (repair for repair in every if not any(repair is other for other in left_out)):
        written, opening = repair.written, headline(repair, triage)
        if repair.is_alternative:
            blocks.append(paragraph(opening, repair.reach))
        elif written and triage.full and (written.name in shown or not is_ours(written)):
            blocks.append(paragraph(lead(_LEADS[written.verdict]), fill("See {}.", triage.mention(written))))
        else:
            notes = [stopped(quotes.remark(note)) for note in written.claim.notes] if written else []
            anchor = triage.anchor(written) if written and triage.full else ""
            blocks.append(Paragraph(joined([opening, *notes, repair.reach]), anchor))
            if not (written and is_prose(written)):
                blocks.append(statements(repair.problem, displayed=triage.full))
            if written and triage.full:
                shown.add(written.name)
                blocks += [Paragraph(account) for account in [evidence.account(written)] if account]
                blocks += evidence.steps(written, every=True)
    return blocks
