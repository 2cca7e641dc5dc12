"""Takes a goal apart by logic, and tries the methods on what is left, from the cheap to the dear."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count
from typing import Final

from lemmacheck.checkers.budget import Budget, OutOfTime
from lemmacheck.checkers.general import chaining, isolating
from lemmacheck.checkers.general.abbreviations import abbreviated
from lemmacheck.checkers.general.attempt import ROUTINE, Attempt, Hints
from lemmacheck.checkers.general.induction import inductive, is_recurrence, terminating
from lemmacheck.checkers.general.loosening import loosened
from lemmacheck.checkers.general.pointwise import pointwise
from lemmacheck.checkers.general.positivity import by_signs
from lemmacheck.checkers.general.saturation import at_a_glance, by_lemmas, by_structure, narrowed, routine, saturated
from lemmacheck.checkers.general.shapes import COMPARISONS, FOLDS, atoms, comparison_in, gap, solved
from lemmacheck.checkers.general.simplifier import Simplifier, simplification
from lemmacheck.checkers.general.steering import Steering
from lemmacheck.checkers.general.witnesses import witnessed
from lemmacheck.checkers.kernel import Rejected, Theorem, rules
from lemmacheck.checkers.kernel.evaluation import decide
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.kernel.propositional import contradictory
from lemmacheck.checkers.sequents import Sequent, Tactic, for_all
from lemmacheck.claims.signature import IllSorted, Sort, fits
from lemmacheck.claims.signs import NONNEGATIVE, POSITIVE, signs
from lemmacheck.claims.terms import (
    ZERO,
    Term,
    conjuncts,
    disjuncts,
    lam,
    make,
    not_,
    or_,
    plain,
    substitute,
    subterms,
    var,
)

Method = Callable[[Sequent, Attempt], Theorem | None]
_MAX_CASES: Final = 4


class GeneralProver:
    """Remembers its results, so that a later attempt with more effort starts where the last one stopped."""

    def __init__(self, tactics: Sequence[Tactic], hints: Hints, opener: Tactic) -> None:
        self._opener = opener
        self.hints, self.steering, self._tactics = hints, Steering(), tactics
        #: The first goal, below the connectives and quantifiers, that the last attempt could not prove.
        self.stuck: Sequent | None = None
        self._proved: dict[Term, list[tuple[frozenset[Term], Theorem]]] = {}
        self._failed: set[tuple[Sequent, int, int, frozenset[str]]] = set()
        self._active: set[tuple[Sequent, int]] = set()
        self._simplifiers: dict[tuple[Term, ...], Simplifier] = {}
        self._exhausted: set[tuple[Method, Sequent]] = set()
        self._nesting = 0

    def run(self, sequent: Sequent, budget: Budget, routinely: bool = False) -> Theorem | None:
        self.stuck = None

        def general(goal: Sequent, share: Budget) -> Theorem | None:
            return self.prove(goal, Attempt(self, share, ROUTINE if routinely else share.effort + 2))

        try:
            with suppress(Rejected):
                if proof := self._opener(sequent, budget, general):
                    return proof
            return general(sequent, budget)
        except OutOfTime:
            return None

    def variable_for(self, sequent: Sequent, sort: Sort) -> Term:
        """A variable that is new to the sequent, and the same one each time, so that results are found again."""
        taken = sequent.formula.free | sequent.goal.free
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
        routinely = attempt.depth == ROUTINE
        key = (
            sequent,
            attempt.depth,
            0 if routinely else attempt.budget.effort,
            frozenset() if routinely else attempt.banned,
        )
        if key in self._failed or (sequent, attempt.depth) in self._active:
            return None
        self._active.add((sequent, attempt.depth))
        try:
            proof = self._by_logic(sequent, attempt)
        finally:
            self._active.remove((sequent, attempt.depth))
        if proof:
            self._proved.setdefault(sequent.goal, []).append((frozenset(sequent.hypotheses), proof))
        else:
            self._failed.add(key)
        return proof

    def concluding(self, sequent: Sequent, attempt: Attempt) -> Theorem | None:
        """For what should follow by algebra alone."""
        algebraic = (
            "pointwise",
            "inductive",
            "specialised",
            "by_cases",
            "squared",
            "logged",
            "exponentiated",
            "saturated",
            "by_structure",
            "by_lemmas",
            "abbreviated",
            "at_maximum",
            "with_maximiser",
            "loosened",
            "chained",
        )
        return (
            replace(attempt, depth=1)
            .banning(*algebraic, "both_ways")
            .unbanning("_simplified", "cleared")
            .prove(sequent)
        )

    def _by_logic(self, sequent: Sequent, attempt: Attempt) -> Theorem | None:
        goal = sequent.goal
        if contradictory([not_(goal), *sequent.hypotheses]):
            return sequent.by()
        if not goal.free and decide(goal):
            return sequent.by(rules.evaluation(goal))
        if goal.op == "and":
            return self._each(sequent, attempt) or self._whole(sequent, attempt)
        if goal.op == "forall":
            variable = self.variable_for(sequent, goal.args[0].data)
            proof = attempt.prove(sequent.showing(goal.args[0](variable)))
            return for_all(proof, sequent.hypotheses, goal, variable) if proof else self._whole(sequent, attempt)
        if goal.op == "or" and goal.args:
            return self._some(sequent, attempt)
        return self._opening(sequent, attempt)

    def _whole(self, sequent: Sequent, attempt: Attempt) -> Theorem | None:
        """A conclusion of several parts may need all of them as its inductive hypothesis."""
        ready = attempt.depth > ROUTINE and "inductive" not in attempt.banned and self._nesting == 0
        ready = ready and bool(self.hints.induct or is_recurrence(sequent))
        return (
            self._guarded(inductive, sequent, attempt)
            if ready and attempt.plausible(sequent) and _is_conclusion(sequent.goal)
            else None
        )

    def _each(self, sequent: Sequent, attempt: Attempt) -> Theorem | None:
        proofs, known = [], sequent
        for part in sequent.goal.args:
            if not (proof := attempt.prove(known.showing(part))):
                return None
            proofs.append(proof)
            known = (
                known.assuming(part) if part.free and len(proofs) < 8 and part.op in (*COMPARISONS, "not") else known
            )
        return sequent.by(*proofs)

    def _some(self, sequent: Sequent, attempt: Attempt) -> Theorem | None:
        """The last case is the conclusion of an implication. Other compound ones get their turn after it."""
        cases = sequent.goal.args
        compound = [case for case in cases[:-1] if case.op in ("and", "forall", "named")]
        for case in [cases[-1], *compound[::-1]][: _MAX_CASES if attempt.depth > ROUTINE else 1]:
            others = not_(or_(*(other for other in cases if other is not case)))
            if proof := attempt.prove(sequent.assuming(others).showing(case)):
                return sequent.by(proof)
        return None

    def _opening(self, sequent: Sequent, attempt: Attempt) -> Theorem | None:
        """Names what the hypotheses say exists, eliminates the variables that they define, and draws their conclusions."""
        for hypothesis in sequent.hypotheses:
            others = Sequent(tuple(h for h in sequent.hypotheses if h is not hypothesis), sequent.goal)
            if hypothesis.op == "exists":
                name = self.variable_for(sequent, hypothesis.args[0].data)
                proof = attempt.prove(others.assuming(hypothesis.args[0](name)))
                chosen = proof and rules.substitution(proof, [name], [make("choice", hypothesis.args[0])])
                return chosen and sequent.by(chosen, rules.choice(hypothesis))
            if attempt.depth > ROUTINE and (definition := _defined_variable(hypothesis)):
                context = lam([definition[0]], others.formula)
                values = dict([definition])
                replaced = Sequent((), substitute(sequent.goal, values)).assuming(
                    *(substitute(h, values) for h in others.hypotheses)
                )
                if proof := attempt.prove(replaced):
                    return sequent.by(proof, rules.congruence(context, *definition))
                break
        return self._leaf(sequent, attempt)

    def _leaf(self, sequent: Sequent, attempt: Attempt) -> Theorem | None:
        if proof := _evident(sequent) or self._guarded(by_signs, sequent, replace(attempt, depth=ROUTINE)):
            return proof
        if attempt.depth == ROUTINE:
            return self._guarded(routine, sequent, attempt) if attempt.plausible(sequent) else None
        if _is_small(sequent) and (proof := attempt.routinely(sequent)):
            return proof
        if not attempt.plausible(sequent):
            return None
        informed = _informed(sequent, self.hints.steps if self._nesting == 0 or "inductive" in attempt.banned else ())
        self._nesting += 1
        try:
            proof = self._by_methods(sequent, informed, attempt)
        finally:
            self._nesting -= 1
            if not proof and self._nesting == 0:
                self.stuck = self.stuck or sequent
        return proof

    def _by_methods(self, sequent: Sequent, informed: Sequent, attempt: Attempt) -> Theorem | None:
        for method in self._methods(informed, attempt):
            if method.__name__ in attempt.banned:
                continue
            # The steps hold for every value of the variable of an induction, so they are no part of its hypothesis.
            target, theorems = (sequent if method in (inductive, terminating) else informed), list(self.hints.steps)
            if method is _simplified:
                target, equivalences = simplification(informed, attempt)
                if not equivalences:
                    continue
                theorems += equivalences
            if (method, target) in self._exhausted:
                continue
            share = 0.6 if self._nesting == 1 and method is not _simplified else 0.85
            if proof := self._guarded(method, target, attempt, share):
                return proof if target == sequent else sequent.by(proof, *theorems)
            if method is _simplified and attempt.budget.effort < 2:
                break
        return None

    def _methods(self, sequent: Sequent, attempt: Attempt) -> list[Method]:
        def specialised(sequent: Sequent, attempt: Attempt) -> Theorem | None:
            def general(subgoal: Sequent, budget: Budget) -> Theorem | None:
                return Attempt(self, budget, max(attempt.depth, 2)).prove(subgoal)

            for tactic in self._tactics:
                method: Method = lambda s, a, tactic=tactic: tactic(s, a.budget, general)  # noqa: E731
                if proof := self._guarded(method, sequent, attempt):
                    return proof
            return None

        goal = sequent.goal
        if _meaning(goal) is not goal:
            return [specialised, _unlabelled]
        first: list[Method] = [at_a_glance, terminating, witnessed]
        if self._nesting == 1:
            first += [abbreviated, narrowed] if self.hints.steps else []
        if any(atom.op == "largest" for atom in atoms(goal)):
            first += [chaining.at_maximum]
        if any(atom.op in ("sum", "prod", "opnorm") for atom in atoms(goal)):
            first += [loosened, by_structure]
            first += [by_lemmas] if self._nesting == 1 or any(atom.op == "opnorm" for atom in atoms(goal)) else []
        if self.hints.lemmas or self.hints.steps:
            first += [saturated] if self._nesting == 1 or "inductive" in attempt.banned else []
        if (self.hints.induct and self._nesting == 1) or (is_recurrence(sequent) and not _is_enclosed(goal)):
            first += [inductive]
        last: list[Method] = [chaining.chained, inductive, isolating.both_ways]
        if any(atom.op in FOLDS for atom in atoms(goal)):
            freeing = [isolating.by_cases, pointwise, isolating.squared, isolating.cleared, isolating.exponentiated]
            if any(atom.op == "prod" for atom in atoms(goal)):
                freeing.insert(0, inductive)
            if "inductive" in attempt.banned:
                freeing.insert(0, chaining.chained)
            methods = [
                _simplified,
                chaining.with_maximiser,
                *freeing,
                saturated,
                isolating.logged,
                specialised,
                *last,
            ]
        elif goal.op == "eq":
            methods = [_simplified, isolating.cleared, saturated, isolating.logged, specialised, *last]
        else:
            freeing = [isolating.logged, isolating.exponentiated, isolating.cleared]
            methods = [_routinely, specialised, _simplified, saturated, *freeing, *last]
        return list(dict.fromkeys([*first, *methods]))

    def _guarded(self, method: Method, sequent: Sequent, attempt: Attempt, share: float = 0.8) -> Theorem | None:
        """A method that runs out of its share of the time, or proposes a step that the kernel rejects, has failed."""
        try:
            shared = attempt if attempt.depth == ROUTINE else replace(attempt, budget=attempt.budget.share(share))
            if (
                not (proof := method(sequent, shared))
                and method in (at_a_glance, by_structure)
                and shared.budget.seconds_left
            ):
                self._exhausted.add((method, sequent))
            return proof
        except OutOfTime:
            attempt.budget.check()
        except (Rejected, IllSorted, ArithmeticError, ValueError):
            if DEBUG:
                import traceback

                print(
                    "REJECTED",
                    method.__name__,
                    traceback.format_exc().splitlines()[-1],
                    [f.name for f in traceback.extract_tb(__import__("sys").exc_info()[2])][-5:],
                )
        return None


DEBUG = bool(__import__("os").environ.get("LC_DEBUG"))


def _simplified(sequent: Sequent, attempt: Attempt) -> Theorem | None:
    return attempt.banning("_simplified", "loosened").prove(sequent)


def _routinely(sequent: Sequent, attempt: Attempt) -> Theorem | None:
    return attempt.routinely(sequent)


def _unlabelled(sequent: Sequent, attempt: Attempt) -> Theorem | None:
    proof = attempt.prove(sequent.showing(_meaning(sequent.goal)))
    return proof and sequent.by(proof)


def _is_small(sequent: Sequent) -> bool:
    """Whether it looks like a condition of definedness."""
    comparison = comparison_in(sequent.goal)
    return (
        comparison is not None
        and len(gap(comparison)) <= 2
        and (
            ZERO in comparison.args
            or (len(atoms(comparison)) <= 2 and not any(atom.op in FOLDS for atom in atoms(comparison)))
        )
    )


def _meaning(goal: Term) -> Term:
    if goal.op == "not" and goal.args[0].op == "named":
        return not_(goal.args[0].args[0])
    return goal.args[0] if goal.op == "named" else goal


def _is_enclosed(goal: Term) -> bool:
    """Whether a root or a division stands around a sum or a recursion, where it would spoil an induction."""
    powers = (
        part for part in subterms(goal) if part.op == "pow" and part.args[1].op == "num" and part.args[1].data < 1
    )
    return any(inner.op in ("sum", "fix") for power in powers for inner in subterms(power))


def _is_conclusion(goal: Term) -> bool:
    return goal.op == "forall" or all(part.op in (*COMPARISONS, "forall") for part in goal.args)


def _evident(sequent: Sequent) -> Theorem | None:
    """By the normal form and the signs that a term's shape shows."""
    goal = sequent.goal
    if contradictory(map(normal, [not_(goal), *sequent.hypotheses])):
        return sequent.by()
    if goal.op in ("le", "lt"):
        for margin in (goal.args[1] - goal.args[0], gap(goal).term()):
            if signs(margin) == POSITIVE if goal.op == "lt" else signs(margin) in (NONNEGATIVE, {0}):
                return sequent.by(rules.sign(margin))
    return None


def _defined_variable(hypothesis: Term) -> tuple[Term, Term] | None:
    """The variable that an equation gives a plain value: a number, or a linear term in other variables."""
    if hypothesis.op != "eq" or any(atom.args for atom in gap(hypothesis).atoms):
        return None
    p = gap(hypothesis)
    for variable in sorted(p.atoms, key=lambda atom: not str(atom.data).startswith("%")):
        value = solved(p, variable, ZERO) if variable.op == "var" else None
        if value is not None and fits(value.sort, variable.sort) and all(len(m) <= 1 for m, _ in p):
            return variable, value
    return None


def _informed(sequent: Sequent, steps: Sequence[Theorem]) -> Sequent:
    """With the steps of the proof, and with the conclusion of each implication whose premises are hypotheses."""
    known = dict.fromkeys(sequent.hypotheses)
    for formula in [*sequent.hypotheses, *(step.formula for step in steps)] * 2:
        refuted = {plain(not_(hypothesis)) for hypothesis in known}
        live = or_(*(case for case in disjuncts(formula) if plain(case) not in refuted))
        if live is not formula:
            known.pop(formula, None)
        known |= dict.fromkeys(conjuncts(live))
    return Sequent(tuple(known), sequent.goal)
