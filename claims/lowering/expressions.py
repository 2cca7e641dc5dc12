"""Lowers each form of expression and domain. This is the type checker too: what lowers is well typed."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import pairwise
from typing import Final

from lemmacheck.claims import syntax
from lemmacheck.claims.core.signature import BOOL, INT, REAL
from lemmacheck.claims.core.terms import (
    TRUE,
    Term,
    add,
    and_,
    ceil,
    eq,
    floor,
    iff,
    implies,
    ite,
    not_,
    num,
    or_,
)
from lemmacheck.claims.errors import Doubt, InputError
from lemmacheck.claims.lowering import complex_sets, comprehensions, laws, operators, pointwise, set_values, sets
from lemmacheck.claims.lowering.context import IN_WITNESS, Condition, Context, Deferred, Movable, Scope, Use, fault_of
from lemmacheck.claims.lowering.indexing import indexed
from lemmacheck.claims.lowering.limits import limit
from lemmacheck.claims.lowering.mapping import applied, decided_by, mapped
from lemmacheck.claims.lowering.named_laws import Law
from lemmacheck.claims.lowering.partiality import exact, sought
from lemmacheck.claims.lowering.readings import Kind, Readings
from lemmacheck.claims.lowering.recursion import ShapeNotYetKnown, recursive_call
from lemmacheck.claims.lowering.values import (
    INFINITY,
    MINUS_INFINITY,
    Array,
    Complex,
    Extended,
    Function,
    Mismatch,
    Row,
    Shape,
    Value,
    WrongCount,
    along_rows,
    axes_of,
    by_parts,
    describe,
    is_array,
    overload,
    parts_of,
    shape_of,
)
from lemmacheck.claims.syntax import builtins
from lemmacheck.claims.syntax.grammar import DRAWING_BINDERS, SET_ARGUMENTS
from lemmacheck.claims.syntax.traversal import free_names, walk

_IVERSON: Final = "An indicator does not guard the factors beside it: write `if P then t else 0`."


class _At:
    """Blames a node for the conditions and the type errors that arise inside. As a generator it would be slower."""

    def __init__(self, context: Context, node: syntax.Node) -> None:
        self._context, self._node, self._outer = context, node, context.node

    def __enter__(self) -> None:
        self._context.node = self._node

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self._context.node = self._outer
        if isinstance(error, WrongCount) and (hint := _decimal_comma(self._node)):
            raise InputError(self._node.place, error.args[0], hint) from None
        if isinstance(error, Mismatch):
            raise InputError(self._node.place, *error.args) from None


class Lowering(Context):
    def __init__(self, definitions: Mapping[str, syntax.Definition], other: Kind | None = None) -> None:
        super().__init__(Readings(other))
        self._definitions = definitions
        self._calls: dict[tuple[object, ...], tuple[Value, list[Condition]]] = {}
        self._recursive = {
            name
            for name, definition in definitions.items()
            if name in free_names(definition.body) and name not in (definition.parameters or ())
        }

    @property
    def definitions(self) -> Mapping[str, syntax.Definition]:
        return self._definitions

    def at(self, node: syntax.Node) -> _At:
        return _At(self, node)

    def lower(self, expression: syntax.Expr, scope: Scope) -> Value:
        with self.at(expression):
            return self._expression(expression, scope)

    def domain(self, domain: syntax.Domain, scope: Scope) -> sets.Set:
        with self.at(domain):
            return self._domain(domain, scope)

    def proposition(self, expression: syntax.Expr, scope: Scope) -> Term:
        with self.at(expression):
            return self.truth(self._expression(expression, scope))

    def _all(self, expressions: Sequence[syntax.Expr], scope: Scope) -> list[Value]:
        return [self.lower(expression, scope) for expression in expressions]

    def _expression(self, node: syntax.Expr, scope: Scope) -> Value:
        match node:
            case syntax.Number(value):
                return num(value)
            case syntax.Text(value):
                return value
            case syntax.Name(name):
                return self._name(name, scope)
            case syntax.Unary("not", operand):
                return not_(self.proposition(operand, scope))
            case syntax.Unary(_, operand):
                negated = self.lower(operand, scope)
                return MINUS_INFINITY if negated == INFINITY else operators.negated(self, negated)
            case syntax.SetOf(domain):
                return self.domain(domain, scope)
            case syntax.Rate():
                raise Mismatch(f"`{node.relation}` cannot stand here", "make it a whole assume, have or show clause")
            case syntax.Binary("∘", outer, inner):
                first, second = (self.function(self.lower(part, scope)) for part in (outer, inner))
                return pointwise.composed(lambda value: self._called(first, [value]), second)
            case syntax.Binary("and" | "or" | "implies" | "iff"):
                return self._connective(node, scope)
            case syntax.Binary("+" | "-"):
                return self._sum(node, scope)
            case syntax.Binary():
                with self._switched_off(node, scope):
                    return self._product(node, scope)
            case syntax.Comparison():
                return self._comparison(node, scope)
            case syntax.Member(element, domain):
                member = self.lower(element, scope)
                return complex_sets.contains(self.domain(domain, scope), member)
            case syntax.Property(subject, name, arguments, on):
                is_set = name in SET_ARGUMENTS and isinstance(syntax.as_domain(subject), syntax.Interval | syntax.Power)
                value_ = self.domain(syntax.as_domain(subject), scope) if is_set else self.lower(subject, scope)
                parameters = self._all(arguments, scope)
                where = self.lower(on.set, scope) if isinstance(on, syntax.Members) else on and self.domain(on, scope)
                if isinstance(where, Law):
                    return laws.property_under(self, value_, name, parameters, where)
                return builtins.has_property(self, value_, name, parameters, sets.as_set(where) if where else None)
            case syntax.Call():
                return self._apply(node, scope)
            case syntax.Bars(name, operand):
                return self._bars(name, self.lower(operand, scope))
            case syntax.Index(array, indices):
                entries = partial(along_rows, lambda value: indexed(self, value, indices, scope))
                return by_parts(entries, self.lower(array, scope))
            case syntax.Vector(items):
                return by_parts(lambda *parts: comprehensions.vector(self, parts), *self._all(items, scope))
            case syntax.Comprehension():
                return comprehensions.comprehension(self, node, scope)
            case syntax.Binder(kind) if kind in (*DRAWING_BINDERS, "independent"):
                with self._untested():
                    return laws.binder(self, node, scope)
            case syntax.Binder():
                with self._untested():
                    return comprehensions.binder(self, node, scope)
            case syntax.Quantifier():
                with self._untested():
                    return comprehensions.quantifier(self, node, scope)
            case syntax.Conditional():
                return self._conditional(node, scope)
            case syntax.Lambda(parameters_, body):
                return self._written(
                    node, lambda *values: self.lower(body, {**scope, **_bind("the function", parameters_, values)})
                )
            case syntax.Limit():
                return limit(self, node, scope)
        raise AssertionError(node)

    @contextmanager
    def _untested(self) -> Iterator[None]:
        """Arrays that are compared under a binder are compared as wholes."""
        first = len(self.readings.compared)
        yield
        del self.readings.compared[first:]

    def _written(self, source: syntax.Node, call: Callable[..., Value]) -> Function:
        return Function(lambda *arguments: applied(self, source, call, arguments))

    def _name(self, name: str, scope: Scope) -> Value:
        match scope.get(name):
            case Deferred(expression, its_scope):
                return self.lower(expression, its_scope)
            case Movable(position):
                return position.value
            case None:
                if (definition := self._definitions.get(name)) is None:
                    return builtins.value(self, name)
                if definition.parameters is None:
                    return self._call(definition, ())
                return self._written(definition, lambda *arguments: self._call(definition, arguments))
            case value:
                if self.partial_lets.get(name) is value and IN_WITNESS not in scope:
                    self.uses.append(Use(name, TRUE))
                return value

    def _call(self, definition: syntax.Definition, arguments: tuple[Value, ...]) -> Value:
        scope = _bind(definition.name, definition.parameters or (), arguments)
        key = (definition.name, *arguments)
        # A function may close over a limit's variable, or stand for a recursive call, so its results are not reused.
        # Nor are those that hold only under the present guards, or that test an array.
        if key not in self._calls or any(isinstance(argument, Function) for argument in arguments):
            before = self.reliances, len(self.readings.compared), len(self.readings.deciding)
            with self.captured() as conditions:
                if definition.name in self._recursive:
                    result = recursive_call(self, definition, arguments)
                else:
                    result = self.lower(definition.body, scope)
            if before != (self.reliances, len(self.readings.compared), len(self.readings.deciding)):
                self.conditions += conditions
                return result
            self._calls[key] = result, list(dict.fromkeys(conditions))
        result, conditions = self._calls[key]
        self.conditions += conditions
        return result

    def _connective(self, node: syntax.Binary, scope: Scope) -> Term:
        left = self.proposition(node.left, scope)
        guard = {"and": left, "implies": left, "or": not_(left), "iff": TRUE}[node.operator]
        with self.under(guard):
            right = self.proposition(node.right, scope)
        if node.operator in ("and", "or"):
            return (and_ if node.operator == "and" else or_)(left, right)
        return (implies if node.operator == "implies" else iff)(left, right)

    def _comparison(self, node: syntax.Comparison, scope: Scope) -> Term:
        values = self._all(node.operands, scope)
        first = len(compared := self.readings.compared)
        holds = and_(*map(partial(operators.relate, self), node.relations, values, values[1:]))
        arrays = tuple(x.place for x, value in zip(node.operands, values, strict=True) if is_array(value))
        compared[first:] = [test._replace(arrays=arrays) for test in compared[first:]]
        return holds

    def _sum(self, node: syntax.Expr, scope: Scope) -> Value:
        signed = []
        while isinstance(node, syntax.Binary) and node.operator in ("+", "-"):
            signed.append((node.operator, node.right))
            node = node.left
        return operators.total(self, ((sign, self.lower(part, scope)) for sign, part in [("+", node), *signed[::-1]]))

    def _built_in(self, node: syntax.Expr, scope: Scope) -> str:
        """The name of the built-in that is called there, if one is."""
        name = node.function.name if isinstance(node, syntax.Call) and isinstance(node.function, syntax.Name) else ""
        return "" if name in scope or name in self._definitions else name

    @contextmanager
    def _switched_off(self, node: syntax.Expr, scope: Scope) -> Iterator[None]:
        """By Iverson's convention, an indicator that is 0 excuses the other factors from having a value."""
        first, factors = len(self.conditions), []
        yield
        while len(self.conditions) > first and isinstance(node, syntax.Binary) and node.operator in "*/":
            factors += [node.left, node.right] if node.operator == "*" else [node.left]
            node = node.left
        for factor in (factor for factor in factors if self._built_in(factor, scope) == "indicator"):
            with self.captured() as own:
                switch = self.lower(factor, scope)
            for k, condition in enumerate(self.conditions[first:], first):
                if isinstance(switch, Term) and condition not in own:
                    blame = and_(fault_of([condition]), not_(eq(switch, 0)))
                    self.conditions[k] = condition._replace(limit=condition.limit or _IVERSON, blame=blame)

    def _product(self, node: syntax.Binary, scope: Scope) -> Value:
        left = self.lower(node.left, scope)
        if node.operator == "^" and node.right == syntax.Name("T") and isinstance(parts_of(left)[0], Array | Row):
            message = "`^T` can be read two ways, since T is declared: as `transpose`, or as a power of each entry"
            raise Mismatch(
                message, "write the first as `Aᵀ` or `transpose(A)`, or the second as `x^(1*T)`", Doubt("^T")
            )
        if node.operator == "^" and isinstance(left, sets.Set):
            return complex_sets.power(left, self._shape([node.right], scope))
        op = node.sign if node.sign and node.operator == "*" else node.operator
        return operators.product(self, op, left, self.lower(node.right, scope))

    def _bars(self, name: str, operand: Value) -> Value:
        if isinstance(operand, sets.Set):
            raise Mismatch("bars do not take a set", "write len(S) or measure(S)")
        if name == "abs" and isinstance(operand, Row):
            return along_rows(partial(self._bars, name), operand)
        if name == "abs" and isinstance(operand, Complex) and isinstance(operand.re, Row):
            return self._bars(name, operand.overloads["abs"](self, operand))
        if name == "abs" and is_array(operand):
            other = "norm(x)" if len(axes_of(operand)) == 1 else "det(x)"
            message = f"`|x|` of {describe(operand)} can be read two ways: `{other}` or `abs(x)`, entry by entry"
            self.readings.refusals.setdefault(
                "bars", InputError(self.node.place, message, "write the one that you mean", Doubt("bars"))
            )
            if self.readings.other == "bars":
                return self.readings.stand_in()
        return self.function(builtins.value(self, name)).call(operand)

    def _apply(self, node: syntax.Call, scope: Scope) -> Value:
        name = self._built_in(node, scope)
        called = builtins.complex_function(self) if name == "complex" else self.lower(node.function, scope)
        function, first = self.function(called), len(self.readings.compared)
        arguments = [
            self.domain(syntax.as_domain(x), scope) if k in SET_ARGUMENTS.get(name, ()) else self.lower(x, scope)
            for k, x in enumerate(node.arguments)
        ]
        if name == "indicator" and (entrywise := decided_by(self, self.readings.compared[first:])):
            return entrywise
        return self._called(function, arguments)

    def _called(self, function: Function, arguments: Sequence[Value]) -> Value:
        domain = function.domain and (complex_sets.real_parts(function.domain) or function.domain)
        if domain and domain.sort in (INT, REAL) and len(arguments) == 1 and is_array(arguments[0]):
            return mapped(self, function.call, arguments)
        return function.call(*arguments)

    def _conditional(self, node: syntax.Conditional, scope: Scope) -> Value:
        first = len(self.readings.compared)
        condition, branches = self.proposition(node.condition, scope), []
        entrywise = decided_by(self, self.readings.compared[first:])
        for guard, branch in ((condition, node.then), (not_(condition), node.otherwise)):
            try:
                with self.under(guard):
                    branches.append(self.lower(branch, scope))
            except ShapeNotYetKnown:
                if branch is node.otherwise and not branches:
                    raise
        if entrywise:
            return by_parts(partial(self.entrywise, add), entrywise, *branches)
        return along_rows(partial(self._choose, condition), branches[0], branches[-1])

    def _choose(self, condition: Term, then: Value, otherwise: Value) -> Value:
        if isinstance(then, Function) and isinstance(otherwise, Function):

            def call(*arguments: Value) -> Value:
                with self.under(condition):
                    first = then.call(*arguments)
                with self.under(not_(condition)):
                    second = otherwise.call(*arguments)
                return self._choose(condition, first, second)

            if then.domain is not otherwise.domain:
                self.unknown("a choice between functions with different domains")
            return Function(call, then.domain)
        if isinstance(then, Complex) or isinstance(otherwise, Complex):
            finite = (self.finite(x) if isinstance(x, Extended) else x for x in (then, otherwise))
            return by_parts(partial(along_rows, partial(self._choose, condition)), *finite)
        if special := overload("if", (then, otherwise)):
            return special(self, condition, then, otherwise)
        if isinstance(then, Extended) or isinstance(otherwise, Extended):
            a, b = (x if isinstance(x, Extended) else Extended(self.scalar(x)) for x in (then, otherwise))
            return Extended(
                ite(condition, a.term, b.term), ite(condition, a.above, b.above), ite(condition, a.below, b.below)
            )
        if isinstance(then, Term) and then.sort == BOOL:
            return ite(condition, then, self.truth(otherwise))
        first, second = (shape_of(self.numeric(branch)) for branch in (then, otherwise))
        self.match_shapes(first, second, "both branches must have one shape")
        return self.entrywise(lambda a, b: ite(condition, a, b), then, otherwise)

    def _end(self, expression: syntax.Expr, scope: Scope, infinite: Extended) -> Term | None:
        end = self.lower(expression, scope)
        return None if end == infinite else self.scalar(end)

    def _shape(self, sizes: Sequence[syntax.Expr], scope: Scope) -> Shape:
        if len(sizes) == 1 and isinstance(sizes[0], syntax.Binary) and sizes[0].sign == "×":
            raise Mismatch("`^(m × n)` can be read two ways: `^(m, n)` or `^(m * n)`", "write the one that you mean")
        return tuple(map(self.size, self._all(sizes, scope)))

    def _domain(self, node: syntax.Domain, scope: Scope) -> sets.Set:
        match node:
            case syntax.NamedDomain(name, arguments):
                if isinstance(scope.get(node.written), sets.Set):
                    raise Mismatch(*builtins.hidden_domain(node.written))
                return builtins.domain(self, name, self._all(arguments, scope))
            case syntax.Members(term):
                return sets.as_set(self.lower(term, scope))
            case syntax.Interval():
                start, end = self._all((node.low, node.high), scope)
                return sets.interval(self, start, end, node.low_closed, node.high_closed)
            case syntax.Range():
                low, high = self._end(node.low, scope, MINUS_INFINITY), self._end(node.high, scope, INFINITY)
                return sets.Range(self, low and ceil(low), high and floor(high))
            case syntax.FiniteSet(items):
                members = self._all(items, scope)
                is_complex = any(isinstance(member, Complex) for member in members)
                return (complex_sets.listing if is_complex else set_values.listing)(self, members)
            case syntax.Image():
                with self._untested():
                    return set_values.image(self, node, scope)
            case syntax.Subset(binding, condition):
                base = self.domain(binding.domain, scope)
                generic = base.element()
                with self.captured(generic.guard, generic.variables) as conditions:
                    self.proposition(condition, {**scope, binding.name: generic.value})
                passes_over = sought(self, [(generic, conditions)])

                def holds(member: Value) -> Term:
                    with self.captured() as needed, self._untested():
                        formula = self.proposition(condition, {**scope, binding.name: member})
                    return and_(exact(needed), formula) if passes_over else formula

                return sets.Restricted(self, base, holds)
            case syntax.Power(base_, sizes):
                return complex_sets.power(self.domain(base_, scope), self._shape(sizes, scope))
            case syntax.Arrow(source, target):
                arguments_ = sets.finite_part(self.domain(source, scope))
                return complex_sets.functions(self, arguments_, self.domain(target, scope))
        raise AssertionError(node)


def _bind(callee: str, parameters: Sequence[str], arguments: Sequence[Value]) -> dict[str, Value]:
    if len(parameters) != len(arguments):
        wanted = f"{len(parameters)} argument{'' if len(parameters) == 1 else 's'}"
        hint = f"its parameters are {', '.join(parameters)}"
        raise WrongCount(f"{callee} takes {wanted}, not {len(arguments)}", hint)
    return dict(zip(parameters, arguments, strict=True))


def _decimal_comma(node: syntax.Node) -> str | None:
    """The other reading of `sqrt(0,5)`, if nothing but a comma parts the digits of two arguments."""
    arguments = node.arguments if isinstance(node, syntax.Call | syntax.Property | syntax.NamedDomain) else ()
    numbers = [[part for part in walk(argument) if isinstance(part, syntax.Number)] for argument in arguments]
    for whole, decimals in ((left[-1], right[0]) for left, right in pairwise(numbers) if left and right):
        after_comma = whole.place.line, whole.place.column + len(whole.text) + 1
        if whole.text.isdigit() and after_comma == (decimals.place.line, decimals.place.column):
            return f"if `{whole.text},{decimals.text}` is one number, write `{whole.text}.{decimals.text}`"
    return None
