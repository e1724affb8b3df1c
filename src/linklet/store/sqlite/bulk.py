"""Where each kind of record is kept in the file."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

from linklet.store import record_types
from linklet.store.protocols import BulkTable, Origin
from linklet.store.sqlite.bulk_tables import CodeTables, CounterTables, Table, TotalsTables
from linklet.store.sqlite.database import Database
from linklet.store.sqlite.faults import faults

LEFT_OUT = {
    "site": "Each store has a name of its own.",
    "limits": "Their buckets are full again within a day.",
    "link_terms": "It is a view of link_words.",
    "submissions": "They are the forms that this store's servers were sent.",
    "changes": "It is for the caches of this store's servers.",
    "check_run": "It is for this store's servers. The flags are on the links.",
    "batches": "They are batches of this store's spool.",
}
"""The tables that no shelf holds, and why."""


class SqliteBulk:
    def __init__(self, database: Database) -> None:
        self._database = database
        tables: list[Table[Any]] = [
            Table(database, record_types.USERS, "users"),
            Table(database, record_types.TOKENS, "tokens", as_json=["scopes"]),
            Table(database, record_types.SECRETS, "secrets"),
            Table(database, record_types.BLOCKED_HOSTS, "blocked_hosts"),
            Table(database, record_types.PARTS, "parts"),
            CodeTables(database, record_types.CODES),
            Table(database, record_types.TRASH, "trash"),
            Table(database, record_types.BULK_CHANGES, "bulk_changes"),
            Table(database, record_types.VERSIONS, "versions"),
            Table(database, record_types.LISTS, "lists"),
            Table(database, record_types.LIST_ITEMS, "list_items"),
            Table(database, record_types.COMMENTS, "comments", as_json=["tags"]),
            Table(database, record_types.REPORTS, "reports"),
            Table(database, record_types.BANS, "bans"),
            Table(database, record_types.EVENTS, "events", as_json=["changes"]),
            Table(database, record_types.WEBHOOKS, "webhooks", as_json=["events"]),
            Table(database, record_types.OUTBOX, "outbox"),
            TotalsTables(database, record_types.VISIT_TOTALS),
            Table(database, record_types.ROLLUPS, "rollups"),
            Table(database, record_types.EVENT_CHUNKS, "packs"),
            Table(database, record_types.DIMENSION_VALUES, "labels", as_json=["texts"]),
            CounterTables(database, record_types.COUNTERS),
        ]
        self._tables = {table.kind: table for table in tables}

    def table(self, kind: record_types.RecordType[record_types.R]) -> BulkTable[record_types.R]:
        return self._tables[kind]

    def origin(self) -> Origin | None:
        [(site_id, digest)] = self._database.read("SELECT origin, origin_digest FROM site")
        return None if site_id is None else Origin(site_id, digest)

    def replace_origin(self, old: Origin | None, new: Origin) -> bool:
        return bool(
            self._database.execute(
                """UPDATE site SET origin = ?, origin_digest = ?
                   WHERE origin IS ? AND origin_digest IS ? RETURNING 1""",
                (new.site_id, new.digest, old and old.site_id, old and old.digest),
            )
        )

    def has_unfinished_batch(self) -> bool:
        return bool(self._database.read("SELECT 1 FROM batches LIMIT 1"))

    def save_as(self, path: Path, begun: Callable[[], None]) -> bool:
        """The copy is rewritten, so that it has no byte of what was erased, however lately."""
        self._database.save_as(
            path,
            begun,
            """UPDATE site SET id = lower(hex(randomblob(8))), origin = NULL, origin_digest = NULL;
               DELETE FROM submissions;
               INSERT INTO link_words (link_words) VALUES ('optimize');
               VACUUM""",
        )
        return True

    def snapshot(self) -> AbstractContextManager[bool]:
        return nullcontext(False)

    def faults(self) -> Iterator[str]:
        return faults(self._database)
