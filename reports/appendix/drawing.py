"""Figures as lines and labels, which every format draws by itself.

No plotting library fits: the LaTeX must be one file that needs no package, and the page's figures follow its dark mode.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

Tone = Literal["good", "bad", "doubt", "neutral", "first", "second", "ink"]
Point = tuple[float, float]


class Colours(NamedTuple):
    line: str
    fill: str


PALETTE: dict[Tone, Colours] = {
    "good": Colours("#17703a", "#e2f4e7"),
    "bad": Colours("#b42318", "#fde6e3"),
    "doubt": Colours("#8a5a00", "#fdf0d0"),
    "neutral": Colours("#626a75", "#eef0f3"),
    "first": Colours("#1d5fb4", "#1d5fb4"),
    "second": Colours("#c25a00", "#c25a00"),
    "ink": Colours("#1c1e21", "#1c1e21"),
}
FONT_SIZE = 8
#: A generous mean, for deciding what fits.
CHARACTER_WIDTH = 4.4


@dataclass(frozen=True)
class Path:
    """A `box` is filled and outlined, and an `area` only filled."""

    points: tuple[Point, ...]
    tone: Tone
    kind: Literal["line", "dashed", "box", "area"] = "line"
    width: float = 0.6


@dataclass(frozen=True)
class Label:
    """`at` is on the baseline."""

    at: Point
    text: str
    align: Literal["left", "center", "right"] = "center"
    italic: bool = False


@dataclass(frozen=True)
class Drawing:
    """In points, from the top left corner."""

    width: float
    height: float
    paths: tuple[Path, ...]
    labels: tuple[Label, ...]


def rectangle(left: float, top: float, right: float, bottom: float) -> tuple[Point, ...]:
    return (left, top), (right, top), (right, bottom), (left, bottom)
