"""The parts of split destinations."""

from collections.abc import Collection, Mapping

from linklet.store.sql.dialect import Database


class SqlParts:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._dialect = database.dialect

    def stamp(self, parts: Mapping[int, str], now: float) -> dict[int, str]:
        return dict(
            self._database.execute_many(
                """INSERT INTO parts (key, text, stamp) VALUES (?, ?, ?)
                   ON CONFLICT (key) DO UPDATE SET stamp = excluded.stamp RETURNING key, text""",
                [(key, text, now) for key, text in parts.items()],
            )
        )

    def get(self, keys: Collection[int]) -> dict[int, str]:
        sql = f"SELECT key, text FROM parts WHERE key {self._dialect.in_list}"
        return dict(self._database.read(sql, (self._dialect.as_list(keys),)))

    def stamped(self, before: float, limit: int) -> dict[int, float]:
        sql = "SELECT key, stamp FROM parts WHERE stamp < ? LIMIT ?"
        return dict(self._database.read(sql, (before, limit)))

    def used(self, keys: Collection[int]) -> set[int]:
        rows = self._database.read(
            f"""SELECT value FROM {self._dialect.values}
               WHERE EXISTS (SELECT 1 FROM links WHERE origin_key = value)
                  OR EXISTS (SELECT 1 FROM links WHERE path_key = value)
                  OR EXISTS (SELECT 1 FROM links WHERE query_key = value)""",
            (self._dialect.as_list(keys),),
        )
        return {key for (key,) in rows}

    def unstamp(self, stamps: Mapping[int, float]) -> None:
        sql = "UPDATE parts SET stamp = NULL WHERE key = ? AND stamp = ?"
        self._database.execute_many(sql, list(stamps.items()))

    def remove(self, stamps: Mapping[int, float]) -> int:
        sql = "DELETE FROM parts WHERE key = ? AND stamp = ? RETURNING 1"
        if removed := len(self._database.execute_many(sql, list(stamps.items()))):
            self._dialect.note_erasure()
        return removed
