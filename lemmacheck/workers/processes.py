"""One process for each task, killed at its time limit and capped in memory.

Nothing gentler works: z3 overruns its own timeouts, signals do not interrupt Arb, and GMP aborts when memory runs out.
Tasks and their results travel as pickles that only their two ends open, so the supervisor's own state stays clean.
"""

import contextlib
import ctypes
import itertools
import math
import multiprocessing
import os
import pickle
import signal
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from importlib import import_module
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any, Literal

if sys.platform != "win32":
    import fcntl
    import resource

#: How long after its time limit a task may take to hand in what it has.
GRACE_SECONDS = 0.5
MEMORY_BYTES = 2 << 30
RECURSION_LIMIT = 50_000
#: Linux leaves at least 128 MB below the main stack for it to grow into.
STACK_BYTES = 120 << 20
#: Each core has a process of its own, and threads would only compete with those.
SINGLE_THREADED = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "RAYON_NUM_THREADS"), "1"
)

WarmUp = Callable[[], None]

#: In a worker, the way to its supervisor.
_sender: ContextVar[Connection] = ContextVar("sender")
#: Tables that a warm-up names. A fork server adds what each worker put in them, so that later workers inherit it.
INHERITED: dict[str, dict[Any, Any]] = {}
#: What workers load only when they need it: the table of what has been loaded, and the function that loads one more.
PRELOADS: dict[str, tuple[dict[Any, Any], Callable[[Any], object]]] = {"modules": (sys.modules, import_module)}


@dataclass(frozen=True)
class Importing:
    """The warm-up that imports a module. It can be named before this process has done so."""

    module: str

    def __call__(self) -> None:
        import_module(self.module)


def _present_folder() -> str | None:
    with contextlib.suppress(FileNotFoundError):
        return os.getcwd()
    return None


@dataclass(frozen=True)
class Request:
    """`task` is a pickled function of no arguments that yields results.

    It runs in the caller's present folder and environment, which need not be those in which the server began.
    """

    ticket: int
    task: bytes
    seconds: float
    folder: str | None = field(default_factory=_present_folder)
    environment: dict[str, str] = field(default_factory=os.environ.copy)


@dataclass(frozen=True)
class Yielded:
    ticket: int
    result: bytes


@dataclass(frozen=True)
class Ended:
    """The last event of a task. `trouble` completes "the search …", and is empty if the task returned."""

    ticket: int
    seconds: float
    trouble: str = ""
    #: What the task had to load: the name of one of the `PRELOADS`, and a key of its table, pickled.
    loaded: tuple[tuple[str, bytes], ...] = ()
    #: Whether the trouble is the time limit.
    overdue: bool = False
    #: What it added to the `INHERITED` tables, pickled.
    bequest: bytes = b""


@dataclass(frozen=True)
class _Extension:
    seconds: float
    #: Whether it stops the clock, and leaves the limit as it is.
    is_pause: bool = False


Event = Yielded | Ended
#: Takes an event, in the thread that runs the pool.
Note = Callable[[Event], None]
#: Has that thread make a call.
Post = Callable[[Callable[[], None]], None]


@dataclass
class _Worker:
    request: Request
    process: BaseProcess
    started: float
    extension: float = 0.0
    paused: float = 0.0

    @property
    def seconds(self) -> float:
        return self.request.seconds + self.extension

    @property
    def deadline(self) -> float:
        return self.started + self.paused + self.seconds + GRACE_SECONDS


