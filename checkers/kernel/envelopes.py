"""How a term behaves on the way to an end of an interval, which no box reaches: between two powers of the distance."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from functools import reduce
from typing import Final, NamedTuple

from flint import arb

from lemmacheck.checkers.kernel.evaluation import decide
from lemmacheck.checkers.kernel.intervals import EVERYTHING, INFINITY, Interval
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.kernel.reals import elementary
from lemmacheck.checkers.kernel.taylor import ELEMENTARY, Box, margin
from lemmacheck.checkers.kernel.theorem import Rejected, need
from lemmacheck.claims.core.calculus import derivative
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.signs import nonzero, positive
from lemmacheck.claims.core.terms import (
    FALSE,
    ONE,
    PI,
    TRUE,
    ZERO,
    Term,
    and_,
    eq,
    exp,
    fresh,
    le,
    log,
    lt,
    not_,
    or_,
    plain,
    rebuild,
    substitute,
)

_ZERO: Final = Interval.of(0)
_ONE: Final = Interval.of(1)
_UNIT: Final = _ZERO.hull(_ONE)
_AT_LEAST_ONE: Final = Interval(arb(1), INFINITY)
_MAX_ORDER_OF_ZERO: Final = 6


class Envelope(NamedTuple):
    """At each y in (0, 1] the value is c y^a, for some c in `size` and a in `order`, both of which may vary with y."""

    size: Interval
    order: Interval = _ZERO

    @property
    def range(self) -> Interval:
        if self.order.low >= 0:
            return self.size.times(_ONE if self.order.high == 0 else _UNIT)
        return self.size.times(_AT_LEAST_ONE if self.order.high <= 0 else _AT_LEAST_ONE.hull(_ZERO))

    @property
    def diverges_to(self) -> int:
        """1 or -1 if the value is seen to tend to that infinity, and else 0."""
        return (self.size.sign or 0) if self.order.high < 0 else 0

    def times(self, other: Envelope) -> Envelope:
        return Envelope(self.size.times(other.size), self.order.plus(other.order))

    def plus(self, other: Envelope) -> Envelope:
        """The lower order is taken out, which leaves a power of y in (0, 1] on the other summand."""
        if self.size.sign == 0 or other.size.sign == 0:
            return other if self.size.sign == 0 else self
        if self.order.high <= other.order.low and other.order.high <= self.order.low:
            return Envelope(self.size.plus(other.size), self.order)
        pairs = ((self, other), (other, self))
        sizes = [a.size.plus(b.size.times(_UNIT)) for a, b in pairs if a.order.low < b.order.high]
        return Envelope(reduce(Interval.hull, sizes), self.order.minimum(other.order))

    def either(self, other: Envelope) -> Envelope:
        return Envelope(self.size.hull(other.size), self.order.hull(other.order))

    def power(self, exponent: Interval) -> Envelope:
        return Envelope(self.size.power(exponent), self.order.times(exponent))

    def exp(self) -> Envelope:
        """Since y^a >= 1 + a log y, an exponential that grows outgrows the power that it touches at y = 1."""
        if self.diverges_to < 0:
            return Envelope(self.size.negated(), self.order).exp().power(_ONE.negated())
        if self.diverges_to > 0:
            rate = self.size.times(self.order).high
            return Envelope(self.size.exp().times(_AT_LEAST_ONE), Interval(rate, rate))
        return Envelope(self.range.exp())

    def log(self) -> Envelope:
        """With l = log c and z = (a/l) log y >= 0, the value l (1 + z) lies between l and l exp(z)."""
        logs = self.size.log()
        if self.size.low > 0 and logs.sign and (rate := self.order.times(logs.reciprocal())).high <= 0:
            return Envelope(logs, rate.times(_UNIT))
        return Envelope(self.range.log())


class Approach:
    """The way to an end, as y falls from 1 towards 0.

    `[reach]` is the way from that number out to the infinity of its sign, and `[reach, point]` the way from
    `point + reach` to the point. `inward` is the direction from the end into the interval.
    """

    def __init__(self, way: Sequence[Term]) -> None:
        self.reach, self.point = way[0], way[1] if len(way) > 1 else None
        self._y = fresh()
        self._box = Box({self._y: _UNIT})
        self._known: dict[Term, Envelope] = {}
        side = self._box.range(self.reach).sign
        need(bool(side) and not any(part.free for part in way), "an approach needs constants, and a length")
        self.inward = (side or 0) * (1 if self.point else -1)

    def passes(self, x: Term) -> Term:
        start = self.reach + (self.point or 0)
        return and_(self.before_end(x), le(x, start) if self.inward > 0 else le(start, x))

    def before_end(self, x: Term) -> Term:
        return TRUE if self.point is None else lt(self.point, x) if self.inward > 0 else lt(x, self.point)

    def _along(self, function: Term) -> Term:
        return plain(function(self.point + self.reach * self._y if self.point else self.reach / self._y))

    def envelope(self, function: Term) -> Envelope:
        return self._envelope(self._along(function))

    def limit(self, function: Term) -> Term:
        """Raises Rejected unless the function is seen to have a finite limit."""
        return self._limit(self._along(function))

    def _envelope(self, term: Term) -> Envelope:
        if self._y not in term.free:
            return Envelope(self._box.range(term))
        if term not in self._known:
            found = self._compose(term)
            cancels = term.op not in ("mul", "pow", "var") and not found.size.sign
            self._known[term] = (cancels and self._at_zero(term)) or found
        return self._known[term]

    def _compose(self, term: Term) -> Envelope:
        match term.op, term.args:
            case "var", _:
                return Envelope(_ONE, _ONE)
            case "add" | "mul", parts:
                return reduce(Envelope.plus if term.op == "add" else Envelope.times, map(self._envelope, parts))
            case "pow", (base, exponent) if self._y in exponent.free and (side := self._envelope(base).size.sign):
                phase = Envelope(_ONE.hull(Interval.of(side)))
                return self._envelope(exp(exponent * log(side * base))).times(phase)
            case "pow", (base, exponent):
                return self._envelope(base).power(self._envelope(exponent).range)
            case "exp", (x,):
                return self._envelope(x).exp()
            case "log", (x,):
                return self._envelope(x).log()
            case "abs", (x,):
                return Envelope(self._envelope(x).size.abs(), self._envelope(x).order)
            case "floor", (x,) if self._envelope(x).diverges_to:
                return self._envelope(x).plus(Envelope(_UNIT.negated()))
            case "gamma", (x,) if self._envelope(x).diverges_to and self._envelope(x).size.low >= 4:
                # From 4 on, log gamma is positive and has a slope above 1.
                return self._envelope(exp(x - 4)).times(Envelope(_AT_LEAST_ONE))
            case "ite", (condition, then, otherwise):
                cases = [(then, not_(condition)), (otherwise, condition)]
                return reduce(Envelope.either, (self._envelope(x) for x, out in cases if not self._holds(out)))
            case "max" | "min", parts:
                beaten = lt if term.op == "max" else lambda a, b: lt(b, a)
                left = (a for a in parts if not any(self._holds(beaten(a, b)) for b in parts))
                found, clamp = reduce(Envelope.either, map(self._envelope, left)), self._box.range(term)
                return Envelope(clamp) if clamp.is_bounded and not found.range.is_bounded else found
        if term.op in ELEMENTARY:
            return Envelope(elementary(term.op, [self._envelope(arg).range for arg in term.args]))
        return Envelope(EVERYTHING)

    def _holds(self, formula: Term) -> bool:
        if formula.op in ("and", "or"):
            return (all if formula.op == "and" else any)(map(self._holds, formula.args))
        return formula.op in ("le", "lt") and bool(self._envelope(margin(formula)).size.low > 0)

    def _at_zero(self, term: Term) -> Envelope | None:
        """Taylor's theorem, for a term that is smooth on [0, 1] and vanishes at 0 with its first derivatives."""
        order, origin = 0, Box({self._y: _ZERO})
        if self.point is None:
            term = normal(term)  # This cancels 1/(1/y).
        while order < _MAX_ORDER_OF_ZERO and self._box.range(term).is_bounded and not origin.range(term).sign:
            slope, smooth = derivative(term, self._y)
            if not self._box.holds(smooth) or not decide(eq(substitute(term, {self._y: ZERO}), 0)):
                break
            order, term = order + 1, slope
        return Envelope(self._box.range(term / math.factorial(order)), Interval.of(order)) if order else None

    def _limit(self, term: Term) -> Term:
        if self._y not in term.free:
            return term
        if (whole := self._envelope(term)).order.low > 0 and whole.size.is_bounded:
            return ZERO
        if term.op in ("atan", "erf") and (side := self._envelope(term.args[0]).diverges_to):
            return side * (PI / 2 if term.op == "atan" else ONE)
        if term.op in ELEMENTARY:
            stand_ins = {arg: fresh() for arg in term.args if self._y in arg.free}
            limits = {stand_in: self._limit(arg) for arg, stand_in in stand_ins.items()}
            outermost = rebuild(term, [stand_ins.get(arg, arg) for arg in term.args])
            if decide(substitute(continuity(outermost, limits), limits)):
                return substitute(outermost, limits)
        raise Rejected("a limit is not evident")


def continuity(term: Term, moving: Collection[Term]) -> Term:
    """A condition under which the term is continuous in the moving variables."""
    if term.free.isdisjoint(moving):
        return TRUE
    match term.op, term.args:
        case "var" | "add" | "mul" | "abs" | "max" | "min" | "exp" | "sin" | "cos" | "atan" | "erf", _:
            here = TRUE
        case "pow", (x, y) if y.free.isdisjoint(moving):
            # A fixed positive power is continuous at 0 too, since a negative base gives 0 or an integer power.
            here = or_(positive(y), nonzero(x) if y.sort == INT else positive(x))
        case "pow" | "log", (x, *_):
            here = positive(x)
        case _:
            return FALSE
    return and_(*(continuity(arg, moving) for arg in term.args), here)
