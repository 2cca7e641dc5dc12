"""Geometric sums: where the terms are products of powers with the index in their exponents, the sum telescopes."""

from collections.abc import Iterator

from lemmacheck.checkers.engine.frames import TRADING
from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.proofs import known, later
from lemmacheck.checkers.engine.registry import rule
from lemmacheck.checkers.engine.shapes import COMPARISONS, gap, replaced, sides
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.kernel.normal import normal, polynomial
from lemmacheck.checkers.rules.powers.bases import parts, routinely, spread
from lemmacheck.claims.core.binders import opened
from lemmacheck.claims.core.signature import INT, REAL
from lemmacheck.claims.core.terms import Term, eq, lam, le, lt, make, mul, rebuild, substitute


def _ratio(total: Term) -> Term | None:
    """Of each term of a normal sum to the one before it."""
    (index, entry), steps = opened(total.args[2]), []
    for atom, exponent in (factor for factors, _ in polynomial(entry) for factor in factors):
        if atom.op not in ("exp", "pow") or (atom.op == "pow" and index in atom.args[0].free):
            return None
        if index in (change := normal(substitute(atom.args[-1], {index: index + 1}) - atom.args[-1])).free:
            return None
        steps.append(rebuild(atom, [*atom.args[:-1], change]) ** exponent)
    return mul(*steps) if steps else None


def _sums(goal: Goal) -> list[Term]:
    return [atom for atom in gap(goal.claim).atoms if atom.op == "sum"]


def _has_a_closed_side(goal: Goal) -> bool:
    """Otherwise the sums are better compared term by term."""
    return not all(any(part.op == "sum" for part in parts(spread(side))) for side in goal.claim.args)


@rule(
    56,
    on=COMPARISONS,
    needs=["sum"],
    sooner={9.45: lambda goal: all(map(_ratio, _sums(goal))), 31: _has_a_closed_side},
    sets=TRADING,
    tries=1,
)
def geometric_sum(goal: Goal) -> Iterator[Step]:
    for total, r in ((total, r) for total in _sums(goal) if (r := _ratio(total))):
        (low, high, a), i = total.args, goal.variable(INT)
        side = next((side for side in (1, -1) if routinely(goal, lt(0, side * (r - 1)))), None)
        if side is not None:
            primitive = lam([i], side * a(i + 1) / (r - 1 if side > 0 else 1 - r))
            difference, value = lam([i], primitive(i) - primitive(i - 1)), primitive(high) - primitive(low - 1)
            claim = make(goal.claim.op, *(part.term() for part in sides(gap(goal.claim))))
            telescoped = make("sum", low, high, difference)
            goals = [
                goal.side(le(low - 1, high)),
                goal.at_each(i, low, high, eq(a(i), difference(i))),
                goal.showing(replaced(claim, {total: value})),
            ]
            laws = known("equal_terms", a=a, b=difference, low=low, high=high)
            laws += known("telescope", a=primitive, low=low, high=high)
            hole = replaced(claim, {total: (x := goal.variable(REAL))})
            yield Step(
                goals, [*laws, *(later(rules.congruence, lam([x], hole), telescoped, v) for v in (total, value))]
            )
