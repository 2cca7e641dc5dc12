"""One objection: what we understand the paper to say, why it fails, what that costs, and what is true instead."""

from collections.abc import Sequence

from lemmacheck.claims.syntax import Claim, Encoding, Verdict
from lemmacheck.reports.appendix import evidence, repairs
from lemmacheck.reports.appendix.document import Badge, Block, Figure, Heading, Run, Styled
from lemmacheck.reports.appendix.prose import agree, fill, joined, lead, listed, paragraph, run, stopped
from lemmacheck.reports.appendix.statements import Formulas, Statements, step_formula
from lemmacheck.reports.appendix.triage import Objection, Triage, is_prose, is_result
from lemmacheck.reports.findings import ClaimFinding

MOST_NAMED = 8

_QUALIFIERS: dict[Encoding | None, str] = {
    "verbatim": "as stated",
    "reconstructed": "as reconstructed",
    None: "as encoded",
}
_INTRODUCTIONS: dict[Encoding | None, str] = {
    "verbatim": "We transcribe the {} from the paper",
    "reconstructed": "We reconstruct the {} as follows, in words that are ours and not the paper's",
    None: "We encode the {} as follows",
}
_FAILURES: dict[Verdict, tuple[str, str]] = {
    "refuted": ("Counterexample", "{} the {} is false."),
    "ill-defined": ("A term without a value", "{} the {} is not defined for every input that it allows."),
    "vacuous": ("Contradictory assumptions", "{} the {} applies to nothing."),
}


def noun(claim: Claim) -> str:
    return "cited result" if claim.kind == "cited" else claim.kind


def quotes(claim: Claim) -> Run:
    return joined(fill("The paper says: “{}”{}", quote, stopped(quote)[len(quote) :]) for quote in claim.quotes)


def place(objection: Objection) -> str:
    return objection.found.claim.at or objection.found.name


def badge(found: ClaimFinding, triage: Triage) -> Badge:
    """A failure is the paper's only as far as the statement is."""
    plain = triage.badge(found)
    return Badge(f"{plain.text} {_QUALIFIERS[found.claim.encoding]}", plain.tone) if found.failed else plain


def heading(objection: Objection, triage: Triage) -> Heading:
    found = objection.found
    return Heading(3, f"Objection {objection.number}: {place(objection)}", badge(found, triage), triage.anchor(found))


def in_full(objection: Objection, triage: Triage, plots: Sequence[Figure], shown: set[str]) -> list[Block]:
    found, claim, statements = objection.found, objection.found.claim, Statements()
    introduction = fill(_INTRODUCTIONS[claim.encoding] + ".", run(noun(claim), " ", Styled("code", claim.name)))
    # Even of a verbatim statement, the title is ours.
    gist = run("In short: " * (claim.encoding == "verbatim" and bool(claim.title)), title(claim))
    blocks: list[Block] = [
        heading(objection, triage),
        paragraph(quotes(claim), introduction, gist, *map(stopped, claim.notes)),
    ]
    if not is_prose(found):
        blocks.append(statements(found.problem))
    if found.failed:
        blocks += [*evidence.failure(_opening(found), found.problem, found.outcome), *plots]
    blocks += evidence.steps(found)
    if not found.failed:
        blocks.append(paragraph(lead("The statement itself"), _statement_itself(found, triage)))
    if found.failed or found.verdict == "open":
        blocks.append(paragraph(lead("Consequences"), consequences(objection, triage)))
    for repair in repairs.repairs_of(found, triage):
        blocks += repairs.in_full(repair, triage, statements, shown)
    return blocks


def title(claim: Claim) -> Run:
    return run(Styled("emphasis", stopped(claim.title))) if claim.title else ()


def _opening(found: ClaimFinding) -> Run:
    words, template = _FAILURES[found.verdict]
    form = "As stated," if found.claim.encoding == "verbatim" else "In this form"
    return joined([lead(words), fill(template, form, noun(found.claim))])


def _statement_itself(found: ClaimFinding, triage: Triage) -> Run:
    if found.verdict == "open":
        opening = "It is not established by this argument, which does not mean that it is false."
    elif found.verdict == "proved":
        opening = "The argument fails, but the statement holds."
    else:
        opening = "The argument fails, but the statement can be reached another way."
    return joined([opening, evidence.standing(found, triage)])


def consequences(objection: Objection, triage: Triage) -> Run:
    """Results come first, and a result that is false has an objection of its own."""
    affected = sorted(objection.affected, key=lambda found: not is_result(found))
    if not affected:
        return ("No other statement that we encoded from the paper rests on it.",)
    templates = {
        "open": "{} [rests|rest] on it, and so [is|are] not established by this argument; "
        "we have not shown [it|them] to be false.",
        "proved": "{} [uses|use] it, but [holds|hold] all the same: we proved [it|them] without it.",
        "conditional": "{} [uses|use] it, and we proved [it|them] only from statements that remain unproved.",
        "failed": "{} [uses|use] it, and [fails|fail] too.",
    }
    sentences = []
    for verdict, template in templates.items():
        if alike := [found for found in affected if ("failed" if found.failed else found.verdict) == verdict]:
            names = listed([triage.mention(found) for found in alike], MOST_NAMED)
            sentences.append(fill(agree(len(alike), template), names))
    return joined(sentences)


def in_brief(objection: Objection, triage: Triage, statements: Statements | None) -> list[Block]:
    """For a comment of limited length. Without `statements`, one paragraph without formulas."""
    found, rank = objection.found, "major" if objection.is_major else "minor"
    opening = Styled("strong", f"{objection.number}. {place(objection)} ({rank}): {badge(found, triage).text}.")
    blocks: list[Block] = [paragraph(opening, title(found.claim))]
    if statements is None:
        return blocks
    if not is_prose(found):
        blocks.append(statements(found.problem))
    closing: list[Run] = []
    if found.verdict == "vacuous":
        closing.append(("No input meets the assumptions.",))
    elif found.failed:
        values = evidence.witness(found.problem, found.outcome)
        closing += [values and fill("Take {}.", values), evidence.decisive_line(found.problem, found.outcome)]
    else:
        step = found.failed_steps[0]
        values = evidence.witness(step.problem, step.outcome)
        formula = step_formula(step.clause, Formulas(found.problem))
        closing.append(fill("This step of the proof fails{}: {}.", values and fill(" at {}", values), formula))
    if users := [triage.mention(user) for user in objection.affected]:
        closing.append(fill(agree(len(users), "{} [rests|rest] on this statement."), listed(users, 3)))
    closing += [repairs.headline(repair, triage) for repair in repairs.repairs_of(found, triage)[:1]]
    return [*blocks, paragraph(*closing)]
