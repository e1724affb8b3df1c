"""The event stream.

With no transactions, an event is first written as a marker: the field `event` of the link's or
tombstone's document, in the write that makes the change. `publish` then moves it to the collection
`events`. Whoever is about to replace a document publishes its marker first.
"""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace
from pymongo import InsertOne, UpdateOne

from linklet.models.events import Event
from linklet.store.mongo.database import Database, Document, guarded, write_all
from linklet.store.mongo.records import to_document, to_record
from linklet.store.record_types import EVENTS

HAS_MARKER: Document = {"event.at": {"$exists": True}}


class MongoEvents:
    def __init__(self, db: Database) -> None:
        self._db = db

    @guarded
    def all(self) -> list[Event]:
        # Markers are read first, so an event that is published meanwhile is not missed.
        markers = [one["event"] for one in self._db.links.find(HAS_MARKER, ["event"])]
        found = {one["_id"]: to_record(EVENTS, one) for one in [*markers, *self._db.events.find()]}
        return sorted(found.values(), key=lambda event: event.at)

    @guarded
    def remove(self, events: Sequence[Event]) -> None:
        self._db.events.delete_many({"_id": {"$in": [event.id for event in events]}})


def marker(event: Event | None, link_id: int) -> Document:
    """The fields to add to the document that a change writes."""
    return {"event": to_document(EVENTS, replace(event, link_id=link_id))} if event else {}


def publish(db: Database, documents: Iterable[Document]) -> None:
    """Move these documents' markers to `events`. It is safe to repeat."""
    marked = [document for document in documents if "event" in document]
    write_all(db.events, [InsertOne(one["event"]) for one in marked])
    unchanged = [{"_id": one["_id"], "event._id": one["event"]["_id"]} for one in marked]
    write_all(db.links, [UpdateOne(one, {"$unset": {"event": True}}) for one in unchanged])
