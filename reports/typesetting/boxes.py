"""A formula's layout, in terms that LaTeX, MathML and typst all have. Only `Letters` and `Words` hold a user's text."""

from __future__ import annotations

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

Font = Literal["", "bold", "script", "double-struck", "fraktur"]
Role = Literal["ordinary", "binary", "relation", "punctuation", "large", "operator"]
Mark = Literal["hat", "tilde", "bar", "vec", "dot", "ddot", "check", "overline", "underline"]


@dataclass(frozen=True)
class Letters:
    """A name or a number."""

    text: str
    italic: bool = False
    font: Font = ""

    @property
    def in_font(self) -> str:
        """One letter or digit, as Unicode has it in the font. The oldest, such as ℝ, have names of another form."""
        plain = re.sub("LATIN |GREEK |LETTER |LUNATE ", "", unicodedata.name(self.text))
        font = self.font.upper() + " ITALIC" * (self.italic and self.font == "bold")
        for name in (f"MATHEMATICAL {font} {plain}", f"{font.replace('FRAKTUR', 'BLACK-LETTER')} {plain}"):
            with suppress(KeyError):
                return unicodedata.lookup(name)
        return self.text


@dataclass(frozen=True)
class Words:
    text: str


@dataclass(frozen=True)
class Symbol:
    """A line may break after a `binary` symbol or a `relation`. A `large` one takes its scripts as limits.

    An `operator` is a word, such as `log`.
    """

    text: str
    role: Role = "ordinary"


@dataclass(frozen=True)
class Space:
    wide: bool = False


@dataclass(frozen=True)
class Fraction:
    numerator: Row
    denominator: Row


@dataclass(frozen=True)
class Root:
    body: Row


@dataclass(frozen=True)
class Accent:
    mark: Mark
    body: Row


@dataclass(frozen=True)
class Scripts:
    base: Box
    below: Row = ()
    above: Row = ()


@dataclass(frozen=True)
class Fenced:
    """An empty `opening` or `closing` draws nothing."""

    opening: str
    body: Row
    closing: str


@dataclass(frozen=True)
class Grid:
    rows: tuple[tuple[Row, ...], ...]
    centred: bool = True


Box = Letters | Words | Symbol | Space | Fraction | Root | Accent | Scripts | Fenced | Grid
Row = tuple[Box, ...]

THIN, WIDE = Space(), Space(wide=True)
COMMA = Symbol(",", "punctuation")


def joined(rows: list[Row], *separator: Box) -> Row:
    return tuple(box for position, row in enumerate(rows) for box in ((*separator, *row) if position else row))


def is_tall(row: Row) -> bool:
    """Whether fences around `row` must grow, in a displayed formula."""
    for box in row:
        match box:
            case Fraction() | Grid() | Symbol("∑" | "∏" | "∫"):
                return True
            case Fenced(_, body, _) | Root(body) if is_tall(body):
                return True
            case Scripts(base) if is_tall((base,)):
                return True
    return False
