"""Proves an inequality as a paper does, like Mathlib's `bound`: a side is estimated from its structure.

The estimate ends at the norms that the other side has, and at what the hypotheses say. What is left compares numbers.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Final

from lemmacheck.checkers.engine import views
from lemmacheck.checkers.engine.derived import transitive
from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.proofs import Proof, Stuck
from lemmacheck.checkers.engine.registry import algorithm, applied
from lemmacheck.checkers.engine.shapes import FOLDS, mentions, size
from lemmacheck.checkers.explaining import remark, saying
from lemmacheck.checkers.kernel import Theorem
from lemmacheck.checkers.rules.conditions import is_outermost, steps_of
from lemmacheck.checkers.rules.estimation.graph import Graph
from lemmacheck.checkers.rules.estimation.monotonicity import rearranged
from lemmacheck.checkers.rules.estimation.norms import Norm, arrays_in, as_norm, as_squared_norm
from lemmacheck.checkers.rules.estimation.operations import expanded
from lemmacheck.checkers.rules.estimation.targets import Problem, is_measure, is_number, measures
from lemmacheck.checkers.rules.hypotheses import with_theorems
from lemmacheck.claims.core.terms import Term, add, implies, make, not_

_MAX_CHOICES: Final = 8
_MAX_REMAINDERS: Final = 2
_MAX_PARTS: Final = 2
_LONG_LINE: Final = 60
_SHARE: Final = 0.7


def _graph(problem: Problem) -> Graph:
    return problem.goal.context.kept(problem, lambda: Graph(problem))


def _estimates(graph: Graph, fits: Callable[[Term], bool]) -> Iterator[tuple[Term, Theorem]]:
    """Those that fit, with their proofs. After each the choice starts again, since a link may have been struck off."""
    tried: set[Term] = set()
    for _ in range(_MAX_CHOICES):
        choices = (choice for root in graph.roots() if fits(root.least) for choice in graph.choices(root, fits))
        if not (choice := next((choice for choice in choices if choice.bound not in tried), None)):
            return
        with suppress(Stuck):
            proof = graph.proof(choice)
            tried.add(choice.bound)
            yield choice.bound, proof


def _concluded(problem: Problem, bound: Term, *reasons: Proof) -> Theorem:
    goal, op, small, large, _ = problem
    proof = goal.showing(make(op, small, large)).by(*reasons, transitive(op, small, bound, large))
    return remark(proof, saying("Estimate {} by {}.", small, bound))


def _estimated(problem: Problem) -> Theorem | None:
    goal, op, targets = problem.goal, problem.op, _graph(problem).targets

    def fits(setting: tuple[Term, ...], bound: Term) -> bool:
        return not targets.samples(setting).violates(make(op, bound, targets.large))

    settings = targets.settings[-1:] if problem.small is problem.large else targets.settings
    found = ((setting, *own) for setting in settings for own in _estimates(_graph(problem), partial(fits, setting)))
    for setting, bound, estimate in islice(found, _MAX_REMAINDERS):
        remainder, signs = targets.remainder(make(op, bound, targets.large), setting)
        if remainder.claim is not goal.claim and (proof := remainder.prove(goal.budget.share(_SHARE))):
            return _concluded(problem, targets.concrete(bound), estimate, proof, *signs)
    return None


def _estimated_in_place(problem: Problem) -> Theorem | None:
    goal, op, small, large, _ = problem
    concrete = _graph(problem).targets.concrete

    def fits(bound: Term) -> bool:
        return goal.is_likely(make(op, concrete(bound), large))

    for bound, estimate in islice(_estimates(_graph(problem), fits), _MAX_REMAINDERS):
        remainder = goal.showing(make(op, concrete(bound), large))
        if concrete(bound) is not small and (proof := remainder.prove(goal.budget.share(_SHARE))):
            return _concluded(problem, concrete(bound), estimate, proof)
    return None


def _from_above(goal: Goal, solve: Callable[[Problem], Theorem | None]) -> Theorem | None:
    """What the large side subtracts is estimated too."""
    (small, large), op = goal.claim.args, goal.claim.op
    if moved := [-part for part in views.summands(large) if views.coefficient_of(part)[0] < 0 and measures(part)]:
        small, large = views.tidied(add(small, *moved)), views.tidied(add(large, *moved))
    if is_number(small) or not (proof := solve(Problem(goal, op, small, large))):
        return None
    return goal.by(proof, rearranged(implies(make(op, small, large), goal.claim))) if moved else proof


def _from_below(goal: Goal) -> Theorem | None:
    """The reverse triangle inequality: were a norm too small, that of a part of it would be less than itself."""
    small, large = goal.claim.args
    wholes = [norm for term, indices in measures(large) if (norm := as_norm(term)) and not indices]
    parts = [term for term, indices in measures(small) if not indices and any(_is_within(term, w) for w in wholes)]
    lower = (h.args[1] for h in goal.hypotheses if h.op in ("le", "lt") and is_measure(h.args[1]))
    parts += [term for term in lower if any(term is not w.term and arrays_in(term) & arrays_in(w.term) for w in wholes)]
    denied = goal.assuming(denial := not_(goal.claim))
    problems = (Problem(denied, "lt", part, part, denial) for part in islice(dict.fromkeys(parts), _MAX_PARTS))
    return next(map(goal.by, filter(None, map(_estimated, problems))), None)


def _is_within(term: Term, whole: Norm) -> bool:
    norm = as_norm(term)
    return bool(norm and expanded(norm.entry).coefficients.keys() < expanded(whole.entry).coefficients.keys())


def _has_norms(goal: Goal) -> bool:
    norms = (as_norm(term) or as_squared_norm(term) for term, _ in measures(goal.claim))
    return any(norm and norm.shape for norm in norms)


def _is_estimable(goal: Goal) -> bool:
    if goal.frame.depth < 2 or not (arrays_in(goal.claim) or measures(goal.claim)):
        return False
    return goal.frame.in_induction or mentions(goal.claim, *FOLDS, "opnorm")


@algorithm(28, on=["le", "lt"], when=_is_estimable, sooner={10.5: _has_norms}, nests="never", share=_SHARE)
def estimating(goal: Goal) -> Theorem | None:
    return _from_above(goal, _estimated) or _from_below(goal)


@algorithm(28.5, on=["le", "lt"], when=_is_estimable, nests="never", bars=[estimating])
def estimating_in_place(goal: Goal) -> Theorem | None:
    """What is left keeps its arrays, for where it turns on how their norms are related."""
    is_blind = goal.context.search.samples.is_blind(goal.context, goal.claim)
    return None if is_blind else _from_above(goal, _estimated_in_place)


def _is_long_line(goal: Goal) -> bool:
    return is_outermost(goal) and size(goal.claim) >= _LONG_LINE and _is_estimable(goal) and bool(measures(goal.claim))


@algorithm(3.9, on=["le", "lt"], when=_is_long_line, nests="never", is_logic=True)
def long_line(goal: Goal) -> Theorem | None:
    """Estimates come before anything is normalised, since that costs more, unless a step starts where the goal does."""
    informed = with_theorems(goal, steps_of(goal))
    steps = (h for h in informed.hypotheses if h not in goal.context.assumed and h.op in ("eq", "le", "lt"))
    proof = None if any(step.args[0] is goal.claim.args[0] for step in steps) else applied(estimating, informed)
    return proof and goal.by(proof, *steps_of(goal))
