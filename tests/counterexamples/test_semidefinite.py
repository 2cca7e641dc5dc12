"""The kernel's evaluation of `psd`, which a witness needs: a quadratic form under real quantifiers."""

import numpy as np
import pytest

from lemmacheck.checkers.kernel.evaluation import decide
from lemmacheck.claims.lowering.expressions import Lowering
from lemmacheck.claims.syntax.reading import parse_expression


def truth(text):
    return decide(Lowering({}).proposition(parse_expression(text), {}))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[[1, 1], [1, 1]] is psd", True),
        ("[[0, 0], [0, 1]] is psd", True),
        ("[[1, sqrt(2)], [sqrt(2), 2]] is psd", True),
        ("[[0, 1], [1, 5]] is psd", False),
        ("[[1, 1], [1, 1 - 1e-40]] is psd", False),
        ("[[1, 1], [0, 1]] is psd", False),
        ("[[1, 1, 1], [1, 1, 0], [1, 0, 9]] is psd", False),
        ("not (diag([1, 0, -1]) is psd)", True),
        ("exists x, y in real: x^2 - 3*x*y + y^2 < 0", True),
        ("exists x, y in real: x^2 - 2*x*y + y^2 < 0", False),
        ("forall k in 1..40: forall x, y in real: x^2 + k*x*y + 400*y^2 >= 0", True),
        ("forall k in 1..41: forall x, y in real: x^2 + k*x*y + 400*y^2 >= 0", False),
    ],
)
def test_decides(text, expected):
    assert truth(text) is expected


@pytest.mark.parametrize(
    "text",
    [
        "forall x in real: x^2 > 0",
        "forall x in real: x^2 + x >= 0",
        "forall x in real: x^2 >= 1",
        "forall x in real: x^2 - 1/2 >= 0",
        "forall x in real: x * abs(x) >= 0",
        "forall x in real: x^3 >= 0",
        "forall x in real: x^2 * cos(x / 9) >= 0",
        "forall x, y in real: x^3 / y >= 0",
        "forall x in [0, 1]: -x^2 * 0 - x * x >= 0",
        "forall x in real: exists y in real: x * y - y^2 >= 0",
        "forall x in real: forall k in int: x^2 - 3*x*k + k^2 >= 0",
        "forall x in real: sum(x * x / k for k in 1..floor(x)) >= 0",
    ],
)
def test_leaves_alone_what_is_no_quadratic_form(text):
    assert truth(text) is None


def test_agrees_with_eigenvalues():
    rng = np.random.default_rng(0)
    for _ in range(60):
        factor = rng.integers(-1, 2, (4, 3))
        matrix = factor @ factor.T - np.diag(rng.random(4) < 0.15)
        assert truth(f"{matrix.tolist()} is psd") == (np.linalg.eigvalsh(matrix)[0] > -1e-9)
