"""A call of a recursive definition becomes two recursive core functions: its value, and whether it has one.

Real numbers are passed as arguments, and so is whatever some call changes. Everything else is closed over.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from itertools import pairwise
from typing import Final, NamedTuple

from lemmacheck.claims import syntax
from lemmacheck.claims.core.binders import decreases, unfold_recursion
from lemmacheck.claims.core.signature import BOOL, INT, REAL, Sort, arrow
from lemmacheck.claims.core.terms import (
    FALSE,
    TRUE,
    ZERO,
    Term,
    ceil,
    disjuncts,
    fresh,
    ite,
    lam,
    make,
    maximum,
    num,
    or_,
    substitute,
    subterms,
)
from lemmacheck.claims.errors import InputError
from lemmacheck.claims.lowering import termination
from lemmacheck.claims.lowering.context import Condition, Context, all_of, fault_of
from lemmacheck.claims.lowering.evident import fails, slope
from lemmacheck.claims.lowering.values import (
    Array,
    Complex,
    Extended,
    Function,
    Mismatch,
    Numeric,
    Value,
    WrongCount,
    build,
    entry_of,
    parts_of,
    shape_of,
    stack,
)
from lemmacheck.claims.syntax.traversal import free_names, walk_scoped

_NO_MEASURE: Final = "No argument is seen to bound this recursion: add a natural number that counts down to its end."
#: Marks the condition that an inner call has a value, which is as much of a limit as the body's own conditions are.
_INNER: Final = "inner call"
#: How deep a recursion without a counter is followed from literal arguments.
_FUEL: Final = num(200)
#: Calls up to this number are unfolded to see whether they step below 0.
_SMALL: Final = 24


class ShapeNotYetKnown(Exception):
    """Raised by a recursive call while the result's shape is sought. An `if` then answers with its other branch."""


class _TurnsComplex(Exception):
    """The body of a recursion that was taken to be real is complex."""


def _packed(context: Context, value: Value) -> Array:
    """A complex value as a real array with one more axis, along which its two parts lie."""
    return stack([context.numeric(part) for part in parts_of(value)])


def _unpacked(value: Value) -> Value:
    if not isinstance(value, Array):
        return value
    return Complex(*(build(value.shape[1:], partial(value.entry, num(k))) for k in (1, 2)))


class _Counter(NamedTuple):
    """A parameter that moves by whole `steps`, all in one direction. `roots` are the values at which its tests change.

    `must_meet` says that nothing but meeting a root ends the recursion.
    """

    position: int
    steps: list[Fraction]
    roots: list[Term]
    must_meet: bool

    @property
    def direction(self) -> int:
        return 1 if self.steps[0] > 0 else -1

    @property
    def end(self) -> Term:
        """An integer that no call passes, unless it starts beyond all the roots."""
        last = maximum(*(ceil(self.direction * root) for root in dict.fromkeys(self.roots)))
        return self.direction * last + max(self.steps, key=abs)


class _Call(NamedTuple):
    value: Numeric
    condition: Condition


