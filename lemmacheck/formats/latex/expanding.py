"""Joins a paper's files into one text, expands its simple macros, and remembers where each part came from."""

import posixpath
import re
from bisect import bisect_right
from dataclasses import dataclass, field

from lemmacheck.claims.errors import InputError, Place
from lemmacheck.formats.latex.folders import Folder, Unreadable
from lemmacheck.formats.latex.macros import DEFINERS, Macro, define
from lemmacheck.formats.latex.scanning import Cursor

# One use of a macro is cut off at these, counting the macros that it calls.
MAX_CALLS = 10_000
MAX_EXPANSION = 2_000_000
# For the whole paper.
MAX_COMMANDS = 2_000_000
MAX_CHARACTERS = 50_000_000
MAX_INPUTS = 5_000

_LONGEST_PATH = 300
_COMMAND = re.compile(r"\\((?:begin|end)\{[^{}]*\}|[A-Za-z@]+|.)", re.DOTALL)
_CONDITIONAL = re.compile(r"\\(if(?!f\b|thenelse)[A-Za-z@]*|else\b|fi\b)")
_ENDS_IN_COMMAND = re.compile(r"\\[A-Za-z]+\Z")


@dataclass
class Source:
    text: str = ""
    warnings: list[str] = field(default_factory=list)
    offsets: list[int] = field(default_factory=list)
    places: list[tuple[str, int]] = field(default_factory=list)

    def place(self, offset: int) -> str:
        """Of the command that starts at `offset`."""
        file, line = self.places[bisect_right(self.offsets, offset) - 1]
        return f"{file}:{line}"


@dataclass
class _Frame:
    """A file, or the result of a macro. A style file is read for its definitions only."""

    cursor: Cursor
    file: str
    line: int = 1
    is_file: bool = True
    is_style: bool = False
    counted: int = 0

    def place(self) -> tuple[str, int]:
        if self.is_file:
            self.line += self.cursor.text.count("\n", self.counted, self.cursor.position)
            self.counted = self.cursor.position
        return self.file, self.line


@dataclass
class _Use:
    """A macro as a file uses it, and what its expansion has cost so far."""

    name: str = ""
    written: str = ""
    first_piece: int = 0
    calls: int = 0
    characters: int = 0


def expand(folder: Folder) -> Source:
    """Raises `InputError`."""
    try:
        text = folder.text(folder.main) or ""
    except Unreadable as problem:
        raise InputError(Place(folder.main), f"this {problem}", "give the paper's main .tex file") from None
    return _Expander(folder, text).run()


