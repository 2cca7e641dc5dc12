"""Each rule, on what it must accept and on what it must reject."""

import random
from fractions import Fraction

import pytest
from structure_tools import statement, truth

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.engine.solver import solve
from lemmacheck.checkers.kernel import Rejected, piecewise, ranks, structures
from lemmacheck.checkers.kernel.evaluation import decide
from lemmacheck.claims.core.signature import BOOL, INT, REAL
from lemmacheck.claims.core.terms import (
    ONE,
    ZERO,
    absolute,
    add,
    eq,
    ite,
    le,
    lt,
    make,
    maximum,
    minimum,
    ne,
    num,
    substitute,
    var,
)
from lemmacheck.claims.theories.graphs import RELATION

x, y = var("x"), var("y")
A, B = var("A", RELATION), var("B", RELATION)
UNIT = piecewise.SCALE


def claim(clauses):
    return statement(clauses).as_lemma


def relu(term):
    return maximum(term, ZERO)


@pytest.mark.parametrize(
    ("proposition", "invariant"),
    [
        ("trace(A @ A @ A) = 6 * cliques(A, 3)", True),
        ("cliques(1 - eye(4) - A, 2) + count(A[i, j] = 1 for i in 1..4 for j in i + 1..4) = 6", True),
        ("rank(A) != 1 or A is regular", True),
        ("A[1, 2] <= A[3, 4]", False),
        ("sum(A[1]) + sum(A[2]) >= 0", False),
        ("A[1, 2] + A[2, 3] + A[3, 4] + A[1, 4] <= 4", False),
        ("cliques(hadamard(A, path(4)), 2) <= 3", False),
        ("A[1..3, 1..3] is connected", False),
        ("det(A + diag([1, 2, 3, 4])) != 0", False),
    ],
)
def test_only_what_ignores_the_numbering_is_checked_up_to_isomorphism(proposition, invariant):
    codes = structures.sufficient_codes(claim(f"given A in graphs(4); show {proposition}"), A, 4)
    assert len(codes) == (11 if invariant else 64)


@pytest.mark.parametrize(
    ("clauses", "variables", "orders"),
    [
        ("given A in graphs(4); show A[3, 4] <= A[1, 2]", [A], [4]),
        ("given A, B in graphs(3); assume isomorphic(A, B); show A = B", [A, B], [3, 3]),
        ("given A, B in graphs(3); show isomorphic(A, B)", [A, B], [3, 3]),
        ("given A in graphs(3); show cliques(A, 3) = 0", [A], [3]),
        ("given A in graphs(3); show cliques(A, 3) <= 1", [A, A], [3, 3]),
        ("given A in graphs(3); show cliques(A, 3) <= 1", [A], [0]),
        ("given A in graphs(3); show cliques(A, 3) <= 1", [A], [9]),
        ("given A in graphs(3); show cliques(A, 3) <= 1", [x], [3]),
    ],
)
def test_graph_cases_rejects(clauses, variables, orders):
    with pytest.raises(Rejected):
        structures.graph_cases(claim(clauses), variables, orders)


def test_too_small_an_order_leaves_the_cases_open():
    formula = claim("given A in graphs(4); show cliques(A, 2) <= 3")
    assert structures.graph_cases(formula, [A], [3]).formula is not formula
    assert len(structures.open_cases(formula, (A,), (3,))) > 0


@pytest.mark.parametrize(
    "term",
    [
        make("theory", num(3), data=("group_count", BOOL)),
        eq(make("theory", num(Fraction(9, 2)), data=("group_count", INT)), 2),
        eq(make("theory", num(4), num(4), data=("group_count", INT)), 2),
        eq(make("theory", num(16), data=("group_count", INT)), 14),
        eq(make("theory", data=("unheard", REAL)), 0),
    ],
)
def test_a_misused_operation_has_no_known_value(term):
    assert decide(term) is None
    assert "theory" in repr(structures.writing_out(term).formula)


#: On [-1, 1], relu(x) is at most 1. Variable 1 is x and variable 2 its relu.
BOX = [le(-1, x), le(x, 1)]
BOUNDS = [("bound", 2, 1, -UNIT, ()), ("bound", 2, -1, UNIT, ())]
CONFLICT = ("conflict", (("margin", 2, UNIT),))


def test_branching_accepts():
    assert piecewise.branching([*BOX, le(2, relu(x))], [*BOUNDS, CONFLICT])
    assert piecewise.branching([*BOX, le(2, relu(x))], [("split", 2, 0), CONFLICT, CONFLICT])


