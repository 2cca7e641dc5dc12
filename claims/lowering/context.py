"""The state of one lowering: chiefly, the conditions under which what has been read so far has a value."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from lemmacheck.claims import syntax
from lemmacheck.claims.core.signature import BOOL, INT, REAL, Sort
from lemmacheck.claims.core.terms import (
    FALSE,
    TRUE,
    Term,
    and_,
    conjuncts,
    eq,
    floor,
    forall,
    fresh,
    implies,
    is_integer,
    le,
    mul,
    plain,
    substitute,
    subterms,
)
from lemmacheck.claims.lowering.values import (
    Array,
    Extended,
    Function,
    Mismatch,
    Numeric,
    Shape,
    Value,
    build,
    describe,
    entry_of,
    everywhere,
    shape_of,
)

if TYPE_CHECKING:
    from lemmacheck.claims.lowering.sets import Set


class Condition(NamedTuple):
    """`node` has a value only if `formula` holds."""

    formula: Term
    node: syntax.Node


def all_of(conditions: Sequence[Condition]) -> Term:
    return and_(*(condition.formula for condition in conditions))


@dataclass(frozen=True)
class Deferred:
    """An expression that is lowered anew at each use, because it moves with a limit's variable."""

    expression: syntax.Expr
    scope: Scope


@dataclass(eq=False)
class Position:
    """Where a moving name is at present. All scopes share it, so that what was deferred moves along."""

    value: Value


@dataclass(frozen=True)
class Movable:
    """A `given` name that some limit binds. It moves in `domain`, where the `assumptions` above this scope hold."""

    position: Position
    domain: Set
    assumptions: tuple[Deferred, ...] = ()


Scope: TypeAlias = Mapping[str, Value | Deferred | Movable]


