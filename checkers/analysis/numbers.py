"""Floating-point glimpses of closed terms. They only steer."""

import math

from lemmacheck.checkers.kernel import Rejected
from lemmacheck.checkers.kernel.evaluation import enclose
from lemmacheck.claims.core.terms import Term


def approximately(term: Term) -> float:
    """Not a number, if the term has variables or cannot be evaluated."""
    try:
        return math.nan if term.free else float(enclose(term).ball().mid())
    except Rejected:
        return math.nan
