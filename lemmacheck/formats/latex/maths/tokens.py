"""The lexer. A command takes its arguments, braces and layout vanish, and each token keeps its offset in the source."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from lemmacheck.formats.latex.maths import vocabulary as words

MAX_DEPTH = 40
#: A recurring decimal, as it is `spelled`.
RECURRING = re.compile(r"[0-9]+\.(?:[0-9]*\\(?:bar|dot)\{[0-9]+\}|\([0-9]+\))")

Kind = Literal["letter", "number", "word", "prose", "sign", "script", "command", "group", "fence", "grid"]


@dataclass(frozen=True, slots=True)
class Token:
    r"""A letter's text has its marks, as in `x.bf.hat`. A command holds a group for each argument.

    A fence's text is its two brackets. A bracket's `size` is what `\left` or `\big` made of it, and tells its partner.
    That of a differential `d` is "upright".
    """

    kind: Kind
    text: str
    offset: int
    inside: tuple["Token", ...] = ()
    size: str = ""

    def is_sign(self, *signs: str) -> bool:
        return self.kind == "sign" and self.text in signs


Tokens = tuple[Token, ...]


class TooDeep(Exception):
    """A formula nests more than any paper's does."""


_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}(?:(?:\{,\}|\\,)[0-9]{3}){1,9}")
_NUMBER = re.compile(rf"{_THOUSANDS.pattern}|[0-9]{{1,30}}(?:(?:\.|\{{,\}})[0-9]{{1,30}})?|(?<![.\w])\.[0-9]{{1,30}}")
_LEXEME = re.compile(_NUMBER.pattern + r"|\\[A-Za-z]+|\\.|:=|=:|\.\.\.|[A-Za-z]+|\S", re.DOTALL)
_SPACE = re.compile(r"(?:[\s~]|\\[\s,;:!>/])*")
_OPTION = re.compile(r"\[[^\[\]]{0,40}\]")
_LENGTH = re.compile(r"\[\s*-?[0-9.]*\s*(?:[a-z]{2}|\\[a-z]+)\s*\]|\*")
_KERN = re.compile(r"-?[0-9.]+\s*[a-z]{2}")
_SIZE = re.compile(r"m?(left|right)|middle|([bB]igg?)([lrm]?)")
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_ROWS = re.compile(r"(?:aligned(?:at)?|split|gathered|multlined|subarray|subequations)\*?")
_GRID_FENCES = {"p": "()", "b": "[]", "B": "{}", "v": "||"}
#: Such as `\bx` and `\cF`, which papers often define in a loop that we do not run.
_SHORTHAND = re.compile(rf"(?:(b[fms]?|vec|mat|[vmMV])|(c|cal|g))([A-Za-z]|{'|'.join(words.GREEK)})")
_LETTERS = {letter: name for name, letter in words.GREEK.items()}


def lex(text: str, start: int, end: int) -> Tokens:
    """Of `text[start:end]`. Brackets are not yet paired. Raises `TooDeep`."""
    return tuple(_Lexer(text, start, end).until(""))


