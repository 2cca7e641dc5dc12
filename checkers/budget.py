"""How hard a search may try. Work is counted, and the wall clock only ends a job."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, replace
from typing import Final

from lemmacheck.checkers import work

_GRACE: Final = 0.2
_paused = 0.0
#: How to stop the clock of whatever supervises this process.
OUTER_CLOCKS: Final[dict[str, Callable[[], AbstractContextManager[None]]]] = {}


class OutOfTime(Exception):
    """Raised by `Budget.check`, and caught by whoever handed out the budget."""


def _now() -> float:
    return time.monotonic() - _paused


@contextmanager
def paused() -> Iterator[None]:
    """Stops both clocks for every budget, and the `OUTER_CLOCKS`."""
    global _paused
    started = time.monotonic()
    try:
        with work.uncounted(), ExitStack() as stack:
            for pause in OUTER_CLOCKS.values():
                stack.enter_context(pause())
            yield
    finally:
        _paused += time.monotonic() - started


@dataclass(frozen=True)
class Budget:
    """Searches size their work by `effort` (0, 1 or 2), and stop when the work clock reads `limit`.

    Its seconds are those of `work.done`, so every share of a budget buys the same search on any machine.
    """

    effort: int
    limit: float
    deadline: float = math.inf

    @staticmethod
    def of(seconds: float, effort: int = 2) -> "Budget":
        return Budget(effort, work.done() + seconds)

    @staticmethod
    def timed(seconds: float) -> "Budget":
        """For a whole job, which must also end within that much wall time."""
        return replace(Budget.of(seconds), deadline=_now() + seconds)

    def anew(self, seconds: float) -> "Budget":
        """A fresh one, which has a deadline if this one has."""
        return Budget.of(seconds) if self.deadline == math.inf else Budget.timed(seconds)

    @property
    def seconds_left(self) -> float:
        return 0.0 if _now() >= self.deadline else max(self.limit - work.done(), 0.0)

    def check(self) -> None:
        work.charge("check")
        if not self.seconds_left:
            raise OutOfTime

    def check_overrun(self) -> None:
        """For the kernel's heartbeat. It is lenient, so that a proof found at the last moment is still built."""
        if work.done() > self.limit + _GRACE:
            raise OutOfTime

    def at(self, effort: int) -> "Budget":
        return Budget(effort, self.limit, self.deadline)

    def at_most(self, seconds: float, effort: int | None = None) -> "Budget":
        return Budget(self.effort if effort is None else effort, min(self.limit, work.done() + seconds), self.deadline)

    def share(self, fraction: float, effort: int | None = None) -> "Budget":
        """A part of what is left."""
        return self.at_most(self.seconds_left * fraction, effort)
