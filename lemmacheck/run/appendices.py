"""Typesets appendices in workers. A plot evaluates a claim at many points, so each has a time limit of its own."""

import logging
from collections.abc import Collection, Iterator, Mapping
from functools import partial
from importlib import import_module

from lemmacheck.claims.errors import Place
from lemmacheck.claims.syntax.grammar import room_to_recurse
from lemmacheck.formats.files import MARKDOWN_SEAL_LENGTH
from lemmacheck.reports import appendix
from lemmacheck.reports.appendix.document import Figure
from lemmacheck.reports.findings import ClaimFinding, Findings
from lemmacheck.run.options import Options
from lemmacheck.workers.pool import Pool, Task

_log = logging.getLogger("lemmacheck")

# Beyond the limit for one claim, which may be very short.
_PLOT_SECONDS = 2
_TYPESETTING_SECONDS = 30

_Figures = Mapping[Place, list[Figure]]


class Unfinished(RuntimeError):
    """The typesetting met a limit, or crashed."""


def render_appendices(
    findings: Findings, endings: Collection[str], max_chars: int | None, full: bool, options: Options
) -> dict[str, bytes]:
    """The file for each ending, with room for its seal. Raises `TooLong` or `Unfinished`."""
    seconds = options.timeout + _TYPESETTING_SECONDS + len(findings.claims)
    with room_to_recurse(), Pool(options.jobs) as pool:
        figures: _Figures = {}
        if has_plots := set(endings) != {".md"}:
            choosing = Task("", partial(_choose, findings, full), seconds)
            pool.run_all([choosing], _load_plotting)
            figures = _figures(choosing.result or [], options.timeout + _PLOT_SECONDS, pool)
        tasks = {e: Task(e, partial(_render, findings, e, max_chars, full, figures), seconds) for e in endings}
        pool.run_all(tasks.values(), _load_plotting if has_plots else _load_composing)
    return {ending: _content(task) for ending, task in tasks.items()}


def _figures(claims: list[ClaimFinding], seconds: float, pool: Pool) -> _Figures:
    tasks = {found.claim.place: Task(found.name, partial(_draw, found), seconds) for found in claims}
    pool.run_all(tasks.values(), _load_plotting)
    for task in tasks.values():
        if task.result is None:
            _log.warning("lemmacheck: the plot for %s is left out: its drawing %s", task.name, task.trouble)
    return {place: task.result or [] for place, task in tasks.items()}


def _content(task: Task[bytes | appendix.TooLong]) -> bytes:
    if isinstance(task.result, appendix.TooLong):
        raise task.result
    if task.result is None:
        raise Unfinished(f"the typesetting of the {task.name} appendix {task.trouble}")
    return task.result


# What workers run.


def _load_composing() -> None:
    import_module("lemmacheck.reports.appendix.composing")


def _load_plotting() -> None:
    _load_composing()
    import_module("lemmacheck.reports.appendix.plots")


def _choose(findings: Findings, full: bool) -> Iterator[list[ClaimFinding]]:
    """A dry run, to learn which claims the appendix has room to plot."""
    from lemmacheck.reports.appendix.composing import compose

    chosen: list[ClaimFinding] = []

    def note(found: ClaimFinding) -> list[Figure]:
        chosen.append(found)
        return []

    compose(findings, with_plots=True, full=full, draw=note)
    yield chosen


def _draw(found: ClaimFinding) -> Iterator[list[Figure]]:
    from lemmacheck.reports.appendix.composing import figures

    yield figures(found)


def _render(
    findings: Findings, ending: str, max_chars: int | None, full: bool, figures: _Figures
) -> Iterator[bytes | appendix.TooLong]:
    def drawn(found: ClaimFinding) -> list[Figure]:
        return figures.get(found.claim.place, [])

    try:
        yield appendix.render(findings, ending, max_chars, MARKDOWN_SEAL_LENGTH, full, drawn)
    except appendix.TooLong as error:
        yield error
