"""Polynomials and piece counts: what the properties say, and a true and a false claim for each rule."""

import pytest
from core_tools import BEYOND, NO_VALUE, formula, meaning, problem
from engine_tools import is_proved

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.kernel.evaluation import decide
from lemmacheck.checkers.networks.appearances import by_appearance
from lemmacheck.checkers.networks.broken_lines import Curve
from lemmacheck.checkers.networks.piece_counts import pieces_of
from lemmacheck.claims.core.terms import absolute, eq, num, var
from lemmacheck.claims.errors import InputError
from lemmacheck.counterexamples.subjects import approximation

SAW = "def saw(k, x) = if k = 0 then x else 1 - abs(2 * saw(k - 1, x) - 1)"
NETWORK = "given w in size, L in nat; given g in networks(real, real, relu, w, L)"
TWO = "given f, g in [0, 1] -> [0, 1]; assume f is piecewise_linear and g is piecewise_linear"

#: The clauses, a conclusion with a gap, what makes it true, and what makes it false.
CASES = {
    "sum": (TWO, "pieces(f + g, 0, 1) <= pieces(f, 0, 1) + pieces(g, 0, 1) - {}", "1", "2"),
    "composition": (TWO, "pieces(f ∘ g, 0, 1) <= pieces(f, 0, 1) {} pieces(g, 0, 1)", "*", "+"),
    "units": (
        "given n in size; given a, b in real^n",
        "(x => dot(a, relu(x - b))) is piecewise_linear({})",
        "n + 1",
        "n",
    ),
    "recursion": (f"{SAW}; given k in nat", "(x => saw(k, x)) is piecewise_linear({})", "prod(2 for l in 1..k)", "k"),
    "teeth": (f"{SAW}; given k in nat", "pieces(x => saw(k, x), 0, 1) = {}", "2^k", "k + 1"),
    "separation": (
        f"{SAW}; given k in size; given a, b in real",
        "integral(abs(saw(k, x) - a * x - b) for x in [0, 1]) >= 1 / {}",
        "4",
        "3",
    ),
    "network": (NETWORK, "pieces(g, 0, 1) <= {}", "(w + 1)^L", "w * L + 1"),
    "switch": ("given s in real", "(x => if x < 0 then s * x else {}) is piecewise_linear", "x", "1"),
    "parabola": (NETWORK, "sup_norm(x => x^2 - g(x), [0, 1]) >= 1 / ({} * (w + 1)^(2 * L))", "8", "7"),
    "too many pieces": ("given w in real", "(x => abs(abs(x) - 1)) is not piecewise_linear({}) on [-2, 2]", "3", "4"),
    "curvature": ("given w in real", "(x => {}) is not piecewise_linear", "x^2", "abs(x)"),
    "interpolation": (
        "given N in size; given f in [0, 1] -> real; assume f is lipschitz(1)",
        "exists g in networks(real, real, relu, N, 1): forall x in [0, 1]: abs(f(x) - g(x)) <= 1 / ({})",
        "2 * N",
        "8 * N",
    ),
    "degree": ("given d in size", "(x => norm(x)^2 * x[1]) is polynomial({}) on real^d", "3", "2"),
    "network degree": (
        "given L in nat, d in size; given f in networks(real^d, real, t => t^2, 2, L)",
        "f is polynomial({})",
        "2^L",
        "L + 1",
    ),
    "lattice": ("given d in size", "(x => max(x) {} x[1]) is piecewise_linear on real^d", "-", "*"),
    "differences": ("given w in real", "(x => x^3) is not polynomial({})", "2", "3"),
}


@pytest.mark.parametrize("name", CASES)
def test_the_true_claim_is_proved(name):
    clauses, conclusion, true, _ = CASES[name]
    assert is_proved(problem(f"{clauses}; show {conclusion.format(true)}"), 20, efforts=(0, 1))


@pytest.mark.parametrize("name", CASES)
def test_the_false_claim_is_not_proved_even_when_no_sample_warns(name, no_sample_warns):
    clauses, conclusion, _, false = CASES[name]
    assert not is_proved(problem(f"{clauses}; show {conclusion.format(false)}"), 0.1)


def test_a_degree_is_a_natural_number():
    assert meaning("(x => x) is polynomial(-1)") == meaning("(x => x) is polynomial(1/2)") == BEYOND


def test_the_function_needs_a_value_on_the_domain():
    assert meaning("(x => 1 / x) is piecewise_linear on -1..1") == NO_VALUE


@pytest.mark.parametrize("domain", ["real^2", "1..5"])
def test_pieces_are_counted_on_intervals_only(domain):
    with pytest.raises(InputError, match="counted on an interval"):
        formula(f"(x => x) is piecewise_linear(2) on {domain}")


@pytest.mark.parametrize(("low", "high", "count"), [(-2, 2, 4), (0, 2, 2), (1, 2, 1), (1, 1, 0), (2, 1, 0)])
def test_the_axiom_on_pieces_speaks_of_the_count_that_the_kernel_computes(low, high, count):
    finite, number = pieces_of(Curve.of(x := var("x"), absolute(absolute(x) - 1)), num(low), num(high))
    assert decide(finite) and decide(eq(number, count))


def test_a_false_rate_of_approximation_gets_a_zigzag():
    claim = problem(
        "given N in size; given f in [0, 1] -> real; assume f is lipschitz(1);"
        "show exists g in networks(real, real, relu, N, 1): sup_norm(f - g, [0, 1]) <= 1 / (2 * N^2)"
    )
    found = {N: list(approximation._witnesses(claim, {"N": N}, Budget.of(20))) for N in "23"}
    assert not found["2"] and found["3"]


@pytest.mark.parametrize(
    ("shape", "holds"),
    [
        ("polynomial(3)", False),
        ("piecewise_linear", True),
        ("piecewise_linear(2)", True),
        ("piecewise_linear(1)", False),
    ],
)
def test_the_refuter_guesses_the_shape_of_a_formula(shape, holds):
    assert decide(by_appearance(formula(f"abs is {shape}"))) is holds
