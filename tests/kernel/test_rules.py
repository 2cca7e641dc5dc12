"""For each general rule: calls that it must reject, and what it concludes from a few that it accepts."""

from fractions import Fraction

import pytest

from lemmacheck.checkers.kernel import Rejected, rules
from lemmacheck.checkers.kernel.theorem import RULES
from lemmacheck.claims.core.signature import BOOL, FUNCTION, INT, SEQUENCE
from lemmacheck.claims.core.terms import (
    FALSE,
    ONE,
    PI,
    ZERO,
    absolute,
    and_,
    between,
    bound,
    eq,
    exists,
    exp,
    floor,
    forall,
    iff,
    implies,
    ite,
    lam,
    le,
    log,
    lt,
    make,
    maximum,
    ne,
    not_,
    num,
    or_,
    sqrt,
    var,
)

x, y, n, k, p, q = var("x"), var("y"), var("n", INT), var("k", INT), var("p", BOOL), var("q", BOOL)
f, g, a = var("f", FUNCTION), var("g", FUNCTION), var("a", SEQUENCE)
HALF = num(Fraction(1, 2))
known = rules.premise


def total(body, index=k, high=n):
    return make("sum", ONE, high, lam([index], body))


def recursion(body):
    return make("fix", lam([f, x], body), data=0)


#: f(x) = f(x) + 1 has no solution, so its inner call must be cut off.
LOOP = recursion(f(x) + 1)
COUNT = recursion(ite(le(x, 0), 0, f(x - 1) + 1))

NOT_IDENTITIES = [
    (x / x, 1),
    (1 / (1 / x) * (1 / x), 1),
    (sqrt(x) ** 2, x),
    (sqrt(x**2), x),
    (sqrt(x * y), sqrt(x) * sqrt(y)),
    (sqrt(-x), -sqrt(x)),
    ((x**3) ** Fraction(1, 3), x),
    (x**y * x, x ** (y + 1)),
    (ZERO**x, 0),
    (exp(log(x)), x),
    (log(x * y), log(x) + log(y)),
    (log(x**2), 2 * log(x)),
    (log(2 * x), log(2) + log(x)),
    (x**y, exp(y * log(x))),
    (floor(x + y), floor(x) + floor(y)),
    (floor(n / 2), n / 2),
    (floor(-x), -floor(x)),
    (absolute(x + y), absolute(x) + absolute(y)),
    (make("gamma", x + 1), x * make("gamma", x)),
    (make("atan", num(2)), PI / 2),
    (total(ONE), n),
    (total(a(k), high=n + 1), total(a(k)) + a(n + 1)),
    (total(a(k) * k), total(a(k)) * k),
    (total(a(k) ** 2), total(a(k)) ** 2),
    (make("largest", ONE, n, lam([k], x)), x),
    (make("series", ONE, lam([k], 2 * a(k))), 2 * make("series", ONE, a)),
]
IDENTITIES = [
    ((x + y) ** 2, x**2 + 2 * x * y + y**2),
    (exp(x + y), exp(x) * exp(y)),
    (log(exp(x)), x),
    (absolute(-2 * x) ** 2, 4 * x**2),
    (maximum(x, y), maximum(y, x)),
    (floor(x + n), floor(x) + n),
    (total(x * a(k) + k), x * total(a(k)) + total(k)),
    (make("sin", x + PI), -make("sin", x)),
]

