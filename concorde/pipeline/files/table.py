"""A table in any format that users bring, with its header found and its columns known by name."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Self

from concorde.normalizer import ConcordeError
from concorde.pipeline.files.header import column_key, find_header, holds_text, mentions, named_header, usual_width
from concorde.pipeline.files.lines import extension, is_gzipped
from concorde.pipeline.files.rows import Grid, Row
from concorde.pipeline.files.text_grids import delimited_grid, json_grid, plain_grid
from concorde.pipeline.language import get_language

TABLES = (".xlsx", ".csv", ".tsv", ".jsonl")
FORMATS = (*TABLES, ".txt")
SAMPLE_ROWS = 200
_DELIMITERS = {".csv": ";,\t|", ".tsv": "\t;,", ".txt": "\t"}
_ENGLISH = {
    "question": ["question", "questions", "q", "message", "query", "prompt", "request", "utterance", "input", "text"],
    "answer": ["answer", "answers", "a", "reply", "response", "output"],
}


def check_format(path: Path) -> str:
    """A table's extension, if it is one that we read and write."""
    if (kind := extension(path)) not in FORMATS or (kind == ".xlsx" and is_gzipped(path)):
        raise ConcordeError(f"Can't tell the format of {path}; use {', '.join(FORMATS)}, the text ones also as .gz.")
    return kind


@dataclass(frozen=True)
class Table:
    """One grid of a file, with its header."""

    path: Path
    lang: str
    grid: Grid
    sheets: Sequence[Grid]
    """All the grids of the file, this one among them."""
    header: Row | None
    sample: Sequence[Row]
    """The first filled rows below the header."""

    @classmethod
    def open(cls, path: Path, lang: str, *, column: str | None = None, sheet: str | None = None) -> Self:
        """Find the sheet, the separator and the header. `column` is a name that the header is known to have."""
        names = [column_key(column)] if column and not column.isdecimal() else column_names("question", lang)
        if (kind := check_format(path)) == ".xlsx":
            from concorde.pipeline.files.workbook import workbook_grids

            grid = _choose_sheet(path, sheets := workbook_grids(path), sheet, names)
        else:
            sheets = [grid := json_grid(path, lang) if kind == ".jsonl" else _choose_delimiter(path, lang, names)]
        sample = _sample(grid)
        header = find_header(sample, names) if grid.names is None else None
        return cls(path, lang, grid, sheets, header, [r for r in sample if not header or r.number > header.number])

    @property
    def names(self) -> list[str]:
        """The columns' names as they are written; none if there is no header."""
        return [cell.text.strip() for cell in self.header.cells] if self.header else self.grid.names or []

    def is_data(self, row: Row) -> bool:
        """Whether a row is below the header and not empty."""
        return row.number > (self.header.number if self.header else 0) and bool(row.fault or row.filled)

    def rows(self) -> Iterator[Row]:
        """Every row, the titles, the header and the empty ones too."""
        width = len(self.header.cells) if self.header and self.grid.delimiter else None
        for row in self.grid.rows():
            if width and len(row.cells) > width and self.is_data(row) and max(row.filled, default=0) >= width:
                row = row._replace(fault=f"has {len(row.cells)} cells, and the header has {width}")
            yield row

    def column(self, role: str, name: str | None = None, *, option: str = "--column") -> int:
        """The column called or numbered `name`; without that, the one named for its role, or the only one with text."""
        found = self.called(name) if name else self.named_for(role) or self.text_columns()
        if len(found) != 1:
            fault = (
                f"has {'several columns' if found else 'no column'} {name!r}" if name else f"has no clear {role} column"
            )
            raise ConcordeError(f"{self.path} {fault}; name one with {option}. Its columns: {self.listing()}.")
        return found[0]

    def called(self, name: str) -> list[int]:
        """The columns with a name, or else the one with that number, counted from 1."""
        named = [i for i, own in enumerate(self.names) if column_key(own) == column_key(name)]
        return named or [i for i in range(self._width) if str(i + 1) == name]

    def named_for(self, role: str) -> list[int]:
        """The columns whose names say `question` or `answer`, in English or the model's language."""
        names, keys = column_names(role, self.lang), list(map(column_key, self.names))
        texts = self.text_columns()
        for name in sorted(names, key=lambda name: not any(keys[i] == name for i in texts if i < len(keys))):
            if found := [i for i, key in enumerate(keys) if key == name]:
                return found
        return [i for i in texts if i < len(keys) and mentions(keys[i], [name for name in names if len(name) > 1])]

    def text_columns(self) -> list[int]:
        """The columns that hold words."""
        sound = [row for row in self.sample if not row.fault]
        return [i for i in range(self._width) if holds_text(sound, i)]

    def listing(self) -> str:
        """The columns, as an error lists them."""
        return ", ".join(self.label(i) for i in range(self._width)) or "none, as it is empty"

    def label(self, column: int) -> str:
        """A column's name, or else its number."""
        return repr(self.names[column]) if any(self.names[column : column + 1]) else f"number {column + 1}"

    @property
    def _width(self) -> int:
        return max([len(self.names), *(row.filled[-1] + 1 for row in self.sample if row.filled)])


def column_names(role: str, lang: str) -> list[str]:
    """What people call a column of questions or of answers, the likeliest first."""
    own = get_language(lang).column_names[role]
    return [*own[:1], *_ENGLISH[role], *own[1:]]


def _sample(grid: Grid) -> list[Row]:
    return list(islice((row for row in grid.rows() if row.filled), SAMPLE_ROWS))


def _choose_sheet(path: Path, sheets: Sequence[Grid], title: str | None, names: Sequence[str]) -> Grid:
    if title is not None:
        if found := [grid for grid in sheets if str(grid.sheet).casefold() == title.casefold()]:
            return found[0]
        raise ConcordeError(f"{path} has no sheet {title!r}; its sheets: {', '.join(repr(g.sheet) for g in sheets)}.")
    filled = [(grid, rows) for grid in sheets if not grid.hidden and (rows := _sample(grid))]
    likely = [grid for grid, rows in filled if named_header(rows, names)] or [grid for grid, _ in filled] or sheets[:1]
    if len(likely) != 1:
        titles = ", ".join(repr(grid.sheet) for grid in likely)
        raise ConcordeError(f"{path} has several sheets that may hold the questions ({titles}); name one with --sheet.")
    return likely[0]


def _choose_delimiter(path: Path, lang: str, names: Sequence[str]) -> Grid:
    """The separator that gives a header with a known name, or else even columns, or else leaves one column whole."""
    kind = extension(path)

    def merit(grid: Grid) -> tuple[int, float]:
        rows = _sample(grid)
        if (header := named_header(rows, names)) and len(header.cells) > 1:
            return 2, len(header.cells)
        width = len(rows[-1].cells) if rows else 0
        even = sum(len(row.cells) == width for row in rows) / max(len(rows), 1)
        # In `Привет, бот`, the space after the comma shows that it is the text's own; in `1, Привет` it doesn't.
        prose = all(re.match(r"\s|$", cell.text) for row in rows for cell in row.cells[1:])
        prose = prose and not all(row.text(0).isdecimal() for row in rows[1:] or rows)
        if usual_width(rows) > 1 and even > 0.5 and not prose and kind != ".txt":
            return 1, even
        return 0, sum(len(row.cells) == 1 for row in rows)

    rank, best = max(
        ((merit(grid), grid) for grid in (delimited_grid(path, lang, mark) for mark in _DELIMITERS[kind])),
        key=lambda pair: pair[0],
    )
    return plain_grid(path, lang, "question") if kind == ".txt" and rank[0] == 0 else best
