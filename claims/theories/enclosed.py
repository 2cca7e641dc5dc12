"""The files that a certificate encloses. While it is replayed, they stand in for the disk."""

import base64
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Final, NamedTuple


class Enclosed(NamedTuple):
    """Only those that are `read` bear on a verdict, so the hash of no other may stand beside it."""

    files: Mapping[str, bytes]
    read: dict[str, bytes]


ENCLOSED: Final[ContextVar[Enclosed | None]] = ContextVar("enclosed", default=None)


@contextmanager
def only_files(files: Mapping[str, str]) -> Iterator[Enclosed]:
    """Inside, these are all the files there are."""
    enclosed = Enclosed({name: base64.b64decode(content, validate=True) for name, content in files.items()}, {})
    token = ENCLOSED.set(enclosed)
    try:
        yield enclosed
    finally:
        ENCLOSED.reset(token)
