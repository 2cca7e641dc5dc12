"""The search without a prover: what survives the sieve, and in which order."""

import math
from collections import deque

import pytest

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.numeric.evaluator import quietly
from lemmacheck.claims.syntax.printing import show, show_claim
from lemmacheck.claims.syntax.reading import parse_problem
from lemmacheck.counterexamples.repairs.constants import named
from lemmacheck.counterexamples.repairs.detours import through_two_norms
from lemmacheck.counterexamples.repairs.restrictions import guards, restrictions
from lemmacheck.counterexamples.repairs.search import RepairSearch
from lemmacheck.counterexamples.repairs.sieve import Sieve
from lemmacheck.counterexamples.repairs.slips import slips, thresholds
from lemmacheck.counterexamples.repairs.variants import Hole, Variant


def problem(text):
    return parse_problem("\n".join(["claim c", *text.split("; ")]))


def variants(text):
    base = Variant(problem(text).claim.clauses)
    return [*slips(base), *thresholds(base), *restrictions(base), *guards(base)]


def survivors(text, witness, dearest=3.0, is_refuted=True):
    search = RepairSearch(problem(text), witness, is_refuted, prove=None)
    pending = deque(sorted((v for v in variants(text) if v.cost <= dearest), key=lambda v: v.cost))
    search._sift(search._original, pending, Budget.of(600))
    for candidate in search._candidates:
        pasted = parse_problem(show_claim(candidate.problem.claim))
        assert pasted.claim.clauses == candidate.survivor.variant.clauses
    return [str(candidate.survivor.variant.changes[0]) for candidate in search._candidates]


@pytest.mark.parametrize(
    ("text", "change"),
    [
        ("given x in real; show floor(x) >= x", "floor(x) becomes ceil(x)"),
        ("given x in real^3; show sum(x) <= norm(x)", "norm(x) becomes norm(x, 1)"),
        ("given A, B in real^(2, 2); show A @ B = A", "A @ B becomes B @ A"),
        ("given A in real^(2, 2); show softmax_cols(A) >= A", "softmax_cols(A) becomes softmax_rows(A)"),
        ("given n in size; show sum(k for k in 1..n) < n", "sum(k for k in 1..n) becomes sum(k for k in 0..n)"),
        ("given x, y in real; show x + y < x", "x + y becomes x - y"),
        ("given x in real; show x^2 > 0", "x^2 > 0 becomes x^2 >= 0"),
        ("given x in [0, 1]; show x^2 < 1", "x in [0, 1] becomes x in [0, 1)"),
        ("given n in size; show log(n) > 0", "also assume n >= 2"),
        ("given x in real; show log(1 + x) <= x", "also assume 1 + x > 0"),
        ("given d, g in (0, 1); assume g <= d; show sqrt(g) <= d / 2", "g <= d becomes g <= d^2 / 4"),
        (
            "given p in [1, 9]; given f in [0, 1] -> real; assume f is integrable; show f is lp(2)",
            "f is integrable becomes f is lp(p)",
        ),
    ],
)
def test_each_kind_of_edit_is_made(text, change):
    assert change in [str(variant.changes[0]) for variant in variants(text) if not variant.hole]


@pytest.mark.parametrize(
    ("text", "witness", "best"),
    [
        ("given x in real; show x * (1 - x) <= 1/5", {"x": "1/2"}, "1/5 becomes 1/4"),
        ("given x in real; show sin(x) + cos(x) <= 1.41", {"x": "pi/4"}, "1.41 becomes sqrt(2)"),
        ("given x in real; show softplus(x) - relu(x) <= 0.6", {"x": "0"}, "0.6 becomes log(2)"),
        (
            "given p in simplex(3); show frobenius(diag(p) - outer(p, p)) <= sqrt(2) / 3",
            {"p": "[1/2, 1/2, 0]"},
            "sqrt(2) / 3 becomes 1/2",
        ),
        ("given x in real; show cosh(x) <= exp(0.499 * x^2)", {"x": "1/20"}, "0.499 * x^2 becomes x^2 / 2"),
    ],
)
def test_the_sharpest_constant_comes_first(text, witness, best):
    assert survivors(text, witness, dearest=0.9)[0] == best


