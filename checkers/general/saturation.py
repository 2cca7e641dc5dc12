"""Closes a sequent with z3, feeding it the instances of facts that its models break."""

from collections.abc import Iterator
from dataclasses import replace
from functools import wraps
from typing import Final

from lemmacheck.checkers.general import contracting, elementary, folds, lemmas, quantifiers, summation
from lemmacheck.checkers.general.attempt import ROUTINE, Attempt, Method
from lemmacheck.checkers.general.ground import Ground, Offer, Source
from lemmacheck.checkers.general.models import Model
from lemmacheck.checkers.general.shapes import atoms, leaves, polynomials
from lemmacheck.checkers.kernel import Theorem
from lemmacheck.checkers.polynomial.lifting import certified
from lemmacheck.checkers.sequents import Sequent
from lemmacheck.checkers.solving import QUICK, Answer, solve
from lemmacheck.claims.core.terms import Term, and_, not_

#: Added without asking a model, until they give nothing new.
_EAGER: Final[list[Source]] = [elementary.definitions, folds.definitions, quantifiers.instances]
#: A tier is asked only when the model satisfies all that the earlier ones offer.
_TIERS: Final[list[list[Source]]] = [
    [
        folds.signs_in_goal,
        elementary.unfoldings,
        elementary.congruences,
        summation.ranges,
        summation.telescopes,
        summation.closed_forms,
        elementary.orders,
    ],
    [quantifiers.later_instances, elementary.tangents, elementary.squares, elementary.roundings],
    [lemmas.of_claim, folds.summed_hypotheses, folds.cauchy_schwarz, summation.geometric],
    [folds.signs_everywhere, folds.pairs_of_terms, folds.rewritten, contracting.weighted_hypotheses],
    [elementary.logarithms, quantifiers.guessed_instances],
    [elementary.finer_bounds, lemmas.as_written, lemmas.of_library],
]
#: What relates one sum to another, without a search.
_STRUCTURAL: Final[list[list[Source]]] = [
    [summation.ranges, summation.telescopes, summation.closed_forms, elementary.squares],
    [folds.summed_hypotheses, folds.cauchy_schwarz, summation.geometric],
    [folds.rewritten, contracting.weighted_hypotheses],
]
_ROUTINE_TIERS: Final = 2
_ENOUGH: Final = 3
_CROWDED: Final = 10
_MAX_FACTS: Final = 400
_PER_ROUND: Final = 30


def relevant(sequent: Sequent) -> Sequent:
    """Keeps the hypotheses on the goal's variables alone, and the bounds on single variables that they reach."""
    variables = set(sequent.goal.free)
    for _ in range(2):
        for hypothesis in sequent.hypotheses:
            if hypothesis.op in ("le", "lt") and any(side in variables for side in hypothesis.args):
                variables |= hypothesis.free if all(not atom.args for atom in atoms(hypothesis)) else set()
    return Sequent(tuple(h for h in sequent.hypotheses if h.free <= variables), sequent.goal)


class Saturation:
    def __init__(
        self, sequent: Sequent, attempt: Attempt, work: int = QUICK, tiers: list[list[Source]] | None = None
    ) -> None:
        self._ground, self._work = Ground(sequent, attempt), work
        self._routine = attempt.depth == ROUTINE
        self._tiers = tiers or (_TIERS[:_ROUTINE_TIERS] if self._routine else _TIERS)
        self._waiting: list[list[Offer]] = [[] for _ in self._tiers]

    def refute(self, rounds: int) -> Theorem | None:
        ground, doubts = self._ground, 0
        for left in range(rounds, 0, -1):
            self._add_eagerly()
            formulas, answer = self._solve()
            if answer.status == "unsat":
                return ground.refuted_by([formulas[k] for k in answer.core])
            ground.model = Model(answer.model) if answer.status == "sat" else None
            doubts += answer.status == "unknown"
            if left == 1 or doubts > (1 if self._routine else 3) or not self._refine():
                break
        if doubts and not self._routine and ground.attempt.budget.effort:
            # Products of hypotheses, found by linear programming, often succeed where z3 gives up.
            proof = certified(not_(and_(*ground.formulas)), [], replace(ground.attempt.budget, effort=1))
            return proof and ground.refuted_by(ground.formulas, proof)
        return None

    def _solve(self) -> tuple[list[Term], Answer]:
        """When z3 gives up on the whole problem, it may still manage the part that is near the goal."""
        ground, budget = self._ground, self._ground.attempt.budget
        if (answer := solve(ground.formulas, budget, self._work, ["linearising"])).status != "unknown":
            return ground.formulas, answer
        for near in _neighbourhoods(ground):
            if (answer := solve(near, budget, self._work)).status == "unsat":
                return near, answer
        return ground.formulas, solve(ground.formulas, budget, self._work, ["cells"])

    def _add_eagerly(self) -> None:
        progress = True
        while progress:
            progress = False
            for offer in (offer for source in _EAGER for offer in source(self._ground)):
                self._ground.attempt.budget.check()
                if len(self._ground.formulas) > _MAX_FACTS:
                    return
                progress |= self._ground.add(*offer)

    def _truth(self, offer: Offer) -> bool | None:
        parts, model = self._ground.reduced(offer[0]), self._ground.model
        if not parts or model is None:
            return None if parts else True
        # That an integer is not between two whole numbers is a tautology to the model, but not to z3.
        return False if any(map(_is_excluded_middle, parts)) else model.truth(and_(*parts))

    def _refine(self) -> bool:
        """Adds the offers that the model does not satisfy, tier by tier until there are enough for another round."""
        added = 0
        for sources, waiting in zip(self._tiers, self._waiting, strict=True):
            for offer in (offer for source in sources for offer in source(self._ground)):
                self._ground.attempt.budget.check()
                waiting.append(offer)
            truths = list(map(self._truth, waiting))
            chosen = [k for wanted in (False, None) for k, truth in enumerate(truths) if truth is wanted][:_PER_ROUND]
            added += sum(self._ground.add(*waiting[k]) for k in chosen)
            waiting[:] = [offer for k, offer in enumerate(waiting) if k not in chosen]
            if added >= _ENOUGH:
                break
        return added > 0


