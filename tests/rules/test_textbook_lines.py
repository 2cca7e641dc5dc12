"""Lines that papers write without comment, each with a false one close to it."""

import pytest
from engine_tools import is_certified, is_proved, problem_of

SQUARE = "n in size; A, B in real^(n, n); x, y in real^n"

#: The givens, a true conclusion, and a false one.
CASES = {
    "a norm that bounds itself": (
        f"{SQUARE}; assume opnorm(A) <= 1/2; assume x = y + A @ x",
        "norm(x) <= norm(y) + norm(x) / 2",
        "norm(x) <= norm(y) + norm(x) / 3",
    ),
    "the longest row": (
        SQUARE,
        "opnorm(A) <= sqrt(n) * max(norm(A[i]) for i in 1..n)",
        "opnorm(A) <= max(norm(A[i]) for i in 1..n)",
    ),
    "a row of weights": (
        "n in size; A in simplex(n)^n; x in real^n; i in 1..n",
        "min(x) <= (A @ x)[i]",
        "min(x) <= (x @ A)[i]",
    ),
    "the sums of columns by symmetry": (
        f"{SQUARE}; assume A is symmetric and A @ ones(n) = ones(n)",
        "ones(n) @ A = ones(n)",
        "ones(n) @ A = 0",
    ),
    "a named result on determinants": (
        SQUARE,
        "det(eye(n) + outer(x, y)) = 1 + dot(x, y)",
        "det(eye(n) + outer(x, y)) = 1 - dot(x, y)",
    ),
    "a bound that is assumed at every step": (
        "d in size; f in real^d -> real; g, w in nat -> real^d; t in nat;"
        " assume forall k in nat: w(k + 1) = w(k) - g(k);"
        " assume forall k in nat: f(w(k + 1)) <= f(w(k)) + dot(g(k), w(k + 1) - w(k))",
        "f(w(t + 1)) <= f(w(t)) - norm(g(t))^2",
        "f(w(t + 1)) <= f(w(t)) - 2 * norm(g(t))^2",
    ),
    "an estimate through an inverse": (
        f"{SQUARE}; c in (0, inf); assume A is psd",
        "norm(inv(A + c * eye(n)) @ x) <= norm(x) / c",
        "norm(inv(A + c * eye(n)) @ x) <= norm(x) / c^2",
    ),
}


@pytest.mark.parametrize("line", CASES)
def test_the_true_line_is_proved(line):
    given, true, _ = CASES[line]
    assert is_certified(problem_of(given, true), 120, efforts=(0, 1, 2))


@pytest.mark.parametrize("line", CASES)
def test_the_false_line_is_not_proved_even_when_no_sample_warns(line, no_sample_warns):
    given, _, false = CASES[line]
    assert not is_proved(problem_of(given, false), 0.2)
