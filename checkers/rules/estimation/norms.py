"""Reads a term as a norm of an array. A number is an array without axes, and its norm is the absolute value."""

from functools import cache
from typing import Final, NamedTuple

from lemmacheck.checkers.engine.notions import unknowns
from lemmacheck.checkers.engine.shapes import generic_point
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.claims.core.signature import INT, REAL, arrow, fits
from lemmacheck.claims.core.terms import ONE, Term, absolute, fresh, lam, le, make, num, var

TWO: Final = num(2)
#: The indices at which arrays are read. They are bound again before a term leaves this package.
AXES: Final = tuple(var(f"%axis{k}", INT) for k in range(2))


class Kind(NamedTuple):
    """The operator that gathers the entries, the number of axes, and the order p: 0 if it is neither 1 nor 2."""

    op: str
    rank: int
    order: int = 1


ONE_NORM: Final = Kind("sum", 1)


class Norm(NamedTuple):
    term: Term
    kind: Kind
    shape: tuple[Term, ...]
    array: Term
    p: Term = ONE

    @property
    def axes(self) -> tuple[Term, ...]:
        return AXES[: len(self.shape)]

    @property
    def entry(self) -> Term:
        return self.array(*self.axes)

    def of(self, array: Term) -> Term:
        """The same norm of another array."""
        if self.kind.op == "opnorm":
            return make("opnorm", *self.shape, lam(self.axes, array(*self.axes)))
        body = array(*self.axes) ** 2 if self.p is TWO else absolute(array(*self.axes)) ** self.p
        for axis, size in zip(self.axes[::-1], self.shape[::-1], strict=True):
            body = make(self.kind.op, ONE, size, lam([axis], body))
        return body ** (1 / self.p)

    def at_most(self, array: Term) -> list[Theorem]:
        """That it is at most the same norm of an equal array. Only entries are normalised, and not their squares."""
        if array is self.array:
            return []
        hole = fresh(arrow([INT] * len(self.shape), REAL))
        same = rules.tautology(rules.equal(self.array, array), [])
        return [same, rules.congruence(lam([hole], le(self.term, self.of(hole))), self.array, array)]


@cache
def as_norm(term: Term) -> Norm | None:
    if term.op == "abs":
        return Norm(term, Kind("abs", 0), (), term.args[0])
    if term.op == "opnorm":
        return Norm(term, Kind("opnorm", 2), term.args[:2], term.args[2])
    body, root = term.args if term.op == "pow" else (term, ONE)
    op, shape = body.op, []
    while body.op == op and _is_along_axis(body):
        shape.append(body.args[1])
        body = body.args[2].args[0]
    entry, p = body.args if body.op == "pow" and root is not ONE else (body, ONE)
    kind = Kind(op, len(shape), 1 if p is ONE else 2 if p is TWO else 0)
    if not _is_usual(kind) or root is not 1 / p or (p is not TWO and entry.op != "abs"):
        return None
    array = entry if p is TWO else entry.args[0]
    for _ in shape:
        array = make("lam", array, data=INT)
    return Norm(term, kind, tuple(shape), array, p)


def _is_along_axis(term: Term) -> bool:
    return term.op in ("sum", "largest") and term.args[0] is ONE and not term.args[1].loose and term.args[2].op == "lam"


def _is_usual(kind: Kind) -> bool:
    if kind.op == "largest":
        return kind.order == 1 and kind.rank in (1, 2)
    return kind.rank == 1 or (kind.rank, kind.order) == (2, 2)


def as_squared_norm(term: Term) -> Norm | None:
    """The norm of which the term is the square."""
    return as_norm(term ** (ONE / 2)) if term.op == "sum" else None


#: The name here, where `unknowns` are those of a lemma.
arrays_in: Final = unknowns


def bindings(pattern: Norm, norm: Norm, *pairs: tuple[Term, Term]) -> dict[Term, Term] | None:
    """Values that turn a fact's norm into this one: by its array, or by pairs of operands."""
    if pattern.kind != norm.kind:
        return None
    values: dict[Term, Term] = {}
    sizes = zip((pattern.p, *pattern.shape), (norm.p, *norm.shape), strict=True)
    for operand, value in (*sizes, *(pairs or [(pattern.array, norm.array)])):
        if found := as_variable(operand):
            value = lam(AXES[::-1], value(*AXES)) if found[1] else value
            if not fits(value.sort, found[0].sort) or values.setdefault(found[0], value) is not value:
                return None
        elif operand is not value:
            return None
    return values


@cache
def as_variable(array: Term) -> tuple[Term, bool] | None:
    """The variable that an array or a number is, and whether it is transposed."""
    indices = generic_point(array)
    head, *read_at = entry.args if (entry := array(*indices)).op == "apply" else (entry,)
    is_plain = head.op == "var" and head not in indices and (read_at == indices or read_at == indices[1::-1])
    return (head, read_at != indices) if is_plain else None
