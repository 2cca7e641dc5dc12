"""Arithmetic and equality of functions, point by point, and their composition."""

from collections.abc import Callable, Sequence

from lemmacheck.claims.core.terms import Term, forall, implies
from lemmacheck.claims.lowering.context import Context
from lemmacheck.claims.lowering.sets import Set
from lemmacheck.claims.lowering.values import Function, Mismatch, Value


def _first_domain(operands: Sequence[Value]) -> Set | None:
    return next((x.domain for x in operands if isinstance(x, Function) and x.domain), None)


def combined(operation: Callable[..., Value], operands: Sequence[Value]) -> Function:
    """On the first domain that is declared. At each point every operand needs a value."""

    def call(*arguments: Value) -> Value:
        return operation(*(x.call(*arguments) if isinstance(x, Function) else x for x in operands))

    return Function(call, _first_domain(operands))


def composed(outer: Callable[[Value], Value], inner: Function) -> Function:
    return Function(lambda *arguments: outer(inner.call(*arguments)), inner.domain)


def equal(context: Context, are_equal: Callable[[Value, Value], Term], left: Function, right: Function) -> Term:
    if not (domain := _first_domain([left, right])):
        raise Mismatch("neither function has a declared domain", "write forall x in D: f(x) = g(x)")
    variables, point, guard = domain.element()
    with context.under(guard, variables):
        return forall(variables, implies(guard, are_equal(left.call(point), right.call(point))))
