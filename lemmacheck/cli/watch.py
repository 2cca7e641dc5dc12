"""`check --watch`: checks again whenever an input is saved. Polling sees a save by any editor, on any file system."""

import contextlib
import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NoReturn

from lemmacheck.claims.theories.files import enclosures
from lemmacheck.cli.streams import standard_screens
from lemmacheck.run.inputs import ENDINGS, Input, find_files, read_paths

_POLL_SECONDS = 0.2

_Stamp = tuple[int, int, int] | None


class _Saved(Exception):
    """The run in hand is out of date. What it has decided is in the cache."""


class _Watcher:
    """Notes the state of each file before it is read, so that no save falls between two runs."""

    def __init__(self, paths: Sequence[str]) -> None:
        self._paths = paths
        self._listed = self._listing()
        self._stamps = {file: _stamp(file) for file in self._listed}
        self._polled = time.monotonic()

    def inputs(self) -> Iterator[Input]:
        for source in read_paths(self._paths):
            document = source.document
            networks = (
                str(Path(problem.claim.place.file).parent / name)
                for problem in (*document.problems, *document.included)
                for name in enclosures(problem)
            )
            for file in (*document.sources, *networks):
                self._stamps.setdefault(file, _stamp(file))
            yield source

    def poll(self) -> None:
        if time.monotonic() - self._polled < _POLL_SECONDS:
            return
        if self._listing() != self._listed or any(_stamp(file) != stamp for file, stamp in self._stamps.items()):
            raise _Saved
        self._polled = time.monotonic()

    def _listing(self) -> list[str]:
        return [file for path in self._paths for file in find_files(path, ENDINGS)]


def watch(paths: Sequence[str], run: Callable[[Iterable[Input], Callable[[], None]], None]) -> NoReturn:
    """`run` checks the inputs and shows the findings, and calls its second argument often. Ctrl-C ends it all."""
    while True:
        watcher = _Watcher(paths)
        with contextlib.suppress(_Saved):
            run(watcher.inputs(), watcher.poll)
            with standard_screens() as (_, err):
                err.line(("Watching for changes. Ctrl-C stops.", "dim"))
            while True:
                time.sleep(_POLL_SECONDS)
                watcher.poll()
        time.sleep(_POLL_SECONDS)  # Some editors save in two steps.
        with standard_screens() as (_, err):
            err.console.clear()
            err.line((f"Changed at {time.strftime('%X')}. Checking again.", "dim"))


def _stamp(file: str) -> _Stamp:
    try:
        status = os.stat(file)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
