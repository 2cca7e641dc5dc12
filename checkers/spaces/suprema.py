"""Sup norms and moduli: a bound from above is one at each point, and one from below is a value."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache
from typing import Final

from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.derived import transitive
from lemmacheck.checkers.engine.notions import kind
from lemmacheck.checkers.engine.proofs import Proof, Stuck, later
from lemmacheck.checkers.engine.shapes import generic_point, replaced, variables
from lemmacheck.checkers.kernel.evaluation import decide
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.numeric.compile import compile_term
from lemmacheck.checkers.spaces import pointwise
from lemmacheck.checkers.spaces.abstraction import derive, is_above, solved_for
from lemmacheck.checkers.spaces.completeness import as_bound, in_order, least
from lemmacheck.checkers.spaces.grids import Grid
from lemmacheck.checkers.spaces.magnitudes import SUPREMA, bare, finiteness, magnitudes, sides
from lemmacheck.checkers.spaces.quantifiers import Fact, for_all, new_point, nonnegativity, obtaining
from lemmacheck.claims.core.signature import REAL, fits
from lemmacheck.claims.core.signs import NONNEGATIVE, signs
from lemmacheck.claims.core.terms import (
    ONE,
    ZERO,
    Term,
    absolute,
    add,
    and_,
    conjuncts,
    exists,
    function,
    implies,
    le,
    make,
    minimum,
    num,
    uncurry,
)

#: How far above its largest value on a grid a bound on a formula is put. The looser, the easier to prove.
_SLACKS: Final = (Fraction(1), Fraction(1, 4), Fraction(1, 16), Fraction(1, 128))
#: A strict bound is sought this share of the strict hypotheses' margins lower.
_MARGIN: Final = Fraction(1, 16)


def _somewhere(context: Context, supremum: Term, claim: Term, at: Callable[[list[Term]], list[Proof]]) -> Fact:
    """A claim that follows once the set has some point. For a modulus, that is one point twice."""
    region = bare(supremum).args[1]
    point = own = new_point(region, context, claim, supremum)
    guard, proofs = region(*point), []
    if kind(supremum) == "modulus":
        own = point[: len(point) // 2]
        guard, point = and_(*(part for part in conjuncts(guard) if part.free.isdisjoint(point[len(own) :]))), own * 2
        proofs.append(derive(context.assuming(guard), region(*point)).proof)
    inhabited = context.kept((_somewhere, region), lambda: derive(context, exists(own, guard)))
    found = obtaining(context, own, guard, claim, *proofs, *at(point))
    return Fact(claim, context.follows(claim, inhabited.proof, found.proof))


def bounded_by(
    context: Context,
    supremum: Term,
    bound: Term,
    known: Callable[[Context, list[Term]], Iterable[Fact]] = lambda *_: (),
) -> Fact:
    """Since the function is, at each point."""
    _, region, f = bare(supremum).args
    point = new_point(region, context, supremum, bound)
    inside, claim = context.assuming(region(*point)), le(f(*point), bound)
    each = for_all(
        context,
        point,
        implies(region(*point), claim),
        pointwise.prove(inside, claim, point, list(known(inside, point))).proof,
    )
    conclusion = and_(finiteness(supremum), le(supremum, bound))
    return _somewhere(context, supremum, conclusion, lambda at: [each.proof, later(least, supremum, at, bound)])


def _bounding(supremum: Term, point: Sequence[Term]) -> list[Proof]:
    scheme = as_bound(supremum)
    return [*scheme.instance(dict(zip(in_order(scheme), point, strict=True)))]


def nonnegative(context: Context, supremum: Term) -> Iterator[Fact]:
    f = bare(supremum).args[2]

    def at(point: list[Term]) -> list[Proof]:
        value = f(*point)
        return [*_bounding(supremum, point), nonnegativity(value), transitive("le", ZERO, value, supremum)]

    if signs(f(*new_point(f, context))) <= NONNEGATIVE:
        with suppress(Stuck):
            yield _somewhere(context, supremum, implies(finiteness(supremum), le(0, supremum)), at)


@cache
def _summit(supremum: Term) -> list[Term] | None:
    """Where a formula without parameters is largest, on a grid."""
    _, region, f = bare(supremum).args
    point = generic_point(region)
    if not Grid.fits(point, region(*point), f(*point)):
        return None
    return next(Grid(point, region(*point), f(*point)).highest(f(*point)), None)


def corners(context: Context, region: Term) -> Iterator[list[Term]]:
    """The lowest corner of a box, the highest, and its centre; for two points, the two corners."""
    point = new_point(region, context)
    ends = [sides(region(*point), x) or (ZERO, ONE) for x in point]
    half = [Fraction(2 * k >= len(point)) for k in range(len(point))]
    for weights in ([Fraction(1)] * len(point), [Fraction(0)] * len(point), half if any(half) else [Fraction(1, 2)]):
        places = (normal(low + w * (high - low)) for w, (low, high) in zip(weights, ends, strict=True))
        corner = [function(uncurry(x.sort)[0], lambda *_, c=c: c) for x, c in zip(point, places, strict=True)]
        if all(fits(c.sort, x.sort) for c, x in zip(corner, point, strict=True)):
            yield corner


def values(context: Context, supremum: Term) -> Iterator[Fact]:
    """It is at least the value at its summit, or else at the corners of its box."""
    scheme, summit = as_bound(supremum), _summit(supremum)
    for point in [summit] if summit else corners(context, bare(supremum).args[1]):
        yield from filter(None, [pointwise.instance(context, scheme, dict(zip(in_order(scheme), point, strict=True)))])


def everywhere(context: Context, supremum: Term) -> Fact:
    """As a universal statement. A bound that is assumed takes the place of the supremum."""
    _, region, f = bare(supremum).args
    point = new_point(region, context, supremum)
    proofs, claim = _bounding(supremum, point), le(f(*point), supremum)
    if known := next((h for h in context.hypotheses if h.op in ("le", "lt") and h.args[0] is supremum), None):
        claim = make(known.op, f(*point), known.args[1])
        proofs.append(transitive(known.op, f(*point), supremum, known.args[1]))
    finite = finiteness(supremum)
    each = for_all(context.assuming(finite), point, implies(region(*point), claim), *proofs)
    return Fact(implies(finite, each.formula), each.proof)


def _estimate(supremum: Term) -> Term | None:
    return bare(supremum).args[2](*summit) if (summit := _summit(supremum)) else None


def _rounded(value: Term, slack: Fraction) -> Term:
    estimate = float(compile_term(value, [])())
    return num(Fraction(abs(estimate) * slack + estimate + slack / 8).limit_denominator(int(16 / slack)))


def _numerical_bounds(comparison: Term, supremum: Term) -> Iterator[Term]:
    """The loosest that will do, with every other supremum at its estimate."""
    estimates = {other: value for other in magnitudes(comparison, kinds=SUPREMA) if (value := _estimate(other))}
    if value := estimates.get(supremum):
        for slack in _SLACKS:
            loose = {s: _rounded(v, slack) for s, v in estimates.items() if is_above(comparison, s)}
            if decide(replaced(comparison, estimates | loose)):
                yield loose[supremum]
                return
        yield value


def bounds(context: Context, comparison: Term, supremum: Term) -> Iterator[Term]:
    """Guesses at a bound on the supremum that gives the comparison."""
    wanted = solved_for(comparison, supremum)
    is_plain = comparison.op == "le" and wanted and len(magnitudes(comparison)) == 1
    yield from () if is_plain else _numerical_bounds(comparison, supremum)
    if wanted and comparison.op == "le":
        yield wanted
    elif wanted:
        margins = [
            h.args[1] - h.args[0]
            for h in context.hypotheses
            if h.op == "lt" and (magnitudes(h) or h.free & wanted.free)
        ]
        yield from [wanted - _MARGIN * minimum(*margins)] if margins else []
        yield wanted * (1 - _MARGIN)
    if not wanted:
        yield from any_bounds(context, supremum)


def any_bounds(context: Context, supremum: Term) -> Iterator[Term]:
    """Guesses at some bound: from a grid, or from what bounds the functions that it calls."""
    if value := _estimate(supremum):
        yield _rounded(value, _SLACKS[0])
        return
    _, region, f = bare(supremum).args
    point = new_point(region, context, supremum)
    known = pointwise.instances(context.assuming(region(*point)), le(f(*point), 0), point)
    ends = (fact.formula.args[1] for fact in known if fact.formula.op in ("le", "lt"))
    if sizes := [end for end in dict.fromkeys(ends) if end.free.isdisjoint(point)]:
        yield add(*sizes)
        factors = [absolute(x) for x in variables(f) if x.sort == REAL]
        yield (add(ONE, ONE, *factors) * add(ONE, *map(absolute, sizes))) ** 2
