"""Lean's `solve_by_elim`: a goal that the hypotheses give as they stand, by instances, equations and logic.

Late in a long proof the hypotheses are dear to sample and to normalise, and this looks only at their shape.
"""

from collections.abc import Iterator
from typing import Final

from lemmacheck.checkers.engine.derived import rewriting
from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.matching import Assignment
from lemmacheck.checkers.engine.notions import unknowns
from lemmacheck.checkers.engine.proofs import force
from lemmacheck.checkers.engine.registry import algorithm, rule
from lemmacheck.checkers.engine.schemes import Scheme, of_hypotheses, of_hypothesis
from lemmacheck.checkers.engine.shapes import closed_parts, replaced, size
from lemmacheck.checkers.kernel import Theorem
from lemmacheck.checkers.rules.conditions import is_outermost
from lemmacheck.checkers.rules.masks import congruent
from lemmacheck.claims.core.terms import Term, disjuncts, not_, or_, substitute

_DEPTH: Final = 3
#: In nodes, what a short claim has at most, and a long hypothesis at least.
_SHORT, _LONG = 40, 150


def _completions(scheme: Scheme, pattern: Term, term: Term) -> Iterator[Assignment]:
    if pattern.op == term.op and (pattern.free - scheme.unknowns) <= term.free:
        yield from scheme.matching(pattern, term)


def _steps(goal: Goal) -> Iterator[Step]:
    """An instance that concludes the claim, congruence, or an equation that rewrites a part of it."""
    schemes = [scheme for scheme in of_hypotheses(reversed(goal.hypotheses)) if scheme.guards]
    for scheme in schemes:
        for values in _completions(scheme, scheme.conclusion, goal.claim):
            yield Step([goal.showing(scheme.condition(values))], scheme.instance(values))
    if goal.claim.op == "eq" and min(map(size, goal.claim.args)) > _LONG:
        equations, laws = congruent(*goal.claim.args)
        yield from [Step(list(map(goal.showing, equations)), laws)] if equations else []
    for scheme in (s for s in schemes if s.conclusion.op == "eq" and size(s.conclusion) > _LONG):
        for part in closed_parts(goal.claim):
            for values in _completions(scheme, scheme.conclusion.args[0], part):
                new = substitute(scheme.conclusion.args[1], values)
                goals = [goal.showing(scheme.condition(values)), goal.showing(replaced(goal.claim, {part: new}))]
                yield Step(goals, [*scheme.instance(values), rewriting(goal.claim, part, new)])


def _briefly(goal: Goal) -> Goal:
    """With the short hypotheses on its own arrays."""
    own = unknowns(goal.claim)
    return goal.under(h for h in goal.hypotheses if unknowns(h) <= own and h.op != "exists" and size(h) < _LONG)


def eliminated(goal: Goal, depth: int = _DEPTH) -> Theorem | None:
    """What is left goes back to the search."""
    goal.budget.check()
    claim = goal.claim
    if not goal.context.assumed.isdisjoint([claim, *disjuncts(claim)]):
        return goal.by()
    if claim.op == "forall":
        x = goal.variable(claim.args[0].data)
        proof = eliminated(goal.showing(claim.args[0](x)), depth)
        return proof and force(goal.context.for_all(x, claim.args[0](x), proof))
    if claim.op == "and":
        steps = iter([Step(list(map(goal.showing, claim.args)))])
    elif claim.op == "or" and claim.args:
        steps = iter([Step([goal.assuming(not_(or_(*claim.args[:-1]))).showing(claim.args[-1])])])
    else:
        steps, depth = _steps(goal) if depth else iter(()), depth - 1
    for step in steps:
        proofs = []
        for part in step.goals:
            if not (proof := eliminated(part, depth)):
                break
            proofs.append(proof)
        else:
            return goal.by(*proofs, *step.by)
    if claim.op == "and":
        return None
    proof = _briefly(goal).prove(goal.budget.share(0.6)) or goal.prove()
    return proof and goal.by(proof)


def _is_said_of_arrays(goal: Goal) -> bool:
    schemes = (scheme for h in goal.hypotheses if h.op == "forall" for scheme in of_hypothesis(h))
    chained = (s for s in schemes if any(map(unknowns, s.unknowns)) and any(size(g) > _SHORT // 4 for g in s.guards))
    return any(any(_completions(scheme, scheme.conclusion, goal.claim)) for scheme in chained)


@algorithm(3.25, when=lambda goal: is_outermost(goal) and _is_said_of_arrays(goal), nests="never", share=0.4)
def by_instances(goal: Goal) -> Theorem | None:
    """The guards of what holds for all arrays, such as their being close, are seldom routine."""
    return eliminated(goal)


def _is_buried(goal: Goal) -> bool:
    return is_outermost(goal) and size(goal.claim) < _SHORT and any(size(h) > _LONG for h in goal.hypotheses)


@rule(1.5, when=lambda goal: goal.hints.steps and _is_buried(goal), seconds=0.1)
def briefly(goal: Goal) -> Iterator[Step]:
    """A condition on sizes or indices needs none of what was obtained."""
    yield Step([_briefly(goal).side(goal.claim)])
