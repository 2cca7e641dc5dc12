"""What a given network inherits from its activation and its weights: a size, a Lipschitz constant, and continuity."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations, islice
from typing import Final, NamedTuple

from lemmacheck.checkers import facts
from lemmacheck.checkers.engine.derived import transitive
from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.matching import matches
from lemmacheck.checkers.engine.notions import is_labelled, kind, unknowns
from lemmacheck.checkers.engine.proofs import Proof, assumptions, conclusions, instance, later
from lemmacheck.checkers.engine.registry import ANY, rule
from lemmacheck.checkers.engine.schemes import of_hypothesis
from lemmacheck.checkers.kernel import library, rules, structures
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
from lemmacheck.claims.core.signature import INT, REAL, SEQUENCE
from lemmacheck.claims.core.terms import (
    ONE,
    Term,
    absolute,
    add,
    and_,
    conjuncts,
    fresh,
    lam,
    le,
    make,
    maximum,
    not_,
    num,
    sqrt,
    subterms,
)
from lemmacheck.claims.lowering.expressions import Lowering
from lemmacheck.claims.lowering.network_classes import padded
from lemmacheck.claims.lowering.sets import Arrays, Functions, Interval
from lemmacheck.claims.lowering.values import Function
from lemmacheck.claims.syntax.builtins import has_property
from lemmacheck.claims.theories.operations import written_out

_MAX_POINTS: Final = 4
_INHERITED: Final = ("continuous", "uniformly_continuous", "lipschitz", "bounded", "measurable", "integrable")
_SLOPES: Final = (ONE, num(Fraction(1, 4)), num(2))


class _Estimate(NamedTuple):
    conditions: list[Term]
    conclusions: list[Term]
    reasons: list[Proof]


def _called(goal: Goal) -> list[Member]:
    """The given networks that the claim is about, unless it is about classes."""
    given = [member for member in members(goal.hypotheses) if member.name in goal.claim.free]
    return given if given and not mentions_networks(goal.claim) else []


def _calls(member: Member, term: Term) -> Iterator[Term]:
    return (part for part in subterms(term) if part.op == "apply" and part.args[0] is member.name)


def _points(member: Member, term: Term) -> list[Term]:
    """The vectors at which the term calls the network."""
    found, unknown = [], fresh(SEQUENCE)
    for call in _calls(member, term):
        if call.args[1].sort == SEQUENCE and not call.args[1].loose:
            bare = matches(padded(member.inputs, unknown), call.args[1], frozenset([unknown]), {})
            found.append(next((values[unknown] for values in bare), call.args[1]))
        elif member.inputs.op == "num" and not any(x.loose for x in call.args[1 : 1 + int(member.inputs.data)]):
            found.append(Vector.listing(call.args[1 : 1 + int(member.inputs.data)]).entry)
    return list(dict.fromkeys(found))[:_MAX_POINTS]


def _has_property(act: Term, name: str, *parameters: Term) -> Term:
    """With its label, by which the theories know it."""
    context = Lowering({})
    return context.truth(has_property(context, Function(act, Interval(context)), name, [*parameters], None))


def _slopes(goal: Goal, act: Term) -> list[Term]:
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


def _levels(goal: Goal, act: Term) -> list[Term]:
    """A likely bound on an activation, if it has one."""
    if not unknowns(act):
        return [ONE] if without_networks(goal).is_likely(le(absolute(act(fresh())), 1)) else []
    said = (scheme.conclusion for h in goal.hypotheses if act.free <= h.free for scheme in of_hypothesis(h))
    return [c.args[1] for c in said if c.op == "le" and c.args[0].op == "abs" and c.args[1].free <= goal.variables][:1]


def _by(name: str, member: Member, **values: Term) -> _Estimate:
    values = {**member.sizes(), "f": member.as_fact, **values}
    values = {key: value for key, value in values.items() if key in library.statement(name).givens}
    conditions = [part for part in assumptions(name, **values) if part.op not in MEMBERSHIPS]
    said = and_(*conclusions(name, **values))
    reasons: list[Proof] = [instance(name, **values), *member.same_as_given(), later(structures.writing_out, said)]
    return _Estimate(conditions, [*conjuncts(written_out(said))], reasons)


def _estimates(goal: Goal, member: Member) -> Iterator[list[_Estimate]]:
    points, t = _points(member, goal.claim), fresh()
    assert member.bound
    for slope in _slopes(goal, member.act) if points[1:] else ():
        stretch = _has_property(member.act, "lipschitz", slope)
        for name in ("network_is_lipschitz", "change_of_network"):
            found = [_by(name, member, K=slope, x=x, y=y) for x, y in combinations(points, 2)]
            yield [
                own._replace(conditions=[stretch if c.op == "forall" else c for c in own.conditions]) for own in found
            ]
    if goal.is_likely(le(absolute(member.act(t)), absolute(t))):
        above = member.bound if goal.holds(le(1, member.bound)) else maximum(member.bound, ONE)
        yield [_by("size_by_powers", member, C=above, x=x) for x in points]
        yield [_by("size_of_network", member, x=x) for x in points]
    for level in _levels(goal, member.act):
        yield [_by("size_by_activation", member, r=level, x=x) for x in points]


def _needed(goal: Goal, conditions: Sequence[Term]) -> list[Goal]:
    return [goal.showing(c) for c in dict.fromkeys(conditions) if not is_assumed(goal, c)]


@rule(6.8, on=["le", "lt"], when=lambda goal: any(m.bound for m in _called(goal)), tries=4, nests="never", share=0.8)
def from_weights(goal: Goal) -> Iterator[Step]:
    informed, steps = with_signs(goal)
    bare, (left, right) = without_networks(informed), goal.claim.args
    on_sizes = bare.under(h for h in bare.hypotheses if not any(m.name in h.free for m in _called(goal)))
    for choice in zip(*(_estimates(on_sizes, member) for member in _called(goal) if member.bound), strict=False):
        estimates = [estimate for own in choice for estimate in own]
        known = [conclusion for estimate in estimates for conclusion in estimate.conclusions]
        sides = _needed(on_sizes, [condition for estimate in estimates for condition in estimate.conditions])
        reasons = [*steps, *(reason for estimate in estimates for reason in estimate.reasons)]
        words = "The bound on the weights limits the network, layer by layer."
        if direct := next((c for c in known if c.op == "le" and normal(c.args[0]) is normal(left)), None):
            link = later(transitive, goal.claim.op, left, direct.args[1], right)
            yield Step([*sides, bare.showing(make(goal.claim.op, direct.args[1], right))], [*reasons, link], words)
        elif known:
            yield Step([*sides, bare.assuming(*known)], reasons, words, share=0.6)


def _is_about_regularity(goal: Goal) -> bool:
    claim = goal.claim
    is_asked = is_labelled(claim) or kind(claim) in ("measurable", "integrable") or claim.op == "exists"
    return is_asked and bool(_called(goal))


@rule(3.05, on=ANY, when=lambda goal: _is_about_regularity(goal) and not all(m.bound for m in _called(goal)), share=0.7)
def bounding(goal: Goal) -> Iterator[Step]:
    """A name for the bound that the weights of a network have."""
    member = next(member for member in _called(goal) if not member.bound)
    (chosen, reasons), bound = member.with_bound(), goal.variable(REAL)
    named = goal.without(member.formula).assuming(member._replace(bound=bound).formula)
    yield Step([named.at({bound: chosen.bound or bound})], reasons)


@rule(3.1, on=["exists"], when=lambda goal: goal.claim.args[0].data == REAL and _called(goal), nests="never", share=0.7)
def radius_or_slope(goal: Goal) -> Iterator[Step]:
    """The delta of continuity, if a point is fixed, and otherwise a Lipschitz constant or a bound."""
    informed, steps = with_signs(goal)
    member, predicate = _called(goal)[0], goal.claim.args[0]
    if not member.bound or _called(goal)[1:]:
        return
    if points := _points(member, goal.claim):
        yield from _radius(informed, member, points[0], steps)
        return
    constants = [_lipschitz_constant(member, slope) for slope in _slopes(informed, member.act)[:1]]
    constants = constants if len(set(_calls(member, predicate))) > 1 else _sizes_on_box(member, predicate)
    constants += (member.bound * (member.width * level + 1) for level in _levels(informed, member.act))
    for constant in constants:
        yield Step([goal.showing(predicate(constant))], [later(rules.instance, not_(goal.claim), constant)], share=0.6)


def _sizes_on_box(member: Member, formula: Term) -> list[Term]:
    """The bound on the network where no input is larger than all the ends that the formula's ranges have."""
    assert member.bound
    ends = {end for part in subterms(formula) if part.op == "le" for end in part.args if not end.loose}
    reach = add(*(absolute(end) for end in sorted(ends, key=hash) if end is not member.inputs))
    bound = maximum(member.bound, ONE)
    return [(member.inputs * reach + 1) * bound * ((member.width + 1) * bound) ** member.depth] if ends else []


