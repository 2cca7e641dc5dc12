"""Antiderivatives and closed forms of sums. They are guesses, mostly SymPy's, and their callers check them."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import cache, reduce
from inspect import CO_GENERATOR
from math import comb
from types import FrameType
from typing import Any, Final

from lemmacheck.checkers import work
from lemmacheck.checkers.budget import Budget, OutOfTime
from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.proofs import Stuck
from lemmacheck.checkers.engine.shapes import coefficients, fixed_and_moving
from lemmacheck.checkers.kernel.normal import normal, polynomial
from lemmacheck.checkers.kernel.polynomial import Monomial, Polynomial, monomial_term
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import ONE, PI, ZERO, Term, absolute, add, exp, log, lt, make, num, sqrt, substitute
from lemmacheck.claims.lowering.scalars import SCALARS

_MAX_DEGREE: Final = 10
_SAME_NAME: Final = ("exp", "log", "sin", "cos", "atan", "erf", "gamma", "floor")
#: What SymPy may raise on a problem that is beyond it.
_GIVING_UP: Final = (
    ArithmeticError,
    AttributeError,
    LookupError,
    NotImplementedError,
    RecursionError,
    TypeError,
    ValueError,
)


@contextmanager
def _interruptible(budget: Budget) -> Iterator[None]:
    """SymPy has no time limit of its own, so the budget is checked at each of its calls."""

    def check(frame: FrameType, _event: str, _argument: object) -> None:
        if not frame.f_code.co_flags & CO_GENERATOR:  # One that is being closed would swallow the exception.
            work.charge("call")
            budget.check()

    outer = sys.gettrace()
    sys.settrace(check)
    try:
        yield
    except (OutOfTime, *_GIVING_UP):
        raise Stuck from None
    finally:
        sys.settrace(outer)


class _Translation:
    """Between core terms and SymPy's expressions. A constant that is not elementary becomes a symbol."""

    def __init__(self, context: Context, x: Term, positive: bool) -> None:
        import sympy

        self.sympy, self._context, self._x = sympy, context, x
        self.x = sympy.Dummy(integer=x.sort == INT or None, real=True, positive=positive or None)
        self._terms: dict[Any, Term] = {self.x: x, sympy.pi: PI, sympy.E: exp(1)}
        self.there = cache(self._there)

    def _there(self, term: Term) -> Any:
        sympy = self.sympy
        if term is self._x or term is PI:
            return self.x if term is self._x else sympy.pi
        if term.op == "num":
            return sympy.Rational(term.data.numerator, term.data.denominator)
        if term.op in ("add", "mul", "pow", *_SAME_NAME):
            name = term.op if term.op in _SAME_NAME else term.op.title()
            return getattr(sympy, name)(*map(self.there, term.args))
        if self._x in term.free:
            raise Stuck
        symbol = sympy.Dummy(real=True, positive=bool(self._context.attempt(lt(0, term))) or None)
        self._terms[symbol] = term
        return symbol

    def back(self, expression: Any) -> Term:
        if expression in self._terms:
            return self._terms[expression]
        if expression.is_Rational:
            return num(Fraction(int(expression.p), int(expression.q)))
        if (name := type(expression).__name__.lower()) == "piecewise":  # The generic case.
            generic = (
                value for value, when in expression.args if not when.has(self.sympy.Eq) or when is self.sympy.true
            )
            return self.back(next(generic, expression.args[0][0]))
        parts = [self.back(part) for part in expression.args]
        if name in ("add", "mul", "pow"):
            return make(name, *parts)
        if name == "log":
            return log(absolute(parts[0]) if self._x in parts[0].free else parts[0])
        if name in SCALARS and len(parts) == SCALARS[name].arity:
            return SCALARS[name].meaning(*parts)
        raise Stuck


def _suggested(context: Context, term: Term, x: Term, positive: bool, method: Callable[[Any, Any, Any], Any]) -> Term:
    translation = _Translation(context, x, positive)
    expression = translation.there(term)
    with _interruptible(context.budget.share(1 / 2)):
        return translation.back(method(translation.sympy, expression, translation.x))


def _separated(term: Term, x: Term) -> Iterator[tuple[Term, int, Monomial]]:
    """Each summand as a constant, a power of x, and the other factors that move."""
    for factors, coefficient in polynomial(term):
        fixed, moving = fixed_and_moving(factors, x)
        others = tuple(factor for factor in moving if factor[0] is not x)
        yield coefficient * monomial_term(fixed), int(dict(factors).get(x, 0)), others


def _gaussian_moment(degree: int, exponent: Term, x: Term) -> Term | None:
    """An antiderivative of x^degree exp(exponent), by parts, for an exponent of degree 1 or 2."""
    if len(found := coefficients(exponent, x) or []) not in (2, 3):
        return None
    (_, b, a), wave = [*found, ZERO][:3], exp(exponent)
    if a is ZERO:
        return reduce(lambda lower, n: (x**n * wave - n * lower) / b, range(degree + 1), ZERO)
    moments = [ZERO, sqrt(PI) / (2 * sqrt(-a)) * exp(-(b**2) / (4 * a)) * make("erf", sqrt(-a) * (x + b / (2 * a)))]
    for n in range(degree):
        moments.append((x**n * wave - n * moments[-2] - b * moments[-1]) / (2 * a))
    return moments[-1]


