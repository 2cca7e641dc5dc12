"""From a claim to its verdict, and through JSON back to the kernel."""

import json

import numpy as np
import pytest
from structure_tools import outcome

from lemmacheck.checkers.verifying import verify

WEIGHTS = (np.random.default_rng(k).integers(-4, 5, s).tolist() for k, s in enumerate([(8, 3), 8, (6, 8), 6]))
DEFINITIONS = """
def first(x) = {} @ x + {}
def net(x) = dot([1, -1, 1, -1, 1, -1], relu({} @ relu(first(x)) + {}))
def line(x) = sum(relu(x - k) * (-1)^k for k in 1..20)
def mirrored(x) = sum((relu(k - x) + x - k) * (-1)^k for k in 1..20)
def cubes(p) = [p[3] * (p[1] + p[2] * t)^3 for t in 1..4]
""".format(*WEIGHTS)


def checked(clauses):
    found = outcome(clauses, DEFINITIONS)
    assert verify(json.loads(json.dumps(found.certificate))).verdict == found.verdict
    return found


@pytest.mark.parametrize(
    "clauses",
    [
        "given n in {4, 9}; given G in groups(n); show G is abelian",
        "given G in groups(8); given g, h in 1..8; show compose(G, inverse(G, g), compose(G, g, h)) = h",
        "given n in 4..5; given G in groups(n); given x in real^n; show sum(fourier_power(G, x)) = norm(x)^2",
        "given G in groups(3); show irrep_dims(G) = ones(3)",
        "given A in graphs(6); show cliques(A, 3) + cliques(1 - eye(6) - A, 3) >= 2",
        "given A, B in graphs(5); assume wl_equivalent(A, B, 1); show isomorphic(A, B)",
        "given A in graphs(4); assume A is connected; show sum(A[2]) >= 1",
        "given A in graphs(3); given t in [0, 1]; show t * cliques(A, 2) <= 3",
        "show exists A in graphs(5): A is regular and cliques(A, 2) = 5",
        'given w in {1, 2}^4; show accepts(regex("(a|b)*a", "ab"), w) iff w[4] = 1',
        "given x in [-1, 1]^3; show net(x) <= -4",
        "given x in real; show line(x) = mirrored(x)",
        "given x in real; assume abs(x) <= 30; show line(x) >= -10",
        "given p in real^3; show rank(jacobian(cubes, p)) <= 2",
        "given a in (0, 1); show rank([[1, a], [a, 1]]) = 2",
        "given c in real^5; show exists x in [-1, 1]: abs(x^5 - sum(c[k] * x^(k - 1) for k in 1..5)) >= 1/16",
        "given s in {-1, 1}^2; show exists w, b in real: s[1] * (w + b) > 0 and s[2] * (2 * w + b) > 0",
    ],
)
def test_proved(clauses):
    found = checked(clauses)
    assert (found.verdict, found.assumptions_met) == ("proved", True)


@pytest.mark.parametrize(
    ("clauses", "witness"),
    [
        ("given n in size; given G in groups(n); show G is abelian", {"n": "6", "G": "dihedral(3)"}),
        ("given G in groups(18); show G is abelian", {"G": "dihedral(9)"}),
        ("given G in groups(6); given x in real^6; show fourier_power(G, x)[1] = 0", {"G": "cyclic(6)"}),
        ("given A in graphs(5); show cliques(A, 3) + cliques(1 - eye(5) - A, 3) > 0", {"A": "cycle(5)"}),
        ("given A, B in graphs(9); assume wl_equivalent(A, B, 1); show isomorphic(A, B)", {"A": "cycle(9)"}),
        ("given A in graphs(3); show A[2, 3] <= A[1, 2] + A[1, 3]", {"A": "disjoint_union(complete(1), complete(2))"}),
        ("given x in [-1, 1]^3; show net(x) <= -6", {}),
        ("given x in real; show line(x) = mirrored(x) + relu(x - 1000)", {}),
    ],
)
def test_refuted(clauses, witness):
    found = checked(clauses)
    assert found.verdict == "refuted"
    assert witness.items() <= found.witness.items()


def test_an_element_out_of_range_is_found():
    assert checked("given G in groups(4); given g in 1..5; show inverse(G, g) >= 1").witness["g"] == "5"


def test_any_table_of_the_order_serves_as_a_witness():
    table = "direct_product(cyclic(3), cyclic(2))"
    assert checked(f"given G in groups(6); show not (G is abelian); witness G = {table}").witness == {"G": table}
