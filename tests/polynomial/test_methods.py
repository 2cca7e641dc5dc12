"""Each method alone, on systems given as polynomials. The kernel judges what it finds."""

import random

import pytest
from flint import fmpq

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.engine.solver import solve
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.polynomial.cones import by_cones
from lemmacheck.checkers.polynomial.constraints import Constraint, Refutation, denied
from lemmacheck.checkers.polynomial.ladder import refute
from lemmacheck.checkers.polynomial.polynomials import ring
from lemmacheck.checkers.polynomial.products import by_products
from lemmacheck.checkers.polynomial.simplex import Simplex
from lemmacheck.checkers.polynomial.simplifying import Equations, simplified
from lemmacheck.checkers.polynomial.squares import by_squares

x, y, z, _ = ring(3).gens()
TINY = fmpq(1, 10**12)
ORTHANT = [(x, ">="), (y, ">="), (z, ">=")]
METHODS = {
    "simplifying": lambda system, budget: simplified(system, Equations.ALL, (), budget),
    "products": lambda system, budget: by_products(system, 1, 500, budget),
    "squares": lambda system, budget: by_squares(system, 0, 100_000, budget),
    "cones": lambda system, budget: by_cones(system, 3000, budget),
}
#: Each says that its last polynomial is not negative, and is tight.
TIGHT = [
    ("simplifying", [(x, ">"), (x * y - 1, "=")], x + y - 2),
    ("simplifying", [(x - y, ">="), (y - z**2, ">=")], x - z**2),
    ("products", [(x, ">="), (1 - x, ">="), (y, ">="), (1 - y, ">=")], 1 - x - y + x * y),
    ("products", ORTHANT, x**3 + y**3 + z**3 - x**2 * y - y**2 * z - z**2 * x),
    ("squares", [], (x + 2 * y - 3 * z) ** 2 + (x - 5) ** 2),
    ("squares", [], (x**2 + y**2 + z**2) ** 2 - 3 * (x**3 * y + y**3 * z + z**3 * x)),
    ("squares", [(x**2 + y**2 - 1, "=")], 5 - 3 * x - 4 * y),
    ("squares", [(1 - x**2 - y**2, ">=")], 13 - 5 * x - 12 * y),
    ("squares", [], (x**2 - 2) ** 2 + (x * y - 1) ** 2),
    ("cones", ORTHANT, x * (x - y) * (x - z) + y * (y - x) * (y - z) + z * (z - x) * (z - y)),
    ("cones", [], x**4 * y**2 + x**2 * y**4 + 1 - 3 * x**2 * y**2),
    ("cones", [(x, ">="), (y, ">=")], (3 * x - 7) ** 2 * (1 + y) + (y - 2) ** 2 * x),
]


def run(method, hypotheses, goal):
    system = [Constraint(*hypothesis) for hypothesis in [*hypotheses, (-goal, ">")]]
    return system, METHODS[method](system, Budget.of(60))


@pytest.mark.parametrize(("method", "hypotheses", "goal"), TIGHT)
def test_a_tight_inequality_is_proved(method, hypotheses, goal):
    system, found = run(method, hypotheses, goal)
    assert rules.tautology(denied(system), [found.theorem(Budget.of(60))])


@pytest.mark.parametrize(("method", "hypotheses", "goal"), TIGHT)
def test_what_is_false_by_less_than_floats_see_is_not(method, hypotheses, goal):
    assert not isinstance(run(method, hypotheses, goal - TINY)[1], Refutation)


def test_the_simplex_gives_a_point_or_multipliers():
    draw, simplex, conflicts = random.Random(1), Simplex(), 0
    for _ in range(150):
        rows = [
            ({v: fmpq(c) for v in "abc" if (c := draw.randint(-2, 2))}, fmpq(draw.randint(-2, 2)), relation)
            for relation in draw.choices([">=", ">", "="], [3, 3, 1], k=5)
        ]
        bounds = [simplex.bound(*row) for row in rows]
        if (weights := simplex.conflict(bounds)) is None:
            assert all(map(simplex.holds, bounds))
            continue
        conflicts += 1
        assert all(sum(w * rows[k][0].get(v, 0) for k, w in weights.items()) == 0 for v in "abc")
        assert all(w > 0 or rows[k][2] == "=" for k, w in weights.items())
        total = sum(w * rows[k][1] for k, w in weights.items())
        assert total < 0 or (total == 0 and any(rows[k][2] == ">" for k in weights))
    assert 30 < conflicts < 120


def test_the_ladder_refutes_random_systems_that_z3_does():
    draw, outcomes = random.Random(2), []
    pieces = [x, y, z, x * y, x * z, x**2, y**2, x**0]
    for _ in range(40):
        polynomials = (sum(draw.choice([-2, -1, 1]) * p for p in draw.sample(pieces, 2)) for _ in range(5))
        system = [Constraint(p, draw.choice([">=", ">", ">", "="])) for p in polynomials]
        if found := refute(system, (), Budget.of(60, effort=0), set()):
            rules.tautology(denied(system), [found.theorem(Budget.of(60))])
        outcomes.append((solve([c.literal for c in system], Budget.of(60)).status, bool(found)))
    assert ("sat", True) not in outcomes
    assert outcomes.count(("unsat", True)) > 10 * outcomes.count(("unsat", False))
