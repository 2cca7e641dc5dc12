"""Reasoning under fixed hypotheses. Proofs are put off until needed, so a failed search costs the kernel nothing."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

from lemmacheck.checkers import explaining, facts
from lemmacheck.checkers.budget import Budget, OutOfTime
from lemmacheck.checkers.kernel import Theorem, library, rules
from lemmacheck.checkers.kernel.evaluation import decide
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.sequents import Prover, Sequent, for_all
from lemmacheck.claims.core.signature import REAL, fits
from lemmacheck.claims.core.terms import (
    FALSE,
    ONE,
    TRUE,
    Operand,
    Term,
    and_,
    conjuncts,
    eq,
    fresh,
    lam,
    lt,
    make,
    not_,
    num,
    rebuild,
    substitute,
)

#: Gives a theorem, under the hypotheses of the setting that made it.
Proof = Callable[[], Theorem]


class Stuck(Exception):
    """The method does not settle this."""


class Sign(NamedTuple):
    value: int
    proof: Proof


def has_sign(term: Term, sign: int) -> Term:
    return lt(0, term) if sign > 0 else lt(term, 0) if sign < 0 else eq(term, 0)


def later(rule: Callable[..., Theorem], *arguments: object) -> Proof:
    return cache(lambda: rule(*arguments))


def deferred(make_proof: Callable[[], Proof]) -> Proof:
    """For a proof whose very statement is costly to write."""
    return cache(lambda: make_proof()())


def specialised(proof: Proof, variables: Sequence[Term], values: Sequence[Term]) -> Proof:
    return cache(lambda: rules.substitution(proof(), variables, values))


def remarked(proof: Proof, text: Callable[[], str]) -> Proof:
    return cache(lambda: explaining.remark(proof(), text()))


def replaced(term: Term, old: Term, new: Term) -> Term:
    """The term with a closed part replaced, wherever it stands."""

    @cache
    def visit(part: Term) -> Term:
        return new if part is old else rebuild(part, map(visit, part.args)) if old.free <= part.free else part

    return visit(term)


def rewriting(term: Term, old: Term, new: Term, context: Callable[[Term], Term] = lambda term: term) -> Proof:
    """That if `old` equals `new`, then replacing it in the term does not change `context(term)`."""

    def build() -> Theorem:
        hole = fresh(old.sort if fits(new.sort, old.sort) else REAL)
        return rules.congruence(lam([hole], context(replaced(term, old, hole))), old, new)

    return cache(build)


def law(name: str, *values: Term) -> Proof:
    """An instance of a fact about numbers, whose given names take the values in order."""
    return cache(lambda: facts.instance(name, **dict(zip(library.statement(name).givens, values, strict=True))))


def _bindings(name: str, values: Mapping[str, Operand]) -> dict[Term, Term]:
    givens = library.statement(name).givens
    return {givens[key].variables[0]: v if isinstance(v, Term) else num(v) for key, v in values.items()}


def instance(name: str, /, **values: Operand) -> Proof:
    """That the assumptions of a fact imply its conclusion, at these values."""
    return cache(lambda: facts.instance(name, **values))


def assumptions(name: str, /, **values: Operand) -> tuple[Term, ...]:
    return conjuncts(substitute(library.statement(name).hypothesis, _bindings(name, values)))


def conclusions(name: str, /, **values: Operand) -> tuple[Term, ...]:
    return conjuncts(substitute(library.statement(name).conclusion, _bindings(name, values)))


class Setting:
    """`doubts` collects the numbers whose signs would have helped, for whoever can split into cases."""

    def __init__(self, hypotheses: Iterable[Term], budget: Budget, prover: Prover, doubts: list[Term] | None = None):
        self.hypotheses = tuple(dict.fromkeys(conjuncts(and_(*hypotheses))))
        self.budget, self.prover, self.doubts = budget, prover, [] if doubts is None else doubts
        self._attempts: dict[tuple[Term, int], Proof | None] = {}
        self._outer: Setting | None = None
        #: What methods have worked out under these hypotheses, and may use again.
        self.memory: dict[object, Any] = {}

    def assuming(self, *formulas: Term) -> Setting:
        inner = Setting([*self.hypotheses, *formulas], self.budget, self.prover, self.doubts)
        inner._outer = self
        return inner

    # Logic

    def follows(self, claim: Term, *premises: Proof) -> Proof:
        def build() -> Theorem:
            # The search is over by now, so the deadline does not apply: a proof that is cut short starts again.
            return Sequent(self.hypotheses, claim).by(*(premise() for premise in premises))

        return cache(build)

    def cite(self, name: str, /, *premises: Proof, **values: Operand) -> Proof:
        """The conclusion of a fact at these values, given proofs of its assumptions."""

        def build() -> Theorem:
            return self.follows(and_(*conclusions(name, **values)), instance(name, **values), *premises)()

        return cache(build)

    def for_all(self, variable: Term, body: Term, *premises: Proof) -> Proof:
        """That the body holds for all values of the variable, from premises that give it for one."""

        def build() -> Theorem:
            universal, theorem = make("forall", lam([variable], body)), self.follows(body, *premises)()
            return for_all(theorem, self.hypotheses, universal, variable) if variable in body.free else theorem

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

    # Asking the general prover

    def attempt(self, claim: Term, effort: int = 0) -> Proof | None:
        if (key := (claim, min(effort, self.budget.effort))) not in self._attempts:
            self._attempts[key] = self._attempt(*key)
        return self._attempts[key]

    def _attempt(self, claim: Term, effort: int) -> Proof | None:
        self.budget.check()
        if not claim.free and (holds := decide(claim)) is not None:
            return later(rules.evaluation, claim) if holds else None
        if (simple := normal(claim)) is TRUE or simple in map(normal, self.hypotheses):
            return self.follows(claim)
        if simple is FALSE or not_(simple) in map(normal, self.hypotheses):
            return None
        if proof := self._from_one_bound(claim):
            return proof
        relevant = self._about(claim)
        if self._outer and set(relevant) <= set(self._outer.hypotheses):
            return self._outer.attempt(claim, effort)
        try:
            theorem = self.prover(Sequent(relevant, claim), self.budget.share(1 / 2, effort))
        except OutOfTime:
            return None
        return theorem and (lambda: theorem)

    def _from_one_bound(self, claim: Term) -> Proof | None:
        """Most questions are whether a point of an interval is above or below some number, and need no search."""
        if claim.op in ("and", "or"):
            proofs = [proof for part in claim.args if (proof := self._from_one_bound(part))]
            return (
                self.follows(claim, *proofs) if len(proofs) >= (len(claim.args) if claim.op == "and" else 1) else None
            )
        if claim.op not in ("le", "lt") or (gap := rules.margin(claim)).is_constant:
            return None
        factors, coefficient = next(summand for summand in gap if summand[0])
        for known in (known for known in self.hypotheses if known.op in ("le", "lt")):
            ratio = Fraction(rules.margin(known).coefficients.get(factors, 0)) / coefficient
            if ratio <= 0 or not (room := gap.scaled(ratio) - rules.margin(known)).is_constant:
                continue
            if room.constant > 0 or (room.constant == 0 and (claim.op, known.op) != ("lt", "le")):
                products = [(num(ratio), [0]), (ONE, [1]), (num(room.constant), [])]
                return self.follows(claim, later(rules.combination, [not_(claim), known], products))
        return None

    def _about(self, claim: Term) -> tuple[Term, ...]:
        """The hypotheses that share variables with the claim, directly or not."""
        variables, size = set(claim.free), -1
        while size < (size := len(variables)):
            variables.update(*(h.free for h in self.hypotheses if h.free & variables))
        return tuple(h for h in self.hypotheses if h.free & variables or not h.free)

    def show(self, claim: Term, effort: int = 1) -> Proof:
        if proof := self.attempt(claim, effort):
            return proof
        raise Stuck

    def known_sign(self, term: Term) -> Sign | None:
        for sign in (1, -1, 0):
            if proof := self.attempt(has_sign(term, sign)):
                return Sign(sign, proof)
        self.doubts.append(term)
        return None

    def sign(self, term: Term) -> Sign:
        if sign := self.known_sign(term):
            return sign
        raise Stuck
