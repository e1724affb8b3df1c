"""A file's bytes as text, checked once and then read as often as is needed."""

import codecs
import io
import json
from typing import Any, BinaryIO, TextIO

from linklet.base.errors import InvalidInput

MAX_LINE_LENGTH = 1 << 20
_CHUNK = 1 << 16
_MARKED = ("utf-8-sig", "utf-16", "utf-32")


class Text:
    """Raises InvalidInput unless all of the file is in the encoding."""

    def __init__(self, file: BinaryIO, encoding: str | None) -> None:
        self._file = file
        self.size = file.seek(0, io.SEEK_END)
        file.seek(0)
        # A byte order mark names the encoding. Without one this gives UTF-8 for any usual text.
        declared = json.detect_encoding(file.read(4))
        self._encoding = declared if declared in _MARKED else encoding or "utf-8"
        self.line_count = 0
        if not encoding and declared not in ("utf-8", *_MARKED):
            # Its zero bytes would pass as UTF-8.
            raise self._wrong_encoding(declared)
        self._long_line: int | None = None
        self._measure()
        self.start = self.open().read(_CHUNK)

    def open(self) -> TextIO:
        """From the start, with the line ends as they are. It need not be closed."""
        return io.TextIOWrapper(io.BufferedReader(_View(self._file)), self._encoding, newline="")

    def lines(self) -> TextIO:
        """As `open`, for reading by lines. Raises InvalidInput if one is too long for that."""
        if self._long_line:
            message = f"Line {self._long_line} is over the limit of {MAX_LINE_LENGTH:,} characters."
            raise InvalidInput(message)
        return self.open()

    def _measure(self) -> None:
        decoder = codecs.getincrementaldecoder(self._encoding)()
        line_ends = io.IncrementalNewlineDecoder(None, translate=True)
        length, is_last = 0, False
        self._file.seek(0)
        while not is_last:
            data = self._file.read(_CHUNK)
            is_last = not data
            try:
                text = line_ends.decode(decoder.decode(data, is_last), is_last)
            except UnicodeError as error:
                if isinstance(error, UnicodeDecodeError):
                    before = error.object[: error.start].decode(self._encoding, "replace")
                    self.line_count += line_ends.decode(before, True).count("\n")
                raise self._wrong_encoding() from None
            first, last = text.find("\n"), text.rfind("\n")
            length += len(text) if first < 0 else first
            if length > MAX_LINE_LENGTH:
                self._long_line = self._long_line or self.line_count + 1
            if last >= 0:
                length = len(text) - last - 1
                self.line_count += text.count("\n")
        self.ends_mid_line = length > 0
        self.line_count += self.ends_mid_line

    def _wrong_encoding(self, likely: str = "windows-1252") -> InvalidInput:
        name = self._encoding.removesuffix("-sig").upper()
        return InvalidInput(
            f"Line {self.line_count + 1} is not {name} text. Save the file as UTF-8, or name its "
            f"encoding, as in --encoding {likely}.",
            "encoding",
        )


class _View(io.RawIOBase):
    """Keeps a place of its own in the file, and does not close it."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._place = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._file.seek(self._place)
        data = self._file.read(len(buffer))
        buffer[: len(data)] = data
        self._place += len(data)
        return len(data)
