"""The network files that a statement names. A certificate holds their contents, so that it replays anywhere."""

import base64
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Final

from lemmacheck.claims import syntax
from lemmacheck.claims.lowering.values import Mismatch
from lemmacheck.claims.syntax.traversal import walk

ENDINGS: Final = (".nnet", ".onnx")
_MAX_BYTES: Final = 16 * 2**20

_enclosed: Final[ContextVar[Mapping[str, str] | None]] = ContextVar("enclosed", default=None)


@contextmanager
def only(files: Mapping[str, str]) -> Iterator[None]:
    """Inside, these are all the files there are."""
    token = _enclosed.set(files)
    try:
        yield
    finally:
        _enclosed.reset(token)


def read(name: str, claims_file: str) -> bytes:
    if not name.endswith(ENDINGS) or Path(name).anchor:
        raise Mismatch("a network's path is relative and ends in .onnx or .nnet", 'write network("model.onnx")')
    if (enclosed := _enclosed.get()) is not None:
        if name not in enclosed:
            raise Mismatch(f"the certificate does not hold the file {name}")
        return base64.b64decode(enclosed[name], validate=True)
    path = Path(claims_file).parent / name
    try:
        if not path.is_file():
            raise Mismatch(f"there is no file {path}", "the path starts from the folder of the claims file")
        with path.open("rb") as stream:
            content = stream.read(_MAX_BYTES + 1)
    except OSError as error:
        raise Mismatch(f"cannot read {path}: {error.strerror}", "check the path") from None
    if len(content) > _MAX_BYTES:
        raise Mismatch(f"{path} is larger than the limit of {_MAX_BYTES >> 20} MB", "check a smaller network")
    return content


def enclosures(*problems: syntax.Problem) -> dict[str, str]:
    """The readable files that the problems name, in base64."""
    found = {}
    for problem in problems:
        roots = [problem.claim, *problem.definitions.values()] if any(e in problem.text for e in ENDINGS) else []
        for node in (node for root in roots for node in walk(root) if isinstance(node, syntax.Call)):
            for text in (argument for argument in node.arguments if isinstance(argument, syntax.Text)):
                with suppress(Mismatch):
                    found[text.value] = base64.b64encode(read(text.value, node.place.file)).decode()
    return found
