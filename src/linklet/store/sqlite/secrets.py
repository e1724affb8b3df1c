"""The site's lasting secrets."""

from linklet.store.sqlite.database import Database


class SqliteSecrets:
    def __init__(self, database: Database) -> None:
        self._database = database

    def settle(self, name: str, proposal: bytes) -> bytes:
        while not (rows := self._database.read("SELECT value FROM secrets WHERE name = ?", [name])):
            self._database.execute("INSERT OR IGNORE INTO secrets VALUES (?, ?)", (name, proposal))
        return bytes(rows[0][0])
