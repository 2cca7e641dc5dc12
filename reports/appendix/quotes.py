"""The text of a claims file in the appendix. Its LaTeX is read into our own boxes, and is never passed on."""

import re

from lemmacheck.reports.appendix.document import Block, Bullets, Display, Inline, Math, Paragraph, Run, Styled
from lemmacheck.reports.appendix.prose import fill, joined, run
from lemmacheck.reports.typesetting import tex_math, tex_text
from lemmacheck.reports.typesetting.tex_text import Span

#: In characters of LaTeX.
_OPENING = 110


def phrase(source: str) -> Run:
    """A title, on one line."""
    return _trimmed(tuple(inline for span in tex_text.spans(source) for inline in _inline(span)))


def opening(source: str) -> Run:
    """The first words of a quote, in quotation marks. It is cut between words, and before any display or list."""
    kept: list[Inline] = []
    room, is_cut = _OPENING, False
    for span in tex_text.spans(source):
        if is_cut := span.kind in ("display", "item") or len(span.text) > room:
            if span.kind in ("plain", "emphasis", "strong"):
                kept += _inline(span._replace(text=span.text[:room].rpartition(" ")[0]))
            break
        kept += _inline(span)
        room -= len(span.text) // 2 if span.kind == "formula" else len(span.text)
    return fill("“{}{}”", text, " …" * is_cut) if (text := _trimmed(tuple(kept))) else ()


def words(source: str) -> str:
    """A title without its formulas, for where only plain text can stand."""
    kept = ("…" if kind in ("formula", "display") else text for kind, text in tex_text.spans(source))
    return "".join(kept).strip()


def passage(source: str) -> list[Block]:
    """A quote, with its displays and lists. Inside an item of a list, a display runs on."""
    blocks: list[Block] = []
    pending: list[Inline] = []
    is_item = is_numbered = False
    for span in (*tex_text.spans(source), Span("break")):
        if span.kind not in ("item", "break") and (is_item or span.kind != "display"):
            pending += _inline(span)
            continue
        if (text := _trimmed(tuple(pending))) and is_item:
            earlier = blocks.pop() if blocks and isinstance(blocks[-1], Bullets) else None
            blocks.append(Bullets((*(earlier.items if isinstance(earlier, Bullets) else ()), text), is_numbered))
        elif text:
            blocks.append(Paragraph(text))
        blocks += [Display(Math(line)) for line in tex_math.lines(span.text) if span.kind == "display"]
        pending, is_item, is_numbered = [], span.kind == "item", "enum" in span.text
    return blocks


def remark(source: str) -> Run:
    """The referee's own words lose nothing: a formula between dollars is typeset if all of it can be."""
    parts = re.split(tex_text.FORMULA, source)
    typeset = [
        part if position % 2 == 0 else _formula(part) if tex_math.is_whole(part) else f"${part}$"
        for position, part in enumerate(parts)
    ]
    return _trimmed(run(*typeset))


def _formula(source: str) -> Run:
    return joined(map(Math, tex_math.lines(source)))


def _inline(span: Span) -> Run:
    match span:
        case Span("formula", text):
            return _formula(text)
        case Span("display", text):
            return run(" ", _formula(text), " ")
        case Span("plain", text):
            return (text,)
        case Span("emphasis" | "strong" | "code" as style, text):
            return (Styled(style, text),)
    return (" ",)


def _trimmed(inlines: Run) -> Run:
    parts = list(run(inlines))
    for position, strip in ((0, str.lstrip), (-1, str.rstrip)) if parts else ():
        if isinstance(text := parts[position], str):
            parts[position] = strip(text)
    return run(*parts)
