"""What stands behind a verdict, in sentences: a witness worked through, how a proof went, or what was tried."""

import re
from collections.abc import Sequence

from lemmacheck.claims.syntax import Comparison, Expr, Name, Problem
from lemmacheck.claims.syntax.traversal import free_names
from lemmacheck.reports.appendix.document import Block, Bullets, Paragraph, Run, Styled
from lemmacheck.reports.appendix.prose import agree, fill, joined, listed, paragraph, run, sentence
from lemmacheck.reports.appendix.statements import Formulas, parsed, step_formula
from lemmacheck.reports.appendix.triage import BADGES, Triage, is_ours, is_prose
from lemmacheck.reports.findings import ClaimFinding
from lemmacheck.reports.outcome import Evaluation, Outcome, Reading

_SUBJECTS = {"let": "The definition", "assume": "The assumption", "show": "The conclusion"}
#: Topics of `Outcome.learned` that help whoever steers the search. An uncertified suspicion is not sent to authors.
_FOR_THE_TERMINAL = frozenset({"goal", "closest", "suspect", "rejected"})
_LONGEST_REMARK = 200


def witness(problem: Problem, outcome: Outcome) -> Run:
    math = Formulas(problem)
    return listed([math.assignment(name, value) for name, value in (outcome.witness or {}).items()])


def failure(opening: Run, problem: Problem, outcome: Outcome) -> list[Block]:
    """A paragraph that starts with `opening`, and each clause at the witness."""
    if outcome.verdict == "vacuous":
        return [
            paragraph(opening, "We proved that its assumptions cannot all hold.", method(outcome), assurance(outcome))
        ]
    math = Formulas(problem)
    lines = [line for evaluation in outcome.evaluations if (line := _evaluation(evaluation, outcome, math))]
    values = witness(problem, outcome)
    start = joined([opening, values and fill("Take {}.", values)])
    if not lines:
        return [paragraph(start, assurance(outcome))]
    return [Paragraph(start), Bullets(tuple(lines)), Paragraph(assurance(outcome))]


def decisive_line(problem: Problem, outcome: Outcome) -> Run:
    """What goes wrong at the witness, in one sentence."""
    wrong = next((evaluation for evaluation in outcome.evaluations if _is_wrong(evaluation)), None)
    return _evaluation(wrong, outcome, Formulas(problem), repeat_clause=False) if wrong else ()


def _is_wrong(evaluation: Evaluation) -> bool:
    return evaluation.culprit is not None or (evaluation.role != "let" and not evaluation.holds)


def _evaluation(evaluation: Evaluation, outcome: Outcome, math: Formulas, repeat_clause: bool = True) -> Run:
    subject = joined([_SUBJECTS[evaluation.role], math(evaluation.clause) if repeat_clause else ""])
    readings = _readings(evaluation.readings, outcome, math)
    if evaluation.culprit is not None:
        reason = readings and fill(", since {}", readings)
        return fill(
            "In {}, the term {} has no value{}.", _SUBJECTS[evaluation.role].lower(), math(evaluation.culprit), reason
        )
    if evaluation.role == "let":
        return readings and fill("By definition, {}.", readings)
    if evaluation.holds is None:
        return fill("{} has no value.", subject)
    verb = "holds" if evaluation.holds else Styled("strong", "fails")
    if numbers := _in_numbers(evaluation):
        return fill("{} {}: it {} {}.", subject, verb, "reads" if evaluation.holds else "would read", math(numbers))
    return fill("{} {}{}.", subject, verb, readings and fill(": {}", readings))


def _in_numbers(evaluation: Evaluation) -> Comparison | None:
    """The comparison with a value for each side, where all are exact."""
    clause = evaluation.clause
    if not isinstance(clause, Comparison) or not all(reading.exact for reading in evaluation.readings):
        return None
    values: dict[Expr, Expr | None] = {side: side for side in clause.operands if not free_names(side)}
    values |= {reading.term: parsed(reading.value) for reading in evaluation.readings}
    sides: list[Expr] = [value for side in clause.operands if (value := values.get(side)) is not None]
    is_complete = len(sides) == len(clause.operands) and tuple(sides) != clause.operands
    return Comparison(tuple(sides), clause.relations) if is_complete else None