def _lipschitz_constant(member: Member, slope: Term) -> Term:
    assert member.bound
    return (
        sqrt(member.outputs)
        * member.bound
        * (slope * member.width * member.bound) ** member.depth
        * sqrt(member.inputs)
    )


def _radius(goal: Goal, member: Member, x: Term, steps: Sequence[Proof]) -> Iterator[Step]:
    delta = goal.variable(REAL)
    *signs, universal = conjuncts(goal.claim.args[0](delta))
    body, names = universal, list[Term]()
    while body.op == "forall" and body.args[0].data != INT:
        names.append(goal.variable(body.args[0].data, delta, *names))
        body = body.args[0](names[-1])
    last = body.args[-1] if body.op == "or" and body.args else body
    others = [point for point in _points(member, body) if point is not x]
    if last.op not in ("lt", "le") or len(others) != 1 or not facts.available("network_is_continuous"):
        return
    values = {**member.sizes(), "f": member.as_fact, "x": x, "r": last.args[1]}
    (existential,) = conclusions("network_is_continuous", **values)
    positive, near = conjuncts(existential.args[0](delta))
    bare, chosen = without_networks(goal), make("choice", existential.args[0])
    context = bare.assuming(positive, near).context
    at_point = near.args[0](others[0])
    reasons = [later(rules.instance, near, others[0]), later(structures.writing_out, at_point)]

    def everywhere(proof: Proof) -> Proof:
        general = context.for_each(universal, names, proof, *reasons)
        return later(lambda: rules.substitution(context.by(and_(*signs, universal), general), [delta], [chosen]))

    continuous = _has_property(member.act, "continuous")
    needed = [c for c in assumptions("network_is_continuous", **values) if c.op not in (*MEMBERSHIPS, "named")]
    inner = bare.assuming(positive, written_out(at_point)).showing(body).then(everywhere)
    exhibiting = [later(rules.choice, existential), later(rules.instance, not_(goal.claim), chosen)]
    by = [*steps, instance("network_is_continuous", **values), *member.same_as_given(), *exhibiting]
    yield Step([*_needed(bare, [*needed, continuous]), inner], by)


