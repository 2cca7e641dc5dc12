"""A variant that passed the sieve, how it compares with another, and the measures that go into its score."""

from dataclasses import dataclass
from typing import Final, Literal

import numpy as np

from lemmacheck.checkers.numeric.arithmetic import Array
from lemmacheck.claims import syntax
from lemmacheck.claims.core.terms import Term, substitute
from lemmacheck.claims.lowering.statement import Statement
from lemmacheck.claims.syntax import Given
from lemmacheck.counterexamples.repairs.clouds import Cloud
from lemmacheck.counterexamples.repairs.tightness import bounds_of
from lemmacheck.counterexamples.repairs.variants import Variant

#: A variable that had this many values keeps as many.
VARIETY: Final = 3
_TIED: Final = 1e-9

#: Why it may be true: it holds at many points where the original is seen to fail, or only at the witness.
Evidence = Literal["measured", "witness", "none"]


@dataclass(frozen=True)
class Survivor:
    """`score` is the variant's cost, plus its slack and the share of the inputs that it gives up. Lower is better."""

    variant: Variant
    statement: Statement
    score: float
    #: Whether some input is known to meet its hypotheses.
    is_inhabited: bool
    evidence: Evidence
    #: At the points of the original: whether it allows them, and the margin of its conclusion.
    allowed: Array
    margins: Array

    def covers(self, other: "Survivor") -> bool:
        """Whether it seems to say all that the other does."""
        if self.variant.changes[-1].old is other.variant.changes[-1].old is not None:
            return True
        own, theirs = self.statement, other.statement
        if own.hypothesis is not theirs.hypothesis and own.conclusion is not theirs.conclusion:
            return False
        is_as_tight = self.allowed & (self.margins <= other.margins + _TIED)
        return bool(self.margins[other.allowed].any() and is_as_tight[other.allowed].all())

    def is_sharper_than(self, other: "Survivor") -> bool:
        """Whether it has the same hypotheses, and a bound that is nowhere looser and somewhere tighter."""
        if (
            self.statement.hypothesis is not other.statement.hypothesis
            or self.evidence != "measured"
            or self.variant.is_fitted
        ):
            return False
        gains = (other.margins - self.margins)[self.allowed & (self.margins != 0) & (other.margins != 0)]
        return bool(len(gains) and gains.min() >= -_TIED and (gains > 0.01).mean() > 0.05)

    def repeats(self, other: "Survivor") -> bool:
        """Whether the two seem to be one inequality, written in two ways."""
        old = self.variant.changes[-1].old
        if old is None or isinstance(old, Given) or not bounds_of(self.statement.conclusion):
            return False
        if self.allowed.sum() <= 50 or variety_of(self.margins) <= VARIETY:
            return False
        return bool((self.allowed == other.allowed).all() and (abs(self.margins - other.margins) > _TIED).mean() < 0.01)


def is_symmetric(statement: Statement, one: Term, other: Term, cloud: Cloud) -> bool:
    """Whether two variables can change places."""
    formulas = (statement.hypothesis, statement.conclusion)
    return all(np.allclose(cloud.margins(f), cloud.margins(substitute(f, {one: other, other: one}))) for f in formulas)


def share_lost(variant: Variant, is_kept: Array) -> float:
    """The share of some inputs that a variant gives up."""
    if len(is_kept) < 10 or variant.is_borrowed:
        return 0.0
    # Many points lie right on a threshold, so they overstate what is lost by moving it.
    is_moved = not variant.is_dodge and all(isinstance(change.old, syntax.Expr) for change in variant.changes)
    return float(1 - is_kept.mean()) / (4 if is_moved else 1)


def variety_of(values: Array) -> int:
    return len(np.unique(values[np.isfinite(values)].round(9)))


def is_idle(statement: Statement, cloud: Cloud) -> bool:
    """Whether a bound that varies is nowhere better than the best constant, as `1 / eps` is for a probability."""
    points = cloud.points[:, cloud.margins(statement.hypothesis) > 0]
    for bound in bounds_of(statement.conclusion) if points.shape[1] > 30 else ():
        if bound.op in ("le", "lt"):
            small, large = (values[np.isfinite(values)] for values in (cloud.values(s, points) for s in bound.args))
            if len(small) and len(large) and min(np.ptp(small), np.ptp(large)) > _TIED and small.max() <= large.min():
                return True
    return False
