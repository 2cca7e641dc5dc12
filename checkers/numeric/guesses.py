"""Guesses at what no finite computation settles: quantifiers over infinite sets, suprema, integrals, series, slopes.

They are good enough to propose a counterexample. Unless the run is `guessing`, only what an example shows is reported.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, wraps
from typing import Any, Final

import numpy as np

from lemmacheck.checkers.numeric.arithmetic import SURE, Array, Estimate
from lemmacheck.checkers.numeric.frames import Closure, Frame, Rule, along, choose, opened_fully, unknown
from lemmacheck.checkers.numeric.operators import CERTAIN, finite_quantifier
from lemmacheck.checkers.numeric.shapes import Span, affine, examples, span
from lemmacheck.claims.core.signature import BOOL, INT, REAL, Arrow
from lemmacheck.claims.core.terms import (
    ONE,
    ZERO,
    Term,
    and_,
    conjuncts,
    eq,
    fresh,
    ite,
    lam,
    make,
    num,
    substitute,
    subterms,
    uncurry,
)
from lemmacheck.claims.theories.operations import written_out

#: The length of a grid, by the number of quantifiers that are nested with it. Deeper nests are not evaluated.
_GRID_LENGTHS: Final = {1: 65, 2: 25, 3: 13, 4: 7, 5: 5, 6: 3}
_MAX_ROOTS: Final = 4
_SERIES_TERMS: Final = 256
_SEGMENTS: Final = 200


def _only_guessing(rule: Rule) -> Rule:
    @wraps(rule)
    def guarded(frame: Frame, term: Term) -> Any:
        return rule(frame, term) if frame.run.guessing else unknown(term.sort)

    return guarded


# Grids


@cache
def nested_quantifiers(term: Term) -> int:
    """How many quantifiers over infinite sets lie on the longest path into the term."""
    if term.op in ("forall", "exists"):
        return (not examples(term).is_finite) + nested_quantifiers(examples(term).rest)
    if term.op == "lam":
        return nested_quantifiers(opened_fully(term)[1])
    if term.op == "named" and term.data in ("sup", "converges", "psd"):
        return 1
    return max(map(nested_quantifiers, term.args[:1] if term.op == "named" else term.args), default=0)


@cache
def _roots(variable: Term, formula: Term) -> tuple[Term, ...]:
    """The values of the variable at which a comparison is tight or an absolute value has its kink."""
    found: dict[Term, None] = {}
    for part in subterms(formula):
        if part.op in ("le", "lt", "eq", "abs") and not part.loose and variable in part.free:
            line = affine(part.args[0] if part.op == "abs" else part.args[0] - part.args[1], variable)
            if line and line[0] is not ZERO:
                found[-line[1] / line[0]] = None
    return tuple(found)[:_MAX_ROOTS]


@cache
def _distances(count: int, decades: float) -> Array:
    """Increasing from 0: about half of them near 1, and the others spread over that many decades to either side."""
    far = np.logspace(decades / max(count // 4, 1), decades, count // 4)
    near = np.arange(count - 2 * len(far)) * (0.25 if count > 24 else 0.5 if count > 8 else 1.0)
    return np.sort(np.concatenate([near, far * 4, 1 / (far * 4)]))


def _ends(frame: Frame, region: Span) -> tuple[Array, Array]:
    low = np.full(1, -math.inf) if region.low is None else frame.floats(region.low)
    return low, np.full(1, math.inf) if region.high is None else frame.floats(region.high)


def _grid(frame: Frame, axis: int, region: Span, count: int) -> Array:
    """An inner quantifier reaches much further than an outer one, as it must to answer it."""
    decades, (low, high) = 3.0 * 2.5**frame.run.depth, _ends(frame, region)
    if region.low is not None and region.high is not None:
        edge = np.logspace(-min(decades, 12), -2, count // 8)
        shares = np.concatenate([np.linspace(0, 1, (count - 2 * len(edge)) | 1), edge, 1 - edge])
        return np.asarray(low + (high - low) * along(axis, shares))
    one_sided = region.low is not None or region.high is not None
    steps = _distances(count if one_sided else count // 2 + 1, decades)
    if region.variable.sort == INT:
        steps = np.concatenate([np.arange(len(steps) - len(steps) // 4), np.ceil(steps[steps > 16])])
    if region.low is not None:
        return np.asarray(low + along(axis, steps))
    return high - along(axis, steps) if one_sided else along(axis, np.concatenate([steps, -steps[1:]]))


def _over(frame: Frame, term: Term, region: Span, count: int) -> tuple[Frame, int, Array]:
    """A frame in which the variable runs over a grid along an axis, and where that grid is within the ends."""
    variable, arithmetic = region.variable, frame.run.arithmetic
    axis = frame.spare_axis(term, count + _MAX_ROOTS)
    if isinstance(variable.sort, Arrow) or variable.sort == BOOL:
        value = _some_values(frame, variable, along(axis, np.arange(count)))
        return frame.bind([variable], [value]), axis, along(axis, np.ones(count, bool))
    parts = [_grid(frame, axis, region, count), *(frame.floats(root) for root in _roots(variable, region.rest))]
    shape = list(np.broadcast_shapes(*(part.shape for part in parts)))
    for k, part in enumerate(parts):
        shape[axis] = 1 if k else part.shape[axis]
        parts[k] = np.broadcast_to(part, shape)
    grid, (low, high) = np.concatenate(parts, axis), _ends(frame, region)
    grid = np.rint(grid) if variable.sort == INT else grid
    return frame.bind([variable], [arithmetic.inputs(grid)]), axis, (low <= grid) & (grid <= high)


def _some_values(frame: Frame, variable: Term, numbers: Array) -> Any:
    """One truth value or array for each number, whose digits give the entries."""
    sources, target = uncurry(variable.sort)
    if any(source != INT for source in sources) or (sources and target == BOOL):
        return unknown(variable.sort)
    if not sources:
        return np.where(numbers % 2, 1.0, -1.0)

    def entry(*indices: Estimate) -> Estimate:
        place = sum((frame.run.arithmetic.floats(index.value) - 1) * (k + 1) for k, index in enumerate(indices)) % 4
        return frame.run.arithmetic.inputs((numbers // 3**place + 1) % 3 - 1.0)

    return Closure(entry, numbers.shape)


@contextmanager
def _deeper(frame: Frame) -> Iterator[None]:
    frame.run.depth += 1
    try:
        yield
    finally:
        frame.run.depth -= 1


def _quantifier(frame: Frame, term: Term) -> Any:
    if (region := examples(term)).is_finite:
        return finite_quantifier(frame, term)
    nesting = frame.run.depth + nested_quantifiers(term)
    if nesting not in _GRID_LENGTHS or (nesting > 2 and not frame.run.guessing):
        return unknown(BOOL)
    inner, axis, inside = _over(frame, term, region, _GRID_LENGTHS[nesting])
    with _deeper(frame):
        margins = np.where(inside, inner[region.rest], -CERTAIN)
    if frame.run.guessing:
        # Far points of the grid overflow. They count for nothing, unless no other point says anything.
        silent = ((margins == 0) | ~inside).all(axis, keepdims=True) & inside.any(axis, keepdims=True)
        found = np.where(silent, 0, np.where(margins == 0, -CERTAIN, margins).max(axis, keepdims=True))
    else:
        found = np.maximum(margins.max(axis, keepdims=True), 0)
    return found if term.op == "exists" else -found


@cache
def _restricted(domain: Term, function: Term) -> tuple[tuple[Term, ...], Term, Term]:
    variables, guard = opened_fully(domain)
    return variables, guard, function(*variables)


def _supremum(frame: Frame, term: Term) -> Estimate:
    variables, guard, body = _restricted(*term.args[1:])
    count = _GRID_LENGTHS.get(frame.run.depth + len(variables), 3)
    if not variables:
        return Estimate(*frame[body])

    def largest(frame: Frame, position: int) -> Array:
        if position == len(variables):
            return np.where(frame[guard] > 0, frame.floats(body), math.nan)
        variable, later = variables[position], variables[position + 1 :]
        own = [part for part in conjuncts(guard) if part.free.isdisjoint(later)]
        # The scope must mention all that the guard does, or two variables could share an axis.
        region, scope = span(variable, and_(*own)), lam(variables[position:], ite(guard, 1, 0) + body)
        if region.is_finite and region.low is not None and region.high is not None:
            inner, axis, inside, _ = frame.loop(scope, variable, region.low, region.high)
        else:
            inner, axis, inside = _over(frame, scope, region, count)
        with _deeper(frame):
            values = np.where(inside, largest(inner, position + 1), math.nan)
        return np.asarray(np.fmax.reduce(values, axis, keepdims=True))

    value = largest(frame, 0)
    return frame.run.arithmetic.rough(value, abs(value) * 1e-12)


# Integrals


@cache
def _tanh_sinh(level: int) -> tuple[Array, Array, Array]:
    """Each node's distances to 0 and to 1, and its weight. Every other node makes the coarser rule."""
    t = np.arange(-4 * 2**level, 4 * 2**level + 1) / 2**level
    from_low, to_high = 1 / (1 + np.exp(-math.pi * np.sinh(t))), 1 / (1 + np.exp(math.pi * np.sinh(t)))
    return from_low, to_high, math.pi * np.cosh(t) * from_low * to_high / 2**level


