"""Reports and bans."""

from msgspec.structs import astuple

from linklet.core.social import BanRecord, ReportRecord
from linklet.store.sqlite.database import Database

_OF_ONE = "FROM reports WHERE link_id = ? AND comment_id = ?"


class SqliteModeration:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add_report(self, report: ReportRecord) -> None:
        self._database.execute("REPLACE INTO reports VALUES (?, ?, ?, ?, ?)", astuple(report))

    def reports(self, limit: int) -> list[ReportRecord]:
        rows = self._database.read("SELECT * FROM reports ORDER BY created_at LIMIT ?", (limit,))
        return [ReportRecord(*row) for row in rows]

    def remove_reports(self, link_id: int, comment_id: int) -> None:
        self._database.execute(f"DELETE {_OF_ONE}", (link_id, comment_id))

    def is_reported(self, link_id: int, comment_id: int) -> bool:
        return bool(self._database.read(f"SELECT 1 {_OF_ONE} LIMIT 1", (link_id, comment_id)))

    def add_ban(self, ban: BanRecord) -> None:
        self._database.execute("REPLACE INTO bans VALUES (?, ?, ?)", astuple(ban))

    def is_banned(self, client: str) -> bool:
        return bool(self._database.read("SELECT 1 FROM bans WHERE client = ?", (client,)))

    def bans(self, limit: int) -> list[BanRecord]:
        rows = self._database.read("SELECT * FROM bans ORDER BY created_at DESC LIMIT ?", (limit,))
        return [BanRecord(*row) for row in rows]

    def remove_ban(self, client: str) -> bool:
        sql = "DELETE FROM bans WHERE client = ? RETURNING 1"
        return bool(self._database.execute(sql, (client,)))
