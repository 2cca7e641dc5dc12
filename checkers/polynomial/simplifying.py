"""Makes a system smaller without losing anything: solves its equations, and divides out factors of known sign."""

import math
from collections.abc import Collection, Iterator
from enum import Flag, auto
from typing import Final, NamedTuple

from lemmacheck.checkers import work
from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.polynomial.constraints import (
    Constraint,
    Refutation,
    Summand,
    System,
    denial_of,
    derived,
    derived_modulo,
    identity,
    opposite,
    product,
)
from lemmacheck.checkers.polynomial.order import Order, signed_monomial, variable_signs
from lemmacheck.checkers.polynomial.polynomials import Poly, by_powers, coefficients, degree, direction, variables
from lemmacheck.checkers.polynomial.simplex import Relation

_MAX_TERMS: Final = 4000
_MAX_DEGREE: Final = 40


class Equations(Flag):
    """The kinds, in the order in which they are solved."""

    RECIPROCAL = auto()
    LINEAR = auto()
    PRODUCT = auto()
    POLYNOMIAL = auto()
    QUOTIENT = auto()
    ALL = RECIPROCAL | LINEAR | PRODUCT | POLYNOMIAL | QUOTIENT


def without_evident(system: System) -> list[Constraint]:
    signs = variable_signs(system)

    def is_evident(constraint: Constraint) -> bool:
        one, relations = constraint.polynomial**0, set[Relation]()
        for exponents, c in coefficients(constraint.polynomial).items():
            part = signed_monomial(one, exponents, signs)
            if part is None or part.polynomial.leading_coefficient() * c < 0:
                return False
            relations.add(part.relation)
        return constraint.relation == ">=" or ">" in relations

    return [c for c in system if c.relation == "=" or c in signs.values() or not is_evident(c)]


def tidied(system: System) -> list[Constraint]:
    """Without true statements about numbers, and with one constraint for each polynomial up to a positive multiple."""
    kept: dict[tuple[str, int], Constraint] = {}
    for constraint in system:
        p, relation = constraint.polynomial, constraint.relation
        lead = p.leading_coefficient()
        if p.is_constant() and (relation != "=" if lead > 0 else lead == 0 and relation != ">"):
            continue
        key = direction(p), 0 if relation == "=" else 1 if lead > 0 else -1
        if key not in kept or (kept[key].relation, relation) == (">=", ">"):
            kept[key] = constraint
    return [c for (line, _), c in kept.items() if c.relation != ">=" or (line, 0) not in kept]


def simplified(
    system: System, kinds: Equations, reciprocals: Collection[int], budget: Budget
) -> list[Constraint] | Refutation:
    """The result states the signs of its variables, and nothing that those alone make evident."""
    irreducible: set[Constraint] = set()
    while system := tidied(system):
        work.charge("entry", sum(len(constraint.polynomial) for constraint in system))
        budget.check()
        order = Order(system)
        if order.conflict:
            return order.conflict
        system = tidied([*system, *order.signs.values()])
        changed = tidied([part for constraint in system for part in _reduced(constraint, order, irreducible)])
        if changed == system:
            solved = _solved(system, order, kinds, reciprocals)
            if solved is None and kinds == Equations.ALL:
                solved = _projected(system)
            if solved is None:
                return without_evident(system)
            changed = solved
        system = changed
    return []


