import pytest
from engine_tools import by_rule, goal_of

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.certifying import recorded
from lemmacheck.checkers.explaining import explanation
from lemmacheck.checkers.kernel import records
from lemmacheck.checkers.kernel.theorem import steps
from lemmacheck.checkers.polynomial.entry import nonlinear_arithmetic
from lemmacheck.checkers.polynomial.strategy import by_tangents

POSITIVE = "given a, b, c in (0, inf)\n"


def attempt(clauses):
    return by_rule(nonlinear_arithmetic, clauses)


@pytest.mark.parametrize(
    ("clauses", "words"),
    [
        ("given a, b in real\nshow 2*a*b + 2*a <= 2*a^2 + b^2 + 1", "(a - b)^2"),
        (POSITIVE + "show a*b <= a^2 / (2*c) + c * b^2 / 2", ""),
        (POSITIVE + "show a/(b + c) + b/(a + c) + c/(a + b) >= 3/2", ""),
        (POSITIVE + "show b / sqrt(a + b) <= 2 * (sqrt(a + b) - sqrt(a))", ""),
        (POSITIVE + "assume a*b*c = 1\nshow a^3 + b^3 + c^3 >= 3", ""),
        (POSITIVE + "show a*sqrt(b + c) + b*sqrt(a + c) + c*sqrt(a + b) <= a + b + c + (a*b + b*c + a*c)/2", ""),
        ("given a, b, c, d in real\nshow sqrt((a + c)^2 + (b + d)^2) <= sqrt(a^2 + b^2) + sqrt(c^2 + d^2)", ""),
        ("given x, y in [0, inf)\nshow abs(sqrt(x) - sqrt(y)) <= sqrt(abs(x - y))", ""),
        ("given x in [0, 1]\nshow x * (1 - x^2) <= 2 / (3 * sqrt(3))", ""),
        ("given v in real^2\nshow v[1] * v[2] <= (v[1] + v[2])^2 / 4", ""),
        ("given a, b, c, x, y in real\nassume a >= 0 and c >= 0 and b^2 <= a*c\nshow a*x^2 + 2*b*x*y + c*y^2 >= 0", ""),
        ("given n, m in int\nshow 2*n != 2*m + 1", ""),
        ("given n, m in nat\nshow 3*n + 5*m != 7", ""),
        ("given n, m in 2..inf\nshow n * m != 7", ""),
    ],
)
def test_a_true_inequality_gets_a_certificate(clauses, words):
    proof = attempt(clauses)
    assert list(records.read(recorded(proof)))[-1].formula is goal_of(clauses).formula
    assert all(step.rule != "solver" for step in steps(proof))
    assert words in " ".join(explanation(proof))


@pytest.mark.parametrize(
    ("clauses", "words"),
    [
        (POSITIVE + "show a/sqrt(a^2 + 15*b*c) + b/sqrt(b^2 + 15*a*c) + c/sqrt(c^2 + 15*a*b) >= 3/4", "Jensen"),
        (POSITIVE + "assume a + b + c = 3\nshow 1/(1 + sqrt(a)) + 1/(1 + sqrt(b)) + 1/(1 + sqrt(c)) >= 3/2", "touches"),
    ],
)
def test_many_roots_are_bounded_by_tangents(clauses, words):
    assert words in " ".join(explanation(by_tangents(goal_of(clauses), Budget.of(120, 1))))


@pytest.mark.parametrize(
    "clauses",
    [
        POSITIVE + "show a/(b + c) + b/(a + c) + c/(a + b) > 3/2",
        "given x, y in [0, inf)\nshow sqrt(x) + sqrt(y) <= sqrt(x + y)",
        "given x in real\nshow x * (1 / x) >= 1",
        "given x in real\nshow sqrt(x)^2 <= x",
        "given n, m in nat\nshow 3*n + 5*m != 8",
        "given x in real\nshow exp(x) >= 1 + x",
    ],
)
def test_what_is_false_or_foreign_is_left(clauses):
    assert attempt(clauses) is None
