"""The site's lasting secrets."""

from linklet.store.sqlite.database import Database


class SqliteSecrets:
    def __init__(self, database: Database) -> None:
        self._database = database

    def settle(self, name: str, proposal: bytes) -> bytes:
        while (secret := self.find(name)) is None:
            self._database.execute("INSERT OR IGNORE INTO secrets VALUES (?, ?)", (name, proposal))
        return secret

    def find(self, name: str) -> bytes | None:
        rows = self._database.read("SELECT value FROM secrets WHERE name = ?", [name])
        return bytes(rows[0][0]) if rows else None
