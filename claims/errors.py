"""Places in a user's file, and the error that points at one."""

from dataclasses import dataclass
from typing import Literal, NamedTuple


@dataclass(frozen=True, slots=True)
class Place:
    """Lines and columns count from 1, in the characters of the file as the user sees it."""

    file: str = ""
    line: int = 1
    column: int = 1
    width: int = 1


class Doubt(NamedTuple):
    """Which ambiguous notation an error refuses, and where its parts stand if not at the error's own place."""

    notation: Literal["arrows", "second line", "exponent", "constant", "bars", "test", "matrix exponent", "^T", "×"]
    parts: tuple[Place, ...] = ()


class InputError(Exception):
    """Bad input: what is wrong, where, and a way out."""

    def __init__(self, place: Place, message: str, hint: str = "", doubt: Doubt | None = None) -> None:
        super().__init__(place, message, hint)
        self.place = place
        self.message = message
        self.hint = hint
        self.doubt = doubt

    def __str__(self) -> str:
        way_out = f" ({self.hint})" if self.hint else ""
        return f"{self.place.file}:{self.place.line}:{self.place.column}: {self.message}{way_out}"
