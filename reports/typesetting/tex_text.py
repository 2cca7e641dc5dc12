"""A scanner for LaTeX's text mode. Its output is data: no command of the source reaches any format."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Literal, NamedTuple

#: Stands where something could not be typeset, so that a quote never changes unmarked.
OMISSION = "[…]"

_LONGEST = 10_000

Style = Literal["plain", "emphasis", "strong", "code"]


class Span(NamedTuple):
    """The `text` of a formula is still TeX. An `item` starts an entry of a list, and a `break` starts or ends one.

    The `text` of an `item` is the name of its list.
    """

    kind: Style | Literal["formula", "display", "item", "break"]
    text: str = ""


# As in pandoc, `$5 and $6` is no formula.
FORMULA = r"\$(?!\d[^$]*\s\$\d)(?P<formula>(?:[^$\\{}]|\\.|\{(?:[^{}$\\]|\\.|\$[^$]*\$)*+\}|[{}])++)\$"
_DISPLAYS = "equation|align|alignat|flalign|gather|multline|eqnarray|displaymath"
_TOKEN = re.compile(
    rf"""\$\$(?P<dollars>.+?)\$\$ | {FORMULA} | \\\((?P<round>.*?)\\\) | \\\[(?P<square>.*?)\\\]
    | \\begin\s*\{{(?P<name>(?:{_DISPLAYS})\*?)\}}(?:\{{\d\}})?(?P<body>.*?)\\end\s*\{{(?P=name)\}}
    | \\begin\s*\{{(?P<table>tabular|tikzpicture|figure|table|algorithmic|algorithm|verbatim)\*?\}}
        .*?\\end\s*\{{(?P=table)\*?\}}
    | \\(?P<side>begin|end)\s*\{{(?P<environment>[^{{}}]*)\}}(?:\[[^]]*\])?
    | \\item\b\s*(?:\[(?P<item>[^]]*)\])?
    | \\(?P<accent>[`'^~=."]|[uvHcr](?![A-Za-z]))\s*(?P<brace>\{{)?\\?(?P<letter>[A-Za-z])(?(brace)\}})
    | \\(?P<command>[A-Za-z]+|.)(?P<blank>\*?\s*) | (?P<other>.)""",
    re.VERBOSE | re.DOTALL,
)
_OPTION = re.compile(r"\[[^]]*\]")
ACCENTS = dict(
    zip("`'^~=u.\"rHvc", "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", strict=True)
)
LETTERS = dict(zip("o O l L ae AE oe OE i ss S".split(), "øØłŁæÆœŒıß§", strict=True))  # noqa: SIM905
_WORDS = {
    **LETTERS,
    **{character: character for character in "#$%&_{}"},
    **dict.fromkeys(["\\", " ", ",", ";", ":", "quad", "qquad", "par", "newline", "enspace", "hfill"], " "),
    **dict.fromkeys(["ldots", "dots", "textellipsis"], "…"),
    "textendash": "–",
    "textemdash": "—",
    "LaTeX": "LaTeX",
    "TeX": "TeX",
}
_STYLES: dict[str, Style] = {
    **dict.fromkeys(["emph", "textit", "textsl", "em", "it", "itshape", "underline"], "emphasis"),
    **dict.fromkeys(["textbf", "bf", "bfseries"], "strong"),
    **dict.fromkeys(["texttt", "tt", "url"], "code"),
}
#: Commands that only arrange the page, with the number of their arguments that are no part of the text.
LAYOUT = {
    **dict.fromkeys(
        """- / @ ! text textrm textsf textsc textup textnormal mbox hbox rm sf sc upshape normalfont noindent small
        footnotesize scriptsize large Large centering smallskip medskip bigskip xspace protect relax leavevmode
        allowbreak nobreak linebreak allowdisplaybreaks qed qedhere""".split(),  # noqa: SIM905
        0,
    ),
    **dict.fromkeys(["label", "index", "hspace", "vspace", "color", "textcolor", "href", "phantom", "vphantom"], 1),
}
_LISTS = ("itemize", "enumerate", "description", "compactitem", "compactenum")
_LIGATURES = {"---": "—", "--": "–", "``": "“", "''": "”", "~": "\xa0"}


def spans(source: str) -> Iterator[Span]:
    """Text with no command and no formula is not taken for LaTeX, so its braces stay."""
    source = source if len(source) <= _LONGEST else f"{source[:_LONGEST]} {OMISSION}"
    if not re.search(rf"\\|{FORMULA}", source):
        yield Span("plain", re.sub(r"(?<=\w)(?:---?|~)(?=\w)|``(?=.*'')|(?<=[^']{2})''(?=\s|$)", _ligature, source))
        return
    style, text = "plain", ""
    for span in (*_scanned(source), Span("break")):
        if span.kind != style:
            yield from [Span(style, re.sub("---?|``|''|~", _ligature, text))] if text else []  # type: ignore[arg-type]
            style, text = span.kind if span.kind in ("emphasis", "strong", "code") else "plain", ""
        if span.kind == style:
            text += span.text
        else:
            yield span


def _ligature(found: re.Match[str]) -> str:
    return _LIGATURES[found[0]]


def _scanned(source: str) -> Iterator[Span]:
    styles: list[Style] = ["plain"]
    position, lists = 0, list[str]()
    while token := _TOKEN.match(source, position):
        position, command, text = token.end(), token["command"], ""
        if formula := token["formula"] or token["round"]:
            yield Span("formula", formula)
        elif display := token["dollars"] or token["square"] or token["body"]:
            yield Span("display", display)
        elif token["environment"] in _LISTS:
            lists = [*lists, token["environment"]] if token["side"] == "begin" else lists[:-1]
            yield Span("break")
        elif token[0].startswith(r"\item") and not command:
            yield Span("item", "".join(lists[-1:]))
            text = f"{token['item']} " if token["item"] and not re.search(r"[\\${]", token["item"]) else ""
        elif token["accent"]:
            text = unicodedata.normalize("NFC", token["letter"] + ACCENTS[token["accent"]])
        elif token["other"] == "{":
            styles.append(styles[-1])
        elif token["other"] == "}":
            styles = styles[:-1] or styles
        elif command in _STYLES and source.startswith("{", position):
            styles.append(_STYLES[command])
            position += 1
        elif command in _STYLES:
            styles[-1] = _STYLES[command]
        elif command in _WORDS:
            text = _WORDS[command] + ("" if command.isalpha() else token["blank"])
        elif command in LAYOUT:
            position = group_end(source, position) if LAYOUT[command] else position
        elif command == "ensuremath":
            start, position = position, group_end(source, position)
            yield Span("formula", source[start:position])
        elif command:
            end = _arguments_end(source, position)
            text, position = OMISSION + token["blank"].lstrip("*") * (end == position), end
        else:
            text = OMISSION if token["table"] else token["other"] or ""
        if text:
            yield Span(styles[-1], text)


def group_end(source: str, start: int) -> int:
    """Just past the braces that open at `start`, if any do."""
    depth = 0
    for found in re.compile(r"\\.|[{}]").finditer(source, start) if source.startswith("{", start) else ():
        depth += (found[0] == "{") - (found[0] == "}")
        if not depth:
            return found.end()
    return len(source) if depth else start


def _arguments_end(source: str, start: int) -> int:
    while (end := found.end() if (found := _OPTION.match(source, start)) else group_end(source, start)) > start:
        start = end
    return start
