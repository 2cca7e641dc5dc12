"""What complex terms say, where they have a value, and what is refused."""

import numpy as np
import pytest
from core_tools import NO_VALUE, meaning

from lemmacheck.checkers.kernel import Rejected
from lemmacheck.checkers.kernel.replay import obligation
from lemmacheck.claims.errors import InputError
from lemmacheck.claims.lowering.values import ROLLED_UP
from lemmacheck.claims.syntax.reading import parse_problem

NAMES = "let i = complex(0, 1); let z = complex(3, 4); let x = [1, i]; let A = [[1, i], [2, z]]; "
TRUE = """
    i^2 = -1 and z * conj(z) = 25 and abs(z) = 5 and |z| = 5 and norm(z) = 5 and 1 / i = -i
    re(z) = 3 and im(z) = 4 and re(2) = 2 and im([1, 2]) = [0, 0] and conj(2) = 2 and z - z = 0
    z^0 = 1 and complex(0, 0)^0 = 1 and z^-2 * z^2 = 1 and i^21 = i and (2 * i)^-21 = -i / 2^21 and x^[2, 3] = [1, -i]
    cis(pi) = -1 and exp(complex(log(2), pi / 2)) = 2 * i and cis([0, pi]) = [1, -1] and abs(-2 * cis(1)) = 2
    (-2 * cis(pi / 6))^3 = -8 * i and conj(cis(pi / 2))^3 = i and (2 * cis(pi / 2))^-1 = -i / 2
    dot(x, x) = 0 and x @ x = 0 and adjoint(x) @ x = 2 and x^T @ x = 0 and x @ x^T = outer(x, x) and x * x = [1, -1]
    adjoint(x) = [1, -i]^T and x^T != [1, 0]^T and 2 * x^T - x^T = x^T and (x^T)[2] = i and sum(x^T) = 1 + i
    sum(x) = 1 + i and mean(x) = (1 + i) / 2 and prod(A) = 2 * i * z and len(x) = 2 and trace(A) = 1 + z
    norm(x) = sqrt(2) and norm([z, i], 1) = 6 and norm([z, i], inf) = 5 and frobenius(A) = sqrt(31)
    A[2, 2] = z and A[:, 2] = [i, z] and diag(A) = [1, z] and adjoint(A)[2, 1] = -i and hadamard(A, A)[1, 2] = -1
    det(A) = z - 2 * i and inv(A) @ A = eye(2) and A^2 = A @ A and A^-1 = inv(A) and A^0 = eye(2) and det([[z]]) = z
    matrix_power(diag(x), 19) = diag([1, -i]) and rank(outer(x, x)) = 1 and rank(A) = 2
    opnorm(outer(x, x)) = 2 and opnorm(A, 1) = 6 and opnorm(A, inf) = 7
    matrix_product(A + k * diag(x) for k in 1..2) = (A + diag(x)) @ (A + 2 * diag(x))
    matrix_product((if k = 2 then A else transpose(A)) for k in 0..30 if k in {2, 9}) = A @ transpose(A)
    sum(i^k for k in 0..41) = 1 + i and sum(k * x for k in 1..3 if k > 1) = 5 * x and [i^k for k in 2..30][2] = -i
    prod(i for k in 3..21) = -i and prod(i * k for k in 1..18 if k < 3) = -2 and prod(z for k in 1..0) = 1
    prod(i * k for k in 1..3 if k != 2) = -3
    (if z = 3 then i else 2) = 2 and (w => if re(w) > 0 then w else 0)(x) = [1, 0]
    z in complex and 1 in complex and x in complex^2 and not z in real and i^2 in int and not x in real^2
    -i in {i, -i} and not 1 in {i, -i} and sum(w for w in {i, 1, i}) = 1 + i and x in {1, i}^2 and not x in {i, z}^2
    z in {w in complex: abs(w) = 5} and (k => i^k) in 1..3 -> complex
"""
RECURSIONS = (
    "def state(z, t) = if t = 0 then 0 else z * state(z, t - 1) + 1; "
    "def turned(x, t) = if t = 0 then x else turned(complex(0, 1) * x, t - 1); "
)


@pytest.mark.parametrize("text", TRUE.strip().splitlines())
def test_true(text):
    assert meaning(NAMES + text.strip()) is True


@pytest.mark.parametrize(
    "text", ["1 / (z - z)", "(0 * z)^-1", "(0 * z)^(-1/2)", "inv(outer(x, x))", "x[3]", "sqrt(-1) * i"]
)
def test_no_value(text):
    assert meaning(f"{NAMES}{text} = 0") == NO_VALUE


@pytest.mark.parametrize("point", ["0", "4", "complex(3, 4)"])
def test_a_fractional_power_is_a_limit_of_the_language_and_no_fault_of_the_claim(point):
    problem = parse_problem("lemma root\n given z in complex\n show abs(z^(1/2))^2 = abs(z)")
    with pytest.raises(Rejected, match="limit of the language"):
        obligation(problem, "ill-defined", {"z": point}, 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("z < 1", "no order"),
        ("log(z) = 0", "expected a real value"),
        ("max(x) = 0", "a complex vector"),
        ("2^z = 0", "exponent must be real"),
        ("complex(z, 1) = 0", "expected a real value"),
        ("complex(1) = 0", "wrong number"),
        ("A * A = A", "ambiguous"),
        ("x + x^T = x", "a row"),
        ("x = [1, 0]^T", "a row"),
        ("A is psd", "a real matrix"),
        ("|x| >= 0", "two ways"),
        ("x[i] = 0", "expected a real value"),
    ],
)
def test_refused(text, message):
    with pytest.raises(InputError, match=message):
        meaning(NAMES + text)


def test_recursions():
    text = "state(i, 3) = i and state(2, 3) = 7 and turned(x, 3) = [-i, 1] and turned(z, 2) = -z"
    assert meaning(RECURSIONS + NAMES + text) is True


def test_at_sizes_that_are_not_written_out():
    token = ROLLED_UP.set(True)
    try:
        assert meaning(NAMES + "det([[0, i, 1], [z, 0, 1], [1, 1, 0]]) = z + i and A^2 = A @ A") is True
        assert meaning(NAMES + "prod(i + sum(s) for s in (0..1)^2) = i * (1 + i)^2 * (2 + i)") is True
    finally:
        ROLLED_UP.reset(token)


@pytest.mark.parametrize("size", [3, 5])
def test_determinant_against_numpy(size):
    a, b = np.random.default_rng(size).integers(-3, 4, (2, size, size))
    value = np.linalg.det(a + 1j * b)
    assert meaning(f"det(complex({a.tolist()}, {b.tolist()})) = complex({value.real:.0f}, {value.imag:.0f})") is True
