"""Expectations: exact sums over finite laws, quadrature for polynomials and for one other draw, and else Monte Carlo.

Only the exact sums answer in a run that is not `guessing`, so no error of sampling can make a true goal look false.
The draws must be few enough to list, which takes literal sizes.
"""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache
from itertools import permutations
from statistics import NormalDist
from typing import Any, Final, NamedTuple

import numpy as np

from lemmacheck.checkers.numeric.arithmetic import FLOATS, SURE, Array, exact
from lemmacheck.checkers.numeric.frames import Frame, Rule, along, choose, opened_fully, unknown
from lemmacheck.claims.core.constants import meaning
from lemmacheck.claims.core.signature import INT, MATRIX, fits
from lemmacheck.claims.core.terms import (
    ONE,
    TRUE,
    ZERO,
    Term,
    add,
    and_,
    between,
    eq,
    forall,
    fresh,
    function,
    implies,
    ite,
    lam,
    le,
    lt,
    make,
    ne,
    num,
    rebuild,
    sqrt,
    subterms,
)
from lemmacheck.claims.lowering.random_variables import probit, seed
from lemmacheck.claims.lowering.values import everywhere, fold, select
from lemmacheck.claims.theories.operations import written_out

_FINITE: Final = ("category", "coin", "random_sign")
_JUMPS: Final = frozenset(["le", "lt", "eq", "floor"])
_KINKS: Final = frozenset(["abs", "max", "min", "largest", "sup", "opnorm"])
_MOST_NODES: Final = 5000
_HIGHEST_DEGREE: Final = 12
_LARGEST_SIDE: Final = 6
#: A sum of symbolic length is taken to be this long.
_USUAL_LENGTH: Final = 4
#: The grid reaches this many standard deviations.
_REACH: Final = 7.0
_GRID: Final = 160
#: Monte Carlo takes several Latin hypercubes, whose spread gives the error.
_BATCHES, _STRATA = 12, 32
#: An integral of which the outermost nodes carry more than this share is not seen to converge.
_TAIL: Final = 5e-3
#: With this many times more, it is taken to diverge.
_DIVERGENT: Final = 4
#: The most of a sum that one sample may carry, without and with an exponential.
_HEAVIEST_DRAW: Final = (0.2, 0.05)


# The draws of a term


def _rewritten(term: Term, u: Term, change: Callable[[Term], Term | None]) -> Term:
    """From the outside in, and only where the seed stands."""

    @cache
    def visit(part: Term) -> Term:
        return part if u not in part.free else change(part) or rebuild(part, map(visit, part.args))

    return visit(term)


@cache
def _cholesky(covariance: Term, i: int, j: int) -> Term:
    rest = covariance(i, j) - add(*(_cholesky(covariance, i, k) * _cholesky(covariance, j, k) for k in range(1, j)))
    return ZERO if i < j else sqrt(rest) if i == j else rest / _cholesky(covariance, j, j)


def _short(size: Term) -> range | None:
    return range(1, int(size.data) + 1) if size.op == "num" and 1 <= size.data <= _LARGEST_SIDE else None


def in_scalars(term: Term, u: Term) -> Term:
    """With vectors of draws made of single ones, and with small matrices as tables, so that no index hides a draw."""

    def change(part: Term) -> Term | None:
        if part.op == "direction" or (part.op == "named" and part.data in ("softmax", "logsumexp")):
            return in_scalars(part.args[0] if part.op == "named" else meaning(part), u)
        if part.op == "gaussian" and (indices := _short(part.args[0])):
            _, covariance, point, i = (in_scalars(arg, u) for arg in part.args)
            roots = (select(i, [_cholesky(covariance, row, k) for row in indices]) for k in indices)
            return add(*(root * probit(seed(point, num(k))) for k, root in enumerate(roots, 1)))
        place = next((k for k, arg in enumerate(part.args) if fits(arg.sort, MATRIX) and u in arg.free), 0)
        if place and part.op != "apply" and (rows := _short(part.args[0])) and (width := _short(part.args[place - 1])):
            cells = [[in_scalars(part.args[place](i, j), u) for j in width] for i in rows]
            table = function([INT, INT], lambda i, j: select(i, [select(j, row) for row in cells]))
            return rebuild(part, [*part.args[:place], table, *part.args[place + 1 :]])
        return None

    return _rewritten(term, u, change)


