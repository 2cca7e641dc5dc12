"""The quality of the search: planted counterexamples are found, shrunk, certified and explained."""

import pytest

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.verifying import verify
from lemmacheck.claims.lowering.statement import lower
from lemmacheck.claims.syntax.printing import show
from lemmacheck.claims.syntax.reading import parse_problem
from lemmacheck.counterexamples.numeric.templates import Template
from lemmacheck.counterexamples.search import Search

DEFINITIONS = """
def orbit(q, k) = if k = 0 then 0 else q * orbit(q, k - 1) + 1
def prime(p) = p >= 2 and (forall d in 2..p - 1: mod(p, d) != 0)
"""


def searching(text):
    problem = parse_problem(DEFINITIONS + "\n".join(["claim c", *text.split("; ")]))
    return Search(problem, lower(problem))


def run(search, efforts=2):
    """The work is set by the effort, so the generous deadline plays no part."""
    return next(filter(None, (search.run(Budget.of(60, effort)) for effort in range(efforts))), None)


def written(found):
    return ", ".join(f"{name} = {value}" for name, value in found.witness.items())


@pytest.mark.parametrize(
    ("text", "witness"),
    [
        ("given x in [0, 1]; show x^2 < x or x = 0", "x = 1"),
        (
            "given n in size; given x, y in [0, 1]^n; show norm(x + y)^2 <= norm(x)^2 + norm(y)^2",
            "n = 1, x = [1], y = [1]",
        ),
        ("given x in [0, 1]; show exp(-1e12 * (x - 0.2718)^2) <= 1/2", "x = 0.2718"),
        ("given p, q in bool; show (p implies q) implies (q implies p)", "p = false, q = true"),
        # Ties and irrational numbers.
        ("given x in (0, inf); show x + 3/x > 2*sqrt(3)", "x = sqrt(3)"),
        ("given x in (0, inf); show log(x)/x < 1/e", "x = exp(1)"),
        ("given x in [0, 9]; show (x^2 - 5)^2 >= 1e-30", "x = sqrt(5)"),
        ("given x in [1, 2]; given y in real; assume y = exp(x) + sin(x); show y > 4", "x = 1, y = exp(1) + sin(1)"),
        # Sizes far past the small ones.
        ("given n in size; given x in [0, 1]^n; show norm(x) <= 11", "n = 122, x = ones(122)"),
        ("given n in size; given p in simplex(n); show dot(p, p) >= 1/20", "n = 21, p = ones(21)/21"),
        ("given q in [0, 1]; given k in nat; show orbit(q, k) <= 30", "q = 1, k = 31"),
        ("given n in nat; show prime(n^2 + n + 17)", "n = 16"),
        ("given n in 2..inf; assume mod(2^n - 2, n) = 0; show prime(n)", "n = 341"),
        # Where floats cancel or overflow.
        ("given x in {900}; show softplus(x) <= x", "x = 900"),
        ("show log(1 + exp(-70)) <= 0", ""),
        # Matrices, derivatives and functions.
        (
            "given n in size; given P in {0, 1}^(n, n); assume P is orthogonal; show det(P) = 1",
            "n = 2, P = [[0, 1], [1, 0]]",
        ),
        ("given n in size; given x in real^n; show opnorm(jacobian(softmax, x)) <= 1/4", "n = 2, x = [0, 0]"),
        (
            "given L in size; given W in 1..L -> [0, 1]^(1, 1); show sum(W(l)[1, 1] for l in 1..L) <= 2",
            "L = 3, W = k => [[1]]",
        ),
    ],
)
def test_finds_the_simplest_counterexample(text, witness):
    found = run(searching(text))
    assert (found.verdict, written(found)) == ("refuted", witness)
    assert verify(found.certified.certificate).verdict == "refuted"


