"""Boxes as LaTeX, in two dialects: for pdflatex, and for MathJax behind Markdown.

Markdown is read first, and eats a backslash before punctuation, `|`, `*`, `<` and a pair of `_`. So its dialect has
only commands made of letters, and spaces around `_`.
"""

import re
import unicodedata
from dataclasses import dataclass

from lemmacheck.reports.typesetting import boxes, tex_text
from lemmacheck.reports.typesetting.boxes import Box, Row, Symbol
from lemmacheck.reports.typesetting.names import GREEK
from lemmacheck.reports.typesetting.symbols import SYMBOLS

_COMMANDS = GREEK | {command: symbol.text for command, symbol in reversed(SYMBOLS.items())}
_SYMBOLS = {symbol: rf"\{command}" for command, symbol in _COMMANDS.items()} | {
    "−": "-",
    "·": r"\cdot",
    "ℝ": r"\mathbb{R}",
    "ℤ": r"\mathbb{Z}",
    "ℕ": r"\mathbb{N}",
    "𝟏": r"\mathbf{1}",
    "#": r"\mathrm{card}",
    **{word: rf"\{word}" for word in ("max", "min", "sup", "inf")},
}
_BARS = {"|": "vert", "‖": "Vert"}

_IN_TEXT = {
    **{special: rf"\{special}" for special in "#%&"},
    **{special: rf"\ensuremath{{\{special}}}" for special in "{}"},
    # The default font has other glyphs in these places.
    **{special: rf"\texttt{{\upshape\char{ord(special)}}}" for special in '\\^~"$'},
    **{special: rf"\ensuremath{{{special}}}" for special in "<>|"},
    "_": r"\_\allowbreak{}",
    "`": r"\`{}",
    "[": "{[}",
    "]": "{]}",
    "\xa0": "~",
    "…": r"\ldots{}",
    "“": "{``}",
    "”": r"\textquotedblright{}",
    "‘": "{`}",
    "’": "{'}",
    "–": r"\textendash{}",
    "—": r"\textemdash{}",
    **{letter: rf"\{name}{{}}" for name, letter in tex_text.LETTERS.items()},
}
_ACCENTS = {accent: command for command, accent in tex_text.ACCENTS.items()}
_FONTS = {"bold": "mathbf", "script": "mathcal", "double-struck": "mathbb", "fraktur": "mathfrak"}


def text(plain: str) -> str:
    """Any text, for pdflatex without packages. What its fonts lack goes to `\\lcchar`, with its code point."""
    characters = map(_character, unicodedata.normalize("NFC", plain))
    return re.sub("(?<=[-'])(?=[-'])", "{}", "".join(characters))


def _character(character: str) -> str:
    if character in _IN_TEXT:
        return _IN_TEXT[character]
    if character.isascii():
        return character
    if character in _SYMBOLS:
        return rf"\ensuremath{{{_SYMBOLS[character]}}}"
    kind, plain = unicodedata.decomposition(character).partition(" ")[0], unicodedata.normalize("NFKD", character)
    if kind in ("<super>", "<sub>"):
        return rf"\ensuremath{{{{}}{'^' if kind == '<super>' else '_'}{{\mbox{{\scriptsize {text(plain)}}}}}}}"
    if len(plain) == 2 and plain[0].isascii() and plain[1] in _ACCENTS:
        return rf"\{_ACCENTS[plain[1]]}{{{plain[0]}}}"
    return rf"\lcchar{{{character}}}{{{ord(character):04X}}}"


def formula(row: Row, displayed: bool = False, for_markdown: bool = False) -> str:
    # Markdown would make a link of `www.`, even in a formula.
    return _Speller(displayed, for_markdown).row(row).replace("www.", "www{}.")


@dataclass(frozen=True)
class _Speller:
    displayed: bool
    for_markdown: bool

    def row(self, row: Row) -> str:
        spelled = ""
        for part in map(self._box, row):
            needs_space = part[:1].isalpha() and re.search(r"\\[A-Za-z]+$", spelled[-30:])
            spelled += f" {part}" if needs_space else part
        return spelled

    def _box(self, box: Box) -> str:
        match box:
            case boxes.Letters(letters, italic, font) if font:
                command = "boldsymbol" if italic or not letters.isascii() else _FONTS[font]
                return rf"\{command}{{{_SYMBOLS.get(letters, letters)}}}"
            case boxes.Letters(letters, italic):
                return self._letters(letters, italic)
            case boxes.Words(words):
                return self._words(words)
            case Symbol(",") if not self.for_markdown:
                return r",\penalty900\relax"
            case Symbol(word, role) if word.isalnum() and word not in _SYMBOLS:
                return rf"\mathop{{\mathrm{{{word}}}}}" + r"\nolimits" * (role != "large")
            case Symbol(symbol):
                return _SYMBOLS.get(symbol, symbol)
            case boxes.Space(wide):
                if self.for_markdown:
                    return r"\ " if wide else r"\thinspace"
                return r"\penalty500\ " if wide else r"\,"
            case boxes.Fraction(numerator, denominator):
                return rf"\frac{{{self.row(numerator)}}}{{{self.row(denominator)}}}"
            case boxes.Root(body):
                return rf"\sqrt{{{self.row(body)}}}"
            case boxes.Accent(mark, body):
                return rf"{{\{mark}{{{self.row(body)}}}}}"
            case boxes.Scripts(base, below, above):
                low = " _ " if self.for_markdown else "_"
                spelled = self._box(base) + (f"{low}{{{self.row(below)}}}" if below else "")
                return spelled + (f"^{{{self.row(above)}}}" if above else "")
            case boxes.Fenced():
                return self._fenced(box)
        columns = ("c" if box.centred else "l") * len(box.rows[0])
        lines = (r" \cr " if self.for_markdown else r" \\ ").join(" & ".join(map(self.row, row)) for row in box.rows)
        return rf"\begin{{array}}{{{columns}}} {lines} \end{{array}}"

    def _fenced(self, box: boxes.Fenced) -> str:
        opening, closing = (
            rf"\{side}{_BARS[fence]}" if fence in _BARS else _SYMBOLS.get(fence, fence)
            for side, fence in (("l", box.opening), ("r", box.closing))
        )
        if not opening and not closing:
            return f"{{{self.row(box.body)}}}"
        if boxes.is_tall(box.body) and (self.displayed or any(isinstance(part, boxes.Grid) for part in box.body)):
            opening, closing = rf"\left{opening or '.'}", rf"\right{closing or '.'}"
        body = self.row(box.body)
        return f"{opening}{' ' * (opening[-1:].isalpha() and body[:1].isalpha())}{body}{closing}"

    def _letters(self, letters: str, italic: bool) -> str:
        if letters in GREEK.values():
            return _SYMBOLS[letters]
        if re.fullmatch("[0-9.]+", letters) or (italic and re.fullmatch("[A-Za-z]", letters)):
            return letters
        if re.fullmatch("[A-Za-z0-9]+", letters):
            return rf"\{'mathit' if italic else 'mathrm'}{{{letters}}}"
        return self._words(letters)

    def _words(self, words: str) -> str:
        if not self.for_markdown:
            return rf"\text{{{text(words)}}}"
        # No escape inside \text survives Markdown, and a bare `_` is an error there. A character's number is safe.
        runs = re.findall(r"((?:[^\W_]|[- ,.:()“”…])+)|(.)", words)
        return "".join(rf"\text{{{safe}}}" if safe else rf"\unicode{{{ord(other)}}}" for safe, other in runs)
