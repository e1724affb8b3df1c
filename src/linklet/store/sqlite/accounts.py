"""Users and their tokens."""

from msgspec.structs import astuple

from linklet.core.account import Token, TokenKind, User
from linklet.store.sqlite.database import Database, Row


class SqliteAccounts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add_token(self, token: Token) -> None:
        self._database.execute("INSERT INTO tokens VALUES (?, ?, ?, ?, ?, ?)", astuple(token))

    def find_token(self, digest: str) -> tuple[Token, User] | None:
        rows = self._database.read(
            """SELECT u.id, u.name, u.admin, t.*
               FROM tokens t JOIN users u ON u.id = t.user_id WHERE digest = ?""",
            (digest,),
        )
        if not rows:
            return None
        user_id, name, admin, *token = rows[0]
        return _token(tuple(token)), User(user_id, name, bool(admin))

    def tokens(self, kind: TokenKind) -> list[Token]:
        rows = self._database.read(
            "SELECT * FROM tokens WHERE kind = ? ORDER BY created_at", (kind,)
        )
        return [_token(row) for row in rows]

    def remove_token(self, digest: str) -> bool:
        return bool(
            self._database.execute("DELETE FROM tokens WHERE digest = ? RETURNING 1", (digest,))
        )

    def remove_ended_tokens(self, now: float) -> None:
        self._database.execute("DELETE FROM tokens WHERE expires_at <= ?", (now,))


def _token(row: Row) -> Token:
    return Token(row[0], TokenKind(row[1]), *row[2:])
