"""A witness's values in SymPy. They are read as the kernel reads them, so every built-in keeps its meaning."""

from collections.abc import Callable, Mapping
from typing import Any

import sympy

from lemmacheck.checkers.engine.shapes import replaced
from lemmacheck.checkers.kernel.evaluation import decide
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import ONE, ZERO, Term, fresh, num, subterms
from lemmacheck.claims.lowering import sets
from lemmacheck.claims.lowering.named_laws import Law
from lemmacheck.claims.lowering.statement import lower
from lemmacheck.claims.lowering.values import Array, Complex, Function, Value, stack
from lemmacheck.claims.syntax import Problem
from lemmacheck.claims.syntax.reading import parse_expression

_LONGEST_AXIS = 1_000_000
_HIGHEST_POWER = 100_000


def _power(base: Any, exponent: Any) -> Any:
    """SymPy would work out 10^(10^10)."""
    return sympy.Pow(base, exponent, evaluate=not (exponent.is_Rational and abs(exponent) > _HIGHEST_POWER))


_OPERATORS: dict[str, Callable[..., Any]] = {
    **{name: getattr(sympy, name) for name in ("floor", "exp", "log", "sin", "cos", "atan", "erf", "gamma")},
    **{name: getattr(sympy, name.title()) for name in ("add", "mul", "abs", "max", "min", "and", "or", "not")},
    **{name: getattr(sympy, name.title()) for name in ("le", "lt", "eq")},
    "pi": lambda: sympy.pi,
    "pow": _power,
    "ite": lambda condition, then, otherwise: sympy.Piecewise((then, condition), (otherwise, True)),
}
#: The built-ins that the core spells out, and for which SymPy has the same name.
_NAMED = frozenset({"tan", "asin", "acos", "sinh", "cosh", "tanh", "asinh", "atanh", "erfc", "factorial"})


class _NoCounterpart(Exception):
    pass


def given_value(problem: Problem, witness: Mapping[str, str], name: str) -> Any:
    """An expression, a `Lambda`, a finite set, a random symbol, or nested lists of expressions for an array."""
    given = lower(problem, {key: parse_expression(text) for key, text in witness.items()}).givens[name]
    try:
        return _Translation().value(given.value, given.domain)
    except _NoCounterpart:
        raise ValueError(
            f"{name} = {witness[name]} cannot be converted; take it as text, by witness[{name!r}]"
        ) from None


class _Translation:
    def __init__(self) -> None:
        self._symbols: dict[Term, Any] = {}

    def value(self, value: Value, domain: sets.Set) -> Any:
        domain = sets.unrestricted(domain)
        match value:
            case Term():
                return self._term(value)
            case Array():
                return self._entries(value)
            case Complex():
                return _joined(self.value(value.re, domain), self.value(value.im, domain))
            case Law():
                return self._random_symbol(value)
            case sets.Set() if (members := value.listed()) is not None:
                present = (member.value for member in members if decide(member.guard))
                return sympy.FiniteSet(*(_hashable(self.value(member, domain)) for member in present))
            case Function() if isinstance(domain, sets.Functions):
                argument, parameters = self._argument(sets.unrestricted(domain.source))
                body = self.value(value.call(argument), domain.target)
                return sympy.Lambda(parameters, sympy.ImmutableMatrix(body) if isinstance(body, list) else body)
        raise _NoCounterpart

    def _random_symbol(self, law: Law) -> Any:
        """Of a law of numbers that is normal, or has finitely many atoms."""
        from sympy import stats

        draw = law.at(u := fresh())
        sources = [part for part in subterms(draw) if u in part.args] if isinstance(draw, Term) else []
        if not isinstance(draw, Term) or len(sources) > 1:
            raise _NoCounterpart
        match sources[0].op if sources else "", sources[0].args if sources else ():
            case "probit", _:
                self._symbols[standard := fresh()] = stats.Normal("z", 0, 1)
                return self._term(replaced(draw, {sources[0]: standard}))
            case "random_sign", _:
                weights = {num(-1): ONE / 2, ONE: ONE / 2}
            case "coin", (p, _):
                weights = {ZERO: 1 - p, ONE: p}
            case "category", (n, p, _):
                weights = {k: p(k) for k in _indices(n)}
            case _:
                raise _NoCounterpart
        masses: dict[Any, Any] = {}
        for outcome, weight in weights.items():
            atom = self._term(replaced(draw, {sources[0]: outcome}))
            masses[atom] = masses.get(atom, 0) + self._term(weight)
        return stats.FiniteRV("x", masses)

    def _entries(self, array: Array) -> list[Any]:
        indices = _indices(array.shape[0])
        return [self._term(array.entry(k)) if len(array.shape) == 1 else self._entries(array.row(k)) for k in indices]

    def _argument(self, source: sets.Set) -> tuple[Value, tuple[Any, ...]]:
        """A function of a vector takes its entries one by one."""
        if isinstance(source, sets.Arrays) and len(source.shape) == 1:
            entries = [self._variable(source.entries) for _ in _indices(source.shape[0])]
            return stack(entries), tuple(self._symbols[entry] for entry in entries)
        variable = self._variable(source)
        return variable, (self._symbols[variable],)

    def _variable(self, domain: sets.Set) -> Term:
        if not isinstance(domain, sets.Interval | sets.Finite):
            raise _NoCounterpart
        variable = fresh(domain.sort)
        kind = "integer" if domain.sort == INT else "real"
        self._symbols[variable] = sympy.Symbol(f"x{len(self._symbols) or ''}", **{kind: True})
        return variable

    def _term(self, term: Term) -> Any:
        match term.op:
            case "num":
                return sympy.Rational(term.data.numerator, term.data.denominator)
            case "var" if term in self._symbols:
                return self._symbols[term]
            case "named" if term.data in _NAMED:
                return getattr(sympy, term.data)(*map(self._term, term.args[1:]))
            case "named":
                return self._term(term.args[0])
            case "sum" | "prod":
                low, high, summand = term.args
                index = fresh(INT)
                self._symbols[index] = sympy.Dummy("k", integer=True)
                # Here a range that runs backwards is empty.
                limits = (self._symbols[index], self._term(low), sympy.Max(self._term(high), self._term(low) - 1))
                return (sympy.Sum if term.op == "sum" else sympy.Product)(self._term(summand(index)), limits)
            case operator if operator in _OPERATORS:
                return _OPERATORS[operator](*map(self._term, term.args))
        raise _NoCounterpart


def _joined(real: Any, imaginary: Any) -> Any:
    return list(map(_joined, real, imaginary)) if isinstance(real, list) else real + sympy.I * imaginary


def _hashable(value: Any) -> Any:
    return sympy.ImmutableMatrix(value) if isinstance(value, list) else value


def _indices(length: Term) -> list[Term]:
    if length.op != "num" or length.data > _LONGEST_AXIS:
        raise _NoCounterpart
    return [num(index) for index in range(1, int(length.data) + 1)]
