"""Long sums: closed forms that telescope, and the growth of partial sums by Stolz and Cesaro."""

from contextlib import suppress

from lemmacheck.checkers.asymptotics.branches import Rewriting
from lemmacheck.checkers.asymptotics.eventually import Late
from lemmacheck.checkers.asymptotics.expander import ESTIMATORS, Estimate, Expander
from lemmacheck.checkers.asymptotics.germs import Germs, T, extended, with_germs
from lemmacheck.checkers.asymptotics.values import by_fact
from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.proofs import Proof, Stuck, conclusions, later
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.symbolic.antiderivatives import antidifference
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import (
    ONE,
    ZERO,
    Term,
    absolute,
    and_,
    conjuncts,
    eq,
    fresh,
    implies,
    lam,
    le,
    substitute,
    subterms,
)


def term_at_t(context: Context, terms: Term) -> Term:
    return extended(context, terms(k := fresh(INT)), k)


def telescoped(context: Context, low: Term, terms: Term, thorough: bool) -> tuple[Term, Proof]:
    """A sequence whose differences are the terms from `low` on, and the proof of that."""
    k = fresh(INT)
    primitive = lam([k], antidifference(context, normal(terms(k)), k, thorough))
    claim, in_range = eq(terms(k), primitive(k + 1) - primitive(k)), context.assuming(le(low, k))
    simpler = Rewriting(normal(claim))
    for base, exponent in (part.args for part in subterms(normal(terms(k))) if part.op == "pow" and not part.loose):
        if normal(substitute(exponent, {k: k + 1}) - exponent) is ONE and exponent.sort == INT:
            successor = in_range.cite("power_successor", in_range.show(le(0, exponent)), x=base, n=exponent)
            simpler.replace(normal(base ** (exponent + 1)), base * base**exponent, successor)
    return primitive, context.for_all(k, implies(le(low, k), claim), in_range.show(simpler.term), *simpler.premises())


def close_sums(context: Context, claim: Rewriting, k: Term) -> Term:
    """Gives closed forms to the sums whose length depends on k. They hold under the condition that is returned."""
    conditions = []
    for total in [part for part in subterms(normal(claim.term)) if part.op == "sum" and not part.loose]:
        low, high, terms = total.args
        with suppress(Stuck):
            if k in high.free - low.free:
                primitive, steps = telescoped(context, low, terms, thorough=False)
                fact = context.cite("telescoping_sum", steps, a=terms, G=primitive, low=low, high=high, c=ZERO, n=ONE)
                claim.term = normal(claim.term)
                claim.replace(total, primitive(high + 1) - primitive(low), fact)
                conditions.append(le(low, high + 1))
    return and_(*conditions)


def estimate(expander: Expander, total: Term) -> Estimate:
    """For a sum whose upper end alone moves."""
    context, (low, high, terms) = expander.context, total.args
    if expander.s in low.free | terms.free or expander.s not in high.free:
        raise Stuck

    def exceeds(bound: Term) -> Late:
        sign, late = expander.sign(expander.refined(high - bound))
        if sign <= 0:
            raise Stuck
        return late

    with suppress(Stuck):
        # Only a closed form can tell the limit of sums that converge.
        falls_fast = with_germs(context, lambda germs: germs.growth(term_at_t(context, terms) * T)) < 0
        primitive, steps = telescoped(context, low, terms, thorough=falls_fast and context.budget.effort > 0)
        fact = context.cite("telescoping_sum", steps, a=terms, G=primitive, low=low, high=high, c=ZERO, n=ONE)
        return Estimate(primitive(high + 1) - primitive(low), None, [exceeds(low - 2)], [fact])

    main, error, rises = with_germs(context, lambda germs: _comparison(germs, term_at_t(context, terms)))
    values = {"a": terms, "G": lam([T], main), "H": lam([T], error), "low": low, "n": ONE}
    (bounded,) = conclusions("stolz_cesaro", **values)
    constant, holds, proof = context.obtain(bounded.args[0], by_fact(context, "stolz_cesaro", rises.proof, **values))
    start, holds, proof = context.obtain(conjuncts(holds)[-1].args[0], proof)
    slack = constant * (1 + absolute(substitute(error, {T: high})))
    reasons = [proof, later(rules.instance, conjuncts(holds)[-1], high)]
    return Estimate(substitute(main, {T: high}), slack, [exceeds(start), exceeds(ZERO)], reasons)


def _comparison(germs: Germs, term: Term) -> tuple[Term, Term, Late]:
    """The leading term of the partial sums, a function of the order of their error, and that it increases."""

    def difference(f: Term) -> Term:
        return f - substitute(f, {T: T - 1})

    main = germs.accumulated(term) if germs.expansion(term).summands else ZERO
    rest = germs.expansion(term - difference(main))
    error = germs.accumulated(term - difference(main), unit=True) if rest.summands or rest.remainder else ZERO
    return main, error, germs.late(le(substitute(error, {T: T - 1}), error))


ESTIMATORS["sum"] = estimate
