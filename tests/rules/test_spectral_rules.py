"""Each rule on spectra, on a true claim that it wins and on a false one close to it."""

import pytest
from engine_tools import winners

from lemmacheck.claims.syntax.reading import parse_problem

SQUARE = "given n in size, A, B in real^(n, n), k in 1..n, x in real^n"
SYMMETRIC = f"{SQUARE}; assume A is symmetric and B is symmetric"

#: The clauses, a true conclusion, and the slip that makes it false.
CASES = {
    "comparisons.as_numbers": (SYMMETRIC, "eigenvalues(A)[k] <= eigenvalues(A)[1]", ("[1]", "[n]")),
    "variational.variational": (SYMMETRIC, "dot(x, A @ x) <= eigenvalues(A)[1] * dot(x, x)", ("[1]", "[k]")),
    "comparisons.weyl": (SYMMETRIC, "eigenvalues(A)[k] <= eigenvalues(B)[k] + opnorm(A - B)", ("+", "-")),
    "spellings.respelling": (SQUARE, "max(singular_values(A)) = opnorm(A)", ("max", "min")),
    "spellings.diagonalising": (SYMMETRIC, "sum(eigenvalues(A)) = trace(A)", ("trace", "det")),
    "roots.radius_by_norms": (SQUARE, "spectral_radius(A) <= opnorm(A)", ("<=", ">=")),
    "roots.complex_eigenvalue": (SQUARE, "forall z in spectrum(A - A^T): re(z) = 0", ("re(", "im(")),
    "exponentials.exponential_laws": (SQUARE, "matrix_exp(A) @ matrix_exp(-A) = eye(n)", ("-A", "A")),
}


def problem(clauses, conclusion):
    return parse_problem("\n  ".join(["claim c", *clauses.split("; "), f"show {conclusion}"]))


@pytest.mark.parametrize("name", CASES)
def test_the_rule_wins(name):
    clauses, conclusion, _ = CASES[name]
    assert name in (winners(problem(clauses, conclusion), 3, efforts=(1,)) or ())


@pytest.mark.parametrize("name", CASES)
def test_a_slip_is_not_proved(name):
    clauses, conclusion, slip = CASES[name]
    assert not winners(problem(clauses, conclusion.replace(*slip)), 0.08, efforts=(1,))
