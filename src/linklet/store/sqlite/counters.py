"""Named counters. Each holds the last number that was taken."""

import apsw

from linklet.store.sqlite.database import Database


class SqliteCounters:
    def __init__(self, database: Database) -> None:
        self._database = database

    def take(self, name: str, count: int, numbers: range) -> range:
        def work(db: apsw.Connection) -> range:
            last = db.execute("SELECT last FROM counters WHERE name = ?", (name,)).get
            block = range(numbers.start if last is None else last + 1, numbers.stop)[:count]
            if block:
                db.execute("REPLACE INTO counters VALUES (?, ?)", (name, block[-1]))
            return block

        return self._database.write(work)

    def give_back(self, name: str, block: range) -> bool:
        return bool(
            self._database.execute(
                "UPDATE counters SET last = ? WHERE name = ? AND last = ? RETURNING 1",
                (block[0] - 1, name, block[-1]),
            )
        )