class Supervisor:
    """Starts each request at once, in a child of this process, and reports what the children yield."""

    def __init__(self, method: Literal["fork", "spawn"], warm_up: WarmUp) -> None:
        """Each child calls `warm_up` before its clock starts."""
        self._context = (
            multiprocessing.get_context("spawn") if method == "spawn" else multiprocessing.get_context("fork")
        )
        self._warm_up = warm_up
        # A spawned child starts an interpreter and imports everything before it can say that it is ready.
        self._start_up_seconds = 60.0 if method == "spawn" else 0.0
        self._workers: dict[Connection, _Worker] = {}
        self._refused: list[Event] = []

    def submit(self, request: Request) -> None:
        try:
            receiver, sender = self._context.Pipe(duplex=False)
            with sender:
                process = self._context.Process(target=_work, args=(request, self._warm_up, sender))
                process.start()
        except OSError as error:
            self._refused.append(Ended(request.ticket, 0.0, f"could not start ({error.strerror})"))
        else:
            self._workers[receiver] = _Worker(request, process, time.monotonic() + self._start_up_seconds)

    def events(self, wake_on: Sequence[Connection] = ()) -> list[Event]:
        """Waits until a worker speaks or is overdue, or one of `wake_on` can be read. The list may be empty."""
        events, self._refused = self._refused, []
        if events:
            return events
        deadline = min((worker.deadline for worker in self._workers.values()), default=None)
        ready = wait([*self._workers, *wake_on], None if deadline is None else max(deadline - time.monotonic(), 0))
        for receiver, worker in list(self._workers.items()):
            if time.monotonic() >= worker.deadline:
                events += self._stop_overdue(receiver)
            elif receiver in ready:
                events += self._receive(receiver)
        return events

    def close(self) -> None:
        for receiver in list(self._workers):
            self._reap(receiver)

    def _receive(self, receiver: Connection) -> list[Event]:
        worker = self._workers[receiver]
        try:
            message = receiver.recv()
        except (EOFError, OSError):
            seconds = max(time.monotonic() - worker.started, 0)
            worker.process.join(GRACE_SECONDS)
            return [Ended(worker.request.ticket, seconds, f"crashed ({describe_exit(self._reap(receiver))})")]
        if message is None:
            worker.started = time.monotonic()
            return []
        if isinstance(message, _Extension):
            if message.is_pause:
                worker.paused += message.seconds
            else:
                worker.extension += message.seconds
            return []
        if isinstance(message, Ended):
            self._reap(receiver)
        return [message]

    def _stop_overdue(self, receiver: Connection) -> list[Event]:
        worker = self._workers[receiver]
        _kill(worker.process)
        events: list[Event] = []
        with contextlib.suppress(EOFError, OSError):
            while receiver.poll():
                events += [message] if isinstance(message := receiver.recv(), Event) else []
        self._reap(receiver)
        if not events or not isinstance(events[-1], Ended):
            trouble = f"was stopped at the time limit of {worker.seconds:g} s"
            events.append(Ended(worker.request.ticket, time.monotonic() - worker.started, trouble, overdue=True))
        return events

    def _reap(self, receiver: Connection) -> int | None:
        process = self._workers.pop(receiver).process
        _kill(process)
        process.join()
        receiver.close()
        status = process.exitcode
        process.close()
        return status


def describe_exit(status: int | None) -> str:
    if status is not None and status < 0:
        return f"its process was ended by signal {-status}: {signal.strsignal(-status)}"
    return f"its process ended with status {status}"


def is_debugging() -> bool:
    return bool(os.environ.get("LEMMACHECK_DEBUG"))


def extend_time_limit(seconds: float, is_pause: bool = False) -> None:
    """For a task that learns only as it runs how large its input is."""
    _sender.get().send(_Extension(seconds, is_pause))
    if sys.platform != "win32":
        _limit_processor_time(resource.getrlimit(resource.RLIMIT_CPU)[0] + 2 * seconds)


@contextlib.contextmanager
def off_the_clock(most_seconds: float) -> Iterator[None]:
    """For work that is no fault of the task's input. Outside a worker there is no clock."""
    started, is_worker = time.monotonic(), _sender.get(None) is not None
    if is_worker:
        extend_time_limit(most_seconds, is_pause=True)
    try:
        yield
    finally:
        if is_worker:
            _sender.get().send(_Extension(time.monotonic() - started - most_seconds, is_pause=True))


def shift_c_recursion_limit(levels: int) -> None:
    """Python 3.12 and 3.13 count calls through C, as in `pickle` or a cached function, against a second limit.

    It has no setting, and is 1,500 in 3.12.1. Each level that a thread leaves without having entered it raises it.
    """
    if (3, 12) <= sys.version_info < (3, 14):
        for _ in range(levels):
            ctypes.pythonapi.Py_LeaveRecursiveCall()
        for _ in range(-levels):
            ctypes.pythonapi.Py_EnterRecursiveCall(b"")


