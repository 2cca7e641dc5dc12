"""Conditional rewriting, as `simp`: the laws that need a side condition, which the normal form therefore lacks."""

from collections.abc import Iterator
from typing import Final, NamedTuple

from lemmacheck.checkers import facts
from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.derived import combined
from lemmacheck.checkers.engine.frames import TRADING, Rules
from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.proofs import force
from lemmacheck.checkers.engine.registry import rule
from lemmacheck.checkers.engine.shapes import (
    atoms,
    cancelled,
    common_factor,
    comparison_in,
    gap,
    is_reciprocal,
    mentions,
    over,
    partial_fractions,
)
from lemmacheck.checkers.engine.views import replacing
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.kernel.normal import multiply, normal, polynomial, root_degree
from lemmacheck.checkers.kernel.polynomial import Monomial, Polynomial, monomial, monomial_term
from lemmacheck.checkers.rules.bound_chain import estimating
from lemmacheck.checkers.rules.guards.entry import scope_of
from lemmacheck.claims.core.signature import INT, REAL, fits
from lemmacheck.claims.core.terms import (
    ONE,
    Term,
    between,
    eq,
    fresh,
    function,
    implies,
    lam,
    le,
    log,
    make,
    ne,
    not_,
    num,
    rebuild,
    substitute,
)

_MAX_PASSES: Final = 30


class Rewrite(NamedTuple):
    """Under the hypotheses, the theorems show by logic alone that the input equals, or is equivalent to, `result`."""

    result: Term
    theorems: tuple[Theorem, ...] = ()


class Simplifier:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._rewrites: dict[Monomial, Rewrite | None] = {}
        self._active: set[Monomial] = set()

    def _holds(self, condition: Term) -> Theorem | None:
        return self._context.search_for(condition, Rules.ROUTINE)

    def formula(self, formula: Term) -> Rewrite:
        """Simplifies each comparison outside the quantifiers."""
        if formula.op in ("and", "or", "not"):
            parts = [self.formula(part) for part in formula.args]
            return Rewrite(rebuild(formula, (p.result for p in parts)), tuple(t for p in parts for t in p.theorems))
        if comparison_in(formula) is None or not (inner := self.number(margin := gap(formula).term())).theorems:
            return Rewrite(formula)
        context = function([REAL], lambda x: make(formula.op, num(0), x))
        return Rewrite(context(inner.result), (*inner.theorems, rules.congruence(context, margin, inner.result)))

    def number(self, term: Term) -> Rewrite:
        p, cofactors, theorems = polynomial(term), dict[Term, Polynomial](), list[Theorem]()
        for _ in range(_MAX_PASSES):
            changes = []
            for factors, coefficient in p:
                for pattern in self._patterns(factors):
                    if rewrite := self._rewrite(pattern):
                        equation = eq(monomial_term(pattern), rewrite.result)
                        cofactor = Polynomial([(over(factors, pattern), coefficient)])
                        theorems += () if equation in cofactors else rewrite.theorems
                        cofactors[equation] = cofactors.get(equation, Polynomial()) + cofactor
                        changes.append(multiply(cofactor, gap(equation)))
                        break
            if not changes:
                break
            p = Polynomial.total([p, *changes])
        if not cofactors:
            return Rewrite(term)
        result = p.term()
        return Rewrite(result, (self._context.by(eq(term, result), combined(term, result, cofactors), *theorems),))

    def _patterns(self, factors: Monomial) -> Iterator[Monomial]:
        """The parts of a monomial that some law may apply to."""
        present = dict(factors)
        for atom, exponent in factors:
            if atom.args:
                yield ((atom, exponent if atom.op == "exp" else 1),)
            if (degree := root_degree(atom)) and exponent >= degree:
                yield ((atom, degree),)
            if is_reciprocal(atom) and atom.args[0] in present:
                yield monomial([(atom, 1), (atom.args[0], 1)])

    def _rewrite(self, pattern: Monomial) -> Rewrite | None:
        if pattern not in self._rewrites and pattern not in self._active:
            self._context.budget.check()
            self._active.add(pattern)
            try:
                single = len(pattern) == 1 and pattern[0][1] == 1
                found = self._atom(pattern[0][0]) if single else self._product(pattern)
            finally:
                self._active.remove(pattern)
            changes = found and normal(eq(monomial_term(pattern), found.result)).op == "eq"
            self._rewrites[pattern] = found if changes else None
        return self._rewrites.get(pattern)

    def _by_fact(self, result: Term, condition: Term, name: str, **values: Term) -> Rewrite | None:
        proof = self._holds(condition) if facts.available(name) else None
        return proof and Rewrite(result, (proof, facts.instance(name, **values)))

    def _product(self, pattern: Monomial) -> Rewrite | None:
        if len(pattern) == 2:
            x = next(atom.args[0] for atom, _ in pattern if is_reciprocal(atom) and (atom.args[0], 1) in pattern)
            return self._by_fact(ONE, ne(x, 0), "reciprocal", x=x)
        ((atom, exponent),) = pattern
        if atom.op != "exp":
            return self._by_fact(atom.args[0], le(0, atom.args[0]), "root", x=atom.args[0], q=num(exponent))
        if not (base := self._atom(atom)):
            return None
        context = function([REAL], lambda x: x**exponent)
        return Rewrite(context(base.result), (*base.theorems, rules.congruence(context, atom, base.result)))

    def _atom(self, atom: Term) -> Rewrite | None:
        return self._inside(atom) or self._by_cases(atom) or self._fold(atom) or self._by_tagged_fact(atom)

    def _by_tagged_fact(self, atom: Term) -> Rewrite | None:
        for scheme, values in self._context.search.facts.instances("rewrite", _factored(atom)):
            if proof := self._holds(scheme.condition(values)):
                return Rewrite(substitute(scheme.conclusion.args[1], values), (proof, *scheme.instance(values)))
        return None

    def _by_cases(self, atom: Term) -> Rewrite | None:
        match atom.op, atom.args:
            case "abs", (x,):
                if proof := self._holds(le(0, x)):
                    return Rewrite(x, (proof, rules.unfolding(atom)))
                proof = self._holds(le(x, 0))
                return proof and Rewrite(-x, (proof, rules.unfolding(make("abs", -x))))
            case "ite", (condition, *_):
                for value, case in ((1, condition), (0, not_(condition))):
                    if proof := self._holds(case):
                        return Rewrite(num(value), (proof, rules.unfolding(atom)))
        return None

    def _inside(self, atom: Term) -> Rewrite | None:
        for position, arg in enumerate(atom.args):
            if arg.sort in (REAL, INT) and (inner := self.number(arg)).theorems:
                hole = fresh(INT if atom.op not in ("pow", "abs", "floor", "exp", "log") and arg.sort == INT else REAL)
                if fits(inner.result.sort, hole.sort):
                    context = lam([hole], replacing(atom, position, hole))
                    return Rewrite(
                        context(inner.result), (*inner.theorems, rules.congruence(context, arg, inner.result))
                    )
        return None

    def _fold(self, atom: Term) -> Rewrite | None:
        if atom.op not in ("sum", "prod") or not atom.args[2].args[0].loose:
            return None
        low, high, body = atom.args
        shorter = normal(make(atom.op, low, high - 1, body))
        if high.op == "add" and any(shorter in atoms(hypothesis) for hypothesis in self._context.hypotheses):
            peeled = make("add" if atom.op == "sum" else "mul", shorter, body(high))
            if found := self._by_fact(peeled, le(low, high), "last_term", a=body, low=low, high=high):
                return found
        is_guarded = mentions(body, "ite")
        if is_guarded and (cut := scope_of(self._context).rewritten(atom)).reasons:
            return Rewrite(cut.result, tuple(map(force, cut.reasons)))
        index = Goal(self._context, eq(atom, 0)).variable(INT)
        inside = self._context.assuming(between(low, index, high))
        if facts.available("equal_terms") and (inner := simplifier_of(inside).number(body(index))).theorems:
            each = implies(between(low, index, high), eq(body(index), inner.result))
            simpler, pointwise = lam([index], inner.result), force(self._context.for_all(index, each, *inner.theorems))
            same = facts.instance("equal_terms", a=body, b=simpler, low=low, high=high)
            return Rewrite(make(atom.op, low, high, simpler), (pointwise, same))
        return None


