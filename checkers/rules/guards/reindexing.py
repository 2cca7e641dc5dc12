"""Conversions that change the index of a fold: by a shift, by a permutation, or to a row and a column."""

from functools import cache
from typing import Final

from lemmacheck.checkers.engine import views
from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.shapes import FOLDS, by_size, is_reciprocal, partial_fractions, replaced, size
from lemmacheck.checkers.kernel.normal import normal, polynomial
from lemmacheck.checkers.kernel.polynomial import Polynomial
from lemmacheck.checkers.rules.congruence import Change
from lemmacheck.checkers.rules.guards.branches import descriptions
from lemmacheck.checkers.rules.guards.conversions import Scope, normally, operands
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import ONE, ZERO, Term, fresh, lam, mul, num, substitute, subterms

_SHIFTS: Final = {"sum": "shift_range", "prod": "shift_product", "largest": "shift_maximum"}
_PERMUTATIONS: Final = {"sum": "permuted_sum", "prod": "permuted_product", "largest": "permuted_maximum"}


@cache
def reached(term: Term) -> tuple[Term, ...]:
    """The term and the parts that conversions reach, outermost first."""
    return tuple(dict.fromkeys([term, *(part for operand in operands(term) for part in reached(operand))]))


def tidied(_: Scope, term: Term) -> Change | None:
    """The arithmetic of an index, where that gets shorter."""
    if term.sort != INT or term.op not in ("add", "mul", "floor"):
        return None
    is_arithmetic = all(part.op in ("num", "var", "add", "mul", "floor", "apply", "pow") for part in subterms(term))
    return normally(term, normal(term)) if is_arithmetic and size(normal(term)) < size(term) else None


def _positions(entry: Term, index: Term) -> list[Term]:
    """The places that depend on the index, at which the entry reads arrays."""
    arguments = (arg for part in reached(entry) if part.op == "apply" for arg in part.args[1:])
    return list(dict.fromkeys(arg for arg in arguments if arg.sort == INT and index in arg.free and not arg.loose))


def shifted(scope: Scope, fold: Term) -> Change | None:
    """So that some array is read at the index itself: one for which the range starts at 1, if there is one."""
    if fold.op not in FOLDS:
        return None
    (low, high, body), index = fold.args, fresh(INT)
    offsets = [c for c in (normal(k - index) for k in _positions(body(index), index)) if index not in c.free]
    offset = min(
        offsets, key=lambda c: ((start := normal(low + c)) is not ONE, start.op != "num", by_size(start)), default=ZERO
    )
    if offset is ZERO or (offset.op == "num" and ZERO in offsets):
        return None
    return scope.by_fact(fold, _SHIFTS[fold.op], a=body, low=low, high=high, step=-offset)


def inverses(context: Context) -> dict[Term, Term]:
    """The arrays s and t for which hypotheses say that `s[t[i]] = i`."""
    entries = (scheme.conclusion.args for schemes in descriptions(context).values() for scheme in schemes)
    nested = ((entry, entry.args[-1], value) for entry, value in entries if len(entry.args) == 2)
    return {entry.args[0]: inner.args[0] for entry, inner, value in nested if inner.args[1:] == (value,)}


def permuted(scope: Scope, fold: Term) -> Change | None:
    """If the terms depend on the index only through a permutation of the range, that may be left out."""
    if fold.op not in FOLDS:
        return None
    (low, high, body), index, hole, name = fold.args, fresh(INT), fresh(INT), _PERMUTATIONS[fold.op]
    if fold.op == "prod" and low is not ONE:
        return None
    entry, ends = body(index), {"n": high} if fold.op == "prod" else {"low": low, "high": high}
    positions = [k for k in _positions(entry, index) if index in normal(k - index).free]
    for position in positions:
        rest = replaced(entry, {position: hole})
        if index not in rest.free and normal(position - index).op != "num":
            order = lam([index], position)
            if step := scope.by_fact(fold, name, a=lam([hole], rest), s=order, **ends):
                return step
    # An inverse that the search brought in gives way to the permutation that the claim has.
    for inverse, order in inverses(scope.context).items():
        if str(inverse.data).startswith("%") and not str(order.data).startswith("%") and inverse(index) in positions:
            return scope.by_fact(fold, name, a=body, s=order, **ends)
    return None


def _as_quotient(rounded: Term) -> tuple[Term, Term] | None:
    """The two integers of a rounded division."""
    if rounded.op != "floor" or (quotient := rounded.args[0]).op != "mul":
        return None
    first, *_, last = quotient.args
    if is_reciprocal(last):
        dividend, divisor = mul(*quotient.args[:-1]), last.args[0]
    elif first.op == "num":
        dividend, divisor = mul(num(first.data.numerator), *quotient.args[1:]), num(first.data.denominator)
    else:
        return None
    return (dividend, divisor) if dividend.sort == divisor.sort == INT else None


def _divided(dividend: Term, divisor: Term) -> Term:
    """The quotient of two polynomials, without the remainder."""
    parts = partial_fractions(polynomial(dividend / divisor))
    return Polynomial((m, c) for m, c in parts if c.denominator == 1 and all(a.sort == INT for a, _ in m)).term()


def divided(scope: Scope, rounded: Term) -> Change | None:
    """A rounded division whose remainder is in sight."""
    if not (pair := _as_quotient(rounded)):
        return None
    steps = (scope.by_fact(rounded, "quotient", n=pair[0], w=pair[1], q=_divided(*pair) - k) for k in (0, 1))
    return next(filter(None, steps), None)


def in_rows(scope: Scope, total: Term) -> Change | None:
    """A sum whose terms divide the index by a width is one over rows of that width."""
    if total.op != "sum":
        return None
    (low, high, body), index = total.args, fresh(INT)
    for dividend, width in filter(None, (_as_quotient(part) for part in reached(body(index)) if not part.loose)):
        start, count = normal(dividend - index + low), high - low + 1
        if index in dividend.free and index not in start.free | width.free:
            rows, above = _divided(count, width), _divided(start, width)
            is_aligned = width.op == "num" or normal(above * width - start) is ZERO
            if is_aligned and rows is not ONE and normal(rows * width - count) is ZERO:
                return scope.by_fact(total, "sum_by_rows", a=body, low=low, m=rows, w=width)
    return None


def straightened(scope: Scope, total: Term) -> Change | None:
    """A double sum whose inner range moves: ranges that follow one another are joined, and a triangle is turned.

    An upper triangle becomes a lower one, which is half of a square if its terms are symmetric.
    """
    if total.op != "sum" or not any(part.op == "sum" and part.loose for part in reached(total)):
        return None
    (low, high, body), row = total.args, fresh(INT)
    if not (inner := views.as_one_sum(body(row))):
        return None
    (first, last, _), entries = inner.args, lam([row], inner.args[2])
    if row not in inner.args[2].free and normal(last + 1) is normal(substitute(first, {row: row + 1})):
        return scope.by_fact(total, "consecutive_ranges", a=inner.args[2], t=lam([row], first), low=low, high=high)
    if row not in last.free and row in first.free and row not in (d := normal(first - row)).free:
        return scope.by_fact(total, "upper_triangle", a=entries, low=low, high=high, last=last, d=d)
    if row not in first.free and (d := normal(row - last)) in (ZERO, ONE):
        if normal(low - first) is ZERO:
            return scope.by_fact(total, "symmetric_triangle", a=entries, low=low, high=high, d=d)
        if normal(low - first) is d:
            return scope.by_fact(total, "strict_triangle", a=entries, low=first, high=high)
    return None