def _path(point: Term, u: Term) -> tuple[Term, ...] | None:
    """The indices by which a seed is split off from u, if it is."""
    if point.op != "seed":
        return () if point is u else None
    return None if (start := _path(point.args[0], u)) is None else (*start, point.args[1])


def _draws(term: Term, u: Term) -> Iterator[tuple[Term, tuple[Term, ...]]]:
    """Each single draw with its path, after those on which its law depends. A bare seed is a uniform draw."""
    for part in subterms(lam([fresh()], term)):
        for point in part.args[part.op == "seed" :]:
            if (path := _path(point, u)) is not None:
                yield (part if part.op in (*_FINITE, "probit") and point is part.args[-1] else point), path


class Choice(NamedTuple):
    """A draw that is `value(k)` with probability `chance(k)`, for k from 1 to `size`."""

    draw: Term
    size: Term
    value: Term
    chance: Term

    @staticmethod
    def of(draw: Term) -> "Choice":
        if draw.op == "category":
            return Choice(draw, draw.args[0], function([INT], lambda k: k), draw.args[1])
        p = draw.args[0] if draw.op == "coin" else ONE / 2
        value = function([INT], lambda k: k - 1 if draw.op == "coin" else 2 * k - 3)
        return Choice(draw, num(2), value, function([INT], lambda k: ite(le(k, 1), 1 - p, p)))


class Draws(NamedTuple):
    """The independent draws of a term: those with finitely many values, and the normal and uniform ones."""

    finite: list[Choice]
    others: list[Term]

    @property
    def outcomes(self) -> int:
        return math.prod(int(c.size.data) if c.size.op == "num" else _USUAL_LENGTH for c in self.finite)


def independent_draws(term: Term, u: Term) -> Draws | None:
    """None unless they can be listed, and no two share a seed."""
    paths = dict(_draws(term, u))
    if any(draw.loose or any(k.op != "num" for k in path) for draw, path in paths.items()):
        return None
    if any(path == other[: len(path)] for path, other in permutations(paths.values(), 2)):
        return None
    finite = [Choice.of(draw) for draw in paths if draw.op in _FINITE]
    return Draws(finite, [draw for draw in paths if draw.op not in _FINITE])


# Plans


class _Sum(NamedTuple):
    """The notion equals `value` wherever the probabilities are `valid`."""

    valid: Term
    value: Term
    #: Whether the sum is a rule of quadrature.
    is_guess: bool = False


class _Integral(NamedTuple):
    """Over a variable for each draw, of which some are normal and the others uniform."""

    variables: list[Term]
    are_normal: list[bool]
    body: Term
    #: The operators that the draws pass through.
    operators: frozenset[str]


def _conditioned(op: str, u: Term, body: Term, choice: Choice) -> _Sum:
    """On the outcome of one draw."""
    (draw, count, value, chance), k = choice, fresh(INT)
    given = make(op, lam([u], _rewritten(body, u, {draw: value(k)}.get)))
    valid = and_(everywhere((count,), lambda i: le(0, chance(i))), eq(fold("sum", count, chance), 1))
    if op == "expected":
        return _Sum(valid, make("sum", ONE, count, lam([k], ite(lt(0, chance(k)), chance(k) * given, 0))))
    return _Sum(valid, forall([k], implies(and_(between(1, k, count), lt(0, chance(k))), given)))


