"""Read links from a file, whichever program wrote it."""

import csv
import io
from collections.abc import Iterator
from datetime import datetime
from typing import BinaryIO, cast

from linklet.core.errors import InvalidInput
from linklet.core.incoming import Aside, BadRow, Incoming, Source
from linklet.transfer.reading.hints import Hints
from linklet.transfer.reading.items import ItemReader, ItemsAside

__all__ = ["Hints", "ItemReader", "ItemsAside", "open_file"]


def open_file(file: BinaryIO, name: str, hints: Hints) -> Source:
    """`file` must be seekable, and stay open while the source is read."""
    return _Csv(file, name, hints)


class _Csv:
    name = "CSV"
    suffix = ".csv"

    def __init__(self, file: BinaryIO, name: str, hints: Hints) -> None:
        self._file, self._hints = file, hints
        self.notes: list[str] = []
        file.seek(0)
        self._header = next(csv.reader([file.readline().decode("utf-8-sig")]), [])
        self.total = sum(1 for _ in file)
        if hints.columns.get("url", "url") not in self._header:
            raise InvalidInput(f"{name} has no column of URLs. Give --column url=NAME.", "column")

    def __iter__(self) -> Iterator[Incoming | BadRow]:
        self._file.seek(0)
        rows = csv.reader(line.decode() for line in self._file)
        next(rows)
        for cells in filter(None, rows):
            row = dict(zip(self._header, cells, strict=False))
            try:
                created = row.get("created_at")
                yield Incoming(
                    rows.line_num,
                    cells,
                    row.get(self._hints.columns.get("url", "url"), ""),
                    (row["code"],) if row.get("code") else (),
                    row.get("title") or None,
                    tuple(filter(None, row.get("tags", "").split("|"))),
                    datetime.fromisoformat(created).timestamp() if created else None,
                    clicks=int(row.get("clicks") or 0),
                )
            except ValueError as error:
                yield BadRow(rows.line_num, cells, str(error))

    def set_aside(self, out: BinaryIO) -> Aside:
        return _CsvAside(out, self._header)


class _CsvAside:
    def __init__(self, out: BinaryIO, header: list[str]) -> None:
        self._out = out
        self._write([*header, "import_problem"])

    def add(self, row: BadRow) -> None:
        self._write([*cast(list[str], row.raw), row.reason])

    def close(self) -> None:
        self._out.flush()

    def _write(self, cells: list[str]) -> None:
        csv.writer(text := io.StringIO()).writerow(cells)
        self._out.write(text.getvalue().encode())
