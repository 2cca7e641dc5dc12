"""Registers the theory of elementary functions, whose rules load once a goal has one of them, or a box."""

from functools import cache
from typing import Final

from lemmacheck.checkers.elementary.steps import is_transcendental
from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.registry import theory
from lemmacheck.checkers.kernel import Theorem
from lemmacheck.claims.core.terms import Term

_QUANTITIES: Final = frozenset({"integral", "integrable", "series"})


@cache
def _interests(term: Term) -> bool:
    if term.op in _QUANTITIES and not term.free:
        return True
    curved = is_transcendental(term) or (term.op == "pow" and bool(term.free))
    return (curved and not term.loose) or any(map(_interests, term.args))


@theory(5, when=lambda goal: any(map(_interests, (goal.claim, *goal.hypotheses))), nests="never")
def in_real_variables(goal: Goal) -> Theorem | None:
    from lemmacheck.checkers.elementary import problems, rules  # noqa: F401 (registers them)

    return problems.solve(goal)


def _is_on_a_box(goal: Goal) -> bool:
    comparisons = [h.args for h in goal.hypotheses if h.op in ("le", "lt")]
    boxed = {x for low, x in comparisons if not low.free} & {x for x, high in comparisons if not high.free}
    return bool(goal.claim.free) and goal.claim.free <= boxed and _interests(goal.claim)


@theory(3, on=["le", "lt"], when=_is_on_a_box)
def on_a_box(goal: Goal) -> Theorem | None:
    """A short try with boxes, which beat algebra where there is slack and the degree or the dimension is high."""
    from lemmacheck.checkers.elementary.problems import solve

    return solve(goal, only_boxes=True)
