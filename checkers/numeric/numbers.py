"""Floats as the exact numbers that they most likely stand for, and how hard those are for a reader."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cache
from typing import Final, NamedTuple

import numpy as np

from lemmacheck.checkers.numeric.arithmetic import Array

#: The cost of a float that is no simple number. Costs are roughly bits.
UGLY: Final = 48.0
#: A number that costs more than this may match its fraction by chance.
LONG: Final = 26.0
_TOLERANCE: Final = 2e-13
#: Past this many bits, a match with an irrational form may well be chance.
_MOST_IRRATIONAL_BITS: Final = 17
_MOST_FRACTION_BITS: Final = 14


def _convergents(sizes: Array, tolerance: Array | float) -> tuple[Array, Array]:
    """For positive numbers, the first convergent within a relative tolerance, or nan if it would be long."""
    top, bottom, rest = np.floor(sizes), np.ones(sizes.shape), sizes % 1
    last_top, last_bottom = np.ones(sizes.shape), np.zeros(sizes.shape)
    found = np.full((2, *sizes.shape), math.nan)
    pending = np.isfinite(sizes) & (sizes > 0)
    while pending.any():
        close = pending & (abs(top - sizes * bottom) <= tolerance * top)
        found[:, close] = top[close], bottom[close]
        pending &= ~close & (top * bottom < 1e9) & (rest > 0)
        whole, rest = np.divmod(1 / rest, 1)
        top, last_top, bottom, last_bottom = whole * top + last_top, top, whole * bottom + last_bottom, bottom
    return found[0], found[1]


def _fraction(top: int, bottom: int) -> str:
    return str(top) if bottom == 1 else f"{top}/{bottom}"


def _multiple(unit: str) -> Callable[[int, int], str]:
    return lambda top, bottom: (unit if top == 1 else f"{top}*{unit}") + ("" if bottom == 1 else f"/{bottom}")


def _power(exponent: str) -> Callable[[int, int], str]:
    return lambda top, bottom: f"{top if bottom == 1 else f'({top}/{bottom})'}^({exponent})"


def square_part(n: int) -> int:
    """A large number whose square divides n."""
    return max(k for k in (*range(1, min(math.isqrt(n), 1000) + 1), max(math.isqrt(n), 1)) if n % k**2 == 0)


def _root(top: int, bottom: int) -> str:
    if top == 1:
        return f"1/sqrt({bottom})"
    outside = Fraction(square_part(top * bottom), bottom)
    return _multiple(f"sqrt({top * bottom // square_part(top * bottom) ** 2})")(outside.numerator, outside.denominator)


class _Form(NamedTuple):
    """A positive number has this form if `rational` takes it to a fraction, from which `write` gives it back."""

    rational: Callable[[Array], Array]
    write: Callable[[int, int], str]
    inverse: Callable[[Array], Array]
    cost: float


def _away_from_one(x: Array) -> Array:
    """So near to 1, every float would match an exponential of some fraction."""
    return np.where(abs(x - 1) > 0.01, x, math.nan)


_FORMS: Final = (
    _Form(lambda x: x, _fraction, lambda r: r, 1),
    _Form(np.square, _root, np.sqrt, 8),
    _Form(lambda x: x / math.pi, _multiple("pi"), lambda r: r * math.pi, 8),
    _Form(lambda x: _away_from_one(np.exp(x)), lambda *r: f"log({_fraction(*r)})", np.log, 10),
    _Form(lambda x: np.log(_away_from_one(x)), lambda *r: f"exp({_fraction(*r)})", np.exp, 10),
    _Form(lambda x: -np.log(_away_from_one(x)), lambda *r: f"exp(-{_fraction(*r)})", lambda r: np.exp(-r), 10),
    _Form(lambda x: x**3, _power("1/3"), np.cbrt, 12),
)
_FORM_COSTS: Final = np.array([[form.cost] for form in _FORMS])


def _matches(sizes: Array, tolerance: float) -> tuple[Array, Array, Array]:
    """For each form and each positive number: the cost, and the fraction."""
    top, bottom = _convergents(np.stack([form.rational(sizes) for form in _FORMS]), tolerance)
    bits = np.log2(top) + 1.2 * np.log2(bottom)
    limits = np.where(_FORM_COSTS == 1, 32, _MOST_IRRATIONAL_BITS)
    return np.where(bits <= limits, bits + _FORM_COSTS, math.inf), top, bottom


def _decimal_costs(sizes: Array) -> Array:
    exponents = np.floor(np.log10(sizes))
    mantissas = (sizes / 10.0**exponents) * 10.0 ** np.arange(11)[:, None]
    ends = abs(mantissas - np.rint(mantissas)) <= mantissas * 2e-15
    bits = np.log2(np.take_along_axis(mantissas, ends.argmax(0)[None], 0)[0])
    return np.where(ends.any(0), 3 + bits + 2 * np.log2(1 + abs(exponents)), math.inf)


def costs(values: Array) -> Array:
    """How hard each number is to read and to compute with. 0 costs nothing."""
    sizes, positions = np.unique(abs(values), return_inverse=True)
    each = np.fmin(np.minimum(_matches(sizes, _TOLERANCE)[0].min(0), _decimal_costs(sizes)), UGLY)
    return np.asarray(np.where(sizes == 0, 0, each)[positions].reshape(values.shape) + (values < 0) * 0.6)


def snapped(values: Array, tolerance: float) -> Array:
    """The simplest number within a relative tolerance of each, or the number itself. What is below it becomes 0."""
    sizes = abs(values).ravel()
    bits, top, bottom = _matches(sizes, tolerance)
    options = np.stack([form.inverse(ratio) for form, ratio in zip(_FORMS, top / bottom, strict=True)])
    best = np.where(np.isfinite(bits.min(0)), options[bits.argmin(0), np.arange(len(sizes))], sizes)
    return np.asarray(np.where(sizes <= tolerance, 0, best).reshape(values.shape) * np.sign(values))


def rounded(values: Array, digits: Array | int, whole: Callable[[Array], Array] = np.rint) -> Array:
    """To that many significant digits."""
    exponents = np.where(values == 0, 0, np.floor(np.log10(abs(values)))) + 1 - digits
    units = 10.0 ** abs(exponents)
    return np.asarray(np.where(exponents < 0, whole(values * units) / units, whole(values / units) * units))


def neighbours(values: Array) -> Array:
    """Simpler numbers near each value, on a new first axis."""
    column = np.array([-1, *[1] * values.ndim])
    grids = np.array([1.0, 2, 3, 4, 5, 8, 10]).reshape(column)
    decade = 10.0 ** np.floor(np.log10(np.where(values == 0, 1, abs(values)))) * np.sign(values)
    digits = np.array([1, 2, 3, 4, 5, 6, 8]).reshape(column)
    inverse = np.where(values == 0, 1, 1 / values)
    parts = [
        np.floor(values * grids) / grids,
        np.ceil(values * grids) / grids,
        rounded(values, digits, np.floor),
        rounded(values, digits, np.ceil),
        np.sign(values) * 10.0 ** np.rint(np.log10(abs(decade)) * np.array([0.5, 0.75, 0.9]).reshape(column)),
        [decade, decade * 10, decade / 10, -values, values / 2, values * 2, values - np.sign(values)],
        [1 / np.floor(inverse), 1 / np.ceil(inverse), 1 / rounded(inverse, 1)],
    ]
    return np.asarray(np.nan_to_num(np.concatenate(parts), posinf=0, neginf=0))


def write_fraction(value: Fraction) -> str:
    return _fraction(value.numerator, value.denominator)


def _decimal(size: float) -> str:
    text = f"{size:.11g}" if abs(float(f"{size:.11g}") - size) <= size * 4e-15 else repr(size)
    mantissa, _, exponent = text.partition("e")
    if not exponent and size >= 1e6 and len(digits := mantissa.rstrip("0")) <= 2:
        mantissa, exponent = ".".join(digits), str(len(mantissa) - 1)
    return f"{mantissa}e{int(exponent)}" if exponent else mantissa


@cache
def write(value: float) -> str:
    """The simplest exact term of the language that the float may stand for."""
    if value <= 0:
        return f"-{write(-value)}" if value else "0"
    with np.errstate(all="ignore"):
        bits, top, bottom = (part[:, 0] for part in _matches(np.array([value]), _TOLERANCE))
        decimal = _decimal_costs(np.array([value]))[0]
    best = int(bits.argmin())
    if bits[best] > max(decimal, _MOST_FRACTION_BITS) or not np.isfinite(bits[best]) or (value > 1e9 and best == 0):
        return _decimal(value)
    return _FORMS[best].write(int(top[best]), int(bottom[best]))
