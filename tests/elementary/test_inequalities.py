"""The scalar prover alone, with no general prover behind it: each proof must replay, and each near miss must fail."""

import pytest
from engine_tools import by_rule, clauses_of, goal_of

from lemmacheck.checkers.certifying import recorded
from lemmacheck.checkers.elementary.entry import in_real_variables, on_a_box
from lemmacheck.checkers.explaining import explanation
from lemmacheck.checkers.kernel import records, rules


def sequent_of(given, show):
    return goal_of(clauses_of(given, show))


def proof(given, show, rule=in_real_variables, effort=2):
    return by_rule(rule, clauses_of(given, show), effort)


#: For each method: the givens, a true conclusion, and a false one close to it.
CASES = {
    "tight end": ("x in [0, 1]", "exp(x) <= 1 + x + x^2", "exp(x) <= 1 + x + 0.718 * x^2"),
    "strict": ("x in (0, pi / 2)", "tan(x) > x + x^3 / 3", "tan(x) > x + 0.334 * x^3"),
    "irrational tight point": ("x in (0, inf)", "log(x) <= x / e", "log(x) < x / e"),
    "both tails": ("x in real", "silu(x) >= -0.2785", "silu(x) >= -0.278"),
    "late crossing": ("x in [1, inf)", "log(x) <= 100 * x^0.01", "x^0.01 <= 2 + log(x)"),
    "limit": ("t in (0, inf)", "1 - normal_cdf(t) <= normal_pdf(t) / t", "1 - normal_cdf(t) <= exp(-0.51 * t^2)"),
    "singular end": ("x in (0, 1)", "(1 - x) * log(1 - x) + x >= x^2 / 2", "(1 - x) * log(1 - x) >= -0.36"),
    "pieces": ("x in real", "abs(x - tanh(x)) <= abs(x)^3 / 3", "abs(x - tanh(x)) <= 0.333 * abs(x)^3"),
    "tight curve": (
        "t in real; p in [0, 1]",
        "log(1 - p + p * exp(t)) - p * t <= t^2 / 8",
        "log(1 - p + p * exp(t)) - p * t <= t^2 / 9",
    ),
    "root of the slope": (
        "x in real; y in (0, inf)",
        "x * y <= exp(x) + y * log(y) - y",
        "x * y < exp(x) + y * log(y) - y",
    ),
    "concavity": ("x in [0, 1]; l in real", "exp(l * x) <= 1 + (exp(l) - 1) * x", "exp(l * x) <= 1 + l * x"),
    "homogeneity": (
        "p, q in (0, inf)",
        "p * log(p / q) - p + q >= (sqrt(p) - sqrt(q))^2",
        "p * log(p / q) - p + q >= 2 * (sqrt(p) - sqrt(q))^2",
    ),
    "logarithms": ("x in (0, inf)", "(1 + 1 / x)^x < e", "(1 + 1 / x)^x < 2.718"),
    "vanishing base": ("x in [-1, inf); r in (0, 1]", "(1 + x)^r <= 1 + r * x", "(1 + x)^r < 1 + r * x"),
    "squaring": ("x in [0, inf)", "erf(x) <= sqrt(1 - exp(-4 * x^2 / pi))", "erf(x) <= sqrt(1 - exp(-x^2))"),
    "curved hypothesis": ("x in real; assume exp(x) <= 2", "x <= 0.7", "x <= 0.69"),
    "equation": ("x in real; assume exp(2 * x) = 3", "x = log(3) / 2", "x = log(3)"),
    "no points": ("x in (0, 1); assume log(1 / x) < 0", "x = 7", None),
    "period": ("x in real", "sin(x) + sin(2 * x) / 2 <= 1.3", "sin(x) + sin(2 * x) / 2 <= 1.299"),
    "addition": ("x in real", "sin(3 * x) = 3 * sin(x) - 4 * sin(x)^3", "sin(3 * x) = 3 * sin(x)"),
    "arccosine": ("r in [-1, 1]", "cos(acos(r)) = r", "sin(acos(r)) = r"),
    "zero slope": ("x in (0, inf)", "atan(x) + atan(1 / x) = pi / 2", "atan(x) + atan(1 / x) = pi"),
    "integers": ("n in size", "n^(1 / n) <= 3^(1 / 3)", "n^(1 / n) <= sqrt(2)"),
    "Stirling": ("n in size", "factorial(n) >= (n / e)^n", "factorial(n) >= (n / 2)^n"),
    "floor": ("x in [2, inf)", "ceil(log2(x)) <= 2 * log2(x)", "ceil(log2(x)) <= 1.9 * log2(x)"),
    "entries": ("n in size; x in [0, 1]^n; i in 1..n", "exp(x[i]) <= 1 + 2 * x[i]", "exp(x[i]) <= 1 + 1.7 * x[i]"),
}
QUANTITIES = {
    "integral(1 / sqrt(1 - x^2) for x in (-1, 1))": "3.14159",
    "integral(log(x)^2 / (1 + x)^2 for x in (0, 1])": "1.64493",
    "integral(abs(x - 1/3)^(-1/2) for x in [0, 1])": "2.78769",
    "integral(relu(x)^2 * normal_pdf(x) for x in real)": "0.499995",
    "integral(1 - tanh(x) for x in [0, inf))": "0.69314",
    "sum(1 / k^2 for k in 1..inf)": "1.64493",
    "sum(1 / factorial(k) for k in 0..inf)": "2.71828",
}


def assert_replays(theorem, sequent):
    replayed = list(records.read(recorded(theorem)))
    assert "solver" not in {step.rule for step in replayed}
    assert rules.tautology(sequent.formula, replayed[-1:]).formula is sequent.formula


@pytest.mark.parametrize("method", CASES)
def test_the_truth_is_proved_and_the_near_miss_is_not(method):
    given, truth, miss = CASES[method]
    assert_replays(proof(given, truth), sequent_of(given, truth))
    assert miss is None or proof(given, miss, effort=0) is None


@pytest.mark.parametrize("quantity", QUANTITIES)
def test_enclosures(quantity):
    digits = QUANTITIES[quantity]
    between = f"{digits} < {quantity} < {digits} + 1e-5"
    assert_replays(proof("", between), sequent_of("", between))
    assert proof("", f"{quantity} < {digits}", effort=0) is None


@pytest.mark.parametrize("quantity", ["integral(1 / x for x in (0, 1])", "sum(1 / sqrt(k) for k in 1..inf)"])
def test_divergence(quantity):
    assert_replays(proof("", f"{quantity} = inf"), sequent_of("", f"{quantity} = inf"))
    assert proof("", f"{quantity} < inf") is None


def test_boxes_take_polynomials_with_slack_only():
    given, margin = "x, y, z in [-2, 2]", "x * (y^2 + z^2 - 1.1) + y^3 * z / 9"
    assert_replays(proof(given, f"{margin} > -15.6", on_a_box), sequent_of(given, f"{margin} > -15.6"))
    assert proof(given, f"{margin} > -15.5", on_a_box) is None
    assert proof("x in real", "x^4 + 1 > x", on_a_box) is None


def test_a_proof_can_be_read():
    assert "exp(x) <= 1 + x + x^2 holds at x = 0" in explanation(proof(*CASES["tight end"][:2]))[-1]
