"""Comparisons between terms as a system of constraints, and its refutation as a theorem about those terms."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Final

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.kernel.normal import polynomial, root_degree
from lemmacheck.checkers.kernel.polynomial import Exponent, Polynomial, is_unit
from lemmacheck.checkers.polynomial.constraints import Constraint, Refutation
from lemmacheck.checkers.polynomial.polynomials import Poly, placeholders, rational, ring
from lemmacheck.checkers.polynomial.tableau import RELATIONS, tightened
from lemmacheck.claims.core.signs import NONNEGATIVE, POSITIVE, signs
from lemmacheck.claims.core.terms import ONE, Term, not_, num, or_

#: As in the kernel's problems for z3: powers of a unit share a variable only while their degrees in it stay this low.
_MAX_UNIT_DEGREE: Final = 12


class Translation:
    """`system` has a constraint for each comparison, and then those that the normal form and `sign` know of the atoms.

    `atoms` has the term that each variable stands for.
    """

    def __init__(self, comparisons: Sequence[Term]) -> None:
        tight = [tightened(comparison) for comparison in comparisons]
        margins = [rules.margin(comparison) for comparison in tight]
        radicands = _radicands(margins)
        factors = [factor for p in [*margins, *radicands.values()] for monomial, _ in p for factor in monomial]
        self._steps = _unit_steps(factors)
        bases = dict.fromkeys(self._base(*factor) for factor in factors)
        # Plain variables come first and by name, so that remarks read well and later atoms are the first solved for.
        ordered = sorted(bases, key=lambda base: (0, base[0].data) if base[0].op == "var" else (1, ""))
        self._indices = {base: k for k, base in enumerate(ordered)}
        self._ring = ring(len(self._indices))
        self.atoms = [*(atom**step for atom, step in self._indices), ONE]
        self.reciprocals = [k for k, (atom, step) in enumerate(self._indices) if step < 0 or _is_reciprocal(atom)]
        self.comparisons = {
            Constraint(self._polynomial(p), RELATIONS[strong.op]): comparison
            for p, strong, comparison in zip(margins, tight, comparisons, strict=True)
        }
        self._signed = {
            Constraint(self._ring.gen(index), ">" if signs(atom) == POSITIVE else ">="): atom
            for index, atom in enumerate(self.atoms[:-1])
            if signs(atom) <= NONNEGATIVE
        }
        self.system = [*self.comparisons, *self._signed, *(Constraint(p, "=") for p in self._identities(radicands))]

    def _base(self, atom: Term, exponent: Exponent) -> tuple[Term, Exponent]:
        """The power of the atom that is a variable, and of which the given power is a natural one."""
        return (
            (atom, self._steps[atom, abs(Fraction(exponent))] * (1 if exponent > 0 else -1))
            if is_unit(atom)
            else (atom, 1)
        )

    def _polynomial(self, p: Polynomial) -> Poly:
        terms = {}
        for factors, coefficient in p:
            exponents = [0] * self._ring.nvars()
            for atom, exponent in factors:
                base = self._base(atom, exponent)
                exponents[self._indices[base]] = int(Fraction(exponent) / base[1])
            terms[tuple(exponents)] = rational(coefficient)
        return self._ring.from_dict(terms)

    def _identities(self, radicands: dict[Term, Polynomial]) -> Iterator[Poly]:
        for (atom, step), index in self._indices.items():
            variable = self._ring.gen(index)
            if atom in radicands:
                yield variable ** (root_degree(atom) or 2) - self._polynomial(radicands[atom])
            elif step > 0 and (atom, -step) in self._indices:
                yield variable * self._ring.gen(self._indices[atom, -step]) - 1
            if atom.op == "num" and step.numerator == 1 and step.denominator <= _MAX_UNIT_DEGREE:
                yield variable**step.denominator - rational(atom.data)

    def theorem(self, refutation: Refutation, budget: Budget) -> Theorem:
        """That the comparisons which were used do not all hold."""
        used = refutation.assumptions
        instance = rules.substitution(refutation.theorem(budget), placeholders(self._ring), self.atoms)
        evident = [rules.sign(self._signed[constraint]) for constraint in used if constraint in self._signed]
        clause = or_(*(not_(self.comparisons[constraint]) for constraint in used if constraint in self.comparisons))
        return rules.tautology(clause, [instance, *evident])


def _is_reciprocal(atom: Term) -> bool:
    return atom.op == "pow" and atom.args[1] is num(-1)


def _radicands(margins: Sequence[Polynomial]) -> dict[Term, Polynomial]:
    """The roots that the normal form undoes by a power, each with that power."""
    found: dict[Term, Polynomial] = {}
    waiting = list(margins)
    while waiting:
        for atom in waiting.pop().atoms:
            if atom not in found and root_degree(atom) and signs(atom.args[0]) <= NONNEGATIVE:
                found[atom] = polynomial(atom.args[0])
                waiting.append(found[atom])
    return found


def _unit_steps(factors: Sequence[tuple[Term, Exponent]]) -> dict[tuple[Term, Exponent], Fraction]:
    """For the size of each exponent of a unit, a step that divides it and as many of the others as it may."""

    def step(powers: list[Fraction]) -> Fraction:
        return Fraction(math.gcd(*(e.numerator for e in powers)), math.lcm(*(e.denominator for e in powers)))

    exponents: dict[Term, set[Fraction]] = defaultdict(set)
    for atom, exponent in factors:
        if is_unit(atom):
            exponents[atom] |= {abs(Fraction(exponent)), *([Fraction(1)] if atom.op == "num" else [])}
    steps: dict[tuple[Term, Exponent], Fraction] = {}
    for unit, powers in exponents.items():
        groups: list[list[Fraction]] = []
        for power in sorted(powers, key=lambda e: (e.denominator, e)):
            group = next((g for g in groups if max(*g, power) <= _MAX_UNIT_DEGREE * step([*g, power])), None)
            if group is None:
                groups.append(group := [])
            group.append(power)
        steps |= {(unit, power): step(group) for group in groups for power in group}
    return steps
