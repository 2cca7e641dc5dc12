"""Finds which of many summands add up to zero: HiGHS picks them in floats, then their weights are solved exactly."""

from collections.abc import Sequence
from typing import Final

import highspy
import numpy as np
from flint import fmpq, fmpq_mat

from lemmacheck.checkers import work
from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.polynomial.constraints import Refutation, Summand, identity
from lemmacheck.checkers.polynomial.polynomials import Poly

_NEGLIGIBLE: Final = 1e-11


def combine(columns: Sequence[tuple[Summand, Poly]], budget: Budget) -> Refutation | None:
    """Each column is a summand with its polynomial."""
    budget.check()
    columns = [(summand, p) for summand, p in columns if not p.is_zero()]
    weights = _approximate_weights(columns, budget)
    if weights is None:
        return None
    order = np.argsort(-np.abs(weights), kind="stable")
    chosen = [columns[position] for position in order if abs(weights[position]) > _NEGLIGIBLE]
    exact = _exact_weights(chosen)
    if exact is None or any(w < 0 and s.relation != "=" for (s, _), w in zip(chosen, exact, strict=True)):
        return None
    return identity([summand.times(by=weight) for (summand, _), weight in zip(chosen, exact, strict=True)])


def _approximate_weights(columns: Sequence[tuple[Summand, Poly]], budget: Budget) -> "np.ndarray | None":
    """A vertex at which the columns cancel, and the weights of the strict ones add up to 1."""
    rows: dict[object, int] = {"strict": 0}
    starts, indices, values, lower = [0], [], [], []
    for summand, p in columns:
        entries = p.coeffs()
        size = max(map(abs, entries))
        indices += [rows.setdefault(exponents, len(rows)) for exponents in p.monoms()]
        values += [float(entry / size) for entry in entries]
        if (relation := summand.relation) == ">":
            indices.append(0)
            values.append(1.0)
        starts.append(len(values))
        lower.append(-np.inf if relation == "=" else 0.0)
    program = highspy.HighsLp()
    program.num_col_, program.num_row_ = len(columns), len(rows)
    program.col_cost_, program.col_lower_, program.col_upper_ = [0.0] * len(columns), lower, [np.inf] * len(columns)
    program.row_lower_ = program.row_upper_ = [1.0] + [0.0] * (len(rows) - 1)
    program.a_matrix_.start_, program.a_matrix_.index_, program.a_matrix_.value_ = starts, indices, values
    solver = highspy.Highs()
    options = {"output_flag": False, "solver": "simplex", "time_limit": budget.seconds_left + 0.01}
    for name, value in (options | {"small_matrix_value": 1e-12, "primal_feasibility_tolerance": 1e-9}).items():
        solver.setOptionValue(name, value)
    solver.passModel(program)
    solver.run()
    work.charge("entry", len(values))
    if solver.getModelStatus() != highspy.HighsModelStatus.kOptimal:
        return None
    return np.array(solver.getSolution().col_value)


def _exact_weights(columns: Sequence[tuple[Summand, Poly]]) -> list[fmpq] | None:
    """The same equations on a few columns, of which the last get no weight if there are too many."""
    rows = {m: k for k, m in enumerate(dict.fromkeys(m for _, p in columns for m in p.monoms()), start=1)}
    matrix = fmpq_mat(len(rows) + 1, len(columns) + 1)
    matrix[0, len(columns)] = 1
    for position, (summand, p) in enumerate(columns):
        matrix[0, position] = max(map(abs, p.coeffs())) if summand.relation == ">" else 0
        for exponents, entry in zip(p.monoms(), p.coeffs(), strict=True):
            matrix[rows[exponents], position] = entry
    echelon, rank = matrix.rref()
    weights, pivot = [fmpq(0)] * len(columns), 0
    for row in range(rank):
        while not echelon[row, pivot]:
            pivot += 1
        if pivot == len(columns):
            return None
        weights[pivot] = echelon[row, len(columns)]
    return weights
