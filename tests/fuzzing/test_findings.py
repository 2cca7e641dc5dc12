"""Crashes that the long run found in the searches."""

import math

from core_tools import statement

from lemmacheck.checkers.numeric.evaluator import quietly
from lemmacheck.checkers.symbolic.solving import roots
from lemmacheck.claims.core.terms import TRUE, floor, ite, num, power, sqrt, var
from lemmacheck.counterexamples.functions.trends import RISES, _Curve, _Way

X = var("x")


def test_the_search_for_zeros_ends_on_a_power_whose_exponent_moves():
    assert roots(power(-1, floor(X)) ** 2 - var("c"), X) == []
    assert roots(var("a") ** X - 2, X) == []
    assert num(4) in roots(sqrt(X) - 2, X)


def test_a_trend_is_read_through_the_spare_axis_of_a_binder():
    condition = statement("show (t => t^2) is integrable on [-1, 1]^2").conclusion
    with quietly():
        assert _Curve(X, TRUE, {}).trend(X + ite(condition, 1, 0), _Way(math.inf, (1,))) == RISES
