"""Floats for expectations, the search among laws, and proofs at a witness."""

import math

import numpy as np
import pytest

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.numeric.evaluator import RULES, quietly
from lemmacheck.checkers.numeric.frames import Frame, Run
from lemmacheck.checkers.probability import concrete
from lemmacheck.checkers.proving import prove
from lemmacheck.claims.lowering.statement import lower
from lemmacheck.claims.syntax.grammar import room_to_recurse
from lemmacheck.claims.syntax.reading import parse_problem
from lemmacheck.counterexamples.search import Search


def problem_of(clauses):
    return parse_problem("claim c\n" + clauses.replace("; ", "\n"))


def estimate(text, guessing):
    """The value of an expectation, and its error."""
    total = lower(problem_of(f"show {text} = 0")).conclusion
    while total.op != "expected":
        total = next(part for part in reversed(total.args) if "expected" in repr(part))
    run = Run(RULES, 1, guessing=guessing)
    with quietly():
        value, noise = Frame(run)[total]
    return float(np.ravel(value)[0]), float(np.ravel(noise)[0] * run.arithmetic.tolerance)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("prob(h[1] = h[2] or h[2] = h[3] for h in (1..4)^3)", 7 / 16),
        ("variance(sum(x) for x ~ iid(discrete([0, 3], [2/3, 1/3]), 2))", 4),
        ("expectation(y for p ~ discrete([1/4, 1/2], [1/2, 1/2]) for y ~ bernoulli(p))", 3 / 8),
        ("expectation(opnorm(W) for W ~ iid(rademacher, 2, 2))", 1 + math.sqrt(2) / 2),
    ],
)
def test_finite_laws_are_summed_exactly(text, value):
    assert estimate(text, guessing=False)[0] == pytest.approx(value, rel=1e-12)


@pytest.mark.parametrize(
    ("text", "value", "accuracy"),
    [
        ("expectation(exp(z) for z ~ normal(0, 1))", math.exp(1 / 2), 1e-6),
        ("prob(z > 3 for z ~ normal(0, 1))", math.erfc(3 / math.sqrt(2)) / 2, 1e-3),
        ("expectation(b/sqrt(u) for u ~ uniform(0, 1) for b ~ bernoulli(1/2))", 1, 1e-3),
        ("expectation(max(x) for x ~ iid(normal(0, 1), 2))", 1 / math.sqrt(math.pi), 0.3),
        ("expectation(x[1] * x[2] for x ~ normal([0, 0], [[2, 1], [1, 1]]))", 1, 1e-9),
        ("expectation(x[1]^2 for x ~ uniform_sphere(3))", 1 / 3, 0.1),
    ],
)
def test_other_laws_are_estimated_with_an_error_and_never_for_the_provers(text, value, accuracy):
    found, error = estimate(text, guessing=True)
    assert abs(found - value) <= error <= accuracy
    assert math.isnan(estimate(text, guessing=False)[0])


@pytest.mark.parametrize(
    "text", ["expectation(exp(40 * z - 800) for z ~ normal(0, 1))", "expectation(1/u for u ~ uniform(0, 1))"]
)
def test_mass_beyond_the_nodes_leaves_the_value_unknown(text):
    assert math.isnan(estimate(text, guessing=True)[0])


@pytest.mark.parametrize(
    ("clauses", "verdict", "law", "reading"),
    [
        ("show expectation(opnorm(W) for W ~ iid(bernoulli(1/2), 1, 2)) = 1", "refuted", "", "0.853553"),
        ("given mu in laws([0, 1]); show variance(x for x ~ mu) <= 1/5", "refuted", "discrete(", "1/4"),
        ("given n in size; show prob(sum(s) >= 0 for s ~ iid(rademacher, n)) = 1/2", "refuted", "", "3/4"),
        ("given s in (0, 9); show expectation(z^2 for z ~ normal(0, s)) = s^2", "refuted", "", None),
        (
            "given mu in laws(real); show expectation(x for x ~ mu) <= expectation(abs(x) for x ~ mu)",
            "ill-defined",
            "law(",
            None,
        ),
    ],
)
def test_a_witness_is_found_and_certified(clauses, verdict, law, reading):
    problem = problem_of(clauses)
    search = Search(problem, lower(problem))
    found = next(filter(None, (search.run(Budget.of(2, effort)) for effort in (0, 1))))
    assert found.verdict == verdict and found.witness.get("mu", "").startswith(law)
    assert reading in (None, *(own.value for own in found.evaluations[-1].readings))


@pytest.mark.parametrize(
    "claim",
    [
        "prob(s[1] = s[2] for s ~ iid(rademacher, 2)) = 1/4",
        "expectation(1/sqrt(u) for u ~ uniform(0, 1)) = inf",
        "not (x => x > 0) is true_almost_everywhere on uniform(0, 1)",
    ],
)
def test_a_false_claim_is_not_proved_even_when_floats_mislead(claim, monkeypatch):
    monkeypatch.setattr(concrete, "_margin", lambda formula: -1.0 if formula.op in concrete._NOTIONS[::2] else 1.0)
    with room_to_recurse():
        assert prove(lower(problem_of(f"show {claim}")).conclusion, Budget.of(0.25, 0)) is None
