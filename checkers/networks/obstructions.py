"""Shows that no shallow network meets some conditions, from their instances at finitely many points.

With each output weight taken into its ReLU, that is linear arithmetic. Some functions agree with a network on every
finite set, so the points may also lie far out, by a factor that grows with the biases.
"""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import combinations_with_replacement, islice, product
from typing import Final, NamedTuple

from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.proofs import Proof, Stuck, later, specialised
from lemmacheck.checkers.engine.registry import algorithm
from lemmacheck.checkers.engine.shapes import closed_parts, polynomials, replaced
from lemmacheck.checkers.engine.solver import QUICK, solve
from lemmacheck.checkers.explaining import remark
from lemmacheck.checkers.kernel import Theorem, rules, structures
from lemmacheck.checkers.kernel.evaluation import decide
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.networks.layers import AFFINE, SHALLOW, Law, Opening, opening
from lemmacheck.checkers.networks.members import Member, has_networks, members
from lemmacheck.checkers.networks.vectors import Vector, indices
from lemmacheck.claims.core.signature import REAL, SEQUENCE
from lemmacheck.claims.core.terms import (
    FALSE,
    ONE,
    ZERO,
    Term,
    absolute,
    add,
    and_,
    fresh,
    function,
    le,
    not_,
    num,
    substitute,
    subterms,
    uncurry,
)
from lemmacheck.claims.theories.operations import written_out

_SIGNED: Final = Law("signed_units", 0, "UuAb", 1)
_ODD_PART: Final = Law("odd_part_of_shallow_network", 0, "vC", 1)
_MAX_WEIGHTS: Final = 16
_MAX_POINTS: Final = 40
#: How many times as far out as the biases reach.
_FAR: Final = 1000

_MAX_AXES: Final = 4
_UNIT: Final = Fraction(1)
_WORDS: Final = (
    "No weights fit at a few points.",
    "With one hidden layer, f(x) - f(-x) is linear up to a constant, and here it is not.",
)

Point = tuple[Term, ...]


class _Instance(NamedTuple):
    formula: Term
    reasons: list[Proof]


def _denied(goal: Goal) -> Goal:
    return goal.assuming(not_(goal.claim)).showing(FALSE)


def _suspects(goal: Goal) -> list[Member]:
    """The networks to rule out: a formula that is said to be one, or one that other hypotheses pin down."""
    if not has_networks(goal):
        return []
    said = _denied(goal).hypotheses
    found = [m for m in members(said) if normal(m.depth) in (ZERO, ONE) and indices(m.inputs)]
    return [m for m in found if not m.name or any(m.name in h.free for h in _conditions(said))]


def _conditions(hypotheses: Sequence[Term]) -> list[Term]:
    return [h for h in hypotheses if h.op == "forall" and h.args[0].data == REAL]


def _at(universal: Term, point: Point) -> _Instance:
    """Of a formula about all vectors, or about so many numbers."""
    values = [Vector.listing(point).entry] if universal.args[0].data == SEQUENCE else point
    formula, reasons = universal, list[Proof]()
    for value in values:
        if formula.op == "forall":
            reasons.append(later(rules.instance, formula, value))
            formula = formula.args[0](value)
    return _Instance(written_out(formula), [*reasons, later(structures.writing_out, formula)])


def _grids(inputs: int, low: Fraction, high: Fraction) -> Iterator[list[Point]]:
    for steps in (2, 4, 8, 16, 32):
        if (steps + 1) ** inputs <= _MAX_POINTS:
            yield list(product([num(low + (high - low) * k / steps) for k in range(steps + 1)], repeat=inputs))


def _boxes(member: Member, conditions: Sequence[Term]) -> list[tuple[Fraction, Fraction]]:
    """The ranges that the conditions speak of, or else some that hold the formula's kinks."""
    tests = (part.args for part in subterms(*conditions) if part.op in ("le", "lt"))
    ends = sorted({a.data for pair in tests for a, b in (pair, pair[::-1]) if a.op == "num" and b.op == "bound"})
    largest = max((abs(part.data) for part in subterms(member.map, *conditions) if part.op == "num"), default=1)
    radii = dict.fromkeys([Fraction(2), Fraction(2 ** int(2 * largest).bit_length())])
    return [(ends[0], ends[-1])] if ends[1:] else [(-r, r) for r in radii]


def _conflict(goal: Goal, instances: Sequence[_Instance]) -> tuple[Theorem, list[Proof]] | None:
    """That those instances which matter do not all hold, on z3's word; and why they do."""
    formulas = [own.formula for own in instances]
    is_linear = all(
        sum(e for a, e in factors if a.op != "ite") < 2
        for p in polynomials(normal(and_(*formulas)))
        for factors, _ in p
    )
    engines = ("linearising", "cells")[: 1 if is_linear else 2]
    answer = solve(formulas, goal.budget, QUICK * (8 if is_linear else 1) * 2**goal.budget.effort, engines)
    if answer.status == "unknown":
        raise Stuck("z3 gives up on the weights")
    if answer.status == "sat":
        return None
    core = [instances[k] for k in answer.core]
    return rules.solver(not_(and_(*(own.formula for own in core))), []), [r for own in core for r in own.reasons]


