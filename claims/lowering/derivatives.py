"""`deriv`, `grad`, `jacobian` and `hessian`.

Where a function is plainly smooth, its derivative is written out. Elsewhere it stays the core's `deriv`.
"""

from collections.abc import Callable
from typing import Final

from lemmacheck.claims.core.calculus import Direction
from lemmacheck.claims.core.signature import INT, REAL
from lemmacheck.claims.core.terms import (
    ONE,
    TRUE,
    ZERO,
    Term,
    absolute,
    and_,
    conjuncts,
    eq,
    exists,
    forall,
    fresh,
    function,
    implies,
    ite,
    lam,
    le,
    lt,
    make,
    named,
    ne,
    not_,
    or_,
    substitute,
)
from lemmacheck.claims.lowering.arrays import length, matmul
from lemmacheck.claims.lowering.context import Context, all_of, fault_of
from lemmacheck.claims.lowering.sets import Arrays, Interval, Set
from lemmacheck.claims.lowering.values import (
    UNROLL,
    Array,
    Function,
    Mismatch,
    Numeric,
    Value,
    build,
    each,
    entry_of,
    everywhere,
    shape_of,
)

_ONE_SIDED: Final = "`deriv` is one-sided only at the ends of a declared domain, as in `given f in [0, 1] -> real`."


class Germ:
    """A function around a point of a domain of numbers or vectors."""

    def __init__(self, context: Context, subject: Function, domain: Set, point: Numeric) -> None:
        self._context, self._point = context, point
        self._space = Arrays(context, Interval(context), point.shape) if isinstance(point, Array) else Interval(context)
        # The function is read at a generic point, because the numerals of a given one would fold its kinks away.
        self._variables, generic = self._space.generic()
        self._generic = context.numeric(generic)
        self._inside = domain.contains(generic)
        with context.captured() as conditions:
            self.values = context.numeric(subject.call(generic))
        self._defined = and_(*(part for part in conjuncts(all_of(conditions)) if part not in conjuncts(self._inside)))
        self._fault = fault_of(conditions)
        self._smoothness = Direction({variable: self._velocity(variable, ZERO) for variable in self._variables})
        # At an end of an interval that is more than a point, a smooth formula has its usual derivative from one side.
        is_wide = type(domain) is Interval and (not (domain.low and domain.high) or lt(domain.low, domain.high) is TRUE)
        self._has_room = TRUE if is_wide else self._smoothness.nearby(self._inside)

    def _at(self, term: Term, point: Numeric) -> Term:
        return substitute(term, dict(zip(self._variables, self._space.encode(point), strict=True)))

    def _velocity(self, variable: Term, axis: Term) -> Term:
        if variable.sort == REAL:
            return ite(eq(axis, self._variables.index(variable) + 1), 1, 0)
        return function([INT], lambda i: ite(eq(i, axis), 1, 0))

    def _smooth(self, entry: Term) -> Term:
        return self._at(and_(self._has_room, self._smoothness.derivative(entry).smooth), self._point)

    def _near(self, claim: Term) -> Term:
        """That the claim holds at the points of the domain that are close enough."""
        radius = fresh()
        close = lt(length(self._offset()), radius)
        return exists([radius], and_(lt(0, radius), forall(self._variables, implies(and_(self._inside, close), claim))))

    def _offset(self) -> Numeric:
        return self._context.entrywise(lambda y, x: y - x, self._generic, self._point)

    def _along(self, axis: Term, entry: Term) -> tuple[Term, Term, Term]:
        """The domain, the function and the point on a line parallel to an axis."""
        point = self._point
        if not isinstance(point, Array):
            return lam(self._variables, self._inside), lam(self._variables, entry), point
        t = fresh()
        moved = Array(point.shape, lambda i: point.entry(i) + ite(eq(i, axis), t, 0))
        return lam([t], self._at(self._inside, moved)), lam([t], self._at(entry, moved)), ZERO

    def require_values(self) -> None:
        """The point must be in the domain, and the function must have a value around it."""
        around = or_(self._at(self._smoothness.nearby(self._defined), self._point), self._near(self._defined))
        self._context.require(self._at(self._inside, self._point))
        self._context.require(around, _ONE_SIDED, self._at(self._fault, self._point))

    def require_derivative(self) -> None:
        """At the end of an interval on which it is differentiable, a paper means the one-sided derivative."""
        context, exists_, point = self._context, self.differentiable(), self._point
        if isinstance(point, Array) or not context.one_sided:
            context.require_existence(exists_)
        else:
            context.require_existence(
                exists_, _ONE_SIDED, and_(not_(exists_), *(ne(point, x) for x in context.one_sided))
            )

    def differentiable(self) -> Term:
        return everywhere(shape_of(self.values), lambda *at: self._differentiable(entry_of(self.values, at)))

    def _differentiable(self, entry: Term) -> Term:
        if (smooth := self._smooth(entry)) is TRUE or not isinstance(self._point, Array):
            return or_(smooth, TRUE if smooth is TRUE else make("differentiable", *self._along(ONE, entry)))
        (slopes, gradient), eps = self._space.generic(), fresh()
        error = (
            entry - self._at(entry, self._point) - self._context.scalar(matmul(self._context, gradient, self._offset()))
        )
        small = self._near(le(absolute(error), eps * length(self._offset())))
        frechet = exists(slopes, forall([eps], implies(lt(0, eps), small)))
        parts = lam(self._variables, self._inside), lam(self._variables, entry), *self._space.encode(self._point)
        return or_(smooth, named("frechet", frechet, *parts))

    def partial(self, axis: Term, entry: Term) -> Term:
        direction = Direction({variable: self._velocity(variable, axis) for variable in self._variables})
        written_out = self._at(direction.derivative(entry).value, self._point)
        smooth = self._smooth(entry)
        return written_out if smooth is TRUE else ite(smooth, written_out, make("deriv", *self._along(axis, entry)))


