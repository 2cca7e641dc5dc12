"""The methods that refute a system of polynomial constraints, from the cheap to the dear."""

from lemmacheck.checkers.algebra.constraints import Refutation, System
from lemmacheck.checkers.algebra.products import by_products
from lemmacheck.checkers.algebra.simplifying import simplified
from lemmacheck.checkers.budget import Budget


def refute(system: System, budget: Budget) -> Refutation | None:
    light = simplified(system, budget, solving=False)
    if isinstance(light, Refutation) or not light:
        return light or None
    solved = simplified(light, budget)
    if isinstance(solved, Refutation) or not solved:
        return solved or None
    for extra_degree, limit in [(0, 300), (1, 1000), (2, 3000)][: budget.effort + 2]:
        for form in [solved] if solved == light else [solved, light]:
            if found := by_products(form, extra_degree, limit, budget):
                return found
    return None
