"""The log that tells caches which codes have changed. Its ids are in commit order."""

import apsw

from linklet.store.sqlite.database import Database

_KEPT = 10_000


def log_change(db: apsw.Connection, code: str) -> None:
    db.execute("INSERT INTO changes (code) VALUES (?)", (code,))
    db.execute("DELETE FROM changes WHERE id <= ?", (db.last_insert_rowid() - _KEPT,))


class SqliteChanges:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._seen: int = database.read("SELECT coalesce(max(id), 0) FROM changes")[0][0]

    def poll(self) -> list[str] | None:
        rows = self._database.read(
            "SELECT id, code FROM changes WHERE id > ? ORDER BY id", (self._seen,)
        )
        if not rows:
            return []
        missed_some = rows[0][0] != self._seen + 1
        self._seen = rows[-1][0]
        return None if missed_some else [code for _, code in rows]
