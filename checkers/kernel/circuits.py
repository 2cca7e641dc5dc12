"""Comparisons of piecewise-linear terms, as linear forms in inputs and rectified units."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple, TypeAlias

from flint import fmpq_poly

from lemmacheck.checkers.kernel.theorem import need
from lemmacheck.claims.core.terms import Term, le, make, plain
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

    If the literals hold, then so do the margins.
    """

    def __init__(self, literals: Sequence[Term]) -> None:
        self.inputs: dict[int, Term] = {}
        self.units: dict[int, Form] = {}
        self._forms: dict[Term, Form] = {}
        self._by_direction: dict[str, int] = {}
        self.margins = [margin for literal in literals for margin in self._margins(plain(literal))]

    @property
    def size(self) -> int:
        return 1 + len(self.inputs) + len(self.units)

    def _margins(self, literal: Term) -> Iterator[Margin]:
        match literal.op, literal.args:
            case "and", parts:
                yield from (margin for part in parts for margin in self._margins(part))
            case "eq", (left, right):
                yield from (*self._margins(le(left, right)), *self._margins(le(right, left)))
            case "not", (equation,) if equation.op == "eq":
                yield Margin(self._form(equation.args[0] - equation.args[1]), "not")
            case "le" | "lt", (left, right) if left.op in ("max", "abs"):
                for part in left.args if left.op == "max" else (left.args[0], -left.args[0]):
                    yield from self._margins(make(literal.op, part, right))
            case "le" | "lt", (left, right):
                yield Margin(self._form(right - left), literal.op)
            case _:
                need(literal.op == "or" and not literal.args, "a literal is no comparison")
                yield Margin(fmpq_poly(), "lt")

    def _relu(self, argument: Form) -> Form:
        if argument.degree() < 1:
            return argument if argument[0] > 0 else fmpq_poly()
        size = abs(argument.leading_coefficient())
        unit = self._by_direction.setdefault(str(argument / size), self.size)
        return variable(unit) * size / abs(self.units.setdefault(unit, argument).leading_coefficient())

    def _form(self, term: Term) -> Form:
        if term not in self._forms:
            self._forms[term] = self._read(term)
        return self._forms[term]

    def _read(self, term: Term) -> Form:
        match term.op, term.args:
            case "num", _:
                return fmpq_poly([exact(term.data)])
            case "add", parts:
                return sum(map(self._form, parts), fmpq_poly())
            case "mul", (factor, rest) if factor.op == "num":
                return self._form(rest) * exact(factor.data)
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
                # The branches meet where the condition turns, as those of a leaky relu do.
                if room.degree() >= 0 and step == room * (slope := step[room.degree()] / room.leading_coefficient()):
                    return self._form(otherwise) + self._relu(room) * slope
        self.inputs[number := self.size] = term
        return variable(number)


circuit_of = cache(Circuit)
