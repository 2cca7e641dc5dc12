"""Boxes as MathML Core, which browsers draw with no script and no download."""

from dataclasses import dataclass, replace
from html import escape

from lemmacheck.reports.typesetting import boxes
from lemmacheck.reports.typesetting.boxes import Box, Row, Symbol

#: The space before and after a symbol, in ems.
_SPACING = {
    "ordinary": (0, 0),
    "binary": (0.22, 0.22),
    "relation": (0.28, 0.28),
    "punctuation": (0, 0.17),
    "large": (0, 0.17),
    "operator": (0.08, 0.12),
}
_MARKS = {"hat": "^", "tilde": "~", "bar": "¯", "vec": "→", "dot": "˙", "ddot": "¨", "check": "ˇ", "overline": "‾"}


def formula(row: Row, displayed: bool = False) -> str:
    """Browsers break no line inside a `math` element, so there is one for each stretch between two possible breaks."""
    stretches: list[list[Box]] = [[]]
    for box in row:
        stretches[-1].append(box)
        if box == boxes.WIDE or (isinstance(box, Symbol) and box.role in ("binary", "relation")):
            stretches.append([])
    speller, style = _Speller(displayed), ' displaystyle="true"' if displayed else ""
    return "".join(f"<math{style}>{speller.row(tuple(stretch))}</math>" for stretch in stretches if stretch)


@dataclass(frozen=True)
class _Speller:
    displayed: bool
    in_script: bool = False

    def row(self, row: Row) -> str:
        return self._box(row[0]) if len(row) == 1 else f"<mrow>{''.join(map(self._box, row))}</mrow>"

    def _box(self, box: Box) -> str:
        match box:
            case boxes.Letters(font=font) if font:
                return f'<mi mathvariant="normal">{escape(box.in_font)}</mi>'
            case boxes.Letters(text) if not text.strip("0123456789."):
                return f"<mn>{text}</mn>"
            case boxes.Letters(text, italic) if len(text) == 1:
                is_upright = not italic or "Α" <= text <= "Ω"
                return f'<mi mathvariant="normal">{escape(text)}</mi>' if is_upright else f"<mi>{escape(text)}</mi>"
            case boxes.Letters(text, italic):
                return f'<mi class="word">{escape(text)}</mi>' if italic else f"<mi>{escape(text)}</mi>"
            case boxes.Words(text):
                return f"<mtext>{escape(text)}</mtext>"
            case Symbol(text, role):
                before, after = _SPACING["ordinary" if self.in_script else role]
                return f'<mo lspace="{before}em" rspace="{after}em" stretchy="false">{escape(text)}</mo>'
            case boxes.Space(wide):
                return f'<mspace width="{0.33 if wide else 0.17}em"></mspace>'
            case boxes.Fraction(numerator, denominator):
                return f"<mfrac>{self.row(numerator)}{self.row(denominator)}</mfrac>"
            case boxes.Root(body):
                return f"<msqrt>{self.row(body)}</msqrt>"
            case boxes.Accent("underline", body):
                return f'<munder accentunder="true">{self.row(body)}<mo>_</mo></munder>'
            case boxes.Accent(mark, body):
                return f'<mover accent="true">{self.row(body)}<mo>{_MARKS[mark]}</mo></mover>'
            case boxes.Scripts():
                return self._scripts(box)
            case boxes.Fenced(opening, body, closing):
                grows = boxes.is_tall(body) and (self.displayed or any(isinstance(part, boxes.Grid) for part in body))
                fence = f'<mo lspace="0" rspace="0" stretchy="{str(grows).lower()}">{{}}</mo>'
                return f"<mrow>{fence.format(opening)}{self.row(body)}{fence.format(closing)}</mrow>"
        cell = "<mtd>{}</mtd>" if box.centred else '<mtd class="left">{}</mtd>'
        rows = ("".join(cell.format(self.row(entry)) for entry in row) for row in box.rows)
        return f"<mtable>{''.join(f'<mtr>{row}</mtr>' for row in rows)}</mtable>"

    def _scripts(self, box: boxes.Scripts) -> str:
        base, small = box.base, replace(self, displayed=False, in_script=True)
        scripts = "".join(small.row(script) for script in (box.below, box.above) if script)
        as_limits = self.displayed and isinstance(base, Symbol) and base.role == "large" and base.text != "∫"
        below, above = ("under", "over") if as_limits else ("sub", "sup")
        tag = f"m{below * bool(box.below)}{above * bool(box.above)}"
        return f"<{tag}>{self._box(base)}{scripts}</{tag}>"
