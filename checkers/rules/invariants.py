"""Guesses what induction can prove of a sum or a recursion, where the goal itself is too weak a hypothesis."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Final

import numpy as np

from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.registry import algorithm, applied
from lemmacheck.checkers.engine.shapes import abstracted, closed_parts, measure_of, replaced
from lemmacheck.checkers.engine.views import factors
from lemmacheck.checkers.explaining import remark, saying
from lemmacheck.checkers.kernel import Theorem
from lemmacheck.checkers.kernel.normal import polynomial
from lemmacheck.checkers.numeric.samples import Samples
from lemmacheck.checkers.rules.conditions import has_totals, is_guided, is_outermost
from lemmacheck.checkers.rules.induction import induction, is_recurrence
from lemmacheck.checkers.symbolic.antiderivatives import from_table
from lemmacheck.claims.core.binders import is_recursive_call, opened
from lemmacheck.claims.core.signature import REAL
from lemmacheck.claims.core.terms import (
    TRUE,
    Term,
    add,
    and_,
    between,
    conjuncts,
    eq,
    implies,
    lam,
    le,
    mul,
    subterms,
)
from lemmacheck.claims.theories.operations import written_out

_MAX_DEGREE: Final = 2
_MAX_DENOMINATOR: Final = 720


def _integrals(total: Term) -> Iterator[Term]:
    """A sum of monotone terms lies between two integrals. Its first term may have to stay out of them."""
    low, high, body = total.args
    index, entry = opened(body)
    if len(polynomial(entry)) == 1 and (primitive := from_table(entry, index)):
        area = lam(
            [index], replaced(primitive, {part: part.args[0] for part in subterms(primitive) if part.op == "abs"})
        )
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
    differences = [shape(high) - written_out(shape(low - 1)) for shape in shapes]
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
