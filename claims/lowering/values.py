"""What an expression of the claim language stands for, in core terms."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import TYPE_CHECKING, ClassVar, Final, TypeAlias

from lemmacheck.claims.core.signature import BOOL, INT, REAL
from lemmacheck.claims.core.terms import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Term,
    add,
    and_,
    between,
    eq,
    exists,
    forall,
    fresh,
    function,
    implies,
    ite,
    lam,
    le,
    make,
    maximum,
    mul,
    named,
    not_,
    num,
    substitute,
    subterms,
)

if TYPE_CHECKING:
    from lemmacheck.claims.lowering.sets import Set

#: A literal range of at most this length is written out, and so is a literal array of at most its square in entries.
UNROLL: Final = 16
ARRAYS: Final = {1: "a vector", 2: "a matrix", 3: "a list of matrices"}

Shape: TypeAlias = tuple[Term, ...]


class Mismatch(Exception):
    """A type error, as a message and a way out. The expression being lowered supplies the place."""


class WrongCount(Mismatch):
    """Too many arguments, or too few."""


@dataclass(frozen=True)
class Extended:
    """A number that may be infinite. `term` is its value when it is not."""

    term: Term
    above: Term = FALSE
    below: Term = FALSE

    @property
    def finite(self) -> Term:
        return and_(not_(self.above), not_(self.below))

    @property
    def is_input(self) -> bool:
        """Whether it is infinite by choice, like p in `[1, inf]`, rather than by a divergence."""
        return all(part.op in ("var", "and", "or", "not") for part in subterms(self.above, self.below))


class Magnitude(Extended):
    """A number that may be inf but not -inf, such as a norm or a measure. It adds and scales without being finite."""


INFINITY: Final = Extended(ZERO, above=TRUE)
MINUS_INFINITY: Final = Extended(ZERO, below=TRUE)


class Array:
    """A vector, a matrix or a list of matrices: a shape, and a total function of INT indices that count from 1."""

    def __init__(self, shape: Shape, entry: Callable[..., Term]) -> None:
        self.shape = shape
        self.entry: Callable[..., Term] = cache(entry)

    def row(self, index: Term) -> Array:
        return Array(self.shape[1:], lambda *rest: self.entry(index, *rest))

    def transposed(self) -> Array:
        return Array(self.shape[::-1], lambda *indices: self.entry(*indices[::-1]))

    def as_term(self) -> Term:
        return function([INT] * len(self.shape), self.entry)


@dataclass(frozen=True)
class Row:
    """The transpose of a vector. It is no Array, so that what knows nothing of rows refuses it rather than turns it."""

    vector: Array


@dataclass(frozen=True, eq=False)
class Function:
    """Calling it records the conditions under which the call has a value. `domain` is the declared one, if any."""

    call: Callable[..., Value]
    domain: Set | None = None


@dataclass(frozen=True)
class Language:
    """A regular language, as its minimal automaton: for each state, where each letter leads. State 0 is the start."""

    moves: tuple[tuple[int, ...], ...]
    accepting: frozenset[int]


class Object:
    """A kind of value with meanings of its own for some operators, built-ins and properties."""

    description: ClassVar[str]
    #: The way out for one who used it as a number.
    hint: ClassVar[str] = "pass it to a built-in that takes one"
    #: By the name or the sign. Each takes the context and the operands, of which at least one is of this kind.
    overloads: ClassVar[dict[str, Callable[..., Value]]]


@dataclass(frozen=True, eq=False)
class Complex(Object):
    """A complex number, array or row. Its parts are real ones, finite and of one shape."""

    description = "a complex number"
    hint = "take its re, im or abs"
    overloads: ClassVar[dict[str, Callable[..., Value]]] = {}

    re: Value
    im: Value


def overload(name: str, operands: Iterable[Value]) -> Callable[..., Value] | None:
    return next((x.overloads[name] for x in operands if isinstance(x, Object) and name in x.overloads), None)


#: A bare Term is a finite number or a proposition, by its sort.
Value: TypeAlias = Term | Extended | Array | Row | Function | Object | Language | str
Numeric: TypeAlias = Term | Array


def describe(value: Value) -> str:
    match value:
        case Term():
            return "a proposition" if value.sort == BOOL else "a number"
        case Array():
            return ARRAYS[len(value.shape)]
        case Row():
            return "a row (the transpose of a vector)"
        case Extended():
            return "a number"
        case Complex():
            return describe(value.re).replace("a ", "a complex ", 1)
        case Object():
            return value.description
    return {Function: "a function", Language: "a language", str: "a string"}[type(value)]


def along_rows(operation: Callable[..., Value], *values: Value) -> Value:
    """An operation on vectors, which may also be given rows in place of them all, and then gives a row for a vector."""
    if not any(isinstance(value, Row) for value in values) or any(isinstance(value, Complex) for value in values):
        return operation(*values)
    if other := next((value for value in values if isinstance(value, Array)), None):
        raise Mismatch(f"a row does not combine with {describe(other)} here", "transpose one, or multiply with @")
    result = operation(*(value.vector if isinstance(value, Row) else value for value in values))
    return Row(result) if isinstance(result, Array) and len(result.shape) == 1 else result


def parts_of(value: Value) -> tuple[Value, Value]:
    """The real and the imaginary part."""
    match value:
        case Complex():
            return value.re, value.im
        case Row():
            return value, Row(Array(value.vector.shape, lambda _: ZERO))
    return value, Array(value.shape, lambda *_: ZERO) if isinstance(value, Array) else ZERO


def by_parts(operation: Callable[..., Value], *values: Value) -> Value:
    """A linear operation on real values, which may also be given complex ones."""
    if not any(isinstance(value, Complex) for value in values):
        return operation(*values)
    return Complex(*(operation(*parts) for parts in zip(*map(parts_of, values), strict=True)))


def axes_of(value: Value) -> Shape:
    """The shape of a real or complex array or row. Nothing else has axes."""
    real = value.re if isinstance(value, Complex) else value
    return real.vector.shape if isinstance(real, Row) else real.shape if isinstance(real, Array) else ()


def is_array(value: Value) -> bool:
    """Real or complex."""
    return isinstance(value.re if isinstance(value, Complex) else value, Array)


def shape_of(value: Numeric) -> Shape:
    return value.shape if isinstance(value, Array) else ()


def entry_of(value: Numeric, indices: Sequence[Term]) -> Term:
    """A scalar broadcasts."""
    return value.entry(*indices) if isinstance(value, Array) else value


def build(shape: Shape, entry: Callable[..., Term]) -> Numeric:
    return Array(shape, entry) if shape else entry()


def each(operation: Callable[[Term], Term], value: Numeric) -> Numeric:
    return build(shape_of(value), lambda *indices: operation(entry_of(value, indices)))


def replaced(value: Numeric, variable: Term, by: Term) -> Numeric:
    """The value with a variable replaced, but not in the indices at which it is later read."""

    def entry(*indices: Term) -> Term:
        if not any(variable in index.free for index in indices):
            return substitute(entry_of(value, indices), {variable: by})
        stand_ins = [fresh(INT) for _ in indices]
        return substitute(entry_of(value, stand_ins), {variable: by, **dict(zip(stand_ins, indices, strict=True))})

    return build(shape_of(value), entry)


def select(index: Term, items: Sequence[Term], first: int = 1) -> Term:
    """The item numbered `index`, as a balanced tree of comparisons."""
    if len(items) == 1:
        return items[0]
    half = len(items) // 2
    in_first_half = le(index, first + half - 1)
    if in_first_half is TRUE:
        return select(index, items[:half], first)
    later = select(index, items[half:], first + half)
    return later if in_first_half is FALSE else ite(in_first_half, select(index, items[:half], first), later)


def stack(items: Sequence[Numeric]) -> Array:
    """The array with these entries or rows, which have one shape."""

    def entry(index: Term, *rest: Term) -> Term:
        if index.op == "num":
            return entry_of(items[min(max(int(index.data), 1), len(items)) - 1], rest)
        return select(index, [entry_of(item, rest) for item in items])

    return Array((num(len(items)), *shape_of(items[0])), entry)


#: While this is set, no range is written out, so that formulas keep the binders that were written.
ROLLED_UP: Final = ContextVar("rolled_up", default=False)


def literal_range(low: Term, high: Term) -> list[Term] | None:
    if low.op == high.op == "num" and high.data - low.data < UNROLL and not ROLLED_UP.get():
        return [num(k) for k in range(int(low.data), int(high.data) + 1)]
    return None


def literal_indices(shape: Shape) -> Iterator[tuple[Term, ...]] | None:
    """All the indices of a small literal shape, row by row."""
    ranges = [literal_range(ONE, size) for size in shape]
    return product(*(indices or () for indices in ranges)) if all(ranges) else None


def in_shape(shape: Shape, indices: Iterable[Term]) -> Term:
    return and_(*(between(1, index, size) for index, size in zip(indices, shape, strict=True)))


def padded(shape: Sequence[Term], entry: Callable[..., Term]) -> Term:
    """An array as a function receives it: with zeros outside its shape, so that equal arrays are the same term."""
    return function([INT] * len(shape), lambda *at: ite(in_shape(tuple(shape), at), entry(*at), 0))


def row_major(shape: Shape, indices: Sequence[Term]) -> Term:
    """The place of an entry when all are listed row by row."""
    place = indices[0] if indices else ONE
    for size, index in zip(shape[1:], indices[1:], strict=True):
        place = (place - 1) * size + index
    return place


def least_upper_bound(variables: Sequence[Term], guard: Term, body: Term) -> Term:
    """Of the body's values where the guard holds, if they have one."""
    values = function([REAL], lambda y: exists(variables, and_(guard, eq(y, body))))
    return named("sup", make("sup", values), lam(variables, guard), lam(variables, body))


def everywhere(shape: Shape, claim: Callable[..., Term]) -> Term:
    """That the claim holds at every index of the shape."""
    if not shape:
        return claim()
    if (indices := literal_range(ONE, shape[0])) is not None:
        return and_(*(everywhere(shape[1:], lambda *rest, i=i: claim(i, *rest)) for i in indices))
    index = fresh(INT)
    return forall([index], implies(between(1, index, shape[0]), everywhere(shape[1:], lambda *js: claim(index, *js))))


def fold(op: str, size: Term, entry: Callable[[Term], Term]) -> Term:
    """The `sum`, `prod` or `largest` of the entries from 1 to `size`."""
    if indices := literal_range(ONE, size):
        combine: dict[str, Callable[..., Term]] = {"sum": add, "prod": mul, "largest": maximum}
        return combine[op](*map(entry, indices))
    return make(op, ONE, size, function([INT], entry))


def fold_array(op: str, value: Numeric) -> Term:
    """The same, over all the entries of a value."""
    if not isinstance(value, Array):
        return value
    return fold(op, value.shape[0], value.entry if len(value.shape) == 1 else lambda i: fold_array(op, value.row(i)))
