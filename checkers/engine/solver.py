"""Asks z3 about problems in real polynomials."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from itertools import count
from typing import Any, Final, Literal

import z3

from lemmacheck.checkers import work
from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.kernel.smt import Abstraction
from lemmacheck.claims.core.terms import Term

#: z3's own units of work, of which a second holds a few million.
QUICK: Final = 150_000
_PATIENCE: Final = 30.0
_HIGH_POWER: Final = re.compile(r"( r\d+)\1{6}\b")
_FEW_VARIABLES: Final = 4
#: Setting up a solver takes twice as long as most problems do, so one that has answered serves again.
_idle: Final[list[Any]] = []


@dataclass(frozen=True)
class Answer:
    """`core` has the positions of some formulas that already conflict. A `model` of the atoms is only a hint."""

    status: Literal["sat", "unsat", "unknown"]
    core: Sequence[int] = ()
    model: dict[Term, Fraction] = field(default_factory=dict)


def warm_up() -> None:
    """z3 builds its tables on first use. No timeout is set here, since that would start a thread before a fork."""
    for solver in (z3.SimpleSolver(), z3.Tactic("qfnra-nlsat").solver()):
        solver.from_string("(declare-const x Real)(assert (< (* x x) 0.0))")
        solver.check()
    _idle.append(solver := z3.SimpleSolver())
    solver.push()
    solver.pop()


@cache
def _guard(position: int) -> Any:
    return z3.Bool(f"p{position}")


def _limit(solver: Any, limit: int, budget: Budget) -> None:
    solver.set(rlimit=limit, timeout=max(1, int(1000 * min(budget.seconds_left, limit / 400_000))))


def _solver(engine: str, problem: str, limit: int, budget: Budget) -> Any:
    """`linearising` treats products as variables first, and finds cores; `cells` is complete, for few variables."""
    solver = z3.SimpleSolver() if engine == "linearising" else z3.Tactic("qfnra-nlsat").solver()
    _limit(solver, limit, budget)
    if engine == "linearising" and _HIGH_POWER.search(problem):
        # On high powers, these run for seconds past both limits.
        for method in ("nra", "grobner", "horner"):
            solver.set(f"arith.nl.{method}", False)
    return solver


def checked(solver: Any, limit: int, *assumptions: Any) -> Any:
    """z3 counts its own work. One that gives up is charged its whole limit, wherever it was stopped."""
    before = _used(solver)
    status = solver.check(*assumptions)
    work.charge("query")
    work.charge("z3", limit if status == z3.unknown else _used(solver) - before)
    if status == z3.unknown:
        # z3 can crash as it frees a solver that was stopped midway. A worker is short-lived, so let it stay.
        z3.Z3_solver_inc_ref(solver.ctx.ref(), solver.solver)
    return status


def _used(solver: Any) -> int:
    statistics = solver.statistics()
    return int(statistics.get_key_value("rlimit count")) if "rlimit count" in statistics.keys() else 0  # noqa: SIM118


def _in_order(engines: Sequence[str], problem: str) -> list[str]:
    steep = problem.count("(declare-const r") <= _FEW_VARIABLES and _HIGH_POWER.search(problem)
    return sorted(engines, key=lambda engine: (engine == "cells") != bool(steep))


def _fraction(value: Any) -> Fraction:
    exact = value.approx(20) if z3.is_algebraic_value(value) else value
    return Fraction(exact.numerator_as_long(), exact.denominator_as_long())


def solve(
    formulas: Sequence[Term], budget: Budget, limit: int = QUICK, engines: Sequence[str] = ("linearising", "cells")
) -> Answer:
    """Whether the formulas can all hold, with their atoms taken as independent reals."""
    abstraction = Abstraction(formulas)
    for engine in _in_order(engines, problem := abstraction.problem):
        budget.check()
        work.charge("character", len(problem))
        if engine == "linearising" and not _HIGH_POWER.search(problem):
            solver = _idle.pop() if _idle else z3.SimpleSolver()
            _limit(solver, limit, budget)
            solver.push()
            if (answer := _answer(solver, abstraction, limit, with_core=True)).status != "unknown":
                solver.pop()
                _idle.append(solver)
        else:
            answer = _answer(_solver(engine, problem, limit, budget), abstraction, limit, engine == "linearising")
        if answer.status != "unknown":
            return answer
    return Answer("unknown")


def _answer(solver: Any, abstraction: Abstraction, limit: int, with_core: bool) -> Answer:
    positions = range(len(abstraction.assertions))
    guarded = (f"(declare-const p{k} Bool)(assert (=> p{k} {a}))" for k, a in enumerate(abstraction.assertions))
    parsed = z3.parse_smt2_string(abstraction.preamble + "".join(guarded) if with_core else abstraction.problem)
    for k in range(len(parsed)):  # `solver.add` would wrap and check each one in Python.
        z3.Z3_solver_assert(solver.ctx.ref(), solver.solver, z3.Z3_ast_vector_get(solver.ctx.ref(), parsed.vector, k))
    status = checked(solver, limit, *map(_guard, positions if with_core else ()))
    if status == z3.unsat:
        return Answer(
            "unsat", sorted(int(p.decl().name()[1:]) for p in solver.unsat_core()) if with_core else positions
        )
    if status == z3.sat:
        model = solver.model()
        values = {term: _fraction(model.eval(z3.Real(name), True)) for name, term in abstraction.variables.items()}
        return Answer("sat", model=values)
    return Answer("unknown")


@cache
def confirms(problem: str) -> bool:
    """The kernel's oracle. It tries each engine with more and more work, since neither is best on all problems."""
    budget = Budget.timed(_PATIENCE)
    for attempt in count():
        if not budget.seconds_left:
            break
        engine = _in_order(("linearising", "cells"), problem)[attempt % 2]
        solver = _solver(engine, problem, limit := min(QUICK * 3 ** (attempt // 2), 2**31), budget)
        solver.set("seed" if engine == "cells" else "random_seed", attempt // 2)
        solver.from_string(problem)
        if (status := checked(solver, limit)) == z3.sat:
            return False
        if status == z3.unsat:
            return True
    return False
