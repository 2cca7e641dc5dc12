"""Constant arrays, and arrays that are put together from blocks."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate
from typing import Final

from lemmacheck.claims.core.terms import ONE, ZERO, Term, between, eq, floor, ite, le
from lemmacheck.claims.lowering.context import Context
from lemmacheck.claims.lowering.values import Array, Row, Value, stack


def _constant(entry: Term, context: Context, size: Value, width: Value | None = None) -> Array:
    return Array(tuple(context.size(side) for side in (size, width) if side is not None), lambda *_: entry)


def _unit(context: Context, size: Value, index: Value) -> Array:
    length, position = context.size(size), context.integer(index)
    context.require(between(1, position, length))
    return Array((length,), lambda i: ite(eq(i, position), 1, 0))


def _joined(context: Context, blocks: Sequence[Array]) -> Array:
    """One after another along the first axis."""
    for block in blocks[1:]:
        context.match_shapes(blocks[0].shape[1:], block.shape[1:], "the other sizes of the blocks must be equal")
    *starts, length = accumulate((block.shape[0] for block in blocks), initial=ZERO)

    def entry(index: Term, *rest: Term) -> Term:
        result = blocks[-1].entry(index - starts[-1], *rest)
        for block, start, end in reversed([*zip(blocks, starts, starts[1:], strict=False)]):
            result = ite(le(index, end), block.entry(index - start, *rest), result)
        return result

    return Array((length, *blocks[0].shape[1:]), entry)


def _concat(context: Context, *values: Value) -> Array:
    parts = map(context.numeric, values)
    return _joined(context, [stack([x]) if isinstance(x, Term) else context.array(x, 1) for x in parts])


def _vstack(context: Context, *values: Value) -> Array:
    blocks = [context.array(x.vector if isinstance(x, Row) else x) for x in values]
    return _joined(context, [x if len(x.shape) == 2 else stack([x]) for x in blocks])


def _hstack(context: Context, *values: Value) -> Array:
    blocks = (stack([x.vector]) if isinstance(x, Row) else context.array(x) for x in values)
    return _vstack(context, *(block.transposed() for block in blocks)).transposed()


def _flatten(context: Context, value: Value) -> Array:
    if len((matrix := context.array(value)).shape) == 1:
        return matrix
    height, width = matrix.shape

    def entry(index: Term) -> Term:
        above = floor((index - 1) / width)
        return matrix.entry(above + 1, index - above * width)

    return Array((height * width,), entry)


FUNCTIONS: Final[dict[str, Callable[..., Value]]] = {
    "ones": partial(_constant, ONE),
    "zeros": partial(_constant, ZERO),
    "unit": _unit,
    "concat": _concat,
    "hstack": _hstack,
    "vstack": _vstack,
    "flatten": _flatten,
}
