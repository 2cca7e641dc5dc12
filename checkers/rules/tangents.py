"""The tangent bound `log t <= t - 1`, where t is a quotient of two of the goal's own terms."""

from collections.abc import Iterator
from typing import Final

from lemmacheck.checkers.engine.derived import scaled_order, transitive
from lemmacheck.checkers.engine.frames import Rules
from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.proofs import known
from lemmacheck.checkers.engine.registry import rule
from lemmacheck.checkers.engine.shapes import by_powers, gap
from lemmacheck.checkers.explaining import saying
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.kernel.polynomial import Polynomial, monomial_term
from lemmacheck.checkers.rules.conditions import is_outermost
from lemmacheck.claims.core.terms import ZERO, Term, and_, le, log, lt, make, mul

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
