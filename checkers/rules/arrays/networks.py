"""Tensor networks: a product of arrays is a nest of sums over a product of entries, and bracketings are its nestings.

`regrouped` proves two nestings equal by rotations, each of which exchanges two sums.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

from lemmacheck.checkers.engine.proofs import Stuck, instance, later
from lemmacheck.checkers.engine.shapes import Range
from lemmacheck.checkers.kernel import Theorem
from lemmacheck.checkers.rules.arrays.equations import (
    Equation,
    by_normal_form,
    combining,
    deduced,
    generalised,
    unchanged,
)
from lemmacheck.claims.core.signature import INT, REAL, arrow
from lemmacheck.claims.core.terms import Term, eq, lam, mul, substitute, var


def in_entries(own: Range, entries: Equation, op: str = "sum") -> Equation:
    """Congruence for a sum or a product."""
    left = own.over(entries.left, op)
    right = own.over(entries.right, op) if entries.changes else left

    def prove() -> Theorem:
        law = instance("equal_terms", a=left.args[2], b=right.args[2], low=own.low, high=own.high)
        return deduced(eq(left, right), [generalised(entries.stated, own.variable, own[1:])], law)

    return Equation(left, right, later(prove)) if entries.changes else unchanged(left)


@dataclass(frozen=True, eq=False)
class Nest:
    """The sum of a product, each part of which depends on the index. `origin` leads to it from how it is written."""

    range: Range
    parts: tuple[Part, ...]
    origin: Equation | None = None

    @cached_property
    def spelt(self) -> Term:
        return self.range.over(product(self.parts))

    @property
    def term(self) -> Term:
        return self.origin.left if self.origin else self.spelt

    @cached_property
    def free(self) -> frozenset[Term]:
        return frozenset[Term]().union(*(part.free for part in (*self.parts, *self.range[1:]))) - {self.range.variable}

    def opening(self) -> Equation:
        return self.origin.then(by_normal_form(self.origin.right, self.spelt)) if self.origin else unchanged(self.spelt)


Part: TypeAlias = Term | Nest
#: A proof that two entries are equal, if they are.
Comparison: TypeAlias = Callable[[Term, Term], Equation | None]


def written(part: Part) -> Term:
    return part.term if isinstance(part, Nest) else part


def product(parts: Sequence[Part]) -> Term:
    return mul(*map(written, parts))


def ranges(*parts: Part) -> Iterator[Range]:
    """Outer ones first."""
    for part in parts:
        yield from (part.range, *ranges(*part.parts)) if isinstance(part, Nest) else ()


def leaves(*parts: Part) -> Iterator[Term]:
    for part in parts:
        yield from leaves(*part.parts) if isinstance(part, Nest) else (part,)


def instantiated(part: Part, values: Mapping[Term, Term], own: Mapping[Term, Range]) -> Part:
    """Its indices are among the variables, and take the ranges of their values."""
    if not isinstance(part, Nest):
        return substitute(part, values)
    parts = tuple(instantiated(inner, values, own) for inner in part.parts)
    return Nest(own[values[part.range.variable]], parts, part.origin and part.origin.at(values))


def _split(parts: Sequence[Part], index: Term) -> tuple[list[Part], list[Part]]:
    """Those that are free of the index, and the others."""
    return [part for part in parts if index not in part.free], [part for part in parts if index in part.free]


def _generic(before: Sequence[Part], after: Sequence[Part], *opened: Range) -> Equation:
    """By the normal form, which sees the sums over the opened ranges, and variables in place of all else."""
    names: dict[Term, Term] = {}

    def named(term: Term, sort: object = REAL) -> Term:
        indices = [own.variable for own in opened if own.variable in term.free]
        name = var(f"%part{len(names)}", arrow([INT] * len(indices), INT if sort == INT else REAL))
        return names.setdefault(lam(indices, term), name)(*indices)

    def skeleton(part: Part) -> Term:
        if isinstance(part, Nest) and part.range in opened and not part.origin:
            own = Range(part.range.variable, named(part.range.low, INT), named(part.range.high, INT))
            return own.over(mul(*map(skeleton, part.parts)))
        return mul(*map(skeleton, part.args)) if isinstance(part, Term) and part.op == "mul" else named(written(part))

    if (left := product(before)) is (right := product(after)):
        return unchanged(left)
    law = by_normal_form(mul(*map(skeleton, before)), mul(*map(skeleton, after)))
    return law.at({name: value for value, name in names.items()})._replace(left=left, right=right)


def _among(others: Sequence[Part], last: Equation) -> Equation:
    """Congruence for the last factor of a product."""
    return combining(lambda x: mul(*map(written, others), x), [last])


def _hoisted(nest: Nest, wanted: Range) -> tuple[Nest, Equation]:
    """With that sum outermost."""
    if nest.range == wanted:
        return Nest(wanted, nest.parts), nest.opening()
    child = next(part for part in nest.parts if isinstance(part, Nest) and wanted in ranges(part))
    others, (top, below) = [part for part in nest.parts if part is not child], _hoisted(child, wanted)
    lifted, kept = _split(top.parts, nest.range.variable)
    rotated = Nest(wanted, (*lifted, Nest(nest.range, (*others, *kept))))
    return rotated, nest.opening().then(
        in_entries(nest.range, _generic(nest.parts, [*others, child]).then(_among(others, below))),
        _generic([Nest(nest.range, (*others, top))], [rotated], nest.range, wanted),
    )


def regrouped(source: Sequence[Part], target: Sequence[Part], same: Comparison) -> Equation:
    """That two nestings of one network are equal."""
    remaining, ordered, equations = list(source), [], []
    for wanted in target:
        for part in remaining:
            if equation := _renested(part, wanted, same):
                break
        else:
            raise Stuck("two networks differ")
        remaining.remove(part)
        ordered.append(part)
        equations.append(equation)
    return _generic(source, ordered).then(combining(mul, equations))


def _renested(part: Part, wanted: Part, same: Comparison) -> Equation | None:
    if not isinstance(part, Nest) or not isinstance(wanted, Nest):
        return same(part, wanted) if isinstance(part, Term) and isinstance(wanted, Term) else None
    if wanted.range not in ranges(part):
        return None
    if part.term is wanted.term:
        return unchanged(part.term)
    top, hoisting = _hoisted(part, wanted.range)
    return hoisting.then(
        in_entries(wanted.range, regrouped(top.parts, wanted.parts, same)), wanted.opening().reversed()
    )


def nested(summed: Sequence[Range], parts: Sequence[Part]) -> list[Part]:
    """The network in which the sums come in this order."""
    for own in reversed(summed):
        outside, within = _split(parts, own.variable)
        parts = [*outside, Nest(own, tuple(within))]
    return list(parts)


def surrounded(
    outer: Sequence[Range], others: Sequence[Part], inner: Sequence[Part], equation: Equation
) -> tuple[list[Part], Equation]:
    """The network of all these parts with the outer sums first, and the equation of the inner parts as one of it."""
    for own in reversed(outer):
        (others, beside), (outside, within) = _split(others, own.variable), _split(inner, own.variable)
        if not within:
            others = [*others, Nest(own, tuple(beside))]
            continue
        grouped, inner = Nest(own, (*beside, product(inner))), [*outside, Nest(own, (*beside, *within))]
        equation = _generic(inner, [grouped], own).then(in_entries(own, _among(beside, equation)))
    return [*others, *inner], _generic([*others, *inner], [*others, product(inner)]).then(_among(others, equation))
