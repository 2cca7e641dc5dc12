"""For each rule of inequalities and of quadrature: what it concludes, and what it must refuse."""

from fractions import Fraction

import pytest

from lemmacheck.checkers.kernel import Rejected
from lemmacheck.checkers.kernel.evaluation import decide
from lemmacheck.checkers.kernel.inequalities import ascent, ascent_from_limit, boxes, tail
from lemmacheck.checkers.kernel.quadrature import integral_bounds, integral_diverges, series_bounds, series_diverges
from lemmacheck.claims.core.signature import FUNCTION, INT
from lemmacheck.claims.core.terms import (
    ONE,
    PI,
    TRUE,
    ZERO,
    absolute,
    and_,
    between,
    conjuncts,
    disjuncts,
    eq,
    exp,
    floor,
    function,
    implies,
    ite,
    lam,
    le,
    log,
    lt,
    make,
    ne,
    not_,
    num,
    or_,
    sqrt,
    var,
)
from lemmacheck.claims.lowering.comprehensions import convergence

x, y, f = var("x"), var("y"), var("f", FUNCTION)
HALF, TWO, TEN = num(Fraction(1, 2)), num(2), num(10)
UNIT = [(x, [ZERO], [ONE])]
HALVED = [(0, HALF), (), ()]


def of(body):
    return lam([x], body)


def sin(angle):
    return make("sin", angle)


def test_boxes_conclude_the_formula_within_the_bounds():
    claim = lt(x - x**2, Fraction(1, 3))
    assert boxes(claim, UNIT, HALVED).formula is implies(between(0, x, 1), claim)
    assert boxes(le(sin(x), 1), [(x, [], [])], [()]).formula is le(sin(x), 1)


@pytest.mark.parametrize(
    "arguments",
    [
        (le(x, HALF), UNIT, HALVED),
        (lt(0, x), UNIT, [()]),
        (le(x, HALF), UNIT, HALVED[:2]),
        (le(x, 1), UNIT, []),
        (le(x, 1), UNIT, [(), ()]),
        (le(x, HALF), UNIT, [(0, TWO), (), ()]),
        (le(x, 1), UNIT, [(-1, HALF), (), ()]),
        (le(x, 1), UNIT, [(0, y), (), ()]),
        (le(x, 0), [(x, [ONE], [ZERO])], [()]),
        (le(x, 1), [(x, [ZERO], [])], [()]),
        (le(x, y), [(x, [ZERO], [y])], [()]),
        (le(x**2, 1), [(x**2, [ZERO], [ONE])], [()]),
        (le(0, x + y), UNIT, [()]),
        (le(0, f(x)), UNIT, [()]),
        (le(1, 1 / x), UNIT, [()]),
        (lt(log(x), 0), [(x, [ZERO], [HALF])], [()]),
        (le(floor(x), 0), UNIT, HALVED),
        (le(ite(lt(x, 1), 0, 1), 0), UNIT, HALVED),
        (le(HALF / 4, absolute(x - HALF)), UNIT, [()]),
        (ne(x, HALF), UNIT, HALVED),
        (eq(x, HALF), UNIT, HALVED),
        (or_(lt(x, HALF), lt(HALF, x)), UNIT, HALVED),
        (make("differentiable", of(TRUE), f, x), UNIT, [()]),
    ],
)
def test_boxes_refuse(arguments):
    with pytest.raises(Rejected):
        boxes(*arguments)


def test_a_tail_concludes_the_sign_on_its_way():
    assert tail(of(1 - x * exp(-x)), [TEN], y, "lt").formula is implies(le(10, y), lt(0, 1 - y * exp(-y)))
    near = and_(le(HALF, y), lt(y, 1))
    assert set(disjuncts(tail(of(-log(x)), [-HALF, ONE], y, "lt").formula)) == {*not_(near).args, lt(0, -log(y))}


@pytest.mark.parametrize(
    "arguments",
    [
        (of(1000 - log(x)), [TEN], x, "le"),
        (of(2 + log(x) - x ** Fraction(1, 100)), [TEN], x, "le"),
        (of(x**100 - exp(x)), [TEN], x, "le"),
        (of(x - 11), [TEN], x, "le"),
        (of(x), [-TEN], x, "le"),
        (of(x), [ZERO], x, "le"),
        (of(x), [y], x, "le"),
        (of(x), [ONE, y], x, "le"),
        (of(x + y), [TEN], x, "le"),
        (of(1 + sin(x)), [TEN], x, "lt"),
        (of(sin(x) - x), [HALF, ZERO], x, "le"),
        (of(num(-2) ** x), [TEN], x, "le"),
        (of(ite(lt(x, 10**9), 1, -1)), [TEN], x, "le"),
        (of(x), [TEN], x, "eq"),
        (lam([k := var("k", INT)], k), [TEN], x, "le"),
    ],
)
def test_tails_refuse(arguments):
    with pytest.raises(Rejected):
        tail(*arguments)


def test_an_ascent_concludes_an_order_under_its_premises():
    assert ascent(of(2 * x), ZERO, y, 1, "lt").formula is implies(lt(0, y), lt(0, 2 * y))
    assert ascent(of(-x), ZERO, y, -1, "le").formula is implies(lt(y, 0), le(0, -y))


@pytest.mark.parametrize(
    ("body", "start", "end"),
    [(-1 / x, ZERO, ONE), (log(x), ZERO, HALF), (x - floor(x), HALF, ONE), (ite(lt(0, x), x - 5, x), ZERO, ONE)],
)
def test_an_ascent_says_nothing_where_the_function_jumps_at_an_end(body, start, end):
    assert decide(le(of(body)(start), of(body)(end))) is False
    assert decide(ascent(of(body), start, end, 1, "le").formula) is True


