"""Sends each claim to the methods for it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations, islice
from typing import Final

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.functions import bounds, derivatives, inequalities, limits, nearness, shapes, suprema, totals
from lemmacheck.checkers.functions.arithmetic import as_concrete, by_arithmetic
from lemmacheck.checkers.functions.citing import by_lemma
from lemmacheck.checkers.functions.context import Context, Method, Stuck, meaning
from lemmacheck.checkers.functions.instances import focus, matches, sites
from lemmacheck.checkers.functions.reading import callee, calls, is_call, is_notion, kind, parts, unknowns
from lemmacheck.checkers.functions.witnesses import exhibited
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.sequents import Prover, Sequent
from lemmacheck.claims.signature import FUNCTION, REAL, IllSorted
from lemmacheck.claims.terms import Term, fresh, lam, le, make, not_, subterms

_MAX_CONGRUENCES: Final = 12


def _unfolded(context: Context, labelled: Term) -> None:
    context.prove(meaning(labelled))


def _congruences(context: Context, formulas: Sequence[Term]) -> Iterator[Term]:
    """Calls become unrelated variables, so arithmetic has to be told that equal points give equal values."""
    for first, second in combinations(calls(*formulas), 2):
        if callee(first) == callee(second) and first.args[:-1] == second.args[:-1]:
            x = fresh(first.args[0].sort.source if first.op == "apply" and len(first.args) == 2 else REAL)
            with suppress(IllSorted):
                law = rules.congruence(lam([x], make(first.op, *first.args[:-1], x)), first.args[-1], second.args[-1])
                context.follows(law.formula, law)
                yield law.formula


def _about_calls(context: Context, claim: Term) -> list[Term]:
    """The comparisons that are known of the claim's functions."""
    return [known for known in context.about("le", "lt", "eq") if unknowns(known) & unknowns(claim)]


def _by_calculus(context: Context, claim: Term) -> None:
    size = len(context.known)
    if not (laws := derivatives.laws(context, claim, _about_calls(context, claim))) and len(context.known) == size:
        raise Stuck
    by_arithmetic(context, claim, laws)


def _by_congruence(context: Context, claim: Term) -> None:
    laws = list(islice(_congruences(context, [claim, *_about_calls(context, claim)]), _MAX_CONGRUENCES))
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
    for total in inequalities.totals_in(claim):
        for end in (part for part in parts(claim) if part.op == "min" and len(part.args) == 2 and not part.loose):
            if not context.has(case := le(*end.args)) and not context.has(not_(case)) and total.op == "integral":
                branches = [context.assuming(case), context.assuming(not_(case))]
                for branch in branches:
                    branch.first(claim, _comparison)
                context.follows(claim, *(branch.theorem(claim) for branch in branches))
                return
    raise Stuck


def _comparison(context: Context, claim: Term) -> None:
    methods: list[Method] = [by_arithmetic]
    if suprema.suprema_in(claim):
        methods = [suprema.with_suprema, inequalities.by_sides, by_arithmetic]
    elif inequalities.totals_in(claim):
        methods = [_by_order_of_ends, _known_totals, inequalities.compared]
    elif any(calls(claim)):
        for supremum in suprema.suprema_in(*_about_calls(context, claim)):
            with suppress(Stuck):
                suprema.learn_bounding(context, supremum)
        methods += [_by_calculus, _by_congruence, _by_small_step]
    context.first(claim, *methods)


def _known_totals(context: Context, claim: Term) -> None:
    if not set(inequalities.totals_in(claim)) <= set(inequalities.totals_in(*context.about("le", "lt", "eq"))):
        raise Stuck
    by_arithmetic(context, claim, share=0.2)


_METHODS: Final[dict[str, list[Method]]] = {
    "measurable": [totals.measurable],
    "almost_all": [totals.almost_all],
    "integrable": [totals.finite],
    "converges": [totals.finite],
    "bounded": [bounds.bounded, _unfolded],
    "bounded above": [bounds.bounded, _unfolded],
    "lipschitz": [bounds.lipschitz, _unfolded],
    "continuous": [nearness.continuous],
    "uniformly_continuous": [nearness.uniformly_continuous],
    "differentiable": [derivatives.differentiable],
    "convex": [shapes.convex, _unfolded],
    "concave": [shapes.convex, _unfolded],
    "tends": [limits.tends, limits.by_tolerances],
    "o": [limits.little_o, limits.by_tolerances],
    "O": [limits.big_o, _unfolded],
    "diverges": [limits.by_tolerances],
    "exists": [by_lemma, bounds.lipschitz, totals.essentially_bounded, exhibited],
}
_OF_SPACES: Final = ("measurable", "almost_all", "integrable", "converges", "differentiable")


def _is_written_out(claim: Term) -> bool:
    return not any(is_call(part) for part in subterms(claim))


def _by_kind(context: Context, claim: Term) -> None:
    focus(context, claim)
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
