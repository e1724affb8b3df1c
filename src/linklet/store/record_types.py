"""Every kind of record that makes up a site, in a form that belongs to no store.

To add a kind: list it in KINDS, and give it a shelf in `sqlite/bulk.py` and in `mongo/bulk.py`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

from msgspec import Struct

from linklet.base.hosts import BlockedHost
from linklet.models.account import Account, Token
from linklet.models.bulk_changes import BulkChange
from linklet.models.events import Event
from linklet.models.link import LinkOrTombstone, LinkRecord, Tombstone, VersionRecord
from linklet.models.lists import ItemRecord, ListRecord
from linklet.models.posts import BanRecord, CommentRecord, ReportRecord
from linklet.models.trash import TrashRecord
from linklet.models.visit_totals import DimensionValue, EventChunk, Rollup, VisitTotals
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
    def of(cls, code: str, holder: LinkOrTombstone, is_folded: bool) -> "Code":
        if isinstance(holder, LinkRecord):
            return cls(code, holder, None, is_folded)
        return cls(code, None, holder, is_folded)


class Part(Struct, frozen=True, gc=False):
    key: int
    text: str
    stamp: float | None = None


class StoredDimensionValue(Struct, frozen=True, gc=False):
    key: int
    texts: DimensionValue
    day: int


class Secret(Struct, frozen=True, gc=False):
    name: str
    value: bytes


class Counter(Struct, frozen=True, gc=False):
    name: str
    last: int


@dataclass(frozen=True)
class RecordType(Generic[R]):
    """`key` has the stored names of the fields that identify a record. They are integers or text,
    which all stores sort alike.

    `page` is how many records are held at once.
    """

    name: str
    record: type[R]
    key: Sequence[str]
    page: int = 1000

    def key_of(self, record: R) -> Key:
        return tuple([getattr(record, field) for field in self._key_fields])

    @cached_property
    def _key_fields(self) -> list[str]:
        names = dict(
            zip(self.record.__struct_encode_fields__, self.record.__struct_fields__, strict=True)
        )
        return [names[stored] for stored in self.key]


USERS = RecordType("users", Account, ("id",))
TOKENS = RecordType("tokens", Token, ("digest",))
SECRETS = RecordType("secrets", Secret, ("name",))
BLOCKED_HOSTS = RecordType("blocked hosts", BlockedHost, ("host",))
PARTS = RecordType("URL parts", Part, ("key",))
CODES = RecordType("codes", Code, ("code",))
TRASH = RecordType("deleted links", TrashRecord, ("id",), page=250)
BULK_CHANGES = RecordType("changes by bulk jobs", BulkChange, ("job", "link_id"), page=250)
VERSIONS = RecordType("link versions", VersionRecord, ("link_id", "number"), page=250)
LISTS = RecordType("lists", ListRecord, ("id",))
LIST_ITEMS = RecordType("list items", ItemRecord, ("list_id", "code"))
COMMENTS = RecordType("comments", CommentRecord, ("id",))
REPORTS = RecordType("reports", ReportRecord, ("id",))
BANS = RecordType("bans", BanRecord, ("client",))
EVENTS = RecordType("events", Event, ("id",), page=250)
WEBHOOKS = RecordType("webhooks", WebhookRecord, ("id",))
OUTBOX = RecordType("webhook messages", Message, ("id",), page=250)
VISIT_TOTALS = RecordType("ledgers", VisitTotals, ("scope",), page=250)
ROLLUPS = RecordType("rollups", Rollup, ("scope", "day"), page=250)
EVENT_CHUNKS = RecordType("packs", EventChunk, ("scope", "day", "start"), page=50)
DIMENSION_VALUES = RecordType("labels", StoredDimensionValue, ("key",))
COUNTERS = RecordType("counters", Counter, ("name",))

# In the order of writing. Counters come last, because writing a link can move one.
RECORD_TYPES: tuple[RecordType[Any], ...] = (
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
    EVENTS,
    WEBHOOKS,
    OUTBOX,
    VISIT_TOTALS,
    ROLLUPS,
    EVENT_CHUNKS,
    DIMENSION_VALUES,
    COUNTERS,
)
