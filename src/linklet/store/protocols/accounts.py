"""What accounts and rate limits need from a store."""

from collections.abc import Collection, Mapping
from typing import Protocol

from linklet.models.account import Account


class UserStore(Protocol):
    def add(self, account: Account) -> bool:
        """Store an account with a new id. False if its `name_key` is taken."""

    def named(self, name_key: str) -> Account | None: ...

    def by_ids(self, ids: Collection[int]) -> list[Account]:
        """Return the accounts with these ids, in no order. Unknown ids are skipped."""

    def page(self, after: int, limit: int) -> list[Account]:
        """The first accounts with an id above `after`, in order."""

    def update(self, old: Account, new: Account) -> bool:
        """Replace an account, except its name. False if it has changed since `old` was read."""

    def deleted(self, before: float, limit: int) -> list[Account]:
        """Some accounts whose deletion began at or before this moment."""

    def remove(self, account: Account) -> None:
        """Remove an account, and free its name."""


class LimitStore(Protocol):
    """Token buckets, each stored as the time when it will be full again. A missing one is full.

    They are in no copy or backup.
    """

    def full_at(self, bucket: str) -> float | None: ...

    def spend(self, bucket: str, cost: float, now: float, latest: float) -> float | None:
        """Add `cost` seconds to `full_at`. If it is past `latest` already, return it instead."""

    def charge(self, costs: Mapping[str, float], now: float) -> dict[str, float]:
        """Add each cost to its bucket's `full_at`, with no limit, and return the new times."""

    def cap(self, bucket: str, latest: float) -> None:
        """Set a bucket's `full_at` back to `latest`, if it is later than that."""

    def remove_full(self, now: float) -> None: ...
