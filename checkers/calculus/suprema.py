"""A supremum lies between any of its values and any bound on them.

That of a formula is a bound which it reaches at a critical point, or approaches at an end.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations, islice
from typing import Final, NamedTuple

from lemmacheck.checkers.asymptotics import sequence_witnesses
from lemmacheck.checkers.asymptotics.germs import T, extended, with_germs
from lemmacheck.checkers.asymptotics.values import Valued
from lemmacheck.checkers.calculus.abstraction import by_arithmetic
from lemmacheck.checkers.calculus.integrals import limit_of
from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.derived import trichotomy
from lemmacheck.checkers.engine.notions import kind, meaning, parts
from lemmacheck.checkers.engine.proofs import Proof, Stuck, later, remarked, specialised
from lemmacheck.checkers.engine.shapes import abstracted
from lemmacheck.checkers.explaining import saying
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.kernel.evaluation import decide
from lemmacheck.checkers.kernel.normal import normal, polynomial
from lemmacheck.checkers.symbolic.breakpoints import approximately, breaks, crests
from lemmacheck.claims.core.binders import opened
from lemmacheck.claims.core.calculus import derivative
from lemmacheck.claims.core.signature import INT, REAL, SET
from lemmacheck.claims.core.terms import (
    ZERO,
    Term,
    absolute,
    and_,
    between,
    conjuncts,
    eq,
    exists,
    floor,
    forall,
    fresh,
    function,
    iff,
    implies,
    lam,
    le,
    lt,
    make,
    named,
    not_,
    substitute,
    uncurry,
)

_MAX_POINTS: Final = 200
_MAX_VALUES: Final = 4


class _Peak(NamedTuple):
    """`bounds` proves that the function is at most `top` at the `variables`. It gets there at `point`, if any."""

    top: Term
    variables: list[Term]
    bounds: Proof
    point: list[Term] | None


def _critical_points(context: Context, variables: Sequence[Term], guard: Term, body: Term) -> Iterator[list[Term]]:
    if not variables:
        yield []
        return
    x, *others = variables
    inside, values = (extended(context, term, x) for term in (guard, body))
    turns = breaks(and_(inside, lt(0, values), eq(derivative(values, T).value, 0)), T)
    found = [c for c in (*turns, *crests(values, T), ZERO) if c.free.isdisjoint(others)]
    for c in dict.fromkeys(map(normal, found if x.sort == REAL else (floor(c) + j for c in found for j in (0, 1)))):
        if decide(rest := substitute(guard, {x: c})) is not False:
            yield from ([c, *more] for more in _critical_points(context, others, rest, substitute(body, {x: c})))


def _limits(context: Context, x: Term, guard: Term, body: Term) -> Iterator[Term]:
    for way in sequence_witnesses.ways(x, guard):
        with suppress(Stuck):
            if x.sort == INT:
                inside, values = (extended(context, substitute(term, {x: way.side * x}), x) for term in (guard, body))
            else:
                inside, values = (substitute(term, {x: way.at(T)}) for term in (guard, body))
            with_germs(context, lambda germs: germs.late(inside))  # noqa: B023
            yield normal(limit_of(context, values))


def _peak(context: Context, region: Term, f: Term) -> _Peak:
    if not set(sorts := uncurry(region.sort)[0]) <= {REAL, INT} or not sorts:
        raise Stuck
    variables = [fresh(sort) for sort in sorts]
    guard, body = region(*variables), f(*variables)
    reached: dict[Term, list[Term] | None] = {}
    for point in islice(_critical_points(context, variables, guard, body), _MAX_POINTS):
        if normal(f(*point)) not in reached and context.attempt(region(*point)):
            reached[normal(f(*point))] = point
    for limit in _limits(context, variables[0], guard, body) if len(variables) == 1 else ():
        reached.setdefault(limit, None)
    closed = [top for top in reached if not top.free]
    candidates = [*sorted(closed, key=approximately)[-1:], *(top for top in reached if top.free)]
    for top in candidates[:_MAX_VALUES]:
        if bounds := context.assuming(guard).attempt(le(body, top), effort=2 if len(candidates) == 1 else 1):
            return _Peak(top, variables, bounds, reached[top])
    raise Stuck


def _chosen(existential: Term, count: int) -> tuple[list[Term], list[Proof]]:
    """Values for the variables of nested `exists`, and why they will do."""
    if not count:
        return [], []
    if existential.op != "exists":
        raise Stuck
    first = make("choice", existential.args[0])
    others, reasons = _chosen(conjuncts(existential.args[0](first))[-1], count - 1)
    return [first, *others], [later(rules.choice, existential), *reasons]


def _exceeding(context: Context, labelled: Term, peak: _Peak, level: Term) -> tuple[list[Term], list[Proof]]:
    """A point of the set at which the function exceeds a level, if that is below the top."""
    _, region, f = labelled.args
    if peak.point is not None:
        return peak.point, [context.show(region(*peak.point))]
    close = exists(peak.variables, and_(region(*peak.variables), lt(level, f(*peak.variables))))
    point, reasons = _chosen(close, 1)
    return point, [*reasons, sequence_witnesses.exhibit(context.assuming(lt(level, peak.top)), close)]


def _exhibited(context: Context, formula: Term, point: list[Term], reasons: list[Proof]) -> list[Proof]:
    return (
        [*reasons, sequence_witnesses.exhibited(context, formula, point, reasons)]
        if formula.op == "exists"
        else reasons
    )


def _no_value_above(labelled: Term, peak: _Peak, is_value: Term, y: Term, bounds: Proof) -> list[Proof]:
    """Premises by which y, if it is a value of the function, compares with the top as `bounds` says of those."""
    at, reasons = _chosen(is_value, len(peak.variables)) if is_value.op == "exists" else (peak.variables, [])
    same = (
        later(rules.congruence, function([REAL], lambda z, r=r: r(z, peak.top)), y, labelled.args[2](*at))
        for r in (le, lt)
    )
    return [*reasons, *same, specialised(bounds, peak.variables, at)]


def _between(context: Context, supremum: Term, peak: _Peak, point: list[Term], reasons: list[Proof]) -> Proof:
    """That the supremum is at least the value at a point, which the reasons put in the set, and at most the top."""
    (members,), value, y, z = supremum.args[0].args, supremum.args[2](*point), fresh(), fresh()
    bounds = _no_value_above(supremum, peak, members(y), y, peak.bounds)
    premises = [context.for_all(y, implies(members(y), le(y, peak.top)), *bounds)]
    premises += _exhibited(context, members(value), point, reasons)
    fact = context.cite("completeness", *premises, S=members, y=value, M=peak.top)
    # The fact writes the set as that of the numbers which equal some member.
    (chosen,), same = _chosen(some := exists([z], and_(members(z), eq(y, z))), 1)
    same += [later(rules.congruence, members, y, chosen), later(rules.instance, not_(some), y)]
    located = function([SET], lambda numbers: between(value, make("sup", numbers), peak.top))
    same = [context.for_all(y, iff(some, members(y)), *same), later(rules.congruence, located, lam([y], some), members)]
    return context.follows(located(members), fact, *same)


def value(context: Context, labelled: Term) -> Valued:
    """It is at most the top, and above every lower level."""
    (_, region, f), level = labelled.args, fresh()
    top = (peak := _peak(context, region, f)).top
    (point, reasons), below = _exceeding(context, labelled, peak, level), context.assuming(lt(level, top))
    claim = and_(lt(level, f(*point)), between(f(*point), labelled, top))
    above = below.follows(claim, _between(below, labelled, peak, point, reasons), *reasons)
    levels = (specialised(above, [level], [c]) for c in (top - 1, labelled))
    proof = context.follows(eq(labelled, top), *levels, later(trichotomy, labelled, top))
    return Valued(top, remarked(proof, saying("The supremum of {} is {}.", f, top)))


def bounded_above(context: Context, labelled: Term) -> Proof:
    meaning, region, f = labelled.args
    if meaning.op != "exists":
        raise Stuck
    top, variables, bounds, _ = _peak(context, region, f)
    return context.exhibit(meaning, top, context.for_each(meaning.args[0](top), variables, bounds))


def attained(context: Context, labelled: Term) -> Proof:
    meaning, region, f = labelled.args
    if (peak := _peak(context, region, f)).point is None or meaning.op != "exists":
        raise Stuck
    parts = conjuncts(meaning.args[0](f(*peak.point)))
    inside, bounds = [context.show(region(*peak.point))], peak.bounds
    premises = [context.for_each(part, peak.variables, bounds) for part in parts if part.op == "forall"]
    premises += [p for part in parts for p in _exhibited(context, part, peak.point, inside)]
    return context.exhibit(meaning, f(*peak.point), *premises)


def not_attained(context: Context, labelled: Term) -> Proof:
    """A level below the top is exceeded, and no other is reached."""
    meaning, region, f = labelled.args
    if (peak := _peak(context, region, f)).point is not None or meaning.op != "exists":
        raise Stuck
    level, body = opened(meaning.args[0])
    *_, bounds_all, is_value = body.args
    strictly = context.assuming(region(*peak.variables)).show(lt(f(*peak.variables), peak.top))
    point, reasons = _exceeding(context, labelled, peak, level)
    exceeded = _exhibited(context.assuming(lt(level, peak.top)), not_(bounds_all), point, reasons)
    return context.for_all(level, not_(body), *exceeded, *_no_value_above(labelled, peak, is_value, level, strictly))


# Of unknown functions


def suprema_in(*formulas: Term) -> list[Term]:
    found = (part for formula in formulas for part in parts(formula))
    return list(dict.fromkeys(part for part in found if part.op == "named" and kind(part) == "sup" and not part.loose))


def _locate(context: Context, supremum: Term, point: list[Term], upper: Term, bound: Term) -> None:
    """For a point that is proved to be in the set, and the proved statement of a bound."""
    variables, (_, region, f) = context.point(supremum.args[1]), supremum.args
    peak = _Peak(bound, variables, context.theorem(context.specialise(upper, *variables)), None)
    proof = _between(context, supremum, peak, point, [context.theorem(region(*point))])
    context.have(between(f(*point), supremum, bound), proof)


def _upper(context: Context, supremum: Term, bound: Term) -> Term:
    point, (_, region, f) = context.point(supremum.args[1]), supremum.args
    return forall(point, implies(region(*point), le(f(*point), bound)))


def learn_bounding(context: Context, supremum: Term) -> Term:
    """Learns that the supremum bounds its values, if something does."""
    (_, region, f), bound = supremum.args, context.variable()
    if not context.has(claim := _upper(context, supremum, supremum)):
        context.prove(bounded := named("bounded above", exists([bound], _upper(context, supremum, bound)), region, f))
        (bound, upper), point = context.choose(meaning(bounded)), context.point(region)
        inside = context.assuming(region(*point))
        _locate(inside, supremum, point, upper, bound)
        context.generalise(claim, point, inside.theorem(le(f(*point), supremum)))
    context.learn(claim)
    return claim


def _some_point(context: Context, region: Term) -> list[Term]:
    point = context.point(region)
    context.prove(inhabited := exists(point, region(*point)))
    if inhabited.op == "exists":
        point, reasons = _chosen(inhabited, len(point))
        context.have(region(*point), inhabited, *reasons)
    return point


def _bound_above(context: Context, supremum: Term, bound: Term) -> Term:
    """Proves that the supremum is at most the bound, since each value is."""
    point, (_, region, f) = context.point(supremum.args[1]), supremum.args
    inside = context.assuming(region(*point))
    if not inside.can(claim := le(f(*point), bound)):
        _through_midpoint(inside, claim, point, suprema_in(bound))
    context.generalise(upper := _upper(context, supremum, bound), point, inside.theorem(claim))
    _locate(context, supremum, _some_point(context, region), upper, bound)
    return le(supremum, bound)


def _through_midpoint(context: Context, claim: Term, point: list[Term], others: list[Term]) -> None:
    """A supremum over pairs is often met halfway between them."""
    if len(point) != 2 or {x.sort for x in point} != {REAL}:
        raise Stuck
    stops = [point[0], (point[0] + point[1]) / 2, point[1]]
    pairs = [other for other in others if len(context.point(other.args[1])) == 2]
    steps = [context.specialise(learn_bounding(context, s), *pair) for s in pairs for pair in combinations(stops, 2)]
    by_arithmetic(context, claim, steps)


def with_suprema(context: Context, claim: Term) -> None:
    found = suprema_in(claim)
    for supremum in found:
        if claim.op == "le" and claim.args[0] is absolute(supremum):
            above = _bound_above(context, supremum, claim.args[1])
            below = context.specialise(learn_bounding(context, supremum), *_some_point(context, supremum.args[1]))
            return by_arithmetic(context, claim, [above, below])
    gap = polynomial(claim.args[1] - claim.args[0]) if claim.op == "le" else None
    for supremum in found if gap else ():
        if gap and (weight := gap.coefficients.get(((normal(supremum), 1),), 0)) < 0:
            rest = (claim.args[1] - claim.args[0] - weight * supremum) / -weight
            bound = claim.args[1] if claim.args[0] is supremum else relabelled(normal(rest), found)
            return by_arithmetic(context, claim, [_bound_above(context, supremum, bound)])
    if not found:
        raise Stuck
    values = []
    for supremum in found:
        with suppress(Stuck):
            bounding = learn_bounding(context, supremum)
            values.append(context.specialise(bounding, *_some_point(context, supremum.args[1])))
    return by_arithmetic(context, claim, values)


def relabelled(term: Term, suprema: list[Term]) -> Term:
    """The normal form has no labels, and the methods need those of the suprema."""
    for supremum in suprema:
        term = abstracted(term, normal(supremum))(supremum)
    return term
