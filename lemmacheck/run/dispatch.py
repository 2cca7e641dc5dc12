"""Where a result comes from: the cache, else the cluster, else a process here. The first two are replayed here."""

import logging
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from lemmacheck.reports.outcome import Outcome
from lemmacheck.run.cache import Cache, Entry
from lemmacheck.workers.cluster import Cluster
from lemmacheck.workers.jobs import Job
from lemmacheck.workers.pool import Pool, Progress, Task
from lemmacheck.workers.processes import Ended
from lemmacheck.workers.replays import Replayer
from lemmacheck.workers.tasks import Search
from lemmacheck.workers.work import Work

_log = logging.getLogger("lemmacheck")


@dataclass
class _Order:
    task: Task[Any]
    work: Work[Any]
    then: Callable[[], None]
    key: str


class Dispatcher:
    def __init__(self, pool: Pool, search: Search, cache: Cache | None, cluster: Cluster | None) -> None:
        self._pool, self._search, self._cache, self._cluster = pool, search, cache, cluster
        self._replayer = Replayer(pool, search.load_kernel)
        self._unfinished = 0
        self._finished: deque[_Order] = deque()
        self._warned: set[str] = set()
        #: By how much the longest limit behind a cached result exceeds the limit that was asked for.
        self.stretch = 1.0

    def add(self, task: Task[Any], then: Callable[[], None] = lambda: None) -> None:
        """`then` is called from `run` when the task has ended, and may add more."""
        assert isinstance(task.work, Work)
        order = _Order(task, task.work, then, self._cache.key(task.work) if self._cache else "")
        self._unfinished += 1
        if self._cache and (entry := self._cache.take(order.key, order.work)):
            self._replay(order, entry.result, partial(self._recall, order, entry), partial(self._start, order))
        else:
            self._start(order)

    def run(self, watch: Callable[[Progress], None], total: int) -> None:
        """Returns when no task is left. `total` is how many are expected in all."""
        done = 0
        while self._unfinished:
            if self._finished:
                self._unfinished, done = self._unfinished - 1, done + 1
                self._finished.popleft().then()
            else:
                self._replayer.start_batches()
                watch(Progress(done, total, self._pool.running))
                self._pool.step()

    def _replay(
        self, order: _Order, result: Any, accept: Callable[[float], None], otherwise: Callable[[], None]
    ) -> None:
        """`accept` is told how long the replay took."""
        if not (assertions := order.work.assertions(result)):
            accept(0.0)
            return
        replay = Task(order.task.name, partial(_confirm, self._search.confirms, assertions), order.task.seconds)
        self._replayer.add(replay, lambda: accept(replay.end.seconds) if replay.result and replay.end else otherwise())

    def _recall(self, order: _Order, entry: Entry, seconds: float) -> None:
        order.task.result, order.task.end, order.task.cached = entry.result, Ended(0, seconds, entry.trouble), True
        self.stretch = max(self.stretch, entry.seconds / order.task.seconds)
        self._finished.append(order)

    def _start(self, order: _Order) -> None:
        if self._cluster:
            away = Task(order.task.name, order.work, order.task.seconds, order.task.rank)
            self._cluster.add(away, self._search.warm_up, partial(self._receive, order, away))
        else:
            self._start_here(order)

    def _receive(self, order: _Order, away: Task[Any], failure: str) -> None:
        def accept(_: float) -> None:
            order.task.result, order.task.end = away.result, away.end
            self._keep(order)

        if failure:
            self._fall_back(order, failure)
        else:
            self._replay(order, away.result, accept, partial(self._fall_back, order, "a result failed its replay"))

    def _fall_back(self, order: _Order, reason: str) -> None:
        if reason not in self._warned:
            self._warned.add(reason)
            _log.warning("lemmacheck: some work from the cluster is done again on this machine: %s", reason)
        self._start_here(order)

    def _start_here(self, order: _Order) -> None:
        self._pool.add(order.task, self._search.warm_up, partial(self._keep, order))

    def _keep(self, order: _Order) -> None:
        """A crash may be the machine's fault, so it is not remembered."""
        task = order.task
        is_wanted = order.work.is_worth_keeping(task.result)
        if self._cache and is_wanted and task.end and (task.end.overdue or not task.end.trouble):
            self._cache.put(order.key, order.work, Entry(task.result, task.seconds, task.end.trouble))
        self._finished.append(order)


def _confirm(confirms: Callable[[Job, Outcome], bool], assertions: list[tuple[Job, Outcome]]) -> Iterator[bool]:
    yield all(confirms(job, outcome) for job, outcome in assertions)
