"""The same arithmetic on arrays of mpmath's numbers, for where floats cancel, overflow or underflow."""

from collections.abc import Callable
from fractions import Fraction
from functools import cache
from typing import Any, Final

import numpy as np

from lemmacheck.checkers.numeric.arithmetic import FLOATS, Arithmetic, Estimate

#: mpmath would take forever over the exponential or the sine of anything larger.
_LARGEST_ARGUMENT: Final = 1e18
_LARGEST_DENOMINATOR: Final = 10_000


class _Precise(Arithmetic):
    most_cells = 200

    def __init__(self, bits: int) -> None:
        import mpmath

        self._context = context = mpmath.mp.clone()
        context.prec, self.cost = bits, 2000 + 3 * bits
        self.tolerance, self.tiny, self.pi = context.ldexp(1, 8 - bits), 0, +context.pi
        tame = {"exp": context.exp, "sin": context.sin, "cos": context.cos, "sinh": context.sinh, "tanh": context.tanh}
        tame |= {"erf": context.erf, "erfc": context.erfc, "gamma": context.gamma, "log_gamma": context.loggamma}
        free = {"log": context.log, "log1p": context.log1p, "atan": context.atan, "asinh": context.asinh}
        self.functions = {
            **{name: self._total(function, 1, _LARGEST_ARGUMENT) for name, function in tame.items()},
            **{name: self._total(function, 1) for name, function in {**free, "floor": context.floor}.items()},
            "pow": self._total(context.power, 2, _LARGEST_ARGUMENT),
        }
        self._divide = self._total(context.fdiv, 2)
        self._convert = np.frompyfunc(context.mpf, 1, 1)

    def _total(self, function: Callable[..., Any], arity: int, limit: float = float("inf")) -> Callable[..., Any]:
        """The function on arrays, with nan where it has no real value or its last argument is past the limit."""
        context = self._context

        def call(*arguments: Any) -> Any:
            numbers = [context.convert(x) for x in arguments]
            if not abs(numbers[-1]) < limit or not context.isfinite(numbers[0]):
                return context.nan
            try:
                result = function(*numbers)
            except (ArithmeticError, ValueError):
                return context.nan
            return result if isinstance(result, context.mpf) else context.nan

        on_arrays: Callable[..., Any] = np.frompyfunc(call, arity, 1)
        return on_arrays

    def number(self, value: Fraction) -> Estimate:
        rounded = np.full(1, self._context.fdiv(value.numerator, value.denominator), dtype=object)
        return Estimate(rounded, abs(rounded))

    def _input(self, x: float) -> tuple[Any, Any]:
        """A float next to a simple fraction stands for it. Any other is known only as well as floats are."""
        if not np.isfinite(x):
            return self._context.nan, self._context.nan
        for simple in (Fraction(x).limit_denominator(_LARGEST_DENOMINATOR), Fraction(f"{x:.9g}")):
            if abs(float(simple) - x) <= abs(x) * 2**-51:
                value = self._context.fdiv(simple.numerator, simple.denominator)
                return value, abs(value)
        return self._context.mpf(x), abs(x) * FLOATS.tolerance / self.tolerance

    def inputs(self, values: Any) -> Estimate:
        distinct, positions = np.unique(values, return_inverse=True)
        pairs = np.array([self._input(x) for x in distinct.tolist()], dtype=object)
        return Estimate(*(pairs[:, k][positions].reshape(np.shape(values)) for k in (0, 1)))

    def rough(self, values: Any, errors: Any) -> Estimate:
        total = self._convert(np.atleast_1d(errors + abs(values) * FLOATS.tolerance))
        return Estimate(self._convert(np.atleast_1d(values)), total / self.tolerance)

    def divide(self, top: Any, bottom: Any) -> Any:
        return self._divide(top, bottom)


@cache
def precise(bits: int = 256) -> Arithmetic:
    return _Precise(bits)
