"""What the services need from a store.

Every method is synchronous and safe to call from any thread or process. A write that returns is
durable. When the store fails, a method raises StoreError; it never reports the thing as missing.
"""

from collections.abc import Callable, Collection, Sequence
from typing import Protocol

from msgspec import Struct

from linklet.core.account import Token, TokenKind, User
from linklet.core.ledger import Ledger
from linklet.core.link import Holder, LinkRecord, Tombstone


class Claim(Struct, frozen=True):
    """A new link, whose id is still 0. It may take the code of the tombstone that it `replaces`."""

    link: LinkRecord
    replaces: Tombstone | None = None


class LinkFilter(Struct, frozen=True):
    owner: int | None = None
    tag_key: str | None = None
    words: Sequence[str] = ()


class LinkStore(Protocol):
    def add(self, claims: Sequence[Claim]) -> list[LinkRecord | None]:
        """Store each link and give it an id.

        The result is None for one whose code or reuse key is held already. Codes of the kinds that
        ignore case are also unique among themselves when folded.
        """

    def find(self, code: str) -> Holder | None:
        """What holds exactly this code."""

    def find_folded(self, folded: str) -> list[Holder]:
        """What holds a case-ignoring code with this folded form."""

    def reusable(self, keys: Collection[bytes]) -> dict[bytes, LinkRecord]:
        """The links that hold these reuse keys, ended or not."""

    def page(self, where: LinkFilter, before: int | None, limit: int) -> list[LinkRecord]:
        """Matching links with an id below `before`, highest id first."""

    def update(self, old: LinkRecord, new: LinkRecord) -> LinkRecord | None:
        """Replace a link, and log the change. None if it was changed or removed since `old`.

        The code stays as it is, and a reuse key can only be dropped.
        """

    def remove(self, link: LinkRecord, tombstone: Tombstone) -> bool:
        """Put a tombstone in place of a link and all that hangs on it, and log the change.

        False if the link was changed or removed since it was read.
        """


class ChangeFeed(Protocol):
    def poll(self) -> list[str] | None:
        """The codes changed since the last call, by any process. None: it could be any of them."""


class AccountStore(Protocol):
    def add_token(self, token: Token) -> None: ...

    def find_token(self, digest: str) -> tuple[Token, User] | None: ...

    def tokens(self, kind: TokenKind) -> list[Token]:
        """Oldest first."""

    def remove_token(self, digest: str) -> bool:
        """True for exactly one of any number of callers."""

    def remove_ended_tokens(self, now: float) -> None: ...


class LedgerStore(Protocol):
    def get(self, scopes: Collection[int]) -> dict[int, Ledger]:
        """The ledgers that exist."""

    def apply(self, batch: str, scopes: Collection[int], change: Callable[[Ledger], None]) -> None:
        """Change each scope's ledger exactly once for this batch, however often it is applied.

        A missing ledger starts empty, unless its link is gone. `change` may run more than once
        for a scope, each time on a fresh copy.
        """

    def finish(self, batch: str) -> None:
        """Forget a batch that will never be applied again."""


class Store(Protocol):
    @property
    def links(self) -> LinkStore: ...

    @property
    def accounts(self) -> AccountStore: ...

    @property
    def ledgers(self) -> LedgerStore: ...

    @property
    def site_id(self) -> str:
        """A random name for this body of data. Link ids mean something only within it."""

    @property
    def location(self) -> str:
        """Where the data is, with no password."""

    @property
    def is_new(self) -> bool:
        """Whether opening the store created it."""

    @property
    def is_local(self) -> bool:
        """Whether a read is quick enough to run on an event loop."""

    def changes(self) -> ChangeFeed:
        """A feed of its own for one cache."""

    def ping(self) -> None: ...

    def close(self) -> None: ...
