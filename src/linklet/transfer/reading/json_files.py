"""JSON: an object on each line, or one document with a list of links."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import BinaryIO

import msgspec
from msgspec import Raw

from linklet.base.errors import InvalidInput, quoted
from linklet.transfer.incoming import BadRow, Incoming, RejectWriter, Source
from linklet.transfer.reading.columns import Columns, key
from linklet.transfer.reading.header import SEARCHED_ROWS
from linklet.transfer.reading.hints import Hints
from linklet.transfer.reading.items import ItemReader, Unparsed, completed_hints
from linklet.transfer.reading.json_lists import DAMAGE, LIST_NAMES, find_listing, is_map, with_code
from linklet.transfer.reading.text import MAX_LINE_LENGTH, Text
from linklet.transfer.reading.values import MAX_NESTING

MAX_DOCUMENT_BYTES = 64 << 20
MAX_DOCUMENT_ITEMS = 500_000
# Checked before parsing, because parsed items can take 25 times their size in the file.
_MAX_DOCUMENT_COMMAS = 4_000_000

_Piece = tuple[int, str | Raw]
"""An item's line, and its JSON."""

_START = re.compile(
    r"""(?:\s*+(?:\#|//|```).*+)*+ \s* (\{\s*["'}/] | \[\s*([\[{"\]/]|$)) | \#\ Line\ \d+:""",
    re.VERBOSE,
)
_FENCE = re.compile(r"\A(\s*(```|//).*)+|```\s*\Z")
_decode = msgspec.json.Decoder().decode


def looks_like_json(start: str) -> bool:
    return _START.match(start[:4096].replace("\r", "\n")) is not None


def open_json(text: Text, hints: Hints) -> Source:
    if _has_lines(text):
        return _Items("JSONL", partial(_lines, text), text.line_count, hints)
    if text.size > MAX_DOCUMENT_BYTES:
        raise _too_large(f"{MAX_DOCUMENT_BYTES >> 20} MiB")
    whole = text.open(newline=None).read()
    # Remove Markdown code fences, but keep their lines so that line numbers stay right.
    data = _FENCE.sub(lambda fence: "\n" * fence[0].count("\n"), whole).encode()
    del whole
    if data.count(b",") > _MAX_DOCUMENT_COMMAS:
        raise _too_large(f"{_MAX_DOCUMENT_COMMAS:,} values")
    try:
        listing = find_listing(data)
    except DAMAGE as error:
        raise InvalidInput(_damage(error, data)) from None
    items = listing.items
    if len(items) > MAX_DOCUMENT_ITEMS:
        raise _too_large(f"{MAX_DOCUMENT_ITEMS:,} links")
    if any(len(item) > MAX_LINE_LENGTH for item in items):
        raise InvalidInput(f"One of its items is over the limit of {MAX_LINE_LENGTH:,} bytes.")
    lines = _lines_of(items, data)
    if listing.keys:
        items = list(map(with_code, listing.keys, items))
    numbers = lines or range(1, len(items) + 1)
    source = _Items("JSON", lambda: zip(numbers, items, strict=True), len(items), hints)
    if items and not lines:
        source.notes.append("Its links share a line, so a line number counts links.")
    if listing.total > len(items) or listing.has_more:
        size = f": {len(items):,} of {listing.total:,}" if listing.total > len(items) else ""
        source.warnings.append(f"It is one page of a longer list{size}. Import the others too.")
    return source


