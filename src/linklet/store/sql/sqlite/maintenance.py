"""Scrub erased data from the SQLite files, and tell whether a server is using them."""

import fcntl
import math
import time
from contextlib import ExitStack, suppress
from functools import partial

import apsw

from linklet.store.sql.site import SqlMaintenance
from linklet.store.sql.sqlite.database import SqliteDatabase

# Bounds how long other writes wait for one step of rewriting the search index.
_PAGES_PER_MERGE = 500
# VACUUM holds the write lock throughout, and other writes wait for that lock for 5 s.
MAX_VACUUM_BYTES = 32 << 20


class SqliteMaintenance(SqlMaintenance):
    _database: SqliteDatabase

    def __init__(self, database: SqliteDatabase) -> None:
        super().__init__(database)
        self._lock_path = database.path.with_name(f"{database.path.name}-servers")
        self._held = ExitStack()

    def scrub(self, seconds: float = math.inf) -> None:
        """Remove the traces of erased rows that `secure_delete` leaves.

        Those are their words in the search index, older copies of their pages in the write-ahead
        log, and perhaps a piece in the unused middle of a page.
        """
        deadline, database = time.monotonic() + seconds, self._database
        [(erasures, scrubbed)] = database.read("SELECT erasures, scrubbed FROM site")
        if erasures == scrubbed:
            return
        # A negative number starts a merge of the whole index, and a positive one continues it.
        pages = -_PAGES_PER_MERGE
        while database.write(partial(_merge, pages)):
            if time.monotonic() > deadline:
                return
            pages = _PAGES_PER_MERGE
        [(size,)] = database.read(
            "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        )
        if size <= MAX_VACUUM_BYTES or scrubbed < 0:
            database.run_alone("VACUUM")
        [(is_busy, _, _)] = database.run_alone("PRAGMA wal_checkpoint(TRUNCATE)")
        if not is_busy:
            database.execute("UPDATE site SET scrubbed = max(scrubbed, ?)", (erasures,))

    def announce_server(self) -> None:
        # On a full or read-only disk the site must still start.
        with suppress(OSError):
            self._lock_path.touch(mode=0o600)
            fcntl.flock(self._held.enter_context(self._lock_path.open("rb")), fcntl.LOCK_SH)

    def is_served(self) -> bool:
        try:
            with self._lock_path.open("rb") as file:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, FileNotFoundError) as error:
            return isinstance(error, BlockingIOError)
        return False

    def close(self) -> None:
        self._held.close()


def _merge(pages: int, db: apsw.Connection) -> bool:
    """Merge part of the search index. False if there was no work: FTS5 then makes one change."""
    before = db.total_changes()
    db.execute("INSERT INTO link_words (link_words, rank) VALUES ('merge', ?)", (pages,))
    return db.total_changes() - before >= 2
