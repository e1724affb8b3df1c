"""Pages of records in the order of their ids. A cursor is the id of a page's last record."""

from collections.abc import Sequence
from typing import Protocol, TypeVar

from linklet.core.errors import InvalidInput

DEFAULT_PAGE_SIZE = 50
MAX_PAGE_SIZE = 1000


class _Numbered(Protocol):
    @property
    def id(self) -> int: ...


R = TypeVar("R", bound=_Numbered)


def check_limit(limit: int) -> None:
    if not 1 <= limit <= MAX_PAGE_SIZE:
        raise InvalidInput(f"limit: expected 1 to {MAX_PAGE_SIZE}.", "limit")


def bad_cursor() -> InvalidInput:
    return InvalidInput("cursor: expected the next_cursor of an earlier page.", "cursor")


def parse_cursor(cursor: str | None) -> int | None:
    if not cursor:
        return None
    if len(cursor) > 15 or cursor.strip("0123456789abcdef"):
        raise bad_cursor()
    return int(cursor, 16)


def cursor_after(record: _Numbered) -> str:
    return f"{record.id:x}"


def cursor_from(record: _Numbered) -> str:
    """Of a page that starts with this record, where the highest id comes first."""
    return f"{record.id + 1:x}"


def cut_page(records: Sequence[R], limit: int) -> tuple[Sequence[R], str | None]:
    """A page and the next one's cursor, from up to `limit + 1` records."""
    return records[:limit], cursor_after(records[limit - 1]) if len(records) > limit else None
