"""Read and write whole collections, a page at a time."""

from collections.abc import Callable, Collection, Sequence
from typing import Generic

import pymongo
from msgspec.structs import replace
from pymongo import DeleteOne, InsertOne, ReplaceOne
from pymongo import collection as mongo

from linklet.base.codes import fold
from linklet.base.times import HOUR
from linklet.models.account import Account
from linklet.models.link import LinkOrTombstone, LinkRecord
from linklet.models.trash import TrashRecord
from linklet.models.visit_totals import VisitTotals
from linklet.store.mongo.database import Database, Document, guarded, write_all
from linklet.store.mongo.link_documents import (
    READ,
    link_document,
    pointer_document,
    to_holder,
    tombstone_document,
)
from linklet.store.mongo.parts import MongoParts
from linklet.store.mongo.pointers import follow
from linklet.store.mongo.records import to_document, to_record
from linklet.store.mongo.schema import SHARD_KEYS
from linklet.store.mongo.trash import PRESENT
from linklet.store.mongo.unique_keys import entry_for
from linklet.store.mongo.users import name_entry, user_document
from linklet.store.mongo.visit_totals import from_document, totals_document
from linklet.store.record_types import Code, Key, R, RecordType
from linklet.store.url_parts import with_whole_urls

_COUNT_SECONDS = 24 * HOUR


class Documents(Generic[R]):
    """A collection whose documents have the record's fields, but for a None in a `sparse` one.

    A key of one field is the `_id`. One of several needs an index, and a `document` with an `_id`.
    """

    def __init__(
        self,
        db: Database,
        kind: RecordType[R],
        name: str,
        document: Callable[[R], Document] | None = None,
        sparse: Collection[str] = (),
    ) -> None:
        self.kind = kind
        self.places: tuple[str, ...] = (name,)
        self._collection = db[name]
        self._order = ["_id"] if len(kind.key) == 1 else list(kind.key)
        self._document = document or self._plain_document
        self._sparse = sparse
        self._only: Document = {}

    @guarded
    def count(self) -> int:
        with pymongo.timeout(_COUNT_SECONDS):
            return self._collection.count_documents(self._only)

    @guarded
    def read(self, after: Key | None, limit: int) -> list[R]:
        return [self._record(document) for document in self._page(after, limit)]

    @guarded
    def write(self, records: Sequence[R]) -> None:
        _put(self._collection, [self._document(record) for record in records])

    @guarded
    def remove(self, records: Sequence[R]) -> None:
        documents = map(self._document, records)
        write_all(self._collection, [DeleteOne(_this(self._collection, one)) for one in documents])

    def _page(
        self, after: Key | None, limit: int, fields: Document | None = None
    ) -> list[Document]:
        page: list[Document] = []
        for where in _ranges_after(self._order, after) if after else [{}]:
            if wanted := limit - len(page):
                found = self._collection.find(where | self._only, fields, batch_size=wanted)
                page += found.sort([(field, 1) for field in self._order]).limit(wanted)
        return page

    def _record(self, document: Document) -> R:
        return to_record(document, self.kind.record, self.kind.key[0])

    def _plain_document(self, record: R) -> Document:
        fields = to_document(record, self.kind.key[0])
        return {
            k: value for k, value in fields.items() if not (value is None and k in self._sparse)
        }


class UserDocuments(Documents[Account]):
    def __init__(self, db: Database, kind: RecordType[Account]) -> None:
        super().__init__(db, kind, "users", user_document)
        self.places += ("user_names",)
        self._names = db.user_names

    @guarded
    def write(self, records: Sequence[Account]) -> None:
        # Entries go first here, because a copy that is resumed passes over the accounts it finds.
        entries = [
            ReplaceOne({"_id": one.name_key}, name_entry(one), upsert=True) for one in records
        ]
        write_all(self._names, entries)
        super().write(records)

    @guarded
    def remove(self, records: Sequence[Account]) -> None:
        write_all(self._names, [DeleteOne(name_entry(one)) for one in records])
        super().remove(records)


class TrashDocuments(Documents[TrashRecord]):
    """Leaves out what remains of a record that was restored or erased."""

    def __init__(self, db: Database, kind: RecordType[TrashRecord]) -> None:
        super().__init__(db, kind, "trash")
        self._only = PRESENT


class TotalsDocuments(Documents[VisitTotals]):
    def __init__(self, db: Database, kind: RecordType[VisitTotals]) -> None:
        super().__init__(db, kind, "ledgers", lambda totals: totals_document(totals, 0, []))

    def _record(self, document: Document) -> VisitTotals:
        return from_document(document)


