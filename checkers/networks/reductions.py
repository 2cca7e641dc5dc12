"""Memberships that come down to others: of a long sum, in a class of open size, and under another activation."""

from collections.abc import Iterator

from lemmacheck.checkers import facts
from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.proofs import conclusions, instance, specialised
from lemmacheck.checkers.engine.registry import applied, rule
from lemmacheck.checkers.engine.shapes import closed_parts
from lemmacheck.checkers.explaining import saying
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.networks.layers import layer_by_layer
from lemmacheck.checkers.networks.members import (
    MEMBERSHIPS,
    Member,
    members,
    mentions_networks,
    with_signs,
    without_networks,
)
from lemmacheck.checkers.networks.membership import least_classes
from lemmacheck.checkers.rules.existentials import Prefix
from lemmacheck.claims.core.signature import INT, SEQUENCE
from lemmacheck.claims.core.terms import ONE, ZERO, and_, between, fresh, lam, le, substitute
from lemmacheck.claims.lowering.network_classes import MAP, on_vectors


@rule(
    3.3, on=["network"], when=lambda goal: facts.available("total_of_networks"), tries=2, nests="deeper", deepens=True
)
def term_by_term(goal: Goal) -> Iterator[Step]:
    """A sum of any length, whose terms are networks of one class."""
    wanted, x, i = Member.of(goal.claim), goal.variable(SEQUENCE), goal.variable(INT)
    k, (informed, steps) = goal.variable(INT, i), with_signs(goal)
    width, depth = fresh(INT), fresh(INT)
    for total in reversed([p for p in closed_parts(wanted.map(x, i)) if p.op == "sum" and x in p.args[2].free]):
        low, high, body = total.args
        outputs = wanted.outputs if i in body.free else ONE
        term = wanted._replace(outputs=outputs, width=width, depth=depth, map=lam([x, i], body(k)))
        for least in least_classes(informed.assuming(between(low, k, high)), term, {width, depth}):
            values = {**least.sizes(), "low": low, "high": high, "F": lam([k], least.map)}
            whole = Member.of(*conclusions("total_of_networks", **values))
            plain = whole._replace(map=lam([x, i], total))
            each = informed.at_each(k, low, high, least.as_given.formula)
            sizes = informed.side(and_(le(low, high), least.has_sizes))
            reasons = [*steps, instance("total_of_networks", **values), *plain.same_as_given()]
            fits = and_(le(whole.width, wanted.width), le(whole.depth, wanted.depth))
            if fits.free.isdisjoint([i, k]) and without_networks(informed).is_likely(fits):
                yield Step([sizes, each, informed.assuming(plain.formula)], reasons)


def _has_open_size(goal: Goal) -> bool:
    if not mentions_networks(goal.claim):
        return False
    prefix = Prefix.of(goal.claim)
    return any({m.width, m.depth, m.bound} & {*prefix.variables} for m in members(prefix.conditions))


@rule(3.2, on=["exists"], when=_has_open_size, tries=2)
def some_size(goal: Goal) -> Iterator[Step]:
    """Where a width, a depth or a bound is sought, that of a layout serves."""
    prefix, (informed, _) = Prefix.of(goal.claim), with_signs(goal)
    for wanted in members(prefix.conditions)[:1]:
        for least in least_classes(informed, wanted, set(prefix.variables)):
            pairs = ((wanted.width, least.width), (wanted.depth, least.depth), (wanted.bound, least.bound))
            values = {x: normal(value) for x, value in pairs if x and value and x in prefix.variables}
            if len(values) == len(prefix.variables) and not any(value.free & {*values} for value in values.values()):
                claim = substitute(and_(*prefix.conditions), values)
                words = saying(f"The sizes are {', '.join(['{}'] * len(values))}.", *values.values())
                yield Step([goal.showing(claim)], prefix.exhibiting(values), words)


@rule(3.4, on=MEMBERSHIPS, nests="never")
def with_any_outputs(goal: Goal) -> Iterator[Step]:
    """To change the activation layer by layer, the claim must hold for any number of outputs."""
    wanted = Member.of(goal.claim)
    for given in members(goal.hypotheses):
        is_changed = normal(given.act) is not normal(wanted.act) or wanted.depth is ZERO
        if given.map is wanted.map and given.depth.op == "var" and is_changed:
            m, f = goal.variable(INT), goal.variable(MAP)
            general = [own._replace(outputs=m, map=on_vectors(own.inputs, f)) for own in (given, wanted)]
            others = goal.without(given.formula).assuming(le(1, m), general[0].formula).showing(general[1].formula)
            if proof := applied(layer_by_layer, others):
                at_given = specialised(proof, [m, f], [given.outputs, given.map])
                yield Step(
                    [goal.side(le(1, given.outputs))], [at_given, *given.same_as_given(), *wanted.same_as_given()]
                )