class _Lexer:
    def __init__(self, text: str, start: int, end: int) -> None:
        self._text, self._at, self._end = text, start, end
        self._depth = 0

    def until(self, closer: str) -> list[Token]:
        tokens: list[Token] = []
        while (found := self._take(_LEXEME)) and found[0] != closer:
            tokens += self._read(found[0], found.start())
        for index, token in enumerate(tokens):
            if token.kind == "command" and token.text in ("over", "choose"):
                above, below = tokens[:index], [*token.inside, *tokens[index + 1 :]]
                parts = (Token("group", "", token.offset, tuple(part)) for part in (above, below))
                return [Token("command", "frac" if token.text == "over" else "binom", token.offset, tuple(parts))]
        return tokens

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        self._skip_space()
        if found := pattern.match(self._text, self._at, self._end):
            self._at = found.end()
        return found

    def _skip_space(self) -> None:
        if space := _SPACE.match(self._text, self._at, self._end):
            self._at = space.end()

    def _next_is(self, *texts: str) -> bool:
        self._skip_space()
        return self._text.startswith(texts, self._at, self._end)

    def _argument(self) -> Tokens:
        if not (found := self._take(_LEXEME)):
            return ()
        lexeme = found[0] if found[0].startswith("\\") else found[0][0]
        self._at = found.start() + len(lexeme)
        return tuple(self._read(lexeme, found.start()))

    def _verbatim(self) -> str:
        """An argument that is not maths."""
        if not self._next_is("{"):
            return found[0] if (found := self._take(_LEXEME)) else ""
        start, depth = self._at + 1, 0
        for brace in _BRACE.finditer(self._text, self._at, self._end):
            depth += (brace[0] == "{") - (brace[0] == "}")
            if not depth:
                self._at = brace.end()
                return self._text[start : brace.start()]
        self._at = self._end
        return self._text[start : self._end]

    def _read(self, lexeme: str, at: int) -> list[Token]:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise TooDeep
        tokens = self._tokens(lexeme, at)
        self._depth -= 1
        return tokens

    def _tokens(self, lexeme: str, at: int) -> list[Token]:
        if lexeme == "{":
            return self.until("}")
        if lexeme in ("^", "_"):
            return [Token("script", lexeme, at, self._argument())]
        if lexeme in words.SIGNS:
            return [self._sign(lexeme, at)]
        if _NUMBER.fullmatch(lexeme):
            digits = re.sub("[^0-9]", "", lexeme) if _THOUSANDS.fullmatch(lexeme) else lexeme.replace("{,}", ".")
            return [Token("number", "0" * digits.startswith(".") + digits, at)]
        if lexeme[0] == "\\" and lexeme[1:].isalpha():
            return self._command(lexeme[1:], at)
        if len(lexeme) > 2 and lexeme.lower() in (*words.NAMED, "softmax", "diag"):
            return [Token("word", lexeme, at)]
        if lexeme.isalpha():
            return [Token("letter", _LETTERS.get(letter, letter), at + step) for step, letter in enumerate(lexeme)]
        return [] if lexeme in "}$" else [Token("sign", lexeme, at)]

    def _sign(self, lexeme: str, at: int) -> Token:
        if lexeme == r"\\":
            self._take(_LENGTH)
        elif lexeme == r"\xrightarrow":
            self._take(_OPTION)
            self._verbatim()
        side = {"l": "left", "r": "right"}[lexeme[1]] if lexeme[2:] in ("vert", "Vert") else ""
        return Token("sign", words.SIGNS[lexeme], at, size=side)

    def _command(self, name: str, at: int) -> list[Token]:
        if name.removeprefix("var") in words.GREEK:
            return [Token("letter", name if name in words.GREEK else name[3:], at)]
        if name in words.USUAL_SETS:
            return [Token("letter", f"{name[0]}.bb", at)]
        if name in words.NAMED:
            return [Token("word", name, at)]
        if size := _SIZE.fullmatch(name):
            return self._sized(size[1] or {"l": "left", "r": "right", "": name}.get(size[3], "middle"))
        if name in words.FONTS or name in words.ACCENTS:
            self._take(re.compile(r"\*"))
            return _marked(self._argument(), name, at)
        if name in words.TEXT:
            return self._prose(at)
        if name in words.FRACTIONS or name in words.BINOMIALS:
            parts = (Token("group", "", at, self._argument()), Token("group", "", at, self._argument()))
            return [Token("command", "frac" if name in words.FRACTIONS else "binom", at, parts)]
        if name == "sqrt":
            degree = tuple(self.until("]")) if self._take(re.compile(r"\[")) else ()
            return [Token("command", name, at, tuple(Token("group", "", at, t) for t in (self._argument(), degree)))]
        if name == "begin":
            return self._environment(self._verbatim().strip(), at)
        if name in words.USUAL_FENCES:
            self._take(re.compile(r"\*"))
            opening, closing = tuple(words.USUAL_FENCES[name])
            return [
                Token("sign", opening, at, size="left"),
                *self._argument(),
                Token("sign", closing, at, size="right"),
            ]
        return self._layout(name, at)

    def _layout(self, name: str, at: int) -> list[Token]:
        if name in words.LAYOUT:
            self._take(re.compile(r"\*"))
            notes = [self._verbatim() for _ in range(words.LAYOUT[name])]
            if name in ("overset", "stackrel") and re.search(r"def|\\Delta|\\triangle", notes[0]):
                return [replace(token, text="≔") if token.is_sign("=") else token for token in self._argument()]
            return [Token("sign", " ", at)] if name == "hspace" and "-" not in notes[0] else []
        if name in ("kern", "mkern", "hskip", "mskip"):
            self._take(_KERN)
            return []
        if name in ("underbrace", "overbrace"):
            body = self._argument()
            if self._take(re.compile("_" if name == "underbrace" else r"\^")):
                self._argument()
            return list(body)
        if name == "underset":
            below, base = self._argument(), self._argument()
            return [*base] if base and base[0].text in words.RELATIONS else [*base, Token("script", "_", at, below)]
        if name in ("ref", "eqref", "cref", "Cref"):
            return [Token("prose", f"({self._verbatim()})", at)]
        if (short := _SHORTHAND.fullmatch(name)) and not self._next_is("{"):
            return [Token("letter", f"{short[3]}.{'bf' if short[1] else 'cal'}", at)]
        groups = []
        while self._next_is("{"):
            groups.append(Token("group", "", at, self._argument()))
        return [Token("command", name, at, tuple(groups))]

    def _sized(self, size: str) -> list[Token]:
        tokens = self._argument()
        if len(tokens) != 1 or tokens[0].kind != "sign":
            return list(tokens)
        text = {"<": "⟨", ">": "⟩"}.get(tokens[0].text, tokens[0].text)
        if text == "{" and self._next_is(r"\begin{array}", r"\begin{align", r"\begin{matrix}", r"\begin {array}"):
            self._take(_LEXEME)
            return self._environment(self._verbatim(), tokens[0].offset, is_cases=True)
        if size == "middle" and text in "|‖":
            text = "∣"
        return [] if text == "." else [replace(tokens[0], text=text, size=size)]

    def _prose(self, at: int) -> list[Token]:
        raw = self._verbatim()
        plain = re.sub(r"\\(?:text[a-z]{2,6}|rm|it|sf|normalfont)\b|[{}]", "", raw).strip()
        if re.fullmatch("[A-Za-z]", plain):
            return [Token("letter", plain, at, size="upright" * (plain == "d"))]
        is_name = re.fullmatch(r"[A-Za-z0-9-]+", plain) and plain.lower() not in words.CONNECTIVES
        return [Token("word" if is_name and not raw.endswith(" ") else "prose", plain, at)] if plain else []

    def _environment(self, name: str, at: int, is_cases: bool = False) -> list[Token]:
        if name.endswith("*") or name in ("array", "aligned", "alignedat"):
            self._take(re.compile(r"\[[lcrtb]\]"))
        if name in ("array", "subarray", "alignedat"):
            self._verbatim()
        inside = self.until(r"\end")
        self._verbatim()
        if is_cases or "cases" in name:
            return [Token("grid", "cases", at, tuple(inside))]
        if _ROWS.fullmatch(name) or (name == "array" and any(token.is_sign(*words.LINKING) for token in inside)):
            return inside
        grid = Token("grid", "matrix" if "matrix" in name or name == "array" else name, at, tuple(inside))
        if "matrix" not in name or not (fence := _GRID_FENCES.get(name[0])):
            return [grid]
        return [Token("sign", fence[0], at, size="left"), grid, Token("sign", fence[1], at, size="right")]