def _nodes(frame: Frame, axis: int, region: Span, level: int) -> tuple[Array, Array]:
    """The nodes and weights of a quadrature that bears singular ends and infinite ranges."""
    u, v, weights = (along(axis, part) for part in _tanh_sinh(level))
    low, high = _ends(frame, region)
    if region.low is not None and region.high is not None:
        length = np.maximum(high - low, 0)
        return np.where(u < v, low + length * u, high - length * v), weights * length
    if region.low is not None or region.high is not None:
        return (low + u / v if region.high is None else high - u / v), weights / v**2
    return (np.sqrt(u / v) - np.sqrt(v / u)) / 2, weights / (4 * (u * v) ** 1.5)


@cache
def _on_line(domain: Term, function: Term) -> tuple[Span, Term]:
    """A set and a function on it. A space of arrays is taken as the line, which it is when its sizes are 1."""
    x = fresh(REAL)
    sources, _ = uncurry(uncurry(domain.sort)[0][0])
    point = lam([fresh(sort) for sort in sources], x)
    return span(x, domain(point)), function(point)


def _without_noise(frame: Frame, term: Term) -> Array:
    """What is zero but for rounding would add up to an integral with a sign."""
    values, arithmetic = frame.floats(term), frame.run.arithmetic
    errors = arithmetic.floats(frame[term].noise * arithmetic.tolerance)
    return np.where((abs(values) <= errors) & (errors < 1e-9), 0, values)