def _kill(process: BaseProcess) -> None:
    """Ends a worker and whatever it started."""
    if sys.platform != "win32" and process.pid is not None:
        with contextlib.suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()


def _work(request: Request, warm_up: WarmUp, sender: Connection) -> None:
    os.environ.clear()
    os.environ.update(request.environment)
    _isolate()
    _end_with_parent()
    with contextlib.suppress(Exception):  # The task meets the same failure, and reports it.
        warm_up()
    _set_limits(request.seconds)
    _sender.set(sender)
    sender.send(None)
    started, trouble = time.monotonic(), ""
    preloaded = {kind: len(table) for kind, (table, _) in PRELOADS.items()}
    sizes = {name: len(table) for name, table in INHERITED.items()}
    try:
        _enter(request.folder)
        task: Callable[[], Iterable[object]] = pickle.loads(request.task)
        for result in task():
            sender.send(Yielded(request.ticket, pickle.dumps(result)))
    except MemoryError:
        trouble = f"ran out of memory (the limit is {MEMORY_BYTES >> 30} GB)"
    except Exception as error:
        if is_debugging():
            traceback.print_exc()
        frame = traceback.extract_tb(error.__traceback__)[-1]
        trouble = f"crashed ({type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}: {str(error)[:200]})"
    loaded = tuple((kind, key) for kind, size in preloaded.items() for key in _newest(PRELOADS[kind][0], size))
    added = {name: list(INHERITED[name].items())[size:] for name, size in sizes.items() if not trouble}
    sender.send(Ended(request.ticket, time.monotonic() - started, trouble, loaded, bequest=pickle.dumps(added)))


def _enter(folder: str | None) -> None:
    """If the caller's folder has been deleted, no relative path may be found in an earlier one."""
    if folder:
        os.chdir(folder)
    else:
        with tempfile.TemporaryDirectory() as deleted:
            os.chdir(deleted)


def _newest(table: dict[Any, Any], old: int) -> list[bytes]:
    """Only these keys are touched, since each one read costs the copy of a page that was shared."""
    return [pickle.dumps(key) for key in itertools.islice(reversed(table), max(len(table) - old, 0))][::-1]


def _isolate() -> None:
    """Ctrl-C is for the parent to handle, and nothing that a library prints may reach the user's JSON."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    os.environ.update(SINGLE_THREADED)
    if sys.platform != "win32":
        os.setpgid(0, 0)
    if not is_debugging():
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
    os.dup2(2, 1)


def _end_with_parent() -> None:
    """Has Linux kill this process group when the pipe from the parent closes. A thread could wait on Arb for ever."""
    parent = multiprocessing.parent_process()
    if sys.platform == "linux" and parent:
        fcntl.fcntl(parent.sentinel, fcntl.F_SETOWN, -os.getpid())
        fcntl.fcntl(parent.sentinel, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(parent.sentinel, fcntl.F_SETFL, os.O_ASYNC)
        if not parent.is_alive():
            os._exit(1)


def _set_limits(seconds: float) -> None:
    sys.setrecursionlimit(RECURSION_LIMIT)
    shift_c_recursion_limit(RECURSION_LIMIT)
    if sys.platform == "win32":
        return
    limits = {
        resource.RLIMIT_DATA: MEMORY_BYTES,
        resource.RLIMIT_STACK: STACK_BYTES,
        resource.RLIMIT_CORE: 0,
    }
    for kind, wanted in limits.items():
        _, ceiling = resource.getrlimit(kind)
        allowed = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
        with contextlib.suppress(ValueError, OSError):  # macOS refuses some.
            resource.setrlimit(kind, (allowed, allowed))
    _limit_processor_time(time.process_time() + 2 * seconds + 5)


def _limit_processor_time(seconds: float) -> None:
    """Ends a worker whose supervisor is stuck, or on other systems than Linux was killed."""
    with contextlib.suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_CPU, (math.ceil(seconds), resource.getrlimit(resource.RLIMIT_CPU)[1]))
