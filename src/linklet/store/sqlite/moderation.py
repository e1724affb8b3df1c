"""Reports and bans."""

from msgspec.structs import astuple, replace

from linklet.models.posts import BanRecord, ReportRecord
from linklet.store.sqlite.database import Database
from linklet.store.sqlite.maintenance import NOTE_ERASURE

_OF_ONE = "FROM reports WHERE link_id = ? AND comment_id = ?"


class SqliteModeration:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add_report(self, report: ReportRecord) -> None:
        sql = "REPLACE INTO reports VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
        self._database.execute(sql, astuple(report))

    def reports(self, limit: int) -> list[ReportRecord]:
        rows = self._database.read("SELECT * FROM reports ORDER BY created_at LIMIT ?", (limit,))
        return [ReportRecord(*row) for row in rows]

    def remove_reports(self, link_id: int, comment_id: int) -> None:
        self._database.execute(f"DELETE {_OF_ONE}", (link_id, comment_id))

    def reports_of(self, link_id: int, comment_id: int, limit: int) -> list[ReportRecord]:
        sql = f"SELECT * {_OF_ONE} ORDER BY created_at LIMIT ?"
        return [
            ReportRecord(*row) for row in self._database.read(sql, (link_id, comment_id, limit))
        ]

    def erase_quotes_of(self, poster_id: str) -> None:
        self._database.execute(
            f"""UPDATE reports SET evidence = '' WHERE poster = ?;
                UPDATE bans SET cause = '' WHERE client = ?; {NOTE_ERASURE}""",
            (poster_id, poster_id),
        )

    def add_ban(self, ban: BanRecord) -> None:
        self._database.execute("REPLACE INTO bans VALUES (?, ?, ?, ?, ?)", astuple(ban))

    def ban(self, poster_id: str) -> BanRecord | None:
        return next(iter(self._bans("WHERE client = ?", poster_id)), None)

    def unsettled_bans(self, before: float) -> list[BanRecord]:
        return self._bans("WHERE NOT is_settled AND created_at <= ?", before)

    def settle_ban(self, poster_id: str) -> bool:
        sql = "UPDATE bans SET is_settled = 1 WHERE client = ? RETURNING 1"
        return bool(self._database.execute(sql, (poster_id,)))

    def bans(self, limit: int) -> list[BanRecord]:
        return self._bans("ORDER BY created_at DESC LIMIT ?", limit)

    def remove_ban(self, client: str) -> bool:
        sql = "DELETE FROM bans WHERE client = ? RETURNING 1"
        return bool(self._database.execute(sql, (client,)))

    def _bans(self, clause: str, value: object) -> list[BanRecord]:
        rows = self._database.read(f"SELECT * FROM bans {clause}", (value,))
        return [replace(BanRecord(*row), is_settled=bool(row[-1])) for row in rows]
