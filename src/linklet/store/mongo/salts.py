"""Each day's salt."""

from pymongo import ReturnDocument

from linklet.store.mongo.database import Database, guarded, prompt


class MongoSalts:
    def __init__(self, db: Database) -> None:
        self._salts = db.salts

    @prompt
    def settle(self, day: int, proposal: bytes) -> bytes:
        document = self._salts.find_one_and_update(
            {"_id": day},
            {"$setOnInsert": {"salt": proposal}},
            upsert=True,
            return_document=ReturnDocument.AFTER,
        )
        assert document
        return bytes(document["salt"])

    @guarded
    def keep_only(self, day: int) -> None:
        self._salts.delete_many({"_id": {"$nin": [day, day + 1]}})
