"""Reads the claim language: bytes, tokens, trees, and then names.

A verdict is about the tree that is read here, so this is trusted code. The lexer and the parser are written by hand
rather than generated with Lark: domains, bars and implicit products depend on their context, each ambiguity gets an
error of its own, and building a grammar's tables would slow every start.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from lemmacheck.claims.syntax.reading.statements import parse_domain, parse_expression, parse_problem

if TYPE_CHECKING:
    from lemmacheck.claims.syntax.reading.documents import read_file, read_text
    from lemmacheck.claims.syntax.reading.loading import decode
    from lemmacheck.claims.syntax.reading.printed import make_problem

__all__ = ["decode", "make_problem", "parse_domain", "parse_expression", "parse_problem", "read_file", "read_text"]

#: These need the disk or the printer, which a replay does not import.
_ON_DEMAND = {"decode": "loading", "make_problem": "printed", "read_file": "documents", "read_text": "documents"}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _ON_DEMAND:
            raise AttributeError(name)
        return getattr(import_module(f"{__name__}.{_ON_DEMAND[name]}"), name)
