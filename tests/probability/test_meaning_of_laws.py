"""What laws and their binders mean, what is refused, and that a slip in an axiom is caught."""

import pytest

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.kernel import library
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.claims.core.terms import FALSE, TRUE, subterms
from lemmacheck.claims.errors import InputError
from lemmacheck.claims.lowering.statement import lower
from lemmacheck.claims.syntax.grammar import room_to_recurse
from lemmacheck.claims.syntax.reading import parse_problem
from lemmacheck.counterexamples.search import Search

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


#: A part of each axiom, a slip in its place, and a witness against the result.
SLIPS = {
    "draws_have_the_law": (
        ("show forall f in real -> real: is_random(f) implies (x => f(x[i])) is measurable on draws(i)"),
        ("given Q in real -> bool\n  assume surely(Q)\n  show (x => Q(-x[i])) is true_almost_everywhere on draws(i)"),
        ("i = 1, Q = u => u > 0"),
    ),
    "independent_draws": (
        ("k(i) != k(j)"),
        ("k(i) <= k(j)"),
        ("f = j => u => u, a = j => 1/2, k = j => 1, low = 1, high = 2, n = 1"),
    ),
    "fubini_for_draws": (("assume i != j"), ("assume i <= j"), ("F = u => w => u * w, i = 1, j = 1")),
    "tonelli_for_draws": (
        ("show (x => F(x[i])(x[j])) is integrable on draws(i + j)"),
        ("show expectation(F(x[i])(x[j]) for x ~ draws(i + j)) >= E(g)"),
        ("F = u => w => w, g = u => 1, i = 1, j = 2"),
    ),
    "vanishing_mean": (("f(u) >= 0"), ("f(u) >= -1"), ("f = u => u - 1/2")),
    "borel_of_random": (
        ("g is measurable on mu"),
        ("g is integrable on mu"),
        ("n = 1, D = x => x > 0, g = x => if x[1] = 0 then 0 else 1 / x[1], mu = law([u] for u ~ uniform(0, 1))"),
    ),
    "mean_under_category": (("p[i] * g(i)"), ("g(i) / n"), ("n = 2, p = [1, 0], g = i => i")),
    "normal_density": (
        ("integral(g(x) * normal_pdf(x) for"),
        ("integral(g(x) * normal_pdf(2 * x) for"),
        ("g = x => 1"),
    ),
    "same_law_same_mean": (("mu = nu and "), "", ("mu = rademacher, nu = bernoulli(1), g = x => x, a = 1")),
    "law_by_generating_function": (("forall t in real"), ("forall t in {0}"), ("f = u => 0, g = u => 1, M = t => 1")),
    "sphere_is_isotropic": (("indicator(i = j) / d"), ("indicator(i = j) / d^2"), ("d = 2")),
    "normal_vector": (("x[i] * x[j], S[i, j]"), ("x[i] * x[j], S[i, j]^2"), ("d = 2, S = [[2, 1], [1, 2]]")),
    "contraction_lemma": (
        ("<= L * expectation"),
        ("<= L^2 * expectation"),
        ("k = 2, n = 1, A = [[0], [2]], B = [[0], [1]], L = 1/2"),
    ),
}


@pytest.mark.parametrize("axiom", SLIPS)
def test_a_slip_in_an_axiom_is_refuted(axiom):
    right, wrong, witness = SLIPS[axiom]
    text = library.problems()[axiom].text
    assert right in text
    problem = parse_problem(f"{text.replace(right, wrong, 1)}  witness {witness}")
    with room_to_recurse():
        search = Search(problem, lower(problem))
        assert search.run(Budget.of(10, 1)) and not search.witness_failure
