"""The rules for Lebesgue's propositions: measurable, integrable, and almost everywhere."""

from collections.abc import Iterator

from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.proofs import Proof
from lemmacheck.checkers.engine.registry import rule
from lemmacheck.checkers.kernel import Theorem
from lemmacheck.checkers.spaces import majorants
from lemmacheck.checkers.spaces.comparisons import at_points, informed, is_near, is_root
from lemmacheck.checkers.spaces.lebesgue import Space
from lemmacheck.checkers.spaces.magnitudes import is_spatial, measured_by
from lemmacheck.checkers.spaces.measurability import measurable
from lemmacheck.checkers.spaces.quantifiers import Fact
from lemmacheck.claims.core.terms import not_


@rule(0.7, on=["measurable"], when=is_near, sooner={-3: is_root}, nests="never", is_logic=True, share=0.6)
def by_parts(goal: Goal) -> Iterator[Step]:
    context, steps = informed(goal)
    space = Space.of(context, goal.claim)
    yield Step(by=[measurable(space, space.cut(goal.claim)), space.link(goal.claim), *steps])


@rule(
    0.7,
    on=["integrable"],
    when=is_near,
    sooner={-3: is_root},
    nests="never",
    bars=[at_points],
    is_logic=True,
    share=0.6,
)
def by_comparison(goal: Goal) -> Iterator[Step]:
    context, steps = informed(goal)
    space = Space.of(context, goal.claim)
    yield Step(by=[majorants.integrable(space, measured_by(goal.claim)), space.link(goal.claim), *steps])


@rule(0.7, on=["almost_all"], when=lambda goal: is_spatial(goal.claim), sooner={-3: is_root}, is_logic=True)
def everywhere(goal: Goal) -> Iterator[Step]:
    space = Space.of(goal.context, goal.claim)
    holds = space.cut(goal.claim)

    def almost(proof: Theorem) -> Proof:
        return space.law(
            "lebesgue_everywhere", space.notion("almost_all", holds), space.everywhere(Fact(holds, proof)), P=holds
        ).proof

    yield Step([goal.showing(holds).then(almost)], [space.link(goal.claim)])


def _has_value(goal: Goal) -> bool:
    return [case.op for case in goal.claim.args[-2:]] == ["almost_all", "integrable"] and is_spatial(
        goal.claim.args[-1]
    )


@rule(0.7, on=["or"], when=_has_value, is_logic=True, share=0.4)
def by_its_sign(goal: Goal) -> Iterator[Step]:
    """An integral has a value if the integrand is not negative, which is easier to see than that it is finite."""
    yield Step([goal.assuming(*map(not_, goal.claim.args[:-2])).showing(goal.claim.args[-2])])
