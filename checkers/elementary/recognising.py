"""From a number to the exact point that it approximates."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import product
from typing import Final

from lemmacheck.checkers.elementary.regions import constant_value
from lemmacheck.checkers.elementary.sampling import Points, ball, fraction, sign, simplest_between, vanishes
from lemmacheck.checkers.symbolic.solving import roots
from lemmacheck.claims.core.calculus import derivative
from lemmacheck.claims.core.terms import PI, Term, exp, log, num, sqrt, substitute

_MAX_DENOMINATOR: Final = 1000
_MAX_COEFFICIENT: Final = 30
_CLOSE: Final = 1e-5
_RESOLUTION: Final = Fraction(1, 2**32)


def _candidates(f: Term, x: Term, near: Fraction) -> Iterator[Term]:
    def simple(term: Term) -> Term:
        value = constant_value(term)
        return num(fraction(value).limit_denominator(_MAX_DENOMINATOR) if abs(value) < 1e9 else 0)

    point, side = num(near), 1 if near > 0 else -1
    yield from (simple(point), num(near.limit_denominator(10**6)))
    yield from (side * exp(simple(log(side * point))), simple(point / PI) * PI, side * sqrt(simple(point**2)))
    yield from (log(simple(exp(point))), simple(point / exp(1)) * exp(1), exp(simple(log(point + 1))) - 1)
    yield from roots(derivative(f, x).value, x) + roots(f, x)
    for inner in (x, exp(x), exp(2 * x)):
        for value in _quadratic_irrationals(float(constant_value(substitute(inner, {x: point})))):
            yield from roots(inner - value, x)


def _quadratic_irrationals(value: float) -> Iterator[Term]:
    for a, b in (
        product(range(1, _MAX_COEFFICIENT), range(-_MAX_COEFFICIENT, _MAX_COEFFICIENT)) if abs(value) < 1e3 else ()
    ):
        c = -a * value**2 - b * value
        if abs(c - round(c)) < 1e-7:
            yield ((1 if 2 * a * value > -b else -1) * sqrt(b * b - 4 * a * round(c)) - b) / (2 * a)


def exact_zero(f: Term, x: Term, near: Fraction) -> Term | None:
    """A constant close to the number, at which f seems to be exactly 0."""
    for candidate in _candidates(f, x, near):
        place = constant_value(candidate)
        if abs(place - ball(near)) < _CLOSE * (1 + abs(place)) and vanishes(Points.on_line(x, [place]).values(f)[0]):
            return candidate
    return None


def crossing(f: Term, x: Term, low: Fraction, high: Fraction) -> tuple[Fraction, Fraction]:
    """Narrows an interval over which f changes its sign."""

    def sign_at(place: Fraction) -> int:
        return sign(Points.on_line(x, [ball(place)]).values(f)[0])

    first = sign_at(low)
    while high - low > _RESOLUTION * (1 + abs(low)):
        middle = simplest_between((2 * low + high) / 3, (low + 2 * high) / 3)
        low, high = (middle, high) if sign_at(middle) == first else (low, middle)
    return low, high
