"""Sends each notion to the method for it."""

from collections.abc import Callable
from contextlib import suppress
from typing import Final

from lemmacheck.checkers.analysis import continuity, escapes, integrals, limits, measure
from lemmacheck.checkers.analysis.integrals import Valued
from lemmacheck.checkers.analysis.notions import is_limit
from lemmacheck.checkers.analysis.setting import Proof, Setting, Stuck
from lemmacheck.claims.signature import BOOL
from lemmacheck.claims.terms import FALSE, TRUE, Term, not_

_Method = Callable[[Setting, Term], Proof]


def _limit(setting: Setting, labelled: Term) -> Proof:
    return (escapes.approaches if labelled.data.startswith("approaches") else limits.holds)(setting, labelled)


_PROVING: Final[dict[str, _Method]] = {
    "measurable": measure.measurable,
    "almost_all": measure.almost_all,
    "integrable": integrals.integrable,
    "limit": _limit,
    "continuous": continuity.continuous,
    "exists": escapes.exhibit,
}
_REFUTING: Final[dict[str, _Method]] = {
    "almost_all": integrals.not_almost_all,
    "integrable": integrals.not_integrable,
    "limit": escapes.fails,
}
_EVALUATING: Final[dict[str, Callable[[Setting, Term], Valued]]] = {"integral": integrals.integral}


def settle(setting: Setting, notion: Term, hoped: bool | None = None) -> Valued:
    """The value of a number or of a proposition. If one truth value is `hoped` for, the other is not tried."""
    kind = "limit" if is_limit(notion) else notion.data if notion.op == "named" else notion.op
    if notion.sort != BOOL:
        if kind not in _EVALUATING:
            raise Stuck
        return _EVALUATING[kind](setting, notion)
    for truth, methods in ((True, _PROVING), (False, _REFUTING)):
        if hoped in (None, truth) and kind in methods:
            with suppress(Stuck):
                claim = notion if truth else not_(notion)
                return Valued(TRUE if truth else FALSE, setting.follows(claim, methods[kind](setting, notion)))
    raise Stuck
