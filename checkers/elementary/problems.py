"""Picks out of a sequent the part that is a scalar inequality, and has it proved."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Final

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.elementary import enclosures
from lemmacheck.checkers.elementary.abstracting import Abstraction
from lemmacheck.checkers.elementary.covering import constraints, with_slack
from lemmacheck.checkers.elementary.entries import instances
from lemmacheck.checkers.elementary.regions import Region
from lemmacheck.checkers.elementary.sampling import BITS
from lemmacheck.checkers.elementary.search import OutOfWork, Search
from lemmacheck.checkers.elementary.steps import Stuck, is_curved, replace
from lemmacheck.checkers.kernel import Rejected, Theorem
from lemmacheck.checkers.kernel.intervals import precision
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.sequents import Prover, Sequent
from lemmacheck.claims.core.terms import FALSE, TRUE, Term, and_, conjuncts, not_, plain

#: For each effort, in units of about a millisecond.
_WORK: Final = (300.0, 1500.0, 12_000.0)
_BOX_WORK: Final = (100.0, 400.0, 400.0)
_MAX_VARIABLES: Final = 10
_MAX_HYPOTHESES: Final = 30
_TOLERANCES: Final = (2e-2, 1e-4, 1e-7, 1e-11, 1e-16, 1e-24)


@lru_cache(maxsize=16)
def _search_for(sequent: Sequent) -> Search:
    return Search()


def solve(sequent: Sequent, budget: Budget, general: Prover, only_boxes: bool = False) -> Theorem | None:
    search = _search_for(sequent)
    search.start(budget, general, (_BOX_WORK if only_boxes else _WORK)[budget.effort])
    try:
        with precision(BITS):
            if only_boxes:
                return _given(sequent, [], search, only_boxes)
            quantities = enclosures.concrete(*map(plain, (sequent.goal, *sequent.hypotheses)))
            for tolerance in _TOLERANCES[: 3 + 2 * budget.effort] if quantities and sequent.goal.op != "eq" else [1e-4]:
                known = list(filter(None, (enclosures.enclosed(q, tolerance, search) for q in quantities)))
                if theorem := _given(sequent, known, search):
                    return theorem
                if not known:
                    break
    except (OutOfWork, Rejected):
        pass
    return None


def _given(sequent: Sequent, known: Sequence[Theorem], search: Search, only_boxes: bool = False) -> Theorem | None:
    settled = [part for theorem in known for part in conjuncts(plain(theorem.formula))]
    entries = instances(sequent)
    formulas = [*map(plain, sequent.hypotheses), *settled, *(formula for formula, _ in entries)]
    truths = {normal(part): TRUE for part in settled} | {normal(not_(part)): FALSE for part in settled}
    abstraction = Abstraction([sequent.formula], truths)
    goal = abstraction.formula(_renamed(plain(sequent.goal), settled), FALSE)
    hypotheses = [part for h in formulas for part in conjuncts(abstraction.formula(_renamed(h, settled), TRUE))]
    if len(goal.free) > _MAX_VARIABLES:
        return None
    region = search.region(_relevant([*hypotheses, *abstraction.known], goal))
    if not only_boxes and (known or goal is TRUE or is_curved(goal, *region.hypotheses)):
        theorem = next(filter(None, (part.shows(goal) for part in abstraction.refinements(region, goal))), None)
    else:
        theorem = _on_box(region, goal)
    return theorem and sequent.by(abstraction.concrete(theorem), *abstraction.reasons, *known, *(t for _, t in entries))


def _renamed(formula: Term, settled: Sequence[Term]) -> Term:
    """Writes each integral and series as its enclosure does."""
    spelling = {normal(quantity): quantity for quantity in enclosures.concrete(*settled)}
    return (
        replace(formula, {q: spelling.get(normal(q), q) for q in enclosures.concrete(formula)}) if settled else formula
    )


def _relevant(hypotheses: list[Term], goal: Term) -> list[Term]:
    """Those on the goal's variables, then those that bring in the fewest others, while they stay few."""
    chosen, seen = list[Term](), set(goal.free)
    waiting = [h for h in hypotheses if h is not TRUE]
    while waiting and len(chosen) < _MAX_HYPOTHESES:
        best = min(waiting, key=lambda h: (bool(seen) and h.free.isdisjoint(seen) and bool(h.free), len(h.free - seen)))
        unrelated = goal.free and best.free and best.free.isdisjoint(seen)
        if unrelated or len(seen | best.free) > max(len(goal.free), _MAX_VARIABLES // 2 + 1):
            break
        waiting.remove(best)
        chosen.append(best)
        seen |= best.free
    return [h for h in hypotheses if h in chosen]


def _on_box(region: Region, goal: Term) -> Theorem | None:
    if any(None in side for side in region.sides(and_(goal, *constraints(region)))) or not region.points.count:
        return None
    try:
        return with_slack(region, goal) if goal.op in ("le", "lt") and region.seems(goal) else None
    except Stuck:
        return None
