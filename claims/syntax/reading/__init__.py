"""Reads the claim language: bytes, tokens, trees, and then names.

A verdict is about the tree that is read here, so this is trusted code. The lexer and the parser are written by hand
rather than generated with Lark: domains, bars and implicit products depend on their context, each ambiguity gets an
error of its own, and building a grammar's tables would slow every start.
"""

import gc
from collections.abc import Callable, Sequence
from pathlib import Path

from lemmacheck.claims.errors import InputError, Place
from lemmacheck.claims.syntax import Document, Domain, Expr, Problem
from lemmacheck.claims.syntax.grammar import room_to_recurse
from lemmacheck.claims.syntax.reading import domains
from lemmacheck.claims.syntax.reading.lexer import Passage
from lemmacheck.claims.syntax.reading.linking import FactNames, Linker, Notice
from lemmacheck.claims.syntax.reading.outline import whole
from lemmacheck.claims.syntax.reading.problems import make_problem
from lemmacheck.claims.syntax.reading.scope import respell
from lemmacheck.claims.syntax.reading.source import decode, load, normalise, require_inside
from lemmacheck.claims.syntax.reading.terms import Parser
from lemmacheck.claims.syntax.traversal import NodeT

__all__ = [
    "decode",
    "make_problem",
    "parse_domain",
    "parse_expression",
    "parse_problem",
    "read_file",
    "read_text",
]

_TEXT = "<text>"


def read_file(
    path: Path, roots: Sequence[Path] = (), facts: FactNames = tuple, notice: Notice | None = None
) -> Document:
    """The file and those that it includes. Bad input is reported in the document's `errors`, never raised.

    It may name only files that lie in its own folder or in one of `roots`. `uses` may name `facts` too.
    """
    try:
        require_inside(path, [path.parent, *roots], Place(str(path)))
        text = load(path)
    except InputError as error:
        return Document(str(path), errors=(error,))
    return read_text(text, str(path), path.parent, roots, facts, notice)


def read_text(
    text: str,
    file: str = _TEXT,
    folder: Path | None = None,
    roots: Sequence[Path] = (),
    facts: FactNames = tuple,
    notice: Notice | None = None,
) -> Document:
    """Like `read_file`. Includes start from `folder`, and are errors without one."""
    try:
        text = normalise(text, file)
    except InputError as error:
        return Document(file, errors=(error,))
    # Trees hold no cycles, and searching them for some would take two fifths of the time on a large file.
    collecting = gc.isenabled()
    gc.disable()
    try:
        return Linker([folder, *roots] if folder else [], facts, notice=notice).document(text, file, folder)
    finally:
        if collecting:
            gc.enable()


def parse_problem(text: str, file: str = _TEXT) -> Problem:
    """Definitions and exactly one claim, whose `uses` and `repairs` are not looked up. Raises `InputError`."""
    document = Linker(check_references=False).document(normalise(text, file), file, None)
    if document.errors:
        raise document.errors[0]
    if len(document.problems) != 1:
        message = f"expected exactly one claim, but found {len(document.problems)}"
        raise InputError(Place(_TEXT), message, "give one claim and the definitions that it needs")
    return document.problems[0]


def parse_expression(text: str) -> Expr:
    """A term or proposition, whose names are not looked up. Raises `InputError`."""
    return _parse(text, Parser.value)


def parse_domain(text: str) -> Domain:
    """A domain, whose terms' names are not looked up. Raises `InputError`."""
    return _parse(text, domains.domain)


def _parse(text: str, read: Callable[[Parser], NodeT]) -> NodeT:
    with room_to_recurse():
        return respell(whole(Parser(Passage("", normalise(text, _TEXT), _TEXT)), read), text, ())
