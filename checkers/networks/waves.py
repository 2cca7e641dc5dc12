"""The iterated tent map is a triangle wave: its closed form, its pieces, and how far fewer pieces stay from it."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache

from lemmacheck.checkers import facts
from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.derived import rewriting
from lemmacheck.checkers.engine.proofs import Proof, assumptions, conclusions, force, instance, later
from lemmacheck.checkers.engine.shapes import closed_parts, measure_of, replaced
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.kernel.evaluation import decide
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.networks.broken_lines import Curve, shown
from lemmacheck.checkers.rules.recursions import at_depth
from lemmacheck.checkers.spaces.quantifiers import Fact
from lemmacheck.claims.core.binders import is_recursive_call, unfold_recursion
from lemmacheck.claims.core.signature import INT, REAL
from lemmacheck.claims.core.terms import (
    ONE,
    ZERO,
    Term,
    absolute,
    and_,
    between,
    eq,
    floor,
    fresh,
    implies,
    lam,
    le,
    lt,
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


def argument_of(call: Term) -> Term:
    return call.args[1] if call.args[0].data else call.args[2]


def closed_form(context: Context, call: Term) -> Fact:
    """That it is the wave. Its argument must lie in [0, 1]."""
    head, x, depth, level, s = call.args[0], argument_of(call), measure_of(call), var("%level", INT), var("%s")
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


def saws(term: Term) -> list[Term]:
    return [
        part
        for part in closed_parts(term)
        if part.op == "apply" and _is_sawtooth(part) and measure_of(part).sort == INT
    ]


def teeth(context: Context, f: Term, g: Term, count: Term, eps: Term, given: Sequence[Proof]) -> Fact | None:
    """If f is a sawtooth: the error of g is at least 1/4 with fewer pieces, and 1/2 with half as many.

    What is given says that g has that count and that error on [0, 1], and that the count is positive.
    """
    if saws(saw := f(x := fresh())) != [saw] or argument_of(saw) is not x or not facts.available("bend_at_scale"):
        return None
    equation, closed = closed_form(context.assuming(between(0, x, 1)), saw)
    scale, said = num(2) ** measure_of(saw), []
    reasons = [*given, context.for_all(x, implies(between(0, x, 1), equation), closed), shown(context, lt(0, scale))]
    for offset, width in ((Fraction(1, 2), 1), (0, 2)):
        values = {"f": f, "g": g, "F": lam([x], wave(x)), "M": scale, "o": offset, "s": width, "c": width}
        reasons.append(instance("bend_at_scale", m=count, eps=eps, **values))
        said.append(implies(le(offset + count * width, scale), le(width, 4 * eps)))
    is_whole = eq(floor(scale), scale)
    claim = and_(*said, is_whole)
    return Fact(claim, context.follows(claim, *reasons, instance("bends_of_wave"), shown(context, is_whole)))


def own_pieces(context: Context, curve: Curve) -> Fact | None:
    """If it is a sawtooth of order k: that it has 2^k pieces on [0, 1]."""
    if saws(saw := curve.function(x := fresh(), 1)) != [saw] or argument_of(saw) is not x or curve.size is not ONE:
        return None
    equation, closed = closed_form(context.assuming(between(0, x, 1)), saw)
    scale = num(2) ** measure_of(saw)
    sides = [shown(context, eq(floor(scale), scale)), shown(context, le(1, floor(scale)))]
    each = context.for_all(x, implies(between(0, x, 1), equation), closed)
    proof = context.cite("pieces_of_sawtooth", each, *sides, h=lam([x], saw), n=floor(scale), M=scale)
    return Fact(curve.has(ZERO, ONE, floor(scale)), proof)
