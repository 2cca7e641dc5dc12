"""The results of searches, kept between runs. An entry only saves a search: the kernel replays what it asserts.

Entries are JSON, never pickles, and they live in the user's own cache folder, never beside a file that someone sent.
They quote papers under review, so only their owner may read them.
"""

import contextlib
import hashlib
import json
import os
import re
import shutil
import sys
import time
from collections.abc import Mapping
from dataclasses import dataclass, fields, is_dataclass
from fractions import Fraction
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

from lemmacheck.claims import syntax
from lemmacheck.claims.errors import Place
from lemmacheck.claims.theories.files import enclosures
from lemmacheck.formats.files import write_atomically
from lemmacheck.reports import findings, outcome
from lemmacheck.workers.work import Work

_UNUSED_SECONDS = 14 * 24 * 3600
_RECORDS: dict[str, Any] = {
    name: member
    for module in (syntax, outcome, findings)
    for name, member in vars(module).items()
    if isinstance(member, type) and is_dataclass(member)
}


@dataclass(frozen=True)
class Entry:
    """What a search had found when it ended, by itself or with `trouble`, under a limit of `seconds`."""

    result: Any
    seconds: float
    trouble: str


@dataclass(frozen=True)
class Cache:
    """A final result and an unfinished one have different files, so that no run overwrites a better one's verdict."""

    folder: Path

    @classmethod
    def for_this_installation(cls) -> Self | None:
        """Each version of the code has a folder of its own. Those of other versions go once they fall out of use."""
        try:
            home = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or Path.home() / ".cache"
            folder = Path(home, "lemmacheck", _code_hash()).absolute()
            _make_private(folder.parent)
            _make_private(folder)
        except (OSError, RuntimeError):
            return None
        with contextlib.suppress(OSError):
            os.utime(folder)
            for other in folder.parent.iterdir():
                if re.fullmatch(r"[0-9a-f]{16}", other.name) and other.stat().st_mtime < time.time() - _UNUSED_SECONDS:
                    shutil.rmtree(other)
        return cls(folder)

    @staticmethod
    def key(work: Work[Any]) -> str:
        networks = enclosures(work.job.problem, *(premise.problem for premise in work.job.premises))
        return hashlib.sha256(json.dumps([work.key(), networks], sort_keys=True).encode()).hexdigest()

    def take(self, key: str, work: Work[Any]) -> Entry | None:
        """An entry that a search would not improve on within the job's time limit. Its assertions are unchecked."""
        for path in (self._path(key, is_final=True), self._path(key, is_final=False)):
            with contextlib.suppress(Exception):  # Whatever is wrong with an entry, the remedy is to search again.
                checksum, content = path.read_bytes().split(b"\n", 1)
                if checksum == _checksum(key, content):
                    result, seconds, trouble = json.loads(content)
                    entry = Entry(_decode(result), seconds, trouble)
                    work.assertions(entry.result)
                    if entry.seconds >= work.limit or _is_final(work, entry):
                        return entry
        return None

    def put(self, key: str, work: Work[Any], entry: Entry) -> None:
        """An outcome that is an error in the input is not JSON, and is quickly found again."""
        with contextlib.suppress(OSError, TypeError, ValueError, RecursionError):
            content = json.dumps([_encode(entry.result), entry.seconds, entry.trouble]).encode()
            path = self._path(key, _is_final(work, entry))
            write_atomically(path, _checksum(key, content) + b"\n" + content, mode=0o600)

    def _path(self, key: str, is_final: bool) -> Path:
        return self.folder / (key if is_final else f"{key}.unfinished")


def _make_private(folder: Path) -> None:
    """Raises OSError for a folder that another user owns, and so could open again."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if sys.platform != "win32" and folder.stat().st_uid != os.geteuid():
        raise PermissionError(folder)
    folder.chmod(0o700)


def _is_final(work: Work[Any], entry: Entry) -> bool:
    return entry.result is not None and work.is_final(entry.result)


def _code_hash() -> str:
    """Covers a user's families too."""
    digest = hashlib.sha256(_installed_code())
    for families in filter(None, os.environ.get("LEMMACHECK_FAMILIES", "").split(os.pathsep)):
        digest.update(Path(families).read_bytes())
    return digest.hexdigest()[:16]


@cache
def _installed_code() -> bytes:
    """With the facts, but not their proofs, which are replayed. An editable install keeps the layers apart."""
    specs = (find_spec(f"lemmacheck{layer}") for layer in ("", ".claims", ".checkers", ".counterexamples", ".reports"))
    roots = [Path(spec.origin).parent for spec in specs if spec and spec.origin]
    files = {path for root in roots for path in root.rglob("*") if path.suffix in (".py", ".claims", ".json")}
    digest = hashlib.sha256()
    for path in sorted(files):
        if path.parent.name != "papers":
            digest.update(path.name.encode() + (b"" if path.parent.name == "certificates" else path.read_bytes()))
    return digest.digest()


def _checksum(key: str, content: bytes) -> bytes:
    return hashlib.sha256(key.encode() + content).hexdigest().encode()


def _encode(value: Any) -> Any:
    """JSON stays as it is, under a tag. Places are left out, as the claim may have moved."""
    if is_dataclass(value):
        members = {field.name: getattr(value, field.name) for field in fields(value)}
        kept = {name: _encode(member) for name, member in members.items() if not isinstance(member, Place)}
        return [type(value).__name__, kept]
    if isinstance(value, tuple):
        return ["tuple", [_encode(item) for item in value]]
    if isinstance(value, Fraction):
        return ["fraction", hex(value.numerator), hex(value.denominator)]
    if isinstance(value, Mapping) and any(map(is_dataclass, value.values())):
        return ["mapping", {name: _encode(member) for name, member in value.items()}]
    return ["json", dict(value) if isinstance(value, Mapping) else value]


def _decode(encoded: Any) -> Any:
    match encoded:
        case ["json", value]:
            return value
        case ["tuple", items]:
            return tuple(map(_decode, items))
        case ["mapping", members]:
            return {name: _decode(member) for name, member in members.items()}
        case ["fraction", numerator, denominator]:
            return Fraction(int(numerator, 16), int(denominator, 16))
    record, members = encoded
    return _RECORDS[record](**{name: _decode(member) for name, member in members.items()})
