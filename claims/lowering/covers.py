"""Covering numbers, and the size of a set, which is its covering number when only equal members are close."""

import operator
from collections.abc import Callable, Sequence
from functools import partial
from itertools import combinations
from typing import Final

from lemmacheck.claims.core.constants import constant
from lemmacheck.claims.core.signature import BOOL, INT, Arrow
from lemmacheck.claims.core.terms import (
    ONE,
    ZERO,
    Term,
    add,
    and_,
    between,
    exists,
    forall,
    fresh,
    function,
    implies,
    ite,
    lam,
    le,
    lt,
    make,
    maximum,
    minimum,
    named,
    not_,
    num,
    or_,
    substitute,
    uncurry,
)
from lemmacheck.claims.lowering import arrays
from lemmacheck.claims.lowering.context import Context
from lemmacheck.claims.lowering.grids import grid
from lemmacheck.claims.lowering.operators import relate
from lemmacheck.claims.lowering.set_kinds import is_numeric, same
from lemmacheck.claims.lowering.sets import Element, Set, as_set, finite_ends, unrestricted
from lemmacheck.claims.lowering.values import Function, Magnitude, Mismatch, Value, describe, shape_of

#: The covering number of a set with at most this many members is a minimum over its subsets.
_MAX_LISTED: Final = 6


def is_least(holds: Term, n: Term) -> Term:
    return and_(le(0, n), holds(n), forall([m := fresh(INT)], implies(and_(le(0, m), holds(m)), le(n, m))))


@constant([Arrow(INT, BOOL)], INT)
def least_natural(holds: Term) -> Term:
    """The least natural number that satisfies the predicate, if any does."""
    return make("choice", function([INT], partial(is_least, holds)))


def is_net(inside: Term, close: Term, n: Term, centres: Sequence[Term]) -> Term:
    """That the centres from 1 to n are members, and every member is close to one.

    A member is a list of variables, so `centres` has a sequence for each.
    """
    k, point = fresh(INT), [fresh(sort) for sort in uncurry(inside.sort)[0]]
    centre = [sequence(k) for sequence in centres]
    are_members = forall([k], implies(between(1, k, n), inside(*centre)))
    is_near = exists([k], and_(between(1, k, n), close(*point, *centre)))
    return and_(are_members, forall(point, implies(inside(*point), is_near)))


def net_sizes(inside: Term, close: Term) -> Term:
    centres = [fresh(Arrow(INT, sort)) for sort in uncurry(inside.sort)[0]]
    return function([INT], lambda n: exists(centres, is_net(inside, close, n, centres)))


def least_net(inside: Term, close: Term) -> Magnitude:
    sizes, n = net_sizes(inside, close), fresh(INT)
    is_finite = named("finitely covered", exists([n], and_(le(0, n), sizes(n))), inside, close)
    return Magnitude(named("covering", least_natural(sizes), inside, close), not_(is_finite))


def _relation(context: Context, is_close: Callable[[Value, Value], Term], member: Element, centre: Element) -> Term:
    with context.under(and_(member.guard, centre.guard), member.variables + centre.variables):
        return is_close(member.value, centre.value)


def _generically(context: Context, domain: Set, is_close: Callable[[Value, Value], Term]) -> Magnitude:
    member, centre = domain.parametrised(), domain.parametrised()
    close = _relation(context, is_close, member, centre)
    return least_net(lam(member.variables, member.guard), lam(member.variables + centre.variables, close))


def cardinality(context: Context, value: Value) -> Magnitude:
    domain = as_set(value)
    if (listed := domain.listed()) is not None:
        return Magnitude(add(*(ite(member.guard, 1, 0) for member in listed)))
    hull, (variables, _, guard) = unrestricted(domain), domain.element()
    if ends := finite_ends(hull):
        if domain is hull:
            return Magnitude(maximum(ends[1] - (ends[0] - 1), ZERO))
        return Magnitude(make("sum", *ends, lam(variables, ite(guard, 1, 0))))
    if not (points := grid(domain)):
        return _generically(context, domain, partial(same, context))
    if points.is_whole:
        return Magnitude(points.last + 1)
    context.has_grids = True
    has = function([INT], lambda k: ite(substitute(guard, dict(zip(variables, points.point(k), strict=True))), 1, 0))
    return Magnitude(make("sum", ZERO, points.last, has))


def _distance(context: Context, order: Value, x: Value, y: Value) -> Value:
    if isinstance(order, Function):
        return order.call(x, y)
    if not is_numeric(x):
        hint = "give a distance, as in (f, g) => sup_norm(f - g, D)"
        raise Mismatch(f"a norm measures numbers and arrays, but a member here is {describe(x)}", hint)
    difference = context.entrywise(operator.sub, x, y)
    if len(shape_of(difference)) > 1:
        if order is not num(2):
            hint = "give a distance, as in (A, B) => max(abs(A - B)), or 2 for Frobenius's norm"
            raise Mismatch("a matrix has several p-norms", hint)
        return arrays.length(difference)
    norm = arrays.FUNCTIONS["norm"](context, difference, order)
    return arrays.length(difference) if shape_of(difference) in ((), (ONE,)) else norm


def covering(context: Context, value: Value, radius: Value, order: Value) -> Magnitude:
    domain, eps = as_set(value), context.scalar(radius)
    context.require(lt(0, eps))

    def is_close(x: Value, y: Value) -> Term:
        distance = _distance(context, order, x, y)
        return relate(context, "<=", distance if isinstance(distance, Magnitude) else context.scalar(distance), eps)

    if (listed := domain.listed()) is None or len(listed) > _MAX_LISTED:
        return _generically(context, domain, is_close)
    reaches = [[and_(c.guard, _relation(context, is_close, x, c)) for c in listed] for x in listed]

    def is_cover(chosen: Sequence[int]) -> Term:
        return and_(*(implies(x.guard, or_(*(row[k] for k in chosen))) for x, row in zip(listed, reaches, strict=True)))

    everyone = range(len(listed))
    sizes = (ite(or_(*map(is_cover, combinations(everyone, n))), n, len(listed)) for n in everyone)
    return Magnitude(minimum(*sizes), not_(is_cover(everyone)))