def _table(degree: int, others: Monomial, x: Term) -> Term | None:
    """An antiderivative of a power times an exponential, or of a power or a wave of a linear term."""
    if others and all(atom.op == "exp" for atom, _ in others):
        return _gaussian_moment(degree, add(*(power * atom.args[0] for atom, power in others)), x)
    exponents = {x: num(degree)} if degree or not others else {}
    for base, power in others:
        exponent = num(power)
        while base.op == "pow" and x not in base.args[1].free:
            base, exponent = base.args[0], base.args[1] * exponent
        exponents[base] = exponents.get(base, ZERO) + exponent
    (base, exponent), *more = exponents.items()
    inner = base.args[0] if base.op in ("sin", "cos") and exponent is ONE else base
    if more or len(line := coefficients(inner, x) or []) != 2:
        return None
    if inner is not base:
        return (-make("cos", inner) if base.op == "sin" else make("sin", inner)) / line[1]
    return (log(absolute(base)) if normal(exponent) is num(-1) else base ** (exponent + 1) / (exponent + 1)) / line[1]


def from_table(term: Term, x: Term) -> Term | None:
    parts = [(weight, _table(degree, others, x)) for weight, degree, others in _separated(term, x)]
    return add(*(weight * part for weight, part in parts if part)) if all(part for _, part in parts) else None


def antiderivative(context: Context, term: Term, x: Term, positive: bool) -> Term:
    """`positive` says that x is."""
    found, rest = [], []
    for weight, degree, others in _separated(term, x):
        if primitive := _table(degree, others, x):
            found.append(weight * primitive)
        else:
            rest.append(weight * x**degree * monomial_term(others))
    if rest and context.budget.effort == 0:
        raise Stuck
    if rest:
        from sympy.integrals.manualintegrate import manualintegrate

        def integrated(sympy: Any, expression: Any, x: Any) -> Any:
            by_hand = manualintegrate(expression := sympy.powsimp(expression, combine="exp"), x)
            failed = by_hand.has(sympy.Integral)
            return sympy.integrate(expression, x, conds="none", meijerg=False) if failed else by_hand

        found.append(_suggested(context, add(*rest), x, positive, integrated))
    return add(*found)


def common_ratio(factors: Monomial, k: Term) -> Term | None:
    """That of a geometric sequence."""
    ratio = ONE
    for atom, power in factors:
        if atom.op not in ("exp", "pow") or len(line := coefficients(atom.args[-1], k) or []) != 2:
            return None
        if atom.op == "pow" and k in atom.args[0].free:
            return None
        ratio *= (exp(line[1]) if atom.op == "exp" else atom.args[0] ** line[1]) ** power
    return normal(ratio)


def _by_parts(degree: int, ratio: Term, k: Term) -> Term:
    """The polynomial Q with ratio Q(k + 1) - Q(k) = k^degree."""
    if ratio is ONE:
        lower = (comb(degree + 1, j) * _by_parts(j, ratio, k) for j in range(degree))
        return normal((k ** (degree + 1) - add(*lower)) / (degree + 1))
    lower = (comb(degree, j) * _by_parts(j, ratio, k) for j in range(degree))
    return normal((k**degree - ratio * add(*lower)) / (ratio - 1))


def summed_by_parts(term: Term, k: Term) -> Term | None:
    """The antidifference of polynomials times geometric sequences."""
    parts = [(weight, degree, others, common_ratio(others, k)) for weight, degree, others in _separated(term, k)]
    if not all(ratio and degree <= _MAX_DEGREE for _, degree, _, ratio in parts):
        return None
    return add(*(w * _by_parts(degree, r, k) * monomial_term(others) for w, degree, others, r in parts if r))


def antidifference(context: Context, term: Term, k: Term, thorough: bool) -> Term:
    """A term G in k with G(k + 1) - G(k) equal to the given one. SymPy is asked only if `thorough`."""
    summands = [Polynomial([summand]).term() for summand in polynomial(term)]
    earlier = add(*(part for part in summands if normal(-substitute(part, {k: k + 1})) in summands))
    if normal(earlier - substitute(earlier, {k: k + 1})) is term:
        return -earlier
    if found := summed_by_parts(term, k):
        return found
    varying = (atom for _, _, others in _separated(term, k) for atom, _ in others if not common_ratio(((atom, 1),), k))
    if not thorough or not all(atom.op == "gamma" or atom.args[-1] is num(-1) for atom in varying):
        raise Stuck
    from sympy.concrete.gosper import gosper_term

    def summed(sympy: Any, expression: Any, k: Any) -> Any:
        expression = sympy.powsimp(sympy.factor(expression))
        return sympy.factor(gosper_term(expression, k) * expression)

    return _suggested(context, term, k, False, summed)
