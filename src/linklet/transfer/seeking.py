"""A file is read more than once, so one that comes through a pipe is copied first."""

import io
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from os import PathLike
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryFile
from typing import BinaryIO

from linklet.base.errors import InvalidInput


@contextmanager
def seekable(given: str | PathLike[str] | BinaryIO) -> Iterator[BinaryIO]:
    """What is left to read of a file. One that was open already stays open."""
    if isinstance(given, io.TextIOBase | bytes):
        raise InvalidInput("Expected a path, or a file that is open in binary mode.", "file")
    with ExitStack() as stack:
        if isinstance(given, str | PathLike):
            given = stack.enter_context(Path(given).open("rb"))
        file = given
        if not (file.seekable() and file.tell() == 0):
            copy = stack.enter_context(TemporaryFile())
            copyfileobj(file, copy)
            file = copy
        yield file
