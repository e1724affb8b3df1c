"""Ordered lists and their items."""

import apsw
from msgspec.structs import astuple

from linklet.models.lists import ItemRecord, ListRecord
from linklet.store.protocols import Plan
from linklet.store.sqlite.database import Database, Row

_ITEMS = "SELECT * FROM list_items WHERE list_id = ? ORDER BY key, code"


class SqliteLists:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, record: ListRecord, limit: int) -> bool:
        return bool(
            self._database.execute(
                """INSERT INTO lists SELECT ?1, ?2, ?3, ?4, ?5
                   WHERE (SELECT count(*) FROM lists WHERE owner = ?2) < ?6 RETURNING 1""",
                (*astuple(record), limit),
            )
        )

    def get(self, list_id: str) -> ListRecord | None:
        rows = self._database.read("SELECT * FROM lists WHERE id = ?", (list_id,))
        return _list(rows[0]) if rows else None

    def owned_by(self, owner: int) -> list[ListRecord]:
        sql = "SELECT * FROM lists WHERE owner = ? ORDER BY created_at DESC, id DESC"
        return [_list(row) for row in self._database.read(sql, (owner,))]

    def update(self, list_id: str, name: str | None, published: bool | None) -> None:
        self._database.execute(
            """UPDATE lists SET name = coalesce(?, name), published = coalesce(?, published)
               WHERE id = ?""",
            (name, published, list_id),
        )

    def remove(self, list_id: str) -> None:
        self._database.execute(
            "DELETE FROM list_items WHERE list_id = ?; DELETE FROM lists WHERE id = ?",
            (list_id, list_id),
        )

    def items(self, list_id: str) -> list[ItemRecord]:
        return [ItemRecord(*row) for row in self._database.read(_ITEMS, (list_id,))]

    def arrange(self, list_id: str, plan: Plan, limit: int) -> bool:
        def work(db: apsw.Connection) -> bool:
            if not db.execute("SELECT 1 FROM lists WHERE id = ?", (list_id,)).get:
                return False
            items = [ItemRecord(*row) for row in db.execute(_ITEMS, (list_id,))]
            writes = plan(items)
            if len(items) >= limit and any(old is None for old, _ in writes):
                return False
            rows = [astuple(new) for _, new in writes]
            db.executemany("REPLACE INTO list_items VALUES (?, ?, ?, ?, ?)", rows)
            return True

        return self._database.write(work)

    def remove_item(self, list_id: str, code: str) -> bool:
        sql = "DELETE FROM list_items WHERE list_id = ? AND code = ? RETURNING 1"
        return bool(self._database.execute(sql, (list_id, code)))


def _list(row: Row) -> ListRecord:
    list_id, owner, name, published, created_at = row
    return ListRecord(list_id, owner, name, bool(published), created_at)
