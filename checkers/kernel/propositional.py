"""A tableau for formulas in which all but `and`, `or` and negation is opaque."""

from collections.abc import Iterable
from typing import Final

from lemmacheck.claims.core.terms import Term, not_

_MAX_BRANCHES: Final = 50_000


def contradictory(formulas: Iterable[Term]) -> bool:
    """True only if the formulas cannot all hold."""
    branches: list[tuple[list[Term], set[Term], list[Term]]] = [(list(formulas), set(), [])]
    for _ in range(_MAX_BRANCHES):
        if not branches:
            return True
        new, known, disjunctions = branches.pop()
        undecided = _propagate(new, known, disjunctions)
        if undecided is not None:
            if not undecided:
                return False
            case = min(undecided.values(), key=len)[0]
            branches += [([side], set(known), list(undecided)) for side in (not_(case), case)]
    return False


def _propagate(new: list[Term], known: set[Term], disjunctions: list[Term]) -> dict[Term, list[Term]] | None:
    """Adds all that follows without a split. Gives the live cases of each open disjunction, or None on a conflict."""
    while True:
        while new:
            if not_(formula := new.pop()) in known:
                return None
            if formula not in known:
                known.add(formula)
                new += formula.args if formula.op == "and" else ()
                disjunctions += [formula] if formula.op == "or" else ()
        undecided, values = {}, dict[Term, bool | None]()
        for disjunction in disjunctions:
            if not any(_truth(case, known, values) for case in disjunction.args):
                undecided[disjunction] = live = [c for c in disjunction.args if _truth(c, known, values) is None]
                if not live:
                    return None
                new += live if len(live) == 1 else ()
        if not new:
            return undecided
        disjunctions = list(undecided)


def _truth(formula: Term, known: set[Term], values: dict[Term, bool | None]) -> bool | None:
    if formula not in values:
        values[formula] = True if formula in known else False if not_(formula) in known else None
        if values[formula] is None and formula.op in ("and", "or"):
            decisive = formula.op == "or"
            parts = [_truth(part, known, values) for part in formula.args]
            values[formula] = decisive if decisive in parts else None if None in parts else not decisive
    return values[formula]
