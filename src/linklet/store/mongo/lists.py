"""Ordered lists and their items. The items of one list are on one shard.

A limit is checked after the write, which is taken back if it was one too many: a check before it
would let parallel writes through.
"""

import msgspec
from msgspec.structs import asdict
from pymongo.errors import DuplicateKeyError

from linklet.models.lists import ItemRecord, ListRecord
from linklet.store.mongo.database import Database, Document, guarded
from linklet.store.mongo.records import to_document, to_record
from linklet.store.protocols import Plan


class MongoLists:
    def __init__(self, db: Database) -> None:
        self._lists = db.lists
        self._items = db.list_items

    @guarded
    def add(self, record: ListRecord, limit: int) -> bool:
        owned = {"owner": record.owner}
        if self._lists.count_documents(owned) >= limit:
            return False
        self._lists.insert_one(to_document(record))
        if self._lists.count_documents(owned) > limit:
            self._lists.delete_one({"_id": record.id})
            return False
        return True

    @guarded
    def get(self, list_id: str) -> ListRecord | None:
        document = self._lists.find_one({"_id": list_id})
        return to_record(document, ListRecord) if document else None

    @guarded
    def owned_by(self, owner: int) -> list[ListRecord]:
        found = self._lists.find({"owner": owner}).sort([("created_at", -1), ("_id", -1)])
        return [to_record(document, ListRecord) for document in found]

    @guarded
    def update(self, list_id: str, name: str | None, published: bool | None) -> None:
        fields = {"name": name, "published": published}
        if given := {field: value for field, value in fields.items() if value is not None}:
            self._lists.update_one({"_id": list_id}, {"$set": given})

    @guarded
    def remove(self, list_id: str) -> None:
        # The list outlives its items, so that an interrupted removal can be asked for again.
        self._items.delete_many({"list_id": list_id})
        self._lists.delete_one({"_id": list_id})
        # An item may have been added between the two.
        self._items.delete_many({"list_id": list_id})

    @guarded
    def items(self, list_id: str) -> list[ItemRecord]:
        items = msgspec.convert(list(self._items.find({"list_id": list_id})), list[ItemRecord])
        return sorted(items, key=lambda item: item.order)

    @guarded
    def arrange(self, list_id: str, plan: Plan, limit: int) -> bool:
        while self.get(list_id):
            items = self.items(list_id)
            writes = plan(items)
            added = next((new for old, new in writes if old is None), None)
            if added and len(items) >= limit:
                return False
            if not all(self._write(old, new) for old, new in writes):
                continue
            if added and not self._fits(list_id, limit):
                self.remove_item(list_id, added.code)
                return False
            return True
        return False

    @guarded
    def remove_item(self, list_id: str, code: str) -> bool:
        return bool(self._items.delete_one(_this_item(list_id, code)).deleted_count)

    def _write(self, old: ItemRecord | None, new: ItemRecord) -> bool:
        """False if the item is no longer `old`."""
        if old is not None:
            unchanged = item_document(old)
            return bool(self._items.replace_one(unchanged, item_document(new)).matched_count)
        try:
            self._items.insert_one(item_document(new))
        except DuplicateKeyError:
            return False
        return True

    def _fits(self, list_id: str, limit: int) -> bool:
        count = self._items.count_documents({"list_id": list_id})
        return count <= limit and self.get(list_id) is not None


def item_document(item: ItemRecord) -> Document:
    return _this_item(item.list_id, item.code) | asdict(item)


def _this_item(list_id: str, code: str) -> Document:
    return {"_id": f"{list_id}/{code}", "list_id": list_id}
