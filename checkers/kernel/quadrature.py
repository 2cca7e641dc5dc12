"""The rules that enclose one integral over an interval, or one series, of an elementary function with no parameters."""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import pairwise
from typing import Final

from flint import arb

from lemmacheck.checkers.kernel.envelopes import Approach, Envelope
from lemmacheck.checkers.kernel.evaluation import decide
from lemmacheck.checkers.kernel.intervals import EVERYTHING, Interval, to_fraction
from lemmacheck.checkers.kernel.taylor import ELEMENTARY, ORDER, Box, NotSmooth, working_precision
from lemmacheck.checkers.kernel.theorem import need, rule
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import (
    Term,
    and_,
    between,
    conjuncts,
    fresh,
    function,
    le,
    lt,
    make,
    not_,
    num,
    plain,
    subterms,
)
from lemmacheck.claims.lowering.comprehensions import convergence

_BOREL: Final = ELEMENTARY | {"var", "ite", "le", "lt", "eq", "and", "or", "not"}
_MAX_SUMMANDS: Final = 200_000
#: Bounds stay within this many binary digits of the point, so that they can be written out.
_DIGITS: Final = 1000


def _bounded(value: Term, enclosure: Interval) -> Term:
    low, high = enclosure.plus(Interval.between(Fraction(-1, 2**_DIGITS), Fraction(1, 2**_DIGITS)))
    need(bool(low > -(2**_DIGITS) and high < 2**_DIGITS), "the enclosure is not bounded")
    return between(to_fraction(low), value, to_fraction(high))


# Integrals


def interval_of(domain: Term) -> tuple[Term | None, Term | None]:
    """The ends of a set that is written as at most one constant bound on each side. None is infinite."""
    x = fresh()
    bounds = conjuncts(domain(x))
    lows = [bound.args[0] for bound in bounds if bound.op in ("le", "lt") and bound.args[1] is x]
    highs = [bound.args[1] for bound in bounds if bound.op in ("le", "lt") and bound.args[0] is x]
    need(len(lows) <= 1 >= len(highs) and len(lows) + len(highs) == len(bounds), "the set is not an interval")
    need(not any(end.free for end in (*lows, *highs)), "an end of the interval is not constant")
    return next(iter(lows), None), next(iter(highs), None)


def _density(integrand: Term, way: Sequence[Term]) -> Envelope:
    """The integrand on the way to an end, times the change of variable to y."""
    approach = Approach(way)
    stretch = Envelope(Box({}).range(approach.reach).abs(), Interval.of(0 if approach.point else -2))
    return approach.envelope(integrand).times(stretch)


def _by_envelope(integrand: Term, way: Sequence[Term]) -> Interval:
    size, order = _density(integrand, way)
    return size.times(order.plus(Interval.of(1)).reciprocal()) if order.low > -1 else EVERYTHING


def _by_taylor(box: Box, body: Term, x: Term, low: Interval, high: Interval) -> Interval:
    try:
        at_centre, all_over, centre = box.expansion(body, x)
    except NotSmooth:
        return EVERYTHING
    left, right = low.ball() - centre, high.ball() - centre
    terms = (c * (right**k - left**k) / k for k, c in enumerate([*at_centre[:ORDER], all_over[ORDER]], 1))
    return Interval.around(sum(terms, arb(0)))


@lru_cache(maxsize=100_000)
def piece(integrand: Term, low: Term | None, high: Term | None) -> Interval:
    """The integral of a measurable function from low to high. If that is bounded, the function is integrable there."""
    with working_precision():
        if low is None or high is None:
            start = low or high
            outward = start is not None and decide(lt(0, start) if high is None else lt(start, 0))
            return _by_envelope(integrand, [start]) if start and outward else EVERYTHING
        need(decide(lt(low, high)) is True, "the cuts do not increase")
        x, ends = fresh(), (Box({}).range(low), Box({}).range(high))
        box, body = Box({x: Interval.hull(*ends)}), integrand(x)
        found = box.range(body).times(Box({}).range(high - low)).within(*_by_taylor(box, body, x, *ends))
        for end, other in ((low, high), (high, low)):
            if not found.is_bounded:
                found = _by_envelope(integrand, [other - end, end])
        return found


def _measurable(domain: Term, integrand: Term) -> Term:
    x = fresh()
    need(not integrand.free, "the integrand has parameters")
    need(all(part.op in _BOREL for part in subterms(plain(integrand(x))) if part.free), "not an elementary function")
    return make("measurable", domain, integrand)


@rule
def integral_bounds(domain: Term, integrand: Term, cuts: Sequence[Term]) -> Term:
    """That the function is measurable and integrable, and bounds on its integral, from those between the cuts."""
    low, high = interval_of(domain)
    with working_precision():
        total = reduce(Interval.plus, (piece(integrand, a, b) for a, b in pairwise([low, *cuts, high])))
        bounds = _bounded(make("integral", domain, integrand), total)
    return and_(_measurable(domain, integrand), make("integrable", domain, integrand), bounds)


@rule
def integral_diverges(domain: Term, integrand: Term, way: Sequence[Term]) -> Term:
    """That the function is measurable but not integrable, being as large as 1/y on a way that lies in the interval."""
    low, high = interval_of(domain)
    with working_precision():
        approach, (size, order) = Approach(way), _density(integrand, way)
    left, right = (approach.point, approach.reach + (approach.point or 0))[:: approach.inward]
    inside = (low is None or (left and decide(le(low, left)))) and (high is None or (right and decide(le(right, high))))
    need(bool(inside), "integral_diverges: the way leaves the interval")
    need(bool(size.sign and order.high <= -1), "integral_diverges: the envelope is too small")
    return and_(_measurable(domain, integrand), not_(make("integrable", domain, integrand)))


# Series. The summand is a function of a real number, which is read at the integers.


def remainder(summand: Term, start: int) -> Interval:
    """The sum from `start` on. If that is bounded, it converges absolutely.

    The sum of (start/k)^a lies between the integral from `start` on, and 1 more than that.
    """
    need(type(start) is int and start > 0, "a remainder starts at a positive integer")
    with working_precision():
        size, order = Approach([num(start)]).envelope(summand)
        integral = Interval.of(start).times(order.plus(Interval.of(-1)).reciprocal())
        return size.times(integral.plus(Interval.between(Fraction(0), Fraction(1)))) if order.low > 1 else EVERYTHING


@rule
def series_bounds(summand: Term, low: int, start: int) -> Term:
    """That the series from `low` converges, and bounds on its value, from its terms before `start` and the rest."""
    need(type(low) is int and 0 <= start - low <= _MAX_SUMMANDS, "series_bounds: too many terms, or too few")
    terms, x = function([INT], summand), fresh()
    with working_precision():
        body = summand(x)
        first = (Box({x: Interval.of(k)}).range(body) for k in range(low, start))
        bounds = _bounded(make("series", num(low), terms), reduce(Interval.plus, first, remainder(summand, start)))
    return and_(convergence(num(low), terms), bounds)


@rule
def series_diverges(summand: Term, low: Term, start: int) -> Term:
    """That the series does not converge: from `start` on, its terms keep one sign and are as large as c/k."""
    need(start > 0, "series_diverges: the start is not positive")
    with working_precision():
        size, order = Approach([num(start)]).envelope(summand)
    need(bool(size.sign and order.high <= 1), "series_diverges: the envelope is too small")
    return not_(convergence(low, function([INT], summand)))
