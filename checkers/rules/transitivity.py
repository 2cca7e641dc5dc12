"""Transitivity: proves a comparison through a bound on one of its sums, norms or recursions."""

from collections.abc import Iterator

from lemmacheck.checkers.engine.frames import Rules
from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.registry import rule
from lemmacheck.checkers.engine.shapes import COMPARISONS, FOLDS, gap, mentions, replaced, solved
from lemmacheck.checkers.kernel import Theorem
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.rules.conditions import has_folds, is_norm_bound
from lemmacheck.checkers.rules.saturation.ground import Ground
from lemmacheck.checkers.rules.saturation.lemmas import candidates
from lemmacheck.claims.core.signature import fits
from lemmacheck.claims.core.terms import ZERO, Term, conjuncts, disjuncts


def _is_opaque(atom: Term) -> bool:
    return mentions(atom, *FOLDS, "opnorm", "fix")


@rule(
    80,
    on=COMPARISONS,
    when=lambda goal: goal.frame.depth >= 2,
    sooner={
        34: lambda goal: is_norm_bound(goal) and goal.budget.effort == 1,
        52: lambda goal: goal.frame.in_induction and has_folds(goal),
    },
    tries=2,
    deepens=True,
    nests="never",
)
def through_a_bound(goal: Goal) -> Iterator[Step]:
    """The bound is a hypothesis, or an instance of a lemma."""
    offers = [] if goal.frame.in_induction else [theorems for theorems, _ in candidates(Ground(goal))]
    bounds = {part: theorems for theorems in offers for part in conjuncts(disjuncts(theorems[0].formula)[-1])}
    bounds |= {hypothesis: [] for hypothesis in goal.hypotheses}
    own, claims = gap(goal.claim).atoms, dict[Term, list[Theorem]]()
    for bound in (bound for bound in bounds if bound.op in COMPARISONS):
        for atom in (atom for atom in gap(bound).atoms if atom in own and _is_opaque(atom)):
            if (value := solved(gap(bound), atom, ZERO)) is not None and fits(value.sort, atom.sort):
                claims[replaced(normal(goal.claim), {atom: value})] = bounds[bound]
    for claim, theorems in claims.items():
        if claim.op in COMPARISONS:
            helped = goal.assuming(*(theorem.formula for theorem in theorems), claim)
            yield Step([goal.showing(claim), helped.using(Rules.ALGEBRA)], theorems)
