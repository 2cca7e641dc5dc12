"""Which clause answers for which condition. A `let` abbreviates, so it needs a value only where its name is reached."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Final, Literal

from lemmacheck.claims import syntax
from lemmacheck.claims.core.terms import FALSE, TRUE, Term, and_, conjuncts, implies, or_
from lemmacheck.claims.lowering.context import Condition, Scope, Use, all_of, fault_of
from lemmacheck.claims.syntax.traversal import free_names

Role = Literal["given", "let", "assume", "show"]

_EARLY_DOMAIN: Final = "A domain needs a value before the assumptions below it apply: move them above this `given`."


@dataclass(frozen=True)
class Stage:
    """One binding of a `given`, or one other clause. It has a value if its conditions hold, and then says `formula`.

    `scope` has the names that it sees.
    """

    role: Role
    node: syntax.Binding | syntax.Let | syntax.Assume | syntax.Show
    conditions: tuple[Condition, ...]
    formula: Term
    scope: Scope

    @property
    def defined(self) -> Term:
        return all_of(self.conditions)

    @property
    def fault(self) -> Term:
        return fault_of(self.conditions)


def _names(stage: Stage) -> frozenset[str]:
    own = {stage.node.name} if isinstance(stage.node, syntax.Binding | syntax.Let) else set[str]()
    return free_names(stage.node).intersection(stage.scope) | own


def _is_guarded(stages: Sequence[Stage], position: int, until: int) -> bool:
    """Whether an assumption between the two is linked to the first by a chain of shared names.

    It goes by names rather than variables, so that the answer is the same at every witness.
    """
    if not any(stage.role == "assume" for stage in stages[position:until]):
        return False
    others = {k: _names(stage) for k, stage in enumerate(stages[:until]) if stage.role != "show"}
    linked = set(others.pop(position))
    while found := [k for k, names in others.items() if names & linked]:
        if any(k > position and stages[k].role == "assume" for k in found):
            return True
        linked.update(*map(others.pop, found))
    return False


def _moved(stages: Sequence[Stage], uses: Sequence[Sequence[Use]]) -> list[list[Condition]]:
    """The conditions of each stage. A `let` keeps its own, unless something between it and its uses may guard them."""
    placed = [list(stage.conditions) for stage in stages]
    end = next((k for k, stage in enumerate(stages) if stage.role == "show"), len(stages) - 1)
    reached: dict[str, dict[int, Term]] = {}
    for position, stage in reversed(list(enumerate(stages))):
        needs = {position: TRUE}
        if isinstance(stage.node, syntax.Let):
            needs = dict(sorted(reached.get(stage.node.name, {max(end, position): TRUE}).items()))
            always = next((k for k, condition in needs.items() if condition is TRUE), None)
            if stage.conditions and (always is None or _is_guarded(stages, position, always)):
                placed[position] = []
                for k, when in needs.items():
                    placed[k][:0] = [condition.mapped(partial(implies, when)) for condition in stage.conditions]
        elif stage.role == "given" and stage.conditions and _is_narrowed(stages, position):
            placed[position] = [c._replace(limit=c.limit or _EARLY_DOMAIN, blame=FALSE) for c in stage.conditions]
        for name, inner in uses[position]:
            at = reached.setdefault(name, {})
            at |= {k: or_(at.get(k, FALSE), and_(when, inner)) for k, when in needs.items()}
    return placed


def _is_narrowed(stages: Sequence[Stage], position: int) -> bool:
    """Whether a later assumption speaks only of names that stand above this `given`, and of one in its domain."""
    above, own = stages[position].scope.keys(), _names(stages[position])
    later = (_names(stage) for stage in stages[position:] if stage.role == "assume")
    return any(names & own and names <= above for names in later)


def settled(stages: Sequence[Stage], uses: Sequence[Sequence[Use]]) -> Iterator[Stage]:
    """Each stage with the conditions that it answers for, less those that the hypotheses above it state."""
    known = {TRUE}
    for stage, conditions in zip(stages, _moved(stages, uses), strict=True):
        needed = {c.formula: c for c in reversed(conditions) if c.formula not in known}
        order = dict.fromkeys(c.formula for c in conditions if c.formula in needed)
        yield (stage := replace(stage, conditions=tuple(needed[formula] for formula in order)))
        if stage.role != "show":
            known.update(conjuncts(and_(stage.defined, stage.formula)))
