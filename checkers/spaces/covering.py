"""Bounds on covering numbers: from above by a net, and from below by points that no centre can share."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial, reduce
from itertools import combinations, islice, product
from typing import Final, NamedTuple

import numpy as np

from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.notions import kind
from lemmacheck.checkers.engine.proofs import Stuck, assumptions, later, specialised
from lemmacheck.checkers.engine.shapes import FOLDS, closed_parts, replaced
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.kernel.evaluation import decide
from lemmacheck.checkers.kernel.normal import normal, polynomial
from lemmacheck.checkers.numeric.compile import compile_term
from lemmacheck.checkers.spaces import nets, suprema
from lemmacheck.checkers.spaces.abstraction import cancelled, derive
from lemmacheck.checkers.spaces.grids import Grid
from lemmacheck.checkers.spaces.lebesgue import cited
from lemmacheck.checkers.spaces.magnitudes import finiteness, magnitudes, measured_by, outermost, sides
from lemmacheck.checkers.spaces.nets import Net, Point
from lemmacheck.checkers.spaces.quantifiers import Fact, new_point, obtaining
from lemmacheck.claims.core.binders import integer_range
from lemmacheck.claims.core.signature import INT, REAL, SEQUENCE, Arrow, Sort, fits
from lemmacheck.claims.core.terms import (
    FALSE,
    ONE,
    ZERO,
    Term,
    add,
    and_,
    between,
    ceil,
    conjuncts,
    floor,
    fresh,
    function,
    implies,
    le,
    ne,
    not_,
    num,
    uncurry,
)
from lemmacheck.claims.lowering.values import select

_MAX_PACKED: Final = 6
#: A centre off the grid may serve two points that none on it does, so radii are taken to be this much larger.
_ROUNDING: Final = Fraction(51, 50)


def _sorts(inside: Term) -> list[Sort]:
    return uncurry(inside.sort)[0]


def _known(context: Context, number: Term) -> list[Net]:
    """The smallest nets of the other sets that are assumed to have one."""
    finite = (h for h in context.hypotheses if kind(h) == "finitely covered" and h is not finiteness(number))
    return [nets.smallest(context, measured_by(h)) for h in finite]


def _dimension(formula: Term, x: Term) -> Term | None:
    """Up to where the formula reads the entries of a vector."""
    for part in (part for part in closed_parts(formula) if x in part.free):
        if part.op in FOLDS or (part.op == "forall" and integer_range(part)):
            return part.args[1] if part.op in FOLDS else (integer_range(part) or (ONE, ONE))[1]
    return None


class _Ball(NamedTuple):
    """A bound on a norm. The order of the max norm is None."""

    order: Term | None
    radius: Term


def _ball(formula: Term) -> _Ball | None:
    for part in (part for part in conjuncts(formula) if part.op in ("le", "lt", "eq")):
        norm, radius = part.args
        if norm.op in ("largest", "max", "abs"):
            return _Ball(None, radius)
        if (total := norm.args[0] if norm.op == "pow" else norm).op in ("sum", "add"):
            entry = total.args[2].args[0] if total.op == "sum" else total.args[0]
            if entry.op in ("pow", "abs"):
                return _Ball(entry.args[1] if entry.op == "pow" else ONE, radius)
    return None


def _box(guard: Term, x: Term) -> tuple[Term, Term] | None:
    ball = _ball(and_(*(part for part in conjuncts(guard) if x in part.free)))
    return sides(guard, x) or (ball and (-ball.radius, ball.radius))


def _cells_per_axis(wanted: Term | None, exponent: Term) -> Iterator[Term]:
    """Guesses at a number whose ceiling, to that power, is within the bound."""
    base = wanted and (wanted if exponent is ONE else wanted.args[0] if wanted.op == "pow" else None)
    if wanted and wanted.op == exponent.op == "num" and wanted.data >= 1:
        base = num(math.floor(float(wanted.data) ** (1 / float(exponent.data)) + 1e-9))
    if not base or magnitudes(base):
        return
    if len(p := polynomial(base)) == 1 and p.leading == -1 and (atom := next(iter(p.atoms), ZERO)).op == "floor":
        yield -atom.args[0]
    else:
        yield from [base] if base.sort == INT else [base - 1, base / 2][:: 1 if p.constant else -1]


def _on_a_grid(context: Context, number: Term, wanted: Term | None) -> Iterator[Callable[[], Net]]:
    """A product of grids, with one for each variable. The set must be all of their box, or else have one variable."""
    _, inside, close = number.args
    x = new_point(inside, context, number)
    guard, boxes = inside(*x), [_box(inside(*x), variable) for variable in x]
    sizes = [_dimension(guard, v) if isinstance(v.sort, Arrow) else ONE for v in x]
    if not all(boxes) or not all(sizes) or any(len(uncurry(v.sort)[0]) > 1 for v in x):
        return
    axes = list(zip(x, filter(None, boxes), filter(None, sizes), strict=True))
    real = [(box, size) for v, box, size in axes if uncurry(v.sort)[1] == REAL]

    def build(per_axis: Term, per_length: Term) -> Net:
        factors = []
        for v, (a, b), size in axes:
            if uncurry(v.sort)[1] == INT:
                axis = nets.integers(context, ceil(a), floor(b))
            else:
                cells = per_axis + cancelled((b - a) * per_length)
                axis = nets.cells(context, a, b, ceil(cells), cancelled((b - a) / (2 * cells)))
            factors.append(
                nets.on_grid(context, axis, v.sort, size)
                if isinstance(v.sort, Arrow)
                else nets.on_line(context, axis, v.sort)
            )
        return _moved(context, reduce(partial(nets.product_of, context), factors), number)

    for guess in _cells_per_axis(wanted, add(*(size for _, size in real))) if real else [ONE]:
        yield partial(build, guess, ZERO)
    if real and (ball := _ball(close(*x, *new_point(inside, context, number, *x)))):
        # A part of the box needs cells of half the size.
        yield from (partial(build, ZERO, 1 / ball.radius / k) for k in (2, 1))


def _moved(context: Context, net: Net, number: Term) -> Net:
    with suppress(Stuck):
        return nets.carried(context, net, number)
    return nets.of_subset(context, net, number)


def _packed(point: Point) -> Point:
    return point if isinstance(point[0].sort, Arrow) else [function([INT], lambda i: select(i, point))]


def _unpacked(count: int, sort: Sort, vector: Point) -> Point:
    return vector if isinstance(sort, Arrow) else [vector[0](k) for k in range(1, count + 1)]


class _Vectors(NamedTuple):
    """A set of vectors in a norm, in the terms of the facts about them."""

    size: Term
    guard: Term
    point: list[Term]
    close: _Ball

    @staticmethod
    def of(context: Context, number: Term) -> "_Vectors":
        x = new_point(number.args[1], context, number)
        guard, sorts = number.args[1](*x), {v.sort for v in x}
        close = _ball(number.args[2](*x, *new_point(number.args[1], context, number, *x)))
        size = num(len(x)) if sorts == {REAL} else _dimension(guard, x[0])
        if not close or not size or (sorts != {REAL} and [v.sort for v in x] != [SEQUENCE]):
            raise Stuck
        return _Vectors(size, guard, x, close)

    def unpacked(self, vector: Point) -> Point:
        return _unpacked(len(self.point), self.point[0].sort, vector)


def _by_volume(context: Context, number: Term) -> list[Fact]:
    vectors = _Vectors.of(context, number)
    if not (ball := _ball(vectors.guard)) or not vectors.close.order:
        raise Stuck
    inside = function([SEQUENCE], lambda y: number.args[1](*vectors.unpacked([y])))
    values = {"d": vectors.size, "p": vectors.close.order, "R": ball.radius, "eps": vectors.close.radius, "S": inside}
    fact = cited(
        context, "cover_by_volume", nets.show(context, and_(*assumptions("cover_by_volume", **values))), **values
    )
    net = nets.smallest(context, magnitudes(fact.formula)[0], fact.proof)
    return [fact, nets.bound(context, nets.carried(context, net, number, vectors.unpacked, _packed), number)]


def _from_known(context: Context, number: Term) -> Iterator[Callable[[], Net]]:
    known, (_, inside, close) = _known(context, number), number.args
    alike = [net for net in known if net.inside.sort == inside.sort]
    for first, second in combinations(alike, 2):
        if first.close is second.close is close:
            yield partial(nets.union_of, context, first, second, inside)
    yield from (partial(_moved, context, net, number) for net in alike)
    for first, second in product(known, repeat=2):
        if [*_sorts(first.inside), *_sorts(second.inside)] == _sorts(inside) and (
            first is not second or len(known) == 1
        ):
            yield lambda a=first, b=second: nets.carried(context, nets.product_of(context, a, b), number)  # type: ignore[misc]


def bounds(context: Context, wanted: Term | None, number: Term) -> Iterator[list[Fact]]:
    """For each net that could be made: that the number is finite, and what bounds it."""
    for make_net in _from_known(context, number):
        with suppress(Stuck):
            yield [nets.bound(context, make_net(), number)]
    with suppress(Stuck):
        yield _by_volume(context, number)
    for make_net in _on_a_grid(context, number, wanted):
        with suppress(Stuck):
            yield [nets.bound(context, make_net(), number)]


# From below


def _if_finite(context: Context, number: Term, prove: Callable[[Context, Net], Fact]) -> Iterator[Fact]:
    inner = context.assuming(finiteness(number))
    with suppress(Stuck):
        fact = prove(inner, nets.smallest(inner, number))
        yield Fact(formula := implies(finiteness(number), fact.formula), context.follows(formula, fact.proof))


def nonnegative(context: Context, number: Term) -> Iterator[Fact]:
    return _if_finite(context, number, lambda _, net: Fact(le(0, number), net.proof))


def _separated(context: Context, net: Net, points: Sequence[Point]) -> Fact:
    """The pigeonhole principle: members of which no two share a centre are no more than the centres."""
    inner, (source,) = nets.with_centres(context, [net])
    indices, n, c = [fresh(INT) for _ in points], fresh(INT), new_point(net.inside, context, net.close)
    different = (ne(*pair) for pair in combinations(indices, 2))
    crowded = implies(and_(*(between(1, k, n) for k in indices), *different), le(len(points), n))
    reasons = [specialised(derive(context.search.context(), crowded).proof, [n], [net.size])]
    for (p, i), (q, j) in combinations(zip(points, indices, strict=True), 2):
        shared = and_(net.inside(*c), net.close(*p, *c), net.close(*q, *c))
        apart = context.follows(not_(shared), nets.show(context.assuming(shared), FALSE))
        same = later(rules.congruence, function([INT], lambda k, q=q: net.close(*q, *source.at(k))), i, j)
        reasons += [specialised(apart, c, source.at(i)), source.is_member(i), same]
    claim, served = le(len(points), net.size), [source.serves(p, k) for p, k in zip(points, indices, strict=True)]
    for position in reversed(range(len(points))):
        found = obtaining(inner.assuming(*served[:position]), [indices[position]], served[position], claim, *reasons)
        reasons = [found.proof, source.reaches(points[position]), derive(context, net.inside(*points[position])).proof]
    return Fact(claim, nets.without_centres(context, [source], claim, inner.follows(claim, *reasons)))


def _packing(number: Term, most: int) -> list[Point]:
    """Greedily, on a grid."""
    _, inside, close = number.args
    x, y = ([fresh(sort) for sort in _sorts(inside)] for _ in range(2))
    if len(x) > 2 or close.free or not Grid.fits(x, inside(*x)):
        return []
    if outermost(close):  # Floats cannot measure this distance, so the points are spread along the diagonal.
        boxes = [sides(inside(*x), variable) or (ZERO, ONE) for variable in x]
        spread = [[a + Fraction(k, max(most - 1, 1)) * (b - a) for a, b in boxes] for k in range(most)]
        return [point for point in spread if all(fits(c.sort, v.sort) for c, v in zip(point, x, strict=True))]
    grid = Grid(x, inside(*x), close(*x, *y))
    test = close(*x, *y)
    test = le(test.args[0], test.args[1] * _ROUNDING) if test.op == "le" else test
    reach = compile_term(test, [*x, *y])(*grid.columns[:, :, None], *grid.columns[:, None, :])
    taken, points = np.zeros(len(reach), bool), list[Point]()
    for position in np.lexsort(grid.columns):
        if len(points) < most and not (reach[position] & taken).any() and decide(inside(*grid.point(position))):
            taken |= reach[position]
            points.append(grid.point(position))
    return points


def _by_lower_volume(context: Context, net: Net) -> Fact:
    vectors = _Vectors.of(context, net.size)
    values = {"d": vectors.size, "eps": vectors.close.radius}
    if (ball := _ball(vectors.guard)) and ball.order:
        name, values = "ball_needs_balls", {**values, "p": ball.order, "R": ball.radius}
    elif box := _box(vectors.guard, vectors.point[0]):
        name, values = "cube_needs_cubes", {**values, "a": box[0], "b": box[1]}
    else:
        raise Stuck
    fact = cited(context, name, derive(context, and_(*assumptions(name, **values))).proof, **values)
    other = magnitudes(fact.formula, kinds=("covering",))[0]
    if normal(other) is normal(net.size):
        return fact
    smaller = nets.bound(context, nets.carried(context, net, other, _packed, vectors.unpacked), other)
    return Fact(both := and_(fact.formula, smaller.formula), context.follows(both, fact.proof, smaller.proof))


def from_below(context: Context, comparison: Term, number: Term) -> Iterator[Fact]:
    enough = (m for m in range(1, _MAX_PACKED) if decide(replaced(comparison, {number: num(m)})))
    points = _packing(number, needed := next(enough, _MAX_PACKED))
    corners = suprema.corners(context, number.args[1]) if not points else ()
    points += islice((corner for corner in corners if Goal(context, number.args[1](*corner)).is_likely()), 1)
    yield from _if_finite(context, number, partial(_separated, points=points)) if points else ()
    if len(points) < needed:
        yield from _if_finite(context, number, _by_lower_volume)
