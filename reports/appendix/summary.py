"""The opening of the appendix, which is all that some readers will see: the verdict, and how each result stands."""

from collections import Counter

from lemmacheck.reports.appendix import objections, repairs
from lemmacheck.reports.appendix.document import Link, Paragraph, Run, Styled, Table
from lemmacheck.reports.appendix.prose import agree, counted, fill, joined, listed, number, paragraph, run
from lemmacheck.reports.appendix.triage import Objection, Triage, is_prose
from lemmacheck.reports.findings import ClaimFinding


def verdict(triage: Triage) -> Paragraph:
    return paragraph(_counts(triage), _results(triage), _repairs(triage))


def _counts(triage: Triage) -> Run:
    checked = [found for found in triage.papers if not is_prose(found)]
    verdicts = Counter("failed" if found.failed else found.verdict for found in checked)
    phrases = {
        "proved": "[is|are] proved",
        "conditional": "[is|are] proved conditionally",
        "failed": "[fails|fail]",
        "open": "[remains|remain] undecided",
    }
    tally = [f"{number(count)} {agree(count, words)}" for key, words in phrases.items() if (count := verdicts[key])]
    majors = sum(objection.is_major for objection in triage.objections)
    minors = len(triage.objections) - majors
    raised = f"{number(majors)} major and {counted(minors, 'minor objection')}"
    if not majors or not minors:
        raised = counted(majors or minors, f"{'major ' if majors else 'minor ' if minors else ''}objection")
    if not checked:
        return fill("We checked no formal statement of the paper, and raise {}.", Styled("strong", raised))
    template = "We checked {} from the paper, of which {}, and we raise {}."
    if len(checked) == 1:
        template, tally = "We checked {} from the paper, which {}, and we raise {}.", [tally[0].removeprefix("one ")]
    return fill(template, counted(len(checked), "statement"), listed(tally), Styled("strong", raised))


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
    encodings = {objection.found.claim.encoding for objection in triage.objections if objection.is_major}
    hedge = "" if encodings <= {"verbatim"} else "As we read the paper, "
    return fill("{}{}.", hedge, joined(clauses, "; "))


def _repairs(triage: Triage) -> Run:
    repaired = sum(
        any(repair.verdict == "proved" for repair in repairs.repairs_of(objection.found, triage))
        for objection in triage.objections
    )
    if not repaired:
        return ()
    which = (
        "it"
        if len(triage.objections) == 1
        else "each"
        if repaired == len(triage.objections)
        else f"{number(repaired)} of the objections"
    )
    return (f"For {which} we offer a repair that is itself proved.",)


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
    return Table(("Result", "In short", "Standing"), (0.2, 0.5, 0.3), rows)


def _standing(found: ClaimFinding, triage: Triage) -> Run:
    badge = objections.badge(found, triage)
    own = (
        [objection for objection in triage.objections if objection.found is found] if triage.is_objection(found) else []
    )
    causes = see_objections([*own, *triage.broken_by(found)], triage)
    return joined([badge, causes and fill("({})", causes)])


def see_objections(causes: list[Objection], triage: Triage) -> Run:
    """`objections 1 and 3`."""
    numbers = [Link(str(objection.number), triage.anchor(objection.found)) for objection in causes]
    return (
        run(agree(len(numbers), "[objection|objections] "), listed(numbers, objections.MOST_NAMED)) if numbers else ()
    )
