"""Adds a claim to the end of a user's file, in its own encoding and line ends. No byte that is there changes."""

import codecs
import json
import re
from pathlib import Path

from lemmacheck.claims.syntax.reading.loading import as_text


class Changed(Exception):
    """The file is no longer the one that was read."""


def addition(content: bytes, claim: str) -> bytes:
    """The bytes that put `claim` after `content`, below an empty line and indented as the file's own clauses are."""
    text = as_text(content, "")
    line_end = found[0] if (found := re.search("\r\n?|\n", text)) else "\n"
    indent = found[1] if (found := re.search(r"(?im)(?:^|\r)([ \t]+)(?:given|show)\b", text)) else "  "
    present = len(re.findall("\r\n?|\n", text[len(text.rstrip()) :]))
    lead = max(2 - present, not text.endswith(("\r", "\n")))
    lines = [*[""] * lead, *claim.replace("\n  ", "\n" + indent).split("\n"), ""]
    return line_end.join(lines).encode(_encoding(content))


def _encoding(content: bytes) -> str:
    """That by which the file is read, without a second byte-order mark."""
    encoding = json.detect_encoding(content).removesuffix("-sig")
    if encoding in ("utf-16", "utf-32"):
        return encoding + ("-le" if content.startswith(codecs.BOM_UTF16_LE) else "-be")
    return encoding


def append(path: Path, content: bytes, more: bytes) -> None:
    """All of `more` or none of it, if the file still holds `content`.

    It is written in place, so that the file keeps its links, its owner and its permissions.
    """
    with path.open("r+b", buffering=0) as stream:
        if stream.readall() != content:
            raise Changed
        try:
            while more:
                more = more[stream.write(more) :]
        except BaseException:
            stream.truncate(len(content))
            raise
