"""Trades an equation such as abc = 1 for homogeneity, which keeps the symmetry that solving it would break."""

from collections import defaultdict
from collections.abc import Iterator

from flint import fmpq

from lemmacheck.checkers.polynomial.constraints import Constraint, System, derived_modulo, product
from lemmacheck.checkers.polynomial.order import Order
from lemmacheck.checkers.polynomial.polynomials import Exponents, Poly, coefficients, is_homogeneous


def homogenised(system: System) -> Iterator[list[Constraint]]:
    """For a system whose one equation says that two forms of different degrees are equal, the lower being positive."""
    equations = [constraint for constraint in system if constraint.relation == "="]
    if len(equations) != 1 or len(parts := _forms(equations[0].polynomial)) != 2:
        return
    (low, lower), (high, higher) = sorted(parts.items(), key=lambda part: part[0])
    if (positive := Order(system).sign(lower)) is None:
        return
    equal = -higher if positive.polynomial == lower else higher
    result = []
    for constraint in system:
        forms = _forms(constraint.polynomial)
        top = max(forms)
        if is_homogeneous(constraint.polynomial):
            result.append(constraint)
        elif constraint.relation != "=" and not any((top - degree) % (high - low) for degree in forms):
            steps = {degree: (top - degree) // (high - low) for degree in forms}
            most = max(steps.values())
            new = sum(
                (form * equal ** steps[k] * positive.polynomial ** (most - steps[k]) for k, form in forms.items()),
                0 * equal,
            )
            scaled = product(constraint, *[positive] * most)
            result.append(derived_modulo(new, constraint.relation, [scaled], equations[0]))
        elif constraint.relation != "=":
            return
    if not set(result) <= set(system):
        yield result


def _forms(p: Poly) -> dict[int, Poly]:
    """The homogeneous parts, by degree."""
    parts: dict[int, dict[Exponents, fmpq]] = defaultdict(dict)
    for exponents, coefficient in coefficients(p).items():
        parts[sum(exponents)][exponents] = coefficient
    return {degree: p.context().from_dict(terms) for degree, terms in parts.items()}
