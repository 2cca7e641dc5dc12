"""The logic of what holds for all large values of one variable: "eventually", "bounded" and "tends to"."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.proofs import Proof, force, later, law
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.claims.core.terms import (
    ONE,
    TRUE,
    ZERO,
    Term,
    absolute,
    add,
    and_,
    exists,
    forall,
    fresh,
    implies,
    lam,
    le,
    lt,
)


class Late(NamedTuple):
    """A claim, with the proof that it holds eventually."""

    claim: Term
    proof: Proof


class Bounded(NamedTuple):
    """A term, with the proof that it is O(1)."""

    term: Term
    proof: Proof


class Limit(NamedTuple):
    term: Term
    value: Term
    proof: Proof


class Threshold(NamedTuple):
    """A positive number. `beyond` says that some claim holds past it, and `proof` proves both."""

    value: Term
    beyond: Term
    proof: Proof

    def at(self, point: Term) -> list[Proof]:
        """Premises from which the claim follows at a point past the threshold."""
        return [self.proof, *([later(rules.instance, self.beyond, point)] if self.beyond.op == "forall" else [])]


class Tail:
    def __init__(self, context: Context, variable: Term) -> None:
        self.context, self.variable = context, variable
        self.one = self.bounded_by(ONE, ONE, self.late(TRUE))
        self.zero = self.bounded_by(ZERO, ONE, self.late(TRUE))

    def cite(self, name: str, premises: Sequence[Proof], bodies: Mapping[str, Term], **values: Term) -> Proof:
        """A fact, whose functions are given by their values at the variable."""

        def cited() -> Proof:
            functions = {key: lam([self.variable], body) for key, body in bodies.items()}
            return self.context.cite(name, *premises, **functions, **values)

        return later(cited)

    # Eventually

    def _eventually(self, claim: Term) -> Term:
        r = fresh()
        return exists([r], and_(lt(0, r), forall([self.variable], implies(lt(r, self.variable), claim))))

    def threshold(self, late: Late) -> Threshold:
        value, holds, proof = self.context.obtain(self._eventually(late.claim), late.proof)
        return Threshold(value, holds.args[-1] if holds.op == "and" else TRUE, proof)

    def late(self, claim: Term, lates: Sequence[Late] = (), pointwise: Sequence[Proof] = ()) -> Late:
        """A claim that follows by logic alone from some that hold eventually and some that always do."""
        lates = list({late.claim: late for late in lates if late.claim is not TRUE}.values())
        if same := [late for late in lates if late.claim is claim]:
            return same[0]

        def build() -> Theorem:
            s, thresholds = self.variable, [self.threshold(late) for late in lates]
            starts = [threshold.value for threshold in thresholds]
            total, premises = add(ONE, *starts), list(pointwise)
            for threshold in thresholds:
                others = [lt(0, start) for start in starts if start is not threshold.value]
                premises += [*threshold.at(s), _inconsistent(lt(total, s), le(s, threshold.value), *others)]
            beyond = self.context.for_all(s, implies(lt(total, s), claim), *premises)
            positive = [_inconsistent(le(total, 0), *(lt(0, start) for start in starts))] if starts else []
            known = (threshold.proof for threshold in thresholds)
            return force(self.context.exhibit(self._eventually(claim), total, beyond, *positive, *known))

        return Late(claim, cache(build))

    # Bounded

    def _is_bounded(self, term: Term) -> Term:
        c = fresh()
        return exists([c], and_(lt(0, c), self._eventually(le(absolute(term), c))))

    def bound(self, bounded: Bounded) -> tuple[Term, Late, Proof]:
        """A number, that the term is eventually no larger in size, and that the number is positive."""
        value, _, proof = self.context.obtain(self._is_bounded(bounded.term), bounded.proof)
        return value, Late(le(absolute(bounded.term), value), proof), proof

    def bounded_by(self, term: Term, bound: Term, late: Late) -> Bounded:
        """From the claim that the term is at most the bound in size."""

        def build() -> Theorem:
            size, room = absolute(term), absolute(bound) + 1
            loosened = [] if size.op == room.op == "num" else [law("looser_bound", size, bound)]
            within = self.late(le(size, room), [late], loosened)
            return force(self.context.exhibit(self._is_bounded(term), room, within.proof, later(rules.sign, room)))

        return Bounded(term, cache(build))

    def combined(self, c: Term, u: Bounded, v: Bounded, w: Bounded) -> Bounded:
        """c u v + w."""
        proof = self.cite(
            "bounded_arithmetic", [u.proof, v.proof, w.proof], {"u": u.term, "v": v.term, "w": w.term}, c=c
        )
        return Bounded(c * u.term * v.term + w.term, proof)

    # Limits

    def within(self, limit: Limit, distance: Term, positive: Sequence[Proof] = ()) -> Late:
        error = absolute(limit.term - limit.value)

        def chosen() -> Proof:
            tends = forall([eps := fresh()], implies(lt(0, eps), self._eventually(lt(error, eps))))
            premises = limit.proof, later(rules.instance, tends, distance), *positive
            return self.context.follows(self._eventually(lt(error, distance)), *premises)

        return Late(lt(error, distance), later(chosen))

    def null_is_bounded(self, limit: Limit) -> Bounded:
        size = absolute(limit.term)
        late = self.late(le(size, 1), [self.within(limit, ONE)], [law("trichotomy", 1 - size)])
        return self.bounded_by(limit.term, ONE, late)


def _inconsistent(*comparisons: Term) -> Proof:
    """That comparisons whose margins add up to -1 do not all hold."""
    return later(rules.combination, comparisons, [(ONE, []), *((ONE, [k]) for k in range(len(comparisons)))])
