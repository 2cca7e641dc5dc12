"""Rounding an irrational weight must never cost a circuit a point at which its comparisons hold."""

import random
from fractions import Fraction

import pytest

from lemmacheck.checkers.kernel import Rejected, piecewise
from lemmacheck.claims.core.terms import absolute, eq, ite, le, lt, maximum, minimum, ne, num, sqrt, substitute, var

x = var("x")
BOX = [le(-2, x), le(x, 3)]


def network(rng, depth):
    if not depth:
        return rng.choice([x, x + 1, x - sqrt(3)])
    t, weight = network(rng, depth - 1), rng.choice([-1000, -1, 1, 1000]) * sqrt(rng.choice([2, 3, 5]))
    choices = [weight * t, t * weight, -1000 * t, t + weight * x, absolute(t), maximum(t, x), minimum(t, num(0))]
    return rng.choice([*choices, ite(lt(t, 0), 30 * t, t), ite(lt(t, sqrt(2)), sqrt(2), t)])


@pytest.mark.parametrize("seed", range(60))
def test_a_value_that_is_taken_is_never_excluded(seed):
    rng = random.Random(seed)
    f, point = network(rng, 4), num(rng.choice([-2, 3, Fraction(1, 7)]))
    with pytest.raises(Rejected):
        piecewise.every_cell([*BOX, eq(x, point), eq(f, substitute(f, {x: point}))])


def test_a_difference_that_rounding_hides_is_not_excluded():
    with pytest.raises(Rejected):
        piecewise.every_cell([*BOX, ne(sqrt(2) * x, sqrt(2 + Fraction(1, 2**200)) * x)])


def test_a_near_bound_is_proved_but_only_in_a_box():
    beyond = lt(Fraction("4.24264069"), sqrt(2) * maximum(x, num(0)))
    piecewise.every_cell([*BOX, beyond])
    with pytest.raises(Rejected, match="without bounds"):
        piecewise.every_cell([le(x, 3), beyond])
