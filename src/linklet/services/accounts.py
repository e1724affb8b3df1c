"""API keys, one-time sign-in links and browser sessions."""

import hashlib
import secrets

from linklet.core.account import Token, TokenKind, User
from linklet.core.address import SiteAddress
from linklet.core.errors import Conflict, InvalidInput, NotFound, Unauthorized, quoted
from linklet.core.text import parse_line
from linklet.core.times import DAY, HOUR, Clock, to_millisecond
from linklet.store.protocols import AccountStore

SESSION_SECONDS = 30 * DAY
_SIGN_IN_SECONDS = HOUR
_MAX_NAME_LENGTH = 64


class Accounts:
    def __init__(self, store: AccountStore, address: SiteAddress, clock: Clock) -> None:
        self._store = store
        self._address = address
        self._clock = clock

    def create_key(self, user: User, name: str) -> str:
        """The new key. This is the only time that it can be seen."""
        name = parse_line(name, "name", _MAX_NAME_LENGTH)
        if not name:
            raise InvalidInput("The key's name is empty.", "name")
        return self._issue(TokenKind.KEY, user, name, None)

    def api_keys(self) -> list[Token]:
        return self._store.tokens(TokenKind.KEY)

    def revoke_key(self, id_or_name: str) -> None:
        keys = [key for key in self.api_keys() if id_or_name in (key.id, key.name)]
        if not keys:
            raise NotFound(f"There is no key {quoted(id_or_name)}.")
        if len(keys) > 1:
            ids = ", ".join(key.id for key in keys)
            raise Conflict(f"Several keys are named {quoted(id_or_name)}. Give an id: {ids}.")
        self._store.remove_token(keys[0].digest)

    def key_holder(self, key: str) -> User:
        if user := self._holder(TokenKind.KEY, key):
            return user
        raise Unauthorized("The API key is not valid. `linklet key create NAME` makes one.")

    def sign_in_link(self, user: User) -> str:
        """An address that signs `user` in, once and within the hour."""
        self._store.remove_ended_tokens(self._clock())
        secret = self._issue(TokenKind.SIGN_IN, user, "", _SIGN_IN_SECONDS)
        return f"{self._address.url}/-/login/{secret}"

    def sign_in(self, secret: str) -> str:
        """Use up a sign-in link's secret, and return that of a new session."""
        user = self._holder(TokenKind.SIGN_IN, secret)
        if user is None or not self._store.remove_token(_digest(secret)):
            raise Unauthorized(
                "This sign-in link is used up or has expired. `linklet login` prints another."
            )
        return self._issue(TokenKind.SESSION, user, "", SESSION_SECONDS)

    def session_holder(self, session: str) -> User | None:
        return self._holder(TokenKind.SESSION, session)

    def sign_out(self, session: str) -> None:
        if self.session_holder(session):
            self._store.remove_token(_digest(session))

    def _issue(self, kind: TokenKind, user: User, name: str, seconds: int | None) -> str:
        # The prefix lets secret scanners know a key, and keeps it from looking like an option.
        secret = ("lk_" if kind is TokenKind.KEY else "") + secrets.token_hex(20)
        now = to_millisecond(self._clock())
        expires_at = None if seconds is None else now + seconds
        self._store.add_token(Token(_digest(secret), kind, user.id, name, now, expires_at))
        return secret

    def _holder(self, kind: TokenKind, secret: str) -> User | None:
        found = self._store.find_token(_digest(secret))
        if found is None:
            return None
        token, account = found
        is_live = token.expires_at is None or self._clock() < token.expires_at
        return account.user if token.kind is kind and is_live and account.is_active else None


def _digest(secret: str) -> str:
    # The secrets are 160 random bits, so a fast hash is enough.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