def _at_points(goal: Goal, member: Member, conditions: Sequence[Term]) -> Proof | None:
    """`conditions` are those on the weights, and last the network's equation."""
    given, (*bounds, equation) = _conditions(goal.hypotheses), conditions
    ground = [h for h in goal.hypotheses if h.op in ("le", "lt", "eq")]
    fixed = [_Instance(written_out(h), [later(structures.writing_out, h)]) for h in (*ground, *bounds)]
    for low, high in _boxes(member, given):
        for points in _grids(int(normal(member.inputs).data), low, high):
            instances = [_at(universal, point) for universal in (equation, *given) for point in points]
            if found := _conflict(goal, [*fixed, *instances]):
                return goal.context.follows(FALSE, found[0], *found[1])
    return None


def _far_out(goal: Goal, weights: Sequence[Term], equation: Term, points: Sequence[Point]) -> Proof | None:
    """The points are scaled by a large factor. With its products with the first weights as unknowns, all is linear."""
    first, scaled, factor = weights[0], fresh(weights[0].sort), fresh()
    origin = _at(equation, (ZERO,) * len(points[0])).formula
    biases = [x for x in closed_parts(origin) if x.sort == REAL and (x.args[0] if x.op == "apply" else x) in weights]
    size = _FAR * add(ONE, *map(absolute, biases))
    back = {scaled: function(uncurry(first.sort)[0], lambda *at: size * first(*at)), factor: size}

    def far(universal: Term, point: Point) -> _Instance:
        formula = _at(universal, tuple(factor * x for x in point)).formula
        reads = {x for x in closed_parts(formula) if x.op == "apply" and x.args[0] is first}
        products = (x for x in closed_parts(formula) if x.op == "mul" and not reads.isdisjoint(x.args))
        linear = replaced(formula, {x: substitute(x, {first: scaled, factor: ONE}) for x in products})
        return _Instance(linear, _at(universal, tuple(size * x for x in point)).reasons)

    instances = [far(universal, point) for universal in (equation, *_conditions(goal.hypotheses)) for point in points]
    if found := _conflict(goal, [_Instance(le(size, factor), []), *instances]):
        return goal.context.follows(FALSE, specialised(found[0], list(back), list(back.values())), *found[1])
    return None


def _skew(member: Member) -> list[Point] | None:
    """Two directions and their sum, along which the odd part of a formula does not add up."""
    axes = indices(member.inputs) or []
    units = [tuple(num(int(i is j)) for j in axes) for i in axes[:_MAX_AXES]]

    def odd(point: Point) -> Term:
        there, back = (Vector.listing([sign * _FAR**2 * x for x in point]).entry for sign in (1, -1))
        return member.map(there, ONE) - member.map(back, ONE)

    for p, q in combinations_with_replacement(units, 2) if not member.map.free else ():
        if decide(le(_FAR, absolute(odd(both := tuple(map(add, p, q))) - odd(p) - odd(q)))):
            return [p, q, both]
    return None


def _attempts(member: Member) -> Iterator[tuple[Law, Callable[[Goal, Opening], Proof | None]]]:
    inputs, is_affine = int(normal(member.inputs).data), normal(member.depth) is ZERO

    def near(inner: Goal, layer: Opening) -> Proof | None:
        return _at_points(inner, member, layer.conditions)

    def far(points: Sequence[Point], inner: Goal, layer: Opening) -> Proof | None:
        return _far_out(inner, list(layer.values), layer.conditions[-1], points)

    if member.is_relu and not is_affine and (points := _skew(member)):
        yield _ODD_PART, partial(far, points)
    if is_affine or (normal(member.width).op == "num" and normal(member.width).data * (inputs + 1) <= _MAX_WEIGHTS):
        if member.is_relu and not is_affine:
            yield from ((_SIGNED, partial(far, points)) for points in islice(_grids(inputs, -_UNIT, _UNIT), 1))
            yield _SIGNED, near
        if is_affine or member.bound or not member.is_relu or member.outputs is not ONE:
            yield AFFINE if is_affine else SHALLOW, near


@algorithm(3.25, on=["not", "false", "le", "lt", "exists"], when=_suspects, nests="never", share=0.7)
def by_points(goal: Goal) -> Theorem | None:
    denied = _denied(goal)
    for member in _suspects(goal)[:1]:
        for law, refute in _attempts(member):
            layer = opening(member, law, denied.variables)
            if (proof := refute(denied.assuming(*layer.conditions), layer)) and (sizes := denied.holds(member.typed)):
                at_weights = specialised(proof, list(layer.values), list(layer.values.values()))
                return remark(goal.by(at_weights, sizes, *layer.reasons), _WORDS[law is _ODD_PART])
    return None
