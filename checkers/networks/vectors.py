"""Vectors and matrices of terms, at literal sizes as tables."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Final, NamedTuple

from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import Term, function, num
from lemmacheck.claims.lowering.values import select

#: The normal form writes out sums of this length.
_MAX_LITERAL: Final = 64


class Vector(NamedTuple):
    size: Term
    entry: Term

    @staticmethod
    def of(size: Term, entry: Callable[[Term], Term]) -> "Vector":
        return Vector(normal(size), table([size], entry))

    @staticmethod
    def listing(entries: Sequence[Term]) -> "Vector":
        return Vector(num(len(entries)), function([INT], lambda i: select(i, entries)))

    @property
    def rows(self) -> list[Term] | None:
        listed = indices(self.size)
        return listed and [self.entry(i) for i in listed]

    @property
    def key(self) -> tuple[Term, Term]:
        """Equal for vectors that the normal form shows to be equal."""
        return normal(self.size), normal(Vector.of(*self).entry)


def indices(size: Term) -> list[Term] | None:
    size = normal(size)
    return [num(k + 1) for k in range(int(size.data))] if size.op == "num" and 0 < size.data <= _MAX_LITERAL else None


def table(shape: Sequence[Term], entry: Callable[..., Term]) -> Term:
    """The array as a function of its indices. Along an axis of literal size it is computed entry by entry."""
    if not shape:
        return entry()

    def at(i: Term, *rest: Term) -> Term:
        if listed := indices(shape[0]):
            return select(i, [table(shape[1:], partial(entry, k))(*rest) for k in listed])
        return table(shape[1:], partial(entry, i))(*rest)

    return function([INT] * len(shape), at)
