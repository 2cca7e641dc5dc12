"""Entries, slices and reorderings of an array."""

from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import Final, NamedTuple

from lemmacheck.claims import syntax
from lemmacheck.claims.core.terms import Term, and_, between, floor, is_integer, le, not_
from lemmacheck.claims.lowering.context import Context, Scope
from lemmacheck.claims.lowering.values import Array, Function, Mismatch, Shape, Value, build, describe, everywhere

_EMPTY_SLICE: Final = "The language has no empty slices: write `sum(x[i] for i in a..b)`, which may have no terms."


class _Axis(NamedTuple):
    """What an index leaves of an axis: nothing or one size. `source` maps an index of that to one of the array."""

    shape: Shape
    source: Callable[..., Term]


def _axis(context: Context, index: syntax.Node | None, size: Term, scope: Scope) -> _Axis:
    if isinstance(index, syntax.Range):
        low, high = (context.integer(context.lower(end, scope)) for end in (index.low, index.high))
        inside = and_(le(1, low), le(low, high), le(high, size))
        context.require(inside, _EMPTY_SLICE, and_(le(low, high), not_(inside)))
        return _Axis((high - (low - 1),), lambda i: (low - 1) + i)
    if not isinstance(index, syntax.Expr):
        return _Axis((size,), lambda i: i)
    if not isinstance(value := context.lower(index, scope), Array):
        context.require(between(1, position := context.integer(value), size))
        return _Axis((), lambda: position)
    order = context.array(value, 1)
    context.require(everywhere(order.shape, lambda i: and_(is_integer(k := order.entry(i)), between(1, k, size))))
    return _Axis(order.shape, lambda i: floor(order.entry(i)))


def indexed(context: Context, value: Value, indices: Sequence[syntax.Node], scope: Scope) -> Value:
    if not isinstance(value, Array) or len(indices) > len(value.shape):
        hint = "call a function as f(i)" if isinstance(value, Function) else "check how it is declared"
        count = f"{len(indices)} {'index' if len(indices) == 1 else 'indices'}"
        raise Mismatch(f"{describe(value)} does not take {count}", hint)
    axes = [_axis(context, index, size, scope) for index, size in zip_longest(indices, value.shape)]

    def entry(*at: Term) -> Term:
        remaining = iter(at)
        return value.entry(*(axis.source(*(next(remaining) for _ in axis.shape)) for axis in axes))

    return build(tuple(size for axis in axes for size in axis.shape), entry)
