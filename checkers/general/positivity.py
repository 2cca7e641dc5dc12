"""That a product, a power or a sum is positive because its parts are. Most side conditions are of this kind."""

from functools import cache

from lemmacheck.checkers.general import views
from lemmacheck.checkers.general.attempt import Attempt
from lemmacheck.checkers.general.equations import transitive
from lemmacheck.checkers.general.ground import known
from lemmacheck.checkers.general.shapes import gap
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.kernel.propositional import contradictory
from lemmacheck.checkers.sequents import Sequent
from lemmacheck.claims.core.signs import NONNEGATIVE, POSITIVE, signs
from lemmacheck.claims.core.terms import ONE, ZERO, Term, le, lt, make, not_, num, var

_X, _Y = var("x"), var("y")


@cache
def _closure(op: str) -> Theorem:
    """That a sum, or a product, of two positive numbers is positive."""
    products = [(ONE, [0, 1]), (ONE, [2])] if op == "mul" else [(ONE, [k]) for k in range(3)]
    return rules.combination([lt(0, _X), lt(0, _Y), le(make(op, _X, _Y), 0)], products)


def _from_bound(sequent: Sequent, term: Term) -> list[Theorem] | None:
    for hypothesis in sequent.hypotheses:
        if hypothesis.op in ("le", "lt") and hypothesis.args[1] is term and hypothesis.args[0].op == "num":
            bound = hypothesis.args[0].data
            if bound > 0 or (bound == 0 and hypothesis.op == "lt"):
                return [rules.combination([hypothesis, le(term, 0)], [(ONE, [0]), (ONE, [1]), (num(bound), [])])]
    return None


def _positive(sequent: Sequent, term: Term, attempt: Attempt) -> list[Theorem] | None:
    """Theorems from which, with the hypotheses, `0 < term` follows by logic."""
    if signs(term) == POSITIVE:
        return [rules.sign(term)]
    if lt(0, term) in sequent.hypotheses:
        return []
    if term.op == "mul" and term.args[-1].op == "floor" and term is -term.args[-1]:
        exact = -term.args[-1].args[0]
        if (inner := _positive(sequent, views.tidied(exact), attempt)) is not None:
            return [*inner, *known("floor_bounds", x=-exact), transitive("lt", -term, -exact, ZERO)]
    if term.op in ("mul", "add"):
        first, rest = term.args[0], make(term.op, *term.args[1:])
        left = _positive(sequent, first, attempt)
        if left is not None and (right := _positive(sequent, rest, attempt)) is not None:
            return [*left, *right, rules.substitution(_closure(term.op), [_X, _Y], [first, rest])]
    if term.op == "pow" and (base := _positive(sequent, term.args[0], attempt)) is not None:
        law = known("power_positive", x=term.args[0], y=term.args[1])
        return [*base, *law] if law else None
    if term.op == "named":
        return _positive(sequent, term.args[0], attempt)
    if (bounded := _from_bound(sequent, term)) is not None:
        return bounded
    if (
        term.op in ("sum", "apply", "prod")
        and lt(0, term) is not sequent.goal
        and sequent.goal.op != "le"
        and attempt.prover.steering.likely(sequent.showing(lt(0, term)))
    ):
        proof = attempt.routinely(sequent.showing(lt(0, term)))
        return proof and [proof]
    return None


def evident(sequent: Sequent) -> Theorem | None:
    """By the normal form and the signs that a term's shape shows."""
    goal = sequent.goal
    if contradictory(map(normal, [not_(goal), *sequent.hypotheses])):
        return sequent.by()
    for margin in (goal.args[1] - goal.args[0], gap(goal).term()) if goal.op in ("le", "lt") else ():
        if signs(margin) == (POSITIVE if goal.op == "lt" else NONNEGATIVE):
            return sequent.by(rules.sign(margin))
    return None


def by_signs(sequent: Sequent, attempt: Attempt) -> Theorem | None:
    goal = sequent.goal
    if goal.op in ("le", "lt") and goal.args[0] is ZERO:
        term = goal.args[1]
    elif goal.op == "not" and goal.args[0].op == "eq" and goal.args[0].args[1] is ZERO:
        term = goal.args[0].args[0]
    else:
        return None
    if (theorems := _positive(sequent, term, attempt)) is None:
        return None
    if goal.op != "lt":
        theorems.append(rules.combination([lt(0, term), not_(goal)], [(ONE, [0]), (ONE, [1])]))
    return sequent.by(*theorems)
