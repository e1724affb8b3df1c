"""Blocked hosts."""

from pymongo import ReturnDocument

from linklet.base.hosts import BlockedHost
from linklet.store.mongo.database import Database, Document, prompt
from linklet.store.protocols import REVISION


class MongoBlocks:
    def __init__(self, db: Database) -> None:
        self._hosts = db.blocked_hosts
        self._counters = db.counters

    @prompt
    def add(self, blocked: BlockedHost) -> BlockedHost:
        document = self._hosts.find_one_and_update(
            {"_id": blocked.host},
            {"$setOnInsert": {"blocked_by": blocked.blocked_by, "blocked_at": blocked.blocked_at}},
            upsert=True,
            return_document=ReturnDocument.AFTER,
        )
        assert document
        self._raise_revision()
        return _blocked(document)

    @prompt
    def remove(self, host: str) -> bool:
        removed = self._hosts.delete_one({"_id": host}).deleted_count
        self._raise_revision()
        return bool(removed)

    @prompt
    def all(self) -> list[BlockedHost]:
        return [_blocked(document) for document in self._hosts.find()]

    @prompt
    def revision(self) -> int:
        document = self._counters.find_one({"_id": REVISION})
        return int(document["last"]) if document else 0

    def _raise_revision(self) -> None:
        self._counters.update_one({"_id": REVISION}, {"$inc": {"last": 1}}, upsert=True)


def _blocked(document: Document) -> BlockedHost:
    return BlockedHost(document["_id"], document["blocked_by"], document["blocked_at"])
