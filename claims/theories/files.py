"""The network files that a statement names. A certificate holds their contents, so that it replays anywhere.

The linker writes every path from the folder of the file that is checked, so in one document a path names one file.
"""

import base64
import os
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Final

from lemmacheck.claims import syntax
from lemmacheck.claims.lowering.values import Mismatch
from lemmacheck.claims.syntax.traversal import walk
from lemmacheck.claims.theories.enclosed import ENCLOSED

ENDINGS: Final = (".nnet", ".onnx")
#: A certificate copies a file of weights whole, so a network must not be able to pass off its reader's notes as one.
_WEIGHT_ENDINGS: Final = (".data", "_data", ".bin", ".weights")
_MAX_BYTES: Final = 16 * 2**20


def path_in(node: syntax.Node) -> syntax.Text | None:
    """The path of a network, if that is the one argument of a call."""
    match node:
        case syntax.Call(arguments=(syntax.Text(value) as text,)) if value.endswith(ENDINGS):
            return text
    return None


def calls(problem: syntax.Problem) -> Iterator[tuple[syntax.Node, syntax.Text]]:
    if any(ending in problem.text for ending in ENDINGS):
        nodes = (node for root in (*problem.definitions.values(), problem.claim) for node in walk(root))
        yield from ((node, text) for node in nodes if (text := path_in(node)))


def read(name: syntax.Text) -> tuple[bytes, dict[str, bytes]]:
    """The network, and the files in which it keeps weights, by the names that it gives them."""
    if not name.value.endswith(ENDINGS) or Path(name.value).anchor:
        raise Mismatch("a network's path is relative and ends in .onnx or .nnet", 'write network("model.onnx")')
    path = Path(name.place.file).parent / name.value
    content, weights = _content(name.value, path), {}
    for location in _weight_files(path, content):
        weights[location] = _content(f"{name.value}:{location}", path, location)
        if sum(map(len, weights.values())) > _MAX_BYTES:
            raise Mismatch(f"the weights of {path} are larger than {_MAX_BYTES >> 20} MB", "check a smaller network")
    return content, weights


def weight_paths(name: syntax.Text) -> list[Path]:
    """Of a network that `read` accepts."""
    return [(Path(name.place.file).parent / name.value).parent / location for location in read(name)[1]]


def _resolved(network: Path, location: str) -> Path:
    folder = Path(os.path.realpath(network)).parent
    target = Path(os.path.realpath(folder / location))
    if not target.is_relative_to(folder) or not target.name.endswith(_WEIGHT_ENDINGS):
        problem = f"{network} keeps weights in {location}, which is not a file of weights in its folder"
        raise Mismatch(problem, f"export it as one file, or with weights in one ending in {', '.join(_WEIGHT_ENDINGS)}")
    return target


def _weight_files(path: Path, content: bytes) -> list[str]:
    if not path.name.endswith(".onnx") or b"location" not in content or find_spec("onnx") is None:
        return []
    from lemmacheck.claims.theories.onnx_graphs import weight_files

    return weight_files(content)


def _content(key: str, path: Path, location: str | None = None) -> bytes:
    if enclosed := ENCLOSED.get():
        if key not in enclosed.files:
            raise Mismatch(f"the file {key} is not enclosed", f"it must exist, and have at most {_MAX_BYTES >> 20} MB")
        return enclosed.read.setdefault(key, enclosed.files[key])
    try:
        if location is not None and not (path := _resolved(path, location)).is_file():
            raise Mismatch(f"there is no file {location} beside the network", "copy it there: it holds the weights")
        if not path.is_file():
            raise Mismatch(f"there is no file {path}", "the path starts from the folder of the claims file")
        with path.open("rb") as stream:
            content = stream.read(_MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        raise Mismatch(f"cannot read {path}: {getattr(error, 'strerror', error)}", "check the path") from None
    if len(content) > _MAX_BYTES:
        raise Mismatch(f"{path} is larger than the limit of {_MAX_BYTES >> 20} MB", "check a smaller network")
    return content


def enclosures(*problems: syntax.Problem) -> dict[str, str]:
    """The readable files that the problems name, in base64. A path that names two files gets the content of neither."""
    found: dict[str, bytes] = {}
    for _, name in (call for problem in problems for call in calls(problem)):
        with suppress(Mismatch):
            network, weights = read(name)
            for key, content in {name.value: network, **{f"{name.value}:{k}": v for k, v in weights.items()}}.items():
                found[key] = content if found.get(key, content) == content else b""
    return {key: base64.b64encode(content).decode() for key, content in found.items()}
