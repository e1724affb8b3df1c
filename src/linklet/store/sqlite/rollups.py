"""Rollups, packs of single visits, and their labels."""

from collections.abc import Collection, Mapping, Sequence

import apsw
import msgspec
from msgspec.structs import astuple

from linklet.models.visit_totals import DimensionValue, EventChunk, Rollup
from linklet.store.sqlite.database import IN_LIST, Database, as_list

_ROWS_PER_DELETE = 1000
# A link can be deleted while its journal is being rolled up.
_IF_TOTALS_EXIST = "WHERE EXISTS (SELECT 1 FROM ledgers WHERE scope = ?1)"


class SqliteRollups:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, event_chunks: Sequence[EventChunk], rollups: Sequence[Rollup]) -> None:
        def work(db: apsw.Connection) -> None:
            db.executemany(
                f"INSERT OR IGNORE INTO packs SELECT ?1, ?2, ?3, ?4 {_IF_TOTALS_EXIST}",
                map(astuple, event_chunks),
            )
            db.executemany(
                f"""INSERT INTO rollups SELECT ?1, ?2, ?3, ?4, ?5 {_IF_TOTALS_EXIST}
                    ON CONFLICT DO UPDATE SET upto = ?3, summary = ?4, detail = ?5
                    WHERE upto < ?3""",
                map(astuple, rollups),
            )

        self._database.write(work)

    def rollups_at(self, places: Collection[tuple[int, int]]) -> dict[tuple[int, int], Rollup]:
        rows = self._database.read(
            """SELECT r.* FROM json_each(?) CROSS JOIN rollups r
               WHERE scope = value ->> 0 AND day = value ->> 1""",
            (as_list(places),),
        )
        return {row[:2]: Rollup(*row) for row in rows}

    def summaries(self, stats_key: int, days: range, limit: int) -> list[Rollup]:
        rows = self._database.read(
            """SELECT scope, day, upto, summary FROM rollups
               WHERE scope = ? AND day >= ? AND day < ? ORDER BY day LIMIT ?""",
            (stats_key, days.start, days.stop, limit),
        )
        return [Rollup(*row) for row in rows]

    def event_chunks(
        self, stats_key: int, first_day: int, before: tuple[int, int], limit: int
    ) -> list[EventChunk]:
        rows = self._database.read(
            """SELECT * FROM packs WHERE scope = ? AND day >= ? AND (day, start) < (?, ?)
               ORDER BY day DESC, start DESC LIMIT ?""",
            (stats_key, first_day, *before, limit),
        )
        return [EventChunk(*row) for row in rows]

    def summaries_in(self, stats_keys: Collection[int], days: range, limit: int) -> list[Rollup]:
        rows = self._database.read(
            f"""SELECT scope, day, upto, summary FROM rollups
                WHERE scope IN {IN_LIST} AND day >= ? AND day < ? LIMIT ?""",
            (as_list(stats_keys), days.start, days.stop, limit),
        )
        return [Rollup(*row) for row in rows]

    def chunks_in(
        self, stats_keys: Collection[int], days: range, max_bytes: int
    ) -> list[EventChunk]:
        rows = self._database.read(
            f"""SELECT packs.* FROM (
                    SELECT rowid AS id, sum(length(events)) OVER (ORDER BY rowid) AS upto
                    FROM packs WHERE scope IN {IN_LIST} AND day >= ? AND day < ?
                ) CROSS JOIN packs ON packs.rowid = id WHERE upto - length(events) <= ?""",
            (as_list(stats_keys), days.start, days.stop, max_bytes),
        )
        return [EventChunk(*row) for row in rows]

    def remove(self, stats_key: int, events: int) -> None:
        def work(db: apsw.Connection) -> None:
            db.execute("DELETE FROM packs WHERE scope = ? AND start < ?", (stats_key, events))
            db.execute("DELETE FROM rollups WHERE scope = ? AND upto <= ?", (stats_key, events))

        self._database.write(work)

    def add_dimension_values(self, labels: Mapping[int, DimensionValue], day: int) -> None:
        self._database.execute_many(
            """INSERT INTO labels VALUES (?1, ?2, ?3)
               ON CONFLICT DO UPDATE SET day = ?3 WHERE day < ?3""",
            [(key, as_list(label), day) for key, label in labels.items()],
        )

    def labels(self, keys: Collection[int]) -> dict[int, DimensionValue]:
        sql = f"SELECT key, texts FROM labels WHERE key IN {IN_LIST}"
        rows = self._database.read(sql, (as_list(keys),))
        return {key: tuple(msgspec.json.decode(texts)) for key, texts in rows}

    def forget(self, *, chunks_before: int, labels_before: int) -> None:
        for table, day in (("packs", chunks_before), ("labels", labels_before)):
            old = f"SELECT rowid FROM {table} WHERE day < ? LIMIT {_ROWS_PER_DELETE}"
            while self._database.read(old, (day,)):
                self._database.execute(f"DELETE FROM {table} WHERE rowid IN ({old})", (day,))
