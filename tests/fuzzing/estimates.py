"""Numerical opinions on derivatives, integrals, series, limits and properties. They abstain when in doubt."""

import operator
from contextlib import suppress
from fractions import Fraction
from functools import cache
from itertools import combinations, pairwise

from fuzzing import library
from fuzzing.domains import Line
from fuzzing.library import entrywise, finite, norm
from fuzzing.numbers import NoValue, Rough, Unclear, divide, is_infinite, middle, mp, order, power, require, sign

_SERIES_TERMS = 60


def _steps(x):
    """Small beside anything that a point with so many digits can lie near."""
    if isinstance(x, Rough):
        raise Unclear
    scale = max(abs(x.numerator), x.denominator)
    return Fraction(1, scale << 30), Fraction(1, scale << 45)


def _slopes(function, x, domain):
    """For each side on which the domain goes on, the limit of the difference quotients."""
    here, found = function(x), []
    for side in (1, -1):
        if domain.contains(x + side * _steps(x)[0]):
            far, near = (divide(function(x + side * h) - here, side * h) for h in _steps(x))
            found.append(Rough(middle(near), 20 * abs(middle(far - near))) + (near - near))
    return found


def derivative(function, x, domain):
    require(domain.contains(x))
    if isinstance(function(x), list) or not (slopes := _slopes(function, x, domain)):
        raise Unclear
    if any(slope.error > 1e-5 for slope in slopes):
        raise Unclear
    gap = abs(slopes[0].value - slopes[-1].value)
    require(gap < 1e-3)
    return Rough(slopes[0].value, 2 * gap + sum(slope.error for slope in slopes) + 1e-40)


def gradient(function, x):
    if isinstance(value := function(x), list):
        return [gradient(lambda y, k=k: function(y)[k], x) for k in range(len(value))]
    return [derivative(lambda t, k=k: function([*x[:k], t, *x[k + 1 :]]), x[k], Line()) for k in range(len(x))]


@cache
def _gauss():
    nodes, weights = mp.gauss_quadrature(7, "legendre01")
    return [(Fraction(int(t * 2**70), 2**70), w) for t, w in zip(nodes, weights, strict=True)]


def integral(function, line):
    """Of a smooth function. The panels are uneven, so that no symmetry cancels a pole."""
    low, high = line.low, line.high
    if order(low, high) >= 0:
        return Fraction(0)
    if is_infinite(low):
        cut = Fraction(1, 7) if is_infinite(high) else high
        return integral(lambda x: function(-x), Line(-cut)) + integral(function, Line(cut, high))

    def mapped(t):
        if is_infinite(high):
            return finite(function(low + t / (1 - t))) * (1 / (1 - t) ** 2)
        return finite(function(low + t * (high - low))) * (high - low)

    def rule(cuts):
        panels = pairwise(map(Fraction, cuts))
        return [w * middle(mapped(a + t * (b - a)) * (b - a)) for a, b in panels for t, w in _gauss()]

    try:
        coarse, fine = rule(("0", "3/7", "1")), rule(("0", "2/11", "6/11", "9/11", "1"))
    except NoValue:
        raise Unclear from None
    error, scale = abs(sum(coarse) - sum(fine)), sum(map(abs, fine))
    if error >= 1e-3 * scale or max(map(abs, fine)) > scale / 3 or scale < 1e-3:
        raise Unclear
    return Rough(sum(fine), 50 * error + 1e-9 * scale)


def series(term, start):
    terms = [finite(term(start + k)) for k in range(_SERIES_TERMS)]
    early, late = (max(abs(middle(x)) for x in terms[k : k + 10]) for k in (20, _SERIES_TERMS - 10))
    if not late < early * 1e-5:
        raise Unclear
    return sum(terms) + Rough(mp.mpf(0), 1000 * late)


def approach(point, side, domain):
    """For each side from which the domain can, points that tend to `point`."""
    far = [Fraction(10**k * 137 + k, 101) for k in (5, 11, 23)]
    if is_infinite(point):
        ways = [[sign(point) * (Fraction(int(x) + odd) if domain.whole else x) for x in far] for odd in (0, 1)]
    else:
        ways = [[point + s / x for x in far] for s, mark in ((1, "+"), (-1, "-")) if side in ("", mark)]
    return [way for way in ways if all(map(domain.contains, way))]


def _has_settled(values):
    first, second, third = values
    return abs(third - second) <= min(1e-7, abs(second - first) * 1e-2 + 1e-60)


