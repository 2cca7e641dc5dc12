"""Derivatives of unknown functions: the rules of calculus, the mean value theorem and the fundamental theorem."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations, permutations
from typing import Final

from lemmacheck.checkers.calculus.abstraction import by_arithmetic, from_formulas
from lemmacheck.checkers.calculus.instances import focus, matches, sites
from lemmacheck.checkers.calculus.sizes import halves, outer_function
from lemmacheck.checkers.calculus.spelling import ends, has_chords
from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.notions import call_arguments, calls, is_call, is_concrete, parts
from lemmacheck.checkers.engine.proofs import Stuck
from lemmacheck.checkers.engine.shapes import abstracted
from lemmacheck.checkers.kernel import analysis
from lemmacheck.checkers.kernel.normal import normal, polynomial
from lemmacheck.checkers.kernel.polynomial import monomial, monomial_term
from lemmacheck.claims.core.calculus import derivative
from lemmacheck.claims.core.signature import REAL
from lemmacheck.claims.core.terms import (
    TRUE,
    ZERO,
    Term,
    add,
    and_,
    conjuncts,
    eq,
    forall,
    fresh,
    implies,
    lam,
    le,
    make,
    num,
    substitute,
)

_LINE: Final = lam([fresh()], TRUE)
_MAX_POINTS: Final = 3
_MAX_PARTS: Final = 6


def _slope_of(function: Term, point: Term) -> Term:
    return make("deriv", _LINE, function, point)


def differentiate(context: Context, function: Term, point: Term) -> Term:
    """Proves a function on the whole line differentiable at a point, and that its derivative is the result."""
    term = function(x := fresh())
    exists_, slope = make("differentiable", _LINE, function, point), _slope_of(function, point)
    if is_concrete(term, frozenset([x])):
        value, smooth = (substitute(part, {x: point}) for part in derivative(term, x))
        context.prove(smooth)
        context.have(and_(exists_, eq(slope, value)), analysis.differentiation(_LINE, function, point), smooth)
        return value
    if term.op == "named":
        return differentiate(context, lam([x], term.args[0]), point)
    if is_call(term) and [arg for arg in call_arguments(term) if x in arg.free] == [x]:
        focus(context, exists_)
        if not context.has(exists_):
            raise Stuck
        return slope
    if pair := (term.args[0], add(*term.args[1:])) if term.op == "add" else halves(term):
        f, g = (lam([x], part) for part in pair)
        df, dg, places = differentiate(context, f, point), differentiate(context, g, point), (point, point)
        law = context.apply("sum_and_product_rules", f=f, g=g, x=point)
        value = df + dg if term.op == "add" else df * g(point) + f(point) * dg
    else:
        f, inner = _outer_call(term, x) if is_call(term) else outer_function(term, frozenset([x]))
        places = (g := lam([x], inner))(point), point
        df, dg = differentiate(context, f, places[0]), differentiate(context, g, point)
        law, value = context.apply("chain_rule", f=f, g=g, x=point), df * dg
    own = [part for part in conjuncts(law) if part.op == "eq" and normal(part.args[0]) is normal(slope)]
    from_formulas(context, eq(slope, value), [*own, eq(_slope_of(f, places[0]), df), eq(_slope_of(g, point), dg)])
    return value


def _outer_call(call: Term, x: Term) -> tuple[Term, Term]:
    *fixed, inner = call.args
    if any(x in part.free for part in fixed):
        raise Stuck
    return lam([y := fresh()], make(call.op, *fixed, y)), inner


def differentiable(context: Context, claim: Term) -> None:
    if claim.op == "named":
        return context.prove(claim.args[0])
    focus(context, claim)
    if not context.has(claim) and claim.args[0] is _LINE:
        differentiate(context, *claim.args[1:])
    return None


def _evaluations(context: Context, claim: Term) -> Iterator[Term]:
    for call in calls(claim):
        if call.op == "deriv" and call.args[0] is _LINE:
            with suppress(Stuck):
                if (value := differentiate(context, *call.args[1:])) is not call:
                    yield eq(call, value)


def smooth_functions(context: Context) -> Iterator[tuple[Term, Term]]:
    """The domain and the function of each that is known to be differentiable throughout."""
    found = []
    for universal in context.about("forall"):
        found += [part.args[:2] for part in parts(universal) if part.op == "differentiable" and part.args[2].loose]
    return ((region, f) for region, f in dict.fromkeys(found) if not region.loose and not f.loose)


def laws(context: Context, claim: Term, others: Sequence[Term]) -> list[Term]:
    """What calculus says of the calls in a claim, and of those that other formulas have."""
    found = list(_evaluations(context, claim))
    for region, f in smooth_functions(context):
        slope = lam([x := fresh()], make("deriv", region, f, x))
        points = list(dict.fromkeys([*matches(f, sites(claim)), *matches(f, sites(*others))]))[:_MAX_POINTS]
        centres = matches(slope, sites(claim, *found, *others))
        curved = any(normal(g) is normal(slope) for _, g in smooth_functions(context))
        if curved and len(points) == _MAX_POINTS and not centres:
            centres = [point for point in points if point.args][:1]
        wanted = [("taylor_lagrange", a, b) for a, b in permutations(points, 2) if curved and a in centres]
        for name, a, b in wanted or [("mean_value", a, b) for a, b in combinations(points, 2)]:
            with suppress(Stuck):
                found += conjuncts(context.choose(context.apply(name, D=region, f=f, a=a, b=b))[1])
        if any(known.op == "forall" and has_chords(known) for known in context.known) or any(context.about("convex")):
            with suppress(Stuck):
                context.learn(context.apply("convex_derivatives", D=region, f=f))
    return found


def by_slope(context: Context, claim: Term) -> None:
    """The mean value theorem for the claim's own margin, between a variable and a point where that is known."""
    if claim.op not in ("le", "lt", "eq") or not any(region is _LINE for region, _ in smooth_functions(context)):
        raise Stuck
    known = [formula for formula in context.about("le", "lt", "eq") if any(calls(formula))]
    points = list(dict.fromkeys(point for call in calls(claim, *known) for point in call_arguments(call)))[:_MAX_POINTS]
    for y, start in permutations(points, 2):
        if y.op == "var" and y.sort == REAL and y in claim.free and y not in start.free:
            with suppress(Stuck), context.tentatively():
                margin, x = lam([y], claim.args[1] - claim.args[0]), context.variable()
                differentiate(context, margin, x)
                smooth = make("differentiable", _LINE, margin, x)
                context.generalise(forall([x], smooth), [x], context.theorem(smooth))
                c, holds = context.choose(context.apply("mean_value", D=_LINE, f=margin, a=start, b=y))
                slope = eq(_slope_of(margin, c), differentiate(context, margin, c))
                by_arithmetic(context, claim, [*conjuncts(holds), slope])
                return
    raise Stuck


