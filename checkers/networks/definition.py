"""The definition of a class of networks as a rule: the library's first laws, and what a missing bound stands for."""

from collections.abc import Iterator

from lemmacheck.checkers import facts
from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.registry import rule
from lemmacheck.checkers.engine.shapes import closed_parts
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.networks.members import Member, members, mentions_networks, recursion_equation
from lemmacheck.claims.core.terms import and_, not_


@rule(0.4, on=["and"], when=lambda goal: mentions_networks(goal.claim) and not facts.available("network_recursion"))
def by_recursion(goal: Goal) -> Iterator[Step]:
    """Only for the lemma that restates the definition. All else follows from that one."""
    bounded = [member for member in members(closed_parts(goal.claim)) if member.bound]
    others = and_(*(part for part in goal.claim.args if not members(closed_parts(part))))
    yield Step([goal.showing(others)], [theorem for member in bounded for theorem in recursion_equation(member)])


@rule(0.7, on=["exists"], when=lambda goal: goal.claim.args[0].args[0].op == "bounded_network")
def some_bound(goal: Goal) -> Iterator[Step]:
    """A network's weights have some bound if it is a network at all."""
    bound = goal.variable(goal.claim.args[0].data)
    member = Member.of(goal.claim.args[0](bound))._replace(bound=None)
    if bound not in member.formula.free:
        bounded, reasons = member.with_bound()
        yield Step([goal.showing(member.formula)], [*reasons, rules.instance(not_(goal.claim), bounded.bound or bound)])
