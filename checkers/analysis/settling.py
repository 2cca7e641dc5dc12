"""Sends each notion to the method for it."""

from collections.abc import Callable
from contextlib import suppress
from typing import Final

from lemmacheck.checkers.analysis import (
    bounds,
    continuity,
    derivatives,
    escapes,
    integrals,
    jumps,
    limits,
    measure,
    points,
    series,
    slopes,
    spaces,
    suprema,
)
from lemmacheck.checkers.analysis.integrals import Valued
from lemmacheck.checkers.analysis.notions import is_limit, is_opaque
from lemmacheck.checkers.analysis.setting import Proof, Setting, Stuck
from lemmacheck.claims.core.binders import opened
from lemmacheck.claims.core.signature import BOOL
from lemmacheck.claims.core.terms import FALSE, ONE, TRUE, Term, conjuncts, make, not_, subterms
from lemmacheck.claims.lowering.comprehensions import convergence

_Method = Callable[[Setting, Term], Proof]


def _limit(setting: Setting, labelled: Term) -> Proof:
    return (escapes.approaches if labelled.data.startswith("approaches") else limits.holds)(setting, labelled)


def _measurable(setting: Setting, claim: Term) -> Proof:
    if len(claim.args) > 2 or not any(part.op == "integral" for part in subterms(claim)):
        return measure.measurable(setting, claim)
    region, f = claim.args
    finite = integrals.integrable(setting, make("integrable", region, f))
    return setting.cite("integrable_means_measurable", finite, D=region, f=f)


def _somewhere(setting: Setting, existential: Term) -> Proof:
    if existential.op != "exists" or any(map(is_limit, subterms(existential))):
        raise Stuck
    with suppress(Stuck):
        return points.exhibit(setting, existential)
    with suppress(Stuck):
        return jumps.exhibit(setting, existential)
    if is_opaque(existential) and any(part.op == "sum" for part in subterms(existential)):
        raise Stuck
    return escapes.exhibit(setting, existential)


def _some_limit(setting: Setting, existential: Term) -> Proof:
    """That a term converges: to its limit along the first way, or as the partial sums of a series."""
    if not is_limit(tends := conjuncts(opened(existential.args[0])[1])[-1]) or not tends.data.startswith("tends"):
        raise Stuck
    approach = limits.Approach(setting, tends)
    term = tends.args[3](approach.x)
    if term.op == "sum" and term.args[1] is approach.x and approach.x not in term.args[0].free | term.args[2].free:
        low, _, terms = term.args
        value, converges = make("series", low, terms), series.converges(setting, convergence(low, terms))
        fact = setting.cite("limit_of_partial_sums", converges, a=terms, low=low, F=value, n=ONE)
        return setting.exhibit(existential, value, fact)
    value = integrals.limit_of(setting, approach.along(approach.ways[0], term))
    return setting.exhibit(existential, value, setting.show(existential.args[0](value), effort=2))


def _exists(setting: Setting, existential: Term) -> Proof:
    with suppress(Stuck):
        return bounds.some_constant(setting, existential)
    with suppress(Stuck):
        return derivatives.kink(setting, existential)
    with suppress(Stuck):
        return _some_limit(setting, existential)
    return _somewhere(setting, existential)


def _by_meaning(setting: Setting, labelled: Term) -> Proof:
    return bounds.some_constant(setting, labelled.args[0])


def _bounded_above(setting: Setting, labelled: Term) -> Proof:
    with suppress(Stuck):
        return _by_meaning(setting, labelled)
    return suprema.bounded_above(setting, labelled)


def _unbounded(setting: Setting, labelled: Term) -> Proof:
    if (denial := not_(labelled.args[0])).op != "forall":
        raise Stuck
    bound, exceeded = opened(denial.args[0])
    return setting.for_all(bound, exceeded, _somewhere(setting, exceeded))


_PROVING: Final[dict[str, _Method]] = {
    "measurable": _measurable,
    "almost_all": spaces.almost_all,
    "integrable": spaces.integrable,
    "limit": _limit,
    "continuous": continuity.continuous,
    "exists": _exists,
    "converges": series.converges,
    "bounded": _by_meaning,
    "bounded above": _bounded_above,
    "attained": suprema.attained,
    "differentiable": derivatives.differentiable,
    "uniformly_continuous": bounds.uniformly_continuous,
    **dict.fromkeys(slopes.SHAPES, slopes.shaped),
}
_REFUTING: Final[dict[str, _Method]] = {
    "almost_all": integrals.not_almost_all,
    "integrable": integrals.not_integrable,
    "limit": escapes.fails,
    "converges": series.diverges,
    "bounded": _unbounded,
    "bounded above": _unbounded,
    "attained": suprema.not_attained,
    "continuous": continuity.discontinuous,
    "uniformly_continuous": continuity.not_uniformly_continuous,
    "differentiable": derivatives.not_differentiable,
    **dict.fromkeys(slopes.SHAPES, lambda setting, labelled: _somewhere(setting, not_(labelled.args[0]))),
}
_EVALUATING: Final[dict[str, Callable[[Setting, Term], Valued]]] = {
    "integral": spaces.integral,
    "series": series.value,
    "sup": suprema.value,
    "deriv": derivatives.value,
}


def settle(setting: Setting, notion: Term, hoped: bool | None = None) -> Valued:
    """The value of a number or of a proposition. If one truth value is `hoped` for, the other is not tried."""
    kind = "limit" if is_limit(notion) else notion.data if notion.op == "named" else notion.op
    if notion.sort != BOOL:
        if kind not in _EVALUATING:
            raise Stuck
        return _EVALUATING[kind](setting, notion)
    for truth, methods in ((True, _PROVING), (False, _REFUTING)):
        if hoped in (None, truth) and kind in methods:
            with suppress(Stuck):
                claim = notion if truth else not_(notion)
                return Valued(TRUE if truth else FALSE, setting.follows(claim, methods[kind](setting, notion)))
    raise Stuck
