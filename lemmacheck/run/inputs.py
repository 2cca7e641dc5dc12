"""From the paths on a command line to documents. Whatever goes wrong becomes an error in a document."""

import hashlib
import os
import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from glob import glob
from pathlib import Path

from lemmacheck.claims.errors import InputError, Place
from lemmacheck.claims.smtlib import read_smt2
from lemmacheck.claims.syntax import Document
from lemmacheck.claims.syntax.reading import decode, read_file, read_text
from lemmacheck.claims.syntax.reading.source import MAX_FILE_BYTES

STANDARD_INPUT = "-"

_READERS: dict[str, Callable[[Path], Document]] = {
    ".claims": read_file,
    ".smt2": read_smt2,
}
ENDINGS = tuple(_READERS)


@dataclass(frozen=True)
class Input:
    document: Document
    sha256: str = ""


def read_paths(paths: Iterable[str]) -> Iterator[Input]:
    """A file that is named twice, or lies in a folder that is named too, is read once."""
    seen = set()
    for path in paths:
        files = find_files(path, _READERS)
        if not files:
            hint = "`lemmacheck examples` lists some to start from"
            yield refusal(path, f"this folder holds no {' or '.join(_READERS)} file", hint)
        for file in files:
            if (identity := os.path.realpath(file)) not in seen:
                seen.add(identity)
                yield _read_standard_input() if file == STANDARD_INPUT else _read(file)


def read_string(text: str, file: str) -> Input:
    """Its includes are relative to the current folder."""
    return Input(read_text(text, file, Path()), hashlib.sha256(text.encode(errors="replace")).hexdigest())


def find_files(path: str, endings: Collection[str]) -> list[str]:
    """The path itself, or for a folder the files with these endings at any depth, hidden ones aside."""
    if path == STANDARD_INPUT or not os.path.isdir(path):
        return [path]
    found: list[str] = []
    unreadable: list[OSError] = []
    for folder, subfolders, names in os.walk(path, onerror=unreadable.append):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        visible = sorted(name for name in names if not name.startswith("."))
        found += [str(Path(folder, name)) for name in visible if Path(name).suffix.lower() in endings]
    return found + [error.filename for error in unreadable]


def refusal(file: str, message: str, hint: str) -> Input:
    return Input(Document(file, errors=(InputError(Place(file), message, hint),)))


def _read(file: str) -> Input:
    path = Path(file)
    if not os.path.exists(file):
        return refusal(file, "there is no such file or folder", _suggest_neighbour(path))
    if os.path.isdir(file):
        return refusal(file, "this folder cannot be read", "check its permissions")
    reader = _READERS.get(path.suffix.lower())
    if reader is None:
        hint = "if it is in the claim language, rename it, or pass it on standard input with `-`"
        return refusal(file, f"this is not a {' or '.join(_READERS)} file", hint)
    document = reader(path)
    if not (document.sources and path.is_file()):
        return Input(document)
    with path.open("rb") as stream:
        return Input(document, hashlib.file_digest(stream, "sha256").hexdigest())


def _read_standard_input() -> Input:
    file = "<stdin>"
    try:
        content = sys.stdin.buffer.read(MAX_FILE_BYTES + 1) if sys.stdin else b""
        return Input(read_text(decode(content, file), file, Path()), hashlib.sha256(content).hexdigest())
    except OSError as error:
        return refusal(file, f"standard input cannot be read: {error.strerror}", "name a file instead")
    except InputError as error:
        return Input(Document(file, errors=(error,)))


def _suggest_neighbour(path: Path) -> str:
    names = [name for ending in _READERS for name in glob(f"*{ending}", root_dir=path.parent)]
    nearest = get_close_matches(path.name, names, n=1, cutoff=0.5)
    return f"did you mean {path.with_name(nearest[0])}?" if nearest else "check the path"
