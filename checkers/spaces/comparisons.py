"""The rules for comparisons of magnitudes. Each theory offers facts, and arithmetic draws the conclusion."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Final

from lemmacheck.checkers.engine import views
from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.derived import trichotomy, weakened
from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.matching import Assignment, matches
from lemmacheck.checkers.engine.notions import kind
from lemmacheck.checkers.engine.proofs import Proof, Stuck, later, law
from lemmacheck.checkers.engine.registry import rule
from lemmacheck.checkers.engine.schemes import Scheme, of_hypothesis, whole
from lemmacheck.checkers.engine.shapes import COMPARISONS, comparison_in
from lemmacheck.checkers.kernel import Theorem
from lemmacheck.checkers.kernel.propositional import contradictory
from lemmacheck.checkers.rules import logic
from lemmacheck.checkers.rules.conditions import said_by, steps_of
from lemmacheck.checkers.rules.hypotheses import with_theorems
from lemmacheck.checkers.spaces import covering, majorants, moduli, pointwise, suprema
from lemmacheck.checkers.spaces.abstraction import attempt, is_above, solved_for
from lemmacheck.checkers.spaces.magnitudes import (
    FINITENESS,
    INTEGRALS,
    SUPREMA,
    bare,
    calls_in,
    finiteness,
    is_spatial,
    magnitudes,
    measured_by,
    outermost,
)
from lemmacheck.checkers.spaces.quantifiers import Fact, new_point
from lemmacheck.claims.core.terms import Term, and_, conjuncts, eq, lam, le, lt, mul, named, not_, or_, subterms

_MAX_INSTANCES: Final = 4
_CONTINUITY: Final = ("continuous", "uniformly_continuous")


def is_root(goal: Goal) -> bool:
    """There, the theory of unknown functions of one variable would otherwise come first."""
    return goal.context.search.is_at_root


def informed(goal: Goal) -> tuple[Context, list[Theorem]]:
    steps = steps_of(goal)
    return with_theorems(goal, steps).context, steps


def is_near(goal: Goal) -> bool:
    return is_spatial(goal.claim) or any(map(is_spatial, goal.hypotheses))


@rule(-2.9, on=["and", "or"], when=lambda goal: is_root(goal) and is_spatial(goal.claim), is_logic=True, share=0.9)
def taking_apart(goal: Goal) -> Iterator[Step]:
    yield from (logic.disjunction if goal.claim.op == "or" else logic.conjunction)(goal)


def _has_bounds(goal: Goal) -> bool:
    return not magnitudes(goal.claim) and any(is_spatial(h) for h in (*goal.hypotheses, *said_by(steps_of(goal))))


@rule(7.3, on=[*COMPARISONS, "not", "false", "exists"], when=_has_bounds, nests="never", is_logic=True, share=0.7)
def at_points(goal: Goal) -> Iterator[Step]:
    """An assumed bound on a norm is one at each point."""
    (context, steps), claim = informed(goal), goal.claim
    if calls_in(claim) and claim.op != "exists":
        with suppress(Stuck):
            yield Step(by=[pointwise.prove(context, claim).proof, *steps])
    known = magnitudes(*context.hypotheses, kinds=SUPREMA)
    facts = [fact for s in known for fact in (suprema.everywhere(context, s), *suprema.nonnegative(context, s))]
    facts += [fact for s in known if not calls_in(bare(s).args[2]) for fact in suprema.values(context, s)]
    if facts and (proof := attempt(context, claim, facts, share=0.9)):
        yield Step(by=[proof, *steps])


def _groups(claim: Term) -> list[Term]:
    """Each comparison of magnitudes, with the parts that say that they are finite."""
    comparisons = [part for part in conjuncts(claim) if comparison_in(part) and magnitudes(part)]
    return [and_(*(f for f in map(finiteness, magnitudes(c)) if f in conjuncts(claim)), c) for c in comparisons]


def _is_compound(goal: Goal) -> bool:
    return is_spatial(goal.claim) and _groups(goal.claim) not in ([], [goal.claim])


@rule(0.7, on=["and"], when=_is_compound, sooner={-3: is_root}, kind="safe", is_logic=True, explains=True)
def grouping(goal: Goal) -> Iterator[Step]:
    """The proof of a bound is the best proof that something is finite."""
    groups = _groups(goal.claim)
    rest = and_(*(part for part in goal.claim.args if not any(part in conjuncts(group) for group in groups)))
    if set(conjuncts(groups[0])) == set(goal.claim.args):
        yield Step([goal.showing(groups[0])])
    else:
        yield Step([goal.showing(part) for part in (rest, *groups)])


def _matched(
    scheme: Scheme, patterns: Sequence[Term], present: Sequence[Term], found: Assignment
) -> Iterator[Assignment]:
    if scheme.unknowns <= found.keys():
        yield found
    elif patterns:
        for target in (target for target in present if kind(target) == kind(patterns[0])):
            for more in islice(matches(patterns[0], target, scheme.unknowns, found), 2):
                yield from _matched(scheme, patterns[1:], present, more)


def _of_lemmas(context: Context, claim: Term) -> Iterator[Fact]:
    """E-matching on magnitudes, for the claims that a proof uses and the hypotheses about all functions."""
    present = list(map(bare, magnitudes(claim, *context.hypotheses)))
    said = (scheme for h in context.hypotheses if h.op == "forall" and outermost(h) for scheme in of_hypothesis(h))
    for scheme in (*map(whole, context.search.hints.lemmas), *said):
        numbers = [measured_by(part) for part in magnitudes(scheme.conclusion, kinds=FINITENESS)]
        if numbers := [*magnitudes(scheme.conclusion), *numbers]:
            patterns = list(dict.fromkeys(map(bare, [*numbers, *magnitudes(*scheme.guards)])))
            for values in islice(_matched(scheme, patterns, present, {}), _MAX_INSTANCES):
                yield from filter(None, [pointwise.instance(context, scheme, values)])


def _from_below(context: Context, comparison: Term, number: Term) -> Iterator[Fact]:
    if kind(number) in SUPREMA:
        yield from suprema.values(context, number)
    elif kind(number) in INTEGRALS:
        exact = majorants.value(context, number)
        yield from [*exact, *majorants.tangents(context, exact)] or majorants.of_complement(context, number)
    else:
        yield from covering.from_below(context, comparison, number)


def _signs(context: Context, number: Term, comparison: Term) -> Iterator[Fact]:
    if kind(number) in SUPREMA:
        yield from suprema.nonnegative(context, number)
    elif kind(number) in INTEGRALS:
        has_power = any(part.op == "pow" and kind(part.args[0]) == "lp_norm" for part in subterms(comparison))
        yield from majorants.nonnegative(context, number, has_power or not magnitudes(comparison, kinds=("lp_norm",)))
    else:
        yield from covering.nonnegative(context, number)


def _from_above(context: Context, comparison: Term | None, number: Term) -> Iterator[list[Fact]]:
    """Each guess that could be proved. With no comparison, any bound will do."""
    if kind(number) in SUPREMA:
        yield from moduli.bounds(context, number, comparison) if comparison else ()
        guesses = suprema.bounds(context, comparison, number) if comparison else suprema.any_bounds(context, number)
        for bound in guesses:
            with suppress(Stuck):
                yield [suprema.bounded_by(context, number, bound)]
    elif kind(number) in INTEGRALS:
        yield from majorants.bounds(context, comparison and solved_for(comparison, number), number)
    else:
        yield from covering.bounds(context, comparison and solved_for(comparison, number), number)


def _estimated(context: Context, claim: Term, comparison: Term) -> Proof | None:
    """`left <= right` or `left < right`, and that some of its magnitudes are finite."""
    numbers = magnitudes(comparison)
    upper = [number for number in numbers if is_above(comparison, number)]
    nearby = magnitudes(comparison, *context.hypotheses)
    facts = [
        fact
        for number in nearby
        if number in numbers or kind(number) in INTEGRALS
        for fact in _signs(context, number, comparison)
    ]
    if lemmas := list(_of_lemmas(context, claim)):
        facts += lemmas
    is_known = set(upper) <= set(magnitudes(*context.hypotheses, *(fact.formula for fact in lemmas)))
    if is_known and (proof := attempt(context, claim, facts, share=0.25)):
        return proof
    if not upper and calls_in(comparison):
        with suppress(Stuck):
            return pointwise.prove(context, claim, given=facts).proof
    if not upper or not comparison.free:
        facts += [
            fact for number in numbers if number not in upper for fact in _from_below(context, comparison, number)
        ]
    elif all(kind(number) in INTEGRALS for number in numbers):
        facts += [fact for number in numbers if number not in upper for fact in majorants.value(context, number)]
    for other in upper[1:]:
        facts += next(_from_above(context, comparison if not other.free else None, other), [])
    for more in _from_above(context, comparison, upper[0]) if upper else [[]]:
        if proof := attempt(context, claim, [*facts, *more]):
            return proof
    if any(kind(number) in INTEGRALS for number in numbers) and (more := majorants.by_sign(context, comparison)):
        return attempt(context, claim, [*facts, *more])
    return None


def _by_values(context: Context, claim: Term) -> Proof | None:
    values = [fact for number in magnitudes(claim, kinds=INTEGRALS) for fact in majorants.value(context, number)]
    return attempt(context, claim, values, share=0.4) if values else None


def _without_logarithm(goal: Goal, comparison: Term) -> Step | None:
    """A bound k log(x) on the entropy is the bound x^k on the covering number."""
    if (
        comparison.op != "le"
        or comparison.args[0].op != "log"
        or kind(number := comparison.args[0].args[0]) != "covering"
    ):
        return None
    factors = list(views.factors(comparison.args[1]))
    if not (logarithm := next((factor for factor in factors if factor.op == "log"), None)):
        return None
    factors.remove(logarithm)
    x, k = logarithm.args[0], mul(*factors)
    bound, positive = (
        and_(finiteness(number), le(number, x**k)),
        goal.assuming(finiteness(number)).showing(lt(0, number)),
    )
    return Step([goal.showing(lt(0, x)), goal.showing(bound), positive], [law("entropy_below", number, x, k)])


def _is_comparison(goal: Goal) -> bool:
    return is_near(goal) and _groups(goal.claim) == [goal.claim]


@rule(
    0.7,
    on=["and", *COMPARISONS, "not"],
    when=_is_comparison,
    bars=[at_points],
    sooner={-3: is_root},
    is_logic=True,
    share=0.85,
)
def comparing(goal: Goal) -> Iterator[Step]:
    """An equation is two bounds, each of which may take its larger side to be finite."""
    (context, steps), claim = informed(goal), goal.claim
    *finite, comparison = conjuncts(claim)
    if contradictory([not_(claim), *context.hypotheses]):
        yield Step(by=steps)
    elif step := _without_logarithm(goal, comparison):
        yield step
    elif comparison.op in ("eq", "not") and (proof := _by_values(context, claim)):
        yield Step(by=[proof, *steps])
    elif comparison.op == "eq":
        left, right = comparison.args
        ends = [and_(*(f for f in map(finiteness, magnitudes(side)) if f in finite)) for side in (left, right)]
        there = goal.assuming(ends[1]).showing(and_(ends[0], le(left, right)))
        back = goal.assuming(ends[0]).showing(and_(ends[1], le(right, left)))
        yield Step([there, back, goal.showing(or_(*ends))], [later(trichotomy, left, right)])
    elif comparison.op == "not":
        for left, right in (comparison.args[0].args, comparison.args[0].args[::-1]):
            yield Step([goal.showing(and_(*finite, lt(left, right)))], weakened(eq(right, left)), share=0.5)
    elif proof := _estimated(context, claim, comparison):
        yield Step(by=[proof, *steps])


@rule(
    0.7,
    on=["bounded above", "finitely covered"],
    when=lambda goal: is_near(goal) or not goal.claim.free,
    bars=[at_points],
    is_logic=True,
    share=0.6,
)
def finite(goal: Goal) -> Iterator[Step]:
    context, steps = informed(goal)
    if kind(goal.claim) == "bounded above" and any(kind(h) in _CONTINUITY for h in context.hypotheses):
        meaning, region, size = goal.claim.args
        if (value := size(*(point := new_point(size, context)))).op == "abs":
            yield Step([goal.showing(named("bounded", meaning, region, lam(point, value.args[0])))], share=0.6)
    for facts in _from_above(context, None, measured_by(goal.claim)):
        yield Step(by=[*(fact.proof for fact in facts), *steps])
