"""Walks over syntax trees. None of them recurses, so the depth of a tree does not matter."""

from collections.abc import Callable, Iterator
from dataclasses import fields, replace
from typing import Any, TypeVar, cast

from lemmacheck.claims import syntax
from lemmacheck.claims.syntax import Node

NodeT = TypeVar("NodeT", bound=Node)
Scoped = tuple[Node, frozenset[str]]


_CONTENT_FIELDS = {
    kind: tuple(field.name for field in fields(kind) if field.compare)
    for kind in vars(syntax).values()
    if isinstance(kind, type) and issubclass(kind, Node)
}
_BINDING_KINDS = frozenset(
    {syntax.Subset, syntax.Image, syntax.Comprehension, syntax.Binder, syntax.Quantifier, syntax.Given, syntax.Obtain}
)


def children(node: Node) -> tuple[Node, ...]:
    """The nodes directly below `node`, in the order of its fields."""
    found: list[Node] = []
    for name in _CONTENT_FIELDS[type(node)]:
        value = getattr(node, name)
        if isinstance(value, Node):
            found.append(value)
        elif isinstance(value, tuple) and value and isinstance(value[0], Node):
            found.extend(value)
    return tuple(found)


def walk(node: Node) -> Iterator[Node]:
    """`node` and everything below it, each parent before its children."""
    pending = [node]
    while pending:
        current = pending.pop()
        yield current
        if type(current) is not syntax.Name and type(current) is not syntax.Number:
            pending += reversed(children(current))


def height(node: Node) -> int:
    """The number of nodes on the longest path down from `node`."""
    levels, level = 0, [node]
    while level:
        levels, level = levels + 1, [child for parent in level for child in children(parent)]
    return levels


def declared_names(clause: syntax.Clause) -> tuple[str, ...]:
    """The names that `clause` makes visible to the clauses after it. `take x = x` changes nothing, so has none."""
    if isinstance(clause, syntax.Take) and clause.value == syntax.Name(clause.name):
        return ()
    if isinstance(clause, syntax.Given | syntax.Obtain):
        return tuple(binding.name for binding in clause.bindings)
    return (clause.name,) if isinstance(clause, syntax.Let | syntax.Take) else ()


def walk_scoped(node: Node) -> Iterator[Scoped]:
    """Like `walk`, giving with each node the names that binders inside `node` bind at it. Not for a whole claim."""
    pending: list[Scoped] = [(node, frozenset())]
    while pending:
        current, bound = entry = pending.pop()
        yield entry
        if type(current) is not syntax.Name and type(current) is not syntax.Number:
            pending += reversed(_scoped_children(current, bound))


def _scoped_children(node: Node, bound: frozenset[str]) -> list[Scoped]:
    if type(node) is syntax.Lambda or type(node) is syntax.Definition:
        return [(node.body, bound.union(node.parameters or ()))]
    if type(node) is syntax.Limit:
        moving = bound | {node.variable}
        return [(node.term, moving), (node.target, moving), (node.point, bound)]
    below = children(node)
    if type(node) not in _BINDING_KINDS:
        return [(child, bound) for child in below]
    # Each binding sees the earlier ones, and everything beside the bindings sees them all.
    scoped: list[Scoped] = []
    for child in below:
        if isinstance(child, syntax.Binding):
            scoped.append((child, bound))
            bound = bound | {child.name}
    return scoped + [(child, bound) for child in below if not isinstance(child, syntax.Binding)]


def free_names(node: Node) -> frozenset[str]:
    """The names that `node` takes from outside, built-in ones included.

    A limit binds its variable in its term and target. A recursive definition has its own name free.
    Of a claim, the clauses and the witness count, but not `uses` and `repairs`, which name claims.
    """
    if not isinstance(node, syntax.Claim):
        return frozenset(
            part.name for part, bound in walk_scoped(node) if isinstance(part, syntax.Name) and part.name not in bound
        )
    free: set[str] = set()
    declared: set[str] = set()
    for clause in (*node.clauses, *([syntax.Given((node.family,))] if node.family else ()), *node.witness):
        free |= free_names(clause) - declared
        declared.update(declared_names(clause))
    return frozenset(free)


def rewrite(node: NodeT, function: Callable[[Node], Node]) -> NodeT:
    """Rebuild `node` from the leaves up, replacing each node by `function` of it.

    Binders get no special care, and the `text` of a claim or definition stays as it was: see `make_problem`.
    """
    done: list[Node] = []
    pending: list[tuple[Node, tuple[Node, ...] | None]] = [(node, None)]
    while pending:
        current, below = pending.pop()
        if below is None:
            below = children(current)
            pending.append((current, below))
            pending.extend((child, None) for child in reversed(below))
            continue
        first = len(done) - len(below)
        if any(new is not old for new, old in zip(done[first:], below, strict=True)):
            current = _with_children(current, iter(done[first:]))
        done[first:] = [function(current)]
    return cast(NodeT, done[0])


def _with_children(node: Node, new: Iterator[Node]) -> Node:
    changes: dict[str, Any] = {}
    for name in _CONTENT_FIELDS[type(node)]:
        value = getattr(node, name)
        if isinstance(value, Node):
            changes[name] = next(new)
        elif isinstance(value, tuple) and value and isinstance(value[0], Node):
            changes[name] = tuple(next(new) for _ in value)
    return replace(node, **changes)
