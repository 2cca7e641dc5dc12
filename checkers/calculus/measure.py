"""Measurability, and what holds almost everywhere."""

from collections.abc import Sequence
from contextlib import suppress

from lemmacheck.checkers.asymptotics.values import established
from lemmacheck.checkers.calculus import spelling
from lemmacheck.checkers.calculus.instances import properties
from lemmacheck.checkers.calculus.spelling import side_of
from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.notions import MONOTONE, kind
from lemmacheck.checkers.engine.proofs import Proof, Stuck, assumptions, later
from lemmacheck.checkers.engine.shapes import mentions
from lemmacheck.checkers.kernel import analysis
from lemmacheck.checkers.symbolic.breakpoints import breaks
from lemmacheck.claims.core.terms import Term, and_, conjuncts, disjuncts, fresh, implies, lam, make, ne, not_, or_


def _irreducible(claim: Term) -> tuple[Term, ...]:
    """What the kernel reduces it to: that the parts which are not elementary are measurable."""
    cases = disjuncts(analysis.measurability(claim).formula)
    return conjuncts(not_(or_(*(case for case in cases if case is not claim))))


def of_formula(context: Context, claim: Term) -> Proof:
    """An integral with a parameter is measurable since it is integrable, and so may an assumed function be."""
    has_integral = mentions(claim, "integral")
    premises = [] if has_integral else [later(analysis.measurability, claim)]
    for part in [claim] if has_integral else _irreducible(claim):
        if part.op == "measurable" and len(part.args) == 2 and not context.has(part):
            finite = make("integrable", *part.args)
            proof = context.follows(finite) if context.has(finite) else established(context, finite)
            premises.append(context.cite("integrable_means_measurable", proof, D=part.args[0], f=part.args[1]))
        elif part is claim:
            raise Stuck
        else:
            premises.append(context.show(part))
    return context.follows(claim, *premises)


def measurable(context: Context, claim: Term) -> None:
    if claim not in (needed := _irreducible(claim)):
        context.prove(and_(*needed))
        context.have(claim, analysis.measurability(claim), *needed)
        return
    region, function, *shape = claim.args
    if shape:
        raise Stuck
    term = function(x := context.variable())
    for known, point in properties(context, term, "measurable", "integrable", "continuous", *MONOTONE):
        where, f = known.args[-2:]
        with suppress(Stuck):
            if point == [x] and known.op != "named":
                if known.op == "integrable":
                    context.apply("integral_absolute", D=where, f=f)
                if not context.has(claim):
                    context.apply("measurable_on_a_subset", D=region, E=where, f=f)
            elif kind(known) == "continuous" and len(point) == 1:
                context.apply("continuous_of_measurable", D=region, E=where, f=f, g=lam([x], point[0]))
            elif point == [x]:
                context.apply("monotone_is_measurable", D=region, f=f)
            if context.has(claim):
                return
    context.prove(spelling.continuous(region, function))
    context.apply("continuous_of_measurable", D=region, E=region, f=function, g=lam([x], x))


def almost_everywhere(context: Context, claim: Term, x: Term, usual: Sequence[Term], pointwise: Proof) -> Proof:
    """From a proof at each x that meets some conditions: known to hold almost everywhere, or leaving out a point."""
    region, holds = claim.args[0], claim.args[1](x)
    weaker = implies(and_(*usual), holds)
    proof = context.for_all(x, implies(region(x), weaker), pointwise)
    proof = context.cite("everywhere_is_almost_everywhere", proof, D=region, P=lam([x], weaker))
    for position, condition in enumerate(usual, 1):
        met, rest = lam([x], condition), lam([x], implies(and_(*usual[position:]), holds))
        if context.has(known := make("almost_all", region, met)):
            proof = context.cite("two_null_sets", proof, context.theorem(known), D=region, P=met, Q=rest)
        else:
            proof = context.cite("a_point_is_null", proof, D=region, P=rest, c=not_(condition).args[1])
    return proof


def almost_all(context: Context, claim: Term) -> Proof:
    """Everywhere but at the breaks. Over vectors, just for a condition that does not depend on the point."""
    (region, predicate, *shape), x = claim.args, fresh()
    if shape and (len(shape) > 1 or predicate.args[0].loose):
        raise Stuck
    if shape:
        values = {"d": shape[0], "D": side_of(region), "P": predicate.args[0]}
        premises = map(context.show, assumptions("constant_is_almost_everywhere", **values))
        return context.cite("constant_is_almost_everywhere", *premises, **values)
    exceptions = [ne(x, point) for point in breaks(predicate(x), x)]
    for usual in ([], exceptions) if exceptions else ([],):
        if pointwise := context.assuming(region(x), *usual).attempt(predicate(x), effort=usual == exceptions):
            return almost_everywhere(context, claim, x, usual, pointwise)
    raise Stuck
