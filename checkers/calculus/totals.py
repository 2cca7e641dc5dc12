"""Integrals and series, which obey the same three laws: they are linear, positive, and finite when dominated."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import product
from math import prod
from typing import ClassVar, Final

from lemmacheck.checkers.calculus.abstraction import as_concrete, by_arithmetic, from_formulas
from lemmacheck.checkers.calculus.instances import envelopes, focus
from lemmacheck.checkers.calculus.measure import almost_everywhere
from lemmacheck.checkers.calculus.sizes import Sizes
from lemmacheck.checkers.calculus.spelling import ends
from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.notions import calls, is_concrete, kind, parts, unknowns
from lemmacheck.checkers.engine.proofs import Stuck
from lemmacheck.checkers.engine.shapes import fixed_and_moving
from lemmacheck.checkers.kernel.normal import normal, polynomial
from lemmacheck.checkers.kernel.polynomial import Monomial, monomial, monomial_term
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import ONE, ZERO, Term, absolute, add, conjuncts, forall, implies, lam, le, make, num
from lemmacheck.claims.lowering.comprehensions import convergence

_SHARE: Final = 0.3
_MAX_DIVISORS: Final = 16
_JUST_ABOVE_ONE: Final = Fraction(17, 16)
#: A number that does not move, and the term that it multiplies.
Summand = tuple[Term, Term]


class Space(ABC):
    """Totals over one set. Terms are written in `x`, of which `within` assumes all that holds almost everywhere."""

    name: ClassVar[str]

    def __init__(self, context: Context, place: Term, x: Term, inside: Term, usual: Sequence[Term] = ()) -> None:
        self.context, self.place, self.x, self.inside = context, place, x, inside
        self.within = context.assuming(inside, *usual)
        self.sizes = Sizes(context, [x], inside, self.within)

    @abstractmethod
    def finite(self, term: Term) -> Term: ...

    @abstractmethod
    def total(self, term: Term) -> Term: ...

    @abstractmethod
    def spread(self, proved: Term) -> None:
        """Proves that what holds `within` does so throughout, in the sense that the laws ask for."""

    @abstractmethod
    def known(self) -> list[Term]:
        """The terms whose totals are known to be finite."""

    def measure(self) -> Term | None:
        """The total of 1, if that is proved finite."""
        return None

    def _law(self, law: str, f: Term, g: Term = ZERO, **numbers: Term) -> Term:
        values = {"f": lam([self.x], f), "g": lam([self.x], g), "F": self.total(f), "G": self.total(g), **numbers}
        return self.context.apply(f"{self.name}_{law}", D=self.place, low=self.place, **values)

    def summands(self, term: Term) -> list[Summand]:
        grouped: dict[Term, list[Term]] = {}
        for factors, coefficient in polynomial(term):
            fixed, moving = fixed_and_moving(factors, self.x)
            grouped.setdefault(monomial_term(moving), []).append(num(coefficient) * monomial_term(fixed))
        return [(add(*coefficients), part) for part, coefficients in grouped.items()]

    def combine(self, summands: Sequence[Summand]) -> list[Term]:
        """Proves the total of a linear combination finite, and gives the equations from which its value follows."""
        for _, term in summands:
            self.context.prove(self.finite(term))
        (c, so_far), *others = summands
        equations = []
        for d, term in others or [(ZERO, so_far)]:
            law = self._law("linear", so_far, term, c=c, d=d)
            equations += [part for part in conjuncts(law) if part.op == "eq"]
            c, so_far = ONE, c * so_far + d * term
        return equations

    def add_up(self, summands: Sequence[Summand], share: float = 0.5) -> Term:
        """From a linear combination that is not negative at any point, that the same one of the totals is not."""
        whole = add(*(c * term for c, term in summands))
        if not self.within.has(le(0, whole)):
            by_arithmetic(self.within, le(0, whole), share=share)
        self.spread(le(0, whole))
        equations = self.combine(summands)
        self._law("positive", whole)
        claim = le(0, add(*(c * self.total(term) for c, term in summands)))
        from_formulas(self.context, claim, [*equations, le(0, self.total(whole))])
        return claim

    # Finiteness

    def dominate(self, term: Term, summands: Sequence[Summand], extra: Sequence[Term] = ()) -> None:
        above = le(absolute(term), whole := add(*(c * part for c, part in summands)))
        if not self.within.has(above):
            by_arithmetic(self.within, above, [*self._powers(term, summands), *extra], _SHARE)
        self.spread(above)
        self.combine(summands)
        self._law("dominated", term, whole)

    def _powers(self, term: Term, summands: Sequence[Summand]) -> list[Term]:
        """How a real power compares with others of the same base, and Young's inequality between two."""
        powers = [power_of(part) for _, part in summands if part is not ONE]
        (base, r), found = power_of(term), []
        same = [p for other, p in powers if normal(other) is normal(base)]
        laws = [("power_between", {"x": base, "p": p, "r": r, "q": q}) for p, q in product([ZERO, *same], same)]
        if base.op == "abs" and len(pair := polynomial(base.args[0])) == 2:
            a, b = (num(c) * monomial_term(m) for m, c in pair)
            laws.append(("power_of_sum", {"a": a, "b": b, "p": r}))
        for (a, p), (b, q) in product(powers, powers):
            if normal(a * b) is normal(absolute(term)) and a.digest < b.digest:
                laws.append(("young_for_products", {"a": a, "b": b, "p": p, "q": q}))
        for name, values in laws:
            if any(values[key].free or values[key].sort != INT for key in "prq" if key in values):
                with suppress(Stuck):
                    found.append(self.within.apply(name, **values))
        return found

    def sizes_known(self, term: Term) -> list[Term]:
        """The absolute values with finite totals that speak of the term's functions, and 1 if it is one."""
        heads = {call.args[0] for call in calls(term)}
        related = [known for known in self.known() if heads & {call.args[0] for call in calls(known)}]
        sizes = [absolute(known) for known in related if self.context.can(self.finite(absolute(known)))]
        factors = [atom for m, _ in polynomial(term) for atom, _ in m if self.x in atom.free]
        if concrete := [atom for atom in factors if is_concrete(atom, frozenset([self.x]))]:
            # A product is below the sum of the squares of its known factor and of the rest.
            square = monomial_term(tuple(f for m, _ in polynomial(term) for f in m if f[0] in concrete)) ** 2
            sizes += [square] if sizes and not self.measure() and self.context.can(self.finite(square)) else []
        return [*map(normal, sizes), *([ONE] if self.measure() else [])]

    def _by_size(self, term: Term) -> None:
        if (size := normal(term)).op != "abs" or not self.context.has(self.finite(size.args[0])):
            raise Stuck
        if isinstance(self, Series):
            self.dominate(size, [(ONE, size.args[0])])
        else:
            self._law("absolute", size.args[0])

    def _by_summands(self, term: Term) -> None:
        summands = self.summands(term)
        if not summands or (len(summands) == 1 and summands[0][0] is ONE):
            raise Stuck
        self.combine(summands)

    def _by_bounded_factor(self, term: Term, concrete: bool = False) -> None:
        """A written-out cofactor comes last: the general rules may spend long on one whose total diverges."""
        if len(p := polynomial(term)) != 1:
            raise Stuck
        ((factors, _),) = p
        for kept, rest in _divisors(factors):
            unit = absolute(monomial_term(kept))
            if kept and is_concrete(unit, frozenset([self.x])) and not concrete:
                continue
            fits = rest and (kept or self.measure()) and all(self.sizes.is_bounded(atom) for atom, _ in rest)
            if fits and self.context.can(self.finite(unit)):
                bound = self.sizes.bound(factor := monomial_term(rest))
                self.within.apply("size_of_product", a=factor, b=monomial_term(kept), A=bound, B=unit)
                return self.dominate(term, [(bound, unit)])
        raise Stuck

    def _by_lower_power(self, term: Term) -> None:
        base, p = power_of(term)
        for other, q in map(power_of, self.known() if p is not ONE else ()):
            if other is base and self.context.can(le(q, p)) and self.sizes.is_bounded(base):
                law = self.within.apply("higher_power", x=base, B=(bound := self.sizes.bound(base)), p=p, q=q)
                return self.dominate(term, [(bound ** (p - q), base**q)], [law])
        raise Stuck

    def _by_order(self, term: Term) -> None:
        """The p-test, for terms of which an order of growth is known."""
        if not isinstance(self, Series) or not any(unknowns(o) & unknowns(term) for o in self.context.about("O")):
            raise Stuck
        self.context.apply("series_p_test", a=lam([self.x], term), low=self.place, p=_JUST_ABOVE_ONE, q=0, n=1)

    def _by_known_sizes(self, term: Term) -> None:
        if not (sizes := self.sizes_known(term)):
            raise Stuck
        base, p = power_of(term)
        of_sum = base.op == "abs" and len(polynomial(base.args[0])) == 2
        guesses = [[(factor, size) for size in sizes] for factor in (ONE, num(2) ** p if of_sum else num(4))]
        for level in self._levels(term):
            guesses.insert(0, [(1 / absolute(level) ** power_of(size)[1], size) for size in sizes if size is not ONE])
        for summands in guesses:
            with suppress(Stuck):
                return self.dominate(term, summands)
        raise Stuck

    def _levels(self, term: Term) -> list[Term]:
        """Where the term is cut off. As in Markov's inequality, they scale the function that dominates it."""
        gaps = [part.args[1] - part.args[0] for part in parts(normal(term)) if part.op in ("le", "lt")]
        split = [{part is ONE: c for c, part in self.summands(gap)} for gap in gaps if not gap.loose]
        return [halves[True] / halves[False] for halves in split if len(halves) == 2]

    def _by_envelope(self, term: Term) -> None:
        base, p = power_of(term)
        for envelope in map(self._without_abs, envelopes(self.within, base)):
            if self.context.can(self.finite(envelope**p)):
                with suppress(Stuck):
                    return self.dominate(term, [(ONE, envelope**p)])
        raise Stuck

    def _without_abs(self, term: Term) -> Term:
        return term.args[0] if term.op == "abs" and self.within.can(le(0, term.args[0])) else term

    def _by_triangle(self, term: Term) -> None:
        inner = normal(term).args
        if normal(term).op != "abs" or len(summands := self.summands(inner[0])) < 2:
            raise Stuck
        self.dominate(term, [(absolute(c), absolute(part)) for c, part in summands])

    def _is_polynomial(self, term: Term) -> bool:
        return all(atom is self.x or self.x not in atom.free for atom in polynomial(term).atoms) and bool(
            self.measure()
        )

    def _as_concrete(self, term: Term) -> None:
        as_concrete(self.context, self.finite(term))

    def prove_finite(self, term: Term) -> None:
        focus(self.context, term)
        if self.context.has(self.finite(term)) or (normal(term) is ONE and self.measure()):
            return
        steps: list[Callable[[Term], None]]
        if normal(term) is ZERO:
            steps = [self._as_concrete]
        elif is_concrete(term, frozenset([self.x])):
            steps = [self._by_summands, self._by_bounded_factor] if self._is_polynomial(term) else []
            steps += [self._as_concrete] if self.x in term.free else []
        else:
            steps = [
                self._by_size,
                self._by_summands,
                self._by_bounded_factor,
                self._by_lower_power,
                self._by_known_sizes,
            ]
            steps += [self._by_envelope, self._by_triangle, self._by_order]
            steps.append(lambda term: self._by_bounded_factor(term, concrete=True))
        for step in steps:
            with suppress(Stuck):
                step(term)
                return
        raise Stuck


