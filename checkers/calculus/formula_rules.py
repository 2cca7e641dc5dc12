"""The rules for the notions of analysis in a function that is written out, and for their denials."""

from collections.abc import Callable
from contextlib import suppress

from lemmacheck.checkers.asymptotics import limits, sequence_witnesses
from lemmacheck.checkers.asymptotics.values import EVALUATORS, established
from lemmacheck.checkers.calculus import (
    constants,
    continuity,
    integrals,
    kinks,
    measure,
    multiple_integrals,
    points,
    series,
    slopes,
    suprema,
)
from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.frames import Rules
from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.notions import LIMITS, is_limit, is_notion, is_opaque
from lemmacheck.checkers.engine.proofs import Proof, Stuck
from lemmacheck.checkers.engine.registry import closing, register
from lemmacheck.checkers.engine.shapes import mentions
from lemmacheck.claims.core.binders import opened
from lemmacheck.claims.core.terms import ONE, Term, conjuncts, make, not_, subterms
from lemmacheck.claims.lowering.comprehensions import convergence


def _by_closure(context: Context, claim: Term) -> Proof:
    for scheme, values in context.search.facts.instances("closure", claim):
        with suppress(Stuck):
            guards = conjuncts(scheme.condition(values))
            premises = [established(context, guard) if is_notion(guard) else context.show(guard) for guard in guards]
            return context.follows(claim, *premises, *scheme.instance(values))
    raise Stuck


def _at_a_point(context: Context, existential: Term) -> Proof:
    if any(map(is_limit, subterms(existential))):
        raise Stuck
    with suppress(Stuck):
        return points.exhibit(context, existential)
    with suppress(Stuck):
        return _by_closure(context, existential)
    if is_opaque(existential) and mentions(existential, "sum"):
        raise Stuck
    return sequence_witnesses.exhibit(context, existential)


def _somewhere(context: Context, labelled: Term) -> Proof:
    if (denial := not_(labelled.args[0])).op != "exists":
        raise Stuck
    return _at_a_point(context, denial)


def _some_limit(context: Context, existential: Term) -> Proof:
    """That a term converges: to its limit along the first way, or as the partial sums of a series."""
    if not is_limit(tends := conjuncts(opened(existential.args[0])[1])[-1]) or not tends.data.startswith("tends"):
        raise Stuck
    approach = limits.Approach(context, tends)
    term = tends.args[3](approach.x)
    if term.op == "sum" and term.args[1] is approach.x and approach.x not in term.args[0].free | term.args[2].free:
        low, _, terms = term.args
        value, converges = make("series", low, terms), series.converges(context, convergence(low, terms))
        fact = context.cite("limit_of_partial_sums", converges, a=terms, low=low, F=value, n=ONE)
        return context.exhibit(existential, value, fact)
    value = integrals.limit_of(context, approach.along(approach.ways[0], term))
    return context.exhibit(existential, value, context.show(existential.args[0](value), effort=2))


def _by_meaning(context: Context, labelled: Term) -> Proof:
    return constants.some_constant(context, labelled.args[0])


def _unbounded(context: Context, labelled: Term) -> Proof:
    if (denial := not_(labelled.args[0])).op != "forall":
        raise Stuck
    bound, exceeded = opened(denial.args[0])
    if exceeded.op != "exists":
        raise Stuck
    return context.for_all(bound, exceeded, _at_a_point(context, exceeded))


def _register(method: Callable[[Context, Term], Proof], *kinds: str, cost: float = 1) -> None:
    """A method for the denial of a notion gets the notion itself."""

    def prove(goal: Goal) -> Proof:
        return method(goal.context, goal.claim.args[0] if goal.claim.op == "not" else goal.claim)

    register(method, closing(prove), cost, {"on": kinds, "sets": Rules.FORMULAS})


def _denials(*kinds: str) -> list[str]:
    return [f"not {kind}" for kind in kinds]


_register(limits.holds, *LIMITS)
_register(sequence_witnesses.approaches, "approaches")
_register(sequence_witnesses.fails, *_denials(*LIMITS))
_register(continuity.continuous, "continuous")
_register(continuity.discontinuous, "not continuous")
_register(constants.uniformly_continuous, "uniformly_continuous")
_register(continuity.not_uniformly_continuous, "not uniformly_continuous")
_register(kinks.differentiable, "differentiable")
_register(kinks.not_differentiable, "not differentiable")
_register(slopes.shaped, *slopes.SHAPES)
_register(_somewhere, *_denials(*slopes.SHAPES))
_register(measure.of_formula, "measurable")
_register(measure.almost_all, "almost_all")
_register(integrals.not_almost_all, "not almost_all")
_register(multiple_integrals.integrable, "integrable")
_register(integrals.not_integrable, "not integrable")
_register(series.converges, "converges")
_register(series.diverges, "not converges")
_register(_by_meaning, "bounded", "bounded above")
_register(suprema.bounded_above, "bounded above", cost=2)
_register(_unbounded, "not bounded", "not bounded above")
_register(suprema.attained, "attained")
_register(suprema.not_attained, "not attained")
_register(constants.some_constant, "exists")
_register(kinks.kink, "exists", cost=2)
_register(_some_limit, "exists", cost=3)
_register(_at_a_point, "exists", cost=4)

EVALUATORS.update(integral=multiple_integrals.integral, series=series.value, sup=suprema.value, deriv=kinks.value)
