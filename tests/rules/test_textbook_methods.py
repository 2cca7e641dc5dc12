"""Methods that rest on one textbook idea each: a true claim that the method wins, and a false one close to it."""

import pytest
from engine_tools import problem_of, winners

DEFINITIONS = """
def tri(t) = abs(t - 2 * floor(t / 2) - 1)
def flip(k, x) = if k = 0 then x else flip(k - 1, x) + (if flip(k - 1, x) = k then -2 * k else 0)
def layer(x) = sum(relu(k * x[1] - x[2] + k) for k in 1..6)
"""

#: By the rule that must win: the givens, a conclusion with a blank, and what makes it true and false.
CASES = {
    "tangents.iterated_logarithm": (
        "n in 3..inf; d in [1, inf)",
        "d * log(n * log(n) / d) <= {} * log(n) + log(n)",
        "d",
        "0",
    ),
    "periods.one_period": ("N in size; x in real", "tri(N * x) + tri(N * x + {}) = 1", "1", "2"),
    "idle_steps.one_active_step": ("n in size; x in 1..n", "flip({}, x) = -x", "n", "n - 1"),
    "trigonometry.product_to_sum": ("m, n in int; assume m != n", "cos(m) * cos(n) {} sin(m) * sin(n) < 1", "+", "-"),
    "integers.residues": ("k in int; x in real", "sin((-1)^k * x) = (1 - 2 * mod({}, 2)) * sin(x)", "k", "k + 1"),
    "witnesses.guessing": (
        "q in real^2; assume q != [0, 0]",
        "exists w in real^2: forall t in {}: dot(t * q, w) < dot(q, w)",
        "[0, 1)",
        "[0, 1]",
    ),
    "entry.small_exceptions": (
        "n, k in size; assume k > 1 and mod(n^2 + 3, k) = 0 and mod((n + 1)^2 + 3, k) = 0",
        "n >= {}",
        "6",
        "7",
    ),
    "entry.finite_structures": (
        "x, y in real^2; assume x[1] <= y[1] and x[2] = y[2]",
        "layer(x) <= layer(y) - {}",
        "0",
        "1",
    ),
    "entry.factorising": ("n in size; k in 0..n", "count(sum(s) = k for s in (0..1)^n) = binomial(n, {})", "k", "1"),
    "softmax.truncated_rows": (
        "n, d in size; k in 1..n; p in simplex(n); V in real^(n, d)",
        "norm(p @ V - sum(p[i] * V[i] for i in 1..k)) <= sum(p[i] for i in k + {}..n) * max(norm(V[i]) for i in 1..n)",
        "1",
        "2",
    ),
    "homogeneity.homogeneity": (
        "n in size; A in real^(n, n); c in [0, inf)",
        "opnorm(c * A) = {} * opnorm(A)",
        "c",
        "c^2",
    ),
    "integral_test.integral_test": (
        "s in (0, inf)",
        "sum(exp(-s * k^2) for k in {}..inf) <= integral(exp(-s * x^2) for x in [0, inf))",
        "1",
        "0",
    ),
    "entry.unknown_functions": (
        "f in real^2 -> real; x, v in real^2; assume f is differentiable",
        "deriv(t => f(x - t * v), 0) = {} * dot(grad(f, x), v)",
        "-1",
        "1",
    ),
}


@pytest.mark.parametrize("rule", CASES)
def test_the_method_proves_the_true_claim(rule):
    given, show, true, _ = CASES[rule]
    assert rule in winners(problem_of(given, show.format(true), DEFINITIONS), seconds=20)


@pytest.mark.parametrize("rule", CASES)
def test_the_false_claim_is_not_proved_even_when_no_sample_warns(rule, no_sample_warns):
    given, show, _, false = CASES[rule]
    assert winners(problem_of(given, show.format(false), DEFINITIONS), seconds=0.1) is None
