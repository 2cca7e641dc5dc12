"""Lowers each form of expression and domain. This is the type checker too: what lowers is well typed."""

import operator
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import pairwise

from lemmacheck.claims import syntax
from lemmacheck.claims.core.signature import BOOL, INT, REAL
from lemmacheck.claims.core.signs import nonzero
from lemmacheck.claims.core.terms import (
    ONE,
    TRUE,
    Term,
    add,
    and_,
    between,
    ceil,
    eq,
    floor,
    iff,
    implies,
    ite,
    le,
    lt,
    not_,
    num,
    or_,
)
from lemmacheck.claims.errors import InputError
from lemmacheck.claims.lowering import comprehensions, sets
from lemmacheck.claims.lowering.arrays import matmul
from lemmacheck.claims.lowering.context import Condition, Context, Deferred, Movable, Scope
from lemmacheck.claims.lowering.limits import limit
from lemmacheck.claims.lowering.recursion import ShapeNotYetKnown, recursive_call
from lemmacheck.claims.lowering.scalars import power_defined, raised
from lemmacheck.claims.lowering.values import (
    INFINITY,
    MINUS_INFINITY,
    Array,
    Extended,
    Function,
    Mismatch,
    Value,
    WrongCount,
    build,
    describe,
    shape_of,
)
from lemmacheck.claims.syntax import builtins
from lemmacheck.claims.syntax.traversal import free_names, walk


