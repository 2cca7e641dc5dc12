"""Refutes a system by a sum of products of its constraints and of guessed squares, found by linear programming."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, islice
from operator import sub
from typing import Final, TypeAlias

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.polynomial.constraints import Refutation, Summand, System, product
from lemmacheck.checkers.polynomial.order import signed_monomial, variable_signs
from lemmacheck.checkers.polynomial.polynomials import Exponents, Poly, coefficients, degree, monomial, monomials
from lemmacheck.checkers.polynomial.programs import combine

Column: TypeAlias = tuple[Summand, Poly]

#: Squares are guessed among at most this many monomials of one parity.
_MAX_PAIRED: Final = 40
_MAX_MONOMIALS: Final = 600
_TERMS_PER_COLUMN: Final = 12


def by_products(system: System, extra_degree: int, limit: int, budget: Budget) -> Refutation | None:
    """The products exceed the system's degree by `extra_degree` at most, and there are about `limit` of each kind."""
    one = system[0].polynomial.context().constant(1)
    top = max(degree(constraint.polynomial) for constraint in system) + extra_degree
    columns = [(Summand(one), one), *_limited(_products(system, top), limit)]
    present = dict.fromkeys(exponents for c in system for exponents in coefficients(c.polynomial))
    if extra_degree:
        present |= dict.fromkeys(exponents for _, p in columns[: limit // 4] for exponents in coefficients(p))
    columns += _limited(_multiples(system, list(present), top, limit), limit)
    budget.check()
    present |= dict.fromkeys(exponents for _, p in columns for exponents in coefficients(p))
    signs = variable_signs(system)
    columns += [(s, s.polynomial) for m in present if any(m) and (s := signed_monomial(one, m, signs))]
    columns += islice(_squares(system, list(present)), limit)
    return combine(columns, budget)


def by_multiples(system: System, budget: Budget) -> Refutation | None:
    """For a homogeneous system on the orthant: all multiples of its constraints by monomials, at its own degree."""
    context, signs = system[0].polynomial.context(), variable_signs(system)
    one, top = context.constant(1), max(degree(constraint.polynomial) for constraint in system)
    if math.comb(len(signs) + top - 1, top) > _MAX_MONOMIALS:
        return None
    positive = next((c for c in system if c.relation == ">" and degree(c.polynomial) == 1), None)
    summands = []
    for base in [Summand(one), *(product(c) for c in system if c not in signs.values())]:
        room = top - degree(base.polynomial)
        multipliers = (signed_monomial(one, exponents, signs) for exponents in monomials(context, list(signs), room))
        summands += [multiplier.times(*base.factors) for multiplier in multipliers if multiplier]
        summands += [base.times(*[positive] * room)] if positive and room else []
    squares = _squares(system, monomials(context, list(signs), top))
    return combine([*((summand, summand.polynomial) for summand in summands), *squares], budget)


def _limited(columns: Iterator[Column], limit: int) -> Iterator[Column]:
    """Long polynomials count for several."""
    room = limit * _TERMS_PER_COLUMN
    for column in islice(columns, limit):
        yield column
        if (room := room - len(column[1])) < 0:
            return


def _products(system: System, top: int) -> Iterator[Column]:
    """Of the inequalities, with few factors first."""
    factors = [(c, degree(c.polynomial)) for c in system if c.relation != "="]
    yield from ((product(c), c.polynomial) for c in system)
    level = [(product(c), c.polynomial, position) for position, (c, _) in enumerate(factors)]
    while level:
        previous, level = level, []
        for summand, p, first in previous:
            room = top - degree(p)
            for position in range(first, len(factors)):
                if 0 < factors[position][1] <= room:
                    constraint = factors[position][0]
                    level.append((summand.times(constraint), p * constraint.polynomial, position))
                    yield level[-1][:2]


def _multiples(system: System, present: list[Exponents], top: int, limit: int) -> Iterator[Column]:
    """Constraints times monomials that make them meet a monomial already present, which may bring in further ones."""
    one, signs = system[0].polynomial.context().constant(1), variable_signs(system)
    constraints = [(c, list(coefficients(c.polynomial))) for c in system if len(c.polynomial) > 1 or c.relation == "="]
    seen, tried = set(present), set[tuple[int, Exponents]]()
    size = sum(len(own) for _, own in constraints) or 1
    for target in islice(present, 20 * limit // size):
        for position, (constraint, own) in enumerate(constraints):
            for exponents in own if constraint.relation == "=" else filter(any, own):
                shift = tuple(map(sub, target, exponents))
                if min(shift) < 0 or not 0 < sum(shift) <= top - sum(own[0]) or (position, shift) in tried:
                    continue
                tried.add((position, shift))
                if constraint.relation == "=":
                    multiplier: Summand | None = Summand(monomial(one.context(), shift))
                else:
                    multiplier = signed_monomial(one, shift, signs)
                if multiplier:
                    yield (summand := multiplier.times(constraint)), (p := summand.polynomial)
                    found = [m for m in coefficients(p) if m not in seen]
                    seen.update(found)
                    present += found


def _squares(system: System, present: list[Exponents]) -> Iterator[Column]:
    """Squares of sums and differences of two monomials, times variables of known sign."""
    context, signs, known = system[0].polynomial.context(), variable_signs(system), set(present)
    one = context.constant(1)
    by_parity: dict[Exponents, list[Exponents]] = defaultdict(list)
    for exponents in present:
        if all(index in signs for index, power in enumerate(exponents) if power % 2):
            by_parity[tuple(power % 2 for power in exponents)].append(exponents)
    for first, second in (pair for alike in by_parity.values() for pair in combinations(alike[:_MAX_PAIRED], 2)):
        if tuple((a + b) // 2 for a, b in zip(first, second, strict=True)) in known:
            odd = tuple(signs[index] for index, power in enumerate(first) if power % 2)
            left, right = (monomial(context, (power // 2 for power in side)) for side in (first, second))
            for root in (left - right, left + right):
                yield (summand := Summand(one, odd, root)), summand.polynomial
