"""The findings as a piece of HTML for a notebook, with their mathematics in MathML."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from html import escape

from lemmacheck.claims.syntax.grammar import room_to_recurse
from lemmacheck.claims.syntax.printing import show
from lemmacheck.reports.appendix.document import Display, Inline, Math, Paragraph, Run, Styled
from lemmacheck.reports.appendix.prose import joined, run
from lemmacheck.reports.appendix.statements import Formulas, Statements, step_formula
from lemmacheck.reports.findings import ESTABLISHED, ClaimFinding
from lemmacheck.reports.outcome import Outcome
from lemmacheck.reports.typesetting import mathml
from lemmacheck.reports.typesetting.text import printable

#: A browser would choke on thousands of formulas.
_MOST_CLAIMS = 100
_GREEN, _RED, _AMBER = "#2e9e5b", "#d9463e", "#c98a12"


def render(claims: Sequence[ClaimFinding]) -> str:
    with room_to_recurse():
        cards = "".join(map(_card, claims[:_MOST_CLAIMS]))
    counts = ", ".join(f"{count} {label}" for label, count in Counter(found.label for found in claims).items())
    shown = f" The first {_MOST_CLAIMS} are shown." if len(claims) > _MOST_CLAIMS else ""
    summary = f"<p>{len(claims)} claims: {counts}.{shown}</p>" if len(claims) > 1 else ""
    return f'<div class="tex2jax_ignore mathjax_ignore">{cards}{summary}</div>'


def _card(found: ClaimFinding) -> str:
    colour = _RED if found.failed else _GREEN if found.verdict in ESTABLISHED and not found.gaps else _AMBER
    verdict = found.label + (" (trusts z3)" if found.outcome.assurance == "solver" else "")
    parts = [
        f'<p><b style="color: {colour}">{verdict}</b> <code>{_text(found.name)}</code> {_text(found.claim.title)}</p>'
    ]
    for block in Statements()(found.problem).blocks:
        match block:
            case Paragraph(words):
                parts.append(f"<p>{_run(words)}</p>")
            case Display(math):
                parts.append(f'<p style="margin-left: 2em">{mathml.formula(math.laid_out(True), displayed=True)}</p>')
    parts += (f"<p><b>{topic}:</b> {_run(words)}</p>" for topic, words in _evidence(found) if any(words))
    return f'<div style="border-left: 3px solid {colour}; padding-left: 0.8em; margin: 0.8em 0">{"".join(parts)}</div>'


def _evidence(found: ClaimFinding) -> Iterator[tuple[str, Run]]:
    outcome, math = found.outcome, Formulas(found.problem)
    yield "Witness", _witness(outcome, math)
    for evaluation in outcome.evaluations:
        if evaluation.culprit is not None:
            yield "No value", (math(evaluation.culprit),)
        elif evaluation.holds is False:
            readings = [
                run(math(reading.term), " = " if reading.exact else " ≈ ", math.value(reading.value))
                for reading in evaluation.readings
                if show(reading.term) != reading.value
            ]
            yield "There", joined(readings, ", ")
    yield "Assumes", (", ".join(outcome.assumes),)
    if outcome.assumptions_met is False:
        yield "Caution", ("no input that meets the assumptions was found",)
    if outcome.verdict == "open":
        yield "Reason", (" ".join([outcome.reason, *outcome.learned.values()]),)
    for step in found.steps:
        math = Formulas(step.problem)
        claimed, witness = step_formula(step.clause, math), _witness(step.outcome, math)
        yield f"Line {step.line}, {step.outcome.verdict}", joined([claimed, witness], " at ")
    yield "Gaps", (", ".join(found.gaps),)
    for repair in found.repairs or ():
        standing = "Proved" if repair.outcome.verdict == "proved" else "Unproved"
        yield f"{standing} repair", (Styled("code", repair.change),)


def _witness(outcome: Outcome, math: Formulas) -> Run:
    return joined([math.assignment(name, value) for name, value in (outcome.witness or {}).items()], ", ")


def _run(words: Run) -> str:
    return "".join(map(_inline, words))


def _inline(inline: Inline) -> str:
    if isinstance(inline, Math):
        return mathml.formula(inline.laid_out())
    return f"<code>{_text(inline.text)}</code>" if isinstance(inline, Styled) else _text(str(inline))


def _text(text: str) -> str:
    """Notebooks run MathJax over their outputs, and it finds no formula whose delimiter has an element to itself."""
    return re.sub(r"[$\\]", r"<span>\g<0></span>", escape(printable(text)))
