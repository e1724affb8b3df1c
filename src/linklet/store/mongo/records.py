"""A record as a document with the same fields, one of which is its `_id`."""

import msgspec

from linklet.store.mongo.database import Document
from linklet.store.record_types import R


def to_document(record: msgspec.Struct, key: str = "id") -> Document:
    fields = stored_fields(record)
    return {"_id": fields.pop(key), **fields}


def to_record(document: Document, kind: type[R], key: str = "id") -> R:
    return msgspec.convert({key: document["_id"]} | document, kind)


def stored_fields(record: msgspec.Struct) -> Document:
    return dict(zip(record.__struct_encode_fields__, msgspec.structs.astuple(record), strict=True))
