"""Proves an upper bound as a paper does, like Mathlib's `bound`: the small side grows by one estimate at a time.

The search is best-first, towards the norms and sums that the large side and the hypotheses speak of. Samples drop
whatever has overshot.
"""

import heapq
from collections.abc import Callable, Iterable
from functools import cache
from itertools import count, pairwise
from typing import Final, NamedTuple

from lemmacheck.checkers.engine.derived import transitive
from lemmacheck.checkers.engine.frames import Rules
from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.registry import algorithm
from lemmacheck.checkers.engine.shapes import gap, solved
from lemmacheck.checkers.explaining import remark, saying
from lemmacheck.checkers.kernel import Theorem
from lemmacheck.checkers.kernel.normal import normal, polynomial
from lemmacheck.checkers.rules.conditions import has_totals
from lemmacheck.checkers.rules.monotonicity import Enlargements, measures
from lemmacheck.claims.core.signature import REAL
from lemmacheck.claims.core.terms import ZERO, Term, lt, make, maximum, sqrt, substitute, subterms

_MAX_VISITS: Final = (25, 25, 120)
_MAX_BLIND_VISITS: Final = 5
_MAX_LENGTH: Final = 12
_MAX_DEAD_ENDS: Final = 2


@cache
def _size(term: Term) -> int:
    return _size(term.args[0]) if term.op == "named" else 1 + sum(map(_size, term.args))


def _with_roots(found: Iterable[Term]) -> set[Term]:
    """In normal form. A sum of squares also stands for its norm."""
    return {
        normal(form) for measure in found for form in ((measure, sqrt(measure)) if measure.op == "sum" else (measure,))
    }


def _tightest(goal: Goal) -> dict[Term, Term]:
    """The least values of the variables that only bound norms. With these, samples show far more overshoots."""
    least = {}
    for bound in (v for v in goal.claim.args[1].free - goal.claim.args[0].free if v.sort == REAL):
        limiting = [h for h in goal.hypotheses if bound in h.free and h is not lt(0, bound)]
        floors = [solved(gap(h), bound, ZERO) for h in limiting if h.op in ("le", "lt") and bound not in h.args[0].free]
        if limiting and len(floors) == len(limiting) and all(floor and measures(floor) for floor in floors):
            least[bound] = maximum(*filter(None, floors))
    return {bound: value for bound, value in least.items() if value.free.isdisjoint(least)}


class _Chain(NamedTuple):
    sides: tuple[Term, ...]
    proofs: tuple[Callable[[], Theorem | None], ...] = ()


class _Enlarger:
    def __init__(self, goal: Goal) -> None:
        self._goal = goal
        self._large, self._tightest = goal.claim.args[1], _tightest(goal)
        wanted = _with_roots([*measures(self._large), *measures(normal(self._large))])
        given = _with_roots(measure for hypothesis in goal.hypotheses for measure in measures(hypothesis))
        self._familiar = {atom for measure in wanted | given for atom in polynomial(measure).atoms if atom.free}
        self._enlargements = Enlargements(self._large, wanted)

    def _is_strange(self, measure: Term) -> bool:
        unfamiliar = (atom for atom in polynomial(measure).atoms if atom not in self._familiar)
        return any(part.op == "apply" for part in subterms(*unfamiliar))

    def _distance(self, side: Term) -> int:
        return sum(_size(measure) for measure in measures(side) if self._is_strange(measure))

    def _claim(self, side: Term) -> Term:
        return make(self._goal.claim.op, side, self._large)

    def _fits(self, side: Term) -> bool:
        return self._goal.is_likely(substitute(self._claim(side), self._tightest))

    def search(self) -> Theorem | None:
        goal, start, order = self._goal, self._goal.claim.args[0], count()
        queue, seen, dead_ends, arrivals = [(0, 0, _Chain((start,)))], {start}, [], 0
        is_blind = goal.context.search.samples.is_blind(goal.context, goal.claim)
        for _ in range(_MAX_BLIND_VISITS if is_blind else _MAX_VISITS[goal.budget.effort]):
            if not queue:
                break
            *_, chain = heapq.heappop(queue)
            side, waiting = chain.sides[-1], len(queue)
            if chain.proofs and not self._distance(side):
                if proof := self._finished(chain, Rules.ALGEBRA if arrivals >= _MAX_DEAD_ENDS else Rules.GENERAL):
                    return proof
                arrivals += 1
            for larger, prove in self._enlargements.of(self._goal, side) if len(chain.sides) < _MAX_LENGTH else ():
                goal.budget.check()
                if larger not in seen and self._fits(larger):
                    longer = _Chain((*chain.sides, larger), (*chain.proofs, prove))
                    heapq.heappush(queue, (self._distance(larger) + len(chain.sides), next(order), longer))
                seen.add(larger)
            if len(queue) == waiting and 0 < self._distance(side) < self._distance(start):
                dead_ends.append(chain)
        dead_ends.sort(key=lambda chain: self._distance(chain.sides[-1]))
        return next(filter(None, (self._finished(chain, Rules.GENERAL) for chain in dead_ends[:_MAX_DEAD_ENDS])), None)

    def _finished(self, chain: _Chain, finish: Rules) -> Theorem | None:
        theorems = [self._goal.showing(self._claim(chain.sides[-1])).using(finish).prove(self._goal.budget.share(0.5))]
        for prove in chain.proofs:
            theorems.append(theorems[-1] and prove())
        if not theorems[-1]:
            return None
        links = [transitive(self._goal.claim.op, a, b, self._large) for a, b in pairwise(chain.sides)]
        proof = self._goal.by(*filter(None, theorems), *links)
        return remark(proof, saying("The small side is at most {}.", chain.sides[-1]))


def _is_estimable(goal: Goal) -> bool:
    has_arrays = has_totals(goal) or "largest" in goal.operators or goal.frame.in_induction
    return has_arrays and goal.frame.depth >= 2 and bool(measures(normal(goal.claim.args[0])))


@algorithm(28, on=["le", "lt"], when=_is_estimable, nests="never")
def estimating(goal: Goal) -> Theorem | None:
    exhausted = goal.context.kept(estimating, set[Term])
    if goal.claim in exhausted and goal.budget.effort < 2:
        return None
    halfway = goal.budget.share(0.5)
    proof = _Enlarger(goal).search()
    if halfway.seconds_left:  # Otherwise some estimate may only have lacked the work for its proof.
        exhausted.add(goal.claim)
    return proof
