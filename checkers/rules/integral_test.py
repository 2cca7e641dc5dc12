"""The integral test: a series of decreasing terms is bounded by an integral."""

from collections.abc import Iterator
from contextlib import suppress

from lemmacheck.checkers import facts
from lemmacheck.checkers.engine.derived import enlarging
from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.proofs import assumptions, conclusions, instance
from lemmacheck.checkers.engine.registry import rule
from lemmacheck.checkers.engine.shapes import closed_parts, gap, linear_in, replaced
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.claims.core.binders import opened
from lemmacheck.claims.core.signature import IllSorted
from lemmacheck.claims.core.terms import Term, eq, fresh, lam, le
from lemmacheck.claims.lowering.comprehensions import convergence


def _tails(goal: Goal) -> Iterator[tuple[Term, Term]]:
    """The function and the lower end of each integral up to infinity."""
    for integral in (part for part in closed_parts(goal.claim) if part.op == "integral" and len(part.args) == 2):
        x, inside = opened(integral.args[0])
        if inside.op == "le" and inside.args[1] is x:
            yield integral.args[1], inside.args[0]


def _own_tail(series: Term) -> Iterator[tuple[Term, Term]]:
    low, (k, term), x = series.args[0], opened(series.args[1]), fresh()
    with suppress(IllSorted):
        yield lam([x], replaced(term, {k: x})), low


@rule(49, sooner={12.3: lambda goal: any(_tails(goal))}, on=["le", "lt"], needs=["series"], tries=2, nests="never")
def integral_test(goal: Goal) -> Iterator[Step]:
    """A series of decreasing terms is below an integral: one of the goal's, or else that of its own terms."""
    for series in (part for part in closed_parts(goal.claim) if part.op == "series"):
        (low, terms), line = series.args, linear_in(gap(goal.claim), normal(series))
        if not line or not facts.available("integral_test"):
            continue
        weight = -line[0].term()
        for f, a in list(_tails(goal)) or (_own_tail(series) if series.free else ()):
            for first in (first for first in (0, 1) if normal(eq(terms(low), f(a + 1 - first))).op == "and"):
                values = {"f": f, "t": terms, "a": a, "F": series, "low": low, "first": first}
                bound = conclusions("integral_test", **values)[-1].args[1]
                weaker = replaced(goal.claim, {series: bound})
                link = enlarging(goal.claim, weaker, weight, series, bound)
                claims = [*assumptions("integral_test", **values)[:-1], convergence(low, terms), weaker]
                goals = [goal.side(le(0, weight)), *map(goal.showing, claims)]
                yield Step(goals, [instance("integral_test", **values), *link])
