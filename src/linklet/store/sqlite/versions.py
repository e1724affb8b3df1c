"""The earlier versions of links."""

from msgspec.structs import astuple

from linklet.models.link import VersionRecord
from linklet.store.sqlite.database import Database


class SqliteVersions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def keep(self, version: VersionRecord) -> None:
        sql = """REPLACE INTO versions SELECT ?1, ?, ?, ?, ?
                 WHERE EXISTS (SELECT 1 FROM links WHERE id = ?1)"""
        self._database.execute(sql, astuple(version))

    def before(self, link_id: int, number: int, limit: int) -> list[VersionRecord]:
        sql = "SELECT * FROM versions WHERE link_id = ? AND number < ? ORDER BY number DESC LIMIT ?"
        return [VersionRecord(*row) for row in self._database.read(sql, (link_id, number, limit))]
