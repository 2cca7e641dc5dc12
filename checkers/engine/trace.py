"""The record of a search: each goal, the rules that were tried on it, and why they failed."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Final

from lemmacheck.checkers.engine.frames import Rules
from lemmacheck.checkers.engine.registry import Rule
from lemmacheck.checkers.engine.shapes import size
from lemmacheck.claims.core.terms import Term

_MAX_LINES: Final = 400


@dataclass(slots=True)
class Trial:
    rule: Rule
    goals: list[Node] = field(default_factory=list)
    outcome: str = ""


@dataclass(slots=True)
class Node:
    claim: Term
    rules: Rules
    trials: list[Trial] = field(default_factory=list)
    proved: bool = False
    _open: list[Trial] = field(default_factory=list)
    _root: Node | None = None

    def child(self, claim: Term, rules: Rules) -> Node:
        """Routine side conditions are legion, and are left out."""
        node = Node(claim, rules)
        if not self._open:
            self._root = self._root or node
        elif rules is not Rules.ROUTINE:
            self._open[-1].goals.append(node)
        return node

    def begin(self, rule: Rule) -> None:
        self._open.append(Trial(rule))

    def end(self, outcome: str) -> None:
        trial = self._open.pop()
        if outcome or trial.goals:
            trial.outcome = outcome or "it found no proof"
            self.trials.append(trial)

    def left(self) -> Term | None:
        """The smallest claim that stays open, among those that the statement comes down to."""
        return self._root._left() if self._root else None

    def _left(self) -> Term | None:
        if self.proved:
            return None
        below = []
        for trial in (trial for trial in self.trials if trial.rule.explains):
            found = next(filter(None, (goal._left() for goal in trial.goals)), None)
            if found and trial.rule.is_logic:
                return found
            below += [found] if found and found.args else []
        return min([self.claim, *below], key=size)

    def lines(self, describe: Callable[[Term], str]) -> list[str]:
        """The tree, down to the greatest depth at which it is still short enough to read."""
        found: list[tuple[int, Node | Trial]] = []
        for depth in range(1, _MAX_LINES) if self._root else ():
            deeper = list(islice(self._root._rows(0, depth), _MAX_LINES + 1)) if self._root else []
            if len(deeper) == len(found) or (found and len(deeper) > _MAX_LINES):
                break
            found = deeper
        return [f"{'  ' * indent}{_text(row, describe)}" for indent, row in found]

    def _rows(self, indent: int, depth: int) -> Iterator[tuple[int, Node | Trial]]:
        yield indent, self
        for trial in self.trials[-1:] if self.proved else self.trials:
            yield indent + 1, trial
            for goal in trial.goals if depth > 1 else ():
                if goal.proved or not self.proved:
                    yield from goal._rows(indent + 2, depth - 1)


def _text(row: Node | Trial, describe: Callable[[Term], str]) -> str:
    if isinstance(row, Trial):
        return f"by {row.rule.name}" if row.outcome == "proved" else f"not by {row.rule.name}: {row.outcome}"
    return f"{'proved' if row.proved else 'open'}: {describe(row.claim)}"
