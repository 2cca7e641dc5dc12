"""The fundamental theorem of calculus for unknown functions: an integral is the change of an antiderivative.

Antiderivatives are found by parts and by substitution. What is left gets one that is chosen, and is the same each time.
"""

from contextlib import suppress
from itertools import pairwise, permutations
from typing import Final

from lemmacheck.checkers.asymptotics.branches import Rewriting
from lemmacheck.checkers.asymptotics.values import settle
from lemmacheck.checkers.calculus.abstraction import by_arithmetic, plain_context
from lemmacheck.checkers.calculus.derivatives import derivative_of, differentiate, same, simplified
from lemmacheck.checkers.calculus.sizes import outer_function
from lemmacheck.checkers.calculus.spelling import LINE, closed_interval, ends
from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.notions import calls, is_call, is_concrete, parts, unknowns
from lemmacheck.checkers.engine.proofs import Stuck
from lemmacheck.checkers.engine.shapes import coefficients, fixed_and_moving, replaced
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.kernel.normal import normal, polynomial
from lemmacheck.checkers.kernel.polynomial import Monomial, Polynomial, monomial, monomial_term
from lemmacheck.checkers.rules.abbreviations import folded
from lemmacheck.checkers.symbolic.antiderivatives import from_table
from lemmacheck.checkers.symbolic.breakpoints import breaks
from lemmacheck.claims.core.signature import INT, REAL, arrow
from lemmacheck.claims.core.terms import (
    TRUE,
    ZERO,
    Term,
    add,
    and_,
    between,
    conjuncts,
    eq,
    forall,
    fresh,
    function,
    implies,
    ite,
    lam,
    le,
    make,
    maximum,
    substitute,
    subterms,
)

_MAX_STEPS: Final = 12


def _rank(call: Term | None) -> tuple[int, int]:
    """Higher derivatives go first, and chosen functions last. Parts always lower the rank, so they come to an end."""
    if call is None or not is_call(call):
        return -2, 0
    if call.op == "apply":
        return -1 if call.args[0].op == "choice" else 0, call.args[0].digest
    order, name = _rank(call.args[1](call.args[2]))
    return order + 1, name


def _leader(term: Term, x: Term) -> Term | None:
    return max((call for call in calls(term) if x in call.free), key=_rank, default=None)


def _chosen(context: Context, term: Term, x: Term) -> Term:
    if is_concrete(term, frozenset([x])) and (primitive := from_table(term, x)):
        return primitive
    if is_call(term) and len(line := coefficients(term.args[-1], x) or []) == 2 and term.args[-1] is not x:
        outer, inner = outer_function(term, frozenset([x]))
        return substitute(_chosen(context, outer(x), x), {x: inner}) / line[1]
    law = context.apply("antiderivative_exists", f=lam([x], term))
    return context.choose(normal(conjuncts(law)[-1]))[0](x)


def _by_parts(context: Context, factors: Monomial, x: Term) -> Term | None:
    """A term whose derivative is the monomial, but for some of lower rank."""
    top = _leader(monomial_term(factors), x)
    if top is None or top.op != "deriv" or top.args[2] is not x or (top, 1) not in factors:
        return None
    below, others, y = normal(top.args[1](x)), monomial_term(monomial([*factors, (top, -1)])), context.variable()
    if x not in (outer := replaced(others, {below: y})).free:
        return substitute(antiderivative(context, outer, y), {y: below})
    if _leader(below * others, x) is not below or not (primitive := from_table(outer, y)):
        return None
    return substitute(primitive, {y: below})


def antiderivative(context: Context, term: Term, x: Term, inside: Term = TRUE) -> Term:
    """A guess, for the x that meet a condition."""
    pieces, rest = list[Term](), polynomial(term)
    for _ in range(_MAX_STEPS):
        if not rest:
            return add(*pieces)
        factors, coefficient = max(rest, key=lambda part: _rank(_leader(monomial_term(part[0]), x)))
        fixed, moving = fixed_and_moving(factors, x)
        weight = coefficient * monomial_term(fixed)
        if piece := _by_parts(context, moving, x):
            rest -= polynomial(weight * differentiate(context.assuming(inside), lam([x], piece), x))
        else:
            piece = _chosen(context, monomial_term(moving), x)
            rest -= Polynomial([(factors, coefficient)])
        pieces.append(weight * piece)
    raise Stuck


def _in_two_parts(context: Context, f: Term, low: Term, middle: Term, high: Term) -> Term:
    marks = function([INT], lambda k: ite(le(k, 0), low, ite(le(k, 1), middle, high)))
    context.apply("integral_in_cells", f=f, t=marks, first=1, last=2, a=low, b=high)
    spans = (low, high), (low, middle), (middle, high)
    whole, first, second = (make("integral", closed_interval(*span), f) for span in spans)
    return eq(whole, first + second)


