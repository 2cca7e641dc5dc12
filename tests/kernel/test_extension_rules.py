"""For each rule of an extension: a call that it accepts, and beside it some that it must reject.

The folder of each theory tests its rules at length. Here no rule may be missing.
"""

from fractions import Fraction

import pytest

from lemmacheck.checkers.kernel import Rejected, rules
from lemmacheck.checkers.kernel.extensions import EXTENSION_OF, rule_named
from lemmacheck.checkers.kernel.piecewise import SCALE
from lemmacheck.claims.core.signature import BOOL, FUNCTION, INT, MATRIX, SEQUENCE
from lemmacheck.claims.core.terms import (
    ONE,
    PI,
    TRUE,
    ZERO,
    absolute,
    and_,
    between,
    eq,
    exists,
    exp,
    floor,
    forall,
    ite,
    lam,
    le,
    log,
    lt,
    make,
    maximum,
    num,
    or_,
    sqrt,
    var,
)
from lemmacheck.claims.lowering.random_variables import borel, category, gaussian, random_variable, seed
from lemmacheck.claims.theories.graphs import RELATION

x, y, n, i, j, p = var("x"), var("y"), var("n", INT), var("i", INT), var("j", INT), var("p", BOOL)
f, v, M, A = var("f", FUNCTION), var("v", SEQUENCE), var("M", MATRIX), var("A", RELATION)
#: Of a whole sequence, so it need not be measurable however tame the entries are.
F = var("F", lam([v], x).sort)
TWO, HALF = num(2), num(Fraction(1, 2))
LINE, UNIT, RAY = lam([x], TRUE), lam([x], between(0, x, 1)), lam([x], le(1, x))
DIAGONAL = make("rank", TWO, TWO, lam([i, j], ite(eq(i, j), x, 0)))
CONSTANT = make("rank", TWO, TWO, lam([i, j], x))
CONFLICT = [("conflict", (("margin", 0, SCALE), ("margin", 1, SCALE)))]


def of_x(body):
    return lam([x], body)


def is_borel(body):
    return (borel(lam([v], TRUE), lam([v], body)),)


def total(body, high=n):
    return make("sum", ONE, high, lam([i], body))


