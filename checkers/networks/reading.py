"""Reads a vector as an affine map of the input, of a layer of units, and of the values of known networks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Literal, NamedTuple, TypeAlias

from lemmacheck.checkers.engine.proofs import Stuck
from lemmacheck.checkers.engine.schemes import Scheme
from lemmacheck.checkers.engine.shapes import Range
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.networks.activations import Activation
from lemmacheck.checkers.networks.known import Call, calls_of
from lemmacheck.checkers.networks.members import Member
from lemmacheck.checkers.networks.vectors import Vector, indices, table
from lemmacheck.claims.core.binders import opened
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import ONE, ZERO, Term, absolute, add, eq, fresh, ite, lam, le, mul, substitute

Kind: TypeAlias = Literal["constant", "input", "units", "call"]


class _Leaf(NamedTuple):
    """The sum of `scale * atom` over the ranges. `inner` is a unit's argument, or else an index."""

    kind: Kind
    scale: Term
    atom: Term
    ranges: tuple[Range, ...]
    inner: Term = ONE
    call: Call | None = None

    def summed(self, term: Term, but: Term | None = None) -> Term:
        for own in reversed(self.ranges):
            term = term if own.variable is but else own.over(term)
        return term


class Part(NamedTuple):
    """`value` is `matrix` times the source: the input, the activations of `source`, or the value of a call.

    `gain` bounds the sums of the absolute values in the matrix's rows, where that is plain.
    """

    kind: Kind
    source: Vector
    matrix: Term
    value: Vector
    call: Call | None = None
    gain: Term | None = None


class Form(NamedTuple):
    """The sum of the parts and the bias. All units are in one part, which comes first."""

    parts: list[Part]
    bias: Vector


class _Share(NamedTuple):
    """What a leaf of some row adds to a part. `weight` is a function of the column."""

    row: Term
    leaf: _Leaf
    source: Vector
    weight: Term


