"""Counts, and pages by number. Unlike a page at a cursor, their cost grows with the matches."""

from typing import Protocol

from linklet.core.catalog import Selection, TagUse


class CatalogStore(Protocol):
    def count(self, where: Selection, limit: int | None = None) -> int:
        """It stops counting at `limit`."""

    def ids(self, where: Selection, limit: int) -> list[int]:
        """Some of the links, in no order."""

    def ids_by_age(self, where: Selection, places: range, *, newest_first: bool) -> list[int]:
        """The links at these places in the order of `created_at`, and then of id."""

    def imported_visits(self, owner: int | None) -> int:
        """The sum over one owner's links, or all."""

    def tags(self, owner: int | None, containing: str, limit: int) -> list[TagUse]:
        """The first tags on one owner's links, or on any, in the order of their keys."""
