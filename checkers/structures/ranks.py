"""The rank of a matrix with variable entries, such as a Jacobian: its generic value, and its minors."""

import math
import random
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Final

from flint import fmpq_mat

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.explaining import remark
from lemmacheck.checkers.kernel import Rejected, Theorem, ranks
from lemmacheck.claims.core.signature import REAL
from lemmacheck.claims.core.terms import Term, add, subterms

_MAX_UNKNOWNS: Final = 900


def by_ranks(goal: Goal, budget: Budget) -> Theorem | None:
    comparisons = [part for part in subterms(goal.formula) if part.op in ("le", "lt", "eq") and not part.loose]
    found = [side for part in comparisons for side in part.args if side.op == "rank" and side.free]
    lemmas: list[Theorem] = []
    for rank in dict.fromkeys(found):
        levels = [int(x.data) for part in comparisons if rank in part.args for x in part.args if x.op == "num"]
        with suppress(Rejected):
            for new in _lemmas(rank, levels, budget):
                lemmas += new
                if proof := goal.assuming(*(lemma.formula for lemma in lemmas)).prove(budget):
                    return goal.by(proof, *lemmas)
    return None


def _lemmas(rank: Term, levels: list[int], budget: Budget) -> Iterator[list[Theorem]]:
    matrix = ranks.entries(rank)
    at_a_point = fmpq_mat(_sample(ranks.polynomials(matrix), random.Random(0))).rank()
    if at_a_point <= max(levels, default=at_a_point):
        vectors = _symmetries(matrix, budget)
        if vectors and (bound := ranks.null_vectors(rank, vectors)).formula.args[1].data == at_a_point:
            yield [
                remark(bound, f"The matrix has {len(matrix[0]) - at_a_point} null vectors, linear in the variables.")
            ]
        else:
            ranks.eliminated(ranks.polynomials(matrix), budget.check)
            yield [remark(ranks.generic_rank(rank), f"All minors larger than {at_a_point} vanish identically.")]
    if sizes := sorted({k for level in levels for k in (level, level + 1) if k >= 1}):
        yield [ranks.minors(rank, size) for size in sizes]


def _sample(rows: list[list[Any]], dice: random.Random) -> list[list[Any]]:
    point = [dice.randint(-999, 999) for _ in range(rows[0][0].context().nvars())]
    return [[p(*point) for p in row] for row in rows]


def _symmetries(matrix: list[list[Term]], budget: Budget) -> list[list[Term]]:
    """Null vectors that are linear in the variables, as the rescalings of a network's neurons give."""
    variables = sorted({v for row in matrix for entry in row for v in entry.free if v.sort == REAL}, key=hash)
    width = len(matrix[0])
    if not 0 < width * len(variables) <= _MAX_UNKNOWNS:
        return []
    rows, dice, equations = ranks.polynomials([*matrix, variables]), random.Random(1), list[list[Any]]()
    while len(equations) < 3 * width * len(variables):
        budget.check()
        *values, point = _sample(rows, dice)
        equations += [[entry * x for entry in row for x in point] for row in values]
    basis, count = fmpq_mat(equations).numer_denom()[0].nullspace()
    vectors = []
    for k in range(count):
        column = [int(basis[j, k]) for j in range(basis.nrows())]
        weights = iter(weight // math.gcd(*column) for weight in column)
        vectors.append([add(*(next(weights) * v for v in variables)) for _ in range(width)])
    return vectors