def _quadrature(frame: Frame, term: Term) -> tuple[Array, Array, int, Array]:
    """The body of one of Lebesgue's notions at the nodes, their weights, the axis, and where that is meaningful."""
    region, body = _on_line(*term.args[:2])
    level = max(5 - 2 * frame.run.depth - nested_quantifiers(body) - any(p.op == "integral" for p in subterms(body)), 1)
    axis = frame.spare_axis(term, len(_tanh_sinh(level)[0]))
    nodes, weights = _nodes(frame, axis, region, level)
    inner, (low, high) = frame.bind([region.variable], [frame.run.arithmetic.inputs(nodes)]), _ends(frame, region)
    with _deeper(frame):
        weights = np.where((inner[region.rest] > 0) & (low < nodes) & (nodes < high), weights, 0)
        values = inner[body] if body.sort == BOOL else _without_noise(inner, body)
    on_line = np.ones(1, bool)
    for size in term.args[2:]:
        on_line = on_line & (frame.floats(size) == 1)
    values, weights = np.broadcast_arrays(values, weights)
    return values, weights, axis, on_line


def _contributions(frame: Frame, term: Term) -> tuple[Array, Array, int, Array]:
    """What each node adds to the integral and whether it counts, on the first axis; then as `_quadrature`."""
    values, weights, axis, on_line = _quadrature(frame, term)
    finite = np.isfinite(values * weights)
    # On the whole line, a quotient of Gaussians underflows at most of the nodes.
    known = on_line & (finite.mean(axis, keepdims=True) > 0.3)
    counts = np.moveaxis(finite & (weights > 0), axis, 0)
    return np.where(counts, np.moveaxis(values * weights, axis, 0), 0), counts, axis, known


