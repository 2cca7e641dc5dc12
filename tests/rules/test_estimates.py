"""Estimates of norms, and aligned lines: each method by itself, on a true claim and on a false one close to it."""

from contextlib import suppress

import pytest

from lemmacheck.checkers.budget import Budget, OutOfTime
from lemmacheck.checkers.engine.frames import Rules
from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.registry import applied
from lemmacheck.checkers.numeric.samples import Samples
from lemmacheck.checkers.rules.alignment import aligning
from lemmacheck.checkers.rules.bound_chain import estimating, estimating_in_place
from lemmacheck.claims.lowering.statement import lower
from lemmacheck.claims.syntax.grammar import room_to_recurse
from lemmacheck.claims.syntax.reading import parse_problem
from lemmacheck.workers.jobs import Job
from lemmacheck.workers.premises import Proof

GIVEN = "given n in size, A, B, C, D in real^(n, n), x, y, z in real^n, t in [0, 1], r in (0, inf)"

#: The rule, an assumption, the small side, and a large side that is true and one that is not.
CASES = {
    "one factor at a time": (
        estimating,
        "true",
        "opnorm(A @ B - C @ D)",
        "opnorm(A - C) * opnorm(D) + opnorm(A) * frobenius(D - B)",
        "opnorm(A - C) * opnorm(D) + opnorm(C) * frobenius(D - B)",
    ),
    "from the entries": (
        estimating,
        "-r <= A <= r and max(norm(x - y, inf), norm(z)) <= t",
        "norm(relu(A @ x) - relu(A @ y), inf)",
        "n * r * t",
        "sqrt(n) * r * t",
    ),
    "through a known array": (
        estimating,
        "true",
        "norm(t * x + (1 - t) * y - z)",
        "t * norm(x - z) + (1 - t) * norm(z - y)",
        "t * norm(x - z) + t * norm(z - y)",
    ),
    "other brackets": (estimating, "true", "norm(A @ B @ x)", "opnorm(A) * norm(B @ x)", "opnorm(B) * norm(A @ x)"),
    "a reflection": (estimating, "norm(z) = 1", "norm((eye(n) - 2 * t * outer(z, z)) @ x)", "norm(x)", "t * norm(x)"),
    "rows": (estimating, "forall j in 1..n: norm(A[j]) <= r", "norm(softmax(x) @ A)", "r", "r / n"),
    "from below": (estimating, "opnorm(A) <= t", "(1 - t) * norm(x)", "norm(x + A @ x)", "t * norm(x + A @ x)"),
    "related norms": (estimating_in_place, "true", "norm(A @ x)", "opnorm(A) * norm(x)", "norm(x)"),
    "aligned lines": (
        aligning,
        "true",
        "r * sqrt(1 + sum(x[i]^2 * t^2 for i in 1..n)) + norm(A @ x) / (2 + t)",
        "norm(A @ x) / 2 + sqrt(1 + sum(t * x[i]^2 for i in 1..n)) * r",
        "norm(A @ x) / 3 + sqrt(1 + sum(t * x[i]^2 for i in 1..n)) * r",
    ),
}


def theorem(rule, assumption, small, large, seconds):
    problem = parse_problem(f"lemma case\n{GIVEN}\nassume {assumption}\nshow {small} <= {large}")
    with room_to_recurse(), suppress(OutOfTime):
        statement = lower(problem)
        search = Proof(Job(problem, ()), statement).search
        search.start(Budget.of(seconds, effort=0), Rules.GENERAL)
        return applied(rule, Goal(search.context([statement.hypothesis]), statement.conclusion))
    return None


@pytest.mark.parametrize("method", CASES)
def test_the_true_claim_is_proved(method):
    rule, assumption, small, large, _ = CASES[method]
    assert theorem(rule, assumption, small, large, seconds=60)


@pytest.mark.parametrize("method", CASES)
def test_the_false_claim_is_not_proved_even_when_no_sample_warns(method, no_sample_warns, monkeypatch):
    monkeypatch.setattr(Samples, "violates", lambda *_: False)
    rule, assumption, small, _, large = CASES[method]
    assert not theorem(rule, assumption, small, large, seconds=0.15)