@pytest.mark.parametrize(
    ("last", "steps"),
    [
        (le(1, relu(x)), [*BOUNDS, CONFLICT]),
        (le(2, relu(x)), [CONFLICT]),
        (le(2, relu(x)), BOUNDS),
        (le(2, relu(x)), []),
        (le(2, relu(x)), [*BOUNDS, CONFLICT, CONFLICT]),
        (le(1, relu(x)), [("split", 2, 0), CONFLICT]),
        (le(1, relu(x)), [("bound", 2, -1, 0, ()), CONFLICT]),
        (le(1, relu(x)), [("bound", 2, 0, 0, ()), CONFLICT]),
        (le(1, relu(x)), [("split", 0, 0), CONFLICT, CONFLICT]),
        (le(-2, relu(x)), [*BOUNDS, ("conflict", (("margin", 2, -UNIT),))]),
        (ne(relu(x), 2), [*BOUNDS, CONFLICT]),
        (le(x, -x * x), [("conflict", (("off", 1, UNIT),))]),
        (le(2, relu(y)), [*BOUNDS, CONFLICT]),
    ],
)
def test_branching_rejects(last, steps):
    with pytest.raises(Rejected):
        piecewise.branching([*BOX, last], tuple(steps))


def test_a_jump_is_no_kink():
    piecewise.every_cell([lt(ite(lt(x, 0), 2 * x, x), minimum(x, 2 * x))])
    with pytest.raises(Rejected):
        piecewise.every_cell([eq(x, 0), eq(ite(lt(x, 0), ZERO, ONE), 1)])


@pytest.mark.parametrize("seed", range(60))
def test_every_cell_agrees_with_z3(seed):
    dice = random.Random(seed)

    def term(depth):
        if not depth:
            return add(*(dice.randint(-1, 1) * v for v in (x, y, var("z"), ONE)))
        return dice.choice([maximum, minimum, add, lambda a, b: absolute(a) - b])(term(depth - 1), term(depth - 1))

    literals = [dice.choice([le, lt, eq, eq, ne])(term(dice.randint(0, 2)), term(0)) for _ in range(4)]
    try:
        refuted = bool(piecewise.every_cell(literals))
    except Rejected:
        refuted = False
    assert refuted == (solve(literals, Budget.of(60), 10**7).status == "unsat")


def rank(matrix):
    return statement(f"given x, y in real; show rank({matrix}) <= 0").conclusion.args[0]


@pytest.mark.parametrize(
    ("matrix", "expected"),
    [
        ("[[x, x * y], [1, y]]", 1),
        ("[[x, y], [y, x]]", 2),
        ("[[x - x, 0]]", 0),
        ("[[exp(x), exp(y)], [1, 1]]", 2),
        ("[[0, x, y], [-x, 0, 1], [-y, -1, 0]]", 2),
        ("[[x, 1 / x], [x^2, x^-2]]", 2),
    ],
)
def test_generic_rank(matrix, expected):
    assert ranks.generic_rank(rank(matrix)).formula is le(rank(matrix), expected)


def test_null_vectors_must_be_null_and_count_only_when_independent():
    term = rank("[[x, y], [2 * x, 2 * y]]")
    assert ranks.null_vectors(term, [[y, -x], [x * y, -x * x], [ZERO, ZERO]]).formula is le(term, 1)
    for vectors in ([[y, x]], [[y, -x, ONE]], [[ZERO]]):
        with pytest.raises(Rejected):
            ranks.null_vectors(term, vectors)


def test_minors():
    formula = ranks.minors(rank("[[x, 1, 0], [1, y, 0], [0, 0, 1]]"), 3).formula
    assert all(decide(substitute(formula, {x: num(a), y: num(b)})) for a in range(3) for b in range(3))
    for arguments in ((x, 1), (rank("[[x]]"), 0), (rank("[[x]]"), 7)):
        with pytest.raises(Rejected):
            ranks.minors(*arguments)


@pytest.mark.parametrize(
    ("proposition", "expected"),
    [
        ("cos(pi / 7) - cos(2 * pi / 7) + cos(3 * pi / 7) = 1/2", True),
        ("cos(pi / 7) - cos(2 * pi / 7) + cos(3 * pi / 7) = 1/2 + 10^-100", False),
        ("8 * cos(pi / 9)^3 - 6 * cos(pi / 9) = 1", True),
        ("4 * e * sin(pi / 10) = e * (sqrt(5) - 1)", True),
        ("sqrt(3 + 2 * sqrt(2)) = 1 + sqrt(2)", True),
        ("sqrt(3 - 2 * sqrt(2)) = 1 - sqrt(2)", False),
        ("sqrt(3 + 2 * sqrt(2)) = 1 + sqrt(2) + 10^-100", False),
    ],
)
def test_exact_zeros(proposition, expected):
    assert truth(proposition) == expected
