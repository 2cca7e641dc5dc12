"""The repairs that stand under an objection. `repairs_of` is the one place that gathers them."""

from dataclasses import dataclass

from lemmacheck.claims.syntax import Problem, Verdict
from lemmacheck.counterexamples.repairs.changes import Change
from lemmacheck.reports.appendix import evidence
from lemmacheck.reports.appendix.document import Block, Paragraph, Run, Styled
from lemmacheck.reports.appendix.prose import agree, fill, joined, lead, listed, paragraph, run, stopped
from lemmacheck.reports.appendix.statements import Formulas, Statements
from lemmacheck.reports.appendix.triage import Triage, is_ours, is_prose
from lemmacheck.reports.findings import ClaimFinding, Consequence, FoundRepair

_LEADS: dict[Verdict, str] = {
    "proved": "Proved repair",
    "conditional": "Conditional repair",
    "open": "Possible repair, not proved",
}
_CONSEQUENCES = {
    "follows": "With it in place of the original, we proved {}.",
    "not shown": "We were not able to derive {} from it.",
    "prose": "We have {} only in prose, so we could not check whether [it follows|they follow] from the repair.",
}
_MOST_NAMED = 8


@dataclass(frozen=True)
class Repair:
    """`change` says in a sentence what it is, and `standing` what is known of it and of the results that need it.

    `written` is the claim of the file that it is, if it is one.
    """

    change: Run
    problem: Problem
    verdict: Verdict
    standing: Run
    written: ClaimFinding | None = None
    #: Whether a better repair was found, whose statement is set out before it.
    is_alternative: bool = False


def repairs_of(found: ClaimFinding, triage: Triage) -> list[Repair]:
    """The best first, and written ones before found ones. One that fails is no repair."""
    written = [triage.claims[name] for name in found.repaired_by]
    repairs = [_written(other, found, triage) for other in written if not other.failed]
    repairs += [_found(repair, found.repairs[0], found, triage) for repair in found.repairs] if found.repairs else []
    return sorted(repairs, key=lambda repair: list(_LEADS).index(repair.verdict))


def _written(other: ClaimFinding, found: ClaimFinding, triage: Triage) -> Repair:
    title = run(Styled("emphasis", stopped(other.claim.title))) if other.claim.title else ()
    reach = _reach(found.consequences_of.get(other.name, ()), found, triage)
    return Repair(title, other.problem, other.verdict, joined([evidence.standing(other, triage), reach]), other)


def _found(repair: FoundRepair, best: FoundRepair, found: ClaimFinding, triage: Triage) -> Repair:
    outcome, math, is_alternative = repair.outcome, Formulas(repair.problem), repair is not best
    standing: Run = ("A search found no counterexample to this, but we have no proof, and it may be false.",)
    if outcome.verdict == "proved":
        reach = _reach(repair.consequences, found, triage)
        if reach and is_alternative and repair.consequences == best.consequences:
            reach = ("Its consequences are the same.",)
        standing = joined(["We proved this.", evidence.method(outcome), evidence.assurance(outcome), reach])
    template = "Alternatively, we suggest {}." if is_alternative else "We suggest {}."
    change = fill(template, listed([_suggestion(change, math) for change in repair.changes]))
    return Repair(change, repair.problem, outcome.verdict, standing, is_alternative=is_alternative)


def _suggestion(change: Change, math: Formulas) -> Run:
    if change.old is None:
        return fill("also assuming {}", math(change.new))
    return fill("{} in place of {}", math(change.new), math(change.old))


def _reach(consequences: tuple[Consequence, ...], found: ClaimFinding, triage: Triage) -> Run:
    """The objection has already named the results that hold, or fail, whatever becomes of the claim."""
    if found.affects and not consequences:
        return ("We did not check whether the results that use the original follow from it.",)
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
    name = fill("See {}.", triage.mention(repair.written)) if repair.written and not repair.change else ()
    return joined([lead(_LEADS[repair.verdict]), repair.change or name])


def in_full(repair: Repair, triage: Triage, statements: Statements, shown: set[str]) -> list[Block]:
    """A written repair of ours is set out under the first objection that it answers, and `shown` learns of that."""
    written = repair.written
    if repair.is_alternative:
        return [paragraph(headline(repair, triage), repair.standing)]
    if written is None:
        opening = joined([headline(repair, triage), "Our corrected statement reads as follows."])
        return [Paragraph(opening), statements(repair.problem), Paragraph(repair.standing)]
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
