"""Removes a square root from a system by isolating and squaring it, in cases on the signs that this needs."""

from collections.abc import Callable
from typing import Final

from lemmacheck.checkers.polynomial.constraints import Constraint, Refutation, System, by_cases, derived_modulo, product
from lemmacheck.checkers.polynomial.order import Order
from lemmacheck.checkers.polynomial.polynomials import Poly, by_powers, degree, variables

_MAX_DEGREE: Final = 12
_MAX_TERMS: Final = 300


def by_squaring(system: System, refute: Callable[[System], Refutation | None]) -> Refutation | None:
    order = Order(system)
    if order.conflict or (root := _outermost_root(system, order)) is None:
        return order.conflict
    index, equation, square = root
    variable = square.context().gen(index)
    result = [derived_modulo(square, ">=", [product(order.signs[index], order.signs[index])], equation)]
    for constraint in (other for other in system if other is not equation):
        parts = by_powers(constraint.polynomial, index)
        if len(parts) < 2:
            result.append(constraint)
            continue
        # The constraint is on `free + slope * variable`.
        free, slope = (sum((p * square**k for k, p in enumerate(parts[odd::2])), 0 * square) for odd in (0, 1))
        if degree(free + slope * variable) > _MAX_DEGREE or len(free) + len(slope) > _MAX_TERMS:
            return None
        relation, itself = constraint.relation, product(constraint)
        conjugates = free**2 - slope**2 * square
        if falling := order.shows(-slope, ">="):
            lost = product(falling, order.signs[index])
            result.append(derived_modulo(free, relation, [itself, lost], equation))
            if not slope.is_zero():
                summands = [itself.times(constraint), lost.times(constraint, by=2)]
                result.append(derived_modulo(conjugates, relation, summands, equation))
        elif not order.shows(slope, ">="):
            return by_cases(Constraint(slope, ">"), lambda case: by_squaring([*system, case], refute))
        elif order.shows(free, relation):
            continue
        elif negative := order.shows(-free, ">="):
            summands = [itself.times(constraint), itself.times(negative, by=2)]
            result.append(derived_modulo(-conjugates, relation, summands, equation))
        else:
            return by_cases(Constraint(free, relation), lambda case: by_squaring([*system, case], refute))
    return refute(result)


def _outermost_root(system: System, order: Order) -> tuple[int, Constraint, Poly] | None:
    """A variable that is not negative, with the one equation that it stands in, and its square by that equation."""
    equations = [constraint for constraint in system if constraint.relation == "="]
    roots = []
    for index, sign in order.signs.items():
        own = [equation for equation in equations if index in variables(equation.polynomial)]
        if len(own) == 1 and sign.polynomial == sign.polynomial.context().gen(index):
            parts = by_powers(own[0].polynomial, index)
            if len(parts) == 3 and parts[1].is_zero() and parts[2].is_constant():
                roots.append((index, own[0], -parts[0] / parts[2]))

    def is_added(index: int) -> bool:
        """A root that is subtracted needs no cases."""
        slopes = (c.polynomial.derivative(index) for c in system if c.relation != "=" and len(c.polynomial) > 1)
        return any(max(slope.coeffs(), default=0) > 0 for slope in slopes)

    return min(roots, key=lambda root: (is_added(root[0]), -len(root[2])), default=None)
