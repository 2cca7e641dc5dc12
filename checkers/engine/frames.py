"""Where a goal stands in the search: which rules are in force, and how far they may go."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, replace
from enum import Flag, auto
from typing import TYPE_CHECKING, Final

from lemmacheck.checkers.budget import Budget

if TYPE_CHECKING:
    from lemmacheck.checkers.engine.registry import Rule


class Rules(Flag):
    """Rule sets, as in Aesop. A goal is searched with one of them, and a rule may belong to several."""

    #: For side conditions: signs, and a few rounds of z3.
    ROUTINE = auto()
    #: For what is left once a guess has done the real work.
    ALGEBRA = auto()
    GENERAL = auto()
    #: For an inequality in real variables alone.
    ELEMENTARY = auto()
    #: For a notion of analysis, such as a limit or integrability, of a function that is written out.
    FORMULAS = auto()
    #: For claims about functions of which only some properties are known.
    FUNCTIONS = auto()


#: The sets that trade goals of any shape, and count their depth.
LOGICAL: Final = Rules.ROUTINE | Rules.ALGEBRA | Rules.GENERAL
#: Those in which a goal may be traded for one that is not routine.
TRADING: Final = Rules.ALGEBRA | Rules.GENERAL
_LEAST_DEPTH: Final = 2


@dataclass(frozen=True)
class Frame:
    """`depth` is how many more times a goal may be traded for a guessed one, and `barred` rules are at work above.

    An `outermost` goal comes from the claim by logic alone.
    """

    budget: Budget
    rules: Rules
    depth: int
    barred: frozenset[Rule] = frozenset()
    outermost: bool = True
    in_induction: bool = False

    @staticmethod
    def first(budget: Budget, rules: Rules) -> Frame:
        """Iterative deepening: each effort allows one more trade."""
        return Frame(budget, rules, 0 if rules is Rules.ROUTINE else budget.effort + _LEAST_DEPTH)

    @property
    def strength(self) -> Hashable:
        """Searches of equal strength fail on the same goals."""
        if self.rules is Rules.ROUTINE:
            return self.rules
        return self.rules, self.depth, self.budget.effort, self.barred, self.outermost, self.in_induction

    def deeper(self) -> Frame:
        barred = frozenset(rule for rule in self.barred if rule.nests != "deeper")
        if self.depth > 1:
            return replace(self, depth=self.depth - 1, barred=barred)
        return replace(self, rules=Rules.ROUTINE, depth=0, barred=barred)

    def using(self, rules: Rules) -> Frame:
        if rules is Rules.ROUTINE:
            return replace(self, rules=rules, depth=0)
        if rules is Rules.ALGEBRA:
            return replace(self.deeper(), rules=rules, depth=1)
        if rules is Rules.GENERAL and self.rules is not rules:
            # A theory's side condition is a new problem. Only the way back into that theory stays barred.
            depth = max(min(self.depth, self.budget.effort + _LEAST_DEPTH), _LEAST_DEPTH)
            return Frame(self.budget, rules, depth, frozenset(r for r in self.barred if r.is_theory), outermost=False)
        return replace(self, rules=rules)
