"""Measurability, and what holds almost everywhere."""

from contextlib import suppress

from lemmacheck.checkers.calculus import spelling
from lemmacheck.checkers.calculus.instances import properties
from lemmacheck.checkers.calculus.totals import space_of
from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.notions import MONOTONE, kind
from lemmacheck.checkers.engine.proofs import Stuck
from lemmacheck.checkers.kernel import analysis
from lemmacheck.claims.core.terms import (
    TRUE,
    Term,
    absolute,
    conjuncts,
    disjuncts,
    lam,
    le,
    not_,
    or_,
)


def almost_all(context: Context, claim: Term) -> None:
    space, holds = space_of(context, claim)
    space.within.prove(holds)
    space.spread(holds)


def essentially_bounded(context: Context, claim: Term) -> None:
    body = claim.args[0](bound := context.variable(claim.args[0].data))
    if body.op != "almost_all":
        raise Stuck
    space, holds = space_of(context, body)
    if holds.op != "le" or holds.args[1] is not bound:
        raise Stuck
    found = space.sizes.bound(holds.args[0])
    space.spread(le(absolute(holds.args[0]), found))
    context.take(claim, found)


def measurable(context: Context, claim: Term) -> None:
    """The kernel reduces it to the calls of unknown functions."""
    closure = analysis.measurability(claim)
    needed = not_(or_(*(case for case in disjuncts(closure.formula) if case is not claim)))
    if closure.formula is not TRUE and claim not in conjuncts(needed):
        context.prove(needed)
        context.have(claim, closure, needed)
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
