"""What laws and their binders mean, and what is refused."""

import pytest

from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.claims.core.terms import FALSE, TRUE, subterms
from lemmacheck.claims.errors import InputError
from lemmacheck.claims.lowering.statement import lower
from lemmacheck.claims.syntax.reading import parse_problem

GIVEN = "claim c\ngiven n in size\ngiven p in [0, 1]\ngiven mu in laws(real)\n"


def shown(text):
    return lower(parse_problem(f"{GIVEN}show {text}")).stages[-1]


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("prob(x > p for x ~ mu)", "expectation(indicator(x > p) for x ~ mu)"),
        ("variance(x for x ~ mu)", "expectation((y - expectation(x for x ~ mu))^2 for y ~ mu)"),
        ("expectation(x for x ~ law(2 * y for y ~ mu))", "expectation(2 * y for y ~ mu)"),
        ("prob(X[1, n] > 0 for X ~ iid(mu, 2, n))", "prob(X[1][n] > 0 for X ~ iid(iid(mu, n), 2))"),
        ("prob(max(x) > 0 for x ~ iid(mu, n))", "prob(max(x) > 0 for x ~ independent(mu for i in 0..n - 1))"),
        ("prob(x[n] > p for x ~ normal(zeros(n), 4 * eye(n)))", "prob(2 * x[n] > p for x ~ iid(normal(0, 1), n))"),
        ("prob(sum(s) > 0 for s in {-1, 1}^n)", "prob(sum(s) > 0 for s ~ iid(rademacher, n))"),
        ("prob(i > 1 for i in 1..n)", "prob(i > 1 for i ~ categorical(ones(n) / n))"),
        ("im(expectation(cis(x) for x ~ mu))", "expectation(sin(x) for x ~ mu)"),
    ],
)
def test_two_spellings_have_one_meaning(left, right):
    first, second = (
        {x for x in subterms(normal(shown(f"{side} = p").formula)) if x.op == "expected"} for side in (left, right)
    )
    assert first == second != set()


@pytest.mark.parametrize(
    "law",
    [
        "normal(0, -1)",
        "uniform(1, 1)",
        "bernoulli(2)",
        "categorical([1, 1])",
        "discrete([0, 1], [2, -1])",
        "iid(mu, 0)",
    ],
)
def test_a_law_has_no_value_outside_its_parameters(law):
    assert shown(f"{law} = {law}").defined is FALSE


def test_a_term_needs_a_value_only_almost_surely():
    conditions = shown("prob(1 / x > 0 for x ~ mu) <= 1").defined
    assert [part.op for part in conditions.args] == ["almost_surely", "random_variable"]


def test_a_term_without_the_draw_is_its_own_mean():
    assert shown("expectation(p for x ~ mu) = p and variance(p for x ~ mu) = 0").formula is TRUE


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("mu + 1 = mu", "this is a law"),
        ("prob(x > 0 for x ~ 3) = 0", "expected a law"),
        ("prob(x > 0 for x in [0, 1]) = 0", "finite set"),
        ("prob(x > 0 for x in nat) = 0", "finite set"),
        ("forall f in laws(real) -> real: f(mu) = 0", "takes a law"),
        ("mu in laws(real -> real)", "numbers, or of arrays"),
        ("normal(zeros(n), 1) = mu", "covariance matrix"),
        ("iid(mu, n) = mu", "shapes must be equal"),
        ("discrete([1, 2, 3], [p, 1 - p]) = mu", "one probability"),
        ("prob(x[1] > 0 for k in 1..n for x ~ iid(mu, k)) = 0", "changes with a draw"),
        ("variance(x for x ~ iid(mu, n)) = 0", "expected a number"),
        ("sin is convex on mu", "no property under a law"),
    ],
)
def test_bad_input_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        shown(text)
