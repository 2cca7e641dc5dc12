"""One variable on its way to 0 from above, or to infinity, where the margin may have no value."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache, partial
from typing import Final

from flint import arb

from lemmacheck.checkers.elementary.mean_value import ascend, ascend_from_limit, divided
from lemmacheck.checkers.elementary.regions import Region, constant_value
from lemmacheck.checkers.elementary.sampling import Points, ball, sign
from lemmacheck.checkers.elementary.steps import as_function, beyond, isolating_divisors, merged
from lemmacheck.checkers.engine.proofs import Stuck
from lemmacheck.checkers.engine.shapes import mentions, order, replaced, size
from lemmacheck.checkers.explaining import remark, saying
from lemmacheck.checkers.kernel import Rejected, Theorem, inequalities
from lemmacheck.checkers.kernel.envelopes import Approach
from lemmacheck.checkers.kernel.normal import polynomial, root_degree
from lemmacheck.checkers.kernel.polynomial import Monomial, Polynomial, monomial_term
from lemmacheck.checkers.kernel.taylor import margin, working_precision
from lemmacheck.checkers.symbolic.solving import log_of
from lemmacheck.claims.core.calculus import derivative
from lemmacheck.claims.core.terms import ONE, ZERO, Term, add, fresh, log, mul, num, substitute

#: The distances from which a way to infinity is tried; a way to 0 starts at their reciprocals.
_REACHES: Final = tuple(Fraction(2) ** k for k in (*range(-3, 9), 12, 16, 24, 32, 64, 128, 512, 2048))

Method = Callable[[Region, Term], Theorem]


class End:
    """`outward` is 1 for infinity and -1 for 0. The region is an interval of positive numbers that reaches the end."""

    def __init__(self, region: Region, x: Term, outward: int) -> None:
        self._region, self._x, self._outward = region, x, outward
        (self._other,) = (bound.term for bound in region.bounds(x, outward))
        start = constant_value(self._other)
        self._cuts = [self._other] * bool(start > 0)
        self._cuts += [num(r**outward) for r in _REACHES if (ball(r**outward) - start) * outward > 0]

    def prove(self, goal: Term) -> Theorem:
        shapes = list(self._shapes(margin(goal)))
        for plan in (self._by_envelope, self._by_slope):
            for divisor, quotient in shapes:
                self._region.spend(3)
                if found := plan(quotient, goal.op):
                    cut, method = found
                    near = self._region.assuming(beyond(cut, self._x, self._outward, strict=False))
                    try:
                        theorem = divided(
                            near, goal, divisor, quotient, partial(method, near, order(0, quotient, goal.op == "lt"))
                        )
                    except (Stuck, Rejected):
                        continue
                    rest = self._region.assuming(beyond(self._x, cut, self._outward))
                    return self._region.by(goal, theorem, rest.show(goal))
        raise Stuck

    def _way(self, cut: Term) -> list[Term]:
        return [cut] if self._outward > 0 else [cut, ZERO]

    def _by_envelope(self, f: Term, relation: str) -> tuple[Term, Method] | None:
        @cache
        def tail(cut: Term) -> Theorem | None:
            self._region.spend(size(f) / 30)
            try:
                return inequalities.tail(as_function(f, self._x), self._way(cut), self._x, relation)
            except Rejected:
                return None

        working = next((k for k in (len(self._cuts) - 6, len(self._cuts) - 1) if k >= 0 and tail(self._cuts[k])), None)
        if working is None:
            return None
        cut = self._cuts[bisect_left(self._cuts, True, hi=working, key=lambda cut: tail(cut) is not None)]
        if not (theorem := tail(cut)):
            return None
        told = remark(theorem, saying("the leading term of {} outweighs the rest past {}", f, cut))
        return cut, lambda near, goal: near.by(goal, told, near.show(Approach(self._way(cut)).passes(self._x)))

    def _by_slope(self, f: Term, _: str) -> tuple[Term, Method] | None:
        """On the last stretch f is monotone: it rises from the cut, or it falls to a limit."""
        places = [constant_value(cut) for cut in self._cuts]
        slopes = list(map(sign, Points.on_line(self._x, places).values(self._outward * derivative(f, self._x).value)))
        if not (last := next(filter(None, reversed(slopes)), 0)):
            return None
        turn = max((k + 2 for k, slope in enumerate(slopes) if slope == -last), default=int(not slopes[0]))
        cut = self._cuts[min(turn, len(self._cuts) - 1)]
        if last > 0:
            return cut, lambda near, goal: ascend(near, goal, self._x, cut, self._outward)
        for way in map(self._way, self._cuts[-7:-2:2]):
            try:
                with working_precision():
                    Approach(way).limit(as_function(f, self._x))
            except Rejected:
                continue
            return cut, partial(ascend_from_limit, x=self._x, way=way)
        return None

    # Ways to write the margin in which nothing large cancels

    def _shapes(self, f: Term) -> Iterator[tuple[Term, Term]]:
        """Pairs of a divisor that is positive near the end, and the quotient."""
        small: dict[Term, Term] = {}
        p = polynomial(self._separated(f, small))
        shapes = []
        for coefficient in isolating_divisors(p, self._x, small):
            top = self._dominant(coefficient)
            side = self._sign(substitute(coefficient.term(), small)) or 1
            shapes.append((side * coefficient.term(), _over(p, top) / (side * _over(coefficient, top))))
        shapes.append((monomial_term(top := self._dominant(p)), _over(p, top)))
        for divisor, quotient in dict.fromkeys([*shapes, (ONE, _over(p, ()))]):
            yield substitute(divisor, small), substitute(quotient, small)

    def _separated(self, f: Term, small: dict[Term, Term]) -> Term:
        """Takes the dominant term out of each logarithm and root. Variables, kept in `small`, stand for the rest."""
        replacements = {}
        for atom in polynomial(f).atoms:
            inner = polynomial(atom.args[0]) if atom.op == "log" or root_degree(atom) else Polynomial()
            if len(inner) > 1 and (top := self._dominant(inner)) and inner.coefficients.get(top, 0) > 0:
                scale, rest = num(inner.coefficients[top]), fresh()
                if atom.op == "log":
                    small[rest] = log(_over(inner, top) / scale)
                    replacements[atom] = add(log(scale), rest, *(exponent * log_of(base) for base, exponent in top))
                else:
                    small[rest] = (_over(inner, top) / scale) ** atom.args[1]
                    replacements[atom] = mul(scale ** atom.args[1], rest, *(b ** (e * atom.args[1]) for b, e in top))
        return replaced(polynomial(f).term(), replacements)

    def _dominant(self, p: Polynomial) -> Monomial:
        """The largest monomial near the end, without its coefficient and its factors that wave or level off."""
        scales = [tuple((a, e) for a, e in m if self._is_scale(a)) for m, _ in p]
        far = 40 if mentions(p.term(), "exp") else 4000
        points = Points.on_line(self._x, [arb(2) ** (far * self._outward)])
        return max(scales, key=lambda scale: abs(points.values(monomial_term(scale))[0]).mid())

    def _is_scale(self, atom: Term) -> bool:
        stands_in = bool(atom.free) and self._x not in atom.free
        return not stands_in and atom.op in ("var", "pi", "num", "exp", "log", "pow") and self._sign(atom) > 0

    def _sign(self, term: Term) -> int:
        return sign(Points.on_line(self._x, [arb(2) ** (20 * self._outward)]).values(term)[0])


def _over(p: Polynomial, divisor: Monomial) -> Term:
    inverse = Polynomial([(tuple((atom, -exponent) for atom, exponent in divisor), Fraction(1))])
    return merged(p.free_product(inverse))
