"""Shows that comparisons between nonlinear terms do not all hold."""

from collections.abc import Sequence
from contextlib import suppress

from lemmacheck.checkers.algebra.constraints import Refutation, Summand
from lemmacheck.checkers.algebra.ladder import refute
from lemmacheck.checkers.algebra.polynomials import Poly, expanded_term
from lemmacheck.checkers.algebra.translation import Translation
from lemmacheck.checkers.budget import Budget, OutOfTime
from lemmacheck.checkers.explaining import describe, remark
from lemmacheck.checkers.kernel import Theorem
from lemmacheck.checkers.solving import QUICK, solve
from lemmacheck.claims.terms import Term, mul

_MAX_QUOTED = 160


def conflict(comparisons: Sequence[Term], budget: Budget, trusting: bool = False) -> Theorem | None:
    """The dear methods get only those comparisons that z3 needs, if it can tell. `trusting` allows a `solver` step."""
    if found := _refuted(comparisons, Budget(0, budget.deadline)):
        return found
    if not budget.effort or (core := _core(comparisons, budget)) is None:
        return None
    if len(core) < len(comparisons):
        with suppress(OutOfTime):
            if found := _refuted(core, budget.share(0.6), trusting):
                return found
    return _refuted(comparisons, budget, trusting)


def _core(comparisons: Sequence[Term], budget: Budget) -> list[Term] | None:
    """None if they can all hold."""
    answer = solve(comparisons, budget, QUICK // 4)
    if answer.status != "unsat":
        return None if answer.status == "sat" else list(comparisons)
    core = [comparisons[position] for position in answer.core]
    for comparison in sorted(core, key=lambda c: -len(c.free)):
        others = [other for other in core if other is not comparison]
        if len(others) < len(core) and (answer := solve(others, budget, QUICK // 10)).status == "unsat":
            core = [others[position] for position in answer.core]
    return core


def _refuted(comparisons: Sequence[Term], budget: Budget, trusting: bool = False) -> Theorem | None:
    translation = Translation(comparisons)
    if (refutation := refute(translation.system, translation.reciprocals, budget, trusting=trusting)) is None:
        return None
    theorem = translation.theorem(refutation)
    return remark(theorem, text) if (text := _account(refutation, translation.atoms)) else theorem


def _account(refutation: Refutation, atoms: Sequence[Term]) -> str:
    """The identity on which the proof ends, unless it is plain: it has no square of a sum, and no product of sums."""
    if isinstance(summands := refutation.account, str):
        return summands

    def sums(summand: Summand) -> int:
        return sum(len(p) > 1 for p in _factors(summand))

    if all(sums(summand) < 2 for summand in summands):
        return ""
    strict = [summand for summand in summands if summand.relation == ">" and sums(summand) < 2]
    target = max(strict, key=lambda summand: len(summand.polynomial), default=summands[0])
    scale = target.weight.leading_coefficient()
    parts = []
    for summand in (summand for summand in summands if summand is not target):
        factors = [summand.weight / scale, *_factors(summand)]
        texts = {str(p): expanded_term(p, atoms) ** factors.count(p) for p in factors}
        parts.append(describe(mul(*texts.values())))
    identity = f"{describe(expanded_term(-target.polynomial / scale, atoms))} = {' + '.join(parts)}"
    if len(identity) > _MAX_QUOTED:
        return f"A sum of {len(parts)} squares and products of hypotheses gives the inequality."
    return f"{identity}, and no term on the right is negative."


def _factors(summand: Summand) -> list[Poly]:
    return [*(factor.margin for factor in summand.factors), *([] if summand.root is None else [summand.root] * 2)]