def _sure(x):
    if isinstance(x, Rough) and x.error > max(1e-30, abs(x.value) * 1e-30):
        raise Unclear
    return middle(x)


def tends(values, target):
    if is_infinite(target):
        values = [_sure(finite(x)) * sign(target) for x in values]
        if values[2] > 100 * values[1] > 1e4 * values[0] > 0:
            return True
        return False if _has_settled(values) or values[2] < 100 * values[1] < 0 else None
    gaps = [_sure(norm(entrywise(operator.sub, x, target))) for x in values]
    if gaps[2] > 100 * gaps[1] > 1e4 * gaps[0] > 1 or (_has_settled(gaps) and gaps[2] > 1e-4):
        return False
    return True if gaps[2] < 1e-18 and gaps[2] < gaps[1] * 1e-6 < gaps[0] * 1e-9 else None


def grows_like(kind, values, scales):
    if not all(sign(norm(x)) for x in (*values, *scales)):
        return None
    ratios = [divide(norm(x), norm(y)) for x, y in zip(values, scales, strict=True)]
    sizes = list(map(_sure, ratios))
    if _has_settled(sizes) and sizes[2] > 1e-4:
        return kind != "o"
    if sizes[2] > 1e4 * sizes[1] > 1e6 * sizes[0] > 1e6:
        return None if kind == "Omega" else False
    return False if kind in ("Omega", "Theta") and tends(ratios, Fraction(0)) else None


_ORDERS = {"increasing": (-1, 0), "decreasing": (0, 1), "strictly_increasing": (-1,), "strictly_decreasing": (1,)}


def _has_high_difference(f, steps, domain, x, y):
    """A finite difference along a segment, of an order above the degree."""
    points = [entrywise(lambda a, b, k=k: a + (b - a) * Fraction(k, steps), x, y) for k in range(steps + 1)]
    if not all(map(domain.contains, points)):
        return False
    values = list(map(f, points))
    for _ in range(steps):
        values = [entrywise(operator.sub, b, a) for a, b in pairwise(values)]
    return any(map(sign, library.flat(values[0])))


def _fails_at(name, arguments, f, domain, x, y):
    def distance(a, b):
        return norm(entrywise(operator.sub, a, b))

    if name in _ORDERS:
        return order(x, y) and order(f(x), f(y)) * order(y, x) not in _ORDERS[name]
    if name in ("convex", "concave"):
        centre = entrywise(lambda a, b: divide(a + b, 2), x, y)
        return domain.contains(centre) and order(2 * f(centre), f(x) + f(y)) == (1 if name == "convex" else -1)
    if name in ("even", "odd"):
        mirrored = entrywise(operator.neg, x)
        return not library.same(f(mirrored), entrywise(operator.mul, f(x), 1 if name == "even" else -1))
    if name == "injective":
        return not library.same(x, y) and library.same(f(x), f(y))
    if name == "lipschitz" and arguments:
        return order(distance(f(x), f(y)), finite(arguments[0]) * distance(x, y)) > 0
    if name == "holder":
        return order(distance(f(x), f(y)), arguments[1] * power(distance(x, y), arguments[0])) > 0
    if name == "polynomial":
        return _has_high_difference(f, library.natural(arguments[0], limit=6) + 1, domain, x, y)
    if isinstance(x, list):
        return False
    if name == "differentiable" and arguments != [0]:
        slopes = _slopes(f, x, domain) if not isinstance(f(x), list) else []
        return slopes and all(s.error < 1e-5 for s in slopes) and abs(slopes[0].value - slopes[-1].value) > 1e-3
    if name in ("continuous", "uniformly_continuous", "lipschitz", "piecewise_linear"):
        sides = [side for side in (1, -1) if domain.contains(x + side * _steps(x)[0])]
        jumps = [[middle(distance(f(x + side * h), f(x))) for h in _steps(x)] for side in sides]
        return any(near > 1e-3 and abs(far - near) < 1e-6 * near for far, near in jumps)
    return False


def has_property(name, arguments, f, domain, random):
    """False, or None: samples never show that a property holds."""
    if name in (
        "borel",
        "measurable",
        "integrable",
        "lp",
        "essentially_bounded",
        "true_almost_everywhere",
        "differentiable_at",
    ):
        return None
    points = [domain.draw(random) for _ in range(5)]
    for x in points:
        f(x)
        if name in ("even", "odd"):
            require(domain.contains(entrywise(operator.neg, x)) is not False)
    for x, y in combinations(points, 2):
        with suppress(Unclear):
            if _fails_at(name, arguments, f, domain, x, y):
                return False
    return None
