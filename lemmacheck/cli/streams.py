"""Output that may fail: a closed pipe is no error, and a full disk is a plain one."""

import contextlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path

import click

from lemmacheck.formats.files import Occupied
from lemmacheck.reports.findings import ExitStatus
from lemmacheck.reports.screen import Screen


class CommandError(click.ClickException):
    exit_code = ExitStatus.BAD_INPUT


@contextlib.contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except Occupied as error:
        way_out = "Choose another name, or replace it with --force."
        raise CommandError(f"{error.filename!r} was left alone: {error.strerror}. {way_out}") from None
    except OSError as error:
        raise CommandError(f"cannot write {str(path)!r}: {error.strerror}. Choose another place.") from None


@contextlib.contextmanager
def standard_screens() -> Iterator[tuple[Screen, Screen]]:
    """Standard output and standard error. If their reader has gone, the block ends and the command goes on."""
    try:
        yield Screen(sys.stdout), Screen(sys.stderr)
    except OSError as error:
        with open(os.devnull, "wb") as nowhere:  # Or Python would fail again, aloud, when it flushes at exit.
            os.dup2(nowhere.fileno(), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            raise CommandError(f"cannot write the output: {error.strerror}") from None
