"""Comparisons of piecewise-linear terms, as linear forms in inputs and rectified units."""

from collections.abc import Container, Iterator, Sequence
from functools import cache
from typing import NamedTuple, TypeAlias

from flint import fmpq, fmpq_poly

from lemmacheck.checkers.kernel.intervals import to_fraction
from lemmacheck.checkers.kernel.reals import enclosure
from lemmacheck.checkers.kernel.theorem import need
from lemmacheck.claims.core.terms import ZERO, Term, le, lt, make, plain
from lemmacheck.claims.theories.cones import exact

#: The coefficient of x^v is that of variable v, and variable 0 is the number 1. These add and scale at the speed of C.
Form: TypeAlias = fmpq_poly


def variable(number: int) -> Form:
    return fmpq_poly([1]).left_shift(number)


class Margin(NamedTuple):
    """The form is not negative (`le`), positive (`lt`) or not zero (`not`)."""

    form: Form
    relation: str


class Circuit:
    """A variable is either an input, which is any term, or a unit: the relu of a form in earlier variables.

    If the literals hold, then so do the margins. An irrational weight is rounded, and the margins are loosened by as
    much as that can move them while the inputs keep to their bounds.
    """

    def __init__(self, literals: Sequence[Term]) -> None:
        self.inputs: dict[int, Term] = {}
        self.units: dict[int, Form] = {}
        self._forms: dict[Term, Form] = {}
        self._by_direction: dict[str, int] = {}
        #: Each irrational constant as a rational and its greatest error, and the terms whose forms depend on those.
        self._rounded: dict[Term, tuple[fmpq, fmpq]] = {}
        self._inexact: set[Term] = set()
        compared = [pair for literal in literals for pair in self._compared(plain(literal))]
        self.margins = [Margin(self._form(term), relation) for term, relation in compared]
        if self._inexact:
            self.margins = self._loosened(compared)

    @property
    def size(self) -> int:
        return 1 + len(self.inputs) + len(self.units)

    def _compared(self, literal: Term) -> Iterator[tuple[Term, str]]:
        match literal.op, literal.args:
            case "and", parts:
                yield from (pair for part in parts for pair in self._compared(part))
            case "eq", (left, right):
                yield from (*self._compared(le(left, right)), *self._compared(le(right, left)))
            case "not", (equation,) if equation.op == "eq":
                yield equation.args[0] - equation.args[1], "not"
            case "le" | "lt", (left, right) if left.op in ("max", "abs"):
                for part in left.args if left.op == "max" else (left.args[0], -left.args[0]):
                    yield from self._compared(make(literal.op, part, right))
            case "le" | "lt", (left, right):
                yield right - left, literal.op
            case _:
                need(literal.op == "or" and not literal.args, "a literal is no comparison")
                yield ZERO, "lt"

    def _relu(self, argument: Form) -> Form:
        if argument.degree() < 1:
            return argument if argument[0] > 0 else fmpq_poly()
        size = abs(argument.leading_coefficient())
        unit = self._by_direction.setdefault(str(argument / size), self.size)
        return variable(unit) * size / abs(self.units.setdefault(unit, argument).leading_coefficient())

    def _form(self, term: Term) -> Form:
        if term not in self._forms:
            self._forms[term] = self._read(term)
            if not self._inexact.isdisjoint(term.args) and term not in self.inputs.values():
                self._inexact.add(term)
        return self._forms[term]

    def _read(self, term: Term) -> Form:
        match term.op, term.args:
            case "num", _:
                return fmpq_poly([exact(term.data)])
            case _ if not term.free and (rounded := _rounding(term)):
                self._rounded[term] = rounded
                self._inexact.add(term)
                return fmpq_poly([rounded[0]])
            case "add", parts:
                return sum(map(self._form, parts), fmpq_poly())
            case "mul", (factor, rest) if _is_weight(factor) or _is_weight(rest):
                return self._form(factor) * self._form(rest)
            case "abs", (x,):
                return 2 * self._relu(self._form(x)) - self._form(x)
            case "max" | "min", (first, *others):
                best, sign = self._form(first), 1 if term.op == "max" else -1
                for other in others:
                    best = best + sign * self._relu(sign * (self._form(other) - best))
                return best
            case "ite", (condition, then, otherwise) if condition.op in ("le", "lt"):
                room = self._form(condition.args[1] - condition.args[0])
                step = self._form(then) - self._form(otherwise)
                is_exact = self._inexact.isdisjoint([condition.args[1] - condition.args[0], then, otherwise])
                # The branches meet where the condition turns, as those of a leaky relu do.
                meet = room.degree() >= 0 and step == room * (slope := step[room.degree()] / room.leading_coefficient())
                if meet and (is_exact or _is_leaky_relu(term)):
                    return self._form(otherwise) + self._relu(room) * slope
        self.inputs[number := self.size] = term
        return variable(number)

    def _loosened(self, compared: list[tuple[Term, str]]) -> list[Margin]:
        """That a rounded form is not zero does not follow, so it is left out."""
        exactly = [Margin(self._forms[term], relation) for term, relation in compared if term not in self._inexact]
        ends = {(self.inputs[v], side): abs(level) for v, side, level in bounds_among(exactly, self.inputs)}
        inputs = set(self.inputs.values())

        @cache
        def size(term: Term) -> fmpq:
            """A bound on its absolute value."""
            if term in inputs:
                need((term, 1) in ends and (term, -1) in ends, "an irrational weight meets an input without bounds")
                return max(ends[term, 1], ends[term, -1])
            if term.op == "num" or term in self._rounded:
                return abs(self._forms[term][0]) + error(term)
            sizes = list(map(size, term.args[term.op == "ite" :]))
            return sum(sizes, fmpq()) if term.op == "add" else sizes[0] * sizes[1] if term.op == "mul" else max(sizes)

        @cache
        def error(term: Term) -> fmpq:
            """A bound on its distance from its form."""
            if term not in self._inexact or term in self._rounded:
                return self._rounded[term][1] if term in self._rounded else fmpq()
            if term.op == "mul":
                weight, rest = term.args if _is_weight(term.args[0]) else term.args[::-1]
                return size(weight) * error(rest) + (error(weight) * size(rest) if error(weight) else 0)
            errors = list(map(error, term.args[term.op == "ite" :]))
            return sum(errors, fmpq()) if term.op == "add" else max(errors)

        kept = [(term, relation) for term, relation in compared if relation != "not" or term not in self._inexact]
        return [Margin(self._forms[term] + error(term), relation) for term, relation in kept]


@cache
def _rounding(constant: Term) -> tuple[fmpq, fmpq] | None:
    """A rational near a closed term of everyday size, and a bound on their distance."""
    low, high = enclosure(constant, 64)
    if not all(2.0**-256 < abs(end) < 2.0**256 for end in (low, high)):
        return None
    return exact(to_fraction(low)), exact(to_fraction(high) - to_fraction(low))


def _is_weight(term: Term) -> bool:
    return term.op == "num" or (not term.free and _rounding(term) is not None)


def _is_leaky_relu(term: Term) -> bool:
    condition, then, x = term.args
    return condition is lt(x, 0) and then.op == "mul" and then.args[0].op == "num" and then.args[1:] == (x,)


def bounds_among(margins: Sequence[Margin], inputs: Container[int]) -> Iterator[tuple[int, int, fmpq]]:
    """Each margin of a single input: the input, 1 for a bound from below or -1 from above, and its level."""
    for form, relation in margins:
        if relation != "not" and (v := form.degree()) in inputs and form.truncate(v).degree() < 1:
            yield v, 1 if form[v] > 0 else -1, -form[0] / form[v]


circuit_of = cache(Circuit)
