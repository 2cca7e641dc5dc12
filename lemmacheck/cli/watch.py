"""`check --watch`: checks again whenever an input is saved. Polling sees a save by any editor, on any file system."""

import contextlib
import os
import time
from collections.abc import Callable, Sequence
from typing import NoReturn

from lemmacheck.cli.streams import standard_screens
from lemmacheck.run.inputs import ENDINGS, Input, find_files, read_paths
from lemmacheck.run.options import Options

_POLL_SECONDS = 0.2

_Stamp = tuple[int, int, int] | None


class _Saved(Exception):
    """The run in hand is out of date. What it has decided is in the cache."""


class _Watcher:
    """Notes the state of each file before it is read, so that no save falls between two runs."""

    def __init__(self, paths: Sequence[str], named: Sequence[str]) -> None:
        """`named` are the files that the inputs named when they were last read."""
        self._paths, self.named = paths, named
        self._listed = self._listing()
        self._stamps = {file: _stamp(file) for file in (*self._listed, *named)}
        self._polled = time.monotonic()

    def read(self, options: Options) -> list[Input]:
        inputs = read_paths(self._paths, options)
        self.named = [file for source in inputs for file in source.document.named_files]
        for file in self.named:
            self._stamps.setdefault(file, _stamp(file))
        return inputs

    def poll(self) -> None:
        if time.monotonic() - self._polled < _POLL_SECONDS:
            return
        if self._listing() != self._listed or any(_stamp(file) != stamp for file, stamp in self._stamps.items()):
            raise _Saved
        self._polled = time.monotonic()

    def _listing(self) -> list[str]:
        return [file for path in self._paths for file in find_files(path, ENDINGS)]


def watch(
    paths: Sequence[str], options: Options, run: Callable[[Sequence[Input], Callable[[], None]], None]
) -> NoReturn:
    """`run` checks the inputs and shows the findings, and calls its second argument often. Ctrl-C ends it all."""
    watcher = _Watcher(paths, [])
    while True:
        with contextlib.suppress(_Saved):
            run(watcher.read(options), watcher.poll)
            with standard_screens() as (_, err):
                err.line(("Watching for changes. Ctrl-C stops.", "dim"))
            while True:
                time.sleep(_POLL_SECONDS)
                watcher.poll()
        time.sleep(_POLL_SECONDS)  # Some editors save in two steps.
        with standard_screens() as (_, err):
            err.console.clear()
            err.line((f"Changed at {time.strftime('%X')}. Checking again.", "dim"))
        watcher = _Watcher(paths, watcher.named)


def _stamp(file: str) -> _Stamp:
    try:
        status = os.stat(file)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
