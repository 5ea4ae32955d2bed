"""Sharing pure-Python work on a long input among the cores."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from itertools import chain, islice

from concorde.normalizer import ConcordeError

ALONE, MOST_WORKERS = 4, 8
"""The first few batches are done without workers: a short input ends there, and a long one's inherit warm caches."""

Work = Callable[[list[str]], str]
_work: Work


def map_on_all_cores(work: Work, batches: Iterator[list[str]]) -> Iterator[str]:
    """`map(work, batches)`. The workers are forked, which costs nothing to load, so this is for Linux only."""
    workers = min(len(os.sched_getaffinity(0)), MOST_WORKERS) if sys.platform == "linux" else 1
    yield from map(work, islice(batches, ALONE if workers > 1 else None))
    if (first := next(batches, None)) is None:
        return
    with ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _start, (work,)) as pool:
        waiting = deque[Future[str]]()
        try:
            for batch in chain([first], batches):
                waiting.append(pool.submit(_run, batch))
                if len(waiting) > 2 * workers:
                    yield waiting.popleft().result()
        except ConcordeError:  # the lines before a damaged one still get their results
            yield from (one.result() for one in waiting)
            raise
        yield from (one.result() for one in waiting)


def _start(work: Work) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl+C
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A parent that is killed can't dismiss its workers."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)


def _run(batch: list[str]) -> str:
    return _work(batch)
