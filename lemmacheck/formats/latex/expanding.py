"""Joins a paper's files into one text, expands its simple macros, and remembers where each part came from."""

import posixpath
import re
from bisect import bisect_right
from dataclasses import dataclass, field, replace

from lemmacheck.claims.errors import InputError, Place
from lemmacheck.formats.latex.archives import Unreadable
from lemmacheck.formats.latex.folders import Folder
from lemmacheck.formats.latex.macros import DEFINERS, Macro, define
from lemmacheck.formats.latex.scanning import Cursor, without_comments
from lemmacheck.formats.latex.tracing import Piece, Traced

# One use of a macro is cut off at these, counting the macros that it calls.
MAX_CALLS = 10_000
MAX_EXPANSION = 2_000_000
# For the whole paper.
MAX_COMMANDS = 2_000_000
MAX_CHARACTERS = 50_000_000
MAX_INPUTS = 5_000

_LONGEST_PATH = 300
_COMMAND = re.compile(r"\\((?:begin|end)\{[^{}]*\}|[A-Za-z@]+|.)", re.DOTALL)
_CONDITIONAL = re.compile(r"\\(if(?!f\b|thenelse|toggle)[A-Za-z@]*|else\b|fi\b)")
_IMPORT = re.compile(r"(sub)?(?:import|inputfrom|includefrom)")
#: Python's names for the options of inputenc.
_CODECS = {
    **{f"cp{page}": f"cp{page}" for page in (437, 850, 852, 858, 865, 1250, 1251, 1252, 1257)},
    **{f"latin{number}": f"latin{number}" for number in (2, 3, 4, 5, 9, 10)},
    "latin1": "cp1252",
    "ansinew": "cp1252",
    "applemac": "mac_roman",
    "koi8-r": "koi8_r",
}


class File:
    """As it was typed, with its comments."""

    def __init__(self, text: str) -> None:
        self.lines = text.split("\n")
        self._starts = [0, *(found.end() for found in re.finditer("\n", text))]

    def line_and_column(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._starts, offset)
        return line, offset - self._starts[line - 1] + 1


@dataclass(frozen=True)
class Source:
    traced: Traced
    files: dict[str, File]
    warnings: list[str]

    @property
    def text(self) -> str:
        return self.traced.text

    def locate(self, offset: int) -> Place:
        file, position = self.traced.origin(offset)
        return Place(file, *self.files[file].line_and_column(position))

    def place(self, offset: int) -> str:
        found = self.locate(offset)
        return f"{found.file}:{found.line}"


@dataclass
class _Frame:
    """A file, or else the result of a macro. A style file is read for its definitions only."""

    traced: Traced
    file: str = ""
    is_style: bool = False
    #: The folders that `\import` and its kin put first in TeX's search, innermost first.
    folders: tuple[str, ...] = ("",)
    #: Whether it has a `document` of its own, inside the paper's.
    is_subfile: bool = False
    first_piece: int = 0
    cursor: Cursor = field(init=False)

    def __post_init__(self) -> None:
        self.cursor = Cursor(self.traced.text)


@dataclass
class _Use:
    """A macro as a file uses it, and what its expansion has cost so far."""

    name: str = ""
    written: slice = field(default_factory=lambda: slice(0))
    first_piece: int = 0
    calls: int = 0
    characters: int = 0


def expand(folder: Folder) -> Source:
    """Raises `InputError`."""
    expander = _Expander(folder)
    source = expander.run()
    return _Expander(replace(folder, encoding=expander.declared)).run() if expander.declared else source


