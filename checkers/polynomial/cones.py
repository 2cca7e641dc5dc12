"""Refutes a system by cutting its region into simplicial cones, on each of which the coefficients show the signs.

The system is made homogeneous, and linear constraints are taken as coordinates. A cone is cut through the sum of two of
its edges, as in the Stern-Brocot tree, so every rational direction becomes an edge in the end. That is why, unlike
bisection, the method also ends where the inequality is tight at a rational point.
"""

import math
from collections.abc import Callable, Sequence
from itertools import combinations
from typing import Final, TypeAlias

from flint import fmpq, fmpq_mat

from lemmacheck.checkers import work
from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.polynomial.constraints import (
    Constraint,
    Refutation,
    Summand,
    System,
    by_cases,
    denied,
    derived,
    identity,
    product,
)
from lemmacheck.checkers.polynomial.order import Order, signed_monomial, variable_signs
from lemmacheck.checkers.polynomial.polynomials import (
    Poly,
    coefficients,
    degree,
    is_homogeneous,
    nested_term,
    placeholders,
    variables,
)
from lemmacheck.checkers.polynomial.products import by_multiples
from lemmacheck.checkers.polynomial.simplifying import tidied, without_evident

_MAX_VARIABLES: Final = 7
_MAX_DEGREE: Final = 40
_MAX_DEPTH: Final = 24
_MAX_COMBINED: Final = 100
_ACCOUNT: Final = "The region is cut into cones, on each of which a linear change of variables makes the sign evident."

_Refuter: TypeAlias = Callable[[System], Refutation | None]


def by_cones(system: System, limit: int, budget: Budget) -> Refutation | None:
    """`limit` bounds the number of monomials over all cones, with which the kernel's work grows."""
    if len(variables(*(constraint.polynomial for constraint in system))) > _MAX_VARIABLES:
        return None
    if max(degree(constraint.polynomial) for constraint in system) > _MAX_DEGREE:
        return None
    search = _Search(limit, budget)
    if all(is_homogeneous(constraint.polynomial) for constraint in system):
        return search.in_coordinates(system)
    context = system[0].polynomial.context()
    *others, scale = context.gens()
    one = derived(context.constant(1), ">", [Summand(context.constant(1))])
    images = {constraint: _homogeneous(constraint.polynomial) for constraint in system} | {one: scale}
    return _renamed(images, [*others, one.polynomial], search.in_coordinates)


def _homogeneous(p: Poly) -> Poly:
    top = degree(p)
    return p.context().from_dict({(*m[:-1], top - sum(m)): c for m, c in coefficients(p).items()})


def _renamed(images: dict[Constraint, Poly], meanings: Sequence[Poly], refute: _Refuter) -> Refutation | None:
    """Refutes constraints by their images in new variables, for which the meanings are then put."""
    origins = {Constraint(image, constraint.relation): constraint for constraint, image in images.items()}
    if (found := refute(list(origins))) is None:
        return None
    used = [origins[constraint] for constraint in found.assumptions]

    def prove(budget: Budget) -> Theorem:
        values = [nested_term(meaning) for meaning in meanings]
        return rules.tautology(
            denied(used), [rules.substitution(found.theorem(budget), placeholders(meanings[0].context()), values)]
        )

    return Refutation(used, prove, _ACCOUNT)


def _row(p: Poly, indices: Sequence[int]) -> list[fmpq]:
    return [p.derivative(index).leading_coefficient() for index in indices]


def _in_basis(system: System, basis: Sequence[Poly], indices: Sequence[int], refute: _Refuter) -> Refutation | None:
    """The independent linear forms of the basis take the places of the variables."""
    old = list(basis[0].context().gens())
    meanings, values = list(old), list(old)
    inverse = fmpq_mat([_row(form, indices) for form in basis]).inv()
    for row, index in enumerate(indices):
        meanings[index] = basis[row]
        values[index] = sum((inverse[row, k] * old[other] for k, other in enumerate(indices)), 0 * old[0])
    if meanings == old:
        return refute(system)
    return _renamed({c: c.polynomial.compose(*values) for c in system}, meanings, refute)


