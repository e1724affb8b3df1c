"""The forms that were posted lately."""

from linklet.store.sqlite.database import Database


class SqliteSubmissions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def claim(self, key: str, now: float, expires_at: float) -> bool:
        sql = "INSERT OR IGNORE INTO submissions (key, at, expires_at) VALUES (?, ?, ?) RETURNING 1"
        return bool(self._database.execute(sql, (key, now, expires_at)))

    def set_answer(self, key: str, answer: bytes) -> None:
        self._database.execute("UPDATE submissions SET answer = ? WHERE key = ?", (answer, key))

    def answer(self, key: str) -> bytes | None:
        rows = self._database.read("SELECT answer FROM submissions WHERE key = ?", (key,))
        return rows[0][0] if rows else None

    def remove(self, key: str) -> None:
        self._database.execute("DELETE FROM submissions WHERE key = ?", (key,))

    def remove_old(self, now: float, answers_before: float) -> None:
        self._database.execute(
            """DELETE FROM submissions WHERE expires_at <= ?;
               UPDATE submissions SET answer = x'' WHERE length(answer) AND at < ?""",
            (now, answers_before),
        )
