"""Users and their tokens."""

from msgspec.structs import asdict

from linklet.core.account import Token, TokenKind, User
from linklet.store.mongo.database import Database, Document, guarded, prompt
from linklet.store.mongo.outage import Outage


class MongoAccounts:
    def __init__(self, db: Database, outage: Outage) -> None:
        self._outage = outage
        self._tokens = db.tokens
        self._users = db.users

    @guarded
    def add_token(self, token: Token) -> None:
        document = asdict(token)
        self._tokens.insert_one({"_id": document.pop("digest"), **document})

    def find_token(self, digest: str) -> tuple[Token, User] | None:
        with self._outage.watch():
            return self._find_token(digest)

    @guarded
    def tokens(self, kind: TokenKind) -> list[Token]:
        return [_token(one) for one in self._tokens.find({"kind": kind}).sort("created_at")]

    @guarded
    def remove_token(self, digest: str) -> bool:
        return bool(self._tokens.delete_one({"_id": digest}).deleted_count)

    @guarded
    def remove_ended_tokens(self, now: float) -> None:
        self._tokens.delete_many({"expires_at": {"$lte": now}})

    @prompt
    def _find_token(self, digest: str) -> tuple[Token, User] | None:
        token = self._tokens.find_one({"_id": digest})
        user = token and self._users.find_one({"_id": token["user_id"]})
        if not token or not user:
            return None
        return _token(token), User(user["_id"], user["name"], user["admin"])


def _token(document: Document) -> Token:
    return Token(
        document["_id"],
        TokenKind(document["kind"]),
        document["user_id"],
        document["name"],
        document["created_at"],
        document["expires_at"],
    )
