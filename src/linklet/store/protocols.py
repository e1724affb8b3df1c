"""What the services need from a store.

Every method is synchronous and safe to call from any thread or process. A write that returns is
durable. When the store fails, a method raises StoreError; it never reports the thing as missing.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from linklet.core.account import Account, Token, TokenKind
from linklet.core.ledger import Board, Label, Ledger, Pack, Rollup
from linklet.core.link import Holder, LinkRecord, Tombstone
from linklet.core.popularity import Window
from linklet.store.block_protocol import BlockStore
from linklet.store.catalog_protocol import CatalogStore
from linklet.store.check_protocol import CheckStore
from linklet.store.kinds import Key, Kind, R
from linklet.store.list_protocol import ListStore
from linklet.store.social_protocols import CommentStore, ModerationStore
from linklet.store.user_protocols import LimitStore, SecretStore, UserStore
from linklet.store.version_protocol import VersionStore
from linklet.store.webhook_protocol import WebhookStore


class Claim(Struct, frozen=True):
    """A new link, whose id is still 0. It may take the code of the tombstone that it `replaces`."""

    link: LinkRecord
    replaces: Tombstone | None = None


class LinkFilter(Struct, frozen=True):
    owner: int | None = None
    tag_key: str | None = None
    words: Sequence[str] = ()
    # Only links that are public, and do not hide their destination at this moment.
    public_at: float | None = None


class LinkStore(Protocol):
    def add(self, claims: Sequence[Claim]) -> list[LinkRecord | None]:
        """Store each link and give it an id.

        The result is None for one whose code or reuse key is held already, or whose tombstone is
        gone. Codes of the kinds that ignore case are also unique among themselves when folded.
        """

    def find(self, code: str) -> Holder | None:
        """What holds exactly this code. A link holds each of its `codes`."""

    def find_all(self, codes: Collection[str]) -> list[Holder]:
        """What holds any of these codes, each once and in no order."""

    def find_folded(self, folded: str) -> list[Holder]:
        """What holds a case-ignoring code with this folded form, and each of that code's twins."""

    def find_alike(self, codes: Collection[str]) -> list[Holder]:
        """What holds any of these codes, or a case-ignoring one with the same folded form."""

    def imported(self, keys: Collection[str]) -> list[LinkRecord]:
        """The links that have these import keys, in no order."""

    def by_ids(self, ids: Collection[int]) -> list[LinkRecord]:
        """The links that exist, in no order."""

    def notable(self, ids: Collection[int]) -> list[LinkRecord]:
        """Those of `by_ids` that are public, tagged, or not the first admin's."""

    def reusable(self, keys: Collection[bytes]) -> dict[bytes, LinkRecord]:
        """The links that hold these reuse keys, ended or not."""

    def page(self, where: LinkFilter, before: int | None, limit: int) -> list[LinkRecord]:
        """Matching links with an id below `before`, highest id first."""

    def page_after(self, where: LinkFilter, after: int, limit: int) -> list[LinkRecord]:
        """Matching links with an id above `after`, lowest id first."""

    def expired(self, before: float, limit: int) -> list[LinkRecord]:
        """Some links that expired at or before this moment, and have no fallback."""

    def free_keys(self, now: float, limit: int, domain: str = "") -> list[Tombstone]:
        """A domain's tombstones whose `free_at` has come, shortest and earliest code first."""

    def update(self, old: LinkRecord, new: LinkRecord) -> LinkRecord | None:
        """Replace a link, and log the change. None if it was changed or removed since `old`.

        The codes stay as they are, and a reuse key can only be dropped.
        """

    def recode(
        self,
        old: LinkRecord,
        new: LinkRecord,
        *,
        replaces: Tombstone | None = None,
        leaves: Tombstone | None = None,
    ) -> LinkRecord | None:
        """An update to a link with no reuse key, which reorders its codes, or gains or loses one.

        One is gained as in `add`, and the result is None if it is not; `old` may then be out of
        date. One that is lost `leaves` its tombstone.
        """

    def remove(self, removals: Sequence[tuple[LinkRecord, Tombstone]]) -> list[bool]:
        """Put a tombstone in place of each link and all that hangs on it, and log the change.

        Each alias gets one like it.
        False for a link that was changed or removed since it was read. No link may come twice.
        """


