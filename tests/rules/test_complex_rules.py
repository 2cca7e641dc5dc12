"""The rules for complex numbers, each on a true claim and a false one, and the search for complex counterexamples."""

import pytest
from engine_tools import is_certified, is_proved, problem_of

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.claims.core.signature import INT, SEQUENCE
from lemmacheck.claims.core.terms import ONE, PI, function, make, var
from lemmacheck.claims.lowering.statement import lower
from lemmacheck.claims.syntax.reading import parse_problem
from lemmacheck.counterexamples.search import Search

#: The givens, a conclusion with a gap, and what fills that in the true claim and in the false one.
CASES = {
    "moduli": ("z, w in complex", "abs(z * w) = abs(z) {} abs(w)", "*", "+"),
    "triangle": ("z, w in complex", "abs(z + w) <= abs(z) {} abs(w)", "+", "-"),
    "term by term": ("n in size; z in complex^n", "abs(sum(z)) <= sum(abs({}))", "z", "re(z)"),
    "characters": ("n in size; k in 0..n - 1", "sum(cos(2*pi*j*k/n) for j in 1..n) = n * indicator(k = {})", "0", "1"),
    "rotation": ("n in size; x in real^n; s in int", "sum(x[mod({} + s, n) + 1] for j in 1..n) = sum(x)", "j", "2 * j"),
    "powers": ("z in complex; k in nat", "re(z^(k + 1)) = re(z^k * {})", "z", "conj(z)"),
}


@pytest.mark.parametrize("method", CASES)
def test_the_true_claim_is_proved(method):
    given, text, true, _ = CASES[method]
    assert is_certified(problem_of(given, text.format(true)), 20, efforts=(0, 1))


@pytest.mark.parametrize("method", CASES)
def test_the_false_claim_is_not_proved_even_when_no_sample_warns(method, no_sample_warns):
    given, text, _, false = CASES[method]
    assert not is_proved(problem_of(given, text.format(false)), 0.2)


@pytest.mark.parametrize(
    ("given", "claim"),
    [
        ("z in complex", "re(z^2) >= 0"),
        ("z in complex^2", "abs(dot(z, z)) = norm(z)^2"),
        ("z in nat -> complex", "z(1) = conj(z(1))"),
        ("z in real -> complex", "z(1) = conj(z(1))"),
    ],
)
def test_a_complex_witness_is_found(given, claim):
    problem = parse_problem(f"claim c\ngiven {given}\nshow {claim}")
    search = Search(problem, lower(problem))
    found = next(filter(None, (search.run(Budget.of(1, effort)) for effort in (0, 1))))
    assert found.verdict == "refuted" and "complex(" in found.witness["z"]


def test_nested_sums_of_an_odd_function_have_one_normal_form():
    n, i, x = var("n", INT), var("%v0", INT), var("im(x)", SEQUENCE)

    def total(term):
        return make("sum", ONE, n, function([INT], term))

    def wave(j, k):
        return x(j) * make("sin", 2 * PI * (k - 1) * (i - j) / n)

    form = normal(total(lambda j: total(lambda k: wave(j, k))))
    assert normal(form) is form is normal(total(lambda k: total(lambda j: wave(j, k))))
