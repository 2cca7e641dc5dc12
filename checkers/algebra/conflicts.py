"""Shows that comparisons between nonlinear terms do not all hold."""

from collections.abc import Sequence

from lemmacheck.checkers.algebra.ladder import refute
from lemmacheck.checkers.algebra.translation import Translation
from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.kernel import Theorem
from lemmacheck.claims.terms import Term


def conflict(comparisons: Sequence[Term], budget: Budget) -> Theorem | None:
    translation = Translation(comparisons)
    refutation = refute(translation.system, budget)
    return refutation and translation.theorem(refutation)
