"""The site's lasting secrets."""

from pymongo import ReturnDocument

from linklet.store.mongo.database import Database, prompt


class MongoSecrets:
    def __init__(self, db: Database) -> None:
        self._secrets = db.secrets

    @prompt
    def settle(self, name: str, proposal: bytes) -> bytes:
        document = self._secrets.find_one_and_update(
            {"_id": name},
            {"$setOnInsert": {"value": proposal}},
            upsert=True,
            return_document=ReturnDocument.AFTER,
        )
        assert document
        return bytes(document["value"])

    @prompt
    def find(self, name: str) -> bytes | None:
        return (self._secrets.find_one({"_id": name}) or {}).get("value")
