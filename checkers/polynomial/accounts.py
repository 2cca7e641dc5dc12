"""A refutation in words, with its multipliers and squares where they are short."""

from collections import Counter
from collections.abc import Sequence
from typing import Final

from lemmacheck.checkers.notation import describe
from lemmacheck.checkers.polynomial.constraints import Refutation, Summand
from lemmacheck.checkers.polynomial.polynomials import Poly, expanded_term
from lemmacheck.claims.core.terms import Term, add, eq, mul

_MAX_QUOTED_SUMMANDS: Final = 8
_MAX_QUOTED_TEXT: Final = 180


def account(refutation: Refutation, atoms: Sequence[Term]) -> str:
    """Empty for an identity that a reader would not miss: one with no square of a sum, and no product of sums."""
    if isinstance(summands := refutation.account, str):
        return summands
    if all(_sums(summand) < 2 for summand in summands):
        return ""
    # The denied goal is most likely the longest strict inequality that stands by itself.
    plain = [summand for summand in summands if summand.relation == ">" and _sums(summand) < 2]
    if plain and len(summands) <= _MAX_QUOTED_SUMMANDS:
        target = max(plain, key=lambda summand: len(summand.polynomial))
        scale = target.weight.leading_coefficient()
        parts = (_term(summand.times(by=1 / scale), atoms) for summand in summands if summand is not target)
        text = describe(eq(expanded_term(-target.polynomial / scale, atoms), add(*parts)))
        if len(text) <= _MAX_QUOTED_TEXT and "..." not in text:
            return f"{text}, and no term on the right is negative."
    return "It comes down to a sum of squares and of products of the hypotheses."


def _factors(summand: Summand) -> list[Poly]:
    return [*(factor.margin for factor in summand.factors), *([] if summand.root is None else [summand.root] * 2)]


def _sums(summand: Summand) -> int:
    return sum(len(p) > 1 for p in _factors(summand))


def _term(summand: Summand, atoms: Sequence[Term]) -> Term:
    powers = Counter(expanded_term(p, atoms) for p in [summand.weight, *_factors(summand)])
    return mul(*(factor**power for factor, power in powers.items()))
