"""Reads a statement or a term that stands alone, as those in a certificate do."""

from collections.abc import Callable

from lemmacheck.claims.errors import InputError, Place
from lemmacheck.claims.syntax import Domain, Expr, Problem
from lemmacheck.claims.syntax.grammar import room_to_recurse
from lemmacheck.claims.syntax.reading import domains
from lemmacheck.claims.syntax.reading.lexer import Passage
from lemmacheck.claims.syntax.reading.linking import Linker
from lemmacheck.claims.syntax.reading.outline import read_outline, whole
from lemmacheck.claims.syntax.reading.scope import respell
from lemmacheck.claims.syntax.reading.source import normalise
from lemmacheck.claims.syntax.reading.terms import Parser
from lemmacheck.claims.syntax.traversal import NodeT

TEXT = "<text>"


def parse_problem(text: str, file: str = TEXT) -> Problem:
    """Definitions and exactly one claim, whose `uses` and `repairs` are not looked up. Raises `InputError`."""
    linker = Linker()
    problems = list(filter(None, linker.link(read_outline(normalise(text, file), file)).claims.values()))
    if linker.errors:
        raise min(linker.errors, key=lambda error: error.place.line)
    if len(problems) != 1:
        message = f"expected exactly one claim, but found {len(problems)}"
        raise InputError(Place(TEXT), message, "give one claim and the definitions that it needs")
    return problems[0]


def parse_expression(text: str) -> Expr:
    """A term or proposition, whose names are not looked up. Raises `InputError`."""
    return _parse(text, Parser.value)


def parse_domain(text: str) -> Domain:
    """A domain, whose terms' names are not looked up. Raises `InputError`."""
    return _parse(text, domains.domain)


def _parse(text: str, read: Callable[[Parser], NodeT]) -> NodeT:
    with room_to_recurse():
        return respell(whole(Parser(Passage("", normalise(text, TEXT), TEXT)), read), text, ())
