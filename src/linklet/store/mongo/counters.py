"""Named counters, each holding the last number taken, and the buckets of the rate limits."""

from collections.abc import Mapping

from pymongo import UpdateOne

from linklet.store.mongo.database import Database, Document, guarded, prompt, write_all
from linklet.store.mongo.outage import Outage


class MongoCounters:
    def __init__(self, db: Database) -> None:
        self._counters = db.counters

    @guarded
    def take(self, name: str, count: int, numbers: range) -> range:
        last = {"$ifNull": ["$last", numbers.start - 1]}
        advanced = {"$max": [last, {"$min": [{"$add": [last, count]}, numbers.stop - 1]}]}
        before = self._counters.find_one_and_update(
            {"_id": name}, [{"$set": {"last": advanced}}], upsert=True
        )
        return range(before["last"] + 1 if before else numbers.start, numbers.stop)[:count]

    @guarded
    def give_back(self, name: str, block: range) -> bool:
        rewind = {"$set": {"last": block[0] - 1}}
        return bool(
            self._counters.update_one({"_id": name, "last": block[-1]}, rewind).matched_count
        )


class MongoLimits:
    def __init__(self, db: Database, outage: Outage) -> None:
        self._limits = db.limits
        self._outage = outage

    def full_at(self, bucket: str) -> float | None:
        with self._outage.watch():
            return self._full_at(bucket)

    def spend(self, bucket: str, cost: float, now: float, latest: float) -> float | None:
        with self._outage.watch():
            return self._spend(bucket, cost, now, latest)

    @prompt
    def charge(self, costs: Mapping[str, float], now: float) -> dict[str, float]:
        updates = [
            UpdateOne({"_id": bucket}, [{"$set": {"full_at": _later(now, cost)}}], upsert=True)
            for bucket, cost in costs.items()
        ]
        write_all(self._limits, updates)
        found = self._limits.find({"_id": {"$in": list(costs)}})
        return {document["_id"]: document["full_at"] for document in found}

    @prompt
    def cap(self, bucket: str, latest: float) -> None:
        self._limits.update_one({"_id": bucket}, {"$min": {"full_at": latest}})

    @guarded
    def remove_full(self, now: float) -> None:
        self._limits.delete_many({"full_at": {"$lte": now}})

    @prompt
    def _full_at(self, bucket: str) -> float | None:
        found = self._limits.find_one({"_id": bucket})
        return float(found["full_at"]) if found else None

    @prompt
    def _spend(self, bucket: str, cost: float, now: float, latest: float) -> float | None:
        # An update that changes nothing writes nothing.
        full_at = {"$cond": [{"$gt": ["$full_at", latest]}, "$full_at", _later(now, cost)]}
        before = self._limits.find_one_and_update(
            {"_id": bucket}, [{"$set": {"full_at": full_at}}], upsert=True
        )
        return before["full_at"] if before and before["full_at"] > latest else None


def _later(now: float, cost: float) -> Document:
    return {"$add": [{"$max": ["$full_at", now]}, cost]}
