"""Progress on standard error: a bar on a terminal, and a line now and then in a log."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import Progress

from concorde.pipeline import cluster

log = logging.getLogger(__name__)


@contextmanager
def progress_bar(
    title: str, total: float, done: float = 0, *, log_seconds: float = 30
) -> Iterator[Callable[[float], None]]:
    """Gives a function to call with how much is done."""
    console = Console(stderr=True)
    shown = console.is_terminal and cluster.join().leads
    with Progress(*Progress.get_default_columns(), "left", console=console, transient=True, disable=not shown) as bar:
        task, logged = bar.add_task(title, total=total, completed=int(done)), time.monotonic()

        def show(done: float) -> None:
            nonlocal logged
            bar.update(task, completed=done)
            if not shown and time.monotonic() - logged > log_seconds:
                state, logged = bar.tasks[task], time.monotonic()
                log.info("%s: %.0f%%, %.1f min left.", title, state.percentage, (state.time_remaining or 0) / 60)

        yield show
