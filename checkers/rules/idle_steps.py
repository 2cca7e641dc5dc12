"""A stack of layers of which each acts on its own cell alone: an input passes through all but one unchanged."""

from collections.abc import Iterator

from lemmacheck.checkers import facts
from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.proofs import assumptions, instance
from lemmacheck.checkers.engine.registry import rule
from lemmacheck.checkers.engine.shapes import closed_parts, measure_of, replaced
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.rules.conditions import is_outermost
from lemmacheck.checkers.rules.recursions import at_depth, changing, first_depths
from lemmacheck.checkers.rules.unfolding import by_definition
from lemmacheck.claims.core.binders import is_recursive_call
from lemmacheck.claims.core.signature import INT, REAL
from lemmacheck.claims.core.terms import Term, between, eq, fresh, implies, lam, subterms


def _places(value: Term) -> Iterator[Term]:
    """The layer that acts is numbered by an integer of the result."""
    for part in closed_parts(value):
        if part.sort == INT and part.op in ("floor", "var"):
            yield from (part + 1, part)


def _sides(goal: Goal) -> list[tuple[Term, ...]]:
    both = (goal.claim.args, goal.claim.args[::-1])
    return [
        (a, b)
        for a, b in both
        if is_recursive_call(a)
        and a.sort == REAL
        and measure_of(a).sort == INT
        and measure_of(a).free
        and any(_places(b))
    ]


@rule(
    3.41,
    on=["eq"],
    when=lambda goal: is_outermost(goal) and _sides(goal),
    tries=1,
    nests="never",
    share=0.7,
    seconds=0.8,
)
def one_active_step(goal: Goal) -> Iterator[Step]:
    for call, y in _sides(goal) if facts.available("one_active_step") and not goal.frame.in_induction else ():
        low, high, k, state = first_depths(call)[0], measure_of(call), goal.variable(INT), fresh()
        inside = between(low + 1, k, high)
        start = by_definition(goal, at_depth(call, low), False)
        if changing(call) or not start or not (step := by_definition(goal.assuming(inside), at_depth(call, k), True)):
            continue
        earlier = normal(at_depth(call, k - 1))
        layer = replaced(
            step.result, {p: state for p in closed_parts(step.result) if p.op == "apply" and normal(p) is earlier}
        )
        if call.args[0] in closed_parts(layer) or not any(p.op == "ite" for p in closed_parts(layer)):
            continue
        unfolded = goal.context.for_all(k, implies(inside, eq(at_depth(call, k), step.result)), *step.reasons)
        for j in _places(y):
            values = {"a": lam([k], at_depth(call, k)), "S": lam([k, state], layer), "x": start.result, "y": y}
            values |= {"low": low, "j": j, "high": high}
            left = (claim for claim in assumptions("one_active_step", **values) if call.args[0] not in subterms(claim))
            goals = [goal.showing(claim) for claim in left]
            yield Step(goals, [unfolded, *start.reasons, instance("one_active_step", **values)])
