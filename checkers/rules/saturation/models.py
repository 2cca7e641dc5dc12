"""A model of an abstraction shows which facts z3 still lacks: those that it breaks."""

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import final

from lemmacheck.checkers.engine.shapes import COMPARISONS, gap
from lemmacheck.checkers.kernel.normal import polynomial
from lemmacheck.checkers.kernel.polynomial import Exponent, Polynomial, is_unit
from lemmacheck.claims.core.terms import Term


@final
class Model:
    def __init__(self, values: Mapping[Term, Fraction]) -> None:
        self._values = values
        self._numbers: dict[Polynomial, Fraction | None] = {}
        self._powers: dict[Term, list[tuple[Fraction, Fraction]]] = {}
        for term, value in values.items():
            unit, step = (
                (term.args[0], term.args[1].data) if term.op == "pow" and term.args[1].op == "num" else (term, 1)
            )
            if is_unit(unit) and value:
                self._powers.setdefault(unit, []).append((Fraction(step), value))

    def _power(self, atom: Term, exponent: Exponent) -> Fraction | None:
        if is_unit(atom):
            whole = ((exponent / step, value) for step, value in self._powers.get(atom, ()))
            return next((value**k.numerator for k, value in whole if k.denominator == 1 and abs(k) < 40), None)
        value = self._values.get(atom)
        if atom.op == "abs":
            value = None if (inner := self.number(polynomial(atom.args[0]))) is None else abs(inner)
        elif atom.op == "ite":
            value = None if (chosen := self.truth(atom.args[0])) is None else Fraction(chosen)
        return None if value is None else value ** int(exponent)

    def number(self, p: Polynomial) -> Fraction | None:
        if p not in self._numbers:
            self._numbers[p] = self._total(p)
        return self._numbers[p]

    def _total(self, p: Polynomial) -> Fraction | None:
        total = Fraction(0)
        for factors, coefficient in p:
            powers = [value for atom, exponent in factors if (value := self._power(atom, exponent)) is not None]
            if len(powers) < len(factors):
                return None
            total += coefficient * math.prod(powers)
        return total

    def truth(self, formula: Term) -> bool | None:
        """Of a normal formula. None if it needs something that the model lacks."""
        if formula.op in ("and", "or"):
            decisive, parts = formula.op == "or", [self.truth(part) for part in formula.args]
            return decisive if decisive in parts else None if None in parts else not decisive
        if formula.op == "not":
            return None if (inner := self.truth(formula.args[0])) is None else not inner
        if formula.op not in COMPARISONS or (margin := self.number(gap(formula))) is None:
            return None
        return margin == 0 if formula.op == "eq" else margin > 0 or (margin == 0 and formula.op == "le")
