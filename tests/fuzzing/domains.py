"""Domains for the interpreter: membership, all members where they are few, and random ones."""

import math
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import combinations, permutations, product

from fuzzing import library, numbers
from fuzzing.numbers import NoValue, Unclear, is_infinite, order

MOST_LISTED = 70
_OFFSETS = [Fraction(text) for text in ("0", "1", "1/2", "2", "1/3", "3", "3/2", "1/100", "7/10", "5", "20")]
_SHARES = [Fraction(text) for text in ("0", "0", "1", "1", "1/2", "1/3", "3/4", "1/100", "99/100", "2/7")]
#: Functions with a value at every number.
_TOTAL = {
    "t => t": lambda t: t,
    "t => 1 - t": lambda t: 1 - t,
    "t => t^2": lambda t: t * t,
    "t => t^3 - t": lambda t: t * t * t - t,
    "t => -1": lambda _: Fraction(-1),
    "t => 1 / (1 + t^2)": lambda t: numbers.divide(1, 1 + t * t),
    "t => indicator(t = 0)": lambda t: Fraction(not numbers.sign(t)),
    "t => floor(t)": numbers.floor,
    "t => abs(t)": abs,
}
#: What some of those are on every interval. Samples could not show it, so no assumption of it would be met.
_SMOOTH = ("continuous", "differentiable", "measurable", "borel")
_LINEAR = (*_SMOOTH, "convex", "concave", "lipschitz", "uniformly_continuous", "piecewise_linear")
_KNOWN = {
    "t => t": (*_LINEAR, "increasing", "strictly_increasing", "injective"),
    "t => 1 - t": (*_LINEAR, "decreasing", "strictly_decreasing", "injective"),
    "t => t^2": (*_SMOOTH, "convex"),
    "t => t^3 - t": _SMOOTH,
    "t => -1": (*_LINEAR, "increasing", "decreasing", "bounded", "essentially_bounded"),
    "t => 1 / (1 + t^2)": (*_SMOOTH, "lipschitz", "uniformly_continuous", "bounded", "essentially_bounded"),
    "t => indicator(t = 0)": ("measurable", "borel", "bounded", "essentially_bounded"),
    "t => floor(t)": ("measurable", "borel", "increasing"),
    "t => abs(t)": ("continuous", "measurable", "borel", "convex", "lipschitz", "uniformly_continuous"),
}


def is_known_to_be(function, name):
    line = getattr(function, "domain", None)
    is_on_interval = isinstance(line, Line) and not line.whole and line.listed() is None
    return is_on_interval and name in _KNOWN.get(function.text, ())


def every(truths):
    """`and` over true, false and None, which is unknown."""
    truths = list(truths)
    return False if False in truths else None if None in truths else True


def negation(truth):
    return None if truth is None else not truth


def are_equal(x, y):
    """Of sets and of functions, only where they have few points."""
    if isinstance(x, Domain):
        if None in (members := (x.listed(), y.listed())):
            raise Unclear
        return all(map(y.contains, members[0])) and all(map(x.contains, members[1]))
    if callable(x):
        declared = [f.domain for f in (x, y) if isinstance(f, Declared)]
        if not declared or (points := declared[0].listed()) is None:
            raise Unclear
        return all(are_equal(x(point), y(point)) for point in points)
    return library.same(x, y) if isinstance(x, list) else not order(x, y)


class Domain:
    def listed(self):
        return None

    def draw(self, random):
        """A member. Raises Unclear if none turns up."""
        for _ in range(6):
            if self.contains(member := self.propose(random)):
                return member
        raise Unclear


@dataclass
class Line(Domain):
    low: object = -math.inf
    high: object = math.inf
    closed: tuple = (True, True)
    whole: bool = False
    #: Whether an infinite end that is closed is a member.
    extended: bool = field(default=False, compare=False)

    def contains(self, x):
        if isinstance(x, numbers.Complex):
            return not numbers.sign(x.im) and self.contains(x.re)
        if (is_infinite(x) and not self.extended) or (self.whole and not numbers.is_integer(x)):
            return False
        return order(self.low, x) < self.closed[0] and order(x, self.high) < self.closed[1]

    def listed(self):
        if is_infinite(self.low) or is_infinite(self.high):
            return None
        if not self.whole:
            return None if order(self.low, self.high) < 0 else [self.low] * self.contains(self.low)
        low, high = int(-numbers.floor(-self.low)), int(numbers.floor(self.high))
        return list(map(Fraction, range(low, high + 1))) if high - low < MOST_LISTED else None

    def propose(self, random):
        offset = random.choice(_OFFSETS[:-2] if self.whole else _OFFSETS)
        if is_infinite(self.low):
            x = offset * random.choice((1, -1)) if is_infinite(self.high) else self.high - offset
        elif is_infinite(self.high):
            x = self.low + offset
        else:
            x = random.choice([self.low + (self.high - self.low) * random.choice(_SHARES)] * 5 + [Fraction(0)])
        return numbers.floor(x) if self.whole else x


@dataclass
class Listed(Domain):
    members: list

    def contains(self, x):
        return any(are_equal(x, member) for member in self.members)

    def listed(self):
        return [x for k, x in enumerate(self.members) if not Listed(self.members[:k]).contains(x)]

    def propose(self, random):
        if not self.members:
            raise Unclear
        return random.choice(self.members)


