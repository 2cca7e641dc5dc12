"""The way in. It declines at once where there is nothing transcendental and no box, and loads the search only then."""

from functools import cache
from typing import Final

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.elementary.steps import is_transcendental
from lemmacheck.checkers.kernel import Theorem
from lemmacheck.checkers.sequents import Prover, Sequent
from lemmacheck.claims.core.terms import Term

_QUANTITIES: Final = frozenset({"integral", "integrable", "series"})
#: Holds a mark while the search hands a polynomial goal to the general prover, which must not hand it back.
_searching: list[bool] = []


@cache
def _interests(term: Term) -> bool:
    if term.op in _QUANTITIES and not term.free:
        return True
    curved = is_transcendental(term) or (term.op == "pow" and bool(term.free))
    return (curved and not term.loose) or any(map(_interests, term.args))


def scalar_inequality(sequent: Sequent, budget: Budget, general: Prover) -> Theorem | None:
    if _searching or not any(map(_interests, (sequent.goal, *sequent.hypotheses))):
        return None
    from lemmacheck.checkers.elementary.problems import solve

    _searching.append(True)
    try:
        return solve(sequent, budget, general)
    finally:
        _searching.pop()


def on_a_box(sequent: Sequent, budget: Budget, general: Prover) -> Theorem | None:
    """A short try with boxes, which beat algebra where there is slack and the degree or the dimension is high."""
    goal = sequent.goal
    if _searching or goal.op not in ("le", "lt") or not goal.free or not _interests(goal):
        return None
    comparisons = [h.args for h in sequent.hypotheses if h.op in ("le", "lt")]
    if not goal.free <= {x for low, x in comparisons if not low.free} & {x for x, high in comparisons if not high.free}:
        return None
    from lemmacheck.checkers.elementary.problems import solve

    return solve(sequent, budget, general, only_boxes=True)
