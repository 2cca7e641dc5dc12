"""Crashes that the long run found in the searches."""

import math

from core_tools import statement

from lemmacheck.checkers.numeric.evaluator import quietly
from lemmacheck.claims.core.terms import TRUE, ite, var
from lemmacheck.counterexamples.functions.trends import RISES, _Curve, _Way

X = var("x")


def test_a_trend_is_read_through_the_spare_axis_of_a_binder():
    condition = statement("show (t => t^2) is integrable on [-1, 1]^2").conclusion
    with quietly():
        assert _Curve(X, TRUE, {}).trend(X + ite(condition, 1, 0), _Way(math.inf, (1,))) == RISES
