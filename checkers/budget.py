"""How hard a search may try."""

import time
from dataclasses import dataclass


class OutOfTime(Exception):
    """Raised by `Budget.check`, and caught by whoever handed out the budget."""


@dataclass(frozen=True)
class Budget:
    """Searches size their work by `effort` (0, 1 or 2), so that a run repeats. The deadline only cuts them short."""

    effort: int
    deadline: float

    @staticmethod
    def of(seconds: float, effort: int = 2) -> "Budget":
        return Budget(effort, time.monotonic() + seconds)

    @property
    def seconds_left(self) -> float:
        return max(self.deadline - time.monotonic(), 0.0)

    def check(self) -> None:
        if time.monotonic() >= self.deadline:
            raise OutOfTime

    def share(self, fraction: float, effort: int | None = None) -> "Budget":
        """A part of the time that is left."""
        return Budget.of(self.seconds_left * fraction, self.effort if effort is None else effort)
