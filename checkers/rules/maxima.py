"""A maximum is one of its entries, and at least each of them."""

from collections.abc import Callable, Iterator

from lemmacheck.checkers.engine.frames import Rules
from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.proofs import known, later
from lemmacheck.checkers.engine.registry import rule
from lemmacheck.checkers.engine.shapes import FOLDS, abstracted, by_powers, closed_parts, gap, replaced, variables
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import Term, and_, between, eq, exists, le, make


def _attained(goal: Goal, top: Term, subgoal: Callable[[Term], Goal]) -> tuple[Step, Term]:
    """A step to the subgoal at an index where the maximum is attained, and that index."""
    (low, high, entry), index = top.args, goal.variable(INT)
    attained = exists([index], and_(between(low, index, high), eq(entry(index), top)))
    chosen = make("choice", attained.args[0])
    goals = [subgoal(index).assuming(between(low, index, high)).at({index: chosen}), goal.side(le(low, high))]
    return Step(goals, [later(rules.choice, attained), *known("maximum", a=entry, low=low, high=high)]), chosen


def _maxima(goal: Goal, side: int) -> Iterator[Term]:
    """Those that help the comparison by being large (1), or small (-1)."""
    p = gap(goal.claim)
    for top in (part for part in closed_parts(goal.claim) if part.op == "largest" and normal(part) in p.atoms):
        if all(side * c > 0 for k, q in by_powers(p, normal(top)).items() if k for _, c in q):
            yield top


@rule(31, on=["le", "lt"], needs=["largest"], explains=True)
def every_entry(goal: Goal) -> Iterator[Step]:
    for top in _maxima(goal, -1):
        around, entry = abstracted(goal.claim, top), top.args[2]
        step, chosen = _attained(goal, top, lambda index: goal.showing(around(entry(index))))  # noqa: B023
        yield step._replace(by=[*step.by, later(rules.congruence, around, entry(chosen), top)])


@rule(31.5, on=["le", "lt"], needs=["largest"], tries=2)
def some_entry(goal: Goal) -> Iterator[Step]:
    indices = [v for v in variables(goal.claim) if v.sort == INT]
    for top in _maxima(goal, 1):
        _, high, entry = top.args
        for k in (k for k in indices if k is not high and le(k, high) in goal.context.assumed):
            stronger = replaced(goal.claim, {top: entry(k)})
            yield Step([goal.showing(stronger), goal.assuming(stronger).using(Rules.ROUTINE)])


@rule(51, needs=FOLDS, nests="never")
def maximiser(goal: Goal) -> Iterator[Step]:
    """Where a maximum stands inside a sum, the index that attains it is often the one to treat apart."""
    sums = [part for part in closed_parts(goal.claim) if part.op == "sum"]
    if top := next((part for part in closed_parts(*sums) if part.op == "largest"), None):
        yield _attained(goal, top, lambda index: goal.assuming(eq(top.args[2](index), top)))[0]