@cache
def _degree(term: Term, draw: Term) -> float:
    """As a polynomial in the draw, or inf."""
    if term is draw or not draw.free <= term.free:
        return float(term is draw)
    degrees = [_degree(part, draw) for part in term.args]
    match term.op, term.args:
        case "mul", _:
            return sum(degrees)
        case "add" | "lam" | "expected", _:
            return max(degrees)
        case "ite", _ if not degrees[0]:
            return max(degrees)
        case "named", _:
            return degrees[0]
        case "pow", (base, k) if k.op == "num" and k.sort == INT and k.data > 0:
            is_even_root = k.data % 2 == 0 and base.op == "pow" and base.args[1] is ONE / 2
            if is_even_root or (k.data % 2 == 0 and base.op == "abs"):
                return _degree(base.args[0], draw) * float(k.data) / (1 + is_even_root)
            return degrees[0] * float(k.data)
    return math.inf if any(degrees) else 0


def _gauss(draw: Term, degree: float) -> Choice:
    """The law with the fewest values that has the draw's moments up to this degree: a rule of Hermite or Legendre."""
    from numpy.polynomial import hermite_e, legendre

    count, is_normal = int(degree) // 2 + 1, draw.op == "probit"
    nodes, weights = hermite_e.hermegauss(count) if is_normal else legendre.leggauss(count)

    def table(values: Array) -> Term:
        return function([INT], lambda k: select(k, [num(Fraction(x)) for x in values.tolist()]))

    return Choice(draw, num(count), table(nodes if is_normal else (nodes + 1) / 2), table(weights / weights.sum()))


def _nodes(draws: Draws) -> int:
    return draws.outcomes * (1, _GRID, _BATCHES * _STRATA)[min(len(draws.others), 2)]


def _has_no_false_ties(body: Term) -> Term:
    """An event turns on the last digit where a softmax or a sigmoid has rounded to its limit."""
    events = (part.args[0] for part in subterms(body) if part.op == "ite")
    sides = (part.args for part in subterms(*events) if part.op in ("le", "lt") and not part.loose)
    return and_(*(ne(*pair) for pair in sides if any(part.op == "exp" for part in subterms(*pair))))


@cache
def _plan(term: Term) -> _Sum | _Integral | None:
    (u,), body = opened_fully(term.args[0])
    if u not in (body := written_out(in_scalars(body, u))).free:
        return _Sum(_has_no_false_ties(body), body if term.op in ("expected", "almost_surely") else TRUE)
    if not (draws := independent_draws(body, u)):
        return None
    degrees = {draw: _degree(body, draw) for draw in draws.others if term.op in ("expected", "finite_mean")}
    rules = [_gauss(draw, degree) for draw, degree in degrees.items() if degree <= _HIGHEST_DEGREE]
    rest = [draw for draw in draws.others if degrees.get(draw, math.inf) > _HIGHEST_DEGREE]
    if rules and _nodes(Draws([*draws.finite, *rules], rest)) <= _MOST_NODES:
        return _conditioned(term.op, u, body, rules[0])._replace(valid=TRUE, is_guess=True)
    if _nodes(draws) > _MOST_NODES:
        return None
    if draws.finite:
        return _conditioned(term.op, u, body, draws.finite[0])
    names = {draw: fresh() for draw in draws.others}
    operators = frozenset(part.op for part in subterms(body) if u in part.free)
    return _Integral([*names.values()], [x.op == "probit" for x in names], _rewritten(body, u, names.get), operators)


# Integrals


@cache
def _grid(count: int) -> tuple[Array, Array, Array]:
    """Uniform values, normal values and weights. It is shifted, so that no simple number is a node."""
    z = (np.arange(count) - count / 2 + 1 / math.sqrt(5)) * 2 * _REACH / count
    weights = np.exp(-z * z / 2)
    return FLOATS.functions["erfc"](-z / math.sqrt(2)) / 2, z, weights / weights.sum()


@cache
def _stratified(number: int) -> tuple[Array, Array, Array]:
    """The same for the draw with this number, at random."""
    rng = np.random.default_rng(number)
    strata = rng.random((_BATCHES, _STRATA)).argsort()
    uniform = ((strata + rng.random(strata.shape)) / _STRATA).ravel()
    return uniform, np.array(list(map(NormalDist().inv_cdf, uniform))), np.full(uniform.size, 1 / uniform.size)


