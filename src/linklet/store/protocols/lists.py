"""What the ordered lists need from a store."""

from collections.abc import Callable
from typing import Protocol

from linklet.models.lists import ItemRecord, ItemWrite, ListRecord

Plan = Callable[[list[ItemRecord]], list[ItemWrite]]
"""Takes a list's items in order, and gives the writes to make. Only the last can add an item."""


class ListStore(Protocol):
    def add(self, record: ListRecord, limit: int) -> bool:
        """False, with nothing stored, if its owner would have more than `limit` lists."""

    def get(self, list_id: str) -> ListRecord | None: ...

    def owned_by(self, owner: int) -> list[ListRecord]:
        """Newest first."""

    def update(self, list_id: str, name: str | None, published: bool | None) -> None:
        """Set what is not None."""

    def remove(self, list_id: str) -> None:
        """Remove a list and its items. If that is interrupted, the list may be left empty."""

    def items(self, list_id: str) -> list[ItemRecord]:
        """In order."""

    def arrange(self, list_id: str, plan: Plan, limit: int) -> bool:
        """Make the plan's writes in order. An interruption may leave only the first ones made.

        `plan` runs again if an item that it writes has changed since it was read. False, with no
        item added, if the list is gone or would have more than `limit` items.
        """

    def remove_item(self, list_id: str, code: str) -> bool:
        """False if it was not there."""
