"""Ledgers and rankings. A batch's progress is written in the same transaction as its changes."""

from collections.abc import Callable, Collection, Sequence
from functools import partial

import apsw

from linklet.models.popularity import Window
from linklet.models.visit_totals import Leaderboard, VisitTotals
from linklet.store.sqlite.database import IN_LIST, Database, Row, as_list
from linklet.store.totals_blobs import head_of, to_totals

# Bounds how long a create waits for the write lock behind a large batch.
_KEYS_PER_TRANSACTION = 1000


class SqliteTotals:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(
        self, stats_keys: Collection[int], *, with_pending: bool = False
    ) -> dict[int, VisitTotals]:
        columns = "head, journal" if with_pending else "head"
        rows = self._database.read(
            f"SELECT {columns} FROM ledgers WHERE scope IN {IN_LIST}", (as_list(stats_keys),)
        )
        return {totals.stats_key: totals for totals in (to_totals(*row) for row in rows)}

    def top(self, leaderboard: Leaderboard, window: Window, limit: int) -> list[VisitTotals]:
        rows = self._database.read(
            f"""SELECT head FROM rankings CROSS JOIN ledgers USING (scope)
                WHERE board = ? ORDER BY {window}_score DESC, rankings.scope DESC LIMIT ?""",
            (leaderboard, limit),
        )
        return [to_totals(*row) for row in rows]

    def groups(self, below: int, limit: int) -> list[VisitTotals]:
        sql = "SELECT head FROM ledgers WHERE scope < ? ORDER BY scope DESC LIMIT ?"
        return [to_totals(*row) for row in self._database.read(sql, (below, limit))]

    def links(self, above: int, limit: int, *, with_pending: bool = False) -> list[VisitTotals]:
        columns = "head, journal" if with_pending else "head"
        sql = f"SELECT {columns} FROM ledgers WHERE scope > ? ORDER BY scope LIMIT ?"
        return [to_totals(*row) for row in self._database.read(sql, (above, limit))]

    def existing_links(self, ids: Collection[int]) -> set[int]:
        rows = self._database.read(f"SELECT id FROM links WHERE id IN {IN_LIST}", (as_list(ids),))
        return {id_ for (id_,) in rows}

    def with_events_before(self, moment: int, limit: int) -> list[int]:
        sql = "SELECT scope FROM ledgers INDEXED BY ledgers_by_oldest WHERE oldest < ? LIMIT ?"
        return [stats_key for (stats_key,) in self._database.read(sql, (moment, limit))]

    def apply(
        self, batch: str | None, stats_keys: Collection[int], change: Callable[[VisitTotals], None]
    ) -> None:
        ordered = sorted(stats_keys, reverse=True)
        for start in range(0, len(ordered), _KEYS_PER_TRANSACTION):
            part = ordered[start : start + _KEYS_PER_TRANSACTION]
            self._database.write(partial(_apply, batch, part, change))

    def finish(self, batch: str) -> None:
        self._database.execute("DELETE FROM batches WHERE id = ?", (batch,))

    def remove(self, groups: Collection[int]) -> None:
        def work(db: apsw.Connection) -> None:
            for table in ("ledgers", "rollups"):
                db.execute(f"DELETE FROM {table} WHERE scope IN {IN_LIST}", (as_list(groups),))

        self._database.write(work)


def _apply(
    batch: str | None,
    stats_keys: list[int],
    change: Callable[[VisitTotals], None],
    db: apsw.Connection,
) -> None:
    if batch:
        down_to = db.execute("SELECT down_to FROM batches WHERE id = ?", (batch,)).get
        stats_keys = [
            stats_key for stats_key in stats_keys if down_to is None or stats_key < down_to
        ]
        if not stats_keys:
            return
        db.execute("REPLACE INTO batches VALUES (?, ?)", (batch, stats_keys[-1]))
    rows: list[Row] = db.execute(
        """SELECT value, head, journal FROM json_each(?) LEFT JOIN ledgers ON scope = value
           WHERE head IS NOT NULL OR value < 0 OR EXISTS (SELECT 1 FROM links WHERE id = value)
              OR EXISTS (SELECT 1 FROM trash WHERE id = value)
           ORDER BY key""",
        (as_list(stats_keys),),
    ).fetchall()
    # Writing a column rewrites its index entry, so the usual change leaves `oldest` alone.
    updates, others, ranked, unranked = [], [], [], []
    for stats_key, head, pending in rows:
        totals = to_totals(head, pending) if head else VisitTotals(stats_key)
        oldest, leaderboard, scores = totals.oldest, totals.leaderboard, totals.scores
        change(totals)
        if head and totals.oldest == oldest:
            updates.append((head_of(totals), totals.pending, stats_key))
        else:
            others.append(totals)
        if totals.leaderboard and (totals.scores != scores or not leaderboard):
            ranked.append(totals)
        elif leaderboard and not totals.leaderboard:
            unranked.append((stats_key,))
    db.executemany("UPDATE ledgers SET head = ?, journal = ? WHERE scope = ?", updates)
    db.executemany("DELETE FROM rankings WHERE scope = ?", unranked)
    put_totals(db, others)
    put_rankings(db, ranked)


def put_totals(db: apsw.Connection, visit_totals: Sequence[VisitTotals]) -> None:
    db.executemany(
        "REPLACE INTO ledgers VALUES (?, ?, ?, ?)",
        ((one.stats_key, one.oldest, head_of(one), one.pending) for one in visit_totals),
    )


def put_rankings(db: apsw.Connection, visit_totals: Sequence[VisitTotals]) -> None:
    db.executemany(
        "REPLACE INTO rankings VALUES (?, ?, ?, ?, ?, ?)",
        (
            (one.stats_key, one.leaderboard, *one.scores)
            for one in visit_totals
            if one.leaderboard and one.scores
        ),
    )
