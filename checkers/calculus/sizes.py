"""Bounds on the size and on the slope of a term, worked out from those of its parts."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Final

from lemmacheck.checkers.calculus import spelling
from lemmacheck.checkers.calculus.abstraction import by_arithmetic, from_formulas
from lemmacheck.checkers.calculus.instances import envelopes, properties
from lemmacheck.checkers.calculus.spelling import ends
from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.notions import MONOTONE, calls, is_call, is_concrete, kind, meaning, unknowns
from lemmacheck.checkers.engine.proofs import Stuck
from lemmacheck.checkers.engine.shapes import abstracted
from lemmacheck.checkers.kernel import Rejected
from lemmacheck.claims.core.signature import INT, Arrow
from lemmacheck.claims.core.terms import (
    ONE,
    TRUE,
    ZERO,
    Term,
    absolute,
    add,
    fresh,
    lam,
    le,
    make,
    mul,
    num,
    rebuild,
    sqrt,
    substitute,
)
from lemmacheck.claims.lowering.comprehensions import convergence

_RANGES: Final = {"sin": ONE, "cos": ONE, "erf": ONE, "atan": num(2)}
#: Operators that are no larger, and change no faster, than their numeric arguments together.
_SUBADDITIVE: Final = ("add", "abs", "max", "min")
_MAX_POWER: Final = 8


def halves(term: Term) -> tuple[Term, Term] | None:
    """A product or a small natural power, as two factors."""
    if term.op == "mul":
        return term.args[0], mul(*term.args[1:])
    if term.op == "pow" and (k := term.args[1]).op == "num" and k.sort == INT and 1 < k.data <= _MAX_POWER:
        return term.args[0], term.args[0] ** (k - 1)
    return None


def outer_function(term: Term, moving: frozenset[Term]) -> tuple[Term, Term]:
    """An operator of which one argument moves, as a function of that argument, and the argument."""
    inner = [arg for arg in dict.fromkeys(term.args) if not arg.free.isdisjoint(moving)]
    if len(inner) != 1 or inner[0].op == "lam" or term.op in ("ite", "choice", "named") or is_call(term):
        raise Stuck
    y = fresh()
    return lam([y], rebuild(term, [y if arg is inner[0] else arg for arg in term.args])), inner[0]


class Sizes:
    """`context` assumes that the moving variables lie in the set, and `outer` assumes nothing of them."""

    def __init__(self, outer: Context, variables: Sequence[Term], inside: Term, context: Context | None = None) -> None:
        self.outer, self.context = outer, context or outer.assuming(inside)
        self._variables, self._moving, self._inside = variables, frozenset(variables), inside
        self._found: dict[Term, Term | None] = {}

    def bound(self, term: Term) -> Term:
        """A number that does not move, and is proved to be at least the size of the term."""
        if term.free.isdisjoint(self._moving):
            return absolute(term)
        if term not in self._found:
            self._found[term] = None
            for method in (
                self._assumed,
                self._by_parts,
                self._by_compactness,
                self._by_anchor,
                self._by_convergence,
                self._concrete,
            ):
                with suppress(Stuck, Rejected):
                    self._found[term] = method(term)
                    break
        if (found := self._found[term]) is None:
            raise Stuck
        return found

    def is_bounded(self, term: Term) -> bool:
        with suppress(Stuck):
            return self.bound(term) is not None
        return False

    def _within(self, term: Term) -> Term:
        return le(absolute(term), self.bound(term))

    def _assumed(self, term: Term) -> Term:
        for envelope in envelopes(self.context, term):
            if self.is_bounded(envelope):
                with suppress(Stuck):
                    extra = [] if envelope.free.isdisjoint(self._moving) else [self._within(envelope)]
                    by_arithmetic(self.context, le(absolute(term), self.bound(envelope)), extra)
                    return self.bound(envelope)
        raise Stuck

    def _by_parts(self, term: Term) -> Term:
        if factors := halves(term):
            first, second = map(self.bound, factors)
            self.context.apply("size_of_product", a=factors[0], b=factors[1], A=first, B=second)
            return first * second
        if term.op in _RANGES:
            from_formulas(self.context, le(absolute(term), _RANGES[term.op]), [])
            return _RANGES[term.op]
        if term.op in (*_SUBADDITIVE, "ite"):
            numbers = term.args[term.op == "ite" :]
            total = add(*map(self.bound, numbers))
            from_formulas(self.context, le(absolute(term), total), [self._within(part) for part in numbers])
            return total
        if term.op == "named" and kind(term) != "sup":
            return self.bound(term.args[0])
        if is_concrete(term, self._moving):
            raise Stuck
        function, inner = outer_function(term, self._moving)
        if term.op == "pow" and inner is term.args[0] and self.context.can(le(0, inner)):
            self.context.apply("size_of_real_power", a=inner, A=self.bound(inner), p=term.args[1])
            return self.bound(inner) ** term.args[1]
        return self._on_compact(function, -self.bound(inner), self.bound(inner), inner, self._within(inner))

    def _on_compact(self, function: Term, low: Term, high: Term, point: Term, *reasons: Term) -> Term:
        self.outer.prove(spelling.continuous(spelling.closed_interval(low, high), function))
        return self._at(self.outer.apply("bounded_on_compact", f=function, a=low, b=high), function, point, *reasons)

    def _at(self, boundedness: Term, function: Term, point: Term, *reasons: Term) -> Term:
        """The bound of a function that the outer context proves bounded."""
        self.context.have(boundedness, self.outer.theorem(boundedness))
        bound, everywhere = self.context.choose(meaning(boundedness))
        here = self.context.specialise(everywhere, point)
        by_arithmetic(self.context, le(absolute(function(point)), bound), [here, *reasons])
        return bound

    def _by_compactness(self, term: Term) -> Term:
        kinds = ("continuous", "uniformly_continuous", "lipschitz", "differentiable")
        own = [(known.args[1], known.args[2], point) for known, point in properties(self.context, term, *kinds)]
        here = lam(self._variables, self._inside), lam(self._variables, term), list(self._variables)
        for region, function, point in [*own, here]:
            if len(point) == 1 and region.data != INT and function.free.isdisjoint(self._moving):
                low, high = ends(region(x := fresh()), x)
                if low and high:
                    with suppress(Stuck):
                        return self._on_compact(function, low, high, point[0])
        raise Stuck

    def _by_anchor(self, term: Term) -> Term:
        """Between two ends, a monotone function stays within its values there, and a Lipschitz one near any value."""
        for known, (x, *others) in properties(self.context, term, "lipschitz", *MONOTONE):
            low, high = ends(self._inside, x) if x in self._moving and not others else (None, None)
            if low and high and self._moving.isdisjoint(low.free | high.free):
                f = known.args[2]
                if kind(known) == "lipschitz":
                    bound = absolute(f((low + high) / 2)) + absolute(known.args[3]) * (high - low)
                else:
                    bound = absolute(f(low)) + absolute(f(high))
                with suppress(Stuck):
                    by_arithmetic(self.context, le(absolute(term), bound))
                    return bound
        raise Stuck

    def _by_convergence(self, term: Term) -> Term:
        """A sequence is bounded if it has a limit, and it has one if its increments are summable."""
        (n, *others), sequence = self._variables, lam(self._variables, term)
        if others or n.sort != INT or (low := ends(self._inside, n)[0]) is None or not is_call(term):
            raise Stuck
        sources = [known for known in self.outer.about("tends", "converges", "O") if unknowns(known) & unknowns(term)]
        with suppress(Stuck):
            if sources:
                return self._at(self.outer.apply("eventually_bounded_sequence", a=sequence, low=low, n=1), sequence, n)
        steps = lam([n], absolute(sequence(n + 1) - term))
        if not any(envelopes(self.context, steps(n))) and not sources:
            raise Stuck
        self.outer.prove(convergence(low, steps))
        self.outer.apply("series_positive", f=steps, low=low, F=(total := make("series", low, steps)))
        law = self.outer.apply("summable_increments", a=sequence, low=low, F=total)
        return self._at(law, sequence, n)

    def _concrete(self, term: Term) -> Term:
        if len(self._variables) == 1 and is_concrete(term, self._moving):
            function = lam(self._variables, term)
            self.outer.prove(claim := spelling.bounded(lam(self._variables, self._inside), function))
            return self._at(claim, function, self._variables[0])
        if is_call(term):
            raise Stuck
        by_arithmetic(self.context, le(absolute(term), 1), share=0.2)
        return ONE


def distance(first: Sequence[Term], second: Sequence[Term]) -> Term:
    if any(isinstance(x.sort, Arrow) for x in first):
        raise Stuck
    offsets = [a - b for a, b in zip(first, second, strict=True)]
    return absolute(offsets[0]) if len(offsets) == 1 else sqrt(add(*(offset**2 for offset in offsets)))


class Slopes:
    """How a term changes between two points of a set."""

    def __init__(self, outer: Context, region: Term) -> None:
        self.x, self.y = outer.point(region), outer.point(region)
        self._region, self._moving = region, frozenset(self.x)
        self.outer, self.context = outer, outer.assuming(region(*self.x), region(*self.y))
        self._sizes = [Sizes(outer, point, region(*point), self.context) for point in (self.x, self.y)]
        self._distance = distance(self.x, self.y)

    def moved(self, term: Term) -> Term:
        return substitute(term, dict(zip(self.x, self.y, strict=True)))

    def size(self, term: Term) -> Term:
        """A bound that holds at both points."""
        self._sizes[1].bound(self.moved(term))
        return self._sizes[0].bound(term)

    def steady(self, term: Term, slope: Term) -> Term:
        return le(absolute(term - self.moved(term)), slope * self._distance)

    def slope(self, term: Term) -> Term:
        """A number for which `steady` is proved."""
        if term.free.isdisjoint(self._moving):
            return ZERO
        if term in self.x:
            self.context.prove(self.steady(term, ONE))
            return ONE
        for slope in self._slopes(term):
            return slope
        raise Stuck

    def _slopes(self, term: Term) -> Iterator[Term]:
        for known, point in properties(self.context, term, "lipschitz"):
            with suppress(Stuck):
                yield self._composed(term, known, point)
        methods = [self._by_parts, self._by_contraction, self._by_outer_function]
        for method in [self._by_contraction, *methods] if term.op == "named" else methods:
            with suppress(Stuck):
                yield method(term)
        for known, point in properties(self.context, term, "differentiable"):
            with suppress(Stuck):
                if len(point) == 1:
                    yield self._composed(term, self._by_derivative(*known.args[1:3]), point)

    def _by_contraction(self, term: Term) -> Term:
        """A formula in one call, such as an activation, often has slope at most 1."""
        inner = [call for call in calls(term) if call.free & self._moving]
        if not inner or (function := abstracted(term, inner[-1])).free & self._moving or inner[-1] is term:
            raise Stuck
        self.context.prove(steady := spelling.lipschitz(lam([fresh()], TRUE), function, ONE))
        return self._composed(term, steady, inner[-1:])

    def _by_derivative(self, region: Term, function: Term) -> Term:
        """A bound on the derivative is a Lipschitz constant."""
        x = self.outer.variable()
        self.outer.prove(steep := spelling.bounded(region, lam([x], make("deriv", region, function, x))))
        steady = spelling.lipschitz(region, function, self.outer.choose(meaning(steep))[0])
        self.outer.prove(meaning(steady))
        self.context.have(steady, self.outer.theorem(steady))
        return steady

    def _by_parts(self, term: Term) -> Term:
        if term.op == "named":
            return self.slope(term.args[0])
        if factors := halves(term):
            (u, v), moving = factors, [not factor.free.isdisjoint(self._moving) for factor in factors]
            if not all(moving):
                c, u = (v, u) if moving[0] else (u, v)
                slope = self.slope(u)
                self.context.apply("size_of_product", a=c, b=u - self.moved(u), A=absolute(c), B=slope * self._distance)
                return absolute(c) * slope
            sizes, slopes = [self.size(u), self.size(v)], [self.slope(u), self.slope(v)]
            steps = {"s": slopes[0] * self._distance, "t": slopes[1] * self._distance}
            self.context.apply(
                "change_of_product", a=u, b=v, c=self.moved(u), d=self.moved(v), A=sizes[0], B=sizes[1], **steps
            )
            return sizes[0] * slopes[1] + sizes[1] * slopes[0]
        if term.op not in (*_SUBADDITIVE, "sin", "cos", "atan"):
            raise Stuck
        slopes = list(map(self.slope, term.args))
        from_formulas(self.context, self.steady(term, add(*slopes)), list(map(self.steady, term.args, slopes)))
        return add(*slopes)

    def _composed(self, term: Term, known: Term, point: Sequence[Term]) -> Term:
        outer, moved = known.args[3], list(map(self.moved, point))
        step = self.context.detach(self.context.specialise(known, *point, *moved))
        if list(point) == self.x:
            return outer
        if len(point) > 1 or step is TRUE:
            raise Stuck
        inner = self.slope(point[0])
        changes = {"a": term - self.moved(term), "b": point[0] - moved[0]}
        self.context.apply("change_of_composition", **changes, L=outer, t=inner * self._distance)
        return absolute(outer) * inner

    def _by_outer_function(self, term: Term) -> Term:
        """Another method finds the slope of one operator: on the line, or as far as its argument reaches."""
        if is_concrete(term, self._moving) and len(self.x) == 1:
            function, inner, region = lam(self.x, term), self.x[0], self._region
        else:
            (function, inner), region = outer_function(term, self._moving), lam([fresh()], TRUE)
            with suppress(Stuck):
                region = spelling.closed_interval(-self.size(inner), self.size(inner))
                for point in (inner, self.moved(inner)):
                    by_arithmetic(self.context, region(point), [le(absolute(point), self.size(inner))])
        steep = make("exists", lam([slope := fresh()], spelling.lipschitz(region, function, slope)))
        self.outer.prove(steep)
        self.context.have(steep, self.outer.theorem(steep))
        return self._composed(term, self.context.choose(steep)[1], [inner])


def bounded(context: Context, labelled: Term) -> None:
    _, region, function = labelled.args
    point = context.point(region)
    sizes = Sizes(context, point, region(*point))
    value = function(*point)
    bound = sizes.bound(value)
    if labelled.data == "bounded above":
        from_formulas(sizes.context, le(value, bound), [le(absolute(value), bound)])
    conclusion = le(value if labelled.data == "bounded above" else absolute(value), bound)
    context.generalise(meaning(labelled).args[0](bound), point, sizes.context.theorem(conclusion))
    context.take(meaning(labelled), bound)


def lipschitz(context: Context, claim: Term) -> None:
    """With a constant that is given, or that is said to exist."""
    labelled = claim.args[0](fresh(claim.args[0].data)) if claim.op == "exists" else claim
    if kind(labelled) != "lipschitz":
        raise Stuck
    slopes = Slopes(context, labelled.args[1])
    slope = slopes.slope(value := labelled.args[2](*slopes.x))
    if claim.op == "exists":
        labelled = claim.args[0](slope)
    elif labelled.args[3] is not slope:
        change, far = value - slopes.moved(value), distance(slopes.x, slopes.y)
        slopes.context.apply("larger_slope", a=change, d=far, L=slope, M=labelled.args[3])
    context.generalise(labelled, [*slopes.x, *slopes.y], slopes.context.theorem(slopes.steady(value, labelled.args[3])))
    if claim.op == "exists":
        context.take(claim, slope)
