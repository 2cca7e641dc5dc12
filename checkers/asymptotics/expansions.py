"""Asymptotic expansions as s tends to infinity, with proved remainders, and their arithmetic.

A *scale* L stands for the function exp(L). It is a combination, with constant coefficients, of s and of exponentials
of scales that tend to infinity. With x = exp(exp(s)), the function x^a log(x)^b has the scale a exp(s) + b s, and the
kernel's normal form multiplies such functions by itself.
"""

from collections.abc import Sequence
from functools import cache, cmp_to_key
from typing import NamedTuple

from lemmacheck.checkers.asymptotics.eventually import Bounded, Late, Limit, Tail
from lemmacheck.checkers.engine.context import Sign
from lemmacheck.checkers.engine.proofs import Proof, Stuck, force, later, law
from lemmacheck.checkers.engine.shapes import fixed_and_moving
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.kernel.normal import normal, polynomial
from lemmacheck.checkers.kernel.polynomial import Polynomial, monomial_term
from lemmacheck.claims.core.terms import ONE, ZERO, Term, absolute, add, exp, le


class Summand(NamedTuple):
    coefficient: Term
    scale: Term

    @property
    def term(self) -> Term:
        return self.coefficient * exp(self.scale)


class Remainder(NamedTuple):
    """The coefficient, times some bounded functions, times the exponential of the scale."""

    coefficient: Term
    factors: tuple[Bounded, ...]
    scale: Term


class Expansion(NamedTuple):
    """`value` is the sum of the summands, whose scales decrease, and of the remainder, whose scale is lower still."""

    value: Term
    summands: tuple[Summand, ...]
    remainder: Remainder | None = None

    @property
    def remainders(self) -> list[Remainder]:
        return [self.remainder] if self.remainder else []

    @property
    def scale(self) -> Term:
        """The value is of this order at most."""
        return self.summands[0].scale if self.summands else self.remainder.scale if self.remainder else ZERO


