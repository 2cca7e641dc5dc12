"""From bytes to text: encodings, line ends and the size limit."""

import codecs
import re
from pathlib import Path

from lemmacheck.claims.errors import InputError, Place

MAX_FILE_BYTES = 10 * 2**20

# UTF-32 comes first, because its little-endian mark starts with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
# Whatever an editor may show as a line break must end a comment, or a clause could hide in one.
_LINE_END = re.compile("\r\r?\n|[\r\v\f\x85\u2028\u2029]")


def load(path: Path) -> str:
    """The text of the file at `path`."""
    try:
        with path.open("rb") as stream:
            data = stream.read(MAX_FILE_BYTES + 1)
    except (OSError, ValueError) as problem:
        reason = getattr(problem, "strerror", None) or problem
        raise InputError(Place(str(path)), f"cannot read this file: {reason}", "check the path") from None
    return decode(data, str(path))


def decode(data: bytes, file: str) -> str:
    """UTF-8, UTF-16 or UTF-32 as text, with plain line ends and no byte-order mark. No other encoding is guessed."""
    _check_size(len(data), file)
    encoding = _encoding(data)
    try:
        return normalise(data.decode(encoding), file)
    except UnicodeDecodeError as problem:
        before = normalise(data[: problem.start].decode(encoding), file)
        message = f"this is not {encoding.upper()} text (byte 0x{data[problem.start]:02X})"
        raise InputError(_place_after(before, file), message, "save the file as UTF-8") from None


def normalise(text: str, file: str) -> str:
    """The text that places refer to."""
    _check_size(len(text), file)
    text = _LINE_END.sub("\n", text.lstrip("\ufeff"))
    if "\0" in text:
        place = _place_after(text[: text.index("\0")], file)
        raise InputError(place, "this is not a text file: it holds a zero byte", "save the claims as plain UTF-8 text")
    return text


def _encoding(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows by the zero half of each ASCII character.
    head = data[:200]
    for zeros, encoding in ((head[1::2], "utf-16-le"), (head[0::2], "utf-16-be")):
        if 2 * zeros.count(0) > len(zeros):
            return encoding
    return "utf-8"


def _check_size(size: int, file: str) -> None:
    if size > MAX_FILE_BYTES:
        message = f"the file is larger than the limit of {MAX_FILE_BYTES // 2**20} MB"
        raise InputError(Place(file), message, "split it into several files")


def _place_after(text: str, file: str) -> Place:
    return Place(file, text.count("\n") + 1, len(text) - text.rfind("\n"))
