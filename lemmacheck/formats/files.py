"""Writing files: whole or not at all, never over a user's work, and under names that are safe on every system.

Each output carries a seal: a checksum of the rest of the file, in a form that its readers pass over. So a later run
can tell an output that nobody has edited, and needs no record of its own that could be lost or left behind.
"""

import contextlib
import errno
import hashlib
import os
import re
import secrets
import stat
import sys
import tempfile
from pathlib import Path

_LONGEST_STEM = 100
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)", re.IGNORECASE)

_DIGITS = 16
#: For each ending: the seal, and the text before whose last occurrence it stands (empty for the end of the file).
_SEALS = {
    ".md": (b"\n[lemmacheck-seal]: %s\n", b""),  # An unused link definition, since OpenReview would show a comment.
    ".tex": (b"%% lemmacheck-seal: %s\n", b""),
    ".html": (b"<!-- lemmacheck-seal: %s -->\n", b"</html>"),
    ".pdf": (b"%% lemmacheck-seal: %s\n", b"startxref"),  # No offset points past here.
    ".claims": (b"# lemmacheck-seal: %s\n", b""),
    ".smt2": (b"; lemmacheck-seal: %s\n", b""),
    ".json": (b', "lemmacheck-seal": "%s"', b"}"),
}
#: How many characters the seal adds to Markdown.
MARKDOWN_SEAL_LENGTH = len(_SEALS[".md"][0] % bytes(_DIGITS))


class Occupied(FileExistsError):
    """Writing would destroy something that is not ours. `strerror` says what is there."""

    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(errno.EEXIST, reason, str(path))


def write_output(path: Path, content: bytes, force: bool = False) -> None:
    """Writes `content` with a seal. Raises as `require_replaceable` does, which a command calls before any work."""
    require_replaceable(path, force)
    write_atomically(path, _sealed(content, path.suffix.lower()))


def require_replaceable(path: Path, force: bool = False) -> None:
    """Raises `Occupied` if a link, or a file that is neither empty nor ours, is in the way. `force` allows both."""
    if not os.path.lexists(path):
        return
    status = path.lstat()
    if not (stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode)):
        raise OSError(errno.EINVAL, "it is not a regular file", str(path))
    if force:
        return
    if stat.S_ISLNK(status.st_mode):
        raise Occupied(path, "it is a link")
    if status.st_size and not is_ours(path):
        raise Occupied(path, "it has been edited, or lemmacheck did not write it")


def is_ours(path: Path) -> bool:
    """Whether this is a regular file, just as `write_output` left it."""
    ending = path.suffix.lower()
    try:
        if ending not in _SEALS or not stat.S_ISREG(path.lstat().st_mode):
            return False
        content = path.read_bytes()
    except OSError:
        return False
    seal, anchor = _SEALS[ending]
    end = content.rfind(anchor)
    start = end - len(seal % bytes(_DIGITS))
    return start >= 0 and _sealed(content[:start] + content[end:], ending) == content


def _sealed(content: bytes, ending: str) -> bytes:
    if ending not in _SEALS:
        return content
    seal, anchor = _SEALS[ending]
    position = content.rindex(anchor)
    return content[:position] + seal % hashlib.sha256(content).hexdigest()[:_DIGITS].encode() + content[position:]


def write_atomically(path: Path, content: bytes, mode: int = 0o666) -> None:
    """Makes the folder if need be. A file that is there keeps its permissions. A link is replaced, never followed.

    A new file gets `mode`, less the umask.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    old = path.lstat() if path.is_file() and not path.is_symlink() else None
    draft = path.with_name(f".lemmacheck-{secrets.token_hex(8)}")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600 if old else mode)) as stream:
            stream.write(content)
        if old:
            _copy_permissions(old, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _copy_permissions(old: os.stat_result, draft: Path) -> None:
    if sys.platform != "win32":
        with contextlib.suppress(OSError):  # Only root may give a file away.
            os.chown(draft, -1, old.st_gid)
            os.chown(draft, old.st_uid, -1)
    draft.chmod(stat.S_IMODE(old.st_mode))


def require_writable_folder(folder: Path) -> None:
    """Makes it if need be, and raises `OSError` if no file can be written there."""
    folder.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=folder).close()


def require_output_folder(folder: Path) -> None:
    """Likewise, for a folder that is itself the output, and so may not be a link."""
    if folder.is_symlink():
        raise OSError(errno.ELOOP, f"it is a link to {os.path.realpath(folder)!r}", str(folder))
    require_writable_folder(folder)


class FileNames:
    """Hands out ASCII file names that differ even where the file system ignores case."""

    def __init__(self) -> None:
        self._taken: set[str] = set()

    def new(self, wish: str, ending: str) -> str:
        stem = re.sub(r"[^A-Za-z0-9_.-]", "_", wish).lstrip(".-")[:_LONGEST_STEM] or "_"
        if _WINDOWS_DEVICE.match(stem):
            stem = f"_{stem}"
        name, count = stem, 1
        while name.lower() in self._taken:
            count += 1
            name = f"{stem}-{count}"
        self._taken.add(name.lower())
        return name + ending
