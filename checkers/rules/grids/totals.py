"""Evaluates a sum over a grid, monomial by monomial: a sum of products is a product of sums.

The work is done for any numbering of the points, as the facts have it, so that no digits are ever normalised.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Final

from lemmacheck.checkers import facts
from lemmacheck.checkers.engine import views
from lemmacheck.checkers.engine.derived import combined, trichotomy
from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.proofs import Proof, assumptions, conclusions, instance, later, specialised
from lemmacheck.checkers.engine.shapes import closed_parts, fixed_and_moving, replaced
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.kernel.normal import normal, polynomial
from lemmacheck.checkers.kernel.polynomial import Monomial, Polynomial, monomial_term
from lemmacheck.checkers.rules.congruence import Change, Replacement
from lemmacheck.checkers.rules.grids.numbering import Grid, read
from lemmacheck.checkers.rules.guards.entry import scope_of
from lemmacheck.checkers.rules.rewriting import simplifier_of
from lemmacheck.claims.core.signature import INT, REAL, Arrow
from lemmacheck.claims.core.terms import (
    ONE,
    ZERO,
    Term,
    add,
    and_,
    between,
    disjuncts,
    eq,
    fresh,
    function,
    implies,
    ite,
    lam,
    le,
    log,
    make,
    mul,
    ne,
    not_,
    or_,
    substitute,
    subterms,
    var,
)

#: The codes of a point's entries; the table of them for all points; and the number of points, by dimension.
_POINT: Final = var("%point", Arrow(INT, INT))
_TABLE: Final = var("%table", Arrow(INT, _POINT.sort))
_SIZES: Final = var("%sizes", Arrow(INT, INT))


def _as_one(goal: Goal, total: Term) -> Change | None:
    proof = total.args[2].free and goal.is_likely(eq(total, 1)) and goal.holds(eq(total, 1))
    return Change(ONE, [proof]) if proof else None


def _as_power(goal: Goal, product: Term) -> Change | None:
    low, high, body = product.args
    if (factor := normal(body).args[0]).loose or not (counted := goal.holds(le(low - 1, high))):
        return None
    return Change(factor ** normal(high - low + 1), [counted, instance("constant_terms", c=factor, low=low, high=high)])


def _counted(goal: Goal, total: Term) -> Change | None:
    simpler = simplifier_of(goal.context).number(total)
    return Change(simpler.result, simpler.theorems) if simpler.theorems else None


#: Weights often add up to 1, and are often the same at every position.
_TIDYING: Final = (
    Replacement(lambda part: part.op == "sum", _as_one),
    Replacement(lambda part: part.op == "prod", _as_power, widens=True),
)


def _reads(term: Term) -> list[Term]:
    return [part for part in subterms(term) if part.op == "apply" and part.args[0] is _POINT]


def _is_inner_sum(atom: Term) -> bool:
    return atom.op == "sum" and _POINT not in atom.args[0].free | atom.args[1].free


def _divided(goal: Goal, equation: Term, scales: Sequence[Term], *proofs: Proof) -> Change:
    """The total, from `known = scales * total`."""
    (known, product), inverse = equation.args, mul(*(1 / scale for scale in scales))
    left = total = product.args[-1]
    cofactors, reasons = {equation: polynomial(-inverse)}, list(proofs)
    for scale in scales:
        unit = eq(ONE, scale / scale)
        cofactors[unit] = cofactors.get(unit, Polynomial()) + polynomial(left)
        reasons += [goal.require(ne(scale, 0)), instance("reciprocal", x=scale)]
        left = left * scale / scale
    return Change(known * inverse, [*reasons, later(combined, total, known * inverse, cofactors)])


class _Totals:
    """Each `Change` is of the sum of a term in the point. Its reasons may assume that the table numbers the grid."""

    def __init__(self, grid: Grid) -> None:
        self._d, self._last = grid.dimension, _SIZES(grid.dimension) - 1
        self._names = {"X": _TABLE, "T": _SIZES, "low": grid.low, "high": grid.high, "d": grid.dimension}
        self.numbering = and_(*assumptions("grid_product", **self._names))

    def total(self, entry: Term) -> Term:
        return make("sum", ZERO, self._last, function([INT], lambda k: substitute(entry, {_POINT: _TABLE(k)})))

    def _chained(self, goal: Goal, terms: Sequence[Term], reasons: Sequence[Proof]) -> Change:
        """The last term, where the reasons show that each equals the next."""
        equals = function([REAL], lambda y: eq(terms[0], y))
        links = [later(rules.congruence, equals, *link) for link in pairwise(terms[1:])]
        return Change(terms[-1], [goal.context.assuming(self.numbering).follows(equals(terms[-1]), *reasons, *links)])

    def _equal_terms(self, goal: Goal, old: Term, new: Term, index: Term, *proofs: Proof) -> list[Proof]:
        """That two sums are equal, from proofs that their terms at the index are."""
        low, high, a = old.args
        each = implies(between(low, index, high), eq(a(index), new.args[2](index)))
        throughout = goal.context.assuming(self.numbering).for_all(index, each, *proofs)
        return [throughout, instance("equal_terms", a=a, b=new.args[2], low=low, high=high)]

    def of_two_valued(self, goal: Goal, entry: Term) -> Change | None:
        """The binomial distribution: any function of a count, or of a sum of signs or bits, under equal weights."""
        low, high, j, s = self._names["low"], self._names["high"], goal.variable(INT, entry), fresh()
        folds = [part for part in closed_parts(entry) if part.op in ("sum", "prod") and _POINT in part.free]
        terms = {fold.op: lam([j], replaced(fold.args[2](i := fresh(INT)), {_POINT(i): j})) for fold in folds}
        g = lam([s], replaced(entry, {fold: s if fold.op == "sum" else ONE for fold in folds}))
        if "sum" not in terms or len(terms) < len(folds) or not facts.available("grid_binomial"):
            return None
        h, u = terms["sum"], terms.get("prod", lam([j], ONE))
        a, b = h(j).args[1:] if h(j).op == "ite" else (h(high), h(low))
        if _POINT in g.free or not (h.free | u.free | a.free | b.free) <= entry.free - {_POINT} | low.free | high.free:
            return None
        values = self._names | {"u": u, "h": h, "g": g, "a": a, "b": b}
        (equation,), two_valued = conclusions("grid_binomial", **values), assumptions("grid_binomial", **values)[-1]
        unit = [] if "prod" in terms else [instance("products_merged", u=u, v=u, d=self._d)]
        weight = ONE if "prod" in terms else make("prod", ONE, self._d, u)
        if normal(equation.args[0]) is not normal(weight * self.total(entry)) or not (met := goal.holds(two_valued)):
            return None
        unweighted = later(
            rules.congruence, function([REAL], lambda w: eq(w * self.total(entry), equation.args[1])), weight, ONE
        )
        reasons = [met, *unit, unweighted, instance("grid_binomial", **values)]
        masses = Replacement(lambda part: part.op == "sum" and part.args[:2] == (low, high), _counted, widens=True)
        tidier = masses.within(goal, equation.args[1]) or Change(equation.args[1])
        return self._chained(
            goal,
            [self.total(entry), equation.args[1], tidier.result],
            [*reasons, *tidier.reasons, goal.require(le(0, self._d))],
        )

    def of(self, goal: Goal, entry: Term) -> Change | None:
        results, cofactors, reasons = [], dict[Term, Polynomial](), list[Proof]()
        for factors, coefficient in polynomial(entry):
            goal.budget.check()
            fixed, inside = fixed_and_moving(factors, _POINT)
            outside = Polynomial([(fixed, coefficient)])
            if not (change := self._of_sum(goal, inside) or self._of_product(goal, inside)):
                return None
            equation = eq(self.total(monomial_term(inside)), change.result)
            cofactors[equation] = cofactors.get(equation, Polynomial()) + outside
            results.append(outside.term() * change.result)
            reasons += change.reasons
        return Change(add(*results), [*reasons, later(combined, self.total(entry), add(*results), cofactors)])

    def _of_sum(self, goal: Goal, factors: Monomial) -> Change | None:
        """A factor that is a sum goes outside."""
        if not (inner := next((atom for atom, _ in factors if _is_inner_sum(atom)), None)):
            return None
        (low, high, body), whole = inner.args, monomial_term(factors)
        rest, index = mul(*(atom ** (e - (atom is inner)) for atom, e in factors)), goal.variable(INT, whole, self._d)
        if not (change := self.of(goal.assuming(between(low, index, high)), rest * body(index))):
            return None
        old, new = (make("sum", low, high, lam([index], t)) for t in (self.total(rest * body(index)), change.result))
        a = function([INT], lambda k: substitute(body, {_POINT: _TABLE(k)}))
        ends = {"first": ZERO, "last": self._last, "low": low, "high": high}
        exchange = instance("weighted_sums_commute", w=self.total(rest).args[2], a=a, **ends)
        reasons = [exchange, *self._equal_terms(goal, old, new, index, *change.reasons)]
        tidier, why = scope_of(goal.context).rewritten(new)
        return self._chained(goal, [self.total(whole), old, new, tidier], [*reasons, *why])

    def _merged(self, factor: Term, weights: Term) -> tuple[Term, Proof] | None:
        """That the product of the weights takes in a factor which has a part for each position."""
        index, positions, values = fresh(INT), (ONE, normal(self._d)), {"u": weights, "d": self._d}
        exponent = views.as_one_sum(normal(log(factor))) if "exp" in (factor.op, factor.args[0].op) else None
        if factor.op == "prod" and factor.args[:2] == positions:
            name, part, values["v"] = "products_merged", 0, factor.args[2]
        elif exponent and exponent.args[:2] == positions:
            name, part, values["v"] = "products_merged", 1, exponent.args[2]
        elif factor.op == "ite" and factor.args[0].op == "forall" and factor.args[0].args[0].data == INT:
            outside = disjuncts(normal(not_(between(1, index, self._d))))
            cases = disjuncts(normal(factor.args[0].args[0](index)))
            if not set(outside) <= set(cases):
                return None
            name, part, values["P"] = (
                "product_of_indicators",
                0,
                lam([index], or_(*(c for c in cases if c not in outside))),
            )
        else:
            return None
        equation = conclusions(name, **values)[part]
        is_local = set(_reads(equation.args[1].args[2](index))) <= {_POINT(index)}
        return (equation, instance(name, **values)) if is_local else None

    def _of_product(self, goal: Goal, factors: Monomial) -> Change | None:
        """Product weights, times a function of at most two entries."""
        whole, weights, k = monomial_term(factors), function([INT], lambda _: ONE), fresh(INT)
        spread = [factor for factor in factors if any(entry.loose for entry in _reads(factor[0]))]
        rest = monomial_term(tuple(factor for factor in factors if factor not in spread))
        waiting = [part for atom, e in spread for part in ([atom**e] if atom.op == "exp" else [atom] * int(e))]
        cofactors = {eq(ONE, make("prod", ONE, self._d, weights)): polynomial(whole)}
        laws = [instance("products_merged", u=weights, v=weights, d=self._d)]
        while waiting:
            if not (found := self._merged(waiting.pop(), weights)):
                return None
            weights, cofactors[found[0]] = found[0].args[1].args[2], polynomial(mul(rest, *waiting))
            laws.append(found[1])
        w = function([INT, INT], lambda i, j: replaced(weights(i), {_POINT(i): j}))
        if not (change := self._weighted(goal, w, rest)):
            return None
        weighted = make("prod", ONE, self._d, weights) * rest
        same = (specialised(law, [_POINT], [_TABLE(k)]) for law in [*laws, later(combined, whole, weighted, cofactors)])
        totals = [self.total(whole), self.total(weighted), change.result]
        reasons = [*self._equal_terms(goal, totals[0], totals[1], k, *same), *change.reasons]
        for tidying in _TIDYING:
            if tidier := tidying.within(goal, totals[-1]):
                totals.append(tidier.result)
                reasons += tidier.reasons
        return self._chained(goal, totals, reasons)

    def _weighted(self, goal: Goal, w: Term, rest: Term) -> Change | None:
        if not (entries := _reads(rest)):
            values = self._names | {"w": w}
            return Change(conclusions("grid_product", **values)[0].args[1], [instance("grid_product", **values)])
        (a, b), holes = (entry.args[1] for entry in (entries[0], entries[-1])), [fresh(INT), fresh(INT)]
        pair = lam(holes, replaced(rest, {entries[-1]: holes[1], entries[0]: holes[0]}))
        if _POINT in pair.free | a.free | b.free:
            return None
        inside = goal.require(and_(between(1, a, self._d), between(1, b, self._d)))

        def marginal(name: str, **own: Term) -> Change:
            values = self._names | own | {"w": w}
            scales = [make("sum", values["low"], values["high"], w(own[key])) for key in "ab" if key in own]
            return _divided(goal, conclusions(name, **values)[0], scales, inside, instance(name, **values))

        same = marginal("grid_marginal", g=function([INT], lambda j: pair(j, j)), a=a)
        if a is b:
            return same
        rising = marginal("grid_pair", G=pair, a=a, b=b)
        falling = marginal("grid_pair", G=lam(holes[::-1], pair(*holes)), a=b, b=a)
        weight = make("prod", ONE, self._d, function([INT], lambda i: w(i, _POINT(i))))
        total = function([INT], lambda k: self.total(weight * pair(_POINT(a), _POINT(k))))
        result = ite(eq(a, b), same.result, rising.result)
        equals = function([REAL], lambda y: eq(total(b), y))
        cases = [
            later(trichotomy, a, b),
            later(rules.unfolding, result),
            later(rules.congruence, function([INT], lambda k: eq(total(k), same.result)), a, b),
            *(later(rules.congruence, equals, result, case.result) for case in (same, rising)),
        ]
        return Change(result, [*same.reasons, *rising.reasons, *falling.reasons, *cases])


def evaluated(goal: Goal, total: Term) -> Change | None:
    if not (found := read(total)):
        return None
    grid, totals = found.grid, _Totals(found.grid)
    entry = found.summand(grid.decoded(_POINT))
    if not (change := totals.of(goal, entry) or totals.of_two_valued(goal, entry)):
        return None
    general = goal.context.assuming(totals.numbering).follows(eq(totals.total(entry), change.result), *change.reasons)
    return Change(
        change.result, [specialised(general, [_TABLE, _SIZES], [grid.codes, grid.sizes]), *grid.is_numbered(goal)]
    )