@pytest.mark.parametrize(
    "arguments",
    [(of(x), ZERO, y, 0, "le"), (of(x), ZERO, y, 2, "le"), (of(x), ZERO, y, 1, "eq"), (x, ZERO, y, 1, "le")],
)
def test_ascents_refuse(arguments):
    with pytest.raises(Rejected):
        ascent(*arguments)


@pytest.mark.parametrize(
    ("body", "way", "limit"),
    [
        (-make("atan", x), [TEN], -(PI / 2)),
        (x * exp(-x), [TEN], ZERO),
        (exp(x * log(x)), [HALF**8, ZERO], ONE),
        (make("erf", x), [-TEN], -ONE),
    ],
)
def test_an_ascent_from_an_end_starts_at_the_limit(body, way, limit):
    assert le(limit, body) in disjuncts(ascent_from_limit(of(body), way, x, "le").formula)


@pytest.mark.parametrize(
    ("body", "way"),
    [
        (sin(x), [TEN]),
        (log(x), [HALF, ZERO]),
        (log(exp(-x)), [TEN]),
        (1 / x, [HALF, ZERO]),
        (floor(-x), [HALF, ZERO]),
        (x * (1 / x), [HALF, ZERO]),
        (ZERO**x, [HALF, ZERO]),
        (f(x), [HALF, ZERO]),
        (make("gamma", x), [HALF, ZERO]),
    ],
)
def test_limits_refuse(body, way):
    with pytest.raises(Rejected):
        ascent_from_limit(of(body), way, x, "le")


def encloses(theorem, number):
    low, high = (part for part in conjuncts(theorem.formula) if part.op == "le")
    return decide(between(low.args[0], number, high.args[1])) and high.args[1].data - low.args[0].data < Fraction(1, 4)


UNIT_SET, RAY = of(between(0, x, 1)), of(le(1, x))


def test_enclosures_hold_the_known_values():
    assert encloses(integral_bounds(UNIT_SET, of(exp(x)), []), exp(1) - 1)
    assert encloses(integral_bounds(UNIT_SET, of(1 / sqrt(x)), [HALF]), TWO)
    assert encloses(integral_bounds(of(TRUE), of(1 / (1 + x**2)), [num(k) / 4 for k in range(-40, 41)]), PI)
    assert encloses(series_bounds(of(1 / x**2), 1, 10), PI**2 / 6)
    assert encloses(series_bounds(of(TWO**-x), -1, 12), num(4))


@pytest.mark.parametrize(
    "arguments",
    [
        (UNIT_SET, of(1 / x), [HALF]),
        (of(between(-1, x, 1)), of(1 / x), [ZERO]),
        (RAY, of(1 / x), [TEN]),
        (RAY, of(sin(x) / x), [TEN]),
        (UNIT_SET, of(x), [TWO]),
        (UNIT_SET, of(x), [HALF, HALF / 2]),
        (UNIT_SET, of(x), [y]),
        (of(between(1, x, 0)), of(x), []),
        (of(between(0, x, y)), of(sin(x)), []),
        (of(and_(between(0, x, 1), le(x, HALF))), of(x), []),
        (of(or_(le(x, 0), le(1, x))), of(exp(-(x**2))), [ZERO]),
        (of(le(-1, x)), of(1 / x**2), []),
        (of(TRUE), of(exp(-(x**2))), []),
        (UNIT_SET, of(sin(f(x))), []),
        (UNIT_SET, of(sin(make("choice", lam([y], lt(x, y))))), []),
    ],
)
def test_integral_bounds_refuse(arguments):
    with pytest.raises(Rejected):
        integral_bounds(*arguments)


def test_divergence():
    assert not_(make("integrable", RAY, of(1 / x))) in conjuncts(integral_diverges(RAY, of(1 / x), [TEN]).formula)
    assert series_diverges(of(1 / x), ONE, 5).formula is not_(convergence(ONE, function([INT], lambda k: 1 / k)))


@pytest.mark.parametrize(
    ("rule", "arguments"),
    [
        (integral_diverges, (RAY, of(1 / x**2), [TEN])),
        (integral_diverges, (RAY, of(1 / x**2), [HALF, ZERO])),
        (integral_diverges, (UNIT_SET, of(x), [TEN])),
        (integral_diverges, (UNIT_SET, of(1 / sqrt(x)), [HALF, ZERO])),
        (integral_diverges, (UNIT_SET, of(ite(lt(x, 0), 1 / x, 0)), [-HALF, ZERO])),
        (integral_diverges, (RAY, of(1 / (x * log(x + 1) ** 2)), [TEN])),
        (series_bounds, (of(1 / x), 1, 100)),
        (series_bounds, (of(1 / x**2), 5, 2)),
        (series_bounds, (of(1 / x**2), -5, -2)),
        (series_bounds, (of(y / x**2), 1, 100)),
        (series_bounds, (of(1 / x**2), 1, 10**9)),
        (series_diverges, (of(1 / x**2), ONE, 10)),
        (series_diverges, (of(num(-1) ** x / x), ONE, 10)),
        (series_diverges, (of(exp(-x)), ONE, -10)),
    ],
)
def test_the_other_rules_refuse(rule, arguments):
    with pytest.raises(Rejected):
        rule(*arguments)
