"""The reading side of the spool: cut it into batches with durable ids and fixed bounds.

A batch is saved in the cursor before it is used, and is returned unchanged until it is marked done.
The store applies each batch id once, so every line counts exactly once, even after a crash.
"""

import fcntl
import logging
import os
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import msgspec

from linklet.visits.cursor import Batch, Cursor, CursorFiles
from linklet.visits.hit import Hit
from linklet.visits.spool import SEGMENT_SUFFIX, UNFINISHED_SUFFIX

_MAX_BATCH_BYTES = 16 << 20
_ABANDONED_SECONDS = 60
_HITS = msgspec.json.Decoder(Hit)
# Replaces the line end of a segment's last counted hit, so that the cursor can be rebuilt if both
# its files are lost. To the JSON decoder it is still white space.
_COUNTED_MARK = b"\r"

log = logging.getLogger(__name__)


def is_full(batch: Batch) -> bool:
    return batch.size >= _MAX_BATCH_BYTES


class SpoolReader:
    """Hands out the spool's uncounted hits in batches. Call its methods inside `exclusive()`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._cursor_files = CursorFiles(folder)

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        """Wait until no other thread or process reads this spool."""
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with (self._folder / "reader.lock").open("ab") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def next_batch(self) -> Batch | None:
        if (cursor := self._cursor_files.read()) is None:
            cursor = self._cursor_from_marks()
            if any(cursor.offsets.values()):
                log.warning("The cursor of %s was lost, and is rebuilt.", self._folder)
        self._cursor_files.repair(cursor)
        if cursor.pending:
            return cursor.pending
        self._remove_abandoned()
        batch = Batch(secrets.token_hex(8), {})
        segments = sorted(self._folder.glob(f"*{SEGMENT_SUFFIX}"))
        for path in segments:
            start = cursor.offsets.get(path.name, 0)
            if (end := _unread_end(path, start)) > start:
                batch.spans[path.name] = (start, end)
            if is_full(batch):
                break
        if not batch.spans:
            return None
        names = {path.name for path in segments}
        offsets = {name: offset for name, offset in cursor.offsets.items() if name in names}
        self._cursor_files.save(cursor, offsets, batch)
        return batch

    def hits(self, batch: Batch) -> Iterator[list[Hit]]:
        """Yield the batch's hits, a segment at a time."""
        for name, (start, end) in batch.spans.items():
            try:
                data = (self._folder / name).read_bytes()[start:end]
            except FileNotFoundError:
                log.error("The spool segment %s is missing; its visits are lost.", name)
            else:
                yield _decode(data, name)

    def offsets(self) -> dict[str, int]:
        """Return how many bytes of each segment are counted. Only this method needs no lock."""
        return self._load().offsets

    def mark_done(self, batch: Batch) -> None:
        cursor = self._load()
        ends = {name: end for name, (_, end) in batch.spans.items()}
        for name, end in ends.items():
            with suppress(OSError), (self._folder / name).open("r+b", buffering=0) as file:
                os.pwrite(file.fileno(), _COUNTED_MARK, end - 1)
        self._cursor_files.save(cursor, cursor.offsets | ends, None)

    def _load(self) -> Cursor:
        return self._cursor_files.read() or self._cursor_from_marks()

    def _cursor_from_marks(self) -> Cursor:
        offsets = {}
        for path in self._folder.glob(f"*{SEGMENT_SUFFIX}"):
            with suppress(FileNotFoundError):
                offsets[path.name] = path.read_bytes().rfind(_COUNTED_MARK) + 1
        return Cursor(offsets, None)

    def _remove_abandoned(self) -> None:
        """Remove segments whose writer died while it was making them."""
        for path in self._folder.glob(f"*{UNFINISHED_SUFFIX}"):
            # A live writer may rename the file at any moment. The lock is tested too, because a
            # clock jump can make a new file look old.
            with suppress(FileNotFoundError), path.open("rb") as file:
                if time.time() - path.stat().st_mtime > _ABANDONED_SECONDS and _is_unlocked(file):
                    path.unlink()


def _unread_end(path: Path, start: int) -> int:
    """Return where the last whole line ends. Remove a segment that is closed and fully counted."""
    with path.open("rb") as file:
        is_complete = _is_unlocked(file)
        file.seek(start)
        if not is_complete and file.peek(1)[:1] in (b"", b"\0"):
            return start
        data = file.read()
    if not is_complete:
        data = data.partition(b"\0")[0]
    length = data.rfind(b"\n") + 1
    if is_complete and not length:
        path.unlink()
    return start + length


def _is_unlocked(file: BinaryIO) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _decode(data: bytes, name: str) -> list[Hit]:
    try:
        return _HITS.decode_lines(data)
    except (msgspec.DecodeError, UnicodeError):
        pass
    # A power cut can leave holes in a segment. The lines around them still count.
    hits, damaged = [], 0
    for line in filter(None, data.replace(b"\0", b"\n").splitlines()):
        try:
            hits.append(_HITS.decode(line))
        except (msgspec.DecodeError, UnicodeError):
            damaged += 1
    log.error("The spool segment %s is damaged; %d broken lines were skipped.", name, damaged)
    return hits
