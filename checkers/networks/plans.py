"""Lays a formula out as a network: a tree of the calculus's laws, with the width, depth and bound that each gives."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import reduce
from itertools import islice, product
from typing import Final

from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.proofs import Stuck
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.networks import narrowing
from lemmacheck.checkers.networks.known import Call, Known
from lemmacheck.checkers.networks.members import Member
from lemmacheck.checkers.networks.reading import Form, Part, Reader
from lemmacheck.checkers.networks.vectors import Vector, indices, table
from lemmacheck.checkers.rules.hypotheses import on_its_arrays
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Term,
    absolute,
    add,
    ceil,
    eq,
    fresh,
    lam,
    le,
    maximum,
    minimum,
    num,
    or_,
)

#: For each part of a sum: how many of its plans are combined with those of the others.
_CHOICES: Final = 3


@dataclass(frozen=True)
class Plan:
    """That the member is in its class: by a law of the library at these values, or else because it is known.

    The law gives a function that is equal to the member's, but may be written otherwise.
    """

    member: Member
    law: str = ""
    values: Mapping[str, Term] = field(default_factory=dict)
    parts: Sequence["Plan"] = ()
    known: Known | None = None


class Planner:
    """Those of the wanted width, depth and bound that are `unset` set no limit."""

    def __init__(self, goal: Goal, reader: Reader, unset: frozenset[Term]) -> None:
        self._unset = unset
        self._reader, self._wanted, self._x = reader, reader.wanted, reader.x
        self._goal = on_its_arrays(goal.showing(TRUE))

    def plans(self, vector: Vector, above: int = 0) -> Iterator[Plan]:
        """`above` counts the hidden layers that will follow."""
        self._goal.budget.check()
        if not self._exceeds(num(above), self._wanted.depth):
            for spelt in self._spellings(vector):
                with suppress(Stuck):
                    yield from (self.as_vector(plan, vector) for plan in self._of(spelt, above))

    def fitted(self, plan: Plan) -> Plan | None:
        """In the class that is wanted, if the sizes allow it."""
        wanted = self._wanted
        deep = plan if wanted.depth in self._unset else self._deepened(plan, wanted.depth)
        if not deep or self._exceeds(deep.member.bound, wanted.bound):
            return None
        if not self._may_hold(or_(le(deep.member.width, wanted.width), eq(deep.member.depth, 0))):
            return None
        return deep if self._unset else self._widened(deep, wanted.width, wanted.bound)

    def as_vector(self, plan: Plan, vector: Vector) -> Plan:
        member = plan.member._replace(map=lam([self._x.entry], vector.entry))
        if normal(member.map) is normal(plan.member.map):
            return plan
        return Plan(member, "equal_network", member.sizes() | {"f": plan.member.map}, [plan])

    def of_known(self, known: Known) -> Plan:
        return Plan(known.member if self._wanted.bound else known.member._replace(bound=None), known=known)

    def _spellings(self, vector: Vector) -> Iterator[Vector]:
        yield vector
        if self._wanted.is_relu and (rows := vector.rows):
            yield from map(Vector.listing, narrowing.spellings(rows, self._x.entry))

    def _of(self, vector: Vector, above: int) -> Iterator[Plan]:
        parts, bias = self._reader.read(vector)
        if sum(part.kind == "call" for part in parts) > 1:
            yield from self._stacks(vector, above)
        if not parts:
            bound = self._bound([vector.size], bias.entry)
            member = self._member(vector, ONE, ZERO, bound)
            yield Plan(member, "constant_network", member.sizes() | {"b": bias.entry})
            return
        if len(parts) > 1 and parts[0].kind == "units":
            yield from self._carrying(Form(parts, bias), above)
        nothing = Vector.of(vector.size, lambda _: ZERO)
        options = [self._of_part(part, nothing if k else bias, above) for k, part in enumerate(parts)]
        if len(options) == 1:
            yield from options[0]
            return
        for plans in product(*(list(islice(own, _CHOICES)) for own in options)):
            if aligned := self._aligned(plans):
                yield reduce(self._sum, aligned)

    def _carrying(self, form: Form, above: int) -> Iterator[Plan]:
        """What bypasses the last layer of units goes through further ones, which compute the identity."""
        (units, *others), bias = form
        i = fresh(INT)
        if carried := self._reader.activation.identity(add(*(part.value.entry(i) for part in others))):
            whole = lam([i], units.value.entry(i) + carried + bias.entry(i))
            parts, bias = self._reader.read(Vector.of(bias.size, whole))
            yield from self._of_part(parts[0], bias, above) if len(parts) == 1 else ()

    def _stacks(self, vector: Vector, above: int) -> Iterator[Plan]:
        entry = vector.entry(i := fresh(INT))
        if entry.op == "ite" and entry.args[0].op == "le" and entry.args[0].args[0] is i:
            cut, first, second = entry.args[0].args[1], lam([i], entry.args[1]), lam([i], entry.args[2])
            halves = Vector.of(cut, first), Vector.of(vector.size - cut, lambda j: second(j + cut))
            for plans in product(*(list(islice(self.plans(half, above), _CHOICES)) for half in halves)):
                if aligned := self._aligned(plans):
                    bounds = [plan.member.bound for plan in aligned if plan.member.bound]
                    bound = self._largest(*bounds) if bounds else None
                    f, g = (self._widened(plan, plan.member.width, bound) for plan in aligned)
                    member = self._member(vector, f.member.width + g.member.width, f.member.depth, bound)
                    values = f.member.sizes() | {"n": g.member.outputs, "v": g.member.width}
                    yield Plan(member, "stacked_networks", values | {"f": f.member.map, "g": g.member.map}, [f, g])

    def _of_part(self, part: Part, bias: Vector, above: int) -> Iterator[Plan]:
        vector = Vector.of(bias.size, lambda i: part.value.entry(i) + bias.entry(i))
        if part.call:
            for plan in self._calls(part.call, part.source, above):
                yield self._image(plan, part, bias, vector)
                yield from self._rescaled(plan, part, vector)
        elif part.kind == "units":
            for layer in self._scalings(part):
                yield from self._layers(layer, bias, vector, above)
        elif not self._exceeds(bound := self._bound_of(part, bias), self._wanted.bound):
            member = self._member(vector, ONE, ZERO, bound)
            yield Plan(member, "affine_network", member.sizes() | {"A": part.matrix, "b": bias.entry})

    def _scalings(self, part: Part) -> Iterator[Part]:
        """Ways to meet a bound. A ReLU passes a factor to the layer before, and any unit can be repeated."""
        yield part
        rows, columns, bound = indices(part.value.size), indices(part.source.size), self._wanted.bound
        if not (rows and columns and bound and bound.op == "num" and bound.data > 0):
            return
        excess = {j: maximum(*(absolute(part.matrix(i, j)) for i in rows)) / bound for j in columns}
        if any(factor.op != "num" or not factor.data for factor in excess.values()):
            return

        def with_units(units: Sequence[tuple[Term, Term, Term]]) -> Part:
            """Each is an old unit, with a factor inside it and a divisor of its outgoing weights."""
            source = Vector.listing([factor * part.source.entry(j) for j, factor, _ in units])

            def weight(i: Term, column: Term) -> Term:
                j, _, divisor = units[int(column.data) - 1]
                return part.matrix(i, j) / divisor

            return part._replace(source=source, matrix=table([part.value.size, source.size], weight))

        if self._wanted.is_relu and {*excess.values()} != {ONE}:
            yield with_units([(j, factor, factor) for j, factor in excess.items()])
        copies = {j: ceil(factor) for j, factor in excess.items()}
        if indices(total := add(*copies.values())) and total is not part.source.size:
            yield with_units([(j, ONE, count) for j, count in copies.items() for _ in range(int(count.data))])

    def _layers(self, part: Part, bias: Vector, vector: Vector, above: int) -> Iterator[Plan]:
        units, own = part.source.size, self._bound_of(part, bias)
        if self._exceeds(units, self._wanted.width) or self._exceeds(own, self._wanted.bound):
            return
        for plan in self.plans(part.source, above + 1):
            width = units if plan.member.depth is ZERO else self._largest(units, plan.member.width)
            bound = own and plan.member.bound and self._largest(own, plan.member.bound)
            g = self._widened(plan, width, bound)
            values = {**g.member.sizes(), "m": vector.size, "k": units, "g": g.member.map}
            member = self._member(vector, width, g.member.depth + 1, bound)
            yield Plan(member, "added_layer", values | {"A": part.matrix, "b": bias.entry}, [g])

    def _calls(self, call: Call, value: Vector, above: int) -> Iterator[Plan]:
        outer = self.of_known(call.known)
        if call.argument.key == self._x.key:
            yield outer
            return
        for inner in self.plans(call.argument, above):
            if outer.member.bound and inner.law == "affine_network":
                yield self._after_affine_map(outer, inner, value)
            width = self._largest(outer.member.width, *[inner.member.width] * (inner.member.depth is not ZERO))
            f, g = (self._widened(plan, width, plan.member.bound) for plan in (outer, inner))
            values = g.member.sizes() | {"n": value.size, "K": f.member.depth, "f": f.member.map, "g": g.member.map}
            bound = None
            if f.member.bound and g.member.bound:
                bound = self._largest(g.member.bound, f.member.bound * (call.argument.size * g.member.bound + 1))
                values |= {"B'": f.member.bound, "C": bound}
            member = self._member(value, width, g.member.depth + f.member.depth, bound)
            yield Plan(member, "composed_networks", values, [f, g])

    def _after_affine_map(self, plan: Plan, affine: Plan, value: Vector) -> Plan:
        """This bounds the merged weights better than a composition does."""
        f, matrix, shift, bound = plan.member, affine.values["A"], affine.values["b"], self._wanted.bound
        assert f.bound and bound
        if (rows := indices(f.inputs)) and (columns := indices(self._x.size)):
            gains = [add(*(absolute(matrix(j, k)) for j in rows)) for k in columns]
            gains.append(add(ONE, *(absolute(shift(j)) for j in rows)))
            bound = self._largest(f.bound, *(gain * f.bound for gain in gains))
        values = f.sizes() | {"d": self._x.size, "n": f.inputs, "C": bound, "U": matrix, "u": shift, "f": f.map}
        return Plan(self._member(value, f.width, f.depth, bound), "affine_input", values, [plan])

    def _image(self, plan: Plan, part: Part, bias: Vector, vector: Vector) -> Plan:
        if vector.key == part.source.key:
            return plan
        g, values = plan.member, {"m": vector.size, "k": part.source.size, "A": part.matrix, "b": bias.entry}
        bound, rows, columns = self._wanted.bound, indices(vector.size), indices(part.source.size)
        if g.bound and rows and columns:
            gains = {i: add(*(absolute(part.matrix(i, j)) for j in columns)) for i in rows}
            bound = self._largest(g.bound, *(gains[i] * g.bound + absolute(bias.entry(i)) for i in rows))
        elif g.bound and part.gain and not (shift := bias.entry.args[0]).loose:
            bound = self._largest(g.bound, part.gain * g.bound + absolute(shift))
        values |= {"g": g.map, "C": bound} if bound else {"g": g.map}
        return Plan(self._member(vector, g.width, g.depth, bound), "affine_image", g.sizes() | values, [plan])

    def _rescaled(self, plan: Plan, part: Part, vector: Vector) -> Iterator[Plan]:
        """A small multiple of a ReLU network may spread its factor over all the layers."""
        f, bound = plan.member, self._wanted.bound
        if f.is_relu and f.bound and bound and part.gain and vector.size is f.outputs and self._exceeds(f.bound, bound):
            factor = normal(bound / f.bound)
            scaled = Vector.of(vector.size, lambda i: factor ** (f.depth + 1) * f.map(self._x.entry, i))
            if self._may_hold(eq(part.gain, factor ** (f.depth + 1))):
                values = f.sizes() | {"c": factor, "C": bound, "f": f.map}
                law = Plan(self._member(scaled, f.width, f.depth, bound), "rescaled_network", values, [plan])
                yield self.as_vector(law, vector)

    def _sum(self, first: Plan, second: Plan) -> Plan:
        f, g, x = first.member, second.member, self._x.entry
        vector = Vector.of(f.outputs, lambda i: f.map(x, i) + g.map(x, i))
        member = self._member(vector, f.width + g.width, f.depth, f.bound and g.bound and f.bound + g.bound)
        values = {"v": g.width, "f": f.map, "g": g.map} | ({"C": g.bound} if g.bound else {})
        return Plan(member, "sum_of_networks", f.sizes() | values, [first, second])

    def _aligned(self, plans: Sequence[Plan]) -> list[Plan] | None:
        deepest = self._largest(*(plan.member.depth for plan in plans))
        aligned = [deep for plan in plans if (deep := self._deepened(plan, deepest))]
        return aligned if len(aligned) == len(plans) else None

    def _deepened(self, plan: Plan, depth: Term) -> Plan | None:
        f = plan.member
        if normal(eq(f.depth, depth)) is TRUE:
            return plan
        if self._holds(eq(f.depth, depth)):
            return Plan(f._replace(depth=depth), "same_depth", parts=[plan])
        if plan.law == "constant_network":
            return Plan(f._replace(depth=depth), plan.law, {**plan.values, "L": depth})
        if self._exceeds(f.depth, depth):
            return None
        if not f.is_relu:
            return self._with_idle_layer(plan, depth)
        plan = self._widened(plan, f.width, f.bound and self._largest(f.bound, ONE))
        values = plan.member.sizes() | {"K": depth, "f": f.map}
        if self._holds(le(1, f.depth)):
            return Plan(plan.member._replace(depth=depth), "deepened_network", values, [plan])
        width = 2 * minimum(*dict.fromkeys([f.inputs, f.outputs]))
        width = width if f.depth is ZERO else self._largest(f.width, width)
        plan = self._widened(plan, width, plan.member.bound)
        return Plan(plan.member._replace(depth=depth), "padded_network", values | {"w": width}, [plan])

    def _with_idle_layer(self, plan: Plan, depth: Term) -> Plan | None:
        f, i = plan.member, fresh(INT)
        vector = Vector(f.outputs, f.map(self._x.entry))
        if normal(depth - f.depth).op != "num" or not (carried := self._reader.activation.identity(vector.entry(i))):
            return None
        deeper = self.plans(Vector.of(f.outputs, lam([i], carried)))
        found = next((other for other in deeper if normal(other.member.depth - f.depth) is ONE), None)
        return found and self._deepened(found, depth)

    def _widened(self, plan: Plan, width: Term, bound: Term | None) -> Plan:
        member = plan.member._replace(width=width, bound=bound)
        if normal(member.formula) is normal(plan.member.formula):
            return plan
        if plan.law in ("affine_network", "constant_network"):
            return Plan(member, plan.law, {**plan.values, **member.sizes()})
        values = {"v": width, "f": member.map} | ({"C": bound} if bound else {})
        return Plan(member, "widened_network", plan.member.sizes() | values, [plan])

    def _member(self, vector: Vector, width: Term, depth: Term, bound: Term | None) -> Member:
        wanted = self._wanted
        return Member(wanted.inputs, vector.size, wanted.act, width, depth, bound, lam([self._x.entry], vector.entry))

    def _bound_of(self, part: Part, bias: Vector) -> Term | None:
        weights, biases = self._bound([bias.size, part.source.size], part.matrix), self._bound([bias.size], bias.entry)
        return weights and biases and self._largest(weights, biases)

    def _bound(self, shape: Sequence[Term], array: Term) -> Term | None:
        """On the array's entries: the largest if they are numerals, and otherwise all that is allowed."""
        if not self._wanted.bound:
            return None
        places = product(*(indices(size) or [fresh(INT)] for size in shape))
        sizes = [normal(absolute(array(*at))) for at in places]
        return maximum(*sizes) if all(size.op == "num" for size in sizes) else self._wanted.bound

    def _largest(self, *terms: Term) -> Term:
        distinct = list({normal(term): term for term in terms}.values())
        above = (term for term in distinct if all(self._holds(le(other, term)) for other in distinct))
        return next(above, maximum(*distinct))

    def _holds(self, condition: Term) -> bool:
        return normal(condition) is not FALSE and (normal(condition) is TRUE or bool(self._goal.holds(condition)))

    def _may_hold(self, condition: Term) -> bool:
        if normal(condition) is TRUE or condition.free & self._unset:
            return True
        return normal(condition) is not FALSE and self._goal.is_likely(condition)

    def _exceeds(self, size: Term | None, most: Term | None) -> bool:
        return bool(size and most and not self._may_hold(le(size, most)))
