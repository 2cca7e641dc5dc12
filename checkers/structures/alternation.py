"""Lower bounds on the best approximation from a linear family, by finitely many points at which the error alternates.

If weights on the points make every member of the family sum to zero, then the weighted errors sum to a number that no
member can change. The points come from a linear program on a grid, and are then recognised or rounded.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any, Final, NamedTuple

from flint import fmpq_mat

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.explaining import remark
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.kernel.evaluation import decide
from lemmacheck.checkers.kernel.normal import normal, polynomial
from lemmacheck.checkers.kernel.polynomial import monomial_term
from lemmacheck.checkers.notation import describe
from lemmacheck.claims.core.binders import opened
from lemmacheck.claims.core.signature import REAL
from lemmacheck.claims.core.terms import (
    FALSE,
    ONE,
    PI,
    TRUE,
    Term,
    absolute,
    add,
    and_,
    conjuncts,
    disjuncts,
    eq,
    implies,
    lam,
    le,
    lt,
    make,
    not_,
    num,
    var,
)
from lemmacheck.claims.theories.cones import exact

_GRID: Final = 2001
_MAX_FAMILY: Final = 24
_MAX_CHEBYSHEV_ORDER: Final = 48


class Fit(NamedTuple):
    """The best approximation on a grid: its coefficients, where its error peaks, and how large that is."""

    coefficients: list[float]
    extremes: list[float]
    error: float


@dataclass(frozen=True, eq=False)
class Approximation:
    """`universal` says that on the interval, |error| is `le` or `lt` the tolerance.

    The error is the target plus each coefficient times its function, and the coefficients do not vary with the point.
    """

    universal: Term
    ends: tuple[Fraction, Fraction]
    inside: Term
    error: Term
    relation: str
    tolerance: Term
    target: Term
    family: dict[Term, Term]


@cache
def approximation(universal: Term) -> Approximation | None:
    if universal.op != "forall" or universal.args[0].data != REAL:
        return None
    x, body = opened(universal.args[0])
    parts = conjuncts(not_(body))
    if len(parts) != 3 or any(part.op not in ("le", "lt") for part in parts):
        return None
    (low, first), (second, high), (size, tolerance) = parts[0].args, parts[1].args, not_(parts[2]).args
    if not (first is second is x and low.op == high.op == "num" and size.op == "abs") or x in tolerance.free:
        return None
    functions: dict[Term, list[Term]] = defaultdict(list)
    for factors, coefficient in polynomial(size.args[0]):
        fixed = tuple(factor for factor in factors if factor[0].free and x not in factor[0].free)
        functions[monomial_term(fixed)].append(coefficient * monomial_term(tuple(f for f in factors if f not in fixed)))
    family = {coefficient: lam([x], add(*summands)) for coefficient, summands in functions.items()}
    target = family.pop(ONE, None)
    if not target or not 0 < len(family) <= _MAX_FAMILY or any(f.free for f in (target, *family.values())):
        return None
    inside, error = lam([x], and_(*parts[:2])), lam([x], size.args[0])
    return Approximation(universal, (low.data, high.data), inside, error, not_(parts[2]).op, tolerance, target, family)


def by_alternation(goal: Goal, budget: Budget) -> Theorem | None:
    for formula in (not_(goal.claim), *goal.hypotheses):
        if (problem := approximation(formula)) and (lemma := _lower_bound(goal, problem, budget)):
            if not problem.tolerance.free:
                return goal.by(lemma)
            others = goal.under(tuple(h for h in goal.hypotheses if h is not formula))
            if formula in goal.hypotheses and (proof := others.assuming(disjuncts(lemma.formula)[-1]).prove(budget)):
                return goal.by(proof, lemma)
    return None


def _lower_bound(goal: Goal, problem: Approximation, budget: Budget) -> Theorem | None:
    """That the universal fails, or for a variable tolerance, that it bounds the tolerance from below."""
    if (fit := best_fit(problem)) is None:
        return None
    for points in _exact_points(fit.extremes, *problem.ends):
        budget.check()
        if not (weights := _weights(problem, points)):
            continue
        if decide(lt(_weighted(problem.target, points, weights), 0)):
            weights = [-weight for weight in weights]
        levels = [problem.tolerance]
        if problem.tolerance.free:
            levels = [num(Fraction(fit.error).limit_denominator(2**16)), num(Fraction(fit.error * (1 - 1e-4)))]
        for level in levels:
            if proof := _proof(goal, problem, points, weights, level, budget):
                return remark(proof, f"The error is largest near {', '.join(map(describe, points))}.")
    return None


def _weighted(function: Term, points: Sequence[Term], weights: Sequence[Fraction]) -> Term:
    return add(*(weight * function(point) for weight, point in zip(weights, points, strict=True)))


def _proof(
    goal: Goal, problem: Approximation, points: list[Term], weights: list[Fraction], level: Term, budget: Budget
) -> Theorem | None:
    """The weights' sizes add up to 1, so the weighted errors add up to no more than the tolerance."""
    is_open, total = bool(problem.tolerance.free), _weighted(problem.target, points, weights)
    reached = (lt if problem.relation == "le" and not is_open else le)(level, total)
    sums = {c: eq(0, _weighted(function, points, weights)) for c, function in problem.family.items()}
    if not decide(computed := and_(reached, *sums.values(), *map(problem.inside, points))):
        return None
    conclusion = make(problem.relation, level, problem.tolerance) if is_open else FALSE
    summands = [(ONE, reached), (ONE, not_(conclusion)), *sums.items()]
    premises, t = [rules.evaluation(computed)], var("t")
    for weight, point in zip(weights, points, strict=True):
        error, sign = problem.error(point), 1 if weight > 0 else -1
        if not (below := goal.alone(le(sign * t, absolute(t))).prove(budget)):
            return None
        premises += [rules.substitution(below, [t], [error]), rules.instance(problem.universal, point)]
        comparisons = premises[-2].formula, make(problem.relation, absolute(error), problem.tolerance)
        summands += [(num(abs(weight)), comparison) for comparison in comparisons]
    literals = [comparison for _, comparison in summands if comparison is not TRUE]
    products = [(factor, [literals.index(comparison)]) for factor, comparison in summands if comparison is not TRUE]
    # A comparison of numerals has folded away, so its margin enters as a constant.
    products += [(total - level, [])] if reached is TRUE else []
    return rules.tautology(implies(problem.universal, conclusion), [*premises, rules.combination(literals, products)])


