"""Unfolding a constant's definition, by which its first laws are proved."""

from collections.abc import Iterator

from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.registry import rule
from lemmacheck.checkers.kernel import rules
from lemmacheck.claims.core.constants import DEFINED
from lemmacheck.claims.core.terms import Term, subterms


def _defined(formula: Term) -> list[Term]:
    return [part for part in subterms(formula) if part.op in DEFINED and not part.loose]


@rule(88, nests="never")
def by_definition(goal: Goal) -> Iterator[Step]:
    """The goal may use what its defined operators stand for."""
    if terms := _defined(goal.formula):
        definitions = [rules.unfolding(term) for term in terms]
        yield Step([goal.assuming(*(definition.formula for definition in definitions))], by=definitions)
