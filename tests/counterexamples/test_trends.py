"""What floats make of limits, bounds and smoothness."""

import pytest

from lemmacheck.checkers.numeric.evaluator import quietly
from lemmacheck.claims.lowering.statement import lower
from lemmacheck.claims.syntax.reading import parse_problem
from lemmacheck.counterexamples.functions.trends import hunch


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("1/log(n) -> 0 as n -> inf", True),
        ("1 + 1/n -> 0 as n -> inf", False),
        ("indicator(floor(sqrt(n)) = sqrt(n)) -> 0 as n -> inf", False),
        ("sum((-1)^k for k in 1..n)/n -> 0 as n -> inf", True),
        ("n^(-1/100) -> 0 as n -> inf", None),
        ("log(n) -> inf as n -> inf", True),
        ("n*log(n) = O(n) as n -> inf", False),
        ("exists c in real: ((-1)^n -> c as n -> inf)", False),
        ("(x => x*sin(x)) is bounded on real", False),
        ("(x => x*log(x)) is bounded on (0, 1)", True),
        ("(x => sin(1/x)) is uniformly_continuous on (0, 1)", False),
        ("(x => if x = 0 then 0 else x*sin(1/x)) is continuous on real", True),
        ("sign is continuous on real", False),
        ("sqrt is lipschitz on [0, 1]", False),
        ("abs is differentiable_at(0)", False),
        ("(x => x*abs(x)) is differentiable_at(0)", True),
        ("(x => 1/(x - 1)) is integrable on (1, 2)", False),
        ("(x => x^(-2)) is integrable on (1, inf)", True),
        ("sum(1/k for k in 1..inf) < inf", False),
    ],
)
def test_hunch(statement, expected):
    conclusion = lower(parse_problem(f"claim example\n given n in size\n show {statement}")).conclusion
    with quietly():
        assert hunch(conclusion, {}) is expected