CALLS = {
    "measurability": [(make("measurable", LINE, f),), (make("integrable", LINE, of_x(ONE)),)],
    "continuous_at": [(LINE, f, [x]), (LINE, f, []), (LINE, v, [ONE]), (LINE, of_x(x), [p])],
    "continuous_at_array": [(F, v, [n]), (F, v, []), (F, v, [HALF]), (F, v, [n, n]), (lam([v], v(1)), f, [n])],
    "differentiation": [(LINE, f, x), (LINE, v, n), (f, f, x), (LINE, of_x(x), p)],
    "taylor_remainder": [(f, x, 1), (f, x, 0), (f, x, -1), (v, n, 1), (f, p, 1)],
    "coordinates": [(make("integral", LINE, f),), (make("series", ONE, v),), (make("deriv", LINE, f, x),)],
    "boxes": [
        (le(0, x), [(x, [ZERO], [ONE])], [(0, HALF), (), ()]),
        (lt(0, x), [(x, [ZERO], [ONE])], [(0, HALF), (), ()]),
        (le(x, HALF), [(x, [ZERO], [ONE])], [(0, HALF), ()]),
        (le(1, 1 / x), [(x, [ZERO], [ONE])], [()]),
        (lt(log(x), 0), [(x, [ZERO], [HALF])], [()]),
        (le(0, x * y), [(x, [ZERO], [ONE])], [()]),
        (le(0, x * x), [(x * x, [ZERO], [ONE])], [()]),
    ],
    "tail": [
        (of_x(x - 1), [TWO], x, "lt"),
        (of_x(x - 2), [TWO], x, "lt"),
        (of_x(x - 1), [-TWO], x, "le"),
        (of_x(x - y), [TWO], x, "le"),
        (of_x(ONE), [ZERO], x, "le"),
        (of_x(ONE), [exp(y)], x, "le"),
    ],
    "ascent": [(f, x, y, 1, "le"), (f, x, y, 0, "le"), (f, x, y, 1, "eq"), (v, i, j, 1, "le")],
    "ascent_from_limit": [
        (of_x(1 / x), [ONE], x, "le"),
        (of_x(1 / x), [ONE, ZERO], x, "le"),
        (of_x(floor(-x)), [ONE, ZERO], x, "le"),
        (of_x(make("sin", x)), [ONE], x, "le"),
    ],
    "branching": [
        ([le(1, x + y), le(x + y, 0)], CONFLICT),
        ([le(0, x + y), le(x + y, 0)], CONFLICT),
        ([le(1, x + y), le(0, x + y)], [("conflict", (("margin", 0, SCALE), ("margin", 1, -SCALE)))]),
        ([le(1, x + y), le(x + y, 0)], [("split", 1, 0), *CONFLICT]),
    ],
    "every_cell": [
        ([lt(maximum(x, ZERO), x)],),
        ([le(maximum(x, ZERO), x)],),
        ([lt(x, 0), lt(0, ite(lt(x, 0), 1, x))],),
        ([eq(sqrt(2) * x, sqrt(8)), between(0, x, 2)],),
        ([p],),
    ],
    "integral_bounds": [
        (UNIT, of_x(1 / sqrt(x)), []),
        (UNIT, of_x(1 / x), []),
        (RAY, of_x(1 / x), []),
        (UNIT, of_x(x), [TWO]),
        (UNIT, of_x(make("sin", f(x))), []),
        (UNIT, of_x(make("sin", make("choice", lam([y], lt(x, y))))), []),
        (of_x(between(1, x, 0)), of_x(x), []),
    ],
    "integral_diverges": [
        (RAY, of_x(1 / x), [ONE]),
        (RAY, of_x(1 / x**2), [ONE]),
        (UNIT, of_x(ONE), [ONE]),
        (RAY, of_x(1 / x**2), [ONE, ZERO]),
    ],
    "series_bounds": [(of_x(1 / x**2), 1, 2), (of_x(1 / x), 1, 2), (of_x(1 / x**2), 3, 2), (of_x(1 / x**2), -2, -1)],
    "series_diverges": [
        (of_x(1 / x), ONE, 1),
        (of_x(1 / x**2), ONE, 1),
        (of_x(make("cos", PI * x) / x), ONE, 1),
        (of_x(y / x), ONE, 1),
        (of_x(ite(lt(x, 0), 1, 0)), ONE, -1),
    ],
    "borel_operations": [(f,), (v,), (LINE,)],
    "borel_formula": [
        is_borel(total(exp(v(i))) + v(floor(v(1)))),
        (random_variable(f),),
        is_borel(F(v)),
        is_borel(f(v(1))),
        is_borel(F(lam([i], floor(v(i))))),
        is_borel(F(lam([i], ite(le(1, i), floor(v(i)), 0)))),
        is_borel(F(lam([i], ite(between(1, i, floor(v(1))), v(i), 0)))),
        is_borel(ite(exists([y], eq(f(y), v(1))), 1, 0)),
        is_borel(make("choice", lam([y], lt(v(1), y)))),
        is_borel(gaussian(ONE, lam([i, j], v(1)), v(2), ONE)),
        is_borel(category(n, lam([i], f(v(i))), v(1))),
        is_borel(make("det", ZERO, lam([i, j], v(1)))),
    ],
    "generic_rank": [(CONSTANT,), (make("rank", n, n, M),), (make("opnorm", TWO, TWO, M),)],
    "null_vectors": [(CONSTANT, [[ONE, -ONE]]), (DIAGONAL, [[ONE, -ONE]]), (CONSTANT, [[ONE, -ONE, ONE]])],
    "minors": [(DIAGONAL, 2), (DIAGONAL, 0), (make("rank", ZERO, TWO, M), 1)],
    "writing_out": [(le(0, total(v(i), TWO)),), (total(v(i), TWO),)],
    "graph_cases": [
        (or_(A(1, 2), lt(ite(A(1, 2), 1, 0), 1)), [A], [2]),
        (A(1, 2), [A], [2]),
        (TRUE, [A, A], [2, 2]),
        (TRUE, [M], [2]),
        (TRUE, [A], [0]),
    ],
}

#: These rules put what they cannot see into a condition. Each claim is false, so it must not come free.
UNEARNED = [
    ("measurability", (claim := make("measurable", LINE, of_x(exp(f(x)))),), claim),
    ("measurability", (claim := make("measurable", of_x(lt(0, f(x))), of_x(x)),), claim),
    ("measurability", (claim := make("measurable", LINE, of_x(F(lam([i], floor(i * x))))),), claim),
    ("borel_operations", (body := of_x(F(lam([i], floor(2 * seed(x, i))))),), random_variable(body)),
    ("borel_operations", (body := of_x(ite(and_(p, lt(0, f(x))), 1, 0)),), random_variable(body)),
    ("differentiation", (LINE, of_x(absolute(x)), ZERO), make("differentiable", LINE, of_x(absolute(x)), ZERO)),
    ("ascent", (of_x(-1 / x), -ONE, ONE, 1, "le"), le(1, -1)),
    ("writing_out", (claim := forall([i], between(1, i, 2)),), claim),
    ("graph_cases", (claim := or_(A(2, 1), A(1, 3)), [A], [2]), claim),
]


def test_no_rule_is_missing():
    assert CALLS.keys() == EXTENSION_OF.keys()
    assert all(len(calls) > 1 for calls in CALLS.values())


@pytest.mark.parametrize("name", CALLS)
def test_accepted(name):
    assert rule_named(name)(*CALLS[name][0]).rule == name


@pytest.mark.parametrize(("name", "call"), [(name, call) for name, (_, *calls) in CALLS.items() for call in calls])
def test_rejected(name, call):
    with pytest.raises(Rejected):
        rule_named(name)(*call)


@pytest.mark.parametrize(("name", "call", "claim"), UNEARNED)
def test_a_false_claim_keeps_its_condition(name, call, claim):
    theorem = rule_named(name)(*call)
    with pytest.raises(Rejected):
        rules.tautology(claim, [theorem])