class Context(ABC):
    """Lowering an expression returns its value and appends to `conditions`. Together they are exact: the expression
    has a value if and only if the conditions hold, and then it is that value."""

    def __init__(self) -> None:
        self.conditions: list[Condition] = []
        self.node = syntax.Node()
        #: Stand-ins for the terms that have no meaning in the core yet, with a description of each.
        self.unknowns: dict[Term, str] = {}
        #: Sizes that an assumption has equated with a term.
        self.equated: dict[Term, Term] = {}
        #: What the clauses so far assume. Nothing that is lowered from now on matters unless these hold.
        self.hypotheses: list[Term] = []
        #: How many copies of the current expression are being written out.
        self.copies = 1
        #: Nested binders are written out only while that makes at most this many copies of their body.
        self.max_copies = 1024
        #: Whether each `relu`, and each call of an unknown function, leaves its argument among the conditions, for
        #: `activation_regions` to find.
        self.noting_relus = False
        #: Whether the whole statement ignores how the elements of its variable groups are numbered.
        self.is_blind_to_numbering: Callable[[], bool] = lambda: False

    @abstractmethod
    def lower(self, expression: syntax.Expr, scope: Scope) -> Value: ...

    @abstractmethod
    def domain(self, domain: syntax.Domain, scope: Scope) -> Set: ...

    # Definedness

    def require(self, formula: Term) -> None:
        self.conditions += [Condition(part, self.node) for part in conjuncts(formula)]

    @contextmanager
    def captured(self) -> Iterator[list[Condition]]:
        """Keeps the conditions that arise inside to itself."""
        outer, self.conditions = self.conditions, []
        try:
            yield self.conditions
        finally:
            self.conditions = outer

    @contextmanager
    def under(self, guard: Term, variables: Sequence[Term] = ()) -> Iterator[None]:
        """What is lowered inside needs a value for all values of the variables at which the guard holds."""
        with self.captured() as inner:
            yield
        settled = set(conjuncts(guard))
        for formula, node in inner:
            if formula not in settled and (needed := forall(variables, implies(guard, formula))) is not TRUE:
                self.conditions.append(Condition(needed, node))
            settled.add(formula)

    def unknown(self, description: str, sort: Sort = REAL) -> Term:
        self.unknowns[stand_in := fresh(sort)] = description
        return stand_in

    # Types

    def numeric(self, value: Value) -> Numeric:
        """A number or an array to compute with."""
        if isinstance(value, Extended):
            if value.finite is FALSE:
                raise Mismatch("inf can be compared, but not computed with", "state the finite case by itself")
            self.require(value.finite)
            return value.term
        if isinstance(value, Array) or (isinstance(value, Term) and value.sort != BOOL):
            return value
        hint = {
            Term: "indicator(P) is 1 where P holds and 0 elsewhere",
            Function: "apply it, as in f(x)",
        }.get(type(value), "pass it to a built-in that takes one")
        raise Mismatch(f"expected a number or an array, but this is {describe(value)}", hint)

    def scalar(self, value: Value) -> Term:
        if isinstance(number := self.numeric(value), Array):
            raise Mismatch(f"expected a number, but this is {describe(value)}", "take one entry, a sum or a norm")
        return number

    def integer(self, value: Value) -> Term:
        self.require(is_integer(number := self.scalar(value)))
        return floor(number)

    def size(self, value: Value) -> Term:
        self.require(le(1, size := self.integer(value)))
        return size

    def array(self, value: Value, dimensions: int | None = None) -> Array:
        if not isinstance(value, Array) or dimensions not in (None, len(value.shape)):
            wanted = {None: "a vector or a matrix", 1: "a vector", 2: "a matrix"}[dimensions]
            raise Mismatch(f"expected {wanted}, but this is {describe(value)}", "check how it is declared")
        return value

    def square(self, value: Value) -> Array:
        matrix = self.array(value, 2)
        self.match_shapes(matrix.shape[:1], matrix.shape[1:], "the matrix must be square")
        return matrix

    def truth(self, value: Value) -> Term:
        if not isinstance(value, Term) or value.sort != BOOL:
            raise Mismatch(f"expected a proposition, but this is {describe(value)}", "compare it with =, <= or <")
        return value

    def function(self, value: Value) -> Function:
        if not isinstance(value, Function):
            hint = "write a product with *, an entry as x[i], and a function as x => term"
            raise Mismatch(f"expected a function, but this is {describe(value)}", hint)
        return value

    def string(self, value: Value) -> str:
        if not isinstance(value, str):
            raise Mismatch(f"expected a string, but this is {describe(value)}", "put it in double quotes")
        return value

    def match_shapes(self, first: Shape, second: Shape, problem: str = "the shapes must be equal") -> Shape:
        if len(first) != len(second) or not all(map(self._same_size, first, second)):
            shown = [f"({', '.join(map(_size_text, shape))})" if shape else "a number" for shape in (first, second)]
            raise Mismatch(f"{problem}, but they are {shown[0]} and {shown[1]}", "declare both with the same size")
        return first

    def _same_size(self, first: Term, second: Term) -> bool:
        if first is second or not (first.free | second.free).isdisjoint(self.unknowns):
            return True
        difference = plain(first - second)
        # A size such as the number of a group's representations is known only case by case.
        if any(part.op == "theory" for part in subterms(difference)):
            self.require(eq(first, second))
            return True
        for size, value in self.equated.items():
            difference = substitute(difference, {size: value})
        return not _expanded(difference)

    def entrywise(
        self, meaning: Callable[..., Term], *values: Value, defined: Callable[..., Term] | None = None
    ) -> Numeric:
        """Applies a scalar operation to each entry. Scalars broadcast."""
        operands = [self.numeric(value) for value in values]
        shapes = [shape for operand in operands if (shape := shape_of(operand))] or [()]
        for shape in shapes[1:]:
            self.match_shapes(shapes[0], shape)
        if defined is not None:
            self.require(everywhere(shapes[0], lambda *at: defined(*(entry_of(x, at) for x in operands))))
        return build(shapes[0], lambda *at: meaning(*(entry_of(x, at) for x in operands)))

    def compare(self, relation: Callable[[Term, Term], Term], left: Value, right: Value) -> Term:
        """That the relation holds at every entry."""
        holds = self.entrywise(relation, left, right)
        return everywhere(shape_of(holds), lambda *at: entry_of(holds, at))


def _expanded(size: Term) -> dict[tuple[Term, ...], Fraction]:
    """Sums and products multiplied out, so that sizes such as `n + 1 - 1` and `n` can be compared."""
    result: Counter[tuple[Term, ...]] = Counter()
    match size.op, size.args:
        case "num", _:
            result[()] = size.data
        case "add", parts:
            for part in parts:
                result.update(_expanded(part))
        case "mul", (first, *rest):
            others = _expanded(mul(*rest))
            for left, a in _expanded(first).items():
                for right, b in others.items():
                    result.update({tuple(sorted(left + right, key=hash)): a * b})
        case "pow", (base, exponent) if exponent.op == "num" and exponent.sort == INT and 1 < exponent.data <= 8:
            return _expanded(base * base ** (exponent - 1))
        case _:
            result[(size,)] = 1
    return {monomial: Fraction(coefficient) for monomial, coefficient in result.items() if coefficient}


def _size_text(size: Term) -> str:
    if size.op in ("num", "var"):
        return str(size.data) if size.op == "num" or not size.data.startswith("%") else "an index"
    if size.op in ("add", "mul"):
        parts = [f"({_size_text(arg)})" if arg.op == "add" else _size_text(arg) for arg in size.args]
        return " + ".join(reversed(parts)).replace("+ -", "- ") if size.op == "add" else "*".join(parts)
    return "..."
