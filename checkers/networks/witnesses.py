"""Witnesses for claims that a network exists, or that a network has weights."""

from collections.abc import Iterator
from itertools import islice

from lemmacheck.checkers import facts
from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.registry import rule
from lemmacheck.checkers.engine.schemes import of_hypothesis
from lemmacheck.checkers.engine.shapes import closed_parts, gap, solved, variables
from lemmacheck.checkers.explaining import saying
from lemmacheck.checkers.kernel.normal import normal, polynomial
from lemmacheck.checkers.networks.layers import AFFINE, FULL_LAYER, LAST_LAYER, SHALLOW, opening
from lemmacheck.checkers.networks.members import Member, has_networks, is_assumed, members
from lemmacheck.checkers.networks.vectors import Vector
from lemmacheck.checkers.rules.existentials import Prefix, with_witness
from lemmacheck.checkers.rules.hypotheses import with_steps
from lemmacheck.claims.core.binders import opened
from lemmacheck.claims.core.signature import INT, REAL, Arrow, fits
from lemmacheck.claims.core.terms import ONE, ZERO, Term, and_, conjuncts, fresh, function, lam, le, substitute, uncurry


@rule(0.8, on=["exists"], when=has_networks)
def in_sight(goal: Goal) -> Iterator[Step]:
    """The hypotheses may say just what is asked, of their own variables and networks."""
    (informed, steps), prefix = with_steps(goal), Prefix.of(goal.claim)
    maps = [member.map for member in members(informed.hypotheses)]
    candidates = [*variables(*informed.hypotheses), *maps]

    def extended(values: dict[Term, Term]) -> Iterator[dict[Term, Term]]:
        unset = prefix.variables[len(values) :]
        if all(is_assumed(informed, substitute(c, values)) for c in prefix.conditions if c.free.isdisjoint(unset)):
            goal.budget.check()
            suitable = (value for value in candidates if unset and fits(value.sort, unset[0].sort))
            yield from (more for x in suitable for more in extended({**values, unset[0]: x})) if unset else [values]

    for values in islice(extended({}), 1):
        yield Step(by=[*steps, *prefix.exhibiting(values)])


@rule(0.85, on=["exists"], when=has_networks, tries=2, share=0.5)
def own_weights(goal: Goal) -> Iterator[Step]:
    """Where weights are sought, those of a given network may serve."""
    (informed, steps), prefix = with_steps(goal), Prefix.of(goal.claim)
    for member in (m for m in members(informed.hypotheses) if m.map.free & goal.claim.free - m.inputs.free):
        depth = normal(member.depth)
        laws = [AFFINE] if depth is ZERO else [LAST_LAYER, FULL_LAYER, *[SHALLOW] * (depth is ONE)]
        for law in (law for law in laws if len(law.names) == len(prefix.variables) and facts.available(law.name)):
            conditions, values, reasons = opening(member, law, informed.variables)
            if [x.sort for x in values] == [x.sort for x in prefix.variables]:
                wanted = substitute(and_(*prefix.conditions), dict(zip(prefix.variables, values, strict=True)))
                exhibiting = prefix.exhibiting(dict(zip(prefix.variables, values.values(), strict=True)))
                inside = informed.assuming(*conditions)
                goals = [] if is_assumed(inside, wanted) else [inside.showing(wanted).at(values)]
                sizes = informed.side(and_(member.typed, le(law.layers, depth)))
                yield Step([sizes, *goals], [*steps, *reasons, *exhibiting])


def _is_for_a_network(goal: Goal) -> bool:
    body = goal.claim.args[0]
    return isinstance(body.data, Arrow) and bool(members(conjuncts(body.args[0])))


@rule(11, on=["exists"], when=_is_for_a_network, tries=3, nests="never")
def some_network(goal: Goal) -> Iterator[Step]:
    """The formula that it is to equal or to be near, a network that is known, or 0."""
    g, body = opened(goal.claim.args[0])
    known = (_as_function(member, g) for member in members(with_steps(goal)[0].hypotheses))
    zero = function(uncurry(g.sort)[0], lambda *_: ZERO)
    for value in dict.fromkeys([*_targets(g, body), *filter(None, known), zero]):
        if fits(value.sort, g.sort) and g not in value.free:
            yield with_witness(goal, value, saying("The network computes {}.", value), 0.7)


def _targets(g: Term, body: Term) -> Iterator[Term]:
    for conclusion, unknowns, *_ in of_hypothesis(body):
        parts = list(closed_parts(conclusion))
        distances = (
            [gap(conclusion)] if conclusion.op == "eq" else [polynomial(p.args[0]) for p in parts if p.op == "abs"]
        )
        for call in (part for part in parts if part.op == "apply" and part.args[0] is g and part.sort == REAL):
            # A vector is passed with zeros around it.
            names = [[x for x in arg.free & unknowns if x.sort == arg.sort] for arg in call.args[1:]]
            for value in filter(None, (solved(p, normal(call), ZERO) for p in distances)) if all(names) else ():
                if (target := lam([own[0] for own in names], value)).free.isdisjoint(unknowns):
                    yield target


def _as_function(member: Member, g: Term) -> Term | None:
    """In the sort of g, which takes a vector of literal size entry by entry, and may give a number."""
    sources = uncurry(g.sort)[0]
    numbers = [fresh() for sort in sources if sort == REAL]
    point = numbers or [fresh(sources[0])]
    x = Vector.listing(numbers).entry if numbers else point[0]
    value = member.map(x) if fits(x.sort, member.map.data) else None
    return value and lam(point, value if sources[-1] == INT else value(ONE))
