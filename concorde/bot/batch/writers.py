"""Writing a table, with its new columns, in the format that the output's name asks for."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from concorde.bot.output import inert, json_line, one_line, open_output
from concorde.pipeline.files.lines import extension
from concorde.pipeline.files.rows import ABSENT, Cell, Row
from concorde.pipeline.files.table import Table
from concorde.pipeline.language import get_language


@dataclass(frozen=True)
class Output:
    """A table with more columns."""

    table: Table
    names: Sequence[str]
    """Of all the columns, old and new."""
    rows: Iterable[Row]
    texts: Sequence[int]
    """The columns of the question and then of the answer."""

    def with_header(self) -> Iterator[Row]:
        """The rows, below a row of names if the input kept those apart."""
        header = [Row(0, [Cell(name, bold=True) for name in self.names])] if self.table.grid.names is not None else []
        return chain(header, self.rows)


def write_table(output: Output, path: Path, separator: str | None = None) -> None:
    """Write it whole or not at all."""
    table, kind = output.table, extension(path)
    if kind == ".xlsx":
        from concorde.bot.batch.workbook import write_workbook

        write_workbook(output, path)
    elif kind == ".jsonl":
        _write_objects(output, path)
    elif kind == extension(table.path) == ".txt" and table.header is None and len(output.names) == 2:
        with open_output(path) as stream:
            stream.writelines(one_line(row.text(output.texts[-1])) + "\n" for row in output.rows)
    else:
        own = table.grid.delimiter if table.grid.delimiter in (",", ";") else get_language(table.lang).list_separator
        with open_output(path, encoding="utf-8-sig") as stream:  # without the mark, Excel reads a Windows code page
            writer = csv.writer(stream, delimiter=separator or (own if kind == ".csv" else "\t"))
            writer.writerows([inert(cell.text) for cell in row.cells] for row in output.with_header())


def _write_objects(output: Output, path: Path) -> None:
    keys: list[str] = []
    for i, name in enumerate(output.names, 1):
        keys.append(name if name and name not in keys else f"{name or 'column'}_{i}")
    with open_output(path) as stream:
        for row in filter(output.table.is_data, output.rows):
            values = (
                cell.value if cell.number_format == "General" and not cell.formula else _shown(cell)
                for cell in row.cells
            )
            record = {
                key: value for key, value, cell in zip(keys, values, row.cells, strict=False) if cell is not ABSENT
            }
            stream.write(json_line(record) + "\n")


def _shown(cell: Cell) -> object:
    """A workbook's number stays one, unless its zeros would be lost."""
    return cell.value if isinstance(cell.value, int | float) and cell.text == str(cell.value) else cell.text
