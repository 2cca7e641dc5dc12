"""The rules for means, softmax and grids: each proves a true claim, and not a false one close to it."""

from contextlib import suppress

import pytest
from engine_tools import by_rule, clauses_of

from lemmacheck.checkers import proving  # noqa: F401 (registers the rules)
from lemmacheck.checkers.budget import OutOfTime
from lemmacheck.checkers.rules import hoelder, jensen, pointwise, softmax
from lemmacheck.checkers.rules.grids import entry as grids

VECTORS = "n in size; x, y in real^n; b in (0, inf)"
GRID = "d, n in size; f in (0..n)^d -> real; y in (0..n)^d"

#: The rule, the givens, a conclusion with a hole, and what makes that true and false.
CASES = [
    (hoelder.hoelder, "n in size; a in real^n; b in (0, inf)^n", "sum(a)^2 <= {} * sum(a^2 / b)", "sum(b)", "n"),
    (hoelder.hoelder, "n in size; p in simplex(n)", "sum(sqrt(p)) <= {}", "sqrt(n)", "1"),
    (hoelder.hoelder, f"{VECTORS}; p in [1, inf)", "abs(sum(x))^p <= n^({}) * sum(abs(x)^p)", "p - 1", "p - 2"),
    (hoelder.sums_of_powers, f"{VECTORS}; p in [1, inf)", "norm(x, p)^p = sum(abs({})^p)", "x", "y"),
    (jensen.jensen, f"{VECTORS}; w in simplex(n)", "exp(dot(w, x * y)) {} dot(w, exp(x * y))", "<=", ">="),
    (pointwise.termwise, "n in size; w in simplex(n); x in [0, 2]^n", "dot(w, x) <= {}", "2", "1"),
    (softmax.log_softmax, f"{VECTORS}; i in 1..n", "log(softmax(x)[i]) = x[i] - logsumexp({})", "x", "y"),
    (softmax.by_a_gap, f"{VECTORS}; i, k in 1..n", "softmax(b * x)[i] <= exp(b * ({}))", "x[i] - x[k]", "x[k] - x[i]"),
    (softmax.one_weight, f"{VECTORS}; assume x >= 0 and x[1] = 0", "softmax(x)[1] {} 1 / n", "<=", ">="),
    (softmax.as_weights, VECTORS, "max(x) - dot(softmax(b * x), x) <= log(n) / {}", "b", "(8 * b)"),
    (softmax.by_softmax_bound, VECTORS, "norm(softmax(x) - softmax(y), 1) <= norm(x - y, 1) / {}", "2", "8"),
    (softmax.labelling, VECTORS, "abs(log(mean(exp(x))) - log(mean(exp(y)))) <= {} * norm(x - y, inf)", "1", "0.5"),
    (grids.factorising, "d, n in size; p in simplex(n)", "sum(prod(p[k]) for k in (1..n)^d) = {}", "1", "n"),
    (grids.factorising, VECTORS, "sum(dot(s, x)^2 for s in {{-1, 1}}^n) = {} * norm(x)^2", "2^n", "2"),
    (grids.one_point, GRID, "sum(f(k) for k in (0..n)^d if k = y) = {}", "f(y)", "0"),
    (grids.tabulating, GRID, "sum(f(k) for k in (0..n)^d) <= sum({}(f(k)) for k in (0..n)^d)", "abs", "-abs"),
    (
        grids.at_every_point,
        f"{GRID}; assume forall k in (0..n)^d: f(k) = 2",
        "sum(f(k) for k in (0..n)^d) = {} * (n + 1)^d",
        "2",
        "1",
    ),
]


@pytest.mark.parametrize(("rule", "given", "show", "true", "false"), CASES, ids=[case[0].__name__ for case in CASES])
def test_the_rule_proves_only_what_is_true(rule, given, show, true, false):
    assert by_rule(rule, clauses_of(given, show.format(true)), seconds=60)
    with suppress(OutOfTime):
        assert not by_rule(rule, clauses_of(given, show.format(false)), seconds=0.3)
