"""The text that is read: its size limit, and its line ends."""

import re

from lemmacheck.claims.errors import InputError, Place

MAX_FILE_BYTES = 10 * 2**20

# Whatever an editor may show as a line break must end a comment, or a clause could hide in one.
_LINE_END = re.compile("\r\r?\n|[\r\v\f\x85\u2028\u2029]")


def normalise(text: str, file: str) -> str:
    """The text that places refer to."""
    check_size(len(text), file)
    text = _LINE_END.sub("\n", text.lstrip("\ufeff"))
    require_text(text, file)
    return text


def require_text(text: str, file: str) -> None:
    if "\0" in text:
        place = place_after(text[: text.index("\0")], file)
        raise InputError(place, "this is not a text file: it holds a zero byte", "save it as plain UTF-8 text")


def check_size(size: int, file: str) -> None:
    if size > MAX_FILE_BYTES:
        message = f"the file is larger than the limit of {MAX_FILE_BYTES // 2**20} MB"
        raise InputError(Place(file), message, "split it into several files")


def place_after(text: str, file: str) -> Place:
    return Place(file, text.count("\n") + 1, len(text) - text.rfind("\n"))
