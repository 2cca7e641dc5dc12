"""Hoelder's condition, and the lengths of vectors that it compares."""

from collections.abc import Iterator

from lemmacheck.checkers.engine import views
from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.notions import kind, unknowns
from lemmacheck.checkers.engine.proofs import force, later
from lemmacheck.checkers.engine.registry import rule
from lemmacheck.checkers.engine.schemes import of_hypothesis
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.kernel.evaluation import decide
from lemmacheck.checkers.rules.conditions import is_norm_bound
from lemmacheck.checkers.spaces import moduli, pointwise
from lemmacheck.checkers.spaces.abstraction import derive
from lemmacheck.checkers.spaces.comparisons import at_points, informed, is_near, is_root
from lemmacheck.checkers.spaces.grids import Grid
from lemmacheck.checkers.spaces.lebesgue import cited
from lemmacheck.checkers.spaces.quantifiers import Fact, new_variables, nonnegativity, obtaining
from lemmacheck.claims.core.signature import REAL
from lemmacheck.claims.core.terms import and_, conjuncts, disjuncts, lt, mul, not_, substitute


@rule(0.7, on=["holder", "lipschitz"], when=is_near, sooner={-3: is_root}, bars=[at_points], is_logic=True, share=0.8)
def at_two_points(goal: Goal) -> Iterator[Step]:
    context, steps = informed(goal)
    *_, scheme = of_hypothesis(goal.claim)
    bound = [unknown for _, unknown in scheme.quantifiers]
    point = new_variables([unknown.sort for unknown in bound], context, goal.claim)
    values = dict(zip(bound, point, strict=True))
    inside = context.assuming(scheme.condition(values))
    known = list(moduli.at_distance(inside, point))
    inside = inside.assuming(*(fact.formula for fact in known))
    found = pointwise.prove(inside, substitute(scheme.conclusion, values), point)
    proofs = [found.proof, *(fact.proof for fact in known)]
    yield Step(by=[later(lambda: context.generalise(goal.claim, point, *map(force, proofs))), *steps])


def _is_holder(goal: Goal) -> bool:
    return any(kind(h) == "holder" and unknowns(h) & unknowns(goal.claim) for h in goal.hypotheses)


@rule(0.7, on=["continuous", "uniformly_continuous"], when=_is_holder, nests="never", bars=[at_points], share=0.6)
def small_steps(goal: Goal) -> Iterator[Step]:
    """Hoelder's bound is below any tolerance for points that are close enough."""
    *_, holder = of_hypothesis(
        next(h for h in goal.hypotheses if kind(h) == "holder" and unknowns(h) & unknowns(goal.claim))
    )
    *factors, power = views.factors(holder.conclusion.args[1])
    *_, scheme = of_hypothesis(goal.claim)
    names = new_variables([x.sort for _, x in scheme.quantifiers], goal.context, goal.claim)
    values = {x: name for (_, x), name in zip(scheme.quantifiers, names, strict=True)}
    some, context = substitute(scheme.conclusion, values), goal.context.assuming(scheme.condition(values))
    if some.op != "exists" or power.op != "pow":
        return
    numbers = {"K": mul(*factors), "alpha": power.args[1], "eps": names[-1]}
    small = cited(context, "small_power", derive(context, lt(0, power.args[1])).proof, **numbers)
    (delta,) = new_variables([REAL], context, some)
    *_, pair = of_hypothesis(close := conjuncts(some.args[0](delta))[-1])
    point = new_variables([x.sort for _, x in pair.quantifiers], context, close, delta)
    at = {x: name for (_, x), name in zip(pair.quantifiers, point, strict=True)}
    chosen = context.assuming(small.formula.args[0](delta))
    inside, below = chosen.assuming(pair.condition(at)), conjuncts(small.formula.args[0](delta))[-1]
    apart = conjuncts(pair.condition(at))[-1].args[0]
    bound = disjuncts(below.args[0](apart))[-1]
    known = Fact(bound, inside.follows(bound, later(rules.instance, below, apart), nonnegativity(apart)))
    found = pointwise.prove(inside, substitute(pair.conclusion, at), point, [known])
    each = later(lambda: chosen.generalise(close, point, force(found.proof)))
    witnessed = obtaining(
        context, [delta], small.formula.args[0](delta), some, each, later(rules.instance, not_(some), delta)
    )
    yield Step(
        by=[later(lambda: goal.context.generalise(goal.claim, names, context.by(some, witnessed.proof, small.proof)))]
    )


def _is_denied(goal: Goal) -> bool:
    return not goal.claim.free and kind(goal.claim.args[0]) in ("holder", "lipschitz")


@rule(0.7, on=["not", "not lipschitz"], when=_is_denied, share=0.3)
def steepest_pair(goal: Goal) -> Iterator[Step]:
    """Two points of a grid at which a formula breaks the condition."""
    *_, scheme = of_hypothesis(goal.claim.args[0])
    point, guard, bound = [x for _, x in scheme.quantifiers], scheme.condition({}), scheme.conclusion
    if bound.op == "le" and Grid.fits(point, guard, bound):
        for found in Grid(point, guard, bound).highest(bound.args[0] - bound.args[1]):
            values = dict(zip(point, found, strict=True))
            if decide(broken := substitute(and_(guard, not_(bound)), values)):
                reasons = [later(rules.substitution, t, point, found) for t in scheme.instance({x: x for x in point})]
                yield Step(by=[rules.evaluation(broken), *reasons])


@rule(13.2, on=["le"], when=is_norm_bound, share=0.7, nests="never")
def entry_by_entry(goal: Goal) -> Iterator[Step]:
    """A bound on a length that has the root of the size for a factor."""
    if (c := pointwise.entry_bound(*goal.claim.args)) and (
        fact := pointwise.by_entries(goal.context, goal.claim.args[0], c)
    ):
        yield Step(by=[fact.proof])
