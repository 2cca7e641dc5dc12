"""Limits and orders of growth of terms in unknown functions, from the limits and the series that are known."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import combinations

from lemmacheck.checkers.calculus import spelling
from lemmacheck.checkers.calculus.abstraction import as_concrete, by_arithmetic
from lemmacheck.checkers.calculus.epsilon_delta import Approach, Limit, close, for_each_tolerance
from lemmacheck.checkers.calculus.instances import envelopes, focus, instances, placings
from lemmacheck.checkers.calculus.sizes import Sizes
from lemmacheck.checkers.calculus.spelling import ends
from lemmacheck.checkers.calculus.totals import Integrals, Series
from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.notions import calls, is_call, is_concrete, kind, meaning, parts, unknowns
from lemmacheck.checkers.engine.proofs import Stuck
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.claims.core.signature import INT, REAL
from lemmacheck.claims.core.terms import (
    ONE,
    TRUE,
    ZERO,
    Term,
    absolute,
    add,
    and_,
    ceil,
    conjuncts,
    disjuncts,
    eq,
    fresh,
    lam,
    le,
    lt,
    make,
    minimum,
    mul,
    not_,
    substitute,
)


def beyond(radii: list[Term]) -> Term:
    """Past every radius, with room for a shifted or halved index."""
    return 2 * add(ONE, ONE, *map(absolute, dict.fromkeys(radii)))


class Tendency(Approach):
    """One variable on its way to a point or to infinity, as the label of a limit says."""

    def __init__(self, context: Context, labelled: Term) -> None:
        self._where, (self._region, self._point) = labelled.data.split(" at ")[1], labelled.args[1:3]
        self._far = not self._where.startswith("point")
        if len(variables := context.point(self._region)) != 1:
            raise Stuck
        (self.x,) = variables
        self._low = ends(self._region(self.x), self.x)[0] if self.x.sort == INT and self._where == "inf" else None
        self._tried: set[Term] = set()
        radii = [
            make("choice", meaning(known).args[0])
            for known in context.about("eventually")
            if known.data == "eventually at inf"
        ]
        late = and_(*(lt(radius, self.x) for radius in radii if self._where == "inf"))
        super().__init__(context, variables, and_(self._region(self.x), late), [] if self._far else [self._point])
        if late is not TRUE:
            self.radii += radii
            self.steps.append(lambda near: near.prove(late))

    def radius(self) -> Term:
        return beyond(self.radii) if self._far else super().radius()

    def methods(self) -> list[Callable[[Term], Limit]]:
        known = [self._assumed, self._concrete, self._partial_sum, self._term_of_series]
        return [*known, self._average, *super().methods(), self._squeezed, self._integral]

    def _by(self, known: Term, point: Term) -> Limit:
        """From a proved limit, of which the term is the value at a point that goes the same way."""

        def within(tolerance: Term) -> None:
            radius, universal = self.opened(known, tolerance)
            self.radii.append(radius)
            self.applying(universal, point)

        return Limit(known.args[4](point) if kind(known) == "tends" else make("series", *known.args[1:]), within)

    def _sources(self) -> Iterator[Term]:
        for known in self.context.about("tends"):
            if known.data == f"tends at {self._where}" and known.args[2] is self._point and self.x not in known.free:
                yield known

    def _assumed(self, term: Term) -> Limit:
        focus(self.context, term)
        for known in self._sources():
            own = [[self.x]] if known.args[3].data in (REAL, self.x.sort) else []
            for (point,) in (*own, *placings(known.args[3], term)):
                if normal(known.args[3](point)) is normal(term):
                    return self._by(known, point)
        raise Stuck

    def _proving(self, term: Term, value: Term) -> Limit:
        claim = spelling.tends_at_infinity(self._region, lam([self.x], term), value)
        self.context.prove(claim)
        return self._by(claim, self.x)

    def _concrete(self, term: Term) -> Limit:
        for value in (ZERO, ONE) if self._where == "inf" and is_concrete(term, self.moving) else ():
            if term is not self.x and not any(part.op == "sum" and unknowns(part) for part in parts(term)):
                with suppress(Stuck):
                    as_concrete(self.context, spelling.tends_at_infinity(self._region, lam([self.x], term), value))
                    return self._proving(term, value)
        raise Stuck

    def _partial_sum(self, term: Term) -> Limit:
        if term.op != "sum" or self._where != "inf" or self.x in term.args[0].free | term.args[2].free:
            raise Stuck
        series = Series(self.context, term.args[0])
        self.context.prove(converges := series.finite(term.args[2](series.x)))
        return self._by(converges, term.args[1])

    def _term_of_series(self, term: Term) -> Limit:
        for known in self.context.about("converges") if self._where == "inf" else ():
            for (n,) in placings(known.args[2], term):
                return self._between_sums(known.args[1], known.args[2], n)
        raise Stuck

    def _between_sums(self, low: Term, terms: Term, n: Term) -> Limit:
        """A term is the difference of two partial sums."""
        limit = self.of_sum(make("sum", low, n, terms) - make("sum", low, n - 1, terms))

        def within(tolerance: Term) -> None:
            limit.within(tolerance)
            self.radii.append(low)
            self.steps.append(lambda near: near.apply("small_term", f=terms, low=low, n=n, eps=tolerance))

        return Limit(ZERO, within)

    def _average(self, term: Term) -> Limit:
        """A partial sum over a sequence that grows without bound."""
        total = next((part for part in term.args if part.op == "sum" and part.args[1] is self.x), None)
        if term.op != "mul" or total is None or self._low is None or self.x in total.args[2].free:
            raise Stuck
        b = lam([self.x], 1 / mul(*(part for part in term.args if part is not total)))
        ratio = normal(total.args[2](self.x) / (b(self.x) - b(self.x - 1)))
        law = self.context.apply(
            "ratio_of_increments", a=total.args[2], b=normal(b), low=total.args[0], c=self.limit(ratio).value, n=1
        )
        return self._by(law, self.x)

    def enclosed(self, term: Term, value: Term) -> Limit:
        """The squeeze theorem: by a known bound on the error, or by the sizes of all that is known to vanish."""
        if (error := normal(term - value)) in self._tried:
            raise Stuck
        self._tried.add(error)
        for envelope in (*envelopes(self.inside, error), *self._uniform(term), *self._vanishing()):
            with suppress(Stuck):
                if normal((limit := self.limit(envelope)).value) is ZERO:
                    self.inside.prove(le(absolute(term - value), absolute(envelope)))
                    return self.squeezed(term, value, ONE, envelope, limit)
        raise Stuck

    def _uniform(self, term: Term) -> Iterator[Term]:
        """The bounds on what a supremum runs over that are the same at every point."""
        if kind(term) == "sup" and term.op == "named":
            point = self.context.point(term.args[1])
            found = envelopes(self.inside.assuming(term.args[1](*point)), term.args[2](*point))
            yield from (envelope for envelope in found if envelope.free.isdisjoint(point))

    def _vanishing(self) -> Iterator[Term]:
        errors = [known.args[3](self.x) - known.args[4](self.x) for known in self._sources()]
        errors += [known.args[2](self.x) for known in self.context.about("converges") if self.x.sort == INT]
        if errors:
            yield add(*map(absolute, errors))
            yield add(*(absolute(e) + absolute(e) ** (ONE / 2) for e in errors))

    def _squeezed(self, term: Term) -> Limit:
        if not is_call(term):
            raise Stuck
        return self.enclosed(term, ZERO)

    def _integral(self, term: Term) -> Limit:
        if term.op != "integral" or len(term.args) > 2 or self._low is None or self.x in term.args[0].free:
            raise Stuck
        space = Integrals(self.context, term.args[0])
        integrand, n = term.args[1](space.x), self.x
        there = self.context.assuming(space.inside)
        pointwise = Tendency(there, spelling.tends_at_infinity(self._region, lam([n], integrand), ZERO))
        value = pointwise.value(substitute(integrand, {n: pointwise.x}))
        values = {"D": space.place, "f": lam([n, space.x], integrand), "h": lam([space.x], value), "low": self._low}
        for envelope in self._dominating(space, integrand):
            with suppress(Stuck):
                law = self.context.apply("dominated_convergence", g=lam([space.x], envelope), n=self._low, **values)
                return self._with_value(self._by(conjuncts(law)[-1], n), term, value)
        raise Stuck

    def _dominating(self, space: Integrals, integrand: Term) -> Iterator[Term]:
        both = self.inside.assuming(space.inside)
        yield from (envelope for envelope in envelopes(both, integrand) if self.x not in envelope.free)
        with suppress(Stuck):
            sizes = Sizes(self.context, [self.x, space.x], and_(self._region(self.x), space.inside), both)
            yield sizes.bound(integrand)

    def _with_value(self, limit: Limit, term: Term, pointwise: Term) -> Limit:
        if normal(pointwise) is ZERO:
            self.context.learn(self.context.apply("integral_of_zero", D=term.args[0], f=limit.value.args[1]))
        return limit

    def value(self, term: Term) -> Term:
        """The limit. For a member of a family of functions, it may be another function that it is known to be near."""
        with suppress(Stuck):
            return self.limit(term).value
        nearby = calls(*instances(self.inside, [term]))
        for other in (call for call in nearby if self.x not in call.free):
            with suppress(Stuck):
                return self.enclosed(term, other).value
        raise Stuck


def tends(context: Context, labelled: Term) -> None:
    def by_parts(inner: Context, eps: Term, existential: Term) -> None:
        tendency = Tendency(inner, labelled)
        term, target = (part(tendency.x) for part in labelled.args[3:5])
        limit = None
        with suppress(Stuck):
            found = tendency.limit(term)
            inner.prove(eq(found.value, target))
            limit = found
        limit = limit or tendency.enclosed(term, target)
        limit.within(eps)
        tendency.deducing(close(term, target, eps), close(term, limit.value, eps), eq(limit.value, target))
        tendency.conclude(existential, [tendency.x])

    for_each_tolerance(context, labelled, by_parts)


def little_o(context: Context, labelled: Term) -> None:
    """The ratio tends to 0."""

    def by_ratio(inner: Context, eps: Term, existential: Term) -> None:
        tendency = Tendency(inner, labelled)
        term, scale = (part(tendency.x) for part in labelled.args[3:5])
        limit = tendency.limit(ratio := normal(term / scale))
        inner.prove(eq(limit.value, 0))
        limit.within(eps)
        small = le(absolute(term), eps * absolute(scale))
        tendency.steps.append(lambda near: by_arithmetic(near, small, [close(ratio, limit.value, eps)]))
        tendency.conclude(existential, [tendency.x])

    for_each_tolerance(context, labelled, by_ratio)


def big_o(context: Context, labelled: Term) -> None:
    """A ratio that has a limit is bounded."""
    tendency = Tendency(context, labelled)
    term, scale = (part(tendency.x) for part in labelled.args[3:5])
    limit = tendency.limit(ratio := normal(term / scale))
    limit.within(ONE)
    constant = absolute(limit.value) + 1
    below = le(absolute(term), constant * absolute(scale))
    tendency.steps.append(lambda near: by_arithmetic(near, below, [close(ratio, limit.value, ONE)]))
    tendency.conclude(meaning(conjuncts(meaning(labelled).args[0](constant))[-1]), [tendency.x])
    context.take(meaning(labelled), constant)


# Without following the shape of a term


def _needs_tolerance(formula: Term) -> bool:
    universal = meaning(formula)
    if universal.op != "forall" or universal.args[0].data != REAL:
        return False
    *guards, last = disjuncts(universal.args[0](eps := fresh()))
    return guards == [le(eps, 0)] and meaning(last).op == "exists"


def open_limits(context: Context, claim: Term, tolerance: Term) -> None:
    """Learns what each known limit of the claim's functions says at one tolerance."""
    for known in list(context.known):
        if unknowns(known) & unknowns(claim) and _needs_tolerance(known) and kind(known) != "uniformly_continuous":
            context.learn(context.detach(context.specialise(known, tolerance)))