class Lowering(Context):
    def __init__(self, definitions: Mapping[str, syntax.Definition]) -> None:
        super().__init__()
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

    @contextmanager
    def at(self, node: syntax.Node) -> Iterator[None]:
        """Blames the node for the conditions and the type errors that arise inside."""
        outer, self.node = self.node, node
        try:
            yield
        except WrongCount as miscount:
            raise InputError(node.place, miscount.args[0], _decimal_comma(node) or miscount.args[1]) from None
        except Mismatch as mismatch:
            raise InputError(node.place, *mismatch.args) from None
        finally:
            self.node = outer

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
                return MINUS_INFINITY if negated == INFINITY else self.entrywise(operator.neg, negated)
            case syntax.Binary("and" | "or" | "implies" | "iff"):
                return self._connective(node, scope)
            case syntax.Binary("+" | "-"):
                return self._sum(node, scope)
            case syntax.Binary(op, left, right):
                return self._product(op, self.lower(left, scope), self.lower(right, scope))
            case syntax.Comparison(operands, relations):
                values = self._all(operands, scope)
                return and_(*map(self._relate, relations, values, values[1:]))
            case syntax.Member(element, domain):
                member, container = self.lower(element, scope), self.domain(domain, scope)
                if isinstance(member, Extended):
                    return and_(member.finite, container.contains(member.term))
                return container.contains(member)
            case syntax.Property(subject, name, arguments, on):
                value_, parameters = self.lower(subject, scope), self._all(arguments, scope)
                return builtins.has_property(self, value_, name, parameters, self.domain(on, scope) if on else None)
            case syntax.Call(callee, arguments):
                return self.function(self.lower(callee, scope)).call(*self._all(arguments, scope))
            case syntax.Bars(name, operand):
                return self.function(builtins.value(self, name)).call(self.lower(operand, scope))
            case syntax.Index(array, indices):
                return self._index(self.lower(array, scope), indices, scope)
            case syntax.Vector(items):
                return comprehensions.vector(self, self._all(items, scope))
            case syntax.Comprehension():
                return comprehensions.comprehension(self, node, scope)
            case syntax.Binder():
                return comprehensions.binder(self, node, scope)
            case syntax.Quantifier():
                return comprehensions.quantifier(self, node, scope)
            case syntax.Conditional():
                return self._conditional(node, scope)
            case syntax.Lambda(parameters_, body):
                return Function(
                    lambda *values: self.lower(body, {**scope, **_bind("the function", parameters_, values)})
                )
            case syntax.Limit():
                return limit(self, node, scope)
        raise AssertionError(node)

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
                return Function(lambda *arguments: self._call(definition, arguments))
            case value:
                return value

    def _call(self, definition: syntax.Definition, arguments: tuple[Value, ...]) -> Value:
        scope = _bind(definition.name, definition.parameters or (), arguments)
        key = (definition.name, *arguments)
        # A function may close over a limit's variable, or stand for a recursive call, so its results are not reused.
        if key not in self._calls or any(isinstance(argument, Function) for argument in arguments):
            with self.captured() as conditions:
                if definition.name in self._recursive:
                    result = recursive_call(self, definition, arguments)
                else:
                    result = self.lower(definition.body, scope)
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

    def _sum(self, node: syntax.Expr, scope: Scope) -> Value:
        signed = []
        while isinstance(node, syntax.Binary) and node.operator in ("+", "-"):
            signed.append((node.operator, node.right))
            node = node.left
        parts = [self.lower(node, scope)]
        for sign, operand in reversed(signed):
            part = self.lower(operand, scope)
            parts.append(part if sign == "+" else self.entrywise(operator.neg, part))
        return self.entrywise(add, *parts)

    def _product(self, op: str, first: Value, second: Value) -> Value:
        if op == "@":
            return matmul(self, first, second)
        left, right = self.numeric(first), self.numeric(second)
        dimensions = sorted([len(shape_of(left)), len(shape_of(right))])
        if dimensions[1] == 2 and (dimensions[0] > 0 or (op == "^" and shape_of(left))):
            raise Mismatch(f"{op} is ambiguous on a matrix", "write A @ B for the product, or hadamard(A, B) entrywise")
        if op == "*":
            return self.entrywise(operator.mul, left, right)
        if op == "/":
            return self.entrywise(operator.truediv, left, right, defined=lambda _, divisor: nonzero(divisor))
        if left is builtins.value(self, "e"):
            return self.function(builtins.value(self, "exp")).call(right)
        return self.entrywise(raised, left, right, defined=power_defined)

    def _relate(self, relation: str, left: Value, right: Value) -> Term:
        if relation == "!=":
            return not_(self._relate("=", left, right))
        if relation in (">", ">="):
            return self._relate(relation.replace(">", "<"), right, left)
        if any(isinstance(side, Term) and side.sort == BOOL for side in (left, right)):
            raise Mismatch("propositions are not compared", "join them with iff, implies or and")
        finitely = {"=": eq, "<=": le, "<": lt}[relation]
        a, b = (side if isinstance(side, Extended) else Extended(ONE) for side in (left, right))
        values = (side.term if isinstance(side, Extended) else side for side in (left, right))
        both_finite = and_(a.finite, b.finite, self.compare(finitely, *values))
        if relation == "=":
            return or_(and_(a.above, b.above), and_(a.below, b.below), both_finite)
        if relation == "<=":
            return or_(a.below, b.above, both_finite)
        return or_(and_(a.below, not_(b.below)), and_(b.above, not_(a.above)), both_finite)

    def _index(self, value: Value, indices: Sequence[syntax.Expr | syntax.Range], scope: Scope) -> Value:
        if not isinstance(value, Array) or len(indices) > len(value.shape):
            hint = "call a function as f(i)" if isinstance(value, Function) else "check how it is declared"
            raise Mismatch(
                f"{describe(value)} does not take {len(indices)} {'index' if len(indices) == 1 else 'indices'}", hint
            )
        starts, shape, sliced = [], [], []
        for axis, size in enumerate(value.shape):
            index = indices[axis] if axis < len(indices) else None
            if isinstance(index, syntax.Expr):
                self.require(between(1, position := self.integer(self.lower(index, scope)), size))
                starts.append(position)
                continue
            low, high = ONE, size
            if index is not None:
                low, high = (self.integer(self.lower(end, scope)) for end in (index.low, index.high))
                self.require(and_(le(1, low), le(low, high), le(high, size)))
            starts.append(low - 1)
            shape.append(high - (low - 1))
            sliced.append(axis)

        def entry(*at: Term) -> Term:
            offsets = dict(zip(sliced, at, strict=True))
            return value.entry(*(start + offsets.get(axis, 0) for axis, start in enumerate(starts)))

        return build(tuple(shape), entry)

    def _conditional(self, node: syntax.Conditional, scope: Scope) -> Value:
        condition, branches = self.proposition(node.condition, scope), []
        for guard, branch in ((condition, node.then), (not_(condition), node.otherwise)):
            try:
                with self.under(guard):
                    branches.append(self.lower(branch, scope))
            except ShapeNotYetKnown:
                if branch is node.otherwise and not branches:
                    raise
        return self._choose(condition, branches[0], branches[-1])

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

    def _domain(self, node: syntax.Domain, scope: Scope) -> sets.Set:
        match node:
            case syntax.NamedDomain(name, arguments):
                return builtins.domain(self, name, self._all(arguments, scope))
            case syntax.Interval() | syntax.Range():
                low, high = self._end(node.low, scope, MINUS_INFINITY), self._end(node.high, scope, INFINITY)
                if isinstance(node, syntax.Range):
                    return sets.Range(self, low and ceil(low), high and floor(high))
                return sets.Interval(self, low, high, node.low_closed, node.high_closed)
            case syntax.FiniteSet(items):
                return sets.Finite(self, [self.scalar(item) for item in self._all(items, scope)])
            case syntax.Subset(binding, condition):
                base = self.domain(binding.domain, scope)
                variables, generic, guard = base.element()
                with self.under(guard, variables):
                    self.proposition(condition, {**scope, binding.name: generic})

                def holds(member: Value) -> Term:
                    with self.captured():
                        return self.proposition(condition, {**scope, binding.name: member})

                return sets.Restricted(self, base, holds)
            case syntax.Power(base_, sizes):
                entries, shape = self.domain(base_, scope), tuple(self.size(size) for size in self._all(sizes, scope))
                if entries.sort not in (REAL, INT) or len(shape) > 2:
                    raise Mismatch("an array holds numbers, on one or two axes", "write D^(m, n), or 1..k -> D^(m, n)")
                return sets.Arrays(self, entries, shape)
            case syntax.Arrow(source, target):
                return sets.Functions(self, self.domain(source, scope), self.domain(target, scope))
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
