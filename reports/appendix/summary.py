"""The opening of the appendix, which is all that some readers will see: the verdict, and how each result stands."""

from collections import Counter

from lemmacheck.reports.appendix import objections, repairs
from lemmacheck.reports.appendix.document import Link, Paragraph, Run, Styled, Table
from lemmacheck.reports.appendix.prose import agree, counted, fill, joined, listed, number, paragraph, run
from lemmacheck.reports.appendix.triage import Objection, Triage, is_prose
from lemmacheck.reports.findings import ClaimFinding

_TALLIES = {
    "proved": "[is|are] proved",
    "conditional": "[is|are] proved conditionally",
    "failed": "[fails|fail]",
    "open": "[remains|remain] undecided",
}


def verdict(triage: Triage) -> Paragraph:
    return paragraph(_selection(triage), _counts(triage), _results(triage))


def _selection(triage: Triage) -> Run:
    """Or "no objections" would seem to clear the claims that `-k` left out."""
    document = triage.document
    if not document.left_out:
        return ()
    template = "{} It covers the claims with {} in their names and those that they use, and says nothing about {}."
    others = counted(document.left_out, "other claim")
    return fill(template, Styled("strong", "This is a partial check."), Styled("code", document.select), others)


def _counts(triage: Triage) -> Run:
    checked = [found for found in triage.papers if not is_prose(found)]
    raised = run(Styled("strong", _objection_counts(triage)), _repairs(triage))
    if not checked:
        return fill("We checked no formal statement of the paper, and raise {}.", raised)
    verdicts = Counter("failed" if found.failed else found.verdict for found in checked)
    spelled = number if len(checked) < 10 else str
    tally = [(verdicts[key], agree(verdicts[key], words)) for key, words in _TALLIES.items() if verdicts[key]]
    outcome = run("of which ", listed([f"{spelled(count)} {words}" for count, words in tally]))
    if len(tally) == 1:
        share = {1: "which", 2: "both of which"}.get(len(checked), "all of which")
        outcome = (f"{share} {tally[0][1]}",)
    version = "reconstruction" if any(found.claim.encoding == "reconstructed" for found in checked) else "encoding"
    template = "In our {} of the paper we checked {}, {}. We raise {}."
    return fill(template, version, counted(len(checked), "statement"), outcome, raised)


def _objection_counts(triage: Triage) -> str:
    majors = sum(objection.is_major for objection in triage.objections)
    minors = len(triage.objections) - majors
    if majors and minors:
        return f"{counted(majors, 'major objection')} and {counted(minors, 'minor one')}"
    return counted(majors, "major objection") if majors else counted(minors, f"{'minor ' * bool(minors)}objection")


def _results(triage: Triage) -> Run:
    """One sentence, on the results that an objection touches."""
    templates = {
        "refuted": "{} [is|are] false",
        "ill-defined": "{} [has|have] a term without a value",
        "vacuous": "{} [has|have] assumptions that cannot be met",
        "open": "{} [is|are] not established: [its proof rests|their proofs rest] on steps that fail, "
        "though we have not shown the [statement|statements] to be false",
        "conditional": "{} [follows|follow] from statements that we did not prove, though the proof given fails",
        "proved": "{} [holds|hold], although a step of [its proof|each proof] fails",
    }
    touched = [found for found in triage.results if found.failed or triage.has_broken_proof(found)]
    clauses = []
    for key, template in templates.items():
        if alike := [triage.mention(found) for found in touched if found.verdict == key]:
            clauses.append(fill(agree(len(alike), template), listed(alike, objections.MOST_NAMED)))
    if not clauses:
        return ("No theorem or corollary that we encoded is affected.",) if triage.objections and triage.results else ()
    causes = (objection.found for found in touched for objection in triage.broken_by(found))
    encodings = {found.claim.encoding for found in (*touched, *causes)}
    hedge = "" if encodings <= {"verbatim"} else "As we understand the paper, "
    return fill("{}{}.", hedge, joined(clauses, "; "))


def _repairs(triage: Triage) -> Run:
    repaired = sum(
        any(repair.verdict == "proved" for repair in repairs.repairs_of(objection.found, triage))
        for objection in triage.objections
    )
    if not repaired:
        return ()
    which = f"{number(repaired)} of them" if repaired < len(triage.objections) else agree(repaired, "[it|each]")
    return (f", and for {which} we offer a repair that is itself proved",)


def caveats(triage: Triage) -> Run:
    """How far the verdict reaches."""
    encodings = {objection.found.claim.encoding for objection in triage.objections}
    sentences: list[Run] = []
    if "reconstructed" in encodings:
        sentences.append(
            run(
                "An objection marked “as reconstructed” concerns our reading of the paper and not its words. ",
                "It applies only as far as that reading is right, and we would welcome the authors' correction.",
            )
        )
    if None in encodings:
        sentences.append(("An objection marked “as encoded” applies only as far as our encoding matches the paper.",))
    if errors := len(triage.document.errors):
        sentences.append((f"Some claims were not checked, because our encoding has {counted(errors, 'error')}.",))
    return joined(sentences)


def results_table(triage: Triage) -> Table:
    rows = tuple(
        (run(triage.mention(found)), run(found.claim.title), _standing(found, triage)) for found in triage.results
    )
    return Table(("Result", "In short", "Standing"), (0.18, 0.57, 0.25), rows)


def _standing(found: ClaimFinding, triage: Triage) -> Run:
    own = triage.objection_to(found)
    remark = see_objections([*filter(None, [own]), *triage.broken_by(found)], triage)
    if not remark and is_prose(found) and triage.has_sound_steps(found):
        remark = ("its listed steps are proved",)
    return joined([objections.badge(found, triage), remark and fill("({})", remark)])


def see_objections(causes: list[Objection], triage: Triage) -> Run:
    """`objections 1 and 3`."""
    numbers = [Link(str(objection.number), triage.anchor(objection.found)) for objection in causes]
    return (
        run(agree(len(numbers), "[objection|objections] "), listed(numbers, objections.MOST_NAMED)) if numbers else ()
    )
