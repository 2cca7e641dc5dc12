"""The calculus steps of a paper's proof: each is proved and replayed, and a slip in it is not."""

import pytest

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.certifying import certify
from lemmacheck.checkers.proving import prove
from lemmacheck.claims.lowering.statement import lower
from lemmacheck.claims.syntax.grammar import room_to_recurse
from lemmacheck.claims.syntax.reading import parse_problem

SMOOTH = "given f in real -> real; assume f is differentiable(2); given a in real; given h in (0, inf)"
CONTINUOUS = "given f in real -> real; assume f is continuous; given x in (1, inf)"

#: Clauses, a true statement, and the slip that makes it false.
STEPS = {
    "Taylor's remainder": (SMOOTH, "integral(f(t) for t in [a, a + h]) - h * f(a) = O(h^2) as h -> 0+", ("h^2", "h^3")),
    "orders multiply": (
        "given a in size -> real; given n in size; assume a(n) - 1 = O(1 / n) as n -> inf",
        "a(n)^2 - 1 = O(1 / n) as n -> inf",
        ("O(", "o("),
    ),
    "a moving end": (CONTINUOUS, "deriv(y => integral(f(t) for t in [1, y^2]), x) = 2 * x * f(x^2)", ("2 * x * ", "")),
    "a change of scale": (
        CONTINUOUS,
        "integral(f(t) for t in [0, x]) = x * integral(f(x * t) for t in [0, 1])",
        ("= x * ", "= "),
    ),
    "by parts": (
        SMOOTH,
        "integral(t * deriv(f, t) for t in [0, h]) = h * f(h) - integral(f(t) for t in [0, h])",
        ("f(h) -", "f(h) +"),
    ),
    "a box in the plane": ("", "integral(indicator(x[1] > 1/2 or x[2] > 1/2) for x in [0, 1]^2) = 3/4", ("3/4", "1")),
    "a table of integrals": (
        "given d in size; given w in real^d",
        "integral(exp(-norm(x)^2) * cos(dot(w, x)) for x in real^d) = pi^(d / 2) * exp(-norm(w)^2 / 4)",
        ("/ 4", "/ 2"),
    ),
}


def problem_of(clauses, statement):
    return parse_problem("\n".join(["claim example", *filter(None, clauses.split("; ")), f"show {statement}"]))


@pytest.mark.parametrize("name", STEPS)
def test_the_step_is_proved_and_its_slip_is_not(name):
    clauses, statement, slip = STEPS[name]
    problem, false = problem_of(clauses, statement), problem_of(clauses, statement.replace(*slip))
    with room_to_recurse():
        assert (
            certify(problem, "proved", prove(lower(problem).proved(), Budget.of(20, 1))).judgement.verdict == "proved"
        )
        assert prove(lower(false).proved(), Budget.of(0.3, 0)) is None
