"""Writing an Excel workbook, a row at a time."""

import datetime
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import xlsxwriter
from openpyxl.utils.datetime import to_excel

from concorde.bot.batch.writers import Output
from concorde.bot.output import open_draft
from concorde.normalizer import ConcordeError
from concorde.pipeline.files.rows import Cell, Row

MOST_ROWS, MOST_COLUMNS, LONGEST_CELL = 1_048_576, 16_384, 32_767
EXACT_BELOW = 10**15
"""Excel rounds a number to 15 digits, so a longer one is written as text."""
TEXT_WIDTH = 60
_TIMES = datetime.date, datetime.time, datetime.timedelta


def check_fits(path: Path, rows: int, columns: int, longest: int) -> None:
    """Refuse a table that Excel would cut short."""
    for size, limit, unit in (
        (rows, MOST_ROWS, "rows"),
        (columns, MOST_COLUMNS, "columns"),
        (longest, LONGEST_CELL, "characters in a cell"),
    ):
        if size > limit:
            raise ConcordeError(f"{path} would need {size:,} {unit}, and Excel allows {limit:,}; write .csv or .jsonl.")


def write_workbook(output: Output, path: Path) -> None:
    """The input's other sheets go along. Text is always written as text, so none becomes a formula or a link."""
    table = output.table
    with open_draft(path) as draft, xlsxwriter.Workbook(draft, {"constant_memory": True, "use_zip64": True}) as book:
        book.set_properties({"created": datetime.datetime.fromtimestamp(table.path.stat().st_mtime, datetime.UTC)})
        style = cache(lambda number_format, bold: book.add_format({"num_format": number_format, "bold": bold}))

        def fill(sheet: Any, rows: Iterable[Row]) -> None:
            for i, row in enumerate(rows):
                for j, cell in enumerate(row.cells):
                    plain = cell.number_format == "General" and not cell.bold
                    _write_cell(sheet, i, j, cell, None if plain else style(cell.number_format, cell.bold))

        for grid in table.sheets:
            sheet = book.add_worksheet(grid.sheet)
            if grid is table.grid:
                sheet.activate()
                for column in output.texts:
                    sheet.set_column(column, column, TEXT_WIDTH)
            elif grid.hidden:
                sheet.hide()
            fill(sheet, output.with_header() if grid is table.grid else grid.rows())


def _write_cell(sheet: Any, row: int, column: int, cell: Cell, style: Any) -> None:
    value = cell.value
    if cell.formula:
        shown = to_excel(value) if isinstance(value, _TIMES) else value  # type: ignore[no-untyped-call]
        sheet.write_formula(row, column, cell.formula, style, "" if shown is None else shown)
    elif isinstance(value, bool):
        sheet.write_boolean(row, column, value, style)
    elif isinstance(value, int | float) and abs(value) < EXACT_BELOW:
        sheet.write_number(row, column, value, style)
    elif isinstance(value, _TIMES):
        sheet.write_datetime(row, column, value, style)
    elif text := cell.text.encode(errors="replace").decode():
        if text.startswith("<r>") and text.endswith("</r>"):  # the library would take that for its own markup
            sheet.write_rich_string(row, column, text[0], text[1], text[2:])
        else:
            sheet.write_string(row, column, text, style)
