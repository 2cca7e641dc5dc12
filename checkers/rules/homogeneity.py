"""Homogeneity: a factor comes out of a maximum or a spectral norm, as the normal form takes it out of a sum."""

from collections.abc import Iterator
from functools import cache

from lemmacheck.checkers import facts
from lemmacheck.checkers.engine import views
from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.proofs import assumptions, conclusions, instance
from lemmacheck.checkers.engine.registry import rule
from lemmacheck.checkers.engine.shapes import COMPARISONS
from lemmacheck.checkers.rules.conditions import is_outermost
from lemmacheck.checkers.rules.congruence import Change, Replacement
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import ONE, Term, and_, fresh, lam, mul, subterms


@cache
def _factored(term: Term) -> tuple[Term, Term]:
    """What all the entries of its array have in common, other than a numeral, and the array without that."""
    indices = [fresh(INT) for _ in range(1 + (term.op == "opnorm"))]
    factors = views.factors(term.args[2](*indices))
    common = [factor for factor in factors if factor.op != "num" and factor.free.isdisjoint(indices)]
    return mul(*common), lam(indices, mul(*(factor for factor in factors if factor not in common)))


def _is_scaled(term: Term) -> bool:
    return term.op in ("largest", "opnorm") and _factored(term)[0] is not ONE


def _taken_out(goal: Goal, term: Term) -> Change | None:
    (c, array), (first, second, _) = _factored(term), term.args
    if term.op == "largest":
        name, values = "maximum_of_multiple", {"a": array, "low": first, "high": second, "c": c}
    else:
        name, values = "opnorm_homogeneous", {"A": array, "m": first, "n": second, "c": c}
    met = facts.available(name) and goal.holds(and_(*assumptions(name, **values)))
    return Change(conclusions(name, **values)[0].args[1], [met, instance(name, **values)]) if met else None


@rule(
    30.5,
    on=COMPARISONS,
    when=lambda goal: is_outermost(goal) and any(map(_is_scaled, subterms(goal.claim))),
    sooner={10.4: lambda goal: goal.claim.op == "eq" or goal.claim.args[0].op == "largest"},
    nests="never",
    is_logic=True,
    share=0.5,
)
def homogeneity(goal: Goal) -> Iterator[Step]:
    """The hypotheses keep up, so that they still speak of the claim's terms."""
    outwards = Replacement(_is_scaled, _taken_out)
    if claim := outwards.within(goal, goal.claim):
        changes = {h: change for h in goal.hypotheses if (change := outwards.within(goal, h))}
        simpler = goal.without(*changes).assuming(*(change.result for change in changes.values()))
        yield Step(
            [simpler.showing(claim.result)], [why for change in (claim, *changes.values()) for why in change.reasons]
        )
