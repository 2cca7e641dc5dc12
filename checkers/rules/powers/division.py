"""Positivity by division with remainder: where g >= 0 is known, p = q * g + r is not negative if q and r are not.

Dividing by the bounds of the atoms, one at a time, is what a paper does when it compares products factor by factor. An
exponential is moved up to a larger one, by comparing their exponents. The result is a certificate of Handelman's kind.
"""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import islice
from typing import Final, NamedTuple, Protocol

from lemmacheck.checkers import work
from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.engine.derived import weakened
from lemmacheck.checkers.engine.proofs import Proof, instance, later
from lemmacheck.checkers.engine.shapes import (
    COMPARISONS,
    by_powers,
    cancelled,
    common_factor,
    gap,
    is_reciprocal,
    order,
    over,
    replaced,
    sides,
)
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.kernel.evaluation import decide
from lemmacheck.checkers.kernel.normal import multiply, polynomial
from lemmacheck.checkers.kernel.polynomial import Monomial, Polynomial, is_unit, monomial, monomial_term
from lemmacheck.claims.core.signs import NONNEGATIVE, POSITIVE, signs
from lemmacheck.claims.core.terms import ONE, ZERO, Term, eq, exp, le, log, lt, mul, ne, not_

_MAX_TRIES: Final = 3
_MAX_NEIGHBOURS: Final = 4
_MAX_FAILURES: Final = 20
_MAX_MONOMIALS: Final = 300


class Bounds(Protocol):
    """What is known, or likely, of the atoms."""

    @property
    def budget(self) -> Budget: ...
    def on(self, atom: Term) -> Iterable[Term]: ...
    def holds(self, bound: Term) -> bool: ...
    def is_likely(self, claim: Term) -> bool: ...


class _Summand(NamedTuple):
    """The multiplier times the gaps of the literals."""

    multiplier: Term
    literals: tuple[Term, ...] = ()


class _Split(NamedTuple):
    divisor: Term
    quotient: Polynomial
    remainder: Polynomial


def _times(factor: _Summand, summands: Iterable[_Summand]) -> list[_Summand]:
    return [_Summand(factor.multiplier * s.multiplier, factor.literals + s.literals) for s in summands]


def units(factors: Monomial) -> Monomial:
    return tuple(factor for factor in factors if is_unit(factor[0]) and factor[0].free)


@cache
def _in_logarithms(comparison: Term) -> tuple[Term, list[Proof]] | None:
    """The same of the logarithms, if it compares two products of exponentials; and why that is the same."""
    small, large = sides(p := gap(comparison))
    if len(small) != 1 or len(large) != 1 or not all(map(is_unit, p.atoms)):
        return None
    x, y = (polynomial(log(side.term())).term() for side in (small, large))
    return order(x, y, comparison.op == "lt"), [instance("exp_monotone", x=x, y=y), *weakened(comparison)]


@cache
def _leading(bound: Term, pivot: Term) -> tuple[Monomial, Fraction] | None:
    """The bound's term of highest degree in the pivot, if there is just one."""
    powers = by_powers(gap(bound), pivot)
    if powers.keys() == {0} or len(powers[top := max(powers)]) > 1 or (is_unit(pivot) and len(powers) == 1):
        return None
    return next((monomial([*m, (pivot, top)]), c) for m, c in powers[top])


def _divided(p: Polynomial, bound: Term, pivot: Term) -> _Split | None:
    g, (lead, scale) = gap(bound), _leading(bound, pivot) or ((), Fraction(1))
    needed = {atom: e for atom, e in lead if not is_unit(atom)}
    if is_unit(pivot):
        needed[pivot] = max(degrees := by_powers(g, pivot)) - min(degrees)
    quotient = Polynomial()
    while len(p) <= _MAX_MONOMIALS:
        work.charge("entry", len(p))
        divisible = [(m, c) for m, c in p if all(dict(m).get(atom, 0) >= e for atom, e in needed.items())]
        if not (step := multiply(Polynomial((over(m, lead), c) for m, c in divisible), Polynomial.number(1 / scale))):
            return _Split(bound, quotient, p) if quotient else None
        quotient, p = quotient + step, p - multiply(step, g)
    return None


@cache
def _is_positive(constant: Term) -> bool:
    return bool(decide(lt(0, constant)))


def _collected(p: Polynomial) -> dict[Monomial, Term]:
    """The coefficient of each monomial in the atoms that vary. It may hold such numbers as log(2)."""
    found: dict[Monomial, list[tuple[Monomial, Fraction]]] = {}
    for factors, coefficient in p:
        varying = tuple(factor for factor in factors if factor[0].free)
        found.setdefault(varying, []).append((tuple(f for f in factors if not f[0].free), coefficient))
    return {m: Polynomial(constant).term() for m, constant in found.items()}