def by_additivity(context: Context, claim: Term) -> None:
    """For integrals of one function over adjacent intervals."""
    totals, x, laws = (p for p in parts(normal(claim)) if p.op == "integral" and not p.loose), fresh(), []
    spans = [(total.args[1], *ends(total.args[0](x), x)) for total in totals if len(total.args) == 2]
    for (f, low, middle), (g, start, high) in permutations(spans, 2):
        with suppress(Stuck):
            if f is g and low and middle and start and high and normal(middle) is normal(start):
                laws.append(_in_two_parts(context, f, low, middle, high))
    if laws:
        by_arithmetic(context, claim, laws)


def evaluate_integral(context: Context, total: Term) -> Term:
    """The proved value of an integral: of a formula, or over a closed interval."""
    if not unknowns(total):
        value, proof = settle(plain := plain_context(context, total), total)
        context.have(eq(total, value), proof, *plain.hypotheses)
        return value
    (region, f, *shape), x = total.args, context.variable()
    low, high = (None, None) if shape else ends(region(x), x)
    if not low or not high:
        raise Stuck
    term = simplified(context.assuming(region(x)), f(x))
    for kink in breaks(term, x):
        if not any(normal(kink - end) is ZERO for end in (low, high)) and context.can(between(low, kink, high)):
            first, second = _in_two_parts(context, f, low, kink, high).args[1].args
            a, b = evaluate_integral(context, first), evaluate_integral(context, second)
            context.apply("equal_in_turn", whole=total, first=first, second=second, a=a, b=b)
            return a + b
    is_slope = term.op == "deriv" and term.args[2] is x
    domain, whole = term.args[:2] if is_slope else (LINE, lam([x], antiderivative(context, term, x, region(x))))
    inside, slope = context.assuming(region(x)), make("deriv", domain, whole, x)
    for first, second in pairwise([slope if is_slope else differentiate(inside, whole, x), term, f(x)]):
        inside.prove(eq(first, second))
        inside.apply("equal_in_turn", whole=slope, first=first, second=0, a=second, b=0)
    inside.prove(claim := and_(domain(x), make("differentiable", domain, whole, x), eq(slope, f(x))))
    context.generalise(forall([x], implies(region(x), claim)), [x], inside.theorem(claim))
    context.apply("integral_of_derivative", E=domain, F=whole, f=f, a=low, b=high)
    return whole(high) - whole(low)


def with_moving_ends(formula: Term) -> list[Term]:
    """The unknown functions that it integrates between bound variables."""
    totals = (part for part in subterms(formula) if part.op == "integral" and part.loose and len(part.args) == 2)
    return list(dict.fromkeys(f for _, f in (total.args for total in totals) if not f.loose and unknowns(f)))


def restated(context: Context, formula: Term) -> Term:
    """With antiderivatives in the place of those integrals, under any binders. It is proved the `same`."""
    if not (integrands := with_moving_ends(formula)):
        return formula
    f, (a, b), name = integrands[0], (context.variable() for _ in "ab"), fresh(arrow([REAL, REAL], REAL))
    whole = lam([a], antiderivative(context, f(a), a))
    derivative_of(context, whole)
    context.apply("integral_between", F=whole, f=f, a=a, b=b)
    total, value = make("integral", closed_interval(a, b), f), whole(maximum(a, b)) - whole(a)
    context.generalise(always := forall([a, b], eq(total, value)), [a, b], context.theorem(eq(total, value)))
    around = lam([name], folded(formula, lam([a, b], total), name))
    if f in with_moving_ends(simpler := around(lam([a, b], value))):
        raise Stuck
    law, simplest = rules.congruence(around, lam([a, b], total), lam([a, b], value)), restated(context, simpler)
    context.have(same(formula, simplest), always, law, same(simpler, simplest))
    return simplest


def evaluated(context: Context, formula: Term) -> Term:
    """With the values of all its integrals. It is proved the `same`."""
    rewriting = Rewriting(normal(simpler := restated(context, formula)))
    for total in [part for part in parts(rewriting.term) if part.op == "integral" and not part.loose][::-1]:
        if total in parts(rewriting.term):
            rewriting.replace(total, value := evaluate_integral(context, total), context.theorem(eq(total, value)))
    simplest = simplified(context, rewriting.term)
    reasons = same(formula, simpler), same(rewriting.term, simplest), *rewriting.premises()
    context.have(same(formula, simplest), *reasons)
    return simplest
