"""Named counters. Each holds the last number that was taken."""

from linklet.store.mongo.database import Database, guarded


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
