"""Finds a constant C with `a <= C * b`, by comparing the exponents of the two sides."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import permutations
from typing import Final, NamedTuple

from lemmacheck.checkers.engine.frames import Rules
from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.proofs import Proof, Stuck, force, later, law
from lemmacheck.checkers.engine.shapes import replaced
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.rates.exponents import Exponents
from lemmacheck.claims.core.signature import INT, REAL
from lemmacheck.claims.core.terms import (
    ONE,
    TRUE,
    Term,
    absolute,
    add,
    and_,
    between,
    exp,
    fresh,
    implies,
    le,
    log,
    lt,
    mul,
    not_,
    num,
    substitute,
    subterms,
)

_ARITHMETIC: Final = ("add", "mul", "pow", "abs", "max", "min", "floor", "le", "lt", "eq", "not", "and", "or")


class Found(NamedTuple):
    """The constant is evidently positive."""

    constant: Term
    proof: Theorem


def constant_for(goal: Goal, small: Term, large: Term, allowed: frozenset[Term]) -> Found | None:
    """Under the goal's hypotheses, in the allowed variables alone."""

    def is_fixed(term: Term) -> bool:
        return term.free <= allowed

    budget, is_positive = goal.budget, goal.is_plausible(lt(0, large)) and goal.context.attempt(lt(0, large))
    found = (_by_exponents if is_positive else _where_positive)(goal, small, large, is_fixed)
    for constant in () if found else _plain_guesses(goal, le(small, large), is_fixed):
        claim = le(small, constant * large)
        if goal.is_likely(claim) and (proof := goal.showing(claim).prove(budget.share(0.5))):
            return Found(constant, proof)
    return found


def _where_positive(goal: Goal, small: Term, large: Term, is_fixed: Callable[[Term], bool]) -> Found | None:
    """Where the bound vanishes, so must the term."""
    is_positive = lt(0, large)
    elsewhere = goal.assuming(not_(is_positive)).context.attempt(and_(le(small, 0), le(0, large)))
    if not elsewhere or not (found := _by_exponents(goal.assuming(is_positive), small, large, is_fixed)):
        return None
    reasons = law("constant_at_zero", small, large, found.constant), later(rules.sign, found.constant)
    return found._replace(proof=goal.context.by(le(small, found.constant * large), found.proof, elsewhere, *reasons))


def _plain_guesses(goal: Goal, claim: Term, is_fixed: Callable[[Term], bool]) -> Iterator[Term]:
    factors = [1 + absolute(part) for part in _fixed_parts([claim, *goal.hypotheses], is_fixed) if part.free]
    yield from dict.fromkeys([ONE, mul(*factors), num(100) * mul(*factors) ** 2])


def _fixed_parts(terms: Sequence[Term], is_fixed: Callable[[Term], bool]) -> list[Term]:
    """The largest ones that are numbers."""
    found: dict[Term, None] = {}
    for term in terms:
        if term.sort in (INT, REAL) and not term.loose and is_fixed(term):
            found[term] = None
        else:
            found |= dict.fromkeys(_fixed_parts(term.args, is_fixed))
    return list(found)


def _atoms(term: Term) -> Iterator[Term]:
    """The parts that arithmetic takes as variables."""
    if term.op in _ARITHMETIC and (term.op != "pow" or term.args[1].op == "num"):
        yield from (atom for part in term.args for atom in _atoms(part))
    elif term.op != "num":
        yield term


def _by_exponents(goal: Goal, small: Term, large: Term, is_fixed: Callable[[Term], bool]) -> Found | None:
    exponents = Exponents(goal, is_fixed)
    if not (high := exponents.above(small)) or not (low := exponents.below(large)):
        return None
    excess = high.value - low.value
    for atom in _atoms(excess):
        if atom.op == "log" and atom.args[0] not in exponents.leaves:
            exponents.relate(atom)
    for degree, with_logarithms in ((1, False), (1, True), (2, False), (2, True)):
        try:
            slack, bounded = _Slack(goal, exponents, excess, is_fixed).found(degree, with_logarithms)
        except Stuck:
            continue
        reason = law("constant_from_exponents", small, large, high.value, low.value, slack)
        return Found(exp(slack), goal.context.by(le(small, exp(slack) * large), reason, high.proof, low.proof, bounded))
    return None


