"""Links on their way in, as a file or another site gives them."""

import io
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from os import PathLike
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryFile
from typing import BinaryIO, Protocol

from msgspec import Struct

from linklet.base.errors import InvalidInput


class Incoming(Struct, gc=False):
    """One link. Its values have been read, but not checked against this site's rules."""

    # Where a person finds it: a line of a file, a row of a sheet, or the number of an item.
    line: int
    # As it was read, for `Source.set_aside`.
    raw: object
    url: str
    # Its own code, and then its aliases. One on a known short domain is `menu@go.example`.
    codes: tuple[str, ...] = ()
    title: str | None = None
    tags: tuple[str, ...] = ()
    created_at: float | None = None
    expires_at: float | None = None
    clicks: int = 0
    # Whatever else it has, by the names and in the forms of the API: `max_visits`, `rules`.
    # A field that has its default value is left out.
    # `protected` says that it had a password, and `password_hash` is one that Linklet made.
    fields: Mapping[str, object] | None = None
    # The fields for which no value means the default, and not "unknown": an overwrite resets them.
    stated: frozenset[str] = frozenset()
    # What the report should say of it. Each is followed there by how many links it concerns.
    warnings: tuple[str, ...] = ()


class BadRow(Struct, gc=False):
    line: int
    raw: object
    reason: str


class RejectWriter(Protocol):
    """Writes bad rows in a form that can be mended and imported."""

    def add(self, row: BadRow) -> None: ...

    def close(self) -> None: ...


class Source(Protocol):
    """Opening one raises InvalidInput for what concerns all of it, so nothing is half read."""

    # For people: "Bitly's CSV".
    @property
    def name(self) -> str: ...

    # What people should know of how it is read: which column is what, and which are left out.
    @property
    def notes(self) -> list[str]: ...

    # What may be missing or wrong in all of it, which people should know before they import.
    @property
    def warnings(self) -> list[str]: ...

    # How many rows to expect, for a progress bar.
    @property
    def total(self) -> int | None: ...

    # Of a file that `set_aside` writes: ".csv".
    @property
    def suffix(self) -> str: ...

    def __iter__(self) -> Iterator[Incoming | BadRow]: ...

    def write_rejected(self, out: BinaryIO) -> RejectWriter: ...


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
