"""Blocked hosts."""

import apsw
from msgspec.structs import astuple

from linklet.base.hosts import BlockedHost
from linklet.store.protocols import REVISION
from linklet.store.sqlite.database import Database


class SqliteBlocks:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, blocked: BlockedHost) -> BlockedHost:
        def work(db: apsw.Connection) -> BlockedHost:
            db.execute("INSERT OR IGNORE INTO blocked_hosts VALUES (?, ?, ?)", astuple(blocked))
            _raise_revision(db)
            row = db.execute("SELECT * FROM blocked_hosts WHERE host = ?", (blocked.host,)).get
            return BlockedHost(*row)

        return self._database.write(work)

    def remove(self, host: str) -> bool:
        def work(db: apsw.Connection) -> bool:
            _raise_revision(db)
            db.execute("DELETE FROM blocked_hosts WHERE host = ?", (host,))
            return bool(db.changes())

        return self._database.write(work)

    def all(self) -> list[BlockedHost]:
        return [BlockedHost(*row) for row in self._database.read("SELECT * FROM blocked_hosts")]

    def revision(self) -> int:
        rows = self._database.read("SELECT last FROM counters WHERE name = ?", (REVISION,))
        return int(rows[0][0]) if rows else 0


def _raise_revision(db: apsw.Connection) -> None:
    db.execute(
        "INSERT INTO counters VALUES (?, 1) ON CONFLICT DO UPDATE SET last = last + 1", (REVISION,)
    )
