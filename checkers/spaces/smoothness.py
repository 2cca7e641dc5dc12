"""Hoelder's condition, and the lengths of vectors that it compares."""

from collections.abc import Iterator

from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.notions import kind
from lemmacheck.checkers.engine.proofs import force, later
from lemmacheck.checkers.engine.registry import rule
from lemmacheck.checkers.engine.schemes import of_hypothesis
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.kernel.evaluation import decide
from lemmacheck.checkers.rules.conditions import is_norm_bound
from lemmacheck.checkers.spaces import pointwise
from lemmacheck.checkers.spaces.comparisons import at_points, informed, is_near, is_root
from lemmacheck.checkers.spaces.grids import Grid
from lemmacheck.checkers.spaces.quantifiers import new_variables
from lemmacheck.claims.core.terms import and_, not_, substitute


@rule(0.7, on=["holder", "lipschitz"], when=is_near, sooner={-3: is_root}, bars=[at_points], is_logic=True, share=0.8)
def at_two_points(goal: Goal) -> Iterator[Step]:
    context, steps = informed(goal)
    *_, scheme = of_hypothesis(goal.claim)
    unknowns = [unknown for _, unknown in scheme.quantifiers]
    point = new_variables([unknown.sort for unknown in unknowns], context, goal.claim)
    values = dict(zip(unknowns, point, strict=True))
    found = pointwise.prove(context.assuming(scheme.condition(values)), substitute(scheme.conclusion, values), point)
    yield Step(by=[later(lambda: context.generalise(goal.claim, point, force(found.proof))), *steps])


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
