from itertools import product
from math import comb

import numpy as np
import pytest
from scipy.optimize import linprog
from structure_tools import statement, truth, value

SAW = "def tent(x) = 2 * relu(x) - 4 * relu(x - 1/2)\ndef saw(k, x) = if k = 0 then x else tent(saw(k - 1, x))"
SQUARE = "[-1, -1], [1, 1]"


@pytest.mark.parametrize(
    ("function", "box", "pieces", "patterns"),
    [
        ("x => relu(x) - relu(-x)", "-1, 1", 1, 2),
        ("x => relu(x + 1) - 2 * relu(x) + relu(x - 1)", "-2, 2", 4, 4),
        ("x => relu(x)", "0, 1", 1, 1),
        ("x => relu(x)", "1, 1", 0, 0),
        ("x => max(x, 0) + abs(x - 1/2)", "-1, 1", 3, 1),
        ("x => if 1 > 2 then relu(x) else x", "-1, 1", 1, 1),
        ("x => if x > 2 then relu(x) else x", "-1, 1", 1, 2),
        ("x => 0 * relu(x)", "-1, 1", 1, 2),
        ("x => sum(0 * relu(x - i) for i in 1..20)", "0, 30", 1, 21),
        ("x => saw(4, x)", "0, 1", 16, 16),
        ("x => floor(3 * x) + leaky_relu(x - 1/2, 2)", "0, 1", 4, 1),
        ("x => [x, relu(x)]", "-1, 1", 2, 2),
        ("x => relu(x)[1]", SQUARE, 2, 4),
        ("x => relu(x[1] - relu(x[1] - x[2]))", SQUARE, 3, 4),
        ("x => relu(min(x)) + relu(min(-x))", SQUARE, 6, 3),
        ("x => max(x)", "-1, [1, 1, 1, 1]", 4, 1),
    ],
)
def test_counts(function, box, pieces, patterns):
    assert value(f"[pieces({function}, {box}), activation_regions({function}, {box})]", SAW) == [pieces, patterns]


@pytest.mark.parametrize(
    ("proposition", "expected"),
    [
        ("pieces(x => relu(x)^2, -1, 1) = 2", "undefined"),
        ("pieces(x => relu(x)^2, -1, 0) = 1", True),
        ("activation_regions(x => relu(x)^2, -1, 1) = 2", True),
        ("pieces(x => sign(x)^2, -1, 1) = 1", None),
        ("pieces(x => exp(x), 0, 1) = 1", None),
        ("activation_regions(x => relu(x^2 - 1/4), 0, 1) = 2", None),
    ],
)
def test_what_is_not_piecewise_affine(proposition, expected):
    assert truth(proposition) == expected


def test_the_function_needs_a_value_on_the_whole_box():
    assert statement("show activation_regions(x => relu(x) / x, -1, 1) = 2").stages[-1].defined.op == "forall"


@pytest.mark.parametrize(
    "clauses",
    [
        "given f in real -> real; show activation_regions(f, 0, 1) = 1",
        "show activation_regions(x => if pi > 4 then relu(x) else x, -1, 1) = 2",
        "given k in 0..2; show activation_regions(x => saw(k, x), 0, 1) = 1",
        "given a in real; show activation_regions(x => if a > 0 then relu(x) else x, -1, 1) = 2",
    ],
)
def test_relus_that_vary_are_not_counted(clauses):
    assert statement(clauses, SAW).unsupported


@pytest.mark.parametrize("dimension", [2, 3, 4])
def test_hyperplanes_in_general_position(dimension):
    rows = [[t**k for k in range(dimension)] for t in range(1, 7)]
    layer = f"x => sum(relu({rows} @ x + {[t**dimension for t in range(1, 7)]}))"
    expected = sum(comb(6, k) for k in range(dimension + 1))
    assert value(f"activation_regions({layer}, -1000, 1000 * ones({dimension}))") == expected


@pytest.mark.parametrize("seed", range(3))
def test_two_layers_agree_with_a_linear_program_for_each_pattern(seed):
    w, b, v, c = (np.random.default_rng([seed, k]).integers(-2, 3, s) for k, s in enumerate([(3, 3), 3, (3, 3), 3]))
    expected = 0
    for first, second in product(product((0, 1), repeat=3), repeat=2):
        forms = np.c_[np.r_[w, v * first @ w], np.r_[b, v * first @ b + c]]
        on, constant = np.r_[first, second], ~forms[:, :3].any(1)
        if ((forms[:, 3] > 0) == on)[constant].all():
            rows = (forms * (2 * on - 1)[:, None])[~constant]
            room = linprog([0, 0, 0, -1], np.c_[-rows[:, :3], np.ones(len(rows))], rows[:, 3], bounds=(-2, 2))
            expected += room.success and room.x[3] > 1e-9
    function = f"x => sum(relu({v.tolist()} @ relu({w.tolist()} @ x + {b.tolist()}) + {c.tolist()}))"
    assert value(f"activation_regions({function}, -2, [2, 2, 2])") == expected
