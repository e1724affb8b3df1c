"""`Records` on MongoDB: a collection whose documents have the record's fields.

A key of one field is stored as the `_id`. A key of several is joined with slashes to make the
`_id`, and needs an index of its own.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any, Generic, TypeVar

import msgspec
import pymongo
from pymongo import DeleteOne, InsertOne, ReplaceOne, ReturnDocument
from pymongo.collection import Collection

from linklet.base.times import HOUR
from linklet.store.mongo.database import (
    ANSWER_SECONDS,
    SHARD_KEYS,
    Database,
    Document,
    guarded,
    write_all,
)
from linklet.store.mongo.outage import Outage
from linklet.store.record_types import PARTS, USERS, Key, R, RecordType
from linklet.store.records import Is, Where

T = TypeVar("T")

_COUNT_SECONDS = 24 * HOUR
_OPERATORS = {"<": "$lt", "<=": "$lte", ">": "$gt", ">=": "$gte", "!=": "$ne", "in": "$in"}
# In these collections a field that is None is omitted, to keep the document out of its index.
_SPARSE = (USERS.table, PARTS.table)


class MongoTables:
    def __init__(self, db: Database, outage: Outage) -> None:
        self._db = db
        self._outage = outage

    def of(self, record_type: RecordType[R]) -> "MongoRecords[R]":
        return MongoRecords(self._db, record_type)

    def atomically(self, work: Callable[[], T]) -> T:
        return work()

    @contextmanager
    def promptly(self, *, starts_request: bool = False) -> Iterator[None]:
        watch = self._outage.watch() if starts_request else nullcontext()
        with watch, pymongo.timeout(ANSWER_SECONDS):
            yield


class MongoRecords(Generic[R]):
    """One record type's `Records` on MongoDB, and also its `BulkTable`."""

    def __init__(self, db: Database, record_type: RecordType[R]) -> None:
        self.record_type = record_type
        self.places: tuple[str, ...] = (record_type.table,)
        self._collection = db[record_type.table]
        self._key = record_type.key
        # A filter for the records, in a collection that also holds other documents.
        self._only: Document = {}

    @guarded
    def get(self, where: Where) -> R | None:
        document = self._collection.find_one(self._filter(where))
        return self._record(document) if document else None

    @guarded
    def page(self, where: Where, order: Sequence[str] = (), limit: int | None = None) -> list[R]:
        sort = [(self._name(one.lstrip("-")), -1 if one.startswith("-") else 1) for one in order]
        found = self._collection.find(self._filter(where), sort=sort or None, limit=limit or 0)
        return [self._record(document) for document in found]

    @guarded
    def count(self, where: Where | None = None) -> int:
        with nullcontext() if where else pymongo.timeout(_COUNT_SECONDS):
            return self._collection.count_documents(self._filter(where or {}))

    @guarded
    def distinct(self, field: str, where: Where) -> set[Any]:
        return set(self._collection.distinct(self._name(field), self._filter(where)))

    @guarded
    def insert(self, *records: R) -> int:
        clashes, _ = write_all(self._collection, [InsertOne(self._document(r)) for r in records])
        return len(records) - len(clashes)

    @guarded
    def write(self, records: Sequence[R]) -> None:
        put_documents(self._collection, [self._document(record) for record in records])

    @guarded
    def update(self, where: Where, /, **values: object) -> int:
        collection = self._collection
        update = collection.update_one if self._is_one(where) else collection.update_many
        return update(self._filter(where), {"$set": values}).matched_count

    @guarded
    def increment(self, where: Where, field: str, amount: int) -> int | None:
        document = self._collection.find_one_and_update(
            self._filter(where), {"$inc": {field: amount}}, return_document=ReturnDocument.AFTER
        )
        return int(document[field]) if document else None

    @guarded
    def delete(self, where: Where) -> int:
        collection = self._collection
        delete = collection.delete_one if self._is_one(where) else collection.delete_many
        return delete(self._filter(where)).deleted_count

    @guarded
    def read(self, after: Key | None, limit: int) -> list[R]:
        return [self._record(document) for document in self._documents_after(after, limit)]

    @guarded
    def remove(self, records: Sequence[R]) -> None:
        documents = map(self._document, records)
        write_all(self._collection, [DeleteOne(_this(self._collection, one)) for one in documents])

    def _documents_after(
        self, after: Key | None, limit: int, fields: Document | None = None
    ) -> list[Document]:
        order = [self._name(field) for field in self._key]
        page: list[Document] = []
        for where in _ranges_after(order, after) if after else [{}]:
            if wanted := limit - len(page):
                found = self._collection.find(self._only | where, fields, batch_size=wanted)
                page += found.sort([(field, 1) for field in order]).limit(wanted)
        return page

    def _is_one(self, where: Where) -> bool:
        """Whether the whole key is given. The driver retries only a write of one document."""
        return all(field in where and not isinstance(where[field], Is) for field in self._key)

    def _filter(self, where: Where) -> Document:
        found = {self._name(field): _condition(value) for field, value in where.items()}
        if len(self._key) > 1 and self._is_one(where):
            found["_id"] = joined_id(*(where[field] for field in self._key))
        return self._only | found

    def _name(self, field: str) -> str:
        return "_id" if [field] == list(self._key) else field

    def _record(self, document: Document) -> R:
        return to_record(self.record_type, document)

    def _document(self, record: R) -> Document:
        return to_document(self.record_type, record)


def to_document(record_type: RecordType[R], record: R) -> Document:
    key = record_type.key
    fields = dict(
        zip(record.__struct_encode_fields__, msgspec.structs.astuple(record), strict=True)
    )
    if record_type.table in _SPARSE:
        fields = {name: value for name, value in fields.items() if value is not None}
    id_ = fields.pop(key[0]) if len(key) == 1 else joined_id(*(fields[name] for name in key))
    return {"_id": id_, **fields}


def to_record(record_type: RecordType[R], document: Document) -> R:
    return msgspec.convert({record_type.key[0]: document["_id"]} | document, record_type.record)


def joined_id(*key: object) -> str:
    return "/".join(map(str, key))


def put_documents(collection: Collection[Document], documents: list[Document]) -> None:
    # Most documents are new, and an insert costs less than an upsert.
    clashes, _ = write_all(collection, [InsertOne(document) for document in documents])
    known = [documents[index] for index in clashes]
    write_all(collection, [ReplaceOne(_this(collection, one), one, upsert=True) for one in known])


def _condition(value: object) -> object:
    if not isinstance(value, Is):
        return value
    return {
        _OPERATORS[value.operator]: list(value.value) if value.operator == "in" else value.value
    }


def _ranges_after(fields: list[str], after: Key) -> list[Document]:
    """Filters that together match all that follows a key. Each is one range of the key's index."""
    return [
        dict(zip(fields[:last], after, strict=False)) | {fields[last]: {"$gt": after[last]}}
        for last in reversed(range(len(fields)))
    ]


def _this(collection: Collection[Document], document: Document) -> Document:
    """The filter for one document. It has the shard key, so that it goes to one shard."""
    return {field: document[field] for field in ("_id", SHARD_KEYS.get(collection.name, "_id"))}