def power_of(term: Term) -> tuple[Term, Term]:
    """A base that is not negative and an exponent, which give the size of the term."""
    size = normal(absolute(term))
    if size.op == "abs" and size.args[0].op == "pow":
        size = size.args[0]
    if size.op == "pow":
        base, exponent = power_of(size.args[0])
        return base, exponent * size.args[1]
    if size.op == "mul":
        powers = list(map(power_of, size.args))
        if len({base for base, _ in powers}) == 1:
            return powers[0][0], add(*(exponent for _, exponent in powers))
    return size, ONE


def _divisors(factors: Monomial) -> Iterator[tuple[Monomial, Monomial]]:
    """The ways to write a monomial as a product of two, the small first factors first."""
    options = [range(int(e) + 1) if e > 0 and e == int(e) else (0, e) for _, e in factors]
    if prod(map(len, options)) <= _MAX_DIVISORS:
        for kept in sorted(product(*options), key=sum):
            pairs = list(zip(factors, kept, strict=True))
            yield monomial((a, k) for (a, _), k in pairs), monomial((a, e - k) for (a, e), k in pairs)


class Integrals(Space):
    name = "integral"

    def __init__(self, context: Context, region: Term) -> None:
        x = context.variable()
        self._usual = [known for known in context.about("almost_all") if normal(known.args[0]) is normal(region)]
        super().__init__(context, region, x, region(x), [known.args[1](x) for known in self._usual])

    def finite(self, term: Term) -> Term:
        return make("integrable", self.place, lam([self.x], term))

    def total(self, term: Term) -> Term:
        return make("integral", self.place, lam([self.x], term))

    def spread(self, proved: Term) -> None:
        claim, usual = make("almost_all", self.place, lam([self.x], proved)), [k.args[1](self.x) for k in self._usual]
        self.context.have(claim, almost_everywhere(self.context, claim, self.x, usual, self.within.theorem(proved)))

    def known(self) -> list[Term]:
        on_line = [known for known in self.context.about("integrable") if len(known.args) == 2]
        return [known.args[1](self.x) for known in on_line if self._restricted(known)]

    def _restricted(self, known: Term) -> bool:
        if normal(known.args[0]) is not normal(self.place) and self.within.can(known.args[0](self.x)):
            with suppress(Stuck):
                self.context.apply("integral_over_a_subset", D=self.place, E=known.args[0], f=known.args[1])
        return self.context.has(make("integrable", self.place, known.args[1]))

    def prove_finite(self, term: Term) -> None:
        if normal(term) not in map(normal, self.known()):
            super().prove_finite(term)

    def measure(self) -> Term | None:
        low, high = ends(self.inside, self.x)
        if low and high:
            with suppress(Stuck):
                self.context.learn(self.context.apply("length_of_interval", D=self.place, a=low, b=high))
                return high - low
        return None


