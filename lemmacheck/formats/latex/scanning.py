"""LaTeX's surface: comments, groups and arguments. Unbalanced text is never an error."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

_HIDDEN = re.compile(
    r"""\\begin\{(verbatim\*?|Verbatim|lstlisting|minted|comment)\}.*?(?:\\end\{\1\}|\Z)
      | \\verb\*?([^\sA-Za-z*])[^\n]{0,200}?\2
      | (?P<kept>\\url\{[^{}\n]*\} | \\.)
      | %[^\n]*""",
    re.DOTALL | re.VERBOSE,
)
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_SPACE = re.compile(r"\s*")
_TOKEN = re.compile(r"\\[A-Za-z@]+|\\.|[^{}]", re.DOTALL)
_LONGEST_OPTION = 2000


def without_comments(text: str) -> str:
    """Blanks out verbatim text too. Every other character keeps its place."""
    return _HIDDEN.sub(lambda found: found["kept"] or re.sub(".", " ", found[0]), text)


@lru_cache(maxsize=8)
def _closing_braces(text: str) -> dict[int, int]:
    closing, opened = {}, []
    for found in _BRACE.finditer(text):
        if found[0] == "{":
            opened.append(found.start())
        elif found[0] == "}" and opened:
            closing[opened.pop()] = found.start()
    return closing


@dataclass
class Cursor:
    """Each method skips spaces and takes what it finds, or else stays where it was."""

    text: str
    position: int = 0
    _closing: dict[int, int] | None = field(default=None, init=False, repr=False)

    def take(self, pattern: str | re.Pattern[str]) -> str:
        found = re.compile(pattern).match(self.text, self._next())
        if not found:
            return ""
        self.position = found.end()
        return found[0]

    def argument(self) -> str:
        """The inside of a group, or one token."""
        start = self._next()
        end = self._group_end(start)
        if end is None:
            return self.take(_TOKEN)
        self.position = end + 1
        return self.text[start + 1 : end]

    def option(self) -> str | None:
        """The inside of square brackets."""
        start = end = self._next()
        if not self.text.startswith("[", start):
            return None
        while end < min(len(self.text), start + _LONGEST_OPTION):
            if self.text[end] == "]":
                self.position = end + 1
                return self.text[start + 1 : end]
            end = (self._group_end(end) or end) + 1
        return None

    def _next(self) -> int:
        space = _SPACE.match(self.text, self.position)
        return space.end() if space else self.position

    def _group_end(self, start: int) -> int | None:
        if not self.text.startswith("{", start):
            return None
        if self._closing is None:
            self._closing = _closing_braces(self.text)
        return self._closing.get(start)
