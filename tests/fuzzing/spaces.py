"""Sets, norms of functions and networks for the interpreter: exactly on finite sets, and else on a grid."""

import math
import operator
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, pairwise, product

from fuzzing import library, numbers
from fuzzing.domains import MOST_LISTED, Declared, Domain, Functions, Line, Listed, Subset, Vectors, every, negation
from fuzzing.library import entrywise, finite, flat, norm
from fuzzing.numbers import Rough, Unclear, is_infinite, middle, order, require

#: By the dimension. They are prime, so that few cells end where a test does.
_CELLS = {1: (53, 211), 2: (7, 17)}
_WEIGHTS = [Fraction(text) for text in ("1", "-1", "1", "-1", "0", "1/2", "-1/2")]


def sure(value):
    if value is None:
        raise Unclear
    return value


@dataclass
class Union(Domain):
    parts: tuple

    def contains(self, x):
        return negation(every(negation(part.contains(x)) for part in self.parts))

    def listed(self):
        members = [part.listed() for part in self.parts]
        return None if None in members else Listed([x for own in members for x in own]).listed()

    def propose(self, random):
        return random.choice(self.parts).propose(random)


@dataclass
class Image(Domain):
    """Of infinitely many points. `sample` gives a member."""

    sample: object

    def contains(self, x):
        return None

    def draw(self, random):
        return self.sample()

    propose = draw


@dataclass
class Subsets(Domain):
    base: Domain

    def contains(self, subset):
        members = subset.listed()
        return None if members is None else every(map(self.base.contains, members))

    def listed(self):
        members = self.base.listed()
        if members is None or 2 ** len(members) > MOST_LISTED:
            return None
        return [Listed(list(chosen)) for k in range(len(members) + 1) for chosen in combinations(members, k)]

    def propose(self, random):
        return Listed([self.base.draw(random) for _ in range(random.randint(0, 3))])


@dataclass
class Networks(Domain):
    """Members are drawn by their weights. No sample tells whether another function is one."""

    source: Domain
    target: Domain
    act: object
    width: Fraction
    depth: Fraction
    bound: object = math.inf

    def __post_init__(self):
        library.size(self.width)
        library.natural(self.depth)

    def contains(self, function):
        return None

    def draw(self, random):
        if order(self.bound, 0) < 0:
            raise Unclear
        scale = random.choice([1, 3]) if is_infinite(self.bound) else self.bound
        hidden = [random.randint(1, min(library.size(self.width), 4)) for _ in range(library.natural(self.depth, 4))]
        sizes = [getattr(self.source, "length", 1), *hidden, getattr(self.target, "length", 1)]
        layers = [
            [[scale * random.choice(_WEIGHTS) for _ in range(before + 1)] for _ in range(after)]
            for before, after in pairwise(sizes)
        ]

        def computed(x):
            units = library.matmul(layers[0], [*flat(x), 1])
            for layer in layers[1:]:
                units = library.matmul(layer, [*map(self.act, units), 1])
            return units if isinstance(self.target, Vectors) else units[0]

        return Declared(self.source, computed)

    propose = draw


def _box(domain):
    """Intervals whose product holds the set."""
    if isinstance(domain, Subset):
        return _box(domain.base)
    if isinstance(domain, Union):
        sides = zip(*map(_box, domain.parts), strict=True)
        return [(min(low for low, _ in ends), max(high for _, high in ends)) for ends in sides]
    if isinstance(domain, Vectors):
        return _box(domain.entries) * domain.length
    if (
        not isinstance(domain, Line)
        or domain.whole
        or not all(isinstance(x, Fraction) for x in (domain.low, domain.high))
    ):
        raise Unclear
    return [(domain.low, max(domain.low, domain.high))]


def _is_vectors(domain):
    inner = domain.base if isinstance(domain, Subset) else domain.parts[0] if isinstance(domain, Union) else None
    return _is_vectors(inner) if inner else isinstance(domain, Vectors)


