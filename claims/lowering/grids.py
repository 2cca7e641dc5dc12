"""Mixed-radix numbering of the points of a grid, which turns a sum over the grid into one over a range."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import NamedTuple

from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import ONE, ZERO, Term, floor, function, maximum, mul, num
from lemmacheck.claims.lowering.sets import Arrays, Finite, Range, Set, unrestricted
from lemmacheck.claims.lowering.values import literal_indices, select


class Grid(NamedTuple):
    """The points have the numbers from 0 to `last`. `point` gives the values of a generic member's variables."""

    last: Term
    point: Callable[[Term], Sequence[Term]]
    #: Whether every point is a member.
    is_whole: bool


def _digits(entries: Set) -> tuple[Term, Callable[[Term], Term]] | None:
    """How many values an entry takes, and the one for each digit."""
    match entries:
        case Range(low=Term() as low, high=Term() as high):
            return maximum(high - (low - 1), ZERO), lambda digit: low + digit
        case Finite(members=members) if all(member.op == "num" for member in members):
            values = list(dict.fromkeys(members))
            return num(len(values)), lambda digit: select(digit, values, first=0)
    return None


def grid(domain: Set) -> Grid | None:
    """The smallest grid around a set of arrays, if their entries are finitely many."""
    hull = unrestricted(domain)
    if not isinstance(hull, Arrays) or not (digits := _digits(unrestricted(hull.entries))):
        return None
    (radix, value), shape = digits, hull.shape

    def entry(number: Term, *at: Term) -> Term:
        place = reduce(lambda before, axis: before * axis[0] + (axis[1] - ONE), zip(shape, at, strict=True), ZERO)
        return value(floor(number / radix**place) - radix * floor(number / radix ** (place + 1)))

    def point(number: Term) -> list[Term]:
        if (indices := literal_indices(shape)) is not None:
            return [entry(number, *at) for at in indices]
        return [function([INT] * len(shape), lambda *at: entry(number, *at))]

    return Grid(floor(radix ** mul(*shape)) - 1, point, domain is hull and hull.entries is unrestricted(hull.entries))
