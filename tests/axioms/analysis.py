"""Numerical answers, yes or no, on limits, derivatives, integrals, series and the properties of functions.

They are right only for tame inputs: functions and sets that have no jump, kink, pole or end but at the LANDMARKS, and
that show their behaviour there and at infinity as powers and logarithms do. Every such input is measurable.
"""

import math
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import pairwise

import numpy as np
from flint import arb

from axioms.balls import INF, MINUS_INF, ONE, ZERO, NoValue, Unclear, finite, order, power, require, size, whole

BITS = 384
LANDMARKS = [arb(x) for x in (-1, 0, 0.5, 1, 2)]
_BETWEEN = [arb(x) for x in (-2.6, -0.43, 0.27, 0.71, 1.37, 3.3)]
_OUTSIDE = [arb(x) for x in (-7.1, -4.4, 4.7, 7.3)]
#: For what turns between the landmarks, such as the sign of a derivative.
FINE = [arb((k + 0.37) / 8) for k in range(-24, 24)]
#: Factors that keep points off the numbers that inputs mention.
_SKEWS = [arb(x) for x in (1.1892, 1.4321, 1.7717)]
#: Trends are read between 2^40 and 2^120, where a logarithm triples.
_RUNGS = (40, 120)
_STEP, _TINY = arb(2.0**-110), arb(2.0**-20)
_LONGEST_SUM, _HEAD, _MOST_NODES = 140, 64, 1000


@cache
def _far(bits):
    return arb(2) ** bits


def _beside(x, bits):
    return [x + side * _SKEWS[0] / _far(bits) for side in (-1, 1)]


@cache
def _integers(low, high):
    return [arb(k) for k in range(low, high + 1)]


@cache
def _ticks(bits, is_whole):
    if is_whole:
        return [_far(bits), _far(bits) + 1, *_integers(-2, 5), -_far(bits)]
    near, far = [x for mark in LANDMARKS for x in _beside(mark, bits)], _far(bits) * _SKEWS[0]
    return [far, *LANDMARKS, *_BETWEEN, *near, *_OUTSIDE, -far]


@dataclass(frozen=True, eq=False)
class Set:
    """The numbers between two ends, or the arrays of them, that pass a test. With a density, it is a law."""

    low: arb = MINUS_INF
    high: arb = INF
    closed: tuple = (True, True)
    is_whole: bool = False
    shape: tuple = ()
    test: object = None
    density: object = None

    def _spans(self, x):
        is_between = self.low < x < self.high or (
            order(self.low, x) < self.closed[0] and order(x, self.high) < self.closed[1] and x.is_finite()
        )
        return is_between and (not self.is_whole or x.is_integer())

    def __contains__(self, x):
        if self.shape:
            is_whole_space = self.low is MINUS_INF and self.high is INF and not self.is_whole
            fits = getattr(x, "shape", ()) == self.shape and (is_whole_space or all(map(self._spans, x.flat)))
            return fits and (not self.test or self.test(x))
        return self._spans(x) and (not self.test or self.test(x))

    @cached_property
    def dimension(self):
        return math.prod(self.shape)

    @property
    def cuts(self):
        return [self.low, *(x for x in LANDMARKS if self.low < x < self.high), self.high]

    def point(self, coordinates):
        return np.fromiter(coordinates, object).reshape(self.shape) if self.shape else coordinates[0]

    def ray(self, t):
        return self.point([t * (1 + k / 7) for k in range(self.dimension)])

    def lines(self):
        """Arrays are looked at along lines parallel to the axes, one through each cell of the diagonal."""
        d = self.dimension
        bases = [x for x in _BETWEEN if self.low < x < self.high] if d > 1 else [None]
        return [lambda t, k=k, x=x: self.point([*[x] * k, t, *[x] * (d - k - 1)]) for k in range(d) for x in bases]

    def _members(self, numbers):
        return (x for line in self.lines() for t in numbers if (x := line(t)) in self)

    @cached_property
    def listed(self):
        """The members, if they are a few integers."""
        if self.is_whole and not self.shape and self.high - self.low < _LONGEST_SUM:
            return [k for k in _integers(whole(self.low.ceil()), whole(self.high.floor())) if k in self]
        return None

    def sample(self, bits, more=()):
        """Members in each cell, at its ends, about 2^-bits from those, and about 2^bits away."""
        if self.listed is not None:
            return self.listed
        ends = [x for x in (self.low, self.high) if x.is_finite() and (self.is_whole or x not in LANDMARKS)]
        own = [y for x in ends for y in (x, x - 1, x + 1, *(() if self.is_whole else _beside(x, bits)))]
        return self._members([*_ticks(bits, self.is_whole), *own, *more])

    def circle(self):
        """Between the lines of the plane, a quadratic form may change its sign."""
        turns = (arb(k) / 5 for k in range(31) if self.dimension == 2)
        return [x for t in turns if (x := self.point([t.cos(), t.sin()])) in self]

    def coarse_sample(self):
        return self._members(_ticks(8, True) if self.is_whole else [*LANDMARKS, *_BETWEEN])

    def generic(self):
        """Members at which whatever holds almost everywhere holds."""
        return self._members([x for x in _ticks(24, False) if x not in LANDMARKS])


