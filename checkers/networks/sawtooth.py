"""Depth separation: the iterated tent map is a triangle wave, from which a function with few pieces stays far."""

from collections.abc import Iterator
from functools import cache

from lemmacheck.checkers import facts
from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.derived import conflict, rewriting
from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.proofs import Proof, Stuck, assumptions, conclusions, force, instance, later
from lemmacheck.checkers.engine.registry import rule
from lemmacheck.checkers.engine.shapes import closed_parts, measure_of, replaced, size
from lemmacheck.checkers.engine.views import summands
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.kernel.evaluation import decide
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.networks.broken_lines import Counter, shown
from lemmacheck.checkers.networks.piece_counts import informed, numerical
from lemmacheck.checkers.rules.recursions import at_depth
from lemmacheck.checkers.spaces import comparisons
from lemmacheck.checkers.spaces.quantifiers import Fact
from lemmacheck.claims.core.binders import is_recursive_call, opened, unfold_recursion
from lemmacheck.claims.core.signature import INT, REAL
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
    floor,
    implies,
    lam,
    le,
    make,
    not_,
    num,
    substitute,
    subterms,
    var,
)


def wave(t: Term) -> Term:
    return absolute(t - 2 * floor((t + 1) / 2))


@cache
def _is_sawtooth(call: Term) -> bool:
    """Whether a recursion on one number looks like the iterated tent map at a few points."""
    if not is_recursive_call(call) or call.loose or call.args[0].free or len(call.args) != 3 or call.sort != REAL:
        return False
    head = call.args[0]
    tests = ((depth, num(k) / 7) for depth in (0, 2) for k in (1, 3, 6))
    return all(decide(eq(at_depth(head(x, x), num(depth)), wave(2**depth * x))) for depth, x in tests)


def _argument(call: Term) -> Term:
    return call.args[2 - call.args[0].data]


def closed_form(context: Context, call: Term) -> Fact:
    """That it is the wave. Its argument must lie in [0, 1]."""
    head, x, depth, level, s = call.args[0], _argument(call), measure_of(call), var("%level", INT), var("%s")
    general = at_depth(head(s, s), level)
    before, y = at_depth(general, level - 1), var("%before")
    # The step of the recursion, for any value before it.
    body = replaced(
        unfold_recursion(general), {c: y for c in subterms(unfold_recursion(general)) if normal(c) is normal(before)}
    )
    step = implies(and_(le(1, level), between(0, y, 1)), eq(body, 1 - absolute(2 * y - 1)))
    folds = context.search.context().show(step)
    values = {"s": lam([level], substitute(general, {s: x})), "x": x, "k": depth}
    *numbers, start, each = assumptions("iterated_tent", **values)
    at = {s: x}
    one = [
        later(lambda: rules.substitution(force(folds), [y, s], [substitute(before, at), x])),
        later(rules.unfolding, substitute(general, at)),
        rewriting(
            eq(substitute(general, at), 1 - absolute(2 * substitute(before, at) - 1)),
            substitute(general, at),
            substitute(unfold_recursion(general), at),
        ),
    ]
    reasons = [context.for_all(level, each.args[0](level), *one), later(rules.unfolding, start.args[0])]
    reasons += (shown(context, part) for part in numbers)
    return Fact(conclusions("iterated_tent", **values)[0], context.cite("iterated_tent", *reasons, **values))


def _saws(term: Term) -> list[Term]:
    return [
        part
        for part in closed_parts(term)
        if part.op == "apply" and _is_sawtooth(part) and measure_of(part).sort == INT
    ]


@rule(
    3.41,
    when=lambda goal: goal.frame.outermost and any(measure_of(call).free for call in _saws(goal.claim)),
    nests="never",
    share=0.3,
)
def as_wave(goal: Goal) -> Iterator[Step]:
    """The recursion gives way to its closed form."""
    claim, reasons = goal.claim, list[Proof]()
    for call in _saws(claim):
        equation, proof = closed_form(goal.context, call)
        value = min(equation.args[1], normal(equation.args[1]), key=size)
        reasons += [proof, rewriting(claim, call, value)]
        claim = replaced(claim, {call: value})
    if not any(part.op == "fix" for part in subterms(claim)):
        yield Step([goal.showing(claim)], reasons)


def _distance(claim: Term) -> Term | None:
    """The integral of an absolute value, on the large side."""
    integral = claim.args[1]
    is_one = integral.op == "integral" and len(integral.args) == 2 and integral.args[1].args[0].op == "abs"
    return integral if is_one and _saws(opened(integral.args[1])[1]) else None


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
    difference, saw = e(x).args[0], _saws(e(x))[0]
    g = next((saw - sign * difference for sign in (1, -1) if not _saws(normal(saw - sign * difference))), None)
    if g is None or _argument(saw) is not x or not facts.available("depth_against_pieces"):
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
