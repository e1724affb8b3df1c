"""How full the spool is, and how far behind. It takes no lock, so a stuck fold can be seen."""

import shutil
from contextlib import suppress
from pathlib import Path

import msgspec

from linklet.visits.batches import SpoolReader
from linklet.visits.hit import Hit
from linklet.visits.spool import SEGMENT_BYTES, SEGMENT_SUFFIX

_MAX_LINE_BYTES = 8192


class Backlog:
    def __init__(self, folder: Path, max_bytes: int) -> None:
        self._folder = folder
        self.max_bytes = max_bytes

    def size(self) -> int:
        return len(self._segments()) * SEGMENT_BYTES

    def free_disk(self) -> int:
        return shutil.disk_usage(next(filter(Path.exists, self._folder.parents))).free

    def has_room(self) -> bool:
        return min(self.max_bytes - self.size(), self.free_disk()) >= SEGMENT_BYTES

    def oldest(self) -> int | None:
        """The time of the oldest hit that is not counted yet."""
        offsets: dict[str, int] = {}
        # With a damaged cursor the fold stands still, and all of the spool waits.
        with suppress(OSError):
            offsets = SpoolReader(self._folder).offsets()
        times = []
        for path in self._segments():
            # The segment may be gone by now, or have no line left.
            with suppress(OSError, msgspec.DecodeError, UnicodeError), path.open("rb") as file:
                file.seek(offsets.get(path.name, 0))
                times.append(msgspec.json.decode(file.readline(_MAX_LINE_BYTES), type=Hit).at)
        return min(times, default=None)

    def _segments(self) -> list[Path]:
        return list(self._folder.glob(f"*{SEGMENT_SUFFIX}"))