class _Recursion:
    def __init__(
        self, context: Context, definition: syntax.Definition, arguments: Sequence[Value], is_complex: bool
    ) -> None:
        self._context, self._definition, self._arguments = context, definition, arguments
        self._is_complex = is_complex
        self._changed = changed = set[int]().union(*termination.changed_positions(definition))
        self._variables: dict[int, Term] = {}
        self._generic = list(arguments)
        #: The parameter that is passed as its distance from its end.
        self._counter: _Counter | None = None
        for k, value in enumerate(arguments):
            if isinstance(value, Array) and k in changed:
                self._variables[k] = fresh(arrow([INT] * len(value.shape), REAL))
                self._generic[k] = Array(value.shape, self._variables[k])
            elif isinstance(value, Complex) and k in changed:
                shape = _packed(context, value).shape
                self._variables[k] = fresh(arrow([INT] * len(shape), REAL))
                self._generic[k] = _unpacked(Array(shape, self._variables[k]))
            # An integer that no call changes may be a size, and must then go on matching the arrays' shapes.
            elif isinstance(value, Term) and (k in changed or value.sort == REAL):
                self._generic[k] = self._variables[k] = fresh(BOOL if value.sort == BOOL else REAL)

    def _body(self, inner_call: Callable[..., Value]) -> Numeric:
        itself = (lambda *arguments: _unpacked(inner_call(*arguments))) if self._is_complex else inner_call
        scope: dict[str, Value] = {self._definition.name: Function(itself)}
        scope.update(zip(self._definition.parameters or (), self._generic, strict=True))
        result = self._context.lower(self._definition.body, scope)
        if self._is_complex:
            return _packed(self._context, result)
        if isinstance(result, Complex):
            raise _TurnsComplex
        return result if isinstance(result, Term) else self._context.numeric(result)

    def _encode(self, arguments: Sequence[Value], fixed: Sequence[Value]) -> list[Term]:
        if len(arguments) != len(fixed):
            raise WrongCount(f"{self._definition.name} takes {len(fixed)} arguments", "check the recursive call")
        passed = []
        for k, (old, new) in enumerate(zip(fixed, arguments, strict=True)):
            if k not in self._variables:
                if new is not old:
                    self._context.unknown("a recursion that changes a function")
            elif isinstance(old, Complex):
                before, after = _packed(self._context, old), _packed(self._context, new)
                problem = "a recursive call must keep each array's shape"
                self._context.match_shapes(before.shape[1:], after.shape[1:], problem)
                passed.append(after.as_term())
            elif isinstance(old, Array):
                array = self._context.array(new)
                self._context.match_shapes(old.shape, array.shape, "a recursive call must keep each array's shape")
                passed.append(array.as_term())
            elif self._counter and self._counter.position == k:
                passed.append(self._counter.direction * (self._counter.end - self._context.scalar(new)))
            else:
                passed.append((self._context.truth if self._variables[k].sort == BOOL else self._context.scalar)(new))
        return passed

    def _base_case(self) -> Numeric:
        def unknown_shape(*_: Value) -> Value:
            raise ShapeNotYetKnown

        with self._context.captured():
            try:
                return self._body(unknown_shape)
            except ShapeNotYetKnown:
                pass
            # No branch is free of calls, as in `n = 0 or even(n - 2)` and `1 + sum(f(j) for j in 0..n - 1)`.
            try:
                return self._body(lambda *_: fresh(REAL))
            except InputError:
                return self._body(lambda *_: fresh(BOOL))

    def counter(self, position: int) -> _Counter | None:
        steps, variable = termination.steps(self._definition, position), self._variables[position]
        if not steps or any(step.denominator != 1 for step in steps):
            return None
        names = self._definition.parameters or ()
        scope, changed = dict(zip(names, self._generic, strict=True)), {names[k] for k in self._changed}
        inner = {name for _, bound in walk_scoped(self._definition.body) for name in bound} | {self._definition.name}
        start = dict(zip(self._variables.values(), self._encode(self._arguments, self._arguments), strict=True))
        roots, must_meet = [], True
        for test in termination.tests(self._definition):
            mentioned, found = free_names(test), list[Term]()
            if isinstance(test, syntax.Comparison) and mentioned.isdisjoint(inner):
                with self._context.captured():
                    sides = [self._context.lower(side, scope) for side in test.operands]
                gaps = [a - b for a, b in pairwise(sides) if isinstance(a, Term) and isinstance(b, Term)]
                rates = {gap: rate for gap in gaps if (rate := slope(gap, variable))}
                found = [substitute(gap, {**start, variable: ZERO}) * (-1 / rate) for gap, rate in rates.items()]
            is_equation = isinstance(test, syntax.Comparison) and test.relations in (("=",), ("!=",)) and found
            must_meet &= mentioned.isdisjoint(changed | inner) or bool(is_equation and len(mentioned & changed) == 1)
            roots += found
        is_whole = all(root.sort == INT for root in roots)
        if not roots:
            return None
        return _Counter(position, steps, roots, must_meet and is_whole and self._goes_on_past_roots(variable))

    def _goes_on_past_roots(self, counter: Term) -> bool:
        """Whether no call needs the counter to meet a root, as that of `if k = 0 then f(k - 2) else 1` does."""
        base = self._base_case()

        def forbidden(*_: Value) -> Value:
            self._context.require(FALSE, _INNER)
            return base

        with self._context.captured() as conditions:
            self._body(forbidden)
        calls_none = (condition.formula for condition in conditions if condition.limit == _INNER)
        return not any(part.op == "not" and counter in part.free for part in subterms(*calls_none))

    def count(self, counter: _Counter) -> _Call:
        """The call, by recursion on the distance that the counter has left to go."""
        self._counter = counter
        self._generic[counter.position] = counter.end - counter.direction * self._variables[counter.position]
        return self.lower(counter.position, counter.must_meet)

    def lower(self, measure: int | None, is_exact: bool = False) -> _Call:
        """The call, by recursion on the argument at a position, or else on a supply of fuel.

        `is_exact` says that the recursion never ends unless this argument decreases.
        """
        context, fuel = self._context, [fresh()] if measure is None else []
        variables = [*fuel, *self._variables.values()]
        position = 0 if measure is None else list(self._variables).index(measure)
        base = self._base_case()
        axes = [fresh(INT) for _ in shape_of(base)]
        sorts = [variable.sort for variable in variables]
        result_sort: Sort = BOOL if isinstance(base, Term) and base.sort == BOOL else REAL
        value = fresh(arrow(sorts + [axis.sort for axis in axes], result_sort))
        has_value, is_faulty = fresh(arrow(sorts, BOOL)), fresh(arrow(sorts, BOOL))

        def result(function: Term, passed: list[Term]) -> Numeric:
            at_call = dict(zip(variables, passed, strict=True))
            return build(tuple(substitute(n, at_call) for n in shape_of(base)), lambda *at: function(*passed, *at))

        def inner_call(*arguments: Value) -> Value:
            passed = [*(left - 1 for left in fuel), *self._encode(arguments, self._generic)]
            context.require(decreases(passed[position], variables[position]), "" if is_exact else _NO_MEASURE)
            context.require(has_value(*passed), _INNER, is_faulty(*passed))
            return result(value, passed)

        def fixed_point(itself: Term, body: Term, *indices: Term) -> Term:
            return make("fix", lam([itself, *variables, *indices], body), data=position)

        with context.captured() as conditions:
            body = self._body(inner_call)
        context.match_shapes(shape_of(base), shape_of(body))
        solution = fixed_point(value, entry_of(body, axes), *axes)
        defined = fixed_point(has_value, substitute(all_of(conditions), {value: solution}))
        start = [*(_FUEL for _ in fuel), *self._encode(self._arguments, self._arguments)]
        condition = Condition(defined(*start), context.node)
        if limit := next((c.limit for c in conditions if c.limit not in ("", _INNER)), ""):
            faulty = fixed_point(is_faulty, substitute(fault_of(conditions), {value: solution, has_value: defined}))
            condition = condition._replace(limit=limit, blame=faulty(*start))
        return _Call(result(solution, start), condition)