@dataclass(frozen=True)
class Reader:
    """Its methods raise Stuck where a term is not affine in such parts."""

    x: Vector
    wanted: Member
    activation: Activation
    schemes: Sequence[Scheme]

    def read(self, vector: Vector) -> Form:
        i = fresh(INT)
        rows = indices(vector.size) or [i]
        groups: dict[object, list[_Share]] = {}
        for row in rows:
            for leaf in self._leaves(vector.entry(row), ONE, ()):
                share = self._share(row, vector.size, leaf)
                groups.setdefault((leaf.kind, share.source.key), []).append(share)
        parts = [part for shares in groups.values() if (part := _part(vector.size, i, shares))]
        units = [part for part in parts if part.kind == "units"]
        others = [part for part in parts if part.kind in ("input", "call")]
        bias = next((part.value for part in parts if part.kind == "constant"), Vector.of(vector.size, lambda _: ZERO))
        return Form([_side_by_side(units), *others] if units else others, bias)

    def _leaves(self, term: Term, scale: Term, ranges: tuple[Range, ...]) -> Iterator[_Leaf]:
        x = self.x.entry
        if x not in term.free:
            yield _Leaf("constant", scale * term, ONE, ranges)
        elif term.op == "apply" and term.args[0] is x and x not in term.args[1].free:
            yield _Leaf("input", scale, term, ranges, term.args[1])
        elif call := next((call for s in self.schemes for call in calls_of(s, term, self.x, self.wanted)), None):
            yield _Leaf("call", scale, term, ranges, call.entry, call)
        elif argument := self.activation.argument(term):
            yield _Leaf("units", scale, term, ranges, argument)
        else:
            for part, factor, more in self._summands(term):
                yield from self._leaves(part, scale * factor, (*ranges, *more))

    def _summands(self, term: Term) -> list[tuple[Term, Term, list[Range]]]:
        x = self.x.entry
        moving = [part for part in term.args if x in part.free]
        match term.op, term.args:
            case "add", parts:
                return [(part, ONE, []) for part in parts]
            case "mul", parts if len(moving) == 1:
                return [(moving[0], mul(*(part for part in parts if x not in part.free)), [])]
            case "ite", (condition, then, otherwise) if x not in condition.free:
                return [(then, ite(condition, 1, 0), []), (otherwise, ite(condition, 0, 1), [])]
            case "sum", (low, high, body) if moving == [body]:
                if listed := indices(high - low + 1):
                    return [(body(low + k - 1), ONE, []) for k in listed]
                index, entry = opened(body)
                return [(entry, ONE, [Range(index, low, high)])]
        if not (spelt := self.activation.spelling(term, x)) and term.op != "named":
            raise Stuck("the formula is not made of affine maps, the activation and known networks")
        return [(spelt or term.args[0], ONE, [])]

    def _share(self, row: Term, size: Term, leaf: _Leaf) -> _Share:
        j, ranges = fresh(INT), {index: (low, high) for index, low, high in leaf.ranges}
        if leaf.kind == "units":
            moving = leaf.inner.free & {row, *ranges}
            index = next(iter(moving), None)
            low, high = ranges.get(index, (ONE, size)) if index else (ONE, ONE)
            if len(moving) > 1 or not (low.free | high.free).isdisjoint({row, *ranges}):
                raise Stuck("a unit has two indices")
            at = {index: j + (low - 1)} if index else {}
            weight = leaf.summed(leaf.scale, index)
            weight = ite(eq(j, row), weight, 0) if index is row else substitute(weight, at)
            return _Share(row, leaf, Vector(high - (low - 1), lam([j], substitute(leaf.inner, at))), lam([j], weight))
        source = self.x
        if leaf.call:
            member, argument = leaf.call.known.member, leaf.call.argument
            if not (argument.entry.free | member.formula.free).isdisjoint({row, *ranges}):
                raise Stuck("a network is called once for each index")
            source = Vector(member.outputs, member.map(argument.entry))
        if leaf.inner in ranges and tuple(map(normal, ranges[leaf.inner])) == (ONE, normal(source.size)):
            weight = substitute(leaf.summed(leaf.scale, leaf.inner), {leaf.inner: j})
        else:
            weight = leaf.summed(ite(eq(j, leaf.inner), leaf.scale, 0))
        return _Share(row, leaf, source, lam([j], weight))


def _part(size: Term, i: Term, shares: Sequence[_Share]) -> Part | None:
    """None if its weights cancel."""
    _, leaf, source, _ = shares[0]

    def in_row(row: Term, terms: Sequence[Term]) -> Term:
        return add(*(substitute(t, {i: row}) for s, t in zip(shares, terms, strict=True) if s.row in (i, row)))

    def weight(row: Term, column: Term) -> Term:
        total = in_row(row, [share.weight(column) for share in shares])
        return normal(total) if row.op == column.op == "num" else total

    matrix = table([size, source.size], weight)
    value = Vector.of(size, lambda row: in_row(row, [s.leaf.summed(s.leaf.scale * s.leaf.atom) for s in shares]))
    scales = [absolute(share.leaf.scale) for share in shares]
    is_plain = not any(share.leaf.ranges for share in shares) and i not in add(*scales).free
    is_zero = normal(value.entry(i)) is ZERO
    return None if is_zero else Part(leaf.kind, source, matrix, value, leaf.call, add(*scales) if is_plain else None)


def _side_by_side(blocks: Sequence[Part]) -> Part:
    ends = list(accumulate((block.source.size for block in blocks), initial=ZERO))

    def by_block(j: Term, entries: Sequence[Term]) -> Term:
        chosen = entries[-1](j - ends[-2])
        for entry, start, end in reversed(list(zip(entries[:-1], ends, ends[1:], strict=False))):
            chosen = ite(le(j, end), entry(j - start), chosen)
        return chosen

    size = blocks[0].value.size
    source = Vector.of(ends[-1], lambda j: by_block(j, [block.source.entry for block in blocks]))
    matrix = table([size, source.size], lambda i, j: by_block(j, [block.matrix(i) for block in blocks]))
    return Part("units", source, matrix, Vector.of(size, lambda i: add(*(block.value.entry(i) for block in blocks))))
