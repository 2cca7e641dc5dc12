"""Proves an upper bound as a paper does: the small side grows by one standard estimate at a time, until it fits.

An estimate may be made wherever the side increases with the part, also under sums and maxima. The search is best-first,
towards terms that the large side and the hypotheses speak of, and samples drop whatever has overshot.
"""

import heapq
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import count, pairwise
from typing import Final, NamedTuple

from lemmacheck.checkers.explaining import describe, remark
from lemmacheck.checkers.general.attempt import Attempt, by_index
from lemmacheck.checkers.general.equations import scaled_order, squared_order, transitive
from lemmacheck.checkers.general.estimates import Estimate, estimates
from lemmacheck.checkers.general.ground import known
from lemmacheck.checkers.general.views import replacing, tidied
from lemmacheck.checkers.kernel import Theorem
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.sequents import Sequent
from lemmacheck.claims.signature import INT
from lemmacheck.claims.signs import NONNEGATIVE, signs
from lemmacheck.claims.terms import Term, absolute, and_, between, lam, le, make, mul, num

_MEASURES: Final = ("abs", "sum", "largest", "opnorm")
_MAX_VISITS: Final = (25, 60, 120)
_MAX_LENGTH: Final = 12
_MAX_DEAD_ENDS: Final = 2


@cache
def _size(term: Term) -> int:
    return _size(term.args[0]) if term.op == "named" else 1 + sum(map(_size, term.args))


@cache
def _measures(term: Term) -> tuple[Term, ...]:
    """The outermost norms, sums and absolute values of a number or a formula."""
    if term.op in _MEASURES or (term.op == "pow" and term.args[0].op == "sum"):
        return (term,)
    parts = term.args[:1] if term.op == "named" else () if term.op in ("lam", "apply") else term.args
    return tuple(measure for part in parts for measure in _measures(part))


class _Chain(NamedTuple):
    sides: tuple[Term, ...]
    proofs: tuple[Callable[[], Theorem | None], ...] = ()


