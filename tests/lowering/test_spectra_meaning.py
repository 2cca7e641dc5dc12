"""What the spectra of literal matrices are, and how they are refused."""

import numpy as np
import pytest

from lemmacheck.checkers.kernel.evaluation import decide, enclose
from lemmacheck.checkers.numeric.compile import compile_term
from lemmacheck.claims.core.terms import num
from lemmacheck.claims.errors import InputError
from lemmacheck.claims.lowering import spectra
from lemmacheck.claims.lowering.statement import lower
from lemmacheck.claims.lowering.values import stack
from lemmacheck.claims.syntax.reading import parse_problem

DEFINITIONS = """
def I = complex(0, 1)
def path = [[2, -1, 0], [-1, 2, -1], [0, -1, 2]]
def cycle = [[0, 1, 0], [0, 0, 1], [1, 0, 0]]
def plastic = [[0, 1, 0], [0, 0, 1], [1, 1, 0]]
def is_eigenpair(A, a, b, x, y) = A @ x = a * x - b * y and A @ y = b * x + a * y
"""


def statement(proposition):
    return lower(parse_problem(f"{DEFINITIONS}\nclaim c\n  show {proposition}"))


@pytest.mark.parametrize(
    "proposition",
    [
        "eigenvalues(path) = [2 + sqrt(2), 2, 2 - sqrt(2)]",
        "eigenvalues([[1, 2], [2, 1]]) = [3, -1] and eigenvalues([[-4]]) = [-4]",
        "eigenvalues(diag([1, 5, 5])) = [5, 5, 1]",
        "eigenvalues([[2, I], [-I, 2]]) = [3, 1]",
        "singular_values([[3, 0, 0], [0, 0, -4]]) = [4, 3] and singular_values([[3], [4]]) = [5]",
        "singular_values([[I, 0], [0, 0], [0, 0]]) = [1, 0]",
        "spectral_radius([[0, -4], [1, 0]]) = 2 and spectral_radius([[-3, 1], [0, 2]]) = 3",
        "spectral_radius([[3 * I, 1], [0, 1]]) = 3 and 1.3247 < spectral_radius(plastic) < 1.3248",
        "spectral_radius(softmax_rows(diag([log(18), log(18), 0]))) = 1",
        "(forall z in spectrum(cycle): z^3 = 1) and 1 in spectrum(cycle) and -1 not in spectrum(cycle)",
        "max(re(z) for z in spectrum(cycle) if z != 1) = -1/2",
        "exists z in spectrum(plastic): im(z) < 0 and 0.868 < abs(z) < 0.869",
        "exists z in spectrum(plastic): im(z) = 0",
        "forall z in spectrum(pi * cycle): 3.14 < abs(z) < 3.15",
        "I in spectrum([[I, 1], [0, 2]]) and -I not in spectrum([[I, 1], [0, 2]])",
        "sum(1 for z in spectrum([[1, 1], [0, 1]])) = 1",
        "0 < matrix_exp([[0, 1], [-1, 0]])[1, 2] - sin(1) + 10^-20 < 10^-19",
        "0.841 < im(matrix_exp([[I]])[1, 1]) < 0.842",
    ],
)
def test_evaluation_settles(proposition):
    assert decide(statement(proposition).proved()) is True


@pytest.mark.parametrize("proposition", ["eigenvalues(cycle)[1] = 1", "eigenvalues([[1, I], [I, 1]])[1] > 0"])
def test_only_a_hermitian_matrix_has_eigenvalues(proposition):
    assert decide(statement(proposition).proved()) is False


@pytest.mark.parametrize("term", ["eigenvalues(ones(2, 3))", "spectral_radius([1, 2])", "matrix_exp(I * ones(1, 2))"])
def test_a_matrix_must_be_square(term):
    with pytest.raises(InputError):
        statement(f"{term} = 0")


@pytest.mark.parametrize("seed", range(6))
def test_enclosures_and_floats_agree_with_numpy(seed):
    entries = np.random.default_rng(seed).integers(-9, 10, (4, 4))
    table = stack([stack([num(int(x)) for x in row]) for row in entries]).as_term()
    for k, root in enumerate(np.sort_complex(np.linalg.eigvals(entries))[::-1], 1):
        for part, expected in ((spectra.root_re, root.real), (spectra.root_im, root.imag)):
            term = part(num(4), table, num(k))
            assert [*map(float, enclose(term)), compile_term(term, [])()] == pytest.approx([expected] * 3, abs=1e-8)
