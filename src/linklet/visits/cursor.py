"""The cursor records how much of the spool is counted, in two checksummed files.

A new state is used only once both files hold it. So either file alone is enough to count every
visit exactly once, even if the process was killed between the two writes.
"""

import logging
import os
import zlib
from contextlib import suppress
from operator import attrgetter
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from linklet.visits.spool import SEGMENT_BYTES

_NAMES = ("cursor.json", "cursor.copy")

log = logging.getLogger(__name__)


class Batch(Struct):
    id: str
    # Segment name to the start and end of the batch's bytes in it.
    spans: dict[str, tuple[int, int]]

    @property
    def size(self) -> int:
        return sum(end - start for start, end in self.spans.values())


class Cursor(Struct, forbid_unknown_fields=True):
    # Segment name to the number of its bytes that are counted.
    offsets: dict[str, int]
    pending: Batch | None
    # Rises with each save, so that the newer file wins if an old copy of the other is restored.
    version: int = 0
    checksum: int | None = None


class CursorFiles:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._paths = [folder / name for name in _NAMES]

    def read(self) -> Cursor | None:
        """Return the latest intact state, or None if neither file has one. This needs no lock."""
        found: list[Cursor] = []
        errors: list[OSError] = []
        for path in self._paths:
            try:
                found.append(msgspec.json.decode(path.read_bytes(), type=Cursor))
            except (FileNotFoundError, msgspec.DecodeError, UnicodeError, RecursionError):
                continue
            except OSError as error:
                errors.append(error)
        if intact := [one for one in found if one.checksum == _checksum(one)]:
            return max(intact, key=attrgetter("version"))
        if errors:
            raise errors[0]
        # Format 1 has only the first file, and no checksum.
        is_format_1 = found and found[0].checksum is None and not self._paths[1].exists()
        return found[0] if is_format_1 and _has_valid_bounds(found[0]) else None

    def repair(self, cursor: Cursor) -> None:
        """Make both files hold this state, if one does not."""
        expected = _encode(cursor)
        if wrong := [path for path in self._paths if _content(path) != expected]:
            if cursor.version and self._paths[0] in wrong:
                log.warning("%s was damaged or out of date, and is restored.", self._paths[0])
            self._write(wrong, expected)

    def save(self, after: Cursor, offsets: dict[str, int], pending: Batch | None) -> None:
        self._write(self._paths, _encode(Cursor(offsets, pending, after.version + 1)))

    def saved_at(self) -> float:
        """Return the older of the two files' modification times, or 0 if one is missing."""
        with suppress(OSError):
            return min(path.stat().st_mtime for path in self._paths)
        return 0

    def _write(self, paths: list[Path], content: bytes) -> None:
        draft = self._folder / "cursor.tmp"
        for path in paths:
            # Another user's command may have left a draft that this one cannot open.
            draft.unlink(missing_ok=True)
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        # Sync the folder: if a power cut lost a rename, counted lines would form a new batch.
        folder = os.open(self._folder, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def _checksum(cursor: Cursor) -> int:
    return zlib.crc32(msgspec.json.encode(replace(cursor, checksum=None)))


def _encode(cursor: Cursor) -> bytes:
    return msgspec.json.encode(replace(cursor, checksum=_checksum(cursor)))


def _content(path: Path) -> bytes | None:
    with suppress(OSError):
        return path.read_bytes()
    return None


def _has_valid_bounds(cursor: Cursor) -> bool:
    spans = [(0, offset) for offset in cursor.offsets.values()]
    spans += cursor.pending.spans.values() if cursor.pending else ()
    return all(0 <= start <= end <= SEGMENT_BYTES for start, end in spans)
