"""Where a paper's files come from: a main file with its folder, a folder, or an archive."""

import json
import os
import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath

from lemmacheck.claims.errors import InputError, Place
from lemmacheck.formats.latex.archives import MAX_MEMBERS, SOURCE_ENDINGS, Files, Unreadable, read_file, unpack
from lemmacheck.formats.latex.scanning import without_comments

_WHOLE_DOCUMENT = re.compile(r"\\document(?:class|style)\b(?![^{\n]{0,200}\{(?:standalone|subfiles)\})")

#: Gives None for a file that is not there, and raises `Unreadable`.
_Load = Callable[[str], bytes | None]


@dataclass(frozen=True)
class Folder:
    """Names start from the folder of the main file. `spellings` gives the files that TeX may mean by a path."""

    main: str
    load: _Load
    spellings: Callable[[str], list[str]]
    #: The main file's folder, as the user would write it. Empty for an archive.
    home: str = ""
    #: As the paper declares it to TeX.
    encoding: str = "utf-8-sig"

    def text(self, name: str) -> str | None:
        """A byte that the encoding lacks becomes U+FFFD. Raises `Unreadable`."""
        data = self.load(name)
        if data is None:
            return None
        if b"\0" in data:
            raise Unreadable("holds zero bytes (it is not text, or is in UTF-16, which TeX does not read)")
        return re.sub("\r\r?\n|\r", "\n", data.decode(self.encoding, "replace"))

    def find(self, paths: Iterable[str]) -> tuple[str, str] | None:
        """The name and text of the first file that is there. Raises `Unreadable`."""
        for name in (name for path in paths for name in self.spellings(posixpath.normpath(path))):
            if (text := self.text(name)) is not None:
                return name, text
        return None


def open_paper(path: Path, main: str | None) -> Folder:
    """`main` names the main file of an archive or a folder. Raises `InputError`."""
    place, real = Place(str(path)), Path(os.path.realpath(path))
    try:
        if path.is_dir():
            found = _project(list(islice(_names(real), MAX_MEMBERS)), partial(_from_disk, real), main, place)
            return replace(found, home=os.path.normpath(path / found.home))
        if not path.is_file():
            raise Unreadable("is not a file")
        if (files := unpack(path)) is not None:
            return replace(_project(files, partial(_from_archive, files), main, place), home="")
    except Unreadable as problem:
        raise InputError(place, f"this {problem}", "give the paper's main .tex file") from None
    if main:
        raise InputError(place, "--main is for archives and folders", "leave it out")
    home = os.path.dirname(real if path.is_symlink() else path)
    return Folder(real.name, partial(_from_disk, real.parent), partial(_from_above, real.parent.parts), home)


def _from_above(home: tuple[str, ...], path: str) -> list[str]:
    """TeX may have been started in a folder above, so that `src/a` in src/main.tex is the file beside it."""
    prefixes = ("/".join(home[start:]) + "/" for start in range(1, len(home)))
    return [path, *(path.removeprefix(prefix) for prefix in prefixes if path.startswith(prefix))]


def _project(names: Collection[str], load: _Load, chosen: str | None, place: Place) -> Folder:
    """arXiv starts TeX in the root, wherever the main file is. Others start it beside that file, or in between."""
    whole = Folder("", load, lambda path: [path])
    home, main = posixpath.split(_main_file(names, whole, chosen, place))
    roots = dict.fromkeys(["", home, *map(str, PurePosixPath(home).parents[:-1])])

    def spellings(path: str) -> list[str]:
        inside = (posixpath.normpath(posixpath.join(root, path)) for root in roots)
        return [posixpath.relpath(f"/{n}", f"/{home}") for n in inside if not n.startswith(("/", "../"))] or [path]

    return Folder(main, lambda name: load(posixpath.normpath(posixpath.join(home, name))), spellings, home)


def _names(root: Path) -> Iterator[str]:
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        yield from (Path(folder, n).relative_to(root).as_posix() for n in names if n.lower().endswith(SOURCE_ENDINGS))


def _from_disk(root: Path, name: str) -> bytes | None:
    try:
        path = Path(os.path.realpath(root / name))
        if not path.is_relative_to(root):
            raise Unreadable("is outside the paper's folder")
        if not path.is_file():
            return None
        with path.open("rb") as stream:
            return read_file(stream)
    except OSError as problem:
        raise Unreadable(f"cannot be read: {problem.strerror}") from None


def _from_archive(files: Files, name: str) -> bytes | None:
    if isinstance(found := files.get(name), Unreadable):
        raise found
    return found


def _main_file(names: Collection[str], whole: Folder, chosen: str | None, place: Place) -> str:
    sources = sorted(name for name in names if name.lower().endswith(SOURCE_ENDINGS))
    if not sources:
        raise InputError(place, "this holds no .tex file", "give the paper's LaTeX source")
    usages = _usages(whole)
    if chosen:
        found = [name for name in sources if name == posixpath.normpath(chosen)]
    else:
        sources = [name for name in sources if usages.get(name) != "ignore"] or sources
        found = [name for name in sources if usages.get(name) in ("toplevel", "toplevelfile")]
        found = found or [name for name in sources if len(sources) == 1 or _is_whole_document(whole, name)]
    if len(found) == 1:
        return found[0]
    message = f"this holds no {chosen!r}" if chosen else "it is unclear which file is the paper"
    raise InputError(place, message, f"choose with --main among: {', '.join((found or sources)[:10])}")


def _usages(whole: Folder) -> dict[str, object]:
    """What arXiv is told of each file, by 00README.json or the older 00README.XXX. A faulty one tells nothing."""
    usages: dict[str, object] = {}
    with suppress(Unreadable, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        usages |= re.findall(r"^[ \t]*(\S+)[ \t]+(\S+)", whole.text("00README.XXX") or "", re.MULTILINE)
        sources = json.loads(whole.load("00README.json") or "{}")["sources"]
        usages |= {source["filename"]: source.get("usage") for source in sources}
    return {posixpath.normpath(name): usage for name, usage in usages.items() if isinstance(name, str)}


def _is_whole_document(whole: Folder, name: str) -> bool:
    with suppress(Unreadable):
        return bool(_WHOLE_DOCUMENT.search(without_comments(whole.text(name) or "")))
    return False
