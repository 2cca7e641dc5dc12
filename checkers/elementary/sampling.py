"""Values at sample points. They are precise balls, since floats cannot tell tight from false, or reach far."""

import math
import operator
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import reduce
from random import Random
from typing import Final

from flint import arb, fmpq

from lemmacheck.checkers import work
from lemmacheck.checkers.kernel.intervals import to_fraction
from lemmacheck.checkers.kernel.taylor import ELEMENTARY, margin
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import Term

BITS: Final = 256
_NO_VALUE: Final = arb.nan()


def ball(number: Fraction | int) -> arb:
    return arb(fmpq(number.numerator, number.denominator))


def fraction(value: arb) -> Fraction:
    return to_fraction(value.mid())


def sign(value: arb) -> int:
    """0 stands also for a value that is too small to tell, or missing."""
    return 1 if value > 0 else -1 if value < 0 else 0


def vanishes(value: arb) -> bool:
    return bool(value.is_finite() and value.contains(0) and value.rad() < 1e-30)


def simplest_between(low: Fraction, high: Fraction) -> Fraction:
    """The multiple of the greatest power of two that lies strictly between two numbers."""
    step = Fraction(2) ** (math.ceil(max(abs(low), abs(high))).bit_length())
    while (found := (math.floor(low / step) + 1) * step) >= high:
        step /= 2
    return found


class Points:
    """A column of values for each variable. Any other variable takes values of its own, from all over the line."""

    def __init__(self, columns: Mapping[Term, Sequence[arb]], count: int) -> None:
        self.count = count
        self._known: dict[Term, Sequence[arb]] = dict(columns)

    @staticmethod
    def on_line(x: Term, places: Sequence[arb]) -> "Points":
        return Points({x: places}, len(places))

    def at(self, x: Term, value: Term) -> "Points":
        """The same points, moved so that x is the value of a term."""
        columns = {y: column for y, column in self._known.items() if y.op == "var"}
        return Points(columns | {y: self.values(y) for y in value.free} | {x: self.values(value)}, self.count)

    def values(self, term: Term) -> Sequence[arb]:
        if term not in self._known:
            work.charge("ball", self.count)
            self._known[term] = self._compute(term)
        return self._known[term]

    def signs(self, term: Term) -> set[int]:
        return set(map(sign, self.values(term)))

    def truths(self, formula: Term) -> list[bool]:
        """What is too close to tell counts as equal, unless a strict comparison might hold."""
        match formula.op:
            case "and" | "or":
                columns = [self.truths(part) for part in formula.args]
                return [(all if formula.op == "and" else any)(c[k] for c in columns) for k in range(self.count)]
            case "le":
                return [not value < 0 for value in self.values(margin(formula))]
            case "lt":
                return [not value <= 0 for value in self.values(margin(formula))]
            case "eq":
                return [not sign(value) for value in self.values(margin(formula))]
        return [not value.is_zero() for value in self.values(margin(formula.args[0]))]

    def _compute(self, term: Term) -> Sequence[arb]:
        match term.op, term.args:
            case "num" | "pi", _:
                return [ball(term.data) if term.op == "num" else arb.pi()] * self.count
            case "var", _:
                generator = Random(sum(known.op == "var" for known in self._known))
                return [draw(None, None, generator) for _ in range(self.count)]
            case "ite", (condition, then, otherwise):
                cases = zip(self.truths(condition), self.values(then), self.values(otherwise), strict=True)
                return [a if chosen else b for chosen, a, b in cases]
            case "pow", (base, exponent) if exponent.op == "num" and exponent.sort == INT:
                return [x ** int(exponent.data) for x in self.values(base)]
        if term.op not in ELEMENTARY:
            return [_NO_VALUE] * self.count
        rows = zip(*map(self.values, term.args), strict=True)
        match term.op:
            case "add":
                return [sum(row[1:], row[0]) for row in rows]
            case "mul":
                return [reduce(operator.mul, row) for row in rows]
            case "max" | "min":
                return [(max if term.op == "max" else min)(row, key=arb.mid) for row in rows]
            case "pow":
                return [x**y for x, y in rows]
            case "abs":
                return [abs(x) for (x,) in rows]
        return [getattr(x, term.op)() if x.is_finite() else _NO_VALUE for (x,) in rows]


def draw(low: arb | None, high: arb | None, generator: Random) -> arb:
    """A point strictly inside an interval: mostly of moderate size, but also very near an end, or far out."""
    extreme = generator.random() < 0.35
    if low is not None and high is not None:
        share = 10 ** generator.uniform(-4, -0.5) if extreme else generator.uniform(0.02, 0.98)
        return low + (high - low) * share if generator.random() < 0.5 else high - (high - low) * share
    distance = arb(10 ** (generator.uniform(-3.5, 3) if extreme else generator.uniform(-0.9, 0.8)))
    if low is not None:
        return low + distance
    return high - distance if high is not None else distance * generator.choice((-1, 1))


def grid(low: arb | None, high: arb | None) -> list[arb]:
    """Increasing points strictly inside an interval, which crowd towards a finite end and thin out far away."""
    if low is not None and high is not None:
        near = [arb(2) ** -k for k in (24, 16, 12, 9, 7, 5)]
        shares = [*near, *(arb(k) / 16 for k in range(1, 16)), *(1 - share for share in reversed(near))]
        return [low + (high - low) * share for share in shares]
    distances = [arb(2) ** k for k in (-24, -16, -12, -9, -7, -5, -4, -3)]
    distances += [arb(k) / 4 for k in (1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 24, 32, 48, 64, 128, 512, 2**12, 2**20)]
    if low is not None:
        return [low + distance for distance in distances]
    left = [(arb(0) if high is None else high) - distance for distance in reversed(distances)]
    return left if high is not None else [*left, arb(0), *distances]