def simplifier_of(context: Context) -> Simplifier:
    return context.kept(Simplifier, lambda: Simplifier(context))


def _factored(atom: Term) -> Term:
    """A logarithm, with what the terms of its argument share taken out."""
    if atom.op == "log" and len(p := polynomial(atom.args[0])) > 1 and ((shared := common_factor(p)) or p.content != 1):
        return log(num(p.content) * monomial_term(shared) * cancelled(p, shared).scaled(1 / p.content).term())
    return atom


def simplification(goal: Goal) -> tuple[Goal, list[Theorem]]:
    """The goal in simplified form, and the theorems by which that gives the original."""
    claim, *hypotheses = rewrites = [simplifier_of(goal.context).formula(f) for f in (goal.claim, *goal.hypotheses)]
    theorems = [theorem for rewrite in rewrites for theorem in rewrite.theorems]
    return goal.under(h.result for h in hypotheses).showing(claim.result), theorems


def _has_fractions(goal: Goal) -> bool:
    return any(is_reciprocal(atom) and atom.args[0].op == "add" for atom in gap(goal.claim).atoms)


@rule(7.9, on=["eq"], when=_has_fractions, sets=TRADING)
def cancelling_fractions(goal: Goal) -> Iterator[Step]:
    """An identity of partial fractions needs only that its denominators are not 0."""
    if not partial_fractions(gap(goal.claim)):
        denominators = [atom.args[0] for atom in gap(goal.claim).atoms if is_reciprocal(atom)]
        laws = [facts.instance("reciprocal", x=x) for x in denominators]
        identity = goal.alone(goal.claim).assuming(*(eq(x * (1 / x), 1) for x in denominators))
        yield Step([*(goal.side(ne(x, 0)) for x in denominators), identity.using(Rules.ROUTINE)], laws)


# Simplifying takes away the shapes that estimates look for.
@rule(50, sets=TRADING, kind="nearly safe", nests="deeper", bars=[estimating], share=0.85)
def simplifying(goal: Goal) -> Iterator[Step]:
    simpler, theorems = simplification(goal)
    if theorems:
        yield Step([simpler], theorems)