class _Expander:
    def __init__(self, folder: Folder, text: str) -> None:
        self._folder = folder
        self._frames = [_Frame(Cursor(text), folder.main)]
        self._macros = {"xspace": Macro(""), "ensuremath": Macro("{#1}", 1)}
        self._pieces: list[tuple[str, tuple[str, int]]] = []
        self._warnings: dict[str, None] = {}
        self._styles: set[str] = set()
        self._use = _Use()
        self._characters = self._inputs = 0

    def run(self) -> Source:
        commands = 0
        while self._frames:
            self._step(self._frames[-1])
            commands += 1
            if commands > MAX_COMMANDS or self._characters > MAX_CHARACTERS or self._inputs > MAX_INPUTS:
                raise InputError(Place(self._folder.main), "the paper expands to too much text", "import it in parts")
        source, length, parts = Source(warnings=list(self._warnings)), 0, [""]
        for piece, place in self._pieces:
            parts.append(_apart(parts[-1], piece))
            source.offsets.append(length)
            source.places.append(place)
            length += len(parts[-1])
        source.text = "".join(parts)
        return source

    def _step(self, frame: _Frame) -> None:
        cursor = frame.cursor
        found = _COMMAND.search(cursor.text, cursor.position)
        self._emit(cursor.text[cursor.position : found.start() if found else None])
        if not found or found[1] == "endinput":
            self._frames.pop()
            return
        cursor.position, name = found.end(), found[1]
        if DEFINERS.fullmatch(name):
            define(name, cursor, self._macros)
        elif name == "iffalse":
            _skip_branch(cursor)
        elif name in ("input", "include", "subfile"):
            self._input(cursor.take(r"[^\s{}\\]+") or cursor.argument())
        elif name in ("import", "subimport"):
            home = posixpath.dirname(frame.file) if name == "subimport" else ""
            self._input(posixpath.join(home, cursor.argument(), cursor.argument()))
        elif name in ("usepackage", "RequirePackage", "documentclass", "LoadClass"):
            cursor.option()
            for style in cursor.argument().split(","):
                self._style(style.strip() + (".cls" if name.lower().endswith("class") else ".sty"))
        elif name in self._macros and not frame.is_style:
            self._call(name, found.start())
        elif name == "end{document}" and frame.file == self._folder.main:
            self._frames.clear()
        else:
            self._emit(found[0])

    def _emit(self, text: str) -> None:
        if text:
            self._pieces.append((text, self._frames[-1].place()))

    def _warn(self, message: str) -> None:
        file, line = self._frames[-1].place()
        self._warnings[f"{file}:{line}: {message}"] = None

    def _call(self, name: str, start: int) -> None:
        macro, caller = self._macros[name], self._frames[-1]
        file, line = caller.place()
        # A macro at the very end of another takes its arguments from what follows that one.
        while not (frame := self._frames[-1]).is_file and frame.cursor.position == len(frame.cursor.text):
            self._frames.pop()
        pieces = macro.pieces(macro.arguments(frame.cursor))
        if caller.is_file:
            self._use = _Use(name, caller.cursor.text[start : caller.cursor.position], len(self._pieces))
        size = sum(map(len, pieces))
        self._use.calls += 1
        self._use.characters += size
        if self._use.calls > MAX_CALLS or self._use.characters > MAX_EXPANSION:
            self._cut_off()
            return
        self._characters += size
        pieces = [piece for piece in pieces if piece]
        text = "".join(map(_apart, ["", *pieces], pieces))
        self._frames.append(_Frame(Cursor(text), file, line, is_file=False))

    def _cut_off(self) -> None:
        while not self._frames[-1].is_file:
            self._frames.pop()
        del self._pieces[self._use.first_piece :]
        self._macros.pop(self._use.name, None)
        self._emit(self._use.written)
        self._warn(f"the macro \\{self._use.name} expands without end, so it is left as written")

    def _input(self, written: str) -> None:
        spelled = _COMMAND.sub(lambda found: self._macros.get(found[1], Macro(found[0])).body, written[:_LONGEST_PATH])
        name = posixpath.normpath(spelled.strip().strip('"'))
        try:
            for file in (f"{name}.tex", name):
                if (text := self._folder.text(file)) is not None:
                    break
            else:
                raise Unreadable("is not in the paper's folder")
            if any(frame.is_file and frame.file == file for frame in self._frames):
                raise Unreadable("includes itself")
        except Unreadable as problem:
            if not self._frames[-1].is_style:
                self._warn(f"the input {written!r} {problem}, so it is skipped")
            return
        self._open(file, text, self._frames[-1].is_style)

    def _style(self, file: str) -> None:
        """Most styles are part of TeX, so a missing one is no news."""
        if file not in self._styles:
            self._styles.add(file)
            try:
                self._open(file, self._folder.text(file) or "", is_style=True)
            except Unreadable as problem:
                self._warn(f"the style {file!r} {problem}, so it is skipped")

    def _open(self, file: str, text: str, is_style: bool) -> None:
        self._inputs += 1
        self._characters += len(text)
        self._frames.append(_Frame(Cursor(text), file, is_style=is_style))


def _apart(before: str, piece: str) -> str:
    r"""Keeps `\le` and `x` from growing together into `\lex`."""
    return f" {piece}" if piece[:1].isalpha() and _ENDS_IN_COMMAND.search(before[-50:]) else piece


def _skip_branch(cursor: Cursor) -> None:
    depth = 1
    for found in _CONDITIONAL.finditer(cursor.text, cursor.position):
        depth += found[1].startswith("if") - (found[1] == "fi")
        if depth == 0 or (depth == 1 and found[1] == "else"):
            cursor.position = found.end()
            return
    cursor.position = len(cursor.text)
