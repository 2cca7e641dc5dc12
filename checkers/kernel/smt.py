"""Formulas as a quantifier-free problem about real polynomials, in SMT-LIB.

Atoms become variables and opaque propositions become Booleans, so every model of the formulas gives one of the problem.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cache
from typing import Final

from lemmacheck.checkers.kernel.normal import normal, polynomial, root_degree
from lemmacheck.checkers.kernel.polynomial import Exponent, Monomial, Polynomial, is_unit
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.signs import NONNEGATIVE, signs
from lemmacheck.claims.core.terms import Term, not_

#: Powers of a unit share one variable only while their degrees in it stay this low. Other high powers are opaque.
_MAX_DEGREE: Final = 12
_MAX_WRITTEN_POWER: Final = 200
_RELATIONS: Final = {"le": ">=", "lt": ">", "eq": "="}


@cache
def _difference(left: Term, right: Term) -> Polynomial:
    return polynomial(left) - polynomial(right)


def _reduced_root(atom: Term) -> int | None:
    """The degree of a root whose power the normal form rewrites, so that no fact can tell z3 of it."""
    degree = root_degree(atom)
    return degree if degree and degree <= _MAX_DEGREE and signs(atom.args[0]) <= NONNEGATIVE else None


def _numeral(value: Fraction) -> str:
    size = (
        f"{abs(value.numerator)}.0" if value.denominator == 1 else f"(/ {abs(value.numerator)}.0 {value.denominator}.0)"
    )
    return size if value >= 0 else f"(- {size})"


def _applied(op: str, parts: Sequence[str], unit: str) -> str:
    return unit if not parts else parts[0] if len(parts) == 1 else f"({op} {' '.join(parts)})"


def _common_step(exponents: Iterable[Fraction]) -> Fraction:
    exponents = list(exponents)
    return Fraction(math.gcd(*(e.numerator for e in exponents)), math.lcm(*(e.denominator for e in exponents)))


class Abstraction:
    """`assertions` has one SMT-LIB formula for each given one, and `preamble` declares what they use.

    `variables` maps each real variable to the term that it stands for.
    """

    def __init__(self, formulas: Sequence[Term]) -> None:
        self.variables: dict[str, Term] = {}
        self._lines: list[str] = []
        self._names: dict[object, str] = {}
        normal_formulas = [normal(formula) for formula in formulas]
        self._steps = self._unit_steps(normal_formulas)
        self.assertions = [self._formula(formula) for formula in normal_formulas]
        self.preamble = "\n".join(self._lines)

    @property
    def problem(self) -> str:
        return "\n".join([self.preamble, *(f"(assert {assertion})" for assertion in self.assertions)]) + "\n"

    @staticmethod
    def _unit_steps(formulas: list[Term]) -> dict[tuple[Term, Fraction], Fraction]:
        """For each power of a unit, the power whose variable it is written in."""
        exponents: dict[Term, set[Fraction]] = defaultdict(set)
        waiting, seen = list(formulas), set[Term]()
        while waiting:
            if (term := waiting.pop()) in seen:
                continue
            seen.add(term)
            if term.op in ("and", "or", "not", "ite"):
                waiting += term.args
            for side in term.args if term.op in ("le", "lt", "eq", "abs") or _reduced_root(term) else ():
                for atom, exponent in (factor for factors, _ in polynomial(side) for factor in factors):
                    waiting.append(atom)
                    if is_unit(atom):
                        exponents[atom] |= {abs(Fraction(exponent)), *([Fraction(1)] if atom.op == "num" else [])}
        steps: dict[tuple[Term, Fraction], Fraction] = {}
        for unit, powers in exponents.items():
            groups: list[list[Fraction]] = []
            for power in sorted(powers, key=lambda e: (e.denominator, e)):
                near = (g for g in groups if max(*g, power) <= _MAX_DEGREE * _common_step([*g, power]))
                if (group := next(near, None)) is None:
                    groups.append(group := [])
                group.append(power)
            steps |= {(unit, power): _common_step(group) for group in groups for power in group}
        return steps

    def _declared(self, key: object, sort: str, definition: str | None = None) -> str:
        self._names[key] = name = f"{sort[0].lower()}{len(self._names)}"
        self._lines.append(
            f"(define-fun {name} () {sort} {definition})" if definition else f"(declare-const {name} {sort})"
        )
        return name

    def _variable(self, term: Term) -> str:
        if term not in self._names:
            self.variables[self._declared(term, "Real")] = term
        return self._names[term]

    def _formula(self, formula: Term) -> str:
        if formula in self._names:
            return self._names[formula]
        match formula.op, formula.args:
            case "and" | "or", parts:
                text = _applied(
                    formula.op, [self._formula(p) for p in parts], "true" if formula.op == "and" else "false"
                )
                return self._declared(formula, "Bool", text) if len(text) > 200 else text
            case "le" | "lt" | "eq", (left, right):
                p = _difference(right, left)
                if formula.op == "lt" and left.sort == right.sort == INT:
                    return f"(>= {self._polynomial(p)} 1.0)"
                return f"({_RELATIONS[formula.op]} {self._polynomial(p)} 0.0)"
            case "not", (inner,) if inner.op == "eq" and inner.args[0].sort == inner.args[1].sort == INT:
                text = self._polynomial(polynomial(inner.args[0] - inner.args[1]))
                return f"(or (>= {text} 1.0) (<= {text} (- 1.0)))"
            case "not" | "exists", _:
                return f"(not {self._formula(not_(formula))})"
        return self._declared(formula, "Bool")

    def _polynomial(self, p: Polynomial) -> str:
        return _applied("+", [self._monomial(factors, coefficient) for factors, coefficient in p], "0.0")

    def _monomial(self, factors: Monomial, coefficient: Fraction) -> str:
        parts = [part for atom, exponent in factors if atom.op != "ite" for part in self._power(atom, exponent)]
        text = _applied("*", parts if coefficient == 1 else [_numeral(coefficient), *parts], "1.0")
        for atom in (atom for atom, _ in factors if atom.op == "ite"):
            text = f"(ite {self._formula(atom.args[0])} {text} 0.0)"
        return text

    def _power(self, atom: Term, exponent: Exponent) -> list[str]:
        if is_unit(atom):
            step = self._steps[atom, size := abs(Fraction(exponent))]
            return [self._unit(atom, step if exponent > 0 else -step)] * int(size / step)
        if exponent > _MAX_WRITTEN_POWER:
            return [self._variable(atom**exponent)]
        if atom.op == "abs" and atom not in self._names:
            inner = self._polynomial(polynomial(atom.args[0]))
            self._declared(atom, "Real", f"(ite (>= {inner} 0.0) {inner} (- {inner}))")
        if (degree := _reduced_root(atom)) and atom not in self._names:
            whole = _applied("*", [self._variable(atom)] * degree, "1.0")
            self._lines.append(f"(assert (= {whole} {self._polynomial(polynomial(atom.args[0]))}))")
        return [self._variable(atom)] * int(exponent)

    def _unit(self, unit: Term, step: Fraction) -> str:
        if (key := (unit, step)) not in self._names:
            self.variables[name := self._declared(key, "Real")] = unit**step
            self._lines.append(f"(assert (> {name} 0.0))")
            if (unit, -step) in self._names:
                self._lines.append(f"(assert (= (* {name} {self._names[unit, -step]}) 1.0))")
            if unit.op == "num" and step.numerator == 1 and step.denominator <= _MAX_DEGREE:
                whole = _applied("*", [name] * step.denominator, "1.0")
                self._lines.append(f"(assert (= {whole} {_numeral(unit.data)}))")
        return self._names[key]
