"""Replaces the roots in an inequality by quotients that bound them, and that touch them where it is tightest.

For s^q = p and any positive L, the means of p/L^(q-1), L, ..., L bound s from above, and likewise 1/s. With L the
tangent of s at a point, the bounds agree with s to third order there.
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from typing import Final, NamedTuple

from lemmacheck.checkers.kernel import Rejected, rules
from lemmacheck.checkers.kernel.evaluation import decide, enclose
from lemmacheck.checkers.kernel.normal import root_degree
from lemmacheck.checkers.kernel.polynomial import monomial_term
from lemmacheck.checkers.sequents import Sequent
from lemmacheck.claims.calculus import derivative
from lemmacheck.claims.signature import REAL
from lemmacheck.claims.terms import Term, add, and_, eq, fresh, le, lt, make, num, rebuild, substitute

_DIAGONAL: Final = list(dict.fromkeys(Fraction(p, q) for q in range(1, 6) for p in range(1, 5)))


class Step(NamedTuple):
    """A sequent about fresh variables, and the values for which it is needed."""

    sequent: Sequent
    values: dict[Term, Term]


class Reduction(NamedTuple):
    """The goal follows linearly from `goal`, the `conditions` and the steps' instances."""

    goal: Term
    conditions: list[Term]
    steps: list[Step]
    point: Fraction


def reductions(sequent: Sequent) -> Iterator[Reduction]:
    """With constants for L, and then with tangents."""
    goal = sequent.goal
    if goal.op not in ("le", "lt") or any(variable.sort != REAL for variable in sequent.formula.free):
        return
    terms = [num(coefficient) * monomial_term(factors) for factors, coefficient in rules.margin(goal)]
    if not any(map(_roots, terms)):
        return
    try:
        points = [{variable: num(value) for variable in sequent.formula.free} for value in _DIAGONAL]
        feasible = [point for point in points if decide(substitute(and_(*sequent.hypotheses), point))]
        if feasible:
            point = min(feasible, key=lambda point: round(_value(add(*terms), point), 9))
            yield from (_reduction(sequent, terms, point, sloped) for sloped in (False, True))
    except (Rejected, ZeroDivisionError, ValueError, OverflowError):
        return


@cache
def _roots(term: Term) -> list[Term]:
    """The outermost ones that vary."""
    if (root_degree(term) or 0) > 1 and term.free:
        return [term]
    return [] if term.op == "lam" else list(dict.fromkeys(root for part in term.args for root in _roots(part)))


def _replaced(term: Term, root: Term, value: Term) -> Term:
    if term is root:
        return value
    return rebuild(term, [_replaced(part, root, value) for part in term.args]) if root in _roots(term) else term


def _value(term: Term, point: dict[Term, Term]) -> float:
    return float(enclose(substitute(term, point)).low)


def _near(term: Term, point: dict[Term, Term]) -> Term:
    return num(Fraction(_value(term, point)).limit_denominator(1000))


def _bound(radicand: Term, degree: int, guess: Term, above: bool) -> Term:
    if above:
        return (radicand / guess ** (degree - 1) + (degree - 1) * guess) / degree
    return degree * radicand * guess / ((degree - 1) * radicand + guess**degree)


def _reduction(sequent: Sequent, terms: list[Term], point: dict[Term, Term], sloped: bool) -> Reduction:
    bounded, conditions, steps = [], list[Term](), list[Step]()
    for term in terms:
        for root in _roots(term):
            s, p, guess, degree = fresh(), fresh(), fresh(), root_degree(root) or 1
            generic = _replaced(term, root, s)
            above = _value(substitute(derivative(generic, s)[0], {s: root}), point) < 0
            slopes = (
                _near(derivative(root, x)[0], point) * (x - point[x]) for x in sorted(root.free, key=repr) if sloped
            )
            values = {s: root, p: root.args[0], guess: add(_near(root, point), *slopes)}
            known = (lt(0, s), lt(0, guess), eq(s**degree, p))
            lower = substitute(generic, {s: _bound(p, degree, guess, above)})
            steps.append(Step(sequent.showing(le(lower, generic)).assuming(*known), values))
            conditions += [substitute(condition, values) for condition in known]
            term = substitute(lower, values)
        bounded.append(term)
    weaker = make(sequent.goal.op, num(0), add(*bounded))
    return Reduction(weaker, list(dict.fromkeys(conditions)), steps, next(iter(point.values())).data)
