"""The workhorse of information theory: `log t <= t - 1`, where t is a quotient of two of the goal's own terms."""

from collections.abc import Iterator
from typing import Final

from lemmacheck.checkers.explaining import describe, remark
from lemmacheck.checkers.general.attempt import Attempt
from lemmacheck.checkers.general.equations import scaled_order, transitive
from lemmacheck.checkers.general.ground import known
from lemmacheck.checkers.general.shapes import by_powers, gap
from lemmacheck.checkers.kernel import Theorem
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.kernel.polynomial import Polynomial, monomial_term
from lemmacheck.checkers.sequents import Sequent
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


def by_tangent(sequent: Sequent, attempt: Attempt) -> Theorem | None:
    if (op := sequent.goal.op) not in ("le", "lt") or len(p := gap(sequent.goal)) > _MAX_TERMS:
        return None
    spent = {weight * (t - 1 - log(t)): (weight, t) for weight, t in _readings(p)}
    goals = {make(op, slack, p.term()): slack for slack in spent}
    for goal in attempt.prover.steering.likeliest(sequent, goals, 2):
        weight, t = spent[goals[goal]]
        signs = attempt.routinely(sequent.showing(and_(le(0, weight), lt(0, t))))
        if signs and (proof := attempt.by_algebra(sequent.showing(goal))):
            laws = [*known("log_tangent", x=t, y=1), *scaled_order(weight, log(t), t - 1)]
            theorem = sequent.by(proof, signs, *laws, transitive(op, ZERO, *goal.args))
            return remark(theorem, f"log t <= t - 1, at t = {describe(t)}.")
    return None