def _thresholds(context: Context) -> Iterator[Term]:
    for universal in context.about("forall"):
        x = fresh(universal.args[0].data)
        for guard in disjuncts(universal.args[0](x))[:-1]:
            if guard.op in ("le", "lt") and guard.args[0] is x and guard.args[1].free - {x}:
                yield guard.args[1]


def positives(context: Context) -> list[Term]:
    found = [known.args[1] for known in context.about("lt") if known.args[0] is ZERO]
    return [term for term in found if term.op in ("var", "choice")]


def sizes_in_sight(context: Context, existential: Term) -> Iterator[Term]:
    """Witnesses for a threshold, a radius or a constant, made of those that the hypotheses gave."""
    variable = fresh(existential.args[0].data)
    body = meaning(conjuncts(existential.args[0](variable))[-1])
    thresholds, sizes = list(_thresholds(context)), positives(context)
    guards = disjuncts(body.args[0](fresh(body.args[0].data)))[:-1] if body.op == "forall" else ()
    for guard in (guard for guard in guards if guard.op in ("le", "lt") and variable in guard.args):
        if guard.args[1] is variable:
            yield ceil(beyond(thresholds)) if variable.sort == INT else beyond(thresholds)
        elif variable.sort == REAL:
            yield minimum(ONE, *sizes)
        return
    if variable.sort == REAL and body.op in ("forall", "exists"):
        constants = [p for p in sizes if p not in thresholds and not any(p in g.args for g in guards)][::-1][:3]
        yield from constants
        yield from (combine(a, b) for a, b in combinations(constants, 2) for combine in (add, mul))
        yield from (power for constant in constants[:1] for power in (1 / constant, constant**2))
        yield ONE


