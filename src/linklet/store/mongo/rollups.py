"""Rollups, packs of single visits, and their labels.

Rollups and packs are sharded by scope, so a link's figures come from one shard.
"""

from collections.abc import Collection, Mapping, Sequence

from msgspec.structs import asdict
from pymongo import InsertOne, ReplaceOne, UpdateOne

from linklet.models.visit_totals import Label, Pack, Rollup
from linklet.store.mongo.database import Database, Document, guarded, write_all

_DOCUMENTS_PER_DELETE = 1000


class MongoHistory:
    def __init__(self, db: Database) -> None:
        self._rollups = db.rollups
        self._packs = db.packs
        self._labels = db.labels
        self._ledgers = db.ledgers

    @guarded
    def add(self, packs: Sequence[Pack], rollups: Sequence[Rollup]) -> None:
        write_all(self._packs, [InsertOne(pack_document(pack)) for pack in packs])
        # Where a later rollup is stored already, the upsert meets a duplicate key and does nothing.
        writes = [
            ReplaceOne(
                {"_id": new["_id"], "scope": new["scope"], "upto": {"$lt": new["upto"]}}, new, True
            )
            for new in map(rollup_document, rollups)
        ]
        write_all(self._rollups, writes)
        # A link can be deleted while its journal is being rolled up. Its ledger goes first.
        scopes = {pack.scope for pack in packs} | {rollup.scope for rollup in rollups}
        if gone := scopes.difference(self._ledgers.distinct("_id", {"_id": {"$in": list(scopes)}})):
            for collection in (self._rollups, self._packs):
                collection.delete_many({"scope": {"$in": list(gone)}})

    @guarded
    def rollups_at(self, places: Collection[tuple[int, int]]) -> dict[tuple[int, int], Rollup]:
        ids = [_rollup_id(*place) for place in places]
        scopes = list({scope for scope, _ in places})
        documents = self._rollups.find({"_id": {"$in": ids}, "scope": {"$in": scopes}})
        return {(one.scope, one.day): one for one in map(to_rollup, documents)}

    @guarded
    def summaries(self, scope: int, days: range, limit: int) -> list[Rollup]:
        where = {"scope": scope, "day": {"$gte": days.start, "$lt": days.stop}}
        documents = self._rollups.find(where, {"detail": False}).sort("day").limit(limit)
        return [to_rollup(document) for document in documents]

    @guarded
    def packs(self, scope: int, first_day: int, before: tuple[int, int], limit: int) -> list[Pack]:
        day, start = before
        order = [("day", -1), ("start", -1)]
        same_day = {"day": {"$gte": first_day, "$eq": day}, "start": {"$lt": start}}
        for where in (same_day, {"day": {"$gte": first_day, "$lt": day}}):
            documents = self._packs.find({"scope": scope, **where}).sort(order).limit(limit)
            if packs := [to_pack(document) for document in documents]:
                return packs
        return []

    @guarded
    def summaries_in(self, scopes: Collection[int], days: range, limit: int) -> list[Rollup]:
        documents = self._rollups.find(_within(scopes, days), {"detail": False}).limit(limit)
        return [to_rollup(document) for document in documents]

    @guarded
    def packs_in(self, scopes: Collection[int], days: range, max_bytes: int) -> list[Pack]:
        packs = []
        with self._packs.find(_within(scopes, days)) as documents:
            for document in documents:
                packs.append(to_pack(document))
                if (max_bytes := max_bytes - len(document["events"])) < 0:
                    break
        return packs

    @guarded
    def remove(self, scope: int, events: int) -> None:
        self._packs.delete_many({"scope": scope, "start": {"$lt": events}})
        self._rollups.delete_many({"scope": scope, "upto": {"$lte": events}})

    @guarded
    def add_labels(self, labels: Mapping[int, Label], day: int) -> None:
        writes = [
            UpdateOne({"_id": key}, {"$max": {"day": day}, "$setOnInsert": {"texts": label}}, True)
            for key, label in labels.items()
        ]
        write_all(self._labels, writes)

    @guarded
    def labels(self, keys: Collection[int]) -> dict[int, Label]:
        documents = self._labels.find({"_id": {"$in": list(keys)}})
        return {int(document["_id"]): tuple(document["texts"]) for document in documents}

    @guarded
    def forget(self, *, packs_before: int, labels_before: int) -> None:
        for collection, day in ((self._packs, packs_before), (self._labels, labels_before)):
            old = {"day": {"$lt": day}}
            while some := list(collection.find(old, {"_id": True}).limit(_DOCUMENTS_PER_DELETE)):
                collection.delete_many({**old, "_id": {"$in": [one["_id"] for one in some]}})


def _within(scopes: Collection[int], days: range) -> Document:
    return {"scope": {"$in": list(scopes)}, "day": {"$gte": days.start, "$lt": days.stop}}


def _rollup_id(scope: int, day: int) -> str:
    return f"{scope}/{day}"


def rollup_document(rollup: Rollup) -> Document:
    return {"_id": _rollup_id(rollup.scope, rollup.day), **asdict(rollup)}


def pack_document(pack: Pack) -> Document:
    return {"_id": f"{pack.scope}/{pack.day}/{pack.start}", **asdict(pack)}


def to_rollup(document: Document) -> Rollup:
    scope, upto = int(document["scope"]), int(document["upto"])
    return Rollup(scope, document["day"], upto, document["summary"], document.get("detail", b""))


def to_pack(document: Document) -> Pack:
    return Pack(int(document["scope"]), document["day"], document["start"], document["events"])
