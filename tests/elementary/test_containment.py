"""Every enclosure holds the values that mpmath computes, for random terms under the core's total operators."""

import operator
from fractions import Fraction
from functools import reduce
from itertools import product
from random import Random

import mpmath
import pytest
from mpmath import mpf

from lemmacheck.checkers.kernel import Rejected, quadrature
from lemmacheck.checkers.kernel.envelopes import Approach
from lemmacheck.checkers.kernel.intervals import Interval, precision
from lemmacheck.checkers.kernel.reals import elementary
from lemmacheck.checkers.kernel.taylor import Box, working_precision
from lemmacheck.claims.core.terms import PI, ite, lam, le, lt, make, num, var

X, Y = var("x"), var("y")
NUMBERS = [Fraction(n, d) for n, d in [(1, 1), (-1, 1), (2, 1), (1, 2), (-1, 3), (3, 1), (-5, 2), (1, 10)]]
EXPONENTS = [Fraction(n, d) for n, d in [(2, 1), (3, 1), (-1, 1), (-1, 1), (-2, 1), (1, 2), (-1, 2), (2, 3)]]
UNARY = ["abs", "floor", "exp", "log", "sin", "cos", "atan", "erf", "gamma"]
SLACK = mpf(10) ** -30


@pytest.fixture(autouse=True)
def many_digits():
    with mpmath.workdps(90):
        yield


def real(number):
    return mpf(number.numerator) / number.denominator


def end(ball):
    if not ball.is_finite():
        return mpmath.inf if ball > 0 else -mpmath.inf
    return mpmath.ldexp(*map(int, ball.man_exp()))


def power(x, y):
    if y == 0:
        return mpf(1)
    if x == 0 or (x < 0 and y != mpmath.floor(y)):
        return mpf(0)
    if abs(y * mpmath.log(abs(x))) > 1e6:
        raise OverflowError
    return x**y


def applied(op, values):
    x = values[0]
    if op in ("exp", "gamma", "sin", "cos", "floor") and abs(x) > 1e6:
        raise OverflowError
    if op in ("add", "mul"):
        return reduce(getattr(operator, op), values)
    special = {
        "pow": lambda: power(*values),
        "max": lambda: max(values),
        "min": lambda: min(values),
        "abs": lambda: abs(x),
        "le": lambda: x <= values[1],
        "lt": lambda: x < values[1],
        "ite": lambda: values[1] if x else values[2],
        "log": lambda: mpmath.log(x) if x > 0 else mpf(0),
        "gamma": lambda: mpf(0) if x <= 0 and x == mpmath.floor(x) else mpmath.gamma(x),
        "erf": lambda: mpmath.erf(max(min(x, 30), -30)),
    }
    return special[op]() if op in special else getattr(mpmath, op)(x)


def value(term, point):
    if not term.args:
        return real(term.data) if term.op == "num" else +mpmath.pi if term is PI else point[term]
    return applied(term.op, [value(arg, point) for arg in term.args])


def random_term(random, leaves, depth):
    if depth == 0:
        return random.choice(leaves) if random.random() < 0.7 else num(random.choice(NUMBERS))
    a, b = (random_term(random, leaves, random.randrange(depth) if k else depth - 1) for k in range(2))
    choices = [a + b, a - b, a + b, a * b, a * b, a ** random.choice(EXPONENTS), a ** random.choice(EXPONENTS)]
    choices += [make("exp", a), make("log", a), make(random.choice(UNARY), a), make(random.choice(UNARY), a)]
    rare = [make("max", a, b), make("min", a, b), ite(random.choice([le, lt])(b, 1), a, b), a**b]
    return random.choice([*choices, random.choice(rare)])


def random_ends(random):
    low = Fraction(random.randint(-24, 24), 8)
    return low, low + random.choice([0, Fraction(1, 64), Fraction(1, 8), Fraction(1, 2), 1, 4])


def inside(interval, number, slack=0):
    return end(interval.low) - slack <= number <= end(interval.high) + slack


