"""Replaces the roots in an inequality by quotients that bound them.

For s^q = p and any positive guess L, the inequality of means bounds s, and likewise 1/s, by a quotient of p and L that
equals it where s = L. What remains is to guess well.
"""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache, partial
from typing import Final, NamedTuple, TypeAlias

from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.kernel import Rejected, rules
from lemmacheck.checkers.kernel.evaluation import decide, enclose
from lemmacheck.checkers.kernel.normal import polynomial, root_degree
from lemmacheck.checkers.kernel.polynomial import monomial_term
from lemmacheck.checkers.notation import describe
from lemmacheck.claims.core.calculus import derivative
from lemmacheck.claims.core.signature import REAL
from lemmacheck.claims.core.terms import ONE, ZERO, Term, add, and_, eq, fresh, le, lt, make, num, rebuild, substitute

_DIAGONAL: Final = list(dict.fromkeys(Fraction(p, q) for q in range(1, 6) for p in range(1, 5)))

_Point: TypeAlias = dict[Term, Term]
#: From a term and a root in it: the guess, and a bound on the root in terms of the radicand and the guess.
_Bounding: TypeAlias = Callable[[Term, Term], tuple[Term, Callable[[Term, Term], Term]]]


class Step(NamedTuple):
    """A goal about fresh variables, and the values for which it is needed."""

    goal: Goal
    values: dict[Term, Term]


class Reduction(NamedTuple):
    """The goal follows linearly from `goal`, the `conditions` and the steps' instances."""

    goal: Term
    conditions: list[Term]
    steps: list[Step]
    account: str


def reductions(goal: Goal) -> Iterator[Reduction]:
    if goal.claim.op not in ("le", "lt") or any(variable.sort != REAL for variable in goal.formula.free):
        return
    terms = [num(coefficient) * monomial_term(factors) for factors, coefficient in rules.margin(goal.claim)]
    if not any(map(_roots, terms)):
        return
    yield from _by_jensen(goal, terms)
    try:
        yield from _at_a_point(goal, terms)
    except (Rejected, ValueError, OverflowError):
        return


def _by_jensen(goal: Goal, terms: list[Term]) -> Iterator[Reduction]:
    """For a weighted sum of like roots, or of their reciprocals. All get one guess, which would give equality."""
    rooted = [term for term in terms if _roots(term)]
    degrees = [root_degree(root) or 1 for term in rooted for root in _roots(term)]
    if not 1 < len(rooted) == len(degrees) or len(set(degrees)) > 1:
        return
    q, s = degrees[0], fresh()
    weights = [_replaced(term, _roots(term)[0], ONE) for term in rooted]
    mean = -add(*(term for term in terms if term not in rooted)) / add(*weights)
    generic = [(_replaced(term, _roots(term)[0], s), weight) for term, weight in zip(rooted, weights, strict=True)]
    if not any(polynomial(term - weight * s) for term, weight in generic):
        guess, bound = mean, partial(_above, q)
    elif not any(polynomial(term - weight / s) for term, weight in generic):
        guess, bound = 1 / mean, partial(_inverted_tangent, q)
    else:
        return
    account = f"By Jensen's inequality: each root is bounded by its tangent where it equals {describe(guess)}."
    yield _reduction(goal, terms, lambda _term, _root: (guess, bound), account)


def _at_a_point(goal: Goal, terms: list[Term]) -> Iterator[Reduction]:
    """Where the inequality is tightest among some points of the diagonal. The guesses are constants, then tangents."""
    values = [v for v in _DIAGONAL if decide(substitute(and_(*goal.hypotheses), _diagonal(goal, v)))]
    if not values:
        return
    value = min(values, key=lambda v: round(_value(add(*terms), _diagonal(goal, v)), 9))
    point = _diagonal(goal, value)

    def bounding(sloped: bool, term: Term, root: Term) -> tuple[Term, Callable[[Term, Term], Term]]:
        effect = substitute(derivative(_replaced(term, root, s := fresh()), s).value, {s: root})
        names = sorted(root.free, key=repr) if sloped else []
        guess = add(_near(root, point), *(_near(derivative(root, x).value, point) * (x - value) for x in names))
        return guess, partial(_above if _value(effect, point) < 0 else _below, root_degree(root) or 1)

    account = f"Each root is bounded by a quotient that touches it where every variable is {value}."
    yield from (_reduction(goal, terms, partial(bounding, sloped), account) for sloped in (False, True))


def _above(degree: int, radicand: Term, guess: Term) -> Term:
    return (radicand / guess ** (degree - 1) + (degree - 1) * guess) / degree


def _below(degree: int, radicand: Term, guess: Term) -> Term:
    return degree * radicand * guess / ((degree - 1) * radicand + guess**degree)


def _inverted_tangent(degree: int, radicand: Term, guess: Term) -> Term:
    """Its reciprocal is the tangent below 1/s."""
    return degree * guess ** (degree + 1) / ((degree + 1) * guess**degree - radicand)


def _reduction(goal: Goal, terms: list[Term], bounding: _Bounding, account: str) -> Reduction:
    bounded, conditions, steps = [], list[Term](), list[Step]()
    for term in terms:
        for root in _roots(term):
            s, p, level = fresh(), fresh(), fresh()
            guess, bound = bounding(term, root)
            generic, values = _replaced(term, root, s), {s: root, p: root.args[0], level: guess}
            known = (lt(0, s), lt(0, level), eq(s ** (root_degree(root) or 1), p))
            lower = substitute(generic, {s: bound(p, level)})
            steps.append(Step(goal.showing(le(lower, generic)).assuming(*known), values))
            conditions += [substitute(condition, values) for condition in known]
            term = substitute(lower, values)
        bounded.append(term)
    return Reduction(make(goal.claim.op, ZERO, add(*bounded)), list(dict.fromkeys(conditions)), steps, account)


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


def _diagonal(goal: Goal, value: Fraction) -> _Point:
    return dict.fromkeys(goal.formula.free, num(value))


def _value(term: Term, point: _Point) -> float:
    return float(enclose(substitute(term, point)).low)


def _near(term: Term, point: _Point) -> Term:
    return num(Fraction(_value(term, point)).limit_denominator(1000))
