"""Ledgers. A batch's progress is written in the same transaction as its changes."""

from collections.abc import Callable, Collection
from functools import partial

import apsw
from msgspec.structs import astuple

from linklet.core.ledger import Ledger
from linklet.store.sqlite.database import IN_LIST, Database, as_list

# Bounds how long a create waits for the write lock behind a large batch.
_SCOPES_PER_TRANSACTION = 2000


class SqliteLedgers:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, scopes: Collection[int]) -> dict[int, Ledger]:
        rows = self._database.read(
            f"SELECT * FROM ledgers WHERE scope IN {IN_LIST}", (as_list(scopes),)
        )
        return {row[0]: Ledger(*row) for row in rows}

    def apply(self, batch: str, scopes: Collection[int], change: Callable[[Ledger], None]) -> None:
        ordered = sorted(scopes, reverse=True)
        for start in range(0, len(ordered), _SCOPES_PER_TRANSACTION):
            part = ordered[start : start + _SCOPES_PER_TRANSACTION]
            self._database.write(partial(_apply, batch, part, change))

    def finish(self, batch: str) -> None:
        self._database.execute("DELETE FROM batches WHERE id = ?", (batch,))


def _apply(
    batch: str, scopes: list[int], change: Callable[[Ledger], None], db: apsw.Connection
) -> None:
    down_to = db.execute("SELECT down_to FROM batches WHERE id = ?", (batch,)).get
    scopes = [scope for scope in scopes if down_to is None or scope < down_to]
    if not scopes:
        return
    rows = db.execute(
        f"""SELECT l.id, g.* FROM links l LEFT JOIN ledgers g ON g.scope = l.id
            WHERE l.id IN {IN_LIST}""",
        (as_list(scopes),),
    )
    ledgers = [Ledger(row[0]) if row[1] is None else Ledger(*row[1:]) for row in rows]
    for ledger in ledgers:
        change(ledger)
    db.executemany("REPLACE INTO ledgers VALUES (?, ?, ?, ?)", map(astuple, ledgers))
    db.execute("REPLACE INTO batches VALUES (?, ?)", (batch, scopes[-1]))
