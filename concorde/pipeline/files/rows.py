"""Rows and cells, whatever kind of file they come from."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple


class Cell(NamedTuple):
    """A value, with how a workbook shows and computes it."""

    value: Any
    number_format: str = "General"
    bold: bool = False
    formula: str | None = None

    @property
    def text(self) -> str:
        """The value as a person sees it. A number that its format pads with zeros keeps them."""
        match value := self.value:
            case None:
                return self.formula or ""
            case str():
                return value
            case bool() | list() | dict():
                return json.dumps(value, ensure_ascii=False)
            case int() if set(self.number_format) == {"0"}:
                return str(value).zfill(len(self.number_format))
            case _:
                return str(value).removesuffix(" 00:00:00")


ABSENT = Cell(None)
"""Stands where a row has no cell at all, and is told from a JSON `null` by identity."""


class Row(NamedTuple):
    """A row, numbered as the user's editor numbers it."""

    number: int
    cells: list[Cell]
    fault: str | None = None
    """Why the row can't be trusted."""

    def text(self, column: int) -> str:
        """The text of one cell, without the spaces around it."""
        return self.cells[column].text.strip() if column < len(self.cells) else ""

    @property
    def filled(self) -> list[int]:
        """The columns that hold something."""
        return [i for i in range(len(self.cells)) if self.text(i)]


@dataclass(frozen=True)
class Grid:
    """A file or a sheet as rows, before it is known which of them is the header."""

    rows: Callable[[], Iterator[Row]]
    """Reads them from the start each time."""
    names: list[str] | None = None
    """The columns' names, where the format keeps them apart from the rows."""
    delimiter: str | None = None
    sheet: str | None = None
    hidden: bool = False