def _reduced(constraint: Constraint, order: Order, irreducible: set[Constraint]) -> list[Constraint]:
    p = constraint.polynomial
    if constraint.relation == ">=" and (reverse := order.shows(-p, ">=")):
        denial = denial_of(p, "=")
        return [opposite(denial, identity([product(denial), product(constraint, reverse)]))]
    if constraint in irreducible or degree(p) < 2:
        return [constraint]
    factors = [(factor, int(power)) for factor, power in p.factor()[1]]
    if len(factors) == 1 == factors[0][1]:
        irreducible.add(constraint)
        return [constraint]
    signs = [order.sign(factor, strict=constraint.relation != ">") for factor, _ in factors]
    scale = Summand(p.context().constant(1))
    # That a square is positive says that it is not zero, which dividing it out would lose.
    is_square = p.leading_coefficient() > 0 and all(power % 2 == 0 for _, power in factors)
    for (factor, power), sign in zip(factors, signs, strict=True):
        if sign:
            scale = scale.times(*[sign] * power)
        elif power > 1 and constraint.relation == ">" and not is_square:
            scale = scale._replace(root=factor ** (power // 2) * (1 if scale.root is None else scale.root))
    known = [sign for sign in signs if sign]
    if constraint.relation == "=":
        unknown = [pair for pair, sign in zip(factors, signs, strict=True) if not sign]
        return [*known, _radical(constraint, scale, unknown)]
    if not known and scale.root is None:
        return [constraint]
    rest = derived(p / scale.polynomial, constraint.relation, [product(constraint)], scale)
    return [*(_made_strict(sign, constraint, scale.times(rest)) for sign in known), rest]


def _made_strict(sign: Constraint, whole: Constraint, factorisation: Summand) -> Constraint:
    """A factor of a positive product is not zero."""
    if sign.relation == ">":
        return sign
    others = list(factorisation.factors)
    others.remove(sign)
    return derived(sign.polynomial, ">", [product(whole)], factorisation._replace(factors=tuple(others)))


def _radical(equation: Constraint, scale: Summand, factors: list[tuple[Poly, int]]) -> Constraint:
    """The equation without its positive and its repeated factors."""
    highest = max((power for _, power in factors), default=1)
    if not scale.factors and highest == 1:
        return equation
    denial = denial_of(math.prod((factor for factor, _ in factors), start=scale.weight), "=")
    positive = scale.times(*[denial] * ((highest + 1) // 2))
    cofactor = -positive.polynomial / equation.polynomial
    return opposite(denial, identity([positive, Summand(cofactor, (equation,))]))


class _Solution(NamedTuple):
    """The equation says that `variable = above / below`."""

    equation: Constraint
    variable: int
    above: Poly
    below: Poly

    def into(self, p: Poly) -> Poly:
        """With the least power of `below` that clears it."""
        parts = by_powers(p, self.variable)
        result, cleared = 0 * p, 1 + 0 * p
        for part in reversed(parts):
            result, cleared = result * self.above + part * cleared, cleared * self.below
        return result

    def kind(self, reciprocals: Collection[int]) -> Equations:
        if degree(self.equation.polynomial) == 1:
            return Equations.LINEAR
        if self.above.is_constant():
            return Equations.RECIPROCAL if self.variable in reciprocals else Equations.PRODUCT
        return Equations.POLYNOMIAL if self.below.is_constant() else Equations.QUOTIENT


def _solutions(system: System) -> Iterator[_Solution]:
    for equation in (constraint for constraint in system if constraint.relation == "="):
        for index in reversed(variables(equation.polynomial)):
            if len(parts := by_powers(equation.polynomial, index)) == 2:
                yield _Solution(equation, index, -parts[0], parts[1])


def _solved(system: System, order: Order, kinds: Equations, reciprocals: Collection[int]) -> list[Constraint] | None:
    """With one variable fewer."""

    def growth(solution: _Solution) -> float:
        spread = max(degree(solution.above), degree(solution.below))
        powers = [(c.polynomial, int(c.polynomial.degrees()[solution.variable])) for c in system]
        if any(power * spread > _MAX_DEGREE for _, power in powers):
            return math.inf
        results = [(p, solution.into(p)) for p, power in powers if power > 0]
        if any(len(new) > _MAX_TERMS or degree(new) > _MAX_DEGREE for _, new in results):
            return math.inf
        return sum(len(new) * degree(new) - len(old) * degree(old) for old, new in results)

    solutions = list(_solutions(system))
    for kind in kinds:
        costs = [(growth(solution), solution) for solution in solutions if solution.kind(reciprocals) is kind]
        for cost, solution in sorted(costs, key=lambda pair: pair[0]):
            if cost < math.inf and (sign := order.sign(solution.below)):
                if sign.polynomial != solution.below:
                    solution = solution._replace(above=-solution.above, below=-solution.below)
                others = (constraint for constraint in system if constraint is not solution.equation)
                return [*(_substituted(constraint, solution, sign) for constraint in others), sign]
    return None


def _substituted(constraint: Constraint, solution: _Solution, positive: Constraint) -> Constraint:
    power = int(constraint.polynomial.degrees()[solution.variable])
    if power <= 0:
        return constraint
    if solution.below.is_constant():
        scaled = product(constraint).times(by=solution.below**power)
    else:
        scaled = product(constraint, *[positive] * power)
    return derived_modulo(solution.into(constraint.polynomial), constraint.relation, [scaled], solution.equation)


def _projected(system: System) -> list[Constraint] | None:
    """By Fourier and Motzkin, without a variable that only stands alone, if that takes no more constraints."""
    for index in variables(*(constraint.polynomial for constraint in system)):
        slopes = {constraint: constraint.polynomial.derivative(index) for constraint in system}
        if not all(slope.is_constant() for slope in slopes.values()):
            continue
        lower, upper = ([c for c in system if side * slopes[c].leading_coefficient() > 0] for side in (1, -1))
        if len(lower) * len(upper) <= len(lower) + len(upper) and all(c.relation != "=" for c in lower + upper):
            pairs = ([product(a).times(by=-slopes[b]), product(b).times(by=slopes[a])] for a in lower for b in upper)
            sums = (
                derived(a.polynomial + b.polynomial, ">" if ">" in (a.relation, b.relation) else ">=", [a, b])
                for a, b in pairs
            )
            return [*(c for c in system if slopes[c].is_zero()), *sums]
    return None
