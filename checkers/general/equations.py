"""Derived rules for equations between polynomials."""

from collections.abc import Mapping
from functools import cache

from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.kernel.polynomial import Polynomial
from lemmacheck.claims.terms import ONE, Term, and_, eq, implies, le, lt, ne, var


@cache
def _trichotomy_of_variable() -> tuple[Theorem, Term]:
    x = var("x")
    return rules.combination([le(0, x), le(x, 0), ne(x, 0)], [(ONE, [0, 1]), (ONE, [2])]), x


def trichotomy(left: Term, right: Term) -> Theorem:
    theorem, x = _trichotomy_of_variable()
    return rules.substitution(theorem, [x], [right - left])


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
