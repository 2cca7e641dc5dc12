"""Makes a system smaller without losing anything: solves its equations, and divides out factors of known sign."""

import math
from collections.abc import Iterator
from typing import Final, NamedTuple, cast

from lemmacheck.checkers.algebra.constraints import (
    Constraint,
    Refutation,
    Summand,
    System,
    denial_of,
    derived,
    identity,
    opposite,
    product,
)
from lemmacheck.checkers.algebra.order import Order
from lemmacheck.checkers.algebra.polynomials import Poly, by_powers, degree, direction, variables
from lemmacheck.checkers.algebra.simplex import Relation
from lemmacheck.checkers.budget import Budget

_MAX_TERMS: Final = 4000
_MAX_DEGREE: Final = 40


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


def simplified(system: System, budget: Budget, *, solving: bool = True) -> list[Constraint] | Refutation:
    """The result states the signs of its variables. Unless `solving`, only linear equations are solved."""
    irreducible: set[Constraint] = set()
    while system := tidied(system):
        budget.check()
        order = Order(system)
        if order.conflict:
            return order.conflict
        system = tidied([*system, *order.signs.values()])
        changed = tidied([part for constraint in system for part in _reduced(constraint, order, irreducible)])
        if changed == system:
            solved = _solved(system, order, solving)
            if solved is None:
                return system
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
    for (factor, power), sign in zip(factors, signs, strict=True):
        if sign:
            scale = scale.times(*[sign] * power)
        elif power > 1 and constraint.relation == ">" and len(factors) > 1:
            scale = scale._replace(root=factor ** (power // 2) * (1 if scale.root is None else scale.root))
    known = [sign for sign in signs if sign]
    if constraint.relation == "=":
        unknown = [pair for pair, sign in zip(factors, signs, strict=True) if not sign]
        return [*known, _radical(constraint, scale, unknown)]
    if not known and scale.root is None:
        return [constraint]
    rest = derived(p / scale.polynomial, cast(Relation, constraint.relation), [product(constraint)], scale)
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

    @property
    def rank(self) -> int:
        """Linear equations come first, then reciprocals, then other polynomials, and then quotients."""
        if degree(self.equation.polynomial) == 1:
            return 0
        return 1 if self.above.is_constant() else 2 if self.below.is_constant() else 3


def _solutions(system: System) -> Iterator[_Solution]:
    for equation in (constraint for constraint in system if constraint.relation == "="):
        for index in reversed(variables(equation.polynomial)):
            if len(parts := by_powers(equation.polynomial, index)) == 2:
                yield _Solution(equation, index, -parts[0], parts[1])


def _solved(system: System, order: Order, solving: bool) -> list[Constraint] | None:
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
    for rank in range(4 if solving else 1):
        costs = [(growth(solution), solution) for solution in solutions if solution.rank == rank]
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
    result = solution.into(constraint.polynomial)
    correction = Summand((result - scaled.polynomial) / solution.equation.polynomial, (solution.equation,))
    return derived(result, cast(Relation, constraint.relation), [scaled, correction])
