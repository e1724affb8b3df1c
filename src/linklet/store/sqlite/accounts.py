"""Users and their tokens."""

from msgspec.structs import astuple

from linklet.core.account import Account, Token, TokenKind
from linklet.store.sqlite.database import Database, Row
from linklet.store.sqlite.users import to_account

_WIDTH = len(Token.__struct_fields__)


class SqliteAccounts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add_token(self, token: Token) -> None:
        self._database.execute("INSERT INTO tokens VALUES (?, ?, ?, ?, ?, ?)", astuple(token))

    def find_token(self, digest: str) -> tuple[Token, Account] | None:
        rows = self._database.read(
            "SELECT t.*, u.* FROM tokens t JOIN users u ON u.id = t.user_id WHERE digest = ?",
            (digest,),
        )
        if not rows:
            return None
        return _token(rows[0][:_WIDTH]), to_account(rows[0][_WIDTH:])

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
