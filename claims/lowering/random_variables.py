"""Random variables on one probability space, the interval (0, 1) with Lebesgue's measure, as constants by definition.

A point u of it is a seed, and a random variable is a function of the seed. `seed(u, k)` splits u into independent
uniform seeds, one for each integer k (Kallenberg, Foundations of Modern Probability, Lemma 3.21). Lebesgue's measure is
perfect, so t(X(u)) is measurable just if t agrees with a Borel function almost surely under the law of X.
"""

from collections.abc import Callable
from typing import Final

from lemmacheck.claims.core.constants import constant
from lemmacheck.claims.core.signature import BOOL, FUNCTION, INT, MATRIX, REAL, SEQUENCE, SET, Arrow
from lemmacheck.claims.core.terms import (
    ONE,
    TRUE,
    ZERO,
    Term,
    absolute,
    and_,
    eq,
    exists,
    floor,
    forall,
    fresh,
    function,
    implies,
    ite,
    lam,
    le,
    lt,
    make,
    sqrt,
)
from lemmacheck.claims.lowering.scalars import SCALARS
from lemmacheck.claims.lowering.values import everywhere, fold

SEEDS: Final = function([REAL], lambda u: and_(lt(0, u), lt(u, 1)))
_FUNCTIONAL: Final = Arrow(SEQUENCE, REAL)


@constant([FUNCTION], BOOL)
def random_variable(f: Term) -> Term:
    return make("measurable", SEEDS, f)


@constant([FUNCTION], BOOL)
def finite_mean(f: Term) -> Term:
    return make("integrable", SEEDS, f)


@constant([FUNCTION], REAL)
def expected(f: Term) -> Term:
    return make("integral", SEEDS, f)


@constant([SET], BOOL)
def almost_surely(holds: Term) -> Term:
    return make("almost_all", SEEDS, holds)


@constant([REAL, INT], REAL)
def seed(u: Term, k: Term) -> Term:
    """The binary digits of u at the odd multiples of a power of 2 that belongs to k alone."""
    step = 2 * absolute(k) - ite(lt(k, 0), 1, 0)

    def digit(j: Term) -> Term:
        scaled = (ONE + 1) ** ((ONE + 1) ** step * (2 * j - 1)) * u
        return (floor(scaled) - 2 * floor(scaled / 2)) / (ONE + 1) ** j

    return make("series", ONE, function([INT], digit))


# Each of these gives a named law from a uniform seed.


@constant([REAL], REAL)
def probit(u: Term) -> Term:
    """The quantile function of the standard normal law."""
    return ite(SEEDS(u), make("choice", function([REAL], lambda x: eq(SCALARS["normal_cdf"].meaning(x), u))), 0)


@constant([INT, SEQUENCE, REAL], INT)
def category(n: Term, p: Term, u: Term) -> Term:
    """The i in 1..n whose cell, of length p(i), holds u."""
    return 1 + make("sum", ONE, n - 1, function([INT], lambda k: ite(le(make("sum", ONE, k, p), u), 1, 0)))


@constant([REAL, REAL], INT)
def coin(p: Term, u: Term) -> Term:
    return category(ONE + 1, function([INT], lambda i: ite(le(i, 1), 1 - p, p)), u) - 1


@constant([REAL], INT)
def random_sign(u: Term) -> Term:
    return 2 * coin(ONE / 2, u) - 1


@constant([INT, REAL, INT], REAL)
def direction(d: Term, u: Term, i: Term) -> Term:
    """An entry of a standard normal vector over its length."""
    return probit(seed(u, i)) / sqrt(fold("sum", d, lambda j: probit(seed(u, j)) ** 2))


@constant([INT, MATRIX, REAL, INT], REAL)
def gaussian(d: Term, covariance: Term, u: Term, i: Term) -> Term:
    """An entry of R z, for a standard normal vector z and some R whose R R^T is the covariance."""
    r = fresh(MATRIX)
    is_root = everywhere((d, d), lambda a, b: eq(fold("sum", d, lambda k: r(a, k) * r(b, k)), covariance(a, b)))
    return fold("sum", d, lambda k: make("choice", lam([r], is_root))(i, k) * probit(seed(u, k)))


@constant([Arrow(SEQUENCE, BOOL), _FUNCTIONAL], BOOL)
def borel(domain: Term, f: Term) -> Term:
    """On the domain, f agrees with one of Baire's functions: those that repeated limits make of the polynomials."""
    holds, g, h, gs = (
        fresh(Arrow(_FUNCTIONAL, BOOL)),
        fresh(_FUNCTIONAL),
        fresh(_FUNCTIONAL),
        fresh(Arrow(INT, _FUNCTIONAL)),
    )
    x, c, eps, i, start = fresh(SEQUENCE), fresh(), fresh(), fresh(INT), fresh(INT)
    is_close = exists([start], forall([i], implies(le(start, i), lt(absolute(gs(i, x) - g(x)), eps))))
    is_limit = and_(forall([i], holds(gs(i))), forall([x, eps], implies(lt(ZERO, eps), is_close)))
    is_closed = and_(
        forall([c, i], and_(holds(lam([x], c)), holds(lam([x], x(i))))),
        forall(
            [g, h], implies(and_(holds(g), holds(h)), and_(holds(lam([x], g(x) + h(x))), holds(lam([x], g(x) * h(x)))))
        ),
        forall([g, gs], implies(is_limit, holds(g))),
    )
    is_baire = forall([holds], implies(is_closed, holds(g)))
    return exists([g], and_(is_baire, forall([x], implies(domain(x), eq(f(x), g(x))))))


def of_seed(notion: Callable[..., Term], u: Term, body: Term) -> Term:
    """One of the three propositions above, of a term in the seed. They are trivial for a term without it."""
    if u in body.free:
        return notion(lam([u], body))
    return body if notion is almost_surely else TRUE
