"""Where a paper's files come from: its folder on disk, or an archive that is read in memory and never extracted."""

import gzip
import io
import lzma
import os
import posixpath
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from lemmacheck.claims.errors import InputError, Place
from lemmacheck.claims.syntax.reading import decode
from lemmacheck.formats.latex.scanning import without_comments

MAX_FILE_BYTES = 10 * 2**20
MAX_ARCHIVE_TEXT_BYTES = 50 * 2**20
MAX_UNPACKED_BYTES = 200 * 2**20
MAX_MEMBERS = 10_000

_TEXT_ENDINGS = ("", ".tex", ".ltx", ".sty", ".cls", ".def", ".inc", ".txt", ".tikz")
_DAMAGE = (
    OSError,
    EOFError,
    ValueError,
    RuntimeError,
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
)


class Unreadable(Exception):
    """Says why, in words that follow the file's name."""


@dataclass(frozen=True)
class Folder:
    """Names start from the folder of the main file. `load` gives None for a file that is not there."""

    main: str
    load: Callable[[str], bytes | None]

    def text(self, name: str) -> str | None:
        """Without comments, but with every line in its place. Raises `Unreadable`."""
        data = self.load(name)
        return None if data is None else _text(data)


def open_paper(path: Path, main: str | None) -> Folder:
    """`main` names the main file of an archive. Raises `InputError`."""
    try:
        if not path.is_file():
            raise Unreadable("is not a file")
        if not path.name.lower().endswith((".zip", ".tar", ".gz", ".tgz")):
            if main:
                raise InputError(Place(str(path)), "--main is for archives", "leave it out")
            real = path.resolve()
            return Folder(real.name, lambda name: _from_disk(real.parent, name))
        files = _archived_files(path)
    except (Unreadable, *_DAMAGE) as problem:
        reason = problem if isinstance(problem, Unreadable) else f"cannot be read: {problem}"
        raise InputError(Place(str(path)), f"this {reason}", "give the paper's main .tex file") from None
    home, name = posixpath.split(_main_file(files, main, Place(str(path))))
    return Folder(name, lambda wanted: files.get(posixpath.normpath(posixpath.join(home, wanted))))


def _from_disk(root: Path, name: str) -> bytes | None:
    try:
        path = Path(os.path.realpath(root / name))
        if not path.is_relative_to(root):
            raise Unreadable("is outside the paper's folder")
        if not path.is_file():
            return None
        with path.open("rb") as stream:
            return _at_most(stream, MAX_FILE_BYTES)
    except OSError as problem:
        raise Unreadable(f"cannot be read: {problem.strerror}") from None


def _at_most(stream: IO[bytes] | gzip.GzipFile, limit: int) -> bytes:
    data = stream.read(limit + 1)
    if len(data) > limit:
        raise Unreadable(f"holds more than {limit // 2**20} MB")
    return data


def _text(data: bytes) -> str:
    try:
        text = decode(data, "")
    except InputError:  # Older papers are in Latin-1.
        text = re.sub("\r\n?", "\n", data.decode("latin-1").replace("\0", ""))
    return without_comments(text)


def _archived_files(path: Path) -> dict[str, bytes]:
    files, total = {}, 0
    members = _zip_members(path) if path.suffix.lower() == ".zip" else _tar_members(path)
    for count, (written_name, open_member) in enumerate(members):
        if count >= MAX_MEMBERS:
            raise Unreadable(f"has more than {MAX_MEMBERS:,} members")
        name = posixpath.normpath(written_name)
        is_text = posixpath.splitext(name)[1].lower() in _TEXT_ENDINGS
        if is_text and not name.startswith(("/", "../")) and (stream := open_member()):
            with stream:
                files[name] = _at_most(stream, MAX_FILE_BYTES)
            total += len(files[name])
            if total > MAX_ARCHIVE_TEXT_BYTES:
                raise Unreadable(f"holds more than {MAX_ARCHIVE_TEXT_BYTES // 2**20} MB of text")
    return files


_Member = tuple[str, Callable[[], IO[bytes] | None]]


def _zip_members(path: Path) -> Iterator[_Member]:
    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            # zipfile unpacks the other methods with no bound on memory.
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise Unreadable("uses another compression than deflate")
            yield member.filename, lambda: archive.open(member)  # noqa: B023 (called before the next round)


def _tar_members(path: Path) -> Iterator[_Member]:
    with path.open("rb") as stream:
        is_packed = stream.read(2) == b"\x1f\x8b"
    with gzip.open(path) if is_packed else path.open("rb") as source:
        data = _at_most(source, MAX_UNPACKED_BYTES)
    if data[257:262] != b"ustar":  # arXiv packs a paper of one file without tar.
        yield "main.tex", lambda: io.BytesIO(data)
        return
    with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as archive:
        for member in archive:
            yield member.name, lambda: archive.extractfile(member) if member.isfile() else None  # noqa: B023


def _main_file(files: dict[str, bytes], chosen: str | None, place: Place) -> str:
    sources = sorted(name for name in files if name.lower().endswith((".tex", ".ltx")))
    if chosen:
        found = [name for name in sources if name == posixpath.normpath(chosen)]
    else:
        whole_document = re.compile(r"\\document(?:class|style)\b(?![^{\n]{0,200}\{(?:standalone|subfiles)\})")
        found = [name for name in sources if whole_document.search(_text(files[name]))]
    if len(found) == 1:
        return found[0]
    if not sources:
        raise InputError(place, "this archive holds no .tex file", "give the paper's LaTeX source")
    message = f"this archive holds no {chosen!r}" if chosen else "it is unclear which file is the paper"
    raise InputError(place, message, f"choose with --main among: {', '.join((found or sources)[:10])}")
