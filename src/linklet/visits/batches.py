"""The reading side of the spool: cut it into batches with durable ids and fixed bounds.

A batch is written to the cursor file before it is used, and comes back unchanged until it is
marked done. The store applies a batch id once, so every line counts exactly once.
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
from msgspec import Struct

from linklet.visits.hit import Hit
from linklet.visits.spool import SEGMENT_SUFFIX, UNFINISHED_SUFFIX

_MAX_BATCH_BYTES = 16 << 20
_ABANDONED_SECONDS = 60
_HITS = msgspec.json.Decoder(Hit)

log = logging.getLogger(__name__)


class Batch(Struct):
    id: str
    # Segment name to the start and end of the batch's bytes in it.
    spans: dict[str, tuple[int, int]]

    @property
    def size(self) -> int:
        return sum(end - start for start, end in self.spans.values())

    @property
    def is_full(self) -> bool:
        return self.size >= _MAX_BATCH_BYTES


class _Cursor(Struct):
    offsets: dict[str, int] = {}
    pending: Batch | None = None


class SpoolReader:
    """Use it inside `exclusive()`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._cursor_path = folder / "cursor.json"

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        """Wait until no other thread or process reads this spool."""
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with (self._folder / "reader.lock").open("ab") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def next_batch(self) -> Batch | None:
        cursor = self._load()
        if cursor.pending:
            return cursor.pending
        self._remove_abandoned()
        batch = Batch(secrets.token_hex(8), {})
        segments = sorted(self._folder.glob(f"*{SEGMENT_SUFFIX}"))
        for path in segments:
            start = cursor.offsets.get(path.name, 0)
            if (end := _unread_end(path, start)) > start:
                batch.spans[path.name] = (start, end)
            if batch.is_full:
                break
        if not batch.spans:
            return None
        names = {path.name for path in segments}
        offsets = {name: offset for name, offset in cursor.offsets.items() if name in names}
        self._save(_Cursor(offsets, batch))
        return batch

    def hits(self, batch: Batch) -> Iterator[list[Hit]]:
        """The batch's hits, a segment at a time."""
        for name, (start, end) in batch.spans.items():
            try:
                data = (self._folder / name).read_bytes()[start:end]
            except FileNotFoundError:
                log.error("The spool segment %s is missing; its visits are lost.", name)
            else:
                yield _decode(data, name)

    def offsets(self) -> dict[str, int]:
        """How much of each segment is counted. This alone needs no lock."""
        return self._load().offsets

    def mark_done(self, batch: Batch) -> None:
        offsets = self._load().offsets | {name: end for name, (_, end) in batch.spans.items()}
        self._save(_Cursor(offsets))

    def _load(self) -> _Cursor:
        if not self._cursor_path.exists():
            return _Cursor()
        try:
            return msgspec.json.decode(self._cursor_path.read_bytes(), type=_Cursor)
        except (msgspec.DecodeError, UnicodeError):
            raise OSError(
                f"{self._cursor_path} is damaged. Remove it to go on; "
                "the latest visits may then be counted twice."
            ) from None

    def _save(self, cursor: _Cursor) -> None:
        draft = self._cursor_path.with_suffix(".tmp")
        with draft.open("wb") as file:
            file.write(msgspec.json.encode(cursor))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(self._cursor_path)
        # Were the rename lost in a power cut, the same lines would come back under a new id.
        folder = os.open(self._folder, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)

    def _remove_abandoned(self) -> None:
        """Remove segments whose writer died while it was making them."""
        for path in self._folder.glob(f"*{UNFINISHED_SUFFIX}"):
            # A living writer may rename it at any moment.
            with suppress(FileNotFoundError):
                if time.time() - path.stat().st_mtime > _ABANDONED_SECONDS:
                    path.unlink()


def _unread_end(path: Path, start: int) -> int:
    """Where the whole lines after `start` end. A complete segment with none left is removed."""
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
    for line in filter(None, data.replace(b"\0", b"\n").split(b"\n")):
        try:
            hits.append(_HITS.decode(line))
        except (msgspec.DecodeError, UnicodeError):
            damaged += 1
    log.error("The spool segment %s is damaged; %d broken lines were skipped.", name, damaged)
    return hits