REJECTED = {
    rules.tautology: [
        (FALSE, []),
        (p, []),
        (p, [known(or_(p, q))]),
        (p, [known(implies(p, q)), known(q)]),
        (lt(0, x), [known(le(0, x))]),
        (le(1, x), [known(lt(0, x))]),
        (le(1, n), [known(le(0, 2 * n))]),
        (le(0, x), [known(le(0, -2 * x))]),
        (le(0, x), [known(le(0, x * y))]),
        (forall([x], le(0, f(x))), [known(le(0, f(x)))]),
        (forall([x], le(0, f(x))), [known(forall([n], le(0, f(n))))]),
        (x, []),
        *((eq(*sides), []) for sides in NOT_IDENTITIES),
    ],
    rules.substitution: [
        (known(le(n, n * n)), [n], [HALF]),
        (known(le(n, n * n)), [n], [x]),
        (known(le(0, x * x)), [x * x], [y]),
        (known(le(0, x * x)), [x], [p]),
        (known(le(0, f(x))), [f], [a]),
        (known(forall([y], le(x, f(y)))), [x], [bound(0, "real")]),
    ],
    rules.instance: [
        (exists([x], lt(0, x)), ONE),
        (forall([n], le(n, n * n)), HALF),
        (forall([x], le(0, f(x))), p),
        (forall([x], le(0, f(x))), bound(0, "real")),
        (le(0, x), ONE),
    ],
    rules.choice: [(forall([x], lt(0, x)),), (lt(0, x),), (lam([x], lt(0, x)),)],
    rules.generalisation: [
        (known(implies(lt(1, x), lt(0, x))), forall([y], lt(0, y)), x),
        (known(lt(x, x + 1)), forall([y], lt(y, x + 1)), x),
        (known(le(n, n * n)), forall([x], le(x, x * x)), n),
        (known(le(0, x * x)), forall([y], le(0, y)), x * x),
        (known(le(0, x * x)), exists([y], le(0, y * y)), x),
        (known(le(0, x * x)), forall([y], le(0, y)), x),
    ],
    rules.congruence: [
        (f, x, y),
        (lam([n], a(n)), x, y),
        (lam([x], x + 1), p, q),
        (lam([f], f(0)), f, a),
    ],
    rules.unfolding: [(x,), (f(x),), (maximum(x, y),), (COUNT,), (lam([x], absolute(x)),)],
    rules.sign: [
        (term,)
        for term in (x, x**3, 1 / x, x * y, x**y, x**2 - y**2, log(x**2), log(HALF), floor(x), total(a(k)), -PI, p)
    ],
    rules.combination: [
        ([le(0, x), le(x, 0)], [(ONE, [0]), (ONE, [1])]),
        ([lt(0, x), lt(0, 2 * x)], [(num(2), [0]), (num(-1), [1])]),
        ([lt(0, x), lt(x, 1)], [(ONE, [0]), (ONE, [1])]),
        ([lt(0, x)], []),
        ([lt(0, x)], [(ZERO, [0])]),
        ([lt(0, x), le(x * y**2, 0)], [(y**2, [0]), (ONE, [1])]),
        ([lt(0, x), lt(x * y, 0)], [(y, [0]), (ONE, [1])]),
        ([lt(0, x), le(0, y), le(x * y, 0)], [(ONE, [0, 1]), (ONE, [2])]),
        ([lt(0, x), eq(0, y)], [(ONE, [0, 1]), (-x, [1])]),
        ([ne(0, x), le(x, 0)], [(ONE, [0]), (ONE, [1])]),
        ([p], [(ONE, [0])]),
        ([not_(p)], [(ONE, [0])]),
    ],
    rules.evaluation: [
        (formula,)
        for formula in (
            FALSE,
            p,
            le(0, x),
            ONE,
            lt(PI, Fraction(314159, 100000)),
            lt(2, sqrt(2) ** 2),
            ne(2, sqrt(2) ** 2),
            eq(exp(-(10**6)), 0),
            eq(exp(PI * sqrt(163)), 262537412640768744),
            eq(sqrt(10**400 + 1), 10**200),
            eq(sqrt(3 - PI) ** 2, 3 - PI),
            eq(exp(log(3 - PI)), 3 - PI),
            eq((1 / (sqrt(2) ** 2 - 2)) * (sqrt(2) ** 2 - 2), 1),
            forall([n], le(0, n + 100)),
            forall([x], implies(between(0, x, 1), le(x, x * x))),
            forall([x, y], le(0, x * y)),
            forall([x], le(0, x * x + x)),
            exists([n], and_(lt(0, n), lt(n, 1))),
            eq(make("sup", lam([x], FALSE)), 0),
            eq(make("sup", lam([x], or_(eq(x, 1), lt(x, 2)))), 1),
            eq(make("inverse", ONE, lam([n, k], ZERO), ONE, ONE), 0),
            eq(make("choice", lam([x], lt(0, x))), 1),
            eq(make("theory", data=("unknown", INT)), 0),
        )
    ],
    rules.solver: [(x, []), (le(0, bound(0, "real")), [])],
    rules.fact: [("no_such_fact",), ("../facts",)],
    rules.premise: [(x,), (lam([x], p),)],
}

