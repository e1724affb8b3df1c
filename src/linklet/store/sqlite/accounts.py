"""Tokens, and the accounts that they stand for."""

import msgspec
from msgspec.structs import astuple

from linklet.models.account import Account, Token, TokenKind
from linklet.store.sqlite.database import Database, Row, as_list
from linklet.store.sqlite.users import to_account

_WIDTH = len(Token.__struct_fields__)


class SqliteAccounts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add_token(self, token: Token) -> None:
        row = (*astuple(token)[:-1], as_list(token.scopes))
        self._database.execute("INSERT INTO tokens VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)

    def find_token(self, digest: str) -> tuple[Token, Account] | None:
        rows = self._database.read(
            "SELECT t.*, u.* FROM tokens t JOIN users u ON u.id = t.user_id WHERE digest = ?",
            (digest,),
        )
        if not rows:
            return None
        return _token(rows[0][:_WIDTH]), to_account(rows[0][_WIDTH:])

    def tokens(self, kind: TokenKind, user_id: int | None = None) -> list[Token]:
        whose = "?2 IS NULL" if user_id is None else "user_id = ?2"
        rows = self._database.read(
            f"SELECT * FROM tokens WHERE kind = ?1 AND {whose} ORDER BY created_at", (kind, user_id)
        )
        return [_token(row) for row in rows]

    def remove_token(self, digest: str) -> bool:
        return bool(
            self._database.execute("DELETE FROM tokens WHERE digest = ? RETURNING 1", (digest,))
        )

    def set_epoch(self, digest: str, epoch: int) -> None:
        self._database.execute("UPDATE tokens SET epoch = ? WHERE digest = ?", (epoch, digest))

    def remove_tokens_of(self, user_id: int) -> None:
        self._database.execute("DELETE FROM tokens WHERE user_id = ?", (user_id,))

    def remove_ended_tokens(self, now: float) -> None:
        self._database.execute("DELETE FROM tokens WHERE expires_at <= ?", (now,))


def _token(row: Row) -> Token:
    digest, kind, user_id, name, created_at, expires_at, epoch, scopes = row
    granted = tuple(msgspec.json.decode(scopes))
    return Token(digest, TokenKind(kind), user_id, name, created_at, expires_at, epoch, granted)
