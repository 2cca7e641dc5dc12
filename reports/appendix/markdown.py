"""Markdown that survives OpenReview, which has no pictures and no HTML, and runs MathJax on what Markdown leaves."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from lemmacheck.reports.appendix import document
from lemmacheck.reports.appendix.document import Badge, Block, Document, Inline, Link, Math, Run, Styled
from lemmacheck.reports.typesetting import latex
from lemmacheck.reports.typesetting.text import printable

_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "`": "&#96;"}
_SPECIAL = re.compile(r"[$\\]+|[&<>`*\[\]|~#]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|(?<=\S)@")


def write(appendix: Document) -> str:
    return "\n\n".join(_blocks(appendix.blocks)) + "\n"


def _blocks(blocks: Iterable[Block]) -> Iterator[str]:
    for block in blocks:
        match block:
            case document.Heading(level, text, badge, _, byline):
                yield f"{'#' * level} {_run(text)}" + (f" — {badge.text}" if badge else "")
                if byline:
                    yield _line(byline)
            case document.Paragraph(run):
                yield _line(run)
            case document.Display(math):
                yield f"$${latex.formula(math.laid_out(True), displayed=True, for_markdown=True)}$$"
            case document.Bullets(items, numbered):
                yield "\n".join(
                    f"{f'{n}.' if numbered else '-'} {_line(item)}" for n, item in enumerate(items, start=1)
                )
            case document.Table(header, _, rows):
                cells = [header, ["---"] * len(header), *([_run(cell) for cell in row] for row in rows)]
                yield "\n".join(f"| {' | '.join(row)} |" for row in cells)
            case document.Listing(lines):
                yield "\n".join(f"    {printable(line)}" for line in lines)
            case document.Figure(_, _, in_words):
                yield from _blocks(in_words)
            case document.Inset(inside):
                yield "\n>\n".join("> " + text.replace("\n", "\n> ") for text in _blocks(inside))


def _line(run: Run) -> str:
    """Text at the start of a line must not begin a list or a rule."""
    return re.sub(r"^(\d*)([-+=.)])", r"\1\\\2", _run(run).strip())


def _run(run: Run) -> str:
    """Two formulas that touch would read as the start of a display."""
    parts = list(map(_inline, run))
    return "".join(" " * (last.endswith("$") and part.startswith("$")) + part for last, part in pairwise(["", *parts]))


def _inline(inline: Inline) -> str:
    match inline:
        case Math():
            return f"${latex.formula(inline.laid_out(), for_markdown=True)}$"
        case Link(content):
            return _run(content)
        case Badge(text):
            return f"**{text}**"
        case Styled("code", text):
            fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
            padding = " " * (len(fence) > 1)
            return f"{fence}{padding}{printable(text)}{padding}{fence}"
        case Styled(style, text):
            mark = "**" if style == "strong" else "*"
            return re.sub(r"\S(?:.*\S)?", lambda words: f"{mark}{words[0]}{mark}", _text(text))
    return _text(inline)


def _text(text: str) -> str:
    """No escape hides `$` or a backslash from both Markdown and MathJax, but both leave code alone."""
    return _SPECIAL.sub(
        lambda match: f"`{match[0]}`" if match[0][0] in "$\\" else _ENTITIES.get(match[0], f"\\{match[0]}"),
        printable(text),
    )
