"""Tokens, and the accounts that they stand for."""

from linklet.models.account import Account, Token, TokenKind
from linklet.store.mongo.database import Database, Document, guarded, prompt
from linklet.store.mongo.outage import Outage
from linklet.store.mongo.records import to_document
from linklet.store.mongo.users import to_account


class MongoAccounts:
    def __init__(self, db: Database, outage: Outage) -> None:
        self._outage = outage
        self._tokens = db.tokens
        self._users = db.users

    @guarded
    def add_token(self, token: Token) -> None:
        self._tokens.insert_one(to_document(token, "digest"))

    def find_token(self, digest: str) -> tuple[Token, Account] | None:
        with self._outage.watch():
            return self._find_token(digest)

    @guarded
    def tokens(self, kind: TokenKind, user_id: int | None = None) -> list[Token]:
        whose = {} if user_id is None else {"user_id": user_id}
        found = self._tokens.find({"kind": kind, **whose}).sort("created_at")
        return [_token(one) for one in found]

    @guarded
    def remove_token(self, digest: str) -> bool:
        return bool(self._tokens.delete_one({"_id": digest}).deleted_count)

    @guarded
    def set_epoch(self, digest: str, epoch: int) -> None:
        self._tokens.update_one({"_id": digest}, {"$set": {"epoch": epoch}})

    @guarded
    def remove_tokens_of(self, user_id: int) -> None:
        self._tokens.delete_many({"user_id": user_id})

    @guarded
    def remove_ended_tokens(self, now: float) -> None:
        self._tokens.delete_many({"expires_at": {"$lte": now}})

    @prompt
    def _find_token(self, digest: str) -> tuple[Token, Account] | None:
        token = self._tokens.find_one({"_id": digest})
        user = token and self._users.find_one({"_id": token["user_id"]})
        if not token or not user:
            return None
        return _token(token), to_account(user)


def _token(document: Document) -> Token:
    return Token(
        document["_id"],
        TokenKind(document["kind"]),
        document["user_id"],
        document["name"],
        document["created_at"],
        document["expires_at"],
        document["epoch"],
        tuple(document["scopes"]),
    )
