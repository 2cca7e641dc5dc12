"""A source map: text that knows where in the paper's files each of its characters was typed."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_ENDS_IN_COMMAND = re.compile(r"\\[A-Za-z]+\Z")


class Piece(NamedTuple):
    """`offset` counts characters in `file`. What a macro's body put in is not `typed`, and has the place of its use."""

    text: str
    file: str
    offset: int
    typed: bool = True

    def part(self, start: int, end: int) -> "Piece":
        return Piece(self.text[start:end], self.file, self.offset + start * self.typed, self.typed)


class Traced:
    def __init__(self, pieces: Iterable[Piece]) -> None:
        self._pieces: list[Piece] = []
        self._starts = [0]
        for piece in pieces:
            # `\le` and `x` must not grow together into `\lex`.
            if self._pieces and piece.text[:1].isalpha() and _ENDS_IN_COMMAND.search(self._pieces[-1].text[-50:]):
                self._add(Piece(" ", piece.file, piece.offset, typed=False))
            if piece.text or not self._pieces:
                self._add(piece)
        self.text = "".join(piece.text for piece in self._pieces)

    def origin(self, offset: int) -> tuple[str, int]:
        index = min(bisect_right(self._starts, offset), len(self._pieces)) - 1
        piece = self._pieces[index]
        return piece.file, piece.offset + (offset - self._starts[index]) * piece.typed

    def between(self, start: int, end: int) -> Iterator[Piece]:
        index = bisect_right(self._starts, start) - 1
        while start < end and index < len(self._pieces) and (first := self._starts[index]) < end:
            yield self._pieces[index].part(max(0, start - first), end - first)
            index += 1

    def _add(self, piece: Piece) -> None:
        self._pieces.append(piece)
        self._starts.append(self._starts[-1] + len(piece.text))
