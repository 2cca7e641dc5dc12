"""The product rule for independent draws: a few of them, or one for each index of a range."""

from itertools import combinations

from lemmacheck.checkers.engine.proofs import Proof, conclusions
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.probability.domination import is_likely
from lemmacheck.checkers.probability.means import (
    apart,
    exponent,
    factors_of,
    mean,
    of_equal,
    revalued,
    tidied,
    transported,
    way,
)
from lemmacheck.checkers.probability.null_sets import spread, surely
from lemmacheck.checkers.probability.seeds import Fold, as_universal, closed_splits, is_one_draw, over_seeds, unsplit
from lemmacheck.checkers.probability.space import Known, Space
from lemmacheck.claims.core.signature import BOOL, REAL
from lemmacheck.claims.core.terms import (
    ONE,
    ZERO,
    Term,
    add,
    between,
    eq,
    exp,
    function,
    iff,
    ite,
    lam,
    make,
    mul,
    not_,
)


@way(20)
def _of_one_draw(space: Space, term: Term) -> Known | None:
    if len(indices := closed_splits(term, space.u)) != 1:
        return None
    value, proof = mean(space, inner := unsplit(term, space.u))
    return Known(value, space.cite("mean_of_a_draw", proof, f=inner, a=value, i=indices[0]))


@way(130)
def _independent(space: Space, term: Term) -> Known | None:
    """A product of functions of different draws."""
    groups: dict[Term, list[Term]] = {}
    indices = {normal(k): k for k in closed_splits(term, space.u)}
    for atom, power in factors_of(space, term):
        if len(own := closed_splits(atom, space.u)) != 1 or not indices:
            return None
        groups.setdefault(indices[normal(own[0])], []).append(atom**power)

    def product(distinct: Space) -> Known:
        parts = {k: unsplit(mul(*factors), space.u) for k, factors in groups.items()}
        means = [mean(distinct, part) for part in parts.values()]
        return Known(mul(*(m.term for m in means)), distinct.side_by_side("independent_draws", parts, means))

    pairs = [(i, j) if j.op == "num" or i.op == "var" else (j, i) for i, j in combinations(groups, 2)]
    return apart(space, term, pairs, product) if groups else None


@way(140)
def _of_products(space: Space, term: Term) -> Known | None:
    """Products over all the draws, and exponentials of sums over them."""
    factors, index, u = factors_of(space, term), space.variable(term), space.u
    products = [atom for atom, power in factors if atom.op == "prod" for _ in range(int(power))]
    exponentials = [atom for atom, _ in factors if atom.op == "exp"]
    if not factors or any(atom.op not in ("prod", "exp") for atom, _ in factors):
        return None
    reasons = list[Proof]()

    def step(rest: Term, name: str, **values: Term) -> Term:
        old, new = conclusions(name, **values)[0].args
        law = rules.congruence(function([REAL], lambda x: eq(term, rest * x)), old, new)
        reasons.extend([space.cite(name, **values), law])
        return new

    if exponentials:
        if not (fold := over_seeds(add(*(atom.args[0] for atom in exponentials)), u, index)):
            return None
        values = {"a": lam([index], fold.entry), "low": fold.low, "high": fold.high}
        products.append(step(mul(*products), "exponential_of_sum", **values))
    whole = products.pop()
    while products:
        if (other := products.pop()).args[:2] != whole.args[:2] or whole.args[0] is not ONE:
            return None
        whole = step(mul(*products), "products_merged", u=whole.args[2], v=other.args[2], d=whole.args[1])
    low, high, body = whole.args
    if not is_one_draw(body(index), u, index):
        return None
    part = mean(space.assuming(between(low, index, high)), entry := unsplit(body(index), u))
    each = space.throughout(index, low, high, space.has_mean(entry, part.term), part.proof)
    proof = space.across("independent_draws", index, Fold(low, high, body(index)), part.term, each)
    known = Known(make("prod", low, high, lam([index], part.term)), proof)
    known = transported(space, term, whole, known, *reasons) if reasons else known
    if (logarithm := exponent(part.term)) is None:
        return tidied(space, term, known)
    back = space.cite("exponential_of_sum", a=lam([index], logarithm), low=low, high=high)
    return revalued(space, term, known, exp(make("sum", low, high, lam([index], logarithm))), back)


def _as_product(space: Space, term: Term, event: Term, fold: Fold, index: Term) -> Known | None:
    """For the indicator of an event, or of its opposite, that is almost surely what the fold asks at every index."""
    values = {"P": lam([index], fold.entry), "low": fold.low, "high": fold.high}
    indicator, product = conclusions("indicator_of_all", **values)[0].args
    if not is_likely(space, same := iff(event, indicator.args[0])):
        return None
    around = function([REAL], lambda x: x if event is term.args[0] else 1 - x)
    known = mean(space, other := around(product))
    laws = (
        rules.congruence(function([BOOL], lambda p: eq(term, around(ite(p, 1, 0)))), event, indicator.args[0]),
        rules.congruence(function([REAL], lambda x: eq(term, around(x))), indicator, product),
        space.cite("indicator_of_all", **values),
    )
    equal = spread(space, eq(term, other), [Known(same, surely(space, same))], *laws)
    return of_equal(space, term, other, known, equal)


@way(120)
def _of_all_events(space: Space, term: Term) -> Known | None:
    """That independent events all happen is a product of indicators."""
    if not space.integrates or term.op != "ite" or term.args[1:] != (ONE, ZERO):
        return None
    index = space.variable(term)
    for event in (term.args[0], not_(term.args[0])):
        fold = as_universal(event, space.u, index)
        if fold and is_one_draw(fold.entry, space.u, index) and (known := _as_product(space, term, event, fold, index)):
            return known
    return None
