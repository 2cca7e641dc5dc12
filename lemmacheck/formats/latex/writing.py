"""The text of the claims file. Only names, places, quotes and `uses` are live; every guess is a comment."""

import re
import textwrap
import unicodedata

from lemmacheck.claims.syntax.reading.lexer import KEYWORDS, OPENING_WORDS
from lemmacheck.formats.latex.dependencies import Uses
from lemmacheck.formats.latex.derivations.context import Context
from lemmacheck.formats.latex.drafts import Draft, StepDraft, draft_statement, draft_steps
from lemmacheck.formats.latex.expanding import Source
from lemmacheck.formats.latex.outline import Paper, Statement

MAX_QUOTE = 4000

_HEADER = """\
# Imported from LaTeX. The commented clauses and steps are drafts, not the authors' statements: compare each with the
# paper, and uncomment what is right. Until it has a `show`, a claim is open."""


def claims_text(paper: Paper, uses: Uses, source: Source, name: str) -> str:
    context, names = Context(source.text, paper), _Names()
    for claim in uses:
        names.of(claim)
    steps: dict[Statement | None, list[StepDraft]] = {}
    for step in draft_steps(context):
        steps.setdefault(step.owner if step.owner in uses else None, []).append(step)
    title = _one_line(re.sub(r"\\\\|~", " ", paper.title))
    blocks = [_HEADER, (f'paper "{title}"\n' if title else "") + f'source "{_one_line(name)}"']

    def step_blocks(owner: Statement | None) -> dict[str, str]:
        stem, used = (names.of(owner), uses[owner]) if owner else ("", [])
        found = {names.new(f"{stem}_step_{n}".lstrip("_")): step for n, step in enumerate(steps.get(owner, []), 1)}
        return {
            name: _step(name, step, source.place(step.offset), [names.of(each) for each in used if each in step.cited])
            for name, step in found.items()
        }

    for statement in paper.statements:
        if statement.is_claim:
            own = step_blocks(statement)
            used = [names.of(each) for each in uses[statement]]
            blocks += [_claim(statement, names.of(statement), used, draft_statement(statement, context), list(own))]
            blocks += own.values()
        else:
            blocks.append(_background(statement))
    return "\n\n".join([*blocks, *step_blocks(None).values()]) + "\n"


def _claim(statement: Statement, name: str, used: list[str], draft: Draft, steps: list[str]) -> str:
    title = _one_line(statement.title)
    lines = [
        f"{statement.kind} {name}" + (f' "{title}"' if title else ""),
        f'at "{_one_line(statement.at)}"  # {_origin(statement)}',
        f'quote "{_one_line(statement.text)}"',
        *_uses(used),
    ]
    return "\n  ".join([*lines, *(f"# {line}" for line in (*_draft(draft), *_uses(steps)))])


def _step(name: str, step: StepDraft, place: str, used: list[str]) -> str:
    at = f'"Proof of {_one_line(step.owner.at)}"  # {_one_line(place)}' if step.owner else f'"{_one_line(place)}"'
    return "\n#   ".join([f"# step {name}", f"at {at}", "encoding reconstructed", *_uses(used), *_draft(step.draft)])


def _uses(names: list[str]) -> list[str]:
    return [f"uses {', '.join(names)}"] if names else []


def _draft(draft: Draft) -> list[str]:
    """A remark stays a comment when the draft is uncommented."""
    return [*(f"# {_one_line(remark)}" for remark in draft.remarks), *draft.clauses]


def _background(statement: Statement) -> str:
    """A definition or remark claims nothing, but the encoder needs it at hand."""
    title = f" ({statement.title})" if statement.title else ""
    lines = [f"{_one_line(statement.at + title)}: {_origin(statement)}", *textwrap.wrap(_one_line(statement.text), 116)]
    return "# " + "\n#   ".join(lines)


def _origin(statement: Statement) -> str:
    return _one_line(statement.place + (rf", \label{{{statement.label}}}" if statement.label else ""))


class _Names:
    def __init__(self) -> None:
        self._names: dict[Statement, str] = {}
        self._taken = {*KEYWORDS, *OPENING_WORDS}

    def of(self, claim: Statement) -> str:
        """From the label, which outlasts a renumbering, or else from the number."""
        if claim not in self._names:
            stem = _identifier(claim.label) or _identifier(claim.at).lower() or "claim"
            self._names[claim] = self.new(f"claim_{stem}" if stem[0].isdigit() else stem)
        return self._names[claim]

    def new(self, stem: str) -> str:
        name, count = stem, 1
        while name.lower() in self._taken:
            count += 1
            name = f"{stem}_{count}"
        self._taken.add(name.lower())
        return name


def _identifier(text: str) -> str:
    unaccented = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return "_".join(re.findall("[A-Za-z0-9]+", unaccented))[:60]


def _one_line(text: str) -> str:
    """Fit for a string or a comment. Strings have no escapes, so a straight quote becomes an umlaut or a curly one."""
    text = re.sub(r'\\"(?:\{([A-Za-z])\}|([A-Za-z]))', lambda found: (found[1] or found[2]) + "\u0308", text)
    text = unicodedata.normalize("NFC", " ".join(text.split())).replace('"', "”")
    text = "".join(filter(str.isprintable, text[:MAX_QUOTE])) + " […]" * (len(text) > MAX_QUOTE)
    return text.strip()
