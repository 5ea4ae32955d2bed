"""Tables that are stored as text: plain lines, CSV and TSV, and JSONL."""

import csv
import json
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from concorde.normalizer import ConcordeError
from concorde.pipeline.files.lines import UNDECODED, open_text
from concorde.pipeline.files.rows import ABSENT, Cell, Grid, Row

LONGEST_CELL = 1_000_000
MOST_KEYS = 1000
UNREADABLE = "unreadable"
"""The column that keeps a line of JSONL that is not an object."""
_DAMAGED = "has bytes that are not text"


def plain_grid(path: Path, lang: str, name: str) -> Grid:
    """Each line as a row of one column."""

    def rows() -> Iterator[Row]:
        with open_text(path, lang) as text:
            yield from (_row(number, [line.removesuffix("\n")]) for number, line in enumerate(text, 1))

    return Grid(rows, [name])


def delimited_grid(path: Path, lang: str, delimiter: str) -> Grid:
    """CSV or TSV. Cells stay text, exactly as they are written."""

    def rows() -> Iterator[Row]:
        with open_text(path, lang, newline="") as text:
            yield from (_row(number, fields) for number, fields in enumerate(_records(text, delimiter), 1))

    return Grid(rows, delimiter=delimiter)


def json_grid(path: Path, lang: str) -> Grid:
    """One object a line, with a column for each key that any of them has."""
    keys: dict[str, None] = {}
    for _, record, _ in json_records(path, lang):
        keys |= dict.fromkeys(record)
        if len(keys) > MOST_KEYS:
            raise ConcordeError(f"{path} has over {MOST_KEYS:,} different keys; give its lines the same ones.")
    if list(keys) == [UNREADABLE]:
        raise ConcordeError(f"No line of {path} is a JSON object; write one {{...}} on each line.")

    def rows() -> Iterator[Row]:
        for number, record, fault in json_records(path, lang):
            yield Row(number, [Cell(record[key]) if key in record else ABSENT for key in keys], fault)

    return Grid(rows, list(keys))


def json_records(path: Path, lang: str) -> Iterator[tuple[int, dict[str, Any], str | None]]:
    """The number of each line that isn't blank, its object, and what is wrong with it."""
    with open_text(path, lang) as text:
        for number, line in enumerate(text, 1):
            if not line.strip():
                continue
            try:
                record = json.loads(line)
                fault = _DAMAGED if UNDECODED.search(line) else None if isinstance(record, dict) else "is not an object"
            except (ValueError, RecursionError) as error:
                fault = f"is not JSON ({getattr(error, 'msg', 'nested too deeply')})"
            yield number, {UNREADABLE: UNDECODED.sub("\ufffd", line.removesuffix("\n"))} if fault else record, fault


def _row(number: int, fields: list[str]) -> Row:
    if any(map(UNDECODED.search, fields)):
        return Row(number, [Cell(UNDECODED.sub("\ufffd", field)) for field in fields], _DAMAGED)
    return Row(number, list(map(Cell, fields)))


def _records(lines: Iterator[str], delimiter: str) -> Iterator[list[str]]:
    """Where quotes don't pair up as CSV's do, they are the text's own, and one line is one record."""
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_CELL))
    again, taken = deque[str](), list[str]()

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(lines, ""):
            taken.append(line)
            yield line

    while True:
        try:
            for fields in csv.reader(feed(), delimiter=delimiter, strict=True):
                yield fields
                taken.clear()
            return
        except csv.Error:
            yield taken[0].rstrip("\r\n").split(delimiter)
            again.extendleft(reversed(taken[1:]))
            taken.clear()
