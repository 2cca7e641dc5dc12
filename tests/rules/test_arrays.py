"""Each rule of matrix algebra on a true claim and on a false one close to it."""

import pytest
from engine_tools import searched

from lemmacheck.checkers.certifying import certify
from lemmacheck.claims.syntax.reading import parse_problem

GIVEN = "claim c\n given n in size\n given A, B in real^(n, n)\n given x, y in real^n\n given p, k in 1..n"

#: The rule, the assumptions, a conclusion with a gap, and what makes it true and false.
CASES = [
    ("identity", "", "trace(A @ A @ B @ A @ B @ B) = trace({} @ (A @ A) @ (B @ A))", "B @ B", "B @ B^T"),
    ("identity", "assume A is symmetric", "dot(x, A @ B @ A @ y) = dot(A @ x, {} @ A @ y)", "B", "B^T"),
    ("identity", "assume A @ B = B @ A", "A @ B @ A @ x = B @ A @ {} @ x", "A", "A^T"),
    ("identity", "assume A @ A^T = eye(n)", "dot(A[p], A[k] @ {}) = indicator(p = k)", "eye(n)", "A"),
    ("identity", "given f in real^n -> real\n assume A^T @ A = eye(n)", "f({} @ (A @ x)) = f(x)", "A^T", "A"),
    ("identity", "", "A^p @ A^k = A^(p + {})", "k", "p"),
    ("equal_squares", "", "norm(outer(x, y) @ {}) = norm(x) * abs(dot(y, A[p]))", "A[p]", "A[k]"),
    ("in_numbers", "assume A is symmetric and A @ A = A", "{} * dot(A @ x, A @ x) <= dot(x, x)", "1", "2"),
    ("in_numbers", "assume B is psd", "trace({} @ B @ A) >= 0", "A^T", "A"),
    ("clearing_an_inverse", "assume A is orthogonal and A is invertible", "inv(A) = {}", "A^T", "A"),
    ("completing", "assume A is invertible and A @ x = A @ y", "x = {}", "y", "-y"),
    ("shortening", "assume A^T @ A = eye(n)", "norm(B @ ({} @ A @ x + y)) <= opnorm(B) * norm(x + y)", "A^T", "A"),
    (
        "at_the_end",
        "assume B[1] = A[1] and forall i in 2..n: B[i] = 2 * A[i]\n assume A @ x = 0",
        "dot(B[k], {}) = 0",
        "x",
        "y",
    ),
]


def search(assumptions, show, seconds):
    problem = parse_problem(f"{GIVEN}\n {assumptions}\n show {show}")
    return problem, *searched(problem, seconds)


pytestmark = pytest.mark.usefixtures("no_sample_warns")


@pytest.mark.parametrize(("rule", "assumptions", "show", "right", "__"), CASES)
def test_the_true_claim_is_proved_by_its_rule(rule, assumptions, show, right, __):
    _, found, theorem = search(assumptions, show.format(right), seconds=10)
    assert f"identities.{rule}" in found.winners(theorem)


def test_the_certificate_replays():
    problem, _, theorem = search(
        "assume A @ B = B @ A and A is symmetric", "A @ B @ A @ x = B @ A^T @ A @ x", seconds=10
    )
    assert certify(problem, "proved", theorem).judgement.verdict == "proved"


@pytest.mark.parametrize(("_", "assumptions", "show", "__", "wrong"), CASES)
def test_the_false_claim_is_not_proved(_, assumptions, show, __, wrong):
    assert search(assumptions, show.format(wrong), seconds=0.05)[2] is None