class Series(Space):
    name = "series"

    def __init__(self, context: Context, low: Term) -> None:
        super().__init__(context, low, k := context.variable(INT), le(low, k))

    def finite(self, term: Term) -> Term:
        return convergence(self.place, lam([self.x], term))

    def total(self, term: Term) -> Term:
        return make("series", self.place, lam([self.x], term))

    def spread(self, proved: Term) -> None:
        throughout = forall([self.x], implies(self.inside, proved))
        self.context.generalise(throughout, [self.x], self.within.theorem(proved))

    def known(self) -> list[Term]:
        return [known.args[2](self.x) for known in self.context.about("converges") if known.args[1] is self.place]


def space_of(context: Context, notion: Term) -> tuple[Space, Term]:
    """That of a total or of its finiteness, and the term in it."""
    place, function, *shape = notion.args[notion.op == "named" :]
    if shape:
        raise Stuck
    space = Series(context, place) if kind(notion) in ("series", "converges") else Integrals(context, place)
    return space, function(space.x)


def finite(context: Context, claim: Term) -> None:
    space, term = space_of(context, claim)
    space.prove_finite(term)


def almost_all(context: Context, claim: Term) -> None:
    space, holds = space_of(context, claim)
    space.within.prove(holds)
    space.spread(holds)


def essentially_bounded(context: Context, claim: Term) -> None:
    body = claim.args[0](bound := context.variable(claim.args[0].data))
    if body.op != "almost_all":
        raise Stuck
    space, holds = space_of(context, body)
    if holds.op != "le" or holds.args[1] is not bound:
        raise Stuck
    found = space.sizes.bound(holds.args[0])
    space.spread(le(absolute(holds.args[0]), found))
    context.take(claim, found)
