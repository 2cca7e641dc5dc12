"""Picks out of a sequent the part that is a scalar inequality, and has it proved."""

from collections.abc import Sequence
from typing import Final

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.kernel import Rejected, Theorem
from lemmacheck.checkers.kernel.intervals import precision
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.scalar import enclosures
from lemmacheck.checkers.scalar.abstracting import Abstraction
from lemmacheck.checkers.scalar.covering import constraints, cover
from lemmacheck.checkers.scalar.regions import Region
from lemmacheck.checkers.scalar.sampling import BITS
from lemmacheck.checkers.scalar.search import OutOfWork, Search
from lemmacheck.checkers.scalar.steps import Stuck, is_curved, replace
from lemmacheck.checkers.sequents import Prover, Sequent
from lemmacheck.claims.terms import FALSE, TRUE, Term, and_, conjuncts, not_, plain

_MAX_VARIABLES: Final = 10
_MAX_HYPOTHESES: Final = 30
_TOLERANCES: Final = (1e-3, 1e-7, 1e-12, 1e-20)


def solve(sequent: Sequent, budget: Budget, general: Prover) -> Theorem | None:
    try:
        with precision(BITS):
            search = Search(budget, general)
            quantities = enclosures.concrete(*map(plain, (sequent.goal, *sequent.hypotheses)))
            for tolerance in _TOLERANCES[: 2 + budget.effort] if quantities and sequent.goal.op != "eq" else [1e-3]:
                known = list(filter(None, (enclosures.enclosed(q, tolerance, budget) for q in quantities)))
                if theorem := _given(sequent, known, search):
                    return theorem
                if not known:
                    break
    except (OutOfWork, Rejected):
        pass
    return None


def _given(sequent: Sequent, known: Sequence[Theorem], search: Search) -> Theorem | None:
    settled = [part for theorem in known for part in conjuncts(plain(theorem.formula))]
    formulas = [*map(plain, sequent.hypotheses), *settled]
    truths = {normal(part): TRUE for part in settled} | {normal(not_(part)): FALSE for part in settled}
    abstraction = Abstraction([sequent.formula], truths)
    goal = abstraction.formula(_renamed(plain(sequent.goal), settled), FALSE)
    hypotheses = [part for h in formulas for part in conjuncts(abstraction.formula(_renamed(h, settled), TRUE))]
    if len(goal.free) > _MAX_VARIABLES:
        return None
    region = search.region(_relevant([*hypotheses, *abstraction.known], goal))
    if known or goal is TRUE or is_curved(goal, *region.hypotheses):
        region = abstraction.rounded(region)
        theorem = region.shows(goal)
        theorem = theorem or next(filter(None, (r.shows(goal) for r in abstraction.listings(region, goal))), None)
    else:
        theorem = _polynomial_on_box(region, goal)
    return theorem and sequent.by(abstraction.concrete(theorem), *abstraction.reasons, *known)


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


def _polynomial_on_box(region: Region, goal: Term) -> Theorem | None:
    """Algebra has its own provers, but boxes win where there is slack and the degree or the dimension is high."""
    formula = and_(goal, *constraints(region))
    if goal.op not in ("le", "lt") or any(None in side for side in region.sides(formula)):
        return None
    try:
        return cover(region, goal) if region.points.count and region.seems(goal) else None
    except Stuck:
        return None
