"""Floats on a grid of rational points, which tell where a formula in a few real variables is largest."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import islice
from typing import Final

import numpy as np

from lemmacheck.checkers import work
from lemmacheck.checkers.kernel.evaluation import decide
from lemmacheck.checkers.numeric.arithmetic import Array
from lemmacheck.checkers.numeric.compile import compile_term
from lemmacheck.checkers.spaces.magnitudes import sides
from lemmacheck.claims.core.signature import INT, REAL
from lemmacheck.claims.core.terms import Term, num, substitute, subterms

#: By the number of variables: into how many parts each side is cut.
_PARTS: Final = (1, 240, 24, 12, 8, 4, 2)
_REACH: Final = 6


def _axis(guard: Term, others: Term, variable: Term, parts: int) -> list[Fraction]:
    ends = sides(guard, variable)
    low, high = (end.data for end in ends) if ends and not any(end.args for end in ends) else (-_REACH, _REACH)
    even = [low + Fraction(high - low) * k / parts for k in range(parts + 1)]
    numerals = [sign * part.data for part in subterms(guard, others) if part.op == "num" for sign in (1, -1)]
    points = [*even, *numerals[: parts if parts > _REACH * 2 else 0]]
    return sorted(
        {Fraction(math.floor(x)) if variable.sort == INT else x for x in points}, key=lambda x: (x.denominator, x)
    )


class Grid:
    """The points of a closed set. Those with small denominators come first."""

    def __init__(self, variables: Sequence[Term], guard: Term, function: Term) -> None:
        self.variables, self._guard = variables, guard
        self._axes = [_axis(guard, function, x, _PARTS[len(variables)]) for x in variables]
        columns = np.array(
            [c.ravel() for c in np.meshgrid(*(np.array(axis, float) for axis in self._axes), indexing="ij")]
        )
        self._places = np.flatnonzero(compile_term(guard, variables)(*columns))
        self.columns = columns[:, self._places]
        work.charge("float", columns.size * len(list(subterms(guard, function))))

    @staticmethod
    def fits(variables: Sequence[Term], *terms: Term) -> bool:
        is_closed = all(term.free <= set(variables) for term in terms) and all(x.sort in (REAL, INT) for x in variables)
        return is_closed and 0 < len(variables) < len(_PARTS)

    def values(self, term: Term) -> Array:
        return compile_term(term, self.variables)(*self.columns)

    def point(self, position: int) -> list[Term]:
        at = np.unravel_index(self._places[position], [len(axis) for axis in self._axes])
        return [num(axis[k]) for axis, k in zip(self._axes, at, strict=True)]

    def highest(self, term: Term) -> Iterator[list[Term]]:
        """A few points at which the term is large, and which are surely in the set."""
        order = np.argsort(-np.nan_to_num(self.values(term), nan=-math.inf).round(9), kind="stable")
        points = map(self.point, islice(order, 8))
        return (p for p in points if decide(substitute(self._guard, dict(zip(self.variables, p, strict=True)))))
