"""What the claims around a failed one tell about the repairs that would suit its paper. It loads no numerics."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lemmacheck.claims.syntax import (
    Assume,
    Binary,
    Domain,
    Expr,
    Given,
    Interval,
    Let,
    Member,
    Name,
    Problem,
    Property,
    Range,
)
from lemmacheck.claims.syntax.traversal import declared_names, free_names, walk
from lemmacheck.counterexamples.repairs.variants import is_scalar


@dataclass(frozen=True)
class Paper:
    #: The properties that the claim and its neighbours name.
    properties: tuple[str, ...] = ()
    #: What the claims that use it assume of its names, and it does not.
    assumptions: tuple[Expr, ...] = ()
    #: Whether it is a step of a proof, whose setting is its claim's.
    is_step: bool = False


def paper_around(problem: Problem, users: Sequence[Problem], used: Sequence[Problem], is_step: bool) -> Paper:
    nodes = (node for other in (problem, *users, *used) for node in walk(other.claim))
    properties = sorted({node.name for node in nodes if isinstance(node, Property)})
    own = set(_assumptions(problem, problem))
    borrowed = (assumption for user in users for assumption in _assumptions(user, problem) if assumption not in own)
    return Paper(tuple(properties), tuple(dict.fromkeys(borrowed)), is_step)


def _assumptions(user: Problem, problem: Problem) -> Iterator[Expr]:
    """Those of the user in which every name means the same in the problem, as far as its declaration shows."""
    theirs, ours = _declarations(user), _declarations(problem)

    def is_shared(name: str) -> bool:
        one, other = theirs.get(name), ours.get(name)
        if one is None and other is None:
            return (name in user.definitions) == (name in problem.definitions)
        return one == other or all(isinstance(domain, Domain) and is_scalar(domain) for domain in (one, other))

    parts: list[Expr] = [
        Member(Name(name), domain) for name, domain in theirs.items() if isinstance(domain, Interval | Range)
    ]
    for clause in user.claim.clauses:
        parts += _conjuncts(clause.proposition) if isinstance(clause, Assume) else []
    return (part for part in parts if free_names(part) & ours.keys() and all(map(is_shared, free_names(part))))


def _declarations(problem: Problem) -> dict[str, Domain | Expr]:
    """A name that a proof declares stands for itself alone."""
    found: dict[str, Domain | Expr] = {}
    for clause in problem.claim.clauses:
        if isinstance(clause, Given):
            found |= {binding.name: binding.domain for binding in clause.bindings}
        else:
            value = clause.value if isinstance(clause, Let) else Name(problem.claim.name)
            found |= dict.fromkeys(declared_names(clause), value)
    return found


def _conjuncts(proposition: Expr) -> Iterator[Expr]:
    pending = [proposition]
    while pending:
        if isinstance(part := pending.pop(), Binary) and part.operator == "and":
            pending += [part.right, part.left]
        else:
            yield part
