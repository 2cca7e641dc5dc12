"""That a piecewise elementary function is measurable, and that a statement holds but for countably many points."""

from contextlib import suppress

from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.proofs import Proof, Stuck, assumptions, later
from lemmacheck.checkers.engine.shapes import replaced
from lemmacheck.checkers.kernel import analysis, rules
from lemmacheck.checkers.symbolic.breakpoints import breaks, whole_points
from lemmacheck.claims.core.binders import opened
from lemmacheck.claims.core.signature import INT, REAL
from lemmacheck.claims.core.terms import (
    TRUE,
    Term,
    and_,
    eq,
    forall,
    fresh,
    function,
    implies,
    lam,
    make,
    ne,
    not_,
    or_,
)


def measurable(context: Context, claim: Term) -> Proof:
    """Parts that are not elementary are left to the general rules."""
    closure = analysis.measurability(claim)
    if closure.formula is claim:
        return lambda: closure
    needed = not_(or_(*(case for case in closure.formula.args if case is not claim)))
    if needed is not_(claim) or claim in (needed, *needed.args):
        raise Stuck
    integrable = [known for known in context.hypotheses if known.op == "integrable" and len(known.args) == 2]
    given = [context.cite("integrable_means_measurable", D=known.args[0], f=known.args[1]) for known in integrable]
    shown = context.assuming(*(make("measurable", *known.args) for known in integrable)).show(needed)
    return context.follows(claim, later(analysis.measurability, claim), shown, *given)


def _but_for_a_sequence(context: Context, region: Term, predicate: Term) -> Proof:
    """The exceptions are the points at which the argument of a `floor` is whole."""
    x, k = fresh(), fresh(INT)
    level, point = whole_points(predicate(x), x, k)
    (inner,), c = level.args, lam([k], point)
    values = {"D": region, "P": predicate, "c": c}
    (elsewhere,) = assumptions("a_sequence_is_null", **values)
    pointwise = context.assuming(region(x), ne(level, inner)).show(predicate(x))
    is_listed = later(rules.congruence, function([REAL], lambda y: eq(x, replaced(point, {k: y}))), level, inner)
    premises = pointwise, is_listed, later(rules.instance, forall([k], ne(x, c(k))), level)
    return context.cite("a_sequence_is_null", context.for_each(elsewhere, [x], *premises), **values)


def almost_all(context: Context, claim: Term) -> Proof:
    region, predicate, *shape = claim.args
    if shape:
        raise Stuck
    x, inside = opened(region)
    with suppress(Stuck):
        return _but_for_a_sequence(context, region, predicate)
    exceptions = breaks(predicate(x), x)
    for left_out in ([], exceptions) if exceptions else ([],):
        others = [ne(x, point) for point in left_out]
        if pointwise := context.assuming(inside, *others).attempt(
            predicate(x), effort=len(left_out) == len(exceptions)
        ):
            break
    else:
        raise Stuck
    weaker = implies(and_(*others), predicate(x))
    proof = context.for_all(x, implies(inside, weaker), pointwise)
    proof = context.cite("everywhere_is_almost_everywhere", proof, D=region, P=lam([x], weaker))
    for position, point in enumerate(left_out, 1):
        weaker = implies(and_(TRUE, *others[position:]), predicate(x))
        proof = context.cite("a_point_is_null", proof, D=region, P=lam([x], weaker), c=point)
    return proof
