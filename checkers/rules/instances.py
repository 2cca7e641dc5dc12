"""Instances of steps, hypotheses and used claims, found by matching terms as they were written."""

from collections.abc import Iterator
from itertools import islice
from typing import Final

from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.proofs import Proof
from lemmacheck.checkers.engine.registry import ANY, algorithm, rule
from lemmacheck.checkers.engine.schemes import Scheme, of_hypotheses, of_theorem
from lemmacheck.checkers.engine.shapes import size
from lemmacheck.checkers.kernel import Theorem
from lemmacheck.checkers.kernel.propositional import contradictory
from lemmacheck.checkers.rules.conditions import is_guided, is_outermost, said_by, steps_of
from lemmacheck.checkers.rules.hypotheses import with_theorems
from lemmacheck.checkers.rules.saturation import triggers
from lemmacheck.checkers.rules.saturation.ground import Ground
from lemmacheck.claims.core.signature import Arrow
from lemmacheck.claims.core.terms import Term, conjuncts, not_, substitute

_MAX_MATCHES: Final = 2
_MAX_INSTANCES: Final = 6
#: In nodes. Saturation is as quick on a claim that is shorter.
_SHORT: Final = 16


@algorithm(0.5, on=ANY, when=is_guided, is_logic=True)
def stated(goal: Goal) -> Theorem | None:
    """The claim is what a step says."""
    for step in steps_of(goal):
        is_said = any(goal.claim in conjuncts(last) for last in said_by([step]))
        if is_said and contradictory([not_(goal.claim), *goal.hypotheses, step.formula]):
            return goal.by(step)
    return None


def _schemes(goal: Goal) -> Iterator[Scheme]:
    return of_hypotheses(reversed(goal.hypotheses))


@rule(3.3, when=lambda goal: is_outermost(goal) and size(goal.claim) > _SHORT, nests="never", share=0.4)
def instance(goal: Goal) -> Iterator[Step]:
    """The claim is an instance as a whole, whose guards are routine; or what an implication concludes."""
    informed = with_theorems(goal, steps := steps_of(goal))
    schemes = [*_schemes(informed), *(scheme for lemma in goal.hints.lemmas for scheme in of_theorem(lemma))]
    for scheme in (scheme for scheme in schemes if scheme.conclusion.op == goal.claim.op):
        if not scheme.unknowns and scheme.conclusion is goal.claim:
            yield Step([informed.showing(scheme.condition({}))], steps)
        for values in scheme.matching(scheme.conclusion, goal.claim, _MAX_MATCHES) if scheme.unknowns else ():
            yield Step([informed.side(scheme.condition(values))], [*steps, *scheme.instance(values)])


@rule(9.5, when=lambda goal: is_outermost(goal) and size(goal.claim) > _SHORT // 2, kind="normalising")
def at_arrays(goal: Goal) -> Iterator[Step]:
    """E-matching for what is said of all vectors or matrices, since saturation would only guess at those."""
    found: dict[Term, list[Proof]] = {}
    for scheme in (s for s in _schemes(goal) if any(isinstance(unknown.sort, Arrow) for unknown in s.unknowns)):
        for values in islice(triggers.assignments(Ground(goal), scheme, strict=False), _MAX_INSTANCES):
            conclusion = substitute(scheme.conclusion, values)
            if conclusion.args and conclusion not in goal.hypotheses and (met := goal.holds(scheme.condition(values))):
                found[conclusion] = [met, *scheme.instance(values)]
    if found:
        yield Step([goal.assuming(*found)], [reason for reasons in found.values() for reason in reasons])
