"""Guesses at whether a formula without parameters is a polynomial or piecewise linear, to steer a refuter."""

from fractions import Fraction
from functools import cache
from math import comb
from typing import Final

from lemmacheck.checkers.engine.schemes import of_hypothesis
from lemmacheck.checkers.engine.shapes import mentions
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.networks.broken_lines import Curve, is_broken_line
from lemmacheck.checkers.networks.piece_counts import pieces_of
from lemmacheck.claims.core.signature import BOOL, INT
from lemmacheck.claims.core.terms import TRUE, Term, add, and_, eq, fresh, lam, le, num, rebuild

_SHAPES: Final = ("broken_line", "polynomial_on", "piecewise_linear_on")
_REACH: Final = 4


def mentions_shapes(term: Term) -> bool:
    return mentions(term, *_SHAPES)


@cache
def by_appearance(formula: Term) -> Term:
    """With each such property replaced by a test that evaluation can decide. Only the diagonal is looked at."""
    if (
        formula.sort != BOOL
        or not mentions_shapes(formula)
        or (formula.free and formula.op not in ("and", "or", "not"))
    ):
        return formula
    if formula.op in ("and", "or", "not"):
        return rebuild(formula, map(by_appearance, formula.args))
    t, j, wide = fresh(), fresh(INT), (num(-_REACH), num(_REACH))
    if formula.op == "piecewise_linear_on":
        return pieces_of(Curve.of(t, formula.args[2](lam([j], t))), *wide)[0]
    if formula.op == "polynomial_on":
        if (degree := normal(formula.args[3])).op != "num" or not 0 <= degree.data < _REACH**2:
            return formula
        r = int(degree.data) + 1
        values = (formula.args[2](lam([j], num(Fraction(2 * i - r, r)))) for i in range(r + 1))
        return eq(add(*((-1) ** i * comb(r, i) * value for i, value in enumerate(values))), 0)
    body = formula.args[0](j) if formula.op == "exists" and formula.args[0].data == INT else formula
    for scheme in filter(is_broken_line, of_hypothesis(body)):
        size, function, low, high, count = scheme.conclusion.args
        finite, number = pieces_of(Curve(size, function), *(wide if low.free or high.free else (low, high)))
        return and_(finite, TRUE if count.free else le(number, count))
    return formula