def by_tolerances(context: Context, claim: Term) -> None:
    """Opens the known limits at the claim's own tolerance, or at a part of it."""

    def at_tolerance(inner: Context, eps: Term, existential: Term) -> None:
        for tolerance in (eps / 3, eps, ONE):
            with inner.tentatively():
                open_limits(inner, claim, tolerance)
                if inner.can(existential):
                    return
        raise Stuck

    for_each_tolerance(context, claim, at_tolerance)


def in_the_limit(context: Context, claim: Term) -> None:
    """A comparison of limits. If it failed by some margin, it would fail of the sequences far enough out."""
    limits = [
        known for known in context.about("tends") if known.data == "tends at inf" and known.args[4].free & claim.free
    ]
    if not limits or claim.op not in ("le", "eq") or any(part.op == "choice" for part in parts(claim)):
        raise Stuck
    denied, margin = context.assuming(not_(claim)), absolute(claim.args[1] - claim.args[0]) / 4
    by_arithmetic(denied, lt(0, margin))
    related = [known for known in context.about("tends") if known.data == "tends at inf"]
    for known in related:
        denied.learn(denied.detach(denied.specialise(known, margin)))
    far = ceil(beyond(list(_thresholds(denied))))
    values = [known.args[3](far) for known in related]
    by_arithmetic(denied, claim, [part for part in instances(denied, values) if part.op not in ("forall", "exists")])
    context.have(claim, denied.theorem(claim))