def _order(call: Term) -> int:
    return 1 + _order(call.args[1](fresh())) if call.op == "deriv" else 0


def _formally(term: Term, x: Term) -> Term:
    """The derivative, if each call is at x itself."""
    names = {call: fresh() for call in calls(term) if x in call.free}
    plain = term
    for call, name in names.items():
        plain = abstracted(plain, call)(name)
    region = next((call.args[0] for call in names if call.op == "deriv"), _LINE)
    slopes = [derivative(plain, name).value * make("deriv", region, lam([x], call), x) for call, name in names.items()]
    return substitute(add(derivative(plain, x).value, *slopes), {name: call for call, name in names.items()})


def _primitive(term: Term, x: Term) -> tuple[Term, Term]:
    """Integration by parts, while a derivative is left: a term, and what its derivative lacks of the given one."""
    primitive, rest = ZERO, normal(term)
    for _ in range(_MAX_PARTS):
        options = [
            (atom, factors, coefficient)
            for factors, coefficient in polynomial(rest)
            for atom, power in factors
            if atom.op == "deriv" and atom.args[2] is x and power == 1
        ]
        if not options:
            return primitive, rest
        top, factors, coefficient = max(options, key=lambda option: _order(option[0]))
        below = top.args[1](x)
        scale = num(coefficient / (dict(factors).get(normal(below), 0) + 1))
        piece = scale * monomial_term(monomial([*factors, (top, -1)])) * below
        primitive, rest = primitive + piece, normal(rest - _formally(piece, x))
    raise Stuck


def evaluate_integral(context: Context, total: Term) -> Term:
    """An equation for an integral over a closed interval, by the fundamental theorem."""
    (region, function), x = total.args, context.variable()
    (low, high), term = ends(region(x), x), function(x)
    if not low or not high or not any(call.op == "deriv" for call in calls(term)):
        raise Stuck
    inside = context.assuming(region(x))
    primitive, rest = _primitive(_without_kinks(inside, term, x), x)
    if rest is not ZERO:
        raise Stuck
    domain, whole = next(call.args[0] for call in calls(term) if call.op == "deriv"), lam([x], normal(primitive))
    slope = make("deriv", domain, whole, x)
    steps = [eq(slope, differentiate(inside, whole, x))] if domain is _LINE else []
    by_arithmetic(inside, eq(slope, term), steps)
    inside.prove(claim := and_(domain(x), make("differentiable", domain, whole, x), eq(slope, term)))
    context.generalise(forall([x], implies(region(x), claim)), [x], inside.theorem(claim))
    return conjuncts(context.apply("integral_of_derivative", E=domain, F=whole, f=function, a=low, b=high))[-1]


def _without_kinks(context: Context, term: Term, x: Term) -> Term:
    for size in (part for part in parts(term) if part.op == "abs" and is_concrete(part, frozenset([x]))):
        for sign in (1, -1):
            if not size.loose and context.can(le(0, sign * size.args[0])):
                term = abstracted(term, size)(sign * size.args[0])
                break
    return term
