"""Whether a function is continuous on a set: by its shape, and by its limits at the points where that says nothing."""

from contextlib import suppress
from fractions import Fraction
from typing import Final

from lemmacheck.checkers.asymptotics import limits, sequence_witnesses
from lemmacheck.checkers.asymptotics.limits import Way
from lemmacheck.checkers.calculus.spelling import LINE
from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.notions import is_limit
from lemmacheck.checkers.engine.proofs import Proof, Stuck, assumptions, later, law
from lemmacheck.checkers.kernel import analysis, rules
from lemmacheck.checkers.symbolic.breakpoints import breaks, rough_points
from lemmacheck.claims.core.calculus import derivative
from lemmacheck.claims.core.signature import REAL
from lemmacheck.claims.core.terms import (
    TRUE,
    ZERO,
    Term,
    conjuncts,
    eq,
    fresh,
    lam,
    make,
    ne,
    not_,
    num,
    substitute,
    uncurry,
)

_TOLERANCES: Final = (num(Fraction(1, 2)), num(Fraction(1, 100)))


def continuous(context: Context, labelled: Term) -> Proof:
    meaning, region, f = labelled.args
    if set(sorts := uncurry(f.sort)[0]) != {REAL}:
        raise Stuck
    point = [fresh() for _ in sorts]
    within, unbroken = context.assuming(region(*point)), analysis.continuous_where(f(*point), point)
    premises = [later(analysis.continuous_at, region, f, point)]
    x, joints = point[0], list[Term]()
    for c in breaks(f(x), x) if len(point) == 1 and unbroken is not TRUE and meaning.op == "forall" else ():
        if not context.attempt(substitute(unbroken, {x: c})) and context.attempt(region(c)):
            joints.append(c)
            premises += [_continuous_by_limit(context, region, f, c), later(rules.congruence, meaning.args[0], x, c)]
    premises.append(within.assuming(*(ne(x, c) for c in joints)).show(unbroken))

    return context.follows(labelled, context.for_each(meaning, point, *premises))


def accumulation(context: Context, region: Term, c: Term) -> Proof:
    return sequence_witnesses.again_and_again(context, analysis.accumulates(region, c), [Way(c, 1), Way(c, -1)])


def _continuous_by_limit(context: Context, region: Term, f: Term, c: Term) -> Proof:
    values = {"D": region, "f": f, "c": c, "y": c}
    (limit,) = filter(is_limit, assumptions("continuity_as_limit", **values))
    premises = context.show(region(c)), accumulation(context, region, c), limits.holds(context, limit)
    return context.cite("continuity_as_limit", *premises, **values)


def _beyond_some_tolerance(context: Context, denial: Term, along: list[Way] | None) -> Proof:
    """That there is an epsilon for which no delta will do."""
    for eps in _TOLERANCES if denial.op == "exists" else ():
        with suppress(Stuck):
            return context.exhibit(denial, eps, sequence_witnesses.again_and_again(context, denial.args[0](eps), along))
    raise Stuck


def discontinuous(context: Context, labelled: Term) -> Proof:
    (meaning, region, f), x = labelled.args, fresh()
    if uncurry(f.sort)[0] != [REAL] or (denial := not_(meaning)).op != "exists":
        raise Stuck
    for c in rough_points(f(x), x):
        with suppress(Stuck):
            inside = context.show(region(c), effort=0)
            jumps = _beyond_some_tolerance(context, conjuncts(denial.args[0](c))[-1], [Way(c, 1), Way(c, -1)])
            return context.exhibit(denial, c, inside, jumps)
    raise Stuck


def not_uniformly_continuous(context: Context, labelled: Term) -> Proof:
    return _beyond_some_tolerance(context, not_(labelled.args[0]), None)


def has_derivative(context: Context, term: Term, x: Term, slope: Term) -> list[Proof]:
    """Premises which give that a term on the whole line is differentiable at x, with that derivative."""
    value, smooth = derivative(term, x)
    f = lam([x], term)
    premises = [later(analysis.differentiation, LINE, f, x), context.show(smooth)]
    if value is not slope:
        same = law("equal_in_turn", make("deriv", LINE, f, x), value, ZERO, slope, ZERO)
        premises += [context.show(eq(value, slope)), same]
    return premises
