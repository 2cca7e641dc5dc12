"""Laws for the interpreter: atoms with weights. Those of a continuous law are the nodes of Gauss's quadrature."""

import math
import operator
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, reduce
from itertools import product

from fuzzing import library, numbers
from fuzzing.domains import Domain, are_equal, every
from fuzzing.library import entrywise, finite, flat
from fuzzing.numbers import Rough, Unclear, mp, order, require

MOST_ATOMS = 400
#: The orders of the two quadratures whose results are compared.
NODES = (5, 8)


@dataclass
class Law:
    """`atoms` maps the order of a quadrature to pairs of a value and its weight."""

    atoms: object
    is_exact: bool = True

    def __eq__(self, other):
        if not (self.is_exact and other.is_exact):
            raise Unclear
        ours, theirs = self.atoms(0), other.atoms(0)
        return all(not order(_mass(ours, x), _mass(theirs, x)) for x, _ in ours + theirs)


def _mass(atoms, x):
    return sum((weight for value, weight in atoms if are_equal(value, x)), Fraction(0))


def discrete(values, weights):
    require(all(order(p, 0) >= 0 for p in weights) and not order(sum(weights), 1))
    return Law(lambda _: [(x, p) for x, p in zip(values, weights, strict=True) if numbers.sign(p)])


def uniform_on(members):
    require(members)
    return discrete(members, [Fraction(1, len(members))] * len(members))


def independent(laws):
    def atoms(nodes):
        each = [law.atoms(nodes) for law in laws]
        if math.prod(map(len, each)) > MOST_ATOMS:
            raise Unclear
        return [([x for x, _ in joint], math.prod(p for _, p in joint)) for joint in product(*each)]

    return Law(atoms, all(law.is_exact for law in laws))


def _iid(law, *shape):
    return reduce(lambda inner, n: independent([inner] * library.size(n)), reversed(shape), law)


@cache
def _quadrature(kind, nodes):
    points, weights = mp.gauss_quadrature(nodes, kind)
    return [(Rough(x, mp.mpf(10) ** -60), Rough(w / sum(weights))) for x, w in zip(points, weights, strict=True)]


def _normal(mean, variance):
    if isinstance(variance, list):
        require(library.PROPERTIES["psd"](variance))
        if not numbers.sign(library.det(variance)):
            raise Unclear
        root = entrywise(
            lambda x: Rough(mp.re(x), mp.mpf(10) ** -60), mp.cholesky(library.in_floats(variance)[0]).tolist()
        )
        standard = _iid(_normal(Fraction(0), Fraction(1)), len(mean))
        return Law(
            lambda n: [(entrywise(operator.add, mean, library.matmul(root, z)), p) for z, p in standard.atoms(n)], False
        )
    require(order(variance, 0) >= 0)
    if not numbers.sign(variance):
        return discrete([mean], [Fraction(1)])
    return Law(lambda n: [(mean + numbers.sqrt(2 * variance) * x, p) for x, p in _quadrature("hermite", n)], False)


def _uniform(low, high):
    require(order(finite(low), finite(high)) < 0)
    return Law(lambda n: [(low + (high - low) * x, p) for x, p in _quadrature("legendre01", n)], False)


def _sphere(d):
    if library.size(d) > 2:
        raise Unclear
    if d == 1:
        return uniform_on([[Fraction(-1)], [Fraction(1)]])

    def atoms(n):
        turns = (numbers.cis(library.CONSTANTS["pi"] * Fraction(2 * k + 1, 2 * n - 1)) for k in range(0, 4 * n - 2, 2))
        return [([z.re, z.im], Fraction(1, 2 * n - 1)) for z in turns]

    return Law(atoms, False)


def mean_of(outcomes):
    """From pairs of a value and its weight."""
    return reduce(lambda a, b: entrywise(operator.add, a, b), (entrywise(operator.mul, x, p) for x, p in outcomes))


def variance_of(outcomes):
    mean = mean_of(outcomes)
    return mean_of([((x - mean) * (x - mean), p) for x, p in outcomes])


def agreed(coarse, fine):
    """The result of two quadratures, if they agree as those of a polynomial do."""
    if any(abs(numbers.middle(abs(x))) > 1e-30 for x in flat(entrywise(lambda a, b: _real(a - b), coarse, fine))):
        raise Unclear
    return entrywise(lambda x: x + Rough(mp.mpf(0), mp.mpf(10) ** -25), fine)


def _real(x):
    return abs(x.re) + abs(x.im) if isinstance(x, numbers.Complex) else x


@dataclass
class Laws(Domain):
    base: Domain

    def contains(self, law):
        return every(self.base.contains(x) for x, _ in law.atoms(0)) if law.is_exact else None

    def propose(self, random):
        weights = random.choice([["1"], ["1/2", "1/2"], ["1/10", "9/10"], ["1/2", "1/3", "1/6"]])
        return discrete([self.base.draw(random) for _ in weights], list(map(Fraction, weights)))


NAMES = {
    "laws": Laws,
    "normal": _normal,
    "uniform": _uniform,
    "uniform_sphere": _sphere,
    "bernoulli": lambda p: discrete([Fraction(0), Fraction(1)], [1 - p, p]),
    "rademacher": uniform_on([Fraction(-1), Fraction(1)]),
    "categorical": lambda p: discrete([Fraction(k + 1) for k in range(len(p))], p),
    "discrete": discrete,
    "iid": _iid,
}
