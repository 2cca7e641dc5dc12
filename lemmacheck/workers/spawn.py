"""Where there is no `fork`: each request gets a new interpreter, and a thread that supervises it."""

import multiprocessing
import threading
from functools import partial

from lemmacheck.workers.processes import Ended, Note, Post, Request, Supervisor, WarmUp


class Spawner:
    def __init__(self, warm_up: WarmUp, post: Post, note: Note) -> None:
        self._warm_up, self._post, self._note = warm_up, post, note
        self._closing, self._close = multiprocessing.Pipe(duplex=False)
        self._threads: list[threading.Thread] = []

    def warm_up(self, warm_up: WarmUp) -> None:
        self._warm_up = warm_up

    def submit(self, request: Request) -> None:
        self._threads = [thread for thread in self._threads if thread.is_alive()]
        self._threads.append(threading.Thread(target=self._supervise, args=(request,), daemon=True))
        self._threads[-1].start()

    def close(self) -> None:
        self._close.send(None)
        for thread in self._threads:
            thread.join()

    def _supervise(self, request: Request) -> None:
        supervisor = Supervisor("spawn", self._warm_up)
        supervisor.submit(request)
        while not self._closing.poll():
            for event in supervisor.events(wake_on=[self._closing]):
                self._post(partial(self._note, event))
                if isinstance(event, Ended):
                    return
        supervisor.close()
