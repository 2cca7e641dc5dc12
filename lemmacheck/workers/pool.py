"""Runs tasks in worker processes, a few at a time, and keeps the last result of each."""

import contextlib
import heapq
import itertools
import math
import os
import pickle
import queue
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, Self, TypeVar

from lemmacheck.workers import reserve
from lemmacheck.workers.forkserver import ForkServer
from lemmacheck.workers.processes import Ended, Event, Request, WarmUp, Yielded, shift_c_recursion_limit
from lemmacheck.workers.spawn import Spawner

Result = TypeVar("Result")

#: A caller gets its turn this often, even when no worker speaks.
_HEARTBEAT_SECONDS = 0.25
#: Enough for the highest tree that the reader allows.
_LEVELS_TO_PICKLE = 5000


@dataclass(eq=False)
class Task(Generic[Result]):
    """`work` is pickled, so it is a module's function or a `partial` of one. The last fields fill as it runs."""

    name: str
    work: Callable[[], Iterable[Result]]
    seconds: float
    #: Among waiting tasks, the lowest rank starts first.
    rank: int = 0
    result: Result | None = None
    end: Ended | None = None
    cached: bool = False

    @property
    def trouble(self) -> str:
        return self.end.trouble if self.end else "did not end"

    @property
    def overdue(self) -> bool:
        return bool(self.end and self.end.overdue)


@dataclass(frozen=True)
class Progress:
    done: int
    total: int
    running: list[str]


class Pool:
    """Each warm-up gets a server of its own when a task first needs it. All of them share the `jobs` places."""

    def __init__(self, jobs: int | None = None) -> None:
        self.jobs = jobs or usable_cores()
        self._servers: dict[WarmUp, ForkServer | Spawner] = {}
        self._released: list[ForkServer | Spawner] = []
        self._inbox: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._tickets = itertools.count()
        self._waiting: list[tuple[int, int, Task[Any], WarmUp]] = []
        self._sequels: dict[int, Callable[[], None]] = {}
        self._running: dict[int, Task[Any]] = {}

    def __enter__(self) -> Self:
        shift_c_recursion_limit(_LEVELS_TO_PICKLE)
        return self

    def __exit__(self, *_: object) -> None:
        shift_c_recursion_limit(-_LEVELS_TO_PICKLE)
        self.close()

    def close(self) -> None:
        for server in (*self._servers.values(), *self._released):
            if isinstance(server, ForkServer) and server.is_idle:
                server.stop_reporting()
                reserve.keep(server)
            else:
                server.close()
        self._servers, self._released = {}, []

    @property
    def running(self) -> list[str]:
        return [task.name for task in self._running.values()]

    def add(self, task: Task[Any], warm_up: WarmUp, then: Callable[[], None] = lambda: None) -> None:
        """`then` is called when the task has ended, and may add more."""
        ticket = next(self._tickets)
        self._sequels[ticket] = then
        heapq.heappush(self._waiting, (task.rank, ticket, task, warm_up))

    def release(self, warm_up: WarmUp) -> None:
        """Its tasks have all ended, so the next warm-up may go on from it, which saves starting an interpreter."""
        if warm_up in self._servers:
            self._released.append(self._servers.pop(warm_up))

    def post(self, call: Callable[[], None]) -> None:
        """Any thread may have a call made by the one that runs the pool."""
        self._inbox.put(call)

    def step(self) -> None:
        """Starts the tasks that have room, and waits briefly for one piece of news."""
        while self._waiting and len(self._running) < self.jobs:
            _, ticket, task, warm_up = heapq.heappop(self._waiting)
            self._running[ticket] = task
            self._server(warm_up).submit(Request(ticket, pickle.dumps(task.work), task.seconds))
        try:
            call = self._inbox.get(timeout=_HEARTBEAT_SECONDS)
        except queue.Empty:
            return
        call()

    def run(self) -> None:
        """Returns when no task is left."""
        while self._sequels:
            self.step()

    def run_all(self, tasks: Iterable[Task[Any]], warm_up: WarmUp) -> None:
        for task in tasks:
            self.add(task, warm_up)
        self.run()

    def _server(self, warm_up: WarmUp) -> ForkServer | Spawner:
        if warm_up not in self._servers:
            self._servers[warm_up] = self._new_server(warm_up)
        return self._servers[warm_up]

    def _new_server(self, warm_up: WarmUp) -> ForkServer | Spawner:
        kept = reserve.take(warm_up)
        if not kept and self._released:
            self._released[-1].warm_up(warm_up)
            return self._released.pop()
        if not hasattr(os, "fork"):
            return Spawner(warm_up, self.post, self._note)
        server = kept or ForkServer(warm_up)
        server.report_to(self.post, self._note)
        return server

    def _note(self, event: Event) -> None:
        if isinstance(event, Yielded):
            self._running[event.ticket].result = pickle.loads(event.result)
        else:
            self._running.pop(event.ticket).end = event
            self._sequels.pop(event.ticket)()


def usable_cores() -> int:
    """Time limits are wall time, so a container's quota counts too: more workers than that would starve each other."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    with contextlib.suppress(OSError, ValueError):
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        cores = min(cores, math.ceil(int(quota) / int(period)))
    return cores
