"""Where a function of one variable may break: the points at which its conditions, kinks and poles change sign."""

import math
from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import Final

from lemmacheck.checkers.engine.shapes import coefficients
from lemmacheck.checkers.kernel import Rejected
from lemmacheck.checkers.kernel.evaluation import enclose
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.symbolic.solving import roots
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import ONE, PI, ZERO, Term, plain, rebuild, subterms

_MAX_BRANCHES: Final = 16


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
    found = (zero for switch in switches(term, x) for branch in _branches(switch, x) for zero in roots(branch, x))
    return [point for point in dict.fromkeys(found) if not any(map(_is_imaginary, subterms(point)))]


def _is_imaginary(part: Term) -> bool:
    return part.op == "pow" and part.args[0].op == "num" and part.args[0].data < 0 and part.args[1].sort != INT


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


def rough_points(term: Term, x: Term) -> list[Term]:
    """Where it may jump or kink: its breaks, and those of its waves and steps that are near 0."""
    return list(dict.fromkeys([*breaks(term, x), *periodic_zeros(term, x, -2, 2, 20)]))


def crests(term: Term, x: Term) -> list[Term]:
    """A point at which each wave in the term is 1, and one at which it is -1."""
    waves = [part for part in subterms(plain(term)) if part.op in ("sin", "cos") and not part.loose]
    phases = {"sin": (PI / 2, 3 * PI / 2), "cos": (ZERO, PI)}
    return [zero for wave in waves for phase in phases[wave.op] for zero in roots(wave.args[0] - phase, x)]


def approximately(term: Term) -> float:
    """Not a number, if the term has variables or cannot be evaluated."""
    try:
        return math.nan if term.free else float(enclose(term).ball().mid())
    except Rejected:
        return math.nan
