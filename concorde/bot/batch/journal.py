"""The answers given so far, kept beside the output so that an interrupted run goes on where it stopped."""

import json
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from filelock import FileLock, Timeout

from concorde.normalizer import ConcordeError

log = logging.getLogger(__name__)


class Journal:
    """Lines of JSON: first what the job is, then a list of results for each batch of rows."""

    def __init__(self, file: IO[bytes], job: dict[str, Any]) -> None:
        """Keep the batches that are whole, if they are this very job's."""
        self._file, head = file, _line(job)
        if (first := file.readline()) != head:
            if first:
                log.info("The input, the model or an option has changed since the interrupted run; starting afresh.")
            file.seek(0)
            file.write(head)
        self._start = end = len(head)
        self.count = 0
        """How many rows have their results here."""
        for line in file if first == head else ():
            try:
                self.count += len(json.loads(line[:-1]))  # without its line break, it was cut short
            except ValueError:
                break
            end += len(line)
        file.truncate(end)

    def results(self) -> Iterator[Any]:
        """Each row's result, in order."""
        self._file.seek(self._start)
        for line in self._file:
            yield from json.loads(line)

    def add(self, results: list[Any]) -> None:
        """Record a batch."""
        self._file.seek(0, os.SEEK_END)
        self._file.write(_line(results))
        self._file.flush()
        self.count += len(results)


@contextmanager
def open_journal(output: Path, job: dict[str, Any]) -> Iterator[Journal]:
    """The journal of an output file. It is erased when the block ends well, and kept otherwise."""
    path, lock = (output.with_name(f"{output.name}.{name}") for name in ("resume", "lock"))
    try:
        with FileLock(lock, blocking=False):
            try:
                with os.fdopen(
                    os.open(path, os.O_RDWR | os.O_CREAT | getattr(os, "O_BINARY", 0), 0o600), "r+b"
                ) as file:
                    yield Journal(file, job)
                path.unlink()
            finally:
                if os.name == "posix":  # elsewhere, releasing the lock removes it
                    lock.unlink(missing_ok=True)
    except Timeout:
        raise ConcordeError(f"Another run is writing {output}; wait for it, or choose another output.") from None


def _line(value: Any) -> bytes:
    return json.dumps(value).encode() + b"\n"