def test_a_factor_in_a_size_may_become_a_constant():
    text = "given C in size; given x, y in real^C; show norm(softmax(x) - softmax(y)) <= sqrt(C - 1) / C * norm(x - y)"
    search = RepairSearch(problem(text), {"C": "4", "x": "[0, 0, 3, 4]", "y": "[0, 0, 4, 3]"}, True, prove=None)
    search._sift(search._original, deque(v for v in variants(text) if v.hole and v.cost <= 0.9), Budget.of(600))
    best = search._candidates[0].survivor
    assert str(best.variant.changes[0]) == "sqrt(C - 1) / C * norm(x - y) becomes norm(x - y) / 2"
    assert best.is_testable


def test_a_factor_may_depend_on_a_size():
    found = survivors("given n in size; given x in real^n; show sum(x) <= norm(x)", {"n": "2", "x": "[1, 1]"}, 1.4)
    assert "norm(x) becomes sqrt(n) * norm(x)" in found
    assert not any(change.startswith(f"norm(x) becomes {k} *") for change in found for k in (2, 3))


def test_a_bound_is_not_swamped_by_what_is_added():
    found = survivors("given N in size; given x in [0, 1]; show x / N <= 1 / (2 * N)", {"N": "1", "x": "1"}, 1.4)
    assert "2 * N becomes N" in found
    assert "1 / (2 * N) becomes 1 / (2 * N) + 1" not in found


def test_the_assumptions_still_matter():
    found = survivors("given x, eps in (0, 1); assume x <= 2 * eps; show x^2 <= eps", {"x": "3/4", "eps": "1/2"}, 2.3)
    assert "x^2 <= eps becomes x^2 <= 2 * eps" in found
    assert "x^2 <= eps becomes x^2 <= 1 / eps" not in found


def test_a_claim_about_graphs_is_sifted_by_its_witness():
    found = survivors("given n in size; given A in graphs(n); show cliques(A, 1) < n", {"n": "3", "A": "cycle(3)"}, 0.7)
    assert found == ["cliques(A, 1) < n becomes cliques(A, 1) <= n"]


def test_no_size_or_domain_collapses():
    found = survivors("given n in size; given x in [0, 1]; show n * x^2 <= x^2", {"n": "2", "x": "1"})
    assert found
    assert not [change for change in found if change.startswith(("also assume n <=", "also assume x", "x in"))]


def test_the_conclusion_is_not_assumed():
    found = survivors("given a, b in real; show a <= b", {"a": "1", "b": "0"})
    assert not [change for change in found if "assume" in change or " in " in change]


def test_a_norm_is_not_negated_to_fit_under_its_bound():
    text = "given C in size; given p in simplex(C); show frobenius(diag(p) - outer(p, p)) <= sqrt(C - 1) / C"
    (negated,) = (variant for variant in variants(text) if "becomes -frobenius" in str(variant.changes[0]))
    with quietly():
        assert Sieve(problem(text), {"C": "3", "p": "[1/2, 1/2, 0]"}, is_refutation=True).survivor(negated, []) is None


def test_no_side_is_compared_with_itself():
    witness = {"A": "[[0, 1], [0, 0]]", "B": "[[0, 0], [1, 0]]"}
    assert "B @ A becomes A @ B" not in survivors("given A, B in real^(2, 2); show A @ B = B @ A", witness, 1.3)


def test_a_bound_that_is_never_close_is_no_repair():
    found = survivors("given x in (0, 1); show x >= 1 + x^2", {"x": "1/2"}, 1.3)
    assert "1 + x^2 becomes x^2" in found
    assert "1 + x^2 becomes -(1 + x^2)" not in found


@pytest.mark.parametrize(
    ("edge", "direction", "first"),
    [(0.49999, 1, "1/2"), (1 / 180, -1, "1/180"), (math.pi / 4, 1, "pi / 4"), (1.128904, 1, "1.13"), (3, -1, "3")],
)
def test_constants_are_named_on_the_safe_side(edge, direction, first):
    assert show(next(named(edge, direction, Hole(1, is_factor=True)))[0]) == first


def test_the_detour_only_strengthens():
    steps = through_two_norms(problem("given x, y in real^2; show norm(x, inf) <= norm(y, inf)"))
    goals = [show(step.claim.clauses[-1]) for step in steps]
    assert goals == ["show norm(x) <= norm(y, inf)", "show norm(x, inf) <= norm(x)"]
    assert not through_two_norms(problem("given x in real^2; show 1 <= norm(x, inf)"))
