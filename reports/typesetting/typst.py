"""Boxes as typst's mathematics. Every character is escaped or inside a string, so none can be markup."""

from lemmacheck.reports.typesetting import boxes
from lemmacheck.reports.typesetting.boxes import Box, Row, Symbol

_MARKS = {"bar": "macron", "vec": "arrow", "ddot": "dot.double", "check": "caron"}


def string(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def formula(row: Row) -> str:
    return "".join(map(_box, row)) or '""'


def _box(box: Box) -> str:
    match box:
        case boxes.Letters(font=font) if font:
            return f"upright({_escaped(box.in_font)})"
        case boxes.Letters(text) if text.isascii() and text.isdigit():
            return f"upright({text})"
        case boxes.Letters(text, italic):
            is_italic = italic and not "Α" <= text <= "Ω"
            return f"{'italic' if is_italic else 'upright'}({' '.join(map(_escaped, text))})"
        case boxes.Words(text):
            return f'class("normal", #box({string(text)}))'
        case Symbol(text, role) if text.isascii() and text.isalnum():
            return f"op({string(text)}, limits: #{str(role == 'large').lower()})"
        case Symbol(text, "ordinary"):
            return f'class("normal", {_escaped(text)})'
        case Symbol(text):
            return _escaped(text)
        case boxes.Space(wide):
            return f"#h({0.33 if wide else 0.17}em);"
        case boxes.Fraction(numerator, denominator):
            return f"frac({formula(numerator)}, {formula(denominator)})"
        case boxes.Root(body):
            return f"sqrt({formula(body)})"
        case boxes.Accent(mark, body):
            return f"{_MARKS.get(mark, mark)}({formula(body)})"
        case boxes.Scripts(base, below, above):
            scripts = "".join(f", {side}: {formula(row)}" for side, row in (("b", below), ("t", above)) if row)
            return f"attach({_box(base)}{scripts})"
        case boxes.Fenced(opening, body, closing):
            ends = [
                f'class("{side}", {_escaped(end)})' if end else ""
                for side, end in (("opening", opening), ("closing", closing))
            ]
            inside = f"{ends[0]} {formula(body)} {ends[1]}"
            return f"lr({inside})" if boxes.is_tall(body) else f"lr({inside}, size: #1em)"
    rows = "; ".join(", ".join(map(formula, row)) for row in box.rows)
    grid = f"mat(delim: #none, align: #{'center' if box.centred else 'left'}, column-gap: #1em, {rows})"
    return grid if box.centred else f"display({grid})"


def _escaped(character: str) -> str:
    return f"\\u{{{ord(character):x}}}"
