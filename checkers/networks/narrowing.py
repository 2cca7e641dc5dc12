"""Spells piecewise linear terms with few ReLUs in their last layer.

In the normal form such a term is linear in absolute values, and |u| = 2 relu(u) - u = 2 relu(-u) + u. The signs are
chosen so that little is left over, since each direction of what is left takes units of its own.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import islice, pairwise, product
from typing import Final

from lemmacheck.checkers import work
from lemmacheck.checkers.engine.shapes import by_powers, replaced
from lemmacheck.checkers.kernel.normal import normal, polynomial
from lemmacheck.checkers.kernel.polynomial import Polynomial
from lemmacheck.checkers.networks.activations import by_relus
from lemmacheck.checkers.networks.members import RELU
from lemmacheck.claims.core.terms import Term, absolute, add, fresh, num, rebuild, substitute, subterms

_MAX_SIGNS: Final = 256
_MAX_KINKS: Final = 64


def spellings(rows: Sequence[Term], x: Term) -> Iterator[list[Term]]:
    """With the kinks as late as they can be, as early, and, where they lie along one direction, all in one layer."""
    terms = [normal(_balanced(row, x)) for row in rows]
    for own in dict.fromkeys([tuple(terms), tuple(_flattened(term, x) for term in terms)]):
        polynomials = list(map(polynomial, own))
        kinks = list(dict.fromkeys(a for p in polynomials for a in sorted(p.atoms, key=hash) if _height(a, x)))
        last = [kink for kink in kinks if _height(kink, x) == max(_height(other, x) for other in kinks)]
        if not kinks:
            yield from [list(own)] if list(own) != list(rows) else []
        elif all(by_powers(p, kink).keys() <= {0, 1} for kink in kinks for p in polynomials):
            yield from (_narrowest(polynomials, units, x) for units in dict.fromkeys(map(tuple, (last, kinks))))


@cache
def _balanced(term: Term, x: Term) -> Term:
    if term.op != "abs" and (spelt := by_relus(term, x, lambda u: (u + absolute(u)) / 2)):
        return _balanced(spelt, x)
    return rebuild(term, (_balanced(part, x) for part in term.args)) if term.op in ("add", "mul", "abs") else term


@cache
def _height(term: Term, x: Term) -> int:
    if x not in term.free or term.op not in ("add", "mul", "abs"):
        return 0
    return max(_height(part, x) for part in term.args) + (term.op == "abs")


def _moving(p: Polynomial, x: Term) -> Polynomial:
    return Polynomial((factors, c) for factors, c in p if any(x in atom.free for atom, _ in factors))


def _narrowest(rows: Sequence[Polynomial], kinks: Sequence[Term], x: Term) -> list[Term]:
    slopes = [[by_powers(row, kink).get(1, Polynomial()) for kink in kinks] for row in rows]

    def spelt(signs: Sequence[int]) -> tuple[int, list[Term]]:
        work.charge("case")
        units = [polynomial(kink.args[0]).scaled(sign) for kink, sign in zip(kinks, signs, strict=True)]
        carried: list[tuple[Polynomial, Polynomial]] = []
        terms = []
        for row, own in zip(rows, slopes, strict=True):
            summands = [2 * slope.term() * RELU(u.term()) for slope, u in zip(own, units, strict=True)]
            left = row - polynomial(add(*summands))
            # Gaussian elimination, so that the rows share what is carried.
            for position in range(len(rows)):
                if position == len(carried) and (rest := _moving(left, x)):
                    carried.append((rest, next((u for u in units if _is_parallel(_moving(u, x), rest)), rest)))
                if position < len(carried):
                    pivot, u = next(iter(carried[position][0]))[0], carried[position][1]
                    factor = Fraction(left.coefficients.get(pivot, 0)) / u.coefficients[pivot]
                    summands.append(num(factor) * (RELU(u.term()) - RELU(u.scaled(-1).term())))
                    left -= u.scaled(factor)
            terms.append(add(*summands, left.term()))
        return sum(1 if u in units else 2 for _, u in carried), terms

    best = spelt([1] * len(kinks))
    for signs in islice(product((1, -1), repeat=len(kinks)), 1, _MAX_SIGNS):
        best = min(best, spelt(signs), key=lambda found: found[0]) if best[0] else best
    return best[1]


def _is_parallel(first: Polynomial, second: Polynomial) -> bool:
    return bool(first) and not first.scaled(second.leading) - second.scaled(first.leading)


def _flattened(term: Term, x: Term) -> Term:
    """With each nest of kinks that depends on one linear form as a line, plus a ReLU for each change of slope."""
    nests = (kink for kink in polynomial(term).atoms if _height(kink, x) > 1)
    return normal(replaced(term, {kink: flat for kink in nests if (flat := _in_one_layer(kink, x))}))


def _in_one_layer(nest: Term, x: Term) -> Term | None:
    form, t = polynomial(next(part for part in subterms(nest) if _height(part, x)).args[0]), fresh()
    pivot, points = next(iter(_moving(form, x)))[0], [Fraction(0)]

    def along(kink: Term) -> Term:
        p = polynomial(kink.args[0])
        ratio = Fraction(p.coefficients.get(pivot, 0)) / form.coefficients[pivot]
        rest = p - form.scaled(ratio)
        return absolute(ratio * t + replaced(rest.term(), {a: along(a) for a in rest.atoms if _height(a, x)}))

    def lines(term: Term) -> list[tuple[Fraction, Fraction]]:
        """The slope and the value at 0, before the first point and after each."""
        values = [(p, substitute(term, {t: num(p)}).data) for p in (points[0] - 1, *points, points[-1] + 1)]
        return [(slope := (z - y) / (q - p), y - slope * p) for (p, y), (q, z) in pairwise(values)]

    curve = along(nest)
    if curve.free != {t} or any(part.op not in ("add", "mul", "abs", "num", "var") for part in subterms(curve)):
        return None
    for kink in (part for part in subterms(curve) if part.op == "abs"):
        points = sorted({*points, *(-value / slope for slope, value in lines(kink.args[0]) if slope)})
        if len(points) > _MAX_KINKS:
            return None
    own, u = lines(curve), form.term()
    turns = (num(b[0] - a[0]) * RELU(u - p) for p, (a, b) in zip(points, pairwise(own), strict=True))
    return add(own[0][0] * u + own[0][1], *turns)
