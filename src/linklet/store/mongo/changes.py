"""The log that tells caches which codes have changed.

It is polled, because a change stream on an idle sharded cluster can take over ten seconds to
deliver. Entries carry the server's time but may become visible out of order, so polls overlap.
"""

import time
from datetime import datetime, timedelta

from bson import ObjectId
from pymongo.read_concern import ReadConcern

from linklet.store.mongo.database import Database, prompt

_OVERLAP = timedelta(seconds=5)
_MAX_ENTRIES = 10_000
# Caps one poll. An entry can have hundreds of codes, and after a timeout the next poll would read
# the same entries again.
_MAX_NEW_ENTRIES = 1000


def log_changes(db: Database, codes: list[str]) -> None:
    entry = {"$set": {"codes": codes}, "$currentDate": {"at": True}}
    db.changes.update_one({"_id": ObjectId()}, entry, upsert=True)


class MongoChanges:
    def __init__(self, db: Database) -> None:
        # The change itself is durable before it is logged, so there is no need to wait here.
        self._changes = db.changes.with_options(read_concern=ReadConcern("local"))
        self._since = datetime(2000, 1, 1)  # noqa: DTZ001 (the driver's times have no zone)
        self._seen: set[ObjectId] = set()
        self._last_news = 0.0
        # Skip the changes logged so far: a new cache is empty, so it has nothing to invalidate.
        self._read(0)

    def poll(self) -> list[str] | None:
        return self._read(_MAX_NEW_ENTRIES)

    @prompt
    def _read(self, max_new: int) -> list[str] | None:
        started = time.monotonic()
        recent = self._changes.find({"at": {"$gte": self._since}}, {"codes": False})
        entries = list(recent.sort("at", -1).limit(_MAX_ENTRIES))
        new = [entry["_id"] for entry in entries if entry["_id"] not in self._seen]
        codes: list[str] | None = []
        if len(new) > max_new or (new and len(entries) == _MAX_ENTRIES):
            codes = None
        elif new:
            logged = self._changes.find({"_id": {"$in": new}})
            codes = [code for entry in logged for code in entry["codes"]]
        if new:
            self._since, self._last_news = entries[0]["at"] - _OVERLAP, time.monotonic()
        elif entries and started - self._last_news > _OVERLAP.total_seconds():
            # No late entry can still appear, so later polls need not read the last burst again.
            self._since = entries[0]["at"]
        self._seen = {entry["_id"] for entry in entries}
        return codes
