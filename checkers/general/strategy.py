"""Which methods are tried on a goal that logic cannot take apart, and in what order: from the cheap to the dear."""

from typing import Final

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.general.abbreviations import abbreviated
from lemmacheck.checkers.general.attempt import ROUTINE, Attempt, Method
from lemmacheck.checkers.general.chaining import at_maximum, backwards, chained, with_maximiser
from lemmacheck.checkers.general.enlarging import estimated
from lemmacheck.checkers.general.generalising import generalised
from lemmacheck.checkers.general.hypotheses import by_substituting, informed, radicands
from lemmacheck.checkers.general.induction import inductive, is_recurrence, terminating
from lemmacheck.checkers.general.invariants import strengthened
from lemmacheck.checkers.general.isolating import (
    both_ways,
    by_cases,
    cleared,
    exchanged,
    exponentiated,
    logged,
    powered,
    squared,
)
from lemmacheck.checkers.general.pointwise import pointwise
from lemmacheck.checkers.general.positivity import by_signs, evident
from lemmacheck.checkers.general.saturation import (
    at_a_glance,
    by_lemmas,
    by_matching,
    by_structure,
    narrowed,
    routine,
    saturated,
)
from lemmacheck.checkers.general.shapes import COMPARISONS, FOLDS, atoms, comparison_in, gap, is_real_power, measure_of
from lemmacheck.checkers.general.simplifier import simplification
from lemmacheck.checkers.general.tangents import by_tangent
from lemmacheck.checkers.general.unfolding import unfolded
from lemmacheck.checkers.general.witnesses import witnessed
from lemmacheck.checkers.kernel import Theorem
from lemmacheck.checkers.kernel.normal import polynomial, root_degree
from lemmacheck.checkers.sequents import Sequent, Tactic
from lemmacheck.claims.core.binders import is_recursive_call
from lemmacheck.claims.core.terms import ZERO, Term, not_, subterms

#: The share of the time left that one method gets: on a goal of the claim, by effort, and on one that a method set.
_OUTER_SHARES: Final = (0.45, 0.6, 0.6)
_INNER_SHARE: Final = 0.85
#: Operators, other than sums, that the library has lemmas about.
_NAMED: Final = ("largest", "det", "rank", "inverse", "gamma")


def prove_leaf(sequent: Sequent, attempt: Attempt) -> Theorem | None:
    if proof := evident(sequent) or attempt.at(ROUTINE).trying(by_signs, sequent):
        return proof
    if attempt.depth == ROUTINE:
        return attempt.trying(routine, sequent) if attempt.plausible(sequent) else None
    if _looks_routine(sequent.goal) and (proof := attempt.routinely(sequent)):
        return proof
    if not attempt.plausible(sequent):
        return None
    steps = [*(attempt.prover.hints.steps if attempt.outermost or attempt.in_induction else ()), *radicands(sequent)]
    known = informed(sequent, steps)
    for method in (method for method in _methods(known, attempt) if method.__name__ not in attempt.banned):
        # The steps hold for every value of an induction's variable, so they are no part of its hypothesis.
        target, theorems = (sequent, []) if method in (inductive, terminating) else (known, steps)
        if method is simplified:
            target, equivalences = simplification(known, attempt)
            if not equivalences:
                continue
            theorems = [*steps, *equivalences]
        is_one_of_many = attempt.outermost and method not in (simplified, specialised)
        share = _OUTER_SHARES[attempt.budget.effort] if is_one_of_many else _INNER_SHARE
        if proof := attempt.inner().trying(method, target, share):
            return proof if target == sequent else sequent.by(proof, *theorems)
        if method is simplified and attempt.budget.effort < 2:
            break
    return None


def _methods(sequent: Sequent, attempt: Attempt) -> list[Method]:
    goal, hints, outermost = sequent.goal, attempt.prover.hints, attempt.outermost
    if _meaning(goal) is not goal:
        return [specialised, unlabelled]
    if attempt.algebraic:
        return [at_a_glance, simplified, cleared, routinely]
    ops = {atom.op for atom in atoms(goal)}
    has_sums = not ops.isdisjoint(("sum", "prod", "opnorm"))
    focusing: list[Method] = [abbreviated, narrowed] if has_sums else [narrowed, abbreviated]
    is_guided = outermost and bool(hints.steps)
    first: list[tuple[bool, list[Method]]] = [
        (True, [at_a_glance, terminating, witnessed]),
        (outermost and bool(hints.lemmas), [backwards]),
        (outermost and hints.induct in goal.free, [inductive]),
        (is_guided and _is_known_in_logarithms(sequent), [logged]),
        (is_guided, focusing),
        (attempt.in_induction or "strengthened" in attempt.banned, [unfolded]),
        (has_sums and not outermost, [by_substituting]),
        (outermost and has_sums and is_recurrence(sequent) and not is_guided, [strengthened]),
        (outermost and not hints.lemmas and _recurses(goal), [inductive]),
        # `logged` is at work above, and its logarithms must be expanded before another method undoes them.
        ("exponentiated" in attempt.banned, [simplified]),
        ("log" in ops and not outermost, [by_tangent]),
        ((not outermost or "floor" in ops) and _is_transcendental(goal), [generalised]),
        (has_sums, [by_structure]),
        (has_sums and outermost and goal.op == "eq", [algebraically]),
        (is_guided, [saturated]),
        (has_sums or attempt.in_induction or "largest" in ops, [estimated]),
        (outermost and (has_sums or bool(hints.lemmas) or not ops.isdisjoint(_NAMED)), [by_matching]),
        (has_sums, [powered]),
        ("largest" in ops, [at_maximum]),
        (has_sums, [exchanged]),
        ((has_sums and outermost) or "opnorm" in ops or _is_norm(goal), [by_lemmas]),
        (_is_norm(goal) and attempt.budget.effort == 1, [chained]),
        (bool(hints.lemmas or hints.steps) and (outermost or attempt.in_induction), [saturated]),
        ((bool(hints.induct) and outermost) or (is_recurrence(sequent) and not _is_enclosed(goal)), [inductive]),
    ]
    if not ops.isdisjoint(FOLDS):
        stepwise: list[Method] = [chained] if attempt.in_induction else [inductive] if "prod" in ops else []
        freeing: list[Method] = [by_cases, pointwise, squared, cleared, exponentiated]
        then = [simplified, with_maximiser, *stepwise, *freeing, generalised, saturated, logged, specialised]
    elif goal.op == "eq":
        then = [simplified, cleared, saturated, logged, specialised]
    else:
        then = [
            routinely,
            *([logged] if "log" in _operators(sequent) or any(map(is_real_power, atoms(goal))) else []),
            specialised,
            simplified,
            saturated,
            logged,
            exponentiated,
            cleared,
        ]
    chosen = [method for applies, methods in first if applies for method in methods]
    return list(dict.fromkeys([*chosen, *then, chained, inductive, strengthened, both_ways]))


