"""`pieces` and `activation_regions`.

The second depends on how a function is written, which no core term can. So lowering lists the function's relus, and
the core counts the patterns of that list. Each relu notes its argument in a condition that always holds, since
conditions already find their way out of binders, definitions and recursions.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Final, NamedTuple

from lemmacheck.claims.core.signature import BOOL, INT, SEQUENCE, Arrow
from lemmacheck.claims.core.terms import ONE, ZERO, Term, and_, fresh, lam, le, lt, named, or_, subterms
from lemmacheck.claims.lowering.context import Context, all_of
from lemmacheck.claims.lowering.scalars import SCALARS
from lemmacheck.claims.lowering.sets import UNKNOWN_CALL, Arrays, unrestricted
from lemmacheck.claims.lowering.values import (
    Array,
    Function,
    Mismatch,
    Numeric,
    Value,
    build,
    entry_of,
    shape_of,
    stack,
)
from lemmacheck.claims.theories.operations import Operation, written_out

if TYPE_CHECKING:
    from lemmacheck.claims.theories.cells import Partition

_RELU: Final = SCALARS["relu"].meaning


def partition(*arguments: Term) -> "Partition":
    from lemmacheck.claims.theories import cells  # Only now is flint needed.

    return cells.partition(*arguments)


#: The box's dimension and corners, the number of outputs, and the function.
_ON_BOX: Final = (INT, SEQUENCE, SEQUENCE, INT, Arrow(SEQUENCE, SEQUENCE))
_FINITE: Final = Operation("finitely_many_pieces", _ON_BOX, BOOL, lambda *a: partition(*a).is_affine, True)
_PIECES: Final = Operation("pieces", _ON_BOX, INT, lambda *a: len(set(partition(*a).pieces())), True)
_PATTERNS: Final = Operation("sign_patterns", _ON_BOX, INT, lambda *a: len(set(partition(*a).sign_patterns())), True)


def note_relu(context: Context, argument: Numeric) -> None:
    if context.noting_relus:
        context.entrywise(_RELU, argument, defined=lambda x: named("relu", or_(le(0, x), lt(x, 0)), x))


def _relu(context: Context, value: Value) -> Value:
    note_relu(context, argument := context.numeric(value))
    return context.entrywise(_RELU, argument)


class _Box(NamedTuple):
    """`point` is a number or a vector, and its entries are those of the sequence `variable`."""

    low: Array
    high: Array
    variable: Term
    point: Numeric

    def arguments(self, outputs: Array) -> tuple[Term, ...]:
        function = lam([self.variable], outputs.as_term())
        return self.low.shape[0], self.low.as_term(), self.high.as_term(), outputs.shape[0], function


def _box(context: Context, subject: Function, low: Value, high: Value) -> _Box:
    ends = context.numeric(low), context.numeric(high)
    shape = shape_of(context.entrywise(lambda a, b: a, *ends))
    if not shape and subject.domain and isinstance(domain := unrestricted(subject.domain), Arrays):
        shape = domain.shape
    if len(shape) > 1:
        raise Mismatch("the corners of a box are numbers or vectors", "flatten the matrix into a vector")
    variable = fresh(SEQUENCE)
    start, end = (Array(shape or (ONE,), lambda i, end=end: entry_of(end, [i])) for end in ends)
    return _Box(start, end, variable, build(shape, variable) if shape else variable(1))


def _on_box(context: Context, subject: Function, box: _Box) -> Numeric:
    inside = and_(context.compare(le, box.low, box.point), context.compare(le, box.point, box.high))
    with context.under(inside, [box.variable]):
        return context.numeric(subject.call(box.point))


def values_on_box(context: Context, value: Value, low: Value, high: Value) -> tuple[Term, ...]:
    """The arguments of `partition` for the function's values."""
    box = _box(context, subject := context.function(value), low, high)
    result = _on_box(context, subject, box)
    if len(shape_of(result)) > 1:
        raise Mismatch("pieces are counted for a function whose values are numbers or vectors", "flatten the matrix")
    return box.arguments(result if isinstance(result, Array) else stack([result]))


def relus_on_box(context: Context, value: Value, low: Value, high: Value) -> tuple[Term, ...] | None:
    """The arguments of `partition` for the function's relus, if they can be listed."""
    subject = context.function(value)
    _on_box(context, subject, _box(context, subject, low, high))
    # A new point, so that no definition's earlier result is reused without its notes.
    box, before, context.noting_relus = _box(context, subject, low, high), context.noting_relus, True
    try:
        with context.captured() as conditions:
            subject.call(box.point)
    finally:
        context.noting_relus = before
    notes = written_out(all_of(conditions))
    arguments = _noted(notes, box.variable)
    calls = (part for part in subterms(notes) if part.op == "named" and part.data == UNKNOWN_CALL)
    if arguments is None or any(_reads(call, box.variable) for call in calls):
        return None
    return box.arguments(stack([*map(_RELU, dict.fromkeys(arguments)), ZERO]))


def _pieces(context: Context, value: Value, low: Value, high: Value) -> Term:
    context.require(_FINITE(*(arguments := values_on_box(context, value, low, high))))
    return _PIECES(*arguments)


def _activation_regions(context: Context, value: Value, low: Value, high: Value) -> Term:
    if arguments := relus_on_box(context, value, low, high):
        return _PATTERNS(*arguments)
    return context.unknown("the activation regions of a function whose relus vary", INT)


def _reads(call: Term, point: Term) -> bool:
    """A bound name that is no index may be the parameter of a recursion, and so stand for the point."""
    return any(part is point or (part.op == "bound" and part.sort != INT) for part in subterms(*call.args[1:]))


def _noted(formula: Term, point: Term) -> list[Term] | None:
    """The arguments of the relus in a condition, unless something beside the point decides which there are."""
    if formula.op == "named" and formula.data == "relu":
        return [formula.args[1]]
    if formula.op not in ("and", "or"):
        return None if any(part.op == "named" and part.data == "relu" for part in subterms(formula)) else []
    found, varies = list[Term](), False
    for part in formula.args:
        inner = _noted(part, point)
        if inner is None:
            return None
        found += inner
        varies |= formula.op == "or" and not inner and part.free != {point}
    return None if found and varies else found


FUNCTIONS: Final[dict[str, Callable[..., Value]]] = {
    "relu": _relu,
    "pieces": _pieces,
    "activation_regions": _activation_regions,
}
