"""The log that tells caches which codes have changed.

It is polled, because a change stream on an idle sharded cluster can take over ten seconds to
deliver. Entries carry the server's time but may become visible out of order, so polls overlap.
"""

from datetime import datetime, timedelta

from bson import ObjectId
from pymongo.read_concern import ReadConcern

from linklet.store.mongo.database import Database, prompt

_OVERLAP = timedelta(seconds=5)
_MAX_ENTRIES = 10_000


def log_changes(db: Database, codes: list[str]) -> None:
    entry = {"$set": {"codes": codes}, "$currentDate": {"at": True}}
    db.changes.update_one({"_id": ObjectId()}, entry, upsert=True)


class MongoChanges:
    def __init__(self, db: Database) -> None:
        # The change itself is durable before it is logged, so there is no need to wait here.
        self._changes = db.changes.with_options(read_concern=ReadConcern("local"))
        self._latest = datetime(2000, 1, 1)  # noqa: DTZ001 (the driver's times have no zone)
        self._seen: set[ObjectId] = set()
        self.poll()

    @prompt
    def poll(self) -> list[str] | None:
        recent = self._changes.find({"at": {"$gte": self._latest - _OVERLAP}}, {"codes": False})
        entries = list(recent.sort("at", -1).limit(_MAX_ENTRIES))
        new = [entry["_id"] for entry in entries if entry["_id"] not in self._seen]
        codes: list[str] | None = None if len(entries) == _MAX_ENTRIES else []
        if new and codes is not None:
            for entry in self._changes.find({"_id": {"$in": new}}):
                codes += entry["codes"]
        if entries:
            self._latest = entries[0]["at"]
        self._seen = {entry["_id"] for entry in entries}
        return codes
