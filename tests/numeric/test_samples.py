import numpy as np
import pytest

from lemmacheck.checkers.numeric.samples import Samples
from lemmacheck.claims.core.signature import INT, SEQUENCE
from lemmacheck.claims.core.terms import and_, between, eq, function, le, make, num, var
from lemmacheck.claims.lowering.statement import lower
from lemmacheck.claims.syntax.reading import parse_problem


def sampled(*clauses):
    statement = lower(parse_problem("\n".join(["claim c", *clauses])))
    return Samples.of([statement.hypothesis], [statement.conclusion], 200, seed=1), statement.conclusion


@pytest.mark.parametrize(
    ("setting", "true", "false"),
    [
        ("given n in size; given p in simplex(n)", "max(p) >= 1/n", "max(p) >= 1/2"),
        ("given x in real; given y in [x, x + 1e-9]", "y - x < 1e-8", "y <= x"),
        ("given n in size; given x in real^n; assume norm(x) = 1", "norm(x, inf) <= 1", "norm(x, 1) <= 1"),
        ("given x, y in real; assume x^2 + x*y + exp(y) = 3", "exp(y) <= 3 - x*y", "y <= 0"),
        ("given n in size; given A in real^(n, n); assume A is symmetric", "trace(A @ A) >= 0", "det(A) >= 0"),
        ("given n in size; given s in {-1, 1}^n", "norm(s)^2 = n", "sum(s) != 0"),
        (
            "given n in size; given a in real^(n + 1); assume a[1] = 0; assume forall i in 1..n: a[i + 1] = a[i] + i",
            "a[n + 1] = n*(n + 1)/2",
            "a[n + 1] <= 3",
        ),
        ("given f in real -> real; given x in real", "f(x) * f(x) >= 0", "f(x) = f(-x)"),
    ],
)
def test_points_meet_the_hypotheses_and_tell_true_from_false(setting, true, false):
    samples, conclusion = sampled(*setting.split("; "), f"show {true}")
    assert len(samples) >= 30 and samples.reliable and not samples.violates(conclusion)
    samples, conclusion = sampled(*setting.split("; "), f"show {false}")
    assert samples.violates(conclusion)


def test_rounding_is_no_violation():
    samples, conclusion = sampled("given x, y in real", "show (x + y)^3 - x^3 - y^3 = 3*x*y*(x + y)")
    assert len(samples) == 200 and not samples.violates(conclusion)


def test_a_hypothesis_that_floats_cannot_check_is_named():
    samples, _ = sampled("given f in real -> real", "given x in [0, 1]", "assume f is continuous", "show f(x) > 0")
    assert len(samples) and not samples.reliable and len(samples.unchecked) == 1


def test_contradictory_hypotheses_leave_no_points():
    samples, conclusion = sampled("given x in [0, 1]", "assume x > 2", "show x < 0")
    assert len(samples) == 0 and not samples.violates(conclusion) and samples.values(var("x")).shape == (0,)


def test_a_choice_is_a_variable_that_the_hypotheses_constrain():
    n, x = var("n", INT), var("x", SEQUENCE)
    top = make("largest", num(1), n, function([INT], x))
    best = make("choice", function([INT], lambda i: and_(between(1, i, n), eq(x(i), top))))
    samples = Samples.of([le(1, n), between(1, best, n), eq(x(best), top)], [], 100, 0)
    assert len(set(samples.values(n))) > 2 and not samples.violates(le(x(1), x(best)))
    assert np.isnan(samples.values(var("unseen"))).all()
