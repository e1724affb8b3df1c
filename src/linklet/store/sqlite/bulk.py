"""Where each kind of record is kept in the file."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

from linklet.store import kinds
from linklet.store.protocols import Origin, Shelf
from linklet.store.sqlite.database import Database
from linklet.store.sqlite.faults import faults
from linklet.store.sqlite.shelves import CodeTables, CounterTables, LedgerTables, Table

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
        shelves: list[Table[Any]] = [
            Table(database, kinds.USERS, "users"),
            Table(database, kinds.TOKENS, "tokens", as_json=["scopes"]),
            Table(database, kinds.SECRETS, "secrets"),
            Table(database, kinds.BLOCKED_HOSTS, "blocked_hosts"),
            Table(database, kinds.PARTS, "parts"),
            CodeTables(database, kinds.CODES),
            Table(database, kinds.TRASH, "trash"),
            Table(database, kinds.BULK_CHANGES, "bulk_changes"),
            Table(database, kinds.VERSIONS, "versions"),
            Table(database, kinds.LISTS, "lists"),
            Table(database, kinds.LIST_ITEMS, "list_items"),
            Table(database, kinds.COMMENTS, "comments", as_json=["tags"]),
            Table(database, kinds.REPORTS, "reports"),
            Table(database, kinds.BANS, "bans"),
            Table(database, kinds.WEBHOOKS, "webhooks", as_json=["events"]),
            Table(database, kinds.OUTBOX, "outbox"),
            LedgerTables(database, kinds.LEDGERS),
            Table(database, kinds.ROLLUPS, "rollups"),
            Table(database, kinds.PACKS, "packs"),
            Table(database, kinds.LABELS, "labels", as_json=["texts"]),
            CounterTables(database, kinds.COUNTERS),
        ]
        self._shelves = {shelf.kind: shelf for shelf in shelves}

    def shelf(self, kind: kinds.Kind[kinds.R]) -> Shelf[kinds.R]:
        return self._shelves[kind]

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
