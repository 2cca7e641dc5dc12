"""Crashes that the long run found in the searches."""

from lemmacheck.checkers.analysis.zeros import zeros
from lemmacheck.claims.terms import floor, num, power, sqrt, var


def test_the_search_for_zeros_ends_on_a_power_whose_exponent_moves():
    x = var("x")
    assert zeros(power(-1, floor(x)) ** 2 - var("c"), x) == []
    assert zeros(var("a") ** x - 2, x) == []
    assert num(4) in zeros(sqrt(x) - 2, x)
