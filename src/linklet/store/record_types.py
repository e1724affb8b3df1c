"""Every kind of record that makes up a site, in a form that belongs to no store.

To add a kind: list it in KINDS, and give it a shelf in `sqlite/bulk.py` and in `mongo/bulk.py`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from msgspec import Struct

from linklet.base.hosts import BlockedHost
from linklet.models.account import Account, Token
from linklet.models.bulk_changes import BulkChange
from linklet.models.link import Holder, LinkRecord, Tombstone, VersionRecord
from linklet.models.lists import ItemRecord, ListRecord
from linklet.models.posts import BanRecord, CommentRecord, ReportRecord
from linklet.models.trash import TrashRecord
from linklet.models.visit_totals import Label, Ledger, Pack, Rollup
from linklet.models.webhooks import Message, WebhookRecord

R = TypeVar("R", bound=Struct)
Key = tuple[Any, ...]

LINK_IDS = "link ids"
"""The counter of the highest id that any link has had."""
USER_IDS = "user ids"
COMMENT_IDS = "comment ids"


class Code(Struct, frozen=True, gc=False):
    """A code, with its link or else its tombstone. A split link has its whole URL too.

    A link with aliases comes whole with each of its codes.
    """

    code: str
    link: LinkRecord | None
    tombstone: Tombstone | None
    # Whether it is what its folded form leads to.
    is_folded: bool

    @classmethod
    def of(cls, code: str, holder: Holder, is_folded: bool) -> "Code":
        if isinstance(holder, LinkRecord):
            return cls(code, holder, None, is_folded)
        return cls(code, None, holder, is_folded)


class Part(Struct, frozen=True, gc=False):
    key: int
    text: str
    stamp: float | None = None


class StoredLabel(Struct, frozen=True, gc=False):
    key: int
    texts: Label
    day: int


class Secret(Struct, frozen=True, gc=False):
    name: str
    value: bytes


class Counter(Struct, frozen=True, gc=False):
    name: str
    last: int


@dataclass(frozen=True)
class Kind(Generic[R]):
    """`key` names the fields that identify a record: integers or text, which all stores sort alike.

    `page` is how many records are held at once.
    """

    name: str
    record: type[R]
    key: Sequence[str]
    page: int = 1000

    def key_of(self, record: R) -> Key:
        return tuple([getattr(record, field) for field in self.key])


USERS = Kind("users", Account, ("id",))
TOKENS = Kind("tokens", Token, ("digest",))
SECRETS = Kind("secrets", Secret, ("name",))
BLOCKED_HOSTS = Kind("blocked hosts", BlockedHost, ("host",))
PARTS = Kind("URL parts", Part, ("key",))
CODES = Kind("codes", Code, ("code",))
TRASH = Kind("deleted links", TrashRecord, ("id",), page=250)
BULK_CHANGES = Kind("changes by bulk jobs", BulkChange, ("job", "link_id"), page=250)
VERSIONS = Kind("link versions", VersionRecord, ("link_id", "number"), page=250)
LISTS = Kind("lists", ListRecord, ("id",))
LIST_ITEMS = Kind("list items", ItemRecord, ("list_id", "code"))
COMMENTS = Kind("comments", CommentRecord, ("id",))
REPORTS = Kind("reports", ReportRecord, ("id",))
BANS = Kind("bans", BanRecord, ("client",))
WEBHOOKS = Kind("webhooks", WebhookRecord, ("id",))
OUTBOX = Kind("webhook messages", Message, ("id",), page=250)
LEDGERS = Kind("ledgers", Ledger, ("scope",), page=250)
ROLLUPS = Kind("rollups", Rollup, ("scope", "day"), page=250)
PACKS = Kind("packs", Pack, ("scope", "day", "start"), page=50)
LABELS = Kind("labels", StoredLabel, ("key",))
COUNTERS = Kind("counters", Counter, ("name",))

# In the order of writing. Counters come last, because writing a link can move one.
KINDS: tuple[Kind[Any], ...] = (
    USERS,
    TOKENS,
    SECRETS,
    BLOCKED_HOSTS,
    PARTS,
    CODES,
    TRASH,
    BULK_CHANGES,
    VERSIONS,
    LISTS,
    LIST_ITEMS,
    COMMENTS,
    REPORTS,
    BANS,
    WEBHOOKS,
    OUTBOX,
    LEDGERS,
    ROLLUPS,
    PACKS,
    LABELS,
    COUNTERS,
)
