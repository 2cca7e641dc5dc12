"""Proves a comparison through a term between its sides."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice, product
from typing import Final

from lemmacheck.checkers.general import lemmas
from lemmacheck.checkers.general.attempt import Attempt
from lemmacheck.checkers.general.ground import Ground, known
from lemmacheck.checkers.general.patterns import Assignment, matches
from lemmacheck.checkers.general.saturation import saturated
from lemmacheck.checkers.general.schemes import Scheme, of_theorem
from lemmacheck.checkers.general.shapes import COMPARISONS, FOLDS, abstracted, by_powers, closed_parts, gap, solved
from lemmacheck.checkers.general.triggers import completed
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.sequents import Sequent
from lemmacheck.claims.core.signature import INT, fits
from lemmacheck.claims.core.terms import (
    ZERO,
    Term,
    and_,
    between,
    conjuncts,
    disjuncts,
    eq,
    exists,
    le,
    make,
    substitute,
    subterms,
)

_MAX_PROOFS: Final = 2
_MAX_MATCHES: Final = 6


def _via(sequent: Sequent, attempt: Attempt, stronger: Term) -> Theorem | None:
    """Proves a goal from which the sequent's follows by routine."""
    finish = attempt.routinely(sequent.assuming(stronger))
    proof = finish and attempt.prove(sequent.showing(stronger))
    return sequent.by(finish, proof) if finish and proof else None


def _attaining(
    sequent: Sequent, attempt: Attempt, top: Term, prove: Callable[[Sequent, Term], Theorem | None]
) -> Theorem | None:
    """Proves the sequent with a name for an index at which the maximum is attained."""
    low, high, entry = top.args
    index = attempt.prover.variable_for(sequent, INT)
    attained = exists([index], and_(between(low, index, high), eq(entry(index), top)))
    nonempty = attempt.routinely(sequent.showing(le(low, high)))
    if not nonempty or not (proof := prove(sequent.assuming(attained.args[0](index)), index)):
        return None
    chosen = rules.substitution(proof, [index], [make("choice", attained.args[0])])
    return sequent.by(chosen, rules.choice(attained), nonempty, *known("maximum", a=entry, low=low, high=high))


def _at_entry(attempt: Attempt, top: Term, sequent: Sequent, index: Term) -> Theorem | None:
    context, entry = abstracted(sequent.goal, top), top.args[2](index)
    any_entry = Sequent(tuple(h for h in sequent.hypotheses if h is not eq(entry, top)), context(entry))
    proof = attempt.prove(any_entry)
    return proof and sequent.by(proof, rules.congruence(context, entry, top))


def with_maximiser(sequent: Sequent, attempt: Attempt) -> Theorem | None:
    """Where a maximum stands inside a sum, the index that attains it is often the one to treat apart."""
    sums = [part for part in closed_parts(sequent.goal) if part.op == "sum"]
    top = next((part for part in closed_parts(*sums) if part.op == "largest"), None)
    return top and _attaining(sequent, attempt, top, lambda named, _: attempt.banning("with_maximiser").prove(named))


def at_maximum(sequent: Sequent, attempt: Attempt) -> Theorem | None:
    """A maximum that must be small is one of its entries. One that must be large may be any."""
    if sequent.goal.op not in ("le", "lt"):
        return None
    p = gap(sequent.goal)
    maxima = [part for part in closed_parts(sequent.goal) if part.op == "largest" and normal(part) in p.atoms]
    slopes = {top: by_powers(p, normal(top)) for top in maxima}
    for top in (top for top in maxima if all(c < 0 for k, q in slopes[top].items() if k for _, c in q)):
        if proof := _attaining(sequent, attempt, top, partial(_at_entry, attempt, top)):
            return proof
    indices = [v for v in closed_parts(sequent.goal) if v.op == "var" and v.sort == INT]
    for top in (top for top in maxima if all(c > 0 for k, q in slopes[top].items() if k for _, c in q)):
        _, high, entry = top.args
        within = [k for k in indices if k is not high and le(k, high) in sequent.hypotheses]
        goals = (abstracted(sequent.goal, top)(entry(k)) for k in within)
        for goal in attempt.prover.steering.likeliest(sequent, goals, 1):
            if proof := _via(sequent, attempt, goal):
                return proof
    return None


def _settled(ground: Ground, scheme: Scheme, values: Assignment) -> Iterator[Assignment]:
    """Values for the unknowns that the conclusion lacks: from a hypothesis of a guard's shape, or else by guessing."""
    for guard, hypothesis in product(scheme.guards, ground.sequent.hypotheses):
        if not guard.free & scheme.unknowns <= values.keys() and len(guard.free & scheme.unknowns) > 2:
            values = next(matches(guard, hypothesis, scheme.unknowns, values), values)
    return completed(ground, scheme, values)


def backwards(sequent: Sequent, attempt: Attempt) -> Theorem | None:
    """Where the goal is the conclusion of a used claim, its assumptions are what is left to prove."""
    for scheme in (scheme for theorem in attempt.prover.hints.lemmas for scheme in of_theorem(theorem)):
        for found in islice(matches(scheme.conclusion, sequent.goal, scheme.unknowns, {}), _MAX_MATCHES):
            options = {
                substitute(and_(*scheme.guards), v): v for v in _settled(Ground(sequent, attempt), scheme, found)
            }
            for guards in attempt.prover.steering.likeliest(sequent, options, _MAX_PROOFS):
                if proof := attempt.deeper().banning("backwards").sharing(0.5, sequent.showing(guards)):
                    return sequent.by(proof, *scheme.instance(options[guards]))
    return None


def _is_opaque(atom: Term) -> bool:
    return any(part.op in (*FOLDS, "opnorm", "fix") for part in subterms(atom))


def chained(sequent: Sequent, attempt: Attempt) -> Theorem | None:
    """Replaces a sum, a norm or a recursion in the goal by a bound on it, from a lemma or a hypothesis."""
    if sequent.goal.op not in COMPARISONS or attempt.depth < 2:
        return None
    offers = [] if attempt.in_induction else [theorems for theorems, _ in lemmas.candidates(Ground(sequent, attempt))]
    bounds = {part: theorems for theorems in offers for part in conjuncts(disjuncts(theorems[0].formula)[-1])}
    bounds |= {hypothesis: [] for hypothesis in sequent.hypotheses}
    own, goals = gap(sequent.goal).atoms, dict[Term, list[Theorem]]()
    for bound in (bound for bound in bounds if bound.op in COMPARISONS):
        for atom in (atom for atom in gap(bound).atoms if atom in own and _is_opaque(atom)):
            if (value := solved(gap(bound), atom, ZERO)) is not None and fits(value.sort, atom.sort):
                goals[abstracted(normal(sequent.goal), atom)(value)] = bounds[bound]
    for goal in attempt.prover.steering.likeliest(sequent, [g for g in goals if g.op in COMPARISONS], _MAX_PROOFS):
        helped = sequent.assuming(*(theorem.formula for theorem in goals[goal]))
        finish = saturated(helped.assuming(goal), attempt.deeper())
        if finish and (proof := attempt.deeper().banning("chained").prove(sequent.showing(goal))):
            return sequent.by(finish, proof, *goals[goal])
    return None
