"""The connectives and quantifiers, and handing a goal to cheaper rules."""

from collections.abc import Iterator
from functools import partial
from typing import Final

from lemmacheck.checkers.engine.derived import trichotomy
from lemmacheck.checkers.engine.frames import LOGICAL, TRADING, Rules
from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.notions import is_labelled
from lemmacheck.checkers.engine.proofs import Stuck, later
from lemmacheck.checkers.engine.registry import ANY, algorithm, is_scalar, rule
from lemmacheck.checkers.engine.shapes import FOLDS, atoms, comparison_in, gap
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.kernel.evaluation import decide
from lemmacheck.checkers.kernel.propositional import contradictory
from lemmacheck.checkers.rules.conditions import TOTALS, is_outermost
from lemmacheck.claims.core.terms import ZERO, Term, and_, is_integer, le, not_, or_

_MAX_CASES: Final = 4
#: How many proved conjuncts of a goal become hypotheses for the later ones.
_MAX_CARRIED: Final = 7


@algorithm(0, on=ANY, sets=LOGICAL, is_logic=True)
def propositional(goal: Goal) -> Theorem | None:
    if contradictory([not_(goal.claim), *goal.hypotheses]):
        return goal.by()
    return rules.evaluation(goal.claim) if not goal.claim.free and decide(goal.claim) else None


@rule(1, on=["and"], sets=LOGICAL | Rules.ELEMENTARY | Rules.FUNCTIONS, is_logic=True, explains=True)
def conjunction(goal: Goal) -> Iterator[Step]:
    parts, informed = [], goal
    for part in goal.claim.args:
        parts.append(informed.showing(part))
        if goal.frame.rules in LOGICAL and part.free and len(parts) <= _MAX_CARRIED and comparison_in(part):
            informed = informed.assuming(part)
    yield Step(parts)


@rule(1, on=["forall"], sets=LOGICAL | Rules.FUNCTIONS, is_logic=True, explains=True)
def universal(goal: Goal) -> Iterator[Step]:
    predicate = goal.claim.args[0]
    x = (goal.variable if goal.frame.rules in LOGICAL else goal.context.variable)(predicate.data)
    yield Step([goal.showing(predicate(x)).then(partial(goal.context.for_all, x, predicate(x)))])


def by_case(goal: Goal, case: Term) -> Step:
    """One case of a disjunction, where the others fail."""
    return Step([goal.assuming(not_(or_(*(other for other in goal.claim.args if other is not case)))).showing(case)])


@rule(1, on=["or"], sets=LOGICAL, is_logic=True, explains=True)
def disjunction(goal: Goal) -> Iterator[Step]:
    """The last case is the conclusion of an implication. Other compound ones get their turn after it."""
    *others, last = goal.claim.args
    if others and last.op == "eq" and last is is_integer(last.args[1]):
        # A power has a value if its base is not negative or its exponent is whole, and the first is likelier.
        yield by_case(goal, others[-1])
    compound = [case for case in others if case.op in ("and", "forall", "named") and goal.frame.depth]
    yield from (by_case(goal, case) for case in [last, *reversed(compound)][:_MAX_CASES])


@rule(7, sets=LOGICAL, kind="safe", is_logic=True)
def pruning(goal: Goal) -> Iterator[Step]:
    if not goal.is_plausible():
        raise Stuck("a sample refutes it")
    yield from ()


@rule(9, when=lambda goal: is_labelled(goal.claim), sets=TRADING, kind="safe", share=0.85)
def definition(goal: Goal) -> Iterator[Step]:
    """A notion that no theory has proved is left to what it means."""
    claim = goal.claim
    yield Step([goal.showing(not_(claim.args[0].args[0]) if claim.op == "not" else claim.args[0])])


def _looks_routine(goal: Goal) -> bool:
    """As conditions of definedness do."""
    if (comparison := comparison_in(goal.claim)) is None or len(gap(comparison)) > 2:
        return False
    return ZERO in comparison.args or (len(atoms(comparison)) <= 2 and goal.operators.isdisjoint(FOLDS))


def _is_algebra(goal: Goal) -> bool:
    return goal.frame.rules is Rules.ALGEBRA


@rule(
    None,
    sooner={6: _looks_routine, 40: lambda goal: is_scalar(goal) and not _is_algebra(goal), 64: _is_algebra},
    sets=TRADING,
    share=0.9,
)
def routinely(goal: Goal) -> Iterator[Step]:
    yield Step([goal.using(Rules.ROUTINE)])


@rule(26, on=["eq"], needs=TOTALS, when=is_outermost)
def algebraically(goal: Goal) -> Iterator[Step]:
    yield Step([goal.using(Rules.ALGEBRA)])


@rule(90, on=["eq"], deepens=True, explains=True)
def antisymmetry(goal: Goal) -> Iterator[Step]:
    left, right = goal.claim.args
    yield Step([goal.showing(and_(le(left, right), le(right, left)))], [later(trichotomy, left, right)])
