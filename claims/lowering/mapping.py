"""Functions of numbers applied to each entry of an array, and choices that test an array."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from lemmacheck.claims.core.signature import BOOL
from lemmacheck.claims.core.terms import ONE, Term
from lemmacheck.claims.errors import Doubt, InputError
from lemmacheck.claims.lowering.comprehensions import tabulated
from lemmacheck.claims.lowering.context import Context
from lemmacheck.claims.lowering.readings import ArrayTest
from lemmacheck.claims.lowering.sets import Range
from lemmacheck.claims.lowering.values import (
    Array,
    Complex,
    Mismatch,
    Value,
    axes_of,
    build,
    by_parts,
    entry_of,
    is_array,
    parts_of,
)
from lemmacheck.claims.syntax import Node


def mapped(context: Context, call: Callable[..., Value], arguments: Sequence[Value]) -> Value:
    """The function at each entry of the arguments that are arrays."""
    shapes = [axes_of(argument) for argument in arguments if is_array(argument)]
    if not shapes:
        return by_parts(context.scalar, call(*arguments))
    for shape in shapes[1:]:
        context.match_shapes(shapes[0], shape)

    def row(index: Term, argument: Value) -> Value:
        if not isinstance(argument, Array):
            return argument
        return build(argument.shape[1:], lambda *rest: entry_of(argument, (index, *rest)))

    def item(index: Value) -> Value:
        return mapped(context, call, [by_parts(partial(row, context.scalar(index)), x) for x in arguments])

    size = shapes[0][0]
    return tabulated(context, Range(context, ONE, size), size, item)


def _takes_numbers(context: Context, call: Callable[..., Value], arguments: Sequence[Value]) -> bool:
    """Whether the function gives a number for numbers, and tests no other array."""
    readings = context.readings
    numbers = [by_parts(lambda _: readings.stand_in(), x) if is_array(x) else x for x in arguments]
    before = len(readings.deciding)
    with suppress(InputError, Mismatch), context.captured():
        result, _ = parts_of(call(*numbers))
        return isinstance(result, Term) and result.sort != BOOL and len(readings.deciding) == before
    return False


def applied(context: Context, source: Node, call: Callable[..., Value], arguments: Sequence[Value]) -> Value:
    """A call of a function that the user wrote. One of numbers that would test a whole array goes entry by entry."""
    readings = context.readings
    if not any(map(is_array, arguments)):
        return call(*arguments)
    site = id(source), id(context.node), *map(is_array, arguments)
    before, refusals = len(readings.deciding), dict(readings.refusals)
    whole: Value | InputError
    with context.captured() as conditions:
        try:
            whole = call(*arguments)
        except InputError as error:
            whole = error
    if (tests := readings.deciding[before:]) and _takes_numbers(context, call, arguments):
        del readings.deciding[before:]
        readings.refusals = refusals
        # `if x = 0 then 0 else 1` is as likely a function of vectors as one of numbers.
        if isinstance(whole, Term | Complex) and not is_array(whole) and not any(test.is_order for test in tests):
            message = "this call can be read two ways: on the whole array, or on each entry"
            hint = "test `x = zeros(len(x))` for the first, or call it as `[f(x[i]) for i in 1..n]`"
            doubt = Doubt("test", tests[0].arrays)
            readings.refusals.setdefault("call", InputError(context.node.place, message, hint, doubt))
        if readings.other != "call":
            readings.has_mapped = True
            readings.calls.add((site, True))
            return mapped(context, call, arguments)
    if isinstance(whole, InputError):
        raise whole
    readings.calls.add((site, False))
    context.conditions += conditions
    return whole


def decided_by(context: Context, tests: Sequence[ArrayTest]) -> Array | None:
    """Notes the comparisons in the condition of an `if` or an `indicator`.

    In the reading that chooses at each entry, it gives an array of the shape that the choice then has.
    """
    readings = context.readings
    if any(test.is_row for test in tests):
        raise Mismatch("a row cannot be tested in a choice", "transpose it back first")
    readings.deciding += tests
    order = next((test for test in tests if test.is_order), None)
    if order is None:
        return None
    message = "a test of an array can be read two ways: once for all its entries, or for each entry by itself"
    hint = "write `min(x) > 0` or `forall i in 1..n: x[i] > 0`, or else `[indicator(x[i] > 0) for i in 1..n]`"
    readings.refusals.setdefault("choice", InputError(context.node.place, message, hint, Doubt("test", order.arrays)))
    return Array(order.shape, lambda *_: ONE) if readings.other == "choice" else None
