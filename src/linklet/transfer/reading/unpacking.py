"""Refuse a workbook that would take too much memory, before openpyxl opens it.

openpyxl keeps an object for every XML element, except those of rows and shared strings that it has
finished with. So a file of 100 KB could take gigabytes.
"""

import zipfile
from contextlib import suppress
from typing import IO, BinaryIO
from xml.parsers import expat

from linklet.base.errors import InvalidInput

MAX_UNPACKED_BYTES = 128 << 20
# Sheets are read row by row, but all else is held in memory, the texts of the cells too.
MAX_HELD_BYTES = 32 << 20
MAX_ROWS = 1 << 20
_MAX_HELD_ELEMENTS = 500_000

_SHEETS = "xl/worksheets/sheet"
_NEVER_READ = ("xl/media/", "xl/calcChain.xml")


def check_size(file: BinaryIO) -> None:
    """Raise InvalidInput if the workbook is too large. zipfile enforces each part's stated size."""
    archive = zipfile.ZipFile(file)
    parts = archive.infolist()
    if not any(part.filename.lower().endswith("workbook.xml") for part in parts):
        raise InvalidInput("It is an archive, and no xlsx workbook. Unpack it, or save it as xlsx.")
    read = [part for part in parts if not part.filename.startswith(_NEVER_READ)]
    held = [part for part in read if not part.filename.startswith(_SHEETS)]
    for some, limit in ((parts, MAX_UNPACKED_BYTES), (held, MAX_HELD_BYTES)):
        if sum(part.file_size for part in some) > limit:
            raise InvalidInput(f"It unpacks to over {limit >> 20} MiB. Save the sheet as CSV.")
    elements = _Elements()
    for part in read:
        with archive.open(part) as content:
            elements.count(part.filename, content)


def too_many_rows() -> InvalidInput:
    return InvalidInput(f"It has more than {MAX_ROWS:,} rows, which is the limit.")


class _Elements:
    def __init__(self) -> None:
        self._held = 0

    def count(self, name: str, content: IO[bytes]) -> None:
        is_sheet = name.startswith(_SHEETS)
        passing = "row" if is_sheet else "si" if name == "xl/sharedStrings.xml" else None
        held_before: list[int] = []
        passed = 0

        def start(tag: str, attributes: object) -> None:
            if tag.rpartition(":")[2] == passing:
                held_before.append(self._held)
            self._held += 1
            if self._held > _MAX_HELD_ELEMENTS:
                raise InvalidInput("It has too many styles, or cells in a row. Save it as CSV.")

        def end(tag: str) -> None:
            nonlocal passed
            if tag.rpartition(":")[2] == passing:
                self._held = held_before.pop()
                passed += 1
                if is_sheet and passed > MAX_ROWS:
                    raise too_many_rows()

        parser = expat.ParserCreate()
        parser.StartElementHandler, parser.EndElementHandler = start, end
        parser.EntityDeclHandler = _refuse_entity
        # Not every part is XML, and openpyxl finds the damage in those that matter.
        with suppress(expat.ExpatError):
            # Read large pieces: expat rescans an unfinished attribute for every piece.
            while piece := content.read(1 << 22):
                parser.Parse(piece)


def _refuse_entity(*declaration: object) -> None:
    raise InvalidInput("It defines XML entities, which no workbook does.")
