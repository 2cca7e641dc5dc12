"""Tropical estimates: bounds on a logarithmic scale, where products become sums and sums become maxima."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, reduce
from itertools import islice
from typing import Final, NamedTuple

from lemmacheck.checkers.engine.derived import weakened
from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.index import tagged
from lemmacheck.checkers.engine.matching import matches
from lemmacheck.checkers.engine.proofs import Proof, later, law
from lemmacheck.checkers.engine.schemes import of_theorem
from lemmacheck.checkers.engine.shapes import COMPARISONS
from lemmacheck.checkers.kernel import rules
from lemmacheck.claims.core.signs import NONNEGATIVE, POSITIVE, signs
from lemmacheck.claims.core.terms import (
    ONE,
    ZERO,
    Term,
    absolute,
    add,
    exp,
    le,
    log,
    lt,
    make,
    maximum,
    mul,
    substitute,
)

#: A difference may be this part of its positive terms.
_SHARES: Final = (2, 16, 1000)
_MOST_BOUNDS: Final = 3


class Exponent(NamedTuple):
    """That a term is at most, or at least, the exponential of `value`."""

    value: Term
    proof: Proof


def _negated(term: Term) -> Term | None:
    """What the term is the negative of, if it has a minus sign."""
    if term.op == "num" or (term.op == "mul" and term.args[0].op == "num"):
        coefficient, *rest = term.args or (term,)
        return mul(-coefficient, *rest) if coefficient.data < 0 else None
    return None


def _under_ceiling(term: Term) -> Term | None:
    inner = _negated(term)
    return _negated(inner.args[0]) or -inner.args[0] if inner and inner.op == "floor" else None


def _is_subtracted(term: Term) -> bool:
    return bool(_negated(term)) and not _under_ceiling(term)


class Exponents:
    """`facts` gathers what the hypotheses and the laws of the leaves say of the exponents.

    A leaf is a positive term that is not taken apart. Its exponent is its logarithm, from both sides.
    """

    def __init__(self, goal: Goal, is_fixed: Callable[[Term], bool]) -> None:
        self._goal, self._context, self._is_fixed = goal, goal.context, is_fixed
        self.facts: dict[Term, Proof] = {}
        self.leaves: dict[Term, Proof] = {}
        self._above: dict[Term, Exponent | None] = {}
        self._below: dict[Term, Exponent | None] = {}
        self.holds = cache(self._holds)
        for hypothesis in (h for h in goal.hypotheses if h.op in COMPARISONS and h.args[0] is not ZERO):
            for x, y in (hypothesis.args, hypothesis.args[::-1])[: 1 + (hypothesis.op == "eq")]:
                if not (is_fixed(x) and is_fixed(y)) or ONE in (x, y):
                    self._compare(x, y, self._by(le(x, y), *weakened(make(hypothesis.op, x, y))))

    def _holds(self, claim: Term) -> Proof | None:
        if claim.op in ("le", "lt") and claim.args[0] is ZERO:
            if signs(term := claim.args[1]) == POSITIVE:
                return self._by(claim, later(rules.sign, term), *weakened(lt(0, term)))
            if claim.op == "le" and signs(term) <= NONNEGATIVE:
                return later(rules.sign, term)
        return self._context.attempt(claim) if self._goal.is_plausible(claim) else None

    def _by(self, claim: Term, *premises: Proof) -> Proof:
        return self._context.follows(claim, *premises)

    def _order(self, x: Term, y: Term, ordered: Proof, low: Exponent | None, high: Exponent | None) -> None:
        if low and high:
            fact, reason = le(low.value, high.value), law("exponents_ordered", x, y, high.value, low.value)
            self.facts.setdefault(fact, self._by(fact, reason, ordered, low.proof, high.proof))

    def _compare(self, x: Term, y: Term, ordered: Proof) -> None:
        if low := self.below(x):
            self._order(x, y, ordered, low, self.above(y))

    # Leaves

    def _exactly(self, term: Term, positive: Proof) -> Exponent:
        both = law("exponent_of_positive", term)
        return Exponent(
            log(term), self._by(make("and", le(term, exp(log(term))), le(exp(log(term)), term)), both, positive)
        )

    def _leaf(self, term: Term) -> Exponent | None:
        if not (positive := self.holds(lt(0, term))):
            return None
        exact = self._exactly(term, positive)
        if term not in self.leaves:
            self.leaves[term] = positive
            self._above[term] = self._below[term] = exact
            if not self._is_fixed(term):
                for x, y, ordered in self._bounds(term):
                    self._compare(x, y, ordered)
                if term.op == "add":
                    self._order(term, term, self._by(le(term, term)), exact, self._sum_above(term))
                elif term.op == "log":
                    self.relate(term)
        return exact

    def relate(self, logarithm: Term) -> None:
        """A logarithm lies between the exponents of its argument."""
        (x,) = logarithm.args
        if positive := self.holds(lt(0, x)):
            exact, same = self._exactly(x, positive), self._by(le(x, x))
            self._order(x, x, same, self.below(x), exact)
            self._order(x, x, same, exact, self.above(x))

    def _bounds(self, term: Term) -> Iterator[tuple[Term, Term, Proof]]:
        """Inequalities that have the term as a side."""
        for guesses in self._guesses(term):
            proved = ((claim, proof) for claim in guesses if claim.op == "le" and (proof := self.holds(claim)))
            yield from ((claim.args[0], claim.args[1], proof) for claim, proof in islice(proved, 1))
        if term.op in ("var", "add", "log"):
            return
        facts = (*self._goal.hints.lemmas, *tagged("rate"))
        schemes = [scheme for fact in facts for scheme in of_theorem(fact) if scheme.conclusion.op == "le"]
        sides = ((scheme, side) for scheme in schemes for side in scheme.conclusion.args if side.op == term.op)
        found = [(s, v) for s, side in sides for v in islice(matches(side, term, s.unknowns, {}), 1)]
        for scheme, values in (*found, *islice(self._context.search.facts.instances("bound", term), _MOST_BOUNDS)):
            claim = substitute(scheme.conclusion, values)
            is_whole = len(values) == len(scheme.unknowns) and claim.op == "le"
            if is_whole and (condition := self.holds(scheme.condition(values))):
                yield claim.args[0], claim.args[1], self._by(claim, condition, *scheme.instance(values))

    def _guesses(self, term: Term) -> Iterator[Sequence[Term]]:
        """In each list the sharpest comes first."""
        if term.op == "add":
            kept = add(*(part for part in term.args if not _is_subtracted(part)))
            yield [le(kept / share, term) for share in _SHARES if kept is not ZERO]
        elif term.op == "sum":
            low, high, entry = term.args
            count, ends = high - (low - 1), [entry(low), entry(high)]
            harmonic = entry(low) * (1 + log(high))
            yield [le(term, bound) for bound in (*(4 * end for end in ends), harmonic, *(count * end for end in ends))]
            sharpest = [*(count * end / share for share in (1, 4) for end in ends[::-1]), harmonic / 2, *ends[::-1]]
            yield [le(bound, term) for bound in sharpest]

    # From above

    def above(self, term: Term) -> Exponent | None:
        if term not in self._above:
            self._above[term] = None  # Hypotheses may bound each other in a circle.
            self._above[term] = self._from_parts_above(term) or self._leaf(term) or self._from_hypotheses(term)
        return self._above[term]

    def _through(self, term: Term, larger: Term, ordered: Proof | None = None) -> Exponent | None:
        if not (high := self.above(larger)) or not (ordered := ordered or self.holds(le(term, larger))):
            return None
        reason = law("exponent_by_order", term, larger, high.value)
        return Exponent(high.value, self._by(le(term, exp(high.value)), reason, ordered, high.proof))

    def _from_hypotheses(self, term: Term) -> Exponent | None:
        """For a term that need not be positive."""
        if self._is_fixed(term):
            return self._through(term, absolute(term) + 1)
        stated = ((h, h.args) for h in self._goal.hypotheses if h.op in COMPARISONS)
        larger: list[tuple[Term, Proof | None]]
        larger = [(y, self._by(le(x, y), *weakened(h))) for h, (x, y) in stated if x is term]
        larger += [(h.args[1], None) for h in self._goal.hypotheses if h.op == "le" and h.args[0] is absolute(term)]
        larger += [(y, ordered) for x, y, ordered in self._bounds(term) if x is term]
        found = [(term, high) for y, ordered in larger if (high := self._through(term, y, ordered))]
        if found:
            return self._extreme("min", found, is_above=True, whole=term)
        return None if term.op == "add" else self._through(term, absolute(term) + 1)

    def _from_parts_above(self, term: Term) -> Exponent | None:
        if self._is_fixed(term):
            return None
        if x := _under_ceiling(term):
            return self._through(term, x + 1)
        match term.op, term.args:
            case "exp", (x,):
                return Exponent(x, self._by(le(term, term)))
            case "floor", (x,):
                return self._through(term, x)
            case "abs", (x,):
                return self._through(term, x) if self.holds(le(0, x)) else None
            case "add", parts if not any(map(_is_subtracted, parts)) or not self.holds(lt(0, term)):
                return self._sum_above(term)
            case "max" | "min", parts:
                kept = [part for part in parts if part.op != "num" or part.data > 0 or term.op == "min"]
                found = [(part, high) for part in kept if (high := self.above(part))]
                is_enough = found and (term.op == "min" or len(found) == len(parts))
                return self._extreme(term.op, found, is_above=True, whole=term) if is_enough else None
            case "mul", parts if not _negated(term):
                unsigned = [part for part in parts if not self.holds(le(0, part))]
                factors = [*unsigned, *(part for part in parts if part not in unsigned)]
                return self._product(factors, self.above, is_above=True) if len(unsigned) < 2 else None
            case "pow", (base, power):
                return self._power(base, power, is_above=True)
        return None

    def _sum_above(self, term: Term) -> Exponent | None:
        kept = [part for part in term.args if not (_is_subtracted(part) and self.holds(le(part, 0)))]
        if len(kept) < len(term.args):
            return self._through(term, add(*kept)) if kept else None
        found = [(part, high) for part in kept if (high := self.above(part))]

        def plus(first: tuple[Term, Exponent], second: tuple[Term, Exponent]) -> tuple[Term, Exponent]:
            (x, (u, one)), (y, (v, other)) = first, second
            value = maximum(u, v) + 1
            return x + y, Exponent(
                value, self._by(le(x + y, exp(value)), law("exponent_of_sum", x, y, u, v), one, other)
            )

        return reduce(plus, found)[1] if len(found) == len(kept) else None

    # From below

    def below(self, term: Term) -> Exponent | None:
        if term not in self._below:
            self._below[term] = None
            self._below[term] = self._from_parts_below(term) or self._leaf(term)
        return self._below[term]

    def _from_smaller(self, term: Term, candidates: Sequence[Term]) -> Exponent | None:
        found = []
        for smaller in candidates:
            if (low := self.below(smaller)) and (ordered := self.holds(le(smaller, term))):
                reason = law("exponent_by_order", smaller, term, low.value)
                found.append(
                    (term, Exponent(low.value, self._by(le(exp(low.value), term), reason, ordered, low.proof)))
                )
        return self._extreme("max", found, is_above=False, whole=term) if found else None

    def _from_parts_below(self, term: Term) -> Exponent | None:
        if self._is_fixed(term):
            return None
        if x := _under_ceiling(term):
            return self._from_smaller(term, [x, ONE])
        match term.op, term.args:
            case "exp", (x,):
                return Exponent(x, self._by(le(term, term)))
            case "floor", (x,):
                return self._from_smaller(term, [x / 2])
            case "abs", (x,):
                return self._from_smaller(term, [x])
            case "add" | "max", parts if not any(map(_is_subtracted, parts)):
                return self._from_smaller(term, parts)
            case "min", parts:
                found = [(part, low) for part in parts if (low := self.below(part))]
                return self._extreme("min", found, is_above=False, whole=term) if len(found) == len(parts) else None
            case "mul", parts:
                return self._product(parts, self.below, is_above=False)
            case "pow", (base, power):
                return self._power(base, power, is_above=False)
        return None

    # From either side

    def _says(self, term: Term, value: Term, is_above: bool, *premises: Proof) -> Exponent:
        return Exponent(value, self._by(le(term, exp(value)) if is_above else le(exp(value), term), *premises))

    def _extreme(self, op: str, found: Sequence[tuple[Term, Exponent]], is_above: bool, whole: Term) -> Exponent | None:
        (x, (u, proof)), *others = found
        for y, (v, other) in others:
            reason = law("exponent_of_maximum" if is_above else "exponent_of_minimum", x, y, u, v)
            x, (u, proof) = make(op, x, y), self._says(make(op, x, y), make(op, u, v), is_above, reason, proof, other)
        small, large = (whole, x) if is_above else (x, whole)
        ordered = self.holds(le(small, large))
        return ordered and self._says(whole, u, is_above, law("exponent_by_order", small, large, u), ordered, proof)

    def _product(
        self, factors: Sequence[Term], side: Callable[[Term], Exponent | None], is_above: bool
    ) -> Exponent | None:
        x, total = factors[0], side(factors[0])
        for y in factors[1:]:
            if not total or not (other := side(y)):
                return None
            signed = filter(None, [self.holds(le(0, y))] if is_above else [])
            reason = law("exponent_of_product", x, y, total.value, other.value)
            total = self._says(
                x := x * y, total.value + other.value, is_above, reason, total.proof, other.proof, *signed
            )
        return total

    def _power(self, base: Term, power: Term, is_above: bool) -> Exponent | None:
        rising, positive = self.holds(le(0, power)), self.holds(lt(0, base))
        if rising and is_above:
            if (signed := self.holds(le(0, base))) and (high := self.above(base)):
                reason = law("exponent_of_power", base, high.value, power)
                return self._says(base**power, power * high.value, True, reason, rising, signed, high.proof)
            return None
        if not positive:
            return None
        if sign := rising or self.holds(le(power, 0)):
            inner = self.below(base) if rising or is_above else self.above(base)
        else:
            inner, sign = self._exactly(base, positive), positive
            self.relate(log(base))
        if not inner:
            return None
        reason = law("exponent_of_positive_power", base, power, inner.value)
        return self._says(base**power, power * inner.value, is_above, reason, sign, positive, inner.proof)
