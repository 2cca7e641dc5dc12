"""What every format does to a user's text before it escapes it."""

import re
import unicodedata

# Controls, invisible formatting such as the bidirectional overrides, undecodable bytes, and unassigned code points.
_UNPRINTABLE = frozenset({"Cc", "Cf", "Cs", "Cn"})


def printable(text: str) -> str:
    """`text` on one line, with a visible mark for each character that a viewer would obey or choke on."""
    text = re.sub(r"\s+", " ", text)
    return text if text.isprintable() else "".join("�" if unicodedata.category(c) in _UNPRINTABLE else c for c in text)
