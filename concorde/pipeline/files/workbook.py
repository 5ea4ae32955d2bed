"""Excel workbooks, read a row at a time."""

import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from concorde.normalizer import ConcordeError
from concorde.pipeline.files.rows import ABSENT, Cell, Grid, Row

MOST_UNPACKED = 4 << 30


def workbook_grids(path: Path) -> list[Grid]:
    """Every sheet, in order."""
    with _open(path) as book:
        return [
            Grid(partial(_rows, path, sheet.title), sheet=sheet.title, hidden=sheet.sheet_state != "visible")
            for sheet in book.worksheets
        ]


@contextmanager
def _open(path: Path, *, values: bool = False) -> Iterator[Any]:
    warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions, which we don't read
    try:
        with path.open("rb") as file:
            if sum(member.file_size for member in zipfile.ZipFile(file).infolist()) > MOST_UNPACKED:
                raise ConcordeError(f"{path} unpacks to over {MOST_UNPACKED >> 30} GiB; save it as CSV.")
            with closing(openpyxl.load_workbook(file, read_only=True, data_only=values, keep_links=False)) as book:
                yield book
    except (zipfile.BadZipFile, zlib.error, KeyError, SyntaxError, ValueError) as error:
        raise ConcordeError(
            f"{path} is not a readable workbook ({error}); save it as .xlsx, without a password."
        ) from error


def _sheet_rows(book: Any, title: str) -> Iterator[tuple[int, tuple[Any, ...]]]:
    book[title].reset_dimensions()  # some programs record a wrong size, and rows past it would be lost
    return enumerate(book[title].rows, 1)


def _rows(path: Path, title: str) -> Iterator[Row]:
    """A formula's last value takes a second reader, which is opened only if there is a formula."""
    with ExitStack() as stack:
        computed = None
        for number, cells in _sheet_rows(stack.enter_context(_open(path)), title):
            values = cells
            if any(cell.data_type == "f" for cell in cells):
                computed = computed or _sheet_rows(stack.enter_context(_open(path, values=True)), title)
                values = next(row for at, row in computed if at == number)
            yield Row(number, [_cell(cell, shown.value) for cell, shown in zip(cells, values, strict=True)])


def _cell(cell: Any, value: Any) -> Cell:
    if cell.value is None:
        return ABSENT
    formula = cell.value if cell.data_type == "f" and isinstance(cell.value, str) else None
    return Cell(unescape(value) if isinstance(value, str) else value, cell.number_format, bool(cell.font.b), formula)
