"""Where each kind of record is kept in the database."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from msgspec.structs import asdict

from linklet.store import kinds
from linklet.store.mongo.database import Database, guarded
from linklet.store.mongo.faults import faults
from linklet.store.mongo.history import pack_document, rollup_document
from linklet.store.mongo.lists import item_document
from linklet.store.mongo.schema import SITE
from linklet.store.mongo.shelves import CodeDocuments, Documents, LedgerDocuments, UserDocuments
from linklet.store.mongo.versions import version_document
from linklet.store.protocols import Origin, Shelf

LEFT_OUT = {
    "site": "Each store has a name of its own.",
    "limits": "Their buckets are full again within a day.",
    "changes": "It is for the caches of this store's servers.",
    "check_run": "It is for this store's servers. The flags are on the links.",
    "batches": "They are batches of this store's spools.",
    "salts": "A copy of one would outlive its day.",
}
"""The collections that no shelf holds, and why."""


class MongoBulk:
    def __init__(self, db: Database) -> None:
        self._db = db
        shelves: list[Documents[Any]] = [
            UserDocuments(db, kinds.USERS),
            Documents(db, kinds.TOKENS, "tokens"),
            Documents(db, kinds.SECRETS, "secrets"),
            Documents(db, kinds.BLOCKED_HOSTS, "blocked_hosts"),
            Documents(db, kinds.PARTS, "parts", sparse=["stamp"]),
            CodeDocuments(db, kinds.CODES),
            Documents(db, kinds.VERSIONS, "versions", version_document),
            Documents(db, kinds.LISTS, "lists"),
            Documents(db, kinds.LIST_ITEMS, "list_items", item_document),
            Documents(db, kinds.COMMENTS, "comments"),
            Documents(db, kinds.REPORTS, "reports"),
            Documents(db, kinds.BANS, "bans"),
            Documents(db, kinds.WEBHOOKS, "webhooks"),
            Documents(db, kinds.OUTBOX, "outbox"),
            LedgerDocuments(db, kinds.LEDGERS),
            Documents(db, kinds.ROLLUPS, "rollups", rollup_document),
            Documents(db, kinds.PACKS, "packs", pack_document),
            Documents(db, kinds.LABELS, "labels"),
            Documents(db, kinds.COUNTERS, "counters"),
        ]
        self._shelves = {shelf.kind: shelf for shelf in shelves}

    def shelf(self, kind: kinds.Kind[kinds.R]) -> Shelf[kinds.R]:
        return self._shelves[kind]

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
        """A standalone server has no snapshots, and others keep one for five minutes."""
        return False

    @guarded
    def faults(self) -> Iterator[str]:
        return iter(faults(self._db))
