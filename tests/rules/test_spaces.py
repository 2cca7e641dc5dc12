"""The rules for sets and norms of functions, and the search for sets and functions."""

import pytest

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.kernel import Rejected
from lemmacheck.checkers.kernel.coordinates import coordinates, unflattened
from lemmacheck.checkers.proving import prove
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import TRUE, function, num
from lemmacheck.claims.lowering.statement import lower
from lemmacheck.claims.syntax.grammar import room_to_recurse
from lemmacheck.claims.syntax.reading import parse_problem
from lemmacheck.counterexamples.search import Search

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


def test_coordinates_are_only_for_lebesgues_notions():
    with pytest.raises(Rejected):
        coordinates(TRUE)


def test_a_matrix_is_read_row_by_row_and_is_zero_outside_its_shape():
    matrix = unflattened([num(2), num(3)], function([INT], lambda k: k))
    assert [[matrix(i, j).data for j in range(1, 5)] for i in range(1, 4)] == [[1, 2, 3, 0], [4, 5, 6, 0], [0] * 4]
