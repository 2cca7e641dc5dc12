"""The work clock, like Lean's heartbeats: it counts what searches do, so it reads the same however busy the machine is.

Its seconds are about those of an idle machine. The costs are a least-squares fit to processor time over the benchmark
cases, and benchmarks/baseline.py prints both totals.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Final, Literal

from lemmacheck.claims.core.signature import fits
from lemmacheck.claims.core.terms import not_

Unit = Literal[
    "goal",
    "check",
    "array",
    "float",
    "query",
    "character",
    "z3",
    "pivot",
    "entry",
    "cone",
    "ball",
    "box",
    "piece",
    "case",
    "call",
]
#: In nanoseconds.
_COSTS: Final[dict[Unit, float]] = {
    "goal": 400_000,
    "check": 6_000,
    # An operation of NumPy's, and each number in it.
    "array": 20_000,
    "float": 8,
    # A problem for z3, each character of it, and z3's own unit.
    "query": 6_000_000,
    "character": 1_200,
    "z3": 340,
    # An entry that our simplex method changes, one of a system of polynomials, and a step of Clarabel's.
    "pivot": 2_300,
    "entry": 20_000,
    "cone": 250,
    # An operation of Arb's, a hundred on a box of Taylor models, and a piece of a quadrature.
    "ball": 600,
    "box": 600_000,
    "piece": 2_000_000,
    # A graph, or a cell or a branch of a network.
    "case": 300_000,
    # Of a function inside SymPy.
    "call": 1_000,
}
#: Symbolic work needs no counting of ours: every term that is built has its arguments' sorts checked, through a cache.
_SORT_CHECK: Final = 7_300
_NEW_FORMULA: Final = 50_000

_charged = 0.0


def charge(unit: Unit, amount: float = 1) -> None:
    global _charged
    _charged += _COSTS[unit] * amount


@contextmanager
def uncounted() -> Iterator[None]:
    """For what another process may have done beforehand."""
    global _charged
    before = done()
    try:
        yield
    finally:
        _charged -= (done() - before) * 1e9


def done() -> float:
    """The seconds of work since the process began."""
    return (_charged + _SORT_CHECK * fits.cache_info().hits + _NEW_FORMULA * not_.cache_info().misses) / 1e9
