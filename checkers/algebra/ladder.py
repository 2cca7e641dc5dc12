"""The methods that refute a system of polynomial constraints, from the cheap to the dear."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import TypeAlias

from lemmacheck.checkers.algebra.cones import by_cones
from lemmacheck.checkers.algebra.constraints import Constraint, Refutation, System, by_cases
from lemmacheck.checkers.algebra.polynomials import degree, direction, variables
from lemmacheck.checkers.algebra.products import by_products
from lemmacheck.checkers.algebra.simplifying import simplified
from lemmacheck.checkers.budget import Budget, OutOfTime

_Method: TypeAlias = Callable[[Budget], Refutation | None]


def refute(system: System, budget: Budget, splits: int | None = None) -> Refutation | None:
    """`splits` is how many cases on signs may be nested."""
    light = simplified(system, budget, solving=False)
    if isinstance(light, Refutation) or not light:
        return light or None
    solved = simplified(light, budget)
    if isinstance(solved, Refutation) or not solved:
        return solved or None
    for method in _methods(light, solved, budget.effort, 1 + budget.effort if splits is None else splits):
        with suppress(OutOfTime):
            if found := method(budget.share(0.7)):
                return found
        budget.check()
    return None


def _methods(light: System, solved: System, effort: int, splits: int) -> Iterator[_Method]:
    """Solving equations leaves fewer variables but a higher degree, so both forms are tried."""
    forms = [solved] if solved == light else [solved, light]
    yield from (partial(by_products, form, 0, 300) for form in forms)
    yield partial(by_cones, solved, 200)
    if splits and (case := _doubtful_sign(solved)):
        yield partial(_split, solved, case, splits - 1)
    yield from (partial(by_products, form, 1, 600) for form in forms)
    if effort > 0:
        yield from (partial(_by_squares, form, 0, 30_000) for form in forms)
        yield partial(by_cones, solved, 2000)
        yield from (partial(by_products, form, 2, 2000) for form in forms)
        yield from (partial(_by_squares, form, extra, 100_000) for extra in (1, 2) for form in forms)
    if effort > 1:
        yield partial(by_cones, solved, 10_000)
        yield from (partial(_by_squares, form, extra, 1_500_000) for extra in (0, 1, 2) for form in forms)


def _by_squares(system: System, extra_degree: int, limit: int, budget: Budget) -> Refutation | None:
    from lemmacheck.checkers.algebra.squares import by_squares  # It loads SciPy.

    return by_squares(system, extra_degree, limit, budget)


def _doubtful_sign(system: System) -> Constraint | None:
    """A case in which the system simplifies: on a factor of a constraint, or on a coefficient in an equation."""
    known = {direction(constraint.polynomial): constraint for constraint in system}
    for constraint in sorted(system, key=lambda c: c.relation != "="):
        factors = [factor for factor, _ in constraint.polynomial.factor()[1]]
        if len(factors) == 1:
            p = constraint.polynomial
            solvable = [index for index in variables(p) if p.degrees()[index] == 1 and constraint.relation == "="]
            factors = [p.derivative(index) for index in solvable]
        for factor in sorted((f for f in factors if degree(f) > 0), key=lambda f: (degree(f), len(f))):
            if (sign := known.get(direction(factor))) is None or sign.relation == ">=":
                return Constraint(sign.polynomial if sign else factor, ">")
    return None


def _split(system: System, case: Constraint, splits: int, budget: Budget) -> Refutation | None:
    quick = Budget(0, budget.deadline)
    return by_cases(case, lambda side: refute([*system, side], quick, splits))
