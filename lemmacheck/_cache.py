"""Decided outcomes, kept between runs. An entry only ever saves a search: the kernel replays it before it counts.

Entries are JSON, never pickles, and they live in the user's own cache folder, never beside a file that someone sent.
"""

import contextlib
import hashlib
import json
import os
import re
import shutil
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, is_dataclass
from fractions import Fraction
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

from lemmacheck._files import write_atomically
from lemmacheck._jobs import Job
from lemmacheck.claims import syntax
from lemmacheck.claims.errors import Place
from lemmacheck.reports import outcome as outcome_module
from lemmacheck.reports.outcome import Outcome

_UNUSED_SECONDS = 14 * 24 * 3600
_RECORDS: dict[str, Any] = {
    name: member
    for module in (syntax, outcome_module)
    for name, member in vars(module).items()
    if isinstance(member, type) and is_dataclass(member)
}


@dataclass(frozen=True)
class Cache:
    folder: Path

    @classmethod
    def for_this_installation(cls) -> Self | None:
        """Each version of the code has a folder of its own. Those of other versions go once they fall out of use."""
        try:
            home = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or Path.home() / ".cache"
            folder = Path(home, "lemmacheck", _code_hash()).absolute()
            folder.mkdir(parents=True, exist_ok=True)
        except (OSError, RuntimeError):
            return None
        with contextlib.suppress(OSError):
            os.utime(folder)
            for other in folder.parent.iterdir():
                if re.fullmatch(r"[0-9a-f]{16}", other.name) and other.stat().st_mtime < time.time() - _UNUSED_SECONDS:
                    shutil.rmtree(other)
        return cls(folder)

    def take(self, job: Job, confirms: Callable[[Job, Outcome], bool]) -> Outcome | None:
        with contextlib.suppress(Exception):  # Whatever is wrong with an entry, the remedy is to search again.
            checksum, content = self._path(job).read_bytes().split(b"\n", 1)
            outcome = _decode(json.loads(content)) if checksum == _checksum(content) else None
            if isinstance(outcome, Outcome) and confirms(job, outcome):
                return outcome
        return None

    def put(self, job: Job, outcome: Outcome) -> None:
        with contextlib.suppress(OSError):
            content = json.dumps(_encode(outcome)).encode()
            write_atomically(self._path(job), _checksum(content) + b"\n" + content)

    def _path(self, job: Job) -> Path:
        claim = job.problem.claim
        premises = [(premise.problem.text, premise.certificate, premise.is_step) for premise in job.premises]
        key = json.dumps([job.problem.text, repr(claim.clauses), repr(claim.witness), premises], sort_keys=True)
        return self.folder / hashlib.sha256(key.encode()).hexdigest()


def _code_hash() -> str:
    """Covers the facts and their certificates too. The layers are listed since an editable install keeps them apart."""
    specs = (find_spec(f"lemmacheck{layer}") for layer in ("", ".claims", ".checkers", ".counterexamples", ".reports"))
    roots = [Path(spec.origin).parent for spec in specs if spec and spec.origin]
    files = {path for root in roots for path in root.rglob("*") if path.suffix in (".py", ".claims", ".json")}
    digest = hashlib.sha256()
    for path in sorted(files):
        if path.parent.name != "papers":
            digest.update(path.name.encode() + path.read_bytes())
    return digest.hexdigest()[:16]


def _checksum(content: bytes) -> bytes:
    return hashlib.sha256(content).hexdigest().encode()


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
    return ["json", dict(value) if isinstance(value, Mapping) else value]


def _decode(encoded: Any) -> Any:
    match encoded:
        case ["json", value]:
            return value
        case ["tuple", items]:
            return tuple(map(_decode, items))
        case ["fraction", numerator, denominator]:
            return Fraction(int(numerator, 16), int(denominator, 16))
    record, members = encoded
    return _RECORDS[record](**{name: _decode(member) for name, member in members.items()})
