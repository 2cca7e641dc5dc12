"""Crashes that the long run found in the searches."""

import math
from fractions import Fraction

from core_tools import statement

from lemmacheck.checkers.numeric.evaluator import quietly
from lemmacheck.checkers.spaces.magnitudes import magnitudes
from lemmacheck.claims.core.terms import TRUE, ite, named, num, var
from lemmacheck.counterexamples.functions.trends import RISES, _Curve, _Way

X = var("x")


def test_a_trend_is_read_through_the_spare_axis_of_a_binder():
    condition = statement("show (t => t^2) is integrable on [-1, 1]^2").conclusion
    with quietly():
        assert _Curve(X, TRUE, {}).trend(X + ite(condition, 1, 0), _Way(math.inf, (1,))) == RISES


def test_a_norm_that_has_lost_its_integral_is_no_magnitude():
    assert magnitudes(named("lp_norm", X ** Fraction(1, 2), X, num(2))) == []
