"""A file's bytes as text, checked once and then read as often as is needed."""

import io
import json
import re
from functools import partial
from typing import Any, BinaryIO, TextIO

from linklet.base.errors import InvalidInput

MAX_LINE_LENGTH = 1 << 20
_START_LENGTH = 1 << 16
_WITH_BYTE_ORDER_MARK = ("utf-8-sig", "utf-16", "utf-32")


class Text:
    """A seekable file as text. Creating one raises InvalidInput unless the whole file decodes."""

    def __init__(self, file: BinaryIO, encoding: str | None) -> None:
        self._file = file
        self.size = file.seek(0, io.SEEK_END)
        file.seek(0)
        found = json.detect_encoding(file.read(4))
        # A byte order mark outranks --encoding, which may be left over from the original of a file
        # of rejected rows.
        self._encoding = found if found in _WITH_BYTE_ORDER_MARK else encoding or found
        self.line_count = 0
        self._long_line: int | None = None
        self._count_lines()
        self.start = self.open().read(_START_LENGTH)

    def open(self, newline: str | None = "") -> TextIO:
        """Return a new reader at the start, which need not be closed. It keeps line ends."""
        view = io.BufferedReader(_View(self._file))
        return io.TextIOWrapper(view, self._encoding, newline=newline)

    def lines(self) -> TextIO:
        """As `open`, for reading by lines. Raises InvalidInput if a line is too long for that."""
        if self._long_line:
            message = f"Line {self._long_line} is over the limit of {MAX_LINE_LENGTH:,} characters."
            raise InvalidInput(message)
        return self.open()

    def _count_lines(self) -> None:
        line = "\n"
        try:
            for line in iter(partial(self.open(newline=None).readline, MAX_LINE_LENGTH + 1), ""):
                if line[-1] == "\n":
                    self.line_count += 1
                elif len(line) > MAX_LINE_LENGTH:
                    self._long_line = self._long_line or self.line_count + 1
        except UnicodeError as error:
            raise self._wrong_encoding(error) from None
        self.ends_mid_line = line[-1] != "\n"
        self.line_count += self.ends_mid_line

    def _wrong_encoding(self, error: UnicodeError) -> InvalidInput:
        line = self.line_count + 1
        if isinstance(error, UnicodeDecodeError):
            # The decoder works a block ahead of the lines that have been counted.
            before = error.object[: error.start].decode(self._encoding, "replace")
            line += len(re.findall(r"\r\n?|\n", before))
        return InvalidInput(
            f"Line {line} is not {self._encoding.removesuffix('-sig').upper()} text. Save the file "
            "as UTF-8, or name its encoding, as in --encoding windows-1252.",
            "encoding",
        )


class _View(io.RawIOBase):
    """A reader of a shared file that has its own position, and never closes the file."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._position = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._file.seek(self._position)
        data = self._file.read(len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)
