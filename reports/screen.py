"""Lines for a terminal. All text passes through here, and comes out as text: never as markup or as an escape."""

import unicodedata
from typing import TextIO

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

#: Plain text, or text and its style.
Piece = str | tuple[str, str]

# Controls, invisible formatting such as the bidirectional overrides, undecodable bytes, and line breaks.
_UNSAFE_CATEGORIES = frozenset({"Cc", "Cf", "Cs", "Zl", "Zp"})
_NARROWEST_COLUMN = 20


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """Rich would exit with 1, which here means that a claim is false."""
        raise BrokenPipeError


class Screen:
    def __init__(self, stream: TextIO) -> None:
        self.console = _Console(file=stream, markup=False, emoji=False, highlight=False)

    def symbol(self, fancy: str, plain: str) -> str:
        return fancy if self.safe(fancy) == fancy else plain

    def safe(self, text: str) -> str:
        """Spells out what the terminal would obey, and what its encoding lacks."""
        if not text.isprintable():
            text = "".join(_spelled_out(character) for character in text)
        return text.encode(self.console.encoding, "backslashreplace").decode(self.console.encoding)

    def width(self, text: str) -> int:
        return cell_len(self.safe(text))

    def line(self, *pieces: Piece, lead: tuple[Piece, ...] = ()) -> None:
        """On a terminal, `pieces` wrap in a column to the right of `lead`. Elsewhere a line stays whole, for grep."""
        if not self.console.is_terminal:  # Rich would take longer over a line than the kernel over a small proof.
            plain = "".join(piece if isinstance(piece, str) else piece[0] for piece in (*lead, *pieces))
            print(self.safe(plain).rstrip(), file=self.console.file, flush=True)
            return
        margin, body = self._text(lead), self._text(pieces)
        room = self.console.width - margin.cell_len
        wraps = _NARROWEST_COLUMN <= room < body.cell_len
        for row in body.wrap(self.console, room) if wraps else [body]:
            whole = margin + row
            whole.rstrip()
            self.console.print(whole, soft_wrap=True)
            margin = Text(" " * margin.cell_len)

    def _text(self, pieces: tuple[Piece, ...]) -> Text:
        styled = ((piece, "") if isinstance(piece, str) else piece for piece in pieces)
        return Text.assemble(*((self.safe(text), style) for text, style in styled))


def _spelled_out(character: str) -> str:
    if character in "\t\n":
        return " "
    return ascii(character)[1:-1] if unicodedata.category(character) in _UNSAFE_CATEGORIES else character
