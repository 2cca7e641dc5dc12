"""The laws that need a side condition, which the normal form therefore lacks: x/x = 1, exp(log x) = x and the like."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Final, NamedTuple

from lemmacheck.checkers import facts
from lemmacheck.checkers.general.attempt import Attempt, by_index, throughout
from lemmacheck.checkers.general.equations import combined
from lemmacheck.checkers.general.shapes import atoms, comparison_in, gap, is_real_power, is_reciprocal, solved
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.kernel.normal import multiply, normal, polynomial, root_degree
from lemmacheck.checkers.kernel.polynomial import Exponent, Monomial, Polynomial, monomial, monomial_term
from lemmacheck.checkers.sequents import Sequent
from lemmacheck.claims.core.signature import INT, REAL, fits
from lemmacheck.claims.core.terms import (
    ONE,
    Term,
    between,
    eq,
    fresh,
    function,
    lam,
    le,
    log,
    lt,
    make,
    ne,
    not_,
    num,
    rebuild,
)

_MAX_PASSES: Final = 30


class Rewrite(NamedTuple):
    """Under the hypotheses, the theorems show by logic alone that the input equals, or is equivalent to, `result`."""

    result: Term
    theorems: tuple[Theorem, ...] = ()


class Simplifier:
    def __init__(self, attempt: Attempt, hypotheses: tuple[Term, ...]) -> None:
        self.attempt, self._sequent = attempt, Sequent(hypotheses, ONE)
        self._rewrites: dict[Monomial, Rewrite | None] = {}
        self._active: set[Monomial] = set()

    def _holds(self, condition: Term) -> Theorem | None:
        return self.attempt.routinely(self._sequent.showing(condition))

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
                for pattern in _patterns(factors):
                    if rewrite := self._rewrite(pattern):
                        equation = eq(monomial_term(pattern), rewrite.result)
                        cofactor = Polynomial([(monomial([*factors, *((a, -e) for a, e in pattern)]), coefficient)])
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
        return Rewrite(
            result, (self._sequent.showing(eq(term, result)).by(combined(term, result, cofactors), *theorems),)
        )

    def _rewrite(self, pattern: Monomial) -> Rewrite | None:
        if pattern not in self._rewrites and pattern not in self._active:
            self.attempt.budget.check()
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
        if atom.op == "exp" and atom.args[0].op == "log":
            x = atom.args[0].args[0]
            if found := self._by_fact(x, lt(0, x), "exp_of_log", x=x):
                return found
        if found := self._inside(atom):
            return found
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
            case "pow", (x, y) if is_real_power(atom):
                return self._by_fact(make("exp", y * log(x)), lt(0, x), "real_power", x=x, y=y) or self._power(x, y)
            case "log", (x,):
                return self._logarithm(x)
            case "sum" | "prod", _:
                return self._fold(atom)
        return None

    def _inside(self, atom: Term) -> Rewrite | None:
        for position, arg in enumerate(atom.args):
            if arg.sort in (REAL, INT) and (inner := self.number(arg)).theorems:
                hole = fresh(INT if atom.op not in ("pow", "abs", "floor", "exp", "log") and arg.sort == INT else REAL)
                if fits(inner.result.sort, hole.sort):
                    context = lam([hole], rebuild(atom, [*atom.args[:position], hole, *atom.args[position + 1 :]]))
                    return Rewrite(
                        context(inner.result), (*inner.theorems, rules.congruence(context, arg, inner.result))
                    )
        return None

    def _power(self, x: Term, y: Term) -> Rewrite | None:
        """For a base that may be zero."""
        if x.op == "pow":
            base, inner = x.args
            signs = make("and", le(0, base), lt(0, inner), lt(0, y))
            return self._by_fact(base ** (inner * y), signs, "power_of_power", x=base, y=inner, z=y)
        if x.op == "mul":
            first, rest = x.args[0], make("mul", *x.args[1:])
            signs = make("and", le(0, first), le(0, rest), lt(0, y))
            return self._by_fact(first**y * rest**y, signs, "power_of_product", x=first, z=rest, y=y)
        return None

    def _logarithm(self, x: Term) -> Rewrite | None:
        p = polynomial(x)
        if x.op == "pow":
            base, exponent = x.args
            return self._by_fact(exponent * log(base), lt(0, base), "log_of_power", x=base, y=exponent)
        if len(p) == 1 and x.op == "mul" and p.leading > 0:
            first, rest = x.args[0], make("mul", *x.args[1:])
        elif len(p) > 1 and (common := _common_factor(p)) is not ONE:
            first, rest = common, _divided(p, common)
        else:
            return None
        both = make("and", lt(0, first), lt(0, rest))
        return self._by_fact(log(first) + log(rest), both, "log_of_product", x=first, y=rest)

    def _fold(self, atom: Term) -> Rewrite | None:
        low, high, body = atom.args
        if atom.op == "sum" and body.args[0] is ONE:
            return self._by_fact(high - low + 1, le(low - 1, high), "sum_of_ones", low=low, high=high)
        shorter = normal(make(atom.op, low, high - 1, body))
        if high.op == "add" and any(shorter in atoms(hypothesis) for hypothesis in self._sequent.hypotheses):
            peeled = make("add" if atom.op == "sum" else "mul", shorter, body(high))
            if found := self._by_fact(peeled, le(low, high), "last_term", a=body, low=low, high=high):
                return found
        index = fresh(INT)
        entry = polynomial(body(index))
        if atom.op == "sum" and (k := next(_selected(entry, index), None)) and facts.available("single_term"):
            unselected = Polynomial((tuple(f for f in m if _selects(f[0], index) is not k), c) for m, c in entry)
            single = facts.instance("single_term", a=lam([index], unselected.term()), low=low, high=high, k=k)
            return Rewrite(single.formula.args[1], (single,))
        inside = self._sequent.assuming(between(low, index, high))
        if not facts.available("equal_terms"):
            return None
        if (inner := self.attempt.prover.simplifier(self.attempt, inside.hypotheses).number(body(index))).theorems:
            equation, simpler = eq(body(index), inner.result), lam([index], inner.result)
            pointwise = by_index(
                self._sequent, index, low, high, equation, inside.showing(equation).by(*inner.theorems)
            )
            same = facts.instance("equal_terms", a=body, b=simpler, low=low, high=high)
            return Rewrite(make(atom.op, low, high, simpler), (pointwise, same))
        if atom.op == "prod":
            exponential = make("exp", make("sum", low, high, lam([index], log(body(index)))))
            positive = throughout(low, high, lambda i: lt(0, body(i)))
            return self._by_fact(exponential, positive, "product_as_exponential", a=body, low=low, high=high)
        return None


def _patterns(factors: Monomial) -> Iterator[Monomial]:
    """The parts of a monomial that some law may apply to."""
    present = dict(factors)
    for atom, exponent in factors:
        if atom.args:
            yield ((atom, exponent if atom.op == "exp" else 1),)
        if (degree := root_degree(atom)) and exponent >= degree:
            yield ((atom, degree),)
        if is_reciprocal(atom) and atom.args[0] in present:
            yield monomial([(atom, 1), (atom.args[0], 1)])


def _common_factor(p: Polynomial) -> Term:
    lowest: dict[Term, Exponent] = {atom: min(dict(m).get(atom, 0) for m, _ in p) for atom in p.atoms}
    return num(p.content) * monomial_term(monomial(lowest.items()))


def _divided(p: Polynomial, factor: Term) -> Term:
    ((factors, coefficient),) = polynomial(factor)
    return p.free_product(Polynomial([(tuple((a, -e) for a, e in factors), 1 / Fraction(coefficient))])).term()


def _selects(atom: Term, index: Term) -> Term | None:
    """k, for the indicator of `index = k`."""
    if atom.op != "ite" or atom.args[0].op != "eq":
        return None
    k = solved(gap(atom.args[0]), index, num(0))
    return k if k is not None and k.sort == INT else None


def _selected(entry: Polynomial, index: Term) -> Iterator[Term]:
    return (k for atom in entry.atoms if (k := _selects(atom, index)))


def simplification(sequent: Sequent, attempt: Attempt) -> tuple[Sequent, list[Theorem]]:
    """The sequent in simplified form, and the theorems by which that gives the original."""
    simplifier = attempt.prover.simplifier(attempt, sequent.hypotheses)
    goal, *hypotheses = rewrites = [simplifier.formula(f) for f in (sequent.goal, *sequent.hypotheses)]
    theorems = [theorem for rewrite in rewrites for theorem in rewrite.theorems]
    return Sequent((), goal.result).assuming(*(h.result for h in hypotheses)), theorems
