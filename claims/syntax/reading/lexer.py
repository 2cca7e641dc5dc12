"""Cuts a file into passages, one for each clause, and a passage into tokens with their plain spellings."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from lemmacheck.claims.syntax.reading import hints

MAX_TOKENS = 1_000_000

CLAIM_WORDS = ("theorem", "lemma", "proposition", "corollary", "step", "claim", "cited")
FILE_WORDS = ("paper", "source", "include", "def")
LOGIC_WORDS = ("given", "let", "assume", "show", "have", "obtain", "take", "induct")
REPORT_WORDS = ("uses", "repairs", "witness", "expect", "at", "quote", "note", "encoding")
OPENING_WORDS = CLAIM_WORDS + FILE_WORDS + LOGIC_WORDS + REPORT_WORDS

KEYWORDS = frozenset(
    {"forall", "exists", "if", "then", "else", "for", "as", "iff", "implies", "or", "and", "not", "in", "is", "on"}
)
# With a capital these are also likely names (`In`, `As`), and they are names wherever a keyword cannot stand.
_SHORT_KEYWORDS = frozenset({"as", "or", "in", "is", "on"})
_OPERAND_ENDS = frozenset({"name", "number", "string", "superscript", ")", "]", "}"})

_SPELLINGS = {
    "<=": "≤ ⩽ ≦",
    ">=": "≥ ⩾ ≧",
    "!=": "≠",
    "=": "==",
    "in": "∈",
    "->": "→ ⟶",
    "=>": "↦",
    "forall": "∀",
    "exists": "∃",
    "not": "¬",
    "and": "∧",
    "or": "∨",
    "implies": "⇒ ⟹ ==>",
    "iff": "⇔ ⟺ <=>",
    "-": "− –",
    "*": "× · ⋅ ∗",
    "/": "÷",
    "^": "**",
    "|": "∣",
    "‖": "∥",
    "≲": "<~",
    "≳": ">~",
    "~": "∼",
}
_SYMBOLS = {symbol: symbol for symbol in [*"+-*/@^()[]{},:<>=|‖∉≲≳~∘", "<=", ">=", "!=", "->", "=>", ".."]} | {
    spelling: plain for plain, spellings in _SPELLINGS.items() for spelling in spellings.split()
}
_NAMES = {"π": "pi", "∞": "inf", "ℝ": "real", "ℤ": "int", "ℕ": "nat", "ℂ": "complex"}
_NAME_CHARACTERS = str.maketrans({"′": "'", "’": "'", "″": "''", "‴": "'''", "µ": "μ"})
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹ⁿ"
_LOWERED = str.maketrans(_RAISED + "⁺⁻", "0123456789n+-")

_BLANK = r"(?:[^\S\n]|[\u200b\u2060\ufeff])"
_NAME_TAIL = rf"(?:[^\W{_RAISED}]|['′’″‴\u0300-\u036f])"
_ONE_LINE_STRING = r""""[^"\n]*+" | “(?:[^“”\n]|“[^“”\n]*+”)*+” | ["“”„][^"“”\n]*+["“”](?!\w) | ‘[^‘’\n]*+’"""
_LONG_STRING = r""""[^"]*+" | “(?:[^“”]|“[^“”]*+”)*+”"""
# Comments and strings are passed over. A quote that something follows opens a string rather than closing a long one,
# so a forgotten quote costs only its own clause.
_OPENING = re.compile(
    rf"""\#.*+ | {_ONE_LINE_STRING} | (?:{_LONG_STRING})(?={_BLANK}*+(?:$|[\#,)]))
    | ^{_BLANK}*+(?:
      (?P<word>(?ai:{"|".join(OPENING_WORDS)}))(?!{_NAME_TAIL})
    | (?P<unknown>[A-Za-z]{{3,12}}+)(?=\ ++(?!(?i:{"|".join(sorted(KEYWORDS))})\b)\w++\ *+(?:["“].*["”]\ *+)?$))""",
    re.MULTILINE | re.VERBOSE,
)
_TOKEN = re.compile(
    rf"""{_BLANK}*+(?:
      (?P<name>[^\W\d{_RAISED}₀-₉¼-¾⅐-⅞]{_NAME_TAIL}*+|∞)
    | (?P<number>(?:[0-9]++(?:\.[0-9]++|\.(?![.\w]))?|\.[0-9]++)(?:[eE][-+−–]?[0-9]++)?)
    | (?P<dots>\.\.\.++)
    | (?P<symbol>{"|".join(re.escape(symbol) for symbol in sorted(_SYMBOLS, key=len, reverse=True))})
    | (?P<newline>\n)
    | (?P<comment>\#.*+|\Z)
    | (?P<superscript>[⁺⁻]?(?:[⁰¹²³⁴-⁹]++|ⁿ)|[⁺⁻])
    | (?P<string>{_ONE_LINE_STRING} | {_LONG_STRING})
    | (?P<stray>.))""",
    re.VERBOSE,
)


