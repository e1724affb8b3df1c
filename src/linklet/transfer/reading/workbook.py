"""Read links from a sheet of an xlsx workbook."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import Any, BinaryIO

import openpyxl

from linklet.base.errors import InvalidInput, quoted
from linklet.base.spreadsheet import from_text_cell
from linklet.transfer.incoming import Source
from linklet.transfer.reading.columns import MAX_COLUMNS, check_fields
from linklet.transfer.reading.header import SEARCHED_ROWS, Row, find_layout, likeness
from linklet.transfer.reading.hints import Hints
from linklet.transfer.reading.table import Table
from linklet.transfer.reading.unpacking import MAX_ROWS, check_size, too_many_rows
from linklet.transfer.reading.values import number_cell

# openpyxl warns of each feature that it could not write back, but nothing is written here.
warnings.filterwarnings("ignore", module=r"openpyxl\.")


def open_workbook(file: BinaryIO, hints: Hints) -> Source:
    check_fields(hints.columns)
    with _refusing_damage():
        check_size(file)
        book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        sheet = _chosen(book.worksheets, hints)
        layout = find_layout(_first_rows(sheet), hints.columns)
        # All of it is read once, so that damage shows before any link is imported.
        size = sum(1 for _ in _rows(sheet))
    table = Table("workbook", partial(_rows, sheet), layout, hints, size)
    if len(book.worksheets) > 1:
        table.notes.insert(0, f"Only the sheet {quoted(sheet.title)} is read.")
    return table


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except InvalidInput:
        raise
    # openpyxl has no error of its own for a broken file, and raises whatever it runs into.
    except Exception:
        raise InvalidInput("It is a damaged workbook. Save it again, or as CSV.") from None


def _chosen(sheets: list[Any], hints: Hints) -> Any:
    def listed(some: list[Any]) -> str:
        return ", ".join(quoted(sheet.title) for sheet in some[:20])

    if hints.sheet:
        for sheet in sheets:
            if sheet.title.strip().casefold() == hints.sheet.strip().casefold():
                return sheet
        message = f"It has no sheet {quoted(hints.sheet)}, only {listed(sheets)}."
        raise InvalidInput(message, "sheet")
    shown = [sheet for sheet in sheets if sheet.sheet_state == "visible"] or sheets
    scores = [(likeness(_first_rows(sheet), hints.columns), sheet) for sheet in shown]
    named = [sheet for (known_names, _), sheet in scores if known_names]
    found = named or [sheet for (_, width), sheet in scores if width] or shown[:1]
    if len(found) > 1:
        message = f"Several sheets have links: {listed(found)}. Choose one with --sheet."
        raise InvalidInput(message, "sheet")
    return found[0]


def _first_rows(sheet: Any) -> list[Row]:
    return list(islice(_rows(sheet), SEARCHED_ROWS))


def _rows(sheet: Any) -> Iterator[Row]:
    # Many programs state a wrong size, and rows beyond it would be lost.
    sheet.reset_dimensions()
    for number, row in enumerate(sheet.iter_rows(), 1):
        if number > MAX_ROWS:
            raise too_many_rows()
        cells = [_text(cell) for cell in row[: MAX_COLUMNS + 1]]
        while cells and not cells[-1].strip():
            cells.pop()
        if cells:
            yield number, cells


def _text(cell: Any) -> str:
    """Return a cell as the sheet would save it to CSV, but with dates always in ISO form."""
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):
        return from_text_cell(value)
    if isinstance(value, bool):
        return str(value).upper()
    if not isinstance(value, int | float):
        return str(value)
    # The format 000 shows 7 as 007.
    padding = cell.number_format
    return number_cell(value).zfill(0 if padding.strip("0") else len(padding))
