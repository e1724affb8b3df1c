"""The forms that were posted lately."""

from pymongo import InsertOne

from linklet.store.mongo.database import Database, Document, guarded, prompt, write_all
from linklet.store.mongo.outage import Outage


class MongoSubmissions:
    def __init__(self, db: Database, outage: Outage) -> None:
        self._submissions = db.submissions
        self._outage = outage

    def claim(self, key: str, now: float, expires_at: float) -> bool:
        with self._outage.watch():
            return self._insert({"_id": key, "answered_at": now, "expires_at": expires_at})

    @prompt
    def set_answer(self, key: str, answer: bytes) -> None:
        self._submissions.update_one({"_id": key}, {"$set": {"answer": answer}})

    @prompt
    def answer(self, key: str) -> bytes | None:
        return (self._submissions.find_one({"_id": key}) or {}).get("answer")

    @prompt
    def remove(self, key: str) -> None:
        self._submissions.delete_one({"_id": key})

    @guarded
    def remove_old(self, now: float, answers_before: float) -> None:
        self._submissions.delete_many({"expires_at": {"$lte": now}})
        self._submissions.update_many(
            {"answered_at": {"$lt": answers_before}},
            {"$set": {"answer": b""}, "$unset": {"answered_at": True}},
        )

    @prompt
    def _insert(self, document: Document) -> bool:
        return not write_all(self._submissions, [InsertOne(document)])[0]
