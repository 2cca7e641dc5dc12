"""A statement after some edits, and the means to make one."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from typing import Final, NamedTuple

from lemmacheck.claims import syntax
from lemmacheck.claims.syntax import Assume, Binary, Clause, Expr, Given, Name, Node, Number, Unary
from lemmacheck.claims.syntax.reading import parse_expression
from lemmacheck.claims.syntax.traversal import NodeT, children, declared_names, rewrite
from lemmacheck.counterexamples.repairs.changes import Change

#: Stands for a constant that is yet to be found. No file can declare this name.
HOLE: Final = Name("repair.constant")
ONE: Final = Number(Fraction(1), "1")


class Hole(NamedTuple):
    """Where to look for the constant: from `start`, by factors or by steps, in the given directions."""

    start: float
    is_factor: bool
    directions: tuple[int, ...] = (1, -1)
    #: How far it may move by steps.
    reach: float = 1024.0
    is_whole: bool = False


class Edit(NamedTuple):
    """`cost` is how far it takes a statement from the original: about 1 for a slip of the pen, and 3 for a new idea."""

    new: Node
    cost: float
    hole: Hole | None = None


@dataclass(frozen=True)
class Variant:
    clauses: tuple[Clause, ...]
    changes: tuple[Change, ...] = ()
    cost: float = 0.0
    hole: Hole | None = None
    #: Whether a second edit is worth trying if this one does not suffice.
    is_half_way: bool = False
    #: Whether it has a constant short of which floats saw it fail.
    is_sharpened: bool = False

    def edited(self, position: int, path: tuple[Node, ...], edit: Edit) -> "Variant":
        """`path` leads from the clause at `position` down to the node that the edit replaces."""

        def swapped(node: NodeT) -> NodeT:
            return rewrite(node, lambda part: edit.new if part is path[-1] else part)

        clauses = (*self.clauses[:position], swapped(self.clauses[position]), *self.clauses[position + 1 :])
        context = _context(path)
        return Variant(clauses, (*self.changes, Change(context, swapped(context))), self.cost + edit.cost, edit.hole)

    def assuming(self, position: int, proposition: Expr, cost: float, hole: Hole | None = None) -> "Variant":
        clauses = (*self.clauses[:position], Assume(proposition), *self.clauses[position:])
        return Variant(clauses, (*self.changes, Change(None, proposition)), self.cost + cost, hole)

    def filled(self, constant: Expr, cost: float) -> "Variant":
        def fill(node: NodeT) -> NodeT:
            return rewrite(node, lambda part: _filled(part, constant))

        changes = tuple(Change(change.old, fill(change.new)) for change in self.changes)
        return Variant(tuple(map(fill, self.clauses)), changes, self.cost + cost, is_sharpened=True)

    def half_way(self) -> "Variant":
        return replace(self, is_half_way=True)

    def domains(self, before: int | None = None) -> dict[str, syntax.Domain]:
        """Of the given names, up to a clause."""
        return {b.name: b.domain for c in self.clauses[:before] if isinstance(c, Given) for b in c.bindings}

    def after_declaring(self, *names: str) -> int:
        return 1 + max(k for k, clause in enumerate(self.clauses) if set(names) & set(declared_names(clause)))


def paths(node: Node) -> Iterator[tuple[Node, ...]]:
    """The way down to each node. A fraction of literals counts as one node."""
    pending: list[tuple[Node, ...]] = [(node,)]
    while pending:
        yield (path := pending.pop())
        if literal(path[-1]) is None:
            pending += [(*path, child) for child in reversed(children(path[-1]))]


def literal(node: Node) -> Fraction | None:
    match node:
        case Number(value):
            return value
        case Binary("/", Number(top), Number(bottom)) if bottom:
            return top / bottom
    return None


def signed_literal(node: Node) -> Fraction | None:
    if isinstance(node, Unary) and (value := literal(node.operand)) is not None:
        return -value
    return literal(node)


def number(value: Fraction | int) -> Expr:
    return _parsed(str(value))


def term(pattern: str, **parts: Node) -> Expr:
    """The pattern with its names replaced, as in `term("a + 1", a=side)`."""
    return rewrite(_parsed(pattern), lambda node: parts.get(node.name, node) if isinstance(node, Name) else node)


def times(factor: Expr, product: Expr) -> Expr:
    """With the factor in front of the others, so that no parentheses are needed."""
    match product:
        case Binary("*" | "/" as operator, left, right):
            return Binary(operator, times(factor, left), right)
    return factor if product == ONE else Binary("*", factor, product)


def factors(node: Expr, power: int = 1) -> Iterator[tuple[Expr, int]]:
    """Of a product or quotient, each with the power 1 or -1. Signs are left out."""
    match node:
        case Binary("*" | "/" as operator, left, right):
            yield from factors(left, power)
            yield from factors(right, power if operator == "*" else -power)
        case Unary("-", operand):
            yield from factors(operand, power)
        case _:
            yield node, power


@cache
def _parsed(text: str) -> Expr:
    return parse_expression(text)


def _context(path: tuple[Node, ...]) -> Expr | Given:
    """What to quote of an edit. A lone name or number could be any of its occurrences."""
    if isinstance(path[0], Given):
        return path[0]
    terms = [node for node in path if isinstance(node, Expr)]
    while len(terms) > 1 and isinstance(terms[-1], Name | Number | Unary):
        if isinstance(terms[-1], Number) and isinstance(terms[-2], syntax.Comparison):
            break
        terms.pop()
    return terms[-1]


def _filled(node: Node, constant: Expr) -> Node:
    """For a rewrite from the leaves up. It writes the constant as a person would."""
    match node:
        case _ if node == HOLE:
            return constant
        case Binary("*", factor, rest) if factor is constant:
            match constant:
                case Number(value) if value == 1:
                    return rest
                case Binary("/", top, bottom) if top == ONE:
                    return Binary("/", rest, bottom)
        case Binary("/", rest, Binary("/", top, bottom) as divisor) if divisor is constant:
            return times(bottom, rest) if top == ONE else Binary("/", times(bottom, rest), top)
        case Binary("+", left, right) if right is constant and (shift := signed_literal(constant)) and shift < 0:
            return Binary("-", left, constant.operand if isinstance(constant, Unary) else number(-shift))
    return node
