"""Domains as Lebesgue's notions see them: subsets of the line, or of a space of arrays."""

from collections.abc import Callable

from lemmacheck.claims.core.signature import REAL
from lemmacheck.claims.core.terms import ONE, TRUE, Term, conjuncts, fresh, lam, make
from lemmacheck.claims.lowering.context import Condition
from lemmacheck.claims.lowering.sets import Arrays, Interval, Set, unrestricted
from lemmacheck.claims.lowering.values import Array, Mismatch, Numeric, Shape, Value


class Region:
    """A domain with a generic `point`, in terms of which functions on it are written."""

    def __init__(self, domain: Set) -> None:
        self._context = domain.context
        hull = unrestricted(domain)
        line = unrestricted(hull.entries) if isinstance(hull, Arrays) else hull
        if not isinstance(line, Interval) or line.sort != REAL:
            raise Mismatch("this needs an interval, real, or a power of one", "over integers, use sum")
        shape = hull.shape if isinstance(hull, Arrays) else ()
        self._shape: Shape = () if all(size is ONE for size in shape) else shape
        self._variable = fresh(domain.sort if self._shape else REAL)
        self.point: Value = self._variable
        if shape:
            self.point = Array(shape, self._variable if self._shape else lambda *_: self._variable)
        self._guard = domain.contains(self.point)

    def notion(self, op: str, body: Term) -> Term:
        """`measurable`, `integrable`, `integral` or `almost_all`, of a term in the generic point."""
        if op == "almost_all" and body is TRUE:
            return TRUE
        return make(op, lam([self._variable], self._guard), lam([self._variable], body), *self._shape)

    def almost_everywhere(self, compute: Callable[[Value], Numeric]) -> Numeric:
        """The result at the generic point. It needs a value at almost every point."""
        with self._context.captured() as conditions:
            result = compute(self.point)
        for formula, node in conditions:
            if formula not in conjuncts(self._guard):
                self._context.conditions.append(Condition(self.notion("almost_all", formula), node))
        return result
