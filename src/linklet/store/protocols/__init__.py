"""What the services need from a store, in a module for each subject.

Every method is synchronous and safe to call from any thread or process. A write that returns is
durable. When the store fails, a method raises StoreError; it never reports the thing as missing.
"""

from typing import Protocol

from linklet.store.protocols.accounts import AccountStore, LimitStore, SecretStore, UserStore
from linklet.store.protocols.bulk import BulkStore, BulkTable, Origin, SnapshotExpired
from linklet.store.protocols.links import (
    REVISION,
    BlockStore,
    BulkChangeStore,
    ChangeFeed,
    CheckStore,
    Claim,
    CounterStore,
    EventStore,
    Expired,
    LinkFilter,
    LinkQueryStore,
    LinkStore,
    PartStore,
    TrashStore,
    VersionStore,
)
from linklet.store.protocols.lists import ListStore, Plan
from linklet.store.protocols.maintenance import MaintenanceStore, SubmissionStore
from linklet.store.protocols.social import CommentStore, ModerationStore
from linklet.store.protocols.visits import RollupStore, SaltStore, TotalsStore
from linklet.store.protocols.webhooks import WebhookStore

__all__ = [
    "REVISION",
    "AccountStore",
    "BlockStore",
    "BulkChangeStore",
    "BulkStore",
    "BulkTable",
    "ChangeFeed",
    "CheckStore",
    "Claim",
    "CommentStore",
    "CounterStore",
    "EventStore",
    "Expired",
    "LimitStore",
    "LinkFilter",
    "LinkQueryStore",
    "LinkStore",
    "ListStore",
    "MaintenanceStore",
    "ModerationStore",
    "Origin",
    "PartStore",
    "Plan",
    "RollupStore",
    "SaltStore",
    "SecretStore",
    "SnapshotExpired",
    "Store",
    "SubmissionStore",
    "TotalsStore",
    "TrashStore",
    "UserStore",
    "VersionStore",
    "WebhookStore",
]


class Store(Protocol):
    links: LinkStore

    @property
    def link_query(self) -> LinkQueryStore: ...

    @property
    def events(self) -> EventStore: ...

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
    def visit_totals(self) -> TotalsStore: ...

    @property
    def rollups(self) -> RollupStore: ...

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
    def trash(self) -> TrashStore: ...

    @property
    def bulk_changes(self) -> BulkChangeStore: ...

    @property
    def submissions(self) -> SubmissionStore: ...

    @property
    def maintenance(self) -> MaintenanceStore: ...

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
