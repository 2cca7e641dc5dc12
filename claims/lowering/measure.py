"""Domains as Lebesgue's notions see them: subsets of the line, or of a space of arrays."""

from collections.abc import Callable
from functools import partial

from lemmacheck.claims.core.signature import REAL
from lemmacheck.claims.core.terms import ONE, TRUE, Term, conjuncts, fresh, lam, make
from lemmacheck.claims.lowering.sets import Arrays, Interval, Set, unrestricted
from lemmacheck.claims.lowering.values import Array, Mismatch, Numeric, Shape, Value, entry_of, everywhere, shape_of


class Region:
    """A domain with a generic `point`, in terms of which functions on it are written."""

    def __init__(self, domain: Set, by_volume: bool = False) -> None:
        self._context = domain.context
        hull = unrestricted(domain)
        line = unrestricted(hull.entries) if isinstance(hull, Arrays) else hull
        if not isinstance(line, Interval) or line.sort != REAL:
            raise Mismatch("this needs an interval, real, or a power of one", "over integers, use sum")
        shape = hull.shape if isinstance(hull, Arrays) else ()
        self._shape: Shape = () if all(size is ONE for size in shape) else shape
        self.variable = fresh(domain.sort if self._shape else REAL)
        self.point: Value = self.variable
        if shape:
            self.point = Array(shape, self.variable if self._shape else lambda *_: self.variable)
        self._guard = domain.contains(self.point)
        is_thin = any(part.op == "eq" and self.variable in part.free for part in conjuncts(self._guard))
        if shape and is_thin and not by_volume:
            message = "this set can be measured two ways: by its area, or by its volume, which is 0"
            raise Mismatch(message, "run over coordinates for it, such as all the weights of a simplex but the last")

    def notion(self, op: str, body: Term) -> Term:
        """`measurable`, `integrable`, `integral` or `almost_all`, of a term in the generic point."""
        if op == "almost_all" and body is TRUE:
            return TRUE
        return make(op, lam([self.variable], self._guard), lam([self.variable], body), *self._shape)

    def each_entry(self, op: str, values: Numeric) -> Term:
        return everywhere(shape_of(values), lambda *at: self.notion(op, entry_of(values, at)))

    def almost_everywhere(self, compute: Callable[[Value], Numeric]) -> Numeric:
        """The result at the generic point. It needs a value at almost every point."""
        with self._context.captured() as conditions:
            result = compute(self.point)
        needed = (condition for condition in conditions if condition.formula not in conjuncts(self._guard))
        self._context.conditions += [condition.mapped(partial(self.notion, "almost_all")) for condition in needed]
        return result
