"""Links by page number, with a total: what other shorteners' clients ask for."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

from msgspec import Struct

from linklet.base.errors import InvalidInput

T = TypeVar("T")

Order = Literal["created", "code", "url", "title", "visits", "requests"]
"""`requests` are visits and bots together."""


class Selection(Struct, frozen=True, kw_only=True):
    """The links that meet every condition. Tags are given by their keys."""

    owner: int | None = None
    words: Sequence[str] = ()
    # No index has it, so it goes with its `words`.
    url: str | None = None
    domain: str | None = None
    # Any one of the tags, unless it is `all_tags`.
    tags: Sequence[str] = ()
    all_tags: bool = False
    # A link is left out for any one of these, unless it takes `all_excluded`.
    excluded: Sequence[str] = ()
    all_excluded: bool = False
    created_from: float | None = None
    created_before: float | None = None
    unexpired_at: float | None = None
    not_used_up: bool = False


class TagUse(Struct, frozen=True, gc=False):
    key: str
    links: int
    newest_id: int


@dataclass(frozen=True, slots=True)
class Totals:
    visits: int = 0
    bots: int = 0

    def __add__(self, other: "Totals") -> "Totals":
        return Totals(self.visits + other.visits, self.bots + other.bots)

    @property
    def requests(self) -> int:
        return self.visits + self.bots


@dataclass(frozen=True, slots=True)
class Numbered(Generic[T]):
    """One page, and how many items all the pages have."""

    items: list[T]
    total: int


@dataclass(frozen=True, slots=True)
class PageNumber:
    """Pages count from 1. With no size, the first has everything."""

    number: int = 1
    size: int | None = None

    def places(self, total: int, most: int) -> range:
        """Those of its items among all. A size over `most` is refused only if it would be met."""
        size = self.size or total
        return Offset((self.number - 1) * size, size).places(total, most)


@dataclass(frozen=True, slots=True)
class Offset:
    """A page that may start at any item. They count from 0."""

    start: int
    size: int

    def places(self, total: int, most: int) -> range:
        places = range(total)[self.start : self.start + self.size]
        if len(places) > most:
            raise InvalidInput(
                f"This page would have {len(places):,} items, and the limit is {most:,}. "
                "Ask for smaller pages.",
                "size",
            )
        return places
