"""Derived rules for equations and comparisons between polynomials."""

from collections.abc import Mapping
from functools import cache

from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.kernel.polynomial import Polynomial
from lemmacheck.claims.core.terms import ONE, Term, absolute, and_, eq, implies, le, lt, make, ne, not_, var

_X, _Y, _Z = var("x"), var("y"), var("z")


@cache
def _trichotomy_of_variable() -> Theorem:
    return rules.combination([le(0, _X), le(_X, 0), ne(_X, 0)], [(ONE, [0, 1]), (ONE, [2])])


def trichotomy(left: Term, right: Term) -> Theorem:
    return rules.substitution(_trichotomy_of_variable(), [_X], [right - left])


def transitive(op: str, x: Term, y: Term, z: Term) -> Theorem:
    """That `x <= y` and `y op z` give `x op z`."""
    links = [le(_X, _Y), make(op, _Y, _Z), not_(make(op, _X, _Z))]
    return rules.substitution(rules.combination(links, [(ONE, [k]) for k in range(3)]), [_X, _Y, _Z], [x, y, z])


def weakened(comparison: Term) -> list[Theorem]:
    """That `x < y`, or `x = y`, gives `x <= y`."""
    if comparison.op not in ("lt", "eq"):
        return []
    law = rules.combination([make(comparison.op, _X, _Y), lt(_Y, _X)], [(ONE, [0]), (ONE, [1])])
    return [rules.substitution(law, [_X, _Y], comparison.args)]


def scaled_order(factor: Term, x: Term, y: Term) -> list[Theorem]:
    """That `x <= y` may be multiplied by a factor that is not negative."""
    law = rules.combination([le(0, _Z), le(_X, _Y), lt(_Z * _Y, _Z * _X)], [(ONE, [0, 1]), (ONE, [2])])
    return [rules.substitution(law, [_X, _Y, _Z], [x, y, factor])]


def squared_order(x: Term, y: Term) -> list[Theorem]:
    """That `abs(x) <= y` gives `x^2 <= y^2`."""
    law = rules.combination([le(0, _X), le(_X, _Y), lt(_Y**2, _X**2)], [(ONE, [1, 1]), (ONE + 1, [0, 1]), (ONE, [2])])
    return [rules.sign(absolute(x)), rules.substitution(law, [_X, _Y], [absolute(x), y])]


def combined(left: Term, right: Term, cofactors: Mapping[Term, Polynomial]) -> Theorem:
    """The equations imply left = right, whose margin is the sum of theirs times the cofactors."""
    equations = list(cofactors)
    excluded = [
        rules.combination(
            [*equations, strict],
            [*((cofactors[e].scaled(sign).term(), [k]) for k, e in enumerate(equations)), (ONE, [len(equations)])],
        )
        for sign, strict in ((-1, lt(left, right)), (1, lt(right, left)))
        if strict.op == "lt"
    ]
    return rules.tautology(implies(and_(*equations), eq(left, right)), [*excluded, trichotomy(left, right)])