def _on_grids(domain, function):
    """For a coarse grid and a fine one: the volume of a cell, and the function's values at the centres in the set."""
    box = _box(domain)
    for cells in sure(_CELLS.get(len(box))):
        axes = [[low + (high - low) * Fraction(2 * k + 1, 2 * cells) for k in range(cells)] for low, high in box]
        points = (list(point) if _is_vectors(domain) else point[0] for point in product(*axes))
        volume = math.prod(high - low for low, high in box) / cells ** len(box)
        yield cells, volume, [finite(function(x)) for x in points if sure(domain.contains(x))]


def _integral(domain, function):
    """The error allows for a few jumps, and for as much again as the grids differ."""
    (_, size, coarse), (cells, volume, fine) = _on_grids(domain, function)
    top = max((abs(middle(x)) for x in fine), default=0)
    if not coarse or top > 1.2 * max(abs(middle(x)) for x in coarse):
        raise Unclear
    first, second = middle(sum(coarse) * size), middle(sum(fine) * volume)
    return Rough(second, abs(first - second) + top * middle(volume) * cells ** (len(_box(domain)) - 1))


def _measure(domain):
    if domain.listed() is not None:
        return Fraction(0)
    if isinstance(domain, Line):
        is_unbounded = is_infinite(domain.low) or is_infinite(domain.high)
        return Fraction(0) if domain.whole else math.inf if is_unbounded else domain.high - domain.low
    return _integral(domain, lambda _: Fraction(1))


def _lp_norm(function, p, domain):
    require(order(finite(p), 1) >= 0)
    total = _integral(domain, lambda x: sum(numbers.power(abs(y), p) for y in flat(function(x))))
    if total.error > total.value / 5:
        raise Unclear
    return numbers.power(total, numbers.divide(1, p))


def _sup_norm(function, domain):
    return numbers.largest(norm(function(x), math.inf) for x in sure(domain.listed()))


def _distance(x, y, p=Fraction(2)):
    return p(x, y) if callable(p) else norm(entrywise(operator.sub, x, y), p)


def _modulus(function, t, domain):
    require(order(t, 0) >= 0)
    pairs = product(sure(domain.listed()), repeat=2)
    return numbers.largest(_distance(function(x), function(y)) for x, y in pairs if order(_distance(x, y), t) <= 0)


def _covering(domain, radius, p):
    require(order(radius, 0) > 0)
    if len(members := sure(domain.listed())) > 8:
        raise Unclear
    near = [{j for j, x in enumerate(members) if order(_distance(x, centre, p), radius) <= 0} for centre in members]
    sizes = (
        k
        for k in range(len(members) + 1)
        for balls in combinations(near, k)
        if len(set().union(*balls)) == len(members)
    )
    return Fraction(sure(next(sizes, None)))


def length(value):
    if not isinstance(value, Domain):
        return Fraction(len(value))
    is_interval = isinstance(value, Line) and (not value.whole or is_infinite(value.low) or is_infinite(value.high))
    return math.inf if value.listed() is None and is_interval else Fraction(len(sure(value.listed())))


def has_property(name, domain, random):
    if domain.listed() is not None and name != "convex":
        return True
    if name == "convex":
        x, y = domain.draw(random), domain.draw(random)
        return False if domain.contains(entrywise(lambda a, b: numbers.divide(a + b, 2), x, y)) is False else None
    if isinstance(domain, Line) and not domain.whole:
        is_bounded = not is_infinite(domain.low) and not is_infinite(domain.high)
        return {"finite": False, "compact": is_bounded and all(domain.closed), "measurable": True}[name]
    return None


def _as_member(value, functions):
    if not isinstance(functions, Functions | Networks) or not callable(value):
        raise Unclear
    return Declared(functions.source, value)


NAMES = {
    "as_member": _as_member,
    "interval": lambda low, high: Line(low, high, extended=True),
    "union": lambda *parts: Union(parts),
    "intersection": lambda first, *others: Subset(first, lambda x: every(part.contains(x) for part in others)),
    "subsets": Subsets,
    "networks": Networks,
    "len": length,
    "measure": _measure,
    "covering": _covering,
    "lp_norm": _lp_norm,
    "sup_norm": _sup_norm,
    "modulus": _modulus,
}
