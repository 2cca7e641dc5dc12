"""Views of terms modulo associativity and commutativity."""

from collections.abc import Hashable
from fractions import Fraction
from functools import cache
from typing import Final

from lemmacheck.claims.core.terms import Term, add, mul, num, rebuild

ASSOCIATIVE: Final = frozenset({"add", "mul", "max", "min", "and", "or"})
#: Operators that substitution may fold away, or that nearly every term has.
_COMMON: Final = frozenset({"add", "mul", "num", "bound", "apply", "lam", "le", "lt", "eq", "and", "or", "not"})


def parts(op: str, term: Term) -> tuple[Term, ...]:
    return term.args if term.op == op else (term,)


def split(term: Term) -> tuple[Fraction, tuple[Term, ...]]:
    """The coefficient and the other factors."""
    factors = parts("mul", term)
    return (factors[0].data, factors[1:]) if factors[0].op == "num" else (Fraction(1), factors)


def scaled(term: Term, factor: Fraction | int) -> Term:
    """Summand by summand."""
    return add(*(mul(num(c * factor), *factors) for c, factors in map(split, parts("add", term))))


def is_negative(term: Term) -> bool:
    return split(term)[0] < 0


def complexity(term: Term) -> int:
    """How much there is to read in the coefficients of a sum."""
    return sum(2 * abs(c.numerator) * c.denominator + (c < 0) for c, _ in map(split, parts("add", term)))


@cache
def size(term: Term) -> int:
    """As a tree."""
    return 1 + sum(map(size, term.args))


@cache
def canonical(term: Term) -> Term:
    """Without labels, and with commuting parts sorted."""
    if term.op == "named":
        return canonical(term.args[0])
    args = [canonical(arg) for arg in term.args]
    if term.op in ASSOCIATIVE:
        args = [part for arg in args for part in parts(term.op, arg)]
    return rebuild(term, sorted(args, key=hash) if term.op in ASSOCIATIVE or term.op == "eq" else args)


@cache
def landmarks(term: Term) -> frozenset[Hashable]:
    """Its rarer operators and its labels. A pattern's are among those of any term that it matches."""
    if term.op == "named":
        return frozenset([term.data]).union(*map(landmarks, term.args[1:]))
    is_common = term.op in _COMMON or term.op == "var" or (term.op == "pow" and term.args[1] is num(-1))
    return frozenset([] if is_common else [term.op]).union(*map(landmarks, term.args))
