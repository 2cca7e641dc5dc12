"""Derivatives of unknown functions: the rules of calculus, the mean value theorem and Taylor's."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from itertools import combinations, permutations
from math import factorial
from typing import Final, NamedTuple

from lemmacheck.checkers.asymptotics.branches import Rewriting
from lemmacheck.checkers.calculus.abstraction import by_arithmetic, is_plain
from lemmacheck.checkers.calculus.directions import along_a_line
from lemmacheck.checkers.calculus.instances import focus, instances, matches, properties, sites, smooth_functions
from lemmacheck.checkers.calculus.sizes import halves, outer_function
from lemmacheck.checkers.calculus.spelling import LINE, has_chords, has_slope
from lemmacheck.checkers.engine import views
from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.notions import call_arguments, calls, is_call, is_concrete
from lemmacheck.checkers.engine.proofs import Stuck
from lemmacheck.checkers.engine.shapes import gap, solved
from lemmacheck.checkers.kernel import analysis
from lemmacheck.checkers.kernel.normal import normal, polynomial
from lemmacheck.claims.core.calculus import derivative
from lemmacheck.claims.core.signature import BOOL, REAL
from lemmacheck.claims.core.terms import (
    ONE,
    ZERO,
    Term,
    absolute,
    add,
    conjuncts,
    eq,
    forall,
    fresh,
    iff,
    implies,
    lam,
    le,
    lt,
    make,
    not_,
    substitute,
)

_MAX_POINTS: Final = 3
_MAX_ORDER: Final = 5


def differentiate(context: Context, f: Term, point: Term) -> Term:
    """Proves a function on the whole line differentiable at a point, and that its derivative is the result."""
    return context.kept((differentiate, f, point), lambda: _differentiate(context, f, point))


def _differentiate(context: Context, f: Term, point: Term) -> Term:
    term, slope = views.unlabelled(f(x := fresh())), make("deriv", LINE, f, point)
    if is_concrete(term, frozenset([x])):
        value, smooth = (substitute(part, {x: point}) for part in derivative(term, x))
        context.prove(smooth)
        context.have(has_slope(f, point, value), analysis.differentiation(LINE, f, point), smooth)
    elif term.op == "apply" and (found := along_a_line(context, f, point)):
        value = found
    elif is_call(term) and [arg for arg in call_arguments(term) if x in arg.free] == [x]:
        focus(context, exists_ := has_slope(f, point, slope))
        if not context.has(exists_):
            raise Stuck
        # All that is known of a chosen antiderivative is its derivative.
        value = (term.args[0].op == "choice" and _known_value(slope, context.about("eq"))) or slope
        context.prove(eq(slope, value))
    elif pair := (term.args[0], add(*term.args[1:])) if term.op == "add" else halves(term):
        g, h = (lam([x], part) for part in pair)
        a, b = differentiate(context, g, point), differentiate(context, h, point)
        context.apply("derivative_of_sum" if term.op == "add" else "derivative_of_product", f=g, g=h, x=point, a=a, b=b)
        value = a + b if term.op == "add" else a * h(point) + g(point) * b
    else:
        g, inner = outer_function(term, frozenset([x]))
        a, b = differentiate(context, g, (h := lam([x], inner))(point)), differentiate(context, h, point)
        context.apply("derivative_of_composition", f=g, g=h, x=point, a=a, b=b)
        value = a * b
    return value


def _known_value(call: Term, formulas: Iterable[Term]) -> Term | None:
    values = (solved(gap(formula), normal(call), ZERO) for formula in formulas if formula.op == "eq")
    return next(filter(None, values), None)


def derivative_of(context: Context, f: Term) -> Term:
    """The same at every point."""
    x = context.variable()
    claim = has_slope(f, x, value := differentiate(context, f, x))
    context.generalise(forall([x], claim), [x], context.theorem(claim))
    context.generalise(forall([x], make("differentiable", LINE, f, x)), [x], context.theorem(claim))
    return lam([x], value)


def differentiable(context: Context, claim: Term) -> None:
    if claim.op == "named":
        return context.prove(claim.args[0])
    focus(context, claim)
    if not context.has(claim) and claim.args[0] is LINE:
        differentiate(context, *claim.args[1:])
    return None


def same(term: Term, other: Term) -> Term:
    return iff(term, other) if term.sort == BOOL else eq(term, other)


def simplified(context: Context, term: Term, solving: bool = False) -> Term:
    """With derivatives worked out, and the branches that the hypotheses decide. It is proved the `same`.

    If `solving`, the derivatives that are left get the values that differential equations give them.
    """
    rewriting, reasons = Rewriting(term), list[Term]()
    for call in reversed([call for call in calls(term) if call.op == "deriv" and call.args[0] is LINE]):
        with suppress(Stuck):
            if (value := differentiate(context, *call.args[1:])) is not call:
                rewriting.replace(call, value, context.theorem(eq(call, value)))

    def oracle(condition: Term) -> bool:
        for truth, case in ((True, condition), (False, not_(condition))) if is_plain(condition) else ():
            if context.can(case):
                reasons.append(case)
                return truth
        raise Stuck

    rewriting.choose_branches(None, oracle)
    for call in (call for call in calls(rewriting.term) if solving and call.op == "deriv"):
        focus(context, call)
        if known := _known_value(call, [*context.about("eq"), *instances(context, [call])]):
            rewriting.replace(call, known, context.theorem(eq(call, known)))
    context.have(same(term, rewriting.term), *reasons, *rewriting.premises(partial(same, rewriting.term)))
    return rewriting.term


def laws(context: Context, claim: Term, others: Sequence[Term]) -> list[Term]:
    """What calculus says of the calls in a claim, and of those that other formulas have."""
    found = list[Term]()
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
    if claim.op not in ("le", "lt", "eq") or not any(region is LINE for region, _ in smooth_functions(context)):
        raise Stuck
    known = [formula for formula in context.about("le", "lt", "eq") if any(calls(formula))]
    points = list(dict.fromkeys(point for call in calls(claim, *known) for point in call_arguments(call)))[:_MAX_POINTS]
    moving = (y for y in points if y.op == "var" and y.sort == REAL and y in claim.free)
    ways = [
        (lam([y], claim.args[1] - claim.args[0]), start, y) for y in moving for start in points if y not in start.free
    ]
    for margin, start, y in sorted(ways, key=lambda way: len(polynomial(way[0](way[1])))):
        with suppress(Stuck), context.tentatively():
            derivative_of(context, margin)
            *between_them, change = conjuncts(
                context.choose(context.apply("mean_value", D=LINE, f=margin, a=start, b=y))[1]
            )
            context.have(simpler := simplified(context, change, solving=True), change, same(change, simpler))
            if not context.has(claim):
                by_arithmetic(context, claim, [*between_them, simpler])
            return
    raise Stuck


class Remainder(NamedTuple):
    """Within the radius, `bound` says that the function `rest` is at most the constant times h to the degree."""

    rest: Term
    degree: int
    radius: Term
    constant: Term

    @property
    def bound(self) -> Term:
        small = le(absolute(self.rest(h := fresh())), self.constant * absolute(h**self.degree))
        return forall([h], implies(lt(absolute(h), self.radius), small))


def taylor(context: Context, f: Term, centre: Term) -> Remainder:
    """Taylor's theorem, as far as f is known to be smooth. A formula gets its tangent."""
    if is_concrete(f(h := fresh()), frozenset([h])):
        (value, slope), smooth = analysis.taylor_coefficients(f, centre, 2)
        context.have((rule := analysis.taylor_remainder(f, centre, 2)).formula, rule)
        context.prove(smooth)
        radius, holds = context.choose(context.without_guards(rule.formula))
        return Remainder(lam([h], f(centre + h) - value - slope * h), 2, radius, context.choose(holds)[0])
    derivatives = [f]
    with suppress(Stuck):
        while len(derivatives) <= _MAX_ORDER:
            derivatives.append(derivative_of(context, derivatives[-1]))
    steady = [known for known, _ in properties(context, derivatives[-1](h), "lipschitz")]
    if steady:
        radius, constant = ONE, absolute(steady[0].args[3])
    elif len(derivatives) == 1:
        raise Stuck
    else:
        constant = absolute(derivatives.pop()(centre)) + 1
        radius = context.choose(context.apply("change_near_a_point", f=derivatives[-1], c=centre))[0]
    for degree in range(1, len(derivatives) + 1):
        own = derivatives[-degree:]
        rest = lam([h], own[0](centre + h) - add(*(g(centre) * h**k / factorial(k) for k, g in enumerate(own))))
        if degree > 1:
            context.apply(
                "order_of_integral", R=rest, S=derivative_of(context, rest), n=degree - 1, r=radius, C=constant
            )
        context.prove((remainder := Remainder(rest, degree, radius, constant)).bound)
    return remainder
