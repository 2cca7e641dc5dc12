"""A context with a seed in it, and the steps that all proofs about random variables share."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count, islice, product, takewhile
from typing import Final, NamedTuple, TypeVar

from lemmacheck.checkers import facts
from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.derived import rewriting
from lemmacheck.checkers.engine.frames import Rules
from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.matching import Assignment, matches
from lemmacheck.checkers.engine.proofs import (
    Proof,
    Stuck,
    assumptions,
    conclusions,
    force,
    instance,
    require_fact,
    required,
)
from lemmacheck.checkers.engine.registry import applied
from lemmacheck.checkers.engine.schemes import Scheme, of_hypotheses
from lemmacheck.checkers.engine.shapes import leaves
from lemmacheck.checkers.kernel import Theorem, library, rules, structures
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.probability.seeds import NOTIONS, PREFIX, Fold, random_parts, splits, unsplit
from lemmacheck.checkers.rules.guards.deciding import decided
from lemmacheck.claims.core.signature import INT, REAL, Arrow, Sort
from lemmacheck.claims.core.signs import NONNEGATIVE, signs
from lemmacheck.claims.core.terms import (
    ONE,
    TRUE,
    ZERO,
    Operand,
    Term,
    add,
    and_,
    between,
    conjuncts,
    disjuncts,
    eq,
    function,
    implies,
    lam,
    le,
    make,
    maximum,
    substitute,
    subterms,
    var,
)
from lemmacheck.claims.lowering.random_variables import almost_surely, expected, finite_mean
from lemmacheck.claims.lowering.values import select
from lemmacheck.claims.theories.operations import written_out

_SHARE: Final = 0.5
_Result = TypeVar("_Result", bound=tuple[Term, Theorem])


class Known(NamedTuple):
    """A number or a formula, with the proof of what its maker says of it."""

    term: Term
    proof: Theorem


def _is_doubt(hypothesis: Term) -> bool:
    """Whether it only denies that something has an expectation, as the other cases of a disjunction do."""
    return all(leaf.op == "not" and leaf.args[0].op in NOTIONS for leaf in leaves(hypothesis))


@dataclass(frozen=True)
class Space:
    """Terms are written in the seed `u`. If it `integrates`, means of formulas go to the theory of integrals."""

    goal: Goal
    u: Term
    integrates: bool = False

    @staticmethod
    def of(goal: Goal, *others: Term) -> Space:
        taken = goal.variables.union(*(other.free for other in others))
        u = next(v for k in count() if (v := var(f"{PREFIX}{k}")) not in taken)
        return Space(Goal(goal.context.keeping(lambda h: not _is_doubt(h)), goal.claim), u)

    @property
    def context(self) -> Context:
        return self.goal.context

    @property
    def plain(self) -> Goal:
        """Without the hypotheses on probability."""
        return Goal(self.context.keeping(lambda h: not random_parts(h)), self.goal.claim)

    @property
    def as_written(self) -> dict[Term, Term]:
        """The means that have no simpler form, by their normal forms, which might be taken apart in another way."""
        return self.context.search.context().kept(expected, dict)

    def assuming(self, *formulas: Term) -> Space:
        return replace(self, goal=self.goal.assuming(*formulas))

    def variable(self, *others: Term, sort: Sort = INT) -> Term:
        return self.goal.variable(sort, *others)

    # Formulas

    def function(self, term: Term) -> Term:
        return lam([self.u], term)

    def expected(self, term: Term) -> Term:
        return expected(self.function(term))

    def finite(self, term: Term) -> Term:
        return finite_mean(self.function(term))

    def surely(self, formula: Term) -> Term:
        return almost_surely(self.function(formula))

    def has_mean(self, term: Term, value: Term) -> Term:
        return and_(self.finite(term), eq(self.expected(term), value))

    # Proofs

    def holds(self, condition: Term) -> Proof | None:
        """If that is plain to see."""
        return None if random_parts(condition) else decided(self.plain.context, condition)

    def attempt(self, claim: Term, share: float = _SHARE) -> Proof | None:
        from lemmacheck.checkers.probability.entry import closure

        if normal(claim) is TRUE or self.context.normal_forms.issuperset(conjuncts(normal(claim))):
            return self.context.follows(claim)
        if claim.op == "le" and claim.args[0] is ZERO and signs(claim.args[1]) == NONNEGATIVE:
            return rules.sign(claim.args[1])
        if claim.op == "and" and random_parts(claim):
            parts = sorted(claim.args, key=lambda part: bool(random_parts(part)))
            proofs = list(takewhile(bool, (self.attempt(part, share) for part in parts)))
            return self.context.follows(claim, *filter(None, proofs)) if len(proofs) == len(parts) else None
        goal = (self.goal if random_parts(claim) else self.plain).showing(claim)
        if claim.op in NOTIONS[:3]:
            return applied(closure, goal)
        if not random_parts(claim) and ((proof := self.holds(claim)) or not goal.is_plausible()):
            return proof
        general = goal if goal.frame.rules is Rules.GENERAL else goal.using(Rules.GENERAL)
        return general.prove(goal.budget.share(share))

    def need(self, claim: Term, share: float = _SHARE) -> Proof:
        return required(self.attempt(claim, share))

    def cite(self, name: str, /, *proofs: Proof, **values: Operand) -> Theorem:
        """The conclusion of a fact. The proofs give its assumptions on probability, and the others are sought.

        A term stands for its function of the seed, where the fact takes one.
        """
        require_fact(name)
        values = {key: self._as_given(name, key, value) for key, value in values.items()}
        theorems = list(map(force, proofs))
        given = {normal(part) for t in theorems for last in disjuncts(t.formula)[-1:] for part in conjuncts(last)}
        sides = [self.need(c) for c in assumptions(name, **values) if _is_side(c) and normal(c) not in given]
        return self.context.by(and_(*conclusions(name, **values)), instance(name, **values), *theorems, *sides)

    def _as_given(self, name: str, key: str, value: Operand) -> Operand:
        sort = library.statement(name).givens[key].variables[0].sort
        if isinstance(sort, Arrow) and isinstance(value, Term) and not isinstance(value.sort, Arrow):
            return self.function(value)
        return value

    def written_out(self, name: str, /, **values: Operand) -> tuple[tuple[Term, ...], Theorem]:
        """The assumptions of a fact with its literal ranges unrolled, and the instance in that form."""
        require_fact(name)
        general = facts.instance(name, **values)
        theorem = rules.tautology(written_out(general.formula), [general, structures.writing_out(general.formula)])
        return conjuncts(written_out(and_(*assumptions(name, **values)))), theorem

    def side_by_side(self, name: str, terms: Mapping[Term, Term], known: Sequence[Known]) -> Theorem:
        """A fact on independent draws, for a term at each of a few indices and what is known of each."""

        def listed(items: Iterable[Term]) -> Term:
            return function([INT], lambda j: select(j, list(items)))

        f = function([INT, REAL], lambda j, u: select(j, [self.function(term)(u) for term in terms.values()]))
        values = {"k": listed(terms), "a": listed([k.term for k in known]), "f": f, "n": add(*terms)}
        conditions, theorem = self.written_out(name, low=1, high=len(terms), **values)
        proofs = [*(k.proof for k in known), *(self.need(c) for c in conditions if not random_parts(c))]
        conclusion = written_out(and_(*conclusions(name, low=1, high=len(terms), **values)))
        return self.context.by(conclusion, theorem, *proofs)

    def across(self, name: str, index: Term, fold: Fold, value: Term, *proofs: Proof) -> Theorem:
        """The same, for the term of a fold, which has one draw for each index."""
        (low, high, entry), place = fold, lam([index], (splits(fold.entry, self.u) or [index])[0])
        last = high if place(index) is index else make("largest", low, high, place)
        values = {"f": lam([index, self.u], unsplit(entry, self.u)), "a": lam([index], value), "k": place}
        return self.cite(
            name, *proofs, low=low, high=high, n=last if self.holds(le(1, last)) else maximum(last, ONE), **values
        )

    def throughout(self, index: Term, low: Term, high: Term, claim: Term, *proofs: Proof) -> Proof:
        return self.context.for_all(index, implies(between(low, index, high), claim), *proofs)

    def rewritten(self, formula: Term, old: Term, new: Term, *proofs: Proof) -> Theorem:
        """The formula, from the proofs that old is new and that it holds of the new one."""
        return self.context.by(formula, rewriting(formula, old, new), *proofs)

    # Hypotheses

    def schemes(self, *ops: str) -> Iterator[Scheme]:
        random = (h for h in reversed(self.context.hypotheses) if random_parts(h))
        return (scheme for scheme in of_hypotheses(random) if scheme.conclusion.op in ops)

    def granted(self, scheme: Scheme, values: Assignment) -> Known | None:
        """The conclusion of a hypothesis at the values, if its guards plainly hold."""
        if len(values) < len(scheme.unknowns):
            return None
        guards = [g for g in conjuncts(scheme.condition(values)) if g not in self.context.assumed]
        if not all(proofs := [self.holds(guard) for guard in guards]):
            return None
        conclusion = substitute(scheme.conclusion, values)
        return Known(conclusion, self.context.by(conclusion, *filter(None, proofs), *scheme.instance(values)))

    def assumed(self, term: Term, *ops: str) -> Iterator[Known]:
        """The instances of hypotheses that say the formula, or that compare the number with something."""
        for scheme in self.schemes(*ops):
            pattern = scheme.conclusion if scheme.conclusion.op in NOTIONS else scheme.conclusion.args[0]
            if pattern.op == term.op and pattern.free - scheme.unknowns <= term.free:
                for values in at_scales(pattern, term, scheme.unknowns):
                    yield from [known] if (known := self.granted(scheme, values)) else []

    def stated(self, term: Term, op: str) -> Iterator[Known]:
        """What hypotheses say that the term almost surely equals, or is at most."""
        for hypothesis in (h for h in self.context.hypotheses if h.op == "almost_surely"):
            if (said := hypothesis.args[0](self.u)).op == op and normal(said.args[0]) is normal(term):
                yield Known(said.args[1], self.context.by(hypothesis))

    def kept(self, key: Hashable, make: Callable[[], _Result]) -> _Result:
        """Results serve in every context with more hypotheses, and failures in this one.

        But a hypothesis that gives the value of a mean may simplify them.
        """
        key = (
            key,
            self.context.kept(
                "means", lambda: frozenset(s.conclusion for s in self.schemes("eq") if _is_on_means(s.conclusion))
            ),
        )
        found = self.context.search.context().kept((Space, key, self.integrates), list[tuple[Context, _Result]])
        if earlier := next((result for context, result in found if context.assumed <= self.context.assumed), None):
            return earlier
        failed, place = self.context.kept(Space, set[Hashable]), (key, self.integrates, self.goal.budget.effort)
        if place in failed:
            raise Stuck
        self.goal.budget.check()
        failed.add(place)  # This also ends a loop.
        try:
            found.append((self.context, result := make()))
        except Stuck:
            raise
        except BaseException:
            failed.remove(place)
            raise
        return result


def _is_side(condition: Term) -> bool:
    return random_parts(condition).isdisjoint(NOTIONS) and not (
        condition.op in ("eq", "le") and _is_on_means(condition)
    )


def _is_on_means(comparison: Term) -> bool:
    return comparison.args[0].op == "expected"


def at_scales(pattern: Term, term: Term, unknowns: frozenset[Term]) -> Iterator[Assignment]:
    """Matches, also those in which a factor of the pattern is 1, or a summand is 0."""
    numbers = [part for part in subterms(pattern) if part in unknowns and part.sort == REAL][:2]
    choices = product([None, ONE, ZERO], repeat=len(numbers))
    presets = ({x: value for x, value in zip(numbers, choice, strict=True) if value} for choice in choices)
    return (values for preset in presets for values in islice(matches(pattern, term, unknowns, preset), 2))
