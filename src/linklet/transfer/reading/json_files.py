"""JSON: an object on each line, or one document with a list of links."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import BinaryIO

import msgspec
from msgspec import Raw

from linklet.core.errors import InvalidInput, quoted
from linklet.core.incoming import Aside, BadRow, Incoming, Source
from linklet.transfer.reading.columns import Columns, key
from linklet.transfer.reading.header import SEARCHED_ROWS
from linklet.transfer.reading.hints import Hints
from linklet.transfer.reading.items import ItemReader, ItemsAside, Unparsed
from linklet.transfer.reading.text import MAX_LINE_LENGTH, Text
from linklet.transfer.reading.values import MAX_NESTING

MAX_DOCUMENT_BYTES = 64 << 20
MAX_DOCUMENT_ITEMS = 500_000
# Items can be counted only once each has an object, at 25 times the size of the smallest.
_MAX_DOCUMENT_COMMAS = 4_000_000

_Piece = tuple[int, str | Raw]
"""An item's line, and its JSON."""

_START = re.compile(
    r"""(?:\s*+(?:\#|//|```).*+)*+ \s* (\{\s*["'}/] | \[\s*([\[{"\]/]|$)) | \#\ Line\ \d+:""",
    re.VERBOSE,
)
_FENCE = re.compile(r"\A(\s*(```|//).*)+|```\s*\Z")
_LISTS = ("data", "links", "shortUrls", "items", "urls", "results")
_DAMAGE = (msgspec.DecodeError, UnicodeError, RecursionError)
_decode = msgspec.json.Decoder().decode
_decode_outer = msgspec.json.Decoder(list[Raw] | dict[str, Raw]).decode


def looks_like_json(start: str) -> bool:
    return _START.match(start[:4096].replace("\r", "\n")) is not None


def open_json(text: Text, hints: Hints) -> Source:
    if _has_lines(text):
        return _Items("JSONL", partial(_lines, text), text.line_count, hints)
    if text.size > MAX_DOCUMENT_BYTES:
        raise _too_large(f"{MAX_DOCUMENT_BYTES >> 20} MiB")
    whole = text.open().read().replace("\r\n", "\n").replace("\r", "\n")
    # A code fence goes, and its lines stay.
    data = _FENCE.sub(lambda fence: "\n" * fence[0].count("\n"), whole).encode()
    del whole
    if data.count(b",") > _MAX_DOCUMENT_COMMAS:
        raise _too_large(f"{_MAX_DOCUMENT_COMMAS:,} values")
    try:
        items, expected = _listed(data)
    except _DAMAGE as error:
        raise InvalidInput(_damage(error, data)) from None
    if len(items) > MAX_DOCUMENT_ITEMS:
        raise _too_large(f"{MAX_DOCUMENT_ITEMS:,} links")
    if any(len(item) > MAX_LINE_LENGTH for item in items):
        raise InvalidInput(f"One of its items is over the limit of {MAX_LINE_LENGTH:,} bytes.")
    lines = _lines_of(items, data)
    numbers = lines or range(1, len(items) + 1)
    source = _Items("JSON", lambda: zip(numbers, items, strict=True), len(items), hints)
    if items and not lines:
        source.notes.append("Its links share a line, so a line number counts links.")
    if expected > len(items):
        source.notes.append(f"It is one page of a longer list: {len(items):,} of {expected:,}.")
    return source


class _Items:
    suffix = ".jsonl"

    def __init__(
        self, kind: str, pieces: Callable[[], Iterator[_Piece]], size: int, hints: Hints
    ) -> None:
        self._pieces = pieces
        self._reader = ItemReader(hints)
        first = list(islice(pieces(), SEARCHED_ROWS))
        self.total = len(first) if len(first) < SEARCHED_ROWS else size
        columns = self._columns(first, hints)
        if columns:
            self._reader.dates.settle(self._date_cells())
        self.name = f"{columns.maker.name}'s {kind}" if columns and columns.maker.name else kind
        self.notes = [*(columns.notes() if columns else ()), *self._reader.dates.notes]

    def __iter__(self) -> Iterator[Incoming | BadRow]:
        read = self._reader.read
        for line, piece in self._pieces():
            try:
                item = _decode(piece)
            except _DAMAGE as error:
                text = piece if isinstance(piece, str) else bytes(piece).decode().replace("\n", " ")
                yield BadRow(line, Unparsed(text), _damage(error))
            else:
                yield read(line, item)

    def set_aside(self, out: BinaryIO) -> Aside:
        return ItemsAside(out)

    def _columns(self, first: Sequence[_Piece], hints: Hints) -> Columns | None:
        """Those of the fullest of the first items. Raises InvalidInput if all lack a URL."""
        found, refusal = [], None
        for _, piece in first:
            try:
                found.append(self._reader.columns(_decode(piece)))
            except InvalidInput as error:
                refusal = refusal or error
            except _DAMAGE:
                continue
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
            with suppress(InvalidInput, *_DAMAGE):
                yield from ((line, cell) for cell in self._reader.date_cells(_decode(piece)))


def _has_lines(text: Text) -> bool:
    """Whether one of the first two lines is a link by itself, and not the start of a list."""
    if text.start.startswith("# Line "):
        return True
    lines = iter(partial(text.open().readline, MAX_LINE_LENGTH), "")
    for line in islice((one for one in map(str.strip, lines) if _is_content(one)), 2):
        if not line.startswith("{") or line.endswith(("[", "{")):
            return False
        with suppress(*_DAMAGE):
            item = _decode(line)
            lists = [item[name] for name in _LISTS if isinstance(item.get(name), list | dict)]
            return not lists or ("url" in item and not any(lists))
    return False


def _is_content(line: str) -> bool:
    return line != "" and line[0] not in "#`/"


def _lines(text: Text) -> Iterator[_Piece]:
    numbered = enumerate(map(str.strip, text.lines()), 1)
    return ((number, line) for number, line in numbered if _is_content(line))


def _listed(data: bytes | Raw, depth: int = 0) -> tuple[list[Raw], int]:
    """The items, which are not decoded yet, and how many the whole list is said to have."""
    outer = _decode_outer(data)
    if isinstance(outer, list):
        return outer, 0
    for name in _LISTS:
        if depth < 2 and name in outer and memoryview(outer[name])[0] in b"[{":
            items, expected = _listed(outer[name], depth + 1)
            return items, expected or _expected(outer)
    if depth:
        # YOURLS numbers its links as link_1, link_2.
        return list(outer.values()), 0
    return [Raw(data)], 0


def _expected(outer: dict[str, Raw]) -> int:
    """As Kutt, Shlink and YOURLS say it."""
    for name, member in (("total", ""), ("pagination", "totalItems"), ("stats", "total_links")):
        with suppress(LookupError, TypeError, ValueError, *_DAMAGE):
            value = _decode(outer[name])
            return int(value[member] if member else value)
    return 0


def _lines_of(items: Sequence[Raw], data: bytes) -> list[int] | None:
    """The line on which each item starts. None if two share one."""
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
