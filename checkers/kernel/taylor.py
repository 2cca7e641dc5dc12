"""What a term's values can be while its variables range over a box: by intervals, and by Taylor's theorem."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any, Final

from flint import arb, arb_series, ctx

from lemmacheck.checkers.kernel.intervals import EVERYTHING, Interval, precision
from lemmacheck.checkers.kernel.reals import elementary
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import Term, not_

#: The operators on numbers that `elementary` encloses. All are Borel functions.
ELEMENTARY: Final = frozenset(
    {"pi", "add", "mul", "max", "min", "pow", "abs", "floor", "exp", "log", "sin", "cos", "atan", "erf", "gamma"}
)
#: The degree of the remainder in one variable. It is even, so that the power in it is never negative.
ORDER: Final = 10
_BITS: Final = 128


class NotSmooth(Exception):
    """The term is not seen to agree, on the box, with an analytic function."""


@contextmanager
def working_precision() -> Iterator[None]:
    """Everything in this module runs under it: Arb silently cuts each series at `ctx.cap` terms."""
    outer, ctx.cap = ctx.cap, ORDER + 1
    try:
        with precision(_BITS):
            yield
    finally:
        ctx.cap = outer


@cache
def margin(comparison: Term) -> Term:
    return comparison.args[1] - comparison.args[0]


class Box:
    """A closed interval for each of some variables. Any other variable, and any unknown operator, can be anything."""

    def __init__(self, sides: Mapping[Term, Interval]) -> None:
        self.sides = sides
        self._ranges: dict[Term, Interval] = dict(sides)

    def range(self, term: Term) -> Interval:
        """By plain interval arithmetic."""
        if term not in self._ranges:
            if term.op == "num":
                found = Interval.of(term.data)
            elif term.op in ELEMENTARY:
                found = elementary(term.op, [self.range(arg) for arg in term.args])
            elif term.op == "ite":
                taken = self._branch(term)
                found = self.range(taken) if taken else self.range(term.args[1]).hull(self.range(term.args[2]))
            else:
                found = self.range(term.args[0]) if term.op == "named" else EVERYTHING
            self._ranges[term] = found
        return self._ranges[term]

    def holds(self, formula: Term, refined: bool = False) -> bool:
        """True only if the formula holds all over the box. `refined` brings in Taylor's theorem."""
        match formula.op, formula.args:
            case "and" | "or", parts:
                return (all if formula.op == "and" else any)(self.holds(part, refined) for part in parts)
            case "le" | "lt", _:
                least = self.least(margin(formula)) if refined else self.range(margin(formula)).low
                return bool(least > 0 if formula.op == "lt" else least >= 0)
            case "eq", _:
                return self.range(margin(formula)).sign == 0
            case "not", (inner,) if inner.op == "eq":
                return self.range(margin(inner)).sign in (-1, 1)
        return False

    def _branch(self, term: Term) -> Term | None:
        """A simpler term to which a piecewise one is equal all over the box."""
        match term.op, term.args:
            case "named", (meaning, *_):
                return meaning
            case "ite", (condition, then, otherwise):
                return then if self.holds(condition) else otherwise if self.holds(not_(condition)) else None
            case "abs", (x,):
                return x if self.range(x).low >= 0 else -x if self.range(x).high <= 0 else None
            case "max" | "min", parts:
                sign = 1 if term.op == "max" else -1
                wins = (a for a in parts if all(a is b or self.range(sign * (a - b)).low >= 0 for b in parts))
                return next(wins, None)
        return None

    # Taylor's theorem

    def coefficients(self, term: Term, variable: Term, length: int, at: Mapping[Term, arb] | None = None) -> list[arb]:
        """The first Taylor coefficients in one variable, at the point `at` of the box, or else at all its points.

        They are those of one analytic function that equals the term on the box, if the call without `at` succeeds.
        """
        known: dict[Term, Any] = {}

        def expand(part: Term) -> Any:
            if part not in known:
                whole, found = self.range(part), list[Any]()
                if part in self.sides:
                    found = [at[part] if at else whole.ball(), int(part is variable)]
                elif part.free.isdisjoint(self.sides if at else [variable]) or whole.low == whole.high:
                    found = [whole.ball()]
                elif branch := self._branch(part):
                    found = expand(branch).coeffs()
                else:
                    found = _composed(
                        part, [expand(arg) for arg in part.args] if part.op in ELEMENTARY else []
                    ).coeffs()
                    if found and whole.is_bounded and not at and whole.ball().rad() < found[0].rad():
                        found[0] = whole.ball()
                if not all(arb(coefficient).is_finite() for coefficient in found):
                    raise NotSmooth
                known[part] = arb_series(found, prec=length)
            return known[part]

        if length > ctx.cap:
            raise NotSmooth
        return [*expand(term).coeffs(), *[arb(0)] * length][:length]

    def moving(self, term: Term) -> list[Term]:
        return [x for x, side in self.sides.items() if x in term.free and side.low < side.high]

    def slopes(self, term: Term) -> dict[Term, arb]:
        if not all(self.sides[x].is_bounded for x in self.moving(term)):
            raise NotSmooth
        return {x: self.coefficients(term, x, 2)[1] for x in self.moving(term)}

    def lowest_face(self, term: Term) -> tuple[Box, dict[Term, arb]]:
        """A face of the box on which the term is as low as anywhere, and its slopes there."""
        slopes = self.slopes(term)
        ends = {x: self.sides[x].low if s > 0 else self.sides[x].high for x, s in slopes.items() if s > 0 or s < 0}
        if not ends:
            return self, slopes
        return Box({**self.sides, **{x: Interval(end, end) for x, end in ends.items()}}).lowest_face(term)

    def least(self, term: Term) -> arb:
        """A lower bound."""
        try:
            if len(self.moving(term)) <= 1:
                return self._least_on_line(term)
            face, slopes = self.lowest_face(term)
            if len(slopes) <= 1:
                return face._least_on_line(term)
            centre = {x: side.centre for x, side in face.sides.items() if side.is_bounded}
            value = Box({x: Interval(c, c) for x, c in centre.items()}).range(term).low
            change = sum(slope * (face.sides[x].ball() - centre[x]) for x, slope in slopes.items())
            return max(Interval.around(value + change).low, face.range(term).low)
        except NotSmooth:
            return self.range(term).low

    def _least_on_line(self, term: Term) -> arb:
        best = self.range(term).low
        for x in self.moving(term):
            at_centre, all_over, centre = self.expansion(term, x)
            radius, total = (self.sides[x].ball() - centre).abs_upper(), at_centre[0]
            for k in range(1, ORDER + 1):
                best = max(best, Interval.around(total + _least_of(all_over[k], k) * radius**k).low)
                total += _least_of(at_centre[k], k) * radius**k
        return best

    def expansion(self, term: Term, x: Term) -> tuple[list[arb], list[arb], arb]:
        """The coefficients at the centre, those all over, and the centre, when x is the one variable that moves."""
        all_over = self.coefficients(term, x, ORDER + 1)
        centre = {y: side.centre for y, side in self.sides.items() if side.is_bounded}
        if x not in centre:
            raise NotSmooth
        return self.coefficients(term, x, ORDER + 1, centre), all_over, centre[x]


def _least_of(coefficient: arb, degree: int) -> arb:
    """A lower bound of c h^degree, for c in the ball and h in [-1, 1]."""
    return -coefficient.abs_upper() if degree % 2 else min(coefficient.lower(), arb(0))


def _composed(term: Term, parts: list[Any]) -> Any:
    """The series of a term from those of its arguments, where its operator is analytic."""
    match term.op, parts:
        case "add", _:
            return sum(parts)
        case "mul", _:
            return math.prod(parts)
        case "pow", (x, _) if term.args[1].op == "num" and term.args[1].sort == INT:
            if (k := int(term.args[1].data)) > 0:
                return x**k
            if x[0] > 0 or x[0] < 0:
                return x.inv() ** -k
        case "pow", (x, y) if x[0] > 0:
            return (x.log() * y).exp()
        case "log" | "gamma", (x,) if x[0] > 0:
            return getattr(x, term.op)()
        case "exp" | "sin" | "cos" | "atan" | "erf", (x,):
            return getattr(x, term.op)()
    raise NotSmooth