class _Enlarger:
    def __init__(self, sequent: Sequent, attempt: Attempt) -> None:
        self._sequent, self._attempt = sequent, attempt.banning("estimated")
        self._large = sequent.goal.args[1]
        self._wanted = {normal(measure) for measure in (*_measures(self._large), *_measures(normal(self._large)))}
        self._given = {normal(measure) for hypothesis in sequent.hypotheses for measure in _measures(hypothesis)}

    def _distance(self, side: Term) -> int:
        strange = (measure for measure in _measures(side) if normal(measure) not in self._wanted)
        return sum(0 if normal(measure) in self._given else _size(measure) for measure in strange)

    def _goal(self, side: Term) -> Sequent:
        return self._sequent.showing(make(self._sequent.goal.op, side, self._large))

    def search(self) -> Theorem | None:
        attempt, start, order = self._attempt, self._sequent.goal.args[0], count()
        queue, seen, dead_ends = [(0, 0, _Chain((start,)))], {start}, []
        for _ in range(_MAX_VISITS[attempt.budget.effort]):
            if not queue:
                break
            *_, chain = heapq.heappop(queue)
            side = chain.sides[-1]
            if chain.proofs and not self._distance(side) and (proof := self._finished(chain, attempt.by_algebra)):
                return proof
            waiting = len(queue)
            for larger, prove in self._enlargements(self._sequent, side) if len(chain.sides) < _MAX_LENGTH else ():
                attempt.budget.check()
                if larger not in seen and (seen.add(larger) or attempt.prover.steering.likely(self._goal(larger))):
                    longer = _Chain((*chain.sides, larger), (*chain.proofs, prove))
                    heapq.heappush(queue, (self._distance(larger) + len(chain.sides), next(order), longer))
            dead_ends += [chain] if len(queue) == waiting and self._distance(side) < self._distance(start) else []
        dead_ends.sort(key=lambda chain: self._distance(chain.sides[-1]))
        finishing = partial(attempt.sharing, 0.6)
        return next(filter(None, (self._finished(chain, finishing) for chain in dead_ends[:_MAX_DEAD_ENDS])), None)

    def _finished(self, chain: _Chain, finish: Callable[[Sequent], Theorem | None]) -> Theorem | None:
        theorems = [finish(self._goal(chain.sides[-1]))]
        for prove in chain.proofs:
            theorems.append(theorems[-1] and prove())
        if not theorems[-1]:
            return None
        op, sides = self._sequent.goal.op, chain.sides
        links = [transitive(op, a, b, self._large) for a, b in pairwise(sides)]
        proof = self._sequent.by(*filter(None, theorems), *links)
        return remark(proof, f"The small side is at most {describe(sides[-1])}.")

    def _enlargements(self, context: Sequent, term: Term) -> Iterator[Estimate]:
        if not term.args or (term.op != "mul" and normal(term) in self._wanted):
            return
        yield from estimates(context, self._attempt, term)
        yield from self._within(context, term)

    def _within(self, context: Sequent, term: Term) -> Iterator[Estimate]:
        """Each estimate of a part with which the term increases, with the conditions and the law that carry it over."""

        def carried(inner: Estimate, larger: Term, condition: Term, *laws: Callable[[], list[Theorem]]) -> Estimate:
            def prove() -> Theorem | None:
                side = self._attempt.routinely(context.showing(condition))
                if not side or not (proof := inner.prove()):
                    return None
                return context.showing(le(term, larger)).by(proof, side, *(t for law in laws for t in law()))

            return Estimate(larger, prove)

        match term.op, term.args:
            case "add", parts:
                for k, part in enumerate(parts):
                    yield from (
                        carried(e, replacing(term, k, e.larger), and_()) for e in self._enlargements(context, part)
                    )
            case "mul", parts:
                for k, part in enumerate(parts):
                    rest = mul(*parts[:k], *parts[k + 1 :])
                    if part.args and self._is_likely_nonnegative(context, rest):
                        for e in self._enlargements(context, part):
                            law = partial(scaled_order, rest, part, e.larger)
                            yield carried(e, replacing(term, k, e.larger), le(0, rest), law)
            case "pow", (base, exponent) if exponent is num(2) and not (
                signs(base) <= NONNEGATIVE and base in _measures(base)
            ):
                for e in self._enlargements(context, absolute(base)):
                    root = e.larger.args[0] if e.larger.op == "abs" else e.larger
                    yield carried(e, tidied(root) ** 2, and_(), partial(squared_order, base, e.larger))
            case "pow", (base, exponent) if self._is_likely_nonnegative(context, exponent):
                for e in (self._within if base.op == "sum" and exponent is not num(2) else self._enlargements)(
                    context, base
                ):
                    law = partial(known, "power_monotone", x=base, z=e.larger, y=exponent)
                    yield carried(e, e.larger**exponent, and_(le(0, base), le(0, exponent)), law)
            case "exp", (x,):
                for e in self._enlargements(context, x):
                    yield carried(e, make("exp", e.larger), and_(), partial(known, "exp_monotone", x=x, y=e.larger))
            case "sum" | "largest", (low, high, entry):
                index = self._attempt.prover.variable_for(context.showing(le(term, self._large)), INT)
                name, nonempty = ("sum_monotone", and_()) if term.op == "sum" else ("maximum_monotone", le(low, high))
                for e in self._enlargements(context.assuming(between(low, index, high)), entry(index)):
                    each = Estimate(e.larger, partial(_throughout, context, index, term, e))
                    law = partial(known, name, a=entry, b=lam([index], e.larger), low=low, high=high)
                    yield carried(each, make(term.op, low, high, lam([index], e.larger)), nonempty, law)

    def _is_likely_nonnegative(self, context: Sequent, term: Term) -> bool:
        return signs(term) <= NONNEGATIVE or self._attempt.prover.steering.likely(context.showing(le(0, term)))


def _throughout(context: Sequent, index: Term, fold: Term, estimate: Estimate) -> Theorem | None:
    low, high, entry = fold.args
    proof = estimate.prove()
    return proof and by_index(context, index, low, high, le(entry(index), estimate.larger), proof)


def estimated(sequent: Sequent, attempt: Attempt) -> Theorem | None:
    if sequent.goal.op not in ("le", "lt") or attempt.depth < 2 or not _measures(normal(sequent.goal.args[0])):
        return None
    return _Enlarger(sequent, attempt).search()
