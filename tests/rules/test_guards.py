"""Guarded sums, blocks, permutations and argmax: each rule on a true claim, and on a false one close to it."""

import pytest
from engine_tools import is_proved, problem_of, winners

from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.rules.differences import antidifference
from lemmacheck.claims.core.signature import INT, SEQUENCE
from lemmacheck.claims.core.terms import ZERO, substitute, var

VECTOR = "n in size; x in real^n; k in 1..n"
SORTED = f"{VECTOR}; assume forall j in 1..n - 1: x[j] < x[j + 1]"

#: The rule, the givens, a conclusion with a hole, what makes it true, and what makes it false.
CASES = [
    ("unguarding", VECTOR, "hstack(eye(n), -eye(n)) @ relu(concat(x, {})) = x", "-x", "x"),
    ("unguarding", SORTED, "count(x[j] <= x[k] for j in 1..n) = {}", "k", "k - 1"),
    ("unguarding", "n in size; t in [0, n]", "sum(relu(1 - abs(t - j)) for j in {}..n) = 1", "0", "1"),
    ("unguarding", "m, n in size; A in real^(m, n)", "sum(flatten(A)) = {}", "sum(A)", "A[1, 1]"),
    ("unguarding", VECTOR, "2 * sum(x[i] * x[j] for i in 1..n for j in {}..n) = sum(x)^2 + dot(x, x)", "i", "i + 1"),
    ("inverting", f"{VECTOR}; s in permutations(n)", "count(s[j] = k for j in 1..n) = {}", "1", "k"),
    (
        "permutation_matrix",
        f"{VECTOR}; P in {{0, 1}}^(n, n); assume P is orthogonal",
        "relu(P @ x) = {} @ relu(x)",
        "P",
        "P^T",
    ),
    ("sorting", VECTOR, "exists s in permutations(n): x[s[1]] {} x[s[k]]", "<=", "<"),
    ("norms_of_blocks", "m, n in size; A, B in real^(m, n)", "opnorm(A) {} opnorm(vstack(A, B))", "<=", ">="),
    ("first_winner", VECTOR, "k > 1 and x[k] {} max(x[j] for j in 1..n if j != k) implies argmax(x) = k", ">", ">="),
    ("same_order", VECTOR, "argmax({} * x + 1) = argmax(x)", "2", "-2"),
    (
        "cancelling_fractions",
        "a, b, t in real; assume a < b",
        "(b - t) / (b - a) + (t - a) / ({}) = 1",
        "b - a",
        "a - b",
    ),
    ("one_term", VECTOR, "(x[k] - 1)^{0} <= sum((x[j] - 1)^{0} for j in 1..n)", "2", "3"),
]


@pytest.mark.parametrize(("rule", "given", "show", "right", "_"), CASES)
def test_the_true_claim_is_proved_by_its_rule(rule, given, show, right, _):
    assert any(name.endswith(rule) for name in winners(problem_of(given, show.format(right)), 60))


@pytest.mark.parametrize(("_", "given", "show", "__", "wrong"), CASES)
def test_the_false_claim_is_not_proved_even_when_no_sample_warns(_, given, show, __, wrong, no_sample_warns):
    assert not is_proved(problem_of(given, show.format(wrong)), 0.1)


def test_summation_by_parts_leaves_no_remainder():
    a, b, k = var("a", SEQUENCE), var("b", SEQUENCE), var("k", INT)
    term = a(k) * (b(k + 1) - b(k)) + (a(k) - a(k - 1)) * b(k)
    primitive, rest = antidifference(term, k)
    assert rest is ZERO
    assert normal(substitute(primitive, {k: k + 1}) - primitive) is normal(term)
