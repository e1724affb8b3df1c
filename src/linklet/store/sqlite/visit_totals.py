"""Ledgers and rankings. A batch's progress is written in the same transaction as its changes."""

from collections.abc import Callable, Collection, Sequence
from functools import partial

import apsw

from linklet.models.popularity import Window
from linklet.models.visit_totals import Board, Ledger
from linklet.store.sqlite.database import IN_LIST, Database, Row, as_list
from linklet.store.totals_blobs import head_of, to_ledger

# Bounds how long a create waits for the write lock behind a large batch.
_SCOPES_PER_TRANSACTION = 1000


class SqliteLedgers:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, scopes: Collection[int], *, with_journals: bool = False) -> dict[int, Ledger]:
        columns = "head, journal" if with_journals else "head"
        rows = self._database.read(
            f"SELECT {columns} FROM ledgers WHERE scope IN {IN_LIST}", (as_list(scopes),)
        )
        return {ledger.scope: ledger for ledger in (to_ledger(*row) for row in rows)}

    def top(self, board: Board, window: Window, limit: int) -> list[Ledger]:
        rows = self._database.read(
            f"""SELECT head FROM rankings CROSS JOIN ledgers USING (scope)
                WHERE board = ? ORDER BY {window}_score DESC, rankings.scope DESC LIMIT ?""",
            (board, limit),
        )
        return [to_ledger(*row) for row in rows]

    def groups(self, below: int, limit: int) -> list[Ledger]:
        sql = "SELECT head FROM ledgers WHERE scope < ? ORDER BY scope DESC LIMIT ?"
        return [to_ledger(*row) for row in self._database.read(sql, (below, limit))]

    def links(self, above: int, limit: int, *, with_journals: bool = False) -> list[Ledger]:
        columns = "head, journal" if with_journals else "head"
        sql = f"SELECT {columns} FROM ledgers WHERE scope > ? ORDER BY scope LIMIT ?"
        return [to_ledger(*row) for row in self._database.read(sql, (above, limit))]

    def existing_links(self, ids: Collection[int]) -> set[int]:
        rows = self._database.read(f"SELECT id FROM links WHERE id IN {IN_LIST}", (as_list(ids),))
        return {id_ for (id_,) in rows}

    def with_events_before(self, moment: int, limit: int) -> list[int]:
        sql = "SELECT scope FROM ledgers INDEXED BY ledgers_by_oldest WHERE oldest < ? LIMIT ?"
        return [scope for (scope,) in self._database.read(sql, (moment, limit))]

    def apply(
        self, batch: str | None, scopes: Collection[int], change: Callable[[Ledger], None]
    ) -> None:
        ordered = sorted(scopes, reverse=True)
        for start in range(0, len(ordered), _SCOPES_PER_TRANSACTION):
            part = ordered[start : start + _SCOPES_PER_TRANSACTION]
            self._database.write(partial(_apply, batch, part, change))

    def finish(self, batch: str) -> None:
        self._database.execute("DELETE FROM batches WHERE id = ?", (batch,))

    def remove(self, groups: Collection[int]) -> None:
        def work(db: apsw.Connection) -> None:
            for table in ("ledgers", "rollups"):
                db.execute(f"DELETE FROM {table} WHERE scope IN {IN_LIST}", (as_list(groups),))

        self._database.write(work)


def _apply(
    batch: str | None, scopes: list[int], change: Callable[[Ledger], None], db: apsw.Connection
) -> None:
    if batch:
        down_to = db.execute("SELECT down_to FROM batches WHERE id = ?", (batch,)).get
        scopes = [scope for scope in scopes if down_to is None or scope < down_to]
        if not scopes:
            return
        db.execute("REPLACE INTO batches VALUES (?, ?)", (batch, scopes[-1]))
    rows: list[Row] = db.execute(
        """SELECT value, head, journal FROM json_each(?) LEFT JOIN ledgers ON scope = value
           WHERE head IS NOT NULL OR value < 0 OR EXISTS (SELECT 1 FROM links WHERE id = value)
              OR EXISTS (SELECT 1 FROM trash WHERE id = value)
           ORDER BY key""",
        (as_list(scopes),),
    ).fetchall()
    # Writing a column rewrites its index entry, so the usual change leaves `oldest` alone.
    updates, others, ranked, unranked = [], [], [], []
    for scope, head, journal in rows:
        ledger = to_ledger(head, journal) if head else Ledger(scope)
        oldest, board, scores = ledger.oldest, ledger.board, ledger.scores
        change(ledger)
        if head and ledger.oldest == oldest:
            updates.append((head_of(ledger), ledger.journal, scope))
        else:
            others.append(ledger)
        if ledger.board and (ledger.scores != scores or not board):
            ranked.append(ledger)
        elif board and not ledger.board:
            unranked.append((scope,))
    db.executemany("UPDATE ledgers SET head = ?, journal = ? WHERE scope = ?", updates)
    db.executemany("DELETE FROM rankings WHERE scope = ?", unranked)
    put_ledgers(db, others)
    put_rankings(db, ranked)


def put_ledgers(db: apsw.Connection, ledgers: Sequence[Ledger]) -> None:
    db.executemany(
        "REPLACE INTO ledgers VALUES (?, ?, ?, ?)",
        ((one.scope, one.oldest, head_of(one), one.journal) for one in ledgers),
    )


def put_rankings(db: apsw.Connection, ledgers: Sequence[Ledger]) -> None:
    db.executemany(
        "REPLACE INTO rankings VALUES (?, ?, ?, ?, ?, ?)",
        ((one.scope, one.board, *one.scores) for one in ledgers if one.board and one.scores),
    )
