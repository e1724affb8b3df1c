"""The buckets of the rate limits."""

from collections.abc import Mapping

import apsw

from linklet.store.sqlite.database import Database

_FULL_AT = "SELECT full_at FROM limits WHERE bucket = ?"
_CHARGE = """
    INSERT INTO limits VALUES (?1, ?2 + ?3)
    ON CONFLICT DO UPDATE SET full_at = max(full_at, ?2) + ?3 RETURNING bucket, full_at
"""


class SqliteLimits:
    def __init__(self, database: Database) -> None:
        self._database = database

    def full_at(self, bucket: str) -> float | None:
        return next((float(at) for (at,) in self._database.read(_FULL_AT, (bucket,))), None)

    def spend(self, bucket: str, cost: float, now: float, latest: float) -> float | None:
        def work(db: apsw.Connection) -> float | None:
            full_at: float | None = db.execute(_FULL_AT, (bucket,)).get
            if full_at is not None and full_at > latest:
                return full_at
            db.execute(_CHARGE, (bucket, now, cost)).fetchall()
            return None

        # A client that is refused must not keep the writer busy.
        if (known := self.full_at(bucket)) is not None and known > latest:
            return known
        return self._database.write(work)

    def charge(self, costs: Mapping[str, float], now: float) -> dict[str, float]:
        rows = [(bucket, now, cost) for bucket, cost in costs.items()]
        return dict(self._database.execute_many(_CHARGE, rows))

    def cap(self, bucket: str, latest: float) -> None:
        sql = "UPDATE limits SET full_at = ?2 WHERE bucket = ?1 AND full_at > ?2"
        self._database.execute(sql, (bucket, latest))

    def remove_full(self, now: float) -> None:
        self._database.execute("DELETE FROM limits WHERE full_at <= ?", (now,))
