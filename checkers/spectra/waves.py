"""A normal form for the parts of complex terms: linear in sines and cosines, with moduli and powers in factors."""

import math
from collections.abc import Iterator
from typing import Final

from lemmacheck.checkers import facts
from lemmacheck.checkers.engine.proofs import assumptions, conclusions
from lemmacheck.checkers.engine.shapes import gap, is_real_power, is_reciprocal, linear_in
from lemmacheck.checkers.kernel.normal import normal, polynomial, root_degree
from lemmacheck.checkers.kernel.polynomial import Monomial, Polynomial, monomial, monomial_term
from lemmacheck.checkers.rules.rewriting import Rewrite, Simplifier
from lemmacheck.checkers.rules.trigonometry import WAVES, phase
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import ONE, PI, TRUE, ZERO, Term, and_, eq, mul, num

POWERS: Final = ("re_power", "im_power")


def as_fraction(p: Polynomial) -> tuple[Term, Term] | None:
    """Two integers of which p is the quotient, if one reciprocal divides all its terms."""
    reciprocal = next((atom for atom in p.atoms if is_reciprocal(atom)), None)
    if not reciprocal or not (line := linear_in(p, reciprocal)) or line[1]:
        return None
    scale = math.lcm(*(coefficient.denominator for _, coefficient in p))
    top, bottom = line[0].scaled(scale).term(), scale * reciprocal.args[0]
    return (top, bottom) if top.sort == bottom.sort == INT else None


def divisibility(atom: Term) -> tuple[Term, Term] | None:
    """m and n, for the indicator that n divides m."""
    if atom.op == "ite" and (condition := atom.args[0]).op == "eq":
        for quotient in (part for part in gap(condition).atoms if part.op == "floor"):
            pair = as_fraction(polynomial(quotient.args[0]))
            if pair and normal(eq(pair[0], pair[1] * quotient)) is condition:
                return pair
    return None


class Waves(Simplifier):
    """It leaves sums alone."""

    def _law(self, term: Term, name: str, /, **values: Term) -> Rewrite | None:
        """By the equation of a fact that has the term on its left."""
        if not facts.available(name):
            return None
        equations = (part for part in conclusions(name, **values) if part.op == "eq")
        result = next((right for left, right in (e.args for e in equations) if normal(left) is normal(term)), None)
        if result and (condition := and_(*assumptions(name, **values))) is TRUE:
            return Rewrite(result, (facts.instance(name, **values),))
        return result and self._by_fact(result, condition, name, **values)

    def _patterns(self, factors: Monomial) -> Iterator[Monomial]:
        yield from super()._patterns(factors)
        if len(waves := [(atom, 1) for atom, e in factors if atom.op in WAVES for _ in range(int(e))]) > 1:
            yield monomial(waves[:2])
        yield from (((atom, 2),) for atom, exponent in factors if atom.op == "im_power" and exponent >= 2)

    def _product(self, pattern: Monomial) -> Rewrite | None:
        first, last, term = pattern[0][0], pattern[-1][0], monomial_term(pattern)
        if first.op in WAVES and last.op in WAVES:
            return self._law(term, "product_to_sum", x=phase(first), y=phase(last))
        if first is last and first.op == "im_power":
            return self._law(term, "complex_power_modulus", a=first.args[0], b=first.args[1], k=first.args[2])
        return super()._product(pattern)

    def _atom(self, atom: Term) -> Rewrite | None:
        if inner := self._inside(atom):
            return inner
        if atom.op in WAVES:
            return self._without_turns(atom)
        if atom.op in POWERS:
            return self._power(atom)
        if atom.op == "floor" and (pair := as_fraction(polynomial(atom.args[0]))):
            return self._law(atom, "quotient", n=pair[0], w=pair[1], q=ZERO)
        if pair := divisibility(atom):
            names = ["small_multiple", *["opposite_multiple"] * (polynomial(pair[0]).leading < 0)]
            laws = (self._law(atom, name, m=pair[0], n=pair[1]) for name in names)
            return next(filter(None, laws), None) or self._by_cases(atom)
        return self._root(atom) if root_degree(atom) == 2 else self._by_cases(atom)

    def _without_turns(self, wave: Term) -> Rewrite | None:
        turns = Polynomial((m, c) for m, c in polynomial(wave.args[0] / (2 * PI)) if (c * monomial_term(m)).sort == INT)
        return self._law(wave, "period", x=wave.args[0] - 2 * PI * turns.term(), k=turns.term()) if turns else None

    def _power(self, atom: Term) -> Rewrite | None:
        a, b, k = atom.args
        if k is ZERO:
            return self._law(atom, "complex_power_zero", a=a, b=b, k=k)
        if b is ZERO:
            return self._law(atom, "power_of_real", a=a, k=k)
        if polynomial(b).leading < 0 and (conjugate := self._law(atom, "power_of_conjugate", a=a, b=-b, k=k)):
            return conjugate
        is_negative = all(coefficient < 0 for _, coefficient in polynomial(k))
        if is_negative and (inverted := self._law(atom, "complex_negative_power", a=a, b=b, k=-k)):
            return inverted
        if polynomial(k).constant > 0 and (peeled := self._law(atom, "complex_power_step", a=a, b=b, k=k - 1)):
            return peeled
        for part in (c * monomial_term(m) for m, c in polynomial(k) if m and c > 0):
            half = part if normal(part) is not k else monomial_term(next(iter(polynomial(k)))[0])
            is_split = half.sort == INT and normal(half) is not k
            if is_split and (split := self._law(atom, "complex_natural_exponents", a=a, b=b, j=k - half, k=half)):
                return split
        return None

    def _root(self, atom: Term) -> Rewrite | None:
        """Moduli are multiplicative, so a radicand is factored."""
        from lemmacheck.checkers.symbolic.factoring import factors

        if is_real_power(radicand := atom.args[0]):
            x, k = radicand.args
            return self._law(atom, "root_of_whole_power", x=x, k=k) if k.sort == INT else None
        constant, exponents = factors(radicand)
        if (powers := {base: int(e) for base, e in exponents.items() if e > 0}) != exponents:
            return None
        base = max(powers, key=lambda base: (is_reciprocal(base), powers[base] % 2 == 0), default=ONE)
        below = base.args[0] if is_reciprocal(base) else base
        if base is not below and powers[base] >= 2 and (partner := _multiple(below, powers)):
            name, x, piece = "root_of_reciprocal", below, below * base**2
            constant *= polynomial(partner).leading / polynomial(below).leading
            powers[base], powers[partner] = powers[base] - 2, powers[partner] - 1
        else:
            name, x, piece = "root_of_square", base, base ** min(powers.get(base, 1), 2)
            powers[base] = max(powers.get(base, 0) - 2, 0)
        rest = mul(num(constant), *(factor**exponent for factor, exponent in powers.items()))
        if rest is ONE:
            return self._law(atom, name, x=x)
        return None if rest.op == "num" else self._law(atom, "root_of_product", x=piece, y=rest)


def _multiple(term: Term, others: dict[Term, int]) -> Term | None:
    return next((other for other in others if normal(eq(other, 0)) is normal(eq(term, 0))), None)
