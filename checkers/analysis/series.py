"""Series and long sums: the p-test, closed forms that telescope, and the growth of partial sums."""

from contextlib import suppress
from typing import NamedTuple

from lemmacheck.checkers.analysis import classical, limits
from lemmacheck.checkers.analysis.branches import Rewriting
from lemmacheck.checkers.analysis.citing import by_fact
from lemmacheck.checkers.analysis.expanding import Expander
from lemmacheck.checkers.analysis.germs import Germs, T, extended, with_germs
from lemmacheck.checkers.analysis.integrals import Valued, limit_of, summable_above, unsummable_below
from lemmacheck.checkers.analysis.notions import is_limit
from lemmacheck.checkers.analysis.setting import (
    Proof,
    Setting,
    Stuck,
    assumptions,
    conclusions,
    later,
    remarked,
    replaced,
    rewriting,
)
from lemmacheck.checkers.analysis.suggestions import antidifference
from lemmacheck.checkers.analysis.tails import Late
from lemmacheck.checkers.analysis.zeros import whole_points
from lemmacheck.checkers.explaining import describe
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import (
    ONE,
    ZERO,
    Term,
    absolute,
    and_,
    conjuncts,
    disjuncts,
    eq,
    fresh,
    implies,
    lam,
    le,
    not_,
    substitute,
    subterms,
)


def _in_t(setting: Setting, terms: Term) -> Term:
    return extended(setting, terms(k := fresh(INT)), k)


def converges(setting: Setting, labelled: Term) -> Proof:
    _, low, terms = labelled.args
    with suppress(Stuck):
        p, q, passes = summable_above(setting, _in_t(setting, terms))
        proof = by_fact(setting, "series_p_test", passes, a=terms, low=low, p=p, q=q, n=ONE)
        return remarked(proof, lambda: f"The series of {describe(terms)} converges, by the p-test.")
    with suppress(Stuck):
        return _sparse(setting, low, terms)
    with suppress(Stuck):
        return _in_pairs(setting, low, terms)
    return classical.series(setting, low, terms)[1]


def _sparse(setting: Setting, low: Term, terms: Term) -> Proof:
    """For terms that are 0 unless some function of the index is whole, as its root is at the squares."""
    k, j = fresh(INT), fresh(INT)
    level, point = whole_points(terms(k), k, j)
    choices = [part for part in subterms(normal(terms(k))) if part.op == "ite" and not part.loose]
    if len(choices) != 1:
        raise Stuck
    dense = lam([k], replaced(normal(terms(k)), choices[0], ONE))
    values = {"a": terms, "b": lam([j], dense(point)), "c": lam([j], point), "low": low}
    each, finite = assumptions("sparse_series", **values)
    listed, in_range = disjuncts(each.args[0](k))[-1], setting.assuming(le(low, k))
    is_listed = in_range.show(implies(choices[0].args[0], and_(le(1, level), eq(k, substitute(point, {j: level})))))
    same = later(
        rules.congruence, lam([j], le(absolute(dense(k)), absolute(dense(j)))), k, substitute(point, {j: level})
    )
    premises = [is_listed, same, later(rules.instance, not_(listed), level), later(rules.unfolding, choices[0])]
    for value, claim in ((ZERO, lambda a: eq(a, 0)), (ONE, lambda a: le(absolute(a), absolute(values["b"](level))))):
        premises.append(rewriting(normal(terms(k)), choices[0], value, claim))
    return setting.cite("sparse_series", setting.for_each(each, [k], *premises), converges(setting, finite), **values)


def _in_pairs(setting: Setting, low: Term, terms: Term) -> Proof:
    values = {"a": terms, "low": low, "n": ONE}
    if not any(part.op in ("sin", "cos") or part is -ONE for part in subterms(terms)):
        raise Stuck
    pairs = Rewriting(terms(2 * (k := fresh(INT))) + terms(2 * k + 1))
    pairs.drop_periods()
    paired = lam([k], pairs.term)
    same = setting.for_all(
        k, eq(terms(2 * k) + terms(2 * k + 1), paired(k)), *pairs.premises(lambda v: eq(v, pairs.term))
    )
    p, q, passes = summable_above(setting, _in_t(setting, paired))
    proof = by_fact(setting, "series_in_pairs", passes, same, b=paired, p=p, q=q, **values)
    return remarked(proof, lambda: f"The series of {describe(terms)} converges, by the p-test on pairs of its terms.")


