"""That a piecewise elementary function is measurable, and that a statement holds but for finitely many points."""

from lemmacheck.checkers.analysis.setting import Proof, Setting, Stuck, later
from lemmacheck.checkers.analysis.zeros import breaks
from lemmacheck.checkers.kernel import analysis
from lemmacheck.claims.binders import opened
from lemmacheck.claims.terms import TRUE, Term, and_, implies, lam, make, ne, not_, or_


def measurable(setting: Setting, claim: Term) -> Proof:
    """Parts that are not elementary are left to the general prover."""
    closure = analysis.measurability(claim)
    if closure.formula is claim:
        return lambda: closure
    needed = not_(or_(*(case for case in closure.formula.args if case is not claim)))
    if needed is not_(claim) or claim in (needed, *needed.args):
        raise Stuck
    integrable = [known for known in setting.hypotheses if known.op == "integrable" and len(known.args) == 2]
    given = [setting.cite("integrable_means_measurable", D=known.args[0], f=known.args[1]) for known in integrable]
    shown = setting.assuming(*(make("measurable", *known.args) for known in integrable)).show(needed)
    return setting.follows(claim, later(analysis.measurability, claim), shown, *given)


def almost_all(setting: Setting, claim: Term) -> Proof:
    region, predicate, *shape = claim.args
    if shape:
        raise Stuck
    x, inside = opened(region)
    exceptions = breaks(predicate(x), x)
    for left_out in ([], exceptions) if exceptions else ([],):
        others = [ne(x, point) for point in left_out]
        if pointwise := setting.assuming(inside, *others).attempt(
            predicate(x), effort=len(left_out) == len(exceptions)
        ):
            break
    else:
        raise Stuck
    weaker = implies(and_(*others), predicate(x))
    proof = setting.for_all(x, implies(inside, weaker), pointwise)
    proof = setting.cite("everywhere_is_almost_everywhere", proof, D=region, P=lam([x], weaker))
    for position, point in enumerate(left_out, 1):
        weaker = implies(and_(TRUE, *others[position:]), predicate(x))
        proof = setting.cite("a_point_is_null", proof, D=region, P=lam([x], weaker), c=point)
    return proof