class PartStore(Protocol):
    """The parts of split destinations, by key. Only `splitting` uses it."""

    def stamp(self, parts: Mapping[int, str], now: float) -> dict[int, str]:
        """Add the parts that are new, and stamp all. Return the text that each key has."""

    def get(self, keys: Collection[int]) -> dict[int, str]: ...

    def stamped(self, before: float, limit: int) -> dict[int, float]:
        """Some parts with a stamp older than this, and their stamps."""

    def used(self, keys: Collection[int]) -> set[int]:
        """Those that a link refers to."""

    def unstamp(self, stamps: Mapping[int, float]) -> None:
        """Take the stamp off each part that still has this one."""

    def remove(self, stamps: Mapping[int, float]) -> int:
        """Remove each part that still has this stamp, and return how many."""


class CounterStore(Protocol):
    def take(self, name: str, count: int, numbers: range) -> range:
        """The next `count` of `numbers`, for this caller alone. Fewer when they run out."""

    def give_back(self, name: str, block: range) -> bool:
        """Rewind the counter over an unused block, if that is the last one taken."""


class ChangeFeed(Protocol):
    def poll(self) -> list[str] | None:
        """The codes changed since the last call, by any process. None: it could be any of them."""


class AccountStore(Protocol):
    def add_token(self, token: Token) -> None: ...

    def find_token(self, digest: str) -> tuple[Token, Account] | None: ...

    def tokens(self, kind: TokenKind, user_id: int | None = None) -> list[Token]:
        """One user's, or everyone's. Oldest first."""

    def remove_token(self, digest: str) -> bool:
        """True for exactly one of any number of callers."""

    def remove_tokens_of(self, user_id: int) -> None: ...

    def remove_ended_tokens(self, now: float) -> None: ...


class LedgerStore(Protocol):
    def get(self, scopes: Collection[int], *, with_journals: bool = False) -> dict[int, Ledger]:
        """The ledgers that exist."""

    def top(self, board: Board, window: Window, limit: int) -> list[Ledger]:
        """The board's ledgers that have scores, highest first, without their journals.

        Of equal ones the highest scope comes first.
        """

    def with_events_before(self, moment: int, limit: int) -> list[int]:
        """Some scopes whose `oldest` is before this moment."""

    def apply(
        self, batch: str | None, scopes: Collection[int], change: Callable[[Ledger], None]
    ) -> None:
        """Change each scope's ledger exactly once for this batch, however often it is applied.

        With no batch it is at least once, for a change that is safe to repeat. Scopes come highest
        first. A missing ledger starts empty, unless its link is gone. `change` may run more than
        once for a scope, each time on a fresh copy.
        """

    def finish(self, batch: str) -> None:
        """Forget a batch that will never be applied again."""

    def remove(self, groups: Collection[int]) -> None:
        """Remove the ledgers of unranked groups, with their rollups."""