def _errors_on_grid(parts: Array, is_smooth: bool) -> tuple[Array, Array]:
    """That of the sum, and how much the tails carry. At a jump, two halves may agree by luck, but no differences do."""
    error = abs(parts[::2].sum(0) - parts[1::2].sum(0)) if is_smooth else abs(np.diff(parts, 4, axis=0)).sum(0) / 12
    tails = (abs(parts[: (edge := len(parts) // 50)]) + abs(parts[-edge:])).sum(0)
    return error + 8 * tails, tails / _TAIL


def _errors_of_samples(parts: Array, is_skewed: bool) -> tuple[Array, Array]:
    """Likewise. Half the range of the batches is about six standard errors."""
    means, largest = parts.reshape(_BATCHES, _STRATA, *parts.shape[1:]).sum(1) * _BATCHES, abs(parts).max(0)
    return np.ptp(means, axis=0) / 2 + 5 * largest, largest / _HEAVIEST_DRAW[is_skewed]


def _integrated(frame: Frame, term: Term, plan: _Integral) -> Any:
    is_single = len(plan.variables) == 1
    # A run of one point that allows long sums wants an accurate value.
    count = max(_GRID, 4 * frame.run.longest * (frame.run.count == 1))
    nodes = [_grid(count)] if is_single else [_stratified(k) for k in range(len(plan.variables))]
    axis = frame.spare_axis(term, len(nodes[0][2]))
    points = [exact(along(axis, own[is_normal])) for own, is_normal in zip(nodes, plan.are_normal, strict=True)]
    found, weights = frame.bind(plan.variables, points)[plan.body], along(axis, nodes[0][2])
    if term.op == "almost_surely":
        margins = np.broadcast_arrays(found, weights)[0]
        return np.where((worst := margins.min(axis, keepdims=True)) <= -SURE, worst, margins.any(axis, keepdims=True))
    values, noises, weights = (np.moveaxis(x, axis, 0) for x in np.broadcast_arrays(*found, weights))
    frame.run.meter.charge(20, values.size)
    parts, is_smooth = values * weights, plan.operators.isdisjoint(_JUMPS | _KINKS)
    error, tails = (
        _errors_on_grid(parts, is_smooth) if is_single else _errors_of_samples(parts, "exp" in plan.operators)
    )
    # The mass of an exponential may lie far beyond the nodes, even if it underflows at each of them.
    size = np.where((total := abs(parts).sum(0)) > 0, total, math.nan if "exp" in plan.operators else 0)
    if term.op == "finite_mean":
        diverges = (tails > _DIVERGENT * size) & (plan.are_normal == [False])
        return np.expand_dims(np.where(tails <= size, 1.0, np.where(diverges, -1.0, 0)), axis)
    if not plan.operators.isdisjoint(_JUMPS):  # A small event may lie between the nodes.
        error = error + weights.max() * (1 if is_single else 8) * (np.ptp(values, axis=0) == 0)
    error = error + (noises * weights).sum(0) * FLOATS.tolerance + total * 1e-11
    return FLOATS.rough(*(np.expand_dims(x, axis) for x in (np.where(tails <= size, parts.sum(0), math.nan), error)))


def _notion(frame: Frame, term: Term) -> Any:
    if isinstance(plan := _plan(term), _Sum) and (frame.run.guessing or not plan.is_guess):
        return choose(frame[plan.valid] > 0, frame[plan.value], unknown(term.sort))
    if frame.run.guessing and term.op == "random_variable":
        return np.ones(1)
    is_integrated = frame.run.guessing and frame.run.arithmetic is FLOATS
    return _integrated(frame, term, plan) if isinstance(plan, _Integral) and is_integrated else unknown(term.sort)


OPERATORS: Final[dict[str, Rule]] = {
    **dict.fromkeys(("expected", "finite_mean", "random_variable", "almost_surely"), _notion),
    "borel": lambda frame, _: np.full(1, float(frame.run.guessing)),
}