@pytest.mark.parametrize(
    "text",
    [
        "given x, y in real; assume x^2 + y^2 = 3 and x*y = 1; show x + y < 2",
        "given x, y, z in real; assume abs(x^2 + y^2 - 7) <= 1e-6 and abs(x*y*z - 5) <= 1e-6; show x <= y",
        "given n in size; given x in real^n; assume sum(x) = 0 and norm(x) = 1; show max(x) <= 0.9",
        "given n in size; given A, B in real^(n, n); assume B is psd and (A - B) is psd; show (A @ A - B @ B) is psd",
        "given n in size; given A, B in real^(n, n); show rank(A @ B) = rank(B @ A)",
        "given n in size; given a in [0, inf)^n; show sum(mean(a[1..m])^2 for m in 1..n) <= 2.1 * norm(a)^2",
        "given x, y in real; assume exp(x) + x = y^3 + 2 and y > 1/2; show x > 1",
        "given x in [1, inf); show x^0.02 <= 3 + log(x)",
        "given a in nat -> [0, inf); assume forall k in nat: a(k + 1) <= a(k); show a(3) < a(0) or a(0) = 0",
        "given f in real -> real; given x in real; show f(x + 1) = f(x) + f(1)",
    ],
)
def test_finds_a_counterexample_that_fits_on_a_line(text):
    found = run(searching(text))
    assert found.verdict == "refuted" and len(written(found)) <= 100


@pytest.mark.parametrize(
    ("text", "witness", "culprit"),
    [
        ("given x in [0, inf); show 1/(x^2 - x - 1) != 0", "x = (1 + sqrt(5))/2", "1 / (x^2 - x - 1)"),
        ("given x in real; show 1/(exp(2*x + 1) - 7) != 0", "x = (log(7) - 1)/2", "1 / (exp(2 * x + 1) - 7)"),
        ("given x in [1, 2]; show tan(x)^2 >= 0", "x = pi/2", "tan(x)"),
        ("given x in real; assume 1/(x - 3) > 0; assume x > 4; given y in real; show y^2 >= 0", "x = 3", "1 / (x - 3)"),
        ("given n in size; given x in real^n; show x[2]^2 >= 0", "n = 1, x = [0]", "x[2]"),
    ],
)
def test_finds_an_input_without_a_value(text, witness, culprit):
    found = run(searching(text))
    assert (found.verdict, written(found), show(found.evaluations[-1].culprit)) == ("ill-defined", witness, culprit)
    assert found.evaluations[-1].holds is None


@pytest.mark.parametrize(
    "text",
    [
        "given x in real; assume x != 0; show exp(x) > 1 + x",
        "given n in 2..inf; given x in real^n; show softmax(x)[1] < 1",
        "given x, y in (0, inf); show log(x * y) = log(x) + log(y)",
    ],
)
def test_rounding_refutes_nothing(text):
    search = searching(text)
    assert run(search) is None and search.assumptions_met and "suspect" not in search.learned


def test_shows_each_clause_at_the_witness():
    found = run(searching("given x in real; let y = x / 2; assume y >= 1; show exp(y) <= x; witness x = 2"))
    shown = [(e.role, e.holds, [(show(r.term), r.value, r.exact) for r in e.readings]) for e in found.evaluations]
    assert shown == [
        ("let", True, [("y", "1", True)]),
        ("assume", True, [("y", "1", True)]),
        ("show", False, [("exp(y)", "2.71828", False), ("x", "2", True)]),
    ]


def test_shows_enough_digits_to_tell_the_sides_apart():
    left, right = run(searching("show exp(1e-8) <= 1 + sin(1e-8)")).evaluations[0].readings
    assert left.value != right.value


@pytest.mark.parametrize(
    ("values", "failure"),
    [
        ("x = 7, y = 0", "its value is outside the domain in `x in [0, 5]`"),
        ("x = 1, y = 2", "it misses the assumption `y <= x`"),
        ("x = 1, y = 1", "the conclusion `x * y <= 4` holds at it"),
        ("x = [1], y = 1", "it does not fit the claim: expected a number, but this is a vector"),
        ("x = 1", "no values of y were found that complete it"),
    ],
)
def test_a_failed_witness_is_explained_and_the_search_goes_on(values, failure):
    search = searching(f"given x, y in [0, 5]; assume y <= x; show x * y <= 4; witness {values}")
    assert run(search).verdict == "refuted" and search.witness_failure == failure


