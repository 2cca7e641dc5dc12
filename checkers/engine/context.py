"""The context: hypotheses, all that has been worked out under them, and the steps of logic that lead on from them."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, TypeVar

from lemmacheck.checkers import facts
from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.engine.derived import from_one_bound
from lemmacheck.checkers.engine.frames import Rules
from lemmacheck.checkers.engine.notions import kind, meaning, next_quantifier
from lemmacheck.checkers.engine.proofs import Proof, Stuck, assumptions, conclusions, force, instance, later
from lemmacheck.checkers.engine.shapes import has_sign
from lemmacheck.checkers.explaining import Words
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.kernel.evaluation import decide
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.claims.core.signature import REAL, Sort
from lemmacheck.claims.core.terms import (
    FALSE,
    TRUE,
    Operand,
    Term,
    and_,
    conjuncts,
    disjuncts,
    forall,
    implies,
    make,
    not_,
    or_,
    uncurry,
)

if TYPE_CHECKING:
    from lemmacheck.checkers.engine.search import Search

_Value = TypeVar("_Value")
#: A proof, or a formula that has been proved in the context.
Reason: TypeAlias = Proof | Term


class Sign(NamedTuple):
    value: int
    proof: Proof


class Context:
    """A search has one for each set of hypotheses. Its theorems say that the hypotheses imply something.

    Rules reason backwards with `follows` and its kin, which take their premises and put the kernel's work off; or
    forwards with `have` and its kin, which record what they prove, so that a later step cites a formula.
    """

    def __init__(self, search: Search, hypotheses: tuple[Term, ...]) -> None:
        self.search, self.hypotheses, self.assumed = search, hypotheses, frozenset(hypotheses)
        self._memory: dict[Hashable, Any] = {}

    @property
    def budget(self) -> Budget:
        return self.search.frame.budget

    @cached_property
    def variables(self) -> frozenset[Term]:
        return frozenset[Term]().union(*(hypothesis.free for hypothesis in self.hypotheses))

    @cached_property
    def normal_forms(self) -> frozenset[Term]:
        return frozenset(part for hypothesis in self.hypotheses for part in conjuncts(normal(hypothesis)))

    def kept(self, key: Hashable, make: Callable[[], _Value]) -> _Value:
        """What a rule works out once for these hypotheses, such as bounds or rewrites."""
        if key not in self._memory:
            self._memory[key] = make()
        value: _Value = self._memory[key]
        return value

    # Other contexts

    def assuming(self, *formulas: Term) -> Context:
        inner = self.search.context([*self.hypotheses, *formulas])
        if self.search.frame.rules is Rules.FUNCTIONS and inner is not self:
            inner._inherit(self)
        return inner

    def keeping(self, wanted: Callable[[Term], object]) -> Context:
        return self.search.context(filter(wanted, self.hypotheses))

    def connected(self, claim: Term) -> Context:
        """With the hypotheses that share variables with the claim, directly or not."""
        variables, size = set(claim.free), -1
        while size < (size := len(variables)):
            variables.update(*(h.free for h in self.hypotheses if h.free & variables))
        return self.keeping(lambda h: h.free & variables or not h.free)

    # Backwards

    def implying(self, claim: Term) -> Term:
        return implies(and_(*self.hypotheses), claim)

    def by(self, claim: Term, *reasons: Reason) -> Theorem:
        """By logic alone. Raises Rejected if the claim does not follow."""
        theorems = [t for r in reasons for t in (self._proofs(r) if isinstance(r, Term) else [force(r)])]
        formula = self.implying(claim)
        if len(theorems) == 1 and theorems[0].formula is formula:
            return theorems[0]
        return rules.tautology(formula, list(dict.fromkeys(theorems)))

    def follows(self, claim: Term, *premises: Proof) -> Proof:
        return later(self.by, claim, *premises)

    def cite(self, name: str, /, *premises: Proof, **values: Operand) -> Proof:
        """The conclusion of a fact at these values, given proofs of its assumptions."""
        return cache(lambda: self.by(and_(*conclusions(name, **values)), instance(name, **values), *premises))

    def for_all(self, variable: Term, body: Term, *premises: Proof) -> Proof:
        """That the body holds for all values of the variable, from premises that give it for one."""

        def build() -> Theorem:
            universal, theorem = forall([variable], body), self.by(body, *premises)
            if variable not in body.free:
                return theorem
            return self.by(universal, rules.generalisation(theorem, universal, variable))

        return cache(build)

    def for_each(self, universal: Term, variables: Sequence[Term], *premises: Proof) -> Proof:
        """Nested universal quantifiers, from premises that give their body at the variables."""
        if not variables or universal.op != "forall":
            return self.follows(universal, *premises)
        body = universal.args[0](variables[0])
        return self.for_all(variables[0], body, self.for_each(body, variables[1:], *premises))

    def exhibit(self, existential: Term, value: Term, *premises: Proof) -> Proof:
        """`exists x: P(x)`, from premises that give P(value)."""
        return self.follows(existential, later(rules.instance, not_(existential), value), *premises)

    def obtain(self, existential: Term, *premises: Proof) -> tuple[Term, Term, Proof]:
        """A value that the premises say there is, what holds of it, and the proof of that."""
        value = make("choice", existential.args[0])
        holds = existential.args[0](value)
        return value, holds, self.follows(holds, later(rules.choice, existential), *premises)

    # Side conditions

    def attempt(self, claim: Term, effort: int = 0) -> Proof | None:
        """Hands the claim back to the general rules, with half of the budget and the hypotheses that bear on it."""
        self.budget.check()
        if not claim.free and (holds := decide(claim)) is not None:
            return later(rules.evaluation, claim) if holds else None
        if normal(claim) is TRUE or normal(claim) in self.normal_forms:
            return self.follows(claim)
        if normal(claim) is FALSE or not_(normal(claim)) in self.normal_forms:
            return None
        budget = self.budget.share(1 / 2, min(effort, self.budget.effort))
        return from_one_bound(self.hypotheses, claim) or self.connected(claim).search_for(claim, Rules.GENERAL, budget)

    def search_for(self, claim: Term, using: Rules | None = None, budget: Budget | None = None) -> Theorem | None:
        proof = self.search.prove(self, claim, using, budget)
        return proof and force(proof)

    def show(self, claim: Term, effort: int = 1) -> Proof:
        if proof := self.attempt(claim, effort):
            return proof
        raise Stuck("a side condition is not proved")

    def known_sign(self, term: Term) -> Sign | None:
        """If there is none, the term is noted as a doubt, for a rule above that can split on it."""
        for sign in (1, -1, 0):
            if proof := self.attempt(has_sign(term, sign)):
                return Sign(sign, proof)
        self.search.doubts.append(term)
        return None

    def sign(self, term: Term) -> Sign:
        if sign := self.known_sign(term):
            return sign
        raise Stuck("a sign is not known")

    # Forwards

    def variable(self, sort: Sort = REAL) -> Term:
        return self.search.new_variable(sort)

    def point(self, function: Term) -> list[Term]:
        return [self.variable(sort) for sort in uncurry(function.sort)[0]]

    def has(self, formula: Term) -> bool:
        return all(part in self.normal_forms or self.search.proved(self, part) for part in conjuncts(normal(formula)))

    def _proofs(self, proved: Term) -> list[Theorem]:
        parts = (part for part in conjuncts(normal(proved)) if part not in self.normal_forms)
        return [theorem for part in parts if (theorem := self.search.proved(self, part))]

    def have(self, claim: Term, *reasons: Reason, remark: Words = "") -> Theorem:
        theorem = self.by(claim, *reasons)
        theorem = replace(theorem, remark=remark) if remark else theorem
        for part in conjuncts(normal(claim)):
            if remark or not self.search.proved(self, part):
                self.search.record(self, part, theorem)
        return theorem

    def theorem(self, proved: Term) -> Theorem:
        return self.by(proved, proved)

    def prove(self, claim: Term) -> None:
        """By the rules in force. Raises Stuck."""
        if not self.can(claim):
            raise Stuck("a subgoal is not proved")

    def can(self, claim: Term) -> bool:
        if not self.has(claim) and (theorem := self.search_for(claim)):
            self.have(claim, theorem)
        return self.has(claim)

    def apply(self, name: str, /, **values: Operand) -> Term:
        """Proves the assumptions of a fact at the values, and gives its conclusion."""
        if not facts.available(name):
            raise Stuck(f"the lemma {name} is not proved yet")
        values = {key: value for key, value in values.items() if key in facts.statement(name).givens}
        self.prove(assumed := and_(*assumptions(name, **values)))
        self.have(conclusion := and_(*conclusions(name, **values)), instance(name, **values), assumed)
        return and_(*map(self.without_guards, conjuncts(conclusion)))

    def choose(self, existential: Term) -> tuple[Term, Term]:
        """The value that a proved `exists` speaks of, and what holds of it."""
        if existential.op != "exists":
            raise Stuck
        value, holds, proof = self.obtain(existential, *self._proofs(existential))
        self.have(holds, proof)
        self.learn(holds)
        return value, holds

    def take(self, existential: Term, value: Term) -> None:
        self.prove(holds := existential.args[0](value))
        self.have(existential, rules.instance(not_(existential), value), holds)

    def generalise(self, formula: Term, names: Sequence[Term], *premises: Theorem) -> Theorem:
        """The nested `forall`s of a formula, from theorems that give their body at the names."""
        if not names or (universal := next_quantifier(formula)) is None:
            return self.have(formula, *premises)
        inner = self.assuming(*(not_(case) for case in disjuncts(meaning(formula)) if meaning(case) is not universal))
        body = universal.args[0](names[0])
        return self.have(formula, inner.for_all(names[0], body, inner.generalise(body, names[1:], *premises)))

    def specialise(self, proved: Term, *values: Term) -> Term:
        """Puts the values into the nested `forall`s of a formula."""
        formula, instances = proved, []
        for value in values:
            if (universal := next_quantifier(formula)) is None:
                raise Stuck
            instances.append(rules.instance(universal, value))
            guards = [case for case in disjuncts(meaning(formula)) if meaning(case) is not universal]
            formula = or_(*guards, universal.args[0](value))
        if not self.has(formula):
            self.have(formula, proved, *instances)
        return self.without_guards(formula)

    def detach(self, implication: Term) -> Term:
        """The last case of a proved formula, once the others are refuted."""
        *guards, conclusion = disjuncts(implication)
        self.prove(premise := not_(or_(*guards)))
        self.have(conclusion, implication, premise)
        return conclusion

    def without_guards(self, proved: Term) -> Term:
        """The formula less its cases that are known to fail."""
        cases = proved.args if proved.op == "or" else ()
        denials = {case: not_(part) for case in cases for part in conjuncts(case) if self.has(not_(part))}
        if not denials:
            return proved
        self.have(live := or_(*(case for case in cases if case not in denials)), proved, *denials.values())
        return live

    # Forward chaining

    @property
    def known(self) -> dict[Term, None]:
        """What rules look through: the hypotheses and what was `learn`t, with their guards gone where they hold."""
        if self not in self.search.knowledge:
            self.search.knowledge[self] = {}
            self._learn_all(self.hypotheses)
        return self.search.knowledge[self]

    def _inherit(self, outer: Context) -> None:
        self.search.knowledge[self] = outer.known | self.search.knowledge.get(self, {})
        self._learn_all([hypothesis for hypothesis in self.hypotheses if hypothesis not in outer.assumed])

    def _learn_all(self, formulas: Sequence[Term]) -> None:
        for formula in formulas:
            self.learn(formula)
        # What has just been assumed may release an implication, and that one another.
        while released := [known for known in self.about("or") if self.without_guards(known) is not known]:
            for formula in released:
                self.learn(formula)

    @contextmanager
    def tentatively(self) -> Iterator[None]:
        """What is learnt meanwhile is dropped again, so that a wrong turn does not crowd later ones."""
        known = dict(self.known)
        try:
            yield
        finally:
            self.search.knowledge[self] = known

    def learn(self, proved: Term) -> None:
        """Takes it apart, and names whatever it says exists."""
        if (formula := self.without_guards(proved)) is not proved:
            self.known.pop(proved, None)
        if formula.op == "and":
            for part in formula.args:
                self.learn(part)
        elif formula not in self.known and not (formula.op == "or" and any(map(self.has, formula.args))):
            self.known[formula] = None
            if meaning(formula).op == "exists":
                self.choose(meaning(formula))
            elif formula.op == "named" and formula.data == "differentiable":
                self.learn(formula.args[0])

    def about(self, *kinds: str) -> Iterator[Term]:
        return iter([formula for formula in self.known if kind(formula) in kinds])
