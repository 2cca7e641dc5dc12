"""Symbolic differentiation, with an open condition under which it is right."""

from collections.abc import Mapping
from itertools import combinations
from typing import NamedTuple

from lemmacheck.claims.core.binders import integer_range, is_recursive_call, opened, unfold_recursion
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.signs import nonzero, positive
from lemmacheck.claims.core.terms import (
    FALSE,
    ONE,
    PI,
    TRUE,
    ZERO,
    Term,
    add,
    and_,
    between,
    eq,
    exp,
    forall,
    function,
    implies,
    is_integer,
    ite,
    lam,
    le,
    log,
    lt,
    make,
    mul,
    ne,
    not_,
    or_,
    sqrt,
)


class Derivative(NamedTuple):
    """Wherever `smooth` holds, the term is infinitely differentiable nearby, and `value` is its derivative."""

    value: Term
    smooth: Term


_UNKNOWN = Derivative(ZERO, FALSE)


def derivative(term: Term, variable: Term) -> Derivative:
    return Direction({variable: ONE}).derivative(term)


class Direction:
    """Maps each moving variable to its velocity. That of an array is an array, of which finitely many entries matter.

    Conditions speak of a neighbourhood in all the moving variables at once, whatever their velocities.
    """

    def __init__(self, velocities: Mapping[Term, Term]) -> None:
        self._velocities = velocities
        self._known: dict[Term, Derivative] = {}

    def _moves(self, *terms: Term) -> bool:
        return any(not term.free.isdisjoint(self._velocities) for term in terms)

    def derivative(self, term: Term) -> Derivative:
        if not self._moves(term):
            return Derivative(ZERO, TRUE)
        if term not in self._known:
            self._known[term] = self._differentiate(term)
        return self._known[term]

    def nearby(self, formula: Term) -> Term:
        """A condition under which the formula holds in a whole neighbourhood."""
        if not self._moves(formula):
            return formula
        match formula.op, formula.args:
            case "and" | "or", parts:
                return make(formula.op, *map(self.nearby, parts))
            case "le" | "lt", (left, right):
                return and_(lt(left, right), self.derivative(left - right).smooth)
            case "not", (inner,) if inner.op == "eq":
                return and_(formula, self.derivative(inner.args[0] - inner.args[1]).smooth)
            case "forall" | "exists", (predicate,) if (ends := integer_range(formula)) and not self._moves(*ends):
                index, body = opened(predicate)
                return make(formula.op, lam([index], self.nearby(body)))
            case "apply", (head, *arguments) if is_recursive_call(formula) and arguments[head.data].op == "num":
                return self.nearby(unfold_recursion(formula))
        return FALSE

    def _differentiate(self, term: Term) -> Derivative:
        match term.op, term.args:
            case "var", _:
                return Derivative(self._velocities[term], TRUE)
            case "apply", (head, *indices) if head in self._velocities and not self._moves(*indices):
                return Derivative(self._velocities[head](*indices), TRUE)
            case "apply", (head, *arguments) if is_recursive_call(term) and arguments[head.data].op == "num":
                return self.derivative(unfold_recursion(term))
            case "named", (meaning, *_):
                return self.derivative(meaning)
            case "ite", (condition, then, otherwise):
                first, second = self.derivative(then), self.derivative(otherwise)
                smooth = or_(
                    and_(self.nearby(condition), first.smooth), and_(self.nearby(not_(condition)), second.smooth)
                )
                if not self._moves(condition) and first.smooth is second.smooth:
                    smooth = first.smooth
                return Derivative(ite(condition, first.value, second.value), smooth)
            case "sum" | "prod", (low, high, body) if not self._moves(low, high):
                index, entry = opened(body)
                slope, smooth = self.derivative(entry)
                if term.op == "prod":
                    slope *= make("prod", low, high, function([INT], lambda j: ite(eq(j, index), 1, body(j))))
                everywhere = forall([index], implies(between(low, index, high), smooth))
                return Derivative(make("sum", low, high, lam([index], slope)), everywhere)
        if (partials := self._partials(term)) is None:
            return _UNKNOWN
        slopes, smooth = partials
        inner = [self.derivative(arg) for arg in term.args]
        value = add(*(slope * part.value for slope, part in zip(slopes, inner, strict=True)))
        return Derivative(value, and_(*(part.smooth for part in inner), smooth))

    def _partials(self, term: Term) -> tuple[list[Term], Term] | None:
        """The derivatives of the outermost operator in its arguments, and where it is smooth."""
        match term.op, term.args:
            case "add", parts:
                return [ONE] * len(parts), TRUE
            case "mul", parts:
                return [mul(*parts[:k], *parts[k + 1 :]) for k in range(len(parts))], TRUE
            case "max" | "min", parts:
                distinct = and_(*(ne(a, b) for a, b in combinations(parts, 2)))
                beats = (lambda a, b: le(b, a)) if term.op == "max" else le
                return [ite(and_(*(beats(a, b) for b in parts)), 1, 0) for a in parts], distinct
            case "pow", (x, y) if y.sort == INT and not self._moves(y):
                return [y * x ** (y - 1), ZERO], or_(le(0, y), nonzero(x))
            case "pow", (x, y):
                return [y * x ** (y - 1), term * log(x)], positive(x)
            case "abs", (x,):
                return [ite(lt(x, 0), -1, 1)], nonzero(x)
            case "floor", (x,):
                return [ZERO], not_(is_integer(x))
            case "exp", _:
                return [term], TRUE
            case "log", (x,):
                return [1 / x], positive(x)
            case "sin", (x,):
                return [make("cos", x)], TRUE
            case "cos", (x,):
                return [-make("sin", x)], TRUE
            case "atan", (x,):
                return [1 / (1 + x**2)], TRUE
            case "erf", (x,):
                return [2 / sqrt(PI) * exp(-(x**2))], TRUE
        return None
