"""The rules that bound the pieces of a function on an interval from above."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from typing import Final

from lemmacheck.checkers import facts
from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.derived import transitive
from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.proofs import Proof, Stuck, assumptions, conclusions, instance
from lemmacheck.checkers.engine.registry import rule
from lemmacheck.checkers.engine.schemes import of_hypothesis
from lemmacheck.checkers.engine.shapes import by_size, closed_parts, replaced
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.networks.broken_lines import Counter, Curve, count_on, is_broken_line, routine, shown
from lemmacheck.checkers.networks.members import Member, members
from lemmacheck.checkers.networks.waves import own_pieces
from lemmacheck.checkers.rules.existentials import with_witness
from lemmacheck.checkers.rules.hypotheses import on_its_arrays, relevant, with_steps
from lemmacheck.checkers.spaces.magnitudes import sides
from lemmacheck.claims.core.binders import is_recursive_call, opened
from lemmacheck.claims.core.signature import FUNCTION, INT, REAL
from lemmacheck.claims.core.terms import (
    ONE,
    ZERO,
    Term,
    between,
    conjuncts,
    eq,
    forall,
    fresh,
    implies,
    lam,
    le,
    lt,
    make,
    maximum,
    or_,
    substitute,
    subterms,
)

_COUNTS: Final = ("pieces", "finitely_many_pieces")


@cache
def _counted(term: Term) -> frozenset[tuple[Curve, Term, Term]]:
    """The functions of a number of which it takes the `pieces`, with the ends of their intervals."""
    if term.op == "theory" and term.data[0] in _COUNTS and term.args[0] is ONE and not term.loose:
        _, low, high, size, function = term.args
        return frozenset([(Curve(size, lam([x := fresh()], function(lam([fresh(INT)], x)))), low(1), high(1))])
    return frozenset[tuple[Curve, Term, Term]]().union(*map(_counted, term.args))


def pieces_of(curve: Curve, low: Term, high: Term) -> tuple[Term, Term]:
    """That `pieces` has a value, and that value."""
    a, b = fresh(), fresh()
    finite, is_empty, _ = conclusions("least_pieces", k=curve.size, F=curve.function, a=a, b=b)
    return substitute(finite, {a: low, b: high}), substitute(is_empty.args[-1].args[0], {a: low, b: high})


def _of_network(context: Context, member: Member) -> tuple[Term, Proof]:
    """That it has few pieces on every interval, if its activation has."""
    a, b, t = fresh(), fresh(), fresh()
    ordered = context.assuming(le(a, b))
    act = Curve.of(t, member.act(t))
    r, proof = Counter(ordered, a, b).of_curve(act)
    each = context.for_each(forall([a, b], implies(le(a, b), act.has(a, b, r))), [a, b], proof)
    sizes = member._replace(bound=None).sizes()
    values = {
        **sizes,
        "r": r,
        "f": member.map,
        "p": lam([fresh(INT)], ZERO),
        "q": lam([fresh(INT)], ONE),
        "u": a,
        "v": b,
    }
    (line,) = conclusions("pieces_of_network", **values)
    formula = forall([a, b], implies(le(a, b), line))
    sizes_hold = [shown(context, part) for part in conjuncts(member.typed) if part.op == "le"]
    unbounded = member.without_bound() if member.bound else member.same_as_given()
    reasons = [each, *sizes_hold, shown(context, le(1, r)), *unbounded, instance("pieces_of_network", **values)]
    return formula, context.for_each(formula, [a, b], *reasons)


def informed(goal: Goal) -> tuple[Goal, list[Proof]]:
    """With the steps of the proof, and with the pieces of the networks on the line."""
    goal, steps = with_steps(goal)
    reasons: list[Proof] = [*steps]
    for member in members(goal.hypotheses) if facts.available("pieces_of_network") else ():
        with suppress(Stuck):
            if member.inputs is ONE:
                formula, proof = _of_network(goal.context, member)
                goal, reasons = goal.assuming(formula), [*reasons, proof]
    return goal, reasons


def numerical(goal: Goal) -> Goal:
    """Without what is known of pieces, and of the functions and arrays that the claim does not have."""
    return on_its_arrays(goal.without(*(h for h in goal.hypotheses if any(map(is_broken_line, of_hypothesis(h))))))


def _with_least(context: Context, formula: Term) -> tuple[Context, list[Proof]]:
    """From the smallest function on, so that a sum is counted by the `pieces` of its terms."""
    reasons: list[Proof] = []
    for curve, low, high in sorted(_counted(formula), key=lambda found: by_size(found[0].function)):
        with suppress(Stuck):
            sawn = own_pieces(context, curve) if (low, high) == (ZERO, ONE) else None
            number, proof = (sawn.formula.args[-1], sawn.proof) if sawn else count_on(context, curve, low, high)
            values = {"k": curve.size, "F": curve.function, "a": low, "b": high}
            finite, least = pieces_of(curve, low, high)
            reasons += [proof, shown(context, le(1, curve.size)), instance("least_pieces", n=number, **values)]
            if ordered := routine(context, lt(low, high)):
                reasons += [ordered, instance("some_piece", n=least, **values)]
                context = context.assuming(finite, le(1, least), le(least, number), curve.has(low, high, least))
            else:
                context = context.assuming(*conclusions("least_pieces", n=number, **values))
    return context, reasons


@rule(3.42, when=lambda goal: _counted(goal.formula), nests="never", is_logic=True, share=0.9)
def least_pieces(goal: Goal) -> Iterator[Step]:
    """`pieces` is at most any count, and is a count itself."""
    goal, known = informed(goal)
    _, low, high = min(_counted(goal.formula), key=lambda found: by_size(found[0].function))
    cases = (
        [goal] if routine(goal.context, lt(low, high)) else [goal.assuming(lt(low, high)), goal.assuming(le(high, low))]
    )
    found = [_with_least(case.context, goal.formula) for case in cases]
    reasons = [*known, *(reason for _, own in found for reason in own)]
    if all(own for _, own in found):
        if len(found) == 1 and (claim := goal.claim).op in ("le", "lt") and not _counted(claim.args[1]):
            # Once `pieces` is out of the way, the rest is a plain inequality.
            for bound in (
                h for h in found[0][0].hypotheses if h.op == "le" and normal(h.args[0]) is normal(claim.args[0])
            ):
                rest = make(claim.op, bound.args[1], claim.args[1])
                if not _counted(rest):
                    yield Step(
                        [numerical(goal.showing(rest))],
                        [*reasons, transitive(claim.op, bound.args[0], bound.args[1], claim.args[1])],
                    )
        yield Step([Goal(context, goal.claim) for context, _ in found], reasons)


def _is_unaided(goal: Goal) -> bool:
    return not goal.hints.lemmas and not goal.hints.induct


@rule(7.9, on=["broken_line"], sooner={3.43: _is_unaided}, nests="never", share=0.8)
def counting(goal: Goal) -> Iterator[Step]:
    """Where the formula has no parameters, the kernel can work out its least count."""
    (goal, known), (size, function, low, high, wanted) = informed(goal), goal.claim.args
    ordered, values = goal.assuming(le(low, high)), {"k": size, "F": function, "a": low, "b": high}
    number, proof = Counter(ordered.context, low, high).of_curve(Curve(size, function))
    reasons = [*known, proof, instance("broken_line_folded", n=wanted, **values)]
    conditions = [goal.side(le(1, size)), goal.assuming(lt(high, low)).side(le(1, wanted))]
    if not (function.free or low.free or high.free) and low.op == high.op == "num" and low.data < high.data:
        reasons.append(instance("least_pieces", n=number, **values))
        _, number = pieces_of(Curve(size, function), low, high)
    reasons.append(instance("more_pieces", n=number, m=wanted, u=low, v=high, **values))
    yield Step([*conditions, numerical(ordered.showing(le(number, wanted)))], reasons)


def _asks_for_a_count(goal: Goal) -> bool:
    count, body = opened(goal.claim.args[0])
    return count.sort == INT and any(is_broken_line(s) and s.conclusion.args[-1] is count for s in of_hypothesis(body))


@rule(3.43, on=["exists"], when=_asks_for_a_count, nests="never", share=0.8)
def some_count(goal: Goal) -> Iterator[Step]:
    """The count must serve for all the intervals that the claim speaks of."""
    count, body = opened(goal.claim.args[0])
    scheme = next(filter(is_broken_line, of_hypothesis(body)))
    size, function, low, high, _ = scheme.conclusion.args
    context = informed(goal)[0].context.assuming(
        *(guard for guard in scheme.guards if count not in guard.free), le(low, high)
    )
    number = maximum(ONE, Counter(context, low, high).of_curve(Curve(size, function)).number)
    if number.free.isdisjoint(scheme.unknowns):
        yield with_witness(goal, number)


def _regularity(claim: Term) -> tuple[Term, Term, Term] | None:
    """The function and the ends, where a recursion or an unknown function is to be measurable or continuous."""
    region, f = claim.args[1:3] if claim.op == "named" else claim.args[:2]
    if f.sort != FUNCTION or not any(part.op == "apply" and part.loose for part in subterms(f)):
        return None
    ends = sides(region(x := fresh()), x)
    return (f, *ends) if ends and region(x) is between(ends[0], x, ends[1]) else None


@rule(
    0.67,
    on=["measurable", "integrable", "continuous"],
    when=lambda goal: _regularity(goal.claim),
    nests="never",
    share=0.5,
)
def regular(goal: Goal) -> Iterator[Step]:
    """A broken line is continuous."""
    (goal, known), found = informed(goal), _regularity(goal.claim)
    assert found
    f, low, high = found
    counter = Counter(goal.context.assuming(le(low, high)), low, high)
    number, proof = counter.of_term(f(counter.x))
    yield Step([goal.side(le(low, high))], [*known, counter.cite("broken_line_is_regular", proof, f=f, n=number)])


@rule(
    5,
    on=["le", "lt"],
    needs=["prod"],
    when=lambda goal: any(h.op == "le" and h.args[0].op == "sum" for h in goal.hypotheses),
    nests="never",
    seconds=0.5,
)
def by_total_width(goal: Goal) -> Iterator[Step]:
    """AM-GM, with a bound on the total width for the mean. That may be too little only if there is a single layer."""
    for product in (part for part in closed_parts(goal.claim) if part.op == "prod" and part.args[0] is ONE):
        for total, most in (h.args for h in goal.hypotheses if h.op == "le" and h.args[0].op == "sum"):
            if total.args[1] is (n := product.args[1]):
                values = {"n": n, "c": product.args[2], "B": most}
                *signs, is_mean = assumptions("product_below_power", **values)
                (bound,), p = conclusions("product_below_power", **values), goal.variable(REAL)
                rest = relevant(goal.assuming(le(p, bound.args[1])).showing(replaced(goal.claim, {product: p})))
                cases = [goal.assuming(case).showing(is_mean) for case in (eq(n, 1), le(2, n))]
                goals = [*map(goal.side, (*signs, or_(eq(n, 1), le(2, n)))), *cases, rest.at({p: product})]
                yield Step(goals, [instance("product_below_power", **values)])


@rule(0.67, on=["almost_all"], when=lambda goal: len(goal.claim.args) == 2 and goal.claim.args[1].args[0].op == "apply")
def defined_throughout(goal: Goal) -> Iterator[Step]:
    """A recursion under an integral has a value at every point, if at all."""
    (region, holds), x = goal.claim.args, goal.variable(REAL)
    if is_recursive_call(holds(x)):
        each = goal.showing(implies(region(x), holds(x))).then(
            partial(goal.context.for_all, x, implies(region(x), holds(x)))
        )
        yield Step([each], [instance("everywhere_is_almost_everywhere", D=region, P=holds)])
