"""Reads a sum over the numbers of a grid's points as one over a vector, by finding the digits of its index."""

import math
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from lemmacheck.checkers.engine import views
from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.proofs import Proof, assumptions, instance, later, specialised
from lemmacheck.checkers.engine.shapes import replaced
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.claims.core.binders import opened
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import (
    ONE,
    ZERO,
    Term,
    and_,
    between,
    eq,
    floor,
    forall,
    fresh,
    function,
    implies,
    lam,
    le,
    make,
    num,
    or_,
    substitute,
    subterms,
)


def digit_at(radix: Term, number: Term, position: Term) -> Term:
    return floor(number / radix ** (position - 1)) - radix * floor(number / radix**position)


class Grid(NamedTuple):
    """An entry of a point is `value(j)`, for a code j from `low` on. Only a listed set has a `value` of its own."""

    radix: Term
    dimension: Term
    low: Term
    value: Term

    @property
    def high(self) -> Term:
        width = next((arg for arg in self.radix.args if arg.free), self.radix) if self.radix.op == "max" else self.radix
        return normal(self.low + width - 1)

    @property
    def last(self) -> Term:
        return floor(self.radix**self.dimension) - 1

    @property
    def codes(self) -> Term:
        """By the number of a point, and then by position."""
        return function([INT, INT], lambda k, i: self.low + digit_at(self.radix, k, i))

    @property
    def sizes(self) -> Term:
        return function([INT], lambda d: floor(self.radix**d))

    def is_numbered(self, goal: Goal) -> list[Proof]:
        values = {"low": self.low, "high": self.high, "R": self.radix}
        conditions = and_(*assumptions("digits_number_a_grid", **values), le(0, self.dimension))
        return [goal.require(conditions), instance("digits_number_a_grid", **values)]

    def counted(self, goal: Goal) -> tuple[Term, list[Proof]]:
        """The number of points as a plain power, and why that is `last + 1`."""
        width, d = normal(self.high - self.low + 1), self.dimension
        is_count = function([INT], lambda radix: eq(floor(radix**d), width**d))
        laws = [instance("power_whole", b=width, n=d), later(rules.congruence, is_count, self.radix, width)]
        return width**d, [*laws, *self.is_numbered(goal)]

    def decoded(self, codes: Term) -> Term:
        return function([INT], lambda i: self.value(codes(i)))

    def total(self, x: Term, entry: Term) -> Term:
        """The sum of a term in the vector of codes x."""
        return make("sum", ZERO, self.last, function([INT], lambda k: substitute(entry, {x: self.codes(k)})))

    def _is_entry(self, value: Term) -> Term:
        if self.value.args[0].op != "ite":
            return between(self.low, value, self.high)
        return or_(*(eq(value, self.value(j)) for j in range(int(self.radix.data))))

    def has(self, point: Term) -> Term:
        return forall([i := fresh(INT)], implies(between(1, i, self.dimension), self._is_entry(point(i))))

    def has_point(self, goal: Goal, k: Term) -> Proof:
        """That the point with this number is a member."""
        i, digit = fresh(INT), goal.variable(INT)
        member = self._is_entry(self.value(self.low + digit))
        general = goal.require(implies(between(0, digit, self.radix - 1), member))
        own = digit_at(self.radix, k, i)
        each = implies(between(1, i, self.dimension), substitute(member, {digit: own}))
        reasons = [specialised(general, [digit], [own]), instance("digit_in_range", R=self.radix, i=i, k=k)]
        return goal.context.for_all(i, each, *reasons, *self.is_numbered(goal))

    def equal_totals(self, goal: Goal, x: Term, old: Term, new: Term, proof: Proof) -> list[Proof]:
        """From a proof that two terms in the vector of codes x are equal, at least at the grid's points."""
        a, b = (self.total(x, entry).args[2] for entry in (old, new))
        each = implies(between(0, k := fresh(INT), self.last), eq(a(k), b(k)))
        throughout = goal.context.for_all(k, each, specialised(proof, [x], [self.codes(k)]), self.has_point(goal, k))
        return [throughout, instance("equal_terms", a=a, b=b, low=ZERO, high=self.last)]


class GridSum(NamedTuple):
    grid: Grid
    #: A function of the point, as a vector of values.
    summand: Term


def _position(term: Term, radix: Term, number: Term) -> Term | None:
    """i, where the term is the i-th digit of the number."""
    if term.op != "add" or len(term.args) != 2 or (quotient := views.factors(term.args[1])[-1]).op != "floor":
        return None
    scale, rest = views.coefficient_of(quotient.args[0])
    if rest is number and radix.op == "num" and scale > 0:
        position = num(round(-math.log(scale, radix.data)))
    elif rest.op == "mul" and rest.args[0] is number and rest.args[1].op == "pow":
        power = rest.args[1].args[0]
        position = normal(power.args[1]) if power.op == "pow" and power.args[0] is radix else ONE
    else:
        return None
    return position if position.sort == INT and normal(digit_at(radix, number, position)) is normal(term) else None


def _digit_in(term: Term) -> Term:
    """The part that would be the digit, if the term were an entry: of a range, or chosen from a list."""
    if term.op == "ite" and term.args[0].op == "le":
        return term.args[0].args[0]
    return term.args[1] if term.op == "add" and len(term.args) == 2 and term.args[1].op == "add" else term


def _entries(term: Term, radix: Term, number: Term, is_bare: bool) -> Iterator[tuple[Term, Term, Term]]:
    """The parts that read one digit of the number, each with its position and with how it reads it."""
    if number not in term.free:
        return
    digit, hole = term if is_bare else _digit_in(term), fresh(INT)
    if position := _position(digit, radix, number):
        reading = lam([hole], replaced(term, {digit: hole}))
        is_listed = term.op == "ite" and radix.op == "num" and not reading.free
        if not reading.loose and (is_listed or (term.op == "add" and reading.free <= radix.free and term.sort == INT)):
            yield term, position, reading
            return
    yield from (entry for arg in term.args for entry in _entries(arg, radix, number, is_bare))


def _size(last: Term) -> tuple[Term, Term] | None:
    if last.op != "add" or len(last.args) != 2 or last.args[0] is not num(-1):
        return None
    power = last.args[1].args[0] if last.args[1].op == "floor" else last.args[1]
    return (
        (power.args[0], power.args[1])
        if power.op == "pow" and power.args[0].sort == power.args[1].sort == INT
        else None
    )


def looks_like_grid(term: Term) -> bool:
    return term.op == "sum" and term.args[0] is ZERO and _size(term.args[1]) is not None


@cache
def has_grid(formula: Term) -> bool:
    return any(map(looks_like_grid, subterms(formula)))


@cache
def read(total: Term) -> GridSum | None:
    if not looks_like_grid(total) or not (size := _size(total.args[1])):
        return None
    (radix, dimension), (number, body), same = size, opened(total.args[2]), function([INT], lambda j: j)
    for is_bare in (False, True):
        found = list(_entries(body, radix, number, is_bare))
        if len(readings := {reading for *_, reading in found} or {same}) == 1:
            (reading,) = readings
            point = fresh(reading.sort)
            summand = lam([point], replaced(body, {entry: point(position) for entry, position, _ in found}))
            low, value = (ZERO, reading) if reading.args[0].op == "ite" else (reading(0), same)
            return None if number in summand.free else GridSum(Grid(radix, dimension, low, value), summand)
    return None
