"""Numbers for the interpreter: exact fractions, or mpmath's floats with an estimate of their error."""

import math
from fractions import Fraction

import mpmath

mp = mpmath.mp.clone()
mp.prec = 320
ROUNDING = mp.mpf(2) ** -300
LONGEST_FRACTION = 4000


class NoValue(Exception):
    """The language gives the term no value."""


class Unclear(Exception):
    """The interpreter cannot tell."""


def require(condition):
    if not condition:
        raise NoValue


def is_infinite(x):
    return isinstance(x, float)


class Rough:
    __slots__ = ("error", "value")

    def __init__(self, value, error=0):
        if not isinstance(value, mp.mpf) or not mp.isfinite(value) or not mp.isfinite(error):
            raise Unclear
        self.value, self.error = value, error + abs(value) * ROUNDING

    def __add__(self, other):
        if isinstance(other, Complex):
            return NotImplemented
        other = rough(other)
        return Rough(self.value + other.value, self.error + other.error)

    def __mul__(self, other):
        if isinstance(other, Complex):
            return NotImplemented
        if other == 0:
            return Fraction(0)
        other = rough(other)
        error = self.error * (abs(other.value) + other.error) + other.error * abs(self.value)
        return Rough(self.value * other.value, error)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self):
        return Rough(-self.value, self.error)

    def __abs__(self):
        return Rough(abs(self.value), self.error)

    def __sub__(self, other):
        return self + -other

    def __rsub__(self, other):
        return -self + other


class Complex:
    def __init__(self, re, im=Fraction(0)):
        self.re, self.im = re, im

    def __add__(self, other):
        other = as_complex(other)
        return Complex(self.re + other.re, self.im + other.im)

    def __mul__(self, other):
        other = as_complex(other)
        return Complex(self.re * other.re - self.im * other.im, self.re * other.im + self.im * other.re)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self):
        return Complex(-self.re, -self.im)

    def __abs__(self):
        return sqrt(self.re * self.re + self.im * self.im)

    def __sub__(self, other):
        return self + -other

    def __rsub__(self, other):
        return -self + other

    def conjugate(self):
        return Complex(self.re, -self.im)


def as_complex(x):
    return x if isinstance(x, Complex) else Complex(x)


def cis(angle):
    return Complex(Fraction(1)) if angle == 0 else Complex(smooth(mp.cos, angle), smooth(mp.sin, angle))


def rough(x):
    return x if isinstance(x, Rough) else Rough(mp.mpf(x.numerator) / x.denominator)


def middle(x):
    return rough(x).value


def sign(x):
    """Of a complex number, only whether it is 0."""
    if isinstance(x, Complex):
        return sign(x.re * x.re + x.im * x.im)
    if isinstance(x, Rough):
        if abs(x.value) <= 4 * x.error:
            raise Unclear
        x = x.value
    return int(x > 0) - int(x < 0)


def order(x, y):
    """The sign of x - y. Either may be infinite."""
    if is_infinite(x) or is_infinite(y):
        return sign((x if is_infinite(x) else 0) - (y if is_infinite(y) else 0)) if x != y else 0
    return sign(x - y)


def smooth(function, x):
    x = rough(x)
    if x.error > 0.01 or abs(x.value) > 1e40:
        raise Unclear
    try:
        value, below, above = (function(x.value + k * x.error) for k in (0, -1, 1))
    except (ValueError, ZeroDivisionError, OverflowError):
        raise Unclear from None
    return Rough(value, 2 * max(abs(below - value), abs(above - value)))


def divide(x, y):
    require(sign(y))
    if isinstance(y, Complex):
        return divide(x * y.conjugate(), y.re * y.re + y.im * y.im)
    if isinstance(y, Rough):
        return x * Rough(1 / y.value, 2 * y.error / y.value**2)
    return x * (1 / Fraction(y))


def floor(x):
    require(not is_infinite(x))
    if not isinstance(x, Rough):
        return Fraction(math.floor(x))
    if x.error > 0.01 or mp.floor(x.value - 4 * x.error) != mp.floor(x.value + 4 * x.error):
        raise Unclear
    return Fraction(int(mp.floor(x.value)))


def is_integer(x):
    return not sign(x - floor(x))


def integer(x):
    require(is_integer(x))
    return int(x)


def exp(x):
    if isinstance(x, Complex):
        return exp(x.re) * cis(x.im)
    return Fraction(1) if x == 0 else smooth(mp.exp, x)


def log(x):
    require(sign(x) > 0)
    return Fraction(0) if x == 1 else Rough(mp.log(middle(x)), 2 * rough(x).error / middle(x))


def power(x, y):
    if isinstance(x, Complex):
        if abs(k := integer(y)) > 64:
            raise Unclear
        return math.prod([x if k >= 0 else divide(1, x)] * abs(k), start=Complex(Fraction(1)))
    if y == 0:
        return Fraction(1)
    if not isinstance(y, Rough) and y.denominator == 1 and isinstance(x, Rough) and 0 < y <= 8:
        return math.prod([x] * int(y))
    if not sign(x):
        require(sign(y) > 0)
        return Fraction(0)
    if sign(x) < 0:
        return power(-x, y) * (-1 if integer(y) % 2 else 1)
    if not isinstance(x, Rough) and not isinstance(y, Rough):
        if y.denominator == 2 and (root := Fraction(math.isqrt(x.numerator), math.isqrt(x.denominator))) ** 2 == x:
            x, y = root, 2 * y
        if y.denominator == 1 and max(x.numerator, x.denominator).bit_length() * abs(y) < LONGEST_FRACTION:
            return Fraction(x) ** int(y)
    return exp(y * log(x))


def sqrt(x):
    return power(x, Fraction(1, 2))


def largest(values):
    values = list(values)
    require(values)
    if not any(isinstance(x, Rough) for x in values):
        return max(values)
    best = max(values, key=middle)
    rivals = [x for x in map(rough, values) if x.value + 4 * x.error >= middle(best) - 4 * rough(best).error]
    return best if len(rivals) == 1 else Rough(middle(best), max(x.error for x in rivals))


def least(values):
    return -largest(-x for x in values)
