"""Each step of a proof as a claim of its own, named `name:line`.

Nothing here is trusted: a step only helps its claim through a certificate, which the kernel checks against that claim.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from lemmacheck.claims.syntax import (
    Arrow,
    Assume,
    Binary,
    Call,
    Claim,
    Clause,
    Domain,
    Expr,
    Given,
    Have,
    Let,
    Limit,
    Member,
    Members,
    Name,
    Node,
    Obtain,
    Problem,
    Quantifier,
    SetOf,
    Show,
    Subset,
    Take,
)
from lemmacheck.claims.syntax.reading import make_problem
from lemmacheck.claims.syntax.traversal import NodeT, declared_names, free_names, rewrite, walk, walk_scoped


@dataclass(frozen=True)
class Step:
    clause: Have | Obtain | Take
    problem: Problem


def derive_steps(problem: Problem) -> list[Step]:
    """In the order of checking. A `take` needs the whole proof wherever it stands, and follows from the next one."""
    written = problem.claim.clauses
    if not any(isinstance(clause, Have | Obtain | Take) for clause in written):
        return []
    clauses = _without_hiding(problem.claim)
    goals = [clause.proposition for clause in clauses if isinstance(clause, Show)]
    steps, takes, with_members = [], [], list(clauses)
    for position, (original, clause) in enumerate(zip(written, clauses, strict=True)):
        match original, clause:
            case Have(), Have():
                steps.append(_step(problem, original, clauses[:position], clause.proposition))
            case Obtain(), Obtain():
                goal = Quantifier("exists", clause.bindings, clause.proposition, place=clause.place)
                steps.append(_step(problem, original, clauses[:position], goal))
            case Take(), Take():
                rest = _strip_exists(goals, original.name, clause, with_members)
                takes.append(_step(problem, original, with_members, rest))
    return steps + takes[::-1]


def _step(problem: Problem, step: Have | Obtain | Take, before: Sequence[Clause], goal: Expr) -> Step:
    parent, line = problem.claim, step.place.line
    clauses = (*_as_hypotheses(_free_to_move(_without_idle_lets(before, goal), goal)), Show(goal, place=step.place))
    # The kernel reads the statement's text back, and no name in a file can hold a colon.
    claim = Claim(parent.kind, f"{parent.name}_line_{line}", clauses, encoding=parent.encoding, place=step.place)
    derived = make_problem(claim, problem.definitions)
    return Step(step, replace(derived, claim=replace(derived.claim, name=f"{parent.name}:{line}")))


def _without_idle_lets(clauses: Sequence[Clause], goal: Expr) -> Sequence[Clause]:
    """An unused `let` needs a value, although the claim may use it only under a guard."""
    mentioned, kept = set(free_names(goal)), []
    for clause in reversed(clauses):
        if not isinstance(clause, Let) or clause.name in mentioned:
            mentioned |= free_names(clause) if not isinstance(clause, Show) else set()
            kept.append(clause)
    return kept[::-1]


def _as_hypotheses(clauses: Iterable[Clause]) -> Iterator[Clause]:
    for clause in clauses:
        match clause:
            case Given() | Let() | Assume():
                yield clause
            case Obtain():
                yield Given(clause.bindings, place=clause.place)
                yield Assume(clause.proposition, place=clause.place)
            case Take() if declared_names(clause):
                yield Let(clause.name, clause.value, place=clause.place)


def _strip_exists(goals: list[Expr], name: str, take: Take, clauses: list[Clause]) -> Expr:
    """What the `take` must show. The goal that starts with `exists name` loses that quantifier.

    There a taken function has the domain that the `exists` declares, by a `let` that is appended to the clauses.
    """
    position, goal = next(
        (position, goal)
        for position, goal in enumerate(goals)
        if isinstance(goal, Quantifier) and goal.kind == "exists" and goal.bindings[0].name == name
    )
    first, *others = goal.bindings
    body = replace(goal, bindings=tuple(others)) if others else goal.body
    taken, member, hull = Name(take.name, place=take.place), take.name, first.domain
    while isinstance(hull, Subset):
        hull = hull.binding.domain
    if _may_narrow_functions(hull):
        functions = hull.set if isinstance(hull, Members) else SetOf(hull, place=hull.place)
        member = _primed(member, _spelled(clauses))
        clauses.append(Let(member, Call(Name("as_member"), (taken, functions), place=take.place), place=take.place))
    goals[position] = _renamed(body, {name: member})
    return Binary("and", Member(taken, first.domain, place=take.place), goals[position], place=take.place)


def _may_narrow_functions(domain: Domain) -> bool:
    match domain:
        case Members(Call(Name("networks" | "laws"))):
            return False
    return isinstance(domain, Arrow | Members)


def _spelled(trees: Iterable[Node]) -> set[str]:
    nodes = (node for tree in trees for node in walk(tree))
    return {name for node in nodes for name in (getattr(node, "name", ""), *getattr(node, "parameters", ()))}


def _primed(name: str, spelled: set[str]) -> str:
    while name in spelled:
        name += "'"
    return name


def _free_to_move(clauses: Sequence[Clause], goal: Expr) -> Sequence[Clause]:
    """Leaves out what was obtained for one value of a name that a limit in `goal` moves, unless `goal` mentions it.

    After `obtain m in nat: m > n`, the hypothesis `m > n` would keep n from going to infinity.
    """
    terms = [goal, *(clause.value for clause in clauses if isinstance(clause, Let))]
    moving = {node.variable for term in terms for node in walk(term) if isinstance(node, Limit)}
    pinned: set[str] = set()
    kept = []
    for clause in clauses:
        mentioned = free_names(clause) if moving else frozenset()
        if mentioned & pinned or (isinstance(clause, Obtain) and mentioned & moving):
            pinned.update(declared_names(clause))
            continue
        if isinstance(clause, Let | Take) and mentioned & moving:
            moving.add(clause.name)
        kept.append(clause)
    return clauses if pinned & free_names(goal) else kept


def _without_hiding(claim: Claim) -> list[Clause]:
    """The clauses, with a prime on each name that would hide another once the goals stand last.

    That is a name taken twice, or one declared after an `exists` goal in which it meant a definition or a built-in.
    """
    spelled = _spelled([claim])
    has_takes = any(isinstance(clause, Take) for clause in claim.clauses)
    in_use: set[str] = set()
    renaming: dict[str, str] = {}
    clauses = []
    for written in claim.clauses:
        clause = _renamed(written, renaming)
        if has_takes and isinstance(clause, Show):
            in_use |= free_names(clause)
        for name in in_use.intersection(declared_names(clause)):
            spelled.add(fresh := _primed(name, spelled))
            renaming[name] = fresh
            clause = _redeclared(clause, name, fresh)
        in_use.update(declared_names(clause))
        clauses.append(clause)
    return clauses


def _redeclared(clause: Clause, name: str, fresh: str) -> Clause:
    if isinstance(clause, Let | Take):
        return replace(clause, name=fresh)
    assert isinstance(clause, Given | Obtain)
    position = declared_names(clause).index(name)
    *earlier, own = clause.bindings[: position + 1]
    in_scope = _renamed(replace(clause, bindings=clause.bindings[position + 1 :]), {name: fresh})
    return replace(in_scope, bindings=(*earlier, replace(own, name=fresh), *in_scope.bindings))


def _renamed(node: NodeT, renaming: Mapping[str, str]) -> NodeT:
    """Renames free names. The new ones must be bound nowhere in `node`."""
    if not renaming:
        return node
    new_names = {
        id(part): replace(part, name=renaming[part.name])
        for part, bound in walk_scoped(node)
        if isinstance(part, Name) and part.name in renaming and part.name not in bound
    }
    return rewrite(node, lambda part: new_names.get(id(part), part))
