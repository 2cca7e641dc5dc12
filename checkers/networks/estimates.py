"""Bounds on a given network's values and on their differences, from its activation and the bound on its weights."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations, islice
from typing import Final, NamedTuple

from lemmacheck.checkers.engine.derived import transitive
from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.matching import matches
from lemmacheck.checkers.engine.notions import unknowns
from lemmacheck.checkers.engine.proofs import Proof, assumptions, conclusions, for_givens, instance, later
from lemmacheck.checkers.engine.registry import rule
from lemmacheck.checkers.engine.schemes import of_hypothesis
from lemmacheck.checkers.kernel import structures
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.networks.members import (
    MEMBERSHIPS,
    Member,
    is_assumed,
    members,
    mentions_networks,
    with_signs,
    without_networks,
)
from lemmacheck.checkers.networks.vectors import Vector
from lemmacheck.claims.core.signature import SEQUENCE
from lemmacheck.claims.core.terms import (
    ONE,
    Term,
    absolute,
    and_,
    conjuncts,
    fresh,
    lam,
    le,
    make,
    maximum,
    num,
    subterms,
)
from lemmacheck.claims.lowering.expressions import Lowering
from lemmacheck.claims.lowering.sets import Interval
from lemmacheck.claims.lowering.values import Function, padded
from lemmacheck.claims.syntax.builtins import has_property
from lemmacheck.claims.theories.operations import written_out

_MAX_POINTS: Final = 4
_SLOPES: Final = (ONE, num(Fraction(1, 4)), num(2))


class _Estimate(NamedTuple):
    conditions: list[Term]
    conclusions: list[Term]
    reasons: list[Proof]


def called_in(goal: Goal) -> list[Member]:
    """The given networks that the claim is about, unless it is about classes."""
    given = [member for member in members(goal.hypotheses) if member.name in goal.claim.free]
    return given if given and not mentions_networks(goal.claim) else []


def calls_in(member: Member, term: Term) -> Iterator[Term]:
    return (part for part in subterms(term) if part.op == "apply" and part.args[0] is member.name)


def points_in(member: Member, term: Term) -> list[Term]:
    """The vectors at which the term calls the network."""
    found, unknown = [], fresh(SEQUENCE)
    for call in calls_in(member, term):
        if call.args[1].sort == SEQUENCE and not call.args[1].loose:
            bare = matches(padded([member.inputs], unknown), call.args[1], frozenset([unknown]), {})
            found.append(next((values[unknown] for values in bare), call.args[1]))
        elif member.inputs.op == "num" and not any(x.loose for x in call.args[1 : 1 + int(member.inputs.data)]):
            found.append(Vector.listing(call.args[1 : 1 + int(member.inputs.data)]).entry)
    return list(dict.fromkeys(found))[:_MAX_POINTS]


def with_property(act: Term, name: str, *parameters: Term) -> Term:
    """With its label, by which the theories know it."""
    context = Lowering({})
    return context.truth(has_property(context, Function(act, Interval(context)), name, [*parameters], None))


def likely_slopes(goal: Goal, act: Term) -> list[Term]:
    """Likely Lipschitz constants of an activation."""
    s, t, slope = fresh(), fresh(), fresh()
    stretch = le(absolute(act(s) - act(t)), slope * absolute(s - t))
    if not unknowns(act):
        own = [maximum(ONE, *(absolute(x) for x in sorted(act.free, key=hash)))]
        return [
            k for k in dict.fromkeys([*own, *_SLOPES]) if without_networks(goal).is_likely(lam([slope], stretch)(k))
        ]
    said = (scheme.conclusion for h in goal.hypotheses if act.free <= h.free for scheme in of_hypothesis(h))
    found = (values[slope] for c in said for values in islice(matches(stretch, c, frozenset([s, t, slope]), {}), 1))
    return [k for k in dict.fromkeys(found) if k.free <= goal.variables]


def likely_levels(goal: Goal, act: Term) -> list[Term]:
    """A likely bound on an activation, if it has one."""
    if not unknowns(act):
        return [ONE] if without_networks(goal).is_likely(le(absolute(act(fresh())), 1)) else []
    said = (scheme.conclusion for h in goal.hypotheses if act.free <= h.free for scheme in of_hypothesis(h))
    return [c.args[1] for c in said if c.op == "le" and c.args[0].op == "abs" and c.args[1].free <= goal.variables][:1]


def _by(name: str, member: Member, **values: Term) -> _Estimate:
    values = for_givens(name, {**member.sizes(), "f": member.as_fact, **values})
    conditions = [part for part in assumptions(name, **values) if part.op not in MEMBERSHIPS]
    said = and_(*conclusions(name, **values))
    reasons: list[Proof] = [instance(name, **values), *member.same_as_given(), later(structures.writing_out, said)]
    return _Estimate(conditions, [*conjuncts(written_out(said))], reasons)


def _estimates(goal: Goal, member: Member) -> Iterator[list[_Estimate]]:
    points, t = points_in(member, goal.claim), fresh()
    assert member.bound
    for slope in likely_slopes(goal, member.act) if points[1:] else ():
        stretch = with_property(member.act, "lipschitz", slope)
        for name in ("network_is_lipschitz", "change_of_network"):
            found = [_by(name, member, K=slope, x=x, y=y) for x, y in combinations(points, 2)]
            yield [
                own._replace(conditions=[stretch if c.op == "forall" else c for c in own.conditions]) for own in found
            ]
    if goal.is_likely(le(absolute(member.act(t)), absolute(t))):
        above = member.bound if goal.holds(le(1, member.bound)) else maximum(member.bound, ONE)
        yield [_by("size_by_powers", member, C=above, x=x) for x in points]
        yield [_by("size_of_network", member, x=x) for x in points]
    for level in likely_levels(goal, member.act):
        yield [_by("size_by_activation", member, r=level, x=x) for x in points]


def side_goals(goal: Goal, conditions: Sequence[Term]) -> list[Goal]:
    return [goal.showing(c) for c in dict.fromkeys(conditions) if not is_assumed(goal, c)]


@rule(6.8, on=["le", "lt"], when=lambda goal: any(m.bound for m in called_in(goal)), tries=4, nests="never", share=0.8)
def from_weights(goal: Goal) -> Iterator[Step]:
    informed, steps = with_signs(goal)
    bare, (left, right) = without_networks(informed), goal.claim.args
    on_sizes = bare.under(h for h in bare.hypotheses if not any(m.name in h.free for m in called_in(goal)))
    for choice in zip(*(_estimates(on_sizes, member) for member in called_in(goal) if member.bound), strict=False):
        estimates = [estimate for own in choice for estimate in own]
        known = [conclusion for estimate in estimates for conclusion in estimate.conclusions]
        sides = side_goals(on_sizes, [condition for estimate in estimates for condition in estimate.conditions])
        reasons = [*steps, *(reason for estimate in estimates for reason in estimate.reasons)]
        words = "The bound on the weights limits the network, layer by layer."
        if direct := next((c for c in known if c.op == "le" and normal(c.args[0]) is normal(left)), None):
            link = later(transitive, goal.claim.op, left, direct.args[1], right)
            yield Step([*sides, bare.showing(make(goal.claim.op, direct.args[1], right))], [*reasons, link], words)
        elif known:
            yield Step([*sides, bare.assuming(*known)], reasons, words, share=0.6)
