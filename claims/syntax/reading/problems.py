"""Separates a claim's statement from its proof, and gathers the definitions that it needs."""

from collections.abc import Callable, Iterable, Iterator

from lemmacheck.claims import syntax
from lemmacheck.claims.syntax import Clause
from lemmacheck.claims.syntax.traversal import declared_names, free_names


def in_statement(clauses: Iterable[Clause]) -> Iterator[bool]:
    """For each clause, whether it is part of the statement. A `let` of an obtained or taken name is not."""
    from_proof: set[str] = set()
    for clause in clauses:
        if isinstance(clause, syntax.Let):
            stated = not from_proof or from_proof.isdisjoint(free_names(clause))
        else:
            stated = isinstance(clause, syntax.Given | syntax.Assume | syntax.Show)
        if not stated:
            from_proof.update(declared_names(clause))
        yield stated


def dependency_order(
    roots: Iterable[str],
    needs: Callable[[str], Iterable[str]],
    on_cycle: Callable[[list[str]], None] | None = None,
) -> list[str]:
    """Everything that `roots` need, each name after those that it needs.

    `on_cycle` gets cycles, at most one for each name that closes any. Without the names on them, no cycle is left.
    """
    done: dict[str, None] = {}
    path: dict[str, None] = {}
    closers: set[str] = set()
    pending = [iter(roots)]
    while pending:
        name = next(pending[-1], None)
        if name is None:
            pending.pop()
            if path:
                done[path.popitem()[0]] = None
        elif name in path:
            if on_cycle and (closer := next(reversed(path))) not in closers:
                closers.add(closer)
                names = list(path)
                on_cycle(names[names.index(name) :])
        elif name not in done:
            path[name] = None
            pending.append(iter(needs(name)))
    return list(done)
