"""A recursive-descent reader of TeX's mathematics, into boxes. It knows a fixed list of commands and expands none."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import replace
from typing import get_args

from lemmacheck.reports.typesetting import boxes, tex_text
from lemmacheck.reports.typesetting.boxes import THIN, WIDE, Box, Fenced, Font, Grid, Letters, Row, Scripts, Symbol
from lemmacheck.reports.typesetting.names import GREEK
from lemmacheck.reports.typesetting.symbols import SYMBOLS
from lemmacheck.reports.typesetting.text import printable

OMITTED = boxes.Words(tex_text.OMISSION)
#: TeX and typst give up on deep nesting.
_DEEPEST = 12

_TOKEN = re.compile(r"\s*(\\(?:begin|end)\s*\{[^{}]*\}|\\[A-Za-z]+\*?|\\.|.|$)", re.DOTALL)
_CHARACTERS: dict[str, Box] = {
    **{symbol.text: symbol for symbol in SYMBOLS.values()},
    **{character: Symbol(character) for character in "()/!?."},
    **{character: Symbol(character, "relation") for character in "=:"},
    **{character: Symbol(character, "punctuation") for character in ",;"},
    "+": Symbol("+", "binary"),
    "-": Symbol("−", "binary"),
    "−": Symbol("−", "binary"),
    "*": SYMBOLS["ast"],
    "·": SYMBOLS["cdot"],
    "~": WIDE,
}
_COMMANDS: dict[str, Row] = {
    **{name: (symbol,) for name, symbol in SYMBOLS.items()},
    **{name: (Symbol(name, "large"),) for name in "max min sup inf lim limsup liminf argmax argmin".split()},  # noqa: SIM905
    **{
        name: (Symbol(name, "operator"),)
        for name in """log ln lg exp sin cos tan cot sec csc sinh cosh tanh coth arcsin arccos arctan arg det dim ker
        deg gcd hom Pr""".split()  # noqa: SIM905
    },
    **dict.fromkeys((",", ":", ">", "thinspace"), (THIN,)),
    **dict.fromkeys((";", " ", "enspace"), (WIDE,)),
    **{name: (boxes.Words(name),) for name in "#$%&_"},
    **{name: (WIDE, boxes.Words("mod"), WIDE) for name in ("mod", "bmod")},
    **dict.fromkeys(("coloneqq", "coloneq"), (_CHARACTERS[":"], _CHARACTERS["="])),
    "eqqcolon": (_CHARACTERS["="], _CHARACTERS[":"]),
    "colon": (Symbol(":", "punctuation"),),
    "{": (Symbol("{"),),
    "}": (Symbol("}"),),
    "|": (Symbol("‖"),),
    "iint": (SYMBOLS["int"],) * 2,
    "quad": (WIDE,) * 3,
    "qquad": (WIDE,) * 5,
}
#: For each command: the font, and whether letters lean.
_FONTS: dict[str, tuple[Font, bool]] = {
    **dict.fromkeys(["mathbf", "bf"], ("bold", False)),
    **dict.fromkeys(["boldsymbol", "bm", "pmb"], ("bold", True)),
    **dict.fromkeys(["mathcal", "mathscr", "cal"], ("script", False)),
    **dict.fromkeys(["mathbb", "mathbbm", "mathds"], ("double-struck", False)),
    **dict.fromkeys(["mathrm", "mathsf", "mathtt", "rm", "sf", "tt"], ("", False)),
    **dict.fromkeys(["mathit", "mathnormal", "it"], ("", True)),
    "mathfrak": ("fraktur", False),
}
_ACCENTS: dict[str, boxes.Mark] = {
    **{mark: mark for mark in get_args(boxes.Mark)},
    "widehat": "hat",
    "widetilde": "tilde",
    "overrightarrow": "vec",
    "underbrace": "underline",
    "overbrace": "overline",
}
_TEXTS = ("text", "textrm", "textit", "textbf", "textsf", "texttt", "textsc", "textup", "textnormal", "mbox", "emph")
_SILENT = re.compile(
    r"[Bb]igg?[lrm]?|(?:no)?limits|(?:display|text|script|scriptscript)style|nonumber|notag|middle|hline|ensuremath"
    r"|math(?:op|rel|bin|ord|open|close|clap)|smash|boxed"
)
_MATRICES = {"matrix": "", "smallmatrix": "", "pmatrix": "()", "bmatrix": "[]", "Bmatrix": "{}", "vmatrix": "||"}
_OPENING, _CLOSING, _BARS = set("([{⟨⌊⌈"), set(")]}⟩⌋⌉"), set("|‖")
_NEGATED = {"=": "ne", r"\in": "notin"}


def lines(source: str) -> list[Row]:
    """The lines of a formula, without their alignment. `OMITTED` stands for whatever is not understood."""
    try:
        rows = _Reader(printable(source), 0).table(until="")
    except _TooDeep:
        return [(OMITTED,)]
    return [line for cells in rows if (line := tuple(box for cell in cells for box in cell))]


def is_whole(source: str) -> bool:
    """Whether nothing of the formula is omitted."""
    return tex_text.OMISSION not in repr(lines(source))


class _TooDeep(Exception):
    pass


class _Reader:
    def __init__(self, source: str, depth: int) -> None:
        self._source, self._position, self._depth = source, 0, depth
        self._font: tuple[Font, bool] = ("", True)

    def _peek(self) -> str:
        token = _TOKEN.match(self._source, self._position)
        return token[1] if token else ""

    def _take(self) -> str:
        token = _TOKEN.match(self._source, self._position)
        assert token
        self._position = token.end()
        return token[1]

    def _raw(self) -> str:
        """The next argument, as it is written."""
        if (token := self._take()) != "{":
            return token
        start, self._position = self._position, tex_text.group_end(self._source, self._position - 1)
        return self._source[start : self._position].removesuffix("}")

    def _option(self) -> str:
        found = re.compile(r"\[([^]]*)\]").match(self._source, self._position)
        self._position = found.end() if found else self._position
        return found[1] if found else ""

    def _inner(self, source: str) -> "_Reader":
        if self._depth >= _DEEPEST:
            raise _TooDeep
        inner = _Reader(source, self._depth + 1)
        inner._font = self._font
        return inner

    def _argument(self) -> Row:
        """A command with its own arguments counts as one, as in `x_\\mathbf{s}`."""
        if self._peek() in ("", "&", "\\\\"):
            return ()
        self._descend()
        row = self._atom(self._take())
        self._depth -= 1
        return tuple(replace(box, role="ordinary") if isinstance(box, Symbol) else box for box in row[:1]) + row[1:]

    def _descend(self) -> None:
        self._depth += 1
        if self._depth > _DEEPEST:
            raise _TooDeep

    def table(self, until: str) -> list[list[Row]]:
        rows: list[list[Row]] = [[]]
        while True:
            rows[-1].append(self._row(("&", "\\\\", until)))
            if (token := self._take()) == "\\\\":
                rows.append([])
                self._option()
            elif token != "&":
                return [cells for cells in rows if any(cells)]

    def _row(self, ends: Collection[str] = ()) -> Row:
        row: list[Box] = []
        #: The positions in `row` of the brackets that are still open.
        opened: list[int] = []
        while (token := self._peek()) and token not in ends and not (token.startswith(r"\end") and r"\end" in ends):
            self._take()
            if token in ("^", "_", "'"):
                opened = [at for at in opened if at < len(row) - 1]
                row[-1:] = self._with_script(row[-1:], token)
                continue
            new = self._atom(token)
            if token == "{" and self._peek() in ("^", "_") and (len(new) != 1 or isinstance(new[0], Scripts)):
                new = (Fenced("", new, ""),)
            if len(new) == 1 and isinstance(new[0], Symbol):
                _add_symbol(row, opened, new[0])
            elif row and len(new) == 1 and (word := _joined(row[-1], new[0])):
                row[-1] = word
            else:
                row += new
        return tuple(row)

    def _with_script(self, last: list[Box], token: str) -> list[Box]:
        script: Row = (Symbol("′"),) if token == "'" else self._argument()
        match last:
            case [Scripts(base, (), above)] if token == "_":
                return [Scripts(base, script, above)]
            case [Scripts(base, below, above)] if token != "_" and set(above) <= {Symbol("′")}:
                return [Scripts(base, below, above + script)]
            case _ if not script:
                return last
        *before, base = last if last and not isinstance(last[0], Scripts | boxes.Space) else [*last, Fenced("", (), "")]
        return [*before, Scripts(base, script, ()) if token == "_" else Scripts(base, (), script)]

    def _atom(self, token: str) -> Row:
        if token == "{":
            self._position -= 1
            return self._inner(self._raw())._row()
        if token.startswith((r"\begin{", r"\begin ")):
            return self._environment(token.partition("{")[2].rstrip("*}"))
        if token.startswith("\\"):
            return self._command(token[1:].removesuffix("*"), is_starred=token.endswith("*"))
        if token.isalnum():
            return (self._letter(token),)
        return () if token in "&}" else (_CHARACTERS.get(token, boxes.Words(token)),)

    def _letter(self, letter: str) -> Box:
        font, leans = self._font
        if not letter.isascii() and letter not in GREEK.values():
            return boxes.Words(letter)
        if font in ("script", "double-struck", "fraktur") and not (letter.isascii() and letter.isupper()):
            font = "bold" if letter.isdigit() else "fraktur" if font == "fraktur" and letter.isascii() else ""
        is_greek = unicodedata.name(letter).startswith("GREEK")
        return Letters(letter, letter.isalpha() and (leans or is_greek), font)

    def _command(self, name: str, is_starred: bool) -> Row:
        if is_starred and name not in ("operatorname", "tag", "hspace", "vspace"):
            self._position -= 1
        if name in GREEK:
            return (self._letter(GREEK[name]),)
        if name in _COMMANDS:
            return _COMMANDS[name]
        if name in _FONTS:
            outer, self._font = self._font, _FONTS[name]
            if len(name) <= 3 and name not in ("bm", "pmb"):  # A declaration, which holds to the end of its group.
                return ()
            row, self._font = self._argument(), outer
            return row
        if name in _ACCENTS:
            return (boxes.Accent(_ACCENTS[name], self._argument()),)
        if name in _TEXTS:
            return self._text(self._raw())
        return self._construction(name, is_starred)

    def _construction(self, name: str, is_starred: bool) -> Row:
        match name:
            case "frac" | "dfrac" | "tfrac" | "cfrac" | "nicefrac":
                return (boxes.Fraction(self._argument(), self._argument()),)
            case "binom" | "dbinom" | "tbinom":
                return (Fenced("(", (Grid(((self._argument(),), (self._argument(),))),), ")"),)
            case "sqrt":
                degree = self._inner(self._option())._row()
                return (*[Scripts(Fenced("", (), ""), (), degree)] * bool(degree), boxes.Root(self._argument()))
            case "operatorname":
                word = re.sub(r"\\[A-Za-z]+|[^A-Za-z0-9]", "", self._raw())
                return (Symbol(word, "large" if is_starred else "operator"),) if word else (OMITTED,)
            case "overset" | "stackrel" | "underset":
                script, base = self._argument(), self._argument()
                only = base[0] if len(base) == 1 and not isinstance(base[0], Scripts) else Fenced("", base, "")
                return (THIN, Scripts(only, *((script, ()) if name == "underset" else ((), script))), THIN)
            case "xrightarrow":
                return (Scripts(SYMBOLS["longrightarrow"], self._inner(self._option())._row(), self._argument()),)
            case "substack":
                return _grid(self._inner(self._raw()).table(until=""))
            case "pmod":
                return (WIDE, Fenced("(", (boxes.Words("mod"), WIDE, *self._argument()), ")"))
            case "not" if self._peek() in _NEGATED:
                return (SYMBOLS[_NEGATED[self._take()]],)
            case "not":
                self._take()  # Without its stroke, the relation would say the opposite.
            case "left":
                self._descend()
                opening, body = self._delimiter(), self._row([r"\right", "\\\\", r"\end"])
                self._depth -= 1
                closing = self._delimiter() if self._peek() == r"\right" and self._take() else ""
                return (Fenced(opening, body, closing),)
            case "right":
                return (Symbol(closing),) if (closing := self._delimiter()) else ()
            case "ref" | "eqref" | "cref" | "Cref" | "cite":
                self._raw()
            case _ if name == "tag" or tex_text.LAYOUT.get(name):
                self._raw()
                return ()
            case _ if name in tex_text.LAYOUT or _SILENT.fullmatch(name):
                return ()
        return (OMITTED,)

    def _delimiter(self) -> str:
        token = self._take()
        box = _COMMANDS.get(token[1:], (None,))[0] if token.startswith("\\") else _CHARACTERS.get(token)
        text = {"<": "⟨", ">": "⟩"}.get(box.text, box.text) if isinstance(box, Symbol) else ""
        return text if text in _OPENING | _CLOSING | _BARS else ""

    def _text(self, source: str) -> Row:
        row: list[Box] = []
        for kind, text in tex_text.spans(source):
            if kind in ("formula", "display"):
                row += self._inner(text)._row()
            else:
                words = [boxes.Words(text.strip())] if text.strip() else []
                row += [*[WIDE] * text[:1].isspace(), *words, *[WIDE] * text[-1:].isspace()]
        return tuple(row)

    def _environment(self, name: str) -> Row:
        if name in ("array", "subarray", "alignedat"):
            self._option()
            self._raw()
        self._descend()
        rows = self.table(until=r"\end")
        self._depth -= 1
        if name in ("cases", "dcases"):
            return (Fenced("{", _grid(rows, centred=False), ""),)
        if fences := _MATRICES.get(name):
            return (Fenced(fences[0], _grid(rows), fences[1]),)
        if name in ("array", "subarray", *_MATRICES):
            return _grid(rows)
        unaligned = [[tuple(box for cell in cells for box in cell)] for cells in rows]
        return unaligned[0][0] if len(rows) == 1 else _grid(unaligned, centred=False)


def _grid(rows: list[list[Row]], centred: bool = True) -> Row:
    width = max(map(len, rows), default=0)
    return (Grid(tuple((*cells, *[()] * (width - len(cells))) for cells in rows), centred),) if rows else ()


def _joined(last: Box, new: Box) -> Letters | None:
    """Digits make one number, and upright letters one word."""
    if isinstance(last, Letters) and isinstance(new, Letters) and not (last.font or new.font):
        text = last.text + new.text
        if text.isascii() and not (last.italic or new.italic) and (text.isdigit() or text.isalpha()):
            return Letters(text)
    return None


def _add_symbol(row: list[Box], opened: list[int], symbol: Symbol) -> None:
    """Brackets are paired, so that they can grow, and a sign with nothing before it is no binary operator."""
    fences = [getattr(row[at], "text", "") for at in opened[-_DEEPEST:]]
    partners = [k for k, fence in enumerate(fences) if fence in _OPENING] if symbol.text in _CLOSING else []
    if symbol.text in _BARS and fences[-1:] == [symbol.text]:
        partners = [len(fences) - 1]
    if partners and len(opened) < _DEEPEST:
        start = opened[partners[-1]]
        row[start:] = [Fenced(fences[partners[-1]], tuple(row[start + 1 :]), symbol.text)]
        del opened[partners[-1] :]
        return
    is_first = not row or opened[-1:] == [len(row) - 1] or getattr(row[-1], "role", "ordinary") != "ordinary"
    if symbol.text in _OPENING | _BARS:
        opened.append(len(row))
    row.append(replace(symbol, role="ordinary") if symbol.role == "binary" and is_first else symbol)
