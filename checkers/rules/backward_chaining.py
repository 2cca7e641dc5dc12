"""Backward chaining: where the goal is the conclusion of a used claim or a `closure` fact, its assumptions are left."""

from collections.abc import Iterable, Iterator
from itertools import islice, product
from typing import Final

from lemmacheck.checkers.engine.derived import transitive
from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.index import Use, head, subjects, tagged
from lemmacheck.checkers.engine.matching import Assignment, matches
from lemmacheck.checkers.engine.notions import is_labelled, is_notion, kind, unknowns
from lemmacheck.checkers.engine.registry import rule
from lemmacheck.checkers.engine.schemes import Scheme, of_hypotheses, of_theorem
from lemmacheck.checkers.engine.shapes import COMPARISONS, size
from lemmacheck.checkers.rules.conditions import TOTALS, heads, is_outermost
from lemmacheck.checkers.rules.saturation.ground import Ground
from lemmacheck.checkers.rules.saturation.triggers import completed
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import le, substitute, subterms

_MAX_MATCHES: Final = 6
_ARRAYS: Final = frozenset({*TOTALS, "det", "rank"})


def _settled(ground: Ground, scheme: Scheme, values: Assignment) -> Iterator[Assignment]:
    """Values for the unknowns that the conclusion lacks: from what is known in a guard's shape, or else by guessing."""
    context, unset = ground.goal.context, scheme.unknowns - values.keys()
    known = [*context.hypotheses, *reversed(context.search.knowledge.get(context, {}))]
    telling = (guard for guard in scheme.guards if guard.free & unset and len(guard.free & scheme.unknowns) > 2)
    found = (
        more for guard, formula in product(telling, known) for more in matches(guard, formula, scheme.unknowns, values)
    )
    if more := next((more for more in found if len(more) > len(values)), None):
        yield from _settled(ground, scheme, more)
        return
    # Samples cannot judge a radius that was chosen on the way, nor one within which an unknown function does something.
    names = ("choice", "var") if any(map(is_notion, known)) else ("choice",)
    radii = [formula.args[1] for formula in known if formula.op == "lt" and formula.args[1].op in names]
    yield from ({**values, x: radius} for x in unset if len(unset) == 1 for radius in radii if radius.sort == x.sort)
    yield from completed(ground, scheme, values)


def backwards(goal: Goal, uses: Iterable[Use]) -> Iterator[Step]:
    for pattern, scheme in uses:
        for found in islice(matches(pattern, goal.claim, scheme.unknowns, {}), _MAX_MATCHES):
            for values in _settled(Ground(goal), scheme, found):
                yield Step([goal.showing(scheme.condition(values))], scheme.instance(values), share=0.5)


def through_upper_bound(goal: Goal, scheme: Scheme, tries: int) -> Iterator[Step]:
    """Where the small side of the goal is that of the scheme, the two large sides are left to compare."""
    small, large = goal.claim.args
    for values in scheme.matching(scheme.conclusion.args[0], small, tries):
        bound = substitute(scheme.conclusion.args[1], values)
        goals = [goal.side(scheme.condition(values)), goal.showing(le(bound, large))]
        yield Step(goals, [*scheme.instance(values), transitive("le", small, bound, large)])


def _bounds_a_call(goal: Goal) -> bool:
    small = goal.claim.args[0]
    return is_outermost(goal) and small.op == "apply" and any(map(unknowns, small.args[1:]))


@rule(3.39, on=["le"], when=_bounds_a_call, tries=1, nests="never", share=0.5, seconds=0.6)
def by_assumed_bound(goal: Goal) -> Iterator[Step]:
    """What is assumed of a function at every step of an iteration, before the iteration is unfolded."""
    for scheme in of_hypotheses(goal.hypotheses):
        small = scheme.conclusion.args[0] if scheme.conclusion.op == "le" else scheme.conclusion
        is_indexed = scheme.unknowns and all(x.sort == INT and x in small.free for x in scheme.unknowns)
        if is_indexed and small.op == "apply" and small.args[0] is goal.claim.args[0].args[0]:
            yield from through_upper_bound(goal, scheme, tries=1)


def _is_spectral(goal: Goal) -> bool:
    """The rules for spectra come early and are dear, so a named result goes before them."""
    is_contested = goal.claim.op != "not" or any(kind(h) == "psd" for h in goal.hypotheses)
    return is_contested and subjects(goal.claim) not in ((), ("opnorm",))


@rule(
    13,
    when=is_outermost,
    sooner={3.53: _is_spectral, 7.8: lambda goal: is_labelled(goal.claim)},
    tries=4,
    deepens=True,
    nests="never",
)
def by_lemma(goal: Goal) -> Iterator[Step]:
    """The library's facts about a notion of analysis are applied by its theory."""
    facts = goal.context.search.facts
    known = [] if is_notion(goal.claim) else facts.of_library("closure", goal.claim)
    specific_first = sorted(known, key=lambda use: -size(use.pattern))
    return backwards(goal, [*facts.of_claim("closure", goal.claim), *specific_first])


@rule(24.5, on=COMPARISONS, needs=_ARRAYS, when=is_outermost, tries=2, deepens=True, nests="never")
def by_fact(goal: Goal) -> Iterator[Step]:
    """A claim is often an instance of a named result, which then needs no solver."""
    present = {head(part) for part in subterms(goal.claim)}
    schemes = (scheme for fact in tagged("trigger") for scheme in of_theorem(fact))
    alike = (s for s in schemes if s.conclusion.op == goal.claim.op and heads(s.conclusion) <= present)
    return backwards(goal, (Use(scheme.conclusion, scheme) for scheme in alike if heads(scheme.conclusion) & _ARRAYS))
