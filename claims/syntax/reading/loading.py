"""From a path to text: which files may be read, and their encodings."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

from lemmacheck.claims.errors import InputError, Place
from lemmacheck.claims.syntax.reading.source import MAX_FILE_BYTES, check_size, normalise, place_after
from lemmacheck.claims.theories.files import ENDINGS as NETWORK_ENDINGS


def require_inside(path: Path, roots: Sequence[Path], place: Place) -> None:
    """A file that someone sent must not be able to copy its reader's other files into an output.

    The answer is the same whether or not the file exists.
    """
    target = Path(os.path.realpath(path))
    if not any(target.is_relative_to(os.path.realpath(root)) for root in roots):
        hint = "copy it in, or allow a wider folder with `--root DIR`"
        raise InputError(place, f"`{path}` leads outside the folder that is being checked", hint)
    # A certificate encloses a network byte for byte, so a link must not pass off notes as one.
    if path.name.endswith(NETWORK_ENDINGS) and not target.name.endswith(NETWORK_ENDINGS):
        raise InputError(place, f"`{path}` is a link to another kind of file", "put the network itself there")


def load(path: Path) -> str:
    """The text of the claims file at `path`."""
    return decode(read_bytes(path), str(path))


def read_bytes(path: Path) -> bytes:
    """Up to one byte more than `as_text` allows."""
    try:
        with path.open("rb") as stream:
            return stream.read(MAX_FILE_BYTES + 1)
    except (OSError, ValueError) as problem:
        reason = getattr(problem, "strerror", None) or problem
        raise InputError(Place(str(path)), f"cannot read this file: {reason}", "check the path") from None


def decode(data: bytes, file: str) -> str:
    """A claims file as text, with plain line ends."""
    return normalise(as_text(data, file), file)


def as_text(data: bytes, file: str, errors: str = "strict") -> str:
    """UTF-8, UTF-16 or UTF-32, with or without a byte-order mark, told apart as `json.loads` does for a certificate."""
    check_size(len(data), file)
    encoding = json.detect_encoding(data)
    try:
        return data.decode(encoding, errors)
    except UnicodeDecodeError as problem:
        before = normalise(problem.object[: problem.start].decode(encoding, "replace"), file)
        message = f"this is not {problem.encoding.upper()} text (byte 0x{problem.object[problem.start]:02X})"
        raise InputError(place_after(before, file), message, "save the file as UTF-8") from None
