"""The progress bar, which only a terminal sees."""

import contextlib
import sys
from collections.abc import Callable, Iterator

from lemmacheck.reports.screen import Screen
from lemmacheck.workers.pool import Progress


@contextlib.contextmanager
def progress_bar() -> Iterator[Callable[[Progress], None]]:
    """Yields the function that moves the bar. The bar appears at its first call, and leaves no trace."""
    screen = Screen(sys.stderr)
    if not (screen.console.file.isatty() and screen.console.is_interactive):
        yield lambda _: None
        return

    from rich import progress
    from rich.table import Column

    names = Column(no_wrap=True, overflow="crop", ratio=1)
    bar = progress.Progress(
        progress.BarColumn(bar_width=24),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.description}", style="dim", markup=False, table_column=names),
        console=screen.console,
        transient=True,
        expand=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    row = bar.add_task("")

    def move(state: Progress) -> None:
        bar.update(row, completed=state.done, total=state.total, description=screen.safe(", ".join(state.running)))
        bar.start()

    try:
        yield move
    finally:
        if bar.live.is_started:
            bar.stop()
