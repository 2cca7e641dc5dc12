"""The signs that a term can take, read off its shape. This settles routine conditions without a solver."""

from collections.abc import Callable, Iterable
from functools import cache, reduce
from typing import Final

from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import TRUE, Term, le, lt, ne

Signs = frozenset[int]
POSITIVE: Final[Signs] = frozenset({1})
NONNEGATIVE: Final[Signs] = frozenset({0, 1})
ANY: Final[Signs] = frozenset({-1, 0, 1})


def _pairwise(parts: Iterable[Term], combine: Callable[[int, int], Iterable[int]]) -> Signs:
    return reduce(lambda s, t: frozenset(c for a in s for b in t for c in combine(a, b)), map(signs, parts))


def _power_signs(base: Signs, exponent: Term) -> Signs:
    if base == POSITIVE:
        return POSITIVE
    if exponent.op != "num":
        return NONNEGATIVE if base <= NONNEGATIVE else ANY
    if exponent.sort != INT:
        return NONNEGATIVE
    return base if exponent.data % 2 else frozenset(map(abs, base))


@cache
def signs(term: Term) -> Signs:
    """A set that holds the sign of every value of the term."""
    match term.op, term.args:
        case "num", _:
            return frozenset({(term.data > 0) - (term.data < 0)})
        case "pi" | "exp", _:
            return POSITIVE
        case "opnorm" | "rank", _:
            return NONNEGATIVE
        case "add", parts:
            return _pairwise(parts, lambda a, b: ANY if a * b < 0 else [a or b])
        case "mul", parts:
            return _pairwise(parts, lambda a, b: [a * b])
        case "max", parts:
            return _pairwise(parts, lambda a, b: [max(a, b)])
        case "min", parts:
            return _pairwise(parts, lambda a, b: [min(a, b)])
        case "pow", (base, exponent):
            return _power_signs(signs(base), exponent)
        case "abs", (x,):
            return frozenset(map(abs, signs(x)))
        case "atan" | "erf" | "named", (x, *_):
            return signs(x)
        case "floor", (x,):
            return signs(x) | {0}
        case "log", (x,) if x.op == "num" and x.data > 0:
            return signs(x - 1)
        case "ite", (_, then, otherwise):
            return signs(then) | signs(otherwise)
        case "sum" | "prod" | "largest", (_, _, body) if body.op == "lam" and signs(body.args[0]) <= NONNEGATIVE:
            return POSITIVE if term.op == "prod" and signs(body.args[0]) == POSITIVE else NONNEGATIVE
    return ANY


def positive(term: Term) -> Term:
    return TRUE if signs(term) == POSITIVE else lt(0, term)


def nonnegative(term: Term) -> Term:
    return TRUE if signs(term) <= NONNEGATIVE else le(0, term)


def nonzero(term: Term) -> Term:
    return TRUE if 0 not in signs(term) else ne(term, 0)
