"""Links. One document holds all that a redirect needs, so a look-up visits one shard."""

import re
from collections.abc import Collection, Sequence

from msgspec.structs import replace
from pymongo import DeleteOne, InsertOne, ReplaceOne, UpdateOne

from linklet.core.codes import fold
from linklet.core.link import Holder, LinkRecord, Tombstone
from linklet.core.schemes import decode
from linklet.store.leases import Lease
from linklet.store.mongo.changes import log_changes
from linklet.store.mongo.database import Database, Document, guarded, prompt, write_all
from linklet.store.mongo.link_documents import (
    READ,
    code_id,
    code_of,
    link_document,
    to_holder,
    to_link,
    to_tombstone,
    tombstone_document,
)
from linklet.store.mongo.unique_keys import UniqueKeys
from linklet.store.protocols import Claim, CounterStore, LinkFilter

LINK_IDS = "link ids"
_BATCH = 1000


class MongoLinks:
    def __init__(self, db: Database, counters: CounterStore) -> None:
        self._db = db
        self._links = db.links
        # Lists are in the order of ids, which is the order of time to within a second.
        self._ids = Lease(counters, LINK_IDS, range(1, 2**62), max_seconds=1)
        self._folded = UniqueKeys(db.folded_codes, _folded_id, self.find_all)
        self._reuse = UniqueKeys(db.reuse_keys, _reuse_key, self.find_all)

    @guarded
    def add(self, claims: Sequence[Claim]) -> list[LinkRecord | None]:
        ids = self._ids.take(len(claims))
        links = [replace(claim.link, id=id_) for claim, id_ in zip(claims, ids, strict=True)]
        replaced = {link.id: claim.replaces for link, claim in zip(links, claims, strict=True)}
        placed = self._place(links, replaced)
        lost = self._folded.claim(placed)
        lost |= self._reuse.claim([link for link in placed if link.id not in lost])
        if lost:
            self._undo([link for link in placed if link.id in lost], replaced)
        kept = {link.id for link in placed} - lost
        return [link if link.id in kept else None for link in links]

    @prompt
    def find(self, code: str) -> Holder | None:
        document = self._links.find_one({"_id": code_id(code)}, READ)
        return None if document is None else to_holder(document)

    @prompt
    def find_all(self, codes: Collection[str]) -> list[Holder]:
        where = {"_id": {"$in": [code_id(code) for code in codes]}}
        return [to_holder(one) for one in self._links.find(where, READ, batch_size=len(codes) + 2)]

    @prompt
    def find_folded(self, folded: str) -> list[Holder]:
        return list(self._folded.holders([code_id(folded)]).values())

    @guarded
    def reusable(self, keys: Collection[bytes]) -> dict[bytes, LinkRecord]:
        holders = self._reuse.holders(keys)
        return {key: link for key, link in holders.items() if isinstance(link, LinkRecord)}

    @guarded
    def page(self, where: LinkFilter, before: int | None, limit: int) -> list[LinkRecord]:
        conditions: list[Document] = [{"id": {"$lt": 2**63 - 1 if before is None else before}}]
        if where.owner is not None:
            conditions.append({"owner": where.owner})
        if where.tag_key is not None:
            conditions.append({"tag_keys": where.tag_key})
        conditions += [{"words": {"$regex": f"^{re.escape(word)}"}} for word in where.words]
        documents = self._links.find({"$and": conditions}, READ).sort("id", -1).limit(limit)
        return [to_link(document) for document in documents]

    @guarded
    def expired(self, before: float, limit: int) -> list[LinkRecord]:
        documents = self._links.find({"expires_at": {"$lte": before}}, READ).limit(limit)
        return [to_link(document) for document in documents]

    @guarded
    def free_keys(self, now: float, limit: int) -> list[Tombstone]:
        while rested := list(self._links.find({"rests_until": {"$lte": now}}).limit(_BATCH)):
            write_all(self._links, [_freeing(document) for document in rested])
        free = self._links.find({"free_rank": {"$gt": 0}}).sort("free_rank").limit(limit)
        return [to_tombstone(document) for document in free]

    @guarded
    def update(self, old: LinkRecord, new: LinkRecord) -> LinkRecord | None:
        new = replace(new, version=old.version + 1)
        if not self._links.replace_one(_unchanged(old), link_document(new)).matched_count:
            return None
        log_changes(self._db, [old.code])
        if new.reuse_key is None:
            self._reuse.release([old])
        return new

    @guarded
    def remove(self, removals: Sequence[tuple[LinkRecord, Tombstone]]) -> list[bool]:
        # The mark tells `sweep` what is left to do, and this call which tombstones are its own.
        mark = self._ids.take(1)[0]
        writes = [
            ReplaceOne(_unchanged(link), tombstone_document(tombstone) | {"unswept": mark})
            for link, tombstone in removals
        ]
        _, matched = write_all(self._links, writes)
        links = [link for link, _ in removals]
        if matched < len(links):
            ours = {document["last_id"] for document in self._links.find({"unswept": mark})}
            links = [link for link in links if link.id in ours]
        self._sweep({link.id: link.code for link in links})
        self._reuse.release(links)
        removed = {link.id for link in links}
        return [link.id in removed for link, _ in removals]

    @guarded
    def sweep(self) -> None:
        """Finish the removals that were interrupted."""
        while left := list(self._links.find({"unswept": {"$gt": 0}}).limit(_BATCH)):
            self._sweep({document["last_id"]: code_of(document["_id"]) for document in left})

    def _sweep(self, codes: dict[int, str]) -> None:
        if not codes:
            return
        log_changes(self._db, list(codes.values()))
        self._db.ledgers.delete_many({"_id": {"$in": list(codes)}})
        done = {"$unset": {"unswept": True}}
        writes = [
            UpdateOne({"_id": code_id(code), "last_id": i}, done) for i, code in codes.items()
        ]
        write_all(self._links, writes)

    def _place(
        self, links: list[LinkRecord], replaced: dict[int, Tombstone | None]
    ) -> list[LinkRecord]:
        """Write each link under its code, and return those that got it."""
        inserted, swapped, swaps = [], [], []
        for link in links:
            tombstone = replaced[link.id]
            if tombstone is None:
                inserted.append(link)
            elif tombstone.code == link.code:
                swapped.append(link)
                swaps.append(ReplaceOne(_this_tombstone(tombstone), link_document(link)))
            elif self._links.delete_one(_this_tombstone(tombstone)).deleted_count:
                # The code is claimed again in another case, and an `_id` cannot change.
                inserted.append(link)
        clashes, _ = write_all(self._links, [InsertOne(link_document(link)) for link in inserted])
        if write_all(self._links, swaps)[1] < len(swaps):
            holders = self.find_all([link.code for link in swapped])
            ids = {holder.id for holder in holders if isinstance(holder, LinkRecord)}
            swapped = [link for link in swapped if link.id in ids]
        return [link for index, link in enumerate(inserted) if index not in clashes] + swapped

    def _undo(self, links: list[LinkRecord], replaced: dict[int, Tombstone | None]) -> None:
        """Take out links that lost a unique value. Nobody has been told of them."""
        writes: list[DeleteOne | ReplaceOne[Document]] = []
        for link in links:
            if (tombstone := replaced[link.id]) and tombstone.code == link.code:
                writes.append(ReplaceOne(_unchanged(link), tombstone_document(tombstone)))
            else:
                writes.append(DeleteOne(_unchanged(link)))
        write_all(self._links, writes)
        log_changes(self._db, [link.code for link in links])
        self._folded.release([link for link in links if not replaced[link.id]])


def _unchanged(link: LinkRecord) -> Document:
    return {"_id": code_id(link.code), "id": link.id, "version": link.version}


def _this_tombstone(tombstone: Tombstone) -> Document:
    return {"_id": code_id(tombstone.code), "last_id": tombstone.link_id}


def _freeing(document: Document) -> UpdateOne:
    tombstone = to_tombstone(document)
    rank = decode(tombstone.code, "shortest")
    return UpdateOne(
        _this_tombstone(tombstone), {"$set": {"free_rank": rank}, "$unset": {"rests_until": True}}
    )


def _folded_id(holder: Holder) -> str | None:
    return code_id(fold(holder.code)) if holder.kind.ignores_case else None


def _reuse_key(holder: Holder) -> bytes | None:
    return holder.reuse_key if isinstance(holder, LinkRecord) else None
