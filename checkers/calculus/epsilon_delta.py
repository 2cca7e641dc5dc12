"""Epsilon-delta arguments. A tolerance is handed down a term, and each leaf answers with a radius.

There is no law for sums or products: the kernel knows where each operator is continuous.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from lemmacheck.checkers.calculus.derivatives import simplified
from lemmacheck.checkers.calculus.instances import properties
from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.notions import is_call, is_concrete, kind, meaning, next_quantifier
from lemmacheck.checkers.engine.proofs import Stuck, required
from lemmacheck.checkers.kernel import Rejected, analysis, rules
from lemmacheck.claims.core.signature import REAL, IllSorted, fits
from lemmacheck.claims.core.terms import (
    ONE,
    TRUE,
    Term,
    absolute,
    add,
    conjuncts,
    disjuncts,
    eq,
    fresh,
    function,
    lam,
    lt,
    make,
    minimum,
    not_,
    rebuild,
    sqrt,
)


class Limit(NamedTuple):
    """`within` arranges for the term to come closer to the value than a tolerance, which must be proved positive."""

    term: Term
    value: Term
    within: Callable[[Term], object]


def close(term: Term, value: Term, tolerance: Term) -> Term:
    return lt(absolute(term - value), tolerance)


class Approach:
    """Variables on their way to a centre, or with none to infinity. `reach` is their distance from it, or their size.

    `near` assumes that they are within each radius that has been asked for so far.
    """

    def __init__(self, context: Context, variables: list[Term], allowed: Term, centre: list[Term], reach: Term) -> None:
        self.context, self.variables, self.moving, self.centre = context, variables, frozenset(variables), centre
        self.near, self._reach = context.assuming(allowed), reach
        self._radii: dict[Term, None] = {}
        self._limits: dict[Term, Limit | None] = {}

    def require(self, radius: Term) -> None:
        self.context.prove(lt(0, radius))
        self._radii[radius] = None
        self.near = self.near.assuming(lt(self._reach, radius) if self.centre else lt(radius, self._reach))

    def conclude(self, existential: Term, proved: Term) -> None:
        """That some radius will do for what `near` has proved."""
        (radius, *others), premises = self._radii or [ONE], [self.near.theorem(proved)]
        for other in others:
            premises.append(self.context.theorem(self.context.apply("common_radius", a=radius, b=other, d=self._reach)))
            radius = minimum(radius, other) if self.centre else radius + other
        self.context.generalise(conjuncts(existential.args[0](radius))[-1], self.variables, *premises)
        self.context.take(existential, radius)

    def opened(self, proved: Term, *values: Term) -> tuple[Term, Term]:
        """The number that a formula says exists at these values, and what holds of it. Nothing is learnt of it."""
        if (existential := meaning(self.at(self.context, proved, *values))).op != "exists":
            raise Stuck
        value, holds, proof = self.context.obtain(existential, self.context.theorem(existential))
        self.context.have(holds, proof)
        return value, conjuncts(holds)[-1]

    @staticmethod
    def at(context: Context, universal: Term, *point: Term) -> Term:
        return context.detach(context.specialise(universal, *point))

    def limit(self, term: Term) -> Limit:
        if term.free.isdisjoint(self.moving):
            return Limit(term, term, lambda _: None)
        if term not in self._limits:
            self._limits[term] = None
            for method in self.methods():
                with suppress(Stuck, Rejected, IllSorted):
                    self._limits[term] = method(term)
                    break
        if (found := self._limits[term]) is None:
            raise Stuck
        return found

    def methods(self) -> list[Callable[[Term], Limit]]:
        return [self._of_formula, self._of_call, self._of_operator, self._of_derivative]

    def restated(self, limit: Limit, term: Term, value: Term) -> Limit:
        """For an equal term, or an equal value."""
        self.context.prove(same_value := eq(limit.value, value))
        self.near.prove(same_term := eq(limit.term, term))

        def within(tolerance: Term) -> None:
            limit.within(tolerance)
            is_small = function([REAL], lambda error: lt(absolute(error), tolerance))
            law = rules.congruence(is_small, limit.term - limit.value, term - value)
            self.near.have(is_small(term - value), is_small(limit.term - limit.value), same_value, same_term, law)

        return Limit(term, value, within)

    def _of_formula(self, term: Term) -> Limit:
        if not self.centre or not is_concrete(term, self.moving):
            raise Stuck
        if term not in self.moving:
            return self._through(lam(self.variables, term), self.variables)
        value = self.centre[self.variables.index(term)]

        def within(tolerance: Term) -> None:
            self.require(tolerance)
            self.near.prove(close(term, value, tolerance))

        return Limit(term, value, within)

    def _of_operator(self, term: Term) -> Limit:
        if term.op == "named" and kind(term) != "sup":
            return self.limit(term.args[0])
        if term.op in ("add", "mul") and len(term.args) > 2:
            # The parts that are written out stay together, since they may have a limit only so.
            plain = [part for part in term.args if is_concrete(part, self.moving)] or [term.args[0]]
            term = make(term.op, make(term.op, *plain), make(term.op, *(p for p in term.args if p not in plain)))
        names = {arg: fresh() for arg in term.args if arg.free & self.moving}
        if is_call(term) or term.op == "named" or not all(fits(arg.sort, REAL) for arg in names):
            raise Stuck
        operator = lam(list(names.values()), rebuild(term, [names.get(arg, arg) for arg in term.args]))
        return self._through(operator, list(names))

    def _through(self, operator: Term, point: list[Term]) -> Limit:
        values = [self.limit(x).value for x in point]
        rule = analysis.continuous_at(lam([fresh() for _ in point], TRUE), operator, values)
        if rule.formula is TRUE:
            raise Stuck
        self.context.have(rule.formula, rule)
        return self._composed(operator, point, self.context.detach(rule.formula))

    def _of_call(self, term: Term) -> Limit:
        for known, point in properties(self.context, term, "continuous", "uniformly_continuous"):
            with suppress(Stuck):
                if known.free.isdisjoint(self.moving):
                    self.context.prove(known.args[1](*(values := [self.limit(x).value for x in point])))
                    if kind(known) == "continuous":
                        return self._composed(known.args[2], point, self.at(self.context, known, *values))
                    return self._composed(known.args[2], point, known, *values)
        raise Stuck

    def _of_derivative(self, term: Term) -> Limit:
        """As calculus gives it, or a differential equation."""
        if term.op != "deriv":
            raise Stuck
        return self.restated(limit := self.limit(simplified(self.near, term, solving=True)), term, limit.value)

    def _composed(self, f: Term, point: list[Term], modulus: Term, *first: Term) -> Limit:
        """`modulus` gives a radius for each tolerance. Within it, f is near its value, which may be named `first`."""
        limits, is_plain = list(map(self.limit, point)), point == self.variables and bool(self.centre)
        if len(point) > 2 and not is_plain:
            raise Stuck

        def within(tolerance: Term) -> None:
            radius, universal = self.opened(modulus, tolerance)
            if is_plain:
                self.require(radius)
            else:
                for limit in limits:
                    limit.within(radius / len(limits))
                if len(limits) == 2:
                    a, b = (limit.value - limit.term for limit in limits)
                    self.near.detach(self.context.apply("small_pair", a=a, b=b, d=radius))
            self.at(self.near, universal, *first, *point)

        return Limit(f(*point), f(*(limit.value for limit in limits)), within)


def for_each_tolerance(context: Context, claim: Term, prove: Callable[[Context, Term, Term], object]) -> None:
    """`prove` gets a context in which the tolerance is positive, the tolerance, and the `exists` to show."""
    if (universal := meaning(claim)).op != "forall":
        raise Stuck
    *guards, existential = disjuncts(universal.args[0](eps := context.variable()))
    inner = context.assuming(*map(not_, guards))
    if meaning(existential).op != "exists":
        raise Stuck
    prove(inner, eps, meaning(existential))
    context.generalise(claim, [eps], inner.theorem(existential))


def continuous(context: Context, labelled: Term) -> None:
    _, region, f = labelled.args
    centre, point, claim = context.point(region), context.point(region), meaning(labelled)
    if any(x.sort != REAL for x in point):
        raise Stuck
    offsets = [a - b for a, b in zip(centre, point, strict=True)]
    distance = absolute(offsets[0]) if len(offsets) == 1 else sqrt(add(*(offset**2 for offset in offsets)))

    def at_centre(inner: Context, eps: Term, existential: Term) -> None:
        approach = Approach(inner, point, region(*point), centre, distance)
        approach.restated(limit := approach.limit(f(*point)), limit.term, f(*centre)).within(eps)
        approach.conclude(existential, close(f(*point), f(*centre), eps))

    for x in centre:
        universal = required(next_quantifier(claim))
        claim = disjuncts(universal.args[0](x))[-1]
    for_each_tolerance(there := context.assuming(region(*centre)), claim, at_centre)
    context.generalise(labelled, centre, there.theorem(claim))
