"""Epsilon-delta arguments. A tolerance is handed down a term, and each leaf answers with a radius."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from lemmacheck.checkers.calculus.abstraction import from_formulas
from lemmacheck.checkers.calculus.instances import properties
from lemmacheck.checkers.calculus.sizes import Sizes, Slopes, distance, halves
from lemmacheck.checkers.calculus.spelling import ends
from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.notions import is_call, is_concrete, kind, meaning, next_quantifier
from lemmacheck.checkers.engine.proofs import Stuck
from lemmacheck.checkers.kernel import Rejected, analysis
from lemmacheck.claims.core.signature import REAL, fits
from lemmacheck.claims.core.terms import (
    TRUE,
    ZERO,
    Term,
    absolute,
    and_,
    conjuncts,
    disjuncts,
    fresh,
    lam,
    le,
    lt,
    minimum,
    not_,
    rebuild,
    substitute,
)


class Limit(NamedTuple):
    """`within` arranges for the term to come closer to the value than a tolerance, which must be proved positive."""

    value: Term
    within: Callable[[Term], object]


def close(term: Term, value: Term, tolerance: Term) -> Term:
    return lt(absolute(term - value), tolerance)


class Argument:
    """Collects radii, and the steps that go through once the variables are within all of them."""

    def __init__(self, context: Context, variables: Sequence[Term], inside: Context) -> None:
        self.context, self.variables, self.moving, self.inside = context, variables, frozenset(variables), inside
        self.radii: list[Term] = []
        self.steps: list[Callable[[Context], object]] = []

    def limit(self, term: Term) -> Limit:
        if term.free.isdisjoint(self.moving):
            return Limit(term, lambda _: None)
        for method in self.methods():
            with suppress(Stuck, Rejected):
                return method(term)
        raise Stuck

    def methods(self) -> list[Callable[[Term], Limit]]:
        raise NotImplementedError

    def radius(self) -> Term:
        return minimum(*dict.fromkeys(self.radii or [ZERO + 1]))

    def conclude(self, existential: Term, names: Sequence[Term]) -> None:
        """That some radius will do."""
        self.context.prove(lt(0, radius := self.radius()))
        body = universal = conjuncts(existential.args[0](radius))[-1]
        guards = list[Term]()
        for name in names:
            if (quantifier := next_quantifier(body)) is None:
                raise Stuck
            *more, body = disjuncts(quantifier.args[0](name))
            guards += map(not_, more)
        near = self.context.assuming(*guards)
        for step in self.steps:
            step(near)
        near.prove(body)
        self.context.generalise(universal, names, near.theorem(body))
        self.context.take(existential, radius)

    # Steps

    def opened(self, for_each_tolerance: Term, *values: Term) -> tuple[Term, Term]:
        """The radius that a proved `forall eps: exists radius` gives, and what holds within it."""
        existential = meaning(self.context.detach(self.context.specialise(for_each_tolerance, *values)))
        radius, holds = self.context.choose(existential)
        return radius, conjuncts(holds)[-1]

    def applying(self, universal: Term, *point: Term) -> None:
        self.steps.append(lambda near: near.detach(near.specialise(universal, *point)))

    def deducing(self, claim: Term, *formulas: Term) -> None:
        def step(near: Context) -> None:
            near.prove(and_(*formulas))
            if not near.has(claim):
                from_formulas(near, claim, formulas)

        self.steps.append(step)

    def importing(self, proved_inside: Term) -> None:
        theorem, guards = self.inside.theorem(proved_inside), self.inside.hypotheses
        self.steps.append(lambda near: near.have(proved_inside, theorem, *guards))

    def part_of(self, tolerance: Term, count: int) -> Term:
        self.context.have(lt(0, tolerance / count), lt(0, tolerance))
        return tolerance / count

    def scaled(
        self, error: Term, factor: Term, small: Term, tolerance: Term
    ) -> tuple[Term, Callable[[Context], object]]:
        """A tolerance for `small`, and the step for an error that is at most the factor times its size."""
        law = self.context.apply("within_tolerance", a=error, A=factor, small=small, eps=tolerance)
        smaller = tolerance / (absolute(factor) + 1)
        premise = and_(le(absolute(error), factor * absolute(small)), lt(absolute(small), smaller))

        def step(near: Context) -> None:
            near.prove(premise)
            near.have(lt(absolute(error), tolerance), law, premise)

        return smaller, step

    # Rules that every kind of approach shares

    def of_sum(self, term: Term) -> Limit:
        """Also for the operators that change no faster than their arguments together."""
        if term.op == "named" and kind(term) != "sup":
            return self.limit(term.args[0])
        numeral = term.op == "mul" and len(term.args) == 2 and term.args[0].op == "num"
        if term.op not in ("add", "abs", "max", "min") and not numeral:
            raise Stuck
        limits = list(map(self.limit, term.args))
        value = rebuild(term, [limit.value for limit in limits])
        moving = [(arg, limit) for arg, limit in zip(term.args, limits, strict=True) if arg.free & self.moving]

        def within(tolerance: Term) -> None:
            each = self.part_of(tolerance, int(abs(term.args[0].data)) + 1 if numeral else len(moving))
            for _, limit in moving:
                limit.within(each)
            self.deducing(close(term, value, tolerance), *(close(arg, limit.value, each) for arg, limit in moving))

        return Limit(value, within)

    def through(self, point: Sequence[Term], limits: Sequence[Limit], radius: Term) -> None:
        """Brings a point within a radius of its limit."""
        if list(point) == list(self.variables) and len(point) > 1:
            self.radii.append(radius)
        elif len(point) == 1:
            limits[0].within(radius)
        elif len(point) == 2:
            for limit in limits:
                limit.within(self.part_of(radius, 2))
            a, b = (limit.value - x for x, limit in zip(point, limits, strict=True))
            law = self.context.apply("small_pair", a=a, b=b, d=radius)
            self.steps.append(lambda near: near.detach(law))
        else:
            raise Stuck

    def of_steady_call(self, term: Term) -> Limit:
        """A call of a function that is Lipschitz or uniformly continuous."""
        for known, point in properties(self.context, term, "uniformly_continuous", "lipschitz"):
            with suppress(Stuck):
                if known.free.isdisjoint(self.moving):
                    return self._steadily(term, known, point, list(map(self.limit, point)))
        raise Stuck

    def _steadily(self, term: Term, known: Term, point: list[Term], limits: list[Limit]) -> Limit:
        value = known.args[2](*(values := [limit.value for limit in limits]))

        def within(tolerance: Term) -> None:
            if kind(known) == "lipschitz":
                radius, last = self.scaled(term - value, known.args[3], distance(point, values), tolerance)
                self.through(point, limits, radius)
                self.applying(known, *point, *values)
                self.steps.append(last)
            else:
                radius, universal = self.opened(known, tolerance)
                self.through(point, limits, radius)
                self.applying(universal, *point, *values)

        return Limit(value, within)


class Approach(Argument):
    """The variables tend to a centre."""

    def __init__(self, context: Context, variables: Sequence[Term], allowed: Term, centre: Sequence[Term]) -> None:
        super().__init__(context, variables, context.assuming(allowed))
        self.sizes, self._centre = Sizes(context, variables, allowed, self.inside), centre

    def methods(self) -> list[Callable[[Term], Limit]]:
        calls = [self.of_continuous_call, self.of_steady_call]
        return [self.of_variable, self.of_formula, self.of_sum, *calls, self.of_operator, self.of_null_product]

    def of_variable(self, term: Term) -> Limit:
        if term not in self.moving or not self._centre:
            raise Stuck
        return Limit(self._centre[self.variables.index(term)], self.radii.append)

    def of_formula(self, term: Term) -> Limit:
        if not self._centre or not is_concrete(term, self.moving):
            raise Stuck
        return self._continuously(lam(self.variables, term), self.variables, list(map(self.limit, self.variables)))

    def of_operator(self, term: Term) -> Limit:
        if term.op == "mul":
            term = rebuild(term, halves(term) or ())
        point = list(dict.fromkeys(arg for arg in term.args if arg.free & self.moving))
        if is_call(term) or not point or not all(fits(arg.sort, REAL) for arg in term.args):
            raise Stuck
        names = {arg: fresh() for arg in point}
        function = lam(list(names.values()), rebuild(term, [names.get(arg, arg) for arg in term.args]))
        return self._continuously(function, point, list(map(self.limit, point)))

    def _continuously(self, function: Term, point: Sequence[Term], limits: list[Limit]) -> Limit:
        values, others = [limit.value for limit in limits], [fresh() for _ in point]
        unbroken = substitute(
            analysis.continuous_where(function(*others), others), dict(zip(others, values, strict=True))
        )
        self.context.prove(unbroken)
        rule = analysis.continuous_at(lam(others, TRUE), function, values)
        self.context.have(continuity := disjuncts(rule.formula)[-1], rule, unbroken)
        return Limit(function(*values), lambda tolerance: self._at(continuity, point, limits, tolerance))

    def _at(self, continuity: Term, point: Sequence[Term], limits: list[Limit], tolerance: Term) -> None:
        radius, universal = self.opened(continuity, tolerance)
        self.through(point, limits, radius)
        self.applying(universal, *point)

    def of_continuous_call(self, term: Term) -> Limit:
        for known, point in properties(self.context, term, "continuous", "differentiable"):
            with suppress(Stuck):
                if kind(known) == "differentiable" and len(point) == 1:
                    known = self.context.apply("differentiable_is_continuous", D=known.args[1], f=known.args[2])
                if kind(known) == "continuous" and known.free.isdisjoint(self.moving):
                    limits = list(map(self.limit, point))
                    values = [limit.value for limit in limits]
                    continuity = self.context.detach(self.context.specialise(known, *values))
                    return Limit(known.args[2](*values), lambda eps: self._at(continuity, point, limits, eps))  # noqa: B023
        raise Stuck

    def of_null_product(self, term: Term) -> Limit:
        """A bounded factor times one that tends to 0."""
        for position, null in enumerate(term.args if term.op == "mul" else ()):
            with suppress(Stuck):
                limit, rest = self.limit(null), rebuild(term, [*term.args[:position], *term.args[position + 1 :]])
                if self.context.has(le(absolute(limit.value), 0)):
                    bound = self.sizes.bound(rest)
                    self.inside.apply("size_of_product", a=rest, b=null, A=bound, B=absolute(null))
                    return self.squeezed(term, ZERO, bound, null, limit)
        raise Stuck

    def squeezed(self, term: Term, value: Term, factor: Term, null: Term, limit: Limit) -> Limit:
        """`inside` has proved the error to be at most the factor times the size of a term that tends to 0."""

        def within(tolerance: Term) -> None:
            smaller, last = self.scaled(term - value, factor, null, tolerance)
            limit.within(smaller)
            self.importing(le(absolute(term - value), factor * absolute(null)))
            self.steps.append(last)

        return Limit(value, within)


class _Uniform(Argument):
    """Two points come close, and the value at the second takes the place of a limit."""

    def __init__(self, context: Context, region: Term) -> None:
        self.slopes = Slopes(context, region)
        super().__init__(context, self.slopes.x, self.slopes.context)

    def methods(self) -> list[Callable[[Term], Limit]]:
        return [self._of_variable, self.of_sum, self.of_steady_call, self._of_product, self._of_slope, self._of_outer]

    def _of_variable(self, term: Term) -> Limit:
        if term not in self.moving:
            raise Stuck
        return Limit(self.slopes.moved(term), self.radii.append)

    def _of_product(self, term: Term) -> Limit:
        u, v = halves(term) or (term, term)
        if u is term:
            raise Stuck
        (first, second), moved = (self.limit(u), self.limit(v)), self.slopes.moved
        # The error is u (v - v') + v' (u - u').
        pieces = [(u, u, v, second), (moved(v), v, u, first)]
        pieces = [piece for piece in pieces if piece[2].free & self.moving]
        for factor, original, changing, _ in pieces:
            change = changing - moved(changing)
            self.inside.apply("size_of_product", a=factor, b=change, A=self.slopes.size(original), B=absolute(change))

        def within(tolerance: Term) -> None:
            half, errors = self.part_of(tolerance, 2), []
            for factor, original, changing, limit in pieces:
                change, size = changing - moved(changing), self.slopes.size(original)
                smaller, last = self.scaled(factor * change, size, change, half)
                limit.within(smaller)
                self.importing(le(absolute(factor * change), size * absolute(change)))
                self.steps.append(last)
                errors.append(factor * change)
            a, b = [*errors, ZERO][:2]
            self.steps.append(lambda near: near.apply("small_sum", a=a, b=b, d=tolerance))

        return Limit(moved(term), within)

    def _of_slope(self, term: Term) -> Limit:
        slope, value = self.slopes.slope(term), self.slopes.moved(term)

        def within(tolerance: Term) -> None:
            radius, last = self.scaled(term - value, slope, distance(self.slopes.x, self.slopes.y), tolerance)
            self.radii.append(radius)
            self.importing(self.slopes.steady(term, slope))
            self.steps.append(last)

        return Limit(value, within)

    def _of_outer(self, term: Term) -> Limit:
        """An operator that changes no faster than its argument."""
        if term.op not in ("sin", "cos", "atan"):
            raise Stuck
        inner, value = self.limit(term.args[0]), self.slopes.moved(term)

        def within(tolerance: Term) -> None:
            inner.within(tolerance)
            self.deducing(close(term, value, tolerance), close(term.args[0], inner.value, tolerance))

        return Limit(value, within)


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
    _, region, function = labelled.args
    centre, point = context.point(region), context.point(region)
    there = context.assuming(region(*centre))

    def at_centre(inner: Context, eps: Term, existential: Term) -> None:
        approach = Approach(inner, point, region(*point), centre)
        approach.limit(function(*point)).within(eps)
        approach.conclude(existential, point)

    claim = meaning(labelled)
    for x in centre:
        if (universal := next_quantifier(claim)) is None:
            raise Stuck
        claim = disjuncts(universal.args[0](x))[-1]
    for_each_tolerance(there, claim, at_centre)
    context.generalise(labelled, centre, there.theorem(claim))


def uniformly_continuous(context: Context, labelled: Term) -> None:
    _, region, function = labelled.args
    point = context.point(region)
    low, high = ends(region(*point), point[0])
    if len(point) == 1 and low and high:
        with suppress(Stuck):
            context.apply("continuous_on_compact", f=function, D=region, a=low, b=high)
            return

    def throughout(inner: Context, eps: Term, existential: Term) -> None:
        argument = _Uniform(inner, region)
        argument.limit(function(*argument.variables)).within(eps)
        argument.conclude(existential, [*argument.slopes.x, *argument.slopes.y])

    for_each_tolerance(context, labelled, throughout)
