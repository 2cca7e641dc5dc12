"""The rules for sawtooth functions: their closed form, and depth separation in the mean."""

from collections.abc import Iterator
from functools import cache

from lemmacheck.checkers import facts
from lemmacheck.checkers.engine.derived import conflict, rewriting
from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.proofs import Proof, Stuck, conclusions, instance
from lemmacheck.checkers.engine.registry import rule
from lemmacheck.checkers.engine.shapes import measure_of, mentions, replaced, size
from lemmacheck.checkers.engine.views import summands
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.networks.broken_lines import Counter
from lemmacheck.checkers.networks.piece_counts import informed, numerical
from lemmacheck.checkers.networks.waves import argument_of, closed_form, saws
from lemmacheck.checkers.spaces import comparisons
from lemmacheck.claims.core.binders import opened
from lemmacheck.claims.core.terms import (
    ONE,
    ZERO,
    Term,
    absolute,
    add,
    and_,
    between,
    conjuncts,
    disjuncts,
    eq,
    implies,
    lam,
    le,
    make,
    not_,
)


@rule(
    3.41,
    when=lambda goal: goal.frame.outermost and any(measure_of(call).free for call in saws(goal.claim)),
    nests="never",
    share=0.3,
)
def as_wave(goal: Goal) -> Iterator[Step]:
    """The recursion gives way to its closed form."""
    claim, reasons = goal.claim, list[Proof]()
    for call in saws(claim):
        equation, proof = closed_form(goal.context, call)
        value = min(equation.args[1], normal(equation.args[1]), key=size)
        reasons += [proof, rewriting(claim, call, value)]
        claim = replaced(claim, {call: value})
    if not mentions(claim, "fix"):
        yield Step([goal.showing(claim)], reasons)


def _distance(claim: Term) -> Term | None:
    """The integral of an absolute value, on the large side."""
    integral = claim.args[1]
    is_one = integral.op == "integral" and len(integral.args) == 2 and integral.args[1].args[0].op == "abs"
    return integral if is_one and saws(opened(integral.args[1])[1]) else None


@cache
def _has_distance(formula: Term) -> bool:
    return (
        any(map(_has_distance, formula.args))
        if formula.op in ("and", "or")
        else formula.op in ("le", "lt") and bool(_distance(formula))
    )


@rule(
    -2.8,
    on=["and", "or"],
    when=lambda goal: comparisons.is_root(goal) and _has_distance(goal.claim),
    is_logic=True,
    share=0.9,
)
def taking_apart(goal: Goal) -> Iterator[Step]:
    """The theory of unknown functions would otherwise take the whole statement."""
    yield from comparisons.taking_apart(goal)


@rule(0.72, on=["le", "lt"], when=lambda goal: _distance(goal.claim), nests="never", share=0.9)
def separation(goal: Goal) -> Iterator[Step]:
    """Each tooth under which the other function has no knot adds a quarter of its width to the integral."""
    (goal, reasons), integral = informed(goal), goal.claim.args[1]
    counter = Counter(goal.context, ZERO, ONE)
    x, e = counter.x, integral.args[1]
    difference, saw = e(x).args[0], saws(e(x))[0]
    g = next((saw - sign * difference for sign in (1, -1) if not saws(normal(saw - sign * difference))), None)
    if g is None or argument_of(saw) is not x or not facts.available("depth_against_pieces"):
        raise Stuck
    g = add(*summands(g))
    m, counted = counter.of_term(g)
    k, inside = measure_of(saw), goal.context.assuming(between(0, x, 1))
    equation, closed = closed_form(inside, saw)
    agrees = implies(between(0, x, 1), eq(e(x), absolute(equation.args[1] - g)))
    each = goal.context.for_all(x, agrees, closed, rewriting(e(x), saw, equation.args[1]))
    values = {"e": e, "g": lam([x], g), "k": k, "m": m}
    bound = conjuncts(disjuncts(and_(*conclusions("depth_against_pieces", **values)))[-1])[-1]
    sides = [goal.side(le(1, k)), goal.showing(make("integrable", *integral.args))]
    rest = numerical(goal.showing(make(goal.claim.op, goal.claim.args[0], bound.args[0])))
    link = conflict(rest.claim, bound, not_(goal.claim))
    yield Step([*sides, rest], [*reasons, counted, each, instance("depth_against_pieces", **values), link])