def _marked(tokens: Tokens, command: str, at: int) -> list[Token]:
    """A font or an accent goes into the names of letters. Upright letters make a word."""
    mark = words.FONTS[command] if command in words.FONTS else words.ACCENTS[command]
    bases = [token for token in tokens if token.kind != "script" and not token.is_sign("'")]
    if command in words.ACCENTS and [token.kind for token in bases] not in (["letter"], ["word"]):
        return [Token("command", mark, at, (Token("group", "", at, tokens),))]
    spelled = "".join(token.text for token in bases)
    if spelled == "d" and not mark:
        return [replace(token, size="upright") if token is bases[0] else token for token in tokens]
    is_word = len(bases) > 1 and all(token.kind in ("letter", "word") for token in bases)
    if is_word and (not mark or re.fullmatch("[A-Za-z][a-z]{2,}", spelled)):
        kind: Kind = "prose" if spelled in words.CONNECTIVES else "word"
        return [Token(kind, spelled, at), *(token for token in tokens if token.kind == "script")]
    return [
        replace(token, kind="letter", text=f"{token.text}.{mark}")
        if mark and (token.kind == "letter" or token.text == "1") and mark not in token.text.split(".")
        else replace(token, text=f"{token.text}.{mark}")
        if token.kind == "word" and command in words.ACCENTS
        else token
        for token in tokens
    ]


def spelled(tokens: Tokens) -> str:
    """Plain text that is the same for the same tokens."""
    parts = []
    for token in tokens:
        inside = spelled(token.inside)
        if token.kind == "fence":
            parts.append(token.text[0] + inside + token.text[1])
        elif token.kind == "command":
            parts.append(f"\\{token.text}" + "".join(f"{{{spelled(g.inside)}}}" for g in token.inside if g.inside))
        elif token.kind == "script" and len(inside) == 1:
            parts.append(token.text + inside)
        else:
            parts.append(letter(token.text) if token.kind == "letter" else token.text)
            parts.append(f"{{{inside}}}" if token.inside else "")
    return "".join(parts).replace("\n", ";")


def letter(name: str) -> str:
    stem, *marks = name.split(".")
    return words.GREEK.get(stem, stem) + "".join(f".{mark}" for mark in marks)


def split(tokens: Tokens, *signs: str) -> list[Tokens]:
    cuts = [-1, *(index for index, token in enumerate(tokens) if token.is_sign(*signs)), len(tokens)]
    return [tokens[start + 1 : end] for start, end in pairwise(cuts)]
