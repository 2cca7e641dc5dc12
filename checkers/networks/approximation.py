"""Backward chaining for `some network is near f`, from the approximation theorems of the library and of the proof."""

from collections.abc import Iterator
from itertools import islice

from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.index import tagged
from lemmacheck.checkers.engine.matching import Assignment, matches
from lemmacheck.checkers.engine.registry import rule
from lemmacheck.checkers.engine.schemes import Scheme, of_hypothesis, whole
from lemmacheck.checkers.engine.shapes import solved
from lemmacheck.checkers.kernel.normal import normal, polynomial
from lemmacheck.checkers.networks.lower_bounds import Closeness, closeness
from lemmacheck.checkers.networks.members import Member, members, mentions_networks
from lemmacheck.checkers.rules.existentials import at_witness
from lemmacheck.checkers.rules.hypotheses import with_steps
from lemmacheck.checkers.spaces.magnitudes import SUPREMA, bare, magnitudes
from lemmacheck.claims.core.binders import opened
from lemmacheck.claims.core.signature import FUNCTION
from lemmacheck.claims.core.terms import ONE, ZERO, Term, conjuncts, forall, fresh, implies, lam, le, substitute


def _pointwise(condition: Term) -> Term:
    """A bound on a sup norm, as one at each point."""
    if condition.op in ("le", "lt") and magnitudes(condition.args[0], kinds=SUPREMA) == [condition.args[0]]:
        (_, region, f), x = bare(condition.args[0]).args, fresh()
        return forall([x], implies(region(x), le(f(x), condition.args[1]))) if f.sort == FUNCTION else condition
    return condition


def asked_for(existential: Term) -> tuple[Member, Closeness, Term] | None:
    """The class, the closeness, and the function that its member is to be near."""
    if existential.op != "exists" or existential.args[0].data != FUNCTION:
        return None
    g, body = opened(existential.args[0])
    found = (closeness(scheme) for part in conjuncts(body) for scheme in of_hypothesis(_pointwise(part)))
    for member, near in zip(members(conjuncts(body)), filter(None, found), strict=False):
        if (target := solved(polynomial(near.difference), g(near.x), ZERO)) is not None:
            return member, near, lam([near.x], target)
    return None


def _instances(goal: Goal, scheme: Scheme) -> Iterator[Assignment]:
    """A constant such as Lipschitz's comes from a hypothesis, or else is the largest that the error allows."""
    wanted, offered = asked_for(goal.claim), asked_for(scheme.conclusion)
    if not wanted or not offered:
        return
    (member, near, target), (own_member, own, pattern) = wanted, offered
    needed = [(pattern, target), (own_member.act, member.act)]
    optional = [
        (own.low, near.low),
        (own.high, near.high),
        (own_member.width, member.width),
        (own_member.depth, member.depth),
    ]
    values: Assignment = {}
    for pair in (*needed, *optional):
        if (more := next(matches(*pair, scheme.unknowns, values), None)) is None and pair in needed:
            return
        values = values if more is None else more
    guards = (guard for guard in scheme.guards if guard.free & scheme.unknowns - values.keys())
    known = (
        m
        for guard in guards
        for h in goal.hypotheses
        if h.op == guard.op
        for m in matches(guard, h, scheme.unknowns, values)
    )
    values = next(known, values)
    for unknown in scheme.unknowns - values.keys() if len(scheme.unknowns) == len(values) + 1 else ():
        if largest := _solved_for(substitute(own.error, values), unknown, near.error):
            values = {**values, unknown: largest}
    if len(values) == len(scheme.unknowns):
        yield values


def _solved_for(error: Term, unknown: Term, allowed: Term) -> Term | None:
    """Where the error is a multiple of the unknown."""
    factor = substitute(error, {unknown: ONE})
    return allowed / factor if normal(error) is normal(unknown * factor) else None


@rule(0.9, on=["exists"], when=lambda goal: asked_for(goal.claim), nests="never", share=0.8)
def by_approximation_theorem(goal: Goal) -> Iterator[Step]:
    """The theorem's network may still have to be widened or deepened."""
    informed, steps = with_steps(goal)
    for scheme in map(whole, (t for t in (*goal.hints.lemmas, *tagged("closure")) if mentions_networks(t.formula))):
        for values in islice(_instances(informed, scheme), 1):
            served = at_witness(informed, informed.variable(FUNCTION), substitute(scheme.conclusion, values))
            goals = [informed.showing(scheme.condition(values)), *served.goals]
            yield Step(goals, [*steps, *scheme.instance(values), *served.by])
