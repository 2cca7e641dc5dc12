"""Gets more out of a sequent's hypotheses."""

from collections.abc import Sequence

from lemmacheck.checkers.general.attempt import Attempt
from lemmacheck.checkers.general.shapes import FOLDS, abstracted, closed_parts, gap, solved
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.kernel.normal import normal, root_degree
from lemmacheck.checkers.sequents import Sequent
from lemmacheck.claims.core.signature import fits
from lemmacheck.claims.core.signs import NONNEGATIVE, signs
from lemmacheck.claims.core.terms import (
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
)


def _without(sequent: Sequent, hypothesis: Term) -> Sequent:
    return Sequent(tuple(other for other in sequent.hypotheses if other is not hypothesis), sequent.goal)


def by_naming(sequent: Sequent, attempt: Attempt, existential: Term) -> Theorem | None:
    """Proves the sequent with a variable for what the hypothesis says exists."""
    predicate = existential.args[0]
    name = attempt.prover.variable_for(sequent, predicate.data)
    if not (proof := attempt.prove(_without(sequent, existential).assuming(predicate(name)))):
        return None
    return sequent.by(rules.substitution(proof, [name], [make("choice", predicate)]), rules.choice(existential))


def _definition(hypothesis: Term) -> tuple[Term, Term] | None:
    """The variable that an equation gives a plain value: a number, or a linear term in other variables."""
    if hypothesis.op != "eq":
        return None
    p = gap(hypothesis)
    if any(atom.op != "var" for atom in p.atoms) or any(len(factors) > 1 for factors, _ in p):
        return None
    for variable in sorted(p.atoms, key=lambda atom: not atom.data.startswith("%")):
        if (value := solved(p, variable, ZERO)) is not None and fits(value.sort, variable.sort):
            return variable, value
    return None


def by_eliminating(sequent: Sequent, attempt: Attempt) -> Theorem | None:
    """Replaces the first variable that a hypothesis defines."""
    for hypothesis in sequent.hypotheses:
        if definition := _definition(hypothesis):
            others, values = _without(sequent, hypothesis), dict([definition])
            replaced = Sequent((), substitute(others.goal, values))
            proof = attempt.prove(replaced.assuming(*(substitute(other, values) for other in others.hypotheses)))
            return proof and sequent.by(proof, rules.congruence(lam([definition[0]], others.formula), *definition))
    return None


def by_substituting(sequent: Sequent, attempt: Attempt) -> Theorem | None:
    """Replaces the sums and products of the goal that hypotheses give in closed form."""
    goal, theorems, rest = sequent.goal, [], sequent
    for hypothesis in (h for h in sequent.hypotheses if h.op == "eq" and h.args[0].op in FOLDS):
        fold, value = hypothesis.args
        if fold in subterms(goal) and not any(part.op in FOLDS for part in subterms(value)):
            theorems.append(rules.congruence(context := abstracted(goal, fold), fold, value))
            goal, rest = context(value), _without(rest, hypothesis)
    proof = attempt.prove(rest.showing(goal)) if theorems else None
    return proof and sequent.by(proof, *theorems)


def radicands(sequent: Sequent) -> list[Theorem]:
    """That a sum of squares under a root is not negative. Once it is multiplied out, nothing shows that any more."""
    roots = [part for part in closed_parts(sequent.formula) if root_degree(part)]
    hidden = [
        x for x, _ in (root.args for root in roots) if signs(x) == NONNEGATIVE and not signs(normal(x)) <= NONNEGATIVE
    ]
    return [rules.sign(x) for x in hidden if x.op == "sum"]


def informed(sequent: Sequent, steps: Sequence[Theorem]) -> Sequent:
    """With the steps of the proof, and with the conclusion of each implication whose premises are hypotheses."""
    known = dict.fromkeys(sequent.hypotheses)
    # Twice, since an implication may come before what unlocks it.
    for formula in [*sequent.hypotheses, *(step.formula for step in steps)] * 2:
        refuted = {plain(not_(hypothesis)) for hypothesis in known}
        live = or_(*(case for case in disjuncts(formula) if plain(case) not in refuted))
        if live is not formula:
            known.pop(formula, None)
        known |= dict.fromkeys(conjuncts(live))
    return Sequent(tuple(known), sequent.goal)