class _Search:
    def __init__(self, limit: int, budget: Budget) -> None:
        self._left, self._budget = limit, budget

    def in_coordinates(self, system: System) -> Refutation | None:
        """Chooses linear constraints as coordinates, by cases on the signs of variables if there are too few."""
        indices = variables(*(constraint.polynomial for constraint in system))
        linear = [c for c in system if degree(c.polynomial) == 1 and c.relation != "="]
        if linear and (conflict := Order(linear).conflict):
            return conflict
        for constraint in list(linear):
            others = [other for other in linear if other is not constraint]
            if others and Order(others).shows(constraint.polynomial, ">="):
                linear = others
        basis: list[Poly] = []
        gens = system[0].polynomial.context().gens()
        for position, form in enumerate([*(c.polynomial for c in linear), *(gens[index] for index in indices)]):
            if fmpq_mat([_row(p, indices) for p in [*basis, form]]).rank() > len(basis):
                if position >= len(linear):
                    return by_cases(Constraint(form, ">="), lambda case: self.in_coordinates([*system, case]))
                basis.append(form)
        return _in_basis(system, basis, indices, lambda cone: self._on_orthant(cone, indices, 0))

    def _on_orthant(self, system: System, indices: Sequence[int], depth: int) -> Refutation | None:
        work.charge("entry", sum(len(constraint.polynomial) for constraint in system))
        self._budget.check()
        signs = variable_signs(system := without_evident(tidied(system)))
        if evident := next(filter(None, (_evidently_false(c, signs) for c in system)), None):
            return evident
        self._left -= 10 + sum(len(constraint.polynomial) for constraint in system)
        if self._left < 0 or depth > _MAX_DEPTH or _has_evident_model(system):
            return None
        doubtful = [c for c in system if c.relation == "=" or min(c.polynomial.coeffs()) < 0]
        # With one large inequality, another cut or two cost less than a linear program.
        worth_combining = (
            len(doubtful) != 1 or doubtful[0].relation != ">" or len(doubtful[0].polynomial) <= _MAX_COMBINED
        )
        if worth_combining:
            if found := by_multiples(system, self._budget):
                return found
            self._left -= math.comb(len(indices) + max(degree(c.polynomial) for c in system) - 1, len(indices) - 1) // 2
        if not doubtful or len(indices) < 2:
            return None
        first, second, cut = _best_cut(doubtful, indices)
        gens = cut.context().gens()

        def refute(case: Constraint) -> Refutation | None:
            replaced = first if case.polynomial == cut else second
            basis = [case.polynomial if index == replaced else gens[index] for index in indices]
            return _in_basis([*system, case], basis, indices, lambda cone: self._on_orthant(cone, indices, depth + 1))

        return by_cases(Constraint(cut, ">="), refute)


def _evidently_false(constraint: Constraint, signs: dict[int, Constraint]) -> Refutation | None:
    p = constraint.polynomial
    side = -1 if constraint.relation == "=" and p.leading_coefficient() > 0 else 1
    if any(side * c > 0 for c in p.coeffs()):
        return None
    one = p.context().constant(1)
    summands: list[Summand] = [product(constraint).times(by=side)]
    for exponents, c in coefficients(p).items():
        if (part := signed_monomial(one, exponents, signs)) is None:
            return None
        summands.append(part.times(by=-side * c / part.polynomial.leading_coefficient()))
    return identity(summands) if any(summand.relation == ">" for summand in summands) else None


def _has_evident_model(system: System) -> bool:
    """At the sum of the cone's edges."""
    values = [(sum(c.polynomial.coeffs()), c.relation) for c in system]
    return all(v == 0 if relation == "=" else v > 0 or (v == 0 and relation == ">=") for v, relation in values)


def _best_cut(doubtful: System, indices: Sequence[int]) -> tuple[int, int, Poly]:
    """Along a linear constraint if there is one, or else where the halves have the least of the wrong sign."""
    gens = doubtful[0].polynomial.context().gens()
    for constraint in doubtful:
        if degree(constraint.polynomial) == 1:
            row = dict(zip(indices, _row(constraint.polynomial, indices), strict=True))
            first, second = max(row, key=row.__getitem__), min(row, key=row.__getitem__)
            if row[first] > 0 > row[second]:
                return first, second, row[first] * gens[first] + row[second] * gens[second]

    def doubt(kept: int, replaced: int) -> float:
        values = [gen + gens[kept] if index == replaced else gen for index, gen in enumerate(gens)]
        shares = []
        for constraint in doubtful:
            entries = constraint.polynomial.compose(*values).coeffs()
            share = float(sum(c for c in entries if c > 0) / sum(map(abs, entries)))
            shares.append(min(share, 1 - share) if constraint.relation == "=" else share)
        return math.sqrt(min(shares))

    first, second = min(combinations(indices, 2), key=lambda pair: doubt(*pair) + doubt(*pair[::-1]))
    return first, second, gens[first] - _balance(doubtful, first, second) * gens[second]


def _balance(doubtful: System, first: int, second: int) -> fmpq:
    """1, unless the two variables live on far different scales, which cuts in the middle would take long to reach."""
    p = max((constraint.polynomial for constraint in doubtful), key=degree)
    along = [(m[first], abs(c)) for m, c in coefficients(p).items() if m[first] + m[second] == degree(p)]
    if len(along) < 2:
        return fmpq(1)
    (low, at_low), (high, at_high) = min(along), max(along)
    ratio = at_low / at_high
    doublings = round((ratio.p.bit_length() - ratio.q.bit_length()) / (high - low))
    return fmpq(2) ** doublings if abs(doublings) > 2 else fmpq(1)