# Trends


def _largest(values):
    first, *others = map(size, values)
    for x in others:
        first = first.max(x)
    return first


def _growth_is_below(near, far, surely, surely_not):
    """Whether the size of some values grows by less than a factor from one rung to the next."""
    before, after = _largest(near).abs_upper(), _largest(far).abs_lower()
    if after <= before * surely or after >= before * surely_not:
        return after <= before * surely
    raise Unclear


_stays_bounded = partial(_growth_is_below, surely=1.5, surely_not=2.5)
_vanishes = partial(_growth_is_below, surely=0.5, surely_not=0.8)


def _is_summable(mass):
    """`mass(bits)` is what a function adds up to on a rung. It must fall faster than 1 / log."""
    far = _largest(mass(_RUNGS[1])).abs_lower()
    return far < _TINY or far * 4.5 < _largest(mass(_RUNGS[0]))


def _rung(point, bits, domain, sides=(-1, 1)):
    if point.is_finite():
        numbers = [point + side / (_far(bits) * skew) for side in sides for skew in _SKEWS[:2]]
    else:
        far = [_far(bits) + k for k in range(2)] if domain.is_whole else [_far(bits) * skew for skew in _SKEWS]
        numbers = [x if point > 0 else -x for x in far]
    return [x for x in numbers if x in domain]


def approaching(term, point, domain, sides):
    """Its values on the two rungs."""
    near, far = ([term(x) for x in _rung(point, bits, domain, sides)] for bits in _RUNGS)
    require(far)
    return near, far


def tends_to(target, near, far):
    return _vanishes([x - target for x in near], [x - target for x in far])


def settled(near, far):
    """What the values tend to."""
    error = 2 * _largest(x - far[0] for x in (near[0], *far)).abs_upper()
    require(error < 0.1)
    return arb(far[0].mid(), error)


def supremum(f, domain):
    values = [[f(x).mid() for x in domain.sample(bits)] for bits in _RUNGS]
    require(values[1])
    near, far = map(max, values)
    return INF if far > 2 * abs(near) + 1 else arb(far, (2 * (far - near)).abs_upper())


# Derivatives


def derivative(f, x, domain, times=1):
    require(x in domain)
    if times > 1:
        f = partial(derivative, f, domain=domain, times=times - 1)
    room = min([ONE, *(gap for mark in LANDMARKS if (gap := (x - mark).abs_lower()) > 0)])
    step = (room * _STEP if times == 1 else room * _TINY**2).mid()
    if not (sides := [side for side in (step, -step) if x + side in domain]):
        raise Unclear
    here = f(x)
    first, second = (finite((f(x + h) - here) / h) for h in (sides[0], sides[-1] / 4))
    require(not abs(first - second) > _TINY * (1 + abs(second)))
    return second + arb(0, (2 * (first - second)).abs_upper())


def _is_differentiable_at(f, domain, x, times=1):
    try:
        return bool(derivative(f, x, domain, times).is_finite())
    except NoValue:
        return False


