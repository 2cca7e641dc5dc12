"""Derivatives at the points where calculus gives none: at kinks and at the ends of a domain."""

from contextlib import suppress

from lemmacheck.checkers.asymptotics import limits, sequence_witnesses
from lemmacheck.checkers.asymptotics.germs import T, with_germs
from lemmacheck.checkers.asymptotics.limits import Way
from lemmacheck.checkers.asymptotics.values import Valued
from lemmacheck.checkers.calculus.continuity import accumulation
from lemmacheck.checkers.calculus.integrals import limit_of
from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.derived import rewriting
from lemmacheck.checkers.engine.notions import is_limit
from lemmacheck.checkers.engine.proofs import Proof, Stuck, later, law, specialised
from lemmacheck.checkers.kernel import analysis, library, rules
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.symbolic.breakpoints import breaks, rough_points
from lemmacheck.claims.core.binders import opened
from lemmacheck.claims.core.calculus import derivative
from lemmacheck.claims.core.signature import REAL
from lemmacheck.claims.core.terms import (
    TRUE,
    Term,
    and_,
    conjuncts,
    eq,
    fresh,
    lam,
    lt,
    make,
    not_,
    or_,
    substitute,
    subterms,
)


def _definition(context: Context, atom: Term, slope: Term) -> tuple[Term, Proof]:
    """That the difference quotient tends to the slope, and the proof that this says what the derivative is."""
    region, f, c = atom.args
    values = {"D": region, "f": f, "c": c, "d": slope, "y": c}
    statement = library.statement("derivative_as_limit")
    limit = next(part for part in subterms(statement.conclusion) if is_limit(part) and not part.loose)
    limit = substitute(limit, {statement.givens[name].variables[0]: value for name, value in values.items()})
    premises = context.show(region(c), effort=0), accumulation(context, region, c)
    return limit, context.cite("derivative_as_limit", *premises, **values)


def _one_sided(context: Context, atom: Term) -> Term:
    """A guess at the derivative, from the first side that lies in the set."""
    region, f, c = atom.args
    for way in (Way(c, 1), Way(c, -1)):
        if with_germs(context, lambda germs: germs.attempt(region(way.at(T)))):  # noqa: B023
            return limit_of(context, (f(way.at(T)) - f(c)) * way.side * T)
    raise Stuck


def value(context: Context, atom: Term) -> Valued:
    """The proof gives differentiability too."""
    limit, definition = _definition(context, atom, slope := _one_sided(context, atom))
    claim = and_(make("differentiable", *atom.args), eq(make("deriv", *atom.args), slope))
    return Valued(slope, context.follows(claim, definition, limits.holds(context, limit)))


def differentiable(context: Context, atom: Term) -> Proof:
    """Calculus has dealt with the smooth points, so a variable point is one of a few."""
    (region, f, point), x = atom.args, fresh()
    if point.op != "var":
        return value(context, atom).proof
    if derivative(normal(f)(x), x).smooth is TRUE and region(x) is TRUE:
        return later(analysis.differentiation, region, normal(f), point)
    candidates = breaks(and_(region(x), lt(0, f(x))), x)
    joints = [c for c in candidates if not context.attempt(not_(eq(point, c)))]
    if not (is_a_joint := context.attempt(or_(*(eq(point, c) for c in joints)), effort=1)):
        context.search.doubts += sorted(
            (v for v in f.free if v.sort == REAL), key=hash
        )  # One that is 0 may flatten it.
        raise Stuck
    premises, at = [is_a_joint], lam([x], make(atom.op, region, f, x))
    for c in joints:
        premises += [value(context.assuming(eq(point, c)), at(c)).proof, later(rules.congruence, at, point, c)]
    return context.follows(atom, *premises)


def not_differentiable(context: Context, atom: Term) -> Proof:
    """The difference quotient tends to no number: not to its limit from one side, if it has one, nor to any other."""
    slope, actual = fresh(), make("deriv", *atom.args)
    limit = _definition(context, atom, slope)[0]
    try:
        guess = _one_sided(context, atom)
    except Stuck:
        cases = [sequence_witnesses.fails(context, limit)]
    else:
        cases = [sequence_witnesses.fails(context, substitute(limit, {slope: guess})), rewriting(limit, slope, guess)]
        cases += [
            sequence_witnesses.fails(context.assuming(side), limit) for side in (lt(slope, guess), lt(guess, slope))
        ]
        cases.append(law("trichotomy", slope - guess))
    fails = specialised(context.follows(not_(limit), *cases), [slope], [actual])
    return context.follows(not_(atom), fails, _definition(context, atom, actual)[1])


def kink(context: Context, existential: Term) -> Proof:
    """That a function fails to be differentiable somewhere."""
    x, body = opened(existential.args[0])
    *others, denial = conjuncts(body)
    if not_(denial).op != "differentiable" or not_(denial).args[2] is not x:
        raise Stuck
    f = not_(denial).args[1]
    for c in rough_points(f(x), x):
        with suppress(Stuck):
            is_rough = context.show(substitute(and_(*others), {x: c}), effort=0)
            fails = not_differentiable(context, substitute(not_(denial), {x: c}))
            return context.exhibit(existential, c, is_rough, fails)
    raise Stuck
