"""Domains of complex numbers, arrays and functions. A member has the variables of its two parts, the real one first."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Final

from lemmacheck.claims.core.signature import INT, Sort, arrow
from lemmacheck.claims.core.terms import Term, and_, not_, or_
from lemmacheck.claims.lowering import operators, sets
from lemmacheck.claims.lowering.complex_numbers import scalar_parts
from lemmacheck.claims.lowering.context import Context
from lemmacheck.claims.lowering.sets import Element, Functions, Interval, Restricted, Set, unrestricted
from lemmacheck.claims.lowering.values import (
    Array,
    Complex,
    Extended,
    Function,
    Mismatch,
    Shape,
    Value,
    by_parts,
    everywhere,
    parts_of,
)


def _joined(real: Value, imaginary: Value) -> Value:
    if isinstance(real, Function) and isinstance(imaginary, Function):
        return Function(lambda *arguments: _joined(real.call(*arguments), imaginary.call(*arguments)), real.domain)
    return Complex(real, imaginary)


def _generic(parts: Set, name: str | None) -> tuple[tuple[Term, ...], Value]:
    (first, real), (second, imaginary) = (parts.generic(name and f"{part}({name})") for part in ("re", "im"))
    return first + second, _joined(real, imaginary)


@dataclass(frozen=True, eq=False)
class Complexes(Set):
    """All complex numbers, or all complex arrays of a shape."""

    shape: Shape = ()

    @property
    def parts(self) -> Set:
        """The domain of either part of a member."""
        return sets.Arrays(self.context, Interval(self.context), self.shape) if self.shape else Interval(self.context)

    @property
    def sort(self) -> Sort:
        return arrow([INT], self.parts.sort)

    def contains(self, value: Value) -> Term:
        return and_(*map(self.parts.contains, parts_of(value)))

    def decode(self, term: Term) -> Value:
        return Complex(self.parts.decode(term(1)), self.parts.decode(term(2)))

    def adopt(self, value: Value) -> Value:
        return Complex(*map(self.parts.adopt, parts_of(value)))

    def encode(self, value: Value) -> list[Term]:
        return [term for part in parts_of(value) for term in self.parts.encode(part)]

    def generic(self, name: str | None = None) -> tuple[tuple[Term, ...], Value]:
        return _generic(self.parts, name)


class ComplexFunctions(Functions):
    def generic(self, name: str | None = None) -> tuple[tuple[Term, ...], Value]:
        return _generic(real_parts(self) or self, name)


@dataclass(frozen=True, eq=False)
class ComplexListing(Restricted):
    members: Sequence[Value] = ()

    def listed(self) -> list[Element] | None:
        return [
            Element((), self.adopt(member), not_(_among(self.context, self.members[:position], member)))
            for position, member in enumerate(self.members)
        ]


def real_parts(domain: Set) -> Set | None:
    """For a domain of complex values: one that holds either part of each member."""
    hull = unrestricted(domain)
    if isinstance(hull, Functions) and (target := real_parts(hull.target)):
        return Functions(hull.context, hull.source, target)
    return hull.parts if isinstance(hull, Complexes) else None


def functions(context: Context, source: Set, target: Set) -> Set:
    return (ComplexFunctions if real_parts(target) else Functions)(context, source, target)


def _among(context: Context, members: Sequence[Value], value: Value) -> Term:
    return or_(*(operators.relate(context, "=", value, member) for member in members))


def listing(context: Context, members: Sequence[Value]) -> Set:
    numbers = [Complex(*scalar_parts(context, member)) for member in members]
    return ComplexListing(context, Complexes(context), partial(_among, context, numbers), numbers)


def power(base: Set, shape: Shape) -> Set:
    """The arrays of members of any domain."""
    context, hull = base.context, unrestricted(base)
    if not isinstance(hull, Complexes):
        return sets.power(base, shape)
    if len(shape) > 2 or len(shape + hull.shape) > 3:
        raise Mismatch("an array is a vector, a matrix or a list of matrices", "write (D^(m, n))^L, or 1..k -> D")

    def item(at: Sequence[Term], part: Value) -> Value:
        array = context.array(part, len(shape + hull.shape))
        return Array(hull.shape, partial(array.entry, *at)) if hull.shape else array.entry(*at)

    def throughout(value: Value) -> Term:
        return everywhere(shape, lambda *at: base.contains(by_parts(partial(item, at), value)))

    everything = Complexes(context, shape + hull.shape)
    return everything if base is hull else Restricted(context, everything, throughout)


def contains(domain: Set, value: Value) -> Term:
    """Membership, also of inf in a set of finite values, and of a complex value in a set of real ones."""
    if isinstance(value, Extended) and sets.finite_part(domain) is domain:
        return and_(value.finite, domain.contains(value.term))
    if not isinstance(value, Complex) or not isinstance(unrestricted(domain), Interval | sets.Finite | sets.Arrays):
        return domain.contains(value)
    is_real = operators.relate(domain.context, "=", value, value.re)
    with domain.context.under(is_real):
        return and_(is_real, domain.contains(value.re))


CONSTANTS: Final[dict[str, Callable[..., Value]]] = {"complex": Complexes}
