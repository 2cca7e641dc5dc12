"""Batched arithmetic that knows how much of each result is rounding error.

Nothing here is rigorous. The error estimates only keep a search from chasing noise.
"""

import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import cache
from typing import Any, Final, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

#: A formula evaluates to a margin: positive if it holds, negative if it fails, and 0 if there is no telling. `min`,
#: `max` and negation are then Kleene's logic. Sides that agree to within rounding are taken to be equal, and give
#: the margin TIE or -TIE. Every margin beyond doubt is at least SURE in size.
TIE: Final = 1e-300
SURE: Final = 1e-290
_UNDERFLOW: Final = 1e-280


class Estimate(NamedTuple):
    """The error of `value` is about `Arithmetic.tolerance * noise`. Where nothing is known, the value is nan."""

    value: Any
    noise: Any


def exact(value: Any) -> Estimate:
    return Estimate(value, abs(value))


def everywhere(truths: Any) -> bool:
    """`np.all` and `np.any` cost more than most of the arithmetic on a small batch."""
    return bool(np.count_nonzero(truths) == getattr(truths, "size", 1))


def somewhere(truths: Any) -> bool:
    return bool(np.count_nonzero(truths))


@cache
def _rounded(top: int, bottom: int) -> Estimate:
    try:
        value = np.float64(top / bottom)
    except OverflowError:
        value = np.float64(math.inf if top > 0 else -math.inf)
    return Estimate(value, abs(value) + _UNDERFLOW if top else value)


def _gamma(x: float) -> float:
    try:
        return math.gamma(x)
    except ValueError:
        return 0.0
    except OverflowError:
        return math.nan


def _log_gamma(x: float) -> float:
    return math.lgamma(x) if 0 < x < 1e300 else math.nan


def _entrywise(function: Callable[[float], float]) -> Callable[[Any], Any]:
    """For what NumPy lacks. Importing SciPy would cost more than most searches."""
    return lambda x: np.fromiter(map(function, np.ravel(x).tolist()), float).reshape(np.shape(x))


