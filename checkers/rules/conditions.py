"""What several rules ask of a goal before they apply."""

from collections.abc import Iterable
from functools import cache
from typing import Final

from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.index import head
from lemmacheck.checkers.engine.shapes import FOLDS
from lemmacheck.checkers.kernel import Theorem
from lemmacheck.checkers.kernel.normal import root_degree
from lemmacheck.claims.core.terms import Term, disjuncts, not_

#: The operators that stand for arrays in a number.
TOTALS: Final = ("sum", "prod", "opnorm")


def has_totals(goal: Goal) -> bool:
    return not goal.operators.isdisjoint(TOTALS)


def has_folds(goal: Goal) -> bool:
    return not goal.operators.isdisjoint(FOLDS)


def is_outermost(goal: Goal) -> bool:
    return goal.frame.outermost


def steps_of(goal: Goal) -> list[Theorem]:
    """The steps of the proof whose assumptions are at hand. An induction has put them among its hypotheses."""

    def unlocked() -> list[Theorem]:
        missing = {not_(h) for h in goal.hints.assumptions if h.op != "or" and h not in goal.context.assumed}
        return [step for step in goal.hints.steps if missing.isdisjoint(disjuncts(step.formula))]

    return goal.context.kept(steps_of, unlocked) if goal.hints.steps and not goal.frame.in_induction else []


def said_by(steps: Iterable[Theorem]) -> list[Term]:
    """Their conclusions."""
    return [case for step in steps for case in disjuncts(step.formula)[-1:]]


def is_guided(goal: Goal) -> bool:
    """Whether the steps of a proof lead up to it."""
    return goal.frame.outermost and bool(goal.hints.steps if goal.frame.in_induction else steps_of(goal))


def is_norm_bound(goal: Goal) -> bool:
    """Whether it bounds a Euclidean norm, as written."""
    claim = goal.claim
    return claim.op in ("le", "lt") and root_degree(claim.args[0]) == 2 and claim.args[0].args[0].op == "sum"


@cache
def heads(term: Term) -> frozenset[str]:
    """Those by which facts are indexed, of the parts that a match cannot regroup."""
    own = [head(term)] if term.args and term.op not in ("add", "mul", "apply") else []
    return frozenset(own).union(*map(heads, term.args))
