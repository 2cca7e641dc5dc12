"""Syntactic tests that choose between two exact ways to lower a term. Each says yes only when that is certain."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from typing import Final, TypeAlias

from lemmacheck.claims.core.binders import is_recursive_call, unfold_recursion
from lemmacheck.claims.core.signature import INT, REAL
from lemmacheck.claims.core.signs import NONNEGATIVE, signs
from lemmacheck.claims.core.terms import Term, conjuncts, mul, num

Expansion: TypeAlias = dict[tuple[Term, ...], Fraction]

_PROBES: Final = (num(0), num(1), num(-1))
#: What `fails` may spend on one path: a call costs 1, and a quantifier `_QUANTIFIER`.
_DEPTH: Final = 30
_QUANTIFIER: Final = 10
_MOST_BOUNDS: Final = 3


def expanded(term: Term) -> Expansion:
    """Sums and products multiplied out, so that sizes such as `n + 1 - 1` and `n` can be compared."""
    result: Counter[tuple[Term, ...]] = Counter()
    match term.op, term.args:
        case "num", _:
            result[()] = term.data
        case "add", parts:
            for part in parts:
                result.update(expanded(part))
        case "mul", (first, *rest):
            others = expanded(mul(*rest))
            for left, a in expanded(first).items():
                for right, b in others.items():
                    result.update({tuple(sorted(left + right, key=hash)): a * b})
        case "pow", (base, exponent) if exponent.op == "num" and exponent.sort == INT and 1 < exponent.data <= 8:
            return expanded(base * base ** (exponent - 1))
        case _:
            result[(term,)] = 1
    return {monomial: Fraction(coefficient) for monomial, coefficient in result.items() if coefficient}


def factors(term: Term) -> list[Term]:
    return [factor for part in term.args for factor in factors(part)] if term.op == "mul" else [term]


def slope(term: Term, variable: Term) -> Fraction | None:
    """The variable's coefficient, if the term is linear in it and that is a numeral."""
    match term.op, term.args:
        case _ if term is variable or variable not in term.free:
            return Fraction(term is variable)
        case "add", parts if None not in (slopes := [slope(part, variable) for part in parts]):
            return sum(filter(None, slopes), Fraction(0))
        case "mul", (factor, rest) if factor.op == "num" and (inner := slope(rest, variable)) is not None:
            return Fraction(factor.data) * inner
    return None


def is_nonnegative(term: Term, known: Sequence[Term]) -> bool:
    """Whether taking off the margins of a few known inequalities leaves a sum of non-negative products."""
    bounds = [part for formula in known for part in conjuncts(formula) if part.op in ("le", "lt")]
    margins = [b.args[1] - b.args[0] - (b.op == "lt" and b.args[0].sort == b.args[1].sort == INT) for b in bounds]

    def holds(rest: Term, steps: int) -> bool:
        monomials = expanded(rest)
        bad = next((m for m, c in monomials.items() if c < 0 or not all(atom(part, steps) for part in m)), None)
        if bad is None or not steps:
            return bad is None
        for margin in margins:
            own = expanded(margin) if margin.free & rest.free else {}
            # A margin cancels the offending monomial, or, if that is the constant, some other one.
            shared = [m for m in ([bad] if bad else monomials) if m and own.get(m, 0) * monomials[m] > 0]
            if shared and holds(rest - monomials[shared[0]] / own[shared[0]] * margin, steps - 1):
                return True
        return False

    def atom(part: Term, steps: int) -> bool:
        if signs(part) <= NONNEGATIVE or any(b.args[1] is part and signs(b.args[0]) <= NONNEGATIVE for b in bounds):
            return True
        return part.op in ("floor", "pow") and holds(part.args[0], steps)

    return holds(term, _MOST_BOUNDS)


@cache
def fails(formula: Term, depth: int = _DEPTH) -> bool:
    """Whether the formula folds to false once its universal variables are 0, 1 or -1 and its calls are unfolded."""
    match formula.op, formula.args:
        case "or", parts:
            return all(fails(part, depth) for part in parts)
        case "and", parts:
            return any(fails(part, depth) for part in parts)
        case "forall", (predicate,) if predicate.data in (INT, REAL) and depth >= _QUANTIFIER:
            return any(fails(predicate(probe), depth - _QUANTIFIER) for probe in _PROBES)
        case "apply", (head, *arguments) if is_recursive_call(formula) and arguments[head.data].op == "num":
            return depth > 0 and fails(unfold_recursion(formula), depth - 1)
    return False
