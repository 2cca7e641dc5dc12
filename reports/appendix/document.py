"""The appendix before it has a format. A `str` is always plain text, and mathematics stays a syntax tree."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from lemmacheck.reports.appendix.drawing import Drawing, Tone
from lemmacheck.reports.typesetting.boxes import Row
from lemmacheck.reports.typesetting.names import Names
from lemmacheck.reports.typesetting.notation import Typesettable, lay_out


@dataclass(frozen=True)
class Math:
    """A tree of ours, or the boxes of a formula that the paper wrote."""

    node: Typesettable | Row
    names: Names = field(default_factory=Names)

    def laid_out(self, displayed: bool = False) -> Row:
        return self.node if isinstance(self.node, tuple) else lay_out(self.node, self.names, displayed)


@dataclass(frozen=True)
class Styled:
    style: Literal["strong", "emphasis", "code"]
    text: str


@dataclass(frozen=True)
class Badge:
    """A verdict. Its words say everything, and its colour only repeats them."""

    text: str
    tone: Tone


@dataclass(frozen=True)
class Link:
    content: Run
    anchor: str


Inline = str | Math | Styled | Badge | Link
Run = tuple[Inline, ...]


@dataclass(frozen=True)
class Heading:
    """The `byline` stands under it, in smaller type."""

    level: Literal[1, 2, 3]
    text: Run
    badge: Badge | None = None
    anchor: str = ""
    byline: Run = ()


@dataclass(frozen=True)
class Paragraph:
    run: Run
    anchor: str = ""


@dataclass(frozen=True)
class Display:
    math: Math


@dataclass(frozen=True)
class Bullets:
    items: tuple[Run, ...]
    numbered: bool = False


@dataclass(frozen=True)
class Table:
    """`widths` are fractions of the line."""

    header: tuple[str, ...]
    widths: tuple[float, ...]
    rows: tuple[tuple[Run, ...], ...]


@dataclass(frozen=True)
class Listing:
    lines: tuple[str, ...]


@dataclass(frozen=True)
class Figure:
    """A format without pictures gives `in_words` instead."""

    drawing: Drawing
    caption: Run
    in_words: tuple[Block, ...] = ()


@dataclass(frozen=True)
class Inset:
    """Set apart from the prose around it, as a statement is."""

    blocks: tuple[Block, ...]


Block = Heading | Paragraph | Display | Bullets | Table | Listing | Figure | Inset


@dataclass(frozen=True)
class Document:
    title: str
    blocks: tuple[Block, ...]