def _neighbourhoods(ground: Ground) -> Iterator[list[Term]]:
    """Widening sets of formulas: first those in the goal's atoms, then those that bring in one more."""
    known, last = set(atoms(ground.sequent.goal)), 0
    for _ in range(2):
        known = known.union(
            *(atoms(f) for f in ground.formulas if len(set(atoms(f)) - known) == 1 < len(atoms(f)) and _is_linear(f))
        )
        near = [formula for formula in ground.formulas if known.issuperset(atoms(formula))]
        if last < (last := len(near)) < len(ground.formulas):
            yield near


def _is_linear(formula: Term) -> bool:
    return all(len(factors) <= 1 for p in polynomials(formula) for factors, _ in p)


def _is_excluded_middle(formula: Term) -> bool:
    return formula.op == "or" and len(formula.args) == 2 and formula.args[0] is not_(formula.args[1])


def saturated(sequent: Sequent, attempt: Attempt) -> Theorem | None:
    return Saturation(sequent, attempt, QUICK * 4 ** min(attempt.budget.effort, attempt.depth)).refute(
        16 + 8 * attempt.budget.effort
    )


def routine(sequent: Sequent, attempt: Attempt) -> Theorem | None:
    """First on the hypotheses that are near the goal, since z3 is slowed by whatever else it is told."""
    near = relevant(sequent)
    if len(near.hypotheses) < len(sequent.hypotheses) and (proof := attempt.routinely(near)):
        return sequent.by(proof)
    return Saturation(sequent, attempt).refute(6 if attempt.prover.steering.likely(sequent) else 2)


def _once(method: Method) -> Method:
    """For a method that more effort does not help."""

    @wraps(method)
    def unless_exhausted(sequent: Sequent, attempt: Attempt) -> Theorem | None:
        proof = None if (method, sequent) in attempt.prover.exhausted else method(sequent, attempt)
        if not proof and attempt.budget.seconds_left:
            attempt.prover.exhausted.add((method, sequent))
        return proof

    return unless_exhausted


@_once
def by_structure(sequent: Sequent, attempt: Attempt) -> Theorem | None:
    return Saturation(sequent, attempt, tiers=_STRUCTURAL).refute(6)


@_once
def by_matching(sequent: Sequent, attempt: Attempt) -> Theorem | None:
    if next(lemmas.as_written(Ground(sequent, attempt)), None) is None:
        return None
    return Saturation(sequent, attempt, tiers=[[lemmas.as_written], *_TIERS[:_ROUTINE_TIERS]]).refute(4)


def by_lemmas(sequent: Sequent, attempt: Attempt) -> Theorem | None:
    tiers: list[list[Source]] = [[lemmas.of_claim, lemmas.of_library], *_TIERS[:_ROUTINE_TIERS]]
    return Saturation(sequent, attempt, tiers=tiers).refute(5)


def narrowed(sequent: Sequent, attempt: Attempt) -> Theorem | None:
    """Late in a long proof, most of what is known is beside the point."""
    if len(sequent.hypotheses) < _CROWDED:
        return None
    near = relevant(sequent)
    unquantified = [h for h in near.hypotheses if not any(leaf.op in ("forall", "exists") for leaf in leaves(h))]
    for fewer in dict.fromkeys([Sequent(tuple(unquantified), sequent.goal), near]):
        is_promising = len(fewer.hypotheses) <= len(sequent.hypotheses) - 3 and attempt.prover.steering.likely(fewer)
        if is_promising and (proof := attempt.banning("narrowed").sharing(0.6, fewer)):
            return sequent.by(proof)
    return None


@_once
def at_a_glance(sequent: Sequent, attempt: Attempt) -> Theorem | None:
    return Saturation(sequent, attempt.at(ROUTINE), tiers=[[quantifiers.later_instances]]).refute(2)
