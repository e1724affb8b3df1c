"""CSV that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import islice

from pydantic import BaseModel

from linklet.core.figures import MEASURES, Counts, GroupStats, Stats

BOM = "\ufeff"
"""Excel reads CSV as UTF-8 only if it starts with this byte order mark."""

# Some spreadsheets trim a cell first, and some read the full-width signs too.
# Text that has apostrophes before such a sign gets one more, so that taking one off is never wrong.
_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[-=+@－＝＋＠])")
_ROWS_PER_CHUNK = 1000


def as_text_cell(text: str) -> str:
    """With an apostrophe before it, if a spreadsheet would run it as a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def from_text_cell(cell: str) -> str:
    """The text that `as_text_cell` was given."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def stats_csv(stats: Stats) -> Iterator[str]:
    """One table: a section, a name, and the counts that apply."""

    def counts(figures: Counts) -> list[int]:
        return [getattr(figures, measure) for measure in MEASURES]

    rows: list[Sequence[object]] = [("total", None, *counts(stats))]
    rows += [("imported", None, stats.imported_visits)] if stats.imported_visits else []
    rows += [(stats.by, bucket.start, *counts(bucket)) for bucket in stats.series]
    for section, slices in stats.breakdowns().items():
        rows += [(section, one.name, one.visits) for one in slices]
    if isinstance(stats, GroupStats):
        rows += [("leaders", link.code, link.visits) for link in stats.leaders]
        rows += [("not_found", one.code, one.requests) for one in stats.not_found]
    columns = ("section", "name", *MEASURES)
    return _table(columns, ([*row, *[None] * (len(columns) - len(row))] for row in rows))


def models_csv(kind: type[BaseModel], items: Iterable[BaseModel]) -> Iterator[str]:
    columns = list(kind.model_fields)
    return _table(columns, ([getattr(item, column) for column in columns] for item in items))


def _table(columns: Sequence[str], rows: Iterator[Sequence[object]]) -> Iterator[str]:
    chunk: list[Sequence[object]] = [columns]
    while chunk:
        yield csv_text(map(_cell, row) for row in chunk)
        chunk = list(islice(rows, _ROWS_PER_CHUNK))


def _cell(value: object) -> object:
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list):
        value = ", ".join(map(str, value))
    return as_text_cell(value) if isinstance(value, str) else value
