"""A given network is continuous, Lipschitz or bounded where its activation makes it so."""

from collections.abc import Iterator, Sequence
from typing import Final

from lemmacheck.checkers import facts
from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.notions import is_labelled, kind
from lemmacheck.checkers.engine.proofs import Proof, assumptions, conclusions, instance, later
from lemmacheck.checkers.engine.registry import ANY, rule
from lemmacheck.checkers.kernel import rules, structures
from lemmacheck.checkers.networks.estimates import (
    called_in,
    calls_in,
    likely_levels,
    likely_slopes,
    points_in,
    side_goals,
    with_property,
)
from lemmacheck.checkers.networks.members import MEMBERSHIPS, Member, with_signs, without_networks
from lemmacheck.checkers.rules.existentials import with_witness
from lemmacheck.claims.core.signature import INT, REAL, SEQUENCE
from lemmacheck.claims.core.terms import (
    ONE,
    TRUE,
    Term,
    absolute,
    add,
    and_,
    conjuncts,
    fresh,
    make,
    maximum,
    not_,
    sqrt,
    subterms,
)
from lemmacheck.claims.lowering.expressions import Lowering
from lemmacheck.claims.lowering.sets import Arrays, Functions, Interval
from lemmacheck.claims.syntax.builtins import has_property
from lemmacheck.claims.theories.operations import written_out

_INHERITED: Final = ("continuous", "uniformly_continuous", "lipschitz", "bounded", "measurable", "integrable")


def _is_about_regularity(goal: Goal) -> bool:
    claim = goal.claim
    is_asked = is_labelled(claim) or kind(claim) in ("measurable", "integrable") or claim.op == "exists"
    return is_asked and bool(called_in(goal))


@rule(
    3.05, on=ANY, when=lambda goal: _is_about_regularity(goal) and not all(m.bound for m in called_in(goal)), share=0.7
)
def bounding(goal: Goal) -> Iterator[Step]:
    """A name for the bound that the weights of a network have."""
    member = next(member for member in called_in(goal) if not member.bound)
    (chosen, reasons), bound = member.with_bound(), goal.variable(REAL)
    named = goal.without(member.formula).assuming(member._replace(bound=bound).formula)
    yield Step([named.at({bound: chosen.bound or bound})], reasons)


@rule(
    3.1, on=["exists"], when=lambda goal: goal.claim.args[0].data == REAL and called_in(goal), nests="never", share=0.7
)
def radius_or_slope(goal: Goal) -> Iterator[Step]:
    """The delta of continuity, if a point is fixed, and otherwise a Lipschitz constant or a bound."""
    informed, steps = with_signs(goal)
    member, predicate = called_in(goal)[0], goal.claim.args[0]
    if not member.bound or called_in(goal)[1:]:
        return
    if points := points_in(member, goal.claim):
        yield from _radius(informed, member, points[0], steps)
        return
    constants = [_lipschitz_constant(member, slope) for slope in likely_slopes(informed, member.act)[:1]]
    constants = constants if len(set(calls_in(member, predicate))) > 1 else _sizes_on_box(member, predicate)
    constants += (member.bound * (member.width * level + 1) for level in likely_levels(informed, member.act))
    yield from (with_witness(goal, constant, share=0.6) for constant in constants)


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
    *signs, universal = conjuncts(goal.claim.args[0](delta)) or [TRUE]
    body, names = universal, list[Term]()
    while body.op == "forall" and body.args[0].data != INT:
        names.append(goal.variable(body.args[0].data, delta, *names))
        body = body.args[0](names[-1])
    last = body.args[-1] if body.op == "or" and body.args else body
    others = [point for point in points_in(member, body) if point is not x]
    if last.op not in ("lt", "le") or len(others) != 1 or not last.args[1].free <= goal.variables:
        return
    if not facts.available("network_is_continuous"):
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

    continuous = with_property(member.act, "continuous")
    needed = [c for c in assumptions("network_is_continuous", **values) if c.op not in (*MEMBERSHIPS, "named")]
    inner = bare.assuming(positive, written_out(at_point)).showing(body).then(everywhere)
    exhibiting = [later(rules.choice, existential), later(rules.instance, not_(goal.claim), chosen)]
    by = [*steps, instance("network_is_continuous", **values), *member.same_as_given(), *exhibiting]
    yield Step([*side_goals(bare, [*needed, continuous]), inner], by)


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
    networks, claim = called_in(goal), goal.claim
    if kind(claim) in ("bounded", "lipschitz") or claim in [_statement(member, "continuous") for member in networks]:
        yield Step([goal.showing(claim.args[0])])
    if kind(claim) in ("lipschitz", "uniformly_continuous"):
        slopes = [
            (member, slope) for member in networks if member.bound for slope in likely_slopes(goal, member.act)[:1]
        ]
        said = [_statement(member, "lipschitz", _lipschitz_constant(member, slope)) for member, slope in slopes]
    else:
        said = [_statement(member, "continuous") for member in networks]
    if said and kind(claim) in _INHERITED:
        meanings = [goal.showing(own.args[0] if own.op == "named" else own) for own in said]
        yield Step([*meanings, without_networks(goal).assuming(*said)])
