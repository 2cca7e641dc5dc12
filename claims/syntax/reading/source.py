"""From a path to text: which files may be read, the size limit, decoding, and line ends."""

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path

from lemmacheck.claims.errors import InputError, Place
from lemmacheck.claims.theories.files import ENDINGS as NETWORK_ENDINGS

MAX_FILE_BYTES = 10 * 2**20

# Whatever an editor may show as a line break must end a comment, or a clause could hide in one.
_LINE_END = re.compile("\r\r?\n|[\r\v\f\x85\u2028\u2029]")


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
    _check_size(len(data), file)
    encoding = json.detect_encoding(data)
    try:
        return data.decode(encoding, errors)
    except UnicodeDecodeError as problem:
        before = normalise(problem.object[: problem.start].decode(encoding, "replace"), file)
        message = f"this is not {problem.encoding.upper()} text (byte 0x{problem.object[problem.start]:02X})"
        raise InputError(_place_after(before, file), message, "save the file as UTF-8") from None


def normalise(text: str, file: str) -> str:
    """The text that places refer to."""
    _check_size(len(text), file)
    text = _LINE_END.sub("\n", text.lstrip("\ufeff"))
    require_text(text, file)
    return text


def require_text(text: str, file: str) -> None:
    if "\0" in text:
        place = _place_after(text[: text.index("\0")], file)
        raise InputError(place, "this is not a text file: it holds a zero byte", "save it as plain UTF-8 text")


def _check_size(size: int, file: str) -> None:
    if size > MAX_FILE_BYTES:
        message = f"the file is larger than the limit of {MAX_FILE_BYTES // 2**20} MB"
        raise InputError(Place(file), message, "split it into several files")


def _place_after(text: str, file: str) -> Place:
    return Place(file, text.count("\n") + 1, len(text) - text.rfind("\n"))
