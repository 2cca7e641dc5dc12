"""Separates a claim's statement from its proof, and gathers the definitions that it needs."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace

from lemmacheck.claims import syntax
from lemmacheck.claims.syntax import Claim, Clause, Definition, Problem
from lemmacheck.claims.syntax.printing import show, show_claim
from lemmacheck.claims.syntax.traversal import declared_names, free_names


def make_problem(claim: Claim, definitions: Mapping[str, Definition]) -> Problem:
    """The problem for a claim that code has built or changed.

    All its text is printed afresh, that of the definitions too, so it cannot lag behind the trees.
    """

    def mentioned(node: syntax.Node) -> list[str]:
        return sorted(name for name in free_names(node) if name in definitions)

    needed = dependency_order(mentioned(claim), lambda name: mentioned(definitions[name]))
    statement = tuple(
        clause for clause, stated in zip(claim.clauses, in_statement(claim.clauses), strict=True) if stated
    )
    text = show_claim(Claim(claim.kind, claim.name, statement, claim.title))
    printed = {name: replace(definitions[name], text=show(definitions[name])) for name in needed}
    return Problem(replace(claim, text=text), printed)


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
