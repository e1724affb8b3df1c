"""Read links from a file, whichever program wrote it. The content decides the format."""

import re
from typing import BinaryIO

from linklet.base.errors import InvalidInput
from linklet.transfer.incoming import Source
from linklet.transfer.reading.bookmarks import open_bookmarks
from linklet.transfer.reading.delimited import open_delimited
from linklet.transfer.reading.hints import Hints
from linklet.transfer.reading.items import ItemReader
from linklet.transfer.reading.json_files import looks_like_json, open_json
from linklet.transfer.reading.text import Text

__all__ = ["Hints", "ItemReader", "open_file"]

_ZIP = b"PK\x03\x04"
_UNREAD = {
    b"\xd0\xcf\x11\xe0": "an xls file, or a workbook with a password. Save it as plain xlsx or CSV",
    b"\x1f\x8b": "compressed. Unpack it first",
    b"%PDF-": "a PDF. Export the links as CSV",
    b"{\\rtf": "rich text. Save it as plain text",
    b"SQLite format 3\0": "an SQLite database. Export its table of links as CSV",
    b"-- MySQL dump": "an SQL dump. Export its table of links as CSV",
    b"-- MariaDB dump": "an SQL dump. Export its table of links as CSV",
    b"-- phpMyAdmin SQL Dump": "an SQL dump. Export its table of links as CSV",
}
_MARKUP = re.compile(r"\s*<(!|\?xml|(html|head|meta|title|h1|dl|dt|a|table)[\s>])", re.IGNORECASE)


def open_file(file: BinaryIO, name: str, hints: Hints) -> Source:
    """Open a file as an import's source. Raises InvalidInput for problems with the whole file.

    `file` must be seekable, and stay open while the source is read. `name` is used in messages.
    """
    try:
        return _open(file, hints)
    except InvalidInput as error:
        raise InvalidInput(f"{name}: {error}", error.field) from None


def _open(file: BinaryIO, hints: Hints) -> Source:
    file.seek(0)
    head = file.read(32)
    if head.startswith(_ZIP):
        # Loading openpyxl takes longer than most commands do.
        from linklet.transfer.reading.workbook import open_workbook

        return open_workbook(file, hints)
    for magic, what in _UNREAD.items():
        if head.startswith(magic):
            raise InvalidInput(f"It is {what}.")
    text = Text(file, hints.encoding)
    if not text.start.strip():
        raise InvalidInput("It is empty.")
    if looks_like_json(text.start):
        return open_json(text, hints)
    return open_bookmarks(text, hints) if _MARKUP.match(text.start) else open_delimited(text, hints)