class Arithmetic:
    """Double precision."""

    tolerance: Any = 2.0**-48
    #: What is smaller than this may have underflowed.
    tiny: Any = _UNDERFLOW
    #: The work of one operation, in those on floats.
    cost = 1
    #: The largest array that an evaluation may make. Nothing interrupts one, so this bounds its time too.
    most_cells = 1_000_000
    pi: Any = np.float64(math.pi)
    functions: Mapping[str, Callable[..., Any]] = {
        "exp": np.exp, "log": np.log, "log1p": np.log1p, "sin": np.sin, "cos": np.cos, "atan": np.arctan,
        "tanh": np.tanh, "sinh": np.sinh, "asinh": np.arcsinh, "floor": np.floor, "pow": np.power,
        "erf": _entrywise(math.erf), "erfc": _entrywise(math.erfc), "gamma": _entrywise(_gamma),
        "log_gamma": _entrywise(_log_gamma),
    }  # fmt: skip

    def number(self, value: Fraction) -> Estimate:
        return _rounded(value.numerator, value.denominator)

    def inputs(self, values: Any) -> Estimate:
        """Coordinates of points."""
        return exact(values)

    def rough(self, values: Any, errors: Any) -> Estimate:
        """Floats from some other computation, with their absolute errors."""
        return Estimate(values, abs(values) + errors / self.tolerance)

    def floats(self, values: Any) -> Array:
        return np.asarray(values, dtype=float)

    def divide(self, top: Any, bottom: Any) -> Any:
        return top / bottom

    # The operators of the core

    def multiply(self, a: Estimate, b: Estimate) -> Estimate:
        noise = a.noise * (abs(b.value) + b.noise * self.tolerance) + abs(a.value) * b.noise
        if not everywhere(noise > self.tiny):  # An underflow is not exact, but a product with an exact zero is.
            noise = noise + ((a.noise > 0) & (b.noise > 0)) * self.tiny
        return Estimate(a.value * b.value, noise)

    def floor(self, x: Estimate) -> Estimate:
        """What is an integer but for rounding is taken to be that integer."""
        error = x.noise * self.tolerance
        value = self.functions["floor"](x.value + np.minimum(error, 0.25))
        return Estimate(value, np.where(error < 1e-3, abs(value), x.noise + 1 / self.tolerance))

    def natural_power(self, x: Estimate, exponent: int) -> Estimate:
        reach = abs(x.value) + x.noise * self.tolerance
        return Estimate(x.value**exponent, x.noise * reach ** (exponent - 1) * exponent + (reach > 0) * self.tiny)

    def reciprocal(self, x: Estimate) -> Estimate:
        value = self.divide(1, x.value)
        result = Estimate(value, abs(value * x.noise * value) + self.tiny)
        if everywhere(clear := abs(x.value) > x.noise * self.tolerance):
            return result
        at_zero = np.where(x.noise == 0, 0, math.nan)
        return Estimate(np.where(clear, value, at_zero), np.where(clear, result.noise, at_zero))

    def power(self, x: Estimate, y: Estimate) -> Estimate:
        raised, size = self.functions["pow"], abs(x.value)
        error = x.noise * self.tolerance
        vanishes = size <= error
        safe = np.where(vanishes, 1, size)
        value = raised(safe, y.value)
        drift = abs(y.value) * self.divide(x.noise, safe) + abs(self.functions["log"](safe)) * y.noise
        noise = value * (1 + drift) + self.tiny
        if somewhere(negative := x.value < 0):
            whole = self.floor(y).value
            integral = abs(y.value - whole) <= y.noise * self.tolerance
            odd = whole - 2 * self.functions["floor"](whole / 2) != 0
            value = np.where(negative, np.where(integral, np.where(odd, -value, value), 0), value)
        if somewhere(vanishes):
            at_zero = np.where(y.value == 0, 1, np.where((y.value > 0) | (error == 0), 0, math.nan))
            value = np.where(vanishes, at_zero, value)
            noise = np.where(vanishes, raised(error, abs(y.value)) * (y.value != 0) / self.tolerance + at_zero, noise)
        return Estimate(value, noise)

    def log(self, x: Estimate) -> Estimate:
        error = x.noise * self.tolerance
        safe = np.where(x.value > error, x.value, np.where(x.value <= -error, 1, math.nan))
        value = self.functions["log"](safe)
        return Estimate(value, abs(value) + self.divide(x.noise, safe))

    def smooth(self, name: str, x: Estimate) -> Estimate:
        """One of the functions in `SLOPES`."""
        value = self.functions[name](x.value)
        return Estimate(value, abs(value) + SLOPES[name](self, x.value, value) * x.noise + (x.noise > 0) * self.tiny)

    def compare(self, op: str, left: Estimate, right: Estimate, scale: Any, integers: bool) -> Array:
        """The margin of `le`, `lt` or `eq`: the gap between the sides, over `scale`."""
        gap, error = right.value - left.value, (left.noise + right.noise) * self.tolerance
        if op == "eq":
            gap = 0.5 - abs(gap) if integers else -abs(gap)
        elif integers:
            gap = gap + (0.5 if op == "le" else -0.5)
        size = abs(gap)
        margin = np.fmax(self.floats(size if scale is None else self.divide(size, scale)), SURE)
        margin = np.where(gap > 0, margin, -margin)
        if everywhere(clear := size > error):
            return margin
        # An overflow, an underflow and an error as large as the sides all leave the question open.
        tied = (size <= error) & (error < math.inf) & (error > self.tiny * 1e-10)
        tie = np.where(error == 0, SURE, np.where(tied, TIE, 0.0))
        return np.where(clear, margin, -tie if op == "lt" else tie)


def _bell(arithmetic: Arithmetic, x: Any, _: Any) -> Any:
    return arithmetic.functions["exp"](-x * x) * 2


def _near_poles(arithmetic: Arithmetic, x: Any, value: Any) -> Any:
    to_pole = np.where(x > 0.5, 1, abs(x - arithmetic.functions["floor"](x + 0.5)))
    return abs(value) * (arithmetic.functions["log"](2 + abs(x)) + arithmetic.divide(1, to_pole))


#: Rough bounds on the size of each derivative, from the argument and the value.
SLOPES: Final[dict[str, Callable[[Arithmetic, Any, Any], Any]]] = {
    "exp": lambda _, x, value: value,
    "log1p": lambda arithmetic, x, _: arithmetic.divide(1, abs(1 + x)),
    "sin": lambda *_: 1,
    "cos": lambda *_: 1,
    "atan": lambda arithmetic, x, _: arithmetic.divide(1, 1 + x * x),
    "tanh": lambda _, x, value: 1 - value * value,
    "sinh": lambda _, x, value: 1 + abs(value),
    "asinh": lambda arithmetic, x, _: arithmetic.divide(2, 1 + abs(x)),
    "erf": _bell,
    "erfc": _bell,
    "gamma": _near_poles,
    "log_gamma": lambda arithmetic, x, _: arithmetic.functions["log"](2 + abs(x)) + arithmetic.divide(1, abs(x)),
}

FLOATS: Final = Arithmetic()
