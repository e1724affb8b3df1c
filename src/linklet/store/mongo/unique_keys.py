"""Keep a link's folded code or reuse key unique, as the `_id` of an entry in another collection.

A unique index on a sharded collection must start with the shard key, so it cannot do this job.
An entry is written after its link. So an entry whose link does not have the value is out of date,
and anyone may take it over: an interrupted write needs no clean-up.
"""

from collections.abc import Callable, Collection, Sequence
from typing import Generic, TypeVar

from bson import ObjectId
from pymongo import DeleteOne, InsertOne
from pymongo import collection as mongo

from linklet.models.link import LinkOrTombstone, LinkRecord
from linklet.store.mongo.database import Document, write_all

Key = TypeVar("Key", str, bytes)


class UniqueKeys(Generic[Key]):
    def __init__(
        self,
        entries: mongo.Collection[Document],
        key_of: Callable[[LinkOrTombstone], Key | None],
        find_all: Callable[[Collection[str]], list[LinkOrTombstone]],
    ) -> None:
        self._entries = entries
        self._key_of: Callable[[LinkOrTombstone], Key | None] = key_of
        self._find_all = find_all

    def find(self, keys: Collection[Key]) -> dict[Key, LinkOrTombstone]:
        entries = list(self._entries.find({"_id": {"$in": list(keys)}}))
        claimants = self._find_all({entry["code"] for entry in entries}) if entries else []
        # Return only links that own their entry: a link without its entry may still be undone.
        found = {(self._key_of(claimant), claimant.code): claimant for claimant in claimants}
        pairs = [(entry["_id"], entry["code"]) for entry in entries]
        return {key: found[key, code] for key, code in pairs if (key, code) in found}

    def claim(self, links: Sequence[LinkOrTombstone]) -> set[int]:
        """Give stored links their entries. Return the ids of those whose value someone else has.

        Any number of callers may do so for the same link, and get the same answer.
        """
        wanted = [(key, link) for link in links if (key := self._key_of(link)) is not None]
        clashes, _ = write_all(self._entries, [InsertOne(entry_for(*pair)) for pair in wanted])
        clashing = [wanted[index] for index in sorted(clashes)]
        return {_link_id(link) for key, link in clashing if not self._take_over(key, link)}

    def release(self, links: Sequence[LinkRecord]) -> None:
        keys = [(self._key_of(link), link) for link in links]
        write_all(self._entries, [DeleteOne(entry_for(key, link)) for key, link in keys if key])

    def _take_over(self, key: Key, link: LinkOrTombstone) -> bool:
        ours = entry_for(key, link)
        while True:
            if (entry := self._entries.find_one({"_id": key})) is None:
                if not write_all(self._entries, [InsertOne(ours)])[0]:
                    return True
                continue
            claimants = self._find_all([entry["code"]]) if entry["code"] != link.code else []
            if any(self._key_of(claimant) == key for claimant in claimants):
                return False
            # Rewrite the entry even if it is this link's. On a retried create the entry was stale
            # for a while, and a process that saw it then may be about to take it over.
            unchanged = {"turn": None} | entry
            if self._entries.replace_one(unchanged, ours | {"turn": ObjectId()}).matched_count:
                return True


def entry_for(key: str | bytes, link: LinkOrTombstone) -> Document:
    return {"_id": key, "code": link.code, "link_id": _link_id(link)}


def _link_id(claimant: LinkOrTombstone) -> int:
    return claimant.id if isinstance(claimant, LinkRecord) else claimant.link_id
