"""The stored state of the check for dead links."""

from msgspec import Struct


class CheckRun(Struct, frozen=True):
    """The site's one turn at checking, and how far its check in the background has come."""

    version: int = 0
    holder: str = ""
    held_until: float = 0.0
    is_pending: bool = False
    # The links from this id upward are done.
    cursor: int | None = None
    finished_at: float | None = None
