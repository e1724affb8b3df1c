"""A record as a document with the same fields, one of which is its `_id`."""

import msgspec

from linklet.store.mongo.database import Document
from linklet.store.record_types import R


def to_document(record: msgspec.Struct, key: str = "id") -> Document:
    fields = msgspec.structs.asdict(record)
    return {"_id": fields.pop(key), **fields}


def to_record(document: Document, kind: type[R], key: str = "id") -> R:
    return msgspec.convert({key: document["_id"]} | document, kind)
