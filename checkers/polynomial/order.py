"""What a system of constraints says by linear reasoning, helped by the signs of its variables and monomials."""

from collections.abc import Mapping

from lemmacheck.checkers.polynomial.constraints import (
    Constraint,
    Refutation,
    Summand,
    System,
    denial_of,
    identity,
    opposite,
    product,
)
from lemmacheck.checkers.polynomial.polynomials import Exponents, Poly, coefficients, monomial, variables
from lemmacheck.checkers.polynomial.simplex import Bound, Relation, Simplex


def variable_signs(system: System) -> dict[int, Constraint]:
    """The strongest constraints that are on a multiple of one variable."""
    simple = [c for c in system if c.relation != "=" and len(c.polynomial) == 1 == c.polynomial.total_degree()]
    return {variables(c.polynomial)[0]: c for c in sorted(simple, key=lambda c: c.relation == ">")}


def signed_monomial(one: Poly, exponents: Exponents, signs: Mapping[int, Constraint]) -> Summand | None:
    """A multiple of the monomial that is not negative, and is positive if it can be."""
    powers = [(index, power) for index, power in enumerate(exponents) if power]
    if all(index in signs and signs[index].relation == ">" for index, _ in powers):
        return Summand(one, tuple(signs[index] for index, power in powers for _ in range(power)))
    if any(power % 2 and index not in signs for index, power in powers):
        return None
    root = monomial(one.context(), (power // 2 for power in exponents))
    return Summand(one, tuple(signs[index] for index, power in powers if power % 2), None if root.is_one() else root)


class Order:
    """`conflict` refutes the system if this reasoning can. Otherwise `signs` has those found for the variables."""

    def __init__(self, system: System) -> None:
        self._one = system[0].polynomial.context().constant(1)
        self._simplex = Simplex()
        self._summands: list[Summand] = []
        self._bounds: list[Bound] = []
        #: How many of them the simplex's point is known to meet.
        self._met: int | None = None
        #: What is known of the sign of each monomial that has occurred.
        self._settled: dict[Exponents, Relation | None] = {}
        self.signs = variable_signs(system)
        for constraint in system:
            self._add(product(constraint))
        self.conflict = self._refutation()
        unsigned = variables(*(constraint.polynomial for constraint in system))
        while self.conflict is None and self._find_signs(unsigned):
            self._sign_monomials(list(self._settled))
            self.conflict = self._refutation()

    def _find_signs(self, indices: list[int]) -> bool:
        progress = False
        for index in indices:
            known = self.signs.get(index)
            if known is None or known.relation == ">=":
                found = self.sign(self._one.context().gen(index), strict=known is not None)
                if found:
                    self.signs[index], progress = found, True
        return progress

    def _bound(self, summand: Summand) -> Bound:
        terms = coefficients(p := summand.polynomial)
        self._sign_monomials([exponents for exponents in terms if any(exponents) and exponents not in self._settled])
        form = {exponents: c for exponents, c in terms.items() if any(exponents)}
        return self._simplex.bound(form, p[(0,) * p.context().nvars()], summand.relation)

    def _add(self, summand: Summand) -> None:
        bound = self._bound(summand)
        self._bounds.append(bound)
        self._summands.append(summand)

    def _sign_monomials(self, monomials: list[Exponents]) -> None:
        for exponents in monomials:
            known = self._settled.setdefault(exponents, None)
            if (summand := signed_monomial(self._one, exponents, self.signs)) and summand.relation != known:
                self._settled[exponents] = summand.relation
                self._add(summand)

    def _refutation(self, *extra: Summand) -> Refutation | None:
        more = [self._bound(summand) for summand in extra]
        if self._met == len(self._bounds) and all(map(self._simplex.holds, more)):
            return None
        multipliers = self._simplex.conflict(self._bounds + more)
        self._met = None if multipliers else len(self._bounds)
        if not multipliers:
            return None
        summands = [*self._summands, *extra]
        used = [summands[position].times(by=multiplier) for position, multiplier in multipliers.items()]
        return identity([*used, Summand(-sum((summand.polynomial for summand in used), 0 * self._one))])

    def shows(self, polynomial: Poly, relation: Relation) -> Constraint | None:
        """An inequality, if it follows."""
        reason = self._refutation(product(denial := denial_of(polynomial, relation)))
        return opposite(denial, reason) if reason else None

    def sign(self, polynomial: Poly, strict: bool = True) -> Constraint | None:
        """The strongest inequality found on the polynomial or its negative."""
        for candidate in (polynomial, -polynomial):
            if weak := self.shows(candidate, ">="):
                return self.shows(candidate, ">") or (None if strict else weak)
        return None
