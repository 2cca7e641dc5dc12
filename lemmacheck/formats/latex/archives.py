"""The text files of a zip, a tar or a gzipped file. They are read in memory, and never extracted."""

import gzip
import io
import lzma
import posixpath
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

MAX_FILE_BYTES = 10 * 2**20
MAX_ARCHIVE_TEXT_BYTES = 50 * 2**20
MAX_UNPACKED_BYTES = 2000 * 2**20
MAX_MEMBERS = 10_000

SOURCE_ENDINGS = (".tex", ".ltx")
_FIRST_ENDINGS = (*SOURCE_ENDINGS, ".sty", ".cls")
_PICTURE_ENDINGS = (".pdf", ".png", ".jpg", ".jpeg", ".eps", ".ps")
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


#: A member that cannot be had is no news until the paper asks for it.
Files = dict[str, bytes | Unreadable]


@dataclass(frozen=True)
class _Member:
    name: str
    size: int
    open: Callable[[], IO[bytes] | None]


def unpack(path: Path) -> Files | None:
    """None if this is no archive. The content decides, since arXiv's downloads have no ending. Raises `Unreadable`."""
    try:
        with path.open("rb") as stream:
            start = stream.read(512)
        if start.startswith(b"PK\x03\x04"):
            with zipfile.ZipFile(path) as archive:
                return _read(_Member(m.filename, m.file_size, partial(_unzip, archive, m)) for m in archive.infolist())
        if start.startswith(b"\x1f\x8b"):
            with gzip.open(path) as packed:
                is_tar = _is_tar(packed.read(512))
                packed.seek(0)
                # arXiv packs a paper of one file without tar.
                return _untar(packed) if is_tar else {"main.tex": read_file(packed)}
        if _is_tar(start):
            with path.open("rb") as stream:
                return _untar(stream)
    except _DAMAGE as problem:
        raise Unreadable(f"cannot be read: {problem}") from None
    return None


def read_file(stream: io.BufferedIOBase | IO[bytes]) -> bytes:
    data = stream.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise _too_large()
    return data


def _too_large() -> Unreadable:
    return Unreadable(f"holds more than {MAX_FILE_BYTES // 2**20} MB")


def _is_tar(start: bytes) -> bool:
    return start[257:262] == b"ustar"


def _unzip(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    # zipfile unpacks the other methods with no bound on memory.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Unreadable("uses another compression than deflate")
    return archive.open(member)


class _Metered(io.RawIOBase):
    """tarfile reads a header of any size, and skips a member of any size."""

    def __init__(self, stream: io.BufferedIOBase) -> None:
        self._stream, self._read = stream, 0

    def read(self, size: int = -1) -> bytes:
        self._read += size
        if self._read > 2 * MAX_ARCHIVE_TEXT_BYTES + 2048 * MAX_MEMBERS:
            raise Unreadable("has headers that are too large")
        return self._stream.read(size)

    def seek(self, offset: int, whence: int = 0) -> int:
        if offset > MAX_UNPACKED_BYTES:
            raise Unreadable(f"unpacks to more than {MAX_UNPACKED_BYTES // 2**20:,} MB")
        return self._stream.seek(offset, whence)

    def tell(self) -> int:
        return self._stream.tell()

    def seekable(self) -> bool:
        return True


def _untar(stream: io.BufferedIOBase) -> Files:
    with tarfile.open(fileobj=_Metered(stream), mode="r:") as archive:
        return _read(_Member(m.name if m.isfile() else "", m.size, partial(archive.extractfile, m)) for m in archive)


def _read(listing: Iterable[_Member]) -> Files:
    """LaTeX files get their room first, and small files before large ones."""
    members: dict[str, _Member] = {}
    for count, member in enumerate(listing):
        if count >= MAX_MEMBERS:
            raise Unreadable(f"has more than {MAX_MEMBERS:,} members")
        name = posixpath.normpath(member.name)
        if not (name.startswith(("/", "../")) or name == "." or member.name.lower().endswith(("/", *_PICTURE_ENDINGS))):
            members[name] = member
    files: Files = {}
    room = MAX_ARCHIVE_TEXT_BYTES
    for name in sorted(members, key=lambda name: (not name.lower().endswith(_FIRST_ENDINGS), members[name].size)):
        if members[name].size > MAX_FILE_BYTES:
            files[name] = _too_large()
        elif members[name].size > room:
            files[name] = Unreadable(f"is in an archive with more than {MAX_ARCHIVE_TEXT_BYTES // 2**20} MB of text")
        else:
            room -= members[name].size
    for name, member in members.items():
        try:
            if name not in files and (stream := member.open()):
                with stream:
                    files[name] = stream.read(member.size)
        except Unreadable as problem:
            files[name] = problem
    return files
