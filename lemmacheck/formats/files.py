"""Writing files: whole or not at all, and under names that are safe on every system."""

import os
import re
import secrets
import tempfile
from pathlib import Path

_LONGEST_STEM = 100
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)", re.IGNORECASE)


def write_atomically(path: Path, content: bytes) -> None:
    """Makes the folder if need be. A link is followed, so that it stays a link."""
    path = Path(os.path.realpath(path))
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".lemmacheck-{secrets.token_hex(8)}")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def require_writable_folder(folder: Path) -> None:
    """Makes it if need be, and raises `OSError` if no file can be written there."""
    folder.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=folder).close()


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
