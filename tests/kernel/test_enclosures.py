"""Everything that is built on interval arithmetic, run with so few bits that a rounding the wrong way cannot hide.

tests/scalar/test_containment.py does this for the single operators, and tests the rest at its working precision.
"""

from contextlib import suppress
from fractions import Fraction
from itertools import product

import pytest
from reference import Generator, Tree, Unclear, build, floating, mp, numeral, seeds, value

from lemmacheck.checkers.kernel import Rejected, quadrature, reals, taylor
from lemmacheck.checkers.kernel.envelopes import Approach
from lemmacheck.checkers.kernel.evaluation import evaluate
from lemmacheck.checkers.kernel.intervals import Interval
from lemmacheck.checkers.kernel.taylor import Box, working_precision
from lemmacheck.claims.core.terms import PI, exp, lam, make, num, var
from lemmacheck.claims.lowering.values import stack

X = var("x")
SLACK = mp.mpf(10) ** -45
SHARES = [Fraction(text) for text in ("0", "2/7", "2/3", "1")]


@pytest.fixture(autouse=True, params=[4, 9])
def bits(request, monkeypatch):
    monkeypatch.setattr(taylor, "_BITS", request.param)
    return request.param


def end(ball):
    return mp.ldexp(*map(int, ball.man_exp())) if ball.is_finite() else mp.inf if ball > 0 else -mp.inf


def holds(interval, number, slack=SLACK):
    return end(interval.low) - slack <= floating(number) <= end(interval.high) + slack


def elementary_term(generator, names, depth=2):
    pick = generator.pick
    if not depth:
        return pick([*(Tree("var", (), name) for name in names * 2), numeral(pick(generator.NUMBERS))])
    a, b = elementary_term(generator, names, depth - 1), elementary_term(generator, names, pick([0, depth - 1]))
    return pick(
        [
            *(Tree(op, (a, b)) for op in ("add", "add", "mul", "mul", pick(["max", "min", "pow"]))),
            *(Tree(op, (a,)) for op in (pick(generator.UNARY), pick(generator.UNARY))),
            Tree("pow", (a, numeral(pick(generator.EXPONENTS)))),
            Tree("ite", (Tree("le", (b, numeral(1))), a, b)),
        ]
    )


def some_ends(generator):
    low = Fraction(generator.random.randint(-21, 21), 7)
    return low, low + Fraction(generator.pick(["1/50", "1/5", "1/3", "1"]))


def ground_terms(generator, bits):
    tree = elementary_term(generator, "", 3)
    enclosure = reals.enclosure(evaluate(build(tree)), bits)
    assert holds(enclosure, value(tree, {}))
    return enclosure.is_bounded


def spectral_norms(generator, bits):
    entries = [Fraction(text) for text in generator.NUMBERS]
    rows = [
        [generator.pick([PI, exp(-1), *map(num, entries)]) for _ in range(3)] for _ in range(generator.pick([2, 3]))
    ]
    norm = make("opnorm", num(len(rows)), num(3), stack([stack(row) for row in rows]).as_term())
    matrix = mp.matrix([[floating(value(entry, {})) for entry in row] for row in rows])
    enclosure = reals.enclosure(norm, bits)
    assert holds(enclosure, max(mp.svd_r(matrix, compute_uv=False)))
    return enclosure.is_bounded


def boxes(generator, _):
    names = generator.pick(["x", "xy"])
    term, ends = build(elementary_term(generator, names)), {name: some_ends(generator) for name in names}
    with working_precision():
        box = Box({var(name): Interval.between(*pair) for name, pair in ends.items()})
        plain, least = box.range(term), box.least(term)
    for shares in product(SHARES, repeat=len(names)):
        point = {name: low + (high - low) * s for (name, (low, high)), s in zip(ends.items(), shares, strict=True)}
        assert holds(plain, value(term, point)), point
        assert holds(Interval(least, plain.high), value(term, point)), point
    return plain.is_bounded


def envelopes(generator, _):
    term = build(elementary_term(generator, "x"))
    way = [Fraction(text) for text in generator.pick(["22/3", "-13/3", "1/7 0", "-1/11 0", "-1/5 1"]).split()]
    with working_precision():
        size, order = Approach(list(map(num, way))).envelope(lam([X], term))
    if not order.is_bounded:
        return False
    for y in map(Fraction, ("1", "2/3", "1/5", "1/1000")):
        found = floating(value(term, {"x": way[0] / y if len(way) == 1 else way[1] + way[0] * y}))
        corners = [end(c) * floating(y) ** end(a) for c in size for a in order]
        assert min(corners) - SLACK <= found <= max(corners) + SLACK, y
    return size.is_bounded


def integrals(generator, _):
    term, (low, high) = build(elementary_term(generator, "x")), some_ends(generator)
    if not (piece := quadrature.piece.__wrapped__(lam([X], term), num(low), num(high))).is_bounded:
        return False
    with mp.workdps(15):
        ends = [floating(low), floating(high)]
        area, error = mp.quad(lambda x: floating(value(term, {"x": x})), ends, error=True, maxdegree=3)
    assert error > 1e-12 or holds(piece, area, 1e-8)
    return error <= 1e-12


def tails(generator, _):
    """Of c x^-a, where the integral and the sum are known."""
    c, a = (Fraction(generator.pick(texts)) for texts in (["1/3", "-7/5", "11"], ["4/3", "2", "13/5", "7"]))
    start, function = generator.pick([1, 3, 7, 100]), lam([X], c * X**-a)
    area = floating(c) * mp.mpf(start) ** floating(1 - a) / floating(a - 1)
    assert holds(quadrature.piece.__wrapped__(function, num(start), None), area)
    rest = quadrature.remainder(function, start)
    assert holds(rest, floating(c) * mp.zeta(floating(a), start))
    return rest.is_bounded


CHECKS = {ground_terms: 200, spectral_norms: 15, boxes: 150, envelopes: 200, integrals: 40, tails: 20}


@pytest.mark.parametrize("check", CHECKS, ids=lambda check: check.__name__)
def test_the_enclosure_holds_the_value(check, bits):
    bounded = 0
    for seed in (cases := seeds(CHECKS[check])):
        try:
            with suppress(Unclear, Rejected):
                bounded += bool(check(Generator(seed), bits))
        except AssertionError as failure:
            failure.add_note(f"at seed {seed}")
            raise
    assert bounded >= len(cases) // 4
