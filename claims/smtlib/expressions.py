"""Cuts SMT-LIB text into nested lists of tokens, each with its place."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from lemmacheck.claims.errors import InputError, Place

_TOKEN = re.compile(
    r"""(?P<blank>\s++|;[^\r\n]*+) | (?P<open>\() | (?P<close>\)) | \|(?P<quoted>[^|]*+)\|
      | (?P<string>"(?:[^"]|"")*+") | (?P<word>[^\s()|";]++) | (?P<unclosed>.)""",
    re.VERBOSE | re.ASCII,
)


@dataclass(eq=False, slots=True)
class Expression:
    """Of the kind `list`, `word`, `quoted` (a symbol between bars) or `string`."""

    kind: str
    text: str
    place: Place
    items: list["Expression"] = field(default_factory=list)

    def error(self, message: str, hint: str) -> InputError:
        return InputError(self.place, message, hint)

    @property
    def symbol(self) -> str:
        if self.kind not in ("word", "quoted") or (self.kind == "word" and self.text[0] in "0123456789:#"):
            raise self.error("a symbol belongs here", "write a name, or put it between bars: |2 x|")
        return self.text

    def parts(self, count: int | None, form: str) -> list["Expression"]:
        """The items of a list, of which there must be `count`."""
        if self.kind != "list" or count not in (None, len(self.items)):
            raise self.error("this has not the form that SMT-LIB gives it", f"write {form}")
        return self.items


def read_expressions(text: str, file: str) -> Iterator[Expression]:
    """The outermost ones, each as soon as it is complete."""
    unfinished: list[Expression] = []
    line, line_start = 1, 0
    for token in _TOKEN.finditer(text):
        kind, spelling = str(token.lastgroup), token[0]
        place = Place(file, line, token.start() - line_start + 1, len(spelling.partition("\n")[0]))
        if "\n" in spelling:
            line, line_start = line + spelling.count("\n"), token.start() + spelling.rindex("\n") + 1
        if kind == "unclosed":
            raise InputError(place, f"this {spelling} is never closed", f"add a {spelling} where it should end")
        if kind == "close" and not unfinished:
            raise InputError(place, "this ) closes nothing", "remove it, or add the ( that it lacks")
        if kind == "open":
            unfinished.append(Expression("list", "(", place))
        elif kind != "blank":
            complete = unfinished.pop() if kind == "close" else Expression(kind, token[kind], place)
            if unfinished:
                unfinished[-1].items.append(complete)
            else:
                yield complete
    if unfinished:
        raise unfinished[0].error("this ( is never closed", "add the ) that it lacks")
