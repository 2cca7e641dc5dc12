"""Domains, and the bindings that range over them."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import takewhile
from typing import TYPE_CHECKING

from lemmacheck.claims import syntax
from lemmacheck.claims.errors import InputError
from lemmacheck.claims.syntax import Binding, Domain, Expr
from lemmacheck.claims.syntax.builtins import DOMAINS
from lemmacheck.claims.syntax.grammar import MAX_NESTING, SUM
from lemmacheck.claims.syntax.reading.ambiguity import show
from lemmacheck.claims.syntax.reading.cursor import CLOSERS, OPENERS
from lemmacheck.claims.syntax.traversal import free_names

if TYPE_CHECKING:
    from lemmacheck.claims.syntax.reading.terms import Parser

MAX_BINDINGS = 1000

_ARITHMETIC = frozenset({"name", "number", "string", "superscript", "+", "-", "*", "/", "@", "∘", "^", "|", "‖"})
_ENDS = frozenset({",", "end", *CLOSERS})
_EXAMPLES = "a domain is for instance `real`, `[0, 1]`, `1..n`, `{-1, 1}` or `real^n`"


def bindings(parser: Parser, may_draw: bool = False) -> tuple[Binding, ...]:
    """`x, y in D, z in E`, and perhaps `x, y ~ law`."""
    found: list[Binding] = []
    while not found or parser.accept(","):
        names = [parser.name()]
        while parser.accept(","):
            names.append(parser.name())
        shared: Domain
        if may_draw and parser.token.kind == "~":
            shared = syntax.Draw(place=parser.place(parser.advance()), law=parser.term(SUM))
        else:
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


def loops(parser: Parser, may_draw: bool = False) -> tuple[Binding, ...]:
    """`for x in D for y in E`."""
    found: list[Binding] = []
    while parser.accept("for"):
        found += bindings(parser, may_draw)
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


def _outermost(parser: Parser, position: int) -> Iterator[int]:
    """The positions from there on, without what brackets enclose."""
    while position < len(parser.tokens):
        yield position
        position = (parser.groups[position].end if parser.tokens[position].kind in OPENERS else position) + 1


def _range_ahead(parser: Parser) -> bool:
    """Whether a term and `..` follow. `(a + 1)..b`, `(a, b)` and `(a..b)` all start alike."""
    kinds = (parser.tokens[position].kind for position in _outermost(parser, parser.position))
    kind = next((kind for kind in kinds if kind not in _ARITHMETIC and kind not in OPENERS), "end")
    return kind == ".." or (kind == "stray" and parser.token.kind == "number")


def _is_pair(parser: Parser, opener: int) -> bool:
    """Whether an interval or a shape opens there, and no vector."""
    tokens, (end, has_comma) = parser.tokens, parser.groups[opener]
    if not has_comma or tokens[opener].kind + tokens[end].kind not in ("()", "(]", "[)"):
        return False
    inside = takewhile(lambda position: position < end, _outermost(parser, opener + 1))
    is_quantified = any(tokens[position].kind in ("forall", "exists") for position in inside)
    return not is_quantified and tokens[end + 1].kind in (*_ENDS, "^", "superscript")


def is_ahead(parser: Parser) -> bool:
    """Whether what follows, up to the next comma or closer, is written as a domain and cannot be a term."""
    tokens, start = parser.tokens, parser.position
    while start - parser.position < MAX_NESTING:
        is_domain = False
        for position in _outermost(parser, start):
            if (kind := tokens[position].kind) in _ENDS:
                break
            if kind in ("..", "->"):
                is_domain = True
            elif kind in OPENERS:
                is_domain |= (position == start or tokens[position - 1].kind == "^") and _is_pair(parser, position)
            elif kind not in _ARITHMETIC:
                return False
        if is_domain or tokens[start].kind != "(" or parser.groups[start].has_comma:
            return is_domain
        start += 1
    return False


def braced(parser: Parser) -> Domain:
    """`{a, b}`, `{x in D: P}` or `{t for x in D}`."""
    opener = parser.advance()
    place = parser.place(opener)
    result: Domain
    if parser.token.kind == "name" and parser.peek(1).kind == "in":
        name = parser.advance()
        parser.advance()
        binding = Binding(name.value, domain(parser), place=parser.place(name))
        parser.expect(":", "write a subset as `{x in D: P}`")
        result = syntax.Subset(binding, parser.term(), place=place)
    elif len(items := parser.terms()) == 1 and parser.token.kind == "for":
        result = syntax.Image(items[0], loops(parser), parser.term() if parser.accept("if") else None, place=place)
    else:
        result = syntax.FiniteSet(items, place=place)
    parser.close(opener, "}")
    return result


def _simple(parser: Parser) -> Domain:
    first = parser.token
    place = parser.place(first)
    if first.kind == "name" and first.value.lower() in DOMAINS:
        written = parser.advance().value
        return syntax.NamedDomain(written.lower(), parser.optional_arguments(), written=written, place=place)
    if first.kind == "name":
        return syntax.Members(parser.applied(), place=place)
    if first.kind == "{":
        return braced(parser)
    if first.kind not in OPENERS:
        raise parser.unexpected("a domain", _EXAMPLES)
    grouping = first.kind == "(" and not parser.groups[parser.position].has_comma
    parser.advance()
    result: Domain
    if grouping:
        result = domain(parser)
        parser.close(first, ")")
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
