"""What is known under fixed hypotheses, and the steps of logic that lead on from it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from itertools import count

from lemmacheck.checkers import facts
from lemmacheck.checkers.budget import Budget, OutOfTime
from lemmacheck.checkers.functions.reading import has_notion, is_notion, kind, unknowns
from lemmacheck.checkers.kernel import Rejected, Theorem, library, rules
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.sequents import Prover, Sequent, for_all
from lemmacheck.claims.core.signature import REAL, IllSorted, Sort
from lemmacheck.claims.core.terms import (
    TRUE,
    Operand,
    Term,
    and_,
    conjuncts,
    disjuncts,
    make,
    not_,
    num,
    or_,
    substitute,
    uncurry,
    var,
)


class Stuck(Exception):
    """The method does not prove this."""


#: Proves the claim in the context, or raises Stuck.
Method = Callable[["Context", Term], object]


def meaning(formula: Term) -> Term:
    return meaning(formula.args[0]) if formula.op == "named" else formula


def next_quantifier(formula: Term) -> Term | None:
    """The `forall` that a formula comes to after its guards."""
    return next((case for case in map(meaning, reversed(disjuncts(meaning(formula)))) if case.op == "forall"), None)


def _is_implication(claim: Term) -> bool:
    """Whether a disjunction is better taken case by case than handed to arithmetic as a whole."""
    compound = any(case.op in ("forall", "exists", "and") or has_notion(case) for case in claim.args)
    return compound or [bool(unknowns(case)) for case in claim.args] == [False] * (len(claim.args) - 1) + [True]


class Context:
    """Remembers whatever is proved in it, so that a later step cites a formula rather than a theorem.

    `known` is the part of that which searches look through: the hypotheses, and what was `learn`t.
    """

    def __init__(
        self, sequent: Sequent, budget: Budget, prover: Prover, method: Method, lemmas: Sequence[Theorem]
    ) -> None:
        self.budget, self._prover, self._method = budget, prover, method
        self.lemmas = lemmas
        self.hypotheses: tuple[Term, ...] = ()
        self.known: dict[Term, None] = {}
        self._proofs: dict[Term, tuple[Theorem, ...]] = {TRUE: ()}
        self._failed: set[tuple[object, int]] = set()
        self._active: set[object] = set()
        self._taken = set(sequent.goal.free)
        self._assume(sequent.hypotheses)

    def _assume(self, formulas: Sequence[Term]) -> None:
        new = conjuncts(and_(*formulas))
        self.hypotheses = tuple(dict.fromkeys([*self.hypotheses, *new]))
        for formula in new:
            self._taken |= formula.free
            self._record(formula, ())
        for formula in new:
            self.learn(formula)
        # What has just been assumed may release an implication, and that one another.
        while released := [known for known in self.about("or") if self.without_guards(known) is not known]:
            for formula in released:
                self.learn(formula)

    def assuming(self, *formulas: Term) -> Context:
        inner = copy(self)
        inner.known, inner._proofs, inner._failed = dict(self.known), dict(self._proofs), set()
        inner._assume(formulas)
        return inner

    def variable(self, sort: Sort = REAL) -> Term:
        """A new one. Names repeat from one attempt to the next, so that the general prover finds its results again."""
        self._taken.add(new := next(v for k in count() if (v := var(f"%w{k}", sort)) not in self._taken))
        return new

    def point(self, function: Term) -> list[Term]:
        return [self.variable(sort) for sort in uncurry(function.sort)[0]]

    # What is known

    def has(self, formula: Term) -> bool:
        return all(part in self._proofs for part in conjuncts(normal(formula)))

    def reasons(self, *formulas: Term) -> list[Theorem]:
        return [t for formula in formulas for part in conjuncts(normal(formula)) for t in self._proofs.get(part, ())]

    def _record(self, formula: Term, proofs: tuple[Theorem, ...]) -> None:
        for part in conjuncts(normal(formula)):
            self._proofs.setdefault(part, proofs)

    def follows(self, claim: Term, *premises: Theorem | Term) -> Theorem:
        """By logic alone, from theorems and from formulas that are proved."""
        theorems = [t for p in premises for t in ([p] if isinstance(p, Theorem) else self.reasons(p))]
        theorem = Sequent(self.hypotheses, claim).by(*dict.fromkeys(theorems))
        self._record(claim, (theorem,))
        return theorem

    def theorem(self, proved: Term) -> Theorem:
        return self.follows(proved, proved)

    def without_guards(self, proved: Term) -> Term:
        """The formula less its cases that are known to fail."""
        cases = proved.args if proved.op == "or" else ()
        denials = {case: not_(part) for case in cases for part in conjuncts(case) if self.has(not_(part))}
        if not denials:
            return proved
        self.follows(live := or_(*(case for case in cases if case not in denials)), proved, *denials.values())
        return live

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
                self.obtain(meaning(formula))
            elif formula.op == "named" and formula.data == "differentiable":
                self.learn(formula.args[0])

    def about(self, *kinds: str) -> Iterator[Term]:
        return iter([formula for formula in self.known if kind(formula) in kinds])

    # Quantifiers

    def obtain(self, existential: Term) -> tuple[Term, Term]:
        """The value that a proved `exists` speaks of, and what holds of it."""
        if existential.op != "exists":
            raise Stuck
        value = make("choice", existential.args[0])
        self.follows(holds := existential.args[0](value), rules.choice(existential), existential)
        self.learn(holds)
        return value, holds

    def exhibit(self, existential: Term, value: Term, names: Sequence[Term] = ()) -> None:
        self.prove(holds := existential.args[0](value), names)
        self.follows(existential, rules.instance(not_(existential), value), holds)

    def generalise(self, formula: Term, names: Sequence[Term], *premises: Theorem) -> Theorem:
        """The nested `forall`s of a formula, from theorems that give their body at the names."""
        if not names or (universal := next_quantifier(formula)) is None:
            return self.follows(formula, *premises)
        guards = [not_(case) for case in disjuncts(meaning(formula)) if meaning(case) is not universal]
        inner = self.assuming(*guards)
        theorem = inner.generalise(universal.args[0](names[0]), names[1:], *premises)
        return self.follows(formula, for_all(theorem, inner.hypotheses, universal, names[0]))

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
            self.follows(formula, proved, *instances)
        return self.without_guards(formula)

    def detach(self, implication: Term) -> Term:
        """The last case of a proved formula, once the others are refuted."""
        *guards, conclusion = disjuncts(implication)
        self.prove(premise := not_(or_(*guards)))
        self.follows(conclusion, implication, premise)
        return conclusion

    # Proving

    def prove(self, claim: Term, names: Sequence[Term] = ()) -> None:
        """`names` stand for the variables of its leading `forall`s."""
        self.budget.check()
        if self.has(claim):
            return
        if claim.op == "and":
            for part in claim.args:
                self.prove(part, names)
        elif claim.op == "forall":
            name = names[0] if names else self.variable(claim.args[0].data)
            self.prove(body := claim.args[0](name), names[1:])
            self.follows(claim, for_all(self.theorem(body), self.hypotheses, claim, name))
        elif claim.op == "or" and _is_implication(claim):
            self._by_some_case(claim, names)
        else:
            self._by_method(claim, self._method)

    def _by_some_case(self, claim: Term, names: Sequence[Term]) -> None:
        if held := [case for case in claim.args if self.has(case)]:
            self.follows(claim, held[0])
            return
        *others, last = claim.args
        for case in [
            last,
            *(other for other in others if is_notion(other) or (kind(last) == "converges" and other.op == "forall")),
        ]:
            inner = self.assuming(not_(or_(*(other for other in claim.args if other is not case))))
            if inner.can(case, names):
                self.follows(claim, inner.theorem(case))
                return
        raise Stuck

    def _by_method(self, claim: Term, method: Method) -> None:
        key = normal(claim), claim.op == "named" and claim.data
        if key in self._active or (key, len(self.known)) in self._failed:
            raise Stuck
        self._active.add(key)
        try:
            self.first(claim, method)
        except Stuck:
            self._failed.add((key, len(self.known)))
            raise
        finally:
            self._active.remove(key)

    def first(self, claim: Term, *methods: Method) -> None:
        """Tries the methods in turn. One that proposes a step which the kernel rejects has failed."""
        for method in methods:
            with suppress(Stuck, Rejected, IllSorted):
                method(self, claim)
                if self.has(claim):
                    return
        raise Stuck

    def can(self, claim: Term, names: Sequence[Term] = ()) -> bool:
        with suppress(Stuck, Rejected):
            self.prove(claim, names)
        return self.has(claim)

    def cite(self, name: str, /, **values: Operand) -> Term:
        """Proves the assumptions of a fact at the values, and gives its conclusion."""
        if not facts.available(name):
            raise Stuck
        statement = library.statement(name)
        terms = {key: v if isinstance(v, Term) else num(v) for key, v in values.items() if key in statement.givens}
        variables = {statement.givens[key].variables[0]: term for key, term in terms.items()}
        self.prove(assumed := substitute(statement.hypothesis, variables))
        self.follows(conclusion := substitute(statement.conclusion, variables), facts.instance(name, **terms), assumed)
        return and_(*map(self.without_guards, conjuncts(conclusion)))

    def ask(self, sequent: Sequent, share: float) -> Theorem:
        """The general prover's proof, within a share of the time."""
        with suppress(OutOfTime):
            if theorem := self._prover(sequent, self.budget.share(share)):
                return theorem
        self.budget.check()
        raise Stuck