@dataclass(slots=True)
class Token:
    """`start` and `end` are offsets in the passage.

    `kind` is a keyword or symbol in its plain spelling, or one of `opening name number string superscript end`,
    or `stray` for a character that means nothing, or `excess` for all that follows `MAX_TOKENS` tokens.
    """

    kind: str
    value: str
    line: int
    column: int
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Passage:
    """The lines of one clause. `word` is its opening word in lower case, or empty for text before the first one."""

    word: str
    text: str
    file: str
    line: int = 1
    next_word: str = ""


def passages(text: str, file: str) -> Iterator[Passage]:
    word, start, line = "", 0, 1
    for opening in _OPENING.finditer(text):
        if next_word := opening.lastgroup and (opening["word"] or _misspelled_claim_word(opening["unknown"])).lower():
            yield Passage(word, text[start : opening.start()], file, line, opening["word"] or "")
            line += text.count("\n", start, opening.start())
            word, start = next_word, opening.start()
    yield Passage(word, text[start:], file, line)


@lru_cache
def _misspelled_claim_word(word: str) -> str:
    """A line such as `lema name` is an error either way. As the start of a claim, it spares the claim above."""
    closest = next(iter(hints.nearest(word, OPENING_WORDS, cutoff=0.75)), "")
    return closest if closest in CLAIM_WORDS else ""


def tokenize(passage: Passage) -> list[Token]:
    """The tokens, then an `end` token. It stops at a `stray` or `excess`, which no rule of the parser takes."""
    tokens: list[Token] = []
    line, line_start = passage.line, 0
    for match in _TOKEN.finditer(passage.text):
        kind = match.lastgroup or ""
        value = match[kind]
        start, end = match.span(kind)
        if kind == "newline":
            line, line_start = line + 1, end
        elif kind != "comment":
            token = Token(kind, value, line, start - line_start + 1, start, end)
            if kind == "symbol":
                token.kind = _SYMBOLS[value]
            elif kind == "name":
                _read_word(token, tokens[-1] if tokens else None, passage)
            elif kind == "string":
                token.value = value[1:-1]
                if "\n" in value:
                    token.value = " ".join(token.value.split())
                    line, line_start = line + value.count("\n"), start + value.rindex("\n") + 1
            elif kind == "superscript":
                token.value = value.translate(_LOWERED)
            elif kind == "dots":
                token.kind = "stray"
            tokens.append(token)
            if len(tokens) > MAX_TOKENS:
                token.kind = "excess"
            if token.kind == "stray" or token.kind == "excess":
                break
    last = tokens[-1] if tokens else Token("", "", passage.line, 1, 0, 0)
    width = len(passage.text[last.start : last.end].partition("\n")[0])
    tokens.append(Token("end", "", last.line, last.column + width, last.end, last.end))
    return tokens


def _read_word(token: Token, previous: Token | None, passage: Passage) -> None:
    word, lower = token.value, token.value.lower()
    if previous is None and passage.word:
        token.kind = "opening"
    elif not word.isascii():
        token.value = _NAMES.get(word) or unicodedata.normalize("NFC", word).translate(_NAME_CHARACTERS)
    elif lower in KEYWORDS and (word == lower or lower not in _SHORT_KEYWORDS or _ends_operand(previous, token)):
        token.kind = lower


def _ends_operand(previous: Token | None, token: Token) -> bool:
    if previous is None:
        return False
    return previous.kind in _OPERAND_ENDS or (previous.kind in ("|", "‖") and previous.end < token.start)
