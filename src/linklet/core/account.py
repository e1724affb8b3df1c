"""Users, and the secrets with which they prove who they are."""

import enum

from msgspec import Struct

FIRST_ADMIN_ID = 1


class User(Struct, frozen=True):
    id: int
    name: str
    admin: bool

    def manages(self, owner: int) -> bool:
        return self.admin or self.id == owner


FIRST_ADMIN = User(FIRST_ADMIN_ID, "admin", admin=True)
"""Every store starts with this user, who owns the links made by the CLI and the Python API."""


class TokenKind(enum.StrEnum):
    KEY = "key"
    SIGN_IN = "sign-in"
    SESSION = "session"


class Token(Struct, frozen=True):
    """An API key, one-time sign-in link or browser session. Only the secret's hash is kept."""

    digest: str
    kind: TokenKind
    user_id: int
    name: str
    created_at: float
    expires_at: float | None

    @property
    def id(self) -> str:
        """A handle that is safe to show."""
        return self.digest[:8]
