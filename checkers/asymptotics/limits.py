"""Limits and orders of growth that hold. Each is a claim that holds eventually, for every constant or for some."""

from collections.abc import Sequence
from typing import NamedTuple

from lemmacheck.checkers.asymptotics.eventually import Late
from lemmacheck.checkers.asymptotics.germs import Germs, T, extended, with_germs
from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.notions import is_limit
from lemmacheck.checkers.engine.proofs import Proof, Stuck, later, law, remarked
from lemmacheck.checkers.explaining import saying
from lemmacheck.checkers.kernel import rules
from lemmacheck.claims.core.binders import opened
from lemmacheck.claims.core.signature import INT, REAL
from lemmacheck.claims.core.terms import (
    ONE,
    TRUE,
    ZERO,
    Term,
    add,
    and_,
    conjuncts,
    implies,
    lam,
    le,
    lt,
    not_,
    substitute,
    subterms,
)


class Way(NamedTuple):
    """Towards a point from one side, or towards an infinity. `side` is the sign of x less the point, or of x."""

    point: Term | None
    side: int

    def at(self, t: Term) -> Term:
        return self.side * t if self.point is None else self.point + self.side / t


class Approach:
    """What the label of a limit says: how its variable `x` moves."""

    def __init__(self, context: Context, labelled: Term) -> None:
        self.context = context
        self.kind, where = labelled.data.split(" at ")
        self.meaning, allowed, point = labelled.args[:3]
        self.x, self.allowed = opened(allowed)
        sides = {"inf": [1], "-inf": [-1], "point+": [1], "point-": [-1], "point": [1, -1]}[where]
        self.ways = [Way(None if "inf" in where else point, side) for side in sides]
        if self.x.sort not in (REAL, INT) or (self.x.sort == INT and "point" in where):
            raise Stuck

    def along(self, way: Way, term: Term) -> Term:
        if self.x.sort == REAL:
            return substitute(term, {self.x: way.at(T)})
        return extended(self.context, substitute(term, {self.x: way.side * self.x}), self.x)

    def claim_of(self, formula: Term) -> tuple[Term, Term]:
        """The part of a formula that says "eventually", and the claim that it makes of x."""
        for part in (formula, *formula.args):
            if is_limit(part) and part.data.startswith("eventually"):
                return part, part.args[3](self.x)
        raise Stuck


def compared(claim: Term, constant: Term) -> tuple[Term, Term, bool]:
    """The sides F and G of a claim that F is at most the constant times G, and whether it is the other way round."""
    for part in subterms(claim):
        if part.op in ("le", "lt") and constant in part.free and not part.loose:
            reverse = constant in part.args[0].free
            size, scaled = part.args[::-1] if reverse else part.args
            return size, substitute(scaled, {constant: ONE}), reverse
    raise Stuck


def holds(context: Context, labelled: Term) -> Proof:
    approach = Approach(context, labelled)
    if approach.kind == "eventually":
        claim = labelled.args[3](approach.x)
        return with_germs(context, lambda germs: _everywhere(approach, germs, labelled, claim, {}))
    if approach.kind in ("O", "Omega"):
        proof = with_germs(context, lambda germs: _for_some(approach, germs))
    elif approach.meaning.op == "forall":
        constant, body = opened(approach.meaning.args[0])
        approach.context = inner = context.assuming(lt(0, constant))
        eventually, claim = approach.claim_of(body)
        each = with_germs(inner, lambda germs: _everywhere(approach, germs, eventually, claim, {}))
        proof = context.for_all(constant, body, each)
    else:
        raise Stuck
    return context.follows(labelled, proof)


def _for_some(approach: Approach, germs: Germs) -> Proof:
    """The ratio of the two sides is bounded, and the sum of its bounds along the ways gives the constant."""
    if approach.meaning.op != "exists":
        raise Stuck
    constant, body = opened(approach.meaning.args[0])
    if constant not in approach.claim_of(body)[1].free:
        return _with_constant(approach, germs, ONE, {}, [])
    size, scale, reverse = compared(approach.claim_of(body)[1], constant)
    above, below = (scale, size) if reverse else (size, scale)
    ways = [way for way in approach.ways if not germs.attempt(not_(approach.along(way, approach.allowed)))]
    try:
        positive = [germs.late(lt(0, approach.along(way, below))) for way in ways]
    except Stuck:
        return _with_constant(approach, germs, ONE, {}, [])
    bounds = [germs.bound(approach.along(way, above / below)) for way in ways]
    total, signs = add(ONE, *(bound for bound, _, _ in bounds)), [proof for _, _, proof in bounds]
    first, second = [*(bound for bound, _, _ in bounds), ZERO, ZERO][:2]
    signs += [law("bound_on_both_sides", first, second), law("trichotomy", first), law("trichotomy", second)]
    signs += [law("positive_reciprocal", total)] if reverse else []
    value, known = 1 / total if reverse else total, {}
    for way, is_positive, (bound, small, _) in zip(ways, positive, bounds, strict=True):
        f, g = approach.along(way, above), approach.along(way, below)
        premises = [*signs, law("bound_on_ratio", f, g, bound, total)]
        premises += [law("constant_moved_over", f, g, total)] if reverse else []
        claim = le(value * f, g) if reverse else le(f, value * g)
        known[way] = germs.tail.late(claim, [is_positive, small], premises)
    proof = _with_constant(approach, germs, value, known, signs)
    return remarked(proof, saying("The ratio of {} to {} stays bounded, by their leading terms.", size, scale))


def _with_constant(
    approach: Approach, germs: Germs, value: Term, known: dict[Way, Late], positive: Sequence[Proof]
) -> Proof:
    eventually, claim = approach.claim_of(approach.meaning.args[0](value))
    proof = _everywhere(approach, germs, eventually, claim, known)
    return approach.context.exhibit(approach.meaning, value, proof, *positive)


def _everywhere(approach: Approach, germs: Germs, eventually: Term, claim: Term, known: dict[Way, Late]) -> Proof:
    """That the claim holds near the point. It may be known already along some of the ways."""
    context, x, guarded = approach.context, approach.x, implies(approach.allowed, claim)
    if eventually.args[0].op != "exists":
        raise Stuck
    if guarded is TRUE:
        return context.follows(eventually, context.exhibit(eventually.args[0], ONE))
    lates = []
    for way in approach.ways:
        outside = None if way in known else germs.attempt(not_(approach.along(way, approach.allowed)))
        lates.append(known.get(way) or outside or germs.late(approach.along(way, claim)))
    both = and_(*(approach.along(way, guarded) for way in approach.ways))
    threshold = germs.tail.threshold(germs.tail.late(both, lates))
    radius, premises = threshold.value, [threshold.proof]
    for point, side in approach.ways:
        if point is None:
            premises += threshold.at(side * x)
        else:
            radius, distance = 1 / threshold.value, side * (x - point)
            premises += threshold.at(1 / distance)

            premises += [law("small_distance", distance, threshold.value), law("either_side", distance, radius)]
            premises += [later(rules.congruence, lam([x], guarded), Way(point, side).at(1 / distance), x)]
    universal = conjuncts(eventually.args[0].args[0](radius))[-1]
    if universal.op != "forall":
        raise Stuck
    positive = [] if radius is threshold.value else [law("positive_reciprocal", threshold.value)]
    near = context.for_all(x, universal.args[0](x), *premises)
    return context.follows(eventually, context.exhibit(eventually.args[0], radius, near, threshold.proof, *positive))
