"""The text of the claims file. Only names, places, quotes and `uses` are live; every guess is a comment."""

import re
import textwrap
import unicodedata

from lemmacheck.claims.syntax.reading.lexer import KEYWORDS, OPENING_WORDS
from lemmacheck.formats.latex.dependencies import Uses
from lemmacheck.formats.latex.drafts import draft
from lemmacheck.formats.latex.outline import Paper, Statement

MAX_QUOTE = 4000

_HEADER = """\
# Imported from LaTeX. The commented clauses are drafts, not the authors' statements: compare each with its quote,
# fill in every ?, and uncomment what is right. Until it has a `show`, a claim is open."""


def claims_text(paper: Paper, uses: Uses, source: str) -> str:
    names = _names(list(uses))
    title = _one_line(re.sub(r"\\\\|~", " ", paper.title))
    blocks = [_HEADER, (f'paper "{title}"\n' if title else "") + f'source "{_one_line(source)}"']
    for statement in paper.statements:
        blocks.append(_claim(statement, uses, names) if statement.is_claim else _background(statement))
    return "\n\n".join(blocks) + "\n"


def _claim(statement: Statement, uses: Uses, names: dict[Statement, str]) -> str:
    title = _one_line(statement.title)
    lines = [
        f"{statement.kind} {names[statement]}" + (f' "{title}"' if title else ""),
        f'at "{_one_line(statement.at)}"  # {_origin(statement)}',
        f'quote "{_one_line(statement.text)}"',
    ]
    if uses[statement]:
        lines.append(f"uses {', '.join(names[used] for used in uses[statement])}")
    return "\n  ".join([*lines, *(f"# {clause}" for clause in draft(statement))])


def _background(statement: Statement) -> str:
    """A definition or remark claims nothing, but the encoder needs it at hand."""
    title = f" ({statement.title})" if statement.title else ""
    lines = [f"{_one_line(statement.at + title)}: {_origin(statement)}", *textwrap.wrap(_one_line(statement.text), 116)]
    return "# " + "\n#   ".join(lines)


def _origin(statement: Statement) -> str:
    return _one_line(statement.place + (rf", \label{{{statement.label}}}" if statement.label else ""))


def _names(claims: list[Statement]) -> dict[Statement, str]:
    """From the label, which outlasts a renumbering, or else from the number."""
    names, taken = {}, {*KEYWORDS, *OPENING_WORDS}
    for claim in claims:
        stem = _identifier(claim.label) or _identifier(claim.at).lower() or "claim"
        if stem[0].isdigit():
            stem = f"claim_{stem}"
        name, count = stem, 1
        while name.lower() in taken:
            count += 1
            name = f"{stem}_{count}"
        taken.add(name.lower())
        names[claim] = name
    return names


def _identifier(text: str) -> str:
    unaccented = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return "_".join(re.findall("[A-Za-z0-9]+", unaccented))[:60]


def _one_line(text: str) -> str:
    """Fit for a string or a comment. Strings have no escapes, so a straight quote becomes an umlaut or a curly one."""
    text = re.sub(r'\\"(?:\{([A-Za-z])\}|([A-Za-z]))', lambda found: (found[1] or found[2]) + "\u0308", text)
    text = unicodedata.normalize("NFC", " ".join(text.split())).replace('"', "”")
    text = "".join(filter(str.isprintable, text[:MAX_QUOTE])) + " […]" * (len(text) > MAX_QUOTE)
    return text.strip()
