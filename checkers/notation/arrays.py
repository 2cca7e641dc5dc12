"""Arrays from their entries: `i => exp(x[i]) - y[i]` is written `exp(x) - y`."""

from collections.abc import Sequence

from lemmacheck.checkers.notation.abbreviations import is_hole, literal_entries
from lemmacheck.checkers.notation.context import Context, Unfit, call, number
from lemmacheck.checkers.notation.forms import canonical, parts
from lemmacheck.checkers.notation.tidying import tidy
from lemmacheck.claims import syntax
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import ONE, ZERO, Term, add, var
from lemmacheck.claims.lowering.values import Array, Shape, literal_range


def array(context: Context, entries: Term, shape: Shape, wants_arrays: bool, may_spell_out: bool) -> syntax.Expr:
    """Without `may_spell_out` it is `Unfit` unless it needs no comprehension."""
    if (key := literal_entries(Array(shape, entries))) in context.vocabulary.texts:
        return context.vocabulary.texts[key]
    axes = tuple(var(f"%axis{axis}", INT) for axis in range(len(shape)))
    body = tidy(entries(*axes))
    if not body.free.isdisjoint(axes) and not (key and body.op == "ite"):
        with context.attempt(), context.along(axes, shape, wants_arrays):
            return context.expression(body)
    if not may_spell_out:
        raise Unfit
    with context.along():
        if len(shape) == 1 and (body is ONE or body is ZERO):
            return call("ones" if body is ONE else "zeros", context.expression(shape[0]))
        return _spelt_out(context, entries, shape)


def _spelt_out(context: Context, entries: Term, shape: Shape) -> syntax.Expr:
    if not shape:
        return context.expression(tidy(entries))
    if indices := literal_range(ONE, shape[0]):
        return syntax.Vector(tuple(_spelt_out(context, entries(index), shape[1:]) for index in indices))
    domain = syntax.Range(number(1), context.expression(shape[0]))
    with context.opened(entries) as (index, row):
        return syntax.Comprehension(_spelt_out(context, row, shape[1:]), syntax.Binding(index.data, domain))


def variable_entry(context: Context, variable: Term, indices: Sequence[Term]) -> syntax.Expr:
    """Where a variable's shape is not known, it is taken from the first built-in that needs it to be an array."""
    with context.along():
        text = context.expression(variable)
    sizes = dict(zip(context.axes, context.shape, strict=True))
    if guess := context.shapes.get(variable):
        if not all(_same_size(size, sizes[at]) for at, size in zip(indices, guess, strict=False) if at in sizes):
            context.misread.add(variable)
    elif context.axes:
        is_named = all(size.op in ("var", "num") and size not in context.bound for size in context.shape)
        if not ((context.wants_arrays and is_named) or variable in context.bound):
            raise Unfit
        context.shapes[variable] = tuple(sizes.get(index, var("?size", INT)) for index in indices)
    return entry(context, text, context.shapes.get(variable) or (), indices)


def entry(context: Context, text: syntax.Expr, shape: Shape, indices: Sequence[Term]) -> syntax.Expr:
    """The array `text` at the indices. Along axes, that is itself, its transpose, a row or a slice."""
    axes, sizes = context.axes, dict(zip(context.axes, context.shape, strict=True))
    if not axes:
        return syntax.Index(text, tuple(map(context.expression, indices)))
    moving = [[axis for axis in axes if axis in index.free] for index in indices]
    fixed: list[list[Term]] = [[]] * (len(indices) - len(axes))
    is_transposed = len(axes) == 2 and moving == [*fixed, [axes[1]], [axes[0]]]
    if len(shape) != len(indices) or not (is_transposed or moving == [*fixed, *([axis] for axis in axes)]):
        raise Unfit
    wants_arrays = context.wants_arrays
    with context.along():
        written: list[syntax.Expr | syntax.Range] = [context.expression(index) for index in indices[: len(fixed)]]
        runs = [
            (index, axis, size) for index, found, size in zip(indices, moving, shape, strict=True) for axis in found
        ]
        if not all(index is axis and _same_size(size, sizes[axis]) for index, axis, size in runs):
            if not wants_arrays:
                raise Unfit
            written += [_slice(context, index, axis, sizes[axis]) for index, axis, _ in runs]
    text = syntax.Index(text, tuple(written)) if written else text
    return call("transpose", text) if is_transposed else text


def _same_size(first: Term, second: Term) -> bool:
    """A pattern may leave a size open."""
    return is_hole(first) or is_hole(second) or canonical(tidy(first)) is canonical(tidy(second))


def _slice(context: Context, index: Term, axis: Term, length: Term) -> syntax.Range:
    offset = add(*(part for part in parts("add", index) if part is not axis))
    if axis in offset.free or parts("add", index).count(axis) != 1:
        raise Unfit
    return syntax.Range(context.expression(tidy(offset + 1)), context.expression(tidy(length + offset)))
