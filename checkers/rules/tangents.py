"""The tangent bound `log t <= t - 1`, where t is a quotient of two of the goal's own terms."""

from collections.abc import Iterator
from itertools import combinations
from typing import Final

from lemmacheck.checkers.engine import views
from lemmacheck.checkers.engine.derived import enlarging, scaled_order, transitive
from lemmacheck.checkers.engine.frames import Rules
from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.proofs import known
from lemmacheck.checkers.engine.registry import rule
from lemmacheck.checkers.engine.shapes import by_powers, closed_parts, gap, is_reciprocal, replaced, slope_in
from lemmacheck.checkers.explaining import saying
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.kernel.polynomial import Polynomial, monomial_term
from lemmacheck.checkers.rules.conditions import is_outermost
from lemmacheck.claims.core.terms import ZERO, Term, and_, le, log, lt, make, mul, subterms

_MAX_TERMS: Final = 12


def _readings(p: Polynomial) -> Iterator[tuple[Term, Term]]:
    """A weight that some logarithms have. With it, a term of p divided by it, or what those are the logarithm of."""
    logs = [atom for atom in p.atoms if atom.op == "log"]
    groups: dict[Term, list[Term]] = {}
    for atom in logs:
        for m, c in cofactor if len(cofactor := by_powers(p, atom).get(1, Polynomial())) == 1 else ():
            groups.setdefault(abs(c) * monomial_term(m), []).append(atom.args[0] ** (-1 if c > 0 else 1))
    for weight, arguments in groups.items():
        yield weight, mul(*arguments)
        for m, c in p:
            if c > 0 and not any(atom in logs for atom, _ in m):
                yield weight, normal(c * monomial_term(m) / weight)


@rule(23, on=["le", "lt"], needs=["log"], when=lambda goal: not is_outermost(goal), tries=2)
def log_tangent(goal: Goal) -> Iterator[Step]:
    op, p = goal.claim.op, gap(goal.claim)
    for weight, t in dict.fromkeys(_readings(p)) if len(p) <= _MAX_TERMS else ():
        slack = weight * (t - 1 - log(t))
        goals = [goal.showing(make(op, slack, p.term())).using(Rules.ALGEBRA), goal.side(and_(le(0, weight), lt(0, t)))]
        laws = [
            *known("log_tangent", x=t, y=1),
            *scaled_order(weight, log(t), t - 1),
            transitive(op, ZERO, slack, p.term()),
        ]
        yield Step(goals, laws, saying("log t <= t - 1, at t = {}.", t))


def _is_logarithmic(term: Term) -> bool:
    return any(part.op == "log" and part.free for part in subterms(term))


def _iterated(goal: Goal) -> list[Term]:
    return [part for part in closed_parts(goal.claim) if part.op == "log" and _is_logarithmic(part.args[0])]


@rule(22, on=["le", "lt"], needs=["log"], when=_iterated, tries=2, nests="never", seconds=0.5)
def iterated_logarithm(goal: Goal) -> Iterator[Step]:
    """A log log is far below what is around it, so the inner logarithm comes out, with what it is divided by."""
    for outer in _iterated(goal):
        if not (slope := slope_in(goal.claim, outer)):
            continue
        factors = views.factors(outer.args[0])
        weight, inner = -slope, [f for f in factors if _is_logarithmic(f) and not is_reciprocal(f)]
        divisors = [f for f in factors if is_reciprocal(f) or f.op == "num"]
        for chosen in (c for count in range(len(divisors), -1, -1) for c in combinations(divisors, count)):
            t, x = mul(*inner, *chosen), mul(*(f for f in factors if f not in (*inner, *chosen)))
            weaker = replaced(goal.claim, {outer: (bound := log(x) + t - 1)})
            laws = [*known("tangent_of_factor", x=x, t=t), *enlarging(goal.claim, weaker, weight, outer, bound)]
            goals = [goal.showing(weaker), goal.side(and_(le(0, weight), lt(0, x), lt(0, t)))]
            yield Step(goals, laws, saying("log t <= t - 1, at t = {}.", t))
