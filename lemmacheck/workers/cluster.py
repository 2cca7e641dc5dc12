"""Runs tasks on a Dask cluster. Dask cannot stop a task, so each runs in a process with our own limits there too."""

import contextlib
import pickle
import threading
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any, Self

import lemmacheck
from lemmacheck.claims.theories import files
from lemmacheck.claims.theories.enclosed import only_files
from lemmacheck.workers.pool import Pool, Task
from lemmacheck.workers.processes import Ended, Post, WarmUp
from lemmacheck.workers.work import Work

CONNECT_SECONDS = 10.0
#: A cluster that scales on demand needs a while to start its first worker.
FIRST_WORKER_SECONDS = 120.0


class Cluster:
    def __init__(self, address: str, post: Post) -> None:
        """Raises ConnectionError, with a way out, unless the cluster can run our tasks."""
        try:
            from distributed import Client
        except ImportError:
            raise ConnectionError("a scheduler needs Dask. Install it with: pip install distributed") from None
        self._post = post
        # Dask drops a task as soon as nobody holds its future.
        self._futures: set[Any] = set()
        try:
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False, name="lemmacheck")
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            way_out = "Start one with `dask scheduler`, and give its address as tcp://HOST:PORT."
            raise ConnectionError(f"no Dask scheduler answers at {address!r} ({error}). {way_out}") from None
        try:
            self._require_a_worker(address)
        except BaseException:
            self._client.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def add(self, task: Task[Any], warm_up: WarmUp, then: Callable[[str], None]) -> None:
        """`then` is told why the cluster failed at the task, or gets an empty text."""
        assert isinstance(task.work, Work)
        job = task.work.job
        enclosed = files.enclosures(job.problem, *(premise.problem for premise in job.premises))
        # As bytes, which Dask does not search for its own objects.
        request = pickle.dumps((lemmacheck.__version__, warm_up, task.seconds, pickle.dumps(task.work), enclosed))
        try:
            future = self._client.submit(run_with_limits, request, pure=False, priority=-task.rank)
        except Exception:  # Dask has several errors for a client that has lost its scheduler.
            self._post(partial(then, "the scheduler is gone"))
            return
        self._futures.add(future)
        future.add_done_callback(lambda _: self._post(partial(self._collect, future, task, then)))

    def _collect(self, future: Any, task: Task[Any], then: Callable[[str], None]) -> None:
        self._futures.remove(future)
        try:
            result, task.end = future.result()
            task.result = result and pickle.loads(result)
        except Exception as error:
            then("the scheduler is gone" if future.cancelled() else f"a task failed with {type(error).__name__}")
        else:
            then("")
        with contextlib.suppress(Exception):
            future.release()

    def _require_a_worker(self, address: str) -> None:
        way_out = f"Install lemmacheck {lemmacheck.__version__} on the scheduler and on every worker."
        try:
            version = self._client.submit(installed_version, pure=False).result(FIRST_WORKER_SECONDS)
        except TimeoutError:
            raise ConnectionError(f"the cluster has no free worker. Start one with: dask worker {address}") from None
        except Exception as error:
            raise ConnectionError(f"the cluster cannot run our tasks ({type(error).__name__}). {way_out}") from None
        if version != lemmacheck.__version__:
            raise ConnectionError(f"the cluster has lemmacheck {version}. {way_out}")


# What Dask's workers run.

_thread = threading.local()


class OtherVersion(Exception):
    pass


def installed_version() -> str:
    return lemmacheck.__version__


def run_with_limits(request: bytes) -> tuple[bytes | None, Ended | None]:
    """Each of a worker's threads keeps a warm server, which ends with the worker."""
    version, warm_up, seconds, work, enclosed = pickle.loads(request)
    if version != lemmacheck.__version__:
        raise OtherVersion
    pool = vars(_thread).pop("pool", None) or Pool(jobs=1)
    task = Task("", partial(_with_files, work, enclosed), seconds)
    pool.add(task, warm_up)
    pool.run()
    _thread.pool = pool
    return task.result, task.end


def _with_files(work: bytes, enclosed: Mapping[str, str]) -> Iterator[bytes]:
    """The networks that a statement names travel with it, and the worker's own disk is never read."""
    with only_files(enclosed):
        yield from map(pickle.dumps, pickle.loads(work)())