def has_root(f, low, high):
    """By bisection: whether f changes its sign, and not by a jump."""
    first, last = f(low), f(high)
    if not first * last < 0:
        return False
    for _ in range(16):
        middle = ((low + high) / 2).mid()
        low, high = (middle, high) if (value := f(middle)) * first > 0 else (low, middle)
    return abs(value) * 100 < abs(first - last)


# Integrals and series


@cache
def _gauss(count):
    nodes, weights = np.polynomial.legendre.leggauss(count)
    return [(arb((1 + x) / 2), arb(w / 2)) for x, w in zip(nodes, weights, strict=True)]


@cache
def _tanh_sinh(level):
    """The nodes in (0, 1) that halving the step adds, with their weights."""
    steps = [arb(k) / 2**level for k in range(-3 * 2**level, 3 * 2**level + 1) if k % 2 or not level]
    nodes = [(1 / (1 + (-arb.pi() * t.sinh()).exp())).mid() for t in steps]
    return [(x, arb.pi() * t.cosh() * x * (1 - x) / 2**level) for t, x in zip(steps, nodes, strict=True)]


def _over_cell(f, low, high):
    """Gauss's rules if they agree, and else tanh-sinh quadrature, which bears a pole at an end."""

    def mapped(u):
        if low.is_finite() and high.is_finite():
            return f(low + u * (high - low)) * (high - low)
        end = low if low.is_finite() else high
        return f(end / u) * abs(end) / u**2

    def by(rule):
        return finite(sum(mapped(u) * weight for u, weight in rule))

    def estimates():
        coarse, fine = by(_gauss(2)), by(_gauss(3))
        if (high - low).is_finite() or (coarse.is_zero() and fine.is_zero()):
            yield coarse, fine
        fine = by(_tanh_sinh(0))
        for level in range(1, 4):
            yield fine, (fine := fine / 2 + by(_tanh_sinh(level)))

    for coarse, fine in estimates():
        if not (error := abs(fine.mid() - coarse.mid())) > abs(fine) / 200 + 1e-4:
            break
    if error > abs(fine) / 10 + 0.01:
        raise Unclear
    return fine + arb(0, (2 * error + abs(fine) / (200 if (high - low).is_finite() else 30)).abs_upper())


def _weighted(f, domain):
    density = domain.density
    return lambda x: ZERO if x not in domain else f(x) * density(x) if density else f(x)


def is_integrable(f, domain):
    """By the trend towards each landmark and each infinite end, along the axes and from the origin."""
    f = _weighted(f, domain)

    def mass(line, dimension, point, side, bits):
        ray = _rung(point, bits, Set(), [side])[: 1 if point.is_finite() else None]
        return [f(line(x)) * (x - point if point.is_finite() else x) ** dimension for x in ray]

    ways = [(x, side) for low, high in pairwise(domain.cuts) for x, side in ((low, 1), (high, -1))]
    lines = [(line, 1) for line in domain.lines()] + [(domain.ray, domain.dimension)] * (domain.dimension > 1)
    return not domain.low < domain.high or all(
        _is_summable(partial(mass, *line, *way)) for line in lines for way in ways
    )


def _diverging(values):
    require(not any(x < 0 for x in values))
    return INF


def integral(f, domain):
    cells, weighted = list(pairwise(domain.cuts)), _weighted(f, domain)

    def iterated(*outer):
        if len(outer) == domain.dimension:
            return weighted(domain.point(outer))
        return sum(_over_cell(partial(iterated, *outer), low, high) for low, high in cells)

    if (5 * len(cells)) ** domain.dimension > _MOST_NODES:
        raise Unclear
    if not is_integrable(f, domain):
        return _diverging(map(f, domain.generic()))
    return iterated() if domain.low < domain.high else ZERO


def law(f, domain):
    """Of a variable, as far as the means of two waves tell."""
    return np.array([integral(lambda x, wave=wave: wave(f(x)), domain) for wave in (arb.cos, arb.sin)])


def _converges(term):
    """Terms are taken in pairs, so that those which alternate may pass."""
    near, far = ([term(_far(bits) + k) for k in range(2)] for bits in _RUNGS)
    return _vanishes(near, far) and _is_summable(lambda bits: [sum(far if bits == _RUNGS[1] else near) * _far(bits)])


