"""From the paths on a command line to documents. Whatever goes wrong becomes an error in a document.

A small file can unfold to any size, so each is read by a worker, under a limit on time and memory.
"""

import hashlib
import os
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import partial
from glob import glob
from pathlib import Path

from lemmacheck.claims.errors import InputError, Place
from lemmacheck.claims.smtlib import read_smt2
from lemmacheck.claims.syntax import Document
from lemmacheck.claims.syntax.reading import decode, read_file, read_text
from lemmacheck.claims.syntax.reading.source import MAX_FILE_BYTES
from lemmacheck.run.library import usable_facts
from lemmacheck.run.options import Options
from lemmacheck.run.steps import derive_steps
from lemmacheck.workers.pool import Pool, Task
from lemmacheck.workers.processes import Importing, extend_time_limit

STANDARD_INPUT = "-"

ENDINGS = (".claims", ".smt2")

# The time limit is meant for one claim and a file holds many, so each file that is read adds to it.
_SPARE_SECONDS = 2
_BYTES_A_SECOND = 25_000


@dataclass(frozen=True)
class Input:
    """The fields after `document` are those of `DocumentFindings`."""

    document: Document
    sha256: str = ""
    attachments: tuple[tuple[str, str], ...] = ()
    root: str = ""


@dataclass(frozen=True)
class Unread:
    """An input of `size` bytes. `read` runs in a worker."""

    file: str
    size: int
    read: Callable[[], Iterable[Input]]


def find_inputs(paths: Sequence[str], root: Path | None = None, named: Sequence[Path] = ()) -> Iterator[Input | Unread]:
    """A file that is named twice, or lies in a folder that is named too, is read once.

    It may name files in its own folder, in a folder of `paths` or `named` that holds it, and in `root`.
    """
    folders = {os.path.abspath(path): path for path in (*map(Path, paths), *named) if os.path.isdir(path)}
    seen = set()
    for path in paths:
        files = find_files(path, ENDINGS)
        if not files:
            hint = "`lemmacheck examples` lists some to start from"
            yield refusal(path, f"this folder holds no {' or '.join(ENDINGS)} file", hint)
        for file in files:
            if (identity := os.path.realpath(file)) not in seen:
                seen.add(identity)
                holders = filter(Path(os.path.abspath(file)).is_relative_to, folders)
                roots = [*map(folders.__getitem__, holders), *filter(None, [root])]
                yield _standard_input(root) if file == STANDARD_INPUT else _file(file, roots)


def text_input(content: str | bytes, file: str, root: Path | None = None) -> Unread:
    """Its own folder is the current one."""
    return Unread(file, len(content), partial(_read_text, content, file, [root] if root else []))


def read_inputs(inputs: Iterable[Input | Unread], timeout: float, pool: Pool) -> list[Input]:
    """`pool` must be idle."""
    inputs = list(inputs)
    tasks = {
        source: Task(source.file, source.read, timeout + _allowance(source.size))
        for source in inputs
        if isinstance(source, Unread)
    }
    pool.run_all(tasks.values(), Importing(__name__))
    pool.release(Importing(__name__))
    return [_result(tasks[source]) if isinstance(source, Unread) else source for source in inputs]


def read_paths(paths: Sequence[str], options: Options) -> list[Input]:
    with Pool(options.jobs) as pool:
        return read_inputs(find_inputs(paths, options.root), options.timeout, pool)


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


def _allowance(size: int) -> int:
    return _SPARE_SECONDS + min(size, MAX_FILE_BYTES) // _BYTES_A_SECOND


def _result(task: Task[Input]) -> Input:
    if task.result:
        return task.result
    hint = "give a longer --timeout, or " * task.overdue + "split it"
    return refusal(task.name, f"the reading of this file {task.trouble}", hint)


def _file(file: str, roots: Sequence[Path]) -> Input | Unread:
    path = Path(file)
    if not os.path.exists(file):
        return refusal(file, "there is no such file or folder", _suggest_neighbour(path))
    if os.path.isdir(file):
        return refusal(file, "this folder cannot be read", "check its permissions")
    if path.suffix.lower() not in ENDINGS:
        hint = "if it is in the claim language, rename it, or pass it on standard input with `-`"
        if path.suffix.lower() == ".tex":
            hint = "for LaTeX, use `lemmacheck scan` or `lemmacheck import`"
        return refusal(file, f"this is not a {' or '.join(ENDINGS)} file", hint)
    return Unread(file, os.path.getsize(file), partial(_read_file, path, roots))


def _standard_input(root: Path | None) -> Input | Unread:
    file = "<stdin>"
    try:
        return text_input(sys.stdin.buffer.read(MAX_FILE_BYTES + 1) if sys.stdin else b"", file, root)
    except OSError as error:
        return refusal(file, f"standard input cannot be read: {error.strerror}", "name a file instead")


def _suggest_neighbour(path: Path) -> str:
    names = [name for ending in ENDINGS for name in glob(f"*{ending}", root_dir=path.parent)]
    nearest = get_close_matches(path.name, names, n=1, cutoff=0.5)
    return f"did you mean {path.with_name(nearest[0])}?" if nearest else "check the path"


# What workers run.


def _allow_for(path: Path) -> None:
    if os.path.isfile(path):
        extend_time_limit(_allowance(os.path.getsize(path)))


def _read_file(path: Path, roots: Sequence[Path]) -> Iterator[Input]:
    is_script = path.suffix.lower() == ".smt2"
    document = read_smt2(path, roots) if is_script else read_file(path, roots, usable_facts, _allow_for)
    yield _as_input(document, file_sha256(path) if document.sources else "", path.parent)


def _read_text(content: str | bytes, file: str, roots: Sequence[Path]) -> Iterator[Input]:
    try:
        text = content if isinstance(content, str) else decode(content, file)
    except InputError as error:
        yield Input(Document(file, errors=(error,)))
    else:
        data = content.encode(errors="replace") if isinstance(content, str) else content
        document = read_text(text, file, Path(), roots, usable_facts, _allow_for)
        yield _as_input(document, hashlib.sha256(data).hexdigest(), Path())


def _as_input(document: Document, sha256: str, folder: Path) -> Input:
    # Each step restates the clauses before it, which is quadratic. The schedule does it only if it fits here.
    list(map(derive_steps, (*document.included, *document.problems)))
    digests = {file: digest for file in document.named_files if (digest := file_sha256(Path(file)))}
    attachments = {Path(os.path.relpath(file, folder)).as_posix(): digest for file, digest in digests.items()}
    home = os.path.realpath(folder)
    root = os.path.relpath(os.path.commonpath([home, *map(os.path.realpath, digests)]), home)
    return Input(document, sha256, tuple(attachments.items()), "" if root == os.curdir else Path(root).as_posix())


def file_sha256(path: Path) -> str:
    """Empty unless it is a regular file that can be read."""
    try:
        if not path.is_file():
            return ""
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError:
        return ""
