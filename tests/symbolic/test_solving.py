"""Roots in closed form."""

import pytest

from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.symbolic.solving import roots
from lemmacheck.claims.core.terms import ONE, ZERO, absolute, exp, floor, log, num, sqrt, var

X, A = var("x"), var("a")


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        (X**3 - X, [-ONE, ZERO, ONE]),
        (sqrt(X) - 2, [num(4)]),
        (exp(X + 1) - 2, [log(num(2)) - 1]),
        (A**X - 2, [log(num(2)) / log(A)]),
        (absolute(X - A) - 1, [A - 1, A + 1]),
        (1 / (X + 1) - X / 2, [num(-2), ONE]),
        (X**2 + 1, []),
        (exp(X) + 1, []),
    ],
)
def test_the_real_roots_are_found(term, expected):
    assert set(roots(term, X)) == set(map(normal, expected))


def test_the_search_ends_on_a_power_whose_exponent_moves():
    assert all(X not in root.free for root in roots((-ONE) ** floor(X) * X - A, X))