def _readings(readings: Sequence[Reading], outcome: Outcome, math: Formulas) -> Run:
    parts = []
    for reading in readings:
        value = parsed(reading.value)
        is_taken = isinstance(reading.term, Name) and reading.term.name in (outcome.witness or {})
        if value == reading.term or (is_taken and len(readings) == 1):
            continue
        if value is not None and reading.exact:
            parts.append(run(math(Comparison((reading.term, value), ("=",)))))
        else:
            parts.append(run(math(reading.term), " = " if reading.exact else " ≈ ", math.value(reading.value)))
    return listed(parts)


def assurance(outcome: Outcome) -> Run:
    level = {"certified": "The certificate was checked in full", "solver": "The certificate trusts the solver z3"}
    axioms = [Styled("code", axiom) for axiom in outcome.axioms]
    resting = fill(agree(len(axioms), ", and rests on the [axiom|axioms] {}"), listed(axioms)) if axioms else ()
    return fill("{}{}.", level[outcome.assurance], resting) if outcome.assurance else ()


def standing(found: ClaimFinding, triage: Triage) -> Run:
    """For a claim that did not fail."""
    outcome = found.outcome
    if outcome.verdict == "open":
        return joined([_undecided(found), _rejected_witness(outcome)])
    opening: Run = ("We proved this.",)
    if outcome.verdict == "conditional":
        premises = listed([triage.mention_name(name) for name in outcome.assumes])
        opening = fill("We proved this from {}, which we did not prove.", premises)
    caution = "We found no input that meets its assumptions, so it may say nothing." * (
        outcome.assumptions_met is False
    )
    return joined([opening, method(outcome), assurance(outcome), caution, _needless(found), _rejected_witness(outcome)])


def _needless(found: ClaimFinding) -> Run:
    if not found.unneeded:
        return ()
    template = agree(len(found.unneeded), "The [assumption|assumptions] {} [is|are] not needed.")
    return fill(template, listed(list(map(Formulas(found.problem), found.unneeded))))


def method(outcome: Outcome) -> Run:
    remarks = [remark for remark in outcome.explanation if len(remark) <= _LONGEST_REMARK]
    return joined(["In outline:", *map(sentence, remarks)]) if remarks else ()


def _undecided(found: ClaimFinding) -> Run:
    if is_prose(found):
        return ("We have this statement only in prose, so we could check no more than the steps of its proof.",)
    learned = found.outcome.learned
    sentences = ["We neither proved nor refuted this."]
    if found.claim.kind == "cited":
        sentences = ["We take this from the literature, and neither proved nor refuted it."]
    sentences += [sentence(text) for topic, text in learned.items() if topic not in _FOR_THE_TERMINAL]
    if "suspect" in learned and is_ours(found):
        sentences.append("Floating-point tests cast a doubt on it that we could not confirm.")
    # What a crash reports may name a folder of this machine.
    reason = re.sub(r"(?<=crashed) \(.*", "", found.outcome.reason, flags=re.DOTALL)
    return joined([*sentences, sentence(reason)])


def _rejected_witness(outcome: Outcome) -> Run:
    failure = outcome.witness_failure
    return fill("The counterexample that was proposed does not work: {}.", failure.rstrip(".")) if failure else ()


def steps(found: ClaimFinding) -> list[Block]:
    """The written proof with a verdict on each step, and the witness against each step that fails."""
    if not found.steps:
        return []
    math = Formulas(found.problem)
    items = [run(step_formula(step.clause, math), " — ", BADGES[step.outcome.verdict]) for step in found.steps]
    blocks: list[Block] = [paragraph("The argument, step by step:"), Bullets(tuple(items), numbered=True)]
    for number, step in enumerate(found.steps, start=1):
        if step.is_gap:
            trouble = "is false" if step.outcome.verdict == "refuted" else "has a term without a value"
            blocks += failure(run(Styled("strong", f"Step {number} {trouble}.")), step.problem, step.outcome)
    return blocks