def derivative_of(context: Context, subject: Function, domain: Set | None) -> Function:
    """The derivative of a function of a number or of a vector. A vector adds a last axis to the function's shape."""

    def call(argument: Value) -> Value:
        point = context.numeric(argument)
        if len(shape_of(point)) > 1:
            raise Mismatch("a derivative is taken in a number or a vector", "flatten the matrix into a vector")
        everything = Arrays(context, Interval(context), point.shape) if isinstance(point, Array) else Interval(context)
        germ = Germ(context, subject, domain or everything, point)
        germ.require_values()
        germ.require_derivative()
        if not isinstance(point, Array):
            return each(lambda entry: germ.partial(ONE, entry), germ.values)
        if len(shape_of(germ.values)) > 1:
            raise Mismatch("the derivative of a matrix in a vector has three axes", "differentiate one row at a time")
        shape = shape_of(germ.values) + point.shape
        return build(shape, lambda *at: germ.partial(at[-1], entry_of(germ.values, at[:-1])))

    return Function(call, domain)


def _repeated(context: Context, subject: Value, times: int) -> Function:
    result = context.function(subject)
    for _ in range(times):
        result = derivative_of(context, result, result.domain)
    return result


def _deriv(context: Context, subject: Value, point: Value, order: Value = ONE) -> Value:
    context.require(le(0, times := context.integer(order)))
    if times.op != "num" or not 0 <= times.data <= UNROLL:
        stand_in = context.unknown("a derivative of variable or very high order")
        return each(lambda _: stand_in, context.numeric(context.function(subject).call(context.scalar(point))))
    return _repeated(context, subject, int(times.data)).call(context.scalar(point))


def _in_vector(times: int, dimensions: int) -> Callable[[Context, Value, Value], Value]:
    def call(context: Context, subject: Value, point: Value) -> Value:
        result = context.array(_repeated(context, subject, times).call(context.array(point, 1)))
        if len(result.shape) != dimensions:
            raise Mismatch(
                "the function's values have the wrong shape", "grad and hessian need numbers, jacobian vectors"
            )
        return result

    return call


FUNCTIONS: Final[dict[str, Callable[..., Value]]] = {
    "deriv": _deriv,
    "grad": _in_vector(times=1, dimensions=1),
    "jacobian": _in_vector(times=1, dimensions=2),
    "hessian": _in_vector(times=2, dimensions=2),
}
