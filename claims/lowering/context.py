"""The state of one lowering: chiefly, the conditions under which what has been read so far has a value."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby
from typing import TYPE_CHECKING, Final, NamedTuple, TypeAlias

from lemmacheck.claims import syntax
from lemmacheck.claims.core.signature import BOOL, REAL, Sort
from lemmacheck.claims.core.terms import (
    FALSE,
    TRUE,
    Term,
    and_,
    conjuncts,
    eq,
    exists,
    floor,
    forall,
    fresh,
    implies,
    is_integer,
    le,
    not_,
    or_,
    plain,
    substitute,
    subterms,
)
from lemmacheck.claims.lowering.evident import expanded
from lemmacheck.claims.lowering.readings import Readings
from lemmacheck.claims.lowering.values import (
    ARRAYS,
    Array,
    Complex,
    Extended,
    Function,
    Mismatch,
    Numeric,
    Object,
    Row,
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

_ASSUMED: Final = "An assumption does not imply that its terms exist: assume that first, as in `f is differentiable`."
_INFINITE: Final = "The language compares inf, but does not compute with it: state the finite case by itself."
WHOLE_BOUND: Final = "A bound on a count is a whole number here: write its `floor`."
_EMPTY: Final = "The language has no empty arrays: state that case by itself."


class Condition(NamedTuple):
    """The language gives `node` a value only if `formula` holds.

    Where that asks more than a mathematician would, `limit` says so, with a way out. Then the author is at fault only
    where `blame` holds.
    """

    formula: Term
    node: syntax.Node
    limit: str = ""
    blame: Term = FALSE

    def mapped(self, wherever: Callable[[Term], Term]) -> Condition:
        """The condition for a term that needs this one in many places. `wherever(P)` says that P holds at them all."""
        blame = FALSE if self.blame is FALSE else not_(wherever(not_(self.blame)))
        return self._replace(formula=wherever(self.formula), blame=blame)


def all_of(conditions: Sequence[Condition]) -> Term:
    return and_(*(condition.formula for condition in conditions))


def guarded(conditions: Sequence[Condition], guard: Term, variables: Sequence[Term]) -> list[Condition]:
    """The conditions for all values of the variables at which the guard holds."""
    settled, needed = set(conjuncts(guard)), []
    for condition in conditions:
        if condition.formula not in settled:
            needed.append(condition.mapped(lambda formula: forall(variables, implies(guard, formula))))
        settled.add(condition.formula)
    return [condition for condition in needed if condition.formula is not TRUE]


def fault_of(conditions: Sequence[Condition]) -> Term:
    """That there is no value by any usual reading. Past a limit of the language, later conditions mean nothing."""
    fault = FALSE
    for is_limit, run in groupby(reversed(conditions), key=lambda condition: bool(condition.limit)):
        if not is_limit:
            fault = or_(not_(all_of([*run][::-1])), fault)
        for condition in run if is_limit else ():
            fault = or_(condition.blame, and_(condition.formula, fault))
    return fault


class Excuse(NamedTuple):
    """A limit of the language, and the operands at which a mathematician might give an operation a value."""

    limit: str
    applies: Callable[..., Term]


class Use(NamedTuple):
    """The name of a `let`, and the condition under which it is reached."""

    name: str
    reached: Term


class Stricter(NamedTuple):
    """Some readers take `term` to say more, which each formula of `ways` implies. `question` says what that is."""

    term: Term
    kind: str
    ways: tuple[Term, ...]
    question: str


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
#: A key in the scope of a witness's values. Their uses of a `let` are not the claim's.
IN_WITNESS: Final = "%witness"


class Context(ABC):
    """Lowering an expression returns its value and appends to `conditions`. If the conditions hold, the
    expression has that value. If one fails that is no `limit` of the language, it has none."""

    def __init__(self, readings: Readings) -> None:
        self.conditions: list[Condition] = []
        self.readings = readings
        #: The guards around the current expression, and how often a term has relied on them.
        self.guards: list[Term] = []
        self.reliances = 0
        #: The `let`s that may have no value, and their uses in the current clause.
        self.partial_lets: dict[str, Value] = {}
        self.uses: list[Use] = []
        self.stricter: list[Stricter] = []
        self.is_assuming = False
        #: Whether some sum runs over the numbers of a grid's points. At literal sizes it is written out instead.
        self.has_grids = False
        #: Whether some domain so far holds inf, so that a name may stand for it.
        self.has_infinite_inputs = False
        #: The ends of the intervals on which a function was said to be differentiable.
        self.one_sided: list[Term] = []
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

    def require(self, formula: Term, limit: str = "", blame: Term = FALSE) -> None:
        self.conditions += [Condition(part, self.node, limit, blame) for part in conjuncts(formula)]

    def require_existence(self, formula: Term, limit: str = "", blame: Term = FALSE) -> None:
        """That a derivative, an integral or the like exists. An assumption about one usually implies that."""
        self.require(formula, *((_ASSUMED, FALSE) if self.is_assuming else (limit, blame)))

    @contextmanager
    def captured(self, guard: Term = TRUE, variables: Sequence[Term] = ()) -> Iterator[list[Condition]]:
        """Keeps the conditions that arise inside to itself. What is inside matters only where the guard holds."""
        outer, self.conditions, first = self.conditions, [], len(self.uses)
        self.guards.append(guard)
        try:
            yield self.conditions
        finally:
            self.conditions = outer
            self.guards.pop()
            for k, (name, reached) in enumerate(self.uses[first:], first):
                if not variables or not reached.free.isdisjoint(variables):
                    self.uses[k] = Use(name, exists(variables, and_(guard, reached)))

    @contextmanager
    def under(self, guard: Term, variables: Sequence[Term] = ()) -> Iterator[None]:
        """What is lowered inside needs a value for all values of the variables at which the guard holds."""
        with self.captured(guard, variables) as inner:
            yield
        self.conditions += guarded(inner, guard, variables)

    @contextmanager
    def excused(self, limit: str) -> Iterator[None]:
        """Whatever lacks a value inside does so for this limit of the language, if one is given."""
        with self.captured() as inner:
            yield
        self.conditions += [c._replace(limit=c.limit or limit, blame=FALSE) if limit else c for c in inner]

    def unknown(self, description: str, sort: Sort = REAL) -> Term:
        self.unknowns[stand_in := fresh(sort)] = description
        return stand_in

    # Types

    def numeric(self, value: Value) -> Numeric:
        """A number or an array to compute with."""
        if isinstance(value, Extended):
            return self.finite(value)
        if isinstance(value, Array) or (isinstance(value, Term) and value.sort != BOOL):
            return value
        if isinstance(value, Complex):
            raise Mismatch(f"expected a real value, but this is {describe(value)}", value.hint)
        hint = {
            Term: "indicator(P) is 1 where P holds and 0 elsewhere",
            Function: "apply it, as in f(x)",
            Row: "transpose it back",
        }.get(type(value), value.hint if isinstance(value, Object) else Object.hint)
        raise Mismatch(f"expected a number or an array, but this is {describe(value)}", hint)

    def finite(self, value: Extended, fault: Term = FALSE) -> Term:
        if value.finite is FALSE and not self.has_infinite_inputs:
            raise Mismatch("inf can be compared, but not computed with", "state the finite case by itself")
        self.require(value.finite, _INFINITE, fault)
        return value.term

    def whole(self, value: Value) -> Numeric:
        """The operand of a function of arrays that takes a number too."""
        operand = self.numeric(value)
        if isinstance(operand, Term) and not operand.free.isdisjoint(self.readings.stand_ins):
            raise Mismatch("expected an array, but this is a number", "check how it is declared")
        return operand

    def scalar(self, value: Value) -> Term:
        if isinstance(number := self.numeric(value), Array):
            raise Mismatch(f"expected a number, but this is {describe(value)}", "take one entry, a sum or a norm")
        return number

    def integer(self, value: Value, limit: str = "") -> Term:
        self.require(is_integer(number := self.scalar(value)), limit)
        return floor(number)

    def size(self, value: Value, limit: str = "") -> Term:
        size = self.integer(value, limit)
        self.require(le(1, size), _EMPTY, not_(le(0, size)))
        return size

    def length(self, count: Term) -> Term:
        """Of an array over a range. One that ends before it starts is merely empty."""
        self.require(le(1, count), _EMPTY)
        return count

    def array(self, value: Value, dimensions: int | None = None) -> Array:
        if not isinstance(value, Array) or len(value.shape) not in ([dimensions] if dimensions else [1, 2]):
            wanted = ARRAYS[dimensions] if dimensions else "a vector or a matrix"
            wanted = wanted.replace("a ", "a real ", 1) if isinstance(value, Complex) else wanted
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
        return not expanded(difference)

    def entrywise(
        self,
        meaning: Callable[..., Term],
        *values: Value,
        defined: Callable[..., Term] | None = None,
        excuse: Excuse | None = None,
    ) -> Numeric:
        """Applies a scalar operation to each entry. Scalars broadcast."""
        operands = [self.numeric(value) for value in values]
        shapes = [shape for operand in operands if (shape := shape_of(operand))] or [()]
        for shape in shapes[1:]:
            self.match_shapes(shapes[0], shape)

        def throughout(claim: Callable[..., Term]) -> Term:
            return everywhere(shapes[0], lambda *at: claim(*(entry_of(x, at) for x in operands)))

        if defined and excuse:
            blame = not_(throughout(lambda *entries: or_(defined(*entries), excuse.applies(*entries))))
            self.require(throughout(defined), excuse.limit, blame)
        elif defined:
            self.require(throughout(defined))
        return build(shapes[0], lambda *at: meaning(*(entry_of(x, at) for x in operands)))

    def compare(self, relation: Callable[[Term, Term], Term], left: Value, right: Value) -> Term:
        """That the relation holds at every entry."""
        holds = self.entrywise(relation, left, right)
        return everywhere(shape_of(holds), lambda *at: entry_of(holds, at))


def _size_text(size: Term) -> str:
    if size.op in ("num", "var"):
        return str(size.data) if size.op == "num" or not size.data.startswith("%") else "an index"
    if size.op in ("add", "mul"):
        parts = [f"({_size_text(arg)})" if arg.op == "add" else _size_text(arg) for arg in size.args]
        return " + ".join(reversed(parts)).replace("+ -", "- ") if size.op == "add" else "*".join(parts)
    return "..."