def diverges(setting: Setting, labelled: Term) -> Proof:
    (_, low, terms), k = labelled.args, fresh(INT)
    smooth = _in_t(setting, terms)
    p, q = with_germs(setting, lambda germs: unsummable_below(germs, smooth))
    values = {"a": terms, "low": low, "p": p, "q": q, "n": ONE}
    *signs, large = assumptions("series_p_test_diverges", **values)
    is_large, nonnegative = limits.holds(setting, large), setting.assuming(le(low, k)).show(le(0, terms(k)))
    premises = [setting.for_each(part, [k], nonnegative) for part in signs]
    proof = setting.cite("series_p_test_diverges", is_large, *premises, **values)
    return remarked(proof, lambda: f"The series of {describe(terms)} diverges, by the p-test.")


def _telescoped(setting: Setting, low: Term, terms: Term, thorough: bool) -> tuple[Term, Proof]:
    """A sequence whose differences are the terms from `low` on, and the proof of that."""
    k = fresh(INT)
    primitive = lam([k], antidifference(setting, normal(terms(k)), k, thorough))
    claim, in_range = eq(terms(k), primitive(k + 1) - primitive(k)), setting.assuming(le(low, k))
    simpler = Rewriting(normal(claim))
    for base, exponent in (part.args for part in subterms(normal(terms(k))) if part.op == "pow" and not part.loose):
        if normal(substitute(exponent, {k: k + 1}) - exponent) is ONE and exponent.sort == INT:
            successor = in_range.cite("power_successor", in_range.show(le(0, exponent)), x=base, n=exponent)
            simpler.replace(normal(base ** (exponent + 1)), base * base**exponent, successor)
    return primitive, setting.for_all(k, implies(le(low, k), claim), in_range.show(simpler.term), *simpler.premises())


def value(setting: Setting, series: Term) -> Valued:
    low, terms = series.args
    with suppress(Stuck):
        return Valued(*classical.series(setting, low, terms))
    primitive, steps = _telescoped(setting, low, terms, thorough=setting.budget.effort > 0)
    limit = limit_of(setting, _in_t(setting, primitive))
    values = {"a": terms, "G": primitive, "low": low, "high": low, "c": limit, "n": ONE}
    (tends,) = (not_(p) for p in conclusions("telescoping_sum", **values)[-1].args if is_limit(not_(p)))
    total, fact = normal(limit - primitive(low)), setting.cite("telescoping_sum", steps, **values)
    proof = setting.follows(eq(series, total), fact, limits.holds(setting, tends))
    return Valued(
        total, remarked(proof, lambda: f"The series telescopes, as the differences of {describe(primitive)}.")
    )


def close_sums(setting: Setting, claim: Rewriting, k: Term) -> Term:
    """Gives closed forms to the sums whose length depends on k. They hold under the condition that is returned."""
    conditions = []
    for total in [part for part in subterms(normal(claim.term)) if part.op == "sum" and not part.loose]:
        low, high, terms = total.args
        with suppress(Stuck):
            if k in high.free - low.free:
                primitive, steps = _telescoped(setting, low, terms, thorough=False)
                fact = setting.cite("telescoping_sum", steps, a=terms, G=primitive, low=low, high=high, c=ZERO, n=ONE)
                claim.term = normal(claim.term)
                claim.replace(total, primitive(high + 1) - primitive(low), fact)
                conditions.append(le(low, high + 1))
    return and_(*conditions)


class Estimate(NamedTuple):
    """A sum is eventually within `slack` of `main`, or equal to it if there is no slack."""

    main: Term
    slack: Term | None
    lates: list[Late]
    reasons: list[Proof]


def estimate(expander: Expander, total: Term) -> Estimate:
    """For a sum whose upper end alone moves."""
    setting, (low, high, terms) = expander.setting, total.args
    if expander.s in low.free | terms.free or expander.s not in high.free:
        raise Stuck

    def exceeds(bound: Term) -> Late:
        sign, late = expander.sign(expander.refined(high - bound))
        if sign <= 0:
            raise Stuck
        return late

    with suppress(Stuck):
        # Only a closed form can tell the limit of sums that converge.
        falls_fast = with_germs(setting, lambda germs: germs.growth(_in_t(setting, terms) * T)) < 0
        primitive, steps = _telescoped(setting, low, terms, thorough=falls_fast and setting.budget.effort > 0)
        fact = setting.cite("telescoping_sum", steps, a=terms, G=primitive, low=low, high=high, c=ZERO, n=ONE)
        return Estimate(primitive(high + 1) - primitive(low), None, [exceeds(low - 2)], [fact])

    main, error, rises = with_germs(setting, lambda germs: _comparison(germs, _in_t(setting, terms)))
    values = {"a": terms, "G": lam([T], main), "H": lam([T], error), "low": low, "n": ONE}
    (bounded,) = conclusions("stolz_cesaro", **values)
    constant, holds, proof = setting.obtain(bounded.args[0], by_fact(setting, "stolz_cesaro", rises.proof, **values))
    start, holds, proof = setting.obtain(conjuncts(holds)[-1].args[0], proof)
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
