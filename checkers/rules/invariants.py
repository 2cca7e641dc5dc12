"""Guesses what induction can prove of a sum or a recursion, where the goal itself is too weak a hypothesis."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Final

import numpy as np

from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.registry import algorithm, applied
from lemmacheck.checkers.engine.shapes import abstracted, closed_parts, measure_of
from lemmacheck.checkers.engine.views import factors
from lemmacheck.checkers.explaining import remark, saying
from lemmacheck.checkers.kernel import Theorem
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.numeric.samples import Samples
from lemmacheck.checkers.rules.conditions import has_totals, is_guided, is_outermost
from lemmacheck.checkers.rules.induction import induction, is_recurrence
from lemmacheck.claims.core.binders import is_recursive_call, opened
from lemmacheck.claims.core.signature import REAL
from lemmacheck.claims.core.terms import (
    ONE,
    TRUE,
    ZERO,
    Term,
    add,
    and_,
    between,
    conjuncts,
    eq,
    implies,
    lam,
    le,
    log,
    mul,
    num,
    substitute,
    subterms,
)

_MAX_DEGREE: Final = 2
_MAX_DENOMINATOR: Final = 720


def _antiderivative(entry: Term, index: Term) -> Term | None:
    """For a constant times a power of a linear term."""
    varying = [factor for factor in factors(entry) if index in factor.free]
    if len(varying) != 1 or any(part.op in ("apply", "sum") for part in subterms(*varying)):
        return None
    base, exponent = varying[0], ONE
    while base.op == "pow" and index not in base.args[1].free:
        base, exponent = base.args[0], normal(exponent * base.args[1])
    slope = normal(substitute(base, {index: index + 1}) - base)
    if index in slope.free or slope is ZERO:
        return None
    scale = mul(*(factor for factor in factors(entry) if factor not in varying)) / slope
    return scale * (log(base) if exponent is num(-1) else base ** (exponent + 1) / (exponent + 1))


def _integrals(total: Term) -> Iterator[Term]:
    """A sum of monotone terms lies between two integrals. Its first term may have to stay out of them."""
    low, high, body = total.args
    index, entry = opened(body)
    if (primitive := _antiderivative(entry, index)) is not None:
        area = lam([index], primitive)
        yield from (body(low) + area(high) - area(low), area(high) - area(low - 1), area(high + 1) - area(low))


def _range(goal: Goal, call: Term) -> Term:
    ranges = [between(0, call, 1), between(-1, call, 1), le(0, call)]
    return next(filter(goal.is_likely, ranges), TRUE)


def _closed_form(goal: Goal, total: Term) -> Term | None:
    """Weights times a recursion may telescope, as a weight times a polynomial in it. Samples give the coefficients."""
    low, high, body = total.args
    index, entry = opened(body)
    calls = [part for part in closed_parts(entry) if is_recursive_call(part) and index in part.free]
    if len(calls) != 1:
        return None
    weight = mul(*(factor for factor in factors(entry) if calls[0] not in subterms(factor)))
    shapes = [lam([index], weight * calls[0] ** degree) for degree in range(_MAX_DEGREE + 1)]
    differences = [shape(high) - shape(low - 1) for shape in shapes]
    samples = Samples.of(goal.hypotheses, [total], count=64)
    table = np.array([samples.values(term) for term in (total, *differences)]).T
    table = table[np.isfinite(table).all(axis=1)]
    fit = (Fraction(c).limit_denominator(_MAX_DENOMINATOR) for c in np.linalg.lstsq(table[:, 1:], table[:, 0])[0])
    equation = eq(total, add(*(c * difference for c, difference in zip(fit, differences, strict=True))))
    if not goal.is_likely(equation):
        return None
    return and_(_range(goal, lam([index], calls[0])(high)), equation)


def _guesses(goal: Goal) -> Iterator[list[Term]]:
    parts = list(closed_parts(goal.claim))
    sums = [part for part in parts if part.op == "sum" and part.args[1].free]
    yield [form for total in sums if (form := _closed_form(goal, total))]
    for total in sums:
        nonempty, goal_at = le(*total.args[:2]), abstracted(goal.claim, total)
        for bound in _integrals(total):
            for comparison in (le(total, bound), le(bound, total)):
                if goal.assuming(nonempty).is_likely(and_(comparison, goal_at(bound))):
                    yield [implies(nonempty, comparison)]
    calls = (part for part in parts if is_recursive_call(part) and part.sort == REAL)
    ranges = (_range(goal, call) for call in calls if measure_of(call).free)
    yield [bounds for bounds in ranges if bounds is not TRUE and goal.claim not in conjuncts(bounds)]


def _is_promising(goal: Goal) -> bool:
    return is_outermost(goal) and not is_guided(goal) and has_totals(goal) and is_recurrence(goal)


@algorithm(84, sooner={20: _is_promising}, nests="never", bars=[induction])
def strengthening(goal: Goal) -> Theorem | None:
    for invariants in filter(None, _guesses(goal)):
        proofs = [goal.assuming(*invariants).prove(goal.budget.share(0.5))]
        for invariant in invariants:
            proofs.append(proofs[-1] and applied(induction, goal.showing(invariant)))
        if proofs[-1]:
            return remark(goal.by(*filter(None, proofs)), saying("First, {}.", and_(*invariants)))
    return None
