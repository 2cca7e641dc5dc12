"""The rules for sets and norms of functions, their axioms, and the search for sets and functions."""

import pytest

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.kernel import Rejected, library
from lemmacheck.checkers.kernel.coordinates import coordinates, unflattened
from lemmacheck.checkers.proving import prove
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import TRUE, function, num
from lemmacheck.claims.lowering.statement import lower
from lemmacheck.claims.syntax.grammar import room_to_recurse
from lemmacheck.claims.syntax.reading import parse_problem
from lemmacheck.counterexamples.search import Counterexample, Search
from lemmacheck.counterexamples.witness.confirming import confirm

MAPS = "given d in size, f, g in [0, 1]^d -> real; assume f is measurable and g is measurable"
SETS = "given T in subsets(real), S in subsets(T), r in (0, inf)"

#: The clauses, with a hole for a part that makes them true and one that makes them false.
CASES = {
    "at each point": (
        f"{MAPS}; show sup_norm(f + g, [0, 1]^d) <= #",
        "sup_norm(f, [0, 1]^d) + sup_norm(g, [0, 1]^d)",
        "1",
    ),
    "hoelder": ("given f in [0, 4] -> real; assume f is holder(1/2, 1); show modulus(f, 4, [0, 4]) <= #", "2", "1"),
    "boxes": ("given d in size; show measure([0, 2]^d) = #", "2^d", "2"),
    "union bound": ("given d in size; show measure({x in [0, 1]^d: exists i in 1..d: x[i] < 1/9}) <= #", "d/9", "1/9"),
    "nested norms": (f"{MAPS}; show lp_norm(f, 2, [0, 1]^d) <= lp_norm(f, #, [0, 1]^d)", "3", "1"),
    "grids": ("given r in (0, inf); show covering([0, 1], r, 2) <= #(1/(2*r))", "ceil", "floor"),
    "subsets": (f"{SETS}; show covering(S, #, 2) <= covering(T, r, 2)", "2*r", "r/2"),
}


def problem(clauses):
    return parse_problem("\n".join(["lemma it", *clauses.split("; ")]))


@pytest.mark.parametrize("method", CASES)
def test_the_true_claim_is_proved(method):
    clauses, true, _ = CASES[method]
    with room_to_recurse():
        assert prove(lower(problem(clauses.replace("#", true))).proved(), Budget.of(60, 0))


@pytest.mark.parametrize("method", CASES)
def test_the_false_claim_is_refuted(method):
    clauses, _, false = CASES[method]
    twin = problem(clauses.replace("#", false))
    with room_to_recurse():
        assert Search(twin, lower(twin)).run(Budget.of(60, 0)).verdict == "refuted"


def test_a_spike_is_found():
    wanted = problem(
        "given f in [0, 1] -> real; assume f is continuous and f(1/2) = 1; assume lp_norm(f, 2, [0, 1]) <= 1/100; "
        "show false"
    )
    assert "relu" in Search(wanted, lower(wanted)).run(Budget.of(60, 0)).witness["f"]


BOX, WIDE = "x => indicator(0 <= x[1] <= 1)", "x => 0 <= x[1] <= 4"


@pytest.mark.parametrize(
    ("name", "right", "wrong", "witness"),
    [
        ("lebesgue_everywhere", "P(x)", "not P(x)", {"P": "x => false"}),
        ("lebesgue_measurable", "show f is", "show f is not", {"f": BOX}),
        ("lebesgue_continuous", "f is measurable on", "f is integrable on", {"D": "t => true", "f": "x => 1"}),
        ("lebesgue_composition", "is measurable on", "is integrable on", {"f": "t => 1", "g": "x => 0"}),
        ("lebesgue_zero", "x => 0", "x => 1", {}),
        ("lebesgue_linear", "+ b * whole", "- b * whole", {"f": BOX, "g": BOX, "a": "1", "b": "1"}),
        (
            "lebesgue_finite_sum",
            "= sum(v(k)",
            "= sum(2 * v(k)",
            {"f": f"k => {BOX}", "v": "k => 1", "low": "1", "high": "1"},
        ),
        ("lebesgue_monotone", "f(x) <= g(x)", "g(x) <= f(x)", {"f": BOX, "g": "x => 0"}),
        ("lebesgue_dominated", "abs(f(x))", "f(x)", {"f": "x => -1", "g": "x => 0"}),
        (
            "lebesgue_minkowski",
            "<= a * p_size",
            "<= p_size",
            {"D": WIDE, "f": "x => 1", "g": "x => 0", "a": "2", "b": "0", "p": "1"},
        ),
        ("lebesgue_nested", "1 / p - 1 / q", "1 / q - 1 / p", {"D": WIDE, "f": "x => 1", "p": "1", "q": "2"}),
        ("measure_of_product", "prod(m(i)", "prod(2 * m(i)", {"A": "i => t => 0 <= t <= 1", "m": "i => 1"}),
        ("measure_of_matrix_power", "m * n", "m + n", {"m": "1", "n": "1", "A": "t => 0 <= t <= 2", "v": "2"}),
        ("cover_by_volume", "1 + 2 * R", "2 * R", {"p": "2", "R": "0", "eps": "1", "S": "{[0]}"}),
        ("ball_needs_balls", "R / eps", "2 * R / eps", {"p": "2", "R": "1", "eps": "1"}),
        ("cube_needs_cubes", "(2 * eps)", "eps", {"a": "0", "b": "2", "eps": "1"}),
    ],
)
def test_a_slip_in_an_axiom_is_refuted(name, right, wrong, witness):
    text = library.problems()[name].text
    assert right in text
    slipped = parse_problem(text.replace(right, wrong))
    with room_to_recurse():
        values = {given: witness.get(given, "1") for given in lower(slipped).givens}
        assert isinstance(confirm(slipped, values, Budget.of(60, 0), "refuted"), Counterexample)


def test_coordinates_are_only_for_lebesgues_notions():
    with pytest.raises(Rejected):
        coordinates(TRUE)


def test_a_matrix_is_read_row_by_row_and_is_zero_outside_its_shape():
    matrix = unflattened([num(2), num(3)], function([INT], lambda k: k))
    assert [[matrix(i, j).data for j in range(1, 5)] for i in range(1, 4)] == [[1, 2, 3, 0], [4, 5, 6, 0], [0] * 4]
