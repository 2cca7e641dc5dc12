"""A supremum bounds the values that it runs over, and is the least number that does."""

from contextlib import suppress
from itertools import combinations

from lemmacheck.checkers.calculus.abstraction import by_arithmetic
from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.notions import kind, meaning, parts
from lemmacheck.checkers.engine.proofs import Stuck
from lemmacheck.checkers.engine.shapes import abstracted
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.kernel.normal import normal, polynomial
from lemmacheck.claims.core.signature import REAL, SET
from lemmacheck.claims.core.terms import (
    Term,
    absolute,
    and_,
    conjuncts,
    eq,
    exists,
    forall,
    function,
    iff,
    implies,
    lam,
    le,
    make,
    named,
    not_,
)


def suprema_in(*formulas: Term) -> list[Term]:
    found = (part for formula in formulas for part in parts(formula))
    return list(dict.fromkeys(part for part in found if part.op == "named" and kind(part) == "sup" and not part.loose))


def _upper(context: Context, supremum: Term, bound: Term) -> Term:
    point, (_, region, f) = context.point(supremum.args[1]), supremum.args
    return forall(point, implies(region(*point), le(f(*point), bound)))


def _chosen(context: Context, existential: Term, count: int) -> list[Term]:
    point = []
    for _ in range(count):
        value, holds = context.choose(existential)
        point.append(value)
        existential = conjuncts(holds)[-1]
    return point


def _exhibit(context: Context, existential: Term, point: list[Term]) -> None:
    if len(point) > 1 and existential.op == "exists":
        _exhibit(context, existential.args[0](point[0]), point[1:])
    context.take(existential, point[0])


def _between(context: Context, supremum: Term, point: list[Term], bound: Term) -> None:
    """Proves that the supremum lies between the value at a point of the set and a proved upper bound."""
    (value, _, f), y, z = supremum.args, context.variable(), context.variable()
    (members,) = value.args
    _exhibit(context, members(f(*point)), point)

    member = context.assuming(members(y))
    there = _chosen(member, members(y), len(point))
    below = member.specialise(_upper(context, supremum, bound), *there)
    member.have(
        le(y, bound),
        below,
        normal(eq(y, f(*there))),
        *conjuncts(supremum.args[1](*there)),
        rules.congruence(function([REAL], lambda t: le(t, bound)), y, f(*there)),
    )
    context.generalise(forall([y], implies(members(y), le(y, bound))), [y], member.theorem(le(y, bound)))
    law = context.apply("completeness", S=members, y=f(*point), M=bound)

    # The fact writes the set as that of the numbers which equal some member.
    some = exists([z], and_(members(z), eq(y, z)))
    reasons = (
        rules.choice(some),
        rules.congruence(members, y, make("choice", some.args[0])),
        rules.instance(not_(some), y),
    )
    context.generalise(same := forall([y], iff(some, members(y))), [y], *reasons)
    located = function([SET], lambda s: and_(le(f(*point), make("sup", s)), le(make("sup", s), bound)))
    context.have(located(members), law, same, rules.congruence(located, lam([y], some), members))


def learn_bounding(context: Context, supremum: Term) -> Term:
    """Learns that the supremum bounds its values, if something does."""
    (_, region, f), bound = supremum.args, context.variable()
    if not context.has(claim := _upper(context, supremum, supremum)):
        context.prove(bounded := named("bounded above", exists([bound], _upper(context, supremum, bound)), region, f))
        bound, point = context.choose(meaning(bounded))[0], context.point(region)
        inside = context.assuming(region(*point))
        _between(inside, supremum, point, bound)
        context.generalise(claim, point, inside.theorem(le(f(*point), supremum)))
    context.learn(claim)
    return claim


def _some_point(context: Context, region: Term) -> list[Term]:
    point = context.point(region)
    context.prove(inhabited := exists(point, region(*point)))
    return _chosen(context, inhabited, len(point)) if inhabited.op == "exists" else point


def bound_above(context: Context, supremum: Term, bound: Term) -> Term:
    """Proves that the supremum is at most the bound, since each value is."""
    point, (_, region, f) = context.point(supremum.args[1]), supremum.args
    inside = context.assuming(region(*point))
    if not inside.can(claim := le(f(*point), bound)):
        _through_midpoint(inside, claim, point, suprema_in(bound))
    context.generalise(_upper(context, supremum, bound), point, inside.theorem(claim))
    _between(context, supremum, _some_point(context, region), bound)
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
            above = bound_above(context, supremum, claim.args[1])
            below = context.specialise(learn_bounding(context, supremum), *_some_point(context, supremum.args[1]))
            return by_arithmetic(context, claim, [above, below])
    gap = polynomial(claim.args[1] - claim.args[0]) if claim.op == "le" else None
    for supremum in found if gap else ():
        if gap and (weight := gap.coefficients.get(((normal(supremum), 1),), 0)) < 0:
            rest = (claim.args[1] - claim.args[0] - weight * supremum) / -weight
            bound = claim.args[1] if claim.args[0] is supremum else relabelled(normal(rest), found)
            return by_arithmetic(context, claim, [bound_above(context, supremum, bound)])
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
