"""`groups(n)` is every group table. One of each group stands for them only where the numbering cannot matter."""

import random

import pytest
from structure_tools import outcome, truth

from lemmacheck.claims.errors import InputError
from lemmacheck.claims.lowering import statement
from lemmacheck.claims.syntax.reading import parse_problem
from lemmacheck.claims.theories.groups import numberings

POWER = "def power(G, g, k) = if k = 0 then 1 else compose(G, g, power(G, g, k - 1))"


def is_blind(clauses):
    return statement.is_blind_to_numbering(parse_problem(f"{POWER}\nclaim c\n" + clauses.replace(";", "\n")))


def test_the_tables_of_each_order_are_counted():
    assert [len(numberings(order)) for order in range(1, 8)] == [1, 1, 1, 4, 6, 80, 120]


@pytest.mark.parametrize(
    "clauses",
    [
        "show G is abelian",
        "show G = transpose(G)",
        "given g in 2..8; show compose(G, g, inverse(G, g)) = 1 and G[1, g] = g",
        "show count(compose(G, g, g) = 1 for g in 1..order(G)) >= 2",
        "given g in 1..8; show power(G, g, 8) = 1",
        "given x in real^8; show sum(x[G[g, h]] for g, h in 1..8) = 8 * sum(x)",
        "given x in real^8; given A in real^(8, 8); show det(A) = x[1] or rank(A) < dot(x, A @ x) + x[G[1, 1]]",
        "given x in real^8; show fourier_power(G, x)[1] <= norm(x)^2 and max(fourier_opnorm(G, x)) >= 0",
        "show irrep_dims(G)[2] = 1",
        "given f in int -> real; show forall g, h in 1..8: f(compose(G, g, h)) = f(g) * f(h)",
        "show exists H in groups(8): sum(irrep_dims(H)) = sum(irrep_dims(G))",
        "show count(H is abelian for H in groups(8)) = 3",
    ],
)
def test_statements_that_ignore_the_numbering(clauses):
    assert is_blind(f"given G in groups(8); {clauses}")


@pytest.mark.parametrize(
    "clauses",
    [
        "show compose(G, 2, 2) != 4",
        "show G = cyclic(8)",
        "show exists H in groups(8): H = G",
        "given g, h in 1..8; show compose(G, g, h) <= g + h",
        "given g, h in 1..8; assume g < h; show compose(G, g, h) != 1",
        "given g in 1..4; show inverse(G, g) <= 8",
        "given g in 1..8; show inverse(G, g) != 8",
        "given g in 1..8; show inverse(G, g) >= 3",
        "show sum(indicator(G[g, g] = 1) for g in 1..4) >= 1",
        "given g in 1..8; show power(G, g, g) = 1",
        "given x in real^8; show fourier_power(G, x)[2] = 0",
        "given x in real^8; given g in 1..8; show fourier_power(G, x)[g] = x[g]",
        "show fourier_power(G, [1, 1, 0, 0, 0, 0, 0, 0])[1] = 0",
        "given t in real; show compose(G, floor(t), 1) = 1",
        "given g in 1..8; show exists H in groups(8): compose(H, g, g) = 1",
        "given x in real^8; show forall H in groups(8): fourier_power(H, x)[1] = x[1]",
        "show sum(x[G[2, 2]] for x in {0, 1}^8) = 128",
        "show trace(G) >= 8",
    ],
)
def test_statements_that_may_depend_on_it(clauses):
    assert not is_blind(f"given G in groups(8); {clauses}")


@pytest.mark.parametrize(
    ("clauses", "verdict"),
    [
        ("given G in groups(4); show compose(G, 2, 2) != 4", "refuted"),
        ("given G in groups(4); show compose(G, 2, 2) != 2", "proved"),
        ("given G in groups(4); show exists H in groups(4): H = G", "proved"),
        ("show exists G in groups(4): compose(G, 2, 2) = 4", "proved"),
        ("show exists G in groups(6): G = direct_product(cyclic(3), cyclic(2))", "proved"),
    ],
)
def test_a_statement_that_depends_on_it_is_about_every_table(clauses, verdict):
    assert outcome(clauses).verdict == verdict


def test_a_count_that_depends_on_it_is_refused():
    with pytest.raises(InputError, match="over the groups or over all their tables"):
        truth("count(G[2, 2] = 1 for G in groups(4)) = 1")


def test_a_random_statement_that_passes_for_blind_is_the_same_at_every_numbering():
    rng, blind = random.Random(0), 0

    def element(depth):
        if depth and rng.random() < 0.6:
            a, b = element(depth - 1), element(depth - 1)
            return rng.choice([f"G[{a}, {b}]", f"inverse(G, {a})", f"(if {a} = 1 then {b} else g)", f"min({a}, {b})"])
        return rng.choice("ggghhh1124")

    for _ in range(50):
        outer, inner = rng.choices(["1..4"] * 4 + ["2..4", "2..4", "3..4", "1..3"], k=2)
        holds = f"{element(2)} {rng.choice(['=', '=', '!=', '<=', '<', '>=', '>'])} {element(1)}"
        number = f"sum(count({holds} for h in {inner})^2 for g in {outer})"
        if is_blind(f"given G in groups(4); show {number} = 0"):
            blind += 1
            cyclic = [name for name in numberings(4) if "direct" not in name]
            assert truth(" = ".join(f"(G => {number})({table})" for table in cyclic)), number
    assert blind >= 10