def specialised(sequent: Sequent, attempt: Attempt) -> Theorem | None:
    def general(subgoal: Sequent, budget: Budget) -> Theorem | None:
        return Attempt(attempt.prover, budget, max(attempt.depth, 2), outermost=False).prove(subgoal)

    def as_method(tactic: Tactic) -> Method:
        return lambda goal, share: tactic(goal, share.budget, general)

    proofs = (attempt.trying(as_method(tactic), sequent, _INNER_SHARE) for tactic in attempt.prover.tactics)
    return next(filter(None, proofs), None)


def simplified(sequent: Sequent, attempt: Attempt) -> Theorem | None:
    """Given the simplified sequent, in which the shapes that `estimated` looks for are gone."""
    return attempt.banning("simplified", "estimated").prove(sequent)


def routinely(sequent: Sequent, attempt: Attempt) -> Theorem | None:
    return attempt.routinely(sequent)


def algebraically(sequent: Sequent, attempt: Attempt) -> Theorem | None:
    return attempt.by_algebra(sequent)


def unlabelled(sequent: Sequent, attempt: Attempt) -> Theorem | None:
    proof = attempt.prove(sequent.showing(_meaning(sequent.goal)))
    return proof and sequent.by(proof)


def _operators(sequent: Sequent) -> set[str]:
    return {atom.op for hypothesis in sequent.hypotheses for atom in atoms(hypothesis)}


def _is_known_in_logarithms(sequent: Sequent) -> bool:
    """Whether the hypotheses speak of the logarithm of one of the goal's sums."""
    sums = {atom for atom in atoms(sequent.goal) if atom.op == "sum"}
    return any(atom.op == "log" and atom.args[0] in sums for h in sequent.hypotheses for atom in atoms(h))


def _meaning(goal: Term) -> Term:
    if goal.op == "not" and goal.args[0].op == "named":
        return not_(goal.args[0].args[0])
    return goal.args[0] if goal.op == "named" else goal


def _looks_routine(goal: Term) -> bool:
    """As conditions of definedness do."""
    if (comparison := comparison_in(goal)) is None or len(gap(comparison)) > 2:
        return False
    present = atoms(comparison)
    return ZERO in comparison.args or (len(present) <= 2 and not any(atom.op in FOLDS for atom in present))


def _recurses(goal: Term) -> bool:
    """Whether it has a recursion whose depth is a free variable, or a power or logarithm of a running sum."""
    curved = (part for part in subterms(goal) if part.op in ("pow", "log") and part.loose)
    if any(inner.op == "sum" and inner.args[1].op == "bound" for inner in subterms(*curved)):
        return True
    calls = (part for part in subterms(goal) if is_recursive_call(part))
    return any(measure_of(call).op == "var" for call in calls)


def _is_transcendental(goal: Term) -> bool:
    """Whether it has a logarithm, a real power, or an exponential of something that also stands outside one."""
    outside = gap(goal).atoms if goal.op in COMPARISONS else []
    exponents = (polynomial(atom.args[0]) for atom in outside if atom.op == "exp")
    if any(atom.free and atom in outside for exponent in exponents for atom in exponent.atoms):
        return True
    return any(atom.free and (atom.op == "log" or is_real_power(atom)) for atom in atoms(goal))


def _is_norm(goal: Term) -> bool:
    """Whether it bounds a Euclidean norm, as written."""
    return goal.op in ("le", "lt") and root_degree(goal.args[0]) == 2 and goal.args[0].args[0].op == "sum"


def _is_enclosed(goal: Term) -> bool:
    """Whether a root or a division stands around a sum or a recursion, where it would spoil an induction."""
    powers = (part for part in subterms(goal) if part.op == "pow" and part.args[1].op == "num")
    return any(inner.op in ("sum", "fix") for power in powers if power.args[1].data < 1 for inner in subterms(power))
