"""Arithmetic in Arb's balls, whose radii also take up the errors of quadrature. Balls that overlap count as equal."""

import numpy as np
from flint import arb

ZERO, ONE, INF, MINUS_INF = arb(0), arb(1), arb.pos_inf(), arb.neg_inf()


class NoValue(Exception):
    """The language gives the term no value."""


class Unclear(Exception):
    """The numbers are too rough to tell."""


def require(condition):
    if not condition:
        raise NoValue


def finite(x):
    if not isinstance(x, arb) or not x.is_finite():
        raise Unclear
    return x


def order(x, y):
    """The sign of x - y."""
    if x < y:
        return -1
    if x > y:
        return 1
    if x == y:  # Arb's relations hold only if they are certain.
        return 0
    if finite(x - y).rad() * 10 > 1 + x.abs_lower():
        raise Unclear
    return 0


def size(x):
    return finite(sum(map(abs, x.flat)) if isinstance(x, np.ndarray) else abs(x))


def whole(x):
    require(finite(x).is_integer())
    return int(x.unique_fmpz())


def _sign(x):
    """Whether a term has a value must not rest on a tie."""
    if finite(x).contains(ZERO) and not x.is_zero():
        raise Unclear
    return order(x, ZERO)


def divide(x, y):
    require(_sign(y))
    return x / y


def power(x, y):
    if finite(y) == 2:
        return finite(x) * x
    if (sign := _sign(x)) < 1:
        require(y.is_integer() if sign else _sign(y) >= 0)
    return x**y


def positive(x):
    require(_sign(x) > 0)
    return x


def norm(x, p=arb(2)):  # noqa: B008
    return power(sum(power(abs(entry), p) for entry in x.flat), 1 / p)
