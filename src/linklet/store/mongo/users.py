"""Accounts, and the entries in `user_names` that make their names unique.

An account is written first, marked `unsettled`, and then its entry. So an entry without an account
is out of date, and anyone may finish an account whose writer was interrupted.
"""

from collections.abc import Collection

from pymongo import InsertOne

from linklet.models.account import Account
from linklet.store.mongo.database import Database, Document, guarded, prompt, write_all
from linklet.store.mongo.outage import Outage
from linklet.store.mongo.records import to_document, to_record
from linklet.store.record_types import USERS

_SETTLED = {"unsettled": {"$exists": False}}


class MongoUsers:
    def __init__(self, db: Database, outage: Outage) -> None:
        self._users = db.users
        self._names = db.user_names
        self._outage = outage

    @guarded
    def add(self, account: Account) -> bool:
        self._users.insert_one(to_document(USERS, account) | {"unsettled": True})
        return self._settle(account)

    def named(self, name_key: str) -> Account | None:
        with self._outage.watch():
            return self._named(name_key)

    @guarded
    def by_ids(self, ids: Collection[int]) -> list[Account]:
        return [to_record(USERS, one) for one in self._users.find({"_id": {"$in": list(ids)}})]

    @guarded
    def page(self, after: int, limit: int) -> list[Account]:
        found = self._users.find({"_id": {"$gt": after}, **_SETTLED}).sort("_id").limit(limit)
        return [to_record(USERS, one) for one in found]

    @guarded
    def update(self, old: Account, new: Account) -> bool:
        unchanged = {"_id": old.id, "version": old.version}
        return bool(self._users.replace_one(unchanged, to_document(USERS, new)).matched_count)

    @guarded
    def deleted(self, before: float, limit: int) -> list[Account]:
        found = self._users.find({"deleted_at": {"$lte": before}}).limit(limit)
        return [to_record(USERS, one) for one in found]

    @guarded
    def remove(self, account: Account) -> None:
        self._names.delete_one(name_entry(account))
        self._users.delete_one({"_id": account.id})

    @guarded
    def sweep(self) -> None:
        for document in self._users.find({"unsettled": {"$exists": True}}):
            self._settle(to_record(USERS, document))

    @prompt
    def _named(self, name_key: str) -> Account | None:
        entry = self._names.find_one({"_id": name_key})
        document = entry and self._users.find_one({"_id": entry["user_id"]})
        return to_record(USERS, document) if document else None

    def _settle(self, account: Account) -> bool:
        """Give the account its name, or remove it. Every caller gets the same answer."""
        ours = name_entry(account)
        while (entry := self._names.find_one({"_id": account.name_key})) != ours:
            if entry is None:
                write_all(self._names, [InsertOne(ours)])
            elif self._users.find_one({"_id": entry["user_id"]}):
                self._users.delete_one({"_id": account.id, "unsettled": True})
                return False
            else:
                self._names.delete_one(entry)
        settled = self._users.update_one({"_id": account.id}, {"$unset": {"unsettled": True}})
        return bool(settled.matched_count)


def name_entry(account: Account) -> Document:
    return {"_id": account.name_key, "user_id": account.id}