CONCLUSIONS = [
    (rules.tautology, (q, [known(p), known(implies(p, q))]), q),
    (rules.tautology, (le(1, n), [known(lt(0, 2 * n))]), le(1, n)),
    *((rules.tautology, (eq(*sides), []), eq(*sides)) for sides in IDENTITIES),
    (rules.substitution, (known(lt(x, y)), [x, y], [y, n]), lt(y, n)),
    (rules.substitution, (known(exists([y], lt(x, y))), [x], [y]), exists([x], lt(y, x))),
    (rules.instance, (forall([x], lt(0, f(x))), n), implies(forall([x], lt(0, f(x))), lt(0, f(n)))),
    (
        rules.choice,
        (exists([x], lt(0, x)),),
        implies(exists([x], lt(0, x)), lt(0, make("choice", lam([x], lt(0, x))))),
    ),
    (rules.generalisation, (known(or_(p, lt(0, f(x)))), forall([y], lt(0, f(y))), x), or_(p, forall([y], lt(0, f(y))))),
    (rules.congruence, (lam([x], lt(0, x)), x, y), implies(eq(x, y), iff(lt(0, x), lt(0, y)))),
    (rules.congruence, (lam([f], f(0)), f, g), implies(forall([x], eq(f(x), g(x))), eq(f(0), g(0)))),
    (rules.unfolding, (ite(p, x, y),), and_(implies(p, eq(ite(p, x, y), x)), or_(p, eq(ite(p, x, y), y)))),
    (rules.unfolding, (COUNT(2),), eq(COUNT(2), COUNT(1) + 1)),
    (rules.unfolding, (COUNT(HALF),), eq(COUNT(HALF), 1)),
    (rules.unfolding, (LOOP(3),), eq(LOOP(3), 1)),
    (rules.sign, (x**2 + exp(y),), lt(0, x**2 + exp(y))),
    (rules.sign, (x**-2,), le(0, x**-2)),
    (rules.sign, (total(exp(a(k))),), le(0, total(exp(a(k))))),
    (rules.combination, ([lt(x**2 + y**2, 2 * x * y)], [(ONE, [0]), ((x - y) ** 2, [])]), le(2 * x * y, x**2 + y**2)),
    (rules.combination, ([ne(0, x), eq(0, x)], [(ONE, [0]), (-x, [1])]), or_(eq(0, x), ne(0, x))),
    (rules.evaluation, (eq(LOOP(3) + COUNT(3), 4),), eq(LOOP(3) + COUNT(3), 4)),
    (rules.evaluation, (or_(p, lt(3, PI)),), or_(p, lt(3, PI))),
]


@pytest.mark.parametrize(
    ("rule", "arguments"),
    [pytest.param(rule, call, id=rule.__name__) for rule, calls in REJECTED.items() for call in calls],
)
def test_rejected(rule, arguments):
    with pytest.raises(Rejected):
        rule(*arguments)


@pytest.mark.parametrize(("rule", "arguments", "conclusion"), CONCLUSIONS)
def test_accepted(rule, arguments, conclusion):
    assert rule(*arguments).formula is conclusion


def test_every_general_rule_has_a_table():
    assert {rule for rule in RULES.values() if rule.__module__ == rules.__name__} == set(REJECTED)
