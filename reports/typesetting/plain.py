"""Boxes as one line of Unicode text, for a terminal."""

import re

from lemmacheck.reports.typesetting import boxes, tex_math, tex_text
from lemmacheck.reports.typesetting.boxes import Box, Row

_MARKS = {"hat": "\u0302", "tilde": "\u0303", "vec": "\u20d7", "dot": "\u0307", "ddot": "\u0308", "check": "\u030c"}


def title(source: str) -> str:
    """A formula that cannot be typeset whole stays as it was typed."""
    pieces = []
    for kind, text in tex_text.spans(source):
        if kind not in ("formula", "display"):
            pieces.append(text)
        else:
            pieces.append("; ".join(map(line, tex_math.lines(text))) if tex_math.is_whole(text) else f"${text}$")
    return re.sub(" +", " ", "".join(pieces)).strip(" ")


def line(row: Row) -> str:
    """Spaces set off relations, words and scripts, but never stand inside brackets or before a comma."""
    return re.sub(r"(?<=[(\[]) | (?=[)\],/])", "", " ".join("".join(map(_text, row)).split()))


def _operand(row: Row) -> str:
    text = line(row)
    is_atom = len(row) == 1 and isinstance(row[0], boxes.Letters | boxes.Words | boxes.Symbol | boxes.Fenced)
    return text if is_atom or text.isdigit() else f"({text})"


def _text(box: Box) -> str:
    match box:
        case boxes.Letters(text, font=font):
            return box.in_font if font == "double-struck" and len(text) == 1 else text
        case boxes.Symbol(text, "relation" | "operator"):
            return f" {text} "
        case boxes.Symbol(text, "punctuation"):
            return f"{text} "
        case boxes.Symbol(text) | boxes.Words(text):
            return text
        case boxes.Fraction(numerator, denominator):
            return f"{_operand(numerator)}/{_operand(denominator)} "
        case boxes.Root(body):
            return f"√{_operand(body)}"
        case boxes.Accent(mark, body):
            return _operand(body) + _MARKS.get(mark, "\u0332" if mark == "underline" else "\u0304")
        case boxes.Scripts(base, below, above):
            scripts = (sign + _operand(row) for sign, row in (("_", below), ("^", above)) if row)
            return _text(base).rstrip() + "".join(scripts) + " "
        case boxes.Fenced(opening, body, closing):
            return opening + line(body) + closing
        case boxes.Grid(rows):
            return "; ".join(", ".join(map(line, cells)) for cells in rows)
    return " "
