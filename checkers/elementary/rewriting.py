"""Simplification that holds only in a region: clearing denominators, undoing roots, splitting logarithms and powers."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from typing import Final, NamedTuple

from lemmacheck.checkers import facts
from lemmacheck.checkers.elementary.regions import Region, kept, signed
from lemmacheck.checkers.elementary.steps import transitivity
from lemmacheck.checkers.engine.proofs import Stuck
from lemmacheck.checkers.engine.shapes import by_powers, by_size, is_reciprocal, partial_fractions, replaced
from lemmacheck.checkers.engine.views import replacing
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.kernel.normal import normal, polynomial, root_degree
from lemmacheck.checkers.kernel.polynomial import Exponent
from lemmacheck.checkers.rules.powers.bases import for_positives
from lemmacheck.checkers.symbolic.factoring import Product, factors
from lemmacheck.claims.core.terms import (
    ONE,
    ZERO,
    Term,
    add,
    eq,
    exp,
    fresh,
    lam,
    le,
    log,
    lt,
    make,
    mul,
    ne,
    num,
    substitute,
)

_MAX_REWRITES: Final = 40
_MAX_MONOMIALS: Final = 1500


class Equal(NamedTuple):
    """Another form of a term, and theorems from which, in the region, their equation follows by logic."""

    term: Term
    reasons: list[Theorem]


class Quotient:
    """A term, on its way to being a polynomial over a product of `denominators`."""

    def __init__(self, region: Region, term: Term) -> None:
        self._region, self._original = region, term
        self.numerator = polynomial(term)
        self.denominators: list[tuple[Term, Exponent]] = []
        self.reasons: list[Theorem] = []

    def over_denominators(self, numerator: Term) -> Term:
        return mul(numerator, *((1 / base) ** exponent for base, exponent in self.denominators))

    def step(self, context: Callable[[Term], Term], old: Term, new: Term, *reasons: Theorem) -> None:
        """The numerator is context(old), and becomes context(new)."""
        hole = fresh()
        claim = lam([hole], eq(self._original, self.over_denominators(context(hole))))
        self.reasons += [rules.congruence(claim, old, new), *reasons]
        self.numerator = polynomial(context(new))
        if len(self.numerator) > _MAX_MONOMIALS:
            raise Stuck

    def replace(self, atom: Term, new: Equal) -> None:
        numerator = self.numerator.term()
        self.step(lambda z: replaced(numerator, {atom: z}), atom, new.term, *new.reasons)

    def _by_powers(self, atom: Term, power: Callable[[Exponent, Term], Term]) -> Callable[[Term], Term]:
        """The numerator, with each power of the atom written by means of a hole."""
        groups = {exponent: group.term() for exponent, group in by_powers(self.numerator, atom).items()}
        return lambda z: add(*(group * power(exponent, z) for exponent, group in groups.items()))

    def degree(self, atom: Term) -> Exponent:
        return max(by_powers(self.numerator, atom), default=0)

    def lower(self, atom: Term, period: int, value: Term, *reasons: Theorem) -> None:
        """Uses that atom^period = value."""
        context = self._by_powers(atom, lambda e, z: atom ** (e % period) * z ** (e // period))
        self.step(context, atom**period, value, *reasons)

    def clear(self, atom: Term) -> None:
        base, top = atom.args[0], self.degree(atom)
        reasons = self._region.show(ne(base, 0)), facts.instance("reciprocal", x=base)
        cleared = self._by_powers(atom, lambda e, z: z ** (top - e))(base)
        self.step(self._by_powers(atom, lambda e, z: atom**e * z ** (top - e)), ONE, atom * base, *reasons)
        self.numerator = polynomial(cleared)
        self.denominators.append((base, top))

    def settle(self, clearing: bool = True) -> Quotient:
        for _ in range(_MAX_REWRITES):
            self._region.spend(len(self.numerator) / 8)
            if not (self._rewrite_atom() or self._lower_power() or (clearing and self._clear_one())):
                return self
        raise Stuck

    def _atoms(self) -> list[Term]:
        return sorted(self.numerator.atoms, key=by_size, reverse=True)

    def _rewrite_atom(self) -> bool:
        for atom in self._atoms():
            if new := _simpler_atom(self._region, atom) or self._common_root(atom):
                self.replace(atom, new)
                return True
        return False

    def _common_root(self, atom: Term) -> Equal | None:
        if not (degree := root_degree(atom)):
            return None
        base = atom.args[0]
        common = math.lcm(*(root_degree(a) or 1 for a in self.numerator.atoms if a.args[:1] == (base,)))
        if common == degree or not (positive := self._region.shows(lt(0, base))):
            return None
        finer = ((z := fresh()) ** Fraction(1, common)) ** (common // degree)
        return Equal(substitute(finer, {z: base}), [positive, for_positives(eq(z ** atom.args[1], finer), {z: base})])

    def _lower_power(self) -> bool:
        for atom in self._atoms():
            inner = atom.args[0] if atom.args else ZERO
            if (q := root_degree(atom)) and self.degree(atom) >= q and (defined := self._region.shows(le(0, inner))):
                self.lower(atom, q, inner, defined, facts.instance("root", q=q, x=inner))
                return True
            if atom.op == "cos" and self.degree(atom) >= 2 and (sine := make("sin", inner)) in self.numerator.atoms:
                self.lower(atom, 2, 1 - sine**2, facts.instance("cosine_of_sum", x=inner, y=-inner))
                return True
        return False

    def _clear_one(self) -> bool:
        atom = next(filter(is_reciprocal, self._atoms()), None)
        if atom:
            self.clear(atom)
        return atom is not None


def equation(region: Region, left: Term, right: Term) -> Theorem:
    """Raises Stuck unless the two sides simplify to the same."""
    quotient = Quotient(region, left - right).settle()
    if quotient.numerator:
        raise Stuck
    return region.by(eq(left, right), *quotient.reasons)


def _proposed_product(region: Region, term: Term) -> tuple[Product, Quotient]:
    quotient = Quotient(region, term).settle()
    product = factors(quotient.numerator.term())
    for base, exponent in quotient.denominators if quotient.numerator else ():
        if not (below := _proposed_product(region, base)[0]).constant:
            raise Stuck
        product = product.times(below, -exponent)
    return product, quotient


@kept
def factored(region: Region, term: Term) -> tuple[Product, Theorem]:
    """The term as a product of powers of irreducible polynomials in simplified atoms."""
    product, quotient = _proposed_product(region, term)
    if normal(product.term()) is normal(quotient.over_denominators(quotient.numerator.term())):
        return product, region.by(eq(term, product.term()), *quotient.reasons)
    return product, equation(region, term, product.term())


def numerator_of(region: Region, term: Term) -> Term:
    return Quotient(region, term).settle().numerator.term()


@kept
def _simpler_atom(region: Region, atom: Term) -> Equal | None:
    if not atom.args:
        return None
    for method in (_split, _by_tagged_fact, _inner_simplified, _in_partial_fractions):
        with suppress(Stuck):
            if (found := method(region, atom)) and normal(found.term) is not atom:
                return found
    return None


def _with_argument(atom: Term, argument: Term) -> Term:
    return replacing(atom, 0, argument)


def _congruence(atom: Term, argument: Term) -> Theorem:
    return rules.congruence(lam([z := fresh()], _with_argument(atom, z)), atom.args[0], argument)


def _split(region: Region, atom: Term) -> Equal | None:
    """The logarithm, or a real power, of a product of positive factors."""
    if atom.op not in ("log", "pow") or is_reciprocal(atom) or atom.args[0] is ZERO:
        return None
    product, reason = factored(region, atom.args[0])
    numeric = atom.op == "log" or atom.args[1].op == "num"
    if numeric and abs(product.constant) == 1 and list(product.powers.values()) == [1]:
        return None
    constant, reasons, values, generic = product.constant, [reason], {}, {}
    for base, exponent in product.powers.items():
        side, positive = signed(region, base)
        if side < 0 and exponent.denominator > 1:
            raise Stuck
        constant *= side**exponent.numerator if exponent > 0 else side**-exponent.numerator
        values[z := fresh()], generic[z] = side * base, exponent
        reasons.append(positive)
    if constant <= 0:
        raise Stuck
    whole = Product(constant, generic).term()
    logs = add(log(num(constant)), *(exponent * log(z) for z, exponent in generic.items()))
    if atom.op == "log":
        new, law = logs, eq(log(whole), logs)
    elif numeric:
        new = mul(num(constant) ** atom.args[1], *(z ** (e * atom.args[1]) for z, e in generic.items()))
        law = eq(whole ** atom.args[1], new)
    else:
        law = eq(whole ** atom.args[1], new := exp(atom.args[1] * logs))
    whole, new = substitute(whole, values), substitute(new, values)
    link = transitivity(atom, _with_argument(atom, whole), new)
    return Equal(new, [*reasons, _congruence(atom, whole), for_positives(law, values), link])


def _by_tagged_fact(region: Region, atom: Term) -> Equal | None:
    for scheme, values in region.context.search.facts.instances("rewrite", atom):
        if proof := region.shows(scheme.condition(values)):
            return Equal(substitute(scheme.conclusion.args[1], values), [proof, *scheme.instance(values)])
    return None


def _inner_simplified(region: Region, atom: Term) -> Equal | None:
    """Denominators inside an atom are cleared only where one of them cancels."""
    inner = atom.args[0]
    if atom.op == "ite":
        return None
    if before := _denominators(inner):
        product, reason = factored(region, inner)
        if _denominators(product.term()) < before:
            return Equal(_with_argument(atom, product.term()), [reason, _congruence(atom, product.term())])
    quotient = Quotient(region, inner).settle(clearing=False)
    simpler = quotient.numerator.term()
    return Equal(_with_argument(atom, simpler), [*quotient.reasons, _congruence(atom, simpler)])


def _in_partial_fractions(region: Region, atom: Term) -> Equal | None:
    """In an exponent, so that equal powers get equal forms."""
    if atom.op != "exp" or (inner := partial_fractions(polynomial(atom.args[0])).term()) is atom.args[0]:
        return None
    return Equal(exp(inner), [equation(region, atom.args[0], inner), _congruence(atom, inner)])


def _denominators(term: Term) -> int:
    return sum(map(is_reciprocal, polynomial(term).atoms))
