"""Generalisation: a claim goes back to the general rules with a variable in place of each magnitude."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import cache
from itertools import count

from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.frames import Rules
from lemmacheck.checkers.engine.notions import kind, unknowns
from lemmacheck.checkers.engine.proofs import Proof, Stuck, later
from lemmacheck.checkers.engine.shapes import is_reciprocal, linear_in
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.kernel.normal import normal, polynomial
from lemmacheck.checkers.kernel.polynomial import Monomial
from lemmacheck.checkers.kernel.propositional import contradictory
from lemmacheck.checkers.spaces.magnitudes import NOTIONS, call_in, calls_in, outermost
from lemmacheck.checkers.spaces.quantifiers import Fact
from lemmacheck.claims.core.binders import opened
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import (
    Term,
    add,
    and_,
    conjuncts,
    disjuncts,
    lam,
    mul,
    not_,
    num,
    or_,
    rebuild,
    substitute,
    var,
)

#: The part at the head of a term that is to be hidden, if any: all of it, or a function that it applies.
Hides = Callable[[Term], Term | None]


def magnitude(term: Term) -> Term | None:
    return term if kind(term) in NOTIONS else None


def magnitude_or_call(term: Term) -> Term | None:
    return magnitude(term) or call_in(term)


@cache
def _has(term: Term, hides: Hides) -> bool:
    return bool(hides(term)) or any(_has(part, hides) for part in term.args)


class Hiding:
    """Parts with one normal form get one variable. Under binders it is a function of their variables."""

    def __init__(self, hides: Hides, terms: Iterable[Term]) -> None:
        taken = {variable.data for term in terms for variable in term.free}
        self._hides, self._names = hides, (name for k in count() if (name := f"%h{k}") not in taken)
        self._variables: dict[Term, Term] = {}
        self._done: dict[Term, Term] = {}
        #: What each variable stands for.
        self.values: dict[Term, Term] = {}

    def __call__(self, term: Term, around: tuple[Term, ...] = ()) -> Term:
        if term not in self._done:
            self._done[term] = self._hidden(term, around) if _has(term, self._hides) else term
        return self._done[term]

    def _hidden(self, term: Term, around: tuple[Term, ...]) -> Term:
        if part := self._hides(term):
            bound = [variable for variable in around if variable in part.free]
            if (key := normal(value := lam(bound, part))) not in self._variables:
                self._variables[key] = var(next(self._names), value.sort)
                self.values[self._variables[key]] = value
            indices = () if part is term else term.args[len(part.args) :]
            return self._variables[key](*bound, *(self(index, around) for index in indices))
        if term.op == "lam":
            variable, body = opened(term)
            return lam([variable], self(body, (*around, variable)))
        return rebuild(term, [self(part, around) for part in term.args])

    def shown(self, term: Term) -> Term:
        return substitute(term, self.values)


def is_above(comparison: Term, number: Term) -> bool:
    """Whether `left <= right` seems to ask for an upper bound on the magnitude."""
    hide = Hiding(magnitude, [comparison])
    gap, x = polynomial(hide(comparison.args[1] - comparison.args[0])), hide(number)
    terms = [(atom, c) for factors, c in gap for atom, _ in factors if x in atom.free]
    return any(atom.op == "abs" or (c < 0) != is_reciprocal(atom) for atom, c in terms)


def solved_for(comparison: Term, number: Term) -> Term | None:
    """The bound that `left <= right` puts on a magnitude from above, if it is linear in that."""
    hide = Hiding(magnitude, [comparison])
    (left, right), x = map(hide, comparison.args), hide(number)
    if left is x and x not in right.free:
        return comparison.args[1]
    line = linear_in(polynomial(right - left), x)
    if not line or any(x in part.term().free for part in line) or line[0].leading > 0:
        return None
    return hide.shown(normal(line[1].term() / line[0].scaled(-1).term()))


def _detached(formulas: Iterable[Term]) -> list[Term]:
    """Unit resolution: without the cases that others deny."""
    known = conjuncts(and_(*formulas))
    denied = {not_(formula) for formula in known}
    live = (or_(*(case for case in disjuncts(f) if denied.isdisjoint(conjuncts(case)))) for f in known)
    return list(known) if (fewer := conjuncts(and_(*live))) == known else _detached(fewer)


@cache
def speaks_of_points(formula: Term) -> bool:
    """Whether it says something of an unknown function at all points, or at some."""
    if kind(formula) in NOTIONS or not calls_in(formula):
        return False
    is_binder = formula.op in ("forall", "exists") and formula.args[0].data != INT
    return is_binder or any(map(speaks_of_points, formula.args))


def attempt(
    context: Context, claim: Term, facts: Sequence[Fact] = (), hides: Hides = magnitude, share: float = 0.6
) -> Proof | None:
    """From the hypotheses and the facts. Where calls are hidden too, it is from their instances alone."""
    formulas, proofs = [*context.hypotheses, *(fact.formula for fact in facts)], [fact.proof for fact in facts]
    if contradictory([not_(claim), *formulas]):
        return context.follows(claim, *proofs)
    formulas = [f for f in _detached(formulas) if not (hides(f) and not _is_needed(f, claim, formulas))]
    formulas = [f for f in formulas if hides is magnitude or not speaks_of_points(f)]
    hide = Hiding(hides, [claim, *formulas])
    wanted, formulas = hide(claim), list(map(hide, formulas))
    if hides is not magnitude:
        read = wanted.free.union(*(formula.free for formula in formulas if formula.op != "forall"))
        formulas = [formula for formula in formulas if unknowns(formula) <= read]
    known = context.search.context(formulas)
    if not (theorem := known.connected(wanted).search_for(wanted, Rules.GENERAL, context.budget.share(share))):
        return None
    return context.follows(
        claim, later(rules.substitution, theorem, list(hide.values), [*hide.values.values()]), *proofs
    )


def _is_needed(notion: Term, claim: Term, formulas: Sequence[Term]) -> bool:
    """That something is finite or measurable matters only if it is mentioned elsewhere."""
    return notion.op == "apply" or any(notion in outermost(f) for f in (claim, *formulas) if f is not notion)


def derive(context: Context, claim: Term, facts: Sequence[Fact] = (), hides: Hides = magnitude) -> Fact:
    if proof := attempt(context, claim, facts, hides):
        return Fact(claim, proof)
    raise Stuck("a side condition is not proved")


def cancelled(term: Term) -> Term:
    """A guess: as if nothing that it divides by were 0."""

    def reduced(factors: Monomial) -> Term:
        powers = Counter[Term]()
        for atom, k in factors:
            powers.update({atom.args[0]: -k} if is_reciprocal(atom) else {atom: k})
        return mul(*(atom ** num(Fraction(k)) for atom, k in powers.items()))

    return add(*(c * reduced(factors) for factors, c in polynomial(term)))