class CodeDocuments(Documents[Code]):
    """A link has a unique value only if it has that value's entry, which a create that was cut
    short has not. So a write that is cut short reads as unlike its records, too."""

    def __init__(self, db: Database, kind: RecordType[Code]) -> None:
        super().__init__(db, kind, "links", _code_document)
        self.places += ("folded_codes", "reuse_keys")
        self._folded = db.folded_codes
        self._reuse = db.reuse_keys
        self._parts = MongoParts(db)
        self._db = db

    @guarded
    def count(self) -> int:
        with pymongo.timeout(_COUNT_SECONDS):
            return self._collection.count_documents({"_id": {"$gt": ""}})

    @guarded
    def read(self, after: Key | None, limit: int) -> list[Code]:
        # What is kept under an id sorts before every code.
        documents = self._page(after or ("",), limit, READ)
        stored = [to_holder(one) for one in documents]
        folded = _entered(self._folded, _folded_entries(stored))
        reused = _entered(self._reuse, _reuse_entries(stored))
        holders = with_whole_urls(follow(self._db, documents), self._parts)
        return [
            Code.of(code, one if code in reused else _not_reusable(one), code in folded)
            for code, one in zip((one.code for one in stored), holders, strict=True)
        ]

    @guarded
    def write(self, records: Sequence[Code]) -> None:
        links = {one.link.id: one.link for one in records if one.link and _is_pointer(one)}
        self._remove_pointed_at(records, kept=links.keys())
        _drop(self._folded, _folded_entries([_holder(r) for r in records if not r.is_folded]))
        _put(self._folded, _folded_entries([_holder(r) for r in records if r.is_folded]))
        _put(self._reuse, _reuse_entries([_holder(record) for record in records]))
        super().write(records)
        _put(self._collection, [link_document(link) for link in links.values()])

    @guarded
    def remove(self, records: Sequence[Code]) -> None:
        self._remove_pointed_at(records)
        holders = [_holder(record) for record in records]
        _drop(self._folded, _folded_entries(holders))
        _drop(self._reuse, _reuse_entries(holders))
        super().remove(records)

    def _remove_pointed_at(self, records: Sequence[Code], kept: Collection[int] = ()) -> None:
        """A link goes with any of its codes. If it has others, they bring it back."""
        where = {"_id": {"$in": [one.code for one in records]}, "alias_of": {"$nin": [None, *kept]}}
        holders = follow(self._db, list(self._collection.find(where)))
        _drop(self._collection, [{"_id": one.id} for one in holders if isinstance(one, LinkRecord)])


def _ranges_after(fields: list[str], after: Key) -> list[Document]:
    """All that follows a key, as runs of its index, in order."""
    return [
        dict(zip(fields[:last], after, strict=False)) | {fields[last]: {"$gt": after[last]}}
        for last in reversed(range(len(fields)))
    ]


def _this(collection: mongo.Collection[Document], document: Document) -> Document:
    return {field: document[field] for field in ("_id", SHARD_KEYS.get(collection.name, "_id"))}


def _put(collection: mongo.Collection[Document], documents: list[Document]) -> None:
    # Most documents are new, and an insert costs less than an upsert.
    clashes, _ = write_all(collection, [InsertOne(document) for document in documents])
    known = [documents[index] for index in clashes]
    write_all(collection, [ReplaceOne(_this(collection, one), one) for one in known])


def _drop(collection: mongo.Collection[Document], entries: list[Document]) -> None:
    write_all(collection, [DeleteOne(entry) for entry in entries])


def _entered(collection: mongo.Collection[Document], entries: list[Document]) -> set[str]:
    """The codes whose entries are stored."""
    found = collection.find({"_id": {"$in": [entry["_id"] for entry in entries]}})
    codes = {entry["_id"]: entry["code"] for entry in found}
    return {entry["code"] for entry in entries if codes.get(entry["_id"]) == entry["code"]}


def _folded_entries(holders: list[LinkOrTombstone]) -> list[Document]:
    return [entry_for(fold(one.code), one) for one in holders if one.kind.ignores_case]


def _reuse_entries(holders: list[LinkOrTombstone]) -> list[Document]:
    links = [holder for holder in holders if isinstance(holder, LinkRecord)]
    return [entry_for(link.reuse_key, link) for link in links if link.reuse_key]


def _not_reusable(holder: LinkOrTombstone) -> LinkOrTombstone:
    return replace(holder, reuse_key=None) if isinstance(holder, LinkRecord) else holder


def _is_pointer(record: Code) -> bool:
    return record.link is not None and record.link.extras.aliases is not None


def _holder(record: Code) -> LinkOrTombstone:
    """As it is stored under its code."""
    if _is_pointer(record):
        return to_holder(_code_document(record))
    holder = record.link or record.tombstone
    assert holder
    return holder


def _code_document(record: Code) -> Document:
    if (link := record.link) is None:
        assert record.tombstone
        return tombstone_document(record.tombstone)
    if _is_pointer(record):
        return pointer_document(link, link.names[link.codes.index(record.code)])
    return link_document(link)
