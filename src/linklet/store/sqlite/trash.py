"""Deleted links, and the changes of bulk jobs."""

from collections.abc import Collection, Sequence

import apsw
from msgspec.structs import astuple

from linklet.models.bulk_changes import BulkChange
from linklet.models.trash import TrashRecord
from linklet.store.sqlite.database import IN_LIST, Database, as_list
from linklet.store.sqlite.maintenance import NOTE_ERASURE

_COLUMNS = "id, version, owner, code, deleted_at, deleted_by, fields"
_CHANGE = "job, link_id, user_id, at, fields"


class SqliteTrash:
    def __init__(self, database: Database) -> None:
        self._database = database

    def by_ids(self, ids: Collection[int]) -> list[TrashRecord]:
        return self._select(f"id IN {IN_LIST}", as_list(ids))

    def with_code(self, code: str) -> TrashRecord | None:
        return next(iter(self._select("code = ? ORDER BY deleted_at DESC LIMIT 1", code)), None)

    def page(self, owner: int | None, before: tuple[float, int], limit: int) -> list[TrashRecord]:
        return self._select(
            f"""{"?1 IS NULL" if owner is None else "owner = ?1"} AND (deleted_at, id) < (?2, ?3)
                ORDER BY deleted_at DESC, id DESC LIMIT ?4""",
            *(owner, *before, limit),
        )

    def erase(self, records: Sequence[TrashRecord]) -> list[TrashRecord]:
        def work(db: apsw.Connection) -> list[TrashRecord]:
            erased = [record for record in records if take_out(db, record)]
            erase_dependents(db, [record.id for record in erased])
            return erased

        return self._database.write(work)

    def _select(self, where: str, *parameters: object) -> list[TrashRecord]:
        rows = self._database.read(f"SELECT {_COLUMNS} FROM trash WHERE {where}", parameters)
        return [TrashRecord(*row) for row in rows]


def put_in(db: apsw.Connection, record: TrashRecord) -> None:
    db.execute(f"REPLACE INTO trash ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?)", astuple(record))


def take_out(db: apsw.Connection, record: TrashRecord) -> bool:
    db.execute("DELETE FROM trash WHERE id = ? AND version = ?", (record.id, record.version))
    return bool(db.changes())


def erase_dependents(db: apsw.Connection, link_ids: Collection[int]) -> None:
    """Remove all that is kept under the ids of links that are gone for good."""
    ids = (as_list(link_ids),)
    for table in ("ledgers", "rankings", "rollups", "packs"):
        db.execute(f"DELETE FROM {table} WHERE scope IN {IN_LIST}", ids)
    for table in ("comments", "versions", "bulk_changes"):
        db.execute(f"DELETE FROM {table} WHERE link_id IN {IN_LIST}", ids)
    db.execute(f"UPDATE reports SET evidence = '' WHERE link_id IN {IN_LIST}", ids)
    db.execute(f"UPDATE bans SET cause = '' WHERE link_id IN {IN_LIST}", ids)
    db.execute(NOTE_ERASURE)


class SqliteBulkChanges:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, change: BulkChange) -> None:
        sql = f"REPLACE INTO bulk_changes ({_CHANGE}) VALUES (?, ?, ?, ?, ?)"
        self._database.execute(sql, astuple(change))

    def page(self, job: str, before: int | None, limit: int) -> list[BulkChange]:
        rows = self._database.read(
            f"""SELECT {_CHANGE} FROM bulk_changes WHERE job = ? AND link_id < ?
                ORDER BY link_id DESC LIMIT ?""",
            (job, before or 2**63 - 1, limit),
        )
        return [BulkChange(*row) for row in rows]

    def remove_older(self, moment: float) -> None:
        self._database.execute("DELETE FROM bulk_changes WHERE at <= ?", (moment,))