@pytest.mark.parametrize("op", [*UNARY, "add", "mul", "pow", "max", "min"])
@pytest.mark.parametrize("bits", [3, 8])
def test_each_operator_at_low_precision(op, bits):
    """With so few bits, a rounding in the wrong direction cannot hide."""
    places = [Fraction(n, 6) for n in (-41, -12, -6, -2, 0, 1, 3, 6, 11, 18, 65)]
    ranges = [(a, b) for a, b in product([None, *places], [*places, None]) if a is None or b is None or a <= b]
    random = Random(bits)
    for _ in range(120):
        chosen = [random.choice(ranges) for _ in range(1 if op in UNARY else 2)]
        with precision(bits):
            result = elementary(op, [Interval.between(*pair) for pair in chosen])
        members = [[p for p in places if (a is None or a <= p) and (b is None or p <= b)] for a, b in chosen]
        for point in product(*members):
            assert inside(result, applied(op, [real(p) for p in point]), SLACK), (chosen, point)


def test_the_centre_is_a_member_even_at_low_precision():
    narrow = Interval.between(Fraction(1025, 1024), Fraction(1027, 1024))
    with precision(3):
        assert narrow.low <= narrow.centre <= narrow.high


@pytest.mark.parametrize("leaves", [[X], [X, Y]], ids=["one variable", "two"])
def test_lower_bounds_on_boxes(leaves, rounds=400, seed=0):
    random, sharper = Random(seed), 0
    for _ in range(rounds):
        term, ends = random_term(random, leaves, 3), {x: random_ends(random) for x in leaves}
        with working_precision():
            box = Box({x: Interval.between(*pair) for x, pair in ends.items()})
            plain, least = box.range(term), box.least(term)
        sharper += bool(least > plain.low)
        for shares in product([0, Fraction(3, 8), Fraction(5, 8), 1], repeat=len(leaves)):
            point = {x: real(a + (b - a) * share) for (x, (a, b)), share in zip(ends.items(), shares, strict=True)}
            try:
                found = value(term, point)
            except OverflowError:
                continue
            assert inside(plain, found, SLACK) and end(least) <= found + SLACK, (term, ends, point)
    assert sharper > rounds / 50


WAYS = [[8], [-4], [1024], [Fraction(1, 8), 0], [Fraction(-1, 64), 0], [Fraction(-1, 4), 1], [Fraction(1, 2), -1]]


def along(way, y):
    return real(way[0]) / y if len(way) == 1 else real(way[1]) + real(way[0]) * y


def test_envelopes(rounds=700, seed=0):
    random, bounded = Random(seed), 0
    for _ in range(rounds):
        term, way = random_term(random, [X], 3), random.choice(WAYS)
        with working_precision():
            size, order = Approach([num(part) for part in way]).envelope(lam([X], term))
        bounded += size.is_bounded
        for y in (mpf(1), mpf(3) / 4, mpf(1) / 4, mpf(2) ** -6, mpf(2) ** -20):
            try:
                found = value(term, {X: along(way, y)})
                scales = [power(y, max(min(end(a), 1e4), -1e4)) for a in order]
            except OverflowError:
                continue
            if max(abs(end(a)) for a in order) < 1e4:
                corners = [end(c) * scale for c in size for scale in scales]
                slack = SLACK * (1 + abs(found))
                assert min(corners) - slack <= found <= max(corners) + slack, (term, way, y)
    assert bounded > rounds / 2


def test_limits(rounds=400, seed=0):
    random, found = Random(seed), 0
    for _ in range(rounds):
        term, way = random_term(random, [X], 3), random.choice(WAYS)
        try:
            with working_precision():
                limit = Approach([num(part) for part in way]).limit(lam([X], term))
            gap = value(limit, {}) - value(term, {X: along(way, mpf(2) ** -120)})
        except (Rejected, OverflowError):
            continue
        found += 1
        assert abs(gap) < 1e-3, (term, way, limit)
    assert found > rounds / 5


def test_pieces_of_integrals(rounds=60, seed=0):
    random, checked = Random(seed), 0
    for _ in range(rounds):
        term, (low, high) = random_term(random, [X], 3), random_ends(random)
        if low == high or not (piece := quadrature.piece(lam([X], term), num(low), num(high))).is_bounded:
            continue
        try:
            with mpmath.workdps(20):
                area, error = mpmath.quad(
                    lambda x, term=term: value(term, {X: x}), [real(low), real(high)], error=True, maxdegree=5
                )
        except OverflowError:
            continue
        if error < 1e-15:
            checked += 1
            assert inside(piece, area, 1e-9 * (1 + abs(area))), (term, low, high)
    assert checked > rounds / 4
