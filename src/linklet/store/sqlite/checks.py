"""Whose turn it is to check links."""

import msgspec

from linklet.models.checks import CheckRun
from linklet.store.sqlite.database import Database


class SqliteChecks:
    def __init__(self, database: Database) -> None:
        self._database = database

    def run(self) -> CheckRun:
        [(state,)] = self._database.read("SELECT state FROM check_run")
        return msgspec.json.decode(state, type=CheckRun)

    def advance(self, new: CheckRun) -> bool:
        return bool(
            self._database.execute(
                "UPDATE check_run SET version = ?1, state = ?2 WHERE version = ?1 - 1 RETURNING 1",
                (new.version, msgspec.json.encode(new).decode()),
            )
        )
