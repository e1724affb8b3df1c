"""What accounts and rate limits need from a store."""

from collections.abc import Collection, Mapping
from typing import Protocol

from linklet.models.account import Account, Token, TokenKind


class AccountStore(Protocol):
    def add_token(self, token: Token) -> None: ...

    def find_token(self, digest: str) -> tuple[Token, Account] | None: ...

    def tokens(self, kind: TokenKind, user_id: int | None = None) -> list[Token]:
        """One user's, or everyone's. Oldest first."""

    def remove_token(self, digest: str) -> bool:
        """True for exactly one of any number of callers."""

    def set_epoch(self, digest: str, epoch: int) -> None: ...

    def remove_tokens_of(self, user_id: int) -> None: ...

    def remove_ended_tokens(self, now: float) -> None: ...


class UserStore(Protocol):
    def add(self, account: Account) -> bool:
        """Store an account with a new id. False if its `name_key` is taken."""

    def named(self, name_key: str) -> Account | None: ...

    def by_ids(self, ids: Collection[int]) -> list[Account]:
        """Those that exist, in no order."""

    def page(self, after: int, limit: int) -> list[Account]:
        """The first accounts with an id above `after`, in order."""

    def update(self, old: Account, new: Account) -> bool:
        """False if the stored version is no longer that of `old`. The name stays as it is."""

    def deleted(self, before: float, limit: int) -> list[Account]:
        """Some accounts whose deletion began at or before this moment."""

    def remove(self, account: Account) -> None:
        """Remove an account, and free its name."""


class LimitStore(Protocol):
    """Buckets, each kept as the moment when it is full again. A missing one is full.

    They are in no copy or backup.
    """

    def full_at(self, bucket: str) -> float | None: ...

    def spend(self, bucket: str, cost: float, now: float, latest: float) -> float | None:
        """Put the moment off by `cost`. If it is after `latest`, write nothing and return it."""

    def charge(self, costs: Mapping[str, float], now: float) -> dict[str, float]:
        """Put each moment off, however late it is, and return the new ones."""

    def cap(self, bucket: str, latest: float) -> None:
        """Bring the moment forward to `latest`, if it is after that."""

    def remove_full(self, now: float) -> None: ...


class SecretStore(Protocol):
    def settle(self, name: str, proposal: bytes) -> bytes:
        """The site's lasting secret of this name: the first that any process proposed."""

    def find(self, name: str) -> bytes | None: ...
