"""Values that are small enough or large enough, for the tolerances and thresholds of an epsilon-delta argument."""

from collections.abc import Collection, Iterator, Sequence
from math import lcm
from typing import Final, NamedTuple

from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.shapes import gap, leaves, mentions, replaced, size, solved
from lemmacheck.checkers.symbolic.solving import roots
from lemmacheck.claims.core.signature import INT, REAL
from lemmacheck.claims.core.terms import ONE, ZERO, Term, absolute, add, ceil, lt, minimum, subterms

_SHORT: Final = 30


class Situation(NamedTuple):
    """The unknown should make its `own` formula as strong as it can, against the `others`.

    Its value may mention the `chosen` variables, which the goal's hypotheses describe, and none that are `hidden`.
    """

    goal: Goal
    own: Term
    others: Sequence[Term]
    chosen: Sequence[Term]
    hidden: Collection[Term]


def _inequalities(*formulas: Term) -> list[Term]:
    return [leaf for formula in formulas for leaf in leaves(formula) if leaf.op in ("le", "lt")]


def _readings(comparison: Term) -> Iterator[Term]:
    """As it stands, and with either sign for its absolute value."""
    yield comparison
    for side in (side for side in comparison.args if side.op == "abs"):
        yield from (replaced(comparison, {side: sign * side.args[0]}) for sign in (1, -1))


def _breaking_even(unknown: Term, own: Sequence[Term], situation: Situation) -> Iterator[Term]:
    """Where one of its own comparisons is just the denial of another formula's."""
    others = [gap(reading) for other in _inequalities(*situation.others) for reading in _readings(other)]
    for difference in (gap(reading) + other for each in own for reading in _readings(each) for other in others):
        if difference.term().free & set(situation.hidden) == {unknown}:
            yield from roots(difference.term(), unknown)


def _tolerances(situation: Situation) -> Iterator[Term]:
    """The sides that bound something hidden, in any of the formulas."""
    for sides in (
        comparison.args for comparison in _inequalities(situation.own, *situation.others) if _calls_on(comparison)
    ):
        yield from (side for side in sides if side.free.isdisjoint(situation.hidden))


def _is_stronger_when_small(unknown: Term, comparisons: Sequence[Term]) -> bool:
    """As if all else were positive."""
    slopes = (c * power for each in comparisons for factors, c in gap(each) for x, power in factors if x is unknown)
    inside = (part for each in comparisons for part in subterms(each) if part.op == "pow" and part.args[0] is unknown)
    return next(slopes, 0) > 0 and not any(part.args[1].op == "num" and part.args[1].data < 0 for part in inside)


def values(unknown: Term, situation: Situation) -> Iterator[Term]:
    """The likeliest first."""
    goal, hidden = situation.goal, set(situation.hidden) - {unknown}
    mentioning = [comparison for comparison in _inequalities(situation.own) if unknown in comparison.free]
    telling = [comparison for comparison in mentioning if comparison.free & hidden or _calls_on(comparison)]
    ends = [end for each in mentioning if each not in telling and (end := solved(gap(each), unknown, ZERO))]
    even = list(_breaking_even(unknown, telling, situation))
    exact = even[:1] or [end - 1 for end in ends]
    even = even or list(_tolerances(situation))
    chosen = (x for x in situation.chosen if x.sort in (REAL, INT))
    scales = [scale for scale in dict.fromkeys([*even, *ends, *chosen]) if scale is not ZERO and size(scale) <= _SHORT]
    positive = [scale for scale in scales if goal.side(lt(ZERO, scale)).prove(goal.budget.share(0.05))]
    sizes = [scale if scale in positive else absolute(scale) for scale in scales]
    # A factor that covers every constant in sight, and sharing a tolerance among the formulas.
    numerals = {part.data for part in subterms(*telling, *situation.others) if part.op == "num" and part.data}
    room = 4 * lcm(*(abs(q.numerator) * q.denominator for q in numerals))
    if unknown.sort == REAL and _is_stronger_when_small(unknown, telling):
        least = minimum(*positive) if positive else ONE
        factors = (x for x in subterms(*telling, *filter(_calls_on, _inequalities(*situation.others))) if x.op == "var")
        known = [absolute(x) for x in factors if x.sort == REAL and x not in situation.hidden and x not in positive]
        yield from (least / room, least / (room * add(ONE, *known)), *exact)
    else:
        large = add(ONE, *sizes), room * add(ONE, *sizes, *(1 / scale for scale in positive))
        yield from (ceil(value) if unknown.sort == INT else value for value in (*large, *exact))


def _calls_on(comparison: Term) -> bool:
    return mentions(comparison, "apply")
