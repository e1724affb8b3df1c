"""The parts of split destinations."""

from collections.abc import Collection, Mapping

from pymongo import DeleteOne, UpdateOne

from linklet.store.mongo.database import Database, guarded, prompt, write_all


class MongoParts:
    def __init__(self, db: Database) -> None:
        self._parts = db.parts
        self._links = db.links

    @guarded
    def stamp(self, parts: Mapping[int, str], now: float) -> dict[int, str]:
        writes = [
            UpdateOne({"_id": key}, {"$set": {"stamp": now}, "$setOnInsert": {"text": text}}, True)
            for key, text in parts.items()
        ]
        # A duplicate key means that a parallel create has just added and stamped the part.
        write_all(self._parts, writes)
        return self.get(parts.keys())

    @prompt
    def get(self, keys: Collection[int]) -> dict[int, str]:
        documents = self._parts.find({"_id": {"$in": list(keys)}})
        return {int(document["_id"]): document["text"] for document in documents}

    @guarded
    def stamped(self, before: float, limit: int) -> dict[int, float]:
        documents = self._parts.find({"stamp": {"$lt": before}}, {"stamp": True}).limit(limit)
        return {int(document["_id"]): document["stamp"] for document in documents}

    @guarded
    def used(self, keys: Collection[int]) -> set[int]:
        # One origin may have millions of links, so each round asks for only a few.
        unknown = set(keys)
        while links := list(
            self._links.find({"parts": {"$in": list(unknown)}}, {"parts": True}).limit(len(keys))
        ):
            unknown.difference_update(*(link["parts"] for link in links))
        return set(keys) - unknown

    @guarded
    def unstamp(self, stamps: Mapping[int, float]) -> None:
        unset = {"$unset": {"stamp": True}}
        writes = [UpdateOne({"_id": key, "stamp": stamp}, unset) for key, stamp in stamps.items()]
        write_all(self._parts, writes)

    @guarded
    def remove(self, stamps: Mapping[int, float]) -> int:
        writes = [DeleteOne({"_id": key, "stamp": stamp}) for key, stamp in stamps.items()]
        return self._parts.bulk_write(writes, ordered=False).deleted_count if writes else 0
