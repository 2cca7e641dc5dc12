"""Antiderivatives and closed forms of sums. They are guesses, mostly SymPy's, and their callers check them."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import cache
from typing import Any, Final

from lemmacheck.checkers.analysis.setting import Setting, Stuck
from lemmacheck.checkers.analysis.zeros import coefficients
from lemmacheck.checkers.budget import Budget, OutOfTime
from lemmacheck.checkers.kernel.normal import normal, polynomial
from lemmacheck.checkers.kernel.polynomial import monomial_term
from lemmacheck.claims.lowering.scalars import SCALARS
from lemmacheck.claims.signature import INT
from lemmacheck.claims.terms import PI, ZERO, Term, absolute, add, exp, log, lt, make, mul, num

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

    def check(_frame: object, _event: str, _argument: object) -> None:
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
    """Between core terms and SymPy's expressions. What does not mention the variable and is not elementary is a symbol."""

    def __init__(self, setting: Setting, x: Term, positive: bool) -> None:
        import sympy

        self.sympy, self._setting, self._x = sympy, setting, x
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
        symbol = sympy.Dummy(real=True, positive=bool(self._setting.attempt(lt(0, term))) or None)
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


def _suggested(setting: Setting, term: Term, x: Term, positive: bool, method: Callable[[Any, Any, Any], Any]) -> Term:
    if setting.budget.effort == 0:
        raise Stuck
    translation = _Translation(setting, x, positive)
    expression = translation.there(term)
    with _interruptible(setting.budget.share(1 / 2)):
        return translation.back(method(translation.sympy, expression, translation.x))


def _table(term: Term, x: Term) -> Term | None:
    """An antiderivative of a power, a wave or an exponential of a linear term."""
    if x not in term.free:
        return term * x
    base, exponent = term.args if term.op == "pow" and x not in term.args[1].free else (term, num(1))
    while base.op == "pow" and base.args[1].op == "num":
        base, exponent = base.args[0], base.args[1] * exponent
    inner = base.args[0] if base.op in ("exp", "sin", "cos") else base
    if len(line := coefficients(inner, x) or []) != 2:
        return None
    if base.op == "exp":
        return term / (exponent * line[1])
    if base.op in ("sin", "cos"):
        turned = -make("cos", inner) if base.op == "sin" else make("sin", inner)
        return turned / line[1] if exponent is num(1) else None
    return (log(absolute(base)) if normal(exponent) is num(-1) else base ** (exponent + 1) / (exponent + 1)) / line[1]


def antiderivative(setting: Setting, term: Term, x: Term, positive: bool) -> Term:
    """`positive` says that x is."""
    found, rest = [], []
    for factors, coefficient in polynomial(term):
        moving = monomial_term(tuple(factor for factor in factors if x in factor[0].free))
        weight = coefficient * monomial_term(tuple(factor for factor in factors if x not in factor[0].free))
        if primitive := _table(moving, x):
            found.append(weight * primitive)
        else:
            rest.append(mul(weight, moving))
    if rest:
        found.append(_suggested(setting, add(*rest), x, positive, _integrated))
    return add(ZERO, *found)


def _integrated(sympy: Any, expression: Any, x: Any) -> Any:
    from sympy.integrals.manualintegrate import manualintegrate

    expression = sympy.powsimp(expression, combine="exp")
    by_hand = manualintegrate(expression, x)
    return sympy.integrate(expression, x, conds="none", meijerg=False) if by_hand.has(sympy.Integral) else by_hand


def antidifference(setting: Setting, term: Term, k: Term) -> Term:
    """A term G in k with G(k + 1) - G(k) equal to the given one."""

    def summed(sympy: Any, expression: Any, k: Any) -> Any:
        from sympy.concrete.gosper import gosper_term

        expression = sympy.powsimp(sympy.factor(expression))
        if (ratio := gosper_term(expression, k)) is not None:
            return sympy.factor(ratio * expression)
        parts = sympy.Add.make_args(sympy.expand(expression))
        return sympy.Add(*(sympy.factor(gosper_term(part, k) * part) for part in parts))

    return _suggested(setting, term, k, False, summed)