class _Slack:
    """A bound on the excess of one exponent over another: a large multiple of a power of a bound on all constants."""

    def __init__(self, goal: Goal, exponents: Exponents, excess: Term, is_fixed: Callable[[Term], bool]) -> None:
        self._goal, self._exponents, self._excess, self._is_fixed = goal, exponents, excess, is_fixed
        self._facts = {fact: proof for fact, proof in exponents.facts.items() if fact is not TRUE}
        self._atoms = set(_atoms(excess)).union(*map(_atoms, self._facts))
        #: The leaves that also stand in an exponent, as log(n) does, or the L of 2^L.
        self._twice = [x for x in exponents.leaves if not is_fixed(x) and self._atoms.issuperset(_atoms(x))]
        for hypothesis in goal.hypotheses:
            if self._atoms.issuperset(_atoms(hypothesis)):
                self._facts.setdefault(hypothesis, goal.context.follows(hypothesis))

    def found(self, degree: int, with_logarithms: bool) -> tuple[Term, Proof]:
        """Raises Stuck."""
        fixed = _fixed_parts([self._excess, *self._exponents.facts], self._is_fixed)
        powers = [part for part in fixed if part.free and part.op != "log"]
        if (with_logarithms and not self._twice) or (degree > 1 and not powers):
            raise Stuck
        constants = [part for part in fixed if part.free]
        constants += [1 / power for power in powers if with_logarithms and degree > 1]
        size = fresh() if constants else ONE
        numerals = {abs(part.data) for part in subterms(self._excess, *self._facts) if part.op == "num" and part.data}
        room = num(8 * math.ceil(sum(numerals) + sum(1 / x for x in numerals) + 1) ** 2)
        slack = room * size ** (degree + bool(powers))
        facts = dict(self._facts)
        if with_logarithms:
            factor = room * size ** (degree * bool(powers) or 1)
            facts |= self._of_logarithms(factor)
            slack = room * factor * size ** bool(powers)
        bounded = and_(le(1, size), *(between(-size, part, size) for part in constants))
        proof = self._in_variables([*facts, bounded], le(self._excess, slack))
        value = {size: add(ONE, *map(absolute, constants))} if constants else {}
        names = {part: fresh() for part in constants}
        is_bounded = self._goal.alone(replaced(substitute(bounded, value), names)).using(Rules.ROUTINE)
        if not (general := is_bounded.prove()):
            raise Stuck
        at_size = self._goal.context.by(implies(bounded, le(self._excess, slack)), proof, *facts.values())
        reasons = [
            rules.substitution(at_size, list(value), list(value.values())),
            rules.substitution(general, list(names.values()), list(names)),
        ]
        return substitute(slack, value), self._goal.context.by(substitute(le(self._excess, slack), value), *reasons)

    def _of_logarithms(self, factor: Term) -> dict[Term, Proof]:
        """How such a leaf compares with its own logarithm, and with the others'."""
        context, positive = self._goal.context, self._exponents.leaves
        facts = {}
        for x in self._twice:
            fact = implies(lt(0, factor), le(factor * log(x), x + factor**2))
            facts[fact] = context.follows(fact, law("logarithm_absorbed", x, factor), positive[x])
            facts[lt(0, x)] = positive[x]
        for x, y in permutations([ONE, *self._twice], 2):
            fact = implies(and_(lt(0, factor), le(x, factor * y)), le(log(x), factor + log(y)))
            signs = [positive[z] for z in (x, y) if z is not ONE]
            facts[fact] = context.follows(fact, law("logarithms_compared", x, y, factor), *signs)
        return facts

    def _in_variables(self, facts: Sequence[Term], claim: Term) -> Theorem:
        """With all but arithmetic hidden, the goal is one for z3. Logarithms of numerals keep their values."""
        atoms = dict.fromkeys(atom for formula in (claim, *facts) for atom in _atoms(formula))
        names = {atom: fresh(atom.sort) for atom in atoms if (atom.op != "var" and atom.free) or atom.op == "choice"}
        goal = self._goal.under(replaced(fact, names) for fact in facts).showing(replaced(claim, names))
        if not goal.is_likely() or not (proof := goal.using(Rules.ROUTINE).prove(goal.budget.share(0.5))):
            raise Stuck
        return rules.substitution(force(proof), list(names.values()), list(names))
