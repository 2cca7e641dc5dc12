"""Simple macros: those that only put their arguments into a text."""

import re
from dataclasses import dataclass

from lemmacheck.formats.latex.scanning import Cursor

DEFINERS = re.compile(
    r"(?:new|renew|provide)command|DeclareRobustCommand|[gex]?def|let|DeclareMathOperator|DeclarePairedDelimiterX?"
    r"|(?:re)?newenvironment"
)
# The importer reads these itself, whatever a style makes of them.
_RESERVED = re.compile(
    r"begin|end|label|[cC]?ref|eqref|autoref|cite[a-z]*|title|appendix|chapter|(?:sub)*section|paragraph|item"
    r"|newtheorem|input|include|left|right|frac|sqrt|sum|proof|uses|proves"
)
_PROGRAMMING = re.compile(r"\\(?:[A-Za-z]*@[A-Za-z]|if(?!f\b)|csname|expandafter|futurelet)")
_WRAPPER = re.compile(r"\\begin\s*\{(?!trivlist|list|quot|center|minipage|itemize|enumerate)")


@dataclass(frozen=True)
class Macro:
    """With a `default`, the first parameter is optional. A `sized` macro takes a star or a size, which mean nothing."""

    body: str
    parameters: int = 0
    default: str | None = None
    sized: bool = False

    def pieces(self, cursor: Cursor) -> list[str | slice]:
        """Reads the arguments, and gives the expansion. An argument is a slice of the cursor's text."""
        if self.sized:
            cursor.take(r"\*|\[\\[bB]igg?\]")
        values: dict[str, str | slice] = {"##": "#"}
        for number in range(1, self.parameters + 1):
            start = cursor.position
            argument = cursor.option() if number == 1 and self.default is not None else cursor.argument()
            if argument is None:
                values["#1"] = self.default or ""
            else:
                start = cursor.text.rindex(argument, start, cursor.position)
                values[f"#{number}"] = slice(start, start + len(argument))
        return [values.get(piece, piece) for piece in re.split(r"(#[#1-9])", self.body) if piece]


def define(definer: str, cursor: Cursor, macros: dict[str, Macro]) -> None:
    """Reads one definition. The two ends of an environment are stored as `begin{name}` and `end{name}`."""
    cursor.take(r"\*")
    name = cursor.argument().strip().removeprefix("\\")
    if definer.endswith("environment"):
        opening, closing = _command(cursor), Macro(cursor.argument())
        if _WRAPPER.search(opening.body) and not _PROGRAMMING.search(opening.body) and name != "proof":
            macros |= {f"begin{{{name}}}": opening, f"end{{{name}}}": closing}
        return
    macro = _macro(definer, cursor, macros)
    if _RESERVED.fullmatch(name) or (definer == "providecommand" and name in macros):
        return
    if macro and not _PROGRAMMING.search(macro.body):
        macros[name] = macro
    else:
        macros.pop(name, None)


def _macro(definer: str, cursor: Cursor, macros: dict[str, Macro]) -> Macro | None:
    match definer:
        case "let":
            cursor.take("=")
            meaning = cursor.argument()
            return macros.get(meaning.removeprefix("\\"), Macro(meaning))
        case "DeclareMathOperator":
            return Macro(rf"\operatorname{{{cursor.argument()}}}")
        case "DeclarePairedDelimiter":
            return Macro(rf"\left{cursor.argument()} #1 \right{cursor.argument()}", 1, sized=True)
        case "DeclarePairedDelimiterX":
            count, opening, closing = (cursor.option() or "").strip(), cursor.argument(), cursor.argument()
            body = rf"\left{opening} {cursor.argument()} \right{closing}"
            return Macro(body, int(count) if re.fullmatch("[0-9]", count) else 0, sized=True)
        case "def" | "gdef" | "edef" | "xdef":
            pattern, body = cursor.take(r"[^{\n]{0,200}").strip(), cursor.argument()
            return Macro(body, len(pattern) // 2) if re.fullmatch(r"(?:#[1-9])*", pattern) else None
    return _command(cursor)


def _command(cursor: Cursor) -> Macro:
    count, default = (cursor.option() or "").strip(), cursor.option()
    return Macro(cursor.argument(), int(count) if re.fullmatch("[0-9]", count) else 0, default)
