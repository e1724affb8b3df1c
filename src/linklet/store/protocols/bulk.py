"""What copies, backups and `linklet check` need from a store."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from linklet.base.errors import StoreError
from linklet.store.record_types import Key, R, RecordType


class BulkTable(Protocol[R]):
    """All the records of one type, with their indexes.

    Writing is for a store that nobody is using: it checks no rule, and tells no cache. An
    interrupted write may store only some records, and any write is safe to repeat.
    """

    @property
    def record_type(self) -> RecordType[R]: ...

    @property
    def places(self) -> Sequence[str]:
        """The names of the SQL tables or MongoDB collections that hold these records."""

    def count(self) -> int: ...

    def read(self, after: Key | None, limit: int) -> list[R]:
        """The first records with a key above `after`, in key order."""

    def write(self, records: Sequence[R]) -> None:
        """Store each record as it is, in place of any with its key."""

    def remove(self, records: Sequence[R]) -> None: ...


class Origin(Struct, frozen=True):
    """The site that a store is a copy of. `digest` is None until the copy is finished."""

    site_id: str
    digest: str | None = None


class SnapshotExpired(StoreError):
    """The store no longer has its data as it was at the start of a snapshot."""


class BulkStore(Protocol):
    def table(self, record_type: RecordType[R]) -> BulkTable[R]: ...

    def origin(self) -> Origin | None: ...

    def replace_origin(self, old: Origin | None, new: Origin) -> bool:
        """Replace the record of which site this store copies. False if it is no longer `old`."""

    def has_unfinished_batch(self) -> bool:
        """Whether any node has begun to count a batch of visits, and not finished it."""

    def save_as(self, path: Path, begun: Callable[[], None]) -> bool:
        """Save the store as it is at one moment to an SQLite file. Call `begun` at that moment.

        False, with nothing done, if this store must be read record by record instead.
        """

    def snapshot(self) -> AbstractContextManager[bool]:
        """Within it, this thread reads the store as it was at its start, and must not write.

        It gives False if the store has no snapshots. A read raises SnapshotExpired once the store
        has discarded the snapshot.
        """

    def faults(self) -> Iterator[str]:
        """Describe damage that reading the bulk tables would not show, as in an index."""
