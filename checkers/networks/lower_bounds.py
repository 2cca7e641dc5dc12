"""Lower bounds from piece counts: of n equal cells, a function with n pieces is straight on one."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Final, NamedTuple

from lemmacheck.checkers import facts
from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.notions import unknowns
from lemmacheck.checkers.engine.proofs import Proof, Stuck, conclusions, instance, later
from lemmacheck.checkers.engine.registry import rule
from lemmacheck.checkers.engine.schemes import Scheme, of_hypotheses, of_hypothesis
from lemmacheck.checkers.engine.shapes import COMPARISONS, all_operators, coefficients, mentions
from lemmacheck.checkers.engine.views import coefficient_of, summands, tidied
from lemmacheck.checkers.kernel import rules, structures
from lemmacheck.checkers.kernel.evaluation import decide
from lemmacheck.checkers.networks.broken_lines import Count, Counter, Curve, is_broken_line, on_numbers, shown
from lemmacheck.checkers.networks.members import MEMBERSHIPS
from lemmacheck.checkers.networks.piece_counts import informed, pieces_of
from lemmacheck.checkers.networks.waves import teeth
from lemmacheck.checkers.rates.proving import CONSEQUENCES
from lemmacheck.checkers.rules.conditions import said_by, steps_of
from lemmacheck.checkers.rules.logic import by_case
from lemmacheck.checkers.spaces.abstraction import attempt
from lemmacheck.checkers.spaces.magnitudes import SUPREMA, call_in, finiteness, magnitudes, sides
from lemmacheck.checkers.spaces.quantifiers import Fact
from lemmacheck.checkers.spaces.suprema import everywhere
from lemmacheck.claims.core.binders import is_recursive_call
from lemmacheck.claims.core.signature import REAL
from lemmacheck.claims.core.terms import (
    FALSE,
    ONE,
    ZERO,
    Term,
    absolute,
    add,
    between,
    disjuncts,
    fresh,
    implies,
    lam,
    le,
    lt,
    not_,
    num,
    substitute,
    subterms,
)
from lemmacheck.claims.theories.operations import written_out

#: Where a statement on the whole line is put to the test: for its kinks, and for its curvature.
_WIDE: Final = (num(-256), num(256))
_NARROW: Final = ((ZERO, ONE), (num(-1), ONE))


class Closeness(NamedTuple):
    """That `abs(difference) <= error` for all x from `low` to `high`."""

    x: Term
    low: Term
    high: Term
    difference: Term
    error: Term


def closeness(scheme: Scheme) -> Closeness | None:
    """An equation is read as an error of 0. One that holds everywhere is read on the unit interval."""
    if len(scheme.unknowns) != 1 or scheme.conclusion.op not in COMPARISONS:
        return None
    (x,), (left, right) = scheme.unknowns, scheme.conclusion.args
    low, high = (sides(scheme.condition({}), x) if scheme.guards else None) or (ZERO, ONE)
    if x.sort == REAL and scheme.conclusion.op == "eq":
        return Closeness(x, low, high, left - right, ZERO)
    return (
        Closeness(x, low, high, left.args[0], right)
        if x.sort == REAL and left.op == "abs" and x not in right.free
        else None
    )


@cache
def bounds_pieces(formula: Term) -> bool:
    """Whether it says that a function on the line has few pieces."""
    is_member = formula.op in MEMBERSHIPS and formula.args[0] is ONE
    return is_member or (formula.op != "exists" and any(map(is_broken_line, of_hypothesis(formula))))


def _has_units(formula: Term) -> bool:
    return formula.op == "forall" and formula.args[0].data == REAL and {"sum", "max"} <= all_operators(formula)


def _split(counter: Counter, near: Closeness) -> tuple[Term, Term, Count]:
    """The difference as f - g, where g is the part with unknown weights whose pieces can be counted."""
    broken, x = [], counter.x
    for part in summands(substitute(near.difference, {near.x: x})):
        with suppress(Stuck):
            broken += [part] if x in part.free and unknowns(part) and counter.of_term(part) else []
    if not broken:
        raise Stuck
    g, f = -add(*broken), tidied(substitute(near.difference, {near.x: x}) - add(*broken))
    if coefficient_of(f)[0] < 0:
        f, g = tidied(-f), add(*broken)
    return lam([x], f), lam([x], g), counter.of_term(g)


def _cited(context: Context, name: str, given: list[Proof], **values: Term) -> Fact:
    """The assumptions that are not given are on numbers, or hold by their normal form."""
    (conclusion,) = conclusions(name, **values)
    return Fact(conclusion, context.cite(name, *given, *on_numbers(context, name, **values), **values))


def _bend(context: Context, scheme: Scheme, near: Closeness, source: list[Proof]) -> Fact:
    ordered = shown(context, le(near.low, near.high))
    f, g, (n, counted) = _split(Counter(context.assuming(le(near.low, near.high)), near.low, near.high), near)
    inside, wanted = between(near.low, near.x, near.high), le(absolute(f(near.x) - g(near.x)), near.error)
    met, gives = shown(context.assuming(inside), scheme.condition({})), context.search.context([scheme.conclusion])
    at_x = [met, shown(gives, wanted), *scheme.instance({near.x: near.x}), *source]
    values = {"f": f, "g": g, "a": near.low, "b": near.high, "n": n, "eps": near.error}
    curve = Curve.of(near.x, g(near.x))
    some = context.cite("some_piece", ordered, counted, k=1, F=curve.function, a=near.low, b=near.high, n=n)
    given = [ordered, counted, some, context.for_all(near.x, implies(inside, wanted), *at_x)]
    if (near.low, near.high) == (ZERO, ONE) and (sawn := teeth(context, f, g, n, near.error, given)):
        return sawn
    inner = context.assuming(le(1, n))
    if (found := coefficients(f(near.x), near.x)) and len(found) == 3:
        most = n.args[0] if n.op == "floor" else n
        fact = _cited(inner, "pieces_against_parabola", given, M=most, **values, **dict(zip("qpc", found, strict=True)))
        return Fact(fact.formula, context.follows(fact.formula, fact.proof, some))
    fact = _cited(inner, "bend_within_error", given, h=(near.high - near.low) / n, **values)
    listed = written_out(fact.formula)
    return Fact(listed, context.follows(listed, fact.proof, some, later(structures.writing_out, fact.formula)))


def bends(goal: Goal) -> Iterator[Fact]:
    """For each bound on the distance of such a function from another: that the other bends little on some cell."""
    if not facts.available("pieces_against_parabola") or not _is_constrained(goal):
        return
    known, reasons = informed(goal)
    suprema = [s for s in magnitudes(goal.claim, *known.hypotheses, kinds=SUPREMA) if finiteness(s) in known.hypotheses]
    stated = [Fact(disjuncts(f.formula)[-1], f.proof) for f in (everywhere(known.context, s) for s in suprema)]
    sources: list[tuple[Term, list[Proof]]] = [(formula, [proof]) for formula, proof in stated]
    for formula, source in (*sources, *((h, []) for h in known.hypotheses if h.op == "forall")):
        for scheme in of_hypothesis(formula):
            with suppress(Stuck):
                if near := closeness(scheme):
                    fact = _bend(known.context, scheme, near, source)
                    yield Fact(fact.formula, goal.context.follows(fact.formula, fact.proof, *reasons))
    for scheme in (s for s in of_hypotheses(known.hypotheses) if is_broken_line(s)):
        with suppress(Stuck):
            if own := _own_teeth(known.context, Curve(*scheme.conclusion.args[:2])):
                yield Fact(own.formula, goal.context.follows(own.formula, own.proof, *reasons))


def _own_teeth(context: Context, curve: Curve) -> Fact | None:
    """A count that is known for a sawtooth itself is at least that of its slopes."""
    if curve.size is not ONE or not is_recursive_call(curve.function(x := fresh(), 1)):
        return None
    f, (n, counted) = lam([x], curve.function(x, 1)), Counter(context, ZERO, ONE).known(curve)
    some = instance("some_piece", k=1, F=curve.function, a=0, b=1, n=n)
    return teeth(context, f, f, n, ZERO, [counted, some])


CONSEQUENCES.append(bends)


def _is_constrained(goal: Goal) -> bool:
    return any(bounds_pieces(h) or _has_units(h) for h in (*goal.hypotheses, *said_by(steps_of(goal))))


def _has_norm_above(claim: Term) -> bool:
    """Whether it comes down to a sup norm on the large side."""
    if claim.op in ("and", "or") and claim.args:
        return _has_norm_above(claim.args[-1])
    return claim.op in ("le", "lt") and bool(magnitudes(claim.args[1], kinds=SUPREMA)) and not unknowns(claim.args[0])


def _is_a_lower_bound(goal: Goal) -> bool:
    """It is on sizes and errors alone, or on a norm."""
    is_plain = goal.claim.op not in ("and", "or") and not unknowns(goal.claim)
    return goal.frame.outermost and _is_constrained(goal) and (is_plain or _has_norm_above(goal.claim))


@rule(
    7.1,
    on=["le", "lt", "eq", "and", "or", "false", "not"],
    when=_is_a_lower_bound,
    sooner={0.68: lambda goal: _has_norm_above(goal.claim)},
    nests="never",
    share=0.7,
)
def by_straight_cell(goal: Goal) -> Iterator[Step]:
    if goal.claim.op == "or":
        (goal,) = by_case(goal, goal.claim.args[-1]).goals
    if found := list(bends(goal)):
        plain = goal.context.keeping(lambda h: not bounds_pieces(h) and h.op != "forall")
        if proof := attempt(plain.assuming(*(fact.formula for fact in found)), goal.claim, share=0.9):
            yield Step(by=[proof, *(fact.proof for fact in found)])


# Formulas that have too many pieces, or are not piecewise linear


def _denied(claim: Term) -> Term | None:
    denial = not_(claim)
    return denial if claim.op in ("not", "exists") and bounds_pieces(denial) else None


def _contradictions(context: Context, curve: Curve, low: Term, high: Term, wide: bool) -> Iterator[Step]:
    """The steps prove `false`."""
    goal, inner = Goal(context, FALSE), context.assuming(le(low, high))
    ordered, (n, counted) = shown(context, lt(low, high)), Counter(inner, low, high).known(curve)
    values, reasons = {"a": low, "b": high, "n": n}, [ordered, shown(context, le(low, high)), counted]
    if wide:
        least = {**values, "k": curve.size, "F": curve.function}
        finite, number = pieces_of(curve, low, high)
        for part in (finite, le(number, n)):
            if not part.free and decide(part) is False:
                yield Step(by=[*reasons, instance("least_pieces", **least), later(rules.evaluation, not_(part))])
    elif curve.size is ONE:
        f = lam([x := fresh()], curve.function(x, 1))
        reasons.append(instance("some_piece", k=1, F=curve.function, **values))
        if mentions(f, "floor", "ite"):
            is_continuous = conclusions("broken_line_is_regular", f=f, **values)[1]
            yield Step([goal.alone(not_(is_continuous))], [*reasons, instance("broken_line_is_regular", f=f, **values)])
        fact = _cited(context.assuming(le(1, n)), "proper_piece", reasons, g=f, h=(high - low) / n, **values)
        plain = goal.without(*(h for h in goal.hypotheses if bounds_pieces(h) or n.free & h.free))
        yield Step([plain.showing(not_(fact.formula))], [*reasons, fact.proof], share=0.5)


@rule(3.44, on=["not", "exists"], when=lambda goal: _denied(goal.claim), nests="never", share=0.7)
def too_many_pieces(goal: Goal) -> Iterator[Step]:
    """The kernel counts the pieces of a formula. One that is curved is straight on no interval, and none may jump."""
    known, reasons = informed(goal.assuming(not_(goal.claim)))
    if mentions(goal.claim, "fix") and goal.claim.free:
        yield from by_straight_cell(goal.assuming(not_(goal.claim)).showing(FALSE))
    for scheme in (
        s for h in known.hypotheses if h not in goal.hypotheses for s in of_hypothesis(h) if is_broken_line(s)
    ):
        size, function, *ends, _ = scheme.conclusion.args
        if any(call_in(part) for part in subterms(function)):
            continue
        is_fixed = scheme.unknowns.isdisjoint(ends)
        spans = [((ends[0], ends[1]), wide) for wide in (True, False)] if is_fixed else []
        for (low, high), wide in spans or [(_WIDE, True), *((span, False) for span in _NARROW)]:
            with suppress(Stuck):
                for step in _contradictions(known.context, Curve(size, function), low, high, wide):
                    yield step._replace(by=[*step.by, *reasons])
