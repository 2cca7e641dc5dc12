"""Each rule on spectra, on a true claim that it wins and on a false one close to it."""

import pytest

from lemmacheck.checkers.budget import Budget
from lemmacheck.claims.lowering.statement import lower
from lemmacheck.claims.syntax.grammar import room_to_recurse
from lemmacheck.claims.syntax.reading import parse_problem
from lemmacheck.workers.jobs import Job
from lemmacheck.workers.premises import Proof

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


def winners(clauses, conclusion, seconds):
    problem = parse_problem("\n  ".join(["claim c", *clauses.split("; "), f"show {conclusion}"]))
    with room_to_recurse():
        proof = Proof(Job(problem, ()), statement := lower(problem))
        theorem = proof.find(statement.proved(), Budget.of(seconds, 1))
    return theorem and proof.search.winners(theorem)


@pytest.mark.parametrize("name", CASES)
def test_the_rule_wins(name):
    clauses, conclusion, _ = CASES[name]
    assert name in (winners(clauses, conclusion, 3) or ())


@pytest.mark.parametrize("name", CASES)
def test_a_slip_is_not_proved(name):
    clauses, conclusion, slip = CASES[name]
    assert not winners(clauses, conclusion.replace(*slip), 0.08)
