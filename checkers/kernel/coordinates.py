"""Lebesgue's notions on the line, on vectors and on matrices are all those of one space, so its laws serve for all."""

from collections.abc import Sequence
from functools import reduce

from lemmacheck.checkers.kernel.rules import equal
from lemmacheck.checkers.kernel.theorem import need, rule
from lemmacheck.claims.core.signature import INT, MEASURE, SEQUENCE
from lemmacheck.claims.core.terms import ONE, TRUE, Term, and_, fresh, function, implies, ite, lam, le, make, mul
from lemmacheck.claims.lowering.values import padded


def unflattened(shape: Sequence[Term], vector: Term) -> Term:
    """The point of that shape that has the entries of the vector, row by row."""
    if len(shape) < 2:
        return vector if shape else vector(ONE)

    def entry(first: Term, *others: Term) -> Term:
        return vector(reduce(lambda k, axis: (k - 1) * axis[0] + axis[1], zip(shape[1:], others, strict=True), first))

    return padded(shape, function([INT] * len(shape), entry))


@rule
def coordinates(notion: Term) -> Term:
    """A notion on a set is that on all of real^n, of the function that is 0, or true, outside the set."""
    need(notion.op in MEASURE, "coordinates: not one of Lebesgue's notions")
    (region, f, *shape), vector = notion.args, fresh(SEQUENCE)
    point = unflattened(shape, padded([size := mul(*shape)], vector))
    body = implies(region(point), f(point)) if notion.op == "almost_all" else ite(region(point), f(point), 0)
    whole = make(notion.op, lam([vector], TRUE), lam([vector], body), size)
    return implies(and_(*(le(1, n) for n in shape)), equal(notion, whole))