class _Expander:
    def __init__(self, folder: Folder) -> None:
        self.declared = ""
        self._folder = folder
        self._frames: list[_Frame] = []
        self._files: dict[str, File] = {}
        self._macros = {"xspace": Macro(""), "ensuremath": Macro("{#1}", 1)}
        self._toggles: dict[str, bool] = {}
        self._pieces = [Piece("", folder.main, 0)]
        self._warnings: dict[str, None] = {}
        self._styles: set[str] = set()
        self._use = _Use()
        self._characters = self._inputs = 0
        self._has_begun = False

    def run(self) -> Source:
        main = self._folder.main
        try:
            self._open(main, self._folder.text(main) or "", ("",), is_style=False)
        except Unreadable as problem:
            raise InputError(Place(main), f"this {problem}", "give the paper's main .tex file, in UTF-8") from None
        commands = 0
        while self._frames:
            self._step(self._frames[-1])
            commands += 1
            if commands > MAX_COMMANDS or self._characters > MAX_CHARACTERS or self._inputs > MAX_INPUTS:
                raise InputError(Place(main), "the paper expands to too much text", "read it in parts")
        return Source(Traced(self._pieces), self._files, list(self._warnings))

    def _step(self, frame: _Frame) -> None:
        cursor = frame.cursor
        found = _COMMAND.search(cursor.text, cursor.position)
        self._emit(cursor.position, found.start() if found else len(cursor.text))
        if not found or found[1] == "endinput":
            self._frames.pop()
            return
        cursor.position, name = found.end(), found[1]
        if DEFINERS.fullmatch(name):
            define(name, cursor, self._macros)
        elif name in self._macros and not frame.is_style:
            self._call(name, self._macros[name], found.start())
        elif not (self._load(name, frame) or self._branch(name, found.start()) or self._document(name, frame)):
            self._emit(*found.span())

    def _load(self, name: str, frame: _Frame) -> bool:
        cursor, folders = frame.cursor, frame.folders
        if name in ("input", "include"):
            self._input(cursor.take(r"[^\s{}\\]+") or cursor.argument(), folders)
        elif name in ("subfile", "subfileinclude"):
            home, file = posixpath.split(self._spelled(cursor.argument()))
            self._input(file, (posixpath.join(folders[0], home), home, *folders))
        elif imports := _IMPORT.fullmatch(name):
            cursor.take(r"\*")
            home = posixpath.join(folders[0] if imports[1] else "", self._spelled(cursor.argument()))
            self._input(cursor.argument(), (home, *folders))
        elif name in ("usepackage", "RequirePackage", "documentclass", "LoadClass"):
            options = (cursor.option() or "").split(",")
            for style in reversed([style.strip() for style in cursor.argument().split(",")]):
                if style == "inputenc":
                    self.declared = _CODECS.get(options[-1].strip(), "")
                self._style(style + (".cls" if name.lower().endswith("class") else ".sty"), folders)
        else:
            return False
        return True

    def _branch(self, name: str, start: int) -> bool:
        """The conditionals whose outcome is plain."""
        frame = self._frames[-1]
        cursor = frame.cursor
        if name == "iffalse":
            _skip_branch(cursor)
        elif name in ("newtoggle", "toggletrue", "togglefalse"):
            self._toggles[cursor.argument().strip()] = name == "toggletrue"
        elif name == "iftoggle":
            self._call(name, Macro("#1" if self._toggles.get(cursor.argument().strip()) else "#2", 2), start)
        elif name in ("IfFileExists", "InputIfFileExists"):
            file = self._spelled(cursor.argument())
            try:
                exists = self._find(file, frame.folders) is not None
            except Unreadable:
                exists = True
            then = rf"#1\input{{{file}}}" if name.startswith("Input") else "#1"
            self._call(name, Macro(then if exists else "#2", 2), start)
        else:
            return False
        return True

    def _document(self, name: str, frame: _Frame) -> bool:
        """Of a subfile, TeX sets only the body."""
        if name == "begin{document}" and self._has_begun and frame.file:
            del self._pieces[frame.first_piece :]
            frame.is_subfile = True
            return True
        self._has_begun |= name == "begin{document}"
        if name == "end{document}" and not frame.is_style:
            del self._frames[-1 if frame.is_subfile else 0 :]
            return True
        return False

    def _emit(self, start: int, end: int) -> None:
        self._pieces += self._frames[-1].traced.between(start, end)

    def _warn(self, message: str, offset: int | None = None) -> None:
        frame = self._frames[-1]
        file, position = frame.traced.origin(frame.cursor.position - 1 if offset is None else offset)
        self._warnings[f"{file}:{self._files[file].line_and_column(position)[0]}: {message}"] = None

    def _call(self, name: str, macro: Macro, start: int) -> None:
        caller = self._frames[-1]
        file, offset = caller.traced.origin(start)
        # A macro at the very end of another takes its arguments from what follows that one.
        while not (frame := self._frames[-1]).file and frame.cursor.position == len(frame.cursor.text):
            self._frames.pop()
        parts = macro.pieces(frame.cursor)
        if caller.file:
            self._use = _Use(name, slice(start, caller.cursor.position), len(self._pieces))
        size = sum(len(part) if isinstance(part, str) else part.stop - part.start for part in parts)
        self._use.calls += 1
        self._use.characters += size
        if self._use.calls > MAX_CALLS or self._use.characters > MAX_EXPANSION:
            self._cut_off()
            return
        self._characters += size
        pieces = [Piece("", file, offset, typed=False)]
        for part in parts:
            if isinstance(part, str):
                pieces.append(Piece(part, file, offset, typed=False))
            else:
                pieces += _coarsened(list(frame.traced.between(part.start, part.stop)))
        self._frames.append(_Frame(Traced(pieces), "", frame.is_style, frame.folders))

    def _cut_off(self) -> None:
        while not self._frames[-1].file:
            self._frames.pop()
        del self._pieces[self._use.first_piece :]
        self._macros.pop(self._use.name, None)
        self._emit(self._use.written.start, self._use.written.stop)
        self._warn(f"the macro \\{self._use.name} expands without end, so it is left as written")

    def _spelled(self, path: str) -> str:
        spelled = _COMMAND.sub(lambda found: self._macros.get(found[1], Macro(found[0])).body, path[:_LONGEST_PATH])
        return spelled.strip().strip('"')

    def _find(self, path: str, folders: tuple[str, ...]) -> tuple[str, str] | None:
        return self._folder.find(posixpath.join(home, path + ending) for home in folders for ending in (".tex", ""))

    def _input(self, written: str, folders: tuple[str, ...]) -> None:
        is_style = self._frames[-1].is_style
        try:
            if not (found := self._find(self._spelled(written), folders)):
                raise Unreadable("is not in the paper's folder")
            if any(frame.file == found[0] for frame in self._frames):
                raise Unreadable("includes itself")
        except Unreadable as problem:
            if not is_style:
                self._warn(f"the input {written!r} {problem}, so it is skipped")
            return
        self._open(*found, folders, is_style)

    def _style(self, file: str, folders: tuple[str, ...]) -> None:
        """Most styles are part of TeX, so a missing one is no news."""
        if file not in self._styles:
            self._styles.add(file)
            try:
                if found := self._folder.find(posixpath.join(home, file) for home in folders):
                    self._open(*found, folders, is_style=True)
            except Unreadable as problem:
                self._warn(f"the style {file!r} {problem}, so it is skipped")

    def _open(self, file: str, text: str, folders: tuple[str, ...], is_style: bool) -> None:
        self._inputs += 1
        self._characters += len(text)
        self._files[file] = File(text)
        traced = Traced([Piece(without_comments(text), file, 0)])
        self._frames.append(_Frame(traced, file, is_style, tuple(dict.fromkeys(folders)), False, len(self._pieces)))
        if not is_style and "\ufffd" in traced.text:
            message = "a byte is not in the paper's encoding, and is shown as \ufffd; save the file as UTF-8"
            self._warn(message, traced.text.index("\ufffd"))


def _coarsened(pieces: list[Piece]) -> list[Piece]:
    """A macro that doubles its argument would double the pieces too."""
    if len(pieces) <= 1000:
        return pieces
    return [pieces[0]._replace(text="".join(piece.text for piece in pieces), typed=False)]


def _skip_branch(cursor: Cursor) -> None:
    depth = 1
    for found in _CONDITIONAL.finditer(cursor.text, cursor.position):
        depth += found[1].startswith("if") - (found[1] == "fi")
        if depth == 0 or (depth == 1 and found[1] == "else"):
            cursor.position = found.end()
            return
    cursor.position = len(cursor.text)
