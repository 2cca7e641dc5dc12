"""The kernel's rules about elementary functions: what they demand, and what they refuse."""

import pytest

from lemmacheck.checkers.kernel import Rejected, analysis
from lemmacheck.checkers.kernel.evaluation import decide
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.claims.core.signature import FUNCTION, INT, SET
from lemmacheck.claims.core.terms import (
    ONE,
    TRUE,
    ZERO,
    absolute,
    between,
    eq,
    exists,
    exp,
    floor,
    ite,
    lam,
    le,
    log,
    lt,
    make,
    num,
    sqrt,
    var,
)

x, y, k, f, wild = var("x"), var("y"), var("k", INT), var("f", FUNCTION), var("wild", SET)
LINE, UNIT = lam([x], TRUE), lam([x], between(0, x, 1))


def says_nothing(theorem):
    """Whether its premise is false."""
    return decide(theorem.formula) is True and theorem.formula.op in ("and", "or")


@pytest.mark.parametrize("body", [1 / x, floor(x) * log(x), ite(lt(x, y), exp(x), 0), f(y) * x, f(floor(x))])
def test_elementary_functions_are_measurable(body):
    claim = make("measurable", UNIT, lam([x], body))
    assert analysis.measurability(claim).formula is claim


@pytest.mark.parametrize(
    ("region", "body"),
    [
        (UNIT, f(x)),
        (UNIT, exp(f(x))),
        (UNIT, ite(wild(x), 1, 0)),
        (lam([x], wild(x)), ONE),
        (lam([x], wild(x)), x),
        (UNIT, ite(exists([y], lt(f(y), x)), 1, 0)),
        (UNIT, make("sum", ONE, num(100), lam([k], f(x + k)))),
        (UNIT, make("series", ONE, lam([k], x**k))),
        (UNIT, make("choice", lam([y], lt(x, y)))),
        (UNIT, make("deriv", LINE, f, x)),
    ],
)
def test_other_functions_are_not_called_measurable(region, body):
    claim = make("measurable", region, lam([x], body))
    assert analysis.measurability(claim).formula is not claim


def test_measurability_is_only_about_measurability():
    with pytest.raises(Rejected):
        analysis.measurability(make("integrable", LINE, lam([x], x)))


BROKEN_AT_ZERO = [
    1 / x,
    log(x),
    floor(x),
    ite(lt(x, 0), 0, 1),
    ite(eq(x, 0), 1, x),
    x**x,
    ZERO**x,
    f(x),
    make("gamma", x),
]


@pytest.mark.parametrize("body", BROKEN_AT_ZERO)
def test_no_continuity_at_a_break(body):
    assert says_nothing(analysis.continuous_at(LINE, lam([x], body), [ZERO]))


@pytest.mark.parametrize("body", [absolute(x), sqrt(x), ite(le(x, 0), exp(x) - 1, x), floor(x + num(1) / 2)])
def test_continuity_at_a_kink(body):
    assert decide(lam([x], analysis.continuous_where(body, [x]))(ZERO)) is True


@pytest.mark.parametrize("body", [*BROKEN_AT_ZERO, absolute(x), sqrt(x), ite(le(x, 0), 0, x)])
def test_no_derivative_and_no_expansion_at_a_kink(body):
    assert says_nothing(analysis.differentiation(LINE, lam([x], body), ZERO))
    assert says_nothing(analysis.taylor_remainder(lam([x], body), ZERO, 2))


def test_no_derivative_outside_the_set_or_at_an_isolated_point():
    assert says_nothing(analysis.differentiation(UNIT, lam([x], x), num(2)))
    isolated = analysis.differentiation(lam([x], eq(x, 0)), lam([x], x), ZERO).formula
    assert isolated.op == "or"
    assert isolated.args[0].op == "exists"


def test_taylor_coefficients():
    coefficients, smooth = analysis.taylor_coefficients(lam([x], log(x)), ONE, 4)
    assert [str(normal(c)) for c in coefficients] == ["0", "1", "-1/2", "1/3"]
    assert decide(smooth) is True


@pytest.mark.parametrize(
    ("function", "centre", "order"),
    [(UNIT, ZERO, 1), (f, TRUE, 1), (x, ZERO, 1), (f, ZERO, 0), (f, ZERO, -1), (f, ZERO, 10**6), (f, ZERO, "2")],
)
def test_taylor_rejects_damaged_arguments(function, centre, order):
    with pytest.raises(Rejected):
        analysis.taylor_remainder(function, centre, order)


@pytest.mark.parametrize(("function", "point"), [(f, []), (f, [ZERO, ZERO]), (UNIT, [ZERO]), (f, [TRUE])])
def test_continuity_rejects_damaged_arguments(function, point):
    with pytest.raises(Rejected):
        analysis.continuous_at(LINE, function, point)