class Division:
    """It keeps its results, so a search that ran out of work goes on where it was."""

    def __init__(self, bounds: Bounds) -> None:
        self._bounds, self._failures = bounds, 0
        self._found: dict[Hashable, list[_Summand] | None] = {}
        #: In this run. What is asked again while it is at work fails, so that there are no circles.
        self._asked: set[Hashable] = set()
        #: Those that led to the polynomial at hand. Dividing by one again would only undo that.
        self._equations: frozenset[Term] = frozenset()
        #: For each literal that holds: the literals from which it follows, and why. A given bound has neither.
        self._known: dict[Term, tuple[Sequence[Term], list[Proof]]] = {}
        #: The bounds whose logarithms serve as bounds too.
        self._logged: dict[Term, tuple[Term, list[Proof]]] = {}
        self._on = cache(self._likely_bounds)

    def prove(self, *claims: Term) -> tuple[list[Term], list[Proof]] | None:
        """The bounds on which the claims rest, and the reasons by which they follow from those."""
        self._asked, self._equations = set(), frozenset()
        if not all(map(self._shows, claims)):
            return None
        literals = list(claims)
        for literal in literals:
            literals += [premise for premise in self._known[literal][0] if premise not in literals]
        reasons = [reason for literal in literals for reason in self._known[literal][1]]
        return [literal for literal in literals if not self._known[literal][1]], reasons

    def _shows(self, claim: Term) -> bool:
        if claim not in self._known and claim not in self._asked and claim.op in COMPARISONS:
            self._asked.add(claim)
            if (summands := self._certificate(gap(claim), claim.op == "lt")) is not None:
                literals = list(dict.fromkeys(literal for summand in summands for literal in summand.literals))
                products = [(s.multiplier, [*map(literals.index, s.literals)]) for s in summands]
                law = later(rules.combination, [*literals, not_(claim)], [*products, (ONE, [len(literals)])])
                self._known.setdefault(claim, (literals, [law]))
        return claim in self._known

    def _likely_bounds(self, atom: Term, side: int) -> list[Term]:
        """From below (side 1) or from above, among those that are offered and their logarithms."""
        found = []
        for bound in (bound for bound in self._bounds.on(atom) if atom.free <= bound.free):
            halves = (bound, eq(*bound.args[::-1])) if bound.op == "eq" else (bound,)
            logged = {form: (bound, why) for form, why in filter(None, map(_in_logarithms, halves)) if form.free}
            self._logged |= logged
            for form, lead in ((form, _leading(form, atom)) for form in (bound, *logged)):
                if lead and (form.op == "eq" or lead[1] * side > 0) and self._bounds.is_likely(bound):
                    found.append(form)
        return found

    def _is_true(self, bound: Term) -> bool:
        if bound not in self._known and self._bounds.holds(bound):
            self._known[bound] = (), []
        elif bound not in self._known and (source := self._logged.get(bound)) and self._is_true(source[0]):
            self._known.setdefault(bound, ([source[0]], source[1]))
        return self._shows(bound)

    def _signed(self, factors: Monomial, strict: bool = False) -> _Summand | None:
        """The monomial as a product of what is known to be positive, or not negative."""
        evident, literals = [], list[Term]()
        for atom, e in factors:
            if signs(atom**e) <= (POSITIVE if strict else NONNEGATIVE):
                evident.append(atom**e)
            elif self._shows(literal := order(0, atom, strict)):
                literals += [literal] * int(e)
            else:
                return None
        return _Summand(mul(*evident), tuple(literals))

    def _term(self, factors: Monomial, coefficient: Term, strict: bool = False) -> list[_Summand]:
        """Nothing unless it is plainly positive, or not negative."""
        if not _is_positive(coefficient) or not (signed := self._signed(factors, strict)):
            return []
        if signs(coefficient) == POSITIVE:
            return _times(signed, [_Summand(coefficient)])
        literal = lt(0, coefficient)
        self._known[literal] = (), [later(rules.evaluation, literal)]
        return _times(signed, [_Summand(ONE, (literal,))])

    def _certificate(self, p: Polynomial, strict: bool) -> list[_Summand] | None:
        self._bounds.budget.check()
        for inverse in (atom for atom in p.atoms if is_reciprocal(atom) and not atom.free):
            # The normal form leaves log(2) / log(2) as it is.
            if _is_positive(x := inverse.args[0]) and (split := _divided(p, unit := eq(x * inverse, 1), inverse)):
                self._known[unit] = (), [instance("reciprocal", x=x), later(rules.evaluation, ne(x, 0))]
                rest = self._certificate(split.remainder, strict)
                return rest and [*rest, _Summand(split.quotient.term(), (unit,))]
        shared = tuple(factor for factor in common_factor(p) if factor[0].free and self._signed((factor,), strict))
        if shared and (factor := self._signed(shared, strict)):
            rest = self._certificate(cancelled(p, shared), strict)
            return rest and _times(factor, rest)
        terms = _collected(p)
        plain = {m: self._term(m, c) for m, c in terms.items()}
        if all(plain.values()):
            firm = ({m: own} for m, c in terms.items() if (own := self._term(m, c, strict=True)))
            if (sharper := next(firm, None) if strict else {}) is not None:
                return [summand for own in (plain | sharper).values() for summand in own] or [_Summand(ZERO)]
        if (key := (frozenset(p), strict)) not in self._found and key not in self._asked:
            self._asked.add(key)
            self._found[key] = self._by_logarithms(p, strict) or self._by_splitting(p, strict)
        return self._found.get(key)

    def _by_logarithms(self, p: Polynomial, strict: bool) -> list[_Summand] | None:
        claim = order(0, p.term(), strict)
        if claim.free and (logged := _in_logarithms(claim)) and self._shows(logged[0]):
            literal = order(-p.term(), 0, strict)
            self._known.setdefault(literal, ([logged[0]], logged[1]))
            return [_Summand(ONE, (literal,))]
        return None

    def _by_splitting(self, p: Polynomial, strict: bool) -> list[_Summand] | None:
        splits = [split for split in self._splits(p) if split.divisor not in self._equations]
        splits.sort(key=lambda split: len(split.remainder) + len(split.quotient))
        for divisor, q, r in islice(filter(self._is_promising, splits), _MAX_TRIES):
            for firm in (False, True) if strict and divisor.op == "lt" else (False,):
                outer, self._equations = self._equations, self._equations | ({divisor} if divisor.op == "eq" else set())
                rest, self._equations = self._certificate(r, strict and not firm), outer
                factor = rest and ([_Summand(q.term())] if divisor.op == "eq" else self._certificate(q, firm))
                if rest and factor and self._is_true(divisor):
                    return [*rest, *_times(_Summand(ONE, (divisor,)), factor)]
            self._failures += 1
        return None

    def _is_promising(self, split: _Split) -> bool:
        wanted = [split.remainder, *[split.quotient] * (split.divisor.op != "eq")]
        doubtful = [p for p in wanted if not all(self._term(m, c) for m, c in _collected(p).items())]
        if self._failures > _MAX_FAILURES or any(self._is_hopeless(p) for p in doubtful):
            return False
        return all(self._bounds.is_likely(le(0, p.term())) for p in doubtful)

    def _is_hopeless(self, p: Polynomial) -> bool:
        return all(self._term(m, -c) for m, c in _collected(p).items())

    def _splits(self, p: Polynomial) -> Iterator[_Split]:
        """An atom whose sign is open, or that stands only on the small side, has to go, and so goes first.

        Otherwise one negative term is brought closer to the positive ones that are most like it.
        """
        terms, atoms = _collected(p), [atom for atom in p.atoms if atom.free]
        large = [m for m, c in terms.items() if _is_positive(c)]
        wanted = {atom for m in large for atom, _ in m}
        pivots = [(atom, side) for atom in atoms if not self._signed(((atom, 1),)) for side in (1, -1)]
        pivots = pivots or [(atom, -1) for atom in atoms if atom not in wanted and not is_unit(atom)]
        if not pivots and (low := max((m for m in terms if m not in large), key=len, default=None)) is not None:
            near = sorted(large, key=lambda m: len(over(m, low)))[:_MAX_NEIGHBOURS]
            pivots = [(atom, 1 if e > 0 else -1) for high in near for atom, e in over(high, low)]
            for high in near if len(p) > 2 or not all(map(is_unit, atoms)) else ():
                yield from self._moves(p, low, high, -terms[low], terms[high]) if units(low) != units(high) else ()
        for pivot, side in dict.fromkeys(pivots or ((atom, 1) for atom in atoms)):
            yield from filter(None, (_divided(p, bound, pivot) for bound in self._on(pivot, side)))

    def _moves(self, p: Polynomial, low: Monomial, high: Monomial, need: Term, room: Term) -> Iterator[_Split]:
        """Trades the exponentials of a negative term for those of a positive one, as far as there is room."""
        small, large, rest = monomial_term(units(low)), monomial_term(units(high)), over(low, units(low))
        gain = polynomial(log(large) - log(small))
        corner = replaced(gain.term(), {atom: self._least(atom) for atom in gain.atoms if atom.free})
        for factor in dict.fromkeys([ONE if corner.free or not _is_positive(corner) else exp(corner), ONE]):
            fits = rest != over(high, units(high)) or not _is_positive(need - room * factor)
            divisor, amount = le(small, large / factor), (need if fits else room * factor) * monomial_term(rest)
            quotient = polynomial(amount)
            if self._bounds.is_likely(divisor):
                yield _Split(divisor, quotient, p - multiply(quotient, gap(divisor)))

    def _least(self, atom: Term) -> Term:
        """A number that seems to bound it from below, or else the atom."""
        splits = (_divided(polynomial(atom), bound, atom) for bound in self._on(atom, 1) if bound.free == {atom})
        ends = [end for split in splits if split and not (end := split.remainder.term()).free]
        return next((end for end in ends if not any(_is_positive(other - end) for other in ends)), atom)
