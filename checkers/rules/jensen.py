"""Jensen's inequality, where the goal has a function of a sum: the sum is read as a mean, by dividing out weights."""

from collections.abc import Iterator
from typing import Final

from lemmacheck.checkers import facts
from lemmacheck.checkers.engine import views
from lemmacheck.checkers.engine.derived import enlarging
from lemmacheck.checkers.engine.frames import Rules
from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.proofs import assumptions, instance
from lemmacheck.checkers.engine.registry import rule
from lemmacheck.checkers.engine.shapes import abstracted, mentions, replaced, size, slope_in, throughout
from lemmacheck.checkers.explaining import saying
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.rules.pointwise import distributions
from lemmacheck.checkers.symbolic.factoring import factors
from lemmacheck.claims.core.signature import INT, REAL
from lemmacheck.claims.core.terms import ZERO, Term, add, and_, fresh, lam, le, lt, make

_FACTS: Final = ("jensen_of_terms", "jensen_of_positive_terms")
_MAX_WEIGHTS: Final = 4


def _argument(term: Term) -> Term | None:
    """x, where the term is f(x) for a function of one number that is neither linear nor a whole power."""
    if term.op == "pow" and term.args[1].sort != INT and term.args[0].op != "sum":
        return term.args[0]
    if term.op in ("exp", "log", "max") or (term.op in ("apply", "named") and len(term.args) == 2):
        return next((arg for arg in reversed(term.args) if arg.free and arg.sort == REAL), None)
    return None


def _calls(term: Term) -> Iterator[tuple[Term, Term]]:
    """Each f(x) outside the binders, with x. A bound from one side is of no use inside an absolute value."""
    if (argument := _argument(term)) and mentions(argument, "sum"):
        yield term, argument
    elif term.op not in ("lam", "abs"):
        yield from (call for arg in term.args[: 1 if term.op == "named" else None] for call in _calls(arg))


def _as_mean(term: Term) -> tuple[Term, Term] | None:
    """One sum, and a rest that has none."""
    parts = views.summands(term)
    sums = [part for part in parts if any(factor.op == "sum" for factor in views.factors(part))]
    total = views.as_one_sum(add(*sums))
    return total and (total, add(*(part for part in parts if part not in sums)))


def _steps(goal: Goal, call: Term, mean: Term, ends: tuple[Term, ...], w: Term, x: Term) -> Iterator[Step]:
    """The call is replaced by the average of the function, which is larger if that is convex and else smaller."""
    f, (low, high), index = abstracted(call, mean), ends, fresh(INT)
    average = make("sum", low, high, lam([index], w(index) * f(x(index))))
    claim, slope = replaced(goal.claim, {call: average}), slope_in(goal.claim, call)
    for sign in (1, -1) if slope and goal.is_likely(claim) else ():
        bound, factor = le(sign * call, sign * average), -sign * (slope or ZERO)
        if goal.is_likely(and_(bound, le(0, factor))):
            is_positive = call.op != "exp" and goal.is_likely(throughout(low, high, lambda i: lt(0, x(i))))
            values = {"f": lam([y := fresh()], sign * f(y)), "w": w, "x": x, "low": low, "high": high, "z": mean}
            convexity, *others = assumptions(_FACTS[is_positive], **values)
            goals = [
                goal.side(le(0, factor)),
                goal.showing(and_(*others)).using(Rules.ALGEBRA),
                goal.showing(claim),
                goal.showing(convexity) if convexity.free else goal.alone(convexity),
            ]
            link = enlarging(goal.claim, claim, factor, sign * call, sign * average)
            yield Step(
                goals, [instance(_FACTS[is_positive], **values), *link], saying("By Jensen's inequality, {}.", bound)
            )


@rule(
    14.8, on=["le", "lt"], needs=["sum"], when=lambda _: facts.available(_FACTS[1]), tries=2, nests="never", seconds=0.6
)
def jensen(goal: Goal) -> Iterator[Step]:
    index = goal.variable(INT)
    for call, mean in dict.fromkeys(_calls(goal.claim)):
        if reading := _as_mean(mean):
            total, rest = reading
            weights = distributions(goal, total.args[:2], index)[:_MAX_WEIGHTS]
            points = {w: factors(total.args[2](index)).times(factors(w), -1).term() + rest for w in weights}
            # A weight that divides the terms leaves the smallest points.
            for w, x in sorted(points.items(), key=lambda pair: size(pair[1])):
                if index in normal(x).free:
                    yield from _steps(goal, call, mean, total.args[:2], lam([index], w), lam([index], x))
