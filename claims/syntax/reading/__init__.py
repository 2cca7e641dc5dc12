"""Reads the claim language: bytes, tokens, trees, and then names.

A verdict is about the tree that is read here, so this is trusted code. The lexer and the parser are written by hand
rather than generated with Lark: domains, bars and implicit products depend on their context, each ambiguity gets an
error of its own, and building a grammar's tables would slow every start.
"""

import gc
from collections.abc import Sequence
from pathlib import Path

from lemmacheck.claims.errors import InputError, Place
from lemmacheck.claims.syntax import Document
from lemmacheck.claims.syntax.reading.documents import DocumentLinker, FactNames, Notice
from lemmacheck.claims.syntax.reading.loading import decode, load, require_inside
from lemmacheck.claims.syntax.reading.printed import make_problem
from lemmacheck.claims.syntax.reading.source import normalise
from lemmacheck.claims.syntax.reading.statements import TEXT, parse_domain, parse_expression, parse_problem

__all__ = [
    "decode",
    "make_problem",
    "parse_domain",
    "parse_expression",
    "parse_problem",
    "read_file",
    "read_text",
]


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
    file: str = TEXT,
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
        return DocumentLinker([folder, *roots] if folder else [], facts, notice).document(text, file, folder)
    finally:
        if collecting:
            gc.enable()
