"""A formula's layout, in terms that LaTeX, MathML and typst all have. Only `Letters` and `Words` hold a user's text."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Letters:
    """A name or a number."""

    text: str
    italic: bool = False


@dataclass(frozen=True)
class Words:
    text: str


@dataclass(frozen=True)
class Symbol:
    """A line may break after a `binary` symbol or a `relation`. A `large` one takes its scripts as limits."""

    text: str
    role: Literal["ordinary", "binary", "relation", "punctuation", "large"] = "ordinary"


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
class Scripts:
    base: Box
    below: Row = ()
    above: Row = ()


@dataclass(frozen=True)
class Fenced:
    """An empty `closing` draws nothing."""

    opening: str
    body: Row
    closing: str


@dataclass(frozen=True)
class Grid:
    rows: tuple[tuple[Row, ...], ...]
    centred: bool = True


Box = Letters | Words | Symbol | Space | Fraction | Root | Scripts | Fenced | Grid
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
