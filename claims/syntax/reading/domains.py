"""Domains, and the bindings that range over them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lemmacheck.claims import syntax
from lemmacheck.claims.errors import InputError
from lemmacheck.claims.syntax import Binding, Domain, Expr
from lemmacheck.claims.syntax.builtins import DOMAINS
from lemmacheck.claims.syntax.grammar import MAX_NESTING, SUM
from lemmacheck.claims.syntax.printing import show
from lemmacheck.claims.syntax.traversal import free_names

if TYPE_CHECKING:
    from lemmacheck.claims.syntax.reading.terms import Parser

MAX_BINDINGS = 1000

_ARITHMETIC = frozenset({"name", "number", "string", "superscript", "+", "-", "*", "/", "@", "^", "|", "‖"})
_OPENERS = frozenset("([{")
_CLOSERS = frozenset(")]}")
_EXAMPLES = "a domain is for instance `real`, `[0, 1]`, `1..n`, `{-1, 1}` or `real^n`"


def bindings(parser: Parser) -> tuple[Binding, ...]:
    """`x, y in D, z in E`."""
    found: list[Binding] = []
    while not found or parser.accept(","):
        names = [parser.name()]
        while parser.accept(","):
            names.append(parser.name())
        if not parser.accept(":"):
            parser.expect("in", f"give `{names[-1].value}` a domain, as in `{names[-1].value} in real`")
        shared = domain(parser)
        mentioned = free_names(shared) if len(names) > 1 else frozenset()
        for name in names:
            if name.value in mentioned:
                message = f"`{name.value}` is declared here, and the domain that it shares mentions `{name.value}` too"
                raise parser.error(name, message, "rename it, or give each name a domain of its own")
            found.append(Binding(name.value, shared, place=parser.place(name)))
    return distinct(found)


def distinct(found: list[Binding]) -> tuple[Binding, ...]:
    if len(found) > MAX_BINDINGS:
        raise InputError(found[MAX_BINDINGS].place, f"more than {MAX_BINDINGS} names are bound at once", "use a vector")
    seen: set[str] = set()
    for binding in found:
        if binding.name in seen:
            raise InputError(binding.place, f"`{binding.name}` is declared twice", "rename one of them")
        seen.add(binding.name)
    return tuple(found)


def domain(parser: Parser) -> Domain:
    parser.descend()
    place = parser.place(parser.token)
    result: Domain
    if _range_ahead(parser):
        low = parser.term(SUM)
        parser.expect("..", _EXAMPLES)
        result = syntax.Range(low, parser.term(SUM), place=place)
    else:
        result = _simple(parser)
        if parser.token.kind in ("^", "superscript"):
            result = syntax.Power(result, _shape(parser, result), place=place)
    if parser.accept("->"):
        result = syntax.Arrow(result, domain(parser), place=place)
    parser.nesting -= 1
    return result


def _range_ahead(parser: Parser) -> bool:
    """Whether a term and `..` follow. `(a + 1)..b`, `(a, b)` and `(a..b)` all start alike."""
    offset = 0
    while (kind := parser.peek(offset).kind) in _ARITHMETIC or kind in _OPENERS:
        offset = (_skip(parser, offset, _CLOSERS) if kind in _OPENERS else offset) + 1
    return kind == ".." or (kind == "stray" and parser.token.kind == "number")


def _skip(parser: Parser, opener: int, stops: frozenset[str]) -> int:
    """The offset of the first of `stops` that belongs to the bracket at offset `opener`, or else of the end."""
    depth = 0
    for index in range(parser.position + opener + 1, len(parser.tokens)):
        kind = parser.tokens[index].kind
        if depth == 0 and kind in stops:
            return index - parser.position
        depth += (kind in _OPENERS) - (kind in _CLOSERS)
        if depth > MAX_NESTING:
            break
    return len(parser.tokens) - parser.position


def _simple(parser: Parser) -> Domain:
    first = parser.token
    place = parser.place(first)
    if first.kind == "name":
        return syntax.NamedDomain(parser.one_of(DOMAINS, "a domain"), parser.optional_arguments(), place=place)
    if first.kind not in _OPENERS:
        raise parser.unexpected("a domain", _EXAMPLES)
    grouping = first.kind == "(" and parser.peek(_skip(parser, 0, _CLOSERS | {","})).kind != ","
    parser.advance()
    result: Domain
    if grouping:
        result = domain(parser)
        parser.close(first, ")")
    elif first.kind == "{":
        if parser.token.kind == "name" and parser.peek(1).kind == "in":
            name = parser.advance()
            parser.advance()
            binding = Binding(name.value, domain(parser), place=parser.place(name))
            parser.expect(":", "write a subset as `{x in D: P}`")
            result = syntax.Subset(binding, parser.term(), place=place)
        else:
            result = syntax.FiniteSet(parser.terms(), place=place)
        parser.close(first, "}")
    else:
        low = parser.term()
        parser.expect(",", "an interval has two ends, as in `[0, 1]`; a range of integers has no brackets: `1..n`")
        high = parser.term()
        last = parser.close(first, "]", ")")
        result = syntax.Interval(low, high, first.kind == "[", last.kind == "]", place=place)
    return result


def _shape(parser: Parser, base: Domain) -> tuple[Expr, ...]:
    if parser.token.kind == "superscript":
        return (parser.superscript(),)
    caret = parser.advance()
    first = parser.token
    if first.kind != "(":
        shape: tuple[Expr, ...] = (parser.applied(),)
    else:
        shape = parser.optional_arguments()
        size = shape[0]
        if (
            len(shape) == 1 and isinstance(size, syntax.Binary) and size.sign == "×"
        ):  # It usually parts rows from columns.
            left, right, written = show(size.left), show(size.right), parser.written(first, parser.peek(-1))
            readings = (f"{show(base)}^{text}" for text in (written, f"({left}, {right})", f"({left} * {right})"))
            raise parser.ambiguous(caret, *readings)
    if parser.token.kind in ("name", "(") and parser.peek(-1).end == parser.token.start:
        raise parser.unexpected("the end of the shape", "put a whole shape in parentheses, as in `real^(2*n)`")
    if parser.token.kind == "^" and len(shape) == 1:
        second = parser.advance()
        inner, outer = f"{show(base)}^{parser.written(first, parser.peek(-2))}", show(parser.applied())
        power = f"{show(base)}^({parser.written(first, parser.peek(-1))})"
        raise parser.ambiguous(second, f"{inner}^{outer}", f"({inner})^{outer}", power)
    return shape
