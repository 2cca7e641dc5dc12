"""Each method of probability on a true claim and on a false one close to it. The library's lemmas replay elsewhere."""

import pytest
from engine_tools import is_proved, problem_of

from lemmacheck.checkers.kernel.random_variables import borel_operations
from lemmacheck.claims.core.signature import FUNCTION, INT, REAL, SEQUENCE, Arrow
from lemmacheck.claims.core.terms import (
    ONE,
    TRUE,
    and_,
    between,
    disjuncts,
    exists,
    exp,
    forall,
    function,
    implies,
    ite,
    lam,
    le,
    log,
    make,
    not_,
    or_,
    var,
)
from lemmacheck.claims.lowering.random_variables import expected, probit, random_sign, random_variable, seed

DEFINITIONS = "def avg(mu) = expectation(x for x ~ mu)\ndef gauss(d) = iid(normal(0, 1), d)"
SQUARE = "mu in laws(real); assume expectation(x^2 for x ~ mu) < inf"

#: The givens, a conclusion with a gap, and what makes it true and false.
CASES = {
    "independence": (
        f"n in size; {SQUARE}",
        "variance(sum(x) for x ~ iid(mu, n)) = {} * variance(x for x ~ mu)",
        "n",
        "n^2",
    ),
    "integrability": (
        "mu in laws(real); assume expectation(abs(x) for x ~ mu) < inf",
        "expectation({} for x ~ mu) < inf",
        "relu(x)",
        "x^2",
    ),
    "projection": (
        "d in size; x in real^d",
        "expectation(relu(dot(w, x))^2 for w ~ gauss(d)) = norm(x)^2 / {}",
        "2",
        "4",
    ),
    "same law": (
        "a, b in (0, inf)",
        "law(x - y for x ~ normal(0, a) for y ~ normal(0, b)) = normal(0, {})",
        "a + b",
        "a * b",
    ),
    "dependent draws": ("p in real", "prob(b = 1 for q ~ uniform(0, 1) for b ~ bernoulli(q)) = {}", "1/2", "1/3"),
    "Chebyshev": (
        f"t in (0, inf); {SQUARE}",
        "prob(abs(x) >= t for x ~ mu) <= expectation(x^2 for x ~ mu) / {}",
        "t^2",
        "t^3",
    ),
    "Hoeffding": (
        "n in size; t in (0, inf)",
        "prob(sum(s) >= t for s in {{-1, 1}}^n) <= exp(-t^2 / {})",
        "(2 * n)",
        "n",
    ),
    "Jensen": (SQUARE, "avg(mu)^2 <= expectation(x^2 for x ~ mu) / {}", "1", "2"),
    "Borel": ("n in size; f in real -> real", "(x => {}) is borel on real^n", "floor(max(x))", "f(x[1])"),
    "a divisor": ("mu in laws([1, 2])", "avg(mu) != {}", "0", "3/2"),
    "some draw": ("n in size; v in real^n", "exists s in {{-1, 1}}^n: dot(s, v)^2 <= norm(v)^2 / {}", "1", "2"),
}


@pytest.mark.parametrize("method", CASES)
def test_the_true_claim_is_proved_and_the_false_one_is_not(method):
    given, show, true, false = CASES[method]
    assert is_proved(problem_of(given, show.format(true), DEFINITIONS), 30)
    assert not is_proved(problem_of(given, show.format(false), DEFINITIONS), 0.1)


U, N, INDEX = var("u"), var("n", INT), var("i", INT)
F, G, H = var("f", FUNCTION), var("g", Arrow(INT, FUNCTION)), var("h", Arrow(SEQUENCE, REAL))


def needs(term):
    """What the kernel asks before it takes the term for a random variable."""
    claim = random_variable(lam([U], term))
    cases = disjuncts(borel_operations(lam([U], term)).formula)
    return not_(or_(*(case for case in cases if case is not claim)))


def padded(entry):
    return function([INT], lambda i: ite(between(1, i, N), entry(i), 0))


@pytest.mark.parametrize(
    "term",
    [
        log(probit(U)) / U,
        make("largest", ONE, N, function([INT], lambda i: exp(seed(U, i)))),
        H(padded(lambda i: random_sign(seed(U, i)))),
    ],
)
def test_borel_operations_need_nothing(term):
    assert needs(term) is TRUE


def test_unknown_parts_are_asked_to_be_measurable_within_their_range():
    total = make("sum", ONE, N, function([INT], lambda i: G(i, U) * F(U)))
    each = and_(random_variable(lam([U], G(INDEX, U))), random_variable(lam([U], F(U))))
    assert needs(total) is forall([INDEX], implies(between(1, INDEX, N), each))


@pytest.mark.parametrize(
    "term",
    [
        F(U),
        F(probit(U)),
        H(padded(lambda i: seed(U, i))),
        # Infinitely many signs tell the seed apart, and so do the truths of uncountably many comparisons.
        H(function([INT], lambda i: random_sign(seed(U, i)))),
        ite(exists([x := var("x")], and_(le(x, U), le(U, F(x)))), 1, 0),
        make("choice", function([REAL], lambda x: le(U, x))),
        expected(function([REAL], lambda v: U * v)),
    ],
)
def test_the_kernel_does_not_take_apart_what_may_not_be_measurable(term):
    assert needs(term) is random_variable(lam([U], term))
