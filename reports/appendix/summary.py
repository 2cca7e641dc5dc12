"""The opening of the appendix, which is all that some readers will see: the verdict, and how far it reaches."""

from collections import Counter
from collections.abc import Sequence

from lemmacheck.reports.appendix import objections
from lemmacheck.reports.appendix.document import Paragraph, Run, Styled
from lemmacheck.reports.appendix.prose import agree, counted, fill, joined, listed, number, paragraph
from lemmacheck.reports.appendix.triage import Triage, is_called_by_place, is_prose
from lemmacheck.reports.findings import ClaimFinding

_TALLIES = {
    "proved": "[is|are] proved",
    "conditional": "[is|are] proved conditionally",
    "failed": "[fails|fail]",
    "open": "[remains|remain] undecided",
}
_STANDINGS = {
    "refuted": "{} [is|are] false",
    "ill-defined": "{} [has|have] a term without a value",
    "vacuous": "{} [has|have] assumptions that cannot be met",
    "restated": "{} [holds|hold] as we restate [it|them], by [a proof|proofs] that we checked, "
    "although [the proof given rests|the proofs given rest] on steps that fail",
    "open": "{} [is|are] not established: [its proof rests|their proofs rest] on steps that fail, "
    "though we have not shown the [statement|statements] to be false",
    "conditional": "{} [follows|follow] from statements that we did not prove, though the proof given fails",
    "proved": "{} [holds|hold], although a step of [its proof|each proof] fails",
}


def verdict(triage: Triage) -> Paragraph:
    checked = [found for found in triage.papers if not is_prose(found)]
    version = "reconstruction" if any(found.claim.encoding == "reconstructed" for found in checked) else "encoding"
    extent = f"In our {version} of the paper we checked {counted(len(checked), 'statement')}, {tally(checked)}."
    return paragraph(
        _selection(triage),
        fill("We raise {}.", Styled("strong", _objection_counts(triage))),
        _touched(triage),
        _untouched(triage),
        extent if checked else "We checked no formal statement of the paper.",
    )


def _selection(triage: Triage) -> Run:
    """Or "no objections" would seem to clear the claims that `-k` left out."""
    document = triage.document
    if not document.left_out:
        return ()
    template = "{} It covers the claims with {} in their names and those that they use, and says nothing about {}."
    others = counted(document.left_out, "other claim")
    return fill(template, Styled("strong", "This is a partial check."), Styled("code", document.select), others)


def tally(checked: Sequence[ClaimFinding]) -> str:
    """`of which two are proved and one fails`."""
    verdicts = Counter("failed" if found.failed else found.verdict for found in checked)
    spelled = number if len(checked) < 10 else str
    counts = [(verdicts[key], agree(verdicts[key], words)) for key, words in _TALLIES.items() if verdicts[key]]
    if len(counts) == 1:
        return f"{ {1: 'which', 2: 'both of which'}.get(len(checked), 'all of which') } {counts[0][1]}"
    return "of which " + "".join(map(str, listed([f"{spelled(count)} {words}" for count, words in counts])))


def _objection_counts(triage: Triage) -> str:
    weights = Counter(objection.weight for objection in triage.objections)
    weighed = [(weights[weight], weight) for weight in ("major", "minor") if weights[weight]]
    if weighed and not weights[None]:
        nouns = zip(weighed, ("objection", "one"), strict=False)
        return " and ".join(counted(count, f"{weight} {noun}") for (count, weight), noun in nouns)
    shares = " and ".join(f"{number(count)} {agree(count, '[is|are]')} {weight}" for count, weight in weighed)
    return counted(len(triage.objections), "objection") + f", of which {shares}" * bool(shares)


def _names(claims: Sequence[ClaimFinding], triage: Triage) -> Run:
    return listed([triage.mention(found) for found in claims], objections.MOST_NAMED)


def _touched(triage: Triage) -> Run:
    """The results that an objection touches, or failing those the lemmas."""
    stated = [found for found in triage.papers if is_called_by_place(found)]
    touched, lemmas = (
        [f for f in claims if f.failed or triage.has_broken_proof(f)] for claims in (triage.results, stated)
    )
    touched = touched or lemmas
    clauses = []
    for key, template in _STANDINGS.items():
        if alike := [
            found for found in touched if ("restated" if triage.restatements(found) else found.verdict) == key
        ]:
            clauses.append(fill(agree(len(alike), template), _names(alike, triage)))
    causes = (cause for found in touched for objection in triage.broken_by(found) for cause in objection.failures)
    hedge = "As we understand the paper, " * any(found.claim.encoding != "verbatim" for found in (*touched, *causes))
    return fill("{}{}.", hedge, joined(clauses, "; ")) if clauses else ()


def _untouched(triage: Triage) -> Run:
    """A result is called unaffected only if all that it rests on is known."""
    if not triage.objections:
        return ()
    rest = [found for found in triage.results if not found.failed and not triage.has_broken_proof(found)]
    safe = [found for found in rest if triage.is_traced(found)]
    unknown = [found for found in rest if not triage.is_traced(found)]
    doubt = "The standing of {} is unknown: we have not traced all that [its proof uses|their proofs use]."
    unweighed = sum(objection.weight is None for objection in triage.objections)
    caveat = "We leave [one objection|some objections] unweighed, as we do not know which results rest on [it|them]."
    return joined(
        [
            fill(agree(len(safe), "{} [is|are] unaffected."), _names(safe, triage)) if safe else "",
            fill(agree(len(unknown), doubt), _names(unknown, triage)) if unknown else "",
            agree(unweighed, caveat) * bool(unweighed and not unknown),
        ]
    )


def caveats(triage: Triage) -> Run:
    """How far the verdict reaches."""
    encodings = {found.claim.encoding for objection in triage.objections for found in objection.failures}
    sentences = []
    if "reconstructed" in encodings:
        sentences.append(
            "An objection marked “as reconstructed” concerns our reading of the paper and not its words. "
            "It applies only as far as that reading is right, and we would welcome the authors' correction."
        )
    if None in encodings:
        sentences.append("An objection marked “as encoded” applies only as far as our encoding matches the paper.")
    if errors := len(triage.document.errors):
        sentences.append(f"Some claims were not checked, because our encoding has {counted(errors, 'error')}.")
    return joined(sentences)
