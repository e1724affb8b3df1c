"""The earlier versions of links. They are sharded by link."""

import msgspec
from pymongo import ReplaceOne

from linklet.models.link import VersionRecord
from linklet.store.mongo.database import Database, Document, guarded, write_all


class MongoVersions:
    def __init__(self, db: Database) -> None:
        self._versions = db.versions
        self._links = db.links

    @guarded
    def keep(self, version: VersionRecord) -> None:
        document = version_document(version)
        this = {"_id": document["_id"], "link_id": version.link_id}
        # A clash is a parallel edit that keeps the same version.
        write_all(self._versions, [ReplaceOne(this, document, upsert=True)])
        # Checked afterwards, so that either this or the link's removal sees the other.
        if not self._links.find_one({"id": version.link_id}, ["_id"]):
            self._versions.delete_one(this)

    @guarded
    def before(self, link_id: int, number: int, limit: int) -> list[VersionRecord]:
        found = self._versions.find({"link_id": link_id, "number": {"$lt": number}})
        return [
            msgspec.convert(one, VersionRecord) for one in found.sort("number", -1).limit(limit)
        ]


def version_document(version: VersionRecord) -> Document:
    return {"_id": f"{version.link_id}/{version.number}", **msgspec.structs.asdict(version)}
