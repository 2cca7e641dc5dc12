"""Where a function of one variable may break: the points at which its conditions, kinks and poles change sign."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from itertools import product
from typing import Final

from flint import fmpq, fmpq_poly

from lemmacheck.checkers.engine.proofs import Stuck
from lemmacheck.checkers.kernel import Rejected
from lemmacheck.checkers.kernel.evaluation import enclose
from lemmacheck.checkers.kernel.normal import normal, polynomial
from lemmacheck.checkers.kernel.polynomial import Polynomial, monomial_term
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import ONE, PI, ZERO, Term, add, exp, log, num, plain, rebuild, sqrt, subterms

_MAX_BRANCHES: Final = 16


def coefficients(term: Term, x: Term) -> list[Term] | None:
    """Those of a polynomial in the atom x, from the constant up."""
    by_degree: dict[int, Polynomial] = {0: Polynomial()}
    for factors, coefficient in polynomial(term):
        degree, others = dict(factors).get(x, 0), tuple(factor for factor in factors if factor[0] is not x)
        if not isinstance(degree, int) or degree < 0 or monomial_term(others).free & x.free:
            return None
        by_degree[degree] = by_degree.get(degree, Polynomial()) + Polynomial([(others, coefficient)])
    return [by_degree.get(degree, Polynomial()).term() for degree in range(max(by_degree) + 1)]


def switches(term: Term, x: Term) -> Iterator[Term]:
    """Each part whose sign decides a branch, a kink or a pole of the term, innermost first."""
    for part in subterms(plain(term)):
        if x in part.free and not part.loose:
            match part.op, part.args:
                case "le" | "lt" | "eq", (left, right):
                    yield right - left
                case "abs" | "log", (inner,):
                    yield inner
                case "max" | "min", (first, *others):
                    yield from (other - first for other in others)
                case "pow", (base, exponent) if not (
                    exponent.op == "num" and exponent.sort == INT and exponent.data > 0
                ):
                    yield base


def breaks(term: Term, x: Term) -> list[Term]:
    """Points at which the term may fail to be smooth. Some may be spurious, and some may be missed."""
    found = (zero for switch in switches(term, x) for branch in _branches(switch, x) for zero in zeros(branch, x))
    return list(dict.fromkeys(found))


@cache
def _branches(term: Term, x: Term) -> list[Term]:
    """The smooth terms that a piecewise one is made of."""
    if x not in term.free or term.op not in ("add", "mul", "pow", "abs", "max", "min", "ite", "log", "exp"):
        return [term]
    if term.op in ("abs", "max", "min", "ite"):
        cases = (term.args[0], -term.args[0]) if term.op == "abs" else term.args[term.op == "ite" :]
        return [branch for case in cases for branch in _branches(case, x)][:_MAX_BRANCHES]
    choices = product(*(_branches(arg, x) for arg in term.args))
    return [rebuild(term, choice) for choice, _ in zip(choices, range(_MAX_BRANCHES), strict=False)]


def zeros(term: Term, x: Term) -> list[Term]:
    """Where the term may vanish, as far as can be told in closed form."""
    if x not in term.free or term.op == "exp":
        return []
    if term.op in ("mul", "pow", "abs", "atan", "erf"):
        return [zero for part in (term.args if term.op == "mul" else term.args[:1]) for zero in zeros(part, x)]
    if (polynomial_in_x := coefficients(term, x)) is not None:
        return [normal(root) for root in _roots(polynomial_in_x)]
    moving = [atom for atom in polynomial(term).atoms if x in atom.free]
    for atom in moving if len(polynomial(term)) > 1 or len(moving) > 1 else ():
        if (simpler := _without(polynomial(term), atom)) is not None:
            return [*zeros(simpler, x), *zeros(atom, x)]

    if len(moving) != 1 or (outer := coefficients(term, atom := moving[0])) is None:
        return []
    return [zero for value in _roots(outer) if (inner := _undone(atom, value, x)) for zero in zeros(inner, x)]


def _without(p: Polynomial, atom: Term) -> Term | None:
    """The polynomial with its denominator cleared, or a common factor taken out, if the atom is one."""
    powers = [dict(factors).get(atom, 0) for factors, _ in p]
    rests = [c * monomial_term(tuple(factor for factor in factors if factor[0] is not atom)) for factors, c in p]
    if atom.op == "pow" and atom.args[1] is num(-1):
        return normal(add(*(r * atom.args[0] ** (max(powers) - n) for r, n in zip(rests, powers, strict=True))))
    if min(powers) == 0:
        return None
    return normal(add(*(rest * atom ** (n - min(powers)) for rest, n in zip(rests, powers, strict=True))))


def _undone(atom: Term, value: Term, x: Term) -> Term | None:
    """A simpler term that vanishes where the atom has the value."""
    match atom.op, atom.args:
        case "log", (inner,):
            return inner - exp(value)
        case "exp", (inner,) if not (value.op == "num" and value.data <= 0):
            return inner - log(value)
        case "pow", (base, exponent) if x not in exponent.free:
            return base - value ** (1 / exponent)
    return None


def _roots(coefficients: list[Term]) -> list[Term]:
    if len(coefficients) > 3 and all(c.op == "num" for c in coefficients):
        whole = fmpq_poly([fmpq(c.data.numerator, c.data.denominator) for c in coefficients])
        factors = ([num(Fraction(int(c.p), int(c.q))) for c in factor.coeffs()] for factor, _ in whole.factor()[1])
        return [root for factor in factors if len(factor) <= 3 for root in _roots(factor)]
    match coefficients:
        case [c, b]:
            return [-c / b]
        case [c, *rest] if c is ZERO and rest:
            return [ZERO, *_roots(rest)]
        case [c, b, a]:
            discriminant = normal(b * b - 4 * a * c)
            if discriminant.op != "num" or discriminant.data >= 0:
                return [(sign * sqrt(discriminant) - b) / (2 * a) for sign in (-1, 1)]
    return []


def periodic_zeros(term: Term, x: Term, low: float, high: float, most: int) -> list[Term]:
    """The jumps of each `floor` in the term and the zeros of each wave, between two numbers, if they are few."""
    found = []
    for part in subterms(plain(term)):
        if (
            part.op in ("floor", "sin", "cos")
            and not part.loose
            and len(line := coefficients(part.args[0], x) or []) == 2
        ):
            step, phase = (ONE, ZERO) if part.op == "floor" else (PI, ZERO if part.op == "sin" else PI / 2)
            start, slope = (approximately(c / step) for c in (line[0] - phase, line[1]))
            ends = sorted(start + slope * end for end in (low, high))
            if ends[1] - ends[0] <= most:
                turns = range(math.floor(ends[0]), math.ceil(ends[1]) + 1)
                found += [normal((k * step + phase - line[0]) / line[1]) for k in turns]
    return found


def crests(term: Term, x: Term) -> list[Term]:
    """A point at which each wave in the term is 1, and one at which it is -1."""
    waves = [part for part in subterms(plain(term)) if part.op in ("sin", "cos") and not part.loose]
    phases = {"sin": (PI / 2, 3 * PI / 2), "cos": (ZERO, PI)}
    return [zero for wave in waves for phase in phases[wave.op] for zero in zeros(wave.args[0] - phase, x)]


def whole_points(term: Term, x: Term, k: Term) -> tuple[Term, Term]:
    """The one `floor` in the term, and the x at which its argument is the integer k."""
    steps = [part for part in subterms(term) if part.op == "floor" and x in part.free and not part.loose]
    points = [point for step in steps for point in zeros(step.args[0] - k, x) if k in point.free]
    if len(steps) != 1 or len(points) != 1:
        raise Stuck
    return steps[0], points[0]


def approximately(term: Term) -> float:
    """Not a number, if the term has variables or cannot be evaluated."""
    try:
        return math.nan if term.free else float(enclose(term).ball().mid())
    except Rejected:
        return math.nan