def _floats(functions: Sequence[Term], points: Any) -> Any:
    import numpy as np

    from lemmacheck.checkers.numeric.compile import compile_term

    return np.array([compile_term(function(x := var("x")), [x])(points) for function in functions])


@cache
def best_fit(problem: Approximation) -> Fit | None:
    import numpy as np
    from scipy.optimize import linprog

    low, high = map(float, problem.ends)
    grid = (low + high) / 2 - (high - low) / 2 * np.cos(np.linspace(0, np.pi, _GRID))
    values = _floats([problem.target, *problem.family.values()], grid)
    if low >= high or not np.isfinite(values).all():
        return None
    basis = np.linalg.qr(values[1:].T)[0].T
    residue = values[0] - values[0] @ basis.T @ basis
    scale = abs(residue).max() or 1
    equations = np.vstack([np.hstack([basis, -basis]) * _GRID**0.5, np.ones(2 * _GRID)])
    best = linprog(-np.r_[residue, -residue] / scale, A_eq=equations, b_eq=np.eye(len(equations))[-1])
    if not best.success:
        return None
    weights = best.x[:_GRID] + best.x[_GRID:]
    places = np.flatnonzero(weights > 1e-9)
    clusters = np.split(places, np.flatnonzero(np.diff(places) > 2) + 1)
    extremes = [float(np.average(grid[cluster], weights=weights[cluster])) for cluster in clusters]
    error = residue + best.eqlin.marginals[:-1] @ basis * _GRID**0.5 * scale
    return Fit(np.linalg.lstsq(values[1:].T, error - values[0])[0].tolist(), extremes, -best.fun * scale)


def _exact_points(extremes: list[float], low: Fraction, high: Fraction) -> Iterator[list[Term]]:
    """Simple fractions, the extremes of a Chebyshev polynomial, and then finer fractions."""
    shares = [(x - float(low)) / float(high - low) for x in extremes]

    def rounded(denominator: int) -> list[Term]:
        return [num(low + (high - low) * Fraction(share).limit_denominator(denominator)) for share in shares]

    yield rounded(12)
    angles = [math.acos(min(max(1 - 2 * share, -1), 1)) / math.pi for share in shares]
    orders = (n for n in range(1, _MAX_CHEBYSHEV_ORDER) if all(abs(a * n - round(a * n)) < 1e-3 * n for a in angles))
    if order := next(orders, None):
        cosines = (make("cos", Fraction(round(a * order), order) * PI) for a in angles)
        yield [normal((low + high) / 2 - (high - low) / 2 * cosine) for cosine in cosines]
    yield from map(rounded, (100, 10_000))


def _weights(problem: Approximation, points: list[Term]) -> list[Fraction] | None:
    """Under which the family sums to zero: exactly if its values are rational, and otherwise a guess."""
    import numpy as np

    rows = [[normal(function(point)) for point in points] for function in problem.family.values()]
    if all(entry.op == "num" for row in rows for entry in row):
        basis, count = fmpq_mat([[exact(entry.data) for entry in row] for row in rows]).numer_denom()[0].nullspace()
        weights = [Fraction(int(basis[k, 0])) for k in range(len(points))] if count else []
    else:
        places = np.array([_floats([lam([var("x")], point)], np.zeros(1))[0, 0] for point in points])
        null = np.linalg.svd(_floats(list(problem.family.values()), places))[2][-1]
        weights = [Fraction(weight).limit_denominator(1000) for weight in null / abs(null).max()]
    return [weight / sum(map(abs, weights)) for weight in weights] if weights and all(weights) else None
