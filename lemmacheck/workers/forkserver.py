"""A process that imports the heavy libraries once, then forks and supervises a worker for each request.

The one in `multiprocessing` would import modules from the current folder, run the caller's main script again in every
worker, and leave its workers running if the caller were killed. This one ends them as soon as its channel closes.
"""

import contextlib
import gc
import os
import pickle
import signal
import socket
import subprocess
import sys
import threading
from collections import Counter
from collections.abc import Iterable
from functools import partial
from multiprocessing.connection import Connection

from lemmacheck.workers.processes import (
    INHERITED,
    PRELOADS,
    SINGLE_THREADED,
    Ended,
    Event,
    Note,
    Post,
    Request,
    Supervisor,
    WarmUp,
    describe_exit,
    is_debugging,
)

#: Most of what a search allocates are terms, which live as long as the worker does.
_OBJECTS_PER_COLLECTION = 200_000
#: Has glibc keep the memory that NumPy frees, since touching a new page costs more than most work on it.
_ALLOCATOR = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(128 << 20)}


class ForkServer:
    """A `Supervisor` in a process of its own, which warms up while the caller goes on."""

    def __init__(self, warm_up: WarmUp) -> None:
        self.last_warm_up = warm_up
        self._unfinished: set[int] = set()
        self._reader: threading.Thread | None = None
        self._start()

    @property
    def is_idle(self) -> bool:
        return not self._unfinished and self._server.poll() is None

    @property
    def suits_this_process(self) -> bool:
        return self._circumstances == _circumstances()

    def report_to(self, post: Post, note: Note) -> None:
        """A thread reads, or a large request and a large result could each wait for the other to be read."""
        if self._reader:
            self._reader.join()
        self._note = note
        self._reader = threading.Thread(target=self._forward, args=(self._channel, post), daemon=True)
        self._reader.start()

    def stop_reporting(self) -> None:
        """The server echoes this, which ends the thread."""
        with contextlib.suppress(OSError):
            self._channel.send(None)

    def warm_up(self, warm_up: WarmUp) -> None:
        """Only while no request is unfinished."""
        self.last_warm_up = warm_up
        with contextlib.suppress(OSError):
            self._channel.send(warm_up)

    def submit(self, request: Request) -> None:
        self._unfinished.add(request.ticket)
        with contextlib.suppress(OSError):  # The server has died, as `_forward` will find.
            self._channel.send(request)

    def close(self) -> None:
        with self._socket, contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        self._server.terminate()  # In case it is still warming up.
        self._server.wait()

    def _start(self) -> None:
        self.owner, self._circumstances = os.getpid(), _circumstances()
        self._socket, far_end = socket.socketpair()
        self._channel = Connection(os.dup(self._socket.fileno()))
        search_path = os.pathsep.join(folder for folder in sys.path if folder)
        with far_end:
            self._server = subprocess.Popen(
                [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
                stdin=far_end.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=None if is_debugging() else subprocess.DEVNULL,
                env={**_ALLOCATOR, **os.environ, **SINGLE_THREADED, "PYTHONHASHSEED": "0", "PYTHONPATH": search_path},
                # Out of reach of Ctrl-C. A session of its own would also escape the caller's `nice` on Linux.
                process_group=0,
            )
        self.warm_up(self.last_warm_up)

    def _forward(self, channel: Connection, post: Post) -> None:
        try:
            for event in iter(channel.recv, None):
                post(partial(self._receive, event))
        except (EOFError, OSError):
            post(partial(self._restart, post))

    def _receive(self, event: Event) -> None:
        if isinstance(event, Ended):
            self._unfinished.remove(event.ticket)
        self._note(event)

    def _restart(self, post: Post) -> None:
        trouble = f"crashed ({describe_exit(self._server.wait())})"
        lost, self._unfinished = self._unfinished, set()
        self._socket.close()
        self._start()
        self.report_to(post, self._note)
        for ticket in sorted(lost):
            self._note(Ended(ticket, 0.0, trouble))


def _circumstances() -> tuple[object, ...]:
    """What a server takes from its caller when it starts, and a request cannot change."""
    return os.getpid(), os.geteuid(), *sys.path, is_debugging()


def serve() -> None:
    """The server's main function. Its standard input is the channel, which no worker may hold open."""
    channel = Connection(os.dup(0))
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.register_at_fork(after_in_child=channel.close)
    supervisor = Supervisor("fork", warm_up=lambda: None)
    counts: Counter[tuple[str, bytes]] = Counter()
    loaded: list[tuple[str, bytes]] = []
    try:
        while True:  # Until the channel closes, which raises.
            for event in supervisor.events(wake_on=[channel]):
                channel.send(event)
                if isinstance(event, Ended):
                    loaded += event.loaded
                    for name, entries in pickle.loads(event.bequest).items() if event.bequest else ():
                        INHERITED[name].update(entries)
            while channel.poll():
                if isinstance(message := channel.recv(), Request):
                    _preload_if_popular(loaded, counts)
                    loaded.clear()
                    supervisor.submit(message)
                elif message is None:
                    channel.send(None)
                else:
                    _warm_up(message)
    finally:
        supervisor.close()
        os._exit(0)  # Unloading the libraries would take longer than an easy claim.


def _warm_up(warm_up: WarmUp) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    gc.disable()  # Importing makes many objects and little garbage.
    with contextlib.suppress(Exception):  # Each task meets the same failure, and reports it.
        warm_up()
    gc.freeze()  # Or each worker's first collection would copy every page that it shares with the server.
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    gc.enable()
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # From here on there are workers to end first.


def _preload_if_popular(loaded: Iterable[tuple[str, bytes]], counts: Counter[tuple[str, bytes]]) -> None:
    """Once two workers have loaded a module or a fact, the server does, and later ones get it for free.

    Our own modules are left out: they make terms, and a search must not depend on which claims came before it.
    """
    for kind, key in loaded:
        counts[kind, key] += 1
        if counts[kind, key] == 2 and not (kind == "modules" and b"lemmacheck." in key):
            with contextlib.suppress(Exception):
                PRELOADS[kind][1](pickle.loads(key))
            gc.freeze()
