"""Runs replays in batches, since most take less time than a new process, and they share the library's lemmas.

Each still has its whole time limit: a batch that breaks off costs only a replay that it began with.
"""

import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from math import ceil
from typing import Any

from lemmacheck.workers.pool import Pool, Task
from lemmacheck.workers.processes import Ended, WarmUp

_LARGEST_BATCH = 64
_AHEAD_OF_SEARCHES = -1

_Entry = tuple[Task[Any], Callable[[], None]]
_Done = list[tuple[Any, float]]


class Replayer:
    """A replay is a task that yields one result, which is true if the kernel accepted everything."""

    def __init__(self, pool: Pool, warm_up: WarmUp) -> None:
        self._pool, self._warm_up = pool, warm_up
        self._waiting: deque[_Entry] = deque()
        self._batches = 0

    def add(self, task: Task[Any], then: Callable[[], None]) -> None:
        self._waiting.append((task, then))

    def start_batches(self) -> None:
        while self._waiting and (places := self._pool.jobs - self._batches):
            size = min(ceil(len(self._waiting) / places), _LARGEST_BATCH)
            entries = [self._waiting.popleft() for _ in range(size)]
            first, _ = entries[0]
            works = [task.work for task, _ in entries]
            batch = Task[_Done](first.name, partial(_in_turn, works), first.seconds, _AHEAD_OF_SEARCHES)
            self._batches += 1
            self._pool.add(batch, self._warm_up, partial(self._settle, batch, entries))

    def _settle(self, batch: Task[_Done], entries: list[_Entry]) -> None:
        self._batches -= 1
        done = batch.result or [(None, 0.0)]
        self._waiting.extendleft(reversed(entries[len(done) :]))
        for (task, then), (result, seconds) in zip(entries, done, strict=False):
            task.result, task.end = result, Ended(0, seconds) if batch.result else batch.end
            then()


def _in_turn(works: Sequence[Callable[[], Iterable[Any]]]) -> Iterator[_Done]:
    """Stops after a rejection, so that nothing which a damaged certificate did to the process can touch another."""
    sys.set_int_max_str_digits(0)
    done: _Done = []
    for work in works:
        started = time.monotonic()
        (result,) = work()
        done.append((result, time.monotonic() - started))
        yield done
        if not result:
            return
