"""The rule that rewrites guards away, by cases on the blocks in which the goal's own indices lie."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Final

from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.frames import TRADING
from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.proofs import Proof, later
from lemmacheck.checkers.engine.registry import rule
from lemmacheck.checkers.engine.shapes import COMPARISONS, FOLDS, comparison_in, gap, solved, variables
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.rules.conditions import steps_of
from lemmacheck.checkers.rules.guards import branches, ranges, reindexing
from lemmacheck.checkers.rules.guards.conversions import Conversion, Scope, in_arguments, in_entries, under_quantifier
from lemmacheck.checkers.rules.guards.deciding import is_on_indices
from lemmacheck.checkers.rules.guards.recognising import has_blocks, in_folds, is_triangle, tails
from lemmacheck.checkers.rules.guards.reindexing import reached
from lemmacheck.checkers.rules.hypotheses import with_theorems
from lemmacheck.claims.core.signature import INT, Arrow
from lemmacheck.claims.core.terms import ZERO, Term, eq, iff, lam, not_, substitute, subterms

#: At each term, the first that applies is taken.
_CONVERSIONS: Final[tuple[Conversion, ...]] = (
    in_arguments,
    under_quantifier,
    reindexing.tidied,
    reindexing.divided,
    branches.taken,
    branches.as_number,
    branches.in_branches,
    ranges.evaluated,
    reindexing.in_rows,
    ranges.cut_at_indices,
    in_entries,
    ranges.at_peak,
    ranges.cut_at_values,
    reindexing.permuted,
    reindexing.shifted,
    ranges.telescoped,
    reindexing.straightened,
)


def scope_of(context: Context) -> Scope:
    return context.kept(_CONVERSIONS, lambda: Scope(context, _CONVERSIONS))


def _is_guarded(context: Context, formula: Term) -> bool:
    if not (parts := in_folds(formula)):
        quotients = (part for part in reached(formula) if part.op == "floor" and not part.loose)
        return any(reindexing.divided(scope_of(context), quotient) for quotient in quotients)
    is_uneven = (part.loose if part.op in branches.KINKS else is_triangle(part) for part in parts)
    has_choices = any(part.op == "ite" for part in parts)
    return (
        has_choices or bool(tails(formula)) or (formula.op == "eq" and any(is_uneven)) or has_blocks(context, formula)
    )


def _is_position(condition: Term) -> bool:
    return is_on_indices(condition) and all(variable.sort == INT for variable in condition.free)


def _folds(formula: Term) -> set[Term]:
    return {part for part in reached(formula) if part.op in (*FOLDS, "floor")}


@dataclass
class _Unguarding:
    """The reasons why the goals that it gives imply the one that it was given, and whether some fold was rewritten."""

    reasons: list[Proof]
    is_progress: bool = False

    def _rewritten(self, scope: Scope, formula: Term) -> Term:
        result, reasons = scope.rewritten(formula)
        self.reasons += reasons
        self.is_progress |= _folds(result) != _folds(formula)
        return result

    def substituted(self, goal: Goal, equation: Term) -> Goal:
        """The goal where the equation holds, with one of its variables replaced."""
        case = goal.assuming(equation)
        for variable in sorted(variables(equation), key=lambda variable: not variable.data.startswith("%")):
            if variable.sort == INT and (value := solved(gap(equation), variable, ZERO)) and value.sort == INT:
                self.reasons.append(later(rules.tautology, iff(equation, eq(variable, value)), []))
                self.reasons.append(later(rules.congruence, lam([variable], goal.claim), variable, value))
                return case.showing(substitute(goal.claim, {variable: value}))
        return case

    def _in_case(self, goal: Goal, case: Term) -> Goal:
        """A case may leave an index only one value, as the last row of a block does."""
        if case.op == "not":
            return goal.assuming(case)
        edge = eq(case.args[0] + int(case.op == "lt"), case.args[1])
        if not (proof := scope_of((inside := goal.assuming(case)).context).holds(edge)):
            return inside
        self.reasons.append(proof)
        return self.substituted(inside, edge)

    def cases(self, goal: Goal) -> Iterator[Goal]:
        """The goal in each block, rewritten."""
        if guard := next(branches.open_guards(scope_of(goal.context), goal.claim, _is_position), None):
            for case in (guard[0], not_(guard[0])):
                yield from self.cases(self._in_case(goal, case))
        elif (claim := self._rewritten(scope_of(goal.context), goal.claim)) is not goal.claim:
            yield from self.cases(goal.showing(claim))
        elif ends := tails(claim):
            aligning = Scope(goal.context, (in_arguments, in_entries, partial(ranges.cut_like, ends)))
            yield goal.showing(self._rewritten(aligning, claim))
        else:
            yield goal

    def with_hypotheses_alike(self, goal: Goal) -> Goal:
        others = goal.without(*(guarded := _guarded_hypotheses(goal)))
        return others.assuming(*(self._rewritten(scope_of(others.context), hypothesis) for hypothesis in guarded))


def _guarded_hypotheses(goal: Goal) -> list[Term]:
    """Those that share an array with the claim, and do not themselves say what its entries are."""
    arrays = {variable for variable in goal.claim.free if isinstance(variable.sort, Arrow)}
    near = (h for h in goal.hypotheses if h.free & arrays and (comparison_in(h) or h.op == "forall"))
    return [h for h in near if not branches.describing(h) and _is_guarded(goal.context, h)]


def _is_urgent(goal: Goal) -> bool:
    """Blocks are dear to normalise. But an estimate of folds that the steps speak of may not need to look inside."""
    if not has_blocks(goal.context, goal.claim):
        return False
    earlier = set(subterms(*(step.formula for step in steps_of(goal))))
    return goal.claim.op == "eq" or not all(fold in earlier for fold in _folds(goal.claim) if not fold.loose)


@rule(
    26.5,
    on=[*COMPARISONS, "not"],
    when=lambda goal: _is_guarded(goal.context, goal.claim) or _guarded_hypotheses(goal),
    sooner={3.8: _is_urgent, 7.6: _is_urgent, 14.5: lambda goal: goal.claim.op == "eq"},
    sets=TRADING,
    share=0.7,
    is_logic=True,
    explains=True,
)
def unguarding(goal: Goal) -> Iterator[Step]:
    steps = steps_of(goal)
    goal, work = with_theorems(goal, steps), _Unguarding([*steps])
    for hypothesis in goal.hypotheses:
        if hypothesis.op == "eq" and is_on_indices(hypothesis) and {"var", "apply"} == {a.op for a in hypothesis.args}:
            goal = work.substituted(goal, hypothesis)
    cases = list(work.cases(goal))
    bare = [case.without(*_guarded_hypotheses(case)) for case in cases]
    # Earlier steps about the same blocks are dear to rewrite, and seldom needed once the blocks are gone.
    if work.is_progress:
        yield Step(bare, list(work.reasons), share=1 if bare == cases else 0.5)
    if bare != cases and (alike := list(map(work.with_hypotheses_alike, cases))) and work.is_progress:
        yield Step(alike, work.reasons)
