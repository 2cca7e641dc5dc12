"""A call of a recursive definition becomes two recursive core functions: its value, and whether it has one.

Real numbers are passed as arguments, and so is whatever some call changes. Everything else is closed over.
"""

from collections.abc import Callable, Sequence
from functools import partial

from lemmacheck.claims import syntax
from lemmacheck.claims.core.binders import decreases
from lemmacheck.claims.core.signature import BOOL, INT, REAL, Sort, arrow
from lemmacheck.claims.core.terms import Term, fresh, ite, lam, make, or_, substitute
from lemmacheck.claims.errors import InputError
from lemmacheck.claims.lowering.context import Context, all_of
from lemmacheck.claims.lowering.values import (
    Array,
    Extended,
    Function,
    Mismatch,
    Numeric,
    Value,
    WrongCount,
    build,
    entry_of,
    shape_of,
)
from lemmacheck.claims.syntax.traversal import free_names, walk


class ShapeNotYetKnown(Exception):
    """Raised by a recursive call while the result's shape is sought. An `if` then answers with its other branch."""


def _own_calls(definition: syntax.Definition) -> list[tuple[syntax.Expr, ...]]:
    """The arguments of each recursive call. Where the function is handed on instead of called, none are known."""
    name, nodes = syntax.Name(definition.name), list(walk(definition.body))
    calls = [node.arguments for node in nodes if isinstance(node, syntax.Call) and node.function == name]
    return calls if nodes.count(name) == len(calls) else [*calls, ()]


def _changed_positions(definition: syntax.Definition) -> list[set[int]]:
    """For each recursive call, the positions whose argument is not simply the parameter."""
    parameters = [syntax.Name(name) for name in definition.parameters or ()]
    return [
        {k for k, parameter in enumerate(parameters) if call[k : k + 1] != (parameter,)}
        for call in _own_calls(definition)
    ]


def _counts_down(argument: Sequence[syntax.Expr], parameter: str) -> bool:
    match argument:
        case [syntax.Binary("-", syntax.Name(name), syntax.Number(step))]:
            return name == parameter and step.denominator == 1
        case [syntax.Call(syntax.Name("floor" | "ceil"), [syntax.Binary("/", syntax.Name(name), syntax.Number())])]:
            return name == parameter
    return False


def _measures(definition: syntax.Definition, arguments: Sequence[Value]) -> list[int]:
    """The positions that may hold the decreasing argument: numbers that every call changes.

    Each one makes the lowered call larger, so those that no condition tests are left out if a tested one counts down.
    """
    changed, tested = _changed_positions(definition), set[str]()
    for node in walk(definition.body):
        match node:
            case syntax.Conditional(condition) | syntax.Binary("and" | "or" | "implies", condition):
                tested |= free_names(condition)
            case syntax.Binding(_, domain):
                tested |= free_names(domain)
            case syntax.Binder(guard=syntax.Expr() as guard):
                tested |= free_names(guard)
    names = definition.parameters or ()
    moving = [k for k in range(len(names)) if _is_number(arguments[k]) and all(k in call for call in changed)]
    likely = [k for k in moving if names[k] in tested]
    counters = [k for k in likely if all(_counts_down(call[k : k + 1], names[k]) for call in _own_calls(definition))]
    return likely if counters or not likely else likely + [k for k in moving if k not in likely]


def _is_number(value: Value) -> bool:
    return isinstance(value, Term) and value.sort != BOOL


class _Recursion:
    def __init__(self, context: Context, definition: syntax.Definition, arguments: Sequence[Value]) -> None:
        self._context, self._definition, self._arguments = context, definition, arguments
        changed = set[int]().union(*_changed_positions(definition))
        self._variables: dict[int, Term] = {}
        self._generic = list(arguments)
        for k, value in enumerate(arguments):
            if isinstance(value, Array) and k in changed:
                self._variables[k] = fresh(arrow([INT] * len(value.shape), REAL))
                self._generic[k] = Array(value.shape, self._variables[k])
            # An integer that no call changes may be a size, and must then go on matching the arrays' shapes.
            elif isinstance(value, Term) and (k in changed or value.sort == REAL):
                self._generic[k] = self._variables[k] = fresh(BOOL if value.sort == BOOL else REAL)

    def _body(self, inner_call: Callable[..., Value]) -> Numeric:
        scope: dict[str, Value] = {self._definition.name: Function(inner_call)}
        scope.update(zip(self._definition.parameters or (), self._generic, strict=True))
        result = self._context.lower(self._definition.body, scope)
        return result if isinstance(result, Term) else self._context.numeric(result)

    def _encode(self, arguments: Sequence[Value], fixed: Sequence[Value]) -> list[Term]:
        if len(arguments) != len(fixed):
            raise WrongCount(f"{self._definition.name} takes {len(fixed)} arguments", "check the recursive call")
        passed = []
        for k, (old, new) in enumerate(zip(fixed, arguments, strict=True)):
            if k not in self._variables:
                if new is not old:
                    self._context.unknown("a recursion that changes a function")
            elif isinstance(old, Array):
                array = self._context.array(new)
                self._context.match_shapes(old.shape, array.shape, "a recursive call must keep each array's shape")
                passed.append(array.as_term())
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

    def lower(self, measure: int) -> tuple[Numeric, Term]:
        """The call's value and the condition for it, if the argument at `measure` is the one that decreases."""
        context, variables = self._context, list(self._variables.values())
        base = self._base_case()
        axes = [fresh(INT) for _ in shape_of(base)]
        sorts = [variable.sort for variable in variables]
        result_sort: Sort = BOOL if isinstance(base, Term) and base.sort == BOOL else REAL
        value = fresh(arrow(sorts + [axis.sort for axis in axes], result_sort))
        has_value = fresh(arrow(sorts, BOOL))

        def result(function: Term, passed: list[Term]) -> Numeric:
            at_call = dict(zip(variables, passed, strict=True))
            return build(tuple(substitute(n, at_call) for n in shape_of(base)), lambda *at: function(*passed, *at))

        def inner_call(*arguments: Value) -> Value:
            passed = self._encode(arguments, self._generic)
            context.require(decreases(context.scalar(arguments[measure]), self._variables[measure]))
            context.require(has_value(*passed))
            return result(value, passed)

        with context.captured() as conditions:
            body = self._body(inner_call)
        context.match_shapes(shape_of(base), shape_of(body))
        position = list(self._variables).index(measure)
        solution = make("fix", lam([value, *variables, *axes], entry_of(body, axes)), data=position)
        needs = substitute(all_of(conditions), {value: solution})
        defined = make("fix", lam([has_value, *variables], needs), data=position)
        start = self._encode(self._arguments, self._arguments)
        return result(solution, start), defined(*start)


def _either(condition: Term, first: Numeric, second: Numeric, *at: Term) -> Term:
    return ite(condition, entry_of(first, at), entry_of(second, at))


def recursive_call(context: Context, definition: syntax.Definition, values: Sequence[Value]) -> Value:
    arguments = [context.numeric(value) if isinstance(value, Extended) else value for value in values]
    measures = _measures(definition, arguments)
    if not measures:
        hint = "let one natural number decrease at every call, and test it with if"
        raise Mismatch(f"no argument of {definition.name} can decrease at every call", hint)
    value, defined = _Recursion(context, definition, arguments).lower(measures[0])
    for measure in measures[1:]:
        other_value, other_defined = _Recursion(context, definition, arguments).lower(measure)
        value = build(shape_of(value), partial(_either, defined, value, other_value))
        defined = or_(defined, other_defined)
    context.require(defined)
    return value