class HistoryStore(Protocol):
    """What has left the ledgers' journals. Days are UTC days since 1970."""

    def add(self, packs: Sequence[Pack], rollups: Sequence[Rollup]) -> None:
        """Store the packs that are new, and then the rollups with a higher `upto` than before."""

    def rollups_at(self, places: Collection[tuple[int, int]]) -> dict[tuple[int, int], Rollup]:
        """Whole rollups, by scope and day."""

    def summaries(self, scope: int, days: range, limit: int) -> list[Rollup]:
        """The first rollups in `days`, in order, without their detail."""

    def packs(self, scope: int, first_day: int, before: tuple[int, int], limit: int) -> list[Pack]:
        """The last packs whose (day, start) is below `before`, latest first.

        There may be fewer than `limit` while more remain, but never none.
        """

    def summaries_in(self, scopes: Collection[int], days: range, limit: int) -> list[Rollup]:
        """Some of their rollups in `days`, in no order, without their detail."""

    def packs_in(self, scopes: Collection[int], days: range, max_bytes: int) -> list[Pack]:
        """Their packs on these days, in no order. It stops at one that passes `max_bytes`."""

    def remove(self, scope: int) -> None:
        """Remove a link's packs and rollups."""

    def add_labels(self, labels: Mapping[int, Label], day: int) -> None:
        """Store the labels, and note that they were in use on this day."""

    def labels(self, keys: Collection[int]) -> dict[int, Label]: ...

    def forget(self, *, packs_before: int, labels_before: int) -> None:
        """Remove the packs of earlier days, and the labels that were last used on earlier days."""


class SaltStore(Protocol):
    """Salts are in no copy or backup."""

    def settle(self, day: int, proposal: bytes) -> bytes:
        """The day's salt: the first that any process proposed."""

    def remove_before(self, day: int) -> None: ...


class Shelf(Protocol[R]):
    """All the records of one kind, with whatever indexes them.

    Writing is for a store that nobody is using: it checks no rule, and tells no cache. An
    interrupted write may store only some records, and any write is safe to repeat.
    """

    @property
    def kind(self) -> Kind[R]: ...

    @property
    def places(self) -> Sequence[str]:
        """The tables or collections that it covers."""

    def count(self) -> int: ...

    def read(self, after: Key | None, limit: int) -> list[R]:
        """The first records with a key above `after`, in key order."""

    def write(self, records: Sequence[R]) -> None:
        """Store each record as it is, in place of any with its key."""

    def remove(self, records: Sequence[R]) -> None: ...


class Origin(Struct, frozen=True):
    """The site that a store is a copy of. Only a whole copy has the digest of what it was given."""

    site_id: str
    digest: str | None = None


class BulkStore(Protocol):
    def shelf(self, kind: Kind[R]) -> Shelf[R]: ...

    def origin(self) -> Origin | None: ...

    def replace_origin(self, old: Origin | None, new: Origin) -> bool:
        """False if it is no longer `old`."""

    def has_unfinished_batch(self) -> bool:
        """Whether any node has begun to apply a batch to the ledgers, and not finished it."""

    def save_as(self, path: Path, begun: Callable[[], None]) -> bool:
        """Write all as it is at one moment to a new SQLite store, and call `begun` at that moment.

        False, with nothing done, if this store cannot be read at one moment.
        """

    def faults(self) -> Iterator[str]:
        """What is wrong beneath the shelves: in the file, the indexes, or what no shelf reads."""


class Store(Protocol):
    links: LinkStore

    @property
    def catalog(self) -> CatalogStore: ...

    @property
    def parts(self) -> PartStore: ...

    @property
    def blocks(self) -> BlockStore: ...

    @property
    def counters(self) -> CounterStore: ...

    @property
    def accounts(self) -> AccountStore: ...

    @property
    def users(self) -> UserStore: ...

    @property
    def limits(self) -> LimitStore: ...

    @property
    def secrets(self) -> SecretStore: ...

    @property
    def comments(self) -> CommentStore: ...

    @property
    def versions(self) -> VersionStore: ...

    @property
    def moderation(self) -> ModerationStore: ...

    @property
    def ledgers(self) -> LedgerStore: ...

    @property
    def history(self) -> HistoryStore: ...

    @property
    def lists(self) -> ListStore: ...

    @property
    def webhooks(self) -> WebhookStore: ...

    @property
    def checks(self) -> CheckStore: ...

    @property
    def salts(self) -> SaltStore: ...

    @property
    def bulk(self) -> BulkStore: ...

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

    def tidy(self) -> None:
        """Finish what an interrupted write has left undone."""

    def ping(self) -> None: ...

    def close(self) -> None: ...
