"""What a definition offers can be obtained, in the words that a paper uses."""

import pytest

from lemmacheck.checkers.budget import Budget
from lemmacheck.claims.syntax.reading import parse_problem
from lemmacheck.workers.decision import proof

SEQUENCES = "a, b in nat -> real, c in real, eps in (0, inf), n in nat; assume a(n) -> c as n -> inf; "
#: The statement, and a slip that makes it false.
CASES = {
    "a limit": (
        SEQUENCES + "show exists N in nat: forall k in N..inf: abs(a(k) - c) < eps / 2",
        ("eps / 2", "eps / k"),
    ),
    "two limits": (
        SEQUENCES
        + "assume b(n) -> 0 as n -> inf; show exists N in nat: forall k in N..inf: abs(a(k) - c) + abs(b(k)) < eps",
        ("b(n) -> 0", "b(n) -> 1"),
    ),
    "an order": (
        "v in real -> real, t in real; assume v(t) = O(t) as t -> inf; "
        "show exists r, B in (0, inf): forall s in (r, inf): abs(v(s)) <= B * s",
        ("B * s", "B"),
    ),
    "continuity, on matrices": (
        "n in size, f in real^(n, n) -> real^(n, n), X in real^(n, n), eps in (0, inf); assume f is continuous; show "
        "exists r in (0, 1): forall Y in real^(n, n): frobenius(Y - X) <= r implies frobenius(f(Y) - f(X)) <= eps",
        ("<= eps", "<= r"),
    ),
    "a grid that is fine enough": (
        "f in [0, 1] -> real, eps in (0, inf); assume f is uniformly_continuous; "
        "show exists N in size: forall x, y in [0, 1]: abs(x - y) <= 1 / N implies abs(f(x) - f(y)) <= eps",
        ("1 / N", "N"),
    ),
}


def attempt(text, seconds):
    return proof((), parse_problem("lemma a\n  given " + text.replace("; ", "\n  ")), Budget.of(seconds, 0))


@pytest.mark.parametrize("name", CASES)
def test_it_is_obtained_and_its_slip_is_not(name):
    text, slip = CASES[name]
    assert "obtaining.from_definitions" in attempt(text, 3).rules
    assert attempt(text.replace(*slip), 0.3) is None
