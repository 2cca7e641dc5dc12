"""Interval arithmetic on Arb.

The contract: the result of an operation holds the value of the core's total operator at every point of its operands.
Ends are exact binary numbers or infinite, so comparing them is always decided. Arb sees only exact points, and an
answer of Arb's that is not finite counts as no answer.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from typing import Final, NamedTuple

from flint import arb, ctx, fmpq

INFINITY: Final = arb.pos_inf()
MINUS_INFINITY: Final = arb.neg_inf()
_ZERO: Final = arb(0)
_ONE: Final = arb(1)


@contextmanager
def precision(bits: int) -> Iterator[None]:
    outer, ctx.prec = ctx.prec, bits
    try:
        yield
    finally:
        ctx.prec = outer


def _down(ball: arb) -> arb:
    return ball.lower() if ball.is_finite() else MINUS_INFINITY


def _up(ball: arb) -> arb:
    return ball.upper() if ball.is_finite() else INFINITY


def to_fraction(end: arb) -> Fraction:
    """A finite end, exactly."""
    mantissa, exponent = end.man_exp()
    return int(mantissa) * Fraction(2) ** int(exponent)


class Interval(NamedTuple):
    """A set of reals that is not empty. An infinite end is not a member."""

    low: arb
    high: arb

    @staticmethod
    def around(ball: arb) -> Interval:
        return Interval(_down(ball), _up(ball))

    @staticmethod
    def of(number: Fraction | int) -> Interval:
        return Interval.around(arb(fmpq(number.numerator, number.denominator)))

    @staticmethod
    def between(low: Fraction | None, high: Fraction | None) -> Interval:
        """None is infinite."""
        return Interval(
            MINUS_INFINITY if low is None else Interval.of(low).low,
            INFINITY if high is None else Interval.of(high).high,
        )

    @property
    def centre(self) -> arb:
        """An exact member near the middle of a bounded interval."""
        return min(max(((self.low + self.high) / 2).mid(), self.low), self.high)

    @property
    def is_bounded(self) -> bool:
        return bool(self.low.is_finite() and self.high.is_finite())

    @property
    def sign(self) -> int | None:
        """The sign of every member, if they have one."""
        return 1 if self.low > 0 else -1 if self.high < 0 else 0 if self.low == 0 == self.high else None

    def ball(self) -> arb:
        return self.low.union(self.high)

    def hull(self, other: Interval) -> Interval:
        return Interval(min(self.low, other.low), max(self.high, other.high))

    def within(self, low: arb, high: arb) -> Interval:
        """Cut down to bounds that are known to hold."""
        return Interval(max(self.low, low), min(self.high, high))

    def negated(self) -> Interval:
        return Interval(self.high.neg(exact=True), self.low.neg(exact=True))

    def plus(self, other: Interval) -> Interval:
        return Interval(_down(self.low + other.low), _up(self.high + other.high))

    def times(self, other: Interval) -> Interval:
        if self.low > 0 and self.high.is_finite() and other.is_bounded:  # The usual case needs two corners only.
            low, high = other.low * (self.low if other.low > 0 else self.high), other.high
            return Interval(_down(low), _up(high * (self.high if high > 0 else self.low)))
        if self.high < 0:
            return self.negated().times(other.negated())
        corners = [_corner(a, b) for a in self for b in other]
        return Interval(min(corner.low for corner in corners), max(corner.high for corner in corners))

    def maximum(self, other: Interval) -> Interval:
        return Interval(max(self.low, other.low), max(self.high, other.high))

    def minimum(self, other: Interval) -> Interval:
        return Interval(min(self.low, other.low), min(self.high, other.high))

    def abs(self) -> Interval:
        return self.maximum(self.negated()).within(_ZERO, INFINITY)

    def reciprocal(self) -> Interval:
        if self.high <= 0 and self.low < 0:
            return self.negated().reciprocal().negated()
        if self.low > 0:
            return Interval(_down(1 / self.high) if self.high.is_finite() else _ZERO, _up(1 / self.low))
        return Interval(_ZERO, INFINITY) if self.low == 0 else EVERYTHING

    def _increasing(self, function: Callable[[arb], arb], least: arb, greatest: arb) -> Interval:
        """The image under an increasing function whose values lie between the two bounds."""
        low = _down(function(self.low)) if self.low.is_finite() else least
        high = _up(function(self.high)) if self.high.is_finite() else greatest
        return Interval(low, high).within(least, greatest)

    def integer_power(self, exponent: int) -> Interval:
        if exponent <= 0:
            return self.integer_power(-exponent).reciprocal() if exponent else Interval(_ONE, _ONE)
        if exponent % 2 == 0:
            return self.abs()._increasing(lambda x: x**exponent, _ZERO, INFINITY)
        return self._increasing(lambda x: x**exponent, MINUS_INFINITY, INFINITY)

    def power(self, exponent: Interval) -> Interval:
        if exponent.low == exponent.high and exponent.low.is_integer() and abs(exponent.low) < 2**62:
            return self.integer_power(int(to_fraction(exponent.low)))
        if self.low > 0:
            return self.log().times(exponent).exp()
        if self.low < 0 and exponent.floor().high >= exponent.low:
            return EVERYTHING
        # Negative bases give 0 here, since the exponent is no integer.
        if exponent.low > 0:
            top = Interval(self.high, self.high).power(exponent).high if 0 < self.high < INFINITY else self.high
            return Interval(_ZERO, max(top, _ZERO))
        return Interval(_ZERO, INFINITY)

    def floor(self) -> Interval:
        return self._increasing(arb.floor, MINUS_INFINITY, INFINITY)

    def exp(self) -> Interval:
        return self._increasing(arb.exp, _ZERO, INFINITY)

    def log(self) -> Interval:
        if self.low > 0:
            return self._increasing(arb.log, MINUS_INFINITY, INFINITY)
        return Interval(MINUS_INFINITY, Interval(_ONE, max(self.high, _ONE)).log().high)

    def atan(self) -> Interval:
        quarter_turn = Interval.around(arb.pi() / 2)
        return self._increasing(arb.atan, quarter_turn.negated().low, quarter_turn.high)

    def erf(self) -> Interval:
        return self._increasing(arb.erf, arb(-1), _ONE)

    def sin(self) -> Interval:
        return self._wave(arb.sin, Fraction(1, 4))

    def cos(self) -> Interval:
        return self._wave(arb.cos, Fraction(0))

    def _wave(self, function: Callable[[arb], arb], crest: Fraction) -> Interval:
        """The hull of the ends, and of each extreme that may lie between. The first crest is that many turns from 0."""
        if not self.is_bounded:
            return Interval(arb(-1), _ONE)
        result = Interval.around(function(self.low)).hull(Interval.around(function(self.high)))
        turns = self.times(Interval.around(1 / (2 * arb.pi())))
        for phase, extreme in ((crest, _ONE), (crest + Fraction(1, 2), arb(-1))):
            shifted = turns.plus(Interval.of(-phase))
            if shifted.floor().high >= shifted.low:
                result = result.hull(Interval(extreme, extreme))
        return result.within(arb(-1), _ONE)

    def gamma(self) -> Interval:
        if self.low >= 2:
            return self._increasing(arb.gamma, _ONE, INFINITY)
        return Interval.around(self.ball().gamma()) if self.is_bounded else EVERYTHING


EVERYTHING: Final = Interval(MINUS_INFINITY, INFINITY)


def _corner(a: arb, b: arb) -> Interval:
    """The product of two ends, as a limit of products of members."""
    if a == 0 or b == 0:
        return Interval(_ZERO, _ZERO)
    if a.is_finite() and b.is_finite():
        return Interval.around(a * b)
    end = INFINITY if (a > 0) == (b > 0) else MINUS_INFINITY
    return Interval(end, end)
