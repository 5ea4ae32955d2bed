"""Which row of a table is its header, and which column holds what."""

import re
from collections import Counter
from collections.abc import Sequence

from concorde.normalizer import fold
from concorde.pipeline.files.rows import Row

TITLE_ROWS = 20
"""The header is among this many first rows that aren't empty."""
LONGEST_NAME = 4
_WORD = re.compile(r"[^\W\d_]+")
_TEXT = re.compile(r"(?<![\w-])[^\W\d_]{2,}(?![\w-]*\d)")


def column_key(name: str) -> str:
    """A name without case, ё, or the marks around and between its words."""
    return " ".join(re.findall(r"[^\W_]+", fold(name))) or name.strip()


def named_header(rows: Sequence[Row], names: Sequence[str]) -> Row | None:
    """The first row that has one of the names and is no mere title, which would stand alone above wider rows."""
    wide = usual_width(rows) > 1
    found = [
        row
        for row in rows[:TITLE_ROWS]
        if (len(row.filled) > 1 or not wide) and any(column_key(cell.text) in names for cell in row.cells)
    ]
    return found[0] if found else None


def find_header(rows: Sequence[Row], names: Sequence[str]) -> Row | None:
    """The header among a table's first filled rows, if it has one.

    Without a known name, it is the first full row, provided that it reads as labels and not as data.
    """
    width, named = usual_width(rows), named_header(rows, names)
    first = next((row for row in rows if len(row.filled) >= width), None)
    if first is None or (named and (named.number <= first.number or width == 1 or _are_labels(named))):
        return named
    if width == 1:  # a lone `Привет` is a message; `user_input` and `Вопрос клиента` are not
        label = first.text(first.filled[0])
        return (
            first
            if _are_labels(first) and ((label.isidentifier() and label.isascii()) or mentions(label, names))
            else None
        )
    return first if _are_labels(first) else None


def usual_width(rows: Sequence[Row]) -> int:
    """How many cells most rows fill; of two numbers as common, the larger."""
    counts = Counter(len(row.filled) for row in rows)
    return max(counts, key=lambda width: (counts[width], width), default=0)


def mentions(label: str, names: Sequence[str]) -> bool:
    """Whether a label such as `Вопрос клиента` has one of the names as a word."""
    return not set(names).isdisjoint(column_key(label).split())


def holds_text(rows: Sequence[Row], column: int) -> bool:
    """Whether most of a column's values have words in them, unlike numbers, dates and codes."""
    cells = [row.cells[column] for row in rows if row.text(column)]
    return 2 * sum(isinstance(cell.value, str) and bool(_TEXT.search(cell.value)) for cell in cells) > len(cells)


def _are_labels(row: Row) -> bool:
    labels = [row.text(column) for column in row.filled]
    return all(
        len(label.split()) <= LONGEST_NAME and label[-1] not in "?!" and (_WORD.search(label) or label in "#№")
        for label in labels
    )
