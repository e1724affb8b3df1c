"""Where each kind of record is kept in the database."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from msgspec.structs import asdict

from linklet.base.errors import StoreError
from linklet.store import record_types
from linklet.store.mongo.bulk_tables import (
    CodeDocuments,
    Documents,
    TotalsDocuments,
    TrashDocuments,
    UserDocuments,
)
from linklet.store.mongo.database import Database, guarded
from linklet.store.mongo.faults import faults
from linklet.store.mongo.lists import item_document
from linklet.store.mongo.rollups import chunk_document, rollup_document
from linklet.store.mongo.schema import SITE
from linklet.store.mongo.trash import change_document
from linklet.store.mongo.versions import version_document
from linklet.store.protocols import BulkTable, Origin

LEFT_OUT = {
    "site": "Each store has a name of its own.",
    "limits": "Their buckets are full again within a day.",
    "servers": "They are this store's servers.",
    "submissions": "They are the forms that this store's servers were sent.",
    "changes": "It is for the caches of this store's servers.",
    "check_run": "It is for this store's servers. The flags are on the links.",
    "batches": "They are batches of this store's spools.",
    "salts": "A copy of one would outlive its day.",
}
"""The collections that no shelf holds, and why."""


_SNAPSHOT_TRIES = 50
# A link that is half-way to its id or to the trash. Reading it would mean writing.
_IN_TRANSIT = {
    "unswept": {"$gt": 0},
    "$or": [{"last_id": {"$gt": 0}}, {"extras.aliases": {"$exists": True}, "code": None}],
}


class MongoBulk:
    def __init__(self, db: Database, tidy: Callable[[], None]) -> None:
        self._db = db
        self._tidy = tidy
        tables: list[Documents[Any]] = [
            UserDocuments(db, record_types.USERS),
            Documents(db, record_types.TOKENS, "tokens"),
            Documents(db, record_types.SECRETS, "secrets"),
            Documents(db, record_types.BLOCKED_HOSTS, "blocked_hosts"),
            Documents(db, record_types.PARTS, "parts", sparse=["stamp"]),
            CodeDocuments(db, record_types.CODES),
            TrashDocuments(db, record_types.TRASH),
            Documents(db, record_types.BULK_CHANGES, "bulk_changes", change_document),
            Documents(db, record_types.VERSIONS, "versions", version_document),
            Documents(db, record_types.LISTS, "lists"),
            Documents(db, record_types.LIST_ITEMS, "list_items", item_document),
            Documents(db, record_types.COMMENTS, "comments"),
            Documents(db, record_types.REPORTS, "reports"),
            Documents(db, record_types.BANS, "bans"),
            Documents(db, record_types.EVENTS, "events"),
            Documents(db, record_types.WEBHOOKS, "webhooks"),
            Documents(db, record_types.OUTBOX, "outbox"),
            TotalsDocuments(db, record_types.VISIT_TOTALS),
            Documents(db, record_types.ROLLUPS, "rollups", rollup_document),
            Documents(db, record_types.EVENT_CHUNKS, "packs", chunk_document),
            Documents(db, record_types.DIMENSION_VALUES, "labels"),
            Documents(db, record_types.COUNTERS, "counters"),
        ]
        self._tables = {table.kind: table for table in tables}

    def table(self, kind: record_types.RecordType[record_types.R]) -> BulkTable[record_types.R]:
        return self._tables[kind]

    @guarded
    def origin(self) -> Origin | None:
        site = self._db.site.find_one(SITE) or {}
        return Origin(**site["origin"]) if "origin" in site else None

    @guarded
    def replace_origin(self, old: Origin | None, new: Origin) -> bool:
        unchanged = {**SITE, "origin": old and asdict(old)}
        change = {"$set": {"origin": asdict(new)}}
        return bool(self._db.site.update_one(unchanged, change).matched_count)

    @guarded
    def has_unfinished_batch(self) -> bool:
        return self._db.batches.find_one() is not None

    def save_as(self, path: Path, begun: Callable[[], None]) -> bool:
        return False

    @contextmanager
    def snapshot(self) -> Iterator[bool]:
        with self._start_snapshot() as is_one_instant:
            yield is_one_instant

    @guarded
    def _start_snapshot(self) -> AbstractContextManager[bool]:
        """A standalone server has no snapshots. Others have one once its first read is made."""
        db = self._db
        self._tidy()
        if db.client.topology_description.topology_type_name == "Single" and not db.command(
            "hello"
        ).get("setName"):
            return nullcontext(False)
        for tries_left in reversed(range(_SNAPSHOT_TRIES)):
            with ExitStack() as stack:
                stack.enter_context(db.client.start_session(snapshot=True).bind())
                is_settled = not db.links.find_one(_IN_TRANSIT)
                # A batch that a dead node left unfinished must not prevent a backup.
                if is_settled and (not db.batches.find_one() or tries_left < _SNAPSHOT_TRIES // 2):
                    return _ending(stack.pop_all())
            time.sleep(0.1)
            self._tidy()
        raise StoreError("Links are being deleted too quickly for a snapshot. Try again.")

    @guarded
    def faults(self) -> Iterator[str]:
        return iter(faults(self._db))


@contextmanager
def _ending(session: ExitStack) -> Iterator[bool]:
    with session:
        yield True
