"""The ways in. They look for the properties of an unknown function, and import the methods only if there are some."""

from collections.abc import Sequence
from contextlib import suppress
from contextvars import ContextVar
from functools import cache

from lemmacheck.checkers.budget import Budget, OutOfTime
from lemmacheck.checkers.functions.reading import is_notion, unknowns
from lemmacheck.checkers.general.attempt import Hints
from lemmacheck.checkers.kernel import Theorem
from lemmacheck.checkers.sequents import Prover, Sequent, Tactic
from lemmacheck.claims.core.terms import Term

#: The methods call each other directly, so what they hand to the general prover must not come back.
_at_work = ContextVar("at_work", default=False)


@cache
def _subjects(term: Term) -> frozenset[Term]:
    """The unknown functions of which a notion of analysis speaks."""
    if is_notion(term):
        return unknowns(term)
    return frozenset[Term]().union(*map(_subjects, term.args[:1] if term.op == "named" else term.args))


def _prove(
    sequent: Sequent, budget: Budget, prover: Prover, steps: Sequence[Theorem] = (), lemmas: Sequence[Theorem] = ()
) -> Theorem | None:
    from lemmacheck.checkers.functions.methods import prove

    token = _at_work.set(True)
    try:
        proof = prove(sequent.assuming(*(step.formula for step in steps)), budget, prover, lemmas)
        return proof and sequent.by(proof, *steps)
    finally:
        _at_work.reset(token)


def unknown_functions(sequent: Sequent, budget: Budget, prover: Prover) -> Theorem | None:
    if _at_work.get():
        return None
    if not _subjects(sequent.goal):
        subjects = frozenset[Term]().union(*map(_subjects, sequent.hypotheses))
        if subjects.isdisjoint(sequent.goal.free) or _suits(sequent.goal) is False:
            return None
    return _prove(sequent, budget, prover)


@cache
def _suits(formula: Term) -> bool | None:
    """True if it has an integral, or asks for a witness, on which the general prover would spend its time guessing.

    Otherwise false if it has a finite sum, at which that prover is the better one.
    """
    if formula.op in ("exists", "integral") and unknowns(formula):
        return True
    found = [] if is_notion(formula) else list(map(_suits, formula.args))
    return True if True in found else False if False in found or formula.op == "sum" else None


def whole_statements(hints: Hints, otherwise: Tactic) -> Tactic:
    """Takes on a statement in one go, so that what its conditions of definedness establish serves its conclusion."""

    def opener(sequent: Sequent, budget: Budget, prover: Prover) -> Theorem | None:
        if not _at_work.get() and _subjects(sequent.goal) and not hints.induct and _suits(sequent.goal) is not False:
            with suppress(OutOfTime):
                if proof := _prove(sequent, budget.share(0.7), prover, hints.steps, hints.lemmas):
                    return proof
        return otherwise(sequent, budget, prover)

    return opener
