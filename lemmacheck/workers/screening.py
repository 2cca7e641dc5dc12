"""Screens a paper's links in workers, so that a link which crashes or does not end costs only itself."""

import logging
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import count
from typing import TYPE_CHECKING

from lemmacheck.formats.latex.derivations.context import Context
from lemmacheck.formats.latex.derivations.links import links
from lemmacheck.formats.latex.outline import Paper
from lemmacheck.workers.pool import Pool, Progress, Task
from lemmacheck.workers.processes import extend_time_limit

if TYPE_CHECKING:
    from lemmacheck.formats.latex.derivations.proposals import Proposal

_SECONDS_TO_START, _SECONDS_FOR_A_LINK = 60.0, 5.0
_FEWEST_LINKS_FOR_A_WORKER, _MOST_RESTARTS = 20, 10


def screen_links(
    text: str, paper: Paper, total: int, pool: Pool, watch: Callable[[Progress], None]
) -> "dict[int, Proposal]":
    """By the link's position among the paper's `total`. A link that is missing could not be screened."""
    proposals: dict[int, Proposal] = {}
    tasks: list[Task[tuple[int, Proposal]]] = []

    def start(wanted: Sequence[int]) -> None:
        def ended() -> None:
            tasks.remove(task)
            if left := [index for index in wanted if index not in proposals]:
                logging.getLogger("lemmacheck").warning(
                    "lemmacheck: a link is left unread: reading it %s", task.trouble
                )
                if left[1:] and next(restarts) < _MOST_RESTARTS:
                    start(left[1:])

        task = Task("reading", partial(_screen, text, paper, wanted), _SECONDS_TO_START)
        tasks.append(task)
        pool.add(task, _warm_up, ended)

    restarts, workers = count(), min(pool.jobs, -(-total // _FEWEST_LINKS_FOR_A_WORKER))
    for first in range(workers):
        start(range(first, total, workers))
    while tasks:
        watch(Progress(len(proposals), total, ["reading"]))
        pool.step()  # It takes one piece of news, so no result is missed.
        proposals.update(task.result for task in tasks if task.result)
    pool.release(_warm_up)
    return proposals


def _warm_up() -> None:
    import lemmacheck.formats.latex.derivations.proposals  # noqa: F401


def _screen(text: str, paper: Paper, wanted: Sequence[int]) -> "Iterator[tuple[int, Proposal]]":
    from lemmacheck.claims.errors import InputError
    from lemmacheck.formats.latex.derivations.consistency import Vocabulary
    from lemmacheck.formats.latex.derivations.proposals import Proposal, propose

    context = Context(text, paper)
    found, vocabulary = list(links(context)), Vocabulary(context)
    for index in wanted:
        extend_time_limit(_SECONDS_FOR_A_LINK)
        try:
            yield index, propose(found[index], vocabulary)
        except (InputError, RecursionError):
            yield index, Proposal()
