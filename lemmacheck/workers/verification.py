"""What a worker does for `verify`: reads a certificate, and reports what the kernel makes of it."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lemmacheck.reports.findings import Replay

_LARGEST_CERTIFICATE = 200 << 20


class _RepeatedKey(Exception):
    """Readers of JSON disagree on which value counts, so a person could be shown one and the kernel another."""


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    if len(members := dict(pairs)) < len(pairs):
        raise _RepeatedKey(Counter(key for key, _ in pairs).most_common(1)[0][0])
    return members


def replay_file(file: str, seconds: float) -> Iterator[Replay]:
    try:
        with Path(file).open("rb") as stream:
            content = stream.read(_LARGEST_CERTIFICATE + 1)
        if len(content) > _LARGEST_CERTIFICATE:
            yield Replay(file, f"a certificate may have at most {_LARGEST_CERTIFICATE >> 20} MB")
            return
        certificate = json.loads(content, object_pairs_hook=_without_repeats)
    except OSError as error:
        yield Replay(file, f"it cannot be read: {error.strerror}")
    except _RepeatedKey as error:
        yield Replay(file, f'the key "{error}" is repeated')
    except (ValueError, RecursionError) as error:
        yield Replay(file, f"this is not JSON: {error}")
    else:
        yield from replay(file, certificate, seconds)


def replay(label: str, certificate: Any, seconds: float) -> Iterator[Replay]:
    from lemmacheck.checkers.kernel import Rejected
    from lemmacheck.checkers.verifying import verify
    from lemmacheck.workers.migration import migrated

    renewed = None
    try:
        found = verify(certificate)
    except Rejected as rejection:
        if (renewed := migrated(certificate, seconds)) is None:
            yield Replay(label, str(rejection) or "the kernel rejects it")
            return
        found = verify(renewed)
    yield Replay(
        label,
        name=found.name,
        verdict=found.verdict,
        assurance=found.assurance,
        axioms=found.axioms,
        assumes=found.assumes,
        statement=found.statement,
        witness=found.witness,
        assumed_statements=found.assumed_statements,
        files={name: hashlib.sha256(content).hexdigest() for name, content in found.files.items()},
        extensions=found.extensions,
        migrated=renewed is not None,
    )
