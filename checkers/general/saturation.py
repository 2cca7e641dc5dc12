"""Closes a sequent with z3, feeding it the instances of facts that its models break."""

from dataclasses import replace
from typing import Final

from lemmacheck.checkers.general import elementary, folds, lemmas, quantifiers
from lemmacheck.checkers.general.attempt import ROUTINE, Attempt
from lemmacheck.checkers.general.ground import Ground, Offer, Source
from lemmacheck.checkers.general.models import Model
from lemmacheck.checkers.general.shapes import atoms
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.sequents import Sequent
from lemmacheck.checkers.solving import QUICK, solve
from lemmacheck.claims.terms import TRUE, Term, and_, not_

#: Added without asking a model, until they give nothing new.
_EAGER: Final[list[Source]] = [elementary.definitions, folds.definitions, quantifiers.instances]
#: A tier is asked only when the model satisfies all that the earlier ones offer.
_TIERS: Final[list[list[Source]]] = [
    [folds.signs_in_goal, elementary.unfoldings, elementary.congruences, folds.ranges, elementary.orders],
    [quantifiers.guessed_instances, elementary.roundings],
    [lemmas.of_claim, folds.signs_everywhere, folds.summed_hypotheses, folds.cauchy_schwarz, elementary.logarithms],
    [elementary.finer_bounds, lemmas.of_library],
]
_ROUTINE_TIERS: Final = 2
_MAX_FACTS: Final = 400
_PER_ROUND: Final = 30


def relevant(sequent: Sequent) -> Sequent:
    """Keeps the hypotheses that speak only of the goal's variables, and the bounds on single variables that they reach."""
    variables = set(sequent.goal.free)
    for _ in range(2):
        for hypothesis in sequent.hypotheses:
            if hypothesis.op in ("le", "lt") and any(side in variables for side in hypothesis.args):
                variables |= hypothesis.free if all(not atom.args for atom in atoms(hypothesis)) else set()
    return Sequent(tuple(h for h in sequent.hypotheses if h.free <= variables), sequent.goal)


class Saturation:
    def __init__(self, sequent: Sequent, attempt: Attempt, work: int = QUICK) -> None:
        self._ground, self._work = Ground(sequent, attempt), work
        self._routine = attempt.depth == ROUTINE
        self._tiers = _TIERS[:_ROUTINE_TIERS] if self._routine else _TIERS
        self._waiting: list[list[Offer]] = [[] for _ in self._tiers]
        self._seen: set[Term] = {TRUE}

    def refute(self, rounds: int) -> Theorem | None:
        ground, doubts = self._ground, 0
        for left in range(rounds, 0, -1):
            self._add_eagerly()
            answer = solve(
                [*ground.inputs, *(fact.formula for fact in ground.facts)], ground.attempt.budget, self._work
            )
            if answer.status == "unsat":
                used = [ground.inputs[k] for k in answer.core if k < len(ground.inputs)]
                premises = [ground.facts[k - len(ground.inputs)] for k in answer.core if k >= len(ground.inputs)]
                return ground.sequent.by(rules.solver(not_(and_(*used)), premises))
            ground.model = Model(answer.model) if answer.status == "sat" else None
            doubts += answer.status == "unknown"
            if left == 1 or doubts > (1 if self._routine else 3) or not self._refine():
                break
        return None

    def _add(self, offer: Offer) -> bool:
        theorems, age = offer
        new = [theorem for theorem in theorems if theorem.formula not in self._seen]
        for theorem in new:
            self._seen.add(theorem.formula)
            self._ground.add(theorem, age)
        return bool(new)

    def _add_eagerly(self) -> None:
        progress = True
        while progress:
            progress = False
            for offer in (offer for source in _EAGER for offer in source(self._ground)):
                self._ground.attempt.budget.check()
                if len(self._ground.facts) > _MAX_FACTS:
                    return
                progress |= self._add(offer)

    def _refine(self) -> bool:
        """Adds the offers of the first tier that has any which the model does not satisfy."""
        model = self._ground.model
        for sources, waiting in zip(self._tiers, self._waiting, strict=True):
            for offer in (offer for source in sources for offer in source(self._ground)):
                self._ground.attempt.budget.check()
                waiting += [offer] if any(theorem.formula not in self._seen for theorem in offer[0]) else []
            truths = [model and model.truth(normal(and_(*(t.formula for t in theorems)))) for theorems, _ in waiting]
            whole = [
                k
                for k, (theorems, _) in enumerate(waiting)
                if theorems[0].rule == "tautology" and not theorems[0].premises
            ]
            broken = [k for k, truth in enumerate(truths) if truth is False or k in whole]
            chosen = (broken + [k for k, truth in enumerate(truths) if truth is None])[:_PER_ROUND]
            added = [self._add(waiting[k]) for k in chosen]
            waiting[:] = [offer for k, offer in enumerate(waiting) if k not in chosen]
            if any(added):
                return True
        return False


def saturated(sequent: Sequent, attempt: Attempt) -> Theorem | None:
    return Saturation(sequent, attempt, QUICK * 4 ** min(attempt.budget.effort, attempt.depth)).refute(
        14 + 6 * attempt.budget.effort
    )


def routine(sequent: Sequent, attempt: Attempt) -> Theorem | None:
    """First on the hypotheses that are near the goal, since z3 is slowed by whatever else it is told."""
    near = relevant(sequent)
    if len(near.hypotheses) < len(sequent.hypotheses) and (proof := attempt.routinely(near)):
        return sequent.by(proof)
    return Saturation(sequent, attempt).refute(6)


def at_a_glance(sequent: Sequent, attempt: Attempt) -> Theorem | None:
    return Saturation(sequent, replace(attempt, depth=ROUTINE)).refute(1)
