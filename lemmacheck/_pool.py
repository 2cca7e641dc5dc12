"""Runs tasks in worker processes, a few at a time, and keeps the last result of each."""

import contextlib
import heapq
import itertools
import math
import os
import pickle
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, Self, TypeVar

from lemmacheck._forkserver import ForkServer
from lemmacheck._processes import Ended, Request, Supervisor, WarmUp, Yielded

Result = TypeVar("Result")


@dataclass
class Task(Generic[Result]):
    """`work` is pickled, so it is a module's function or a `partial` of one. The last fields fill as it runs."""

    name: str
    work: Callable[[], Iterable[Result]]
    seconds: float
    #: Among waiting tasks, the lowest rank starts first.
    rank: int = 0
    result: Result | None = None
    end: Ended | None = None


@dataclass(frozen=True)
class Progress:
    done: int
    total: int
    running: list[str]


class Pool(Generic[Result]):
    def __init__(self, warm_up: WarmUp, jobs: int | None = None) -> None:
        self._jobs = jobs or usable_cores()
        self._supervisor = ForkServer(warm_up) if hasattr(os, "fork") else Supervisor("spawn", warm_up)
        self._tickets = itertools.count()
        self._waiting: list[tuple[int, int, Task[Result]]] = []
        self._sequels: dict[int, Callable[[], None]] = {}
        self._running: dict[int, Task[Result]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._supervisor.close()

    def add(self, task: Task[Result], then: Callable[[], None] = lambda: None) -> None:
        """`then` is called when the task has ended, and may add more."""
        ticket = next(self._tickets)
        self._sequels[ticket] = then
        heapq.heappush(self._waiting, (task.rank, ticket, task))

    def run(self, watch: Callable[[Progress], None], total: int) -> None:
        """Returns when no task is left. `total` is how many are expected in all."""
        done = 0
        while self._waiting or self._running:
            while self._waiting and len(self._running) < self._jobs:
                _, ticket, task = heapq.heappop(self._waiting)
                self._running[ticket] = task
                self._supervisor.submit(Request(ticket, pickle.dumps(task.work), task.seconds))
            watch(Progress(done, total, [task.name for task in self._running.values()]))
            for event in self._supervisor.events():
                if isinstance(event, Yielded):
                    self._running[event.ticket].result = pickle.loads(event.result)
                else:
                    self._running.pop(event.ticket).end = event
                    self._sequels.pop(event.ticket)()
                    done += 1


def usable_cores() -> int:
    """Time limits are wall time, so a container's quota counts too: more workers than that would starve each other."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    with contextlib.suppress(OSError, ValueError):
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        cores = min(cores, math.ceil(int(quota) / int(period)))
    return cores