def _either(condition: Term, first: Numeric, second: Numeric, *at: Term) -> Term:
    return ite(condition, entry_of(first, at), entry_of(second, at))


def _on_arguments(recursion: _Recursion, measures: Sequence[int], is_exact: bool) -> _Call:
    """By the first of the measures that serves."""
    value, condition = recursion.lower(measures[0], is_exact)
    for other_value, other in (recursion.lower(measure) for measure in measures[1:]):
        value = build(shape_of(value), partial(_either, condition.formula, value, other_value))
        condition = other._replace(
            formula=or_(condition.formula, other.formula), blame=or_(condition.blame, other.blame)
        )
    return _Call(value, condition)


def _steps_below_zero(call: Term, counter: _Counter) -> bool:
    """Whether a call that counts down plainly has no value, by the example of small arguments."""
    (head, *arguments), half = call.args, _SMALL // 2
    start = arguments[head.data]
    if start.op == "num" and start.data <= _SMALL:
        return fails(call)
    examples = [half + int(start.data) % half] if start.op == "num" else [half, half + 1]
    is_low = all(root.op == "num" and root.data < half for root in counter.roots)
    return is_low and all(fails(head(*arguments[: head.data], k, *arguments[head.data + 1 :])) for k in examples)


def _lowered(
    context: Context, definition: syntax.Definition, arguments: Sequence[Value], measures: list[int], is_complex: bool
) -> _Call:
    """Recursion on an argument as it stands is what stored proofs are about. Others serve where that falls short."""
    recursion = _Recursion(context, definition, arguments, is_complex)
    starts = [context.scalar(arguments[k]) for k in measures]
    counter = next(filter(None, map(recursion.counter, measures)), None)
    is_alone = len(measures) == 1
    ends_at_naturals = counter and counter.direction < 0 and all(r.op == "num" and r.data >= 0 for r in counter.roots)
    plain = _on_arguments(recursion, measures, bool(counter and counter.must_meet and ends_at_naturals and is_alone))
    defined = plain.condition.formula
    if not plain.condition.limit:
        return plain
    if counter and (start := context.scalar(arguments[counter.position])) and (start.op != "num" or start.sort == INT):
        if counter.direction < 0 and is_alone:
            return recursion.count(counter) if _steps_below_zero(defined, counter) else plain
        if counter.direction > 0 and not any(termination.counts_down(definition, k) for k in measures):
            is_base_case = any(unfold_recursion(call) is TRUE for call in disjuncts(defined))
            return plain if is_base_case else recursion.count(counter)
    return recursion.lower(None) if all(start.op == "num" for start in starts) and fails(defined) else plain


def recursive_call(context: Context, definition: syntax.Definition, values: Sequence[Value]) -> Value:
    arguments = [context.numeric(value) if isinstance(value, Extended) else value for value in values]
    numbers = [k for k, value in enumerate(arguments) if isinstance(value, Term) and value.sort != BOOL]
    if not (measures := termination.measures(definition, numbers)):
        hint = "let one number count towards a base case at every call, and test it with if"
        raise Mismatch(f"no argument of {definition.name} can decrease at every call", hint)
    value: Value
    try:
        value, (formula, _, limit, blame) = _lowered(context, definition, arguments, measures, is_complex=False)
    except _TurnsComplex:
        packed, (formula, _, limit, blame) = _lowered(context, definition, arguments, measures, is_complex=True)
        value = _unpacked(packed)
    context.require(formula, limit, blame)
    return value
