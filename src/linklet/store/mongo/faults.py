"""What can be wrong in the database without any shelf noticing."""

from linklet.base.errors import quoted
from linklet.store.mongo.database import Database
from linklet.store.mongo.schema import INDEXES


def faults(db: Database) -> list[str]:
    return [*_missing_indexes(db), *_nameless_users(db), *_codeless_links(db)]


def _missing_indexes(db: Database) -> list[str]:
    return [
        f"The collection {name} has lost its index {index.document['name']}."
        for name, indexes in INDEXES.items()
        for stored in [db[name].index_information()]
        for index in indexes
        if index.document["name"] not in stored
    ]


def _nameless_users(db: Database) -> list[str]:
    return [
        f"The user {quoted(user['name'])} cannot be found by name."
        for user in db.users.find({"unsettled": None, "deleted_at": None})
        if not db.user_names.find_one({"_id": user["name_key"], "user_id": user["_id"]})
    ]


def _codeless_links(db: Database) -> list[str]:
    """Those with aliases, which are kept under their ids."""
    return [
        f"The link {quoted(link['code'])} has no code that leads to it."
        for link in db.links.find({"_id": {"$gt": 0}, "id": {"$gt": 0}}, ["code", "version"])
        if not db.links.find_one({"_id": link["code"], "alias_of": link["_id"]})
        # One that has just been moved there, changed or removed is not at fault.
        and not db.links.find_one({"_id": link["code"], "id": link["_id"]})
        and db.links.find_one({"_id": link["_id"], "version": link["version"]})
    ]