def _statement(member: Member, name: str, *parameters: Term) -> Term:
    """That the network has the property, as a user would say it."""
    context, f = Lowering({}), member.name
    line = Interval(context)
    is_number = member.map(fresh(SEQUENCE), i := fresh(INT)).free.isdisjoint([i])
    source = line if member.inputs is ONE else Arrays(context, line, (member.inputs,))
    functions = Functions(context, source, line if is_number else Arrays(context, line, (member.outputs,)))
    assert f
    return context.truth(has_property(context, functions.decode(f), name, [*parameters], None))


@rule(3.15, when=lambda goal: goal.claim.op != "exists" and _is_about_regularity(goal), nests="never", share=0.8)
def regularity(goal: Goal) -> Iterator[Step]:
    """The theories of functions learn that a network is continuous, or Lipschitz."""
    networks, claim = _called(goal), goal.claim
    if kind(claim) in ("bounded", "lipschitz") or claim in [_statement(member, "continuous") for member in networks]:
        yield Step([goal.showing(claim.args[0])])
    if kind(claim) in ("lipschitz", "uniformly_continuous"):
        slopes = [(member, slope) for member in networks if member.bound for slope in _slopes(goal, member.act)[:1]]
        said = [_statement(member, "lipschitz", _lipschitz_constant(member, slope)) for member, slope in slopes]
    else:
        said = [_statement(member, "continuous") for member in networks]
    if said and kind(claim) in _INHERITED:
        meanings = [goal.showing(own.args[0] if own.op == "named" else own) for own in said]
        yield Step([*meanings, without_networks(goal).assuming(*said)])