@pytest.mark.parametrize("values", ["x = orbit(2, 3)", "x = orbit(2, 3), y = 1"])
def test_a_witness_may_use_a_definition_that_the_statement_does_not(values):
    found = run(searching(f"given x, y in real; show x != 7; witness {values}"))
    assert found.witness["x"] == "orbit(2, 3)" and verify(found.certified.certificate).verdict == "refuted"


def test_a_supremum_of_zero_over_two_variables_is_guessed():
    found = run(searching("given c in [0, 2]; show sup(0 for x in [0, 1] for y in [0, 1] if abs(x - y) <= c) < c"))
    assert written(found) == "c = 0"


def test_pieces_are_counted_in_floats():
    spline = "x => a*x + c*relu(x - s) + d*relu(x - t)"
    text = f"given a, c, d in real; given s, t in (-1, 1); show pieces(x => abs(({spline})(x)), -1, 1) <= 4"
    assert run(searching(text)).verdict == "refuted"


def test_a_partial_witness_is_completed():
    search = searching("given n in size; given x in real^n; given c in nat; show sum(x) > c; witness x = [1, 1/2, 1/2]")
    assert written(run(search)) == "n = 3, x = [1, 1/2, 1/2], c = 2" and not search.witness_failure


def test_a_template_is_searched_and_filled_in():
    search = searching("given f in real -> real; assume f(0) = 0 and f(1) = 1; show f(2) != 8")
    found = search.among({"f": Template("x => a * x^p + b", {"a": "real", "b": "real", "p": "1..5"})}, Budget.of(60, 1))
    assert found.witness == {"f": "x => x^3"}


def test_says_what_it_learned():
    search = searching("given n in size; given x in real^n; show norm(x, 1) <= 1.01 * sqrt(n) * norm(x)")
    assert run(search, efforts=1) is None
    assert search.learned["search"].endswith("that meet the assumptions, with n up to 5.")
    assert "relative gap of 0.005" in search.learned["closest"]


def test_says_when_no_input_met_the_assumptions():
    search = searching("given x in real; assume exp(-x^2) <= 0; show x = 1")
    assert run(search, efforts=1) is None and not search.assumptions_met
    assert search.learned["samples"].startswith("None of the")


def test_a_run_repeats_and_a_spent_budget_stops_it():
    text = "given a, b, c in (0, 9); show a^2 + b^3 + c >= 2.9 * a * b * sqrt(c)"
    assert run(searching(text)).witness == run(searching(text)).witness
    assert searching(text).run(Budget.of(0, 2)) is None


@pytest.mark.parametrize(
    ("hypotheses", "met"),
    [
        ("given x in real; given y in [x, x]", True),
        ("given x in real; assume forall t in real: t^2 + x > 0", True),
        ("given x in [50, 90]; assume sigmoid(x) = 1", False),
        ("given x in real; assume forall t in real: (t^2 - 2)^2 > x^2", False),
    ],
)
def test_ties_and_guesses_meet_the_assumptions_only_by_proof(hypotheses, met):
    search = searching(f"{hypotheses}; show x^2 >= 0")
    assert run(search, efforts=1) is None
    search.look_for_example(Budget.of(2, 1))
    assert search.assumptions_met is met


def test_what_has_a_meaning_only_at_literal_sizes_is_searched_there():
    found = run(searching("given n in size; show count((exists x in real: s[1] * x > 0) for s in {-1, 1}^n) <= 3"))
    assert found.witness == {"n": "2"}


@pytest.mark.parametrize(
    ("clauses", "witness"),
    [
        ("given t in [0, 1]\nshow t^2 + t <= t", {"t": "1"}),
        ("given x, y in real\nshow x^2 >= x", {"x": "1/2", "y": "0"}),
        ("given x in real\nshow x^2 >= 0", None),
        ("given x in real\nshow x <= 1000", None),  # The search may have a rounder one.
        ("given x in real\nshow 1 / x != 1", None),  # It may be ill-defined.
        ("given x in real\nshow exp(x) <= 1", None),
    ],
)
def test_only_a_plain_model_of_polynomials_is_taken_at_once(clauses, witness):
    problem = parse_problem(f"claim c\n{clauses}")
    found = Search(problem, lower(problem)).at_once(Budget.of(1))
    assert (found and found.witness) == witness
