"""Whose turn it is to check links."""

import msgspec
from msgspec.structs import asdict
from pymongo import InsertOne

from linklet.models.checks import CheckRun
from linklet.store.mongo.database import Database, guarded, prompt, write_all

_ONLY = {"_id": "links"}


class MongoChecks:
    def __init__(self, db: Database) -> None:
        self._runs = db.check_run

    @prompt
    def run(self) -> CheckRun:
        return msgspec.convert(self._runs.find_one(_ONLY) or {}, CheckRun)

    @guarded
    def advance(self, new: CheckRun) -> bool:
        if new.version == 1:
            clashes, _ = write_all(self._runs, [InsertOne(_ONLY | asdict(new))])
            return not clashes
        before = {**_ONLY, "version": new.version - 1}
        return bool(self._runs.replace_one(before, asdict(new)).matched_count)
