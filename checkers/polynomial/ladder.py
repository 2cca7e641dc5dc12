"""The methods that refute a system of polynomial constraints, from the cheap to the dear."""

from collections.abc import Callable, Collection, Hashable, Iterator
from typing import Final, NamedTuple

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.engine.solver import QUICK, solve
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.polynomial.cones import by_cones
from lemmacheck.checkers.polynomial.constraints import Constraint, Refutation, System, by_cases, denied
from lemmacheck.checkers.polynomial.homogenising import homogenised
from lemmacheck.checkers.polynomial.order import Order
from lemmacheck.checkers.polynomial.polynomials import degree, variables
from lemmacheck.checkers.polynomial.products import by_products
from lemmacheck.checkers.polynomial.simplifying import Equations, simplified
from lemmacheck.checkers.polynomial.squaring import by_squaring

_MAX_DEGREE: Final = 200
_MAX_SPLITS: Final = 3
#: By effort: the most roots that are squared out, and the most monomials of a system that is split on a sign.
_MAX_ROOTS: Final = (2, 3, 4)
_MAX_SPLIT_SIZE: Final = (50, 120, 400)


class _Rung(NamedTuple):
    method: Callable[..., Refutation | None]
    system: System
    sizes: tuple[int, ...]

    def climb(self, budget: Budget, failures: set[Hashable]) -> Refutation | None:
        key = (self.method, self.sizes, *((str(c.polynomial), c.relation) for c in self.system))
        if key in failures:
            return None
        if (found := self.method(self.system, *self.sizes, budget)) is None:
            budget.check()
            failures.add(key)
        return found


def refute(
    system: System,
    reciprocals: Collection[int],
    budget: Budget,
    failures: set[Hashable],
    *,
    trusting: bool = False,
    splits: int = _MAX_SPLITS,
) -> Refutation | None:
    """`reciprocals` are the variables that stand for some 1/x. If `trusting`, z3 is the last rung.

    `failures` keeps the rungs that failed, so that a later try does not spend its greater effort on them.
    """
    system = [constraint for constraint in system if degree(constraint.polynomial) <= _MAX_DEGREE]
    forms: list[System] = []
    for start, kinds in ((None, Equations.LINEAR), (None, Equations.RECIPROCAL), (1, Equations.ALL)):
        form = simplified(system if start is None else forms[start], kinds, reciprocals, budget)
        if isinstance(form, Refutation):
            return form
        if not form:
            return None
        forms.append(form)
    light, cleared, solved = forms
    # Solving equations leaves fewer variables but a higher degree, so neither form is always the better.
    small = [*homogenised(cleared), solved]

    def again(effort: int, splits: int) -> Callable[[System], Refutation | None]:
        lower = budget.at(effort)
        return lambda smaller: refute(smaller, reciprocals, lower, failures, trusting=trusting, splits=splits)

    def attempts() -> Iterator[Refutation | None]:
        equations = sum(constraint.relation == "=" for constraint in cleared)
        size = sum(len(constraint.polynomial) for constraint in solved)
        for effort in range(budget.effort + 1):
            rungs = list(_rungs(small, light, effort))
            yield rungs[0].climb(budget, failures)
            # Few roots are best squared at once. With many, the degree soon grows past all use.
            if equations <= _MAX_ROOTS[effort]:
                yield by_squaring(cleared, again(effort, splits))
            yield from (rung.climb(budget, failures) for rung in rungs[1:])
            if splits and size <= _MAX_SPLIT_SIZE[effort] and (case := _doubtful_sign(solved, effort > 0)):
                # Splits nest only at the least effort, since a failure is paid for at each level.
                yield _split(solved, case, again(min(effort, 1), 0 if effort else splits - 1))
            if trusting and effort:
                yield from (_Rung(_by_solver, form, (QUICK * 3**effort,)).climb(budget, failures) for form in small)

    return next(filter(None, attempts()), None)


def _rungs(small: list[System], light: System, effort: int) -> Iterator[_Rung]:
    forms = [*small, light]
    ladder: list[list[tuple[Callable[..., Refutation | None], list[System], tuple[int, ...]]]] = [
        [(by_products, forms, (0, 300)), (by_cones, small, (200,)), (by_products, forms, (1, 500))],
        [
            (by_cones, small, (3000,)),
            (by_products, small, (0, 2000)),
            (_by_squares, forms, (0, 20_000)),
            (_by_squares, forms, (1, 20_000)),
            (_by_squares, forms, (2, 20_000)),
        ],
        [
            (by_cones, small, (20_000,)),
            (by_products, forms, (2, 2000)),
            *((_by_squares, forms, (extra, 1_000_000)) for extra in range(3)),
        ],
    ]
    return (_Rung(method, system, sizes) for method, systems, sizes in ladder[effort] for system in systems)


def _by_squares(system: System, extra_degree: int, limit: int, budget: Budget) -> Refutation | None:
    from lemmacheck.checkers.polynomial.squares import by_squares  # It loads SciPy.

    return by_squares(system, extra_degree, limit, budget)


def _by_solver(system: System, work: int, budget: Budget) -> Refutation | None:
    if solve([constraint.literal for constraint in system], budget, work, ["cells"]).status != "unsat":
        return None
    account = "With its denominators cleared and its equations solved, z3 decides the inequality."
    return Refutation(system, lambda _: rules.solver(denied(system), []), account)


def _split(system: System, case: Constraint, refute: Callable[[System], Refutation | None]) -> Refutation | None:
    return by_cases(case, lambda side: refute([*system, side]))


def _doubtful_sign(system: System, any_boundary: bool) -> Constraint | None:
    """A case in which the system simplifies: on a factor of a constraint, or on a coefficient in an equation."""
    order = Order(system)
    for constraint in sorted(system, key=lambda c: c.relation != "="):
        p = constraint.polynomial
        factors = [factor for factor, _ in p.factor()[1]]
        if len(factors) == 1:
            solvable = [index for index in variables(p) if p.degrees()[index] == 1 and constraint.relation == "="]
            factors = [p.derivative(index) for index in solvable]
        for factor in sorted((f for f in factors if degree(f) > 0), key=lambda f: (degree(f), len(f))):
            if (sign := order.sign(factor, strict=False)) is None or sign.relation == ">=":
                return Constraint(sign.polynomial if sign else factor, ">")
    # A strict inequality may multiply the goal, and a weak one may not.
    weak = [sign for sign in order.signs.values() if sign.relation == ">=" and any_boundary]
    return Constraint(weak[0].polynomial, ">") if weak else None
