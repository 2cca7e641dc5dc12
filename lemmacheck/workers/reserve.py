"""Fork servers that wait between pools, so that a later call in this process finds them warm. They end with it."""

import atexit
import os
import threading
from typing import Final

from lemmacheck.workers.forkserver import ForkServer
from lemmacheck.workers.processes import Importing, WarmUp

#: A run uses up to three: to read, to search and to replay.
_MOST: Final = 3
_LOCK: Final = threading.Lock()
#: Oldest first.
_WAITING: Final[list[ForkServer]] = []


def take(warm_up: WarmUp) -> ForkServer | None:
    with _LOCK:
        for server in _WAITING:
            if server.last_warm_up == warm_up and server.suits_this_process and server.is_idle:
                _WAITING.remove(server)
                return server
    return None


def keep(server: ForkServer) -> None:
    with _LOCK:
        _WAITING.append(server)
        _close(_WAITING[:-_MOST])


def start_reader() -> None:
    """Its interpreter starts while the caller is still importing."""
    if hasattr(os, "fork"):
        reader = Importing("lemmacheck.run.inputs")
        keep(take(reader) or ForkServer(reader))


def _close(servers: list[ForkServer]) -> None:
    """A forked child only forgets those of its parent."""
    for server in servers:
        _WAITING.remove(server)
        if server.owner == os.getpid():
            server.close()


@atexit.register
def close() -> None:
    with _LOCK:
        _close(_WAITING.copy())