class _Items:
    suffix = ".jsonl"

    def __init__(
        self, format_name: str, pieces: Callable[[], Iterator[_Piece]], size: int, hints: Hints
    ) -> None:
        self._pieces = pieces
        first = list(islice(pieces(), SEARCHED_ROWS))
        items = list(_decoded(first))
        self._reader = ItemReader(completed_hints(hints, items))
        self.total = len(first) if len(first) < SEARCHED_ROWS else size
        columns = self._columns(items, hints)
        if columns:
            self._reader.dates.settle(self._date_cells())
        self.name = (
            f"{columns.maker.name}'s {format_name}"
            if columns and columns.maker.name
            else format_name
        )
        self.notes = [*(columns.notes() if columns else ()), *self._reader.dates.notes]
        self.warnings = columns.warnings() if columns else []

    def __iter__(self) -> Iterator[Incoming | BadRow]:
        read = self._reader.read
        for line, piece in self._pieces():
            try:
                item = _decode(piece)
            except DAMAGE as error:
                text = piece if isinstance(piece, str) else bytes(piece).decode().replace("\n", " ")
                yield BadRow(line, Unparsed(text), _damage(error))
            else:
                yield read(line, item)

    def write_rejected(self, out: BinaryIO) -> RejectWriter:
        return self._reader.write_rejected(out)

    def _columns(self, first: Sequence[object], hints: Hints) -> Columns | None:
        """Return the columns of the fullest of the first items. Raises if none has a URL."""
        found, refusal = [], None
        for item in first:
            try:
                found.append(self._reader.columns(item))
            except InvalidInput as error:
                refusal = refusal or error
        if refusal and not found:
            raise refusal
        names = {key(name) for columns in found for name in columns.header}
        for column in hints.columns.values():
            if found and column and key(column) not in names:
                message = (
                    f"--column names {quoted(column)}, but its first links have no such member."
                )
                raise InvalidInput(message, "column")
        return max(found, key=lambda columns: len(columns.header), default=None)

    def _date_cells(self) -> Iterator[tuple[int, str]]:
        for line, piece in self._pieces():
            with suppress(InvalidInput, *DAMAGE):
                yield from ((line, cell) for cell in self._reader.date_cells(_decode(piece)))


def _decoded(pieces: Sequence[_Piece]) -> Iterator[object]:
    for _, piece in pieces:
        with suppress(*DAMAGE):
            yield _decode(piece)


def _has_lines(text: Text) -> bool:
    """Whether the file is JSONL: one of its first two lines is a whole link, not a list."""
    if text.start.startswith("# Line "):
        return True
    lines = iter(partial(text.open().readline, MAX_LINE_LENGTH), "")
    first = list(islice(filter(_is_content, map(str.strip, lines)), 2))
    for line in first:
        if not line.startswith("{") or line.endswith(("[", "{")):
            return False
        with suppress(*DAMAGE):
            item = _decode(line)
            if len(first) == 1 and ("url" not in item or is_map(item)):
                return False
            lists = [item[name] for name in LIST_NAMES if isinstance(item.get(name), list | dict)]
            return not lists or ("url" in item and not any(lists))
    return False


def _is_content(line: str) -> bool:
    return line != "" and line[0] not in "#`/"


def _lines(text: Text) -> Iterator[_Piece]:
    numbered = enumerate(map(str.strip, text.lines()), 1)
    return ((number, line) for number, line in numbered if _is_content(line))


def _lines_of(items: Sequence[Raw], data: bytes) -> list[int] | None:
    """Return the line on which each item starts, or None if two items share a line."""
    lines: list[int] = []
    line, counted, end = 1, 0, 0
    for item in items:
        start = data.find(item, end)
        line += data.count(b"\n", counted, start)
        if lines and lines[-1] == line:
            return None
        lines.append(line)
        counted, end = start, start + len(item)
    return lines


def _damage(error: Exception, data: bytes | None = None) -> str:
    if isinstance(error, RecursionError):
        return f"It is nested more than {MAX_NESTING} deep."
    cause, _, byte = str(error).removeprefix("JSON is malformed: ").partition(" (byte ")
    where = ""
    if data and byte:
        where = f" on line {len(data[: int(byte.rstrip(')')) + 1].splitlines())}"
    cause = "it ends too soon" if "truncated" in cause else cause
    return f"It is not valid JSON{where}: {cause}."


def _too_large(limit: str) -> InvalidInput:
    return InvalidInput(f"The limit for a JSON document is {limit}. JSONL and CSV have none.")