@dataclass
class Vectors(Domain):
    entries: Domain
    length: int

    def contains(self, x):
        if len(x) != self.length:
            raise Unclear
        return every(map(self.entries.contains, x))

    def listed(self):
        entries = self.entries.listed()
        if entries is None or len(entries) ** self.length > MOST_LISTED:
            return None
        return list(map(list, product(entries, repeat=self.length)))

    def propose(self, random):
        rows = [self.entries.draw(random) for _ in range(self.length)]
        if not isinstance(self.entries, Vectors) or self.entries.length != self.length or isinstance(rows[0][0], list):
            return rows
        # Few random matrices would meet an assumption that they are symmetric, or semidefinite.
        mirrored = [[rows[min(i, j)][max(i, j)] for j in range(self.length)] for i in range(self.length)]
        return random.choice([rows, rows, mirrored, library.matmul(mirrored, mirrored)])


@dataclass
class Permutations(Domain):
    length: int

    def contains(self, x):
        return Vectors(Line(whole=True), self.length).contains(x) and sorted(x) == list(range(1, self.length + 1))

    def listed(self):
        return list(map(list, permutations(map(Fraction, range(1, self.length + 1))))) if self.length < 5 else None

    def propose(self, random):
        return list(map(Fraction, random.sample(range(1, self.length + 1), self.length)))


@dataclass
class Subset(Domain):
    base: Domain
    condition: object

    def contains(self, x):
        return self.base.contains(x) and self.condition(x)

    def listed(self):
        members = self.base.listed()
        truths = [self.condition(x) for x in members or ()]
        return None if members is None or None in truths else [x for x, t in zip(members, truths, strict=True) if t]

    def propose(self, random):
        return self.base.propose(random)


@dataclass
class Simplex(Domain):
    length: int

    def contains(self, x):
        return Vectors(Line(Fraction(0)), self.length).contains(x) and not order(sum(x), 1)

    def propose(self, random):
        weights = [random.choice(_OFFSETS) for _ in range(self.length)]
        return [weight / (sum(weights) or 1) for weight in weights]


@dataclass
class Graphs(Domain):
    vertices: int

    def contains(self, a):
        return len(a) == self.vertices and library.is_graph(a)

    def _graph(self, bits):
        edges = dict(zip(combinations(range(self.vertices), 2), bits, strict=True))
        rows = range(self.vertices)
        return [[Fraction(edges.get((min(i, j), max(i, j)), 0)) for j in rows] for i in rows]

    def listed(self):
        pairs = math.comb(self.vertices, 2)
        return list(map(self._graph, product((0, 1), repeat=pairs))) if 2**pairs < MOST_LISTED else None

    def propose(self, random):
        return self._graph(random.choices((0, 1), k=math.comb(self.vertices, 2)))


@dataclass
class Groups(Domain):
    elements: int

    def contains(self, table):
        return len(table) == self.elements and library.is_group(table)

    def propose(self, random):
        if self.elements % 2 or self.elements < 6 or random.random() < 0.5:
            return library.FUNCTIONS["cyclic"](self.elements)
        return library.FUNCTIONS["dihedral"](self.elements // 2)


def takes_numbers(domain):
    return isinstance(domain, Line) or (
        isinstance(domain, Listed) and not any(isinstance(x, list) for x in domain.members)
    )


@dataclass
class Declared:
    """A function with the domain that it was given."""

    domain: Domain
    function: object
    text: str | None = None

    def __call__(self, x):
        if isinstance(x, list) and takes_numbers(self.domain):
            return list(map(self, x))
        if (inside := self.domain.contains(x)) is None:
            raise Unclear
        numbers.require(inside)
        return self.function(x)


@dataclass
class Functions(Domain):
    source: Domain
    target: Domain
    random: object

    def contains(self, function):
        points = self.source.listed()
        try:
            samples = [self.source.draw(self.random) for _ in range(4)] if points is None else points
            lands = every(self.target.contains(function(x)) for x in samples)
        except NoValue:
            return False
        return lands and (None if points is None else True)

    def draw(self, random):
        if isinstance(self.target, Functions):
            inner = self.target.draw(random)
            return Declared(self.source, lambda _: inner)
        if isinstance(self.source, Vectors) and self.target == Line():
            text = random.choice(list(_TOTAL))
            return Declared(self.source, lambda x: _TOTAL[text](sum(library.flat(x))))
        if not isinstance(self.source, Line | Listed):
            return Declared(self.source, self._by_sign(random))
        if self.target == Line():
            text = random.choice(list(_TOTAL))
            return Declared(self.source, _TOTAL[text], text)
        first, second, cut = self.target.draw(random), self.target.draw(random), self.source.draw(random)
        return Declared(self.source, lambda x: first if order(x, cut) <= 0 else second)

    def _by_sign(self, random):
        """Two values, by the sign of the argument's first number."""
        values = self.target.draw(random), self.target.draw(random)

        def function(x):
            if not isinstance(first := library.flat(x)[0], Fraction):
                raise Unclear
            return values[first > 0]

        return function

    propose = draw
