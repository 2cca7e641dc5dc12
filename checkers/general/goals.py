"""Takes a goal apart by logic, and remembers what came of each part."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from typing import Final

from lemmacheck.checkers.budget import Budget, OutOfTime
from lemmacheck.checkers.general.attempt import ROUTINE, Attempt, Hints, Method
from lemmacheck.checkers.general.hypotheses import by_eliminating, by_naming
from lemmacheck.checkers.general.induction import inductive, is_recurrence
from lemmacheck.checkers.general.shapes import COMPARISONS
from lemmacheck.checkers.general.simplifier import Simplifier
from lemmacheck.checkers.general.steering import Steering
from lemmacheck.checkers.general.strategy import prove_leaf
from lemmacheck.checkers.kernel import Rejected, Theorem, rules
from lemmacheck.checkers.kernel.evaluation import decide
from lemmacheck.checkers.kernel.propositional import contradictory
from lemmacheck.checkers.sequents import Sequent, Tactic, for_all
from lemmacheck.claims.core.signature import Sort
from lemmacheck.claims.core.terms import Term, not_, or_, var

_MAX_CASES: Final = 4
#: How many proved conjuncts of a goal become hypotheses for the later ones.
_MAX_CARRIED: Final = 7


class GeneralProver:
    """A later attempt with more effort starts from what the earlier ones found.

    The `opener` sees the whole goal first, and the `tactics` see what logic leaves of it.
    """

    def __init__(self, tactics: Sequence[Tactic], hints: Hints, opener: Tactic) -> None:
        self.tactics, self.hints, self.steering, self._opener = tactics, hints, Steering(), opener
        #: The first goal, below the connectives and quantifiers, that the last attempt could not prove.
        self.stuck: Sequent | None = None
        #: The methods that more effort does not help, with the sequents on which they have failed.
        self.exhausted: set[tuple[Method, Sequent]] = set()
        self._proved: dict[Term, list[tuple[frozenset[Term], Theorem]]] = {}
        self._failed: set[tuple[Sequent, object]] = set()
        self._active: set[tuple[Sequent, int]] = set()
        self._simplifiers: dict[tuple[Term, ...], Simplifier] = {}

    def run(self, sequent: Sequent, budget: Budget, routinely: bool = False) -> Theorem | None:
        self.stuck = None

        def general(goal: Sequent, share: Budget) -> Theorem | None:
            return self.prove(goal, Attempt(self, share, ROUTINE if routinely else share.effort + 2))

        with suppress(OutOfTime, Rejected):
            with suppress(Rejected):
                if proof := self._opener(sequent, budget, general):
                    return proof
            return general(sequent, budget)
        return None

    def variable_for(self, sequent: Sequent, sort: Sort) -> Term:
        """A variable that is new to the sequent, and the same one each time, so that results are found again."""
        taken = sequent.variables
        return next(v for k in count() if (v := var(f"%v{k}", sort)) not in taken)

    def simplifier(self, attempt: Attempt, hypotheses: tuple[Term, ...]) -> Simplifier:
        simplifier = self._simplifiers.setdefault(hypotheses, Simplifier(attempt, hypotheses))
        simplifier.attempt = attempt
        return simplifier

    def prove(self, sequent: Sequent, attempt: Attempt) -> Theorem | None:
        attempt.budget.check()
        for hypotheses, theorem in self._proved.get(sequent.goal, ()):
            if hypotheses.issubset(sequent.hypotheses):
                return theorem if theorem.formula is sequent.formula else sequent.by(theorem)
        if (sequent, attempt.strength) in self._failed or (sequent, attempt.depth) in self._active:
            return None
        self._active.add((sequent, attempt.depth))
        try:
            proof = self._by_logic(sequent, attempt)
        finally:
            self._active.remove((sequent, attempt.depth))
        if proof:
            self._proved.setdefault(sequent.goal, []).append((frozenset(sequent.hypotheses), proof))
        else:
            self._failed.add((sequent, attempt.strength))
        return proof

    def _by_logic(self, sequent: Sequent, attempt: Attempt) -> Theorem | None:
        goal = sequent.goal
        if contradictory([not_(goal), *sequent.hypotheses]):
            return sequent.by()
        if not goal.free and decide(goal):
            return sequent.by(rules.evaluation(goal))
        if goal.op in ("and", "forall"):
            return (_each if goal.op == "and" else _any)(sequent, attempt) or _all_at_once(sequent, attempt)
        if goal.op == "or" and goal.args:
            return _some(sequent, attempt)
        if existential := next((h for h in sequent.hypotheses if h.op == "exists"), None):
            return by_naming(sequent, attempt, existential)
        # The steps of a proof speak of the claim's own variables, which must therefore stay.
        may_eliminate = attempt.depth > ROUTINE and not (attempt.outermost and self.hints.steps)
        proof = by_eliminating(sequent, attempt) if may_eliminate else None
        try:
            proof = proof or prove_leaf(sequent, attempt)
        finally:
            if not proof and attempt.outermost and attempt.depth > ROUTINE:
                self.stuck = self.stuck or sequent
        return proof


def _each(sequent: Sequent, attempt: Attempt) -> Theorem | None:
    proofs, known = [], sequent
    for part in sequent.goal.args:
        if not (proof := attempt.prove(known.showing(part))):
            return None
        proofs.append(proof)
        if part.free and len(proofs) <= _MAX_CARRIED and part.op in (*COMPARISONS, "not"):
            known = known.assuming(part)
    return sequent.by(*proofs)


def _any(sequent: Sequent, attempt: Attempt) -> Theorem | None:
    variable = attempt.prover.variable_for(sequent, sequent.goal.args[0].data)
    proof = attempt.prove(sequent.showing(sequent.goal.args[0](variable)))
    return proof and for_all(proof, sequent.hypotheses, sequent.goal, variable)


def _all_at_once(sequent: Sequent, attempt: Attempt) -> Theorem | None:
    """A conclusion of several parts may need all of them as its inductive hypothesis."""
    goal = sequent.goal
    is_conclusion = goal.op == "forall" or all(part.op in (*COMPARISONS, "forall") for part in goal.args)
    hopeful = attempt.depth > ROUTINE and attempt.outermost and (attempt.prover.hints.induct or is_recurrence(sequent))
    if is_conclusion and hopeful and attempt.plausible(sequent):
        return attempt.inner().trying(inductive, sequent, 0.8)
    return None


def _some(sequent: Sequent, attempt: Attempt) -> Theorem | None:
    """The last case is the conclusion of an implication. Other compound ones get their turn after it."""
    cases = sequent.goal.args
    compound = [case for case in cases[:-1] if case.op in ("and", "forall", "named")]
    for case in [cases[-1], *compound[::-1]][: _MAX_CASES if attempt.depth > ROUTINE else 1]:
        others = not_(or_(*(other for other in cases if other is not case)))
        if proof := attempt.prove(sequent.assuming(others).showing(case)):
            return sequent.by(proof)
    return None
