"""Each general rule on a true claim, whose certificate must replay, and on a false one close to it."""

import pytest
from engine_tools import is_certified, is_proved, problem_of

from lemmacheck.checkers.rules.abbreviations import folded
from lemmacheck.claims.core.signature import INT, SEQUENCE
from lemmacheck.claims.core.terms import ONE, exp, function, le, make, var

VECTORS = "n in size; x, y in real^n"
MATRIX = "m, n in size; A in real^(m, n); x, y in real^n"
DEFINITIONS = """
def orbit(q, k) = if k = 0 then 1 else q * orbit(q, k - 1)
def net(W, l, x) = if l = 1 then W(1) @ x else W(l) @ relu(net(W, l - 1, x))
def saw(k, x) = if k = 0 then x else 1 - abs(2 * saw(k - 1, x) - 1)
def fibonacci(n) = if n <= 1 then n else fibonacci(n - 1) + fibonacci(n - 2)
"""

#: The givens, a true conclusion, and a false one.
CASES = {
    "linear sums": (
        VECTORS,
        "norm(x + y)^2 = norm(x)^2 + 2 * dot(x, y) + norm(y)^2",
        "norm(x + y) = norm(x) + norm(y)",
    ),
    "a weighted hypothesis": (
        "n in size; A in real^(n, n); x, b in real^n; y in [0, inf)^n; assume forall i in 1..n: (A @ x)[i] <= b[i]",
        "dot(y @ A, x) <= dot(y, b)",
        "dot(x @ A, x) <= dot(x, b)",
    ),
    "Cauchy-Schwarz in the hypotheses": (
        f"{VECTORS}; a, b, c in real; assume dot(x, y) = c and sum(x^2) <= a and sum(y^2) <= b",
        "c^2 <= a * b",
        "c <= a * b",
    ),
    "a geometric sum in a hypothesis": (
        "r in (1, inf); n in size; s in real; assume s <= sum(r^(n - k) for k in 1..n)",
        "s * (r - 1) <= r^n",
        "s * r <= r^n",
    ),
    "exchanged sums": (MATRIX, "dot(A @ x, A @ y) = dot(x, transpose(A) @ A @ y)", "dot(A @ x, A @ y) = dot(x, y)"),
    "pointwise": (VECTORS, "2 * dot(x, y) <= norm(x)^2 + norm(y)^2", "3 * dot(x, y) <= norm(x)^2 + norm(y)^2"),
    "weights": ("n in size; p in simplex(n); x in [0, 1]^n", "dot(p, x) <= 1", "dot(p, x) < 1"),
    "even power": ("m in nat; x in real", "x^(2^(m + 1)) >= 0", "x^(2^m) >= 0"),
    "integrality": ("m in nat; x in real", "(x^(3^m + m))^2 >= 0", "x^(3^m + m) >= 0"),
    "rewriting by a fact": ("n in size; x in (0, inf)^n", "diag(x) is invertible", "diag(x - 1) is invertible"),
    "the witness of a hypothesis": (
        "f in real -> real; assume exists k in size, t in real: f(t)^2 + k <= 2 * f(t)",
        "exists k in size, t in real: k * f(t) = 1",
        "exists k in size, t in real: k * f(t) = 1/2",
    ),
    "a closure fact": (
        "f in real -> real; x, y in real; r in (0, 1); assume f is convex and forall z in [x - r, x + r]: f(x) <= f(z)",
        "f(x) <= f(y)",
        "f(x) < f(y)",
    ),
    "keeping one term": (
        "n in size; x in real^n; k in 1..n",
        "softmax(x)[k] <= exp(x[k] - x[1])",
        "softmax(x)[k] <= exp(x[1] - x[k])",
    ),
    "one term": (VECTORS, "norm(x, inf) <= norm(x)", "norm(x) <= norm(x, inf)"),
    "maxima": (VECTORS, "max(x + y) <= max(x) + max(y)", "max(x) + max(y) <= max(x + y)"),
    "Cauchy-Schwarz": (VECTORS, "norm(x, 1) <= sqrt(n) * norm(x)", "norm(x, 1) <= norm(x)"),
    "softmax": (VECTORS, "softmax(x + y[1]) = softmax(x)", "softmax(x + y) = softmax(x)"),
    "log-sum-exp": (VECTORS, "logsumexp(x) <= max(x) + log(n)", "logsumexp(x) <= max(x)"),
    "single term": (MATRIX, "A @ eye(n) = A", "A @ eye(n) = 2 * A"),
    "telescope": (
        "n in size; x in real^(n + 1)",
        "sum(x[i + 1] - x[i] for i in 1..n) = x[n + 1] - x[1]",
        "sum(x) = x[1]",
    ),
    "geometric": ("r in [0, 1); n in nat", "sum(r^k for k in 0..n) <= 1 / (1 - r)", "sum(r^k for k in 0..n) <= 2"),
    "induction": ("n in nat", "sum(2 * k - 1 for k in 1..n) = n^2", "sum(2 * k - 1 for k in 0..n) = n^2"),
    "recursion": ("q in [0, 1]; k in nat", "0 <= orbit(q, k) <= 1", "0 < orbit(q, k)"),
    "logarithms": ("eps, R in (0, inf); assume R >= log(1 / eps)", "exp(-R) <= eps", "exp(-R) <= eps / 2"),
    "rounding": ("eps in (0, inf)", "1 / ceil(1 / eps) <= eps", "1 / ceil(1 / eps) < eps"),
    "witness": ("C, eps in (0, inf)", "exists N in size: C / N <= eps", "exists N in size: C * N <= eps"),
    "extreme index": (VECTORS, "exists i in 1..n: x[i] >= mean(x)", "exists i in 1..n: x[i] > mean(x)"),
    "activation": (VECTORS, "norm(relu(x) - relu(y)) <= norm(x - y)", "norm(relu(x) - relu(y)) = norm(x - y)"),
    "lemma": (MATRIX, "norm(A @ x - A @ y) <= opnorm(A) * norm(x - y)", "norm(A @ x) >= opnorm(A) * norm(x)"),
    "chain of estimates": (
        f"{MATRIX}; a in real^m",
        "abs(dot(a, tanh(A @ x)) - dot(a, tanh(A @ y))) <= norm(a) * frobenius(A) * norm(x - y)",
        "abs(dot(a, tanh(A @ x)) - dot(a, tanh(A @ y))) <= norm(a) * norm(x - y)",
    ),
    "hybrid": (
        f"{MATRIX}; B in real^(m, n)",
        "norm(A @ x - B @ y) <= opnorm(A) * norm(x - y) + opnorm(A - B) * norm(y)",
        "norm(A @ x - B @ y) <= opnorm(A) * norm(x - y) + opnorm(A - B) * norm(x)",
    ),
    "estimate of a square": (
        MATRIX,
        "norm(A @ x)^2 <= opnorm(A)^2 * norm(x)^2",
        "norm(A @ x)^2 <= opnorm(A) * norm(x)^2",
    ),
    "estimate of a product": ("n in size; x in [0, 1 / n]^n", "prod(1 + x) <= 3", "prod(1 + x) <= 2"),
    "vector recursion": (
        "L, n in size; W in 1..L -> real^(n, n); x in real^n",
        "norm(net(W, L, x)) <= prod(opnorm(W(l)) for l in 1..L) * norm(x)",
        "norm(net(W, L, x)) <= opnorm(W(L)) * norm(x)",
    ),
    "contraction": (f"{MATRIX}; assume A @ x = 0; z in real^m", "dot(z @ A, x) = 0", "dot(z @ A, y) = 0"),
    "tangent of the rest": (VECTORS, "mean(x) + log(n) <= logsumexp(x)", "max(x) + log(n) <= logsumexp(x)"),
    "triangle of terms": (
        "n in size; x in [0, inf)^n",
        "sum(sum(2^(s - t) * x[s] for s in 1..t) for t in 1..n) <= 2 * sum(x)",
        "sum(sum(2^(s - t) * x[s] for s in 1..t) for t in 1..n) <= sum(x)",
    ),
    "integral as invariant": ("n in size", "sum(1 / k^2 for k in 1..n) <= 2", "sum(1 / k^2 for k in 1..n) <= 3 / 2"),
    "closed form as invariant": (
        "k in nat; x in [0, 1]",
        "abs(x - sum(saw(j, x) / 4^j for j in 1..k) - x^2) <= 4^(-k - 1)",
        "abs(x - sum(saw(j, x) / 4^j for j in 1..k) - x^2) <= 4^(-k - 2)",
    ),
    "through a bound": (
        "n in size; y in [0, 1]^n; x in real^n",
        "sum(x) < prod(1 - y[i] for i in 1..n) or sum(x) + sum(y) >= 1",
        "sum(x) < prod(1 - y[i] for i in 1..n) or sum(x) >= 1",
    ),
    "strong induction": ("n in nat", "fibonacci(n) <= 2^n", "fibonacci(n) <= n"),
    "generalising": (
        "eps in (0, 1); d in size",
        "ceil((1 / eps)^d)^(-1 / d) <= eps",
        "floor((1 / eps)^d)^(-1 / d) <= eps",
    ),
    "vector witness": (
        "d, N in size; x in [0, 1]^d",
        "exists k in (0..N)^d: norm(x - k / N, inf) <= 1 / (2 * N)",
        "exists k in (0..N)^d: norm(x - k / N, inf) <= 1 / (3 * N)",
    ),
    "definedness": (VECTORS, "norm(x) = 0 or norm(x / norm(x)) = 1", "norm(x / norm(x)) = 1"),
}


@pytest.mark.parametrize("method", CASES)
def test_the_true_claim_is_proved(method):
    given, true, _ = CASES[method]
    assert is_certified(problem_of(given, true, DEFINITIONS), 120, efforts=(0, 1, 2))


@pytest.mark.parametrize("method", CASES)
def test_the_false_claim_is_not_proved_even_when_no_sample_warns(method, no_sample_warns):
    given, _, false = CASES[method]
    assert not is_proved(problem_of(given, false, DEFINITIONS), 0.5)


def test_an_abbreviation_is_found_under_binders():
    x, name, n = var("x", SEQUENCE), var("w", SEQUENCE), var("n", INT)
    value = function([INT], lambda i: exp(2 * x(i)))

    def bound(entry):
        return le(entry(n), make("sum", ONE, n, function([INT], lambda j: entry(j) * x(j))))

    assert folded(bound(value), value, name) is bound(name)