def _integral(frame: Frame, term: Term) -> Estimate:
    parts, _, axis, known = _contributions(frame, term)
    fine, coarse, coarsest = (np.expand_dims(parts[::step].sum(0) * step, axis) for step in (1, 2, 4))
    error = 2 * abs(fine - coarse) + abs(coarse - coarsest) / 8 + np.expand_dims(abs(parts).sum(0), axis) * 1e-7
    return frame.run.arithmetic.rough(np.where(known, fine, math.nan), error)


def _integrable(frame: Frame, term: Term) -> Array:
    """The outermost nodes that count must carry next to none of the integral."""
    parts, counts, axis, known = _contributions(frame, term)
    ends = sum(abs(np.take_along_axis(parts[::way], counts[::way].argmax(0)[None], 0)[0]) for way in (1, -1))
    negligible = np.expand_dims(ends * len(parts) <= abs(parts).sum(0) / 2, axis)
    return np.where(known, np.where(negligible, 1.0, -1.0), 0)


@cache
def _iterated(term: Term) -> Term:
    """The notion over vectors of length 2, with one entry integrated after the other."""
    domain, function, size = term.args
    domain, function = (substitute(part, {size: num(2)} if size.op == "var" else {}) for part in (domain, function))
    x, y, i = fresh(), fresh(), fresh(INT)
    side = lam([x], written_out(domain(lam([i], x))))
    inner = make("integral", side, lam([y], written_out(function(lam([i], ite(eq(i, 1), x, y))))))
    return make(term.op, side, lam([x], inner))


def _also_in_plane(rule: Rule) -> Rule:
    @wraps(rule)
    def extended(frame: Frame, term: Term) -> Any:
        if len(term.args) != 3 or not (in_plane := frame.floats(term.args[2]) == 2).any():
            return rule(frame, term)
        return choose(in_plane, rule(frame, _iterated(term)), rule(frame, term))

    return extended


def _almost_all(frame: Frame, term: Term) -> Array:
    """A single node may fail: the middle one is often a singular point."""
    margins, weights, axis, on_line = _quadrature(frame, term)
    failures = ((margins < -SURE) & (weights > 0)).sum(axis, keepdims=True)
    return np.where(on_line, np.where(failures > 1, -1.0, 1.0), 0)


# Series


def _terms_at(frame: Frame, term: Term, offsets: Array) -> tuple[Array, int]:
    low, terms = term.args[-2:]
    axis = frame.spare_axis(term, len(offsets))
    (index,), body = opened_fully(terms)
    indices = frame.floats(low) + along(axis, offsets)
    values = frame.bind([index], [frame.run.arithmetic.inputs(indices)]).floats(body)
    return np.moveaxis(np.broadcast_arrays(values, indices)[0], axis, 0), axis


