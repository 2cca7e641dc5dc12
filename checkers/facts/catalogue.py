"""What `make facts` stores of each tagged fact, since reading hundreds of them would take longer than most proofs.

It serves searches only: the kernel reads a fact's own text whenever a certificate cites it.
"""

import json
import zlib
from dataclasses import replace
from functools import cache
from typing import Any, Final, NamedTuple

from lemmacheck.checkers import facts
from lemmacheck.checkers.kernel import Theorem, library, records, rules
from lemmacheck.checkers.preloading import preloadable

PATH: Final = library.FOLDER / "catalogue.json"


class Entry(NamedTuple):
    """`keys` are those under which each tag finds the fact. Its formula is the last of the `terms`."""

    digest: int
    keys: dict[str, list[str]]
    terms: list[Any]


def digest(name: str) -> int:
    return zlib.crc32(library.whole_text(name).encode())


@cache
def _stored() -> dict[str, list[Any]]:
    return dict(json.loads(PATH.read_text(encoding="utf-8")))


@cache
def entry(name: str) -> Entry | None:
    """None if the fact has changed since."""
    row = _stored().get(name)
    return Entry(*row) if row and row[0] == digest(name) else None


@preloadable
def theorem(name: str) -> Theorem:
    if not (stored := entry(name)):
        return facts.theorem(name)
    return replace(rules.premise(records.read_terms(stored.terms)[-1]), rule="fact", arguments=(name,))