class Arithmetic:
    def __init__(self, tail: Tail) -> None:
        self.tail, self.context, self.s = tail, tail.context, tail.variable
        self.dominant, self.vanishing = cache(self._dominant), cache(self._vanishing)
        self._at_most_one = cache(self._exponential_is_bounded)

    # Scales

    def _dominant(self, scale: Term) -> tuple[Term | None, Term, Sign]:
        """The summand of a scale that grows fastest: its own scale (None for s), its coefficient, and its sign."""
        parts: dict[Term | None, Polynomial] = {}
        for factors, coefficient in polynomial(scale):
            constant, moving = fixed_and_moving(factors, self.s)
            own = None if moving[0][0] is self.s else normal(add(*(k * atom.args[0] for atom, k in moving)))
            parts[own] = parts.get(own, Polynomial()) + Polynomial([(constant, coefficient)])
        fastest = max(filter(None, parts), key=cmp_to_key(self.compare), default=None)
        sign = self.context.sign(leading := parts[fastest].term())
        if not sign.value:
            # Scales are equal only if they are written alike, which takes a substitution in the whole goal.
            self.context.search.doubts.append(leading)
            raise Stuck
        return fastest, leading, sign

    def compare(self, first: Term, second: Term = ZERO) -> int:
        return 0 if (difference := normal(first - second)) is ZERO else self.dominant(difference)[2].value

    def _vanishing(self, scale: Term) -> Limit:
        """That the exponential of a negative scale tends to 0."""
        fastest, leading, sign = self.dominant(scale)
        if fastest is None:
            return Limit(exp(scale), ZERO, self.context.cite("exponential_decay", sign.proof, c=leading))
        summands, remainders = [], []
        for factors, coefficient in polynomial(scale):
            constant, moving = fixed_and_moving(factors, self.s)
            weight = coefficient * monomial_term(constant)
            if moving[0][0] is self.s:
                remainders.append(Remainder(weight, (self._outgrown(normal(fastest / 2)),), normal(fastest / 2)))
            else:
                summands.append(Summand(weight, normal(add(*(k * atom.args[0] for atom, k in moving)))))
        premises = self.limit(self.gathered(scale, summands, remainders)).proof, self.vanishing(normal(-fastest)).proof
        proof = self.tail.cite("exp_of_divergent", [sign.proof, *premises], {"u": scale, "m": fastest}, c=leading)
        return Limit(exp(scale), ZERO, proof)

    def _outgrown(self, scale: Term) -> Bounded:
        """That s is of lower order than the exponential of a positive scale."""
        fastest, leading, sign = self.dominant(scale)
        rate = leading if fastest is None else ONE
        decay = self.context.cite("exponential_decay", sign.proof, c=-rate)
        slow = self.tail.null_is_bounded(Limit(self.s * exp(-rate * self.s), ZERO, decay))
        return self.tail.combined(ONE, slow, self._at_most_one(normal(rate * self.s - scale)), self.tail.zero)

    def _exponential_is_bounded(self, scale: Term) -> Bounded:
        return self.tail.one if scale is ZERO else self.tail.null_is_bounded(self.vanishing(scale))

    # Expansions

    def gathered(
        self, value: Term, summands: Sequence[Summand], remainders: Sequence[Remainder], most: int | None = None
    ) -> Expansion:
        """The value must be the sum of all these parts, by the normal form. At most `most` summands are kept."""
        totals: dict[Term, Term] = {}
        for coefficient, scale in summands:
            totals[normal(scale)] = totals.get(normal(scale), ZERO) + coefficient
        merged = [Summand(normal(c), scale) for scale, c in totals.items() if normal(c) is not ZERO]
        by_scale = cmp_to_key(self.compare)
        ordered = sorted(merged, key=lambda summand: by_scale(summand.scale), reverse=True)
        omitted = [part.scale for part in remainders] + ([] if most is None else [s.scale for s in ordered[most:]][:1])
        if not omitted:
            return Expansion(value, tuple(ordered))
        scale = normal(max(omitted, key=by_scale))
        kept = tuple(summand for summand in ordered if self.compare(summand.scale, scale) > 0)
        absorbed = [*remainders, *(Remainder(c, (), own) for c, own in ordered[len(kept) :])]
        ratios = [self._at_most_one(normal(part.scale - scale)) for part in absorbed]
        rest = (value - add(*(summand.term for summand in kept))) * exp(-scale)
        return Expansion(value, kept, Remainder(ONE, (Bounded(rest, self._sum_is_bounded(absorbed, ratios)),), scale))

    def _sum_is_bounded(self, parts: Sequence[Remainder], ratios: Sequence[Bounded]) -> Proof:
        def build() -> Theorem:
            total = self.tail.zero
            for part, ratio in zip(parts, ratios, strict=True):
                first, *others = [factor for factor in (*part.factors, ratio) if factor.term is not ONE] or [ratio]
                if not others and part.coefficient is ONE and len(parts) == 1:
                    return force(first.proof)
                while len(others) > 1:
                    first = self.tail.combined(ONE, first, others.pop(), self.tail.zero)
                total = self.tail.combined(part.coefficient, first, others[0] if others else self.tail.one, total)
            return force(total.proof)

        return cache(build)

    def total(self, value: Term, parts: Sequence[Expansion]) -> Expansion:
        summands = [summand for part in parts for summand in part.summands]
        return self.gathered(value, summands, [rest for part in parts for rest in part.remainders])

    def product(self, f: Expansion, g: Expansion, most: int) -> Expansion:
        self.context.budget.check()
        summands = [Summand(a * b, first + second) for a, first in f.summands for b, second in g.summands]
        exact = [[Remainder(c, (), scale) for c, scale in factor.summands] for factor in (f, g)]
        pairs = [(a, b) for a in f.remainders for b in (*exact[1], *g.remainders)]
        pairs += [(a, b) for a in exact[0] for b in g.remainders]
        rests = [Remainder(a.coefficient * b.coefficient, a.factors + b.factors, a.scale + b.scale) for a, b in pairs]
        return self.gathered(f.value * g.value, summands, rests, most if rests else None)

    def size(self, f: Expansion, scale: Term | None = None) -> Bounded:
        """That the value is of the order of the exponential of a scale: by default, its own."""
        scale = f.scale if scale is None else scale
        whole = self.gathered(f.value, f.summands, [*f.remainders, Remainder(ZERO, (), scale)], 0)
        if whole.scale is not scale:
            raise Stuck
        assert whole.remainder
        return whole.remainder.factors[0]

    def limit(self, f: Expansion) -> Limit:
        """That the value, over the exponential of its scale, tends to the first coefficient."""
        leading, scale = f.summands[0]
        slack = [] if f.remainder or len(f.summands) > 1 else [Remainder(ZERO, (), scale - self.s)]
        rest = self.gathered(f.value, f.summands, [*f.remainders, *slack], 1).remainder
        assert rest
        ratio, gap = f.value * exp(-scale), normal(rest.scale - scale)
        premises = rest.factors[0].proof, self.vanishing(gap).proof
        return Limit(ratio, leading, self.tail.cite("squeeze", premises, {"u": ratio, "m": gap}, c=leading))

    def near(self, value: Term, main: Expansion, slack: Expansion, late: Late) -> Expansion:
        """From the claim that the value is within `slack` of `main`."""
        unit, error = exp(-slack.scale), value - main.value
        bound, small, _ = self.tail.bound(self.size(slack))
        scaled = law("error_to_scale", error, slack.value, unit, bound), later(rules.sign, unit)
        late = self.tail.late(le(absolute(error * unit), bound), [late, small], scaled)
        rest = Remainder(ONE, (self.tail.bounded_by(error * unit, bound, late),), slack.scale)
        return self.gathered(value, main.summands, [*main.remainders, rest])
