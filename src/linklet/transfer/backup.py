"""Back up a site, and restore it.

A backup is an SQLite store in a gzip file, whatever store it came from. So it has a checksum, and
an old one opens through the migrations that any old store does.
"""

import fcntl
import gzip
import os
import shutil
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import BinaryIO

from linklet.core.errors import Conflict, InvalidInput
from linklet.core.times import Clock
from linklet.store.kinds import KINDS
from linklet.store.protocols import Store
from linklet.store.sqlite import SqliteStore
from linklet.store.sqlite.schema import HEADER_BYTES, is_store_header
from linklet.transfer.copy import copy_in_rounds
from linklet.transfer.gathering import Gathering
from linklet.transfer.records import Progress, first_kind_in_use
from linklet.visits.batches import SpoolReader
from linklet.visits.fold import Fold

_FASTEST = 1
_DAMAGE = (gzip.BadGzipFile, EOFError, zlib.error)

Counts = dict[str, int]


class Backups:
    def __init__(
        self, store: Store, fold: Fold, spool: SpoolReader, data_dir: Path, clock: Clock
    ) -> None:
        self._store = store
        self._fold = fold
        self._spool = spool
        self._data_dir = data_dir
        self._clock = clock

    def save(self, path: Path, progress: Progress) -> Counts:
        """An earlier backup at `path` is replaced once the new one is whole and on disk."""
        if not path.parent.is_dir():
            raise InvalidInput(f"There is no folder {path.parent}.")
        if path.exists() and not _may_replace(path):
            raise Conflict(f"{path} exists and is not a backup, so it was left as it is.")
        draft = path.with_name(f"{path.name}.partial")
        with self._snapshot(progress) as (snapshot, counts):
            try:
                draft.unlink(missing_ok=True)
                draft.touch(0o600)
                with draft.open("wb") as out:
                    _compress(snapshot, out, progress)
                    os.fsync(out.fileno())
                draft.replace(path)
            finally:
                draft.unlink(missing_ok=True)
        return counts

    def write(self, out: BinaryIO, progress: Progress) -> Counts:
        with self._snapshot(progress) as (snapshot, counts):
            _compress(snapshot, out, progress)
        return counts

    @contextmanager
    def _snapshot(self, progress: Progress) -> Iterator[tuple[Path, Counts]]:
        self._fold.drain()
        # Or a scheduled backup with the wrong settings would replace a good one.
        if first_kind_in_use(self._store) is None:
            raise InvalidInput(
                f"There is nothing to back up: {self._store.location} is empty. "
                "The settings store and data_dir name the site."
            )
        with _scratch_file(self._data_dir) as path:
            progress("Saving", 0, 0)
            with ExitStack() as between_batches:
                between_batches.enter_context(self._spool.exclusive())
                is_saved = self._store.bulk.save_as(path, between_batches.close)
            with closing(SqliteStore(path)) as saved:
                if not is_saved:
                    Gathering(self._store, saved, self._clock(), progress).run()
                counts = {kind.name: saved.bulk.shelf(kind).count() for kind in KINDS}
            yield path, counts


@contextmanager
def opened(file: BinaryIO, name: str, data_dir: Path) -> Iterator[Store]:
    """A backup, as a store of the current format. Raises InvalidInput unless it is whole."""
    with _scratch_file(data_dir) as path:
        with gzip.GzipFile(fileobj=file, mode="rb") as packed, path.open("wb") as out:
            if not is_store_header(header := _header(packed)):
                raise InvalidInput(
                    f"The file {name} is not one that `linklet backup` made. For an export, use "
                    "`linklet import`; for a store's own file, `linklet copy`."
                )
            try:
                out.write(header)
                shutil.copyfileobj(packed, out)
            except _DAMAGE as error:
                raise InvalidInput(f"The backup {name} is damaged or cut short: {error}.") from None
        with closing(SqliteStore(path)) as backup:
            yield backup


def restore(backup: Store, connect: Callable[[], Store], progress: Progress) -> tuple[str, Counts]:
    """Start or resume. Return where the site now is, and what it holds."""
    with closing(connect()) as target:
        origin = target.bulk.origin()
        is_resumed = origin and origin.digest is None and origin.site_id == backup.site_id
        if not is_resumed and (kind := first_kind_in_use(target)):
            raise Conflict(
                f"{target.location} already has data ({kind.name}), and was left as it is. "
                "Set store or data_dir to a new one."
            )
        last = copy_in_rounds(backup, target, origin, progress)
        if last.unsettled:
            raise Conflict(
                f"The restore is unfinished, because something else writes to {target.location}. "
                "Stop its servers, and run this again."
            )
        return target.location, last.counts


def _compress(snapshot: Path, out: BinaryIO, progress: Progress) -> None:
    progress("Compressing", 0, 0)
    with snapshot.open("rb") as file, gzip.GzipFile("", "wb", _FASTEST, out) as packed:
        shutil.copyfileobj(file, packed, 1 << 20)
    out.flush()


def _may_replace(path: Path) -> bool:
    if not path.is_file():
        return False
    with gzip.open(path) as packed:
        return not path.stat().st_size or is_store_header(_header(packed))


def _header(packed: gzip.GzipFile) -> bytes:
    try:
        return packed.read(HEADER_BYTES)
    except _DAMAGE:
        return b""


@contextmanager
def _scratch_file(data_dir: Path) -> Iterator[Path]:
    """Its place is fixed, so that the next run clears what a killed one has left."""
    data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder = data_dir / "backup.tmp"
    with (data_dir / "backup.lock").open("ab") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Conflict(f"Another backup or restore is using {data_dir}. Wait for it.") from None
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(0o700)
        try:
            yield folder / "backup.db"
        finally:
            shutil.rmtree(folder)
