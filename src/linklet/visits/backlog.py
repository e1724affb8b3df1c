"""How full the spool is, and whether counting has stalled. It takes no lock and writes nothing."""

import os
import shutil
import time
from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec

from linklet.settings import Settings
from linklet.visits.batches import SpoolReader
from linklet.visits.cursor import CursorFiles
from linklet.visits.hit import Hit
from linklet.visits.spool import DROPPING_FILE, SEGMENT_BYTES, SEGMENT_SUFFIX

STALL_SECONDS = 30
"""Counting has stalled when a visit has waited this long, and no batch has ended in that time."""

Stall = Literal["waiting", "no room", "unwritable"]

STALLS: dict[Stall, str] = {
    "waiting": f"Counting has stalled: visits have waited for over {STALL_SECONDS} seconds.",
    "no room": "There is no room to count visits.",
    "unwritable": "Visits are not being counted, because the spool cannot be written.",
}

_SAMPLE_BYTES = 16 << 10


def spool_folder(settings: Settings, site_id: str) -> Path:
    """Return the spool's folder. Each store has its own, because link ids differ by store."""
    return settings.data_dir / "spool" / site_id


def spool_limit(settings: Settings) -> int:
    """Return the spool's limit in bytes: at least an open and a closed segment per worker."""
    return max(settings.spool_mb << 20, 2 * settings.workers * SEGMENT_BYTES)


class Backlog:
    def __init__(self, folder: Path, max_bytes: int) -> None:
        self.folder = folder
        self.max_bytes = max_bytes

    def size(self) -> int:
        return len(self._segments()) * SEGMENT_BYTES

    def free_disk(self) -> int:
        return shutil.disk_usage(self._nearest_existing_path()).free

    def stall(self, now: float) -> Stall | None:
        """Return why visits are not reaching the store, or None. It tests symptoms, not causes."""
        if min(self.max_bytes - self.size(), self.free_disk()) < SEGMENT_BYTES:
            return "no room"
        nearest = self._nearest_existing_path()
        is_writable = nearest.is_dir() and os.access(nearest, os.R_OK | os.W_OK | os.X_OK)
        if not is_writable or self._is_dropping():
            return "unwritable"
        # A batch ended recently, so the backlog is shrinking. `abs` allows for a clock that went
        # back.
        if abs(now - CursorFiles(self.folder).saved_at()) <= STALL_SECONDS:
            return None
        return "waiting" if any(abs(now - at) > STALL_SECONDS for at in self._waiting()) else None

    def oldest(self) -> int | None:
        """Return the time of the oldest hit that is not counted yet."""
        return min(self._waiting(), default=None)

    def _waiting(self) -> list[int]:
        """Return the time of the first uncounted hit in each segment that has one."""
        offsets: dict[str, int] = {}
        # If the cursor cannot be read, treat the whole spool as uncounted.
        with suppress(OSError):
            offsets = SpoolReader(self.folder).offsets()
        times = (_first_time(path, offsets.get(path.name, 0)) for path in self._segments())
        return [at for at in times if at is not None]

    def _is_dropping(self) -> bool:
        with suppress(OSError):
            age = time.time() - (self.folder / DROPPING_FILE).stat().st_mtime
            return abs(age) <= STALL_SECONDS
        return False

    def _nearest_existing_path(self) -> Path:
        return next(filter(os.path.exists, (self.folder, *self.folder.parents)))

    def _segments(self) -> list[Path]:
        with suppress(OSError):
            return list(self.folder.glob(f"*{SEGMENT_SUFFIX}"))
        return []


def _first_time(path: Path, offset: int) -> int | None:
    try:
        with path.open("rb") as file:
            file.seek(offset)
            lines = file.read(_SAMPLE_BYTES).splitlines()
    except OSError:
        # An unreadable segment is never counted, so report its age. A missing one was counted.
        with suppress(OSError):
            return int(path.stat().st_mtime)
        return None
    for line in lines:
        with suppress(msgspec.DecodeError, UnicodeError):
            return msgspec.json.decode(line, type=Hit).at
    return None
