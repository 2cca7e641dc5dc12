"""The rules for powers, floors, integers and angles: each on a true claim, and on a false one close to it."""

import pytest
from engine_tools import is_certified, is_proved, problem_of

#: The givens, a true conclusion, and a false one.
CASES = {
    "laws of powers": ("n, d in size", "((n + 1) * d)^(3/2) = d * (n + 1) * sqrt(n * d + d)", "(n * d)^(3/2) = n * d"),
    "factor by factor": ("K in 2..inf; L in size", "K^(L - 1) + 2 <= 2 * K^L", "K^(L - 1) + 4 <= 2 * K^L"),
    "logarithms": (
        "W, L in size; eps in (0, 1)",
        "log2((W + 1)^L / eps) <= L * log2(2 * W / eps)",
        "log2((W + 1)^L / eps) <= L * log2(W / eps)",
    ),
    "vanishing bases": ("L in size; B, W in [0, inf)", "(B * W)^L * B = B^(L + 1) * W^L", "B^L * W^L > 0"),
    "geometric sum": (
        "J in nat; a in (1, inf)",
        "sum(a^(j + 1/2) for j in 0..J) <= a^(J + 3/2) / (a - 1)",
        "sum(a^(j + 1/2) for j in 0..J) <= a^(J + 1/2) / (a - 1)",
    ),
    "branches": ("t in (-inf, 1]", "floor((if t < 0 then 2^t else t) / 2) = 0", "floor(if t < 0 then 2^t else t) = 0"),
    "ranges of curves": ("t in (-inf, 0)", "floor(3 * 2^t / 4 + 1/4) = 0", "floor(2^t + 1/4) = 0"),
    "cancelling": ("q, k in size; x in [-1, 1]", "q^(k / 2) * x^3 <= q^(k / 2) * abs(x)", "q^(k / 2) * x <= 0"),
    "enumeration": ("n in 1..3; x in real", "x^(2 * n) - x^n * n + n^2 / 4 >= 0", "x^n >= 0"),
    "residues": ("n in int", "mod(n^3 - n, 6) = 0", "mod(n^3 - n, 4) = 0"),
    "alternating signs": ("k in int", "(-1)^(k^2) = (-1)^k", "(-1)^(2 * k) = (-1)^k"),
    "quotients": ("n, w in size", "ceil(n / w) = floor((n - 1) / w) + 1", "ceil(n / w) = floor(n / w) + 1"),
    "multiples": ("a in int; p in size; assume mod(a, p) = 0", "cos(2 * pi * a / p) = 1", "cos(pi * a / p) = 1"),
    "rational roots": ("p in int; q in size", "p^3 != 2 * q^3", "4 * p^2 != 9 * q^2"),
    "product to sum": (
        "a, b in int; p in size",
        "sin(2 * pi * mod(a, p) / p) = 2 * sin(pi * a / p) * cos(pi * a / p)",
        "sin(pi * mod(a, p) / p) = sin(pi * a / p)",
    ),
}


@pytest.mark.parametrize("method", CASES)
def test_the_true_claim_is_proved(method):
    given, true, _ = CASES[method]
    assert is_certified(problem_of(given, true), 5)


@pytest.mark.parametrize("method", CASES)
def test_the_false_claim_is_not_proved_even_when_no_sample_warns(method, no_sample_warns):
    given, _, false = CASES[method]
    assert not is_proved(problem_of(given, false), 0.15)
