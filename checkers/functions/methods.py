"""Sends each claim to the methods for it."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Final

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.functions import (
    approximation,
    bounds,
    cells,
    derivatives,
    inequalities,
    limits,
    measurability,
    nearness,
    shapes,
    suprema,
    totals,
)
from lemmacheck.checkers.functions.arithmetic import as_concrete, by_arithmetic, congruences
from lemmacheck.checkers.functions.citing import by_lemma
from lemmacheck.checkers.functions.context import Context, Method, Stuck, meaning
from lemmacheck.checkers.functions.decay import learn_decay
from lemmacheck.checkers.functions.instances import focus, matches, sites
from lemmacheck.checkers.functions.reading import calls, is_call, is_notion, kind, parts, unknowns
from lemmacheck.checkers.functions.witnesses import exhibited
from lemmacheck.checkers.general.shapes import abstracted
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.sequents import Prover, Sequent
from lemmacheck.claims.core.signature import FUNCTION, IllSorted
from lemmacheck.claims.core.terms import Term, eq, le, maximum, or_, subterms


def _unfolded(context: Context, labelled: Term) -> None:
    context.prove(meaning(labelled))


def _about_calls(context: Context, claim: Term) -> list[Term]:
    """The comparisons that are known of the claim's functions."""
    return [known for known in context.about("le", "lt", "eq") if unknowns(known) & unknowns(claim)]


def _by_calculus(context: Context, claim: Term) -> None:
    size = len(context.known)
    if not (laws := derivatives.laws(context, claim, _about_calls(context, claim))) and len(context.known) == size:
        raise Stuck
    by_arithmetic(context, claim, laws)


def _by_congruence(context: Context, claim: Term) -> None:
    laws = congruences(context, [claim, *_about_calls(context, claim)])
    if not laws:
        raise Stuck
    by_arithmetic(context, claim, laws, share=0.3)


def _by_small_step(context: Context, claim: Term) -> None:
    """What holds near a point tells, for a convex function, how it goes on towards another."""
    for shape in context.about("convex", "concave"):
        points = matches(shape.args[2], sites(claim))
        for radius in limits.positives(context) if len(points) == 2 and shape.args[2].sort == FUNCTION else ():
            for a, b in (points, points[::-1]):
                with suppress(Stuck):
                    inner = context.assuming()
                    t = inner.obtain(inner.cite("small_step", d=b - a, r=radius))[0]
                    by_arithmetic(inner, claim, [inner.specialise(shape, b, a, t)], share=0.3)
                    context.follows(claim, inner.theorem(claim))
                    return
    raise Stuck


def _by_order_of_ends(context: Context, claim: Term) -> None:
    """An integral between the least and the greatest of two numbers has two cases."""
    regions = [part.args[0] for part in parts(claim) if part.op == "integral"]
    least = (part for region in regions for part in parts(region) if part.op == "min" and not part.loose)
    if (end := next(least, None)) is None or len(end.args) != 2:
        raise Stuck
    cases = []
    for low, high in (end.args, end.args[::-1]):
        branch, restated, steps = context.assuming(le(low, high)), claim, list[Theorem | Term]()
        for old, new in ((end, low), *((maximum(*pair), high) for pair in (end.args, end.args[::-1]))):
            branch.prove(eq(old, new))
            steps += [eq(old, new), rules.congruence(hole := abstracted(restated, old), old, new)]
            restated = hole(new)
        branch.prove(restated)
        cases.append(branch.follows(claim, restated, *steps))
    context.prove(ordered := or_(le(*end.args), le(*end.args[::-1])))
    context.follows(claim, ordered, *cases)


def _comparison(context: Context, claim: Term) -> None:
    if not any(calls(claim)) and not any(map(is_notion, parts(claim))):
        return context.first(claim, by_arithmetic, limits.in_the_limit)
    for supremum in suprema.suprema_in(claim, *_about_calls(context, claim)):
        with suppress(Stuck):
            suprema.learn_bounding(context, supremum)
    if inequalities.totals_in(claim):
        return context.first(claim, _by_order_of_ends, _known_totals, cells.by_cells, inequalities.compared)
    if suprema.suprema_in(claim):
        return context.first(claim, suprema.with_suprema, inequalities.by_sides)
    return context.first(claim, by_arithmetic, _by_calculus, _by_congruence, _by_small_step, derivatives.by_slope)


def _known_totals(context: Context, claim: Term) -> None:
    if not set(inequalities.totals_in(claim)) <= set(inequalities.totals_in(*context.about("le", "lt", "eq"))):
        raise Stuck
    by_arithmetic(context, claim, share=0.2)


_METHODS: Final[dict[str, list[Method]]] = {
    "measurable": [measurability.measurable],
    "almost_all": [measurability.almost_all],
    "integrable": [totals.finite],
    "converges": [totals.finite],
    "bounded": [bounds.bounded, _unfolded],
    "bounded above": [bounds.bounded, _unfolded],
    "lipschitz": [bounds.lipschitz, _unfolded],
    "continuous": [nearness.continuous, approximation.continuous],
    "uniformly_continuous": [nearness.uniformly_continuous],
    "differentiable": [derivatives.differentiable],
    "convex": [shapes.convex, _unfolded],
    "concave": [shapes.convex, _unfolded],
    "tends": [limits.tends, limits.by_tolerances],
    "o": [limits.little_o, limits.by_tolerances],
    "O": [limits.big_o, _unfolded],
    "diverges": [limits.by_tolerances],
    "exists": [bounds.lipschitz, measurability.essentially_bounded, exhibited],
}
_OF_SPACES: Final = ("measurable", "almost_all", "integrable", "converges", "differentiable")


def _is_written_out(claim: Term) -> bool:
    return not any(is_call(part) for part in subterms(claim))


def _by_kind(context: Context, claim: Term) -> None:
    focus(context, claim)
    if kind(claim) in ("tends", "o", "O", "converges", "bounded"):
        learn_decay(context, claim)
    with suppress(Stuck):
        if not context.has(claim) and unknowns(claim):
            by_lemma(context, claim)
    if context.has(claim):
        return
    if kind(claim) not in _OF_SPACES and (is_notion(claim) or claim.op == "exists") and _is_written_out(claim):
        methods: list[Method] = [nearness.continuous, as_concrete] if kind(claim) == "continuous" else [as_concrete]
        context.first(claim, *methods)
    elif kind(claim) in _METHODS:
        context.first(claim, *_METHODS[kind(claim)])
    elif claim.op == "named":
        _unfolded(context, claim)
    else:
        _comparison(context, claim)


def prove(sequent: Sequent, budget: Budget, prover: Prover, lemmas: Sequence[Theorem]) -> Theorem | None:
    context = Context(sequent, budget, prover, _by_kind, lemmas)
    with suppress(IllSorted):
        if context.can(sequent.goal):
            return sequent.by(context.theorem(sequent.goal))
    return None
