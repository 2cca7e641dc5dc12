"""The algebra of integrable functions, on the line, on vectors and on matrices alike.

A function is a term in a generic point, and is 0 outside its set. The kernel's `coordinates` puts it on real^n.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import NamedTuple

from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.proofs import Proof, conclusions, instance, later, require_fact, specialised
from lemmacheck.checkers.engine.shapes import replaced
from lemmacheck.checkers.kernel import library, rules
from lemmacheck.checkers.kernel.coordinates import coordinates, unflattened
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.spaces.abstraction import derive
from lemmacheck.checkers.spaces.magnitudes import finiteness
from lemmacheck.checkers.spaces.quantifiers import Fact, for_all, new_point, nonnegativity, valid
from lemmacheck.claims.core.signature import BOOL, REAL, SEQUENCE, arrow
from lemmacheck.claims.core.signs import NONNEGATIVE, signs
from lemmacheck.claims.core.terms import (
    ONE,
    TRUE,
    ZERO,
    Term,
    absolute,
    and_,
    between,
    conjuncts,
    eq,
    fresh,
    function,
    iff,
    implies,
    ite,
    lam,
    le,
    make,
    mul,
    not_,
    substitute,
    uncurry,
)
from lemmacheck.claims.lowering.values import padded


class Total(NamedTuple):
    """The proof says that the body is integrable, to the value."""

    body: Term
    value: Term
    proof: Proof


def rewritten(context: Context, around: Callable[[Term], Term], old: Term, new: Term, *premises: Proof) -> Fact:
    """`around(new)`, from premises that give `around(old)` and `old = new`."""
    sort = old.sort if old.sort == BOOL else arrow(uncurry(old.sort)[0], REAL)
    law = later(rules.congruence, function([sort], around), old, new)
    return Fact(around(new), context.follows(around(new), law, *premises))


def given_that(formula: Term, conditions: Sequence[Term]) -> tuple[Term, list[Proof]]:
    """The formula with the conditions put to true, and why it is the same where they hold."""
    reasons: list[Proof] = []
    for condition in conditions:
        around = lam([hole := fresh(BOOL)], replaced(formula, {condition: hole, not_(condition): not_(hole)}))
        if around(TRUE) is not formula:
            reasons.append(later(rules.congruence, around, condition, TRUE))
            formula = around(TRUE)
    return formula, reasons


def guard_of(body: Term) -> Term:
    return body.args[0] if body.op == "ite" and body.args[2] is ZERO else TRUE


@cache
def _of_vector(shape: tuple[Term, ...], point: Term, body: Term, *padded_to: Term) -> Term:
    y = fresh(SEQUENCE)
    return lam([y], substitute(body, {point: unflattened(shape, padded(padded_to, y) if padded_to else y)}))


def _on(op: str, region: Term, size: Term, f: Term) -> Term:
    return make(op, region, f, size)


class Space:
    def __init__(self, context: Context, shape: Sequence[Term], point: Term) -> None:
        self.context, self.shape, self.point, self.size = context, tuple(shape), point, mul(*shape)

    @staticmethod
    def of(context: Context, notion: Term, *others: Term) -> Space:
        return Space(context, notion.args[2:], *new_point(notion.args[0], context, notion, *others))

    def assuming(self, *formulas: Term) -> Space:
        return Space(self.context.assuming(*formulas), self.shape, self.point)

    def cut(self, notion: Term) -> Term:
        guard, value = notion.args[0](self.point), notion.args[1](self.point)
        return implies(guard, value) if notion.op == "almost_all" else ite(guard, value, 0)

    def of_vector(self, body: Term) -> Term:
        """As a fact's function of real^n."""
        return _of_vector(self.shape, self.point, body)

    def _flat(self, body: Term) -> Term:
        return _of_vector(self.shape, self.point, body, self.size)

    def notion(self, op: str, body: Term) -> Term:
        return make(op, function([SEQUENCE], lambda _: TRUE), self._flat(body), self.size)

    def sizes(self) -> Proof:
        sizes = and_(*(le(1, n) for n in (*self.shape, self.size)))
        return self.context.kept((Space, sizes), lambda: derive(self.context, sizes).proof)

    def link(self, notion: Term) -> Proof:
        """That a notion on a set is the one of its `cut`."""
        same = rules.equal(notion, self.notion(notion.op, self.cut(notion)))
        return self.context.follows(same, later(coordinates, notion), self.sizes())

    def everywhere(self, fact: Fact) -> Proof:
        y = fresh(SEQUENCE)
        there = [self.point], [unflattened(self.shape, padded([self.size], y))]
        general = self.context.follows(fact.formula, fact.proof)
        return for_all(self.context, [y], self._flat(fact.formula)(y), specialised(general, *there)).proof

    def law(self, name: str, claim: Term, *premises: Proof, **values: Term) -> Fact:
        """From an instance of a fact about real^d. Its functions are given as terms in the point."""
        sorts = {key: given.variables[0].sort for key, given in library.statement(name).givens.items()}
        values = {k: self.of_vector(v) if uncurry(sorts[k])[0][:1] == [SEQUENCE] else v for k, v in values.items()}
        return Fact(claim, self.context.follows(claim, instance(name, d=self.size, **values), self.sizes(), *premises))

    def same(self, first: Term, second: Term) -> Fact:
        """That two bodies are equal at the point."""
        claim = eq(first, second)
        if normal(claim) is TRUE:
            return Fact(claim, valid(claim))
        guards = guard_of(first), guard_of(second)
        if TRUE not in guards and first.args[1] is second.args[1]:
            alike = derive(self.context, iff(*guards))
            return rewritten(self.context, lambda g: eq(first, ite(g, first.args[1], 0)), *guards, alike.proof)
        return self.by_cases(claim, guards[1], derive)

    def by_cases(self, claim: Term, guard: Term, prove: Callable[[Context, Term], Fact]) -> Fact:
        """In the set and outside it."""
        reasons: list[Proof] = []
        for case in (guard, not_(guard)) if guard is not TRUE else (TRUE,):
            simpler, same = given_that(claim, [case, *conjuncts(case)] if case is not TRUE else [])
            reasons += [
                *same,
                valid(simpler) if normal(simpler) is TRUE else prove(self.context.assuming(case), simpler).proof,
            ]
        return Fact(claim, self.context.follows(claim, *reasons))

    def _has(self, body: Term, value: Term) -> Term:
        return and_(self.notion("integrable", body), eq(self.notion("integral", body), value))

    def transferred(self, old: Term, new: Term, measurable: Proof, same: Fact) -> Proof:
        """What equals a measurable function is one."""
        region = self.notion("measurable", old).args[0]
        around = partial(_on, "measurable", region, self.size)
        return rewritten(
            self.context, around, self._flat(old), self._flat(new), measurable, self.everywhere(same)
        ).proof

    # Totals

    def restated(self, total: Total, body: Term, same: Fact | None = None) -> Total:
        if total.body is body:
            return total
        everywhere, whole = self.everywhere(same or self.same(total.body, body)), self.notion("integral", body).args[0]

        def around(f: Term) -> Term:
            return and_(_on("integrable", whole, self.size, f), eq(_on("integral", whole, self.size, f), total.value))

        fact = rewritten(self.context, around, self._flat(total.body), self._flat(body), total.proof, everywhere)
        return Total(body, total.value, fact.proof)

    def revalued(self, total: Total, value: Term, *premises: Proof) -> Total:
        """From premises by which the two values are equal."""
        around = partial(self._has, total.body)
        return Total(
            total.body, value, rewritten(self.context, around, total.value, value, total.proof, *premises).proof
        )

    def own(self, integral: Term, *premises: Proof) -> Total:
        """From premises by which it is finite, on its set or as its `cut`."""
        body, links = self.cut(integral), (self.link(integral), self.link(finiteness(integral)))
        flat = self.notion("integral", body)
        turned = valid(iff(eq(integral, flat), eq(flat, integral)))
        return Total(body, integral, self.context.follows(self._has(body, integral), *links, turned, *premises))

    def stated(self, total: Total, integral: Term) -> Fact:
        """That an integral on a set is finite, and has the value of a total whose body equals its own."""
        total = self.restated(total, self.cut(integral))
        finite, links = finiteness(integral), (self.link(integral), self.link(finiteness(integral)))
        flat = self.notion("integral", total.body)
        same = later(rules.congruence, function([REAL], lambda z: eq(z, total.value)), integral, flat)
        claim = and_(finite, eq(integral, total.value))
        return Fact(claim, self.context.follows(claim, total.proof, same, *links))

    def _pair(self, a: Term, first: Total, b: Term, second: Total) -> Total:
        body, (f, g) = a * first.body + b * second.body, (self.notion("integral", t.body) for t in (first, second))
        values = {"f": first.body, "g": second.body, "a": a, "b": b}
        fact = self.law("lebesgue_linear", self._has(body, a * f + b * g), first.proof, second.proof, **values)
        fact = rewritten(
            self.context, lambda z: self._has(body, a * z + b * g), f, first.value, fact.proof, first.proof
        )
        left = a * first.value
        fact = rewritten(
            self.context, lambda z: self._has(body, left + b * z), g, second.value, fact.proof, second.proof
        )
        return Total(body, left + b * second.value, fact.proof)

    def zero(self) -> Total:
        return Total(ZERO, ZERO, self.law("lebesgue_zero", self._has(ZERO, ZERO)).proof)

    def combination(self, parts: Sequence[tuple[Term, Total]]) -> Total:
        (a, total), *others = parts or [(ONE, self.zero())]
        for b, other in others or ([] if a is ONE else [(ZERO, total)]):
            a, total = ONE, self._pair(a, total, b, other)
        return total

    def summed(self, index: Term, low: Term, high: Term, each: Total) -> Total:
        """From a total that is proved for an index in the range."""
        inside, terms = between(low, index, high), lam([index], self.of_vector(each.body))
        every = for_all(self.context, [index], implies(inside, self._has(each.body, each.value)), each.proof)
        body, value = (make("sum", low, high, lam([index], part)) for part in (each.body, each.value))
        values = {"f": terms, "v": lam([index], each.value), "low": low, "high": high}
        return Total(body, value, self.law("lebesgue_finite_sum", self._has(body, value), every.proof, **values).proof)

    def ordered(self, small: Total, large: Total, pointwise: Fact) -> Fact:
        f, g = (self.notion("integral", total.body) for total in (small, large))
        premises = small.proof, large.proof, self.everywhere(pointwise)
        fact = self.law("lebesgue_monotone", le(f, g), *premises, f=small.body, g=large.body)
        fact = rewritten(self.context, lambda z: le(z, g), f, small.value, fact.proof, small.proof)
        return rewritten(self.context, lambda z: le(small.value, z), g, large.value, fact.proof, large.proof)

    def dominated(self, body: Term, large: Total, measurable: Proof, pointwise: Fact) -> Proof:
        """That the body is integrable. The bound is on its absolute value, unless that is evidently itself."""
        claim = le(absolute(body), large.body)
        bound = Fact(claim, self.context.follows(claim, pointwise.proof, *unsigned(body, large.body)))
        premises = measurable, large.proof, self.everywhere(bound)
        return self.law("lebesgue_dominated", self.notion("integrable", body), *premises, f=body, g=large.body).proof


def unsigned(body: Term, bound: Term) -> list[Proof]:
    """Why a bound on what is evidently not negative is one on its absolute value."""
    if not signs(body) <= NONNEGATIVE:
        return []
    same = later(rules.congruence, function([REAL], lambda z: le(z, bound)), absolute(body), body)
    return [nonnegativity(body), later(rules.unfolding, absolute(body)), same]


def cited(context: Context, name: str, /, *premises: Proof, **values: Term) -> Fact:
    """The conclusion of a lemma, from premises that give its assumptions."""
    require_fact(name)
    return Fact(and_(*conclusions(name, **values)), context.cite(name, *premises, **values))