def _series(frame: Frame, term: Term) -> Estimate:
    """Aitken's extrapolation of partial sums of doubling lengths, which suits tails that fall like a power."""
    values, axis = _terms_at(frame, term, np.arange(float(_SERIES_TERMS)))
    sums = np.nancumsum(values, 0)
    first, second, third = (sums[_SERIES_TERMS // part - 1] for part in (4, 2, 1))
    ratio = np.nan_to_num((third - second) / (second - first))
    tail = (third - second) * np.where(abs(ratio) < 1, ratio / (1 - ratio), math.nan)
    error = abs(tail) / 16 + abs(np.nan_to_num(values[-1])) + np.nansum(abs(values), 0) * 1e-13
    value = np.where(np.isnan(values[:8]).any(0), math.nan, third + tail)
    return frame.run.arithmetic.rough(np.expand_dims(value, axis), np.expand_dims(error, axis))


def _converges(frame: Frame, term: Term) -> Array:
    """Cauchy's condensation test, on pairs of terms so that alternating series pass."""
    starts = np.array([1e3, 1e6, 1e12])
    values, axis = _terms_at(frame, term, np.concatenate([starts, starts + 1]))
    early, _, late = abs(values[:3] + values[3:]) * along(-values.ndim, starts * np.log(starts))
    vanishes = (abs(values[2]) <= abs(values[0]) * 0.9) | (values[2] == 0)
    verdict = np.where(vanishes & (late <= early * 0.8), 1.0, -1.0)
    overflowed = np.isnan(late) & (abs(np.nan_to_num(values[0])) < 1)
    return np.expand_dims(np.where(overflowed, 1.0, verdict), axis)


# Slopes


def _one_sided(frame: Frame, term: Term) -> tuple[Array, Array, Array]:
    """The slopes from the left and from the right, and their error. Where one side is outside, the other stands in."""
    inside, function, point = (frame[arg] for arg in term.args)
    arithmetic = frame.run.arithmetic
    x = arithmetic.floats(point.value)

    def at(offset: Array) -> Estimate:
        value, noise = function.call(arithmetic.inputs(x + offset))
        return Estimate(arithmetic.floats(value), arithmetic.floats(noise * arithmetic.tolerance))

    step, slopes, errors = 2.0**-20 * np.where(x == 0, 1, np.minimum(abs(x) * 2**8, 1 + abs(x))), [], []
    middle = at(0 * step)
    for h in (-step, step):
        near, far = ((at(k * h).value - middle.value) / (k * h) for k in (1, 2))
        reachable = inside.call(arithmetic.inputs(x + 2 * h)) > 0
        slopes.append(np.where(reachable, 2 * near - far, math.nan))
        errors.append(np.where(reachable, abs(near - far) + 4 * middle.noise / step, 0))
    left, right = slopes
    return np.where(np.isnan(left), right, left), np.where(np.isnan(right), left, right), errors[0] + errors[1]


def _derivative(frame: Frame, term: Term) -> Estimate:
    left, right, error = _one_sided(frame, term)
    return frame.run.arithmetic.rough((left + right) / 2, 4 * error + 1e-9 * abs(left))


def _differentiable(frame: Frame, term: Term) -> Array:
    left, right, error = _one_sided(frame, term)
    roughness = (abs(left - right) + error) / (1 + abs(left) + abs(right))
    # The error of an expectation may look like a kink.
    is_kink = not any(part.op == "expected" for part in subterms(term))
    return np.where(np.isnan(roughness), 0, np.where(roughness < 1e-2, 1.0, -float(is_kink)))


# Pieces


@cache
def _on_segment(term: Term) -> tuple[Term, Term, Term]:
    """A share of the way through the box of a function of one number, the value there, and that as a function."""
    _, low, high, _, function = term.args
    share = fresh()
    value = function(lam([fresh(INT)], low(1) + share * (high(1) - low(1))), 1)
    return share, value, lam([share], value)


def _theory(frame: Frame, term: Term) -> Any:
    """Counts the places at which a function of one number bends. Two that are close leave the count unknown."""
    if term.data[0] != "pieces" or term.args[0] is not ONE or term.args[3] is not ONE:
        return unknown(term.sort)
    (share, value, scope), arithmetic = _on_segment(term), frame.run.arithmetic
    axis = frame.spare_axis(scope, _SEGMENTS + 1)
    grid = along(axis, np.linspace(1e-4, 1 - 3e-4, _SEGMENTS + 1))
    found = frame.bind([share], [arithmetic.inputs(grid)])[value]
    values, errors = (
        np.moveaxis(np.broadcast_arrays(arithmetic.floats(part), grid)[0], axis, 0)
        for part in (found.value, found.noise * arithmetic.tolerance)
    )
    bends = abs(np.diff(values, 2, axis=0)) > 64 * errors.max(0)
    count = 1 + bends[0] + (bends[1:] & ~bends[:-1]).sum(0)
    is_crowded = (bends[2:] & bends[1:-1] & bends[:-2]).any(0) | np.isnan(values).any(0)
    return arithmetic.inputs(np.expand_dims(np.where(is_crowded, math.nan, count), axis))


_GUESSED: Final[dict[str, Callable[[Frame, Term], Any]]] = {
    "integral": _also_in_plane(_integral),
    "integrable": _also_in_plane(_integrable),
    "measurable": lambda *_: np.ones(1),
    "almost_all": _almost_all,
    "series": _series,
    "theory": _theory,
    "deriv": _derivative,
    "differentiable": _differentiable,
}
OPERATORS: Final[dict[str, Rule]] = {
    "forall": _quantifier,
    "exists": _quantifier,
    **{op: _only_guessing(rule) for op, rule in _GUESSED.items()},
}
NOTIONS: Final[dict[str, Rule]] = {"sup": _only_guessing(_supremum), "converges": _only_guessing(_converges)}
