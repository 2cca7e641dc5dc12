"""The sorts and operators of core terms, and what each operator means.

Every operator is total. Where the claim language gives a term no value, the core gives it the one stated here (or an
arbitrary one that depends only on the arguments), and lowering records a condition of definedness beside it.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Final, Literal, NamedTuple, TypeAlias


class Arrow(NamedTuple):
    """All functions from one sort to another. An array is a function of INT indices."""

    source: Sort
    target: Sort


Sort: TypeAlias = Literal["real", "int", "bool"] | Arrow
REAL: Final = "real"
INT: Final = "int"
BOOL: Final = "bool"

SEQUENCE: Final = Arrow(INT, REAL)
MATRIX: Final = Arrow(INT, SEQUENCE)
FUNCTION: Final = Arrow(REAL, REAL)
SET: Final = Arrow(REAL, BOOL)


class IllSorted(Exception):
    """An operator was given arguments that it does not take."""


def arrow(sources: Sequence[Sort], target: Sort) -> Sort:
    for source in reversed(sources):
        target = Arrow(source, target)
    return target


@cache
def fits(sort: Sort, expected: Sort) -> bool:
    """Whether every value of `sort` is one of `expected`: the integers are reals."""
    if isinstance(sort, Arrow) and isinstance(expected, Arrow):
        return sort.source == expected.source and fits(sort.target, expected.target)
    return sort == expected or (sort, expected) == (INT, REAL)


#: The operators with a fixed list of arguments. constants.py adds those that are defined by others.
FIXED: Final[dict[str, tuple[tuple[Sort, ...], Sort]]] = {
    "pi": ((), REAL),
    # x^0 = 1. Otherwise 0^y = 0, and x^y = 0 for x < 0 unless y is an integer. So 1/0 = 0 and sqrt(-1) = 0.
    "pow": ((REAL, REAL), REAL),
    "abs": ((REAL,), REAL),
    "floor": ((REAL,), INT),
    "exp": ((REAL,), REAL),
    "log": ((REAL,), REAL),  # 0 for x <= 0
    "sin": ((REAL,), REAL),
    "cos": ((REAL,), REAL),
    "atan": ((REAL,), REAL),
    "erf": ((REAL,), REAL),
    "gamma": ((REAL,), REAL),  # 0 at the poles
    "ite": ((BOOL, REAL, REAL), REAL),
    "not": ((BOOL,), BOOL),
    "le": ((REAL, REAL), BOOL),
    "lt": ((REAL, REAL), BOOL),
    "eq": ((REAL, REAL), BOOL),
    # Over the integers from the first argument to the second. If there are none: 0, 1 and 0.
    "sum": ((INT, INT, SEQUENCE), REAL),
    "prod": ((INT, INT, SEQUENCE), REAL),
    "largest": ((INT, INT, SEQUENCE), REAL),
    "series": ((INT, SEQUENCE), REAL),  # the limit of the partial sums from the given index, if they have one
    "sup": ((SET,), REAL),  # the least upper bound of a set, if it has one
    # Of the function restricted to the set, at the point. The point must be in the set, and not isolated there.
    "differentiable": ((SET, FUNCTION, REAL), BOOL),
    "deriv": ((SET, FUNCTION, REAL), REAL),
    # The leading arguments are the shape; entries outside it do not matter.
    "det": ((INT, MATRIX), REAL),
    "inverse": ((INT, MATRIX, INT, INT), REAL),  # one entry of the inverse, if there is one
    "rank": ((INT, INT, MATRIX), INT),
    "opnorm": ((INT, INT, MATRIX), REAL),
}

#: Lebesgue's notions. The arguments are a set, a function on it with the first sort as its target, and the shape of
#: the points: none for the real line. Entries outside the shape are 0. Off the set, the function is 0, or true.
#: `integrable` includes `measurable`, and `integral` is unspecified unless `integrable` holds.
MEASURE: Final[dict[str, tuple[Sort, Sort]]] = {
    "measurable": (REAL, BOOL),
    "integrable": (REAL, BOOL),
    "integral": (REAL, REAL),
    "almost_all": (BOOL, BOOL),
}

# The remaining operators are built in terms.py:
#   num, var, bound    a rational, a free variable, a de Bruijn index
#   add, mul, max, min of any number of reals
#   and, or            of any number of propositions: `and` of none is true, and `or` of none is false
#   lam, apply         the only binder, and application; terms are kept beta-normal
#   forall, exists     of a `lam`, over its whole sort
#   choice             of a `lam`: some value that satisfies it, if there is one (Hilbert's epsilon)
#   fix                of `self => parameters => body`: the function defined by recursion on the parameter numbered
#                      `data`. A call of `self` in which that is not a smaller natural number gives 0, or false.
#   named              its first argument, labelled with the notion that it spells out and that notion's arguments.
#                      Labels steer searches; the kernel ignores them.
#   theory             a function of its arguments that is named in `data`, beside its sort
