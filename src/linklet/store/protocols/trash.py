"""What the trash, and undoing a bulk job, need from a store."""

from collections.abc import Collection, Sequence
from typing import Protocol

from linklet.core.bulk_changes import BulkChange
from linklet.core.trash import TrashRecord


class TrashStore(Protocol):
    """`LinkStore.remove` puts links in, and `LinkStore.restore` takes them out."""

    def by_ids(self, ids: Collection[int]) -> list[TrashRecord]:
        """Those that are in the trash, in no order."""

    def with_code(self, code: str) -> TrashRecord | None:
        """The last deleted of those whose own code this was."""

    def page(self, owner: int | None, before: tuple[float, int], limit: int) -> list[TrashRecord]:
        """One owner's or all whose (deleted_at, id) is below `before`, highest first."""

    def erase(self, records: Sequence[TrashRecord]) -> list[TrashRecord]:
        """Remove each for good, with all that is kept under its id. Return those that were.

        Reports and bans lose what they quote of it. One that has been restored is passed over.
        """


class BulkChangeStore(Protocol):
    """A link's changes are erased with it."""

    def add(self, change: BulkChange) -> None:
        """It takes the place of one with the same job and link."""

    def page(self, job: str, before: int | None, limit: int) -> list[BulkChange]:
        """A job's changes to links with an id below `before`, highest first."""

    def remove_older(self, moment: float) -> None: ...