def _tail(term, start):
    """From an even index on, as an integral of pairs of terms."""

    def pair(x):
        k = 2 * ((x + 1) / 2).mid().floor()
        return (term(k) + term(k + 1)) / 2

    return _over_cell(pair, start - 1, INF) + arb(0, 4 * pair(start).abs_upper())


def total(term, domain):
    if domain.listed is not None:
        return sum(map(term, domain.listed), ZERO)
    if domain.test or not domain.is_whole or not abs(domain.low) < _HEAD:
        raise Unclear
    if _converges(term):
        head = sum(map(term, _integers(whole(domain.low), _HEAD - 1)))
        rest = _tail(term, domain.high + 1) if domain.high.is_finite() else ZERO
        last = arb(0, term(domain.high).abs_upper()) if domain.high.is_finite() else ZERO
        return head + _tail(term, arb(_HEAD)) - rest + last
    if domain.high.is_finite():
        raise Unclear
    return _diverging(map(term, domain.sample(8)))


# Properties


def _clusters(domain, centres):
    """Centres, each with the members that are next to it."""
    for line in domain.lines():
        for t in centres:
            yield line(t), [x for k in (-2, -1, 1, 2) if (x := line(t + k * _STEP)) in domain]


def _is_continuous(f, domain):
    clusters = _clusters(domain, LANDMARKS)
    return not any(size(f(x) - f(centre)) > _TINY for centre, near in clusters if centre in domain for x in near)


def _is_uniformly_continuous(f, domain):
    clusters = _clusters(domain, [*LANDMARKS, _far(120), -_far(120)])
    jumps = (size(f(x) - f(y)) for _, near in clusters for x, y in pairwise(near))
    return _is_continuous(f, domain) and not any(jump > _TINY for jump in jumps)


def _is_bounded(f, domain):
    return _stays_bounded(*([ONE, *map(f, domain.sample(bits))] for bits in _RUNGS))


def is_compact(domain):
    is_closed = all(centre in domain or not near for centre, near in _clusters(domain, LANDMARKS))
    return is_closed and _is_bounded(lambda x: x, domain)


def _slopes(f, domain):
    if domain.shape:
        raise Unclear
    graph = [(x, f(x)) for x in sorted({x.mid() for x in domain.sample(8, FINE) if abs(x) < 10})]
    return [(b - a) / (y - x) for (x, a), (y, b) in pairwise(graph)]


def _bends_at(f, domain, numbers):
    triples = ([line(t + k * _TINY) for k in (-1, 0, 1)] for line in (*domain.lines(), domain.ray) for t in numbers)
    return (size(f(x) - 2 * f(y) + f(z)) > _TINY**3 for x, y, z in triples if x in domain and z in domain)


def pieces(f, low, high):
    require(_is_piecewise_linear(f, line := Set(low, high)))
    return arb(sum(any(_bends_at(f, line, [x])) for x in LANDMARKS) + (low < high))


def _is_piecewise_linear(f, domain, most=None):
    is_broken_line = _is_continuous(f, domain) and not any(_bends_at(f, domain, _BETWEEN))
    return is_broken_line and (most is None or pieces(f, domain.low, domain.high) <= most)


def _has_values(f, domain):
    return all(f(x) is not None for x in domain.coarse_sample())


PROPERTIES = {
    "continuous": _is_continuous,
    "uniformly_continuous": _is_uniformly_continuous,
    "differentiable_at": _is_differentiable_at,
    "differentiable": lambda f, domain, k=ONE: all(
        _is_differentiable_at(f, domain, x, whole(k)) for x in domain.coarse_sample()
    ),
    "increasing": lambda f, domain: not any(slope < 0 for slope in _slopes(f, domain)),
    "decreasing": lambda f, domain: not any(slope > 0 for slope in _slopes(f, domain)),
    "convex": lambda f, domain: not any(b < a for a, b in pairwise(_slopes(f, domain))),
    "piecewise_linear": _is_piecewise_linear,
    "bounded": _is_bounded,
    "measurable": _has_values,
    "borel": _has_values,
    "integrable": is_integrable,
    "lp": lambda f, domain, p: is_integrable(lambda x: power(size(f(x)), p), domain),
    "true_almost_everywhere": lambda f, domain: all(map(f, domain.generic())),
}
